//! The delimiter and header of a table that has a named column of text.

use std::cmp::Reverse;

use memchr::memchr_iter;

use super::cursor::NO_DELIMITER;
use super::header::commonest;
use super::{Cursor, Field, Header, Row};
use crate::error::Outcome;
use crate::input::lines;

pub(crate) const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

/// The header that has `field`, and all the rows, from the first title on.
pub(crate) fn open_delimited<'a>(
    text: &'a str,
    preferred: char,
    field: Field,
) -> Outcome<(Header<'a>, impl Iterator<Item = Outcome<Row<'a>>> + use<'a>)> {
    let plain_tabs = is_plain_tabs(text);
    let rows = |delimiter| Cursor {
        plain: delimiter == b'\t' && plain_tabs,
        ..Cursor::new(text, delimiter)
    };
    let rows = match Cursor::declared(text) {
        Some(declared) => Cursor { plain: rows(declared.delimiter).plain, ..declared },
        None => {
            let delimiters = std::iter::once(preferred).chain(DELIMITERS).map(|c| c as u8);
            let best = delimiters.map(rows).min_by_key(|rows| Reverse(fitness(rows, field)));
            best.filter(|rows| fitness(rows, field).splits).unwrap_or(rows(NO_DELIMITER))
        }
    };
    let (sample, broken) = sample(&rows);
    let header = Header::find(&sample, field).or_else(|missing| broken.and(Err(missing)))?;
    Ok((header, rows))
}

/// Whether every line from the header on has the same number of tabs. Each line is then a row and each
/// tab a border, whatever quotation marks the text has: tab-separated files are often written so.
fn is_plain_tabs(text: &str) -> bool {
    let filled = lines(text).filter(|line| !line.trim().is_empty());
    let tabs = filled.map(|line| memchr_iter(b'\t', line.as_bytes()).count());
    let mut tabs =
        tabs.enumerate().skip_while(|&(line, tabs)| tabs == 0 && line < Header::SEARCHED_ROWS);
    tabs.next().is_some_and(|(_, first)| first > 0 && tabs.all(|(_, tabs)| tabs == first))
}

/// How well a delimiter explains a file, most telling first. Prose is full of commas and
/// semicolons, so the header says more than the rows do.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fitness {
    finds_name: bool,
    splits: bool,
    percent_alike: u32,
}

fn fitness(rows: &Cursor, field: Field) -> Fitness {
    let (sample, _) = sample(rows);
    let (width, share) = commonest(&sample, |row| row.width);
    let named = Header::find(&sample, field).ok().filter(|header| header.named);
    let splits = named.as_ref().map_or(width > 1 && share > 0.5, |header| header.row.width > 1);
    Fitness { finds_name: named.is_some(), splits, percent_alike: (share * 100.0) as u32 }
}

/// The rows among which the header is looked for, and what cut them short.
fn sample<'a>(rows: &Cursor<'a>) -> (Vec<Row<'a>>, Outcome<()>) {
    let mut sample = Vec::new();
    let mut rows = rows.clone().take(Header::SEARCHED_ROWS);
    let outcome = rows.try_for_each(|row| row.map(|row| sample.push(row)));
    (sample, outcome)
}
