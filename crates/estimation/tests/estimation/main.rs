//! Closed forms and planted models are met by every estimator.
#![cfg(feature = "std")]

mod identification;
mod least_squares;
mod recursive;

use proptest::test_runner::{Config, RngSeed};
use rankwise_core::Summary;
use rankwise_core::summary::Value;

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() }
}

/// The figures, tables and warnings, rounded.
fn outline(summary: &Summary) -> String {
    let text = |value: &Value| match value {
        Value::Number(number) => format!("{number:.3}"),
        Value::Count(count) => count.to_string(),
        Value::Text(text) => text.clone(),
        other => format!("{other:?}"),
    };
    let figures = summary.figures.iter().map(|it| format!("{}: {}", it.label, text(&it.value)));
    let rows = summary.tables.iter().flat_map(|table| &table.rows);
    let rows = rows.map(|row| Vec::from_iter(row.iter().map(text)).join("  "));
    let lines = [summary.title.clone()].into_iter().chain(figures).chain(rows);
    Vec::from_iter(lines.chain(summary.warnings.clone())).join("\n")
}
