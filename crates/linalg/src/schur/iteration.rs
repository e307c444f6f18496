//! The QR iteration on a Hessenberg matrix: bulges, made from pairs of shifts, are chased down the
//! diagonal until the entries below it vanish.

use std::ops::Range;

use faer::c64;
use pulp::Simd;
use rankwise_core::{Error, Result};

use super::padded::Reflector;
use super::similarity::Similarity;
use crate::simd::{Isa, Kernel, Lanes};

/// Up to this size, a block is finished one bulge at a time.
const SMALL: usize = 96;

/// After this many sweeps that deflate nothing, the shifts are replaced to break a cycle.
const PATIENCE: usize = 10;

/// After this many, the iteration has failed.
const LIMIT: usize = 30 * PATIENCE;

/// Two real shifts, or a conjugate pair.
type Shifts = [c64; 2];

impl Similarity {
    /// Takes T from Hessenberg to quasi-triangular form.
    pub fn iterate(&mut self) -> Result<()> {
        if self.size() <= SMALL {
            return Isa::best().run(DoubleShift(self));
        }
        // Wider windows save sweeps, but cost the cube of their width.
        let width = (2 * self.size().isqrt()).min(SMALL);
        let (mut end, mut stalls) = (self.size(), 0);
        while end > 0 {
            let active = self.active_block(end);
            if active.len() <= SMALL {
                let mut window = self.window(active.clone());
                window.iterate()?;
                end = active.start;
                self.absorb(end, window.views(), active);
                continue;
            }
            let undeflated = self.deflate_early(active.clone(), width)?;
            let deflated = width - undeflated.len();
            stalls = if deflated == 0 { stalled(stalls)? } else { 0 };
            end -= deflated;
            // While deflation pays this well, another round of it is cheaper than a sweep.
            if 6 * deflated < width {
                let mut shifts = pair_up(&undeflated, width / 3);
                if stalls % PATIENCE == PATIENCE - 1 {
                    shifts = (1..=shifts.len()).map(|k| self.exceptional(end - 2 * k)).collect();
                }
                self.sweep(active.start..end, &shifts);
            }
        }
        Ok(())
    }

    /// The largest block that ends at row `end` and has no negligible entry below its diagonal.
    #[inline(always)]
    fn active_block(&mut self, end: usize) -> Range<usize> {
        let start = (1..end).rfind(|&k| self.is_negligible(k)).unwrap_or(0);
        if start > 0 {
            self.t[(start, start - 1)] = 0.0;
        }
        start..end
    }

    /// Whether the entry left of the diagonal in row `k` can be dropped without moving even a small
    /// eigenvalue (Ahues and Tisseur, 1997).
    #[inline(always)]
    fn is_negligible(&self, k: usize) -> bool {
        const TINY: f64 = f64::MIN_POSITIVE / f64::EPSILON;
        let (below, first, last) =
            (self.t[(k, k - 1)].abs(), self.t[(k - 1, k - 1)], self.t[(k, k)]);
        let mut size = first.abs() + last.abs();
        if size == 0.0 {
            let neighbours = [k - 1, k + 1].into_iter().filter(|i| (1..self.size()).contains(i));
            size = neighbours.map(|i| self.t[(i, i - 1)].abs()).sum();
        }
        below <= TINY
            || below <= f64::EPSILON * size
                && below * self.t[(k - 1, k)].abs()
                    <= TINY.max(f64::EPSILON * (last * (first - last)).abs())
    }

    /// Shifts near the diagonal entry of row `k + 1` that no symmetry of the matrix is likely to share.
    fn exceptional(&self, k: usize) -> Shifts {
        let size = self.t[(k + 1, k)].abs() + self.t[(k, k - 1)].abs();
        let shift = c64::new(self.t[(k + 1, k + 1)] + 0.75 * size, 0.66 * size);
        [shift, shift.conj()]
    }

    /// Chases a chain of bulges through the `active` block, one window at a time.
    fn sweep(&mut self, active: Range<usize>, shifts: &[Shifts]) {
        let chain = 3 * shifts.len();
        let ticks = active.len() + chain;
        for first in (0..ticks).step_by(chain) {
            let last = ticks.min(first + chain);
            let start = active.start + first.saturating_sub(chain);
            let mut window = self.window(start..active.end.min(active.start + last + 3));
            let (offset, length) = (start - active.start, active.len());
            let ticks = first..last;
            Isa::best().run(Chase { window: &mut window, offset, length, ticks, shifts });
            self.absorb(start, window.views(), active.clone());
        }
    }

    /// Starts a bulge at row `k`, from the first column of (T − s₁I)(T − s₂I).
    #[inline(always)]
    fn introduce<S: Simd>(&mut self, simd: S, k: usize, [first, second]: Shifts) {
        let t = |i, j| self.t[(k + i, k + j)];
        let size = (t(0, 0) - second.re).abs() + second.im.abs() + t(1, 0).abs();
        if size > 0.0 {
            let below = t(1, 0) / size;
            let shifted = (t(0, 0) - first.re) * ((t(0, 0) - second.re) / size);
            let column = [
                shifted - first.im * (second.im / size) + below * t(0, 1),
                below * (t(0, 0) - first.re + (t(1, 1) - second.re)),
                below * t(2, 1),
            ];
            self.reflect(simd, (k, k + 4), &Reflector::new(column));
        }
    }

    /// Moves the bulge in column `k − 1` on by one, in a block that ends at row `end`.
    #[inline(always)]
    fn advance<S: Simd>(&mut self, simd: S, k: usize, end: usize) {
        if k + 3 <= end {
            self.clear_column::<S, 3>(simd, k);
        } else {
            self.clear_column::<S, 2>(simd, k);
        }
    }

    #[inline(always)]
    fn clear_column<S: Simd, const N: usize>(&mut self, simd: S, k: usize) {
        let column = std::array::from_fn(|i| std::mem::take(&mut self.t[(k + i, k - 1)]));
        let reflector = Reflector::<N>::new(column);
        self.t[(k, k - 1)] = reflector.beta;
        self.reflect(simd, (k, k + 4), &reflector);
    }
}

/// One more sweep without a deflation.
fn stalled(stalls: usize) -> Result<usize> {
    let failure = || Error::Numerical("the eigenvalues did not converge".into());
    (stalls < LIMIT).then_some(stalls + 1).ok_or_else(failure)
}

/// At most `count` pairs from the first of `values`, in which conjugates are neighbours.
fn pair_up(values: &[c64], count: usize) -> Vec<Shifts> {
    let (mut pairs, mut single) = (Vec::new(), None);
    for &value in values {
        if value.im > 0.0 {
            pairs.push([value, value.conj()]);
        } else if value.im == 0.0 {
            match single.take() {
                Some(other) => pairs.push([other, value]),
                None => single = Some(value),
            }
        }
    }
    pairs.truncate(count);
    pairs
}

/// Francis's double-shift iteration, to the end.
struct DoubleShift<'a>(&'a mut Similarity);

impl Kernel for DoubleShift<'_> {
    type Output = Result<()>;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> Result<()> {
        let form = self.0;
        let (mut end, mut stalls) = (form.size(), 0);
        while end > 0 {
            let start = form.active_block(end).start;
            if end - start == 2 {
                form.split_real_pair(simd, start);
            }
            if end - start <= 2 {
                (end, stalls) = (start, 0);
                continue;
            }
            stalls = stalled(stalls)?;
            let shifts = match form.pair(end - 2).values {
                _ if stalls % PATIENCE == 0 => form.exceptional(end - 2),
                [_, nearer] => [nearer.conj(), nearer],
            };
            form.introduce(simd, start, shifts);
            for k in start + 1..end - 1 {
                form.advance(simd, k, end);
            }
        }
        Ok(())
    }
}

/// Some ticks of a sweep. At each, every bulge moves down a row, three rows behind the one before.
struct Chase<'a> {
    window: &'a mut Similarity,
    /// Where the window starts in the active block, and the length of that block.
    offset: usize,
    length: usize,
    ticks: Range<usize>,
    shifts: &'a [Shifts],
}

impl Kernel for Chase<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let Self { window, offset, length, ticks, shifts } = self;
        for tick in ticks {
            for (k, &shifts) in (0..=tick).rev().step_by(3).zip(shifts) {
                if k == 0 {
                    window.introduce(simd, 0, shifts);
                } else if k + 1 < length {
                    window.advance(simd, k - offset, length - offset);
                }
            }
        }
    }
}
