//! The working copy of the data, and measures of size that gross errors cannot move.

use rankwise_core::{Result, check_memory};
use rankwise_linalg::{Mat, MatRef, Matrix, unit_scale};
use rayon::prelude::*;

use super::balance::Balance;
use crate::Unlisted;

/// The median magnitude of a standard normal variable.
pub(super) const NORMAL_MEDIAN: f64 = 0.6745;

/// Entries in a share of a pass that is worth a thread.
const SHARE: usize = 1 << 15;

/// The data, row after row, with NaN where it is missing.
pub(super) struct Table {
    pub rows: usize,
    pub columns: usize,
    pub values: Vec<f64>,
    pub observed: usize,
    /// The size that balancing took from each row; empty if there was none.
    pub sizes: Vec<f64>,
    /// The power of two by which the data was multiplied.
    pub unit: f64,
    /// The median magnitude of the entries that are not zero: from 1 to 2, or 0 if there are none.
    pub typical: f64,
    /// The median of a few entries of each column.
    pub middles: Vec<f64>,
}

impl Table {
    /// Enough entries of a row or column to tell its spread roughly.
    pub const GLANCE: usize = 48;

    pub fn new(data: Matrix<'_>, unlisted: Unlisted, balance: Option<&Balance>) -> Result<Self> {
        let (rows, columns) = data.shape();
        check_memory("three dense copies of the matrix", rows.saturating_mul(3), columns)?;
        let (mut values, mut sizes) = (vec![0.0; rows * columns], Vec::new());
        for (i, row) in values.chunks_exact_mut(columns).enumerate() {
            read_row(data, i, unlisted, row);
            if let Some(balance) = balance {
                sizes.push(balance.apply(row));
                let scale = balance.row_scale(i);
                row.iter_mut().for_each(|value| *value /= scale);
            }
        }
        let observed = values.iter().filter(|value| !value.is_nan()).count();
        let sizeable = |value: &f64| value.abs() > 0.0;
        let step = (values.iter().filter(|value| sizeable(value)).count() / 4096) | 1;
        let typical = median_magnitude(values.iter().copied().filter(sizeable).step_by(step));
        let unit = unit_scale(typical);
        values.iter_mut().for_each(|value| *value *= unit);
        let middle = |j| median(spaced(j, rows, Self::GLANCE).map(|i| values[i * columns + j]));
        let middles = (0..columns).map(middle).collect();
        Ok(Self { rows, columns, values, observed, sizes, unit, typical: typical * unit, middles })
    }

    /// An array laid out like the data, as a matrix.
    pub fn view<'a>(&self, values: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(values, self.rows, self.columns)
    }

    /// The places of at least `count` evenly spaced entries of a row, or of all. Each row's start differs.
    pub fn row(&self, row: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
        spaced(row, self.columns, count).map(move |j| row * self.columns + j)
    }

    /// The same for a column.
    pub fn column(&self, column: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
        spaced(column, self.rows, count).map(move |i| i * self.columns + column)
    }

    /// The share of entries that are observed.
    pub fn density(&self) -> f64 {
        self.observed as f64 / self.values.len() as f64
    }

    /// The number of free parameters in a matrix of this rank.
    pub fn freedom(&self, rank: usize) -> usize {
        rank * (self.rows + self.columns - rank)
    }

    /// The length of the runs of whole rows into which passes are cut.
    pub fn share(&self) -> usize {
        SHARE.next_multiple_of(self.columns)
    }
}

fn spaced(line: usize, length: usize, count: usize) -> impl Iterator<Item = usize> + Clone {
    let step = (length / count).max(1);
    (line % step..length).step_by(step)
}

/// A count of the observed entries that differ from a fit.
pub(super) struct Tally {
    pub differing: usize,
    /// The first "row" or "column" in which so many do that another fit of the same rank might
    /// agree with as many, with its number.
    pub outvoted: Option<(&'static str, usize)>,
}

#[derive(Clone, Copy, Default)]
struct Votes {
    differing: usize,
    observed: usize,
}

impl Tally {
    /// `differs` takes an entry and the one in its place in `other`.
    pub fn new(
        table: &Table,
        rank: usize,
        other: &[f64],
        differs: impl Fn(f64, f64) -> bool,
    ) -> Self {
        let (mut by_column, mut by_row) =
            (vec![Votes::default(); table.columns], vec![Votes::default(); table.rows]);
        let rows = table.values.chunks_exact(table.columns).zip(other.chunks_exact(table.columns));
        for ((values, others), row) in rows.zip(&mut by_row) {
            for ((&value, &other), column) in values.iter().zip(others).zip(&mut by_column) {
                for line in [&mut *row, column] {
                    line.differing += usize::from(differs(value, other));
                    line.observed += usize::from(!value.is_nan());
                }
            }
        }
        // Two fits can share `rank` − 1 entries of a line, so the sound ones must lead by `rank`.
        let first = |name, lines: &[Votes]| {
            let unsure =
                |line: &Votes| line.differing > 0 && 2 * line.differing + rank > line.observed;
            Some((name, lines.iter().position(unsure)?))
        };
        Self {
            differing: by_row.iter().map(|row| row.differing).sum(),
            outvoted: first("row", &by_row).or(first("column", &by_column)),
        }
    }
}

pub(super) fn read_row(data: Matrix<'_>, row: usize, unlisted: Unlisted, out: &mut [f64]) {
    out.fill(if unlisted == Unlisted::Missing { f64::NAN } else { 0.0 });
    data.row(row).for_each(|(j, value)| out[j] = value);
}

/// The median of the values that are not NaN, or 0.
pub(super) fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.filter(|x| !x.is_nan()).collect();
    let middle = values.len() / 2;
    if values.is_empty() { 0.0 } else { *values.select_nth_unstable_by(middle, f64::total_cmp).1 }
}

/// The median magnitude of the values that are not NaN, or 0.
pub(super) fn median_magnitude(values: impl Iterator<Item = f64>) -> f64 {
    // The bits of magnitudes order as the magnitudes do.
    let mut bits = Vec::with_capacity(values.size_hint().0);
    bits.extend(values.filter(|x| !x.is_nan()).map(|x| x.abs().to_bits()));
    let middle = bits.len() / 2;
    if bits.is_empty() { 0.0 } else { f64::from_bits(*bits.select_nth_unstable(middle).1) }
}

/// The greater of [`median_magnitude`] and `floor`. A count settles the usual case, in which that is the floor.
pub(super) fn median_magnitude_above(floor: f64, values: impl Iterator<Item = f64> + Clone) -> f64 {
    let lead = values.clone().map(|x| i64::from(x.abs() <= floor) - i64::from(x.abs() > floor));
    if lead.sum::<i64>() > 0 { floor } else { median_magnitude(values).max(floor) }
}

/// Adds up the totals of the shares of a pass, in an order that does not depend on the threads.
pub(super) fn total<const N: usize>(shares: impl ParallelIterator<Item = [f64; N]>) -> [f64; N] {
    let add = |sums: [f64; N], share: [f64; N]| std::array::from_fn(|n| sums[n] + share[n]);
    shares.collect::<Vec<_>>().into_iter().fold([0.0; N], add)
}

/// `vectors` with each column times its weight, as far as there are weights.
pub(super) fn weighted(vectors: MatRef<'_, f64>, weights: &[f64]) -> Mat<f64> {
    Mat::from_fn(vectors.nrows(), weights.len(), |i, c| vectors[(i, c)] * weights[c])
}
