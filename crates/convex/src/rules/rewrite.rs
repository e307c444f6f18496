//! Other ways to write an expression. Each is equal to it on the domain, or on a dense part of that.

use num_traits::Signed;

use super::algebra::Brackets;
use super::polynomial::{Monomial, ONE, Term};
use super::{Prover, applied, as_power};
use crate::atoms::{Chain, are_transposes};
use crate::{Expr, Kind, Shape, atoms};

/// The most arguments of a maximum or minimum that are compared with each other.
const MOST_COMPARED: usize = 8;

impl Prover<'_, '_> {
    pub(super) fn simplified(&mut self, expr: &Expr) -> Option<Expr> {
        let simpler = is_arithmetic(expr).then(|| self.collected(expr, Brackets::Kept))??;
        (letters(&simpler) < letters(expr) || letters(expr) == 1).then_some(simpler)
    }

    pub(super) fn expanded(&mut self, expr: &Expr) -> Option<Expr> {
        let other = is_arithmetic(expr).then(|| self.collected(expr, Brackets::Expanded))??;
        let terms = |it: &Expr| if let Kind::Sum(terms) = it.kind() { terms.len() } else { 1 };
        (letters(&other) != letters(expr) || terms(&other) != terms(expr)).then_some(other)
    }

    /// The definition of a varying power or of an atom that is a power of a norm, or the atom for a product of vectors.
    pub(super) fn unfolded(&mut self, expr: &Expr) -> Option<Expr> {
        match (expr.kind(), applied(expr)) {
            (Kind::Power([base, exponent]), _) if as_power(expr).is_none() => {
                let is_defined =
                    !exponent.is_constant() || self.range(base).low >= 0.0 && self.is_nonzero(base);
                is_defined.then(|| atoms::exp(exponent * atoms::log(base)))
            }
            (_, Some(("sum_squares", list))) => Some(squares(list)),
            (_, Some(("quad_over_lin", [list @ .., y]))) => Some(squares(list) / y),
            (Kind::MatrixProduct([row, column]), _) => inner_product(row, column),
            _ => self.in_spectral_atoms(expr),
        }
    }

    /// A sum with the factors that all its terms share taken out: x*y − x is x*(y − 1).
    pub fn factored(&mut self, expr: &Expr) -> Option<Expr> {
        matches!(expr.kind(), Kind::Sum(_)).then_some(())?;
        let polynomial = self.polynomial(expr, Brackets::Kept)?;
        let first = polynomial.terms().next().filter(|_| polynomial.len() > 1)?.0;
        let mut common = Monomial::default();
        for &(base, _) in first.factors() {
            let least = polynomial.terms().map(|term| term.0.exponent(base)).min()?;
            if least.is_positive() && least.is_integer() && !self.bases.get(base).is_constant() {
                common = common.times(&Monomial::of(base).raised(least)?)?;
            }
        }
        (!common.factors().is_empty()).then_some(())?;
        let rest = polynomial.times(&Term(ONE, common.clone().raised(-ONE)?).into())?;
        Some(self.bases.product(&Term(ONE, common)) * self.bases.sum(&rest))
    }

    /// A term with a power of a sum as that power of one sum: x*y/(x + y) is (1/y + 1/x)^-1.
    ///
    /// A factor that can be zero must be concave. Then it is positive on a dense convex set, or nowhere.
    pub(super) fn with_factors_pulled_in(&mut self, expr: &Expr) -> Option<Expr> {
        matches!(expr.kind(), Kind::Product(_) | Kind::Quotient(_)).then_some(())?;
        let Term(coefficient, monomial) = self.term(expr)?;
        let is_sum = |base| matches!(self.bases.get(base).kind(), Kind::Sum(_));
        let sums = monomial.factors().iter().filter(|factor| is_sum(factor.0));
        let &(sum, power) = sums.min_by_key(|factor| factor.1)?;
        let others = monomial.only(|base| base != sum && !self.bases.get(base).is_constant());
        for &(base, exponent) in others.factors() {
            let factor = self.bases.get(base);
            let fact = self.fact(&factor);
            let stays_finite = (exponent / power).is_positive() || fact.curvature.is_concave();
            (fact.range.low >= 0.0 && (stays_finite || self.is_nonzero(&factor))).then_some(())?;
        }
        let fixed = monomial.only(|base| base != sum && self.bases.get(base).is_constant());
        let inside = self.polynomial(&self.bases.get(sum), Brackets::Kept)?;
        let inside = inside.times(&Term(ONE, others.raised(power.recip())?).into())?;
        let base = self.bases.term(&self.bases.sum(&inside)).1;
        Some(self.bases.product(&Term(coefficient, base.raised(power)?.times(&fixed)?)))
    }

    /// A maximum or minimum without an argument that another always passes.
    pub(super) fn without_dominated(&mut self, expr: &Expr) -> Option<Expr> {
        let (name @ ("max" | "min" | "maximum" | "minimum"), arguments) = applied(expr)? else {
            return None;
        };
        let is_short = (2..=MOST_COMPARED).contains(&arguments.len());
        (is_short && expr.shape() == Shape::SCALAR).then_some(())?;
        let mut items = arguments.to_vec();
        let sign = if name.starts_with("max") { ONE } else { -ONE };
        let mut pairs = (0..items.len()).flat_map(|a| (0..items.len()).map(move |b| (a, b)));
        let (_, passed) =
            pairs.find(|&(a, b)| a != b && self.follows(&(&items[a] - &items[b]), sign, false))?;
        items.remove(passed);
        if items.len() == 1 { items.pop() } else { atoms::named(name, items) }
    }
}

fn is_arithmetic(expr: &Expr) -> bool {
    matches!(expr.kind(), Kind::Sum(_) | Kind::Negation(_) | Kind::Product(_) | Kind::Quotient(_))
        || as_power(expr).is_some()
}

/// How often the arithmetic of an expression mentions a variable or an atom. It tells a rewriting from a reordering.
fn letters(expr: &Expr) -> usize {
    match expr.operands() {
        _ if expr.is_constant() => 0,
        _ if !is_arithmetic(expr) => 1,
        [a, b] if a == b => letters(a).saturating_mul(2),
        operands => operands.iter().map(letters).fold(0, usize::saturating_add),
    }
}

/// The sum of the squares of all entries.
fn squares(list: &[Expr]) -> Expr {
    let of =
        |x: &Expr| if x.shape() == Shape::SCALAR { x.pow(2.0) } else { atoms::sum(x.pow(2.0)) };
    list.iter().map(of).sum()
}

/// x'y as a sum of products, x'A'Ax as a sum of squares, and x'Ax as a quadratic form.
fn inner_product(row: &Expr, column: &Expr) -> Option<Expr> {
    let is_varying = !row.is_constant() && !column.is_constant();
    (is_varying && row.shape().rows == 1 && column.shape().columns == 1).then_some(())?;
    let chain = Chain::of(&row.matmul(column));
    let (left, right) = chain.factors.split_at(chain.factors.len() / 2);
    if left.len() == right.len()
        && left.len() > 1
        && left.iter().zip(right.iter().rev()).all(|(a, b)| are_transposes(a, b))
    {
        let root = right.iter().rev().cloned().reduce(|inner, outer| outer.matmul(inner))?;
        let squares = atoms::sum_squares(root);
        return Some(if chain.scalars.is_empty() { squares } else { chain.weight() * squares });
    }
    let form = |x: &Expr, matrix: &Expr| Some(atoms::quad_form(x, matrix));
    match (row.kind(), column.kind()) {
        (Kind::MatrixProduct([x, a]), _) if a.is_constant() && *x == column.transpose() => {
            form(column, a)
        }
        (_, Kind::MatrixProduct([a, x])) if a.is_constant() && *row == x.transpose() => form(x, a),
        (Kind::Gather(sources, _), _) => match &sources[..] {
            [x] if *row == x.transpose() => Some(atoms::sum(x * column)),
            _ => None,
        },
        _ => None,
    }
}
