//! Which lines of a table were rows, and which were skipped.

use crate::error::{Outcome, counted, refuse};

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
    pub(super) fn push(&mut self, line: usize) {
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
pub(super) struct Account {
    pub rows: LineMap,
    pub empty: LineMap,
    pub comments: LineMap,
}

/// The account of a table so far.
pub(crate) struct Tally {
    line: usize,
    rows: LineMap,
    has_rows: bool,
    /// The number and first line of the empty rows, and of the comments.
    skipped: [(usize, usize); 2],
    keep_empty_rows: bool,
}

impl Tally {
    pub(super) fn new(line: usize, keep_empty_rows: bool) -> Self {
        Self {
            line,
            rows: LineMap::default(),
            has_rows: false,
            skipped: [(0, 0); 2],
            keep_empty_rows,
        }
    }

    /// The number of the next line.
    pub fn line(&self) -> usize {
        self.line
    }

    /// Takes in the account of the next `lines` lines, which counts them from 0.
    pub(super) fn append(&mut self, account: &Account, lines: usize) {
        self.rows.append(&account.rows, self.line);
        self.has_rows |= account.rows.rows > 0;
        for ((count, first), more) in
            self.skipped.iter_mut().zip([&account.empty, &account.comments])
        {
            if *count == 0 {
                *first = self.line + more.line(0);
            }
            *count += more.rows;
        }
        self.line += lines;
    }

    /// The lines of the rows since the last call.
    pub fn take_rows(&mut self) -> LineMap {
        std::mem::take(&mut self.rows)
    }

    /// Refuses a table without rows, and tells what was skipped.
    pub fn close(&self, notes: &mut Vec<String>) -> Outcome<()> {
        if !self.has_rows {
            refuse!("it has a header, but no rows below it");
        }
        let fate = if self.keep_empty_rows {
            "with too few cells and none filled"
        } else {
            "with no cell filled"
        };
        let kinds = [("row", fate), ("comment", "among the rows")];
        for (&(count, first), (noun, kind)) in self.skipped.iter().zip(kinds) {
            if count > 0 {
                let count = counted(count, noun);
                notes.push(format!("skipped {count} {kind}, starting at line {first}"));
            }
        }
        Ok(())
    }
}
