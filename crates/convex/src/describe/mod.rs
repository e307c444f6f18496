//! What verdicts, conjugates and minima have to say, as a [`Summary`](rankwise_core::Summary).

mod chord;
mod finding;
mod optimum;
mod plot;

use rankwise_core::summary::Value;

use crate::{Array, Constraint, Expr, Function, Point, Shape};

/// The most constraints in a heading, and the most variables in the text of a point.
const LISTED: usize = 8;

/// The function and its constraints, on one line.
fn heading(function: &Function) -> String {
    match function.constraints() {
        [] => function.expr().brief(),
        all => format!(
            "{} where {}",
            function.expr().brief(),
            listed(all.iter().map(Constraint::brief))
        ),
    }
}

fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let more = (items.len() > LISTED).then(|| "…".into());
    Vec::from_iter(items.take(LISTED).chain(more)).join(", ")
}

/// A point as it would be typed, with every digit.
fn point_text(point: &Point) -> String {
    listed(point.iter().map(|(name, value)| format!("{name} = {}", Expr::from(value.clone()))))
}

/// A record with each variable's value.
fn point_value(point: &Point) -> Value {
    Value::Record(point.iter().map(|(name, value)| (name.clone(), array_value(value))).collect())
}

/// A number, a list, or a list of rows.
fn array_value(array: &Array) -> Value {
    let list = |values: &[f64]| Value::from_iter(values.iter().map(|value| value + 0.0));
    match array.shape() {
        Shape::SCALAR => (array.values()[0] + 0.0).into(),
        Shape { columns: 1, .. } => list(array.values()),
        Shape { columns, .. } => array.values().chunks(columns).map(list).collect(),
    }
}

/// A number with so many significant digits.
fn rounded(number: f64, digits: usize) -> String {
    match format!("{number:.*e}", digits - 1).parse::<f64>() {
        Ok(short) if short.is_finite() => Expr::from(short).to_string(),
        _ => number.to_string(),
    }
}
