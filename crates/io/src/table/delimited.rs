//! CSV and its kin. The `csv` crate accepts any quoting, so that one stray quote silently swallows
//! the rows after it; this reader reports it.

use std::borrow::Cow;
use std::cmp::Reverse;

use memchr::{memchr, memchr_iter, memchr2, memchr3};

use super::header::commonest;
use super::{Field, Header, Row};
use crate::error::{Outcome, refuse};
use crate::input::lines;

pub(crate) const DELIMITERS: [char; 4] = [',', ';', '\t', '|'];

/// As a delimiter it splits no line, which suits a table of one column.
const NO_DELIMITER: u8 = b'\n';

/// The header that has `field`, and all the rows, from the first title on.
pub(crate) fn open_delimited<'a>(
    text: &'a str,
    preferred: char,
    field: Field,
) -> Outcome<(Header<'a>, impl Iterator<Item = Outcome<Row<'a>>> + use<'a>)> {
    let plain_tabs = is_plain_tabs(text);
    let rows = |delimiter| Rows {
        rest: text,
        line: 1,
        delimiter,
        plain: delimiter == b'\t' && plain_tabs,
    };
    let rows = match lines(text).next().unwrap_or_default().trim_matches('"').as_bytes() {
        [b's' | b'S', b'e' | b'E', b'p' | b'P', b'=', delimiter, ..] if delimiter.is_ascii() => {
            let mut rows = rows(*delimiter);
            rows.next();
            rows
        }
        _ => {
            let delimiters = std::iter::once(preferred).chain(DELIMITERS).map(|c| c as u8);
            let best = delimiters.map(rows).min_by_key(|rows| Reverse(fitness(rows, field)));
            best.filter(|rows| fitness(rows, field).splits).unwrap_or(rows(NO_DELIMITER))
        }
    };
    let (sample, broken) = rows.sample();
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

fn fitness(rows: &Rows, field: Field) -> Fitness {
    let (sample, _) = rows.sample();
    let (width, share) = commonest(&sample, |row| row.width);
    let named = Header::find(&sample, field).ok().filter(|header| header.named);
    let splits = named.as_ref().map_or(width > 1 && share > 0.5, |header| header.row.width > 1);
    Fitness { finds_name: named.is_some(), splits, percent_alike: (share * 100.0) as u32 }
}

#[derive(Clone)]
struct Rows<'a> {
    rest: &'a str,
    line: usize,
    delimiter: u8,
    /// No cell holds a delimiter or a line break.
    plain: bool,
}

impl<'a> Iterator for Rows<'a> {
    type Item = Outcome<Row<'a>>;

    fn next(&mut self) -> Option<Self::Item> {
        (!self.rest.is_empty()).then(|| self.row().inspect_err(|_| self.rest = ""))
    }
}

impl<'a> Rows<'a> {
    /// The rows among which the header is looked for, and what cut them short.
    fn sample(&self) -> (Vec<Row<'a>>, Outcome<()>) {
        let mut sample = Vec::new();
        let mut rows = self.clone().take(Header::SEARCHED_ROWS);
        let outcome = rows.try_for_each(|row| row.map(|row| sample.push(row)));
        (sample, outcome)
    }

    fn row(&mut self) -> Outcome<Row<'a>> {
        let mut row = Row { line: self.line, ..Row::default() };
        let start = self.rest.trim_start_matches(' ');
        let mut more = !start.is_empty() && !start.starts_with(['\n', '\r']);
        if !more {
            self.rest = start;
        }
        while more {
            let cell = match self.quoted_cell()? {
                Some(cell) => cell,
                None => self.take_to_cell_end().into(),
            };
            row.push(row.width, cell);
            more = self.delimiter != NO_DELIMITER
                && self.rest.as_bytes().starts_with(&[self.delimiter]);
            self.rest = &self.rest[usize::from(more)..];
        }
        let ending = if self.rest.starts_with("\r\n") { 2 } else { self.rest.len().min(1) };
        self.rest = &self.rest[ending..];
        self.line += 1;
        Ok(row)
    }

    fn take_to_cell_end(&mut self) -> &'a str {
        let end = memchr3(self.delimiter, b'\n', b'\r', self.rest.as_bytes());
        let cell;
        (cell, self.rest) = self.rest.split_at(end.unwrap_or(self.rest.len()));
        cell
    }

    /// The next cell if it is in quotes. One that only starts with a quotation is not.
    fn quoted_cell(&mut self) -> Outcome<Option<Cow<'a, str>>> {
        let Some(inside) = self.rest.trim_start_matches(' ').strip_prefix('"') else {
            return Ok(None);
        };
        let reach = if self.plain { memchr3(b'\t', b'\n', b'\r', inside.as_bytes()) } else { None };
        if let Some(end) = closing_quote(&inside.as_bytes()[..reach.unwrap_or(inside.len())]) {
            let (cell, mut after) = (&inside[..end], Self { rest: &inside[end + 1..], ..*self });
            if after.take_to_cell_end().trim_start().is_empty() {
                self.rest = after.rest;
                // With its closing quote the cell has a last line, even an empty one.
                self.line += lines(&inside[..=end]).count() - 1;
                let escapes = cell.contains('"');
                return Ok(Some(if escapes {
                    cell.replace("\"\"", "\"").into()
                } else {
                    cell.into()
                }));
            } else if memchr2(b'\n', b'\r', cell.as_bytes()).is_none() {
                return Ok(None);
            }
        } else if self.plain {
            return Ok(None);
        }
        refuse!(self.line =>
            "a quote opens a cell here and is never closed; close it, and write a quote inside the \
             cell as \"\""
        )
    }
}

fn closing_quote(bytes: &[u8]) -> Option<usize> {
    let mut position = 0;
    loop {
        position += memchr(b'"', &bytes[position..])?;
        if bytes.get(position + 1) != Some(&b'"') {
            return Some(position);
        }
        position += 2;
    }
}
