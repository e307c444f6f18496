//! Values as people read them. The terminal and the page round alike.

use std::ops::Range;

use rankwise_core::summary::{Table, Value};
use serde::Serialize;

/// Magnitudes that are written without an exponent.
pub const POSITIONAL: Range<f64> = 1e-4..1e12;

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
                Value::Number(x) if POSITIONAL.contains(&x.abs()) => magnitudes.push(x.abs()),
                _ => {}
            }
        }
        // Shared decimals line the points up; the median keeps an outlier from choosing them.
        magnitudes.sort_by(f64::total_cmp);
        let median = magnitudes.get(magnitudes.len().saturating_sub(1) / 2);
        Self { kind, decimals: median.map(|&median| decimals_for(median)) }
    }

    /// The text of one cell.
    pub fn cell(&self, cell: &Value) -> String {
        match (cell, self.decimals) {
            (Value::Number(x), Some(decimals)) => number(*x, decimals),
            _ => value(cell),
        }
    }
}

/// A value on its own, rounded, on one line.
pub fn value(shown: &Value) -> String {
    match shown {
        Value::Missing => "–".into(),
        Value::Count(count) => grouped(&count.to_string()),
        Value::Number(x) => number(*x, decimals_for(x.abs())),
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

/// A number with these decimals, or with an exponent where they would hide it.
pub fn number(x: f64, decimals: usize) -> String {
    let shows_a_digit = x.abs() * 10f64.powi(decimals as i32) > 0.5;
    if !x.is_finite() {
        x.to_string()
    } else if x == 0.0 || (shows_a_digit && POSITIONAL.contains(&x.abs())) {
        let sign = if x < 0.0 { "-" } else { "" };
        format!("{sign}{}", grouped(&format!("{:.decimals$}", x.abs())))
    } else {
        format!("{x:.2e}")
    }
}

/// Decimals that give four significant digits, or three below 1.
fn decimals_for(magnitude: f64) -> usize {
    if !POSITIONAL.contains(&magnitude) {
        return 0;
    }
    let digits = if magnitude < 1.0 { 3.0 } else { 4.0 };
    (digits - 1.0 - magnitude.log10().floor()).max(0.0) as usize
}

fn percentage(share: f64) -> String {
    if !share.is_finite() {
        share.to_string()
    } else if share > 0.0 && share < 0.0005 {
        "<0.1%".into()
    } else {
        format!("{:.1}%", 100.0 * share)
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
