//! Proofs of the properties beyond convexity, which come down to curvatures, signs and ranges.

use std::borrow::Cow;

use num_rational::Rational64;
use num_traits::CheckedMul;
use rankwise_core::Result;
use rustc_hash::FxHashMap;

use super::distances::with_plain_domain;
use super::levels::Form;
use crate::domain::Domain;
use crate::refute::{FEW_ROUNDS, Inequality, Search};
use crate::rules::{Effort, Prover, as_power};
use crate::{Budget, Expr, Function, Kind, Step, Witness};

/// The budget for one attempt at one part.
pub(super) const ATTEMPT_COST: usize = 200;

/// The most parts whose proofs are written out for one step.
const LISTED: usize = 6;

/// What is found of an inequality and its concave twin.
pub(crate) struct Findings {
    pub proved: [bool; 2],
    pub witnesses: [Option<Witness>; 2],
    pub proof: Vec<Step>,
}

impl Findings {
    /// Tries to prove and to refute each, with growing effort.
    pub fn of(function: &Function, goals: [Inequality; 2]) -> Result<Self> {
        function.require_scalar("a verdict")?;
        let (expr, mut budget) = (function.expr(), Budget::WHOLE);
        let plain = budget.lend(8, |budget| with_plain_domain(function, budget));
        let domain = Domain::spending(&plain, &mut budget)?;
        budget.lend(8, |budget| domain.require_no_gap(budget))?;
        let mut search = Search::new(expr, &domain, goals, &mut budget);
        let mut proofs = [None, None];
        for (effort, rounds) in [(Effort::Rewriting, 1), (Effort::Analysis, FEW_ROUNDS)] {
            for side in [0, 1] {
                if proofs[side].is_some() || !domain.is_convex() {
                    continue;
                }
                let is_open =
                    |search: &mut Search<'_>| (1..=rounds).all(|done| !search.advance(done)[side]);
                if search.as_mut().is_none_or(is_open) {
                    let mut reasoner = Reasoner::new(&domain, effort, budget.split(2));
                    proofs[side] = reasoner.prove(expr, goals[side]);
                    budget.join(reasoner.prover.budget);
                }
            }
        }
        let proved = [0, 1].map(|side| proofs[side].is_some());
        let is_proved = proved.contains(&true);
        let witnesses = search.map(if is_proved { Search::witnesses } else { Search::finish });
        let grounds = is_proved.then(|| domain.into_grounds().written());
        let proof = distinct([grounds].into_iter().chain(proofs).flatten().flatten());
        Ok(Self { proved, witnesses: witnesses.unwrap_or_default(), proof })
    }

    /// The one of these verdicts that applies: both hold, the first, the second, neither, or it is unknown.
    pub fn verdict<T>(&self, [both, first, second, neither, unknown]: [T; 5]) -> T {
        match self.proved {
            [true, true] => both,
            [true, false] => first,
            [false, true] => second,
            _ if self.witnesses.iter().all(Option::is_some) => neither,
            _ => unknown,
        }
    }
}

/// Proves inequalities of each entry of an expression that is defined on all of a convex domain.
pub(crate) struct Reasoner<'a> {
    pub domain: &'a Domain<'a>,
    pub prover: Prover<'a, 'a>,
    pub effort: Effort,
    /// Of each expression that is proved quasiconvex or quasiconcave, if it has one.
    pub(super) forms: FxHashMap<(Expr, Inequality), Form>,
    known: FxHashMap<(Expr, Inequality), Option<Vec<Step>>>,
}

impl<'a> Reasoner<'a> {
    pub fn new(domain: &'a Domain<'a>, effort: Effort, budget: Budget) -> Self {
        let prover = Prover::on(Cow::Borrowed(domain), effort, budget);
        Self { domain, prover, effort, forms: FxHashMap::default(), known: FxHashMap::default() }
    }

    /// The steps that show an expression to meet an inequality.
    pub fn prove(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        let key = (expr.clone(), goal);
        if let Some(known) = self.known.get(&key) {
            return known.clone();
        }
        (self.prover.budget.spend(ATTEMPT_COST) && expr.check().is_ok()).then_some(())?;
        // No proof may rest on itself.
        self.known.insert(key.clone(), None);
        let steps = match goal {
            Inequality::Convex | Inequality::Concave => self.prover.sharing(4, |prover| {
                let holds = goal.follows_from(prover.curvature(expr));
                holds.then(
                    || if expr.operands().is_empty() { Vec::new() } else { prover.steps(expr) },
                )
            }),
            Inequality::Quasiconvex | Inequality::Quasiconcave => self.by_levels(expr, goal),
            Inequality::LogConvex | Inequality::LogConcave => self.by_logarithm(expr, goal),
        };
        self.known.insert(key, steps.clone());
        steps
    }

    /// The steps for several claims, of which the later ones are proved but left out.
    pub fn prove_all(
        &mut self,
        claims: impl IntoIterator<Item = (Expr, Inequality)>,
    ) -> Option<Vec<Step>> {
        let mut steps = Vec::new();
        for (count, (expr, goal)) in claims.into_iter().enumerate() {
            steps.extend(self.prove(&expr, goal)?.into_iter().filter(|_| count < LISTED));
        }
        Some(steps)
    }

    /// 1 if an expression is proved never to be negative, and −1 if never positive.
    pub fn sign(&mut self, expr: &Expr) -> Option<f64> {
        let range = self.prover.range(expr);
        if range.low >= 0.0 || range.high <= 0.0 {
            return Some(if range.low >= 0.0 { 1.0 } else { -1.0 });
        }
        self.prover.budget.spend(ATTEMPT_COST).then_some(())?;
        let by_parts = match expr.kind() {
            Kind::Negation([operand]) => return Some(-self.sign(operand)?),
            Kind::Product([a, b]) | Kind::Quotient([a, b]) => {
                self.sign(a).and_then(|first| Some(first * self.sign(b)?))
            }
            _ => self.as_mass(expr).map(|_| 1.0),
        };
        let mut is_implied = |sign: &f64| self.is_at_least(&signed(*sign, expr), &0.0.into());
        by_parts.or_else(|| [1.0, -1.0].into_iter().find(&mut is_implied))
    }

    /// Whether one expression is proved never to be below another.
    pub fn is_at_least(&mut self, greater: &Expr, lesser: &Expr) -> bool {
        self.prover.sharing(8, |prover| prover.implies(&greater.at_least(lesser)))
    }

    /// Varying expressions that are never negative, and their powers in a product that is a constant multiple of the
    /// size of this one.
    pub fn factors(&mut self, expr: &Expr) -> Option<Vec<(Expr, Rational64)>> {
        let (mut pending, mut found) = (vec![(expr, Rational64::ONE)], Vec::new());
        while let Some((part, power)) = pending.pop() {
            self.prover.budget.spend(ATTEMPT_COST).then_some(())?;
            let inner = match (as_power(part), part.kind()) {
                (Some((base, exponent)), _) => vec![(base, power.checked_mul(&exponent)?)],
                (_, Kind::Product([a, b])) => vec![(b, power), (a, power)],
                (_, Kind::Quotient([a, b])) => vec![(b, -power), (a, power)],
                (_, Kind::Negation([operand])) => vec![(operand, power)],
                (_, Kind::Apply(atom, all)) if atom.name() == "abs" => vec![(&all[0], power)],
                _ => Vec::new(),
            };
            if part.is_constant() || power == Rational64::ZERO {
                continue;
            } else if !inner.is_empty() && inner.iter().all(|it| self.sign(it.0).is_some()) {
                pending.extend(inner);
            } else {
                found.push((signed(self.sign(part)?, part), power));
            }
        }
        Some(found)
    }
}

/// An expression or its negative.
pub(crate) fn signed(sign: f64, expr: &Expr) -> Expr {
    match expr.kind() {
        _ if sign > 0.0 => expr.clone(),
        Kind::Negation([operand]) => operand.clone(),
        _ => -expr,
    }
}

/// Some steps, and after them the one that an expression meets an inequality.
pub(crate) fn conclude(
    premises: Vec<Step>,
    expr: &Expr,
    goal: Inequality,
    reason: impl Into<String>,
) -> Vec<Step> {
    let last = Step { claim: format!("{expr:?} is {goal}"), reason: reason.into() };
    distinct(premises.into_iter().chain([last]))
}

fn distinct(steps: impl Iterator<Item = Step>) -> Vec<Step> {
    let mut seen = rustc_hash::FxHashSet::default();
    steps.filter(|step| seen.insert(step.claim.clone())).collect()
}
