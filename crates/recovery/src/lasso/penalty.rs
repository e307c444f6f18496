//! The penalty and the duality gap.
//!
//! Every solver works with atoms of unit length, so each atom has a threshold of its own: the penalty over its length.

/// Beside a signal of unit length, a correlation this small is rounding error.
pub(super) const ROUNDING: f64 = 1e-13;

/// A threshold that no correlation reaches.
pub(super) const BARRED: f64 = 1e200;

/// What scales an atom to unit length; 0 for an atom too short to be scaled.
pub(super) fn reciprocal(length: f64) -> f64 {
    if length >= f64::MIN_POSITIVE { length.recip() } else { 0.0 }
}

#[derive(Clone, Copy)]
pub(super) struct Penalty<'a> {
    pub level: f64,
    pub nonnegative: bool,
    /// The [`reciprocal`] of each atom's length.
    pub scales: &'a [f64],
}

impl Penalty<'_> {
    #[inline(always)]
    pub fn threshold(self, atom: usize) -> f64 {
        (self.level * self.scales[atom]).min(BARRED)
    }

    /// How hard a correlation pulls its weight away from zero, in a direction that is allowed.
    #[inline(always)]
    pub fn pull(self, correlation: f64) -> f64 {
        if self.nonnegative { correlation } else { correlation.abs() }
    }

    /// The proximal map: moves a value towards zero by `step` thresholds.
    #[inline(always)]
    pub fn shrink(self, atom: usize, value: f64, step: f64) -> f64 {
        (self.pull(value) - step * self.threshold(atom)).max(0.0).copysign(value)
    }

    /// The objective, given atoms with their weights.
    pub fn objective(self, misfit: f64, terms: impl Iterator<Item = (usize, f64)>) -> f64 {
        let charge = |(atom, weight): (usize, f64)| match weight {
            ..0.0 if self.nonnegative => f64::INFINITY,
            _ => self.threshold(atom) * weight.abs(),
        };
        0.5 * misfit + terms.map(charge).sum::<f64>()
    }

    /// The duality gap for a signal of about unit length, given the residual's squared length and each atom with its
    /// weight and its correlation with the residual. The dual point is the residual, shrunk until it is feasible.
    pub fn gap(self, misfit: f64, terms: impl Iterator<Item = (usize, f64, f64)>) -> f64 {
        let (mut shrinkage, mut charge, mut gain) = (1.0, 0.0, 0.0);
        for (atom, weight, correlation) in terms {
            let threshold = self.threshold(atom);
            let (pull, bound) = (self.pull(correlation), threshold + 10.0 * ROUNDING);
            if shrinkage * pull > bound {
                shrinkage = bound / pull;
            }
            charge += threshold * weight.abs();
            gain += correlation * weight;
        }
        0.5 * misfit * (1.0 - shrinkage).powi(2) + charge - shrinkage * gain
    }
}
