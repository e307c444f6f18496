//! Sums of outer products, in double-double at four operations a product.
//!
//! A running sum s starts at an offset of four times the bound that Cauchy and Schwarz put on it. It then never
//! changes by a factor of two, so the part of a · b that `t = fma(a, b, s)` took in is exactly `t − s`, and a second
//! `fma` gives the part that it lost.

use bytemuck::{cast_slice, cast_slice_mut, pod_read_unaligned};
use rankwise_core::huge_zeros;
use rayon::prelude::*;

use super::Double;
use crate::simd::{Isa, Kernel, Lanes, vectorized};

/// The number of `f64` in the widest vector.
const PANEL: usize = 8;

/// The symmetric matrix ZᵀZ of the rows added so far. Entry (i, j) is right to about 10⁻³⁰ ‖zᵢ‖ ‖zⱼ‖, and its
/// bits depend on neither the threads nor the instruction set.
#[derive(Clone, Debug)]
pub struct Gram {
    size: usize,
    /// The lower triangle, in rows of [`Gram::stride`].
    high: Vec<f64>,
    low: Vec<f64>,
}

impl Gram {
    /// The most rows that [`add_rows`](Self::add_rows) takes at once. The error grows with it.
    pub const BLOCK: usize = 128;

    /// From this size on, [`add_rows`](Self::add_rows) shares its work among threads.
    pub const PARALLEL_SIZE: usize = 384;

    /// The matrix of no rows of this size.
    pub fn zeros(size: usize) -> Self {
        let length = Self::stride(size) * size.next_multiple_of(PANEL);
        let [high, low] = [(); 2].map(|()| huge_zeros(length));
        Self { size, high, low }
    }

    /// The length to which rows of this size are padded: whole vectors, and in long rows an odd number of them,
    /// or a column would fall in few sets of the cache.
    pub fn stride(size: usize) -> usize {
        let panels = size.div_ceil(PANEL);
        PANEL * if panels < 8 { panels.max(1) } else { panels | 1 }
    }

    /// The number of rows, and of columns.
    pub fn size(&self) -> usize {
        self.size
    }

    /// One entry.
    #[inline(always)]
    pub fn get(&self, i: usize, j: usize) -> Double {
        let place = self.place(i, j);
        Double { high: self.high[place], low: self.low[place] }
    }

    /// Adds to an entry, and so to its mirror image.
    #[inline(always)]
    pub fn add(&mut self, i: usize, j: usize, term: Double) {
        let (place, sum) = (self.place(i, j), self.get(i, j) + term);
        (self.high[place], self.low[place]) = (sum.high, sum.low);
    }

    /// Adds the rows that another matrix of the same size has taken.
    pub fn merge(&mut self, other: &Self) {
        for i in 0..self.size {
            (0..=i).for_each(|j| self.add(i, j, other.get(i, j)));
        }
    }

    /// Adds rows, each padded to the [`stride`](Self::stride). `low` has their low parts, or is empty.
    ///
    /// # Panics
    /// If there are more than [`BLOCK`](Self::BLOCK).
    pub fn add_rows(&mut self, high: &[f64], low: &[f64]) {
        self.add_rows_with(Isa::best(), high, low);
    }

    /// Adds a row given by the places and values of its entries. No place may come twice.
    pub fn add_sparse_row(&mut self, entries: &[(usize, Double)]) {
        vectorized(
            #[inline(always)]
            || {
                for (count, &(i, a)) in entries.iter().enumerate() {
                    for &(j, b) in &entries[..=count] {
                        self.add(i, j, a * b);
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn place(&self, i: usize, j: usize) -> usize {
        i.max(j) * Self::stride(self.size) + i.min(j)
    }

    fn add_rows_with(&mut self, isa: Isa, high: &[f64], low: &[f64]) {
        let stride = Self::stride(self.size);
        assert!(high.len() <= Self::BLOCK * stride, "too many rows at once");
        let block = Block { high, low, stride, norms: &column_norms(high, stride) };
        let size = self.size;
        let add = |(panel, (high, low)): (usize, _)| {
            let first = panel * PANEL;
            isa.run(Strip { block, first, height: PANEL.min(size - first), high, low });
        };
        let (high, low, length) = (&mut self.high, &mut self.low, PANEL * stride);
        if self.size < Self::PARALLEL_SIZE {
            high.chunks_mut(length).zip(low.chunks_mut(length)).enumerate().for_each(add);
        } else {
            let strips = high.par_chunks_mut(length).zip(low.par_chunks_mut(length));
            strips.enumerate().with_max_len(2).for_each(add);
        }
    }
}

fn column_norms(rows: &[f64], stride: usize) -> Vec<f64> {
    struct Norms<'a>(&'a [f64], &'a mut [f64]);

    impl Kernel for Norms<'_> {
        type Output = ();

        #[inline(always)]
        fn run<S: Lanes>(self, simd: S) {
            let Self(rows, norms) = self;
            for j in (0..norms.len()).step_by(S::F64_LANES) {
                let mut sum = simd.splat_f64s(0.0);
                for row in rows.chunks_exact(norms.len()) {
                    sum = simd.mul_add_f64s(load::<S>(row, j), load::<S>(row, j), sum);
                }
                norms[j..][..S::F64_LANES].copy_from_slice(cast_slice(&[sum]));
            }
            norms.iter_mut().for_each(|norm| *norm = norm.sqrt());
        }
    }
    let mut norms = vec![0.0; stride];
    Isa::best().run(Norms(rows, &mut norms));
    norms
}

#[inline(always)]
fn load<S: Lanes>(values: &[f64], start: usize) -> S::f64s {
    pod_read_unaligned(cast_slice(&values[start..][..S::F64_LANES]))
}

/// The rows being added.
#[derive(Clone, Copy)]
struct Block<'a> {
    high: &'a [f64],
    low: &'a [f64],
    stride: usize,
    norms: &'a [f64],
}

/// The update of at most [`PANEL`] rows of the matrix, from row `first`.
struct Strip<'a> {
    block: Block<'a>,
    first: usize,
    height: usize,
    high: &'a mut [f64],
    low: &'a mut [f64],
}

impl Kernel for Strip<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        // Only AVX-512 has the registers for eight pairs of sums.
        match (S::F64_LANES == PANEL && self.height > 4, self.block.low.is_empty()) {
            (true, true) => self.update::<S, 8, false>(simd),
            (true, false) => self.update::<S, 8, true>(simd),
            (false, true) => self.update::<S, 4, false>(simd),
            (false, false) => self.update::<S, 4, true>(simd),
        }
    }
}

impl Strip<'_> {
    #[inline(always)]
    fn update<S: Lanes, const ROWS: usize, const LOW: bool>(&mut self, simd: S) {
        for top in (0..self.height).step_by(ROWS) {
            let i = self.first + top;
            for j in (0..i + ROWS).step_by(S::F64_LANES) {
                let (sums, losses) = self.block.products::<S, ROWS, LOW>(simd, i, j);
                for k in 0..ROWS {
                    let start = (top + k) * self.block.stride + j;
                    let mut parts = [sums[k], losses[k]];
                    let (sums, losses) = cast_slice_mut(&mut parts).split_at_mut(S::F64_LANES);
                    let high = &mut self.high[start..][..S::F64_LANES];
                    let low = &mut self.low[start..][..S::F64_LANES];
                    for lane in 0..S::F64_LANES {
                        let term = Double::sum(sums[lane], losses[lane]);
                        let total = Double { high: high[lane], low: low[lane] } + term;
                        (sums[lane], losses[lane]) = (total.high, total.low);
                    }
                    high.copy_from_slice(sums);
                    low.copy_from_slice(losses);
                }
            }
        }
    }
}

impl Block<'_> {
    /// The inner products of `ROWS` columns from `i` with a vector of columns from `j`, each in two parts.
    #[inline(always)]
    fn products<S: Lanes, const ROWS: usize, const LOW: bool>(
        self,
        simd: S,
        i: usize,
        j: usize,
    ) -> ([S::f64s; ROWS], [S::f64s; ROWS]) {
        let mut offsets = [load::<S>(self.norms, j); ROWS];
        for (offset, norm) in offsets.iter_mut().zip(&self.norms[i..][..ROWS]) {
            *offset = simd.mul_f64s(*offset, simd.splat_f64s(4.0 * norm));
        }
        let (mut sums, mut losses) = (offsets, [simd.splat_f64s(0.0); ROWS]);
        let lows = if LOW { self.low } else { self.high }.chunks_exact(self.stride);
        for (high, low) in self.high.chunks_exact(self.stride).zip(lows) {
            let (b, b_low) = (load::<S>(high, j), load::<S>(low, j));
            let (left, left_low) = (&high[i..][..ROWS], &low[i..][..ROWS]);
            for k in 0..ROWS {
                let a = simd.splat_f64s(left[k]);
                let sum = simd.mul_add_f64s(a, b, sums[k]);
                let mut lost = simd.mul_add_f64s(a, b, simd.sub_f64s(sums[k], sum));
                if LOW {
                    lost = simd.mul_add_f64s(a, b_low, lost);
                    lost = simd.mul_add_f64s(simd.splat_f64s(left_low[k]), b, lost);
                }
                (sums[k], losses[k]) = (sum, simd.add_f64s(losses[k], lost));
            }
        }
        for k in 0..ROWS {
            sums[k] = simd.sub_f64s(sums[k], offsets[k]);
        }
        (sums, losses)
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;

    #[test]
    fn every_instruction_set_gives_the_products_of_integers() {
        let (size, mut random) = (19, rankwise_core::stream(0, 0));
        let stride = Gram::stride(size);
        let integers: Vec<i128> =
            (0..Gram::BLOCK * stride).map(|_| random.random_range(-1 << 58..1 << 58)).collect();
        let high = Vec::from_iter(integers.iter().map(|&x| x as f64));
        let low = Vec::from_iter(integers.iter().map(|&x| (x - x as f64 as i128) as f64));
        for isa in Isa::available() {
            for low in [&low[..], &[]] {
                let mut gram = Gram::zeros(size);
                gram.add_rows_with(isa, &high, low);
                let value = |at: usize| high[at] as i128 + low.get(at).map_or(0, |&x| x as i128);
                for (i, j) in (0..size).flat_map(|i| (0..size).map(move |j| (i, j))) {
                    let starts = (0..high.len()).step_by(stride);
                    let exact: i128 = starts.map(|row| value(row + i) * value(row + j)).sum();
                    let error = gram.get(i, j).high as i128 + gram.get(i, j).low as i128 - exact;
                    assert!((error as f64).abs() < 1e-29 * gram.get(i, i).high, "{}", isa.name());
                }
            }
        }
    }
}
