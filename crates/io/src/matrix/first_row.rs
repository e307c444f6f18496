//! Whether a table's first row is its header, when it has numbers in it.

use std::ops::RangeInclusive;

use crate::error::{Outcome, Problem, quoted};
use crate::input::{Kind, starts_like_number};
use crate::table::{FirstRow, Row, tidy};

const YEARS: RangeInclusive<f64> = 1800.0..=2200.0;

/// So many numbers are rarely evenly spaced by chance, and so many rarely in order.
const EVEN_RUN: usize = 5;
const ORDERED_RUN: usize = 9;

/// So many numbers rarely repeat a known header by chance.
const KNOWN_RUN: usize = 3;

/// So many numbers with a decimal mark, and none without, were written by a program.
const PRINTED_NUMBERS: usize = 20;

/// How much a row of numbers looks like labels.
#[derive(Clone, Copy, PartialEq)]
enum Likeness {
    None,
    /// It is in order, as a header would be, but so is the first row of a distance matrix.
    Weak,
    /// It is in order, and unlike the rows below it.
    Strong,
}

/// `known` is the header that a model was fitted with, or empty.
pub(super) fn is_header(
    first: &FirstRow,
    known: &[String],
    notes: &mut Vec<String>,
) -> Outcome<bool> {
    let FirstRow { row, below, numeric, wordy } = *first;
    let mut cells = row.filled();
    if known.len() >= KNOWN_RUN
        && known.iter().all(|name| cells.any(|(_, cell)| tidy(cell) == name))
    {
        return Ok(true);
    }
    let is_numeric = |column: usize| numeric.get(column) != Some(&false);
    let (mut words, mut columns, mut labels) = (Vec::new(), Vec::new(), Vec::new());
    for (column, kind) in row.kinds().filter(|&(column, _)| is_numeric(column)) {
        words.extend((kind == Kind::Text).then(|| row.cell(column)));
        columns.extend(kind.number().map(|_| column));
        labels.extend(kind.number());
    }
    let corner = below.iter().filter_map(|row| Some(row.filled().next()?.0)).min().unwrap_or(0);
    let is_unnamed = row.cell(corner).is_empty() && !labels.is_empty();
    if let [word] = words[..]
        && starts_like_number(word)
        && !row.cell(corner).is_empty()
    {
        return Err(ambiguous(row, word));
    }
    // Under an empty corner is an index, or else data whose first value is missing.
    let index = below.iter().map(|row| Kind::of(row.cell(corner)).number());
    let index: Vec<_> = index.collect::<Option<_>>().unwrap_or_default();
    if wordy
        || (is_unnamed && (!is_numeric(corner) || (is_numbering(&index) && is_numbering(&labels))))
    {
        return Ok(true);
    }
    let likeness = likeness(row, &columns, &labels, below);
    let is_header = match words.first() {
        Some(word) if likeness == Likeness::None && !is_numbering(&labels) => {
            return Err(ambiguous(row, word));
        }
        Some(_) => true,
        None if is_unnamed && is_numbering(&index) && is_ordered(&labels) => true,
        None if is_unnamed && counts_up(&labels, 0.0) && are_distinct_wholes(index) => true,
        None if likeness == Likeness::Weak => {
            (is_unnamed || !is_numeric(corner)) && labels.len() >= EVEN_RUN
        }
        None => likeness == Likeness::Strong,
    };
    let heads_names = is_unnamed || !is_numeric(corner) || !words.is_empty();
    if likeness == Likeness::Strong && heads_names && is_run(&labels) {
        return Ok(true);
    }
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
    Problem::new(format!(
        "{} is not a number, so this row is a header or has a mistake; correct it, or give --header \
         or --no-header",
        quoted(word.trim())
    ))
    .on_line(row.line)
}

/// `labels` are the numbers of `row`, in `columns`.
fn likeness(row: &Row, columns: &[usize], labels: &[f64], below: &[Row]) -> Likeness {
    if (labels.len() < 2 && labels != [0.0]) || !is_ordered(labels) {
        return Likeness::None;
    }
    let rows = below.iter().map(|row| columns.iter().map(|&column| row.cell(column)));
    let cells = rows.clone().flatten().filter(|cell| Kind::of(cell).number().is_some());
    let rows: Vec<Vec<_>> =
        rows.map(|cells| cells.filter_map(|cell| Kind::of(cell).number()).collect()).collect();
    let data = rows.concat();
    if data.is_empty() {
        return Likeness::None;
    }
    let is_mostly =
        |test: fn(&f64) -> bool| 2 * data.iter().copied().filter(test).count() > data.len();
    let others_are_ordered = 2 * rows.iter().filter(|row| is_ordered(row)).count() > rows.len();

    let is_year = |number: &f64| YEARS.contains(number) && number.fract() == 0.0;
    let are_years = labels.iter().all(is_year) && !is_mostly(is_year);

    let has_mark = |cell: &str| cell.contains(['.', ',']);
    let is_bare = !columns.iter().any(|&column| has_mark(row.cell(column)));
    let numbers_columns = is_numbering(labels) && is_bare;
    let is_pandas = numbers_columns && labels[0] == 0.0 && labels.len() > 2;
    let above_marks = cells.clone().all(has_mark);
    let above_printed = above_marks && data.len() >= PRINTED_NUMBERS;
    let may_be_pandas = is_bare && above_marks && counts_up(labels, 0.0);
    let is_mirrored = rows.iter().zip(&labels[1..]).all(|(row, label)| row.first() == Some(label));
    let above_wholes = labels.len() >= ORDERED_RUN && !others_are_ordered && !is_mirrored;
    let are_positions = (numbers_columns && above_printed)
        || (is_pandas && (above_wholes || is_mostly(|number| number.fract() != 0.0)));

    // Such as wavelengths above reflectances: past the data by more than its whole range.
    let (least, most) = data.iter().fold((data[0], data[0]), |(a, b), &c| (a.min(c), b.max(c)));
    let stands_apart = (is_even(labels) || labels.len() >= EVEN_RUN)
        && rows.len() > 2
        && labels.iter().all(|number| number - most > most - least);

    if are_years || are_positions || (stands_apart && !others_are_ordered) {
        Likeness::Strong
    } else if stands_apart
        || may_be_pandas
        || (!others_are_ordered && (is_pandas || is_run(labels)))
    {
        Likeness::Weak
    } else {
        Likeness::None
    }
}

/// Whether there are numbers, and they count up by one from `start`.
pub(super) fn counts_up(numbers: &[f64], start: f64) -> bool {
    numbers.first() == Some(&start) && numbers.array_windows().all(|[a, b]| b - a == 1.0)
}

fn is_numbering(numbers: &[f64]) -> bool {
    numbers.len() > 1 && (counts_up(numbers, 0.0) || counts_up(numbers, 1.0))
}

fn is_even(numbers: &[f64]) -> bool {
    numbers.len() > 2 && numbers.array_windows().all(|[a, b, c]| c - b == b - a)
}

/// Whether numbers that are in order are too many to be so by chance.
fn is_run(numbers: &[f64]) -> bool {
    numbers.len() >= if is_even(numbers) { EVEN_RUN } else { ORDERED_RUN }
}

fn is_ordered(numbers: &[f64]) -> bool {
    numbers.is_sorted_by(|a, b| a < b) || numbers.is_sorted_by(|a, b| a > b)
}

fn are_distinct_wholes(mut numbers: Vec<f64>) -> bool {
    numbers.sort_by(f64::total_cmp);
    !numbers.is_empty()
        && is_ordered(&numbers)
        && numbers.iter().all(|number| number.fract() == 0.0)
}
