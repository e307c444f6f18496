//! The rectangle covering bound, by exhaustive search.

use super::pattern::{Pattern, Support};

/// The tests of an entry against a rectangle that take about as long as a step of effort.
const TESTS_PER_STEP: usize = 1000;

/// Whether the search showed, within the effort, that this many rectangles cannot cover the pattern.
pub(super) fn needs_more_than(pattern: &Pattern, rectangles: usize, effort: usize) -> bool {
    if pattern.rows.len().max(pattern.columns.len()) > 64 {
        return false;
    }
    let masks = |lines: &[(Support, usize)], across: &[(Support, usize)]| {
        let mask = |support: &Support| {
            across.iter().rev().fold(0, |mask, line| mask << 1 | u64::from(support.has(line.1)))
        };
        Vec::from_iter(lines.iter().map(|line| mask(&line.0)))
    };
    let mut search = Search {
        rows: masks(&pattern.rows, &pattern.columns),
        columns: masks(&pattern.columns, &pattern.rows),
        rectangles: vec![EMPTY; rectangles],
        tests_left: effort.saturating_mul(TESTS_PER_STEP),
    };
    !search.may_cover()
}

/// Sets of rows and columns: those it has, and those it could gain without taking in a zero.
#[derive(Clone, Copy)]
struct Rectangle {
    rows: u64,
    columns: u64,
    open_rows: u64,
    open_columns: u64,
}

const EMPTY: Rectangle = Rectangle { rows: 0, columns: 0, open_rows: !0, open_columns: !0 };

impl Rectangle {
    fn admits(&self, (i, j): (usize, usize)) -> bool {
        self.open_rows >> i & self.open_columns >> j & 1 == 1
    }
}

struct Search {
    rows: Vec<u64>,
    columns: Vec<u64>,
    /// The empty ones come last.
    rectangles: Vec<Rectangle>,
    tests_left: usize,
}

impl Search {
    /// False only if no way to grow the rectangles covers every positive entry.
    fn may_cover(&mut self) -> bool {
        let Some((i, j)) = self.hardest_entry().filter(|_| self.tests_left > 0) else {
            return true;
        };
        for index in 0..self.rectangles.len() {
            let old = self.rectangles[index];
            if old.admits((i, j)) {
                self.rectangles[index] = Rectangle {
                    rows: old.rows | 1 << i,
                    columns: old.columns | 1 << j,
                    open_rows: old.open_rows & self.columns[j],
                    open_columns: old.open_columns & self.rows[i],
                };
                if self.may_cover() {
                    return true;
                }
                self.rectangles[index] = old;
            }
            // One empty rectangle is as good as another.
            if old.rows == 0 {
                break;
            }
        }
        false
    }

    /// The uncovered entry that the fewest rectangles admit.
    fn hardest_entry(&mut self) -> Option<(usize, usize)> {
        let mut hardest = (usize::MAX, None);
        for (i, &row) in self.rows.iter().enumerate() {
            let through = self.rectangles.iter().filter(|rectangle| rectangle.rows >> i & 1 == 1);
            let mut uncovered = through.fold(row, |row, rectangle| row & !rectangle.columns);
            let tests = (1 + uncovered.count_ones() as usize) * self.rectangles.len();
            self.tests_left = self.tests_left.saturating_sub(tests);
            while uncovered != 0 {
                let entry = (i, uncovered.trailing_zeros() as usize);
                let choices = self.rectangles.iter().filter(|r| r.admits(entry)).count();
                if choices == 0 {
                    return Some(entry);
                }
                hardest = hardest.min((choices, Some(entry)));
                uncovered &= uncovered - 1;
            }
        }
        hardest.1
    }
}
