//! The two precisions of an MTTKRP, and factors laid out by rows in either.

use bytemuck::Pod;
use rankwise_linalg::simd::{Batch, Rows, Simd};
use rankwise_linalg::{Mat, MatRef};
use rayon::prelude::*;

/// So many rows are transposed at once, within the first-level cache.
const BAND: usize = 128;

/// The fewest bands in a task.
const BANDS: usize = 8;

/// `f32` or `f64`, and its vectors.
pub(super) trait Precision: Pod + Default + Send + Sync + Into<f64> {
    type Vector<S: Simd>: Pod;

    /// How many fill a cache line, and the widest vector.
    const LINE: usize = size_of::<Batch>() / size_of::<Self>();

    /// Smaller entries of a factor count as zero.
    const NEGLIGIBLE: f64;

    fn nearest(value: f64) -> Self;
    fn splat<S: Simd>(simd: S, value: f64) -> Self::Vector<S>;
    fn mul<S: Simd>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn mul_add<S: Simd>(simd: S, terms: [Self::Vector<S>; 3]) -> Self::Vector<S>;
}

macro_rules! precision {
    ($number:ty, $negligible:expr, $vector:ident, $splat:ident, $mul:ident, $mul_add:ident) => {
        impl Precision for $number {
            type Vector<S: Simd> = S::$vector;

            const NEGLIGIBLE: f64 = $negligible;

            #[inline(always)]
            fn nearest(value: f64) -> Self {
                value as Self
            }

            #[inline(always)]
            fn splat<S: Simd>(simd: S, value: f64) -> S::$vector {
                simd.$splat(Self::nearest(value))
            }

            #[inline(always)]
            fn mul<S: Simd>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$mul(a, b)
            }

            #[inline(always)]
            fn mul_add<S: Simd>(simd: S, [a, b, c]: [S::$vector; 3]) -> S::$vector {
                simd.$mul_add(a, b, c)
            }
        }
    };
}

// Loadings that fade away would give subnormal products, which many processors take a hundred times as long over.
precision!(f32, 1e-15, f32s, splat_f32s, mul_f32s, mul_add_e_f32s);
precision!(f64, 0.0, f64s, splat_f64s, mul_f64s, mul_add_e_f64s);

/// Lays a matrix out by rows, each padded with zeros to whole cache lines.
pub(super) fn to_rows<T: Precision>(matrix: MatRef<'_, f64>, table: &mut Rows<T>) {
    let stride = matrix.ncols().next_multiple_of(T::LINE);
    table.reshape(matrix.nrows(), stride);
    let bands = table.flat_mut::<T>().par_chunks_mut(BAND * stride);
    bands.enumerate().with_min_len(BANDS).for_each(|(band, out)| {
        let (rows, mut numbers) =
            (matrix.subrows(band * BAND, out.len() / stride), [T::zeroed(); BAND]);
        if stride > matrix.ncols() {
            out.fill(T::zeroed());
        }
        let kept = |&x: &f64| T::nearest(if x.abs() < T::NEGLIGIBLE { 0.0 } else { x });
        for (r, column) in rows.col_iter().enumerate() {
            match column.try_as_col_major() {
                Some(column) => {
                    numbers.iter_mut().zip(column.as_slice()).for_each(|(slot, x)| *slot = kept(x))
                }
                None => numbers.iter_mut().zip(column.iter()).for_each(|(slot, x)| *slot = kept(x)),
            }
            out.chunks_exact_mut(stride).zip(&numbers).for_each(|(row, &x)| row[r] = x);
        }
    });
}

/// Copies the first `k` columns of a table.
pub(super) fn to_columns<T: Precision>(table: &Rows<T>, k: usize, matrix: &mut Mat<f64>) {
    let stride = table.stride();
    matrix.resize_with(table.nrows(), k, |_, _| 0.0);
    let bands = matrix.par_row_chunks_mut(BAND).zip(table.flat::<T>().par_chunks(BAND * stride));
    bands.with_min_len(BANDS).for_each(|(out, rows)| {
        for (r, column) in out.col_iter_mut().enumerate() {
            let pairs = column.iter_mut().zip(rows.chunks_exact(stride));
            pairs.for_each(|(slot, row)| *slot = row[r].into());
        }
    });
}
