//! Reads the rows of a [`Grid`] in parallel.

use rayon::prelude::*;

use super::cursor::BLANKS;
use super::{Cursor, Grid};
use crate::error::{Outcome, Problem, counted, refuse};
use crate::input::pieces;

/// How many pieces are parsed while the ones before them are merged.
const BATCH_PIECES: usize = 32;

/// The line on which each row starts.
#[derive(Clone, Debug, Default)]
pub(crate) struct LineMap {
    /// The row and line of each row that is not on the line after the one before it.
    jumps: Vec<(usize, usize)>,
    rows: usize,
}

impl LineMap {
    pub fn rows(&self) -> usize {
        self.rows
    }

    pub fn line(&self, row: usize) -> usize {
        let jumps = &self.jumps[..self.jumps.partition_point(|&(first, _)| first <= row)];
        jumps.last().map_or(0, |&(first, line)| line + row - first)
    }

    #[inline]
    fn push(&mut self, line: usize) {
        if self.jumps.last().is_none_or(|&(first, start)| start + self.rows - first != line) {
            self.jumps.push((self.rows, line));
        }
        self.rows += 1;
    }

    fn append(&mut self, later: &Self, first_line: usize) {
        let jumps = later.jumps.iter().map(|&(row, line)| (self.rows + row, first_line + line));
        self.jumps.extend(jumps);
        self.rows += later.rows;
    }
}

/// What became of some lines.
#[derive(Default)]
struct Account {
    rows: LineMap,
    empty: LineMap,
    comments: LineMap,
}

/// The rows that start in one piece of the text. Lines count from 0 at its start.
struct Parsed<'a, Data> {
    data: Data,
    account: Account,
    /// Past the piece, if its last row has a line break in quotes.
    end: Cursor<'a>,
}

impl<'a> Grid<'a> {
    /// At least the number of rows, unless lines end in CR alone.
    pub fn most_rows(&self) -> usize {
        let bytes = self.body.rest.as_bytes();
        memchr::memchr_iter(b'\n', bytes).count().min(bytes.len() / self.required.max(1)) + 1
    }

    /// Reads every row. `read_cell` must read the cell of the given column into a `Data`, each of
    /// which holds a run of rows and is handed to `merge` in order.
    pub fn parse<Data: Default + Send>(
        &self,
        keep_empty_rows: bool,
        notes: &mut Vec<String>,
        read_cell: impl Fn(&mut Data, usize, &mut Cursor<'a>) -> Outcome<()> + Sync,
        mut merge: impl FnMut(Data) + Send,
    ) -> Outcome<LineMap> {
        let text = self.body.rest;
        let parse = |start, end| self.parse_piece(start..end, keep_empty_rows, &read_cell);
        let span = |piece: &str| {
            let start = piece.as_ptr().addr() - text.as_ptr().addr();
            (start, start + piece.len())
        };
        let spans: Vec<_> = pieces(text).into_iter().map(span).collect();
        let (mut all, mut position, mut line) = (Account::default(), 0, self.body.line);
        let mut absorb = |batch: Vec<(_, Outcome<Parsed<Data>>)>| -> Outcome<()> {
            for ((start, end), parsed) in batch {
                // A piece that began inside quotes was misread.
                let parsed = if start == position { parsed } else { parse(position, end) };
                let shift = |problem: Problem| Problem {
                    line: problem.line.map(|own| line + own),
                    ..problem
                };
                let Parsed { data, account, end } = parsed.map_err(shift)?;
                all.rows.append(&account.rows, line);
                all.empty.append(&account.empty, line);
                all.comments.append(&account.comments, line);
                (position, line) = (text.len() - end.rest.len(), line + end.line);
                merge(data);
            }
            Ok(())
        };
        let mut ready = Vec::new();
        for batch in spans.chunks(BATCH_PIECES) {
            let parse_batch =
                || batch.par_iter().map(|&span| (span, parse(span.0, span.1))).collect();
            let absorbed;
            (ready, absorbed) = rayon::join(parse_batch, || absorb(ready));
            absorbed?;
        }
        absorb(ready)?;
        let fate = if keep_empty_rows {
            "with too few cells and none filled"
        } else {
            "with no cell filled"
        };
        for (lines, noun, kind) in
            [(all.empty, "row", fate), (all.comments, "comment", "among the rows")]
        {
            if lines.rows > 0 {
                let (count, first) = (counted(lines.rows, noun), lines.line(0));
                notes.push(format!("skipped {count} {kind}, starting at line {first}"));
            }
        }
        if all.rows.rows == 0 {
            refuse!("it has a header, but no rows below it");
        }
        Ok(all.rows)
    }

    fn parse_piece<Data: Default>(
        &self,
        span: std::ops::Range<usize>,
        keep_empty_rows: bool,
        read_cell: &impl Fn(&mut Data, usize, &mut Cursor<'a>) -> Outcome<()>,
    ) -> Outcome<Parsed<'a, Data>> {
        let text = self.body.rest;
        let mut cursor = Cursor { rest: &text[span.start..], line: 0, ..self.body };
        let (mut data, mut account) = (Data::default(), Account::default());
        while cursor.rest.len() > text.len() - span.end {
            let line = cursor.line;
            let mut read_cell =
                |column, cursor: &mut Cursor<'a>| read_cell(&mut data, column, cursor);
            match empty_cells(&cursor) {
                None if cursor.at_comment() => account.comments.push(line),
                None => {
                    let start = cursor.clone();
                    self.read_row(&mut cursor, read_cell)
                        .map_err(|problem| self.explain(start, problem))?;
                    account.rows.push(line);
                }
                Some(0) if self.width > 1 => {}
                Some(cells) if keep_empty_rows && cells.max(1) >= self.required => {
                    (0..self.width)
                        .try_for_each(|column| read_cell(column, &mut self.no_cell()))?;
                    account.rows.push(line);
                }
                Some(_) => account.empty.push(line),
            }
            cursor.skip_line();
        }
        Ok(Parsed { data, account, end: cursor })
    }

    #[inline(always)]
    fn read_row(
        &self,
        cursor: &mut Cursor<'a>,
        mut read_cell: impl FnMut(usize, &mut Cursor<'a>) -> Outcome<()>,
    ) -> Outcome<()> {
        let (mut more, mut spare) = (cursor.start_row(), self.no_cell());
        for column in 0..self.width {
            if !more && column < self.required {
                refuse!("this row is too short");
            }
            read_cell(column, if more { cursor } else { &mut spare })?;
            more = more && cursor.next_cell();
        }
        while more {
            if !cursor.cell()?.trim().is_empty() {
                refuse!("this row is too long");
            }
            more = cursor.next_cell();
        }
        Ok(())
    }

    fn no_cell(&self) -> Cursor<'a> {
        Cursor { rest: "", ..self.body }
    }

    /// A row's problem, on its line. A wrong number of cells explains whatever else is wrong.
    #[cold]
    fn explain(&self, mut start: Cursor<'a>, problem: Problem) -> Problem {
        let line = start.line;
        match start.row() {
            Ok(row) if row.width < self.required || row.extent() > self.width => {
                let advice = match self.body.delimiter {
                    _ if row.width > self.width => {
                        "put quotes around a cell that holds the delimiter"
                    }
                    BLANKS => "write NA for a missing value",
                    _ => "leave a missing value's cell empty, but keep its delimiter",
                };
                let (found, Self { width, reference, .. }) = (counted(row.width, "cell"), self);
                Problem::new(format!(
                    "this row has {found}, but line {reference} has {width}; {advice}"
                ))
                .on_line(line)
            }
            Ok(_) => problem.on_line(line),
            Err(broken) => broken,
        }
    }
}

/// The number of cells on this line, if none is filled. A blank line has none.
#[inline]
fn empty_cells(cursor: &Cursor) -> Option<usize> {
    let (mut bytes, mut cells) = (cursor.rest.as_bytes(), 0);
    loop {
        bytes = match bytes {
            [] | [b'\n' | b'\r', ..] => return Some(cells),
            [b'"', b'"', rest @ ..] => {
                cells = cells.max(1);
                rest
            }
            [byte, rest @ ..] if *byte == cursor.delimiter && *byte != BLANKS => {
                cells = cells.max(1) + 1;
                rest
            }
            [b' ' | b'\t', rest @ ..] => rest,
            _ => return None,
        }
    }
}
