//! Cutting a box down to the domain, one condition at a time. Each is judged on what the earlier ones left, so none
//! vouches for itself.

use std::borrow::Cow;

use rankwise_core::{Error, Result};
use rustc_hash::FxHashSet;

use super::conditions::{Condition, Need};
use super::factors::Factors;
use super::{Domain, narrow};
use crate::rules::{Effort, Prover};
use crate::{Budget, Expr};

/// The budget for looking at one part of a condition that has to wait.
pub(super) const VISIT_COST: usize = 4;

impl Domain<'_> {
    /// Adds the conditions that are not bounds.
    pub(super) fn cut(
        mut self,
        mut pending: Vec<Condition>,
        effort: Effort,
        budget: &mut Budget,
    ) -> Result<Self> {
        let mut prover = Prover::on(Cow::Borrowed(&self), Effort::Rules, budget.clone());
        pending.retain(|condition| !is_idle(&mut prover, condition));
        let needs_more = |prover: &mut Prover<'_, '_>, condition: &Condition| {
            condition.source.is_some() && !prover.curvature(condition.subject()).is_concave()
        };
        if effort > Effort::Rules
            && pending.iter().any(|condition| needs_more(&mut prover, condition))
        {
            prover.restart(Effort::Rewriting);
            prover.sharing(4, |prover| pending.retain(|condition| !is_idle(prover, condition)));
        }
        *budget = prover.budget;
        if pending.is_empty() {
            return Ok(self);
        }
        let constraints = pending.iter().filter_map(|condition| match &condition.need {
            Need::Holds(constraint) => Some(constraint),
            Need::Nonzero(_) => None,
        });
        if !budget.lend(4, |budget| {
            narrow::narrow(constraints.clone(), self.variables, &mut self.region, budget)
        }) {
            return Err(match &pending[..] {
                [only] => empty(only),
                _ => {
                    self.constraints.extend(constraints.cloned());
                    self.emptiness()
                }
            });
        }
        let mut prover = Prover::on(Cow::Owned(self), Effort::Rules, budget.clone());
        let (mut level, mut unfactored) = (Effort::Rules, pending.clone());
        let count = unfactored.len();
        loop {
            let before = pending.len();
            pending = admit_all(&mut prover, pending)?;
            let is_stuck = pending.len() == before || !prover.budget.spend(VISIT_COST * before);
            level = match level {
                _ if pending.is_empty() => break,
                _ if !is_stuck => level,
                _ if level >= effort => {
                    match factor_one(&mut prover, &mut unfactored, &mut pending) {
                        true => level,
                        false => break,
                    }
                }
                Effort::Rules => Effort::Rewriting,
                _ => Effort::Analysis,
            };
            prover.restart(level);
        }
        *budget = prover.budget.clone();
        let (mut domain, proof) = prover.into_domain();
        if unfactored.len() < count {
            let Domain { constraints, variables, region, .. } = &mut domain;
            if !budget.lend(4, |it| narrow::narrow(constraints.iter(), variables, region, it)) {
                return Err(domain.emptiness());
            }
        }
        (domain.proof, domain.doubt) = (proof, pending.first().map(Condition::to_string));
        for condition in pending {
            match condition.need {
                Need::Holds(constraint) => domain.constraints.push(constraint),
                Need::Nonzero(divisor) => domain.divisors.push(divisor),
            }
        }
        Ok(domain)
    }
}

/// Whether a condition that was not given holds anyway.
fn is_idle(prover: &mut Prover<'_, '_>, condition: &Condition) -> bool {
    match &condition.need {
        Need::Holds(constraint) => condition.source.is_some() && prover.implies(constraint),
        Need::Nonzero(divisor) => prover.is_nonzero(divisor),
    }
}

/// Assumes each condition that is proved to keep the domain convex, and gives back the others.
fn admit_all(prover: &mut Prover<'_, '_>, conditions: Vec<Condition>) -> Result<Vec<Condition>> {
    let (mut waiting, mut undefined) = (Vec::new(), FxHashSet::default());
    for mut condition in conditions {
        let is_blocked = !undefined.is_empty() && {
            let parts = Expr::parts(prover.budget.spend(1).then_some(condition.subject()));
            !prover.budget.spend(VISIT_COST * parts.len().max(1))
                || parts.iter().any(|part| undefined.contains(&part.address()))
        };
        if is_blocked || !admit(prover, &mut condition)? {
            undefined.extend(condition.source.as_ref().map(Expr::address));
            waiting.push(condition);
        }
    }
    Ok(waiting)
}

/// Assumes what one of the `unfactored` conditions asks of its factors, if that keeps the domain convex. The condition
/// itself then holds. Tells whether there was one.
fn factor_one(
    prover: &mut Prover<'_, '_>,
    unfactored: &mut Vec<Condition>,
    pending: &mut Vec<Condition>,
) -> bool {
    let sources = pending.iter().filter_map(|condition| condition.source.as_ref());
    let undefined = FxHashSet::from_iter(sources.map(Expr::address));
    let found = unfactored.iter().enumerate().find_map(|(place, condition)| {
        prover.budget.spend(VISIT_COST).then_some(())?;
        let factors =
            Factors::of(condition.subject(), prover, |it| undefined.contains(&it.address()))?;
        let (constraints, whole) = factors.constraints(&condition.need, prover)?;
        constraints.iter().all(|it| prover.keeps_convex(it)).then_some((place, constraints, whole))
    });
    let Some((place, constraints, whole)) = found else { return false };
    constraints.into_iter().for_each(|constraint| prover.assume(constraint));
    let done = unfactored.remove(place);
    if let Some(place) = pending.iter().position(|condition| *condition == done) {
        pending.remove(place);
        prover.assume_by_factors(whole);
    }
    true
}

fn admit(prover: &mut Prover<'_, '_>, condition: &mut Condition) -> Result<bool> {
    let constraint = match &condition.need {
        Need::Holds(constraint) => constraint.clone(),
        Need::Nonzero(divisor) if prover.is_nonzero(divisor) => return Ok(true),
        Need::Nonzero(divisor) if prover.implies(&divisor.at_least(0.0)) => divisor.above(0.0),
        Need::Nonzero(divisor) if prover.implies(&divisor.at_most(0.0)) => divisor.below(0.0),
        Need::Nonzero(_) => return Ok(false),
    };
    let is_convex = prover.keeps_convex(&constraint);
    if prover.excludes(&constraint) {
        return Err(empty(condition));
    }
    if is_convex {
        prover.assume(constraint);
    }
    Ok(is_convex)
}

fn empty(condition: &Condition) -> Error {
    Error::Data(format!("the domain is empty: no point of it can have {condition}"))
}
