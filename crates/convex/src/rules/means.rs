//! Curvature in terms of power means, which is what products and roots preserve.
//!
//! A size f ≥ 0 is *convex of order p* if its value at a midpoint is at most the p-th power mean of its values at the
//! ends. So fᵖ is convex for p > 0, log f is convex for p = 0, and fᵖ is concave for p < 0. *Concave of order p* is
//! the reverse. Means grow with p, so a lower order of convexity and a higher one of concavity say more.
//!
//! Hölder's inequality gives the order of a product and Minkowski's that of a sum. Together they prove norms,
//! log-sum-exp, x²/y, monomials, posynomials and harmonic means, however these are written.

use num_traits::{Signed, Zero};

use super::algebra::TERM_COST;
use super::fact::Fact;
use super::order::{Bend, Means, Order, raised};
use super::polynomial::{Number, ONE, add, divide, multiply};
use super::proof::{Claim, LineId, Reason};
use super::{Prover, applied, as_power};
use crate::atom::sloping;
use crate::{Curvature, Expr, Kind, Monotonicity};

const HOLDER: &str = "Hölder's inequality applies to a product of powers with these exponents";
const MINKOWSKI: &str = "Minkowski's inequality applies to a sum of powers";
const DIFFERENCE: &str = "Minkowski's inequality applies to a difference of powers";
const LOG_SUM: &str = "a sum of log-convex terms is log-convex";

impl Prover<'_, '_> {
    /// The curvature of an expression that keeps one sign, or of a logarithm, from the orders of its size.
    pub(super) fn by_means(&mut self, expr: &Expr, fact: Fact) -> Option<Fact> {
        let (size, power, sign) = match applied(expr) {
            Some(("log", [inner])) => (inner.clone(), Number::ZERO, Monotonicity::Rising),
            Some(("log1p", [inner])) => (1.0 + inner, Number::ZERO, Monotonicity::Rising),
            _ => (expr.clone(), ONE, sloping(fact.range)),
        };
        (sign != Monotonicity::Unknown).then_some(())?;
        let means = self.means(&size);
        let orders = Bend::BOTH.map(|bend| means.reaching(bend, power));
        let curvature = Curvature::new(orders[0].is_some(), orders[1].is_some());
        let curvature = Fact { curvature, ..fact }.through(sign);
        let reason = Reason::Given(match curvature {
            Curvature::Convex => "it is a convex, monotone function of that",
            Curvature::Concave => "it is a concave, monotone function of that",
            _ => "that makes it both convex and concave",
        });
        let line = self.state(
            expr,
            curvature,
            reason,
            orders.into_iter().flatten().map(|order| order.line),
        );
        Some(Fact { curvature, line, ..fact }).filter(|fact| fact.is_decided())
    }

    /// The orders of the size of an expression that is not constant.
    pub(super) fn means(&mut self, expr: &Expr) -> Means {
        let fact = self.fact(expr);
        if let Some(means) = self.means.get(expr) {
            return *means;
        }
        let size = match (fact.through(sloping(fact.range)), sloping(fact.range)) {
            (Curvature::Affine, Monotonicity::Unknown) => Curvature::Convex,
            (curvature, _) => curvature,
        };
        let mut means = match size {
            Curvature::Unknown => Means::default(),
            _ => {
                let claim = Claim::Raised(expr.clone(), fact.range, ONE, size);
                Means::of(size, ONE, self.proof.add(claim, Reason::Plain, fact.line))
            }
        };
        if fact.curvature == Curvature::Affine || !self.budget.spend(TERM_COST) {
            return means;
        }
        self.means.insert(expr.clone(), means);
        means = means.or_better(self.means_of_operands(expr));
        if is_worth_reshaping(expr, means) {
            for reshape in Self::RESHAPINGS {
                let found = self.rewritten(expr, reshape, |prover, other| {
                    let theirs =
                        if other.is_constant() { Means::default() } else { prover.means(&other) };
                    Some(Means::from_fn(|bend| {
                        let Order { power, line } = theirs.get(bend)?;
                        Some(prover.order(expr, bend, power, Reason::Equal(other.clone()), [line]))
                    }))
                });
                means = means.or_better(found.unwrap_or_default());
            }
        }
        self.means.insert(expr.clone(), means);
        means
    }

    fn means_of_operands(&mut self, expr: &Expr) -> Means {
        if let Some((base, exponent)) = as_power(expr) {
            return raised(self.means(base), exponent);
        }
        match (expr.kind(), applied(expr)) {
            (Kind::Negation([x]), _) | (_, Some(("abs", [x]))) => self.means(x),
            (Kind::Product([c, x]) | Kind::Product([x, c]) | Kind::Quotient([x, c]), _)
                if c.is_constant() =>
            {
                self.means(x)
            }
            (Kind::Quotient([c, x]), _) if c.is_constant() => raised(self.means(x), -ONE),
            (Kind::Product([a, b]), _) => {
                let factors = [self.means(a), self.means(b)];
                self.means_of_product(expr, factors)
            }
            (Kind::Quotient([a, b]), _) => {
                let factors = [self.means(a), raised(self.means(b), -ONE)];
                self.means_of_product(expr, factors)
            }
            (_, Some(("exp", [x]))) => {
                let fact = self.fact(x);
                let claim = Claim::Curvature(x.clone(), fact.curvature);
                Means::of(
                    fact.curvature,
                    Number::ZERO,
                    self.proof.add(claim, Reason::Plain, fact.line),
                )
            }
            (Kind::Sum(terms), _) => self.means_of_sum(expr, terms),
            (_, Some(("sum", terms))) => self.means_of_sum(expr, terms),
            (_, Some(("quad_form", [x, _])))
                if self.fact(x).curvature == Curvature::Affine && self.fact(expr).is_decided() =>
            {
                let reason = Reason::Because("the root of a semidefinite form is a seminorm");
                Means([Some(self.order(expr, Bend::Convex, Number::new(1, 2), reason, [])), None])
            }
            (_, Some(("tr_inv", [x]))) if self.fact(x).curvature == Curvature::Affine => {
                let reason = Reason::Because("the harmonic mean of the eigenvalues is concave");
                Means([Some(self.order(expr, Bend::Convex, -ONE, reason, [])), None])
            }
            (Kind::MatrixProduct([c, x]) | Kind::MatrixProduct([x, c]), _)
                if c.is_constant() && self.range(c).low >= 0.0 =>
            {
                self.means_of_sum(expr, std::slice::from_ref(x))
            }
            (Kind::Gather(sources, _), _) => self.shared_means(expr, sources, &Bend::BOTH),
            (_, Some((name @ ("max" | "maximum" | "min" | "minimum"), items)))
                if items.iter().all(|item| self.range(item).low >= 0.0) =>
            {
                let bend = if name.starts_with("max") { Bend::Convex } else { Bend::Concave };
                self.shared_means(expr, items, &[bend])
            }
            _ => Means::default(),
        }
    }

    /// The reciprocals of the orders add up, provided that the strengths of the two do not sum to less than zero.
    fn means_of_product(&mut self, expr: &Expr, factors: [Means; 2]) -> Means {
        Means::from_fn(|bend| {
            let (a, b) = (factors[0].get(bend)?, factors[1].get(bend)?);
            let sum = add(a.power, b.power)?;
            let power = match bend.strength(sum) {
                _ if a.power.is_zero() && b.power.is_zero() => Number::ZERO,
                strength if strength.is_positive() => divide(multiply(a.power, b.power)?, sum)?,
                _ => return None,
            };

            Some(self.order(expr, bend, power, Reason::Given(HOLDER), [a.line, b.line]))
        })
    }

    /// Means of order at most 1 are superadditive, and those of order at least 1 subadditive.
    fn means_of_sum(&mut self, expr: &Expr, terms: &[Expr]) -> Means {
        let sign = sloping(self.range(expr));
        let (mut along, mut against) = (Vec::new(), Vec::new());
        for term in terms {
            match sloping(self.range(term)) {
                own if own == Monotonicity::Unknown || sign == Monotonicity::Unknown => {
                    return Means::default();
                }
                own if own == sign => along.push(term),
                _ => against.push(term),
            }
        }
        Means::from_fn(|bend| {
            // A sum of convex terms, or one concave term less such a sum, has an order of at most 1; and the reverse.
            let summed = if against.is_empty() { bend } else { bend.opposite() };
            let (power, lines) = match against.is_empty() {
                true => self.weakest(&along, bend)?,
                false => self.order_of_difference(&along, &against, bend)?,
            };
            let reason = Reason::Given(match against.is_empty() {
                true if power.is_zero() => LOG_SUM,
                true => MINKOWSKI,
                false => DIFFERENCE,
            });
            (summed.strength(power) >= summed.strength(ONE))
                .then(|| self.order(expr, bend, power, reason, lines))
        })
    }

    /// An order at which the greater side bends this way and the terms of the lesser bend the other.
    pub(super) fn order_of_difference(
        &mut self,
        greater: &[&Expr],
        lesser: &[&Expr],
        bend: Bend,
    ) -> Option<(Number, Vec<LineId>)> {
        let side = |terms: &[&Expr]| terms.iter().map(|&term| term.clone()).sum::<Expr>();
        let (greater, lesser) = (side(greater), side(lesser));
        let mut order = |side: &Expr, bend| match side.is_constant() {
            true => Some(None),
            false => self.means(side).get(bend).map(Some),
        };
        let orders = [order(&greater, bend)?, order(&lesser, bend.opposite())?];
        let power = match orders {
            [Some(a), Some(b)] if bend.strength(a.power) < bend.strength(b.power) => return None,
            [Some(a), Some(b)] => ONE.clamp(a.power.min(b.power), a.power.max(b.power)),
            [Some(a), None] if bend.strength(a.power) > bend.strength(ONE) => ONE,
            [None, Some(b)] if bend.strength(b.power) < bend.strength(ONE) => ONE,
            [a, b] => a.or(b)?.power,
        };
        Some((power, orders.into_iter().flatten().map(|order| order.line).collect()))
    }

    /// The orders, for these bends, that all parts of a list, a maximum or a minimum share.
    fn shared_means(&mut self, expr: &Expr, parts: &[Expr], bends: &[Bend]) -> Means {
        let parts = Vec::from_iter(parts);
        Means::from_fn(|bend| {
            let (power, lines) = bends.contains(&bend).then(|| self.weakest(&parts, bend))??;
            Some(self.order(
                expr,
                bend,
                power,
                Reason::Given("it is made of powers of such parts"),
                lines,
            ))
        })
    }

    /// The order that all these have. A constant has every order.
    fn weakest(&mut self, parts: &[&Expr], bend: Bend) -> Option<(Number, Vec<LineId>)> {
        let varying = parts.iter().filter(|part| !part.is_constant());
        let orders = varying.map(|part| self.means(part).get(bend)).collect::<Option<Vec<_>>>()?;
        let power = orders.iter().map(|order| order.power).min_by_key(|&it| bend.strength(it))?;
        Some((power, orders.iter().map(|order| order.line).collect()))
    }

    /// An order, with a new line for it.
    fn order(
        &mut self,
        expr: &Expr,
        bend: Bend,
        power: Number,
        reason: Reason,
        premises: impl IntoIterator<Item = LineId>,
    ) -> Order {
        let is_convex = (bend == Bend::Convex) != power.is_negative();
        let curvature = Curvature::new(is_convex, !is_convex);
        let claim = Claim::Raised(expr.clone(), self.range(expr), power, curvature);
        Order { power, line: self.proof.add(claim, reason, premises) }
    }
}

/// Whether another way to write it could give a better order.
fn is_worth_reshaping(expr: &Expr, means: Means) -> bool {
    let is_settled = |order: Option<Order>| order.is_some_and(|order| order.power < ONE);
    match expr.kind() {
        Kind::Sum(_) => !is_settled(means.get(Bend::Convex)),
        Kind::Product(_) | Kind::Quotient(_) => {
            as_power(expr).is_none() && !expr.operands().iter().any(Expr::is_constant)
        }
        Kind::Power(_) => as_power(expr).is_none(),
        _ => true,
    }
}
