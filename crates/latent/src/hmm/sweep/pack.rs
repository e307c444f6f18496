//! Eight numbers at a time, one from each of eight segments of the data.

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut};
use rankwise_linalg::simd::Simd;

/// The number of segments that advance together. It is the same with every instruction set.
pub const LANES: usize = 8;

/// A number for each lane, aligned so that any instruction set can view them as whole vectors.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Pack(pub [f64; LANES]);

/// Defines a method that applies a vector instruction to every lane.
macro_rules! lanewise {
    ($name:ident = $instruction:ident($($other:ident),+)) => {
        #[inline(always)]
        pub fn $name<S: Simd>(mut self, simd: S, $($other: Self),+) -> Self {
            for (at, own) in self.vectors_mut::<S>().iter_mut().enumerate() {
                *own = simd.$instruction(*own, $($other.vectors::<S>()[at]),+);
            }
            self
        }
    };
}

impl Pack {
    pub const ZERO: Self = Self([0.0; LANES]);
    pub const ONE: Self = Self([1.0; LANES]);

    lanewise!(plus = add_f64s(other));
    lanewise!(minus = sub_f64s(other));
    lanewise!(times = mul_f64s(other));
    lanewise!(over = div_f64s(other));
    lanewise!(max = max_f64s(other));
    lanewise!(times_plus = mul_add_e_f64s(factor, term));

    #[inline(always)]
    pub fn splat(value: f64) -> Self {
        Self([value; LANES])
    }

    #[inline(always)]
    pub fn vectors<S: Simd>(&self) -> &[S::f64s] {
        cast_slice(&self.0)
    }

    #[inline(always)]
    pub fn vectors_mut<S: Simd>(&mut self) -> &mut [S::f64s] {
        cast_slice_mut(&mut self.0)
    }

    pub fn sum(self) -> f64 {
        self.0.iter().sum()
    }
}

/// Scales each lane to sum to 1, and returns the factor.
#[inline(always)]
pub fn normalize<S: Simd>(simd: S, vector: &mut [Pack]) -> Pack {
    let mut sum = Pack::ZERO;
    for &entry in &*vector {
        sum = sum.plus(simd, entry);
    }
    let factor = Pack::ONE.over(simd, sum);
    for entry in vector {
        *entry = entry.times(simd, factor);
    }
    factor
}

/// `out = vector · matrix` in each lane, for a row-major matrix.
#[inline(always)]
pub fn transform<S: Simd>(simd: S, vector: &[Pack], matrix: &[f64], out: &mut [Pack]) {
    let mut done = 0;
    // Eight sums at once hide the latency, if there are registers for them.
    if S::F64_LANES == LANES {
        done = transform_columns::<S, 8>(simd, vector, matrix, out, done);
    }
    done = transform_columns::<S, 4>(simd, vector, matrix, out, done);
    done = transform_columns::<S, 2>(simd, vector, matrix, out, done);
    transform_columns::<S, 1>(simd, vector, matrix, out, done);
}

/// Fills `out` from `first` on, while `N` columns remain. Returns the first one left.
#[inline(always)]
fn transform_columns<S: Simd, const N: usize>(
    simd: S,
    vector: &[Pack],
    matrix: &[f64],
    out: &mut [Pack],
    mut first: usize,
) -> usize {
    let width = out.len();
    while first + N <= width {
        let mut sums = [Pack::ZERO; N];
        for (row, entry) in vector.iter().enumerate() {
            let factors = &matrix[row * width + first..][..N];
            for column in 0..N {
                sums[column] = entry.times_plus(simd, Pack::splat(factors[column]), sums[column]);
            }
        }
        out[first..][..N].copy_from_slice(&sums);
        first += N;
    }
    first
}

/// Adds Σ left ⊗ right, over all steps and lanes, to a row-major matrix. A step has `k` entries on each side.
#[inline(always)]
pub fn add_outer_products<S: Simd>(
    simd: S,
    left: &[Pack],
    right: &[Pack],
    k: usize,
    sums: &mut [f64],
) {
    if k > 2 && S::F64_LANES == LANES {
        add_tiles::<S, 4>(simd, left, right, k, sums);
    } else if k > 1 {
        add_tiles::<S, 2>(simd, left, right, k, sums);
    } else {
        add_tiles::<S, 1>(simd, left, right, k, sums);
    }
}

#[inline(always)]
fn add_tiles<S: Simd, const N: usize>(
    simd: S,
    left: &[Pack],
    right: &[Pack],
    k: usize,
    sums: &mut [f64],
) {
    for top in (0..k).step_by(N) {
        for first in (0..k).step_by(N) {
            // A tile that passes the edge repeats the last row or column, and the repeats are dropped.
            let rows: [usize; N] = std::array::from_fn(|i| (top + i).min(k - 1));
            let columns: [usize; N] = std::array::from_fn(|j| (first + j).min(k - 1));
            let mut tile = [[Pack::ZERO; N]; N];
            for (left, right) in left.chunks_exact(k).zip(right.chunks_exact(k)) {
                for i in 0..N {
                    for j in 0..N {
                        tile[i][j] = left[rows[i]].times_plus(simd, right[columns[j]], tile[i][j]);
                    }
                }
            }
            for (row, tile) in (top..k).zip(tile) {
                (first..k).zip(tile).for_each(|(column, sum)| sums[row * k + column] += sum.sum());
            }
        }
    }
}
