//! Coefficients, gain and covariance, solved from the factor when they are asked for.

use super::factor::Factor;
use super::{Float, Size};

/// The directions in which the coefficients can move without changing any fitted value.
pub struct NullSpace<T, S: Size<T>> {
    size: S,
    /// Orthonormal rows.
    basis: S::Matrix,
    dimension: usize,
}

impl<T: Float, S: Size<T>> Factor<T, S> {
    /// The least-squares coefficients of least norm.
    pub fn coefficients(&self) -> S::Vector {
        let mut coefficients = self.target.clone();
        self.back_substitute(coefficients.as_mut());
        if let Some(null_space) = self.null_space() {
            // Only the free coefficients are taken from the projection. Solving for the others again
            // keeps the fit exact, however the columns are scaled.
            null_space.remove_from(coefficients.as_mut());
            for (i, coefficient) in coefficients.as_mut().iter_mut().enumerate() {
                if self.pivots.as_ref()[i] > T::ZERO {
                    *coefficient = self.target.as_ref()[i];
                }
            }
            self.back_substitute(coefficients.as_mut());
        }
        coefficients
    }

    /// The fitted value of a sample that the factor holds.
    pub fn fitted(&self, x: &[T]) -> T {
        let mut solution = self.target.clone();
        self.back_substitute(solution.as_mut());
        dot(solution.as_ref(), x)
    }

    /// Multiplies by the pseudo-inverse of XᵀWX.
    pub fn apply_inverse(&self, null_space: Option<&NullSpace<T, S>>, vector: &mut [T]) {
        null_space.inspect(|null_space| null_space.remove_from(vector));
        for (i, &pivot) in self.pivots.as_ref().iter().enumerate() {
            let reduced = vector[i];
            subtract(&mut vector[i + 1..], reduced, &self.row(i)[i + 1..]);
            vector[i] = if pivot > T::ZERO { reduced / pivot } else { T::ZERO };
        }
        self.back_substitute(vector);
        null_space.inspect(|null_space| null_space.remove_from(vector));
    }

    /// Solves with the leading block of U that is as large as `vector`.
    fn back_substitute(&self, vector: &mut [T]) {
        let n = vector.len();
        for i in (0..n).rev() {
            vector[i] = vector[i] - dot(&self.row(i)[i + 1..n], &vector[i + 1..]);
        }
    }

    /// The combination of an undetermined column and those before it that vanishes.
    pub fn null_vector(&self, column: usize) -> S::Vector {
        let mut vector = self.size.vector();
        vector.as_mut()[column] = T::ONE;
        self.back_substitute(&mut vector.as_mut()[..=column]);
        vector
    }

    /// `None` if there is nothing to project away. Columns of zeros need no projection.
    pub fn null_space(&self) -> Option<NullSpace<T, S>> {
        let mut null_space = None;
        let energy = self.excitation.energy.as_ref();
        for column in self.undetermined() {
            if (0..column).all(|i| self.row(i)[column] == T::ZERO) {
                continue;
            }
            // Rounding in the entry of a tiny column would outweigh the true entries of large ones.
            let mut vector = self.null_vector(column);
            for (entry, &own) in vector.as_mut()[..column].iter_mut().zip(energy) {
                if *entry * own * *entry <= self.rounding() * energy[column] {
                    *entry = T::ZERO;
                }
            }
            let empty = || NullSpace { size: self.size, basis: self.size.matrix(), dimension: 0 };
            null_space.get_or_insert_with(empty).extend(vector.as_mut());
        }
        null_space
    }
}

impl<T: Float, S: Size<T>> NullSpace<T, S> {
    /// Gram-Schmidt, twice over.
    fn remove_from(&self, vector: &mut [T]) {
        for _ in 0..2 {
            for direction in self.basis.as_ref().chunks(self.size.stride()).take(self.dimension) {
                let direction = &direction[..vector.len()];
                subtract(vector, dot(direction, vector), direction);
            }
        }
    }

    fn extend(&mut self, vector: &mut [T]) {
        self.remove_from(vector);
        let length = vector.iter().fold(0.0, |length, &entry| libm::hypot(length, entry.into()));
        let direction = &mut self.basis.as_mut()[self.dimension * self.size.stride()..];
        for (unit, &entry) in direction.iter_mut().zip(&*vector) {
            *unit = T::of(entry.into() / length);
        }
        self.dimension += 1;
    }
}

/// Sums from the far end, as back substitution finds the nearest entry last.
#[inline(always)]
pub fn dot<T: Float>(left: &[T], right: &[T]) -> T {
    let ((left_rest, left), (right_rest, right)) =
        (left.as_rchunks::<4>(), right.as_rchunks::<4>());
    let mut sums = [T::ZERO; 4];
    for (left, right) in left.iter().zip(right).rev() {
        for lane in 0..4 {
            sums[lane] = sums[lane] + left[lane] * right[lane];
        }
    }
    let sum = (sums[0] + sums[2]) + (sums[1] + sums[3]);
    left_rest.iter().zip(right_rest).rev().fold(sum, |sum, (&left, &right)| sum + left * right)
}

fn subtract<T: Float>(vector: &mut [T], multiple: T, other: &[T]) {
    for (entry, &other) in vector.iter_mut().zip(other) {
        *entry = *entry - multiple * other;
    }
}
