use proptest::prelude::*;
use rand::RngExt;
use rankwise_core::{Csr, stream};
use rankwise_linalg::{
    Accum, Mat, MatRef, Operator, SparseOperator, add_multiple, dot, gram, khatri_rao, kronecker,
    mat, multiply, product,
};
use rankwise_testkit::with_threads;

use crate::{random, seeded};

fn plain(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let entry = |i, j| (0..left.ncols()).map(|l| left[(i, l)] * right[(l, j)]).sum::<f64>();
    Mat::from_fn(left.nrows(), right.ncols(), entry)
}

/// Checks `work` against `expected`, and that threads change no bit.
#[track_caller]
fn assert_gives(expected: &Mat<f64>, work: impl Fn() -> Mat<f64> + Sync) {
    let [one, three] = [1, 3].map(|threads| with_threads(threads, &work));
    assert!((&one - expected).norm_max() <= 1e-12 * expected.norm_max().max(1.0));
    assert!(one == three);
}

#[test]
fn every_way_of_cutting_a_product_gives_the_plain_sums() {
    let general = [(3, 0, 2), (5, 4, 3), (3001, 40, 30), (30, 3001, 40), (30, 40, 3001)];
    let thin = (1..=9).flat_map(|width| [(2503, 67, width), (67, 2503, width)]);
    let narrow = [(96, 96, 9), (2503, 101, 20), (101, 2503, 32)];
    for (m, inner, n) in general.into_iter().chain(thin).chain(narrow) {
        let (left, right) = (random(m, inner, 1), random(inner, n, 2));
        let (expected, by_rows) =
            (plain(left.as_ref(), right.as_ref()), left.transpose().to_owned());
        for left in [left.as_ref(), by_rows.transpose()] {
            assert_gives(&expected, || product(left, right.as_ref()));
            assert_gives(&(&expected * 0.25), || {
                let mut out = expected.clone();
                multiply(out.as_mut(), Accum::Add, left, right.as_ref(), -0.75);
                out
            });
            let normal = plain(left.transpose(), expected.as_ref()) * 2.0;
            assert_gives(&normal, || left.apply_normal(right.as_ref(), 2.0));
        }
    }
}

#[test]
fn gram_matrices_are_whole_and_symmetric() {
    for (rows, columns) in [(0, 3), (7, 5), (4001, 37), (90, 301)] {
        let matrix = random(rows, columns, 3);
        assert_gives(&plain(matrix.transpose(), matrix.as_ref()), || gram(matrix.as_ref()));
    }
}

#[test]
fn single_precision_products_match_double_to_its_digits() {
    let (left, right) = (random(300, 200, 1), random(200, 50, 2));
    let single = |m: &Mat<f64>| Mat::from_fn(m.nrows(), m.ncols(), |i, j| m[(i, j)] as f32);
    let mut out = Mat::zeros(300, 50);
    multiply(out.as_mut(), Accum::Replace, single(&left).as_ref(), single(&right).as_ref(), 1.0);
    assert!((out - single(&plain(left.as_ref(), right.as_ref()))).norm_max() < 1e-5);
}

fn check_sparse(rows: usize, columns: usize, density: f64, width: usize, seed: u64) {
    let mut draw = stream(seed, 1);
    let mut dense = random(rows, columns, seed);
    let entries = dense.col_iter_mut().flat_map(|column| column.iter_mut());
    entries.for_each(|entry| *entry *= f64::from(draw.random_bool(density)));
    let stored = |i| (0..).zip(dense.row(i).iter().copied()).filter(|&(_, value)| value != 0.0);
    let sparse = Csr::from_rows(columns, (0..rows).map(stored)).unwrap();
    let operator = SparseOperator::new(&sparse);
    let block = random(columns, width, seed + 1);
    let image = plain(dense.as_ref(), block.as_ref());
    let back = plain(dense.transpose(), image.as_ref());
    assert_gives(&image, || operator.apply(block.as_ref()));
    assert_gives(&back, || operator.apply_transpose(image.as_ref()));
    assert_gives(&(&back * 0.5), || operator.apply_normal(block.as_ref(), 0.5));
}

#[test]
fn sparse_products_shared_among_threads_equal_dense_ones() {
    check_sparse(2500, 300, 0.2, 11, 1);
    check_sparse(200, 2500, 0.2, 4, 2);
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn small_sparse_products_equal_dense_ones(
        rows in 0..20usize, columns in 0..20usize, density in 0.0..1.0, width in 0..20usize,
        seed in 0..1000u64,
    ) {
        check_sparse(rows, columns, density, width, seed);
    }
}

#[test]
fn kronecker_and_khatri_rao_products_meet_their_definitions() {
    let (a, b) = (mat![[1.0, 2.0], [3.0, 4.0]], mat![[0.0, 5.0], [6.0, 7.0]]);
    let blocks =
        mat![[0., 5., 0., 10.], [6., 7., 12., 14.], [0., 15., 0., 20.], [18., 21., 24., 28.]];
    assert_eq!(kronecker(a.as_ref(), b.as_ref()).unwrap(), blocks);
    let columns = mat![[0., 10.], [6., 14.], [0., 20.], [18., 28.]];
    assert_eq!(khatri_rao(a.as_ref(), b.as_ref()).unwrap(), columns);

    let long = MatRef::from_repeated_ref(&1.0, 1 << 30, 1);
    let errors = [khatri_rao(a.as_ref(), long), kronecker(long, long)];
    insta::assert_snapshot!(errors.map(|error| error.unwrap_err().to_string()).join("\n"));
}

#[test]
fn slices_multiply_over_the_shorter_length() {
    let counting = Vec::from_iter((1..=200).map(f64::from));
    for n in 0..200 {
        let squares = (n * (n + 1) * (2 * n + 1) / 6) as f64;
        assert_eq!([dot(&counting[..n], &counting), dot(&counting, &counting[..n])], [squares; 2]);
        let mut sums = counting.clone();
        add_multiple(&mut sums, -1.0, &counting[..n]);
        assert_eq!(sums, [&vec![0.0; n], &counting[n..]].concat());
    }
}

#[test]
fn a_staircase_gives_the_whole_product() {
    let (full, right) = (random(200, 150, 1), random(150, 70, 2));
    let shapes: [fn(usize, usize) -> bool; 4] =
        [|i, j| i <= j, |i, j| j <= i, |i, j| i.abs_diff(j) < 9, |_, _| false];
    for is_filled in shapes {
        let left = Mat::from_fn(200, 150, |i, j| full[(i, j)] * f64::from(is_filled(i, j)));
        let (steps, mut out) = (rankwise_linalg::Staircase::new(left.as_ref()), random(200, 70, 3));
        steps.multiply_serial(out.as_mut(), right.as_ref());
        assert!((&out - &left * &right).norm_max() < 1e-13);
        assert_eq!(steps.product(right.as_ref()), out);
    }
}
