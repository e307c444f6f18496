//! The form in which an atom from a vector to a scalar is defined.
//!
//! A list of scalars stays a list of arguments, so that each has a range and a monotonicity of its own.

use std::sync::Arc;

use super::entrywise::Conjugate;
use super::registry::count_entries;
use super::term::{Term, write};
use crate::graph::{Entries, Graph, Id};
use crate::{
    Argument, Array, Atom, Constraint, Curvature, Epigraph, Expr, Interval, Kind, Monotonicity,
    Rule, Shape,
};

/// Checks a parameter, given the number of entries before it.
type Check = fn(&Expr, usize) -> Result<(), String>;
type Formula = for<'a> fn(&[Term<'a>], &[Term<'a>]) -> Term<'a>;
type Prox = fn(&[f64], f64, &[f64]) -> Option<Vec<f64>>;
type Bound = fn(&mut dyn Epigraph, &[Argument<'_>], &[Argument<'_>]) -> Option<Expr>;

/// The parts of an [`Atom`]. Each gets the entries, and then the parameter if there is one.
pub(super) struct Reduction {
    pub name: &'static str,
    pub parameter: Option<Check>,
    pub formula: Formula,
    /// It may leave out the parameter's monotonicity.
    pub rule: fn(&[Argument<'_>], &[Argument<'_>]) -> Rule,
    pub domain: fn(&[Expr], &[Expr]) -> Vec<Constraint>,
    pub prox: Prox,
    pub conjugate: fn(&Expr, &[Expr]) -> Option<Conjugate>,
    pub epigraph: Bound,
}

impl Reduction {
    /// The atom of an array or a list, followed by its parameter.
    pub fn of(&'static self, arguments: Vec<Expr>) -> Expr {
        Expr::apply(Arc::new(self), arguments)
    }

    /// The same for arguments from text, in which `[x, y]` is also a list.
    pub fn of_text(&'static self, arguments: Vec<Expr>) -> Expr {
        let (entries, parameter) = self.split(&arguments);
        match listed(entries) {
            Some(list) => self.of([list, parameter].concat()),
            None => self.of(arguments),
        }
    }

    fn split<'a, T>(&self, arguments: &'a [T]) -> (&'a [T], &'a [T]) {
        arguments.split_at(arguments.len().saturating_sub(self.parameter.is_some().into()))
    }

    /// Whether these arguments after the first are just its parameter, and not the rest of a list.
    fn is_parameter<T>(&self, rest: &[T]) -> bool {
        self.split(rest).0.is_empty()
    }
}

/// The scalars of which the only argument is the stack.
pub(super) fn listed(arguments: &[Expr]) -> Option<&[Expr]> {
    let [only] = arguments else { return None };
    let Kind::Gather(sources, places) = only.kind() else { return None };
    let are_scalars = sources.iter().all(|source| source.shape() == Shape::SCALAR);
    (are_scalars && places.iter().copied().eq(0..sources.len())).then_some(sources)
}

impl Atom for &Reduction {
    fn name(&self) -> &str {
        self.name
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        let (entries, parameter) = self.split(arguments);
        if entries.is_empty() {
            return Err(format!("takes at least two arguments, not {}", arguments.len()));
        }
        let count = count_entries(entries)?;
        self.parameter.map_or(Ok(()), |check| check(&parameter[0], count))?;
        Ok(Shape::SCALAR)
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write(graph, arguments, |all| {
            let (entries, parameter) = self.split(all);
            vec![(self.formula)(&entries.concat(), &parameter.concat())]
        })
    }

    fn rule(&self, arguments: &[Argument<'_>]) -> Rule {
        let (entries, parameter) = self.split(arguments);
        let mut rule = (self.rule)(entries, parameter);
        rule.monotonicity.resize(arguments.len(), Monotonicity::Unknown);
        rule
    }

    fn vector_form(&self, arguments: &[Expr]) -> Option<Vec<Expr>> {
        let (entries, parameter) = self.split(arguments);
        (entries.len() > 1).then(|| [&[Expr::stack(entries)], parameter].concat())
    }

    fn domain(&self, arguments: &[Expr]) -> Vec<Constraint> {
        let (entries, parameter) = self.split(arguments);
        (self.domain)(entries, parameter)
    }

    fn prox(&self, point: &Array, step: f64, parameters: &[Array]) -> Option<Array> {
        let parameter = parameters.first().map_or(&[][..], Array::values);
        let values =
            self.is_parameter(parameters).then(|| (self.prox)(point.values(), step, parameter));
        Array::new(point.shape(), values??).ok()
    }

    fn conjugate(&self, dual: &Expr, parameters: &[Expr]) -> Option<Conjugate> {
        self.is_parameter(parameters).then(|| (self.conjugate)(dual, parameters))?
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, arguments: &[Argument<'_>]) -> Option<Expr> {
        let (entries, parameter) = self.split(arguments);
        (self.epigraph)(problem, entries, parameter)
    }
}

/// The domain of an atom that is defined everywhere.
pub(super) fn everywhere(_: &[Expr], _: &[Expr]) -> Vec<Constraint> {
    Vec::new()
}

/// The rule whose monotonicity in each argument comes from that argument's range.
pub(super) fn rule_of(
    curvature: Curvature,
    x: &[Argument<'_>],
    monotonicity: impl Fn(Interval) -> Monotonicity,
    range: Interval,
) -> Rule {
    Rule { curvature, monotonicity: x.iter().map(|it| monotonicity(it.range)).collect(), range }
}

/// Holds the sum of a function of every entry.
pub(super) fn total(x: &[Argument<'_>], function: impl Fn(Interval) -> Interval) -> Interval {
    let part =
        |it: &Argument<'_>| Interval::point(it.expr.shape().size() as f64) * function(it.range);
    x.iter().map(part).fold(Interval::point(0.0), |sum, part| sum + part)
}

/// Holds the greatest value of a function of any entry.
pub(super) fn greatest(x: &[Argument<'_>], function: impl Fn(Interval) -> Interval) -> Interval {
    x.iter().map(|it| function(it.range)).fold(Interval::point(f64::NEG_INFINITY), Interval::max)
}

/// Holds every entry.
pub(super) fn hull(x: &[Argument<'_>]) -> Interval {
    x.iter().map(|it| it.range).fold(Interval::EMPTY, Interval::hull)
}

/// The entries as one vector.
pub(super) fn vector(x: &[Argument<'_>]) -> Expr {
    Expr::stack(x.iter().map(|it| it.expr))
}
