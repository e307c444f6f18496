//! A sliding window that does not drift.
//!
//! The oldest sample is removed by adding it with a negative weight. That leaves its rounding behind, so
//! the factor is built afresh from the kept samples once per window, and at once if a removal cancels
//! much of any sum, as that of an outlier does.

use super::excitation::Forgetting;
use super::factor::Factor;
use super::size::Sample;
use super::{Float, Size};

/// The most by which a sum may shrink between two rebuilds.
const CANCELLATION: f64 = 64.0;

#[derive(Clone, Debug)]
pub struct Window<T, S: Size<T>> {
    /// A ring, in which sample k has the slot k modulo the length.
    pub history: S::History,
    /// The highest pivots since the last rebuild, faded like the samples.
    pub high_pivots: S::Vector,
    /// Likewise for the columns' sums of squares.
    pub high_energy: S::Vector,
    /// Likewise for the response's.
    pub high_response: T,
}

impl<T: Float, S: Size<T>> Window<T, S> {
    pub fn new(size: S) -> Self {
        Self {
            history: size.history(),
            high_pivots: size.vector(),
            high_energy: size.vector(),
            high_response: T::ZERO,
        }
    }

    /// Keeps the sample that `factor` has just absorbed, after `earlier` others, and removes the one that
    /// it displaces. Returns whether there was one.
    pub fn slide(
        &mut self,
        factor: &mut Factor<T, S>,
        sample: Sample<'_, T>,
        earlier: u64,
    ) -> bool {
        let (size, length) = (factor.size, factor.size.window());
        let (slot, full) = ((earlier % length as u64) as usize, earlier >= length as u64);
        let rebuild = full && (slot == 0 || !self.remove(factor, slot));
        size.remember(&mut self.history, slot, sample);
        if rebuild {
            self.rebuild(factor, earlier + 1);
        }
        full
    }

    /// Returns whether the factor is still accurate.
    fn remove(&mut self, factor: &mut Factor<T, S>, slot: usize) -> bool {
        let fade = factor.forgetting.factor;
        let raise = |highs: &mut [T], values: &[T]| {
            for (high, &value) in highs.iter_mut().zip(values) {
                *high = value.at_least(*high * fade);
            }
        };
        raise(self.high_pivots.as_mut(), factor.pivots.as_ref());
        raise(self.high_energy.as_mut(), factor.excitation.energy.as_ref());
        self.high_response = factor.totals.response.at_least(self.high_response * fade);

        let mut oldest = factor.size.recall(&self.history, slot);
        let faded = match fade == T::ONE {
            true => fade,
            false => T::of(libm::pow(fade.into(), factor.size.window() as f64)),
        };
        let count = factor.totals.count - if oldest.weight > T::ZERO { faded } else { T::ZERO };
        oldest.weight = -oldest.weight * faded;
        let Some(remainder) = factor.absorb(oldest, Forgetting::none()) else { return false };
        factor.totals.count = count;

        let limit = T::of(CANCELLATION);
        let intact = |highs: &[T], values: &[T]| {
            highs
                .iter()
                .zip(values)
                .fold(true, |all, (&high, &value)| all & (value * limit >= high))
        };
        remainder.weight >= oldest.weight * limit
            && intact(self.high_pivots.as_ref(), factor.pivots.as_ref())
            && intact(self.high_energy.as_ref(), factor.excitation.energy.as_ref())
            && intact(&[self.high_response], &[factor.totals.response])
    }

    /// Builds the factor from what is kept of the first `samples` samples.
    pub fn rebuild(&mut self, factor: &mut Factor<T, S>, samples: u64) {
        let length = factor.size.window() as u64;
        factor.clear();
        for index in samples.saturating_sub(length)..samples {
            let sample = factor.size.recall(&self.history, (index % length) as usize);
            if factor.absorb(sample, factor.forgetting).is_none() {
                // It was in range before, so the older samples are smaller by half the exponent range.
                factor.clear();
                factor.absorb(sample, factor.forgetting);
            }
        }
        self.high_pivots.as_mut().fill(T::ZERO);
        self.high_energy.as_mut().fill(T::ZERO);
        self.high_response = T::ZERO;
    }
}
