//! The search for a start, on a compressed copy of the data.

use rankwise_core::{Observer, Result, Silent, StopRule, stream};
use rankwise_linalg::{Mat, product};
use rayon::prelude::*;

use super::als::{Descent, Target};
use super::factors::{orient, random};
use super::targets::{Complete, Compressed};
use crate::Dense;
use crate::jennrich::{diagonalize, longest_two};
use crate::shape::size;
use crate::tucker::Compression;

/// After so many sweeps in all, so many of the best runs go on.
const ROUNDS: [(usize, usize); 3] = [(12, 8), (50, 3), (400, 1)];

/// The most random starts, and the multiplications that a sweep of them all may take.
const RANDOM_STARTS: (usize, usize) = (20, 100_000_000);

/// With so many entries, compression is most of the work, and the narrowest is tried first.
const LARGE: usize = 1 << 20;

/// For a run on a core, where sweeps are cheap.
const CORE_TOLERANCE: f64 = 1e-7;

/// A relative squared error that compression cannot tell from zero.
const ROUNDING: f64 = 1e-22;

pub(super) struct Search<'a> {
    pub k: usize,
    pub seed: u64,
    pub nonnegative: bool,
    pub observer: &'a dyn Observer,
}

impl Search<'_> {
    /// The tensor in at most `width` directions a mode.
    fn compress(&self, tensor: &Dense<'_>, squares: f64, width: usize) -> Result<Compression> {
        let shape = tensor.shape();
        let others = |mode: usize| size(&shape[..mode]).saturating_mul(size(&shape[mode + 1..]));
        let ranks =
            Vec::from_iter((0..shape.len()).map(|mode| shape[mode].min(width).min(others(mode))));
        Compression::estimate(tensor, squares, &ranks, self.k, self.seed)
    }

    /// A start for a tensor with this sum of `squares`. It has fewer than k components if those fit exactly.
    pub fn start_dense(&self, tensor: &Dense<'_>, squares: f64) -> Result<Vec<Mat<f64>>> {
        if tensor.values().len() >= LARGE {
            let compression = self.compress(tensor, squares, self.k)?;
            if let Some((factors, true)) = self.algebraic(&compression, squares)? {
                return self.constrained(&compression, &factors);
            }
        }
        // The best k components need not lie in the best k directions of each mode, but they nearly do in twice as
        // many.
        let compression = self.compress(tensor, squares, 2 * self.k)?;
        self.constrained(&compression, &self.unconstrained(&compression, squares)?)
    }

    /// The tensor's factors, nonnegative if they must be, from the best `free` ones of its core.
    fn constrained(&self, compression: &Compression, free: &[Mat<f64>]) -> Result<Vec<Mat<f64>>> {
        let free = expand(&compression.bases, free);
        if !self.nonnegative {
            return Ok(free);
        }
        let mut clipped = free;
        if !clip(&mut clipped) {
            return Ok(clipped);
        }
        let (shape, kept) =
            (Vec::from_iter(clipped.iter().map(Mat::nrows)), compression.core.sum_of_squares());
        let work =
            self.k * (compression.core.values().len() + 4 * self.k * shape.iter().sum::<usize>());
        let mut starts = self.random_starts(&shape, 0.0, kept, work);
        starts.insert(0, clipped);
        Ok(self
            .race(starts, true, CORE_TOLERANCE, || Compressed { compression, squares: kept })?
            .factors)
    }

    /// Factors of the core.
    fn unconstrained(&self, compression: &Compression, squares: f64) -> Result<Vec<Mat<f64>>> {
        let algebraic = match self.algebraic(compression, squares)? {
            Some((factors, true)) => return Ok(factors),
            unsettled => unsettled,
        };
        let (core, kept) = (&compression.core, compression.core.sum_of_squares());
        let mut starts = self.random_starts(core.shape(), -1.0, kept, self.k * core.values().len());
        if let Some((mut factors, _)) = algebraic {
            // The components that Jennrich's method could not give start small.
            for (factor, filler) in factors.iter_mut().zip(&starts[0]) {
                factor.resize_with(filler.nrows(), self.k, |i, r| 0.1 * filler[(i, r)]);
            }
            starts.insert(0, factors);
        }
        Ok(self.race(starts, false, CORE_TOLERANCE, || Complete::new(core))?.factors)
    }

    /// Factors of the core from Jennrich's method, and whether they settle the matter.
    fn algebraic(
        &self,
        compression: &Compression,
        squares: f64,
    ) -> Result<Option<(Vec<Mat<f64>>, bool)>> {
        let core = &compression.core;
        let Some(count) = self.algebraic_count(core)? else { return Ok(None) };
        let narrow =
            core.corner(&Vec::from_iter(core.shape().iter().map(|&length| length.min(count))));
        let start = diagonalize(&narrow, count, &mut stream(self.seed, 0))?.0;
        let entries = size(&Vec::from_iter(compression.bases.iter().map(Mat::nrows)));
        // A small core holds a small part of the error, so a gain there counts for less.
        let tolerance = CORE_TOLERANCE * (entries / narrow.values().len()).min(100) as f64;
        let mut run = self.race(vec![start], false, tolerance, || Complete::new(&narrow))?;
        for (factor, &length) in run.factors.iter_mut().zip(core.shape()) {
            factor.resize_with(length, count, |_, _| 0.0);
        }
        let (residual, discarded) = (run.residual(), squares - narrow.sum_of_squares());

        let exact = residual <= ROUNDING * squares && discarded <= 1e-13 * squares;
        let settled =
            exact || count == self.k && is_noise(&narrow, self.k, residual, discarded, entries);
        Ok(Some((run.factors, settled)))
    }

    /// How many components Jennrich's method can give: k, unless the second highest rank of a mode is lower.
    fn algebraic_count(&self, core: &Dense<'_>) -> Result<Option<usize>> {
        let floor = ROUNDING * core.sum_of_squares();
        let rank = |mode| -> Result<usize> {
            let slices = core.unfold(mode)?;
            Ok(slices
                .row_iter()
                .rposition(|slice| slice.squared_norm_l2() > floor)
                .map_or(1, |last| last + 1))
        };
        let ranks = (0..core.shape().len()).map(rank).collect::<Result<Vec<_>>>()?;
        Ok(longest_two(&ranks).map(|[_, second]| ranks[second].min(self.k)))
    }

    fn random_starts(
        &self,
        shape: &[usize],
        least: f64,
        squares: f64,
        work: usize,
    ) -> Vec<Vec<Mat<f64>>> {
        let count = (RANDOM_STARTS.1 / work).clamp(2, RANDOM_STARTS.0) as u64;
        (1..=count)
            .map(|index| random(shape, self.k, least, squares, &mut stream(self.seed, index)))
            .collect()
    }

    /// Runs every start a little, the better ones further, and gives the best.
    fn race<T: Target>(
        &self,
        starts: Vec<Vec<Mat<f64>>>,
        nonnegative: bool,
        tolerance: f64,
        target: impl Fn() -> T + Sync,
    ) -> Result<Descent> {
        let mut runs =
            Vec::from_iter(starts.into_iter().map(|start| Descent::new(start, nonnegative)));
        for (round, (max_iterations, survivors)) in ROUNDS.into_iter().enumerate() {
            let stop = StopRule { max_iterations, tolerance };
            runs.par_iter_mut().try_for_each(|run| {
                self.observer.step("finding a start", round, ROUNDS.len())?;
                run.run(&mut target(), stop, &Silent).map(drop)
            })?;
            runs.sort_by(|a, b| a.residual().total_cmp(&b.residual()));
            runs.truncate(survivors);
        }
        Ok(runs.swap_remove(0))
    }
}

/// Makes factors nonnegative, and tells whether that took more than turning columns over.
pub(super) fn clip(factors: &mut [Mat<f64>]) -> bool {
    orient(factors);
    let columns = factors.iter_mut().flat_map(Mat::col_iter_mut);
    let negatives = columns.flat_map(|column| column.iter_mut()).filter(|x| **x < 0.0);
    // A little of the negative part keeps a component that has no other from vanishing.
    negatives.fold(false, |_, x| {
        *x *= -1e-3;
        true
    })
}

/// Whether what k components leave of a core is no more, for each degree of freedom, than what compression left
/// of the data's `entries`. No other start could then do better.
fn is_noise(core: &Dense<'_>, k: usize, residual: f64, discarded: f64, entries: usize) -> bool {
    let (shape, cells) = (core.shape(), core.values().len() as f64);
    let free = cells - (k * (shape.iter().sum::<usize>() + 1 - shape.len())) as f64;
    let is_matrix = shape.iter().filter(|&&length| length > 1).count() <= 2 && k > 1;
    // Three standard deviations of a sum of that many squares.
    let allowed =
        discarded / (entries as f64 - cells).max(1.0) * (1.1 * free + 3.0 * (2.0 * free).sqrt());
    is_matrix || free >= 20.0 && residual <= allowed
}

/// The factors of a tensor, from those of its core.
pub(crate) fn expand(bases: &[Mat<f64>], factors: &[Mat<f64>]) -> Vec<Mat<f64>> {
    bases
        .iter()
        .zip(factors)
        .map(|(basis, factor)| product(basis.as_ref(), factor.as_ref()))
        .collect()
}
