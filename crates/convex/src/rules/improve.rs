//! What is tried, and in which order, on a part that the rules leave open.

use std::f64::consts::FRAC_PI_2;

use super::algebra::TERM_COST;
use super::fact::{Fact, is_signed};
use super::polynomial::{Number, ONE, constant};
use super::proof::Reason;
use super::{Prover, applied};
use crate::atom::sloping;
use crate::{Argument, Curvature, Expr, Interval, Kind, Monotonicity, Shape, parse};

/// The most rewritings within one another.
pub(super) const MOST_NESTED: usize = 6;

/// To rewrite a part with fewer operands than this takes at most one in so many of the budget.
const PART_SHARE: usize = 128;

/// Gives an expression that is equal on the domain, or on a dense part of it.
pub(super) type Rewriting<'a, 'v> = fn(&mut Prover<'a, 'v>, &Expr) -> Option<Expr>;

impl<'a, 'v> Prover<'a, 'v> {
    /// The rewritings that can reveal the order of a size.
    pub(super) const RESHAPINGS: [Rewriting<'a, 'v>; 5] = [
        Self::unfolded,
        Self::simplified,
        Self::with_squares_completed,
        Self::factored,
        Self::with_factors_pulled_in,
    ];

    /// The rewritings that can reveal a curvature, the most readable first.
    const REWRITINGS: [Rewriting<'a, 'v>; 8] = [
        Self::with_logarithms_gathered,
        Self::unfolded,
        Self::simplified,
        Self::with_squares_completed,
        Self::expanded,
        Self::with_logarithms_split,
        Self::factored,
        Self::written_out,
    ];

    /// A fact by the rules, with what rewriting adds to it.
    #[inline(never)]
    pub(super) fn improve(&mut self, expr: &Expr, mut fact: Fact) -> Fact {
        let range = self.narrowed_range(expr, fact.range);
        if range != fact.range {
            fact = self.remember(expr, Fact { range, ..fact });
        }
        if fact.curvature != Curvature::Affine
            && let Some(found) =
                self.by_rewriting(expr, fact, Self::without_dominated).filter(|it| it.is_decided())
        {
            fact = found;
        } else if !fact.is_decided() && self.budget.spend(TERM_COST) {
            fact = self.decide(expr, fact).unwrap_or(fact);
        } else if matches!(expr.kind(), Kind::Sum(_)) && !is_signed(fact.range) {
            let squares = self.rewritten(expr, Self::with_squares_completed, |prover, other| {
                Some(prover.range(&other))
            });
            fact.range = fact.range.meet(squares.unwrap_or(Interval::ALL));
        }
        self.means.remove(expr);
        self.remember(expr, fact)
    }

    fn decide(&mut self, expr: &Expr, mut fact: Fact) -> Option<Fact> {
        if let Some(groups) = self.independent_groups(expr) {
            return self.settle_all(expr, &groups, Self::fact);
        }
        if let Some(found) = self.by_matrices(expr, fact) {
            return Some(found);
        }
        if let Some(found) = self.by_quarter_turns(expr).or_else(|| self.by_means(expr, fact)) {
            return Some(found);
        }
        if let Some(found) = self.by_groups(expr, Self::fact) {
            return Some(found);
        }
        for rewriting in Self::REWRITINGS {
            fact = self.by_rewriting(expr, fact, rewriting).unwrap_or(fact);
            if fact.is_decided() {
                return Some(fact);
            }
        }
        self.as_perspective(expr, fact).or(Some(fact))
    }

    /// A `fact` with what is found of the rewritten expression.
    fn by_rewriting(
        &mut self,
        expr: &Expr,
        fact: Fact,
        rewriting: Rewriting<'a, 'v>,
    ) -> Option<Fact> {
        self.rewritten(expr, rewriting, |prover, other| {
            let found = prover.fact(&other);
            Some(prover.adopt(expr, fact, other, found))
        })
    }

    /// What `work` finds of the rewritten expression, if that is a new one.
    pub(super) fn rewritten<T>(
        &mut self,
        expr: &Expr,
        rewriting: Rewriting<'a, 'v>,
        work: impl FnOnce(&mut Self, Expr) -> Option<T>,
    ) -> Option<T> {
        (self.nesting < MOST_NESTED).then_some(())?;
        let is_small = self.nesting == 0 && expr.operands().len() < PART_SHARE;
        self.nesting += 1;
        let found = self.sharing(if is_small { PART_SHARE } else { 1 }, |prover| {
            let other =
                rewriting(prover, expr).filter(|other| other != expr && other.check().is_ok())?;
            work(prover, other)
        });
        self.nesting -= 1;
        found
    }

    /// The `fact` of an expression, with what was `found` of an `other` that equals it.
    pub(super) fn adopt(&mut self, expr: &Expr, fact: Fact, other: Expr, found: Fact) -> Fact {
        let is_informative = found.trend.is_monotone() && other.shape() == Shape::SCALAR;
        Fact {
            curvature: found.curvature,
            range: fact.range.meet(found.range),
            trend: if is_informative { found.trend } else { fact.trend },
            line: self.state(expr, found.curvature, Reason::Equal(other), found.line),
        }
    }

    /// A sine or cosine of something that the constraints keep between multiples of π/2, which no interval can show.
    fn by_quarter_turns(&mut self, expr: &Expr) -> Option<Fact> {
        /// An end this near a multiple is tested, and moved this far inside it.
        const NEAR: f64 = 1e-6;
        let (Kind::Apply(atom, _), ("sin" | "cos", [angle])) = (expr.kind(), applied(expr)?) else {
            return None;
        };
        let inner = self.fact(angle);
        let mut inside = |end: f64, sign: Number, inward: f64| {
            let quarters = (end / FRAC_PI_2).round();
            let multiple = || constant(Number::new(quarters as i64, 2)) * parse::pi();
            let is_near = (end - quarters * FRAC_PI_2).abs() < NEAR && quarters.abs() < 1e6;
            match is_near && self.follows(&(angle - multiple()), sign, false) {
                true => quarters * FRAC_PI_2 + inward,
                false => end,
            }
        };
        let Interval { low, high } = inner.range;
        let range = Interval::new(inside(low, ONE, NEAR), inside(high, -ONE, -NEAR));
        (range.high - range.low > NEAR).then_some(())?;
        let mut rule = atom.rule(&[Argument { expr: angle, range }]);
        rule.range = match sloping(rule.range) {
            Monotonicity::Rising => Interval::new(0.0, 1.0),
            Monotonicity::Falling => Interval::new(-1.0, 0.0),
            Monotonicity::Unknown => Interval::new(-1.0, 1.0),
        };
        Some(self.composition(expr, &rule, &[inner], 0)).filter(|fact| fact.is_decided())
    }
}
