//! When a hold must end.
//!
//! Samples far weaker than those before them may be noise about a steady input, which must not be
//! learned from. They may as well be a signal that has shrunk, or ordinary samples after a burst of
//! outliers. The regressors cannot tell these apart, but the response can. So while anything is held,
//! plain forgetting runs alongside, and takes over once it has proved itself by Page's cumulative sum of
//! log-likelihood ratios.

use super::factor::Factor;
use super::size::Sample;
use super::{Float, Size};

/// The evidence at which the rival wins, which chance gives about once in e²⁴ samples. No sample counts
/// for more than 1.
const PROOF: f64 = 24.0;
/// Evidence leaks by 1 − λ a sample, up to this, so that rare steps in a steady input do not add up.
const MOST_LEAK: f64 = 0.125;
/// A column that has merely shrunk still brings at least this share of its mean square as news.
const INDEPENDENT: f64 = 0.01;
/// What such columns rightly predict counts for this share of what they get wrong.
const CONFIRMATION: f64 = 1.0 / 16.0;

/// The estimate as it would be without the hold.
#[derive(Clone, Debug)]
pub struct Rival<T, S: Size<T>> {
    pub factor: Factor<T, S>,
    pub evidence: T,
}

impl<T: Float, S: Size<T>> Factor<T, S> {
    /// Starts, advances or ends the contest with `rival`, after absorbing a sample whose prior error was
    /// `error`. Returns whether the rival has taken this factor's place.
    #[cold]
    #[inline(never)]
    pub fn contest(
        &mut self,
        rival: &mut Option<Rival<T, S>>,
        sample: Sample<'_, T>,
        error: T,
    ) -> bool {
        if !(0..self.size.count()).any(|i| self.is_near_hold(i)) {
            *rival = None;
            return false;
        }
        let Some(Rival { factor, evidence }) = rival else {
            *rival = Some(Rival { factor: self.clone(), evidence: T::ZERO });
            return false;
        };
        factor.forgetting = self.forgetting;
        let Some(remainder) = factor.absorb(sample, self.forgetting) else {
            *rival = None;
            return false;
        };
        factor.lower_peaks(sample);
        *evidence = (*evidence + self.evidence(sample, error, remainder.error)).at_least(T::ZERO);
        let won = *evidence > T::of(PROOF);
        if won {
            core::mem::swap(self, factor);
            *rival = None;
        }
        won
    }

    /// Keeps the hold off every column in which the last sample had more than rounding to tell.
    fn lower_peaks(&mut self, sample: Sample<'_, T>) {
        let noise = self.stalled_rounding() * self.totals.count;
        for (i, &x) in sample.x.iter().enumerate() {
            let reduced = self.reduced()[i];
            if sample.weight * x != T::ZERO && reduced * reduced > noise * x * x {
                let peak = &mut self.excitation.peak.as_mut()[i];
                *peak = peak.at_most(self.pivots.as_ref()[i]);
            }
        }
    }

    /// How far the last sample speaks against the hold: the rival predicted it better, or the held
    /// directions show clearly in the response.
    fn evidence(&self, sample: Sample<'_, T>, error: T, rival_error: T) -> T {
        let (weight, totals) = (sample.weight, self.totals);
        let energy = self.excitation.energy.as_ref();
        let (mut signal, mut negligible) = (T::ZERO, self.forgetting.negligible);
        for (i, &reduced) in self.reduced().iter().enumerate() {
            let news = weight * reduced * reduced * totals.count;
            if self.is_near_hold(i) && news > T::of(INDEPENDENT) * energy[i] {
                signal = signal + reduced * self.target.as_ref()[i];
                // This is no ripple on a steady input, so its effect counts however large the response.
                negligible = self.rounding();
            }
        }
        let gain =
            error * error - rival_error * rival_error + T::of(CONFIRMATION) * signal * signal;
        let (gain, negligible) = (weight * gain * totals.count, negligible * totals.response);
        let excess = gain - gain.at_least(T::ZERO).at_most(negligible);
        let ratio = excess / (totals.residual + negligible);
        let leak = (T::ONE - self.forgetting.factor).at_most(T::of(MOST_LEAK));
        // A stream of zeros gives 0 / 0, which `at_least` turns into evidence for the hold.
        (ratio * T::of(0.5) - leak).at_least(-T::ONE).at_most(T::ONE)
    }
}
