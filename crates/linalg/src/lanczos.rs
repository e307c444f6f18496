use faer::{Mat, MatRef};
use rand::RngExt;
use rankwise_core::{
    Error, Fit, Observer, Report, Result, Silent, Status, StopRule, Stream, stream,
};

use crate::dense::add_product;
use crate::{Eigen, SymmetricOperator, gram, product, symmetric_eigen};

/// Sixteen `f32` fill a cache line, so a sparse operator applies this many for the price of one.
const BLOCK: usize = 16;

/// The largest eigenpairs of a symmetric operator, by block Lanczos with full reorthogonalisation.
///
/// It has converged when `‖Av − λv‖ ≤ tolerance · |λ|` for every pair, with `|λ|` taken as at least
/// a thousandth of the largest. A value repeated often enough to fill the block restarts the solve
/// with a wider one. A basis of m vectors costs O(nm) memory and O(nm² + m³) time; where m would
/// come near n, the dense solver is used.
#[derive(Clone, Copy)]
pub struct Lanczos<'a> {
    count: usize,
    seed: u64,
    stop: StopRule,
    observer: &'a dyn Observer,
}

impl<'a> Lanczos<'a> {
    /// Asks for the `count` algebraically largest pairs.
    pub fn new(count: usize) -> Self {
        let stop = StopRule { max_iterations: 100 + count, tolerance: 1e-8 };
        Self { count, seed: 0, stop, observer: &Silent }
    }

    /// The seed of the starting block; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// The relative residual to reach; 1e-8 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { stop: StopRule { tolerance, ..self.stop }, ..self }
    }

    /// The most block products to take once the basis holds `count` vectors.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { stop: StopRule { max_iterations, ..self.stop }, ..self }
    }

    /// Hears of each block product.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Finds the pairs. The report's objective is the worst relative residual at each check.
    pub fn solve(&self, operator: &dyn SymmetricOperator) -> Result<Fit<Eigen>> {
        operator.check()?;
        let n = operator.dimension();
        if !(1..=n).contains(&self.count) {
            let range = format!("from 1 to the dimension, {n}");
            return Err(Error::parameter("the number of eigenpairs", self.count, range));
        }
        self.stop.check()?;
        let mut block = BLOCK;
        while let Some(fit) = self.iterate(operator, block)? {
            if !self.may_hide_repeats(&fit.model.values, block) {
                return Ok(fit);
            }
            block *= 2;
        }
        let mut model = symmetric_eigen(operator.apply(Mat::identity(n, n).as_ref()).as_ref())?;
        model.truncate(self.count);
        Ok(Fit { model, report: Report::direct() })
    }

    /// `None` if the basis would grow to where the dense solver is the cheaper.
    fn iterate(
        &self,
        operator: &dyn SymmetricOperator,
        block: usize,
    ) -> Result<Option<Fit<Eigen>>> {
        let fewest_steps = self.count.div_ceil(block);
        let most_steps = fewest_steps.saturating_add(self.stop.max_iterations);
        // A check costs a dense solve, so none is made before it has a chance.
        let mut steps = ((2 * self.count).div_ceil(block) + 2).min(most_steps);
        let fits = |steps: usize| 3 * (steps + 1) * block <= 2 * operator.dimension();
        if !fits(steps) {
            return Ok(None);
        }
        let mut krylov = Krylov::new(operator.dimension(), block, stream(self.seed, 0))?;
        let mut objective = Vec::new();
        while fits(steps) {
            krylov.reserve(steps);
            while krylov.steps() < steps {
                self.observer.step("finding eigenvectors", krylov.steps(), steps)?;
                krylov.step(operator)?;
            }
            let (ritz, residual) = krylov.ritz_pairs(self.count)?;
            objective.push(residual);
            if let Some(status) = self.stop.status(steps - fewest_steps, residual) {
                let basis = krylov.basis.subcols(0, steps * block);
                let vectors = product(basis, ritz.vectors.as_ref());
                let warnings = (status == Status::IterationLimit).then(|| {
                    format!("the eigenvectors' relative residual is still {residual:.1e}")
                });
                let warnings = warnings.into_iter().collect();
                let report = Report { status, iterations: steps, objective, warnings };
                return Ok(Some(Fit {
                    model: Eigen::with_fixed_signs(ritz.values, vectors),
                    report,
                }));
            }
            steps = (steps + steps.div_ceil(5)).min(most_steps);
        }
        Ok(None)
    }

    /// A block finds at most its own width in copies of one value. More copies matter only if a
    /// smaller value was returned in their place.
    fn may_hide_repeats(&self, values: &[f64], block: usize) -> bool {
        let resolution = self.stop.tolerance.powi(2).max(1e-12);
        let same = |a: f64, b: f64| a - b <= resolution * a.abs().max(1e-3 * values[0].abs());
        let last = values[values.len() - 1];
        values.windows(block).any(|run| same(run[0], run[block - 1]) && !same(run[0], last))
    }
}

/// An orthonormal basis of a block Krylov space, one block ahead of the operator's projection on it.
struct Krylov {
    block: usize,
    basis: Mat<f64>,
    /// For each step, the diagonal block of the projection and the block below it.
    projection: Vec<[Mat<f64>; 2]>,
    random: Stream,
}

impl Krylov {
    fn new(dimension: usize, block: usize, random: Stream) -> Result<Self> {
        let mut krylov =
            Self { block, basis: Mat::zeros(dimension, 0), projection: vec![], random };
        let start = krylov.noise();
        krylov.extend(start)?;
        Ok(krylov)
    }

    fn steps(&self) -> usize {
        self.projection.len()
    }

    fn reserve(&mut self, steps: usize) {
        self.basis.reserve(self.basis.nrows(), (steps + 1) * self.block);
    }

    fn noise(&mut self) -> Mat<f64> {
        Mat::from_fn(self.basis.nrows(), self.block, |_, _| self.random.random::<f64>() - 0.5)
    }

    fn last_blocks(&self, blocks: usize) -> MatRef<'_, f64> {
        self.basis.get(.., self.basis.ncols().saturating_sub(blocks * self.block)..)
    }

    fn step(&mut self, operator: &dyn SymmetricOperator) -> Result<()> {
        let image = operator.apply(self.last_blocks(1));
        if !image.is_all_finite() {
            return Err(Error::Data("the operator gave a value that is not finite".into()));
        }
        let diagonal = product(self.last_blocks(1).transpose(), image.as_ref());
        let scale = image.norm_max().max(f64::MIN_POSITIVE).recip();
        self.extend(&image * scale)?;
        let below = product(self.last_blocks(1).transpose(), image.as_ref());
        self.projection.push([diagonal, below]);
        Ok(())
    }

    /// Appends an orthonormal block that, with the basis, spans `next`.
    fn extend(&mut self, mut next: Mat<f64>) -> Result<()> {
        // The recurrence leaves only rounding errors along the earlier blocks, so the first round
        // can skip them.
        let mut against = 2;
        for round in 0..8 {
            let known = self.last_blocks(against);
            let overlap = product(known.transpose(), next.as_ref());
            add_product(next.as_mut(), known, overlap.as_ref(), -1.0);
            let Eigen { values, vectors } = symmetric_eigen(gram(next.as_ref()).as_ref())?;
            let floor = (values[0] * f64::EPSILON).max(1e-30);
            let whitening = Mat::from_fn(self.block, self.block, |i, j| {
                vectors[(i, j)] / values[j].max(floor).sqrt()
            });
            next = product(next.as_ref(), whitening.as_ref());
            if round > 0 && values[self.block - 1] > 0.25 {
                let (rows, old) = self.basis.shape();
                self.basis.resize_with(rows, old + self.block, |i, j| next[(i, j - old)]);
                return Ok(());
            }
            if round > 0 {
                // The space has closed on itself in some direction; a fresh one takes its place.
                let noise = self.noise();
                let lost = values.partition_point(|&value| value > 1e-12)..;
                next.get_mut(.., lost.clone()).copy_from(noise.get(.., lost));
            }
            against = self.steps() + 1;
        }
        Err(Error::Numerical("the Krylov basis could not be made orthonormal".into()))
    }

    /// The top pairs of the projection, and their worst relative residual.
    fn ritz_pairs(&self, count: usize) -> Result<(Eigen, f64)> {
        let (block, size) = (self.block, self.steps() * self.block);
        let mut projection = Mat::zeros(size + block, size);
        for (step, [diagonal, below]) in self.projection.iter().enumerate() {
            let at = step * block;
            projection.submatrix_mut(at, at, block, block).copy_from(diagonal);
            projection.submatrix_mut(at + block, at, block, block).copy_from(below);
        }
        let mut ritz = symmetric_eigen(projection.subrows(0, size))?;
        let floor =
            (1e-3 * ritz.values[0].abs().max(ritz.values[size - 1].abs())).max(f64::MIN_POSITIVE);
        ritz.truncate(count);
        let residuals = product(projection.subrows(size, block), ritz.vectors.as_ref());
        let relative = residuals.col_iter().zip(&ritz.values);
        let worst =
            relative.map(|(r, value)| r.norm_l2() / value.abs().max(floor)).fold(0.0, f64::max);
        Ok((ritz, worst))
    }
}
