//! Short reflectors, and a matrix laid out for them.

use std::ops::{Index, IndexMut};

use faer::{MatMut, MatRef};
use pulp::Simd;

use crate::simd::Rows;
use crate::unit_scale;

/// The number of `f64` in a cache line, and in the widest vector.
const LINE: usize = 8;

/// A matrix whose columns are whole, aligned vectors, so that short loops over them have no remainder.
pub(super) struct Padded {
    columns: Rows<f64>,
    pub rows: usize,
}

impl Padded {
    pub fn zeros(rows: usize, columns: usize) -> Self {
        // An odd number of cache lines spreads a row over all the sets of the cache.
        Self { columns: Rows::zeros(columns, (rows.div_ceil(LINE) | 1) * LINE), rows }
    }

    pub fn new(matrix: MatRef<'_, f64>) -> Self {
        let mut padded = Self::zeros(matrix.nrows(), matrix.ncols());
        padded.view_mut().copy_from(matrix);
        padded
    }

    pub fn view(&self) -> MatRef<'_, f64> {
        let (columns, stride) = (self.columns.nrows(), self.columns.stride());
        MatRef::from_column_major_slice_with_stride(self.columns.flat(), self.rows, columns, stride)
    }

    pub fn view_mut(&mut self) -> MatMut<'_, f64> {
        let (columns, stride) = (self.columns.nrows(), self.columns.stride());
        MatMut::from_column_major_slice_mut(self.columns.flat_mut(), stride, columns)
            .subrows_mut(0, self.rows)
    }

    /// Reflects `N` rows from row `at`, in the columns from `at` on.
    #[inline(always)]
    pub fn reflect_rows<const N: usize>(&mut self, at: usize, reflector: &Reflector<N>) {
        let stride = self.columns.stride();
        for column in self.columns.flat_mut::<f64>()[at * stride..].chunks_exact_mut(stride) {
            reflector.apply(&mut column[at..at + N]);
        }
    }

    /// Reflects `N` columns from column `at`, which are zero below the first `rows`.
    #[inline(always)]
    pub fn reflect_columns<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        (at, rows): (usize, usize),
        Reflector { v, w, .. }: &Reflector<N>,
    ) {
        let stride = self.columns.stride() / S::F64_LANES;
        let count = rows.min(self.rows).div_ceil(S::F64_LANES);
        let mut rest = &mut self.columns.flat_mut::<S::f64s>()[at * stride..];
        let mut columns: [&mut [S::f64s]; N] = std::array::from_fn(|_| Default::default());
        for slot in &mut columns {
            let (column, later) = rest.split_at_mut(stride);
            (*slot, rest) = (&mut column[..count], later);
        }
        #[allow(clippy::needless_range_loop, reason = "the row indexes every column")]
        for row in 0..count {
            let mut dot = columns[0][row];
            for j in 1..N {
                dot = simd.mul_add_e_f64s(simd.splat_f64s(v[j]), columns[j][row], dot);
            }
            for j in 0..N {
                columns[j][row] = simd.mul_add_e_f64s(simd.splat_f64s(-w[j]), dot, columns[j][row]);
            }
        }
    }
}

impl Index<(usize, usize)> for Padded {
    type Output = f64;

    #[inline(always)]
    fn index(&self, (row, column): (usize, usize)) -> &f64 {
        &self.columns.flat()[column * self.columns.stride() + row]
    }
}

impl IndexMut<(usize, usize)> for Padded {
    #[inline(always)]
    fn index_mut(&mut self, (row, column): (usize, usize)) -> &mut f64 {
        let stride = self.columns.stride();
        &mut self.columns.flat_mut()[column * stride + row]
    }
}

/// The reflector I − wvᵀ, with v₁ = 1, that sends a short vector to βe₁.
pub(super) struct Reflector<const N: usize> {
    v: [f64; N],
    w: [f64; N],
    pub beta: f64,
}

impl<const N: usize> Reflector<N> {
    #[inline(always)]
    pub fn new(x: [f64; N]) -> Self {
        let squares = |x: &[f64]| x.iter().map(|x| x * x).sum::<f64>();
        let (mut x, mut scale) = (x, 1.0);
        if !(1e-200..1e200).contains(&squares(&x)) {
            scale = unit_scale(x.iter().map(|x| x.abs()).sum());
            x = x.map(|x| x * scale);
        }
        if x[1..].iter().all(|&x| x == 0.0) {
            return Self { v: [0.0; N], w: [0.0; N], beta: x[0] / scale };
        }
        let beta = -squares(&x).sqrt().copysign(x[0]);
        x[0] -= beta;
        Self { v: x.map(|entry| entry / x[0]), w: x.map(|entry| -entry / beta), beta: beta / scale }
    }

    #[inline(always)]
    pub fn apply(&self, x: &mut [f64]) {
        let dot = (1..N).fold(x[0], |dot, i| dot + self.v[i] * x[i]);
        (0..N).for_each(|i| x[i] -= dot * self.w[i]);
    }
}
