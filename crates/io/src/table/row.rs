use std::borrow::Cow;

use crate::input::Kind;

/// One row of a table.
#[derive(Clone, Default)]
pub(crate) struct Row<'a> {
    /// The line on which it starts.
    pub line: usize,
    /// Its number of cells, blank or not. A blank line has none.
    pub width: usize,
    /// The cells that are not blank, with their columns from 0.
    pub cells: Vec<(usize, Cow<'a, str>)>,
}

impl<'a> Row<'a> {
    pub fn push(&mut self, column: usize, cell: Cow<'a, str>) {
        self.width = self.width.max(column + 1);
        if !cell.trim_start().is_empty() {
            self.cells.push((column, cell));
        }
    }

    pub fn into_owned(self) -> Row<'static> {
        let cells = self.cells.into_iter().map(|(column, cell)| (column, cell.into_owned().into()));
        Row { line: self.line, width: self.width, cells: cells.collect() }
    }

    /// The text in a column, which may be empty.
    pub fn cell(&self, column: usize) -> &str {
        let found = self.cells.binary_search_by_key(&column, |(own, _)| *own);
        found.map_or("", |index| &self.cells[index].1)
    }

    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.cells.iter().map(|(column, cell)| (*column, cell.as_ref()))
    }

    /// What each cell that is not blank holds.
    pub fn kinds(&self) -> impl Iterator<Item = (usize, Kind)> + Clone {
        self.filled().map(|(column, cell)| (column, Kind::of(cell)))
    }

    /// The cells that are numbers.
    pub fn numbers(&self) -> impl Iterator<Item = (usize, f64)> + Clone {
        self.kinds().filter_map(|(column, kind)| Some((column, kind.number()?)))
    }

    /// The number of cells up to the last that is not blank.
    pub fn extent(&self) -> usize {
        self.cells.last().map_or(0, |(column, _)| column + 1)
    }
}
