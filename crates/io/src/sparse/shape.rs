//! The size that a file declares, and the checks of indices and counts against it.

use crate::error::{Outcome, Problem, refuse};

/// A matrix may have this many more documents, or unnamed words, than it has entries. Memory is
/// spent on each, so a header alone must not be able to ask for billions.
const SPARE_DOCUMENTS: usize = 1 << 20;
const SPARE_WORDS: usize = 1 << 22;
/// The same for the rows and columns of a matrix that is not word counts, and a tensor's slices.
pub(super) const SPARE_LINES: usize = 1 << 24;

/// The number of words that the counts must have.
#[derive(Clone, Copy)]
pub(crate) struct Width {
    pub words: usize,
    /// Who says so, for messages.
    pub owner: &'static str,
    /// Whether one word fewer will do.
    pub last_is_stray: bool,
}

impl Width {
    /// Refuses a matrix of another width.
    pub fn check(self, (documents, words): (usize, usize), transposed: bool) -> Outcome<()> {
        let Self { words: wanted, owner, last_is_stray } = self;
        if wanted == words || (last_is_stray && wanted == words + 1) {
            return Ok(());
        }
        let hint = match (wanted == documents, transposed) {
            (true, false) => "; if the documents are in columns, give --transpose",
            (true, true) => "; if the documents are in rows, drop --transpose",
            (false, _) => "",
        };
        refuse!("the counts are of {words} words, but {owner} has {wanted}{hint}")
    }
}

/// What the caller knows of a matrix.
#[derive(Clone, Copy, Default)]
pub(crate) struct Layout {
    pub width: Option<Width>,
    pub transpose: bool,
    /// Whether it holds word counts, which are finite and not negative, and whose zeros are dropped.
    pub counts: bool,
    /// Whether an entry listed twice is an error, rather than a sum.
    pub refuse_repeats: bool,
}

impl Layout {
    #[inline]
    pub(super) fn check_value(self, value: f64) -> Outcome<f64> {
        if self.counts && !(0.0..f64::INFINITY).contains(&value) {
            refuse!("the count is {value}, but counts must be finite and not negative");
        }
        Ok(value)
    }

    /// What a row and a column are called.
    pub(super) fn nouns(self) -> [&'static str; 2] {
        if self.counts { ["document", "word"] } else { ["row", "column"] }
    }
}

/// A matrix as its file declares it.
#[derive(Clone, Copy)]
pub(super) struct Shape {
    pub rows: u32,
    pub columns: u32,
    pub layout: Layout,
}

impl Shape {
    pub fn new(rows: f64, columns: f64, layout: Layout) -> Outcome<Self> {
        let size = |size| match index(size, 0, u32::MAX) {
            Some(size) => Ok(size),
            None => refuse!("{size} is no size: it must be a whole number below {}", u32::MAX),
        };
        let shape = Self { rows: size(rows)?, columns: size(columns)?, layout };
        layout.width.map(|width| width.check(shape.oriented(), layout.transpose)).transpose()?;
        Ok(shape)
    }

    /// The numbers of rows and columns in the result.
    pub fn oriented(self) -> (usize, usize) {
        let (rows, columns) = self.orient(self.rows, self.columns);
        (rows as usize, columns as usize)
    }

    /// A row and column of the file as those of the result.
    #[inline]
    pub fn orient(self, row: u32, column: u32) -> (u32, u32) {
        if self.layout.transpose { (column, row) } else { (row, column) }
    }

    /// The result's row and column for those of the file, which numbers them from `first`.
    #[inline]
    pub fn locate(self, row: f64, column: f64, first: u32) -> Outcome<(u32, u32)> {
        match (index(row, first, self.rows), index(column, first, self.columns)) {
            (Some(row), Some(column)) => Ok(self.orient(row, column)),
            (None, _) => Err(outside(self.layout, !self.layout.transpose, row, first, self.rows)),
            (_, None) => {
                Err(outside(self.layout, self.layout.transpose, column, first, self.columns))
            }
        }
    }

    /// Appends rows (`axis` 0) or columns of a file that numbers them from 0.
    pub fn extend_indices(
        self,
        indices: &mut Vec<u32>,
        axis: usize,
        numbers: &[f64],
    ) -> Outcome<()> {
        let size = [self.rows, self.columns][axis];
        // Added to 2⁵², a whole number stands in the low bits. Unlike a cast, this is done a vector at a time.
        let low_bits = |number: f64| (number + (1u64 << 52) as f64).to_bits() as u32;
        let fits = |number: f64| (f64::from(low_bits(number)) == number) & (number < size.into());
        if !numbers.iter().fold(true, |all, &number| all & fits(number)) {
            let stray = numbers.iter().copied().find(|&number| !fits(number)).unwrap_or_default();
            return Err(outside(self.layout, (axis == 0) != self.layout.transpose, stray, 0, size));
        }
        indices.extend(numbers.iter().map(|&number| low_bits(number)));
        Ok(())
    }

    /// Refuses a size out of all proportion to the entries that the file really holds.
    pub fn check_against(self, entries: usize) -> Outcome<()> {
        let ((rows, columns), [row, column]) = (self.oriented(), self.layout.nouns());
        let (spare_rows, spare_columns) = if self.layout.counts {
            (SPARE_DOCUMENTS, SPARE_WORDS)
        } else {
            (SPARE_LINES, SPARE_LINES)
        };
        let (size, noun, spare) = if rows > entries + spare_rows {
            (rows, row, spare_rows)
        } else if self.layout.width.is_none() && columns > entries + spare_columns {
            (columns, column, spare_columns)
        } else {
            return Ok(());
        };
        refuse!(
            "it claims {size} {noun}s but its entries number {entries}; the limit is {spare} more \
             {noun}s than entries"
        )
    }
}

/// The position from 0 of `number`, among `size` things numbered from `first`.
#[inline]
pub(super) fn index(number: f64, first: u32, size: u32) -> Option<u32> {
    let whole = number as u32;
    whole.checked_sub(first).filter(|&index| index < size && f64::from(whole) == number)
}

#[cold]
fn outside(layout: Layout, is_row: bool, number: f64, first: u32, size: u32) -> Problem {
    let noun = layout.nouns()[usize::from(!is_row)];
    Problem::new(format!(
        "there is no {noun} {number}: the file declares {size}, numbered from {first}"
    ))
}
