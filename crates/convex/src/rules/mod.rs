//! Proofs by the rules of composition, by rewriting, and by handing parts to [`crate::analysis`].
//!
//! Every curvature here is one on a convex domain, on all of which the expression is defined.

mod algebra;
mod compose;
mod deepen;
mod definiteness;
mod elimination;
mod entries;
mod equalities;
mod fact;
mod groups;
mod improve;
mod levels;
mod links;
mod loewner;
mod logarithms;
mod means;
mod order;
mod perspective;
mod polynomial;
mod power;
mod proof;
mod rewrite;
mod signs;
mod squares;
mod wording;

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::domain::Domain;
use crate::{Budget, Curvature, Expr, Interval, Kind, Shape, Step};
use algebra::Bases;
use fact::Fact;
pub(crate) use links::Links;
use order::Means;
pub(crate) use power::{Exponent, as_power};
pub(crate) use proof::Proof;
use signs::Assumed;

/// The budget for the fact of one part, by the rules.
const FACT_COST: usize = 16;

/// How far a [`Prover`] goes. Each level includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub(crate) enum Effort {
    /// The rules of composition, in one pass that goes on even if the budget is spent.
    Rules,
    /// Other ways to write a part that the rules leave open.
    Rewriting,
    /// Derivatives.
    Analysis,
}

/// Tells what can be proved of expressions on a domain, and remembers it.
pub(crate) struct Prover<'a, 'v> {
    domain: Cow<'a, Domain<'v>>,
    /// The work that it may still do.
    pub budget: Budget,
    effort: Effort,
    facts: FxHashMap<Expr, Fact>,
    means: FxHashMap<Expr, Means>,
    deepened: FxHashSet<Expr>,
    assumed: Assumed,
    bases: Bases,
    proof: Proof,
    /// The rewritings that are under way, one within another.
    nesting: usize,
    /// The constraints on matrices that are being followed, one from another.
    links: usize,
    is_deepening: bool,
}

impl<'a, 'v> Prover<'a, 'v> {
    /// One that uses the rules, rewriting and derivatives, within this budget.
    pub fn thorough(domain: &'a Domain<'v>, budget: Budget) -> Self {
        Self::on(Cow::Borrowed(domain), Effort::Analysis, budget)
    }

    /// One that makes this effort.
    pub fn on(domain: Cow<'a, Domain<'v>>, effort: Effort, budget: Budget) -> Self {
        Self {
            assumed: Assumed::of(&domain.constraints),
            domain,
            budget,
            effort,
            facts: FxHashMap::with_capacity_and_hasher(14, Default::default()),
            means: FxHashMap::default(),
            deepened: FxHashSet::default(),
            bases: Bases::default(),
            proof: Proof::default(),
            nesting: 0,
            links: 0,
            is_deepening: false,
        }
    }

    /// Makes this effort from now on. It forgets what it found, unless it cannot afford to find that again.
    pub fn restart(&mut self, effort: Effort) {
        self.effort = effort;
        if FACT_COST * self.facts.len() <= self.budget.left() {
            self.facts.clear();
            self.means.clear();
            self.deepened.clear();
            self.proof.forget_unwanted();
        }
    }

    /// Goes on to use derivatives, and keeps what rewriting found.
    pub fn use_derivatives(&mut self) {
        self.effort = Effort::Analysis;
    }

    /// The curvature of each entry of an expression that is defined on all of the domain.
    pub fn curvature(&mut self, expr: &Expr) -> Curvature {
        if self.domain.is_convex() { self.best(expr).curvature } else { Curvature::Unknown }
    }

    /// Holds the values of all its entries.
    pub fn range(&mut self, expr: &Expr) -> Interval {
        self.fact(expr).range
    }

    /// The proof of its curvature.
    pub fn steps(&mut self, expr: &Expr) -> Vec<Step> {
        let line = self.conclusion(expr);
        self.proof.steps(line)
    }

    /// The same, to be written out later.
    pub fn into_proof(mut self, expr: &Expr) -> Proof {
        let line = self.conclusion(expr);
        self.proof.conclusions.extend(line);
        self.proof
    }

    /// What the whole effort finds.
    fn best(&mut self, expr: &Expr) -> Fact {
        let fact = self.fact(expr);
        if fact.is_decided() || self.effort == Effort::Rules {
            return fact;
        }
        self.sharing(2, |prover| prover.on_equalities(expr))
            .unwrap_or_else(|| self.best_directly(expr))
    }

    /// The same, without substituting equalities.
    fn best_directly(&mut self, expr: &Expr) -> Fact {
        let fact = self.fact(expr);
        if fact.is_decided() || self.effort < Effort::Analysis {
            fact
        } else {
            self.deepen(expr, 1)
        }
    }

    /// What is found without derivatives, or was found with them.
    fn fact(&mut self, expr: &Expr) -> Fact {
        if expr.operands().is_empty() && expr.shape() == Shape::SCALAR {
            return self.compose(expr);
        }
        if let Some(fact) = self.facts.get(expr) {
            return *fact;
        }
        let fact = self.compose(expr);
        let fact = self.remember(expr, fact);
        let is_paid = self.budget.owe(FACT_COST + expr.operands().len());
        if is_paid && self.effort > Effort::Rules { self.improve(expr, fact) } else { fact }
    }

    /// Keeps a fact, narrowed by what is assumed.
    fn remember(&mut self, expr: &Expr, mut fact: Fact) -> Fact {
        fact.range = fact.range.meet(self.assumed.range(expr));
        self.facts.insert(expr.clone(), fact);
        fact
    }

    /// Gives `work` at most one part in so many of the budget.
    pub fn sharing<T>(&mut self, parts: usize, work: impl FnOnce(&mut Self) -> T) -> T {
        let mut whole = self.budget.clone();
        let result = whole.lend(parts, |share| {
            self.budget = share.clone();
            let result = work(self);
            *share = self.budget.clone();
            result
        });
        self.budget = whole;
        result
    }
}

/// The name and arguments of an atom.
fn applied(expr: &Expr) -> Option<(&str, &[Expr])> {
    match expr.kind() {
        Kind::Apply(atom, arguments) => Some((atom.name(), arguments)),
        _ => None,
    }
}
