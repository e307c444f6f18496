//! Sequences spelled out in lines of text.

use rustc_hash::FxHashSet;

use super::SequenceFile;
use super::file::is_whole;
use crate::error::{Outcome, counted, refuse};
use crate::input::{Decimal, lines};

/// How lines of text are cut into symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Split {
    /// A line is a sequence, and each character but a blank is a symbol.
    Letters,
    /// A line is a sequence of words, with blanks, commas or semicolons between them.
    Words,
    /// A line is a symbol, and the file is one sequence.
    Lines,
}

const SEPARATORS: [char; 2] = [',', ';'];

/// A `tabular` file is named as a table, so its first line may be a header.
pub(super) fn read(
    text: &str,
    mut split: Option<Split>,
    tabular: bool,
    notes: &mut Vec<String>,
) -> Outcome<SequenceFile> {
    let (mut numbers, mut rows): (Vec<usize>, Vec<&str>) = content(text).unzip();
    let comments = lines(text).filter(|line| is_comment(line.trim())).count();
    if rows.is_empty() {
        refuse!("it holds no sequences");
    } else if comments > 0 {
        notes.push(format!("skipped {} starting with \"# \"", counted(comments, "line")));
    }
    if tabular && matches!(split, None | Some(Split::Lines)) && heads_a_column(&rows)? {
        let (line, header) = (numbers.remove(0), rows.remove(0));
        notes.push(format!(
            "line {line}, {header:?}, was taken for a header; if it is a symbol, give --format lines --symbols lines"
        ));
        split = Some(Split::Lines);
    }
    let file = match split.unwrap_or_else(|| implied_split(&rows, notes)) {
        Split::Letters => {
            let letters = rows.iter().map(|row| row.chars().filter(|c| !c.is_whitespace()));
            SequenceFile::new(letters, String::from)
        }
        Split::Words => {
            let delimited = is_delimited(&rows);
            SequenceFile::new(rows.iter().map(|row| words(row, delimited)), spell)
        }
        Split::Lines => {
            if is_lone(&rows) {
                notes.push(format!(
                    "{:?} occurs only on line {}; if it is a header, remove it",
                    rows[0], numbers[0]
                ));
            }
            numbers.truncate(1);
            SequenceFile::new(std::iter::once(rows.iter().copied()), spell)
        }
    };
    Ok(SequenceFile { lines: Some(numbers), ..file })
}

/// The numbered lines that hold a symbol, without their padding.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let is_empty = |line: &str| line.chars().all(|c| SEPARATORS.contains(&c) || c.is_whitespace());
    let numbered = (1..).zip(lines(text.trim_end_matches('\u{1a}')).map(str::trim));
    numbered.filter(move |(_, line)| !is_empty(line) && !is_comment(line))
}

fn is_comment(line: &str) -> bool {
    line.starts_with("# ")
}

/// Whether the first row names one column of symbols. Names are not numbers, differ, and do not occur below.
/// A header above nothing, or above several columns, is refused.
fn heads_a_column(rows: &[&str]) -> Outcome<bool> {
    fn cells(row: &str) -> impl Iterator<Item = &str> {
        row.split([',', ';', '\t']).map(str::trim).filter(|cell| !cell.is_empty())
    }
    let (names, below) = (FxHashSet::from_iter(cells(rows[0])), &rows[1..]);
    if names.len() < cells(rows[0]).count()
        || names.iter().any(|name| Decimal::Plain.number(name).is_some())
        || below.iter().flat_map(|row| cells(row)).any(|cell| names.contains(cell))
    {
        return Ok(false);
    } else if below.is_empty() {
        refuse!("it has a header but no rows; if that line is a sequence, give --format lines");
    } else if names.len() > 1 {
        refuse!(
            "it has a header above {} columns of symbols; keep only the column to model, or, if each line is a \
             sequence, remove the header or give --format lines",
            names.len()
        );
    }
    let is_column = below.iter().all(|row| !row.contains(SEPARATORS) && !row.contains('\t'));
    Ok(is_column && 2 * FxHashSet::from_iter(below).len() <= below.len())
}

/// Whether the first row never returns, though the others are few and come many times.
fn is_lone(rows: &[&str]) -> bool {
    let others = FxHashSet::from_iter(&rows[1..]);
    !others.contains(&rows[0]) && !others.is_empty() && others.len().pow(2) < rows.len()
}

fn implied_split(rows: &[&str], notes: &mut Vec<String>) -> Split {
    if rows.iter().any(|row| row.contains(char::is_whitespace) || row.contains(SEPARATORS)) {
        return Split::Words;
    } else if rows.len() == 1 {
        return Split::Letters;
    } else if rows.iter().all(|row| row.chars().nth(1).is_none()) {
        return Split::Lines;
    }
    // A column of symbols repeats itself. Short sequences may do so too, hence the notes.
    let is_number = |row: &&str| {
        let padded =
            row.len() > 1 && row.bytes().all(|byte| byte.is_ascii_digit()) && row.starts_with('0');
        !padded && Decimal::Plain.number(row).is_some_and(is_whole)
    };
    let distinct = FxHashSet::from_iter(rows).len();
    if distinct < rows.len() && rows.iter().all(is_number) {
        notes.push(
            "each line was taken for one symbol; if it is a sequence of digits, give --symbols letters"
                .into(),
        );
        return Split::Lines;
    } else if 2 * distinct < rows.len() {
        notes.push(
            "each line was taken for a sequence of letters; if it is one symbol, give --symbols lines"
                .into(),
        );
    }
    Split::Letters
}

/// Whether commas or semicolons separate the words, and are not the punctuation of prose.
fn is_delimited(rows: &[&str]) -> bool {
    let count = |delimited| rows.iter().map(|row| words(row, delimited).count()).sum::<usize>();
    rows.iter().any(|row| row.contains(SEPARATORS)) && 2 * count(true) > count(false)
}

fn words(row: &str, delimited: bool) -> impl Iterator<Item = &str> {
    let between =
        move |c: char| if delimited { SEPARATORS.contains(&c) } else { c.is_whitespace() };
    row.split(between).map(str::trim).filter(|word| !word.is_empty())
}

/// A symbol without a spreadsheet's quotes, and `1` for the `1.0e+00` of `numpy.savetxt`.
fn spell(word: &str) -> String {
    let inner = word.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let word = inner.filter(|inner| !inner.is_empty()).unwrap_or(word);
    match word.parse::<f64>() {
        Ok(number) if word.contains('.') && is_whole(number) => (number as i64).to_string(),
        _ => word.into(),
    }
}

/// Whether the start of a file shows numbers that have fractions or stand below a header.
pub(super) fn is_table(start: &str) -> bool {
    // The last line may have been cut short.
    let start = start.rfind(['\n', '\r']).map_or(start, |end| &start[..end]);
    let cells = |(_, line): (usize, &'_ str)| -> Vec<Option<f64>> {
        let fields = line.split(|c: char| c.is_whitespace() || matches!(c, ';' | '|' | '"'));
        let fields = Vec::from_iter(fields.filter(|field| !field.is_empty()));
        let may_be_decimal = |field: &&str| field.matches(',').count() < 2 && !field.contains('.');
        if fields.len() > 1 && fields.iter().all(may_be_decimal) {
            return fields
                .iter()
                .map(|field| Decimal::Comma.cell(field.trim_matches(',')))
                .collect();
        }
        let parts = fields.iter().flat_map(|field| field.split(','));
        parts.filter(|part| !part.is_empty()).map(|part| Decimal::Plain.cell(part)).collect()
    };
    let rows = Vec::from_iter(content(start).map(cells));
    let Some((first, below)) = rows.split_first() else { return false };
    let is_fraction = |cell: &Option<f64>| cell.is_some_and(|number| number.fract().abs() > 0.0);
    let ends_in_number = |row: &&Vec<Option<f64>>| row.last().is_some_and(Option::is_some);
    let headed = first.iter().all(Option::is_none)
        && 2 * below.iter().filter(ends_in_number).count() > below.len();
    let with_fraction = rows.iter().filter(|row| row.iter().any(is_fraction)).count();
    headed || 4 * with_fraction > rows.len()
}
