//! The working copy of the data, and measures of size that gross errors cannot move.

use rankwise_core::{Result, check_memory};
use rankwise_linalg::{Mat, MatRef, Matrix, unit_scale};
use rayon::prelude::*;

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
    /// The power of two by which the data was multiplied.
    pub unit: f64,
    /// The median magnitude of the entries that are not zero: from 1 to 2, or 0 if there are none.
    pub typical: f64,
}

impl Table {
    pub fn new(data: Matrix<'_>, unlisted: Unlisted) -> Result<Self> {
        let (rows, columns) = data.shape();
        check_memory("three dense copies of the matrix", rows.saturating_mul(3), columns)?;
        let mut values = vec![0.0; rows * columns];
        for (i, row) in values.chunks_exact_mut(columns).enumerate() {
            read_row(data, i, unlisted, row);
        }
        let observed = values.iter().filter(|value| !value.is_nan()).count();
        let sizeable = |value: &f64| value.abs() > 0.0;
        let step = (values.iter().filter(|value| sizeable(value)).count() / 4096) | 1;
        let typical = median_magnitude(values.iter().copied().filter(sizeable).step_by(step));
        let unit = unit_scale(typical);
        values.iter_mut().for_each(|value| *value *= unit);
        Ok(Self { rows, columns, values, observed, unit, typical: typical * unit })
    }

    /// An array laid out like the data, as a matrix.
    pub fn view<'a>(&self, values: &'a [f64]) -> MatRef<'a, f64> {
        MatRef::from_row_major_slice(values, self.rows, self.columns)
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

/// A count of the observed entries that differ from a fit.
pub(super) struct Tally {
    pub differing: usize,
    /// The first "row" or "column" in which most do, with its number.
    pub outvoted: Option<(&'static str, usize)>,
}

impl Tally {
    /// `differs` takes an entry and the one in its place in `other`.
    pub fn new(table: &Table, other: &[f64], differs: impl Fn(f64, f64) -> bool) -> Self {
        let (mut by_column, mut by_row) = (vec![0; table.columns], vec![0; table.rows]);
        let rows = table.values.chunks_exact(table.columns).zip(other.chunks_exact(table.columns));
        for ((values, others), row) in rows.zip(&mut by_row) {
            for ((&value, &other), column) in values.iter().zip(others).zip(&mut by_column) {
                let vote = 2 * i64::from(differs(value, other)) - i64::from(!value.is_nan());
                (*row, *column) = (*row + vote, *column + vote);
            }
        }
        let first = |name, votes: &[i64]| Some((name, votes.iter().position(|&sum| sum > 0)?));
        Self {
            differing: (by_row.iter().sum::<i64>() + table.observed as i64) as usize / 2,
            outvoted: first("row", &by_row).or(first("column", &by_column)),
        }
    }
}

pub(super) fn read_row(data: Matrix<'_>, row: usize, unlisted: Unlisted, out: &mut [f64]) {
    out.fill(if unlisted == Unlisted::Missing { f64::NAN } else { 0.0 });
    data.row(row).for_each(|(j, value)| out[j] = value);
}

/// The median magnitude of the values that are not NaN, or 0.
pub(super) fn median_magnitude(values: impl Iterator<Item = f64>) -> f64 {
    // The bits of magnitudes order as the magnitudes do.
    let mut bits: Vec<u64> = values.filter(|x| !x.is_nan()).map(|x| x.abs().to_bits()).collect();
    let middle = bits.len() / 2;
    if bits.is_empty() { 0.0 } else { f64::from_bits(*bits.select_nth_unstable(middle).1) }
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
