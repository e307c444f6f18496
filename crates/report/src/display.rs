//! Values as people read them. The terminal and the page round alike.

use std::ops::Range;

use rankwise_core::summary::{Table, Value};
use serde::Serialize;

/// Magnitudes that are written without an exponent.
pub const POSITIONAL: Range<f64> = 1e-4..1e12;

/// A number below this share of its column's largest would keep too few digits if they shared their decimals.
const LEAST_SHARE: f64 = 1e-3;
/// The most decimals that a few small numbers can ask of their whole column.
const MOST_SHARED_DECIMALS: usize = 3;

/// What a column holds, which decides how it is aligned and whether it may wrap.
#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Number,
    Text,
    List,
}

/// The way that every cell of one column is written.
#[derive(Clone, Copy)]
pub struct ColumnFormat {
    pub kind: Kind,
    /// The decimals that its numbers share, or none if each is written on its own.
    decimals: Option<usize>,
}

impl ColumnFormat {
    /// One format for each column of the table.
    pub fn of_table(table: &Table) -> Vec<Self> {
        let cells = |column| table.rows.iter().filter_map(move |row| row.get(column));
        (0..table.columns.len()).map(|column| Self::of_cells(cells(column))).collect()
    }

    fn of_cells<'a>(cells: impl Iterator<Item = &'a Value>) -> Self {
        let mut kind = Kind::Number;
        let mut magnitudes = Vec::new();
        for cell in cells {
            match cell {
                Value::List(_) | Value::Record(_) => kind = Kind::List,
                Value::Text(_) if kind == Kind::Number => kind = Kind::Text,
                Value::Number(x) if x.is_finite() && *x != 0.0 => magnitudes.push(x.abs()),
                _ => {}
            }
        }
        magnitudes.sort_by(f64::total_cmp);
        Self { kind, decimals: shared_decimals(&magnitudes) }
    }

    /// The text of one cell.
    pub fn cell(&self, cell: &Value) -> String {
        match (cell, self.decimals) {
            (Value::Number(x), Some(decimals)) => number(*x, decimals),

            _ => value(cell),
        }
    }
}

/// Decimals that line up the points of these rising magnitudes, unless they differ too much.
fn shared_decimals(magnitudes: &[f64]) -> Option<usize> {
    let (Some(&least), Some(&largest)) = (magnitudes.first(), magnitudes.last()) else {
        return Some(0);
    };
    // The median keeps an outlier from choosing them.
    let median = magnitudes[(magnitudes.len() - 1) / 2];
    let for_least = decimals_giving(2, least).min(MOST_SHARED_DECIMALS);
    (POSITIONAL.contains(&largest) && least >= largest * LEAST_SHARE)
        .then(|| decimals_for(median).max(for_least))
}

/// A value on its own, rounded, on one line.
pub fn value(shown: &Value) -> String {
    match shown {
        Value::Missing => "–".into(),
        Value::Count(count) => grouped(&count.to_string()),
        Value::Number(x) if POSITIONAL.contains(&x.abs()) => number(*x, decimals_for(x.abs())),
        Value::Number(x) if *x == 0.0 => "0".into(),
        Value::Number(x) => format!("{x:.2e}"),
        Value::Share(share) => percentage(*share),
        Value::Text(text) => plain(text),
        Value::List(items) => {
            let is_word = |item: &Value| match item {
                Value::Text(text) => !text.contains(char::is_whitespace),
                _ => false,
            };
            let separator = if items.iter().all(is_word) { " " } else { ", " };
            items.iter().map(value).collect::<Vec<_>>().join(separator)
        }
        Value::Record(fields) => {
            let field =
                |(key, field): &(String, Value)| format!("{}: {}", plain(key), value(field));
            fields.iter().map(field).collect::<Vec<_>>().join(", ")
        }
    }
}

/// Text on one line, with whatever could command a terminal or reorder its neighbours spelled out.
pub fn plain(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for c in text.chars() {
        let sets_direction = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
        if c.is_whitespace() {
            line.push(' ');
        } else if c.is_control() || sets_direction {
            line.extend(c.escape_unicode());
        } else {
            line.push(c);
        }
    }
    line
}

/// A number on its own, with no decimals if it is whole.
pub fn brief(x: f64) -> String {
    if x.fract() == 0.0 && x.abs() < POSITIONAL.end { number(x, 0) } else { value(&x.into()) }
}

/// A number with these decimals, or with as many more as its first digit needs.
pub fn number(x: f64, decimals: usize) -> String {
    if !x.is_finite() {
        return x.to_string();
    }
    let is_hidden = x != 0.0 && x.abs() * 10f64.powi(decimals as i32) <= 0.5;
    let decimals = if is_hidden { decimals_giving(1, x.abs()) } else { decimals };
    let sign = if x < 0.0 { "-" } else { "" };
    format!("{sign}{}", grouped(&format!("{:.decimals$}", x.abs())))
}

/// Decimals that give four significant digits, or three below 1. A number just below 1 does not read as 1.
fn decimals_for(magnitude: f64) -> usize {
    match 1.0 - magnitude {
        shortfall @ 1e-9..0.001 => decimals_giving(1, shortfall * 1.001),
        _ => decimals_giving(if magnitude < 1.0 { 3 } else { 4 }, magnitude),
    }
}

fn decimals_giving(digits: u8, magnitude: f64) -> usize {
    (f64::from(digits) - 1.0 - magnitude.log10().floor()) as usize
}

/// A percentage that reads as none or as all only if it is.
fn percentage(share: f64) -> String {
    let percent = 100.0 * share;
    let shortfall = 100.0 - percent;
    match percent {
        _ if !percent.is_finite() => share.to_string(),
        0.0 => "0.0%".into(),
        0.0..0.001 => "<0.001%".into(),
        -0.001..0.0 => ">-0.001%".into(),
        // A smaller shortfall is the rounding error of a sum.
        _ if (1e-10..0.05).contains(&shortfall) => ">99.9%".into(),
        _ => format!("{percent:.*}%", decimals_giving(1, percent.abs()).max(1)),
    }
}

/// Puts commas between the thousands of an unsigned decimal.
fn grouped(digits: &str) -> String {
    let mut grouped = digits.to_owned();
    let point = digits.find('.').unwrap_or(digits.len());
    for place in (1..point.saturating_sub(2)).rev().step_by(3) {
        grouped.insert(place, ',');
    }
    grouped
}
