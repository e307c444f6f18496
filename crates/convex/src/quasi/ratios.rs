//! Ratios and products.

use num_rational::Rational64;
use num_traits::{CheckedAdd, CheckedDiv, Signed, ToPrimitive};

use super::distances::squared;
use super::levels::Form;
use super::map::Law;
use super::reasoner::{Reasoner, conclude, signed};
use crate::number::exponent;
use crate::refute::Inequality::{self, Convex, LogConvex};
use crate::rules::as_power;
use crate::{Expr, Interval, Kind, Step};

/// The bounds on a ratio are multiples of one over this, which constants hold exactly.
const GRID: f64 = 1024.0;

/// A quotient is looked for within so many sums and products.
const DEPTH: usize = 4;

impl Reasoner<'_> {
    /// With q > 0, p/q ≤ t says that p − t·q ≤ 0. That function is convex for every t that the ratio reaches if it is
    /// for the least and the greatest.
    pub(super) fn as_ratio(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        let (top, bottom) = fraction(expr, DEPTH)?;
        if let [Some(top), Some(bottom)] = [&top, &bottom].map(square)
            && let Some(steps) = self.through(expr, goal, &(top / bottom), 1.0, Law::Power(0.5))
        {
            return Some(steps);
        }
        let (sign, curved) = (self.sign(&bottom)?, Convex.times(goal.sign()));
        let (p, q) = (signed(sign, &top), signed(sign, &bottom));
        let range = self.prover.range(expr);
        let (mut steps, mut levels) = (Vec::new(), Vec::new());
        for (outwards, end) in [(-1.0, range.low), (1.0, range.high)] {
            let grid = if end.abs() < GRID { GRID } else { 1.0 };
            let known = outwards * (outwards * end * grid).ceil() / grid;
            let candidates = [outwards * f64::INFINITY, 0.0, known, 1.0, -1.0];
            let (level, found) = candidates.into_iter().find_map(|t| {
                if t.is_infinite() {
                    return Some((t, self.prove(&q, curved.times(-outwards))?));
                }
                let multiple = if t == 0.0 {
                    0.0.into()
                } else if t == 1.0 {
                    q.clone()
                } else {
                    t * &q
                };
                let [greater, lesser] =
                    if outwards > 0.0 { [&multiple, &p] } else { [&p, &multiple] };
                (outwards * (t - end) >= 0.0 || self.is_at_least(greater, lesser)).then_some(())?;
                Some((t, self.prove(&if t == 0.0 { p.clone() } else { &p - multiple }, curved)?))
            })?;
            steps.extend(found);
            levels.push(level + 0.0);
        }
        if levels.iter().all(|level| level.is_infinite()) {
            steps.extend(self.prove(&p, curved)?);
        }
        let reason = format!(
            "it is p/q for p = {p:?} and q = {q:?} > 0, its values t lie from {} to {}, and for each of them p - t*q is {curved}",
            levels[0], levels[1]
        );
        self.record(expr, goal, Form::Ratio([p, q], Interval::new(levels[0], levels[1])));
        Some(conclude(steps, expr, goal, reason))
    }

    /// A product of powers of factors that keep their signs.
    pub(super) fn as_product(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        let (sign, factors) = (self.sign(expr)?, self.factors(expr)?);
        if let [(only, power)] = &factors[..]
            && let Some(steps) = self.through(
                expr,
                goal,
                only,
                sign * power.signum().to_f64()?,
                Law::Power(power.to_f64()?),
            )
        {
            return Some(steps);
        }
        if let Some(steps) = self.by_roots(expr, goal, sign, factors) {
            return Some(steps);
        }
        let (size, logarithmic) = (signed(sign, expr), LogConvex.times(sign * goal.sign()));
        let steps = self.prove(&size, logarithmic)?;
        if let Some(log) = self.logarithm(&size) {
            let needed = goal.times(sign);
            self.record(&log, needed, Form::Curved);
            self.record(expr, goal, Form::Through(log, needed, Law::Exponential));
        }
        Some(conclude(steps, expr, goal, format!("{size:?} is {logarithmic}")))
    }

    /// A product of this `sign`, some root of which is a convex function over a concave one, or the reverse.
    fn by_roots(
        &mut self,
        expr: &Expr,
        goal: Inequality,
        sign: f64,
        factors: Vec<(Expr, Rational64)>,
    ) -> Option<Vec<Step>> {
        (factors.len() > 1).then_some(())?;
        let (above, below): (Vec<_>, Vec<_>) =
            factors.into_iter().partition(|it| it.1.is_positive());
        let degree = |all: &[(Expr, Rational64)]| {
            all.iter().try_fold(Rational64::ZERO, |sum, it| sum.checked_add(&it.1.abs()))
        };
        let needed = goal.times(sign);
        let [of_top, of_bottom] = [1.0, -1.0].map(|way| Convex.times(way * needed.sign()));
        [degree(&above)?, degree(&below)?, 1.into(), 2.into()].into_iter().find_map(|order| {
            let (top, bottom) = (root(&above, order)?, root(&below, order)?);
            let steps = self.prove_all([(top.clone(), of_top), (bottom.clone(), of_bottom)])?;
            let reason = format!(
                "its size rises with the ratio of {top:?}, which is {of_top}, to {bottom:?}, which is {of_bottom}, and neither is negative"
            );
            let ratio = &top / &bottom;
            self.record(&ratio, needed, Form::Ratio([top, bottom], Interval::NONNEGATIVE));
self.record(expr, goal, Form::Through(ratio, needed, Law::Power(order.to_f64()?)));
            Some(conclude(steps, expr, goal, reason))
        })
    }
}

/// The product of some bases, each to the size of its power over the `order`.
fn root(factors: &[(Expr, Rational64)], order: Rational64) -> Option<Expr> {
    factors
        .iter()
        .try_fold(None, |product: Option<Expr>, (base, power)| {
            let share = power.abs().checked_div(&order)?;
            let constant = share.to_f64().filter(|&it| exponent(it) == Some(share))?;
            let factor = if constant == 1.0 { base.clone() } else { base.pow(constant) };
            Some(Some(product.into_iter().fold(factor, |factor, earlier| earlier * factor)))
        })
        .map(|product| product.unwrap_or_else(|| 1.0.into()))
}

/// An expression as a dividend and a varying divisor.
fn fraction(expr: &Expr, depth: usize) -> Option<(Expr, Expr)> {
    let inner = |part: &Expr| fraction(part, depth.checked_sub(1)?);
    match (expr.kind(), as_power(expr)) {
        (_, Some((base, power))) => (power == (-1).into()).then(|| (1.0.into(), base.clone())),
        (Kind::Quotient([top, bottom]), _) if !bottom.is_constant() => {
            Some((top.clone(), bottom.clone()))
        }
        (Kind::Negation([operand]), _) => inner(operand).map(|(top, bottom)| (-top, bottom)),
        (Kind::Product([a, b]), _) => {
            let scaled = |part, factor| inner(part).map(|(top, bottom)| (top * factor, bottom));
            scaled(a, b).or_else(|| scaled(b, a))
        }
        (Kind::Sum(terms), _) => {
            let bottom = terms.iter().find_map(inner)?.1;
            let top = |term: &Expr| match inner(term) {
                Some((top, own)) if own == bottom => top,
                _ => term * &bottom,
            };
            Some((terms.iter().map(top).sum(), bottom))
        }
        _ => None,
    }
}

/// The square of a root or a length.
fn square(expr: &Expr) -> Option<Expr> {
    let radicand = || as_power(expr).filter(|it| it.1 == (1, 2).into()).map(|it| it.0.clone());
    squared(expr).or_else(radicand)
}
