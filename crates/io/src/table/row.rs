use std::borrow::Cow;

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

    /// The text in a column, which may be empty.
    pub fn cell(&self, column: usize) -> &str {
        self.filled().find(|&(own, _)| own == column).map_or("", |(_, cell)| cell)
    }

    pub fn filled(&self) -> impl Iterator<Item = (usize, &str)> + Clone {
        self.cells.iter().map(|(column, cell)| (*column, cell.as_ref()))
    }

    /// The number of cells up to the last that is not blank.
    pub fn extent(&self) -> usize {
        self.cells.last().map_or(0, |(column, _)| column + 1)
    }
}
