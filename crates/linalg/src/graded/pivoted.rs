//! QR with column pivoting, which stops at the numerical rank.

use faer::{Mat, MatMut};

use crate::householder::{PANEL, Reflectors, reflector};
use crate::simd::{Isa, Kernel, Lanes, Simd};

/// Columns below this fraction of the longest are taken for zero.
const FLOOR: f64 = f64::EPSILON / 256.0;

/// Householder QR that takes the longest column next, until those left are below the floor. It leaves
/// R in `work`, and gives the reflectors, the order of the columns and the rank.
pub(super) fn pivoted_qr(mut work: MatMut<'_, f64>) -> (Vec<Reflectors>, Vec<usize>, usize) {
    let (rows, columns) = work.shape();
    let mut order = Vec::from_iter(0..columns);
    let mut squares =
        Vec::from_iter(work.as_ref().col_iter().map(|x| x.iter().map(|x| x * x).sum::<f64>()));
    let floor = squares.iter().fold(0.0, |most: f64, &x| most.max(x)) * FLOOR * FLOOR;
    let (mut vectors, mut taus) = (Mat::zeros(rows, 0), Vec::new());
    vectors.reserve(rows, rows.min(columns));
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
