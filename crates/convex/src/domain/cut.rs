//! Cutting a box down to the domain, one condition at a time. Each is judged on what the earlier ones left, so none
//! vouches for itself.

use std::borrow::Cow;

use rankwise_core::{Error, Result};
use rustc_hash::FxHashSet;

use super::conditions::{Condition, Need};
use super::{Domain, narrow};
use crate::rules::{Effort, Prover};
use crate::{Budget, Expr};

/// The budget for looking at one part of a condition that has to wait.
const VISIT_COST: usize = 4;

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
        let mut level = Effort::Rules;
        loop {
            let before = pending.len();
            pending = admit_all(&mut prover, pending)?;
            let is_stuck = pending.len() == before || !prover.budget.spend(VISIT_COST * before);
            level = match level {
                _ if pending.is_empty() || is_stuck && level >= effort => break,
                _ if !is_stuck => level,
                Effort::Rules => Effort::Rewriting,
                _ => Effort::Analysis,
            };
            prover.restart(level);
        }
        *budget = prover.budget.clone();
        let (mut domain, proof) = prover.into_domain();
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
