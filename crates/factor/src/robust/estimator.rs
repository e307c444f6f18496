//! The parameters of robust PCA, and the course of a fit.

use rankwise_core::{Error, Fit, Observer, Report, Result, Silent, Status, StopRule};
use rankwise_linalg::Matrix;

use super::model::{ACCEPTS, RobustPcaModel};
use super::pursuit::Pursuit;
use super::refit::{GROSS, Refit, most_components};
use super::subspace::Subspace;
use super::table::{Table, Tally, read_row};
use crate::Unlisted;

/// Pursuit that has found no exact split in this many iterations is left to the refit.
const PATIENCE: usize = 60;

/// Pursuit's guarantees are for large matrices; with a side shorter than this it is always checked.
const SHORT: usize = 100;

/// The parameters of robust PCA, which splits an n × d matrix X into a low-rank part L and a sparse
/// part S of gross errors, and finds the rank.
///
/// Principal component pursuit (Candès, Li, Ma and Wright, 2011) minimises ‖L‖⁎ + λ‖S‖₁ subject to
/// L + S = X on the observed entries. It is solved by the inexact augmented Lagrangian method, with
/// one step of subspace iteration in place of each SVD.
///
/// Where no exact split exists, as with noise in every entry, that optimum has a high rank and a dense
/// S. The fit then goes on to X = L + S + noise: it estimates the noise, keeps the components that
/// stand above it, puts residuals beyond 3.5 standard deviations in S, and fits L to the other entries
/// by least squares. The same refit mends many splits that lie just beyond the reach of pursuit.
///
/// An iteration costs O(n d rank), and memory is three dense copies of X. On one kind of processor,
/// the same input and seed give the same bits at any thread count.
///
/// ```
/// # use rankwise_factor::RobustPca;
/// # use rankwise_linalg::Mat;
/// let mut table = Mat::from_fn(12, 9, |i, j| ((i + 1) * (j + 1)) as f64);
/// table[(6, 7)] += 1000.0;
/// let model = RobustPca::new().fit(&table)?.model;
/// assert_eq!(model.rank(), 1);
/// assert!((model.sparse()[(6, 7)] - 1000.0).abs() < 1e-3);
/// # Ok::<(), rankwise_core::Error>(())
/// ```
#[derive(Clone)]
pub struct RobustPca<'a> {
    weight: Option<f64>,
    refit: bool,
    unlisted: Unlisted,
    seed: u64,
    stop: StopRule,
    observer: &'a dyn Observer,
}

impl Default for RobustPca<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> RobustPca<'a> {
    /// The defaults, which need no tuning.
    pub fn new() -> Self {
        Self {
            weight: None,
            refit: true,
            unlisted: Unlisted::Zero,
            seed: 0,
            stop: StopRule { max_iterations: 1000, tolerance: 1e-7 },
            observer: &Silent,
        }
    }

    /// The weight λ of the sparse part in the pursuit. The default is 1 / √(p max(n, d)), where p is
    /// the share of entries that are observed. A larger one leaves fewer entries in the sparse part.
    pub fn weight(self, weight: f64) -> Self {
        Self { weight: Some(weight), ..self }
    }

    /// With `false`, gives the optimum of the pursuit whatever its rank, and allows for no noise.
    pub fn refit(self, refit: bool) -> Self {
        Self { refit, ..self }
    }

    /// What the entries that a sparse matrix does not store stand for; zeros by default.
    pub fn unlisted(self, unlisted: Unlisted) -> Self {
        Self { unlisted, ..self }
    }

    /// The seed of the first subspace; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// An exact split is reached when ‖X − L − S‖ is at most this share of ‖X‖, with the entries of X
    /// capped at eight times their median magnitude; 1e-7 by default.
    pub fn tolerance(self, tolerance: f64) -> Self {
        Self { stop: StopRule { tolerance, ..self.stop }, ..self }
    }

    /// The most iterations of pursuit and refit together; 1000 by default.
    pub fn max_iterations(self, max_iterations: usize) -> Self {
        Self { stop: StopRule { max_iterations, ..self.stop }, ..self }
    }

    /// Hears of progress, and may cancel.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Splits `data`, in which NaN is a missing value. The report's objective is the relative size of
    /// X − L − S.
    pub fn fit<'d>(&self, data: impl Into<Matrix<'d>>) -> Result<Fit<RobustPcaModel>> {
        self.fit_matrix(data.into())
    }

    fn fit_matrix(&self, data: Matrix<'_>) -> Result<Fit<RobustPcaModel>> {
        self.stop.check()?;
        if let Some(weight) = self.weight.filter(|weight| !(*weight > 0.0 && weight.is_finite())) {
            return Err(Error::parameter("the weight", weight, "finite and above 0"));
        }
        ACCEPTS.survey(data)?;
        let table = Table::new(data, self.unlisted)?;
        if table.observed == 0 {
            return Err(Error::Data("every entry is missing, so there is nothing to fit".into()));
        }
        let (rows, columns) = data.shape();
        let usual = (table.density() * rows.max(columns) as f64).sqrt().recip();
        let weight = self.weight.unwrap_or(usual);
        let (mut work, mut report) = (vec![0.0; rows * columns], Report::direct());
        let (subspace, noise, negligible) = self.split(&table, weight, &mut work, &mut report)?;

        // The errors come from the data itself, since the largest may not fit the table's units.
        let (Table { unit, observed, .. }, mut row) = (&table, vec![0.0; columns]);
        let gross = (GROSS * noise).max(negligible) / unit;
        subspace.write(0, &mut work);
        for (i, errors) in work.chunks_exact_mut(columns).enumerate() {
            read_row(data, i, self.unlisted, &mut row);
            for (error, value) in errors.iter_mut().zip(&row) {
                let residual = value - *error / unit;
                *error = if residual.abs() > gross { residual } else { 0.0 };
            }
        }
        let model = RobustPcaModel {
            left: subspace.left().to_owned(),
            singular_values: subspace.values.iter().map(|value| value / unit).collect(),
            right: subspace.right().to_owned(),
            sparse: work,
            noise: noise / unit,
            weight,
            observed: *observed,
            unlisted: self.unlisted,
        };
        report.warnings = self.warnings(&table, &model, report.status);
        Ok(Fit { model, report })
    }

    fn warnings(&self, table: &Table, model: &RobustPcaModel, status: Status) -> Vec<String> {
        let mut warnings = Vec::new();
        if status == Status::IterationLimit {
            let limit = self.stop.max_iterations;
            warnings.push(format!("the split had not settled by iteration {limit}"));
        }
        let tally = Tally::new(table, &model.sparse, |_, error| error != 0.0);
        if 3 * tally.differing > table.observed {
            warnings.push(format!(
                "{:.0} % of the entries are in the sparse part; the data may not be a low-rank matrix \
                 with a few gross errors",
                100.0 * model.corrupted_share()
            ));
        } else if let Some((line, number)) = tally.outvoted {
            warnings.push(format!(
                "most of {line} {} is in the sparse part, so its low-rank part is unreliable; if it is \
                 in other units than the rest, rescale it",
                number + 1
            ));
        }
        if model.noise > 0.0 && model.rank() == most_components(table) {
            warnings.push(format!(
                "rank {} is the highest that can be told from noise at this size; the data may not be \
                 near a matrix of low rank",
                model.rank()
            ));
        }
        warnings
    }

    /// The low-rank part, the noise, and the size of a residual that is as good as zero.
    fn split(
        &self,
        table: &Table,
        weight: f64,
        work: &mut [f64],
        report: &mut Report,
    ) -> Result<(Subspace, f64, f64)> {
        let Self { stop, observer, .. } = *self;
        let max_iterations =
            stop.max_iterations.min(if self.refit { PATIENCE } else { usize::MAX });
        let first = StopRule { max_iterations, ..stop };
        let pursuit = Pursuit { table, weight, thorough: !self.refit, stop: first, observer };
        let mut convex = Subspace::new(table.rows, table.columns, self.seed);
        let negligible = pursuit.run(&mut convex, work, report)?;
        if !self.refit || report.iterations == stop.max_iterations {
            return Ok((convex, 0.0, negligible));
        }
        let exact = report.status == Status::Converged;
        // The parameters that an exact split needs, and whether it gives up on a row or column.
        let cost = |subspace: &Subspace, work: &mut [f64]| {
            subspace.write(0, work);
            let tally = Tally::new(table, work, |value, fit| (value - fit).abs() > negligible);
            (table.freedom(subspace.rank()) + tally.differing, tally.outvoted.is_some())
        };
        let (before, gives_up) = cost(&convex, work);
        let ample = table.rows.min(table.columns) >= SHORT && 3 * before < table.observed;
        if exact && ample && !gives_up {
            return Ok((convex, 0.0, negligible));
        }
        let refit = Refit { table, most: most_components(table), negligible, stop, observer };
        let mut refitted = convex.clone();
        let noise = refit.run(&mut refitted, work, report)?;
        // Of two exact splits the simpler is right, and an exact split beats noise unless it is lavish.
        let mut after = if noise == 0.0 { cost(&refitted, work).0 } else { table.observed / 2 };
        // A component for one row or column may be there only to hide its gross errors.
        while noise == 0.0 && refitted.spikes() > 0 && report.iterations < stop.max_iterations {
            let (mut fewer, mut trial) = (refitted.clone(), report.clone());
            let most = refitted.rank() - 1;
            let left_over = Refit { most, ..refit }.run(&mut fewer, work, &mut trial)?;
            let parameters = cost(&fewer, work).0;
            if left_over > 0.0 || parameters >= after || trial.status != Status::Converged {
                break;
            }
            (refitted, after, *report) = (fewer, parameters, trial);
        }
        if exact && before < after {
            report.status = Status::Converged;
            return Ok((convex, 0.0, negligible));
        }
        Ok((refitted, noise, negligible))
    }
}
