//! Whether a table's first row is its header, when it has numbers in it.

use std::ops::RangeInclusive;

use crate::error::{Outcome, Problem, quoted};
use crate::input::{Kind, starts_like_number};
use crate::table::{FirstRow, Row};

const YEARS: RangeInclusive<f64> = 1800.0..=2200.0;

/// So many numbers are rarely in order by chance.
const LONG_RUN: usize = 5;

/// How much a row of numbers looks like labels.
#[derive(PartialEq, PartialOrd)]
enum Likeness {
    None,
    /// It is in order, as a header would be, but so is the first row of a distance matrix.
    Weak,
    /// It is in order, and unlike the rows below it.
    Strong,
}

pub(super) fn is_header(first: &FirstRow, notes: &mut Vec<String>) -> Outcome<bool> {
    let FirstRow { row, below, numeric, wordy } = *first;
    let is_numeric = |column: usize| numeric.get(column) != Some(&false);
    let cells = row.filled().filter(|&(column, _)| is_numeric(column));
    let words: Vec<_> = cells.filter(|(_, cell)| Kind::of(cell) == Kind::Text).collect();
    let labels: Vec<_> = row.numbers().filter(|&(column, _)| is_numeric(column)).collect();
    let likeness = likeness(&labels, below);
    let corner = below.iter().filter_map(|row| Some(row.filled().next()?.0)).min().unwrap_or(0);
    let has_corner = !row.cell(corner).is_empty();

    if let [(_, word)] = words[..]
        && starts_like_number(word)
        && has_corner
    {
        return Err(ambiguous(row, word));
    }
    if wordy || (!has_corner && !labels.is_empty() && is_index(first, corner, &labels)) {
        return Ok(true);
    }
    let is_header = match words.first() {
        Some((_, word)) if likeness == Likeness::None && !counts_up(&labels, 0.0) => {
            return Err(ambiguous(row, word));
        }
        Some(_) => true,
        None => {
            let is_named = !is_numeric(corner) || !has_corner;
            likeness == Likeness::Strong
                || (likeness == Likeness::Weak && is_named && labels.len() >= LONG_RUN)
        }
    };
    let line = row.line;
    if is_header {
        notes.push(format!(
            "took the numbers on line {line} as a header; if they are data, give --no-header"
        ));
    } else if likeness == Likeness::Weak {
        notes.push(format!(
            "took the numbers on line {line} as data; if they are a header, give --header"
        ));
    }
    Ok(is_header)
}

/// The complaint that a row with this word in it could be either.
pub(super) fn ambiguous(row: &Row, word: &str) -> Problem {
    let word = quoted(word.trim());
    Problem::new(format!(
        "{word} is not a number, so this row is a header or has a mistake; give --header, or correct it"
    ))
    .on_line(row.line)
}

/// Whether the column below an empty corner is an index, rather than data with a value missing.
fn is_index(first: &FirstRow, corner: usize, labels: &[(usize, f64)]) -> bool {
    let cells = first.below.iter().map(|row| Some((0, Kind::of(row.cell(corner)).number()?)));
    let index: Vec<_> = cells.collect::<Option<_>>().unwrap_or_default();
    let is_whole = !index.is_empty() && index.iter().all(|(_, number)| number.fract() == 0.0);
    let is_numbering = |numbers| counts_up(numbers, 0.0) || counts_up(numbers, 1.0);
    first.numeric.get(corner) == Some(&false)
        || (is_whole && counts_up(labels, 0.0))
        || (is_numbering(&index) && is_ordered(labels))
}

/// Whether there are several numbers, which count up by one from `start`.
pub(super) fn counts_up(numbers: &[(usize, f64)], start: f64) -> bool {
    numbers.len() > 1
        && numbers.iter().zip(0..).all(|(&(_, number), step)| number == start + f64::from(step))
}

fn is_ordered(numbers: &[(usize, f64)]) -> bool {
    numbers.is_sorted_by(|a, b| a.1 < b.1) || numbers.is_sorted_by(|a, b| a.1 > b.1)
}

fn likeness(labels: &[(usize, f64)], below: &[Row]) -> Likeness {
    let is_labelled =
        |(column, _): &(usize, f64)| labels.binary_search_by_key(column, |own| own.0).is_ok();
    let rows: Vec<Vec<_>> =
        below.iter().map(|row| row.numbers().filter(is_labelled).collect()).collect();
    let data = rows.iter().flatten().map(|&(_, number)| number);
    if labels.len() < 2 || !is_ordered(labels) || data.clone().next().is_none() {
        return Likeness::None;
    }
    let own = labels.iter().map(|&(_, number)| number);
    let is_year = |number: f64| YEARS.contains(&number) && number.fract() == 0.0;
    let are_years = own.clone().all(is_year)
        && 2 * data.clone().filter(|&number| is_year(number)).count() < data.clone().count();
    let are_fractions =
        2 * data.clone().filter(|number| number.fract() != 0.0).count() > data.clone().count();
    let is_numbering = counts_up(labels, 0.0) && labels.len() > 2;
    let (least, most) = data.fold((f64::INFINITY, f64::NEG_INFINITY), |(least, most), number| {
        (least.min(number), most.max(number))
    });
    // Such as wavelengths above reflectances: past the data by more than its whole range.
    let stands_apart = labels.len() > 2
        && rows.len() > 2
        && own.clone().all(|number| number - most > most - least);
    let others_are_ordered = 2 * rows.iter().filter(|row| is_ordered(row)).count() > rows.len();
    if are_years || (is_numbering && are_fractions) || (stands_apart && !others_are_ordered) {
        Likeness::Strong
    } else if stands_apart || (!others_are_ordered && (is_numbering || labels.len() >= LONG_RUN)) {
        Likeness::Weak
    } else {
        Likeness::None
    }
}
