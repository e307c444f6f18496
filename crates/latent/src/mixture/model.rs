//! A mixture of Gaussians, and what it says of rows.

use rand::distr::Distribution;
use rand::distr::weighted::WeightedIndex;
use rand_distr::StandardNormal;
use rankwise_core::{Error, Part, Parts, Persist, Result, check_memory, stream};
use rankwise_linalg::stored::{read_vector, vector_part};
use rankwise_linalg::{Mat, MatRef};

use super::survey::FLOOR;
use super::{Covariance, Start};
use crate::gaussian::Gaussians;

/// How far from 1 given weights may sum, as they do after rounding to `f32`.
const SUM_ERROR: f64 = 1e-6;

/// A mixture of k Gaussians in d dimensions. A fit lists the heaviest first.
#[derive(Clone, Debug, PartialEq)]
pub struct MixtureModel {
    pub(super) weights: Vec<f64>,
    pub(super) gaussians: Gaussians,
    /// What EM adds to each column's variances.
    pub(super) floor: Vec<f64>,
    pub(super) training: Option<(Start, Score)>,
}

/// How well a model fits some rows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Score {
    /// The weighted sum of their log densities.
    pub log_likelihood: f64,
    /// Their number, or the sum of their weights.
    pub count: f64,
    /// The model's free parameters.
    pub parameters: usize,
}

impl Score {
    /// The mean log density.
    pub fn mean(&self) -> f64 {
        self.log_likelihood / self.count
    }

    /// The Bayesian information criterion; lower is better.
    pub fn bic(&self) -> f64 {
        self.parameters as f64 * self.count.ln() - 2.0 * self.log_likelihood
    }

    /// Akaike's information criterion; lower is better.
    pub fn aic(&self) -> f64 {
        2.0 * (self.parameters as f64 - self.log_likelihood)
    }
}

impl MixtureModel {
    /// Its kind in a model file.
    pub const KIND: &str = "gaussian-mixture";

    /// The mixture with these weights, means (a row each) and covariances (row-major, in the
    /// [shape](Covariance::shape) of their form).
    pub fn new(
        weights: &[f64],
        means: MatRef<'_, f64>,
        form: Covariance,
        covariances: &[f64],
    ) -> Result<Self> {
        let (k, d) = means.shape();
        check_weights(weights, k)?;
        let gaussians = checked_gaussians("covariances", form, means, covariances)?;
        let least = |j| (0..k).map(|c| gaussians.variance(c, j)).fold(f64::INFINITY, f64::min);
        let floor = (0..d).map(|j| FLOOR * least(j)).collect();
        Ok(Self { weights: weights.to_vec(), gaussians, floor, training: None })
    }

    /// Each component's probability.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// The means, a row each.
    pub fn means(&self) -> MatRef<'_, f64> {
        self.gaussians.means()
    }

    /// The form of the covariances.
    pub fn covariance(&self) -> Covariance {
        self.gaussians.form
    }

    /// The covariances, row-major, in the [shape](Covariance::shape) of their form.
    pub fn covariances(&self) -> &[f64] {
        self.gaussians.covariances()
    }

    /// The inverses of the covariances, in their shape.
    pub fn precisions(&self) -> Vec<f64> {
        self.gaussians.precisions()
    }

    /// For each precision, the upper triangular U for which it is UUᵀ, in the covariances' shape.
    pub fn precision_factors(&self) -> Vec<f64> {
        let n = self.covariance().side(self.gaussians.d);
        let blocks = self.gaussians.whiteners().chunks(n * n);
        blocks.flat_map(|lower| (0..n * n).map(move |at| lower[at % n * n + at / n])).collect()
    }

    /// The number of free parameters.
    pub fn parameters(&self) -> usize {
        let (k, d) = self.means().shape();
        let spread = match self.covariance() {
            Covariance::Full => k * d * (d + 1) / 2,
            Covariance::Tied => d * (d + 1) / 2,
            Covariance::Diagonal => k * d,
            Covariance::Spherical => k,
        };
        spread + k * d + k - 1
    }

    /// The start that the fit went on from; `None` unless [`GaussianMixture`](super::GaussianMixture) made it.
    pub fn start(&self) -> Option<Start> {
        self.training.map(|(start, _)| start)
    }

    /// Its score on the rows that it was fitted to, likewise.
    pub fn training_score(&self) -> Option<Score> {
        self.training.map(|(_, score)| score)
    }

    /// Draws `count` rows, and gives the component of each.
    pub fn sample(&self, count: usize, seed: u64) -> Result<(Mat<f64>, Vec<usize>)> {
        let (gaussians, d) = (&self.gaussians, self.gaussians.d);
        check_memory("the sample", count, d + 1)?;
        let mut random = stream(seed, 0);
        let choice = WeightedIndex::new(&self.weights).map_err(|e| Error::Model(e.to_string()))?;
        let labels = Vec::from_iter(choice.sample_iter(&mut random).take(count));
        let (mut rows, mut gap) = (Mat::zeros(count, d), vec![0.0; d]);
        for (row, &c) in labels.iter().enumerate() {
            // Forward substitution turns white noise into the component's.
            let whitener = |i, j| gaussians.entry(gaussians.whiteners(), c, [i, j]);
            for i in 0..d {
                let earlier = if gaussians.form.is_matrix() { i } else { 0 };
                let explained: f64 = (0..earlier).map(|j| whitener(i, j) * gap[j]).sum();
                let noise: f64 = StandardNormal.sample(&mut random);
                gap[i] = (noise - explained) / whitener(i, i);
                rows[(row, i)] = gaussians.mean(c)[i] + gap[i];
            }
        }
        Ok((rows, labels))
    }

    /// The mixture of some components of models that have this one's form, each with a weight of any scale. Tied
    /// components keep this model's covariance.
    pub(super) fn assemble(&self, parts: &[(f64, &Self, usize)]) -> Self {
        let total: f64 = parts.iter().map(|part| part.0).sum();
        let picks = Vec::from_iter(parts.iter().map(|&(_, model, c)| (&model.gaussians, c)));
        Self {
            weights: parts.iter().map(|part| part.0 / total).collect(),
            gaussians: self.gaussians.assemble(&picks),
            floor: self.floor.clone(),
            training: None,
        }
    }

    pub(super) fn heaviest_first(&self) -> Self {
        let mut parts = Vec::from_iter(self.weights.iter().enumerate().map(|(c, &w)| (w, self, c)));
        parts.sort_by(|a, b| b.0.total_cmp(&a.0));
        self.assemble(&parts)
    }

    /// The components that hold too few of so many `observations` to determine their covariance. The likelihood
    /// of such a component is bounded by the floor alone.
    pub(super) fn thin(&self, observations: f64) -> impl Iterator<Item = usize> {
        let needed = match self.covariance() {
            Covariance::Full => self.gaussians.d as f64 + 0.5,
            Covariance::Diagonal | Covariance::Spherical => 1.5,
            Covariance::Tied => 0.5,
        };
        (0..self.weights.len()).filter(move |&c| self.weights[c] * observations < needed)
    }
}

pub fn check_weights(weights: &[f64], k: usize) -> Result<()> {
    let sum: f64 = weights.iter().sum();
    if weights.len() == k && weights.iter().all(|&w| w >= 0.0) && (sum - 1.0).abs() <= SUM_ERROR {
        return Ok(());
    }
    Err(Error::Data(format!("the components need {k} weights, each at least 0, that sum to 1")))
}

/// Gaussians from a user's arrays. `what` names the matrices in messages.
pub fn checked_gaussians(
    what: &str,
    form: Covariance,
    means: MatRef<'_, f64>,
    matrices: &[f64],
) -> Result<Gaussians> {
    let (k, d) = means.shape();
    if k * d == 0 || !means.is_all_finite() {
        return Err(Error::Data("the means must be finite, and there must be some".into()));
    }
    let means = means.row_iter().flat_map(|row| row.iter().copied()).collect();
    Gaussians::new(form, d, means, matrices.to_vec()).filter(Gaussians::is_symmetric).ok_or_else(
        || {
            let shape = form.shape(k, d);
            Error::Data(format!(
                "the {what} must be symmetric and positive definite, of shape {shape:?}"
            ))
        },
    )
}

pub fn read_floor(parts: &Parts, d: usize) -> Result<Vec<f64>> {
    let floor = read_vector(parts, "floor", Some(d))?;
    let valid = floor.iter().all(|&variance| variance >= 0.0);
    valid.then_some(floor).ok_or_else(|| Error::Model("`floor` holds a negative variance".into()))
}

impl Persist for MixtureModel {
    fn to_parts(&self) -> Parts {
        let mut parts = Parts::new(Self::KIND);
        parts.insert("weights", vector_part(&self.weights));
        parts.insert("floor", vector_part(&self.floor));
        self.gaussians.add_to(&mut parts);
        if let Some((start, score)) = self.training {
            parts.insert("start", Part::Text(start.name().into()));
            parts.insert("log_likelihood", Part::Number(score.log_likelihood));
            parts.insert("count", Part::Number(score.count));
        }
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let (gaussians, weights) =
            (Gaussians::from_parts(parts)?, read_vector(parts, "weights", None)?);
        check_weights(&weights, gaussians.count()).map_err(|e| Error::Model(e.to_string()))?;
        let floor = read_floor(parts, gaussians.d)?;
        let mut model = Self { weights, gaussians, floor, training: None };
        if parts.contains("start") {
            let (log_likelihood, count) = (parts.number("log_likelihood")?, parts.number("count")?);
            let score = Score { log_likelihood, count, parameters: model.parameters() };
            model.training = Some((parts.text("start")?.parse()?, score));
        }
        Ok(model)
    }
}
