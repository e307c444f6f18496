//! Alternating least squares with momentum.

use std::cell::{Cell, OnceCell};

use rankwise_core::{Observer, Result, Status, StopRule};
use rankwise_linalg::{Accum, Mat, gram, multiply, product};

use super::factors::{balance, congruence_of};
use crate::mttkrp::Update;
use crate::tucker::CANCELLED;
use rankwise_linalg::positive_inverse;

/// Keeps a step finite where components are dependent. It damps the step, and does not bias the answer.
const DAMPING: f64 = 1e-13;

/// Up to this variance inflation, one product with the inverse is as accurate as a step from the old factor, which
/// takes two. That is worth trying for a factor with so many rows for each column.
const INDEPENDENT: f64 = 100.0;
const LONG: usize = 16;

/// The gain is averaged over this many sweeps, since one with momentum may gain little by chance.
const WINDOW: usize = 4;

/// A relative squared error that is all rounding.
const EXACT: f64 = 1e-28;

/// What a CP model is fitted to.
pub(super) trait Target {
    /// The sum of squares of the data, as the last sweep saw it.
    fn squares(&self) -> f64;

    /// Is told before a sweep the sum of squared errors so far, and may ask for the Gram matrix of a factor.
    fn prepare<'g>(&mut self, _residual: f64, _gram: &dyn Fn(usize) -> &'g Mat<f64>) {}

    /// Gives `update` the MTTKRP of each mode once, in any order.
    fn sweep(&mut self, factors: &mut [Mat<f64>], update: Update<'_>);

    /// The same, but it may leave out the modes that remain once `update` has set `at_rest`.
    fn sweep_until(&mut self, factors: &mut [Mat<f64>], update: Update<'_>, _at_rest: &Cell<bool>) {
        self.sweep(factors, update);
    }

    /// The sum of squared errors taken entry by entry, if that is affordable.
    fn exact_residual(&mut self, _factors: &[Mat<f64>]) -> Option<f64> {
        None
    }

    /// The sum of squared errors to report for a finished run.
    fn final_residual(&mut self, run: &Descent) -> f64 {
        run.residual()
    }

    /// Brings finished factors to the shape of the input, if sweeps saw only a part of it.
    fn restore(&self, _factors: &mut [Mat<f64>]) {}
}

/// One run of sweeps, which can be taken further.
#[derive(Clone)]
pub(super) struct Descent {
    /// The best factors so far.
    pub factors: Vec<Mat<f64>>,
    /// Their sum of squared errors after each sweep.
    pub history: Vec<f64>,
    previous: Vec<Mat<f64>>,
    /// The number of sweeps since the momentum last overshot.
    streak: usize,
    nonnegative: bool,
}

impl Descent {
    pub fn new(mut factors: Vec<Mat<f64>>, nonnegative: bool) -> Self {
        balance(&mut factors);
        Self { factors, history: Vec::new(), previous: Vec::new(), streak: 0, nonnegative }
    }

    /// The sum of squared errors.
    pub fn residual(&self) -> f64 {
        self.history.last().copied().unwrap_or(f64::INFINITY)
    }

    /// Sweeps until the mean relative gain is within the tolerance, or the run has that many sweeps in all.
    pub fn run(
        &mut self,
        target: &mut dyn Target,
        stop: StopRule,
        observer: &dyn Observer,
    ) -> Result<Status> {
        loop {
            if let Some(status) = stop.status(self.history.len(), self.gain(target.squares())) {
                return Ok(status);
            }
            observer.step("fitting components", self.history.len(), stop.max_iterations)?;
            // To show that a good start is at the answer, the first mode of a sweep is enough.
            let negligible = stop.tolerance / (WINDOW * self.factors.len()) as f64;
            self.step_unless(target, if self.is_early() { negligible } else { 0.0 });
        }
    }

    /// Whether the run is too short for a full window, and has never overshot.
    fn is_early(&self) -> bool {
        self.history.len() <= WINDOW && self.streak == self.history.len()
    }

    fn gain(&self, squares: f64) -> f64 {
        let (sweeps, last) = (self.history.len(), self.residual());
        let over = |count: usize| match sweeps.checked_sub(count + 1) {
            Some(start) => (self.history[start] - last) / last / count as f64,
            None => f64::INFINITY,
        };
        // A start that is already at the answer need not wait for a full window.
        let early = if self.is_early() { WINDOW as f64 * over(1) } else { f64::INFINITY };
        // At a tolerance of zero, only an exact fit stops early.
        if last <= EXACT * squares { 0.0 } else { over(WINDOW).min(early).max(f64::MIN_POSITIVE) }
    }

    /// One sweep from a point ahead of the factors (Nesterov's momentum). If it overshoots, it is undone and
    /// the momentum starts again.
    pub fn step(&mut self, target: &mut dyn Target) {
        self.step_unless(target, 0.0);
    }

    /// The same, cut short if the first mode gains less than this `negligible` part.
    fn step_unless(&mut self, target: &mut dyn Target, negligible: f64) {
        // The previous factors lend their memory, since fresh pages cost more than the arithmetic.
        let mut next = std::mem::take(&mut self.previous);
        if self.streak > 1 {
            let momentum = (self.streak - 1) as f64 / (self.streak + 2) as f64;
            let floor = if self.nonnegative { 0.0 } else { f64::NEG_INFINITY };
            for (next, factor) in next.iter_mut().zip(&self.factors) {
                for r in 0..next.ncols() {
                    let pairs = next.col_as_slice_mut(r).iter_mut().zip(factor.col_as_slice(r));
                    pairs.for_each(|(past, x)| *past = (x + momentum * (x - *past)).max(floor));
                }
            }
        } else if next.is_empty() {
            next = self.factors.clone();
        } else {
            next.iter_mut().zip(&self.factors).for_each(|(next, factor)| next.copy_from(factor));
        }
        let residual = self.sweep(target, &mut next, negligible);
        if residual <= self.residual() {
            std::mem::swap(&mut self.factors, &mut next);
            self.streak += 1;
        } else {
            self.streak = 0;
            balance(&mut self.factors);
        }
        self.previous = next;
        self.history.push(self.residual().min(residual));
    }

    /// Gives the sum of squared errors that the sweep ends with.
    fn sweep(&self, target: &mut dyn Target, factors: &mut [Mat<f64>], negligible: f64) -> f64 {
        // A Gram matrix is formed when first needed, so the first mode's is formed only once.
        let mut grams = vec![OnceCell::new(); factors.len()];
        let (mut overlap, mut waiting, k) = (0.0, factors.len(), factors[0].ncols());
        let gram_of = |mode: usize| grams[mode].get_or_init(|| gram(factors[mode].as_ref()));
        target.prepare(self.residual(), &gram_of);
        let (at_rest, squares) = (Cell::new(false), target.squares());
        let update = &mut |mode: usize, mttkrp: &Mat<f64>, factors: &mut [Mat<f64>]| {
            let others = (0..factors.len()).filter(|&other| other != mode);
            let others =
                others.map(|other| grams[other].get_or_init(|| gram(factors[other].as_ref())));
            let hessian = congruence_of(others, k);
            let factor = &mut factors[mode];
            if self.nonnegative {
                descend(factor, mttkrp, &hessian)
            } else {
                solve(factor, mttkrp, &hessian)
            }
            grams[mode] = gram(factor.as_ref()).into();
            waiting -= 1;
            let may_rest = negligible > 0.0 && waiting + 1 == grams.len();
            if waiting == 0 || may_rest || at_rest.get() {
                overlap =
                    factor.col_iter().zip(mttkrp.col_iter()).map(|(a, b)| a.transpose() * b).sum();
            }
            if may_rest {
                let model = congruence_of(grams.iter().filter_map(OnceCell::get), k).sum();
                let gain = 1.0 - (squares - 2.0 * overlap + model) / self.residual();
                at_rest.set((0.0..negligible).contains(&gain));
            }
        };
        target.sweep_until(factors, update, &at_rest);
        let congruence = congruence_of(grams.iter().filter_map(OnceCell::get), k);
        let residual = target.squares() - 2.0 * overlap + congruence.sum();
        // The terms of the difference are as large as the data, or as components that cancel.
        let rounding = f64::EPSILON * target.squares().max(congruence.norm_max());
        if residual < CANCELLED / f64::EPSILON * rounding {
            return target.exact_residual(factors).unwrap_or(residual.max(rounding));
        }
        if residual.is_nan() { f64::INFINITY } else { residual }
    }
}

/// Moves `factor` to the least-squares solution of `factor · hessian = mttkrp`.
fn solve(factor: &mut Mat<f64>, mttkrp: &Mat<f64>, hessian: &Mat<f64>) {
    let is_accurate = |inverse: &Mat<f64>| {
        (0..hessian.ncols()).all(|r| inverse[(r, r)] * hessian[(r, r)] <= INDEPENDENT)
    };
    let long = factor.nrows() >= LONG * factor.ncols();
    if let Some(inverse) =
        long.then(|| positive_inverse(hessian.as_ref())).flatten().filter(is_accurate)
    {
        return multiply(factor.as_mut(), Accum::Replace, mttkrp.as_ref(), inverse.as_ref(), 1.0);
    }
    let mut slope = mttkrp.clone();
    multiply(slope.as_mut(), Accum::Add, factor.as_ref(), hessian.as_ref(), -1.0);
    let inverse = [DAMPING, 1e3 * DAMPING, 1e6 * DAMPING].into_iter().find_map(|damping| {
        let mut damped = hessian.clone();
        for r in 0..damped.ncols() {
            damped[(r, r)] =
                if damped[(r, r)] > 1e-200 { damped[(r, r)] * (1.0 + damping) } else { 1.0 };
        }
        positive_inverse(damped.as_ref())
    });
    if let Some(inverse) = inverse {
        multiply(factor.as_mut(), Accum::Add, slope.as_ref(), inverse.as_ref(), 1.0);
    }
}

/// Moves `factor` towards the nonnegative solution, a column at a time.
fn descend(factor: &mut Mat<f64>, mttkrp: &Mat<f64>, hessian: &Mat<f64>) {
    const ROUNDS: usize = 3;
    let k = hessian.ncols();
    for r in (0..ROUNDS * k).map(|step| step % k).filter(|&r| hessian[(r, r)] > 1e-200) {
        let (mut next, step) =
            (product(factor.as_ref(), hessian.subcols(r, 1)), hessian[(r, r)].recip());
        let terms = next
            .col_as_slice_mut(0)
            .iter_mut()
            .zip(mttkrp.col_as_slice(r))
            .zip(factor.col_as_slice(r));
        terms.for_each(|((x, wanted), old)| *x = (old + (wanted - *x) * step).max(0.0));
        // A column of zeros would end the component for good, so a trace of it is kept.
        if next.norm_max() == 0.0 {
            next = factor.subcols(r, 1) * 1e-4;
        }
        factor.subcols_mut(r, 1).copy_from(next);
    }
}
