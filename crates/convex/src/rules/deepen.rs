//! Handing the smallest troublesome parts to [`analysis`], and then the whole.

use rustc_hash::FxHashMap;

use super::algebra::TERM_COST;
use super::compose::composed;
use super::entries::is_entrywise;
use super::fact::{Fact, Trend, is_signed};
use super::proof::Reason;
use super::wording::span;
use super::{Effort, Prover, as_power};
use crate::{Curvature, Expr, Kind, Monotonicity, Shape, analysis};

/// A part gets at most one in so many of the budget, so that its failure leaves enough for the whole.
const PART_SHARE: usize = 2;

impl Prover<'_, '_> {
    /// The fact of an expression with all that derivatives add, for at most one part in so many of the budget.
    pub(super) fn deepen(&mut self, expr: &Expr, share: usize) -> Fact {
        let fact = self.fact(expr);
        if fact.curvature == Curvature::Affine || !self.deepened.insert(expr.clone()) {
            return fact;
        }
        let was_deepening = std::mem::replace(&mut self.is_deepening, true);
        let fact = self.sharing(share, |prover| prover.deepened_fact(expr, fact));
        self.is_deepening = was_deepening;
        self.means.remove(expr);
        self.remember(expr, fact)
    }

    /// The effort that is being made just now.
    pub(super) fn current_effort(&self) -> Effort {
        if self.is_deepening || self.effort < Effort::Analysis {
            self.effort
        } else {
            Effort::Rewriting
        }
    }

    fn deepened_fact(&mut self, expr: &Expr, mut fact: Fact) -> Fact {
        if !self.budget.spend(TERM_COST) {
            return fact;
        }
        if let Some(groups) = self.independent_groups(expr) {
            let settle = if fact.is_decided() { Self::explore } else { Self::settle };
            return self
                .settle_all(expr, &groups, settle)
                .map_or(fact, |found| merged(fact, found));
        }
        if let Some(found) = self.sharing(2, |prover| prover.as_new_atom(expr)) {
            fact = merged(fact, found);
            if found.is_decided() {
                return fact;
            }
        }
        if let Some(found) = self.sharing(2, |prover| prover.by_parts(expr, fact)) {
            fact = merged(fact, found);
        }
        if !fact.is_decided()
            && expr.shape() == Shape::SCALAR
            && let Some((curvature, steps)) = analysis::prove(expr, &self.domain, &mut self.budget)
        {
            fact = Fact {
                curvature,
                line: self.state(expr, curvature, Reason::Steps(steps), []),
                ..fact
            };
        }
        fact
    }

    /// A part, deepened only if its curvature is open.
    fn settle(&mut self, part: &Expr) -> Fact {
        let fact = self.fact(part);
        if fact.is_decided() { fact } else { self.deepen(part, PART_SHARE) }
    }

    /// A part, deepened if its curvature or its sign is open.
    fn explore(&mut self, part: &Expr) -> Fact {
        let fact = self.fact(part);
        if fact.is_decided() && is_signed(fact.range) {
            fact
        } else {
            self.deepen(part, PART_SHARE)
        }
    }

    /// The fact of an expression after its operands or groups of terms are deepened.
    fn by_parts(&mut self, expr: &Expr, fact: Fact) -> Option<Fact> {
        match expr.kind() {
            Kind::Product(pair) | Kind::Quotient(pair) | Kind::MatrixProduct(pair)
                if !pair.iter().any(Expr::is_constant) && as_power(expr).is_none() =>
            {
                return self.as_perspective(expr, fact);
            }
            Kind::Sum(terms) => {
                // Terms that are settled one by one need no grouping, and the first that is not ends the attempt.
                let _all_settled =
                    fact.is_decided() || terms.iter().all(|term| self.settle(term).is_decided());
            }
            _ => {
                for operand in expr.operands() {
                    self.explore(operand);
                }
            }
        }
        let mut found = self.compose(expr);
        self.means.remove(expr);
        if fact.is_decided() {
            let grouped = self.by_groups(expr, Self::explore);
            found = grouped.map_or(found, |grouped| merged(found, grouped));
        } else if !found.is_decided() {
            found = self
                .by_groups(expr, Self::settle)
                .or_else(|| self.by_means(expr, found))
                .unwrap_or(found);
        }
        Some(found)
    }

    /// The fact of an expression that is a function of one inner expression, which is then an atom like any other.
    fn as_new_atom(&mut self, expr: &Expr) -> Option<Fact> {
        let mut path = vec![expr];
        while let Some(next) = path.last()?.operands().iter().find(|it| !it.is_constant()) {
            path.push(next);
        }
        path[1..].iter().rev().find_map(|&inner| {
            let is_named =
                inner.shape() == Shape::SCALAR && matches!(inner.kind(), Kind::Variable(_));
            let hole = if is_named { inner.clone() } else { Expr::scalar("t") };
            let mut done = FxHashMap::from_iter([(inner.clone(), hole.clone())]);
            let is_scalar = expr.shape() == Shape::SCALAR && inner.shape() == Shape::SCALAR;
            let outer = match is_named && is_scalar && self.fact(expr).trend != Trend::Several {
                true => expr.clone(),
                false => self.abstracted(expr, is_scalar, &mut done)?,
            };
            // The rules have already had an outer function of one operation.
            outer.operands().iter().any(|it| !it.is_constant() && *it != hole).then_some(())?;
            let known = if is_named { self.fact(inner) } else { self.deepen(inner, PART_SHARE) };
            let (rule, steps) = self
                .budget
                .lend(2, |budget| analysis::of_one_variable(&outer, known.range, budget))?;
            let mut fact = composed(&rule, &[known]);
            let reason = if is_named {
                Reason::Steps(steps)
            } else {
                let moving = match rule.monotonicity[..] {
                    _ if known.curvature == Curvature::Affine => "",
                    [Monotonicity::Rising] => ", in which it rises",
                    _ => ", in which it falls",
                };
                let values =
                    span(known.range).map_or(String::new(), |it| format!(" with values in {it}"));
                let reason = format!(
                    "it is {outer:?} of t = {inner:?}, which is {}{values}{moving}",
                    known.curvature
                );
                Reason::After(steps, reason)
            };
            fact.line = self.state(expr, fact.curvature, reason, known.line);
            (fact.is_decided() || known.curvature == Curvature::Affine).then_some(fact)
        })
    }

    /// An expression with the replacements in `done`, if they leave a scalar function of their results alone.
    /// Unless that `is_scalar` already, it must work entry by entry.
    fn abstracted(
        &mut self,
        expr: &Expr,
        is_scalar: bool,
        done: &mut FxHashMap<Expr, Expr>,
    ) -> Option<Expr> {
        if let Some(replaced) = done.get(expr) {
            return Some(replaced.clone());
        }
        if expr.is_constant() {
            return (is_scalar || expr.shape() == Shape::SCALAR).then(|| expr.clone());
        }
        let fits = is_entrywise(expr) || is_scalar && !expr.operands().is_empty();
        (fits && self.budget.spend(TERM_COST)).then_some(())?;
        let operands =
            expr.operands().iter().map(|operand| self.abstracted(operand, is_scalar, done));
        let replaced = expr.with_operands(operands.collect::<Option<_>>()?);
        done.insert(expr.clone(), replaced.clone());
        Some(replaced)
    }
}

/// All that two facts of one expression say.
fn merged(old: Fact, new: Fact) -> Fact {
    let curved = if old.is_decided() { old } else { new };
    let trend = if new.trend.is_monotone() { new.trend } else { old.trend };
    Fact { range: old.range.meet(new.range), trend, ..curved }
}
