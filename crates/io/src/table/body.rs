//! Reads the rows of a [`Grid`] in parallel.

use std::borrow::Cow;

use rayon::prelude::*;

use super::cursor::BLANKS;
use super::tally::Account;
use super::{Cursor, Grid, LineMap, Tally};
use crate::error::{Outcome, Problem, counted, refuse};
use crate::input::pieces;

/// How many pieces are parsed while the ones before them are merged.
const BATCH_PIECES: usize = 32;

/// The rows that start in one piece of the text. Lines count from 0 at its start.
struct Parsed<'a, Data> {
    data: Data,
    account: Account,
    /// Past the piece, if its last row has a line break in quotes.
    end: Cursor<'a>,
}

impl Grid<'_> {
    /// Hands `read` the text of the rows, block after block, until it returns `false`.
    pub(super) fn for_each_block(
        &self,
        notes: &mut Vec<String>,
        mut read: impl FnMut(&str) -> Outcome<bool> + Send,
    ) -> Outcome<()> {
        let (mut blocks, mut block) = (self.text.rest()?, Cow::Borrowed(self.body.rest));
        loop {
            let next = || blocks.as_mut().map_or(Ok(None), |blocks| blocks.next());
            let (next, goes_on) = rayon::join(next, || read(&block));
            // Damaged compression explains a row of nonsense, so it is reported first.
            match (next?, goes_on?) {
                (Some(next), true) => block = next.noted(notes).into(),
                _ => return Ok(()),
            }
        }
    }

    /// Reads every row. Each `Data` holds a run of rows, and is handed to `merge` in order. Notes are
    /// added only on success.
    ///
    /// `read_cells` reads cells from that of the given column on, and returns how many: at least one,
    /// and none past the table's width. It leaves the cursor at the end of the last.
    pub fn parse<Data: Default + Send>(
        &self,
        keep_empty_rows: bool,
        notes: &mut Vec<String>,
        read_cells: impl Fn(&mut Data, usize, &mut Cursor) -> Outcome<usize> + Sync,
        mut merge: impl FnMut(Data) -> Outcome<()> + Send,
    ) -> Outcome<LineMap> {
        let (mut tally, mut ready) = (self.tally_rows(keep_empty_rows), Vec::new());
        let mut own_notes = Vec::new();
        self.for_each_block(&mut own_notes, |text| {
            let parse =
                |start, end| self.parse_piece(text, start..end, keep_empty_rows, &read_cells);
            let start_of = |piece: &str| piece.as_ptr().addr() - text.as_ptr().addr();
            let mut position = 0;
            for batch in pieces(text).chunks(BATCH_PIECES) {
                let spans =
                    batch.par_iter().map(|piece| (start_of(piece), start_of(piece) + piece.len()));
                let (parsed, merged): (Vec<_>, _) = rayon::join(
                    || spans.map(|(start, end)| (start, end, parse(start, end))).collect(),
                    || ready.drain(..).try_for_each(&mut merge),
                );
                merged?;
                for (start, end, parsed) in parsed {
                    // A piece that began inside quotes was misread.
                    let parsed = if start == position { parsed } else { parse(position, end) };
                    let Parsed { data, account, end } = parsed.map_err(|own| shift(own, &tally))?;
                    tally.append(&account, end.line);
                    position = text.len() - end.rest.len();
                    ready.push(data);
                }
            }
            Ok(true)
        })?;
        ready.into_iter().try_for_each(merge)?;
        tally.close(&mut own_notes)?;
        notes.append(&mut own_notes);
        Ok(tally.take_rows())
    }

    /// The account of the table before its first row.
    pub fn tally_rows(&self, keep_empty_rows: bool) -> Tally {
        Tally::new(self.body.line, keep_empty_rows)
    }

    /// Reads one line as [`parse`](Self::parse) would.
    pub fn parse_line<Data: Default>(
        &self,
        line: &str,
        tally: &mut Tally,
        read_cells: impl Fn(&mut Data, usize, &mut Cursor) -> Outcome<usize>,
    ) -> Outcome<Data> {
        let parsed = self.parse_piece(line, 0..line.len(), false, &read_cells);
        let Parsed { data, account, .. } = parsed.map_err(|own| shift(own, tally))?;
        tally.append(&account, 1);
        Ok(data)
    }

    fn parse_piece<'a, Data: Default>(
        &self,
        text: &'a str,
        span: std::ops::Range<usize>,
        keep_empty_rows: bool,
        read_cells: &impl Fn(&mut Data, usize, &mut Cursor) -> Outcome<usize>,
    ) -> Outcome<Parsed<'a, Data>> {
        let mut cursor = Cursor { rest: &text[span.start..], line: 0, ..self.body };
        let (mut data, mut account) = (Data::default(), Account::default());
        while cursor.rest.len() > text.len() - span.end {
            let line = cursor.line;
            let read_cells = |column, cursor: &mut Cursor| read_cells(&mut data, column, cursor);
            match empty_cells(&cursor) {
                None if cursor.at_comment() => account.comments.push(line),
                None => {
                    let start = cursor.clone();
                    self.read_row(&mut cursor, self.required, read_cells)
                        .map_err(|problem| self.explain(start, problem))?;
                    account.rows.push(line);
                }
                Some(0) if self.width > 1 => {}
                Some(cells) if keep_empty_rows && cells.max(1) >= self.required => {
                    self.read_row(&mut self.no_cell(), 0, read_cells)?;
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
        cursor: &mut Cursor,
        required: usize,
        mut read_cells: impl FnMut(usize, &mut Cursor) -> Outcome<usize>,
    ) -> Outcome<()> {
        let (mut more, mut column, mut spare) = (cursor.start_row(), 0, self.no_cell());
        while column < self.width {
            if !more && column < required {
                refuse!("this row is too short");
            }
            column += read_cells(column, if more { cursor } else { &mut spare })?;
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

    fn no_cell(&self) -> Cursor<'static> {
        Cursor { rest: "", ..self.body }
    }

    /// A row's problem, on its line. A wrong number of cells explains whatever else is wrong.
    #[cold]
    fn explain(&self, mut start: Cursor, problem: Problem) -> Problem {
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

/// A problem in a piece, on its line of the table.
fn shift(problem: Problem, tally: &Tally) -> Problem {
    Problem { line: problem.line.map(|own| tally.line() + own), ..problem }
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
