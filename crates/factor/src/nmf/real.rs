//! The two precisions that a fit works in, behind one set of vector operations.

use std::ops::{Add, Mul, Sub};

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use rankwise_linalg::simd::{BATCH, Lanes, Rows};
use rankwise_linalg::{Accum, Mat, MatMut, MatRef};

/// `f32` or `f64`. The data is scaled so that its largest entry is near 1.
pub(super) trait Real:
    Pod
    + PartialOrd
    + Send
    + Sync
    + Into<f64>
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
{
    type Vector<S: Lanes>: Pod;

    const EPSILON: f64;
    /// A floor for divisors, at which their inverse square is still finite.
    const TINY: f64;

    fn of(value: f64) -> Self;
    /// `out = left · right`, in parallel.
    fn multiply(out: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>);

    fn splat<S: Lanes>(simd: S, value: Self) -> Self::Vector<S>;
    fn plus<S: Lanes>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn minus<S: Lanes>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn times<S: Lanes>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn over<S: Lanes>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn max<S: Lanes>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    fn min<S: Lanes>(simd: S, a: Self::Vector<S>, b: Self::Vector<S>) -> Self::Vector<S>;
    /// `a · b + c`.
    fn mul_add<S: Lanes>(
        simd: S,
        a: Self::Vector<S>,
        b: Self::Vector<S>,
        c: Self::Vector<S>,
    ) -> Self::Vector<S>;
    fn ln<S: Lanes>(simd: S, a: Self::Vector<S>) -> Self::Vector<S>;
    fn sum<S: Lanes>(simd: S, a: Self::Vector<S>) -> f64;
    fn largest<S: Lanes>(simd: S, a: Self::Vector<S>) -> f64;
}

macro_rules! real {
    ($real:ty, $tiny:expr, $ln:path, $vector:ident, $splat:ident, $mul_add:ident,
     [$($binary:ident = $binary_op:ident),*], [$($reduce:ident = $reduce_op:ident),*]) => {
        impl Real for $real {
            type Vector<S: Lanes> = S::$vector;

            const EPSILON: f64 = <$real>::EPSILON as f64;
            const TINY: f64 = $tiny;

            #[inline(always)]
            fn of(value: f64) -> Self {
                value as $real
            }

            fn multiply(out: MatMut<'_, Self>, left: MatRef<'_, Self>, right: MatRef<'_, Self>) {
                rankwise_linalg::multiply(out, Accum::Replace, left, right, 1.0);
            }

            #[inline(always)]
            fn splat<S: Lanes>(simd: S, value: Self) -> S::$vector {
                simd.$splat(value)
            }

            #[inline(always)]
            fn mul_add<S: Lanes>(simd: S, a: S::$vector, b: S::$vector, c: S::$vector) -> S::$vector {
                simd.$mul_add(a, b, c)
            }

            #[inline(always)]
            fn ln<S: Lanes>(simd: S, a: S::$vector) -> S::$vector {
                $ln(simd, a)
            }

            $(#[inline(always)]
            fn $binary<S: Lanes>(simd: S, a: S::$vector, b: S::$vector) -> S::$vector {
                simd.$binary_op(a, b)
            })*

            $(#[inline(always)]
            fn $reduce<S: Lanes>(simd: S, a: S::$vector) -> f64 {
                simd.$reduce_op(a).into()
            })*
        }
    };
}

real!(
    f32,
    1e-14,
    Lanes::ln,
    f32s,
    splat_f32s,
    mul_add_e_f32s,
    [
        plus = add_f32s,
        minus = sub_f32s,
        times = mul_f32s,
        over = div_f32s,
        max = max_f32s,
        min = min_f32s
    ],
    [sum = reduce_sum_f32s, largest = reduce_max_f32s]
);
real!(
    f64,
    1e-100,
    ln_by_lane,
    f64s,
    splat_f64s,
    mul_add_e_f64s,
    [
        plus = add_f64s,
        minus = sub_f64s,
        times = mul_f64s,
        over = div_f64s,
        max = max_f64s,
        min = min_f64s
    ],
    [sum = reduce_sum_f64s, largest = reduce_max_f64s]
);

#[inline(always)]
fn ln_by_lane<S: Lanes>(_: S, values: S::f64s) -> S::f64s {
    let mut values = [values];
    cast_slice_mut::<_, f64>(&mut values).iter_mut().for_each(|value| *value = value.ln());
    values[0]
}

/// The length of whole cache lines that hold `length` numbers.
pub(super) fn padded<T>(length: usize) -> usize {
    length.next_multiple_of(BATCH * size_of::<f32>() / size_of::<T>())
}

/// One row of a table whose stride is [`padded`].
#[inline(always)]
pub(super) fn vectors<T: Real, V: Pod>(table: &Rows<T>, row: usize) -> &[V] {
    cast_slice(table.row(row))
}

#[inline(always)]
pub(super) fn dot<T: Real, S: Lanes>(simd: S, a: &[T::Vector<S>], b: &[T::Vector<S>]) -> f64 {
    let mut sums = [T::splat(simd, T::of(0.0)); 4];
    let ((a, a_rest), (b, b_rest)) = (a.as_chunks::<4>(), b.as_chunks::<4>());
    for (a, b) in a.iter().zip(b) {
        for i in 0..4 {
            sums[i] = T::mul_add(simd, a[i], b[i], sums[i]);
        }
    }
    for (&a, &b) in a_rest.iter().zip(b_rest) {
        sums[0] = T::mul_add(simd, a, b, sums[0]);
    }
    let [a, b, c, d] = sums;
    T::sum(simd, T::plus(simd, T::plus(simd, a, b), T::plus(simd, c, d)))
}

/// `sums += factor · terms`.
#[inline(always)]
pub(super) fn add_multiple<T: Real, S: Lanes>(
    simd: S,
    sums: &mut [T::Vector<S>],
    factor: f64,
    terms: &[T::Vector<S>],
) {
    let factor = T::splat(simd, T::of(factor));
    for (sum, &term) in sums.iter_mut().zip(terms) {
        *sum = T::mul_add(simd, factor, term, *sum);
    }
}

pub(super) fn zeros<T: Real>(rows: usize, columns: usize) -> Mat<T> {
    Mat::full(rows, columns, T::of(0.0))
}

pub(super) fn convert<From: Real, To: Real>(matrix: &Mat<From>) -> Mat<To> {
    let mut out = zeros(matrix.nrows(), matrix.ncols());
    for column in 0..matrix.ncols() {
        let pairs = out.col_as_slice_mut(column).iter_mut().zip(matrix.col_as_slice(column));
        pairs.for_each(|(to, &from)| *to = To::of(from.into()));
    }
    out
}

/// One column of a matrix that this module allocated.
#[inline(always)]
pub(super) fn column<T>(matrix: MatRef<'_, T>, a: usize) -> &[T] {
    matrix.col(a).try_as_col_major().expect("contiguous columns").as_slice()
}

#[inline(always)]
pub(super) fn column_mut<T>(matrix: MatMut<'_, T>, a: usize) -> &mut [T] {
    matrix.col_mut(a).try_as_col_major_mut().expect("contiguous columns").as_slice_mut()
}

/// Makes `rows` a copy of `matrix` whose rows are whole vectors. The padding is left as it was.
pub(super) fn load_rows<T: Real>(rows: &mut Rows<T>, matrix: MatRef<'_, T>) {
    const BLOCK: usize = 64;
    let stride = padded::<T>(matrix.ncols());
    rows.reshape(matrix.nrows(), stride);
    for (block, to) in rows.flat_mut::<T>().chunks_mut(BLOCK * stride).enumerate() {
        for a in 0..matrix.ncols() {
            let from = &column(matrix, a)[block * BLOCK..];
            to[a..].iter_mut().step_by(stride).zip(from).for_each(|(to, from)| *to = *from);
        }
    }
}

/// The reverse of [`load_rows`].
pub(super) fn store_rows<T: Real>(rows: &[T], stride: usize, mut out: MatMut<'_, T>) {
    for a in 0..out.ncols() {
        let from = rows[a..].iter().step_by(stride);
        column_mut(out.as_mut(), a).iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    }
}

/// A copy whose rows are whole vectors, padded with zeros.
pub(super) fn by_rows<T: Real>(matrix: MatRef<'_, T>) -> Rows<T> {
    let mut rows = Rows::zeros(0, 0);
    load_rows(&mut rows, matrix);
    rows
}

/// As [`by_rows`] for the transpose.
pub(super) fn by_columns<T: Real>(matrix: &Mat<T>) -> Rows<T> {
    let mut rows = Rows::zeros(matrix.ncols(), padded::<T>(matrix.nrows()));
    for a in 0..matrix.ncols() {
        rows.row_mut(a)[..matrix.nrows()].copy_from_slice(matrix.col_as_slice(a));
    }
    rows
}

/// `factorᵀ · factor`. Short runs are summed in `T` and their sums in `f64`, so that rounding does
/// not grow with the length.
pub(super) fn gram<T: Real>(factor: &Mat<T>) -> Mat<f64> {
    fn of_rows<T: Real>(rows: MatRef<'_, T>) -> Mat<f64> {
        let (length, k) = rows.shape();
        if length > 1024 {
            let (top, bottom) = rows.split_at_row((length / 2).next_multiple_of(BATCH));
            let (top, bottom) = rayon::join(|| of_rows(top), || of_rows(bottom));
            return top + bottom;
        }
        let mut gram = zeros::<T>(k, k);
        T::multiply(gram.as_mut(), rows.transpose(), rows);
        convert(&gram)
    }
    of_rows(factor.as_ref())
}
