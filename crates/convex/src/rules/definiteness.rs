//! Which matrices are semidefinite on the domain, and the signs that follow.

use super::algebra::TERM_COST;
use super::fact::Fact;
use super::{Prover, applied};
use crate::atoms::Definiteness::{self, Definite, Semidefinite, Unknown};
use crate::atoms::{self, Chain, are_transposes, is_symmetric};
use crate::{Constraint, Expr, Interval, Kind, Relation, Shape};

/// The most constraints that are chained, as in X ⪰ Y ≻ 0.
const MOST_LINKS: usize = 3;

/// Scalar functions of a matrix that are positive if it is definite, and never negative if it is semidefinite.
const MEASURES: [&str; 8] = [
    "det",
    "det_rootn",
    "lambda_max",
    "lambda_min",
    "lambda_sum_largest",
    "lambda_sum_smallest",
    "tr_inv",
    "trace",
];

impl Prover<'_, '_> {
    /// The fact of an atom or a product, with the range that its matrices allow.
    pub(super) fn with_matrix_range(&mut self, expr: &Expr, mut fact: Fact) -> Fact {
        let is_measure = applied(expr).is_some_and(|(name, _)| {
            MEASURES.contains(&name) || matches!(name, "log_det" | "sigma_max" | "normNuc")
        });
        if is_measure && let Some(entries) = atoms::constant_entries(expr) {
            fact.range = fact.range.meet(entries[0]);
        }
        for sign in [1.0, -1.0] {
            if self.positivity(expr, sign) > Unknown {
                fact.range = fact.range.meet(Interval::point(sign) * Interval::NONNEGATIVE);
            }
        }
        fact
    }

    /// What the definiteness of its matrices shows of a scalar times this `sign`.
    pub(super) fn positivity(&mut self, expr: &Expr, sign: f64) -> Definiteness {
        match applied(expr) {
            Some(("det", [x])) if x.shape().rows.is_multiple_of(2) => match sign > 0.0 {
                true => self.definiteness(x, 1.0).max(self.definiteness(x, -1.0)),
                false => Unknown,
            },
            Some((name, [x, ..])) if MEASURES.contains(&name) => self.definiteness(x, sign),
            _ if is_matrix_form(expr) => self.of_chain(&Chain::of(expr), sign),
            _ => Unknown,
        }
    }

    /// The constraint that a matrix variable meets if it stands for a positive multiple of `matrix`.
    pub(super) fn inherited(&mut self, variable: &Expr, matrix: &Expr) -> Option<Constraint> {
        (variable.shape().columns > 1).then_some(())?;
        let relation = match self.definiteness(matrix, 1.0) {
            Definite => Relation::Definite,
            Semidefinite => Relation::Semidefinite,
            Unknown => return None,
        };
        Some(Constraint::new(variable, relation, 0.0))
    }

    /// That of a square matrix times this `sign`.
    pub(super) fn definiteness(&mut self, matrix: &Expr, sign: f64) -> Definiteness {
        let Shape { rows, columns } = matrix.shape();
        if rows != columns || !self.budget.spend(TERM_COST + rows * columns) {
            return Unknown;
        } else if rows == 1 {
            return self.of_entries(matrix, sign);
        }
        match self.as_written(matrix, sign) {
            Definite => Definite,
            found if matrix.is_constant() && self.budget.spend(4 * rows.pow(3)) => {
                found.max(atoms::constant_definiteness(matrix, sign))
            }
            found => found.max(self.as_constrained(matrix, sign)),
        }
    }

    /// That of the diagonal matrix of these entries.
    fn of_entries(&mut self, entries: &Expr, sign: f64) -> Definiteness {
        match (Interval::point(sign) * self.range(entries)).low >= 0.0 {
            true if self.is_nonzero(entries) => Definite,
            true => Semidefinite,
            false => Unknown,
        }
    }

    /// That of a term, which fills the matrix if it is a scalar.
    fn of_term(&mut self, term: &Expr, sign: f64) -> Definiteness {
        let found = self.definiteness(term, sign);
        if term.shape() == Shape::SCALAR { found.min(Semidefinite) } else { found }
    }

    fn as_constrained(&mut self, matrix: &Expr, sign: f64) -> Definiteness {
        if self.links == MOST_LINKS || !self.budget.spend(self.domain.constraints.len()) {
            return Unknown;
        }
        let mut bounds = Vec::new();
        for constraint in self.domain.constraints.iter().filter(|it| it.allowed().is_none()) {
            let margin = Definiteness::of(constraint);
            let [greater, lesser] = constraint.sides();
            let (near, far) = if sign > 0.0 { (greater, lesser) } else { (lesser, greater) };
            if near == matrix {
                bounds.push((margin, far.clone()));
            } else if sign > 0.0 && constraint.slack() == matrix {
                bounds.push((margin, 0.0.into()));
            } else if matches!(far.kind(), Kind::Negation([x]) if x == matrix) {
                bounds.push((margin, -near));
            }
        }
        self.links += 1;
        let beyond = |(margin, bound)| plus(margin, self.of_term(&bound, sign));
        let found = bounds.into_iter().map(beyond).max();
        self.links -= 1;
        found.unwrap_or(Unknown)
    }

    fn as_written(&mut self, matrix: &Expr, sign: f64) -> Definiteness {
        match (matrix.kind(), applied(matrix), as_matrix_power(matrix)) {
            (Kind::Sum(terms), ..) => {
                terms.iter().map(|term| self.of_term(term, sign)).fold(Semidefinite, plus)
            }
            (_, Some(("diag", [entries])), _) => self.of_entries(entries, sign),
            (Kind::Apply(..), _, Some((base, p))) if is_symmetric(&base) => {
                let found = match p % 2.0 == 0.0 {
                    true if sign < 0.0 => Unknown,
                    true => self.definiteness(&base, 1.0).max(Semidefinite),
                    false => self.definiteness(&base, sign),
                };
                if p < 0.0 { plus(found, Definite) } else { found }
            }
            _ => match Chain::of(matrix) {
                chain if chain.is_split() => self.of_chain(&chain, sign),
                _ => Unknown,
            },
        }
    }

    /// BᵀCB is semidefinite if C is, and definite if B has independent columns too.
    fn of_chain(&mut self, chain: &Chain, sign: f64) -> Definiteness {
        let weight = chain.weight();
        let sign = if self.range(&weight).low >= 0.0 { sign } else { -sign };
        let mut found = self.of_entries(&weight, 1.0).max(self.of_entries(&weight, -1.0));
        let mut rest = &chain.factors[..];
        while let [left, inner @ .., right] = rest {
            if !are_transposes(left, right) {
                return Unknown;
            } else if found == Definite && !self.has_independent_columns(right) {
                found = Semidefinite;
            }
            rest = inner;
        }
        match rest {
            [middle] => found.min(self.definiteness(middle, sign)),
            _ if sign > 0.0 => found,
            _ => Unknown,
        }
    }

    fn has_independent_columns(&mut self, matrix: &Expr) -> bool {
        let Shape { rows, columns } = matrix.shape();
        let gram = || matrix.transpose().matmul(matrix);
        match matrix.is_constant() {
            true => {
                self.budget.spend(8 * rows * columns * columns)
                    && atoms::constant_definiteness(&gram(), 1.0) == Definite
            }
            false => self.definiteness(matrix, 1.0) == Definite,
        }
    }
}

/// That of a sum.
fn plus(a: Definiteness, b: Definiteness) -> Definiteness {
    if a.min(b) == Unknown { Unknown } else { a.max(b) }
}

/// Whether it is a scalar product, such as x' @ inv(X) @ x, with a matrix in it that is more than a table of numbers.
pub(super) fn is_matrix_form(expr: &Expr) -> bool {
    let is_matrix = |it: &Expr| it.shape().rows.min(it.shape().columns) > 1;
    let is_worked = |it: &Expr| !it.is_constant() || applied(it).is_some();
    let is_nested = |it: &Expr| {
        matches!(it.kind(), Kind::MatrixProduct(_))
            || it.operands().iter().any(|inner| !inner.operands().is_empty())
    };
    matches!(expr.kind(), Kind::MatrixProduct(_))
        && expr.shape() == Shape::SCALAR
        && expr.operands().iter().any(is_nested)
        && Chain::of(expr).factors.iter().any(|it| is_matrix(it) && is_worked(it))
}

/// The base and exponent of an inverse, a power or a product of powers of one matrix.
pub(super) fn as_matrix_power(expr: &Expr) -> Option<(Expr, f64)> {
    match (expr.kind(), applied(expr)) {
        (_, Some(("inv", [x]))) => Some((x.clone(), -1.0)),
        (_, Some(("matrix_power", [x, p]))) => Some((x.clone(), p.constant_value()?.values()[0])),
        (Kind::MatrixProduct(_), _) => {
            let chain = Some(Chain::of(expr)).filter(|chain| chain.scalars.is_empty())?;
            power_of(&chain.factors)
        }
        _ => None,
    }
}

/// The same for a list of factors. Only whole exponents are added, because that is exact.
pub(super) fn power_of(factors: &[Expr]) -> Option<(Expr, f64)> {
    let each = |it: &Expr| match it.kind() {
        Kind::Apply(..) => as_matrix_power(it).unwrap_or((it.clone(), 1.0)),
        _ => (it.clone(), 1.0),
    };
    factors[1..].iter().map(each).try_fold(each(&factors[0]), |(base, p), (other, q)| {
        (base == other && p.fract() == 0.0 && q.fract() == 0.0).then_some((base, p + q))
    })
}
