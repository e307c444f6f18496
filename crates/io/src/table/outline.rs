//! Tells titles, a header and data apart in the first rows of a table of numbers.

use super::Row;
use super::header::commonest;
use crate::input::Kind;

/// The row that is either the header or the first row of data.
pub(crate) struct FirstRow<'r, 'a> {
    pub row: &'r Row<'a>,
    /// The sampled rows after it.
    pub below: &'r [Row<'a>],
    /// Whether each column is mostly numbers.
    pub numeric: &'r [bool],
    /// Whether it has more words than numbers in those columns.
    pub wordy: bool,
}

/// What most rows of a sample look like.
pub(super) struct Outline<'r, 'a> {
    rows: &'r [Row<'a>],
    /// The usual number of cells.
    pub width: usize,
    /// The number of cells up to the last that the data fills.
    pub extent: usize,
    /// The number of columns that the data fills.
    used: usize,
    numeric: Vec<bool>,
}

impl<'r, 'a> Outline<'r, 'a> {
    /// `rows` is not empty.
    pub fn new(rows: &'r [Row<'a>]) -> Self {
        let has_number = |row: &Row| row.numbers().next().is_some();
        let first_number = rows.iter().position(has_number);
        let width =
            commonest(&rows[first_number.unwrap_or(0).saturating_sub(1)..], |row| row.width).0;
        let data = rows[first_number.unwrap_or(1)..].iter();
        // For each column that is filled, its numbers less its texts.
        let mut balances = vec![None; width];
        for row in
            data.filter(|row| row.width >= width && (first_number.is_none() || has_number(row)))
        {
            for (column, kind) in row.kinds().take_while(|&(column, _)| column < width) {
                *balances[column].get_or_insert(0) += match kind {
                    Kind::Number(_) => 1,
                    Kind::Missing => 0,
                    Kind::Text => -1,
                };
            }
        }
        Self {
            rows,
            width,
            extent: balances.iter().rposition(Option::is_some).map_or(0, |last| last + 1),
            used: balances.iter().flatten().count(),
            numeric: balances.iter().map(|balance| balance.unwrap_or(0) >= 0).collect(),
        }
    }

    /// The position of the row that is the header or the first row of data, and that row.
    pub fn first_row(&self) -> (usize, FirstRow<'_, 'a>) {
        let header = self.wordy_header();
        let index = header.unwrap_or_else(|| {
            let first =
                self.rows.iter().position(|row| self.tally(row).0 > 0 && !self.is_prose(row));
            let is_full = |row: &Row| row.width == self.width && self.spans(row);
            let first = first.or_else(|| self.rows.iter().position(is_full));
            self.climb(first.unwrap_or(0), |row| self.spans(row))
        });
        let (row, below) = (&self.rows[index], &self.rows[index + 1..]);
        (index, FirstRow { row, below, numeric: &self.numeric, wordy: header.is_some() })
    }

    /// The position of the first of the rows above `index` that could be data and are `wanted`.
    pub fn climb(&self, index: usize, wanted: impl Fn(&Row) -> bool) -> usize {
        let could_be_data = |row: &Row| row.width == self.width && self.tally(row).1 == 0;
        let above = self.rows[..index].iter().rev();
        index - above.take_while(|row| could_be_data(row) && wanted(row)).count()
    }

    /// The fullest row of words above the data, from the last block of lines that has one.
    fn wordy_header(&self) -> Option<usize> {
        let is_data = |row: &Row| matches!(self.tally(row), (1.., 0)) && !self.is_prose(row);
        let above = self.rows.iter().take_while(|row| !is_data(row));
        let (mut best, mut parted) = (None::<usize>, false);
        for (index, row) in above.enumerate() {
            parted |= index > 0 && row.line > self.rows[index - 1].line + 1;
            let (numbers, words) = self.tally(row);
            let fits = row.extent() <= self.width && row.width + 1 >= self.width;
            // One word below a header is a mistake in the data, and not a better header.
            let displaces = |best: usize| {
                (words > 1 || self.used == 1)
                    && row.cells.len() + usize::from(parted) > self.rows[best].cells.len()
            };
            if words > numbers && fits && self.spans(row) && best.is_none_or(displaces) {
                (best, parted) = (Some(index), false);
            }
        }
        best
    }

    /// Whether a row reaches across the table, as titles do not.
    fn spans(&self, row: &Row) -> bool {
        let filled = row.cells.len();
        2 * filled > self.used
            || row.extent() >= self.extent
            || (filled == row.width && filled + 1 == self.width)
    }

    /// Whether a row has text and not the shape of the data, as "Exported,2024" above a table.
    fn is_prose(&self, row: &Row) -> bool {
        let is_short = self.tally(row).1 > 0 && 2 * row.extent() <= self.extent;
        let opens_with_text = Kind::of(row.cell(0)) == Kind::Text;
        opens_with_text && (row.width != self.width || is_short)
    }

    /// How many numbers and words a row has in the columns of numbers.
    fn tally(&self, row: &Row) -> (usize, usize) {
        let cells = row.kinds().filter(|&(column, _)| self.numeric.get(column) != Some(&false));
        cells.fold((0, 0), |(numbers, words), (_, kind)| {
            (
                numbers + usize::from(kind.number().is_some()),
                words + usize::from(kind == Kind::Text),
            )
        })
    }
}
