//! The SVD of a matrix whose small singular values matter.

use faer::{Mat, MatMut, MatRef};
use rankwise_core::Result;

use crate::householder::{PANEL, Reflectors, reflector};
use crate::scale::unit_scale_of;
use crate::simd::{Isa, Kernel, Lanes, Simd};
use crate::{Qr, Svd, product, svd};

/// Singular values below this fraction of the largest are taken for zero.
const FLOOR: f64 = f64::EPSILON / 256.0;

/// One ordinary SVD gives eleven digits of the values down to this fraction of its largest.
const LAYER: f64 = 1e-5;

/// The singular triplets of a matrix down to about 10⁻¹⁸ of the largest value. Where the small values
/// come from small rows and columns, each has nearly all its digits; [`svd`] promises only errors that
/// are small beside the largest. It costs O(ndr) for r triplets.
pub fn graded_svd(matrix: MatRef<'_, f64>) -> Result<Svd> {
    let (rows, columns) = matrix.shape();
    let scale = unit_scale_of(matrix)?.unwrap_or(1.0);
    // With its rows in falling order, pivoted QR errs little in each row (Cox and Higham, 1998).
    let mut sizes = vec![0.0f64; rows];
    for column in matrix.col_iter() {
        sizes.iter_mut().zip(column.iter()).for_each(|(size, x)| *size = size.max(x.abs()));
    }
    let mut row_order = Vec::from_iter(0..rows);
    row_order.sort_by(|&i, &j| sizes[j].total_cmp(&sizes[i]));
    let mut work = Mat::from_fn(rows, columns, |i, j| matrix[(row_order[i], j)] * scale);
    let (blocks, column_order, rank) = pivoted_qr(work.as_mut());
    let second = Qr::new(work.subrows(0, rank).transpose());
    let core = layered_svd(second.r().transpose())?;
    let unsorted = |q: Mat<f64>, vectors: &Mat<f64>, order: &[usize]| {
        let mut places = Vec::from_iter(0..order.len());
        places.sort_unstable_by_key(|&place| order[place]);
        let sorted = product(q.as_ref(), vectors.as_ref());
        Mat::from_fn(order.len(), rank, |i, j| sorted[(places[i], j)])
    };
    let u = unsorted(Reflectors::form(&blocks, rows, rank), &core.u, &row_order);
    let v = unsorted(second.thin_q(), &core.v, &column_order);
    Ok(Svd { u, s: core.s.iter().map(|value| value / scale).collect(), v }.with_fixed_signs())
}

/// The SVD of a square matrix, in which the part that belongs to small values is decomposed again.
fn layered_svd(matrix: MatRef<'_, f64>) -> Result<Svd> {
    let mut whole = svd(matrix)?;
    let sure = whole.s.partition_point(|&value| value >= LAYER * whole.s[0]);
    if sure < whole.s.len() {
        let (mut u, mut v) = (whole.u.get_mut(.., sure..), whole.v.get_mut(.., sure..));
        let rest = product(u.as_ref().transpose(), product(matrix, v.as_ref()).as_ref());
        let rest = layered_svd(rest.as_ref())?;
        u.copy_from(product(u.as_ref(), rest.u.as_ref()));
        v.copy_from(product(v.as_ref(), rest.v.as_ref()));
        let ceiling = whole.s[sure - 1];
        whole.s.splice(sure.., rest.s.into_iter().map(|value| value.min(ceiling)));
    }
    Ok(whole)
}

/// Householder QR that takes the longest column next, until those left are below the floor. It leaves
/// R in `work`, and gives the reflectors, the order of the columns and the rank.
fn pivoted_qr(mut work: MatMut<'_, f64>) -> (Vec<Reflectors>, Vec<usize>, usize) {
    let (rows, columns) = work.shape();
    let mut order = Vec::from_iter(0..columns);
    let mut squares = Vec::from_iter(work.as_ref().col_iter().map(|x| x.squared_norm_l2()));
    let floor = squares.iter().fold(0.0, |most: f64, &x| most.max(x)) * FLOOR * FLOOR;
    let (mut vectors, mut taus) = (Mat::zeros(rows, 0), Vec::new());
    for k in 0..rows.min(columns) {
        let pivot =
            (k..columns).fold(k, |best, j| if squares[j] > squares[best] { j } else { best });
        if squares[pivot] <= floor {
            break;
        }
        faer::perm::swap_cols_idx(work.as_mut(), k, pivot);
        order.swap(k, pivot);
        let (mut column, rest) = work.as_mut().get_mut(k.., k..).split_at_col_mut(1);
        let (tau, beta) = reflector(column.as_mut().col_mut(0));
        vectors.resize_with(rows, k + 1, |i, _| if i < k { 0.0 } else { column[(i - k, 0)] });
        taus.push(tau);
        let v = vectors.col_as_slice(k);
        Isa::best().run(Eliminate { v: &v[k..], tau, rest, squares: &mut squares[k + 1..] });
        column.fill(0.0);
        column[(0, 0)] = beta;
    }
    let block = |k: usize| {
        let taus = &taus[k..taus.len().min(k + PANEL)];
        Reflectors::gather(vectors.get(k.., k..k + taus.len()), taus)
    };
    ((0..taus.len()).step_by(PANEL).map(block).collect(), order, taus.len())
}

/// Reflects each column, and measures what is left below its first row while it is in cache.
struct Eliminate<'a> {
    v: &'a [f64],
    tau: f64,
    rest: MatMut<'a, f64>,
    squares: &'a mut [f64],
}

impl Kernel for Eliminate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let (v, v_tail) = S::as_simd_f64s(&self.v[1..]);
        for (column, square) in self.rest.col_iter_mut().zip(self.squares) {
            let column = column.try_as_col_major_mut().expect("columns are contiguous");
            let (head, below) = column.as_slice_mut().split_at_mut(1);
            let (x, x_tail) = S::as_mut_simd_f64s(below);
            let weight = -self.tau * (head[0] + dot(simd, (v, v_tail), (x, x_tail)));
            head[0] += weight;
            for (x, &v) in x.iter_mut().zip(v) {
                *x = simd.mul_add_e_f64s(simd.splat_f64s(weight), v, *x);
            }
            x_tail.iter_mut().zip(v_tail).for_each(|(x, v)| *x += weight * v);
            *square = dot(simd, (x, x_tail), (x, x_tail));
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(simd: S, x: (&[S::f64s], &[f64]), y: (&[S::f64s], &[f64])) -> f64 {
    let mut sums = [simd.splat_f64s(0.0); 2];
    for (&x, &y) in x.0.iter().zip(y.0) {
        sums = [sums[1], simd.mul_add_e_f64s(x, y, sums[0])];
    }
    let tail: f64 = x.1.iter().zip(y.1).map(|(x, y)| x * y).sum();
    simd.reduce_sum_f64s(simd.add_f64s(sums[0], sums[1])) + tail
}
