//! Choosing the number of components.

use rankwise_core::{Error, Fit, Result, Status};

use super::{Cp, CpModel};
use crate::{Tensor, core_consistency};

/// Bro and Kiers (2003) call a model above 90 very trilinear, and one near 50 doubtful.
const CONSISTENT: f64 = 75.0;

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
    /// The one chosen is the largest that is not degenerate, has a core consistency of at least 75, and takes more
    /// from the error of the last such one than a fit to noise would. If there is none, it is the smallest.
    pub fn compare<'t>(
        &self,
        choices: &[usize],
        tensor: impl Into<Tensor<'t>>,
    ) -> Result<Comparison> {
        let (tensor, mut choices) = (tensor.into(), choices.to_vec());
        choices.sort_unstable();
        choices.dedup();
        let entries: f64 = tensor.shape().iter().map(|&length| length as f64).product();
        let spread: f64 = tensor.shape().iter().map(|&length| (length as f64).sqrt()).sum();
        // The most that one component can take from pure noise, with a margin.
        let by_chance = (1.5 * spread * spread / entries).min(0.5);
        let (mut chosen, mut candidates) = (None::<Fit<CpModel>>, Vec::new());
        for k in choices {
            let fit = Self { k, ..*self }.fit(tensor)?;
            let (relative_error, status) = (fit.model.relative_error(), fit.report.status);
            let core_consistency = core_consistency(tensor, &fit.model)?;
            candidates.push(Candidate { k, relative_error, core_consistency, status });
            let sound = status != Status::Degenerate
                && core_consistency.is_none_or(|score| score >= CONSISTENT);
            let gains = |last: &Fit<CpModel>| {
                let (before, added) = (last.model.relative_error(), k - last.model.weights().len());
                before > 1e-7
                    && (relative_error / before).powi(2) < (1.0 - by_chance).powi(added as i32)
            };
            if chosen.as_ref().is_none_or(|last| sound && gains(last)) {
                chosen = Some(fit);
            }
        }
        let fit = chosen
            .ok_or_else(|| Error::parameter("the number of choices of k", 0, "at least 1"))?;
        Ok(Comparison { fit, candidates })
    }
}
