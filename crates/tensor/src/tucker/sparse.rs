//! The higher-order SVD and orthogonal iteration of a sparse tensor.

use rankwise_core::{Result, check_memory};
use rankwise_linalg::{Eigen, Lanczos, Mat, orthonormal_basis};
use rayon::prelude::*;

use super::Compression;
use super::hosvd::trim;
use crate::cp::expand;
use crate::shape::size;
use crate::sparse::{Gram, Projection, Slices};
use crate::{Dense, Sparse};

/// The relative residual of a direction: of one that is final, and of one that sweeps will improve.
const TOLERANCE: (f64, f64) = (1e-5, 1e-2);

/// A projection is formed whole if it has no more numbers than this, or than so many for each entry.
const WHOLE: (usize, usize) = (1 << 20, 4);

impl Compression {
    /// The truncated HOSVD at these ranks; a `rough` one is for a fit that will be improved.
    pub fn sparse_to_ranks(
        tensor: &Sparse,
        ranks: &[usize],
        rough: bool,
        seed: u64,
    ) -> Result<Self> {
        check_memory("the core", size(ranks), 3)?;
        let tolerance = if rough { TOLERANCE.1 } else { TOLERANCE.0 };
        let basis = |(mode, &rank): (usize, &usize)| {
            Ok(leading(&Gram::new(tensor, mode), rank, tolerance, seed)?.vectors)
        };
        let bases = ranks.par_iter().enumerate().map(basis).collect::<Result<_>>()?;
        Self::project(tensor, bases)?.nested(|core| Self::to_ranks(core, ranks, seed))
    }

    /// The same, at low ranks that leave out a sum of squares of at most `allowed` in all.
    ///
    /// What the modes leave out overlaps, so far lower ranks may do than each would need alone. The ranks therefore
    /// double until a fit, after `improve`, is good enough. A mode stops growing once it is within its share.
    pub fn sparse_to_error(
        tensor: &Sparse,
        allowed: f64,
        improve: impl Fn(&mut Self) -> Result<()>,
        seed: u64,
    ) -> Result<Self> {
        let (order, squares) = (tensor.shape().len(), tensor.sum_of_squares());
        let mut growing = Vec::from_iter((0..order).map(|mode| (mode, Gram::new(tensor, mode))));
        let (mut bases, mut count) = (vec![Mat::<f64>::new(); order], 2);
        loop {
            let mut ranks = Vec::from_iter(bases.iter().map(Mat::ncols));
            growing.iter().for_each(|(mode, gram)| ranks[*mode] = count.min(gram.most));
            check_memory("the core that this error needs", size(&ranks), 3)?;
            for (mode, gram) in std::mem::take(&mut growing) {
                let mut pairs = leading(&gram, ranks[mode], TOLERANCE.0, seed)?;
                if trim(&mut pairs, squares, gram.most, allowed / order as f64).is_none() {
                    growing.push((mode, gram));
                }
                bases[mode] = pairs.vectors;
            }
            let mut fit = Self::project(tensor, bases.clone())?;
            let spare = |fit: &Self| allowed - (squares - fit.core.sum_of_squares());
            if !growing.is_empty() {
                improve(&mut fit)?;
            }
            if growing.is_empty() || spare(&fit) >= 1e-14 * squares {
                return fit
                    .nested(|core| Self::to_error(core, spare(&fit).clamp(0.0, allowed), seed));
            }
            count *= 2;
        }
    }

    fn project(tensor: &Sparse, bases: Vec<Mat<f64>>) -> Result<Self> {
        let core = tensor.multilinear(&Vec::from_iter(bases.iter().map(Mat::as_ref)))?;
        Ok(Self { core, bases })
    }

    /// Compresses the core in turn, which also puts its slices in order of falling size.
    fn nested(&self, compress: impl FnOnce(&Dense<'_>) -> Result<Self>) -> Result<Self> {
        let Self { core, bases } = compress(&self.core)?;
        Ok(Self { core, bases: expand(&self.bases, &bases) })
    }
}

/// A tensor arranged for orthogonal iteration.
pub(super) struct Iteration<'a> {
    tensor: &'a Sparse,
    slices: Vec<Slices<'a>>,
}

impl<'a> Iteration<'a> {
    pub fn new(tensor: &'a Sparse) -> Self {
        let modes = (0..tensor.shape().len()).into_par_iter();
        Self { tensor, slices: modes.map(|mode| Slices::new(tensor, mode)).collect() }
    }

    /// One sweep, which gives the core's sum of squares halfway through. A mode whose projection is too large to
    /// hold takes one step of subspace iteration towards its best basis, which also never raises the error.
    pub fn improve(&self, fit: &mut Compression, seed: u64) -> Result<f64> {
        let (ranks, mut between) = (fit.core.shape().to_vec(), 0.0);
        let room = WHOLE.0.max(WHOLE.1 * self.tensor.nnz());
        for (mode, slices) in self.slices.iter().enumerate() {
            if mode == ranks.len() / 2 {
                between = fit.core.sum_of_squares();
            }
            let projection =
                Projection::new(slices, &Vec::from_iter(fit.bases.iter().map(Mat::as_ref)));
            let values = if projection.width().saturating_mul(fit.bases[mode].nrows()) <= room {
                let whole = projection.to_dense();
                fit.bases[mode] = whole.leading(0, ranks[mode], seed)?.vectors;
                whole.project(0, fit.bases[mode].as_ref()).values().to_vec()
            } else {
                let directions = orthonormal_basis(fit.core.unfold(mode)?.transpose());
                let mut image = projection.apply(directions.as_ref());
                image.resize_with(image.nrows(), ranks[mode], |_, _| 0.0);
                fit.bases[mode] = orthonormal_basis(image.as_ref());
                projection.contract(fit.bases[mode].as_ref())
            };
            let (mut shape, mut order) = (ranks.clone(), Vec::from_iter(0..ranks.len()));
            shape[..=mode].rotate_right(1);
            order[..=mode].rotate_left(1);
            fit.core = Dense::from_parts(shape, values).permuted(&order);
        }
        *fit = fit.nested(|core| Compression::to_ranks(core, &ranks, seed))?;
        Ok(between)
    }
}

fn leading(gram: &Gram, count: usize, tolerance: f64, seed: u64) -> Result<Eigen> {
    Ok(Lanczos::new(count).seed(seed).tolerance(tolerance).solve(gram)?.model)
}
