//! The greatest and the least, of a vector or entry by entry.

use std::sync::Arc;

use super::cones::above_all;
use super::entrywise::{Conjugate, broadcast, each, each_with, zero_within};
use super::reduction::{Reduction, everywhere, greatest, listed, rule_of};
use super::registry::{Build, Table, wrong_count};
use super::sorted::sorted_prox;
use super::sum;
use super::term::{Term, pairwise, write_each};
use crate::Curvature::{Affine, Convex};
use crate::Monotonicity::Rising;
use crate::graph::{Entries, Graph, Id};
use crate::{Argument, Array, Atom, Epigraph, Expr, Rule, Shape};

pub(super) const NAMED: &Table = &[
    ("max", Build::Any(|x| extreme(x, Arc::new(&MAX), "maximum"))),
    ("min", Build::Any(|x| extreme(x, Arc::new(MIN), "minimum"))),
    ("maximum", Build::Any(|x| Expr::apply(Arc::new(Maximum), x))),
    ("minimum", Build::Any(|x| Expr::apply(Arc::new(MINIMUM), x))),
];

/// The greatest entry.
pub fn max(x: impl Into<Expr>) -> Expr {
    extreme(vec![x.into()], Arc::new(&MAX), "maximum")
}

/// The least entry.
pub fn min(x: impl Into<Expr>) -> Expr {
    extreme(vec![x.into()], Arc::new(MIN), "minimum")
}

/// The greater of two, entry by entry.
pub fn maximum(x: impl Into<Expr>, y: impl Into<Expr>) -> Expr {
    Expr::apply(Arc::new(Maximum), vec![x.into(), y.into()])
}

/// The lesser of two, entry by entry.
pub fn minimum(x: impl Into<Expr>, y: impl Into<Expr>) -> Expr {
    Expr::apply(Arc::new(MINIMUM), vec![x.into(), y.into()])
}

/// Several arrays could mean either atom, so they are refused with the name of the other.
fn extreme(arguments: Vec<Expr>, atom: Arc<dyn Atom>, entrywise: &str) -> Expr {
    match (atom.shape(&arguments), listed(&arguments).unwrap_or(&arguments)) {
        (Ok(_), [only]) if only.shape() == Shape::SCALAR => only.clone(),
        (Ok(_), list) => Expr::apply(atom, list.to_vec()),
        (Err(cause), _) => {
            Expr::invalid(&format!("{} {cause}; {entrywise} compares entry by entry", atom.name()))
        }
    }
}

static MAX: Reduction = Reduction {
    name: "max",
    parameter: None,
    formula: |x, _| pairwise(x, Term::max),
    rule: |x, _| greatest_rule(x, Shape::SCALAR),
    domain: everywhere,
    prox: |v, t, _| Some(sorted_prox(v, t, &[1.0])),
    conjugate: |y, _| Some((0.0.into(), vec![y.at_least(0.0), sum(y).equals(1.0)])),
    epigraph: |problem, x, _| Some(above_greatest(problem, x, Shape::SCALAR)),
};

const MIN: Mirrored<&Reduction> = Mirrored { name: "min", atom: &MAX, parameters: 0 };
const MINIMUM: Mirrored<Maximum> = Mirrored { name: "minimum", atom: Maximum, parameters: 0 };

/// The argument that is never below another, if it has the shape of the result.
fn leader<'a>(x: &[Argument<'a>], shape: Shape) -> Option<&'a Expr> {
    let ends = |place: &usize| (x[*place].range.low, x[*place].range.high);
    let first = (0..x.len()).reduce(|a, b| if ends(&b) > ends(&a) { b } else { a })?;
    let leads =
        (0..x.len()).all(|other| other == first || x[other].range.high <= x[first].range.low);
    (leads && x[first].expr.shape() == shape).then_some(x[first].expr)
}

fn greatest_rule(x: &[Argument<'_>], shape: Shape) -> Rule {
    let curvature = if leader(x, shape).is_some() { Affine } else { Convex };
    rule_of(curvature, x, |_| Rising, greatest(x, |range| range))
}

fn above_greatest(problem: &mut dyn Epigraph, x: &[Argument<'_>], shape: Shape) -> Expr {
    let bounds = Vec::from_iter(x.iter().map(|it| it.expr.clone()));
    leader(x, shape).cloned().unwrap_or_else(|| above_all(problem, shape, &bounds))
}

struct Maximum;

impl Maximum {
    fn shape_of(x: &[Argument<'_>]) -> Shape {
        broadcast(x.iter().map(|it| it.expr)).unwrap_or(Shape::SCALAR)
    }
}

impl Atom for Maximum {
    fn name(&self) -> &str {
        "maximum"
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        match arguments.len() {
            ..2 => Err(wrong_count("at least two arguments", arguments)),
            _ => broadcast(arguments),
        }
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write_each(graph, arguments, |x| pairwise(x, Term::max))
    }

    fn rule(&self, x: &[Argument<'_>]) -> Rule {
        greatest_rule(x, Self::shape_of(x))
    }

    fn is_entrywise(&self) -> bool {
        true
    }

    fn prox(&self, point: &Array, step: f64, parameters: &[Array]) -> Option<Array> {
        let lowest = each(point, |_| f64::NEG_INFINITY);
        let floor =
            parameters.iter().try_fold(lowest, |floor, next| each_with(&floor, next, f64::max))?;
        each_with(point, &floor, |v, floor| v.min(floor.max(v - step)))
    }

    fn conjugate(&self, y: &Expr, parameters: &[Expr]) -> Option<Conjugate> {
        let floor = parameters.iter().cloned().reduce(maximum)?;
        let value = (y - 1.0) * floor;
        (value.shape() == y.shape()).then(|| (sum(value), zero_within(y, 0.0, 1.0).1))
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, x: &[Argument<'_>]) -> Option<Expr> {
        Some(above_greatest(problem, x, Self::shape_of(x)))
    }
}

/// −f(−x), for a convex atom f that is defined everywhere.
pub(super) struct Mirrored<A> {
    pub name: &'static str,
    pub atom: A,
    /// So many last arguments keep their sign.
    pub parameters: usize,
}

impl<A> Mirrored<A> {
    fn mirror<T: Clone>(&self, arguments: &[T], negate: impl FnMut(&T) -> T) -> Vec<T> {
        let (entries, parameters) = arguments.split_at(arguments.len() - self.parameters);
        entries.iter().map(negate).chain(parameters.iter().cloned()).collect()
    }

    fn with_mirrored<T>(&self, x: &[Argument<'_>], work: impl FnOnce(&[Argument<'_>]) -> T) -> T {
        let pairs = Vec::from_iter(x.iter().map(|it| (it.expr.clone(), it.range)));
        let pairs = self.mirror(&pairs, |(expr, range)| (-expr, -*range));
        work(&Vec::from_iter(pairs.iter().map(|(expr, range)| Argument { expr, range: *range })))
    }
}

impl<A: Atom> Atom for Mirrored<A> {
    fn name(&self) -> &str {
        self.name
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        self.atom.shape(arguments)
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        let negated = |graph: &mut Graph, ids: &[Id]| {
            Vec::from_iter(ids.iter().map(|&id| graph.linear([(-1.0, id)])))
        };
        let mirrored = self.mirror(arguments, |it| Entries { ids: negated(graph, &it.ids), ..*it });
        let ids = self.atom.formula(graph, &mirrored);
        negated(graph, &ids)
    }

    fn rule(&self, arguments: &[Argument<'_>]) -> Rule {
        let rule = self.with_mirrored(arguments, |x| self.atom.rule(x));
        Rule { curvature: rule.curvature.negated(), range: -rule.range, ..rule }
    }

    fn is_entrywise(&self) -> bool {
        self.atom.is_entrywise()
    }

    fn vector_form(&self, arguments: &[Expr]) -> Option<Vec<Expr>> {
        self.atom.vector_form(arguments)
    }

    fn prox(&self, point: &Array, step: f64, parameters: &[Array]) -> Option<Array> {
        let negated = |array: &Array| each(array, |x| -x);
        Some(negated(&self.atom.prox(&negated(point), step, &self.mirror(parameters, negated))?))
    }

    fn conjugate(&self, dual: &Expr, parameters: &[Expr]) -> Option<Conjugate> {
        self.atom.conjugate(&-dual, &self.mirror(parameters, |it| -it))
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, arguments: &[Argument<'_>]) -> Option<Expr> {
        Some(-self.with_mirrored(arguments, |x| self.atom.epigraph(problem, x))?)
    }
}
