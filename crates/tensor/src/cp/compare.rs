//! Choosing the number of components.

use rankwise_core::{Error, Fit, Result, Status};

use super::{Cp, CpModel};
use crate::{Tensor, core_consistency};

/// Bro and Kiers (2003) call a model above 90 very trilinear, and one near 50 doubtful.
const CONSISTENT: f64 = 75.0;

/// A component that leaves at most this part of the squared error needs no other support.
const DECISIVE: f64 = 2.0 / 3.0;

/// The margin on the most that a component can gain from pure noise.
const MARGIN: f64 = 1.5;

/// Relative errors below this are not told apart.
const EXACT: f64 = 1e-7;

/// How one number of components fared.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Candidate {
    /// The number of components.
    pub k: usize,
    /// The fit's relative error.
    pub relative_error: f64,
    /// Its [`core_consistency`], if that could be had.
    pub core_consistency: Option<f64>,
    /// Why the fit stopped.
    pub status: Status,
}

/// Several numbers of components side by side.
#[derive(Clone, Debug)]
pub struct Comparison {
    /// The fit that was chosen.
    pub fit: Fit<CpModel>,
    /// Every one tried, in rising order.
    pub candidates: Vec<Candidate>,
}

impl Cp<'_> {
    /// Fits each of these numbers of components, in place of its own.
    ///
    /// The one chosen is the largest that is not degenerate, takes more from the error than a fit to noise would,
    /// and has one of three things for it: a core consistency of at least 75; a third or more of the squared error
    /// removed by each added component; or larger ones that gain no more than noise. Core consistency cannot
    /// decide alone, since it is low for a true model whose factors are collinear. If there is none, it is the
    /// smallest. The report warns if a larger one fits better than noise explains, or if the error was still falling
    /// at the largest.
    pub fn compare<'t>(
        &self,
        choices: &[usize],
        tensor: impl Into<Tensor<'t>>,
    ) -> Result<Comparison> {
        let (tensor, mut choices) = (tensor.into(), choices.to_vec());
        choices.sort_unstable();
        choices.dedup();
        if choices.is_empty() {
            return Err(Error::parameter("the number of choices of k", 0, "at least 1"));
        }
        let (mut fits, mut candidates) = (Vec::new(), Vec::new());
        for k in choices {
            let fit = Self { k, ..*self }.fit(tensor)?;
            let (relative_error, status) = (fit.model.relative_error(), fit.report.status);
            let core_consistency = core_consistency(tensor, &fit.model)?;
            candidates.push(Candidate { k, relative_error, core_consistency, status });
            fits.push(fit);
        }
        let (chosen, doubt) = choose(&candidates, tensor);
        let mut fit = fits.swap_remove(chosen);
        fit.report.warnings.extend(doubt);
        Ok(Comparison { fit, candidates })
    }
}

/// The place of the best candidate, and any reason to doubt it.
fn choose(candidates: &[Candidate], tensor: Tensor<'_>) -> (usize, Option<String>) {
    let observed = match tensor {
        Tensor::Dense(dense) => dense.values().iter().filter(|x| !x.is_nan()).count() as f64,
        Tensor::Sparse(_) => tensor.shape().iter().map(|&length| length as f64).product(),
    };
    let is_bounded = |candidate: &&Candidate| candidate.status != Status::Degenerate;
    let nothing =
        Candidate { k: 0, relative_error: 1.0, core_consistency: None, status: Status::Direct };
    // Against every smaller fit, so that one in a poor local minimum does not flatter the next.
    let own_gain = |place: usize| {
        let smaller = candidates[..place].iter().filter(is_bounded).chain([&nothing]);
        smaller.map(|from| gain(from, &candidates[place])).fold(f64::INFINITY, f64::min)
    };
    let by_chance = |candidate: &Candidate| chance(tensor.shape(), observed, candidate.k);
    let beats_noise = |&place: &usize| own_gain(place) > by_chance(&candidates[place]);
    let holds_up = |&place: &usize| {
        let (candidate, later) = (&candidates[place], &candidates[place + 1..]);
        let levels_off =
            !later.is_empty() && later.iter().all(|to| gain(candidate, to) <= by_chance(to));
        is_bounded(&candidate)
            && (candidate.core_consistency.is_none_or(|score| score >= CONSISTENT)
                || own_gain(place) >= -DECISIVE.ln()
                || levels_off)
    };
    let gainful = Vec::from_iter((0..candidates.len()).filter(beats_noise));
    let chosen = gainful.iter().copied().rfind(holds_up).unwrap_or(0);
    let Candidate { k, relative_error, .. } = candidates[chosen];
    let doubt = match gainful.iter().find(|&&place| place > chosen) {
        Some(&place) => Some(format!(
            "k = {k} was kept; k = {} fits better than noise explains, but {}",
            candidates[place].k,
            if is_bounded(&&candidates[place]) { "its core consistency is low" } else { "it is degenerate" }
        )),
        None => (chosen > 0 && chosen + 1 == candidates.len() && relative_error > EXACT).then(|| {
            format!("k = {k} is the largest that was tried, and the error was still falling; try larger ones")
        }),
    };
    (chosen, doubt)
}

/// The fall in the logarithm of the squared error, for each added component.
fn gain(from: &Candidate, to: &Candidate) -> f64 {
    let ratio = from.relative_error.max(EXACT) / to.relative_error.max(EXACT);
    2.0 * ratio.ln() / (to.k - from.k) as f64
}

/// The most that the `k`-th component can [`gain`] from pure noise: the squared spectral norm of a random tensor,
/// over the degrees of freedom that the `observed` entries have left.
fn chance(shape: &[usize], observed: f64, k: usize) -> f64 {
    let free = Vec::from_iter(shape.iter().filter(|&&n| n > 1).map(|&n| (n - 1) as f64));
    // The components of a matrix can be mixed without changing their sum.
    let mixing = if free.len() <= 2 { k - 1 } else { 0 };
    let parameters = k as f64 * (free.iter().sum::<f64>() + 1.0 - mixing as f64);
    let norm: f64 = free.iter().map(|length| length.sqrt()).sum();
    MARGIN * norm * norm / (observed - parameters).max(1.0)
}
