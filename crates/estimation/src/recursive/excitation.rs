//! When forgetting must stop.
//!
//! Forgetting shrinks every pivot, and only samples that excite its direction restore it. So a pivot is
//! held once it has fallen to a small share of its peak. An outlier must not set that peak, or ordinary
//! samples would look like no excitation ever after. Two rules keep it out:
//!
//! - A peak has to be earned. It follows a level that at most doubles when the pivot rises, and fades
//!   otherwise. After an outlier the pivot does little but fall.
//! - A pivot's first value has no past to be judged by, so a peak is also capped by what the column's
//!   second largest sample would sustain.
//!
//! A long burst of outliers does earn its peak. The hold that follows is ended by a rival.

use super::Float;
use super::pack::Pack;

#[derive(Clone, Copy, Debug)]
pub struct Forgetting<T> {
    /// λ.
    pub factor: T,
    /// The share of its peak at which a pivot is held; zero if none is.
    pub hold: T,
    /// 1 / (1 − λ), kept finite.
    pub memory: T,
    /// The share of a sum of squares that is as good as nothing: the square of `hold`, or what rounding
    /// leaves over so long a memory.
    pub negligible: T,
    /// A pivot is near its hold if forgetting leaves it at most this share of its peak. The sample after
    /// next is then the first that could be held.
    pub near: T,
}

impl<T: Float> Forgetting<T> {
    pub fn new(factor: T, hold: T) -> Self {
        let memory = T::ONE / (T::ONE - factor).at_least(T::EPSILON);
        let stalled = (T::EPSILON + T::EPSILON) * memory;
        let negligible = (hold * hold).at_least(stalled * stalled).at_most(hold);
        Self { factor, hold, memory, negligible, near: (hold + hold) / factor }
    }

    pub fn none() -> Self {
        Self::new(T::ONE, T::ZERO)
    }
}

/// How strongly each column has been excited. All are weighted squares.
#[derive(Clone, Debug)]
pub struct Excitation<V> {
    /// The column's sum of squares, which fades with the samples.
    pub energy: V,
    /// Its largest sample ever.
    pub largest: V,
    /// Its second largest.
    pub second: V,
    /// The level that its pivot has earned.
    pub earned: V,
    /// The highest such level.
    pub peak: V,
}

impl<V: Clone> Excitation<V> {
    pub fn new(zeros: V) -> Self {
        let [energy, largest, second, earned] = core::array::from_fn(|_| zeros.clone());
        Self { energy, largest, second, earned, peak: zeros }
    }

    /// The level below which pivots are not forgotten.
    #[inline(always)]
    pub fn floor<T: Float, const L: usize>(&self, start: usize, rule: Forgetting<T>) -> Pack<T, L>
    where
        V: AsRef<[T]>,
    {
        (Pack::load(&self.peak, start) * rule.hold).max(Pack::splat(T::TINY))
    }

    /// The level below which pivots are near their floor.
    #[inline(always)]
    pub fn margin<T: Float, const L: usize>(&self, start: usize, rule: Forgetting<T>) -> Pack<T, L>
    where
        V: AsRef<[T]>,
    {
        Pack::load(&self.peak, start) * rule.near
    }

    /// The columns' sums of squares, less an outlier.
    #[inline(always)]
    pub fn usual<T: Float, const L: usize>(&self, start: usize, rule: Forgetting<T>) -> Pack<T, L>
    where
        V: AsRef<[T]>,
    {
        let cap = cap(Pack::load(&self.largest, start), Pack::load(&self.second, start), rule);
        Pack::load(&self.energy, start).min(cap)
    }

    /// Notes a sample with these weighted `squares`, which moved the pivots from `old` to `new`.
    #[inline(always)]
    pub fn record<T: Float, const L: usize>(
        &mut self,
        start: usize,
        squares: Pack<T, L>,
        [old, new]: [Pack<T, L>; 2],
        rule: Forgetting<T>,
    ) where
        V: AsRef<[T]> + AsMut<[T]>,
    {
        let [energy, largest, second, earned, peak] = [
            Pack::load(&self.energy, start),
            Pack::load(&self.largest, start),
            Pack::load(&self.second, start),
            Pack::load(&self.earned, start),
            Pack::load(&self.peak, start),
        ];
        let (largest, second) = (largest.max(squares), second.max(largest.min(squares)));
        let cap = cap(largest, second, rule);
        let moved = new.if_above(old, earned + earned, earned * rule.factor);
        let earned = old.if_above(Pack::splat(T::ZERO), moved.max(self.floor(start, rule)), new);
        let earned = earned.min(new).min(cap);
        // Subnormal numbers are slow.
        (energy * rule.factor + squares).max(Pack::splat(T::TINY)).store(&mut self.energy, start);
        largest.store(&mut self.largest, start);
        second.store(&mut self.second, start);
        earned.store(&mut self.earned, start);
        peak.max(earned).min(cap).store(&mut self.peak, start);
    }
}

/// The sum of squares that the second largest sample would sustain, or the largest if it is alone.
#[inline(always)]
fn cap<T: Float, const L: usize>(
    largest: Pack<T, L>,
    second: Pack<T, L>,
    rule: Forgetting<T>,
) -> Pack<T, L> {
    second.if_above(Pack::splat(T::ZERO), second, largest) * rule.memory
}
