//! The parameters of robust PCA, and the course of a fit.

use rankwise_core::{Error, Fit, Observer, Result, Silent, Status, StopRule};
use rankwise_linalg::{Matrix, Svd};

use super::balance::{Balance, unevenness};
use super::model::{ACCEPTS, RobustPcaModel};
use super::projection::shrunk;
use super::refit::{most_components, noise_edge};
use super::split::{Split, Splitter};
use super::table::{Table, Tally, read_row};
use crate::Unlisted;
use crate::input::lines_have;

/// An exact fit is not given up for a noisy one over less unevenness than this.
const LOSS_OF_EXACTNESS: f64 = 0.5;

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
/// by least squares, ending with the solve for each row that
/// [`transform`](RobustPcaModel::transform) makes. The same refit mends many splits that lie just beyond the reach of pursuit.
///
/// If that fit treats some rows or columns unlike the rest, and they plainly differ in size or offset,
/// it is made again with the columns centred on their medians, with the columns or rows scaled by
/// robust measures, or both. The most even fit is kept, and returned in the data's units.
///
/// An iteration costs O(n d rank), and memory besides X is two and a half dense copies of it plus
/// O((n + d) rank). Without the refit, noise can take that rank near min(n, d). On one kind of
/// processor, the same input and seed give the same bits at any thread count.
///
/// ```
/// # use rankwise_factor::RobustPca;
/// # use rankwise_factor::Mat;
/// let mut table = Mat::from_fn(12, 9, |i, j| ((i + 1) * (j + 1)) as f64);
/// table[(6, 7)] += 1000.0;
/// let model = RobustPca::new().fit(&table)?.model;
/// assert_eq!(model.rank(), 1);
/// assert!((model.sparse()[(6, 7)] - 1000.0).abs() < 1e-3);
/// # Ok::<(), rankwise_factor::Error>(())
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

/// A fit in one set of units.
struct Attempt {
    split: Split,
    unevenness: f64,
    balance: Option<Balance>,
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

    /// With `false`, gives the optimum of the pursuit whatever its rank: it allows for no noise, and
    /// takes the rows and columns in the units given.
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

    /// The most iterations of pursuit and refit together, in each set of units tried; 1000 by default.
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
        let table = Table::new(data, self.unlisted, None)?;
        if table.observed == 0 {
            return Err(Error::Data("every entry is missing, so there is nothing to fit".into()));
        }
        let (rows, columns) = data.shape();
        let usual = (table.density() * rows.max(columns) as f64).sqrt().recip();
        let weight = self.weight.unwrap_or(usual);
        let mut work = vec![0.0; rows * columns];
        let plain = self.attempt(&table, weight, &mut work)?;
        let (Attempt { mut split, balance, .. }, table) = if plain.unevenness > 0.0 {
            let candidates = Balance::candidates(&table);
            drop(table);
            let best = self.rebalance(data, plain, candidates, weight, &mut work)?;
            let table = Table::new(data, self.unlisted, best.balance.as_ref())?;
            (best, table)
        } else {
            (plain, table)
        };
        let model = self.assemble(data, &table, &split, balance.as_ref(), weight, work)?;
        split.report.warnings = self.warnings(&table, &split, &model);
        Ok(Fit { model, report: split.report })
    }

    fn attempt(&self, table: &Table, weight: f64, work: &mut [f64]) -> Result<Attempt> {
        let Self { seed, stop, observer, .. } = *self;
        let splitter = Splitter { table, weight, seed, stop, observer };
        if !self.refit {
            return Ok(Attempt { split: splitter.optimum(work)?, unevenness: 0.0, balance: None });
        }
        let split = splitter.simplest(work)?;
        Ok(Attempt { unevenness: unevenness(table, &split, work), split, balance: None })
    }

    /// The most even of `best` and the fits in the units of the `candidates`; the earliest if tied.
    fn rebalance(
        &self,
        data: Matrix<'_>,
        mut best: Attempt,
        candidates: Vec<Balance>,
        weight: f64,
        work: &mut [f64],
    ) -> Result<Attempt> {
        // Only another exact fit can replace a nearly even one, and that takes about as long to find.
        let mut stop = self.stop;
        if best.split.noise == 0.0 && best.unevenness <= LOSS_OF_EXACTNESS {
            stop.max_iterations = stop.max_iterations.min(3 * best.split.report.iterations);
        }
        let method = Self { stop, ..self.clone() };
        let mut attempt = |balance: Balance| -> Result<_> {
            let table = Table::new(data, self.unlisted, Some(&balance))?;
            let attempt = method.attempt(&table, weight, work)?;
            let by_noise = balance.by_noise(&table, &attempt.split, work);
            Ok((Attempt { balance: Some(balance), ..attempt }, by_noise))
        };
        for candidate in candidates {
            let (mut rival, by_noise) = attempt(candidate)?;
            if let Some((refined, _)) = by_noise.map(&mut attempt).transpose()?
                && refined.split.subspace.rank() < rival.split.subspace.rank()
            {
                rival = refined;
            }
            let is_exact = |fit: &Attempt| fit.split.noise == 0.0;
            let is_cut_short = stop.max_iterations < self.stop.max_iterations
                && rival.split.report.status == Status::IterationLimit;
            let loses_exactness = is_exact(&best) && (!is_exact(&rival) || is_cut_short);
            if rival.unevenness + if loses_exactness { LOSS_OF_EXACTNESS } else { 0.0 }
                < best.unevenness
            {
                best = rival;
            }
            if best.unevenness == 0.0 {
                break;
            }
        }
        Ok(best)
    }

    /// The model in the data's units. `sparse` is space for its sparse part.
    fn assemble(
        &self,
        data: Matrix<'_>,
        table: &Table,
        split: &Split,
        balance: Option<&Balance>,
        weight: f64,
        mut sparse: Vec<f64>,
    ) -> Result<RobustPcaModel> {
        let (&Table { rows, columns, unit, observed, .. }, fit) = (table, &split.subspace);
        let least = (noise_edge(rows, columns) * split.noise)
            .max(0.1 * split.negligible * (sparse.len() as f64).sqrt());
        let (Svd { u, s, v }, units, basis) = match balance {
            Some(balance) => {
                let (restored, units, basis) = balance.restore(table, split, least)?;
                (restored, Some(units), basis)
            }
            None => {
                let (u, v) = (fit.left().to_owned(), fit.right().to_owned());
                let basis = shrunk(fit.right(), &fit.values, split.noise_floor());
                (Svd { u, s: fit.values.clone(), v }, None, basis)
            }
        };
        let mut model = RobustPcaModel {
            left: u,
            singular_values: s.iter().map(|value| value / unit).collect(),
            right: v,
            sparse: Vec::new(),
            noise: split.noise / unit,
            weight,
            observed,
            unlisted: self.unlisted,
            balance: units,
            basis,
        };
        if split.noise > 0.0 && model.rank() > 0 {
            model.settle(data, unit, &mut sparse)?;
        }
        // The errors come from the data itself, since the largest may not fit the table's units.
        let (gross, mut row) = (split.gross() / unit, vec![0.0; columns]);
        let scales = model.column_scales().map_or(vec![1.0; columns], <[f64]>::to_vec);
        model.write(&mut sparse);
        for (i, errors) in sparse.chunks_exact_mut(columns).enumerate() {
            read_row(data, i, self.unlisted, &mut row);
            let gross = gross * balance.map_or(1.0, |b| table.sizes[i] * b.row_scale(i));
            for ((error, value), scale) in errors.iter_mut().zip(&row).zip(&scales) {
                let residual = value - *error;
                *error = if residual.abs() > gross * scale { residual } else { 0.0 };
            }
        }
        model.sparse = sparse;
        Ok(model)
    }

    fn warnings(&self, table: &Table, split: &Split, model: &RobustPcaModel) -> Vec<String> {
        let mut warnings = Vec::new();
        if split.report.status == Status::IterationLimit {
            let limit = self.stop.max_iterations;
            warnings.push(format!("the split had not settled by iteration {limit}"));
        }
        let tally =
            Tally::new(table, split.subspace.rank(), &model.sparse, |_, error| error != 0.0);
        if 3 * tally.differing > table.observed {
            warnings.push(format!(
                "{:.0} % of the entries are in the sparse part; the data may not be a low-rank matrix \
                 with a few gross errors",
                100.0 * model.corrupted_share()
            ));
        } else if let Some((line, number)) = tally.outvoted {
            warnings.push(format!(
                "so much of {line} {} is in the sparse part that its low-rank part is unreliable",
                number + 1
            ));
        }
        if split.noise > 0.0 && split.subspace.rank() == most_components(table) {
            warnings.push(format!(
                "rank {} is the highest that can be told from noise at this size; the data may not be \
                 near a matrix of low rank",
                model.rank()
            ));
        } else if warnings.is_empty() {
            let loners = ["row", "column"].into_iter().zip(split.loners());
            warnings.extend(loners.filter_map(|(line, numbers)| {
                Some(format!(
                    "{line} {} has a component to itself, so gross errors in it may have gone into \
                     the low-rank part",
                    numbers.first()? + 1
                ))
            }));
        }
        let missing = |at: usize| table.values[at].is_nan();
        let rows = (0..table.rows).filter(|&i| table.row(i, usize::MAX).all(missing));
        let columns = (0..table.columns).filter(|&j| table.column(j, usize::MAX).all(missing));
        let empty = lines_have("row", rows).into_iter().chain(lines_have("column", columns));
        warnings.extend(
            empty.map(|s| {
                format!("{s} no observed entry, so the values filled in there mean nothing")
            }),
        );
        warnings
    }
}
