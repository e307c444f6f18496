//! Hierarchical alternating least squares: coordinate descent on lines that share one Gram matrix,
//! a line in each SIMD lane.

use bytemuck::{cast_slice, cast_slice_mut};
use rankwise_linalg::simd::{Isa, Kernel, Lanes};
use rankwise_linalg::{Mat, MatMut, MatRef, product};

use super::bands::{TASK_WORK, even_bands, for_bands};
use super::penalty::Penalty;
use super::real::{Real, column_mut, gram};

/// Vectors of lines taken together, to hide the latency of a sum.
const TILE: usize = 4;

/// The sweeps that cost about half of what the rest of an update does, which for a line is a
/// multiplication per entry and component, and the moving of its components through memory.
pub(super) fn worthwhile_sweeps(entries_per_line: usize, k: usize) -> usize {
    ((entries_per_line + 100) / (2 * k)).clamp(2, 12)
}

/// Sweeps of coordinate descent on `‖data − moving · fixedᵀ‖` over `moving ≥ 0`.
pub(crate) fn improve_unpenalised(
    data: MatRef<'_, f64>,
    fixed: &Mat<f64>,
    sweeps: usize,
    moving: &mut Mat<f64>,
) {
    let penalties = vec![Penalty::default(); fixed.ncols()];
    improve(fixed, &product(data, fixed.as_ref()), sweeps, moving, &penalties);
}

/// Improves `moving` for `fixed`. `targets` is the product of the data with `fixed`. It returns the
/// new loss less half the data's sum of squares.
pub(super) fn improve<T: Real>(
    fixed: &Mat<T>,
    targets: &Mat<T>,
    sweeps: usize,
    moving: &mut Mat<T>,
    penalties: &[Penalty],
) -> f64 {
    let (lines, k) = moving.shape();
    let gram = gram(fixed);
    let negated = Vec::from_iter(gram.col_iter().flat_map(|c| c.iter()).map(|&g| T::of(-g)));
    // A component that the other factor has lost keeps its values, from which it may return.
    let steps = Vec::from_iter((0..k).map(|a| {
        (gram[(a, a)] > T::TINY * T::TINY).then(|| T::of((gram[(a, a)] + penalties[a].l2).recip()))
    }));
    let length = (4 * TASK_WORK / (sweeps * k * k)).max(1).next_multiple_of(64);
    let losses =
        for_bands(moving.as_mut(), &Vec::from_iter(even_bands(lines, length)), |band, moving| {
            let (negated, steps, first) = (&negated[..], &steps[..], band.start);
            Isa::best().run(Sweeps { negated, steps, penalties, sweeps, targets, first, moving })
        });
    losses.iter().sum()
}

struct Sweeps<'a, T> {
    /// Minus the Gram matrix.
    negated: &'a [T],
    steps: &'a [Option<T>],
    penalties: &'a [Penalty],
    sweeps: usize,
    targets: &'a Mat<T>,
    /// The row of `targets` at which `moving` starts.
    first: usize,
    moving: MatMut<'a, T>,
}

impl<T: Real> Kernel for Sweeps<'_, T> {
    type Output = f64;

    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) -> f64 {
        let (lines, k) = self.moving.shape();
        let blank = [T::splat(simd, T::of(0.0)); TILE];
        let (mut values, mut targets) = (vec![blank; k], vec![blank; k]);
        let mut loss = 0.0;
        for tile in even_bands(lines, size_of_val(&blank) / size_of::<T>()) {
            for a in 0..k {
                (values[a], targets[a]) = (blank, blank);
                cast_slice_mut(&mut values[a])[..tile.len()]
                    .copy_from_slice(&column_mut(self.moving.as_mut(), a)[tile.clone()]);
                cast_slice_mut(&mut targets[a])[..tile.len()]
                    .copy_from_slice(&self.targets.col_as_slice(a)[self.first..][tile.clone()]);
            }
            let mut losses = blank;
            for _ in 0..self.sweeps {
                losses = self.sweep(simd, &mut values, &targets);
            }
            loss +=
                cast_slice::<_, T>(&losses)[..tile.len()].iter().map(|&x| x.into()).sum::<f64>();
            for (a, values) in values.iter().enumerate() {
                column_mut(self.moving.as_mut(), a)[tile.clone()]
                    .copy_from_slice(&cast_slice(values)[..tile.len()]);
            }
        }
        loss
    }
}

impl<T: Real> Sweeps<'_, T> {
    /// Returns `½ vᵀGv − tᵀv` of each line.
    #[inline(always)]
    fn sweep<S: Lanes>(
        &self,
        simd: S,
        values: &mut [[T::Vector<S>; TILE]],
        targets: &[[T::Vector<S>; TILE]],
    ) -> [T::Vector<S>; TILE] {
        let (k, zero) = (values.len(), T::splat(simd, T::of(0.0)));
        let mut losses = [zero; TILE];
        for (a, weights) in self.negated.chunks_exact(k).enumerate() {
            let Some(step) = self.steps[a] else { continue };
            let l1 = T::splat(simd, T::of(-self.penalties[a].l1));
            let later = combine::<T, S>(simd, [l1; TILE], &weights[a + 1..], &values[a + 1..]);
            let earlier = combine::<T, S>(simd, targets[a], &weights[..a], &values[..a]);
            let (step, half) =
                (T::splat(simd, step), T::splat(simd, T::of(0.5 * weights[a].into())));
            for i in 0..TILE {
                let free = T::times(simd, T::plus(simd, earlier[i], later[i]), step);
                let value = T::max(simd, free, zero);
                let gain = T::times(simd, value, T::mul_add(simd, half, value, earlier[i]));
                (values[a][i], losses[i]) = (value, T::minus(simd, losses[i], gain));
            }
        }
        losses
    }
}

#[inline(always)]
fn combine<T: Real, S: Lanes>(
    simd: S,
    mut sums: [T::Vector<S>; TILE],
    weights: &[T],
    terms: &[[T::Vector<S>; TILE]],
) -> [T::Vector<S>; TILE] {
    for (&weight, terms) in weights.iter().zip(terms) {
        let weight = T::splat(simd, weight);
        for i in 0..TILE {
            sums[i] = T::mul_add(simd, weight, terms[i], sums[i]);
        }
    }
    sums
}
