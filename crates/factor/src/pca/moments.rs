//! Means and covariances, summed a tile of rows at a time.

use rankwise_core::{Error, Part, Parts, Persist, Result, check_memory};
use rankwise_linalg::{Mat, MatMut, MatRef, Matrix, gram};

use super::ACCEPTS;
use super::standard::{GRAM_LINES, TILE_VALUES};
use crate::stored::{matrix_part, read_count, read_matrix, read_vector, vector_part};

/// The count, mean and covariance of some rows: all that [`Pca::solve`](super::Pca::solve) needs. Summarise
/// each shard of a stream, [`merge`](Self::merge) the summaries, and solve.
///
/// It holds d × d numbers and takes O(d²) a row. Every tile of rows is centred before it is squared, so a
/// large mean costs no digits; but a variance below 1e-15 of the largest is lost in rounding.
#[derive(Clone, Debug)]
pub struct Covariance(pub(super) Moments);

impl Covariance {
    /// The kind under which it is stored.
    pub const KIND: &str = "covariance";

    /// Summarises dense or sparse rows. There may be none.
    pub fn of<'d>(data: impl Into<Matrix<'d>>) -> Result<Self> {
        let data = data.into();
        let columns = data.shape().1;
        check_memory("the covariance", columns, columns)?;
        Moments::of(data, Second::Covariances).map(Self)
    }

    /// Adds the rows of another summary, as if they had been summarised together.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        let (ours, theirs) = (self.mean().len(), other.mean().len());
        if ours != theirs {
            return Err(Error::Data(format!("one summary has {ours} columns, the other {theirs}")));
        }
        self.0.merge(&other.0);
        Ok(())
    }

    /// The number of rows summarised.
    pub fn count(&self) -> usize {
        self.0.count
    }

    /// The mean of each column.
    pub fn mean(&self) -> &[f64] {
        &self.0.mean
    }

    /// The sample covariance, whose divisor is n − 1.
    pub fn matrix(&self) -> Mat<f64> {
        &self.0.second * self.0.correction()
    }
}

impl Persist for Covariance {
    fn to_parts(&self) -> Parts {
        let mut parts = Parts::new(Self::KIND);
        parts.insert("count", Part::Number(self.count() as f64));
        parts.insert("mean", vector_part(self.mean()));
        parts.insert("mean_products", matrix_part(self.0.second.as_ref()));
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let mean = read_vector(parts, "mean", None)?;
        let second = read_matrix(parts, "mean_products", [Some(mean.len()); 2])?;
        Ok(Self(Moments { count: read_count(parts, "count")?, mean, second }))
    }
}

/// Which second moments are wanted.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Second {
    Variances,
    Covariances,
}

#[derive(Clone, Debug)]
pub(super) struct Moments {
    pub count: usize,
    /// Exact for a constant column.
    pub mean: Vec<f64>,
    /// Mean products of deviations: d × d, or the diagonal alone as d × 1. Sums would overflow sooner.
    pub second: Mat<f64>,
}

impl Moments {
    pub fn of(data: Matrix<'_>, second: Second) -> Result<Self> {
        let moments = match (data, second) {
            (Matrix::Sparse(_), Second::Variances) => Self::of_entries(data),
            _ => Self::of_tiles(data, second),
        };
        // A bad entry spoils the sums, so clean data is read only once.
        if moments.mean.is_empty() || !moments.second.is_all_finite() {
            ACCEPTS.survey(data)?;
            return Err(out_of_range("large"));
        }
        Ok(moments)
    }

    /// What turns a mean product into the unbiased estimate.
    pub fn correction(&self) -> f64 {
        self.count as f64 / (self.count.max(2) - 1) as f64
    }

    /// The sample variance of each column.
    pub fn variances(&self) -> Vec<f64> {
        let last = self.second.ncols() - 1;
        (0..self.mean.len()).map(|j| self.second[(j, j.min(last))] * self.correction()).collect()
    }

    fn of_tiles(data: Matrix<'_>, second: Second) -> Self {
        let (rows, columns) = data.shape();

        let least = if second == Second::Covariances { GRAM_LINES } else { 16 };
        if rows > (TILE_VALUES / columns.max(1)).max(least) {
            let halves = [0..rows / 2, rows / 2..rows].map(|half| data.slice_rows(half));
            let (mut top, bottom) = rayon::join(
                || Self::of_tiles(halves[0], second),
                || Self::of_tiles(halves[1], second),
            );
            top.merge(&bottom);
            return top;
        }
        let mut values = vec![0.0; rows * columns];
        let mut tile = MatMut::from_row_major_slice_mut(&mut values, rows, columns);
        match data {
            Matrix::Dense(dense) => tile.copy_from(dense),
            Matrix::Sparse(_) => data.entries().for_each(|(i, j, value)| tile[(i, j)] = value),
        }
        let mean = centre(&mut values, columns);
        let second = match second {
            Second::Covariances => gram(MatRef::from_row_major_slice(&values, rows, columns)),
            Second::Variances => {
                let mut squares = Mat::zeros(columns, 1);
                for row in values.chunks_exact(columns.max(1)) {
                    squares
                        .col_as_slice_mut(0)
                        .iter_mut()
                        .zip(row)
                        .for_each(|(sum, x)| *sum += x * x);
                }
                squares
            }
        };
        Self { count: rows, mean, second }
    }

    /// The variances of a sparse matrix, in time that grows with its stored entries.
    fn of_entries(data: Matrix<'_>) -> Self {
        let (count, columns) = data.shape();
        let (mut first, mut shift) = (vec![0.0; columns], vec![0.0; columns]);
        let mut unlisted = vec![count as f64; columns];
        data.slice_rows(0..count.min(1)).entries().for_each(|(_, j, value)| first[j] = value);
        data.entries().for_each(|(_, j, value)| {
            shift[j] += value - first[j];
            unlisted[j] -= 1.0;
        });
        let share = 1.0 / count.max(1) as f64;
        let mean = (0..columns).map(|j| first[j] + (shift[j] - unlisted[j] * first[j]) * share);
        let mean = Vec::from_iter(mean);
        let mut second = Mat::from_fn(columns, 1, |j, _| unlisted[j] * share * mean[j] * mean[j]);
        let squares = second.col_as_slice_mut(0);
        data.entries().for_each(|(_, j, value)| squares[j] += (value - mean[j]).powi(2) * share);
        Self { count, mean, second }
    }

    /// The update of Chan, Golub and LeVeque.
    fn merge(&mut self, other: &Self) {
        self.count = self.count.saturating_add(other.count);
        let theirs = other.count as f64 / self.count.max(1) as f64;
        let ours = 1.0 - theirs;
        let gaps = Vec::from_iter(self.mean.iter().zip(&other.mean).map(|(a, b)| b - a));
        self.mean.iter_mut().zip(&gaps).for_each(|(mean, gap)| *mean += theirs * gap);
        let diagonal = self.second.ncols() < gaps.len();
        for j in 0..self.second.ncols() {
            let pairs =
                self.second.col_as_slice_mut(j).iter_mut().zip(other.second.col_as_slice(j));
            for ((sum, term), &gap) in pairs.zip(&gaps) {
                let between = ours * theirs * gap * if diagonal { gap } else { gaps[j] };
                *sum = ours * *sum + theirs * term + between;
            }
        }
    }
}

/// Replaces rows by their deviations over the root of their number, and gives their mean.
fn centre(values: &mut [f64], columns: usize) -> Vec<f64> {
    if values.is_empty() {
        return vec![0.0; columns];
    }
    let (first, mut shift) = (values[..columns].to_vec(), vec![0.0; columns]);
    let share = columns as f64 / values.len() as f64;
    for row in values.chunks_exact(columns) {
        shift.iter_mut().zip(row).zip(&first).for_each(|((sum, x), first)| *sum += x - first);
    }
    let mean = Vec::from_iter(first.iter().zip(shift).map(|(first, shift)| first + shift * share));
    let weight = share.sqrt();
    for row in values.chunks_exact_mut(columns) {
        row.iter_mut().zip(&mean).for_each(|(x, mean)| *x = (*x - mean) * weight);
    }
    mean
}

pub(super) fn out_of_range(how: &str) -> Error {
    Error::Data(format!("the variances are too {how} for 64-bit numbers; rescale the data"))
}
