use faer::{Mat, MatRef};
use rankwise_core::{Error, Fit, Observer, Report, Result, Status, Stream, check_memory, stream};

use crate::dense::project_out;
use crate::krylov::noise;
use crate::lanczos::REACH;
use crate::operator::Transposed;
use crate::scale::unit_scale_of;
use crate::{
    Eigen, Lanczos, Operator, Svd, SymmetricOperator, orthonormal_basis, product, scale_columns,
    svd,
};

/// A dense SVD of less work than this is quicker than setting anything else up.
const TINY_WORK: usize = 1 << 12;

/// The error of a product with A, as a part of σ₁.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// Rounding hides the residual of a singular value smaller than this part of σ₁.
const RESIDUAL_FLOOR: f64 = 1e-3;

/// The largest singular triplets of any operator.
///
/// It has converged when `‖Aᵀu − σv‖ ≤ tolerance · σ` for every triplet, with `Av = σu` to rounding and σ
/// taken as at least σ₁/1000. The residual is computed from the result, and is the last entry of the
/// report's objective.
///
/// [`Lanczos`] finds eigenvectors of AᵀA on the shorter side, so repeated values are all found. Squaring
/// blurs small values, so only those within a factor of 300 of the largest are kept; they are projected
/// out of A, and the search repeats. Every value is thus right to about ε · σ₁, as in a dense SVD.
///
/// Memory is O((n + d) k). For a dense matrix with a short side, AᵀA is formed once.
#[derive(Clone, Copy)]
pub struct TruncatedSvd<'a> {
    count: usize,
    seed: u64,
    lanczos: Lanczos<'a>,
}

impl<'a> TruncatedSvd<'a> {
    /// Asks for the `count` largest triplets.
    pub fn new(count: usize) -> Self {
        Self { count, seed: 0, lanczos: Lanczos::new(count) }
    }

    /// The seed of the starting block; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, lanczos: self.lanczos.seed(seed), ..self }
    }

    /// The relative residual to reach; 1e-8 by default. The values' error is about its square.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { lanczos: self.lanczos.tolerance(tolerance), ..self }
    }

    /// The most block products to take in one search; 10,000 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { lanczos: self.lanczos.max_iterations(max_iterations), ..self }
    }

    /// Hears of each block product.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { lanczos: self.lanczos.observer(observer), ..self }
    }

    /// Whether, for a dense matrix whose shorter side has this length, forming AᵀA takes less time than
    /// the products that it saves.
    pub fn gains_from_gram(&self, shorter: usize) -> bool {
        shorter <= self.count.saturating_mul(16).saturating_add(400)
    }

    /// Finds the triplets.
    pub fn solve(&self, operator: &dyn Operator) -> Result<Fit<Svd>> {
        self.solve_with(operator, false).map(|(fit, _)| fit)
    }

    /// Finds the triplets, and the next singular value to three digits or 1e-12 σ₁; 0 if there is none. That
    /// value often lies among many like it, where all its digits would cost more than the triplets.
    pub fn solve_and_next(&self, operator: &dyn Operator) -> Result<(Fit<Svd>, f64)> {
        self.solve_with(operator, true)
    }

    fn solve_with(&self, operator: &dyn Operator, next: bool) -> Result<(Fit<Svd>, f64)> {
        let (rows, columns) = operator.shape();
        let most = rows.min(columns);
        if !(1..=most).contains(&self.count) {
            let range = format!("from 1 to {most} for a {rows} × {columns} matrix");
            return Err(Error::parameter("the number of singular values", self.count, range));
        }
        self.lanczos.check_stop_rule()?;
        let mut wider = *self;
        wider.lanczos.rough_last = next && self.count < most;
        wider.count += usize::from(wider.lanczos.rough_last);
        check_memory("the singular vectors", rows.saturating_add(columns), 2 * self.count + 16)?;
        let transposed = Transposed(operator);
        let tall = if rows >= columns { operator } else { &transposed };
        let (mut model, report) = if rows.saturating_mul(columns).saturating_mul(most) <= TINY_WORK
        {
            (svd(tall.apply(Mat::identity(most, most).as_ref()).as_ref())?, Report::direct())
        } else {
            wider.search(tall)?
        };
        let next = model.s.get(self.count).copied().unwrap_or(0.0);
        model.truncate(self.count);
        let residual = residual(tall, &model);
        let Report { status, iterations, mut objective, .. } = report;
        objective.push(residual);
        let report = self.lanczos.report(status, iterations, objective, residual);
        if !model.s[0].is_finite() {
            return Err(Error::Data(
                "the largest singular value is too large for a 64-bit number".into(),
            ));
        }
        if rows < columns {
            std::mem::swap(&mut model.u, &mut model.v);
        }
        Ok((Fit { model: model.with_fixed_signs(), report }, next))
    }

    /// The triplets of an operator that is at least as tall as it is wide.
    fn search(&self, operator: &dyn Operator) -> Result<(Svd, Report)> {
        let (rows, columns) = operator.shape();
        let mut random = stream(self.seed, 1);
        let found = Svd { u: Mat::zeros(rows, 0), s: Vec::new(), v: Mat::zeros(columns, 0) };
        let mut rest = Remainder { operator, scale: 1.0, found };
        let mut report = Report::direct();
        while rest.found.s.len() < self.count {
            let error = ROUNDING * rest.found.s.first().unwrap_or(&0.0);
            let size = rest.rescale(&mut random)?;
            if size <= error {
                break;
            }
            let noise = (error * rest.scale) * (size * rest.scale);
            let lanczos = self.lanczos.retarget(self.count - rest.found.s.len(), noise);
            let Fit { model: mut pairs, report: round } = match self.formed_gram(&rest) {
                Some(gram) => lanczos.solve(&gram.as_ref())?,
                None => lanczos.solve(&rest)?,
            };
            report.iterations += round.iterations;
            report.objective.extend(round.objective);
            report.status = match (report.status, round.status) {
                (Status::IterationLimit, _) | (_, Status::IterationLimit) => Status::IterationLimit,
                (Status::Direct, Status::Direct) => Status::Direct,
                _ => Status::Converged,
            };
            let least = (REACH * pairs.values[0]).max((error * rest.scale).powi(2));
            pairs.truncate(pairs.values.partition_point(|&value| value > least));
            match pairs.values.len() {
                0 => break,
                clear if clear == self.count => return Ok((rest.triplets(pairs), report)),
                _ => rest.remove(pairs),
            }
        }
        Ok((self.combine(rest, &mut random)?, report))
    }

    /// The scaled AᵀA, where it pays and its entries stay in range.
    fn formed_gram(&self, rest: &Remainder<'_>) -> Option<Mat<f64>> {
        let in_range = (1e-100..1e100).contains(&rest.scale);
        let pays = rest.found.s.is_empty() && self.gains_from_gram(rest.dimension());
        let mut gram = (in_range && pays).then(|| rest.operator.short_gram())??;
        gram *= rest.scale.powi(2);
        Some(gram)
    }

    /// The best triplets within the span of those that were found. Beyond the rank, any directions do.
    fn combine(&self, rest: Remainder<'_>, random: &mut Stream) -> Result<Svd> {
        let Remainder { operator, found: Svd { u, v, .. }, .. } = rest;
        drop(u);
        let padding = noise(v.nrows(), self.count - v.ncols(), random);
        let basis = orthonormal_basis(faer::concat![[v, padding]].as_ref());
        let Svd { u, s, v } = svd(operator.apply(basis.as_ref()).as_ref())?;
        Ok(Svd { u, s, v: product(basis.as_ref(), v.as_ref()) })
    }
}

/// The worst relative residual of some triplets.
fn residual(operator: &dyn Operator, Svd { u, s, v }: &Svd) -> f64 {
    let floor = (RESIDUAL_FLOOR * s[0]).max(f64::MIN_POSITIVE);
    let mut image = operator.apply_transpose(u.as_ref());
    let each = image.col_iter_mut().zip(v.col_iter()).zip(s).map(|((mut image, v), &s)| {
        faer::zip!(&mut image, v).for_each(|faer::unzip!(x, v)| *x -= s * *v);
        image.norm_l2() / s.max(floor)
    });
    each.fold(0.0, f64::max)
}

/// An operator R: A with the triplets found so far projected out on both sides. As a symmetric operator
/// it is `scale`² · RᵀR.
struct Remainder<'a> {
    operator: &'a dyn Operator,
    scale: f64,
    found: Svd,
}

impl Remainder<'_> {
    fn image(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        if self.found.s.is_empty() {
            return self.operator.apply(block);
        }
        let mut block = block.to_owned();
        project_out(block.as_mut(), self.found.v.as_ref());
        let mut image = self.operator.apply(block.as_ref());
        project_out(image.as_mut(), self.found.u.as_ref());
        image
    }

    /// Brings the operator to about unit scale, and gives an estimate of its Frobenius norm.
    fn rescale(&mut self, random: &mut Stream) -> Result<f64> {
        const PROBES: usize = 3;
        // The entries of the noise have variance 1/3.
        let image = self.image(noise(self.dimension(), PROBES, random).as_ref());
        self.scale = unit_scale_of(image.as_ref())?.unwrap_or(1.0);
        Ok(image.norm_l2())
    }

    fn triplets(&self, Eigen { values, vectors: v }: Eigen) -> Svd {
        let mut u = self.image(v.as_ref());
        let s: Vec<f64> = values.iter().map(|value| value.sqrt() / self.scale).collect();
        scale_columns(&mut u, s.iter().map(|value| value.recip()));
        Svd { u, s, v }
    }

    fn remove(&mut self, pairs: Eigen) {
        let Svd { u, s, v } = self.triplets(pairs);
        self.found.s.extend(s);
        // A projection is only as good as its basis is orthonormal.
        for (basis, new) in [(&mut self.found.u, u), (&mut self.found.v, v)] {
            *basis = orthonormal_basis(faer::concat![[basis, new]].as_ref());
        }
    }
}

impl SymmetricOperator for Remainder<'_> {
    fn dimension(&self) -> usize {
        self.operator.shape().1
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        let mut out = if self.found.s.is_empty() {
            self.operator.apply_normal(block, self.scale)
        } else {
            let mut out = self.operator.apply_transpose((self.image(block) * self.scale).as_ref());
            project_out(out.as_mut(), self.found.v.as_ref());
            out
        };
        out *= self.scale;
        out
    }
}
