//! The signals in coordinates where no direction is preferred, and the way back.

use rand::seq::SliceRandom;
use rankwise_core::{Error, Result, Stream};
use rankwise_linalg::{
    Mat, MatRef, Svd, product, scale_columns, significant_count, svd, unit_scale,
};

use crate::dictionary::check_finite;

/// More signals than this for each atom add time but little to a start.
const SIGNALS_PER_ATOM: usize = 256;

/// Signals scaled to unit length and then whitened. Neither step changes which atoms a signal uses.
pub(super) struct White {
    /// A row for each signal, in random order. The columns are orthonormal, and at most k.
    pub signals: Mat<f64>,
    /// Takes a white column to the signals' own coordinates.
    backward: Mat<f64>,
}

impl White {
    /// Whitens a sample of the signals that are not zero, for a dictionary of `k` atoms.
    pub fn new(signals: MatRef<'_, f64>, k: usize, random: &mut Stream) -> Result<Self> {
        if k == 0 {
            return Err(Error::parameter("k", k, "at least 1"));
        }
        check_finite(signals.into())?;
        let mut rows: Vec<usize> =
            (0..signals.nrows()).filter(|&i| signals.row(i).iter().any(|&x| x != 0.0)).collect();
        if rows.len() < k {
            let most = format!("at most the number of signals that are not zero, {}", rows.len());
            return Err(Error::parameter("k", k, most));
        }
        rows.shuffle(random);
        rows.truncate(SIGNALS_PER_ATOM * k);
        let mut sample = Mat::from_fn(signals.ncols(), rows.len(), |j, i| signals[(rows[i], j)]);
        normalize_columns(&mut sample);
        let mut triplets = svd(sample.transpose())?;
        triplets.truncate(significant_count(&triplets.s, sample.shape()).min(k));
        let Svd { u, s, mut v } = triplets;
        scale_columns(&mut v, s);
        Ok(Self { signals: u, backward: v })
    }

    /// The atoms, as rows of unit length, that these white columns stand for.
    pub fn atoms(&self, columns: MatRef<'_, f64>) -> Mat<f64> {
        let mut atoms = product(self.backward.as_ref(), columns);
        normalize_columns(&mut atoms);
        atoms.transpose().to_owned()
    }
}

/// Gives unit length to each column that is not zero.
pub(super) fn normalize_columns(matrix: &mut Mat<f64>) {
    for mut column in matrix.col_iter_mut() {
        column *= unit_scale(column.norm_max());
        let length = column.norm_l2();
        if length > 0.0 {
            column /= length;
        }
    }
}

/// A direction in white coordinates, and how good it is.
pub(super) struct Candidate {
    /// Of unit length.
    pub direction: Vec<f64>,
    /// Higher is better.
    pub score: f64,
}

/// The candidates' directions, as columns of this height.
pub(super) fn directions(candidates: &[Candidate], height: usize) -> Mat<f64> {
    Mat::from_fn(height, candidates.len(), |i, j| candidates[j].direction[i])
}
