//! The rows of a tall table as draws from one normal distribution, fitted by EM.
//!
//! Least squares takes each row's factors as known when it fits the columns, which misleads when a row
//! has hardly more entries than factors. Probabilistic PCA (Tipping and Bishop, 1999) averages over
//! them. Its covariance is VVᵀ + σ²I, so the conditional mean of a row's gaps is still a ridge
//! regression on V, with the penalty σ².

use rand::RngExt;
use rankwise_core::{Csr, CsrView, Observer, Report, Result, StopRule, stream};
use rankwise_linalg::simd::vectorized;
use rankwise_linalg::{
    Eigen, Mat, MatRef, gram, product, scale_columns, singular_values, symmetric_eigen,
};
use rayon::prelude::*;

use super::factors::{Factors, unordered_dot};

/// The most multiplications for each observed entry that a step may cost.
const AFFORDABLE: f64 = 4000.0;

/// A sample of rows has this many for each column, and at least `ENOUGH_ENTRIES` in all.
const ROWS_PER_COLUMN: usize = 50;
const ENOUGH_ENTRIES: usize = 50_000;

/// Rows in one share of a pass.
const SHARE: usize = 1024;

/// The least variance, as a share of the greatest, that leaves the covariance safe to invert.
const LEAST_VARIANCE: f64 = 1e-9;

/// Whether the entries make a table that is tall, and narrow and full enough to be worth a try.
pub(super) fn suits(entries: CsrView<'_>) -> bool {
    let (rows, columns) = (entries.nrows(), entries.ncols());
    let width = columns as f64;
    let cost = |(_, seen): (_, &[f64])| width * width + (width - seen.len() as f64).powi(3);
    (2..=rows).contains(&columns)
        && entries.rows().map(cost).sum::<f64>() <= AFFORDABLE * entries.nnz() as f64
}

/// Enough rows, drawn at random, to choose a model by; `None` if that would be most of them.
pub(super) fn sample(entries: CsrView<'_>, seed: u64) -> Option<Csr> {
    let enough = (ROWS_PER_COLUMN * entries.ncols()).max(ENOUGH_ENTRIES / entries.ncols());
    let (share, mut random) = (enough as f64 / entries.nrows() as f64, stream(seed, 1));
    let rows = (0..entries.nrows()).filter(|_| random.random_bool(share));
    (share < 0.5).then(|| entries.select_rows(rows.collect::<Vec<_>>()))
}

/// What keeps the covariance from fitting chance.
#[derive(Clone, Copy)]
pub(super) struct Restraint {
    /// The number of imagined rows, with independent entries, that join the real ones.
    pub prior_rows: f64,
    /// The number of axes with a variance of their own; less than the number of columns.
    pub rank: usize,
}

/// A normal distribution of rows.
#[derive(Clone)]
pub(super) struct Gaussian {
    means: Vec<f64>,
    /// Of the covariance. The last value is the noise's variance.
    axes: Eigen,
    /// The variance of the imagined rows' entries.
    prior_variance: f64,
    rows: f64,
}

impl Gaussian {
    /// The column means, and one variance about them.
    pub fn new(entries: CsrView<'_>) -> Self {
        let (columns, count) = (entries.ncols(), entries.nnz() as f64);
        let pairs = || entries.rows().flat_map(|(columns, values)| columns.iter().zip(values));
        let mut means = vec![entries.values().iter().sum::<f64>() / count; columns];
        let mut counts = vec![0.0; columns];
        for (&j, value) in pairs() {
            counts[j as usize] += 1.0;
            means[j as usize] += (value - means[j as usize]) / counts[j as usize];
        }
        let squares: f64 = pairs().map(|(&j, value)| (value - means[j as usize]).powi(2)).sum();
        let prior_variance = (squares / count).max(1e-60);
        let axes = Eigen {
            values: vec![prior_variance; columns],
            vectors: Mat::identity(columns, columns),
        };
        Self { means, axes, prior_variance, rows: entries.nrows() as f64 }
    }

    /// Steps until the objective, which is the squared error that the likelihood stands for, settles.
    pub fn fit(
        &mut self,
        entries: CsrView<'_>,
        restraint: Restraint,
        stop: StopRule,
        watch: &dyn Observer,
    ) -> Result<Report> {
        self.rows = entries.nrows() as f64;
        let (mut report, count) = (Report::direct(), entries.nnz() as f64);
        let (weight, mut last) = (count + restraint.prior_rows * entries.ncols() as f64, f64::NAN);
        loop {
            watch.step("fitting", report.iterations, stop.max_iterations)?;
            let deviance = self.step(entries, restraint)? / weight;
            report.objective.push(0.5 * count * (deviance - 1.0).exp());
            report.iterations += 1;
            let change = (std::mem::replace(&mut last, deviance) - deviance).abs();
            if let Some(status) = stop.status(report.iterations, change.min(f64::MAX)) {
                report.status = status;
                return Ok(report);
            }
        }
    }

    /// One step of EM. Returns twice the negative log posterior from before it.
    fn step(&mut self, entries: CsrView<'_>, restraint: Restraint) -> Result<f64> {
        let (columns, precision) = (self.means.len(), self.precision());
        let shares = shares(entries).map(|entries| {
            let Filled { deviations, doubt, log_determinant } = self.fill(entries, &precision);
            let sums = Vec::from_iter(deviations.col_iter().map(|column| column.sum()));
            (gram(deviations.as_ref()), doubt, sums, log_determinant)
        });
        let mut squares = Mat::<f64>::identity(columns, columns);
        squares *= restraint.prior_rows * self.prior_variance;
        let (mut doubts, mut shift) = (Mat::<f64>::zeros(columns, columns), vec![0.0; columns]);
        let rows = self.rows;
        let all_rows = rows + restraint.prior_rows;
        let mut deviance = all_rows * self.axes.values.iter().map(|value| value.ln()).sum::<f64>();
        for (gram, doubt, sums, log_determinant) in shares.collect::<Vec<_>>() {
            squares += gram;
            doubts += doubt;
            shift.iter_mut().zip(sums).for_each(|(shift, sum)| *shift += sum / rows);
            deviance += log_determinant;
        }
        let trace = |j| unordered_dot(squares.col_as_slice(j), precision.col_as_slice(j));
        deviance += (0..columns).map(trace).sum::<f64>();

        let covariance =
            |i, j| (squares[(i, j)] + doubts[(i, j)] - rows * shift[i] * shift[j]) / all_rows;
        self.axes = symmetric_eigen(Mat::from_fn(columns, columns, covariance).as_ref())?;
        let (values, rank) = (&mut self.axes.values, restraint.rank);
        let least = LEAST_VARIANCE * values[0];
        let noise = values[rank..].iter().sum::<f64>() / (columns - rank) as f64;
        values[rank..].fill(noise);
        values.iter_mut().for_each(|value| *value = value.max(least));
        self.means.iter_mut().zip(shift).for_each(|(mean, shift)| *mean += shift);
        Ok(deviance)
    }

    fn precision(&self) -> Mat<f64> {
        let mut root = self.axes.vectors.clone();
        scale_columns(&mut root, self.axes.values.iter().map(|value| value.sqrt().recip()));
        gram(root.transpose())
    }

    fn fill(&self, entries: CsrView<'_>, precision: &Mat<f64>) -> Filled {
        let columns = self.means.len();
        let mut filled = Filled {
            deviations: Mat::zeros(entries.nrows(), columns),
            doubt: Mat::zeros(columns, columns),
            log_determinant: 0.0,
        };
        let (mut row, mut gaps, mut block) = (vec![0.0; columns], Vec::new(), Vec::new());
        for (i, (seen, values)) in entries.rows().enumerate() {
            row.fill(f64::NAN);
            for (&j, value) in seen.iter().zip(values) {
                row[j as usize] = value - self.means[j as usize];
                filled.deviations[(i, j as usize)] = row[j as usize];
            }
            gaps.clear();
            gaps.extend((0..columns).filter(|&j| row[j].is_nan()));
            block.clear();
            for &a in &gaps {
                row[a] = 0.0;
                block.extend(gaps.iter().map(|&b| precision.col_as_slice(a)[b]));
            }
            filled.log_determinant += vectorized(
                #[inline(always)]
                || invert(&mut block, gaps.len()),
            );
            for (&a, covariances) in gaps.iter().zip(block.chunks_exact(gaps.len().max(1))) {
                let pull = unordered_dot(&row, precision.col_as_slice(a));
                for (&b, covariance) in gaps.iter().zip(covariances) {
                    filled.deviations[(i, b)] -= covariance * pull;
                    filled.doubt[(b, a)] += covariance;
                }
            }
        }
        filled
    }

    fn noise(&self) -> f64 {
        self.axes.values[self.means.len() - 1]
    }

    /// The variance that each component adds to the noise.
    fn signals(&self) -> impl Iterator<Item = f64> {
        let excess = self.axes.values.iter().map(|value| value - self.noise());
        excess.take_while(|&signal| signal > LEAST_VARIANCE * self.noise())
    }

    /// The square of the number that, taken from the rows' factors and given to the columns', makes
    /// the two sides alike in size.
    fn exchange(&self) -> f64 {
        (self.rows / self.axes.values[0]).sqrt()
    }

    /// The penalty with which a ridge regression on the column factors gives the conditional mean.
    pub fn penalty(&self) -> f64 {
        self.exchange() * self.noise()
    }

    /// The rank that Akaike's criterion prefers.
    pub fn likeliest_rank(&self) -> usize {
        let (values, columns) = (&self.axes.values, self.means.len());
        let criterion = |rank: usize| {
            let rest = (columns - rank) as f64;
            let own: f64 = values[..rank].iter().map(|value| value.ln()).sum();
            let shared = rest * (values[rank..].iter().sum::<f64>() / rest).ln();
            self.rows * (own + shared) + (rank * (2 * columns + 1 - rank)) as f64
        };
        (1..columns).min_by(|&a, &b| criterion(a).total_cmp(&criterion(b))).unwrap_or(0)
    }

    /// The principal axes as column factors, and the rows' expected factors. They are not balanced.
    pub fn factors(&self, entries: CsrView<'_>) -> Result<Factors> {
        let sizes = Vec::from_iter(self.signals().map(|signal| (signal * self.exchange()).sqrt()));
        let mut loadings = self.axes.vectors.subcols(0, sizes.len()).to_owned();
        scale_columns(&mut loadings, sizes.iter().copied());
        let mut weights = loadings.clone();
        scale_columns(&mut weights, self.axes.values.iter().map(|x| (x * self.exchange()).recip()));
        let precision = self.precision();
        let scores =
            |entries| product(self.fill(entries, &precision).deviations.as_ref(), weights.as_ref());
        let scores: Vec<_> = shares(entries).map(scores).collect();
        let biases = Factors::new(0.0, [&vec![0.0; entries.nrows()], &self.means])?;
        biases.rebuilt(sizes, |side, mut out| match side {
            0 => scores.iter().enumerate().for_each(|(index, share)| {
                out.as_mut().subrows_mut(index * SHARE, share.nrows()).copy_from(share);
            }),
            _ => out.copy_from(&loadings),
        })
    }
}

/// The singular values of the product of `rows` and the orthogonal `columns`.
pub(super) fn product_values(rows: MatRef<'_, f64>, columns: MatRef<'_, f64>) -> Result<Vec<f64>> {
    let mut scaled = rows.to_owned();
    scale_columns(&mut scaled, columns.col_iter().map(|column| column.norm_l2()));
    Ok(singular_values(scaled.as_ref())?.into_iter().map(|value| value.max(1e-60)).collect())
}

/// Rows less their means, with each gap at its conditional mean.
struct Filled {
    deviations: Mat<f64>,
    /// The sum of the gaps' conditional covariances.
    doubt: Mat<f64>,
    /// The sum of the log determinants of those covariances' inverses.
    log_determinant: f64,
}

fn shares(entries: CsrView<'_>) -> impl ParallelIterator<Item = CsrView<'_>> {
    let rows = entries.nrows();
    let firsts = (0..rows).into_par_iter().step_by(SHARE);
    firsts.map(move |first| entries.slice_rows(first..rows.min(first + SHARE)))
}

/// Inverts a small positive definite matrix in place by Gauss–Jordan elimination, and returns the
/// logarithm of its determinant.
#[inline(always)]
fn invert(matrix: &mut [f64], size: usize) -> f64 {
    let mut log_determinant = 0.0;
    for k in 0..size {
        let (above, rest) = matrix.split_at_mut(k * size);
        let (pivot_row, below) = rest.split_at_mut(size);
        let pivot = std::mem::replace(&mut pivot_row[k], 1.0);
        log_determinant += pivot.ln();
        let inverse = pivot.recip();
        pivot_row.iter_mut().for_each(|value| *value *= inverse);
        for row in above.chunks_exact_mut(size).chain(below.chunks_exact_mut(size)) {
            let multiple = std::mem::take(&mut row[k]);
            row.iter_mut().zip(&*pivot_row).for_each(|(value, pivot)| *value -= multiple * pivot);
        }
    }
    log_determinant
}
