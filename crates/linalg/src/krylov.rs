//! The state of a block Lanczos iteration with thick restarts.

use faer::{Accum, Mat, MatRef};
use rand::RngExt;
use rankwise_core::{Error, Result, Stream};
use rayon::prelude::*;

use crate::dense::{project_out, room_for};
use crate::scale::unit_scale_of;
use crate::{
    Eigen, SymmetricOperator, gram, multiply, multiply_serial, product, scale_columns,
    symmetric_eigen,
};

/// The most that one step may multiply rounding errors by, for its block to go without a pass over the basis.
const MILD: f64 = 1e3;

/// The most that such a block may lean towards the basis.
const ORTHOGONALITY: f64 = 1e-12;

/// An orthonormal basis [V Q] and a matrix P with A V = [V Q] P, where Q is one block.
pub(crate) struct Krylov {
    block: usize,
    basis: Mat<f64>,
    /// The lower triangle of P.
    projection: Mat<f64>,
    /// The first column of the basis that A Q has more than rounding errors along.
    coupled: usize,
    /// The largest entry of P so far, which is near the norm of A.
    norm: f64,
    /// The relative error that A V = [V Q] P may have.
    slack: f64,
    /// The part of Q that lay along V before it was taken out; infinite if it was not.
    removed: f64,
    random: Stream,
}

/// Entries drawn evenly from between -1 and 1.
pub(crate) fn noise(rows: usize, columns: usize, random: &mut Stream) -> Mat<f64> {
    Mat::from_fn(rows, columns, |_, _| 2.0 * random.random::<f64>() - 1.0)
}

impl Krylov {
    /// A random Q, with room for a V of `capacity` columns.
    pub fn new(
        dimension: usize,
        block: usize,
        capacity: usize,
        slack: f64,
        mut random: Stream,
    ) -> Result<Self> {
        let start = noise(dimension, block, &mut random);
        let basis = room_for(dimension, capacity + block);
        let projection = Mat::zeros(capacity + block, capacity);
        let mut krylov = Self {
            block,
            basis,
            projection,
            coupled: 0,
            norm: 0.0,
            slack,
            removed: f64::INFINITY,
            random,
        };
        krylov.extend(start, f64::INFINITY)?;
        Ok(krylov)
    }

    /// The number of columns of V.
    pub fn size(&self) -> usize {
        self.basis.ncols() - self.block
    }

    fn newest(&self) -> MatRef<'_, f64> {
        self.basis.get(.., self.size()..)
    }

    /// Moves Q into V, and finds the next Q.
    pub fn step(&mut self, operator: &dyn SymmetricOperator) -> Result<()> {
        let (at, block) = (self.size(), self.block);
        let mut image = operator.apply(self.newest());
        let scale = unit_scale_of(image.as_ref())
            .map_err(|_| Error::Data("the operator gave a value that is not finite".into()))?
            .unwrap_or(1.0);
        image *= scale;
        let overlap = project_out(image.as_mut(), self.basis.get(.., self.coupled..));
        let below =
            self.extend(image, if at < 8 * block { f64::INFINITY } else { self.norm * scale })?;
        let column = faer::concat![[overlap.get(at - self.coupled.., ..)], [below]] / scale;
        self.norm = self.norm.max(column.norm_max());
        self.projection.submatrix_mut(at, at, 2 * block, block).copy_from(column);
        self.coupled = at;
        Ok(())
    }

    /// Appends an orthonormal block that, with the basis, spans `next`, and gives the coordinates of
    /// `next` in that block. `norm` is that of A at the scale of `next`, or infinite if it is not known yet.
    ///
    /// A step multiplies a block's errors along the basis by about `norm` over the block's length. Where that growth is
    /// mild, and the last pass over the basis found little, this block can do without one. The next block's pass then
    /// measures what that cost.
    fn extend(&mut self, mut next: Mat<f64>, norm: f64) -> Result<Mat<f64>> {
        let ((rows, old), block) = (self.basis.shape(), self.block);
        let mut coordinates = Mat::<f64>::identity(block, block);
        self.basis.resize_with(rows, old + block, |_, _| 0.0);
        let (known, mut new) = self.basis.split_at_col_mut(old);
        for round in 0..8 {
            let spectrum = |next: &Mat<f64>| symmetric_eigen(gram(next.as_ref()).as_ref());
            let is_mild = |pairs: &Eigen| {
                let growth = norm / pairs.values[block - 1].sqrt();
                let expected = (f64::EPSILON * growth * growth).max(self.removed);
                growth <= MILD && expected <= self.slack.min(ORTHOGONALITY * growth)
            };
            let spared = (round == 0 && self.removed <= self.slack)
                .then(|| spectrum(&next))
                .transpose()?
                .filter(is_mild);
            let removed = spared
                .is_none()
                .then(|| project_out(next.as_mut(), known.as_ref()).squared_norm_l2());
            let Eigen { values, mut vectors } = spared.map_or_else(|| spectrum(&next), Ok)?;
            self.removed = removed
                .filter(|_| round == 0)
                .map_or(f64::INFINITY, |squares| (squares / values[block - 1]).sqrt());
            let floor = (values[0] * f64::EPSILON).max(1e-30);
            let lengths = values.iter().map(|value| value.max(floor).sqrt());
            let mut turned = product(coordinates.transpose(), vectors.as_ref());
            scale_columns(&mut turned, lengths.clone());
            coordinates = turned.transpose().to_owned();
            scale_columns(&mut vectors, lengths.map(f64::recip));
            multiply(new.as_mut(), Accum::Replace, next.as_ref(), vectors.as_ref(), 1.0);
            // Rounding errors grew by no more than the block was stretched.
            if values[block - 1] > (1e-3 * values[0]).max(removed.unwrap_or(0.0)).max(floor) {
                return Ok(coordinates);
            }
            next.copy_from(&new);
            if round > 0 {
                // Where the space has closed on itself, a fresh direction takes over.
                let kept = values.partition_point(|&value| value > 1e-12);
                next.get_mut(.., kept..).copy_from(noise(rows, block - kept, &mut self.random));
                coordinates.get_mut(kept.., ..).fill(0.0);
            }
        }
        Err(Error::Numerical("the Krylov basis could not be made orthonormal".into()))
    }

    /// The eigenpairs of VᵀAV.
    pub fn ritz_pairs(&self) -> Result<Eigen> {
        symmetric_eigen(self.projection.get(..self.size(), ..self.size()))
    }

    /// The residual A y − λ y of each Ritz vector y = V · `coordinates`, as coordinates in Q.
    pub fn residuals(&self, coordinates: MatRef<'_, f64>) -> Mat<f64> {
        product(self.projection.submatrix(self.size(), 0, self.block, self.size()), coordinates)
    }

    /// Replaces V by the Ritz vectors of `pairs`.
    pub fn restart(&mut self, pairs: &Eigen) {
        let (size, kept, block) = (self.size(), pairs.values.len(), self.block);
        let residuals = self.residuals(pairs.vectors.as_ref());
        self.basis.par_row_chunks_mut(512).for_each(|mut tile| {
            let mut new = Mat::zeros(tile.nrows(), kept + block);
            let (old, newest) = tile.as_ref().split_at_col(size);
            multiply_serial(
                new.get_mut(.., ..kept),
                Accum::Replace,
                old,
                pairs.vectors.as_ref(),
                1.0,
            );
            new.get_mut(.., kept..).copy_from(newest);
            tile.as_mut().get_mut(.., ..kept + block).copy_from(new);
        });
        self.basis.truncate(self.basis.nrows(), kept + block);
        self.projection.fill(0.0);
        for (index, &value) in pairs.values.iter().enumerate() {
            self.projection[(index, index)] = value;
        }
        self.projection.submatrix_mut(kept, 0, block, kept).copy_from(residuals);
        self.coupled = 0;
    }

    /// How far A V is from [V Q] P, after a restart, along a random sum of V's columns with these weights.
    /// It is a rounding error unless the operator is inexact or not symmetric.
    pub fn drift(&mut self, operator: &dyn SymmetricOperator, weights: &[f64]) -> f64 {
        let size = self.size();
        let mut mixture = noise(size, 1, &mut self.random);
        mixture.col_as_slice_mut(0).iter_mut().zip(weights).for_each(|(x, weight)| *x *= weight);
        let image = operator.apply(product(self.basis.get(.., ..size), mixture.as_ref()).as_ref());
        let expected = product(self.projection.get(..size + self.block, ..size), mixture.as_ref());
        (image - product(self.basis.as_ref(), expected.as_ref())).norm_l2() / (size as f64).sqrt()
    }

    /// V alone.
    pub fn into_vectors(mut self) -> Mat<f64> {
        self.basis.truncate(self.basis.nrows(), self.size());
        self.basis
    }
}
