use proptest::prelude::*;
use rankwise_linalg::{Mat, khatri_rao, mat};
use rankwise_tensor::{CpModel, Dense};
use rankwise_testkit::with_threads;

use crate::{distance, factors, noise, outer_sum, seeded};

#[test]
fn unfoldings_and_products_of_a_counting_tensor() {
    let counts = Vec::from_iter((0..12).map(f64::from));
    let tensor = Dense::new(&[2, 3, 2], &counts).unwrap();
    assert_eq!(
        tensor.unfold(1).unwrap(),
        mat![[0., 1., 6., 7.], [2., 3., 8., 9.], [4., 5., 10., 11.]]
    );
    let sums = tensor.mode_product(1, mat![[1.0, 1.0, 1.0]].as_ref()).unwrap();
    assert_eq!((sums.shape(), sums.values()), (&[2, 1, 2][..], &[6.0, 9.0, 24.0, 27.0][..]));
    let fortran = Dense::from_column_major(&[2, 3, 2], &counts).unwrap();
    assert_eq!(
        [[1, 0, 0], [0, 1, 0], [0, 0, 1], [2, 0, 0]].map(|i| fortran.get(&i)),
        [Some(1.0), Some(2.0), Some(6.0), None]
    );
}

fn check_products(shape: &[usize], k: usize, seed: u64) {
    let (tensor, factors) = (noise(shape, seed), factors(shape, k, -1.0, seed));
    let core = tensor.multilinear(&Vec::from_iter(factors.iter().map(Mat::as_ref))).unwrap();
    for mode in 0..shape.len() {
        let others = factors.iter().enumerate().filter(|&(other, _)| other != mode);
        let product = others.fold(Mat::ones(1, k), |all, (_, next)| {
            khatri_rao(all.as_ref(), next.as_ref()).unwrap()
        });
        let expected = tensor.unfold(mode).unwrap() * product;
        let [one, three] =
            [1, 3].map(|threads| with_threads(threads, || tensor.mttkrp(&factors, mode).unwrap()));
        assert!((&one - &expected).norm_max() < 1e-11 && one == three);
        let diagonal = factors[mode].transpose() * expected;
        assert!(
            (0..k).all(
                |r| (core.get(&vec![r; shape.len()]).unwrap() - diagonal[(r, r)]).abs() < 1e-10
            )
        );
    }
    assert!(
        distance(&outer_sum(&factors), &CpModel::new(factors).unwrap().to_dense().unwrap()) < 1e-14
    );
}

#[test]
fn products_taken_in_tiles_meet_their_definitions() {
    check_products(&[70, 71, 75], 3, 1);
    check_products(&[75, 71, 70], 9, 2);
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn products_of_any_order_meet_their_definitions(
        shape in prop::collection::vec(1..7usize, 1..6), k in 1..5usize, seed in 0..1000u64,
    ) {
        check_products(&shape, k, seed);
    }
}

#[test]
fn errors() {
    let (tensor, matrix) = (noise(&[2, 3, 4], 1), Mat::ones(2, 2));
    let errors = [
        Dense::new(&[2, 2], vec![1.0]).unwrap_err(),
        Dense::new(&[2, 0], vec![]).unwrap_err(),
        Dense::new(&[], vec![1.0]).unwrap_err(),
        tensor.unfold(3).unwrap_err(),
        tensor.mode_product(1, matrix.as_ref()).unwrap_err(),
        tensor.multilinear(&[matrix.as_ref()]).unwrap_err(),
        tensor.mttkrp(&[matrix.clone(), matrix.clone(), matrix], 0).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
