use faer::{Mat, MatRef};
use rankwise_core::{
    Error, Fit, Observer, Report, Result, Silent, Status, StopRule, check_memory, stream,
};

use crate::krylov::Krylov;
use crate::{Eigen, SymmetricOperator, symmetric_eigen};

/// Rounding in the operator hides the residual of a value smaller than this part of the largest.
pub(crate) const REACH: f64 = 1e-5;

/// The relative residual of a pair that is wanted for its value's first digits alone.
const ROUGH: f64 = 1e-3;

/// The largest dimension at which a slow iteration gives way to the dense solver.
const DENSE_RESCUE: usize = 4096;

/// Extreme eigenpairs of a symmetric operator, by block Lanczos with reorthogonalisation and thick
/// restarts.
///
/// It has converged when `‖Av − λv‖ ≤ tolerance · |λ|` for every pair, with `|λ|` taken as at least 1e-5
/// of the largest. One more product checks that figure against the operator itself. A value repeated
/// often enough to fill the block restarts the solve with a wider one.
///
/// For k pairs of dimension n it holds about 2k + 32 vectors, and a step costs one block product and
/// O(nk). Where that basis would come near n, the dense solver is used.
#[derive(Clone, Copy)]
pub struct Lanczos<'a> {
    count: usize,
    smallest: bool,
    seed: u64,
    stop: StopRule,
    /// For an operator that is symmetric by construction, the error of its products. A residual below
    /// this is met, whatever the value.
    noise: Option<f64>,
    /// Whether the last pair need only meet [`ROUGH`].
    pub(crate) rough_last: bool,
    observer: &'a dyn Observer,
}

impl<'a> Lanczos<'a> {
    /// Asks for the `count` algebraically largest pairs.
    pub fn new(count: usize) -> Self {
        let stop = StopRule { max_iterations: 10_000, tolerance: 1e-8 };
        Self {
            count,
            smallest: false,
            seed: 0,
            stop,
            noise: None,
            rough_last: false,
            observer: &Silent,
        }
    }

    /// Asks for the algebraically smallest pairs instead. They still come in falling order.
    pub fn smallest(self) -> Self {
        Self { smallest: true, ..self }
    }

    /// The seed of the starting block; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The relative residual to reach; 1e-8 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { stop: StopRule { tolerance, ..self.stop }, ..self }
    }

    /// The most block products to take once the basis holds `count` vectors; 10,000 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { stop: StopRule { max_iterations, ..self.stop }, ..self }
    }

    /// Hears of each block product.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// The same settings for `count` pairs of an operator whose products have errors of size `noise`.
    pub(crate) fn retarget(self, count: usize, noise: f64) -> Self {
        Self { count, noise: Some(noise), ..self }
    }

    /// Finds the pairs. The report's objective is the worst relative residual at each check.
    pub fn solve(&self, operator: &dyn SymmetricOperator) -> Result<Fit<Eigen>> {
        operator.check()?;
        let n = operator.dimension();
        if !(1..=n).contains(&self.count) {
            let range = format!("from 1 to the dimension, {n}");
            return Err(Error::parameter("the number of eigenpairs", self.count, range));
        }
        self.check_stop_rule()?;
        if !self.smallest {
            return self.largest(operator);
        }
        let Fit { model, report } = self.largest(&Negated(operator))?;
        let values = model.values.iter().rev().map(|value| -value).collect();
        Ok(Fit {
            model: Eigen { values, vectors: model.vectors.reverse_cols().to_owned() },
            report,
        })
    }

    pub(crate) fn check_stop_rule(&self) -> Result<()> {
        self.stop.check()?;
        match self.stop.tolerance {
            0.0 => Err(Error::parameter("the tolerance", 0, "positive")),
            _ => Ok(()),
        }
    }

    fn largest(&self, operator: &dyn SymmetricOperator) -> Result<Fit<Eigen>> {
        let mut block = operator.block_width().max(2);
        while let Some(fit) = self.iterate(operator, block)? {
            if !self.may_hide_repeats(&fit.model.values, block) {
                return Ok(fit);
            }
            block *= 2;
        }
        let mut model = symmetric_eigen(self.entries(operator)?.as_ref())?;
        model.truncate(self.count);
        Ok(Fit { model, report: Report::direct() })
    }

    fn entries(&self, operator: &dyn SymmetricOperator) -> Result<Mat<f64>> {
        let n = operator.dimension();
        check_memory("a dense eigenproblem", n, n.saturating_mul(4))?;
        let mut entries = Mat::identity(n, n);
        // An operator's own scratch space may grow with the width of the block.
        let width = self.count.max(operator.block_width());
        for start in (0..n).step_by(width) {
            self.observer.step("finding eigenvectors", start / width, n.div_ceil(width))?;
            let mut columns = entries.get_mut(.., start..n.min(start + width));
            columns.copy_from(operator.apply(columns.as_ref()));
        }
        let skew = || (&entries - entries.transpose()).norm_max();
        if self.noise.is_none() && skew() > 1e-4 * entries.norm_max() {
            return Err(Error::Data("the operator is not symmetric".into()));
        }
        Ok(entries)
    }

    /// `None` if the dense solver is the cheaper.
    fn iterate(
        &self,
        operator: &dyn SymmetricOperator,
        block: usize,
    ) -> Result<Option<Fit<Eigen>>> {
        let (n, count) = (operator.dimension(), self.count);
        let capacity = (2 * count).next_multiple_of(block) + 8 * block;
        if 3 * (capacity + block) > 2 * n {
            return Ok(None);
        }
        check_memory("the Krylov basis", n, capacity + count + 6 * block)?;
        let mut krylov =
            Krylov::new(n, block, capacity, 0.1 * self.stop.tolerance, stream(self.seed, 0))?;
        let fewest_steps = count.div_ceil(block);
        let most_steps = fewest_steps.saturating_add(self.stop.max_iterations);
        // A check costs a dense solve, so none is made before it has a chance.
        let mut next_check = (2 * count).div_ceil(block) + 2;
        let mut objective = Vec::new();
        // Checks are spaced so that they cost a small part of the steps between them.
        let spacing = |size: usize| (16 * size * size).div_ceil(n * block);
        for steps in 1.. {
            self.observer.step("finding eigenvectors", steps - 1, most_steps)?;
            krylov.step(operator)?;
            let full = krylov.size() + block > capacity;
            // A restart needs a check anyway, so a first one just before it would be wasted.
            let restart_is_near =
                objective.is_empty() && 3 * (capacity - krylov.size()) <= spacing(capacity) * block;
            if !full && steps < most_steps && (steps < next_check || restart_is_near) {
                continue;
            }
            let mut pairs = krylov.ritz_pairs()?;
            let weights = self.weights(&pairs.values);
            let residuals = krylov.residuals(pairs.vectors.subcols(0, count));
            let relative = residuals.col_iter().zip(&weights).map(|(r, w)| r.norm_l2() * w);
            let relative: Vec<f64> = relative.collect();
            let met = relative.iter().filter(|&&residual| residual <= self.stop.tolerance).count();
            let residual = relative.into_iter().fold(0.0, f64::max);
            objective.push(residual);
            if let Some(status) = self.stop.status(steps - fewest_steps, residual) {
                pairs.truncate(count);
                krylov.restart(&pairs);
                let checked = residual.max(krylov.drift(operator, &weights));
                let report = self.report(status, steps, objective, checked);
                let model = Eigen::with_fixed_signs(pairs.values, krylov.into_vectors());
                return Ok(Some(Fit { model, report }));
            }
            if n <= DENSE_RESCUE && steps * block > n {
                break;
            }
            // Pairs converge at a steady pace, which may promise an end before the usual spacing.
            let spacing = spacing(krylov.size());
            let expected = (count - met) * (steps - fewest_steps) / met.max(1);
            next_check = steps + expected.clamp(spacing.div_ceil(4), spacing);
            if full {
                pairs.truncate(count + (capacity - count) / (3 * block) * block);
                krylov.restart(&pairs);
            }
        }
        Ok(None)
    }

    /// What each wanted pair's residual is multiplied by to make it relative.
    fn weights(&self, values: &[f64]) -> Vec<f64> {
        let largest = values[0].abs().max(values[values.len() - 1].abs());
        let floor =
            (REACH * largest).max(self.noise.unwrap_or(0.0) / self.stop.tolerance).max(1e-300);
        let mut weights: Vec<f64> =
            values[..self.count].iter().map(|value| value.abs().max(floor).recip()).collect();
        if self.rough_last {
            weights[self.count - 1] *= (self.stop.tolerance / ROUGH).min(1.0);
        }
        weights
    }

    /// The account of an iteration whose residual, once checked, is `residual`.
    pub(crate) fn report(
        &self,
        status: Status,
        iterations: usize,
        objective: Vec<f64>,
        residual: f64,
    ) -> Report {
        // The estimate that ends an iteration leaves rounding out, so the check allows a little more.
        let met = residual <= 2.0 * self.stop.tolerance;
        let status = if met || status == Status::IterationLimit { status } else { Status::Stalled };
        let cause = match status {
            Status::IterationLimit => Some("the iterations ran out"),
            Status::Stalled => {
                Some("the operator's products are not that exact, or not consistent")
            }
            _ => None,
        };
        let warn = |cause| format!("the relative residual is still {residual:.1e}: {cause}");
        Report { status, iterations, objective, warnings: Vec::from_iter(cause.map(warn)) }
    }

    /// A block finds at most its own width in copies of one value. More copies matter only if a
    /// smaller value was returned in their place.
    fn may_hide_repeats(&self, values: &[f64], block: usize) -> bool {
        let resolution = (10.0 * self.stop.tolerance).clamp(1e-12, 1e-3);
        let floor = (REACH * values[0].abs() * resolution).max(self.noise.unwrap_or(0.0));
        let same = |a: f64, b: f64| a - b <= (resolution * a.abs()).max(floor);
        let last = values[values.len() - 1];
        values.windows(block).any(|run| same(run[0], run[block - 1]) && !same(run[0], last))
    }
}

struct Negated<'a>(&'a dyn SymmetricOperator);

impl SymmetricOperator for Negated<'_> {
    fn dimension(&self) -> usize {
        self.0.dimension()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        -self.0.apply(block)
    }

    fn block_width(&self) -> usize {
        self.0.block_width()
    }
}
