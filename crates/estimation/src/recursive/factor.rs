//! What is kept of the samples: XᵀWX = UᵀDU with U unit upper triangular, and z with Uθ = z.

use super::excitation::{Excitation, Forgetting};
use super::pack::Pack;
use super::update::Rotations;
use super::{Float, Size};

#[derive(Clone, Debug)]
pub struct Factor<T, S: Size<T>> {
    pub size: S,
    pub forgetting: Forgetting<T>,
    /// U, with its ones and zeros.
    pub upper: S::Matrix,
    /// D: the part of each column's sum of squares that the columns before it do not explain. A pivot
    /// of zero marks an undetermined coefficient, whose row of U is that of the identity.
    pub pivots: S::Vector,
    /// z.
    pub target: S::Vector,
    pub excitation: Excitation<S::Vector>,
    pub totals: Totals<T>,
    /// Room to prepare an update, so that a refused sample touches nothing else.
    pub rotations: Rotations<S::Vector>,
}

/// Weighted sums over the samples, which fade with them.
#[derive(Clone, Copy, Debug)]
pub struct Totals<T> {
    /// Of the squared responses.
    pub response: T,
    /// Of the squared residuals.
    pub residual: T,
    /// Of one for each sample that has any weight.
    pub count: T,
}

impl<T: Float, S: Size<T>> Factor<T, S> {
    pub fn new(size: S, forgetting: Forgetting<T>) -> Self {
        let mut upper = size.matrix();
        for i in 0..size.count() {
            upper.as_mut()[i * size.stride() + i] = T::ONE;
        }
        Self {
            size,
            forgetting,
            upper,
            pivots: size.vector(),
            target: size.vector(),
            excitation: Excitation::new(size.vector()),
            totals: Totals { response: T::ZERO, residual: T::ZERO, count: T::ZERO },
            rotations: Rotations::new(size.vector()),
        }
    }

    pub fn clear(&mut self) {
        *self = Self::new(self.size, self.forgetting);
    }

    #[inline(always)]
    pub fn row(&self, i: usize) -> &[T] {
        &self.upper.as_ref()[i * self.size.stride()..][..self.size.count()]
    }

    /// The indices of the coefficients that the samples leave open.
    pub fn undetermined(&self) -> impl Iterator<Item = usize> {
        (0..self.size.count()).filter(|&i| self.pivots.as_ref()[i] == T::ZERO)
    }

    /// Whether forgetting has brought a pivot down to its floor.
    pub fn is_held(&self, i: usize) -> bool {
        let (pivot, Pack([floor])) =
            (self.pivots.as_ref()[i], self.excitation.floor(i, self.forgetting));
        pivot > T::ZERO && pivot * self.forgetting.factor < floor
    }

    /// Whether a pivot is held, or soon may be.
    pub fn is_near_hold(&self, i: usize) -> bool {
        let (pivot, Pack([margin])) =
            (self.pivots.as_ref()[i], self.excitation.margin(i, self.forgetting));
        pivot > T::ZERO && pivot * self.forgetting.factor < margin
    }

    /// The last sample's regressors, each less what those before it predict.
    pub fn reduced(&self) -> &[T] {
        self.rotations.reduced.as_ref()
    }

    /// The squared relative error that rounding may have left in a column.
    pub fn rounding(&self) -> T {
        T::EPSILON * T::EPSILON * T::of(1024.0 * self.size.count() as f64)
    }

    /// That and the steps lost for being below the last digit of U, which add up over the memory.
    pub fn stalled_rounding(&self) -> T {
        self.rounding() + T::of(4.0) * T::EPSILON * T::EPSILON * self.totals.count
    }
}
