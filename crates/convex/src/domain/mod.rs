//! Where a function is defined.
//!
//! The proof that a domain is convex starts from a box around it and cuts that down one condition at a time. Each
//! condition is judged on what the earlier ones left, so none vouches for itself.

mod bounds;
mod conditions;
mod narrow;

use std::borrow::Cow;

use rankwise_core::{Error, Result};
use rustc_hash::FxHashSet;

use crate::rules::{Effort, Proof, Prover};
use crate::{Budget, Constraint, Expr, Function, Interval, Relation, Step, Variables};
use conditions::{Condition, Need};

/// The most constraints that a proof lists.
const LISTED: usize = 6;

/// The budget for looking at one part of a condition that has to wait.
const VISIT_COST: usize = 4;

/// The points at which a function is defined and its constraints hold.
#[derive(Clone, Debug)]
pub(crate) struct Domain<'a> {
    /// The function's variables.
    pub variables: &'a Variables,
    /// The conditions that were given, and those that the expressions need unless they plainly hold.
    pub constraints: Vec<Constraint>,
    /// Divisors that are not known to keep one sign. No entry of one is zero in the domain.
    pub divisors: Vec<Expr>,
    /// A closed box that holds the domain, with an interval for each coordinate.
    pub region: Vec<Interval>,
    /// The first condition that is not proved to leave the domain convex.
    pub doubt: Option<String>,
    proof: Proof,
}

/// Why a domain is convex, to be written out on demand.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grounds {
    constraints: Vec<Constraint>,
    proof: Proof,
}

impl<'a> Domain<'a> {
    /// The domain of a function. It is an error if that is found to be empty.
    pub fn of(function: &'a Function) -> Result<Self> {
        Self::spending(function, &mut Budget::WHOLE.clone())
    }

    /// The same, for part of a budget.
    pub fn spending(function: &'a Function, budget: &mut Budget) -> Result<Self> {
        let region = vec![Interval::ALL; function.variables().dimension()];
        budget.lend(3, |budget| Self::within(function, region, Effort::Analysis, budget))
    }

    /// The part of a function's domain that lies in a region.
    pub fn within(
        function: &'a Function,
        region: Vec<Interval>,
        effort: Effort,
        budget: &mut Budget,
    ) -> Result<Self> {
        let (variables, proof) = (function.variables(), Proof::default());
        let mut domain = Self {
            variables,
            constraints: Vec::new(),
            divisors: Vec::new(),
            region,
            doubt: None,
            proof,
        };
        let mut pending = Condition::all(function);
        pending.retain(|condition| match &condition.need {
            Need::Holds(constraint) if bounds::apply(constraint, variables, &mut domain.region) => {
                if !domain
                    .constraints
                    .iter()
                    .rev()
                    .take(LISTED)
                    .any(|earlier| repeats(constraint, earlier))
                {
                    domain.constraints.push(constraint.clone());
                }
                false
            }
            _ => true,
        });
        let bounds = domain.constraints.len();
        if domain.region.iter().any(|interval| interval.is_empty()) {
            return Err(domain.emptiness());
        }
        if !pending.is_empty() {
            domain = domain.cut(pending, effort, budget)?;
        }
        // Ranges can miss a contradiction between two sums, or one that turns on a single value.
        if domain.constraints.len() > bounds + 1 || domain.region.iter().any(is_pinched) {
            budget.lend(8, |budget| domain.require_consistent(budget))?;
        }
        Ok(domain)
    }

    /// Whether it is proved convex.
    pub fn is_convex(&self) -> bool {
        self.doubt.is_none()
    }

    /// Why it is convex, if it is.
    pub fn into_grounds(self) -> Grounds {
        Grounds { constraints: self.constraints, proof: self.proof }
    }

    /// Adds the conditions that are not bounds.
    fn cut(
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

    fn require_consistent(&self, budget: &mut Budget) -> Result<()> {
        let mut prover = Prover::on(Cow::Borrowed(self), Effort::Rules, budget.clone());
        let is_empty =
            self.constraints.iter().rev().any(|constraint| prover.contradicts(constraint));
        *budget = prover.budget;
        if is_empty { Err(self.emptiness()) } else { Ok(()) }
    }

    fn emptiness(&self) -> Error {
        Error::Data(format!("the domain is empty: no point has {}", listed(&self.constraints)))
    }
}

impl Grounds {
    /// The steps, of which there are none for a domain that is all of space.
    pub fn written(&self) -> Vec<Step> {
        let mut steps = self.proof.written();
        if !self.constraints.is_empty() {
            let kind =
                if steps.is_empty() { "affine" } else { "affine or shown above to keep it so" };
            steps.push(Step {
                claim: "the domain is convex".into(),
                reason: format!(
                    "it is the set where {}, and each condition is {kind}",
                    listed(&self.constraints)
                ),
            });
        }
        steps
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

/// Whether a constraint says no more than an earlier one with the same sides.
fn repeats(constraint: &Constraint, earlier: &Constraint) -> bool {
    let relations = (constraint.relation(), earlier.relation());
    constraint.sides() == earlier.sides()
        && (relations.0 == relations.1 || relations == (Relation::AtLeast, Relation::Above))
}

fn empty(condition: &Condition) -> Error {
    Error::Data(format!("the domain is empty: no point that is otherwise in it has {condition}"))
}

/// Whether an interval is no wider than rounding makes a point.
fn is_pinched(interval: &Interval) -> bool {
    (interval.high - interval.low) * 1e12 <= interval.low.abs().min(interval.high.abs())
        && interval.low.is_finite()
}

fn listed(constraints: &[Constraint]) -> String {
    let mut texts = Vec::from_iter(constraints.iter().take(LISTED).map(Constraint::brief));
    if constraints.len() > LISTED {
        texts.push(format!("{} more", constraints.len() - LISTED));
    }
    texts.join(" and ")
}
