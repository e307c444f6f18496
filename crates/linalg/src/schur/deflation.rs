//! Aggressive early deflation: the Schur form of a trailing window shows eigenvalues that have
//! converged long before any entry below the diagonal is small.

use std::ops::Range;

use faer::{Mat, c64};
use pulp::Simd;
use rankwise_core::Result;

use super::padded::Reflector;
use super::similarity::Similarity;
use super::sylvester::solve_small;
use super::triangular_eigenvalues;
use crate::simd::{Isa, Kernel, Lanes};

impl Similarity {
    /// Splits off what has converged in the last `width` rows of a longer `active` block. Gives the
    /// window's other eigenvalues, which make good shifts.
    pub fn deflate_early(&mut self, active: Range<usize>, width: usize) -> Result<Vec<c64>> {
        let start = active.end - width;
        let coupling = self.t[(start, start - 1)];
        let mut window = self.window(start..active.end);
        window.iterate()?;
        let left = Isa::best().run(Sift { window: &mut window, coupling });
        let undeflated = triangular_eigenvalues(window.t.view().get(..left, ..left));
        if left < width {
            // What is left has a full column, the spike, before it, and must be made Hessenberg again.
            let spiked = Mat::from_fn(left + 1, left + 1, |i, j| match (i, j) {
                (0, _) => 0.0,
                (_, 0) => coupling * window.q[(0, i - 1)],
                _ => window.t[(i - 1, j - 1)],
            });
            let restored = Self::hessenberg(spiked, true);
            window.absorb(0, restored.views().map(|view| view.get(1.., 1..)), 0..width);
            self.t[(start, start - 1)] = if left == 0 { 0.0 } else { restored.t[(1, 0)] };
            self.absorb(start, window.views(), active);
        }
        Ok(undeflated)
    }

    /// The size of the diagonal block that ends at row `end`.
    #[inline(always)]
    fn block_before(&self, end: usize) -> usize {
        1 + usize::from(end >= 2 && self.t[(end - 1, end - 2)] != 0.0)
    }

    /// Exchanges the block of size `P` at row `at` with the block of size `Q` below it, unless that
    /// would be inaccurate (Bai and Demmel, 1993). `N` is `P + 1`.
    #[inline(always)]
    fn swap<S: Simd, const P: usize, const Q: usize, const N: usize>(
        &mut self,
        simd: S,
        at: usize,
    ) -> bool {
        let t = |i, j| self.t[(at + i, at + j)];
        let x = solve_small::<P, Q>(t, |i, j| -t(P + j, P + i), |i, j| -t(i, P + j));
        // The columns of [X; I] span the lower block's invariant subspace.
        let mut basis = [[0.0; 4]; Q];
        for j in 0..Q {
            basis[j][..P].copy_from_slice(&x[j]);
            basis[j][P + j] = 1.0;
        }
        let reflectors: [Reflector<N>; Q] = std::array::from_fn(|j| {
            let reflector = Reflector::new(std::array::from_fn(|i| basis[j][j + i]));
            reflector.apply(&mut basis[Q - 1][j..]);
            reflector
        });
        let entry = |i: usize, j| if i.max(j) < P + Q { t(i, j) } else { 0.0 };
        let mut trial: [[f64; 4]; 4] =
            std::array::from_fn(|j| std::array::from_fn(|i| entry(i, j)));
        let size = trial.as_flattened().iter().fold(0.0, |most: f64, x| most.max(x.abs()));
        for _ in 0..2 {
            for (j, reflector) in reflectors.iter().enumerate() {
                trial.iter_mut().for_each(|column| reflector.apply(&mut column[j..]));
            }
            trial = std::array::from_fn(|j| std::array::from_fn(|i| trial[i][j]));
        }
        let mut dropped = trial[..Q].iter().flat_map(|column| &column[Q..]);
        if !dropped.all(|x| x.abs() <= 10.0 * f64::EPSILON * size) {
            return false;
        }
        for (j, reflector) in reflectors.iter().enumerate() {
            self.reflect(simd, (at + j, at + P + Q), reflector);
        }
        for (j, column) in trial.iter().enumerate().take(P + Q) {
            for (i, &value) in column.iter().enumerate().take(P + Q) {
                self.t[(at + i, at + j)] = if i >= Q && j < Q { 0.0 } else { value };
            }
        }
        true
    }
}

/// Moves the blocks of a window that have not converged to its top, and counts their rows.
struct Sift<'a> {
    window: &'a mut Similarity,
    /// The entry that ties the window to the matrix before it.
    coupling: f64,
}

impl Kernel for Sift<'_> {
    type Output = usize;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> usize {
        let Self { window, coupling } = self;
        let (mut top, mut end) = (0, window.size());
        while top < end {
            let size = window.block_before(end);
            let mut at = end - size;
            let value =
                if size == 1 { window.t[(at, at)].into() } else { window.pair(at).values[0] };
            let magnitude = if value == c64::ZERO { coupling.abs() } else { value.l1_norm() };
            if (at..end).all(|j| (coupling * window.q[(0, j)]).abs() <= f64::EPSILON * magnitude) {
                if size == 2 {
                    // Swaps may have made a pair real.
                    window.split_real_pair(simd, at);
                }
                end = at;
                continue;
            }
            while at > top {
                let above = window.block_before(at).min(at - top);
                let swapped = match (above, size) {
                    (1, 1) => window.swap::<S, 1, 1, 2>(simd, at - 1),
                    (1, _) => window.swap::<S, 1, 2, 2>(simd, at - 1),
                    (_, 1) => window.swap::<S, 2, 1, 3>(simd, at - 2),
                    _ => window.swap::<S, 2, 2, 3>(simd, at - 2),
                };
                if !swapped {
                    break;
                }
                at -= above;
            }
            top = at + size;
        }
        end
    }
}
