//! The size that a file declares, and the checks of indices and counts against it.

use crate::error::{Outcome, Problem, refuse};

/// A matrix may have this many more documents, or unnamed words, than it has entries. Memory is
/// spent on each, so a header alone must not be able to ask for billions.
const SPARE_DOCUMENTS: usize = 1 << 20;
const SPARE_WORDS: usize = 1 << 22;

/// The number of words that the counts must have.
#[derive(Clone, Copy)]
pub(crate) struct Width {
    pub words: usize,
    /// Who says so, for messages.
    pub owner: &'static str,
    /// Whether one word fewer will do.
    pub last_is_stray: bool,
}

/// What the caller knows of a matrix.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    pub width: Option<Width>,
    pub transpose: bool,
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
        let (documents, words) = shape.documents_and_words();
        match layout.width {
            Some(Width { words: wanted, owner, last_is_stray })
                if wanted != words && !(last_is_stray && wanted == words + 1) =>
            {
                let hint = match (wanted == documents, layout.transpose) {
                    (true, false) => "; if the documents are in columns, give --transpose",
                    (true, true) => "; if the documents are in rows, drop --transpose",
                    (false, _) => "",
                };
                refuse!("the counts are of {words} words, but {owner} has {wanted}{hint}")
            }
            _ => Ok(shape),
        }
    }

    pub fn documents_and_words(self) -> (usize, usize) {
        let (documents, words) = self.orient(self.rows, self.columns);
        (documents as usize, words as usize)
    }

    /// A row and column of the file as a document and a word.
    #[inline]
    pub fn orient(self, row: u32, column: u32) -> (u32, u32) {
        if self.layout.transpose { (column, row) } else { (row, column) }
    }

    /// The document and word at a row and column of the file, which numbers them from `first`.
    #[inline]
    pub fn locate(self, row: f64, column: f64, first: u32) -> Outcome<(u32, u32)> {
        match (index(row, first, self.rows), index(column, first, self.columns)) {
            (Some(row), Some(column)) => Ok(self.orient(row, column)),
            (None, _) => Err(outside(!self.layout.transpose, row, first, self.rows)),
            (_, None) => Err(outside(self.layout.transpose, column, first, self.columns)),
        }
    }

    /// Refuses a size out of all proportion to the entries that the file really holds.
    pub fn check_against(self, entries: usize) -> Outcome<()> {
        let (documents, words) = self.documents_and_words();
        let (size, noun, spare) = if documents > entries + SPARE_DOCUMENTS {
            (documents, "documents", SPARE_DOCUMENTS)
        } else if self.layout.width.is_none() && words > entries + SPARE_WORDS {
            (words, "words", SPARE_WORDS)
        } else {
            return Ok(());
        };
        refuse!(
            "it claims {size} {noun} but its entries number {entries}; the limit is {spare} more \
             {noun} than entries"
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
fn outside(is_document: bool, number: f64, first: u32, size: u32) -> Problem {
    let noun = if is_document { "document" } else { "word" };
    Problem::new(format!(
        "there is no {noun} {number}: the file declares {size}, numbered from {first}"
    ))
}

#[inline]
pub(super) fn check_count(count: f64) -> Outcome<f64> {
    if !(0.0..f64::INFINITY).contains(&count) {
        refuse!("the count is {count}, but counts must be finite and not negative");
    }
    Ok(count)
}
