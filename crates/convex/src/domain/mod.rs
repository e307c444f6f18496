//! Where a function is defined.

mod bounds;
mod conditions;
mod cut;
mod factors;
mod gap;
mod narrow;

use std::borrow::Cow;

use rankwise_core::{Error, Result};

use crate::rules::{Effort, Proof, Prover};
use crate::{Budget, Constraint, Expr, Function, Interval, Relation, Step, Variables};
use conditions::{Condition, Need};

/// The most constraints that a proof lists.
const LISTED: usize = 6;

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

/// Why a domain is convex or in doubt, to be written out on demand.
#[derive(Clone, Debug, Default)]
pub(crate) struct Grounds {
    doubt: Option<String>,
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

    /// Why it is convex or in doubt.
    pub fn into_grounds(self) -> Grounds {
        Grounds { doubt: self.doubt, constraints: self.constraints, proof: self.proof }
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
    /// The first condition that is not proved to leave the domain convex.
    pub fn doubt(&self) -> Option<&str> {
        self.doubt.as_deref()
    }

    /// The steps, of which there are none for a domain that is all of space.
    pub fn written(&self) -> Vec<Step> {
        if let Some(condition) = &self.doubt {
            let claim = "the domain is not proved convex".into();
            return vec![Step {
                claim,
                reason: format!("nothing shows that of the set where {condition}"),
            }];
        }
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

/// Whether a constraint says no more than an earlier one with the same sides.
fn repeats(constraint: &Constraint, earlier: &Constraint) -> bool {
    let relations = (constraint.relation(), earlier.relation());
    constraint.sides() == earlier.sides()
        && (relations.0 == relations.1 || relations == (Relation::AtLeast, Relation::Above))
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
