//! The entries of one fit, by row and by column.

use std::ops::Range;

use rankwise_core::{Csr, CsrView, Result};
use rankwise_linalg::{MatRef, Matrix};

/// Dense rows are compressed about this many entries at a time.
const BLOCK: usize = 1 << 14;

/// Entries by row.
pub(super) enum ByRow<'a> {
    /// In the fit's units.
    Owned(Csr),
    /// The caller's, read in place.
    Borrowed(Lines<'a>),
}

impl ByRow<'_> {
    fn lines(&self) -> Lines<'_> {
        match self {
            Self::Owned(entries) => entries.view().into(),
            Self::Borrowed(lines) => *lines,
        }
    }
}

/// The observed entries of a matrix, line after line.
#[derive(Clone, Copy)]
pub(super) struct Lines<'a> {
    /// Only a dense one may hold NaN.
    pub matrix: Matrix<'a>,
    pub observed: usize,
    /// The power of two that brings the entries to the fit's units.
    pub unit: f64,
}

impl<'a> From<CsrView<'a>> for Lines<'a> {
    fn from(entries: CsrView<'a>) -> Self {
        Self { matrix: entries.into(), observed: entries.nnz(), unit: 1.0 }
    }
}

impl Lines<'_> {
    pub fn count(self) -> usize {
        self.matrix.shape().0
    }

    /// Shows `read` a range of the lines, not yet multiplied by the unit.
    pub fn with_range<T>(self, range: Range<usize>, read: impl FnOnce(CsrView<'_>) -> T) -> T {
        match self.matrix.slice_rows(range) {
            Matrix::Sparse(entries) => read(entries),
            Matrix::Dense(block) => read(compressed(block).view()),
        }
    }

    /// Shows `read` each line's number, places and values, not yet multiplied by the unit.
    pub fn for_each(self, mut read: impl FnMut(usize, &[u32], &[f64])) {
        let step = (BLOCK * self.count()).div_ceil(self.observed.max(1)).max(1);
        for first in (0..self.count()).step_by(step) {
            self.with_range(first..self.count().min(first + step), |block| {
                (first..).zip(block.rows()).for_each(|(line, (at, values))| read(line, at, values));
            });
        }
    }

    /// The sum of `term` over the entries in the fit's units.
    pub fn sum(self, term: impl Fn(f64) -> f64) -> f64 {
        let mut sum = 0.0;
        self.for_each(|_, _, values| {
            sum = values.iter().fold(sum, |sum, x| sum + term(x * self.unit))
        });
        sum
    }
}

/// The entries that are not NaN.
fn compressed(block: MatRef<'_, f64>) -> Csr {
    let size = block.nrows() * block.ncols();
    let (mut offsets, mut columns, mut values) = (vec![0], vec![0; size], vec![0.0; size]);
    let mut end = 0;
    for row in block.row_iter() {
        // Gaps fall at random, so writing over them is quicker than a branch.
        for (j, &value) in (0..).zip(row.iter()) {
            (columns[end], values[end]) = (j, value);
            end += usize::from(!value.is_nan());
        }
        offsets.push(end);
    }
    columns.truncate(end);
    values.truncate(end);
    Csr::new(block.ncols(), offsets, columns, values).expect("the shape was checked")
}

pub(super) struct Entries<'a> {
    by_row: ByRow<'a>,
    by_column: Csr,
    /// The number of entries in each row, and in each column.
    pub counts: [Vec<usize>; 2],
}

impl<'a> Entries<'a> {
    pub fn new(by_row: ByRow<'a>) -> Result<Self> {
        let lines = by_row.lines();
        let (rows, columns) = lines.matrix.shape();
        let mut counts = [vec![0; rows], vec![0; columns]];
        lines.for_each(|i, columns, _| {
            counts[0][i] = columns.len();
            columns.iter().for_each(|&j| counts[1][j as usize] += 1);
        });
        let (mut places, mut values) = (vec![0; lines.observed], vec![0.0; lines.observed]);
        scatter(lines, &counts[1], |at, i, _, value| (places[at], values[at]) = (i as u32, value));
        let by_column = Csr::new(rows, offsets(&counts[1]), places, values)?;
        Ok(Self { by_row, by_column, counts })
    }

    /// By row (side 0) or by column (side 1).
    pub fn side(&self, side: usize) -> Lines<'_> {
        if side == 0 { self.by_row.lines() } else { self.by_column().into() }
    }

    /// By row, if they are a copy in the fit's units.
    pub fn owned_rows(&self) -> Option<CsrView<'_>> {
        match &self.by_row {
            ByRow::Owned(entries) => Some(entries.view()),
            ByRow::Borrowed(_) => None,
        }
    }

    pub fn by_column(&self) -> CsrView<'_> {
        self.by_column.view()
    }

    /// Shows `read` the entries less `fit`, by column. They stand in for the entries by column
    /// meanwhile, and so take no memory.
    pub fn with_residual<T>(
        &mut self,
        fit: impl Fn(usize, usize) -> f64,
        read: impl FnOnce(CsrView<'_>) -> T,
    ) -> T {
        self.rewrite(fit);
        let result = read(self.by_column.view());
        self.rewrite(|_, _| 0.0);
        result
    }

    fn rewrite(&mut self, fit: impl Fn(usize, usize) -> f64) {
        let out = self.by_column.values_mut();
        scatter(self.by_row.lines(), &self.counts[1], |at, i, j, value| {
            out[at] = value - fit(i, j)
        });
    }
}

/// Where each line of these `counts` starts, and where the last ends.
fn offsets(counts: &[usize]) -> Vec<usize> {
    let ends = counts.iter().scan(0, |end, count| {
        *end += count;
        Some(*end)
    });
    std::iter::once(0).chain(ends).collect()
}

/// Gives `write` each entry's place among those by column, its row, its column and its value in the
/// fit's units. `counts` are the columns'.
fn scatter(rows: Lines<'_>, counts: &[usize], mut write: impl FnMut(usize, usize, usize, f64)) {
    let mut next = offsets(counts);
    rows.for_each(|i, columns, values| {
        for (j, value) in columns.iter().map(|&j| j as usize).zip(values) {
            write(next[j], i, j, value * rows.unit);
            next[j] += 1;
        }
    });
}
