//! Atoms by name.

use super::{
    derived, elementary, extremes, losses, matrix, means, norms, power, quadratic, sets, sorted,
    special, trigonometric,
};
use crate::{Expr, Kind, Shape};

/// The atoms of one module.
pub(super) type Table = [(&'static str, Build)];

const TABLES: [&Table; 13] = [
    elementary::NAMED,
    power::NAMED,
    extremes::NAMED,
    norms::NAMED,
    means::NAMED,
    losses::NAMED,
    quadratic::NAMED,
    sorted::NAMED,
    trigonometric::NAMED,
    special::NAMED,
    derived::NAMED,
    matrix::NAMED,
    sets::NAMED,
];

/// How an atom takes its arguments.
#[derive(Clone, Copy)]
pub(super) enum Build {
    One(fn(Expr) -> Expr),
    Two(fn(Expr, Expr) -> Expr),
    Three(fn(Expr, Expr, Expr) -> Expr),
    /// One array, or a list of scalars that is stacked.
    Vector(fn(Expr) -> Expr),
    /// At least one, which it checks itself.
    Any(fn(Vec<Expr>) -> Expr),
}

/// The atom of this name applied to these arguments, if there is one. The expression carries any fault of theirs.
pub fn named(name: &str, arguments: Vec<Expr>) -> Option<Expr> {
    let &(_, build) = TABLES.into_iter().flatten().find(|entry| entry.0 == name)?;
    if let Some(invalid) = arguments.iter().find(|it| matches!(it.kind(), Kind::Invalid(_))) {
        return Some(invalid.clone());
    }
    let refuse = |cause: String| Expr::invalid(&format!("{name} {cause}"));
    let count = |wanted: &str| refuse(wrong_count(wanted, &arguments));
    Some(match (build, &arguments[..]) {
        (Build::One(build), [x]) => build(x.clone()),
        (Build::Two(build), [x, y]) => build(x.clone(), y.clone()),
        (Build::Three(build), [x, y, z]) => build(x.clone(), y.clone(), z.clone()),
        (Build::One(_), _) => count("one argument"),
        (Build::Two(_), _) => count("two arguments"),
        (Build::Three(_), _) => count("three arguments"),
        (_, []) => count("at least one argument"),
        (Build::Vector(build), list) => stacked(list).map_or_else(refuse, build),
        (Build::Any(build), _) => build(arguments),
    })
}

/// Every name that [`named`] knows.
pub fn names() -> impl Iterator<Item = &'static str> {
    TABLES.into_iter().flatten().map(|entry| entry.0)
}

pub(super) fn wrong_count(wanted: &str, arguments: &[Expr]) -> String {
    format!("takes {wanted}, not {}", arguments.len())
}

/// The number of entries in one array or in a list of scalars.
pub(super) fn count_entries(list: &[Expr]) -> Result<usize, String> {
    match (list, list.iter().find(|item| item.shape() != Shape::SCALAR)) {
        ([array], _) => Ok(array.shape().size()),
        (_, None) => Ok(list.len()),
        (_, Some(array)) => Err(format!(
            "takes one array or a list of scalars, but {array:?} is {} in a list",
            array.shape()
        )),
    }
}

/// One array as it is, or a list of scalars as a vector.
pub(super) fn stacked(list: &[Expr]) -> Result<Expr, String> {
    count_entries(list).map(|_| if let [array] = list { array.clone() } else { Expr::stack(list) })
}

/// A parameter with its arithmetic done, if it is constant.
pub(super) fn folded(parameter: Expr) -> Expr {
    match parameter.kind() {
        Kind::Constant(_) => parameter,
        _ => parameter.constant_value().map_or(parameter, Expr::from),
    }
}

/// The numbers of a [`folded`] parameter, or none if it is not constant.
pub(super) fn numbers(parameter: &Expr) -> &[f64] {
    if let Kind::Constant(array) = parameter.kind() { array.values() } else { &[] }
}

/// The shape of an atom that keeps that of its one argument.
pub(super) fn shape_of_one(arguments: &[Expr]) -> Result<crate::Shape, String> {
    if let [x] = arguments { Ok(x.shape()) } else { Err(wrong_count("one argument", arguments)) }
}
