//! Constraints that bound single coordinates.

use crate::{Constraint, Expr, Interval, Kind, Relation, Shape, Variables};

/// Narrows a region by a constraint that compares a variable, or entries of one, with numbers. Tells whether it is such.
pub(super) fn apply(
    constraint: &Constraint,
    variables: &Variables,
    region: &mut [Interval],
) -> bool {
    let [greater, lesser] = constraint.sides();
    let (subject, numbers, is_lower) = match (greater.kind(), lesser.kind()) {
        (_, Kind::Constant(numbers)) => (greater, numbers.values(), true),
        (Kind::Constant(numbers), _) => (lesser, numbers.values(), false),
        _ => return false,
    };
    let (source, picks) = match subject.kind() {
        Kind::Gather(sources, picks) if sources.len() == 1 => (&sources[0], Some(picks)),
        _ => (subject, None),
    };
    let Some(variable) = named(source).and_then(|name| variables.get(name).ok()) else {
        return false;
    };
    let Shape { columns, .. } = constraint.slack().shape();
    // Of a semidefinite matrix, only the diagonal is bounded.
    let (allowed, stride) = match constraint.relation() {
        Relation::Equal => (Interval::point(0.0), 1),
        Relation::AtLeast | Relation::Above => (Interval::NONNEGATIVE, 1),
        Relation::Semidefinite | Relation::Definite => (Interval::NONNEGATIVE, columns + 1),
    };
    for place in (0..constraint.slack().shape().size()).step_by(stride) {
        let (own, bound) =
            (place % subject.shape().size(), Interval::around(numbers[place % numbers.len()]));
        let interval = &mut region[variable.coordinate(picks.map_or(own, |picks| picks[own]))];
        *interval = interval.meet(if is_lower { bound + allowed } else { bound - allowed });
    }
    true
}

fn named(expr: &Expr) -> Option<&str> {
    if let Kind::Variable(name) = expr.kind() { Some(name) } else { None }
}
