//! The two precisions of an MTTKRP, and factors laid out by rows in either.

use bytemuck::Pod;
use rankwise_linalg::simd::{Batch, Isa, Kernel, Lanes, Rows, Simd};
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

    /// The length of a padded row of `k` numbers. An odd number of lines would take a pass over the entries for each.
    fn stride(k: usize) -> usize {
        k.next_multiple_of(if k > Self::LINE { 2 * Self::LINE } else { Self::LINE })
    }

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
    let stride = T::stride(matrix.ncols());
    table.reshape(matrix.nrows(), stride);
    let bands = table.flat_mut::<T>().par_chunks_mut(BAND * stride);
    bands.enumerate().with_min_len(BANDS).for_each(|(band, out)| {
        let rows = matrix.subrows(band * BAND, out.len() / stride);
        Isa::best().run(Band { rows, stride, out });
    });
}

/// Some `rows` of a matrix, and their place in a table.
struct Band<'a, T> {
    rows: MatRef<'a, f64>,
    stride: usize,
    out: &'a mut [T],
}

impl<T: Precision> Kernel for Band<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        const WIDTH: usize = f64::LINE;
        let (Self { rows, stride, out }, zeros) = (self, [0.0; BAND]);
        // The columns of a transposed matrix are not slices.
        let copy = (rows.row_stride() != 1).then(|| rows.to_owned());
        let rows = copy.as_ref().map_or(rows, Mat::as_ref);
        for first in (0..stride).step_by(WIDTH) {
            let columns: [&[f64]; WIDTH] = std::array::from_fn(|r| {
                let column =
                    (first + r < rows.ncols()).then(|| rows.col(first + r).try_as_col_major());
                &column.flatten().map_or(&zeros[..], |column| column.as_slice())[..rows.nrows()]
            });
            for (i, row) in (0..rows.nrows()).zip(out.chunks_exact_mut(stride)) {
                let mut numbers = [T::zeroed(); WIDTH];
                for r in 0..WIDTH {
                    let x = columns[r][i];
                    numbers[r] = T::nearest(if x.abs() < T::NEGLIGIBLE { 0.0 } else { x });
                }
                row[first..first + WIDTH].copy_from_slice(&numbers);
            }
        }
    }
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
