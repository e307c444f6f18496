//! The conic form of a problem that follows the rules of composition: each atom gives way to its epigraph.

use rankwise_core::Result;
use rustc_hash::FxHashMap;

use super::problem::{Problem, Requirement};
use super::spelling::respelled;
use crate::domain::Domain;
use crate::function::Form;
use crate::rules::{Effort, Prover};
use crate::{
    Argument, Cone, Curvature, Epigraph, Expr, Function, Interval, Kind, Monotonicity, Shape,
    Variables,
};

/// A quadratic objective and affine expressions in cones. The function's own coordinates come first.
pub(super) struct Lifted {
    pub variables: Variables,
    pub objective: Expr,
    pub requirements: Vec<Requirement>,
}

/// An affine expression that is above a convex part, below a concave one, or equal to an affine one.
type Bound = (Expr, Curvature);

struct Lifter<'a, 'v> {
    prover: Prover<'a, 'v>,
    done: FxHashMap<Expr, Bound>,
    variables: Vec<Expr>,
    requirements: Vec<Requirement>,
}

impl Lifted {
    pub fn of(function: &Function, domain: &Domain<'_>, problem: &Problem<'_>) -> Option<Self> {
        let mut lifter = Lifter {
            prover: problem.prover(domain, Effort::Rules),
            done: FxHashMap::default(),
            variables: function.variables().list().iter().map(|it| it.expr.clone()).collect(),
            requirements: Vec::new(),
        };
        let objective = match is_quadratic(function.expr(), problem) {
            true => function.expr().clone(),
            false => lifter.objective(function.expr(), problem)?,
        };
        for requirement in domain.constraints.iter().map(Requirement::from) {
            let (expr, curvature) = lifter.lift(&requirement.expr)?;
            let is_sound = curvature == Curvature::Affine
                || curvature.is_concave() && requirement.cone == Cone::Nonnegative;
            lifter.requirements.push(is_sound.then_some(Requirement { expr, ..requirement })?);
        }
        let variables = Variables::of(&lifter.variables).ok()?;
        Some(Self { variables, objective, requirements: lifter.requirements })
    }

    pub fn problem(&self) -> Result<Problem<'_>> {
        Problem::new(&self.variables, &self.objective, &self.requirements)
    }
}

impl Epigraph for Lifter<'_, '_> {
    fn variable(&mut self, shape: Shape) -> Expr {
        // No name that can be parsed has a space.
        let entries = Expr::vector(&format!("bound {}", self.variables.len()), shape.size());
        self.variables.push(entries.clone());
        match shape.columns {
            1 => entries,
            _ => Expr::gather(vec![entries], (0..shape.size()).collect(), shape),
        }
    }

    fn require(&mut self, expr: Expr, cone: Cone) {
        self.requirements.push(Requirement { expr, cone, is_strict: false });
    }
}

impl Lifter<'_, '_> {
    /// A convex part of the objective. Its quadratic terms stay, since a cone would square their range of scales.
    fn objective(&mut self, expr: &Expr, problem: &Problem<'_>) -> Option<Expr> {
        let mut is_weight = |it: &Expr| it.is_constant() && self.prover.range(it).low >= 0.0;
        match expr.kind() {
            Kind::Sum(terms) => {
                let terms = terms.iter().map(|term| self.objective(term, problem));
                Some(expr.with_operands(terms.collect::<Option<_>>()?))
            }
            Kind::Product([weight, term]) | Kind::Product([term, weight]) if is_weight(weight) => {
                Some(weight * self.objective(term, problem)?)
            }
            Kind::Quotient([term, weight]) if is_weight(weight) => {
                Some(self.objective(term, problem)? / weight)
            }
            _ if is_quadratic(expr, problem) && self.prover.curvature(expr).is_convex() => {
                Some(expr.clone())
            }
            _ => Some(self.lift(expr).filter(|it| it.1.is_convex())?.0),
        }
    }

    fn lift(&mut self, expr: &Expr) -> Option<Bound> {
        if expr.is_constant() || expr.operands().is_empty() {
            return Some((expr.clone(), Curvature::Affine));
        } else if let Some(bound) = self.done.get(expr) {
            return Some(bound.clone());
        }
        let bound = match respelled(expr, |part| self.prover.range(part)) {
            Some(atom) => self.lift(&atom)?,
            None => self.compose(expr)?,
        };
        self.done.insert(expr.clone(), bound.clone());
        Some(bound)
    }

    fn compose(&mut self, expr: &Expr) -> Option<Bound> {
        use Monotonicity::{Falling, Rising, Unknown};
        let operands = expr.operands();
        let bounds: Vec<_> = operands.iter().map(|it| self.lift(it)).collect::<Option<_>>()?;
        let ranges = Vec::from_iter(operands.iter().map(|it| self.prover.range(it)));
        let sign = |range: Interval| match range {
            _ if range.low >= 0.0 => Rising,
            _ if range.high <= 0.0 => Falling,
            _ => Unknown,
        };
        let (own, directions) = match expr.kind() {
            Kind::Sum(_) | Kind::Gather(..) => (Curvature::Affine, vec![Rising; operands.len()]),
            Kind::Negation(_) => (Curvature::Affine, vec![Falling]),
            Kind::Product([a, b]) | Kind::MatrixProduct([a, b])
                if a.is_constant() || b.is_constant() =>
            {
                (Curvature::Affine, vec![sign(ranges[1]), sign(ranges[0])])
            }
            Kind::Quotient([_, b]) if b.is_constant() => (Curvature::Affine, vec![sign(ranges[1])]),
            Kind::Apply(atom, _) => {
                let rule = atom.rule(&arguments(operands, &ranges));
                (rule.curvature, rule.monotonicity)
            }
            _ => return None,
        };
        let through = bounds.iter().zip(directions).map(|(bound, direction)| match direction {
            Falling => bound.1.negated(),
            Unknown if bound.1 != Curvature::Affine => Curvature::Unknown,
            _ => bound.1,
        });
        let curvature = through.fold(own, Curvature::plus);
        let inner = Vec::from_iter(bounds.into_iter().map(|bound| bound.0));
        let affine = match expr.kind() {
            _ if curvature == Curvature::Unknown => return None,
            Kind::Apply(atom, _) => atom.epigraph(self, &arguments(&inner, &ranges))?,
            _ => expr.with_operands(inner),
        };
        Some((affine, curvature))
    }
}

fn is_quadratic(expr: &Expr, problem: &Problem<'_>) -> bool {
    let forms = &problem.forms;
    matches!(forms.lowered.find(expr), Some(&[id]) if forms.form(id) == Form::Quadratic)
}

fn arguments<'a>(operands: &'a [Expr], ranges: &[Interval]) -> Vec<Argument<'a>> {
    operands.iter().zip(ranges).map(|(expr, &range)| Argument { expr, range }).collect()
}
