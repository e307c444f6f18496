//! The matricised tensor times Khatri-Rao product (MTTKRP) of a sparse tensor.
//!
//! Each row of the result is the sum over one slice, held in registers and written once. No two threads write to the
//! same row, and the order of every sum is fixed by the tensor.

use std::ops::Range;

use bytemuck::{cast_slice, cast_slice_mut};
use rankwise_core::Result;
use rankwise_linalg::simd::{Isa, Kernel, Lanes, Rows, Simd};
use rankwise_linalg::{Mat, MatRef};
use rayon::prelude::*;

use super::{Slices, Sparse};
use crate::shape::{check_factors, check_mode};

/// The `f64` in a cache line, and in the widest vector.
const LINE: usize = 8;

/// The most entries in one task.
const TASK: usize = 1 << 14;

/// So many rows are transposed at once, within the first-level cache.
const BAND: usize = 128;

impl Sparse {
    /// The unfolding along `mode` times the Khatri-Rao product of the other modes' `factors`, in O(entries × k). The
    /// factor of `mode` itself is not read.
    pub fn mttkrp(&self, factors: &[Mat<f64>], mode: usize) -> Result<Mat<f64>> {
        check_mode(mode, &self.shape)?;
        check_factors(factors, &self.shape)?;
        let mut tables = vec![Rows::default(); factors.len()];
        for other in self.others(mode) {
            to_rows(factors[other].as_ref(), &mut tables[other]);
        }
        let (k, mut sums, mut out) = (factors[0].ncols(), Rows::default(), Mat::new());
        Slices::new(self, mode).sum(&tables, k, &mut sums);
        to_columns(&sums, k, &mut out);
        Ok(out)
    }
}

/// Lays a matrix out by rows, each padded with zeros to whole cache lines.
pub(super) fn to_rows(matrix: MatRef<'_, f64>, table: &mut Rows<f64>) {
    let stride = matrix.ncols().next_multiple_of(LINE);
    table.reshape(matrix.nrows(), stride);
    let bands = table.flat_mut::<f64>().par_chunks_mut(BAND * stride);
    bands.enumerate().with_min_len(16).for_each(|(band, out)| {
        let rows = matrix.subrows(band * BAND, out.len() / stride);
        for (out, row) in out.chunks_exact_mut(stride).zip(rows.row_iter()) {
            let (used, padding) = out.split_at_mut(matrix.ncols());
            used.iter_mut().zip(row.iter()).for_each(|(slot, x)| *slot = *x);
            padding.fill(0.0);
        }
    });
}

/// Copies the first `k` columns of a table.
pub(super) fn to_columns(table: &Rows<f64>, k: usize, matrix: &mut Mat<f64>) {
    let stride = table.stride();
    matrix.resize_with(table.nrows(), k, |_, _| 0.0);
    let bands = matrix.par_row_chunks_mut(BAND).zip(table.flat::<f64>().par_chunks(BAND * stride));
    bands.with_min_len(16).for_each(|(out, rows)| {
        for (r, column) in out.col_iter_mut().enumerate() {
            column.iter_mut().zip(rows.chunks_exact(stride)).for_each(|(slot, row)| *slot = row[r]);
        }
    });
}

impl Slices<'_> {
    /// For each slice, the sum of its values times their rows in the other modes' `tables` of `k` columns.
    pub(super) fn sum(&self, tables: &[Rows<f64>], k: usize, out: &mut Rows<f64>) {
        let stride = k.next_multiple_of(LINE);
        out.reshape(self.count(), stride);
        Sums { slices: self, tables, stride, offsets: &self.offsets, out: out.flat_mut() }.share();
    }
}

/// The rows of `out` for the runs of entries between some `offsets`.
struct Sums<'a> {
    slices: &'a Slices<'a>,
    tables: &'a [Rows<f64>],
    stride: usize,
    offsets: &'a [usize],
    out: &'a mut [f64],
}

impl Sums<'_> {
    fn share(self) {
        let Self { slices, tables, stride, offsets, out } = self;
        let run = |offsets: &[usize], out: &mut [f64]| {
            Sums { slices, tables, stride, offsets, out }.share();
        };
        let (first, last) = (offsets[0], offsets[offsets.len() - 1]);
        let middle = first.midpoint(last);
        if last - first <= TASK {
            Isa::best().run(Sums { slices, tables, stride, offsets, out });
        } else if offsets.len() == 2 {
            let mut rest = Rows::<f64>::zeros(1, stride);
            rayon::join(|| run(&[first, middle], out), || run(&[middle, last], rest.flat_mut()));
            out.iter_mut().zip(rest.row(0)).for_each(|(sum, x)| *sum += x);
        } else {
            let cut = offsets.partition_point(|&start| start < middle).clamp(1, offsets.len() - 2);
            let (top, bottom) = out.split_at_mut(cut * stride);
            rayon::join(|| run(&offsets[..=cut], top), || run(&offsets[cut..], bottom));
        }
    }

    /// Works on `V` vectors of a row at a time. The usual orders get loops of their own.
    #[inline(always)]
    fn in_blocks<S: Simd, const V: usize>(self, simd: S) {
        let (slices, tables) = (self.slices, self.tables);
        let lookups = Vec::from_iter(slices.indices.iter().map(|(mode, indices)| {
            (&**indices, cast_slice::<f64, S::f64s>(tables[*mode].flat()).as_chunks::<V>().0)
        }));
        match lookups[..] {
            [a] => self.add_up(simd, &[a]),
            [a, b] => self.add_up(simd, &[a, b]),
            [a, b, c] => self.add_up(simd, &[a, b, c]),
            _ => self.add_up(simd, &lookups),
        }
    }

    #[inline(always)]
    fn add_up<S: Simd, const V: usize>(self, simd: S, lookups: &[Lookup<'_, S, V>]) {
        let (blocks, values) = (self.stride / S::F64_LANES / V, &*self.slices.values);
        let out = cast_slice_mut::<f64, S::f64s>(self.out).as_chunks_mut::<V>().0;
        if blocks == 1 {
            for (out, run) in out.iter_mut().zip(self.offsets.windows(2)) {
                *out = block_sum(simd, values, lookups, run[0]..run[1], (0, 1));
            }
            return;
        }
        for (row, run) in out.chunks_exact_mut(blocks).zip(self.offsets.windows(2)) {
            for (block, out) in row.iter_mut().enumerate() {
                *out = block_sum(simd, values, lookups, run[0]..run[1], (block, blocks));
            }
        }
    }
}

/// A mode's indices, and its table in blocks of `V` vectors.
type Lookup<'a, S, const V: usize> = (&'a [u32], &'a [[<S as Simd>::f64s; V]]);

#[inline(always)]
fn block_sum<S: Simd, const V: usize>(
    simd: S,
    values: &[f64],
    lookups: &[Lookup<'_, S, V>],
    entries: Range<usize>,
    (block, blocks): (usize, usize),
) -> [S::f64s; V] {
    // Two sums take turns, so that an entry does not wait for the one before it.
    let [mut sum, mut other] = [[simd.splat_f64s(0.0); V]; 2];
    for entry in entries {
        let mut term = [simd.splat_f64s(values[entry]); V];
        let mut row = [simd.splat_f64s(1.0); V];
        for (level, (indices, table)) in lookups.iter().enumerate() {
            if level > 0 {
                for v in 0..V {
                    term[v] = simd.mul_f64s(term[v], row[v]);
                }
            }
            row = table[indices[entry] as usize * blocks + block];
        }
        for v in 0..V {
            (sum[v], other[v]) = (other[v], simd.mul_add_e_f64s(term[v], row[v], sum[v]));
        }
    }
    for v in 0..V {
        sum[v] = simd.add_f64s(sum[v], other[v]);
    }
    sum
}

impl Kernel for Sums<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        match (self.stride / S::F64_LANES).trailing_zeros() {
            0 => self.in_blocks::<S, 1>(simd),
            1 => self.in_blocks::<S, 2>(simd),
            _ => self.in_blocks::<S, 4>(simd),
        }
    }
}
