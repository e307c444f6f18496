//! The solutions of the normal equations, and a factor of their inverse.

use std::ops::Range;

use rankwise_linalg::double::{Cholesky, Double, add_multiple, dot};
use rankwise_linalg::{Mat, inverse_cholesky_factor, product};
use rayon::prelude::*;

use super::dependence::relations_and_solutions;

/// Up to this many terms, a factorisation in double-double costs too little to be worth avoiding.
const FEW_TERMS: usize = 64;

/// Up to this sum of the variance inflation factors, a factor in `f64` keeps ten digits.
const MOST_INFLATION: f64 = 1e6;

/// Up to this sum, it still leads to the exact coefficients by refinement.
const MOST_REFINED_INFLATION: f64 = 1e10;

/// Each gains as many digits as the factor has.
const MOST_REFINEMENTS: usize = 12;

/// The entries of the equations: those of the terms, and then those of the responses.
pub(super) type Entries<'a> = &'a (dyn Fn(usize, usize) -> Double + Sync);

/// For each response, its coefficients and the minimum of its objective.
pub(super) type Solutions = Vec<(Vec<Double>, Double)>;

/// The W for which WWᵀ is the inverse of the equations of the independent terms.
pub(super) enum InverseFactor<'a> {
    Pivoted(&'a Cholesky),
    /// Its transpose.
    Plain(&'a Mat<f64>),
}

impl InverseFactor<'_> {
    pub fn rank(&self) -> usize {
        match self {
            Self::Pivoted(factor) => factor.rank(),
            Self::Plain(factor) => factor.nrows(),
        }
    }

    pub fn columns(&self, columns: Range<usize>, length: usize) -> Vec<Vec<Double>> {
        match self {
            Self::Pivoted(factor) => factor.inverse_factor(columns, length),
            Self::Plain(factor) => {
                let band = factor.get(columns, ..).transpose().to_owned();
                band.col_iter().map(|column| column.iter().map(|&x| x.into()).collect()).collect()
            }
        }
    }
}

/// Solves in double-double, and gives a vanishing combination for each dependent term: one whose squared distance
/// from the others is under its floor.
pub(super) fn solve_pivoted(
    entry: Entries<'_>,
    floors: &[f64],
    responses: usize,
) -> (Cholesky, Vec<Vec<Double>>, Solutions) {
    let factor = Cholesky::new(floors.len() + responses, entry, floors);
    let [relations, solutions] = relations_and_solutions(&factor, floors.len());
    let minima = factor.remainders().skip(relations.len()).map(|(_, minimum)| minimum);
    let solutions = solutions.into_iter().zip(minima).collect();
    (factor, relations, solutions)
}

/// Many terms that are far from dependent, solved by a factor in `f64` and refinement.
pub(super) struct Plain {
    /// Wᵀ, if it has the digits for standard errors.
    pub factor: Option<Mat<f64>>,
    /// The diagonal of the inverse of the equations.
    pub variances: Vec<f64>,
    pub solutions: Solutions,
}

impl Plain {
    /// `needs_digits` is whether the variances must have ten.
    pub fn solve(
        entry: &(impl Fn(usize, usize) -> Double + Sync),
        floors: &[f64],
        responses: usize,
        needs_digits: bool,
    ) -> Option<Self> {
        let count = floors.len();
        if count <= FEW_TERMS.max(2 * responses) {
            return None;
        }
        let row = |i| Vec::from_iter((0..=i).map(|j| entry(i, j)));
        let rows: Vec<_> = (0..count).into_par_iter().with_min_len(FEW_TERMS).map(row).collect();
        let lower = Mat::from_fn(count, count, |i, j| if j <= i { rows[i][j].high } else { 0.0 });
        let factor = inverse_cholesky_factor(lower)?;
        let variances = Vec::from_iter(factor.col_iter().map(|column| column.squared_norm_l2()));
        let inflation: f64 = (0..count).map(|j| variances[j] * entry(j, j).high).sum();
        let most = if needs_digits { MOST_INFLATION } else { MOST_REFINED_INFLATION };
        let are_independent =
            variances.iter().zip(floors).all(|(variance, floor)| variance * floor < 0.5);
        (inflation <= most && are_independent).then_some(())?;
        let solutions = (count..count + responses).map(|y| {
            let right = Vec::from_iter((0..count).map(|j| entry(y, j)));
            let solution = refined(&rows, &factor, &right);
            let minimum = entry(y, y) - dot(&solution, &right);
            (solution, minimum)
        });
        let solutions = solutions.collect();
        Some(Self { factor: (inflation <= MOST_INFLATION).then_some(factor), variances, solutions })
    }
}

/// The solution to the precision of the equations, whose lower triangle has these `rows`.
fn refined(rows: &[Vec<Double>], factor: &Mat<f64>, right: &[Double]) -> Vec<Double> {
    let (mut solution, mut residual) = (vec![Double::ZERO; right.len()], right.to_vec());
    let mut sizes = Vec::new();
    for _ in 0..MOST_REFINEMENTS {
        let rounded = Mat::from_fn(right.len(), 1, |j, _| residual[j].high);
        let whitened = product(factor.as_ref(), rounded.as_ref());
        let step = product(factor.transpose(), whitened.as_ref());
        let step = Vec::from_iter(step.col_as_slice(0).iter().map(|&x| Double::from(x)));
        add_multiple(&mut solution, Double::ONE, &step);
        sizes.push(whitened.norm_l2());
        // Steps shrink at an even rate, so the last two foretell the next.
        if let [.., before, last] = sizes[..]
            && (last == 0.0 || last / before * last <= f64::EPSILON.powi(2) * sizes[0])
        {
            break;
        }
        for (i, row) in rows.iter().enumerate() {
            residual[i] += -dot(row, &step);
            add_multiple(&mut residual[..i], -step[i], row);
        }
    }
    solution
}
