//! Where an estimator keeps its numbers.

use core::fmt::Debug;

use super::{Float, RecursiveLeastSquares};

/// An estimator of `N` coefficients that needs neither `std` nor an allocator. A `WINDOW` above zero
/// makes it fit the last `WINDOW` samples alone.
///
/// ```
/// use rankwise_estimation::FixedRls;
///
/// let mut rls = FixedRls::<f32, 2>::new().with_forgetting(0.98)?;
/// for x in [0.0, 1.0, 2.0, 3.0] {
///     rls.update(&[1.0, x], 5.0 - 2.0 * x)?;
/// }
/// let [offset, slope] = rls.coefficients();
/// assert!((offset - 5.0).abs() < 1e-5 && (slope + 2.0).abs() < 1e-5);
/// # Ok::<(), rankwise_estimation::RlsError>(())
/// ```
pub type FixedRls<T, const N: usize, const WINDOW: usize = 0> =
    RecursiveLeastSquares<T, Fixed<N, WINDOW>>;

/// The number of coefficients and the length of the window, known at compile time or at run time.
pub trait Size<T>: Storage<T> {
    /// One number for each coefficient: an array or a `Vec`.
    type Vector: AsRef<[T]> + AsMut<[T]> + Clone + Debug;

    /// A vector of zeros.
    fn vector(&self) -> Self::Vector;
}

/// The private side of a [`Size`], which seals it.
pub trait Storage<T>: Copy + Debug {
    /// A square matrix, by rows.
    type Matrix: AsRef<[T]> + AsMut<[T]> + Clone + Debug;
    /// The samples in the window: for each its regressors, response and weight.
    type History: Clone + Debug;

    fn count(&self) -> usize;

    /// The distance between the rows of a matrix.
    fn stride(&self) -> usize;

    /// Zero if there is no window.
    fn window(&self) -> usize;

    /// A matrix of zeros.
    fn matrix(&self) -> Self::Matrix;

    fn history(&self) -> Self::History;

    fn recall<'a>(&self, history: &'a Self::History, slot: usize) -> Sample<'a, T>;

    /// Slots are first written in rising order.
    fn remember(&self, history: &mut Self::History, slot: usize, sample: Sample<'_, T>);
}

#[derive(Clone, Copy)]
pub struct Sample<'a, T> {
    pub x: &'a [T],
    pub y: T,
    pub weight: T,
}

/// The [`Size`] of a [`FixedRls`].
#[derive(Clone, Copy, Debug)]
pub struct Fixed<const N: usize, const WINDOW: usize = 0>;

#[derive(Clone, Debug)]
#[cfg_attr(feature = "std", repr(align(64)))]
pub struct Square<T, const N: usize>([[T; N]; N]);

impl<T, const N: usize> AsRef<[T]> for Square<T, N> {
    #[inline(always)]
    fn as_ref(&self) -> &[T] {
        self.0.as_flattened()
    }
}

impl<T, const N: usize> AsMut<[T]> for Square<T, N> {
    #[inline(always)]
    fn as_mut(&mut self) -> &mut [T] {
        self.0.as_flattened_mut()
    }
}

impl<T: Float, const N: usize, const WINDOW: usize> Size<T> for Fixed<N, WINDOW> {
    type Vector = [T; N];

    fn vector(&self) -> [T; N] {
        [T::ZERO; N]
    }
}

impl<T: Float, const N: usize, const WINDOW: usize> Storage<T> for Fixed<N, WINDOW> {
    type Matrix = Square<T, N>;
    type History = [([T; N], T, T); WINDOW];

    #[inline(always)]
    fn count(&self) -> usize {
        N
    }

    #[inline(always)]
    fn stride(&self) -> usize {
        N
    }

    #[inline(always)]
    fn window(&self) -> usize {
        WINDOW
    }

    fn matrix(&self) -> Self::Matrix {
        Square([[T::ZERO; N]; N])
    }

    fn history(&self) -> Self::History {
        [([T::ZERO; N], T::ZERO, T::ZERO); WINDOW]
    }

    fn recall<'a>(&self, history: &'a Self::History, slot: usize) -> Sample<'a, T> {
        let (x, y, weight) = &history[slot];
        Sample { x, y: *y, weight: *weight }
    }

    fn remember(&self, history: &mut Self::History, slot: usize, sample: Sample<'_, T>) {
        let (x, y, weight) = &mut history[slot];
        x.copy_from_slice(sample.x);
        (*y, *weight) = (sample.y, sample.weight);
    }
}

impl<T: Float, const N: usize, const WINDOW: usize> FixedRls<T, N, WINDOW> {
    /// An estimator that has seen nothing and forgets nothing.
    pub fn new() -> Self {
        const { assert!(N > 0, "an estimator needs a coefficient") };
        Self::of_size(Fixed)
    }
}

impl<T: Float, const N: usize, const WINDOW: usize> Default for FixedRls<T, N, WINDOW> {
    fn default() -> Self {
        Self::new()
    }
}
