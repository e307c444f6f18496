//! Lengths, which are easier to compare by their squares.

use crate::domain::Domain;
use crate::rules::{Effort, as_power};
use crate::{Budget, Constraint, Expr, Function, Interval, Kind, atoms};

/// The most entries of a vector that are written out.
const MOST_ENTRIES: usize = 64;

/// What a Euclidean norm or the root of a sum of squares is the length of.
fn components(expr: &Expr) -> Option<Vec<Expr>> {
    let base = |expr: &Expr, wanted: (i64, i64)| {
        as_power(expr).filter(|it| it.1 == wanted.into()).map(|it| it.0.clone())
    };
    match expr.kind() {
        Kind::Apply(atom, all) if atom.name() == "norm2" => match all[0].shape().size() {
            size @ 2..=MOST_ENTRIES if all.len() == 1 => {
                Some((0..size).map(|place| entry(&all[0], place)).collect())
            }
            _ => Some(all.clone()),
        },
        _ => match base(expr, (1, 2)).filter(|it| it.shape().size() == 1)?.kind() {
            Kind::Sum(terms) => terms.iter().map(|term| base(term, (2, 1))).collect(),
            _ => None,
        },
    }
}

/// An entry of a difference of points, as the difference of their entries.
fn entry(expr: &Expr, place: usize) -> Expr {
    let columns = expr.shape().columns;
    match expr.kind() {
        _ if expr.shape().size() == 1 => expr.clone(),
        Kind::Constant(array) => array.values()[place].into(),
        Kind::Sum(all) if all.iter().all(|it| !matches!(it.kind(), Kind::Sum(_))) => {
            all.iter().map(|it| entry(it, place)).sum()
        }
        Kind::Negation([operand]) if !matches!(operand.kind(), Kind::Sum(_)) => {
            -entry(operand, place)
        }
        Kind::Gather(all, places) if all.iter().all(|it| it.shape().size() == 1) => {
            all[places[place]].clone()
        }
        _ => expr.entry(place / columns, place % columns),
    }
}

/// The square of a length, without its root.
pub(super) fn squared(expr: &Expr) -> Option<Expr> {
    Some(components(expr)?.iter().map(|part| atoms::sum(part.pow(2.0))).sum())
}

/// A function with the same domain, written so that a half-space is seen to be one: lengths are compared by their
/// squares, and a length that the constraints keep from zero is no divisor.
pub(super) fn with_plain_domain(function: &Function, budget: &mut Budget) -> Function {
    let constraints = Vec::from_iter(function.constraints().iter().map(|it| {
        match it.sides().each_ref().map(squared) {
            [Some(greater), Some(lesser)] => Constraint::new(greater, it.relation(), lesser),
            _ => it.clone(),
        }
    }));
    let cannot_vanish = |parts: Vec<Expr>| {
        let zeros = parts.iter().map(|part| part.equals(0.0));
        Function::on(0.0, constraints.iter().cloned().chain(zeros)).is_ok_and(|there| {
            let region = vec![Interval::ALL; there.variables().dimension()];
            Domain::within(&there, region, Effort::Rules, budget).is_err()
        })
    };
    // Only the last operation is replaced, since the conditions of any later one would depend on its value.
    let expr = match function.expr().kind() {
        Kind::Quotient([top, bottom]) if components(bottom).is_some_and(cannot_vanish) => {
            top * bottom
        }
        _ => function.expr().clone(),
    };
    Function::on(expr, constraints).unwrap_or_else(|_| function.clone())
}
