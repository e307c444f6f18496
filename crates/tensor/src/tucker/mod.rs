//! The Tucker decomposition.

mod hosvd;
mod model;
mod sample;
mod sparse;

use std::cell::LazyCell;

use rankwise_core::{Error, Fit, Observer, Report, Result, Silent, Status, StopRule, check_memory};
use rayon::prelude::*;

use crate::sparse::Compact;
use crate::survey::Surveyed;
use crate::{Dense, Sparse, Tensor};
pub(crate) use hosvd::Compression;
pub use model::TuckerModel;
use sparse::Iteration;

/// A share of the sum of squares that a subtraction still gives to six digits.
pub(crate) const CANCELLED: f64 = 1e-9;

/// The parameters of a Tucker decomposition: a small core, multiplied along each mode by a factor with
/// orthonormal columns.
///
/// The start is the sequentially truncated higher-order SVD, whose error is within √order of the best. Sweeps
/// of higher-order orthogonal iteration then lower the error until a sweep gains too little. The report's
/// objective is the relative error.
///
/// For a dense tensor, a sweep costs O(entries × rank) and reads it twice. A sparse one starts from the plain
/// higher-order SVD, needs memory for its entries, the factors and the core, and has a relative error that is not
/// resolved below about 1e-8.
#[derive(Clone)]
pub struct Tucker<'a> {
    size: Size,
    refine: bool,
    seed: u64,
    stop: StopRule,
    observer: &'a dyn Observer,
}

#[derive(Clone)]
enum Size {
    Ranks(Vec<usize>),
    Error(f64),
}

impl<'a> Tucker<'a> {
    /// Asks for a core of this shape.
    pub fn new(ranks: &[usize]) -> Self {
        let stop = StopRule { max_iterations: 200, tolerance: 1e-4 };
        Self { size: Size::Ranks(ranks.to_vec()), refine: true, seed: 0, stop, observer: &Silent }
    }

    /// Asks for a small core with at most this relative error.
    pub fn within(error: f64) -> Self {
        Self { size: Size::Error(error), ..Self::new(&[]) }
    }

    /// With `false`, gives the truncated higher-order SVD alone.
    pub fn refine(self, refine: bool) -> Self {
        Self { refine, ..self }
    }

    /// The seed of the eigensolvers; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The fit stops when the second half of a sweep changes the error, and the core's norm, by at most this part of
    /// itself; 1e-4 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { stop: StopRule { tolerance, ..self.stop }, ..self }
    }

    /// The most sweeps to take; 200 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { stop: StopRule { max_iterations, ..self.stop }, ..self }
    }

    /// Hears of each sweep.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Decomposes a tensor that has no missing value.
    pub fn fit<'t>(&self, tensor: impl Into<Tensor<'t>>) -> Result<Fit<TuckerModel>> {
        let tensor = tensor.into();
        self.check(tensor.shape())?;
        match tensor {
            Tensor::Dense(dense) => self.fit_dense(dense),
            Tensor::Sparse(sparse) => self.fit_sparse(sparse),
        }
    }

    fn check(&self, shape: &[usize]) -> Result<()> {
        self.stop.check()?;
        match &self.size {
            &Size::Error(error) if !(0.0..1.0).contains(&error) => {
                Err(Error::parameter("the relative error", error, "at least 0 and below 1"))
            }
            Size::Error(_) => Ok(()),
            Size::Ranks(ranks) if ranks.len() != shape.len() => {
                let order = format!("one for each of the {} modes", shape.len());
                Err(Error::parameter("the number of ranks", ranks.len(), order))
            }
            Size::Ranks(ranks) => {
                match (0..shape.len()).find(|&mode| !(1..=shape[mode]).contains(&ranks[mode])) {
                    Some(mode) => {
                        let range =
                            format!("from 1 to {}, the length of mode {}", shape[mode], mode + 1);
                        Err(Error::parameter("a rank", ranks[mode], range))
                    }
                    None => Ok(()),
                }
            }
        }
    }

    fn fit_sparse(&self, input: &Sparse) -> Result<Fit<TuckerModel>> {
        let least = match &self.size {
            Size::Ranks(ranks) => ranks.clone(),
            Size::Error(_) => vec![1; input.shape().len()],
        };
        let check = |ranks: &[usize]| {
            let mut modes = input.shape().iter().zip(ranks);
            modes.try_for_each(|(&length, &rank)| check_memory("a factor", length, rank + 1))
        };
        check(&least)?;
        let data = Compact::new(input, &least);
        let iteration = LazyCell::new(|| Iteration::new(&data.tensor));
        let mut fit = match &self.size {
            Size::Ranks(ranks) => {
                Compression::sparse_to_ranks(&data.tensor, ranks, self.refine, self.seed)?
            }
            Size::Error(error) => {
                let improve = |fit: &mut Compression| {
                    (0..if self.refine { 2 } else { 0 })
                        .try_for_each(|_| iteration.improve(fit, self.seed).map(drop))
                };
                let allowed = error * error * data.squares;
                Compression::sparse_to_error(&data.tensor, allowed, improve, self.seed)?
            }
        };
        check(fit.core.shape())?;
        let report =
            self.iterate(&mut fit, data.squares, |fit| iteration.improve(fit, self.seed))?;
        data.restore(&mut fit.bases);
        let error = report.objective[report.iterations];
        Ok(Fit { model: TuckerModel::new(fit, data.unit, error)?, report })
    }

    fn fit_dense(&self, input: &Dense<'_>) -> Result<Fit<TuckerModel>> {
        let Surveyed { tensor, unit, squares, .. } = Surveyed::complete(input, "Tucker")?;
        let mut fit = match &self.size {
            Size::Ranks(ranks) if self.refine => {
                Compression::estimate(&tensor, squares, ranks, usize::MAX, self.seed)?
            }
            Size::Ranks(ranks) => Compression::to_ranks(&tensor, ranks, self.seed)?,
            Size::Error(error) => {
                Compression::to_error(&tensor, error * error * squares, self.seed)?
            }
        };
        let report = self.iterate(&mut fit, squares, |fit| fit.improve(&tensor, self.seed))?;
        let mut error = report.objective[report.iterations];
        if error * error < CANCELLED && squares > 0.0 {
            error = (exact_residual(&tensor, &fit) / squares).sqrt();
        }
        Ok(Fit { model: TuckerModel::new(fit, unit, error)?, report })
    }

    /// Sweeps until the stop rule is met. The data has this sum of `squares`, and `sweep` gives that of the core
    /// halfway through.
    fn iterate(
        &self,
        fit: &mut Compression,
        squares: f64,
        mut sweep: impl FnMut(&mut Compression) -> Result<f64>,
    ) -> Result<Report> {
        let error = |core: f64| ((squares - core).max(0.0) / squares.max(f64::MIN_POSITIVE)).sqrt();
        let mut report =
            Report { objective: vec![error(fit.core.sum_of_squares())], ..Report::direct() };
        while self.refine && report.objective[report.iterations].powi(2) > 1e-14 {
            self.observer.step(
                "improving the factors",
                report.iterations,
                self.stop.max_iterations,
            )?;
            let (before, after) = (sweep(fit)?, fit.core.sum_of_squares());
            // Where little is explained, as of sparse counts, the error barely shows a gain.
            let gain = (1.0 - error(after) / error(before)).max(0.5 * (1.0 - before / after));
            report.objective.push(error(after));
            report.iterations += 1;
            report.status = Status::Converged;
            if let Some(status) = self.stop.status(report.iterations, gain) {
                report.status = status;
                break;
            }
        }
        if report.status == Status::IterationLimit {
            report
                .warnings
                .push(format!("the error was still falling after {} sweeps", report.iterations));
        }
        Ok(report)
    }
}

/// The sum of squared errors, taken entry by entry, a few slices at a time.
fn exact_residual(tensor: &Dense<'_>, fit: &Compression) -> f64 {
    let (_, length, after) = tensor.around(0);
    let height = length.div_ceil(16);
    let slices =
        tensor.values().par_chunks(height * after).zip(fit.bases[0].par_row_chunks(height));
    let sums = slices.map(|(given, rows)| {
        let grow = |part: Dense<'_>, mode: usize| part.project(mode, fit.bases[mode].transpose());
        let fitted = (1..fit.bases.len()).fold(fit.core.project(0, rows.transpose()), grow);
        given.iter().zip(fitted.values()).map(|(x, y)| (x - y).powi(2)).sum::<f64>()
    });
    sums.collect::<Vec<_>>().into_iter().sum()
}
