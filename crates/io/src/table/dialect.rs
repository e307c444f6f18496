//! The delimiter of a table of numbers.

use super::cursor::BLANKS;
use super::{Cursor, Field, Header, Row};
use crate::input::Kind;

/// In order of preference: commas also stand inside numbers and names.
const DELIMITERS: [u8; 4] = *b"\t;|,";

/// A sample of very long rows ends here, once it has a few.
const SAMPLE_BYTES: usize = 64 << 10;
pub(crate) const FEW_ROWS: usize = 8;

/// The first rows that have a cell filled.
pub(super) struct Sample<'a> {
    /// Where the table starts.
    pub start: Cursor<'a>,
    pub rows: Vec<Row<'a>>,
}

impl<'a> Sample<'a> {
    pub fn new(start: Cursor<'a>) -> Self {
        let (mut cursor, mut rows, mut bytes) = (start.clone(), Vec::new(), 0);
        while rows.len() < Header::SEARCHED_ROWS && (rows.len() < FEW_ROWS || bytes < SAMPLE_BYTES)
        {
            cursor.skip_comments();
            let before = cursor.rest.len();
            // A broken row is reported when the body is read.
            let Some(Ok(row)) = cursor.next() else { break };
            if !row.cells.is_empty() {
                rows.push(row);
                bytes += before - cursor.rest.len();
            }
        }
        Self { start, rows }
    }

    /// The sample by the delimiter that finds the most digits in cells that are numbers. Names hold
    /// blanks, so those delimit only if they give a clean table and nothing else does.
    pub fn detect(text: &'a str) -> Self {
        if let Some(declared) = Cursor::declared(text) {
            return Self::new(declared);
        }
        let by = |delimiter| Self::new(Cursor::new(text, delimiter));
        let splitting = DELIMITERS.into_iter().rev().map(by).filter(Self::splits);
        let mut splitting: Vec<_> = splitting.collect();
        if splitting.len() > 1 {
            splitting.sort_by_cached_key(Self::digits);
        }
        match splitting.pop() {
            Some(best) if best.is_clean() && best.is_even() => best,
            Some(best) => {
                let blanks = by(BLANKS);
                let mixes_tabs_and_spaces =
                    || !best.is_even() && blanks.is_even() && blanks.digits() > best.digits();
                let is_cleaner = !best.is_clean() && blanks.is_clean();
                if is_cleaner || (best.start.delimiter == b'\t' && mixes_tabs_and_spaces()) {
                    blanks
                } else {
                    best
                }
            }
            None => Some(by(BLANKS)).filter(Self::splits).unwrap_or_else(|| by(b',')),
        }
    }

    /// The rows that are least likely to be titles.
    fn lower_half(&self) -> &[Row<'a>] {
        &self.rows[self.rows.len() / 2..]
    }

    fn splits(&self) -> bool {
        let rows = self.lower_half();
        !rows.is_empty() && 2 * rows.iter().filter(|row| row.width > 1).count() >= rows.len()
    }

    fn is_even(&self) -> bool {
        self.rows.iter().all(|row| row.width == self.rows[0].width)
    }

    fn digits(&self) -> usize {
        let cells = self.rows.iter().flat_map(Row::filled);
        let numbers = cells.filter(|(_, cell)| Kind::of(cell) != Kind::Text);
        numbers.flat_map(|(_, cell)| cell.bytes()).filter(u8::is_ascii_digit).count()
    }

    /// Whether the rows are of one width, with text in the first column at most.
    fn is_clean(&self) -> bool {
        let rows = self.lower_half();
        let mut cells = rows.iter().flat_map(Row::kinds);
        self.splits()
            && rows.iter().all(|row| row.width == rows[0].width)
            && cells.all(|(column, kind)| column == 0 || kind != Kind::Text)
    }
}

/// Whether a table has several columns of numbers, and no text but for its header and row names.
pub(crate) fn is_all_numbers(text: &str) -> bool {
    let sample = Sample::detect(text);
    let named_text = sample.rows.first().is_some_and(|row| Field::TEXT.is(row.cell(0)));
    let is_counts = |row: &Row| {
        row.width > 3 && row.numbers().count() + 1 >= row.width && !row.cell(0).trim().contains(' ')
    };
    sample.is_clean() && !named_text && sample.lower_half().iter().all(is_counts)
}
