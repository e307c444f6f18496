//! The form in which an atom of one argument, taken entry by entry, is defined.

use super::registry::shape_of_one;
use super::sum;
use super::term::{Term, write};
use crate::Curvature::{Concave, Convex};
use crate::Monotonicity::{Falling, Rising, Unknown};
use crate::atom::sloping;
use crate::graph::{Entries, Graph, Id};
use crate::{
    Argument, Array, Atom, Constraint, Curvature, Epigraph, Expr, Interval, Monotonicity, Rule,
    Shape,
};

/// A conjugate, and the conditions under which it is finite.
pub(super) type Conjugate = (Expr, Vec<Constraint>);

/// The parts of an [`Atom`], for one entry.
pub(super) struct Entrywise {
    pub name: &'static str,
    pub formula: fn(Term<'_>) -> Term<'_>,
    pub rule: fn(Interval) -> (Curvature, Monotonicity, Interval),
    pub domain: Option<fn(&Expr) -> Constraint>,
    /// From the point and the step.
    pub prox: Option<fn(f64, f64) -> f64>,
    pub conjugate: Option<fn(&Expr) -> Conjugate>,
    pub epigraph: Option<fn(&mut dyn Epigraph, &Argument<'_>) -> Expr>,
}

/// Defines the function of each atom, and their table. The optional parts follow the formula and the rule.
macro_rules! entrywise {
    ($($(#[$doc:meta])* $name:ident {
        formula: $formula:expr, rule: $rule:expr, $($part:ident: $value:expr,)*
    })*) => {
        $($(#[$doc])* pub fn $name(x: impl Into<Expr>) -> Expr {
            use super::entrywise::Entrywise;
            const BARE: Entrywise = Entrywise {
                name: stringify!($name), formula: $formula, rule: $rule,
                domain: None, prox: None, conjugate: None, epigraph: None,
            };
            static ATOM: Entrywise = Entrywise { $($part: Some($value),)* ..BARE };
            Expr::apply(std::sync::Arc::new(&ATOM), vec![x.into()])
        })*

        pub(super) const NAMED: &super::registry::Table =
            &[$((stringify!($name), super::registry::Build::One($name))),*];
    };
}
pub(super) use entrywise;

impl Atom for &Entrywise {
    fn name(&self) -> &str {
        self.name
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        shape_of_one(arguments)
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write(graph, arguments, |x| x[0].iter().copied().map(self.formula).collect())
    }

    fn rule(&self, arguments: &[Argument<'_>]) -> Rule {
        let (curvature, monotonicity, range) = (self.rule)(arguments[0].range);
        Rule { curvature, monotonicity: vec![monotonicity], range }
    }

    fn is_entrywise(&self) -> bool {
        true
    }

    fn domain(&self, arguments: &[Expr]) -> Vec<Constraint> {
        Vec::from_iter(self.domain.map(|domain| domain(&arguments[0])))
    }

    fn prox(&self, point: &Array, step: f64, _: &[Array]) -> Option<Array> {
        self.prox.map(|prox| each(point, |v| prox(v, step)))
    }

    fn conjugate(&self, dual: &Expr, _: &[Expr]) -> Option<Conjugate> {
        let (entries, domain) = self.conjugate?(dual);
        Some((sum(entries), domain))
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, arguments: &[Argument<'_>]) -> Option<Expr> {
        Some(self.epigraph?(problem, &arguments[0]))
    }
}

/// The shape of an atom of several arguments that repeats a scalar.
pub(super) fn broadcast<'a>(
    arguments: impl IntoIterator<Item = &'a Expr>,
) -> Result<Shape, String> {
    arguments.into_iter().try_fold(Shape::SCALAR, |shape, next| shape.broadcast(next.shape()))
}

/// A function of each entry.
pub(super) fn each(array: &Array, function: impl Fn(f64) -> f64) -> Array {
    let columns = array.shape().columns;
    Array::from_fn(array.shape(), |i, j| function(array.values()[i * columns + j]))
}

/// A function of each entry and the parameter's at its place, unless the parameter has more entries.
pub(super) fn each_with(
    array: &Array,
    parameter: &Array,
    function: impl Fn(f64, f64) -> f64,
) -> Option<Array> {
    let pairs = array.values().iter().zip(parameter.values().iter().cycle());
    let values = pairs.map(|(&entry, &parameter)| function(entry, parameter)).collect();
    Array::new(array.shape().broadcast(parameter.shape()).ok()?, values).ok()
}

/// The curvature of a function whose second derivative has the sign of `bend`.
pub(super) fn bending(bend: Interval) -> Curvature {
    match sloping(bend) {
        Rising => Convex,
        Falling => Concave,
        Unknown => Curvature::Unknown,
    }
}

/// The conjugate that is zero from `low` to `high`.
pub(super) fn zero_within(y: &Expr, low: f64, high: f64) -> Conjugate {
    (0.0.into(), vec![y.at_least(low), y.at_most(high)])
}
