//! The alternating iteration, with the extrapolation of Ang and Gillis.

use std::mem::swap;

use rankwise_core::{Report, Result, Status};
use rankwise_linalg::Mat;

use super::measure::Misfit;
use super::penalty::{Charges, Penalties, Size};
use super::problem::{ACCEPTS, Side};
use super::products::Products;
use super::real::{Real, convert, gram};
use super::start::start;
use super::temper::Tempered;
use super::update::Updater;
use super::{Loss, Nmf, Problem};

/// The iterations over which progress is judged.
const WINDOW: usize = 10;

/// The relative objective below which the updates' own figure for it is mostly rounding.
const NEAR_EXACT: f64 = 1e-11;

/// The relative objective of a fit that is exact to about twelve digits.
const EXACT: f64 = 1e-25;

/// The multiplications, in one product of each iteration so far, below which a fit's time hardly
/// matters.
const CHEAP: f64 = 5e8;

/// Those below which it is about a millisecond.
const TRIVIAL: f64 = 1e7;

/// The relative objective of a close fit. Below it, a costly fit judges its gains against this.
const CLOSE: f64 = 3e-3;

/// The squared cosine above which a component only repeats another, and counts as dead.
const PARALLEL: f64 = 1.0 - 1e-5;

/// `w` and the transpose of `h`.
type Factors<T> = [Mat<T>; 2];

pub(super) struct Descent<'a> {
    settings: &'a Nmf<'a>,
    problem: &'a Problem<'a>,
    charges: &'a Charges,
    totals: Size,
    /// The lowest objective so far at each iteration, over [`reference`](Self::reference).
    trace: Vec<f64>,
}

impl<'a> Descent<'a> {
    pub fn new(
        settings: &'a Nmf<'a>,
        problem: &'a Problem<'a>,
        charges: &'a Charges,
        totals: Size,
    ) -> Self {
        Self { settings, problem, charges, totals, trace: Vec::new() }
    }

    pub fn run(mut self) -> Result<(Factors<f64>, Report)> {
        let (mut factors, mut status) = self.descend()?;
        if let Some(tempered) = Tempered::new(self.problem, self.settings.k)? {
            let mut rival = Self { trace: Vec::new(), ..self };
            let outcome = rival.descend_from(tempered)?;
            if rival.trace.last() < self.trace.last() {
                ((factors, status), self) = (outcome, rival);
            }
        }
        let (status, iterations) = (status.unwrap_or(Status::Converged), self.trace.len());
        Ok((factors, Report { status, iterations, objective: self.trace, warnings: Vec::new() }))
    }

    /// Iterates in `f32` while that can tell progress from rounding, and in `f64` from then on.
    fn descend(&mut self) -> Result<(Factors<f64>, Option<Status>)> {
        let Nmf { k, seed, .. } = *self.settings;
        let mut products = Products::new(self.problem, k);
        let mut rough = start(self.problem, &mut products, self.totals.sum, k, seed)?;
        let mut status = self.iterate(Some(products), &mut rough)?;
        let mut factors = rough.map(|factor| convert(&factor));
        if status.is_none() {
            status = self.iterate(None, &mut factors)?;
        }
        Ok((factors, status))
    }

    fn descend_from(&mut self, tempered: Tempered) -> Result<(Factors<f64>, Option<Status>)> {
        let (data, Nmf { loss, unlisted, .. }) = (tempered.data(), *self.settings);
        let problem = Problem::new(data, ACCEPTS.survey(data)?, loss, unlisted);
        let free = Charges::new(Penalties::default(), loss, problem.unit);
        let (factors, _) =
            Descent::new(self.settings, &problem, &free, problem.totals()).descend()?;
        let mut factors = tempered.restore(factors, problem.unit);
        drop(tempered);
        let status = self.iterate(None, &mut factors)?;
        Ok((factors, status))
    }

    fn reference(&self) -> f64 {
        match self.problem.loss {
            Loss::Frobenius => 0.5 * self.totals.squares,
            Loss::KullbackLeibler => self.totals.sum,
        }
    }

    fn misfit<T: Real>(&self, [w, h]: [&Mat<T>; 2]) -> Misfit {
        Misfit::new(self.problem, &convert(w), &convert(h))
    }

    /// Improves `best` until the stopping rule gives a status, or until `T` has too few digits to
    /// go on.
    fn iterate<T: Real>(
        &mut self,
        products: Option<Products<'a, T>>,
        best: &mut Factors<T>,
    ) -> Result<Option<Status>> {
        let Nmf { k, stop, observer, .. } = *self.settings;
        let mut updater = Updater::new(self.problem, products, k, self.totals.squares);
        let divergence = self.problem.loss == Loss::KullbackLeibler;
        // A divergence is infinite where the fit is zero, so extrapolation must stop short of that.
        let least = if divergence { 0.5 } else { 0.0 };
        let single = T::EPSILON > f64::EPSILON;
        let [mut w, mut h] = best.clone();
        let ([mut last_w, mut ahead_h], mut ahead_w) = (best.clone(), w.clone());
        let (mut momentum, mut lowest) = (Momentum::new(), f64::INFINITY);
        let (mut plain, mut near_exact, mut may_revive) = (true, false, true);
        loop {
            let done = self.trace.len();
            observer.step("factorising", done, stop.max_iterations)?;
            copy(&best[0], &mut w);
            let reviving = may_revive
                && lowest.is_finite()
                && (plain || done.is_multiple_of(WINDOW))
                && self.revive(best, &mut w, &mut ahead_h);
            plain |= reviving;
            swap(&mut ahead_h, &mut h);
            let penalties = self.charges.on(Side::Rows, &w, &h);
            updater.improve(self.problem, Side::Rows, &h, &mut w, &penalties);
            extrapolate(
                &last_w,
                &w,
                if plain { 0.0 } else { momentum.weight },
                least,
                &mut ahead_w,
            );
            let penalties = self.charges.on(Side::Columns, &ahead_w, &h);
            let mut loss =
                updater.improve(self.problem, Side::Columns, &ahead_w, &mut h, &penalties);
            near_exact |= !single && loss < NEAR_EXACT * self.reference();
            if near_exact {
                loss = self.misfit([&ahead_w, &h]).loss();
            }
            let objective = (loss.max(0.0) + self.charges.total(&ahead_w, &h)) / self.reference();
            let better = loss.is_finite() && objective < lowest;
            let stuck = !better && plain && !reviving;
            if better {
                extrapolate(&best[1], &h, momentum.weight, least, &mut ahead_h);
                swap(&mut best[0], &mut ahead_w);
                swap(&mut best[1], &mut h);
                swap(&mut last_w, &mut w);
                lowest = objective;
                momentum.grow();
            } else {
                copy(&best[1], &mut ahead_h);
                may_revive &= !reviving;
                momentum.shrink();
            }
            plain = !better;
            self.trace.push(lowest);

            // A fit that still halves its objective in a window is on its way to being exact.
            let wanted = self.least_gain(lowest).min(lowest);
            let noise = if single { 0.5 * T::EPSILON } else { 0.0 };
            let earlier = self.trace.iter().rev().nth(WINDOW).unwrap_or(&f64::INFINITY);
            let gain = (earlier - lowest).abs();
            if gain <= wanted && noise <= wanted {
                return Ok(Some(Status::Converged));
            } else if done + 1 == stop.max_iterations {
                return Ok(Some(Status::IterationLimit));
            } else if stuck || gain <= noise || lowest <= noise.max(EXACT) {
                return Ok(None);
            }
        }
    }

    /// What a window must gain. The longer a fit has run, the more it takes to go on: one that
    /// converges fast is finished to many digits, and a slow crawl is cut short unless it costs
    /// next to nothing.
    fn least_gain(&self, objective: f64) -> f64 {
        let (done, Nmf { k, stop, .. }) = (self.trace.len() as f64, *self.settings);
        // An iteration on the divergence costs several on the squares.
        let done = done * if self.problem.loss == Loss::Frobenius { 1.0 } else { 4.0 };
        let impatience = (done / 100.0).powi(3);
        let (n, d) = self.problem.data.shape();
        let work = (self.problem.stored() + (n + d) * k) as f64 * k as f64 * done;
        stop.tolerance
            * if work < CHEAP {
                impatience.min(1.0) * (work / TRIVIAL).min(1.0) * objective
            } else {
                impatience * objective.max(CLOSE)
            }
    }

    /// Proposes, in `w` and `h`, that each dead component take what `best` leaves of one of its
    /// worst rows. It returns whether there was any.
    fn revive<T: Real>(&self, best: &Factors<T>, w: &mut Mat<T>, h: &mut Mat<T>) -> bool {
        let (k, zero) = (w.ncols(), T::of(0.0));
        let grams = best.each_ref().map(gram);
        let is_lost = |gram: &Mat<f64>, a: usize| {
            let repeats = |b| gram[(a, b)].powi(2) > PARALLEL * gram[(a, a)] * gram[(b, b)];
            gram[(a, a)] == 0.0 || (0..a).any(repeats)
        };
        let dead = Vec::from_iter((0..k).filter(|&a| grams.iter().any(|gram| is_lost(gram, a))));
        if dead.is_empty() {
            return false;
        }
        let losses = self.misfit(best.each_ref()).rows;
        let mut rows = Vec::from_iter(0..losses.len());
        rows.sort_by(|&a, &b| losses[b].total_cmp(&losses[a]));
        copy(&best[1], h);
        for (a, row) in dead.into_iter().zip(rows) {
            w.col_as_slice_mut(a).fill(zero);
            h.col_as_slice_mut(a).fill(zero);
            for (column, value) in self.problem.data.row(row) {
                let term = |b| best[0][(row, b)].into() * best[1][(column, b)].into();
                h[(column, a)] =
                    T::of((value * self.problem.unit - (0..k).map(term).sum::<f64>()).max(0.0));
            }
            w[(row, a)] = T::of(1.0);
        }
        true
    }
}

/// The weight of extrapolation. It grows while steps succeed, below a ceiling set by the last
/// failure.
struct Momentum {
    weight: f64,
    ceiling: f64,
}

impl Momentum {
    fn new() -> Self {
        Self { weight: 0.5, ceiling: 1.0 }
    }

    fn grow(&mut self) {
        self.weight = (self.weight * 1.05).min(self.ceiling);
        self.ceiling = (self.ceiling * 1.01).min(1.0);
    }

    fn shrink(&mut self) {
        self.ceiling = self.weight;
        self.weight /= 1.5;
    }
}

fn copy<T: Real>(from: &Mat<T>, to: &mut Mat<T>) {
    (0..from.ncols()).for_each(|a| to.col_as_slice_mut(a).copy_from_slice(from.col_as_slice(a)));
}

/// Goes on from `old` past `new` by `weight` times their difference, to no less than `least` times
/// `new`.
fn extrapolate<T: Real>(old: &Mat<T>, new: &Mat<T>, weight: f64, least: f64, out: &mut Mat<T>) {
    let (weight, least) = (T::of(weight), T::of(least));
    for a in 0..out.ncols() {
        let pairs = old.col_as_slice(a).iter().zip(new.col_as_slice(a));
        for (out, (&old, &new)) in out.col_as_slice_mut(a).iter_mut().zip(pairs) {
            let (ahead, floor) = (new + weight * (new - old), least * new);
            *out = if ahead > floor { ahead } else { floor };
        }
    }
}
