//! Curvature with respect to the semidefinite cone, and the scalar functions that pass it on.
//!
//! A square F is *matrix convex* if zᵀFz is convex for every z (Boyd and Vandenberghe, section 3.6.2).

use super::algebra::TERM_COST;
use super::definiteness::{as_matrix_power, is_matrix_form, power_of};
use super::entries::is_entrywise;
use super::fact::Fact;
use super::proof::{Claim, LineId, Reason};
use super::{Proof, Prover, applied};
use crate::Curvature::{self, Affine, Concave, Convex};
use crate::atom::sloping;
use crate::atoms::{self, Chain, Definiteness, are_transposes, is_symmetric};
use crate::{Constraint, Expr, Kind, Monotonicity, Shape, Step};

/// A curvature, the reason for it, and the line on which that rests.
type Finding = (Curvature, &'static str, Option<LineId>);

impl Prover<'_, '_> {
    /// The curvature of a square matrix in the semidefinite order, and its proof.
    pub fn matrix_curvature(&mut self, matrix: &Expr) -> (Curvature, Option<LineId>) {
        let fact = if self.domain.is_convex() { self.in_order(matrix) } else { Fact::NONE };
        let line = if fact.curvature == Affine { self.conclusion(matrix) } else { fact.line };
        (fact.curvature, line)
    }

    /// The proof of that line, and then these steps.
    pub fn into_matrix_proof(
        mut self,
        line: Option<LineId>,
        matrix: &Expr,
        steps: Vec<Step>,
    ) -> Proof {
        let claim = Claim::Matrix(matrix.clone(), Curvature::Unknown);
        let last = self.proof.add(claim, Reason::Steps(steps), []);
        self.proof.conclusions.extend(line.into_iter().chain([last]));
        self.proof
    }

    /// Why the set where a matrix is definite or semidefinite is convex.
    pub(super) fn has_convex_cone(
        &mut self,
        it: &Constraint,
    ) -> Option<(&'static str, Vec<LineId>)> {
        let mut slack = it.slack().clone();
        while let Kind::Quotient([top, by]) | Kind::Product([by, top]) = slack.kind()
            && by.shape() == Shape::SCALAR
            && self.definiteness(by, 1.0) == Definiteness::Definite
        {
            slack = top.clone();
        }
        let fact = self.in_order(&slack);
        let reason = "it bounds a matrix concave function from below";
        fact.curvature.is_concave().then(|| (reason, Vec::from_iter(fact.line)))
    }

    /// The fact of a scalar that is monotone in the semidefinite order, or is a product with matrices in it.
    pub(super) fn by_matrices(&mut self, expr: &Expr, fact: Fact) -> Option<Fact> {
        const RISES: &str = "the outer function has that curvature and rises with the matrix";
        const FALLS: &str = "the outer function is convex and falls as the matrix rises";
        let (outer, way, matrix) = match (expr.kind(), applied(expr)) {
            (_, Some(("trace", [x]))) => {
                let found = self.of_trace(x)?;
                return self.concluded(expr, fact, found);
            }
            _ if is_matrix_form(expr) => {
                let found = self.of_product(&Chain::of(expr))?;
                return self.concluded(expr, fact, found);
            }
            (Kind::Gather(sources, places), _) if expr.shape().columns == 1 => {
                (Affine, RISES, diagonal_source(sources, places)?)
            }
            (_, Some(("sum", [x]))) if x.shape().rows == x.shape().columns => (Affine, RISES, x),
            (_, Some(("lambda_max" | "lambda_sum_largest", [x, ..]))) => (Convex, RISES, x),
            (
                _,
                Some(("lambda_min" | "lambda_sum_smallest" | "log_det" | "det_rootn", [x, ..])),
            ) => (Concave, RISES, x),
            (_, Some(("sigma_max" | "normNuc", [x]))) if self.is_positive(x) => (Convex, RISES, x),
            (_, Some(("tr_inv", [x]))) => (Convex, FALLS, x),
            (_, Some(("matrix_frac", [x, p]))) if self.has_affine_entries(x) => (Convex, FALLS, p),
            _ => return None,
        };
        let inner = self.in_order(matrix);
        let bend = if way == FALLS { inner.curvature.negated() } else { inner.curvature };
        self.concluded(expr, fact, (outer.plus(bend), way, inner.line))
    }

    /// A determinant or the trace of an inverse, in atoms that have a curvature.
    pub(super) fn in_spectral_atoms(&mut self, expr: &Expr) -> Option<Expr> {
        let (name, [x]) = applied(expr)? else { return None };
        match (name, applied(x)) {
            ("log", Some(("det", [x]))) if self.is_positive(x) => Some(atoms::log_det(x)),
            ("log_det", Some(("inv", [x]))) => Some(-atoms::log_det(x)),
            ("det", Some(("inv", [x]))) => Some(1.0 / atoms::det(x)),
            ("det", _) if self.is_positive(x) => {
                Some(atoms::det_rootn(x).pow(x.shape().rows as f64))
            }
            ("tr_inv", Some(("inv", [x]))) => Some(atoms::trace(x)),
            ("trace", Some(("inv", [x]))) if self.is_positive(x) => Some(atoms::tr_inv(x)),
            ("trace", _) => Some(match x.kind() {
                Kind::Sum(terms) if terms.iter().all(|term| term.shape() == x.shape()) => {
                    terms.iter().map(atoms::trace).sum()
                }
                _ => atoms::sum(atoms::diag(x)),
            }),
            _ => None,
        }
    }

    fn concluded(&mut self, expr: &Expr, fact: Fact, found: Finding) -> Option<Fact> {
        let (curvature, reason, premise) = found;
        let reason =
            if premise.is_some() { Reason::Given(reason) } else { Reason::Because(reason) };
        let claim = match expr.shape().columns {
            1 => Claim::Curvature(expr.clone(), curvature),
            _ => Claim::Matrix(expr.clone(), curvature),
        };
        (curvature != Curvature::Unknown).then(|| Fact {
            curvature,
            line: Some(self.proof.add(claim, reason, premise)),
            ..fact
        })
    }

    fn has_affine_entries(&mut self, expr: &Expr) -> bool {
        self.fact(expr).curvature == Affine
    }

    /// Whether it is symmetric and positive semidefinite.
    fn is_positive(&mut self, matrix: &Expr) -> bool {
        self.definiteness(matrix, 1.0) > Definiteness::Unknown && is_symmetric(matrix)
    }

    /// How zᵀMz is signed, as the direction in which it moves a product.
    fn leaning(&mut self, matrix: &Expr) -> Monotonicity {
        match () {
            () if self.definiteness(matrix, 1.0) > Definiteness::Unknown => Monotonicity::Rising,
            () if self.definiteness(matrix, -1.0) > Definiteness::Unknown => Monotonicity::Falling,
            () => Monotonicity::Unknown,
        }
    }

    /// The fact of a square matrix, whose curvature is that in the semidefinite order.
    fn in_order(&mut self, matrix: &Expr) -> Fact {
        let fact = self.fact(matrix);
        if fact.curvature == Affine || matrix.shape() == Shape::SCALAR {
            return fact;
        } else if !self.budget.spend(TERM_COST + matrix.shape().size()) {
            return Fact::NONE;
        }
        let found = match (matrix.kind(), applied(matrix)) {
            (Kind::Sum(terms), _) => {
                let facts = Vec::from_iter(terms.iter().map(|term| self.in_order(term)));
                let curvature = facts.iter().map(|it| it.curvature).fold(Affine, Curvature::plus);
                let claim = Claim::Matrix(matrix.clone(), curvature);
                let line =
                    self.proof.add(claim, Reason::Sum, facts.iter().filter_map(|it| it.line));
                return Fact { curvature, line: Some(line), ..Fact::NONE };
            }
            (_, Some(("diag", [entries]))) => {
                let Fact { curvature, line, .. } = self.fact(entries);
                Some((curvature, "a diagonal matrix has the curvature of its entries", line))
            }
            (Kind::Apply(..), _) => as_matrix_power(matrix).and_then(|it| self.of_power(it)),
            _ => {
                Some(Chain::of(matrix)).filter(Chain::is_split).and_then(|it| self.of_product(&it))
            }
        };
        let found = found.or_else(|| self.of_diagonal(matrix));
        found.and_then(|found| self.concluded(matrix, Fact::NONE, found)).unwrap_or(Fact::NONE)
    }

    fn of_diagonal(&mut self, matrix: &Expr) -> Option<Finding> {
        // The entries of any other atom are written as picks from it, which leads back here.
        (applied(matrix).is_none() || is_entrywise(matrix)).then_some(())?;
        let (entries, stride) = (self.entries(matrix)?, matrix.shape().rows + 1);
        let mut others = entries.iter().enumerate().filter(|(at, _)| at % stride != 0);
        others.all(|(_, entry)| self.has_affine_entries(entry)).then_some(())?;
        let Fact { curvature, line, .. } = self.fact(&Expr::stack(entries.iter().step_by(stride)));
        Some((curvature, "only its diagonal is not affine", line))
    }

    /// The theorems of Löwner and Heinz.
    fn of_power(&mut self, (base, p): (Expr, f64)) -> Option<Finding> {
        is_symmetric(&base).then_some(())?;
        let Fact { curvature, line, .. } = self.in_order(&base);
        let sign = self.leaning(&base);
        let is_positive = sign == Monotonicity::Rising || p.fract() != 0.0;
        let (curvature, reason) = match p {
            1.0 => (curvature, "it is its first power"),
            2.0 if curvature == Affine => {
                (Convex, "it is a multiple of the square of an affine symmetric matrix")
            }
            1.0..2.0 if curvature == Affine => {
                (Convex, "a power from 1 to 2 is matrix convex on semidefinite matrices")
            }
            0.0..1.0 if curvature.is_concave() => {
                (Concave, "a power from 0 to 1 is matrix concave and rises with the matrix")
            }
            -1.0..0.0 if is_positive && curvature.is_concave() => (
                Convex,
                "a power from -1 to 0 is matrix convex and falls on positive definite matrices",
            ),
            -1.0 if sign == Monotonicity::Falling && curvature.is_convex() => {
                (Concave, "the inverse is matrix concave and falls on negative definite matrices")
            }
            _ => return None,
        };
        Some((curvature, reason, line))
    }

    fn of_product(&mut self, chain: &Chain) -> Option<Finding> {
        let weight = chain.weight();
        if weight.is_constant() {
            let found = self.of_factors(&chain.factors)?;
            return Some(turned(found, sloping(self.range(&weight))));
        }
        let matrix = product(&chain.factors);
        let reason = "it is a scalar times a constant semidefinite matrix";
        let Fact { curvature, line, .. } = self.fact(&weight);
        matrix.is_constant().then(|| turned((curvature, reason, line), self.leaning(&matrix)))
    }

    fn of_factors(&mut self, mut factors: &[Expr]) -> Option<Finding> {
        while let [left, inner @ .., right] = factors
            && !inner.is_empty()
            && left.is_constant()
            && are_transposes(left, right)
        {
            factors = inner;
        }
        let (half, count) = (factors.len() / 2, factors.len());
        if let [only] = factors {
            let Fact { curvature, line, .. } = self.in_order(only);
            return Some((
                curvature,
                "a multiple of A' @ F @ A, for a constant A, bends with F",
                line,
            ));
        } else if let Some(found) = power_of(factors).and_then(|it| self.of_power(it)) {
            return Some(found);
        }
        let is_mirrored =
            (0..half).all(|at| are_transposes(&factors[at], &factors[count - 1 - at]));
        (is_mirrored && self.has_affine_entries(&product(&factors[count - half..])))
            .then_some(())?;
        let Some(middle) = factors[half..count - half].first() else {
            return Some((Convex, "it is a multiple of B' @ B with B affine", None));
        };
        let sign = self.leaning(middle);
        if middle.is_constant() {
            let reason =
                "it is a multiple of B' @ C @ B with B affine and C constant and semidefinite";
            return Some(turned((Convex, reason, None), sign));
        }
        let (base, _) = as_matrix_power(middle).filter(|it| it.1 == -1.0 && is_symmetric(&it.0))?;
        let inner = self.in_order(&base);
        let reason =
            "B' @ inv(C) @ B is matrix convex in B and a positive definite C, and falls as C rises";
        (sign != Monotonicity::Unknown && inner.through(sign).is_concave())
            .then(|| turned((Convex, reason, inner.line), sign))
    }

    fn of_trace(&mut self, matrix: &Expr) -> Option<Finding> {
        let whole = self.in_order(matrix);
        if whole.is_decided() {
            return Some((
                whole.curvature,
                "the trace is linear and rises with the matrix",
                whole.line,
            ));
        }
        let chain = Chain::of(matrix);
        let weight = Some(chain.weight()).filter(Expr::is_constant)?;
        let found = match &chain.factors[..] {
            [fixed, rest @ ..] | [rest @ .., fixed] if fixed.is_constant() && !rest.is_empty() => {
                is_symmetric(fixed).then_some(())?;
                let (curvature, _, line) = self.of_factors(rest)?;
                let reason =
                    "the trace of a product with a constant semidefinite matrix is monotone";
                turned((curvature, reason, line), self.leaning(fixed))
            }
            factors => self.of_power_trace(power_of(factors)?)?,
        };
        Some(turned(found, sloping(self.range(&weight))))
    }

    /// The trace of f(X) is convex if the scalar f is convex where the eigenvalues lie.
    fn of_power_trace(&mut self, (base, p): (Expr, f64)) -> Option<Finding> {
        (is_symmetric(&base) && self.has_affine_entries(&base) && !(0.0..=1.0).contains(&p))
            .then_some(())?;
        let sign = match self.leaning(&base) {
            _ if p.fract() != 0.0 || p > 0.0 && p % 2.0 == 0.0 => Monotonicity::Rising,
            Monotonicity::Falling if p % 2.0 == 0.0 => Monotonicity::Rising,
            sign => sign,
        };
        let reason = "it sums a power of the eigenvalues that has this curvature where they lie";
        Some(turned((Convex, reason, None), sign))
    }
}

/// The finding for a multiple of this sign.
fn turned((curvature, reason, line): Finding, sign: Monotonicity) -> Finding {
    (Fact { curvature, ..Fact::NONE }.through(sign), reason, line)
}

fn product(factors: &[Expr]) -> Expr {
    factors[1..].iter().fold(factors[0].clone(), |product, factor| product.matmul(factor))
}

/// The square matrix of which only diagonal entries are picked.
fn diagonal_source<'e>(sources: &'e [Expr], places: &[usize]) -> Option<&'e Expr> {
    let [source] = sources else { return None };
    let Shape { rows, columns } = source.shape();
    (rows == columns && rows > 1 && places.iter().all(|at| at % (rows + 1) == 0)).then_some(source)
}
