//! The state of a block Lanczos iteration with thick restarts.

use faer::{Accum, Mat, MatRef};
use rand::RngExt;
use rankwise_core::{Error, Result, Stream};
use rayon::prelude::*;

use crate::dense::project_out;
use crate::{
    Eigen, SymmetricOperator, gram, multiply_serial, product, scale_columns, symmetric_eigen,
    unit_scale,
};

/// An orthonormal basis [V Q] and a matrix P with A V = [V Q] P, where Q is one block.
pub(crate) struct Krylov {
    block: usize,
    basis: Mat<f64>,
    /// The lower triangle of P.
    projection: Mat<f64>,
    /// The first column of the basis that A Q has more than rounding errors along.
    coupled: usize,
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
        mut random: Stream,
    ) -> Result<Self> {
        let start = noise(dimension, block, &mut random);
        let mut basis = Mat::zeros(dimension, 0);
        basis.reserve(dimension, capacity + block);
        let projection = Mat::zeros(capacity + block, capacity);
        let mut krylov = Self { block, basis, projection, coupled: 0, random };
        krylov.extend(start)?;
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
        let image = operator.apply(self.newest());
        if !image.is_all_finite() {
            return Err(Error::Data("the operator gave a value that is not finite".into()));
        }
        self.extend(&image * unit_scale(image.norm_max()))?;
        let column = product(self.basis.get(.., at..).transpose(), image.as_ref());
        self.projection.submatrix_mut(at, at, 2 * block, block).copy_from(column);
        self.coupled = at;
        Ok(())
    }

    /// Appends an orthonormal block that, with the basis, spans `next`.
    fn extend(&mut self, mut next: Mat<f64>) -> Result<()> {
        for round in 0..8 {
            let from = if round == 0 { self.coupled } else { 0 };
            project_out(next.as_mut(), self.basis.get(.., from..));
            let Eigen { values, mut vectors } = symmetric_eigen(gram(next.as_ref()).as_ref())?;
            let floor = (values[0] * f64::EPSILON).max(1e-30);
            scale_columns(&mut vectors, values.iter().map(|value| value.max(floor).sqrt().recip()));
            next = product(next.as_ref(), vectors.as_ref());
            if round > 0 && values[self.block - 1] > 0.25 {
                let (rows, old) = self.basis.shape();
                self.basis.resize_with(rows, old + self.block, |i, j| next[(i, j - old)]);
                return Ok(());
            }
            if round > 0 {
                // The space has closed on itself in some direction; a fresh one takes its place.
                let kept = values.partition_point(|&value| value > 1e-12);
                let fresh = noise(next.nrows(), self.block - kept, &mut self.random);
                next.get_mut(.., kept..).copy_from(fresh);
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
    pub fn into_vectors(self) -> Mat<f64> {
        self.basis.get(.., ..self.size()).to_owned()
    }
}
