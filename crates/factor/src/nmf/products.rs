//! Products of the data with a factor, taking missing entries for zeros.

use std::ops::Range;

use rankwise_core::CsrView;
use rankwise_linalg::simd::{Isa, Kernel, Lanes, Rows};
use rankwise_linalg::{Mat, MatRef, Matrix};
use rayon::prelude::*;

use super::bands::{TASK_WORK, even_bands, for_bands, sparse_row_bands};
use super::problem::{Problem, Side, scaled, scaled_transpose};
use super::real::{Real, load_rows, padded, store_rows};

/// Up to this many components, a general product would spend its time packing the data.
const THIN: usize = 32;

/// The most partial sums of a transposed product, each as large as its result.
const MOST_SHARES: usize = 16;

/// Rows of the data taken at a time, so that their part of a factor stays in the nearest cache.
const BLOCK: usize = 64;

/// Dense rows taken side by side, to hide the latency of a sum.
const GROUP: usize = 8;

/// The data at unit scale and in working precision.
pub(super) enum Products<'a, T> {
    /// The transpose of dense data.
    General(Mat<T>),
    Streamed(Streamed<'a, T>),
}

impl<'a, T: Real> Products<'a, T> {
    pub fn new(problem: &Problem<'a>, k: usize) -> Self {
        let ((n, d), unit) = (problem.data.shape(), problem.unit);
        let store = match problem.data {
            Matrix::Dense(dense) if k > THIN => {
                return Self::General(scaled_transpose(dense, unit));
            }
            Matrix::Dense(dense) => Store::Groups { entries: grouped(dense, unit), d },
            Matrix::Sparse(data) => Store::Sparse { data, unit },
        };
        let bands = |entries: usize| match problem.data {
            Matrix::Dense(_) => {
                even_bands(n, entries.div_ceil(d).next_multiple_of(GROUP)).collect()
            }
            Matrix::Sparse(data) => sparse_row_bands(data, entries),
        };
        let (stored, entries) = (problem.stored(), TASK_WORK / padded::<T>(k));
        // Each share must have the entries to repay clearing and adding its own sums.
        let shares = 1 << (stored / (32 * d).max(entries)).clamp(1, MOST_SHARES).ilog2();
        let shares: Vec<_> = bands((stored + n).div_ceil(shares));
        let tables = vec![Rows::zeros(0, 0); shares.len()];
        Self::Streamed(Streamed { store, tables, shares, bands: bands(entries) })
    }

    /// Each line of `side` times `factor`.
    pub fn multiply(&mut self, side: Side, factor: &Mat<T>, out: &mut Mat<T>) {
        match (self, side) {
            (Self::General(copy), Side::Rows) => {
                T::multiply(out.as_mut(), copy.transpose(), factor.as_ref())
            }
            (Self::General(copy), Side::Columns) => {
                T::multiply(out.as_mut(), copy.as_ref(), factor.as_ref())
            }
            (Self::Streamed(data), Side::Rows) => data.multiply(factor, out),
            (Self::Streamed(data), Side::Columns) => data.multiply_transpose(factor, out),
        }
    }
}

enum Store<'a, T> {
    /// For each group of rows, its `d` columns.
    Groups {
        entries: Vec<[T; GROUP]>,
        d: usize,
    },
    Sparse {
        data: CsrView<'a>,
        unit: f64,
    },
}

fn grouped<T: Real>(dense: MatRef<'_, f64>, unit: f64) -> Vec<[T; GROUP]> {
    let (n, d) = dense.shape();
    let mut entries = vec![[T::of(0.0); GROUP]; n.div_ceil(GROUP) * d];
    let groups = entries.par_chunks_mut(d).with_min_len((TASK_WORK / 4).div_ceil(GROUP * d));
    groups.enumerate().for_each(|(group, columns)| {
        for (i, row) in dense.get(group * GROUP.., ..).row_iter().take(GROUP).enumerate() {
            columns.iter_mut().zip(row.iter()).for_each(|(to, &from)| to[i] = scaled(from, unit));
        }
    });
    entries
}

/// Both products read the data once, in the order of memory, with the components along the SIMD
/// lanes.
pub(super) struct Streamed<'a, T> {
    store: Store<'a, T>,
    /// A row for each column of the data, kept from one product to the next.
    tables: Vec<Rows<T>>,
    /// Runs of rows that each sum into a table of their own.
    shares: Vec<Range<usize>>,
    bands: Vec<Range<usize>>,
}

impl<T: Real> Streamed<'_, T> {
    fn multiply(&mut self, factor: &Mat<T>, out: &mut Mat<T>) {
        load_rows(&mut self.tables[0], factor.as_ref());
        let (store, by_column) = (&self.store, &self.tables[0]);
        for_bands(out.as_mut(), &self.bands, |band, mut out| {
            let (by_row, values) = (&mut Rows::zeros(BLOCK, by_column.stride()), &mut Vec::new());
            for block in even_bands(band.len(), BLOCK) {
                let rows = band.start + block.start..band.start + block.end;
                Isa::best().run(Pass::<T, true> {
                    store,
                    rows,
                    values,
                    from: by_column,
                    to: by_row,
                });
                store_rows(by_row.flat(), by_row.stride(), out.as_mut().get_mut(block, ..));
            }
        });
    }

    fn multiply_transpose(&mut self, factor: &Mat<T>, out: &mut Mat<T>) {
        let (store, d, stride) = (&self.store, out.nrows(), padded::<T>(out.ncols()));
        let sum_share = |(sums, share): (&mut Rows<T>, &Range<usize>)| {
            sums.reshape(d, stride);
            sums.flat_mut().fill(T::of(0.0));
            let (by_row, values) = (&mut Rows::zeros(0, 0), &mut Vec::new());
            for block in even_bands(share.len(), BLOCK) {
                let rows = share.start + block.start..share.start + block.end;
                load_rows(by_row, factor.get(rows.clone(), ..));
                Isa::best().run(Pass::<T, false> { store, rows, values, from: by_row, to: sums });
            }
        };
        self.tables.par_iter_mut().zip(&self.shares).for_each(sum_share);
        let bands = Vec::from_iter(even_bands(d, (TASK_WORK / 8).div_ceil(stride)));
        for_bands(out.as_mut(), &bands, |band, mut out| {
            let mut sums = vec![T::of(0.0); BLOCK.min(d) * stride];
            for block in even_bands(band.len(), BLOCK) {
                sums.fill(T::of(0.0));
                for table in &self.tables {
                    let terms = &table.flat::<T>()[(band.start + block.start) * stride..];
                    sums.iter_mut().zip(terms).for_each(|(sum, &term)| *sum = *sum + term);
                }
                store_rows(&sums, stride, out.as_mut().get_mut(block, ..));
            }
        });
    }
}

/// One block of rows. If `GATHER`, `from` has a row for each column of the data and `to` gets one
/// for each row of the block; otherwise the reverse, and `to` is added to.
struct Pass<'a, T, const GATHER: bool> {
    store: &'a Store<'a, T>,
    rows: Range<usize>,
    values: &'a mut Vec<T>,
    from: &'a Rows<T>,
    to: &'a mut Rows<T>,
}

impl<T: Real, const GATHER: bool> Kernel for Pass<'_, T, GATHER> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let width = self.to.stride() * size_of::<T>() / size_of::<T::Vector<S>>();
        let mut tables =
            Tables::<T, S> { simd, width, from: self.from.flat(), to: self.to.flat_mut() };
        match *self.store {
            Store::Groups { ref entries, d } => {
                let groups = entries[self.rows.start / GROUP * d..].chunks_exact(d);
                for (row, columns) in (0..self.rows.len()).step_by(GROUP).zip(groups) {
                    for vector in 0..width {
                        if GATHER {
                            tables.gather_group(columns, row * width + vector, vector);
                        } else {
                            tables.scatter_group(columns, row * width + vector, vector);
                        }
                    }
                }
            }
            Store::Sparse { data, unit } => {
                let data = data.slice_rows(self.rows);
                self.values.resize(data.nnz(), T::of(0.0));
                for (to, &from) in self.values.iter_mut().zip(data.values()) {
                    *to = scaled(from, unit);
                }
                for first in (0..width).step_by(4) {
                    match width - first {
                        1 => tables.sparse::<1, GATHER>(data, self.values, first),
                        2 => tables.sparse::<2, GATHER>(data, self.values, first),
                        3 => tables.sparse::<3, GATHER>(data, self.values, first),
                        _ => tables.sparse::<4, GATHER>(data, self.values, first),
                    }
                }
            }
        }
    }
}

/// The two tables of a [`Pass`], in rows of `width` vectors.
struct Tables<'a, T: Real, S: Lanes> {
    simd: S,
    width: usize,
    from: &'a [T::Vector<S>],
    to: &'a mut [T::Vector<S>],
}

impl<T: Real, S: Lanes> Tables<'_, T, S> {
    /// Handles the `N` vectors of each row from `first` on.
    #[inline(always)]
    fn sparse<const N: usize, const GATHER: bool>(
        &mut self,
        data: CsrView<'_>,
        mut values: &[T],
        first: usize,
    ) {
        let (simd, width) = (self.simd, self.width);
        for (row, (columns, _)) in data.rows().enumerate() {
            let mut held = [T::splat(simd, T::of(0.0)); N];
            if !GATHER {
                held.copy_from_slice(&self.from[row * width + first..][..N]);
            }
            for (&column, &value) in columns.iter().zip(values) {
                let (value, place) = (T::splat(simd, value), column as usize * width + first);
                let (sums, terms) = if GATHER {
                    (&mut held[..], &self.from[place..place + N])
                } else {
                    (&mut self.to[place..place + N], &held[..])
                };
                for i in 0..N {
                    sums[i] = T::mul_add(simd, value, terms[i], sums[i]);
                }
            }
            if GATHER {
                self.to[row * width + first..][..N].copy_from_slice(&held);
            }
            values = &values[columns.len()..];
        }
    }

    /// Handles one `vector` of each row. `first` is its place for the group's first row.
    #[inline(always)]
    fn gather_group(&mut self, columns: &[[T; GROUP]], first: usize, vector: usize) {
        let simd = self.simd;
        let mut sums = [T::splat(simd, T::of(0.0)); GROUP];
        for (j, values) in columns.iter().enumerate() {
            let term = self.from[j * self.width + vector];
            for i in 0..GROUP {
                sums[i] = T::mul_add(simd, T::splat(simd, values[i]), term, sums[i]);
            }
        }
        for (i, sum) in sums.into_iter().enumerate() {
            self.to[first + i * self.width] = sum;
        }
    }

    /// The counterpart of [`gather_group`](Self::gather_group).
    #[inline(always)]
    fn scatter_group(&mut self, columns: &[[T; GROUP]], first: usize, vector: usize) {
        let (simd, zero) = (self.simd, T::splat(self.simd, T::of(0.0)));
        let term = |i| self.from.get(first + i * self.width).copied().unwrap_or(zero);
        let terms: [_; GROUP] = std::array::from_fn(term);
        for (j, values) in columns.iter().enumerate() {
            let mut sums = [zero; 2];
            for i in 0..GROUP {
                sums[i % 2] = T::mul_add(simd, T::splat(simd, values[i]), terms[i], sums[i % 2]);
            }
            let total = &mut self.to[j * self.width + vector];
            *total = T::plus(simd, *total, T::plus(simd, sums[0], sums[1]));
        }
    }
}
