//! Convexity with respect to the cone of positive semidefinite matrices.

use rankwise_core::{Error, Result};

use crate::domain::Domain;
use crate::refute::{Inequality, Search};
use crate::rules::Prover;
use crate::{Budget, Check, Curvature, Expr, Function, Step, Witness, atoms};

/// The most directions z in which a counterexample is sought.
const MOST_DIRECTIONS: usize = 32;

/// The multiples of one axis that are added to another to give a direction, the plainest first.
const SLOPES: [f64; 10] = [1.0, -1.0, 2.0, -2.0, 0.5, -0.5, 8.0, -8.0, 0.125, -0.125];

impl Function {
    /// The verdict on a symmetric matrix F in the semidefinite order: it is convex if each chord less F at its midpoint
    /// is positive semidefinite, which is to say that zᵀFz is convex for every z.
    ///
    /// The values of a witness are those of one zᵀFz, and the proof names that z.
    pub fn check_matrix_convex(&self) -> Result<Check> {
        let (matrix, shape) = (self.expr(), self.expr().shape());
        if shape.size() == 1 {
            return self.check();
        } else if !atoms::is_symmetric(matrix) {
            return Err(Error::Data(format!(
                "a verdict needs a scalar, or a matrix that is symmetric as written, such as \
                 (M + M')/2, but {matrix:?} is {shape} and is neither"
            )));
        }
        let mut budget = Budget::WHOLE;
        let domain = Domain::spending(self, &mut budget)?;
        budget.lend(8, |budget| domain.require_no_gap(budget))?;
        let mut prover = Prover::thorough(&domain, budget);
        let (curvature, line) = prover.sharing(2, |prover| prover.matrix_curvature(matrix));
        let (mut witnesses, mut steps) = ([None, None], Vec::new());
        if curvature == Curvature::Unknown {
            (witnesses, steps) = refute(matrix, &domain, &mut prover.budget);
        }
        let proof = prover.into_matrix_proof(line, matrix, steps);
        Ok(Check::of(curvature, witnesses, domain, proof))
    }
}

/// A witness against convexity and one against concavity, and for each that is found a step that names its direction.
fn refute(
    matrix: &Expr,
    domain: &Domain<'_>,
    budget: &mut Budget,
) -> ([Option<Witness>; 2], Vec<Step>) {
    let (mut witnesses, mut steps) = ([None, None], Vec::new());
    let (sides, all) = ([Inequality::Convex, Inequality::Concave], directions(matrix.shape().rows));
    for (tried, z) in all.iter().enumerate() {
        let form = z.transpose().matmul(matrix.matmul(z));
        // The first directions are the likeliest, and get the most.
        let found = budget.lend((all.len() - tried).min(4), |budget| {
            Search::new(&form, domain, sides, budget).map(Search::finish).unwrap_or_default()
        });
        for ((witness, found), side) in witnesses.iter_mut().zip(found).zip(sides) {
            if witness.is_none() && found.is_some() {
                *witness = found;
                steps.push(Step {
                    claim: format!("{matrix:?} is not matrix {side}"),
                    reason: format!(
                        "a chord shows that z' @ F @ z is not {side}, for this F and z = {z:?}"
                    ),
                });
            }
        }
        if witnesses.iter().all(Option::is_some) {
            break;
        }
    }
    (witnesses, steps)
}

/// The first axis, the sum of all, and then the other axes and pairs of them.
fn directions(n: usize) -> Vec<Expr> {
    let pair = |i, j, slope: f64| {
        Vec::from_iter((0..n).map(|k| if k == j { slope } else { f64::from(k == i) }))
    };
    let axes = (0..n).map(|i| pair(i, i, 1.0));
    let pairs = SLOPES
        .into_iter()
        .flat_map(|slope| (0..n).flat_map(move |j| (0..j).map(move |i| pair(i, j, slope))));
    let all = axes.clone().take(1).chain([vec![1.0; n]]).chain(axes.skip(1)).chain(pairs);
    all.take(MOST_DIRECTIONS).map(Expr::from).collect()
}
