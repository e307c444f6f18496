//! Products with only a few columns. They are bound by memory, so these kernels read the large factor
//! once and in order, where a general product would first copy it.

use std::ops::Range;

use faer::{Accum, MatMut, MatRef};
use pulp::Simd;

use crate::simd::{Isa, Kernel, Lanes};

/// The most columns of a thin product.
pub(crate) const THIN: usize = 8;

/// This many numbers stay in the first-level cache.
const CACHED: usize = 4096;

/// On shorter lines, setting up takes longer than the work.
const SHORTEST: usize = 64;

/// `out += factor · left · right`, where the columns or the rows of `left` are contiguous.
pub(crate) struct ThinProduct<'a> {
    pub out: MatMut<'a, f64>,
    pub left: MatRef<'a, f64>,
    pub right: MatRef<'a, f64>,
    pub factor: f64,
}

impl ThinProduct<'_> {
    /// Whether the shapes and layouts are ones that these kernels take, and gain on.
    pub fn suits(&self) -> bool {
        let Self { out, left, right, .. } = self;
        let by_columns =
            left.row_stride() == 1 && out.row_stride() == 1 && left.nrows() >= SHORTEST;
        (2..=THIN).contains(&right.ncols()) && (by_columns || self.by_rows())
    }

    fn by_rows(&self) -> bool {
        self.left.col_stride() == 1 && self.right.row_stride() == 1 && self.left.ncols() >= SHORTEST
    }

    /// Adds the product of a span of up to four contiguous lines of `left` with `N` columns of `right`.
    #[inline(always)]
    fn add_tile<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        (span, lines): (Range<usize>, Range<usize>),
        column: usize,
    ) {
        let by_rows = self.by_rows();
        let (out, right) =
            (self.out.as_mut().subcols_mut(column, N), self.right.subcols(column, N));
        if by_rows {
            let left = contiguous(self.left.get(lines.clone(), span.clone()).transpose());
            let right = contiguous(right.get(span, ..));
            add_dots::<S, N>(simd, out.get_mut(lines, ..), left, right, self.factor);
        } else {
            let left = contiguous(self.left.get(span.clone(), lines.clone()));
            let right = right.get(lines, ..);
            add_multiples::<S, N>(simd, out.get_mut(span, ..), left, right, self.factor);
        }
    }

    pub fn compute(mut self, accum: Accum) {
        if accum == Accum::Replace {
            self.out.fill(0.0);
        }
        Isa::best().run(self);
    }
}

impl Kernel for ThinProduct<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) {
        let (left, width) = (self.left, self.right.ncols());
        let (length, lines) = if self.by_rows() { left.transpose().shape() } else { left.shape() };
        let run = CACHED / width.next_power_of_two();
        for start in (0..length).step_by(run) {
            for line in (0..lines).step_by(4) {
                for column in (0..width).step_by(4) {
                    let tile = (start..length.min(start + run), line..lines.min(line + 4));
                    match width - column {
                        1 => self.add_tile::<S, 1>(simd, tile, column),
                        2 => self.add_tile::<S, 2>(simd, tile, column),
                        3 => self.add_tile::<S, 3>(simd, tile, column),
                        _ => self.add_tile::<S, 4>(simd, tile, column),
                    }
                }
            }
        }
    }
}

/// `N` columns as slices. The last is repeated if there are fewer.
#[inline(always)]
pub(crate) fn contiguous<'a, const N: usize>(matrix: MatRef<'a, f64>) -> [&'a [f64]; N] {
    let mut columns = [&[][..]; N];
    for (j, slot) in columns.iter_mut().enumerate() {
        let column = matrix.col(j.min(matrix.ncols() - 1)).try_as_col_major();
        *slot = column.expect("the layout was checked").as_slice();
    }
    columns
}

#[inline(always)]
fn add_dots<S: Simd, const N: usize>(
    simd: S,
    mut out: MatMut<'_, f64>,
    left: [&[f64]; 4],
    right: [&[f64]; N],
    factor: f64,
) {
    let length = left[0].len();
    let count = length / S::F64_LANES;
    let (mut lefts, mut rights) = ([&[][..]; 4], [&[][..]; N]);
    for (vectors, line) in lefts.iter_mut().zip(left).chain(rights.iter_mut().zip(right)) {
        *vectors = &S::as_simd_f64s(line).0[..count];
    }
    let mut sums = [[simd.splat_f64s(0.0); N]; 4];
    for at in 0..count {
        for i in 0..4 {
            for j in 0..N {
                sums[i][j] = simd.mul_add_e_f64s(lefts[i][at], rights[j][at], sums[i][j]);
            }
        }
    }
    for i in 0..4 {
        for j in 0..N {
            if i < out.nrows() {
                let tail = (count * S::F64_LANES..length).map(|at| left[i][at] * right[j][at]);
                out[(i, j)] += factor * (simd.reduce_sum_f64s(sums[i][j]) + tail.sum::<f64>());
            }
        }
    }
}

#[inline(always)]
fn add_multiples<S: Simd, const N: usize>(
    simd: S,
    out: MatMut<'_, f64>,
    left: [&[f64]; 4],
    right: MatRef<'_, f64>,
    factor: f64,
) {
    let count = out.nrows() / S::F64_LANES;
    let mut lefts = [&[][..]; 4];
    for (vectors, line) in lefts.iter_mut().zip(left) {
        *vectors = &S::as_simd_f64s(line).0[..count];
    }
    let mut outs: [&mut [S::f64s]; N] = std::array::from_fn(|_| Default::default());
    let mut splats = [[simd.splat_f64s(0.0); 4]; N];
    for (j, column) in out.col_iter_mut().enumerate().take(N) {
        let column = column.try_as_col_major_mut().expect("the layout was checked");
        let (vectors, tail) = S::as_mut_simd_f64s(column.as_slice_mut());
        for (i, value) in right.col(j).iter().enumerate().take(4) {
            splats[j][i] = simd.splat_f64s(factor * value);
            for (sum, entry) in tail.iter_mut().zip(&left[i][count * S::F64_LANES..]) {
                *sum += factor * value * entry;
            }
        }
        outs[j] = vectors;
    }
    for out in &mut outs {
        *out = &mut std::mem::take(out)[..count];
    }
    for at in 0..count {
        let entries = [lefts[0][at], lefts[1][at], lefts[2][at], lefts[3][at]];
        for j in 0..N {
            let mut sum = outs[j][at];
            for i in 0..4 {
                sum = simd.mul_add_e_f64s(splats[j][i], entries[i], sum);
            }
            outs[j][at] = sum;
        }
    }
}
