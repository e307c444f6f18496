//! Spherical components from the third moment (Hsu and Kakade, 2013).
//!
//! The covariance is that of the means, of rank k − 1, plus the mean variance times I. Whitened by the former and
//! given a constant last coordinate, the means are orthogonal, and so are the terms of their third moment.

use rankwise_linalg::{Mat, MatRef, product, scale_columns};
use rankwise_tensor::PowerMethod;
use rankwise_tensor::moments::ThirdMoment;

use super::Starter;
use super::coordinates::{Principal, scale_rows};
use crate::mixture::MixtureModel;

/// The steps of the search for the variance: before EM, and in place of it.
const SEARCH_STEPS: [usize; 2] = [2, 16];

/// Sampling noise moves the components far more than a residual of this size.
const TOLERANCE: f64 = 1e-4;

/// No component's variance is put below this part of the mean variance, where noise could have put it.
const LEAST_VARIANCE: f64 = 0.05;

pub fn estimate(starter: &Starter<'_>, precise: bool) -> Option<MixtureModel> {
    let spare = (starter.varying() + 1).checked_sub(starter.k)?;
    let principal = starter.principal().filter(|found| found.variances.len() + 1 == starter.k)?;
    if spare > 0 {
        let noise = Vec::from_iter(principal.residuals.iter().map(|sum| sum / spare as f64));
        return decompose(starter, principal, &noise);
    }
    // No direction holds noise alone, so one variance for all is found by golden section on the likelihood.
    let trial = |variance: f64| {
        let model = decompose(starter, principal, &vec![variance; principal.scores.nrows()]);
        (
            variance,
            model.as_ref().map_or(f64::NEG_INFINITY, |model| model.height(starter.data)),
            model,
        )
    };
    let golden = (5f64.sqrt() - 1.0) / 2.0;
    let mut ends = [0.0, *principal.variances.last()?];
    let mut best = trial(golden * ends[1]);
    for _ in 0..SEARCH_STEPS[usize::from(precise)] {
        let mut other = trial(ends[0] + ends[1] - best.0);
        if other.1 > best.1 {
            std::mem::swap(&mut best, &mut other);
        }
        ends[usize::from(other.0 > best.0)] = other.0;
    }
    best.2
}

/// `noise` holds for each row an unbiased estimate of its component's variance.
fn decompose(starter: &Starter<'_>, principal: &Principal, noise: &[f64]) -> Option<MixtureModel> {
    let (k, shares) = (starter.k, starter.shares());
    let weighted_noise =
        Vec::from_iter(shares.iter().zip(noise).map(|(share, noise)| share * noise));
    let variance: f64 = weighted_noise.iter().sum();
    let spreads = Vec::from_iter(principal.variances.iter().map(|total| (total - variance).sqrt()));
    if !spreads.iter().all(|spread| spread.is_normal()) {
        return None;
    }
    let mut white = principal.scores.clone();
    scale_columns(&mut white, spreads.iter().map(|spread| spread.recip()));
    white.resize_with(noise.len(), k, |_, _| 1.0);

    // Noise adds to the moment the three orders of (Σ w σ² a) ⊗ D, where D is the whitened identity.
    let mut moment = ThirdMoment::new(k).ok()?;
    let weighted = scale_rows(white.as_ref(), shares.into_iter());
    moment.add([white.as_ref(), white.as_ref(), weighted.as_ref()], 1.0).ok()?;
    let noisy_mean =
        product(MatRef::from_row_major_slice(&weighted_noise, 1, noise.len()), white.as_ref());
    let axes = Mat::from_fn(k - 1, k, |i, j| if i == j { spreads[i].recip() } else { 0.0 });
    let repeated = Mat::from_fn(k - 1, k, |_, j| -3.0 * noisy_mean[(0, j)]);
    moment.add([axes.as_ref(), axes.as_ref(), repeated.as_ref()], 0.0).ok()?;
    let power = PowerMethod::new(k).seed(starter.seed).tolerance(TOLERANCE).max_iterations(30);
    let found = power.fit(&moment.mean()).ok()?.model;

    // A component of weight w has the value λ = 1/√w and the whitened mean λv.
    let weights = Vec::from_iter(found.weights.iter().map(|value| value.powi(-2)));
    let mut centres = found.vectors;
    scale_columns(&mut centres, found.weights);
    let variances = product(noisy_mean.as_ref(), centres.as_ref());
    let centres =
        scale_rows(centres.get(..k - 1, ..), spreads.iter().map(|spread| spread * principal.unit));
    let offsets = product(principal.directions.as_ref(), centres.as_ref());
    let means = Mat::from_fn(k, offsets.nrows(), |c, j| starter.survey.means[j] + offsets[(j, c)]);
    starter.model(&weights, means.as_ref(), |c, [i, j]| {
        let own = variances[(0, c)].max(LEAST_VARIANCE * variance) * principal.unit.powi(2);
        if i == j && starter.survey.variances[j] > 0.0 { own } else { 0.0 }
    })
}
