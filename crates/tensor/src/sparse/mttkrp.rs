//! The matricised tensor times Khatri-Rao product (MTTKRP) of a sparse tensor.
//!
//! Each row of the result is the sum over one slice, held in registers and written once. No two threads write to the
//! same row, and the order of every sum is fixed by the tensor.

use bytemuck::cast_slice_mut;
use rankwise_core::Result;
use rankwise_linalg::Mat;
use rankwise_linalg::simd::{Isa, Kernel, Lanes, Rows, Simd};

use super::Sparse;
use super::precision::{Precision, to_columns, to_rows};
use super::records::{Index, Job, Layout, Records};
use crate::shape::{check_factors, check_mode};

/// The most entries in one task.
const TASK: usize = 1 << 13;

impl Sparse {
    /// The unfolding along `mode` times the Khatri-Rao product of the other modes' `factors`, in O(entries × k). The
    /// factor of `mode` itself is not read.
    pub fn mttkrp(&self, factors: &[Mat<f64>], mode: usize) -> Result<Mat<f64>> {
        check_mode(mode, &self.shape)?;
        check_factors(factors, &self.shape)?;
        let mut tables = vec![Rows::<f64>::default(); factors.len()];
        for other in self.others(mode) {
            to_rows(factors[other].as_ref(), &mut tables[other]);
        }
        let (k, mut sums, mut out) = (factors[0].ncols(), Rows::default(), Mat::new());
        Records::slices(self, mode).sum(&tables, k, &mut sums);
        to_columns(&sums, k, &mut out);
        Ok(out)
    }
}

impl Records {
    /// For each group, the sum of its values times their rows in the `tables` of `k` columns.
    pub fn sum<T: Precision>(&self, tables: &[Rows<T>], k: usize, out: &mut Rows<T>) {
        let stride = T::stride(k);
        out.reshape(self.offsets.len() - 1, stride);
        Sums { records: self, tables, stride, offsets: &self.offsets, out: out.flat_mut() }.share();
    }
}

/// The rows of `out` for the runs of entries between some `offsets`.
struct Sums<'a, T> {
    records: &'a Records,
    tables: &'a [Rows<T>],
    stride: usize,
    offsets: &'a [usize],
    out: &'a mut [T],
}

impl<T: Precision> Sums<'_, T> {
    fn share(self) {
        let Self { records, tables, stride, offsets, out } = self;
        let run = |offsets: &[usize], out: &mut [T]| {
            Sums { records, tables, stride, offsets, out }.share();
        };
        let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
        let middle = first.midpoint(last);
        if last - first <= TASK {
            records.with_layout(Sums { records, tables, stride, offsets, out });
        } else if offsets.len() == 2 {
            let mut rest = Rows::<T>::zeros(1, stride);
            rayon::join(|| run(&[first, middle], out), || run(&[middle, last], rest.flat_mut()));
            let pairs = out.iter_mut().zip(rest.row(0));
            pairs.for_each(|(sum, &x)| *sum = T::nearest((*sum).into() + x.into()));
        } else {
            let cut = offsets.partition_point(|&start| start < middle).clamp(1, offsets.len() - 2);
            let (top, bottom) = out.split_at_mut(cut * stride);
            rayon::join(|| run(&offsets[..=cut], top), || run(&offsets[cut..], bottom));
        }
    }
}

impl<T: Precision> Job for Sums<'_, T> {
    type Output = ();

    fn run<I: Index, V: Precision>(self, layout: Layout<I, V>) {
        Isa::best().run(Task { sums: self, layout });
    }
}

/// Sums that are few enough for one thread.
struct Task<'a, T, I, V> {
    sums: Sums<'a, T>,
    layout: Layout<I, V>,
}

impl<T: Precision, I: Index, V: Precision> Kernel for Task<'_, T, I, V> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        match self.vectors::<S>().trailing_zeros() {
            0 => self.in_blocks::<S, 1>(simd),
            1 => self.in_blocks::<S, 2>(simd),
            _ => self.in_blocks::<S, 4>(simd),
        }
    }
}

impl<T: Precision, I: Index, V: Precision> Task<'_, T, I, V> {
    /// The number of vectors in a row.
    #[inline(always)]
    fn vectors<S: Simd>(&self) -> usize {
        self.sums.stride * size_of::<T>() / size_of::<T::Vector<S>>()
    }

    /// Works on `N` vectors of a row at a time. The usual orders get loops of their own.
    #[inline(always)]
    fn in_blocks<S: Simd, const N: usize>(self, simd: S) {
        let Sums { records, tables, .. } = self.sums;
        let blocks = |&mode: &usize| tables[mode].flat::<T::Vector<S>>().as_chunks::<N>().0;
        let tables = Vec::from_iter(records.modes.iter().map(blocks));
        match tables[..] {
            [a] => self.add_up(simd, &[a]),
            [a, b] => self.add_up(simd, &[a, b]),
            [a, b, c] => self.add_up(simd, &[a, b, c]),
            _ => self.add_up(simd, &tables),
        }
    }

    #[inline(always)]
    fn add_up<S: Simd, const N: usize>(self, simd: S, tables: &[&[[T::Vector<S>; N]]]) {
        let (blocks, size) = (self.vectors::<S>() / N, self.layout.size(tables.len()));
        let Self { sums: Sums { records, offsets, out, .. }, layout } = self;
        let out = cast_slice_mut::<T, T::Vector<S>>(out).as_chunks_mut::<N>().0;
        let bytes = &records.bytes[..];
        let runs = offsets.windows(2).map(|run| &bytes[run[0] * size..run[1] * size]);
        if blocks == 1 {
            for (out, run) in out.iter_mut().zip(runs) {
                *out = Block { simd, layout, tables, block: 0, blocks: 1 }.sum::<T>(run);
            }
            return;
        }
        for (row, run) in out.chunks_exact_mut(blocks).zip(runs) {
            for (block, out) in row.iter_mut().enumerate() {
                *out = Block { simd, layout, tables, block, blocks }.sum::<T>(run);
            }
        }
    }
}

/// One of the `blocks` that make up each row of the `tables`.
struct Block<'a, S, I, V, W, const N: usize> {
    simd: S,
    layout: Layout<I, V>,
    tables: &'a [&'a [[W; N]]],
    block: usize,
    blocks: usize,
}

impl<S: Simd, I: Index, V: Precision, W: Copy, const N: usize> Block<'_, S, I, V, W, N> {
    #[inline(always)]
    fn sum<T: Precision<Vector<S> = W>>(&self, run: &[u8]) -> [W; N] {
        let (simd, size) = (self.simd, self.layout.size(self.tables.len()));
        // Two sums take turns, so that an entry does not wait for the one before it.
        let [mut sum, mut other] = [[T::splat(simd, 0.0); N]; 2];
        let pairs = run.chunks_exact(2 * size);
        if !pairs.remainder().is_empty() {
            self.add::<T>(&pairs.remainder()[..size], &mut other);
        }
        for pair in pairs {
            self.add::<T>(&pair[..size], &mut sum);
            self.add::<T>(&pair[size..], &mut other);
        }
        for v in 0..N {
            sum[v] = T::mul_add(simd, [T::splat(simd, 1.0), sum[v], other[v]]);
        }
        sum
    }

    #[inline(always)]
    fn add<T: Precision<Vector<S> = W>>(&self, record: &[u8], sum: &mut [W; N]) {
        let &Self { simd, layout, tables, block, blocks } = self;
        let mut term = [T::splat(simd, layout.value(record)); N];
        let mut row = [T::splat(simd, 1.0); N];
        for (level, table) in tables.iter().enumerate() {
            if level > 0 {
                for v in 0..N {
                    term[v] = T::mul(simd, term[v], row[v]);
                }
            }
            row = table[layout.index(record, level) * blocks + block];
        }
        for v in 0..N {
            sum[v] = T::mul_add(simd, [term[v], row[v], sum[v]]);
        }
    }
}
