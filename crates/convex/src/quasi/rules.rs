//! The rules that keep level sets convex.

use super::finance::RATE_OF_RETURN;
use super::levels::Form;
use super::map::Law;
use super::reasoner::{Reasoner, conclude, signed};
use crate::refute::Inequality::{self, Convex, Quasiconcave};
use crate::rules::as_power;
use crate::{Argument, Expr, Kind, Monotonicity, Step, atoms};

impl Reasoner<'_> {
    /// Why an expression is quasiconvex or quasiconcave.
    pub(super) fn by_levels(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        let curved = Convex.times(goal.sign());
        if let Some(steps) = self.prove(expr, curved) {
            self.record(expr, goal, Form::Curved);
            return Some(conclude(steps, expr, goal, format!("it is {curved}")));
        }
        self.by_parts(expr, goal)
            .or_else(|| self.by_operand(expr, goal))
            .or_else(|| self.as_ratio(expr, goal))
            .or_else(|| self.as_product(expr, goal))
            .or_else(|| self.as_logarithm(expr, goal))
            .or_else(|| self.as_curve(expr, goal))
    }

    /// Notes how the level sets of an expression were shown to be convex.
    pub(super) fn record(&mut self, expr: &Expr, goal: Inequality, form: Form) {
        self.forms.entry((expr.clone(), goal)).or_insert(form);
    }

    /// Describes a convex or concave scalar by its operand instead, if it is monotone in that and that is curved too.
    /// The limits of one operation are exact, which those of a minimisation are not.
    pub(super) fn peel(&mut self, expr: &Expr, goal: Inequality) {
        let key = (expr.clone(), goal);
        let is_scalar = expr.operands().iter().all(|it| it.shape().size() == 1);
        if is_scalar && matches!(self.forms.get(&key), Some(Form::Curved)) {
            self.forms.remove(&key);
            self.by_operand(expr, goal);
            let is_simpler = matches!(self.forms.get(&key), Some(Form::Through(inner, needed, _))
                if matches!(self.forms.get(&(inner.clone(), *needed)), Some(Form::Curved)));
            if !is_simpler {
                self.forms.insert(key, Form::Curved);
            }
        }
    }

    /// A level set that is the intersection of those of the operands, or of half-spaces.
    fn by_parts(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        let (of_parts, reason) = match (expr.kind(), goal == Quasiconcave) {
            (Kind::Gather(..), _) => (goal, "each of its entries is"),
            (Kind::Apply(atom, _), is_concave) => match (atom.name(), is_concave) {
                ("max" | "maximum", false) => (goal, "it is the greatest of quasiconvex functions"),
                (RATE_OF_RETURN, true) => (
                    Convex.times(-1.0),
                    "it is at least r where the present value is positive at every rate below r",
                ),
                ("min" | "minimum", true) => (goal, "it is the least of quasiconcave functions"),
                _ => return None,
            },
            _ => return None,
        };
        let steps = self.prove_all(expr.operands().iter().map(|part| (part.clone(), of_parts)))?;
        if of_parts == goal && matches!(expr.kind(), Kind::Apply(..)) {
            self.record(expr, goal, Form::Parts);
        }
        Some(conclude(steps, expr, goal, reason))
    }

    /// A last operation that is monotone in its only varying operand.
    fn by_operand(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        let all = expr.operands();
        let mut varying = (0..all.len()).filter(|&place| !all[place].is_constant());
        let (place, None) = (varying.next()?, varying.next()) else { return None };
        let direction = match expr.kind() {
            Kind::Sum(_) => 1.0,
            Kind::Negation(_) => -1.0,
            Kind::Product(_) => self.sign(&all[1 - place])?,
            Kind::Quotient(_) if place == 0 => self.sign(&all[1])?,
            Kind::Quotient(_) => -self.sign(&all[1]).and(self.sign(&all[0]))?,
            Kind::Power(_) if place == 1 => self.sign(&(&all[0] - 1.0))?,
            Kind::Power(_) => {
                as_power(expr).filter(|(_, p)| p.is_integer() && p.numer() % 2 == 1).map(|_| 1.0)?
            }
            Kind::Apply(atom, _) if atom.is_entrywise() => {
                let seen = all.iter().map(|expr| Argument { expr, range: self.prover.range(expr) });
                direction(*atom.rule(&Vec::from_iter(seen)).monotonicity.get(place)?)?
            }
            _ => return None,
        };
        self.through(expr, goal, &all[place], direction, Law::Part)
    }

    /// The proof for an expression that rises with an inner one, or falls if the `direction` is −1.
    pub(super) fn through(
        &mut self,
        expr: &Expr,
        goal: Inequality,
        inner: &Expr,
        direction: f64,
        law: Law,
    ) -> Option<Vec<Step>> {
        let needed = goal.times(direction);
        let moves = if direction > 0.0 { "rises" } else { "falls" };
        let steps = self.prove(inner, needed)?;
        self.record(expr, goal, Form::Through(inner.clone(), needed, law));
        Some(conclude(steps, expr, goal, format!("it {moves} with {inner:?}, which is {needed}")))
    }

    /// A sum of multiples of logarithms, which is the logarithm of a product.
    fn as_logarithm(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        let Kind::Sum(terms) = expr.kind() else { return None };
        let varying = terms.iter().filter(|term| !term.is_constant());
        let factors = varying.map(|term| exponential(term, 1.0)).collect::<Option<Vec<_>>>()?;
        self.through(expr, goal, &factors.into_iter().reduce(|a, b| a * b)?, 1.0, Law::Logarithm)
    }
}

/// 1 for rising and −1 for falling.
pub(super) fn direction(monotonicity: Monotonicity) -> Option<f64> {
    match monotonicity {
        Monotonicity::Rising => Some(1.0),
        Monotonicity::Falling => Some(-1.0),
        Monotonicity::Unknown => None,
    }
}

/// The exponential of ± a term, as a power if the term is a multiple of a logarithm.
fn exponential(term: &Expr, sign: f64) -> Option<Expr> {
    let argument = |expr: &Expr| match expr.kind() {
        Kind::Apply(atom, all) if atom.name() == "log" => Some(all[0].clone()),
        _ => None,
    };
    match term.kind() {
        Kind::Negation([operand]) => exponential(operand, -sign),
        Kind::Product([weight, log]) if matches!(weight.kind(), Kind::Constant(_)) => {
            Some(argument(log)?.pow(signed(sign, weight)))
        }
        _ => Some(argument(term).map_or_else(|| atoms::exp(signed(sign, term)), |it| it.pow(sign))),
    }
}
