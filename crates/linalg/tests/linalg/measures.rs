//! Norms, rank, inverses, angles, discs and whitening.

use proptest::prelude::*;
use rankwise_core::Csr;
use rankwise_linalg::{
    Disc, GeneralEigen, Mat, Matrix, Norm, Whitening, condition_number, general_eigen,
    gershgorin_discs, gram, mat, numerical_rank, positive_inverse, principal_angles,
    pseudo_inverse, row_length, symmetric_eigen,
};

use crate::{planted, random, seeded};

#[test]
fn norms_meet_their_closed_forms_at_any_scale() {
    let root = 5f64.sqrt();
    let norms = [
        (Norm::Frobenius, 50f64.sqrt()),
        (Norm::Operator, 3.0 * root),
        (Norm::Nuclear, 4.0 * root),
        (Norm::One, 7.0),
        (Norm::Infinity, 9.0),
        (Norm::Max, 5.0),
    ];
    for scale in [0.0, 1e-200, 1.0, 1e200] {
        let dense = mat![[3.0, 0.0], [-4.0, -5.0]] * scale;
        let rows = [vec![(0, 3.0 * scale)], vec![(0, -4.0 * scale), (1, -5.0 * scale)]];
        let sparse = Csr::from_rows(2, rows).unwrap();
        for (norm, expected) in norms {
            let close = |value: f64| (value - expected * scale).abs() <= 1e-14 * scale;
            assert!(close(norm.of(&dense).unwrap()), "{norm:?}");
            assert!(norm == Norm::Nuclear || close(norm.of(&sparse).unwrap()), "{norm:?}");
        }
    }
}

#[test]
fn a_strided_row_has_its_length_at_any_scale() {
    for scale in [0.0, 1e-300, 1.0, 1e300] {
        let matrix = mat![[3.0, -4.0], [1.0, 1.0]] * scale;
        assert!((row_length(matrix.row(0)) - 5.0 * scale).abs() <= 1e-15 * scale);
    }
}

#[test]
fn the_first_non_finite_entry_is_first_by_rows_in_any_layout() {
    let mut dense = random(300, 400, 0);
    assert_eq!(Matrix::from(&dense).first_non_finite(), None);
    (dense[(299, 0)], dense[(7, 399)]) = (f64::NEG_INFINITY, f64::INFINITY);
    assert_eq!(Matrix::from(&dense).first_non_finite(), Some((7, 399, f64::INFINITY)));
    let transposed = Matrix::from(dense.transpose()).first_non_finite();
    assert_eq!(transposed, Some((0, 299, f64::NEG_INFINITY)));
    let missing = mat![[1.0, f64::NAN]];
    assert!(matches!(Matrix::from(&missing).first_non_finite(), Some((0, 1, _))));
}

#[test]
fn hilbert_matrices_have_their_published_condition_and_inverse() {
    let hilbert = |n| Mat::from_fn(n, n, |i, j| 1.0 / (i + j + 1) as f64);
    assert!((condition_number(hilbert(4).as_ref()).unwrap() - 15513.7387).abs() < 1e-3);
    let inverse = mat![[9.0, -36.0, 30.0], [-36.0, 192.0, -180.0], [30.0, -180.0, 180.0]];
    assert!((pseudo_inverse(hilbert(3).as_ref()).unwrap() - inverse).norm_max() < 1e-10);
    assert_eq!(condition_number(Mat::zeros(2, 3).as_ref()), Ok(f64::INFINITY));
}

#[test]
fn planted_angles_are_found_however_small() {
    let angles = [0.0, 1e-12, 0.3, std::f64::consts::FRAC_PI_2 - 1e-12];
    let a = Mat::<f64>::identity(9, 5) * random(5, 5, 1);
    let turned = Mat::from_fn(9, 4, |i, j| match i {
        _ if i == j => angles[j].cos(),
        _ if i == j + 5 => angles[j].sin(),
        _ => 0.0,
    });
    // Seven columns that span four dimensions.
    let b = turned * random(4, 7, 2);
    for found in
        [principal_angles(a.as_ref(), b.as_ref()), principal_angles(b.as_ref(), a.as_ref())]
    {
        let found = found.unwrap();
        assert_eq!(found.len(), 4);
        assert!(found.iter().zip(angles).all(|(x, y)| (x - y).abs() < 2e-14), "{found:?}");
    }
}

#[test]
fn discs_are_read_off_the_rows() {
    let discs = gershgorin_discs(&mat![[10.0, -1.0, 0.5], [0.0, 2.0, -1.0], [3.0, 0.0, -1.0]]);
    let expected =
        [(10.0, 1.5), (2.0, 1.0), (-1.0, 3.0)].map(|(centre, radius)| Disc { centre, radius });
    assert_eq!(discs.unwrap(), expected);
    assert!(expected[1].meets(expected[2]) && !expected[0].meets(expected[1]));
}

proptest! {
    #![proptest_config(seeded(40))]

    #[test]
    fn the_pseudo_inverse_meets_the_penrose_conditions(
        rows in 1..25usize, columns in 1..25usize, rank in 0..25usize, seed in 0..1000u64,
    ) {
        let rank = rank.min(rows).min(columns);
        let a = planted((rows, columns), &Vec::from_iter((1..=rank).map(|i| 1.0 / i as f64)), seed);
        let x = pseudo_inverse(a.as_ref()).unwrap();
        prop_assert_eq!(numerical_rank(a.as_ref()), Ok(rank));
        let (ax, xa) = (&a * &x, &x * &a);
        for error in [&ax * &a - &a, &xa * &x - &x, &ax - ax.transpose(), &xa - xa.transpose()] {
            prop_assert!(error.norm_max() < 1e-11);
        }
    }

    #[test]
    fn whitened_rows_are_uncorrelated_and_come_back(columns in 1..12usize, seed in 0..1000u64) {
        let rows = random(40, columns, seed);
        let pairs = symmetric_eigen(gram(rows.as_ref()).as_ref()).unwrap();
        let Whitening { forward, backward } = Whitening::new(pairs).unwrap();
        let white = &rows * forward;
        let identity = Mat::<f64>::identity(columns, columns);
        prop_assert!((gram(white.as_ref()) - identity).norm_max() < 1e-12);
        prop_assert!((white * backward.transpose() - rows).norm_max() < 1e-12);
    }
}

#[test]
fn errors() {
    let (square, wide) = (mat![[1.0, 1.0], [1.0, 1.0]], mat![[1.0, f64::NAN]]);
    let errors = [
        Norm::Frobenius.of(&wide).unwrap_err(),
        Norm::Nuclear.of(&Csr::from_rows(1, [[(0, 1.0)]]).unwrap()).unwrap_err(),
        pseudo_inverse(wide.as_ref()).unwrap_err(),
        gershgorin_discs(&wide).unwrap_err(),
        principal_angles(square.as_ref(), wide.as_ref()).unwrap_err(),
        Whitening::new(symmetric_eigen(square.as_ref()).unwrap()).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}

#[test]
fn a_rotation_has_complex_values_and_a_positive_matrix_an_inverse() {
    let matrix = mat![[1.0, -2.0, 0.0], [2.0, 1.0, 0.0], [1.0, 0.0, 3.0]];
    let GeneralEigen { values, vectors } = general_eigen(matrix.as_ref()).unwrap();
    let pair = values.iter().position(|value| value[1] != 0.0).unwrap();
    assert!((values[pair][0] - 1.0).abs() < 1e-14 && (values[pair][1].abs() - 2.0).abs() < 1e-14);
    let mut blocks = Mat::from_fn(3, 3, |i, j| if i == j { values[i][0] } else { 0.0 });
    (blocks[(pair, pair + 1)], blocks[(pair + 1, pair)]) = (values[pair][1], -values[pair][1]);
    assert!((&matrix * &vectors - &vectors * blocks).norm_max() < 1e-14);

    let inverse = positive_inverse(mat![[2.0, 1.0], [1.0, 1.0]].as_ref()).unwrap();
    assert!((inverse - mat![[1.0, -1.0], [-1.0, 2.0]]).norm_max() < 1e-14);
    assert_eq!(positive_inverse(mat![[1.0, 2.0], [2.0, 1.0]].as_ref()), None);
}

#[test]
fn a_large_matrix_has_the_inverse_and_condition_of_its_spectrum() {
    let n = 450;
    let spectrum = Vec::from_iter((0..n).map(|i| 1e3 / (1.0 + i as f64)));
    let factor = planted((n, n), &spectrum, 1);
    assert!((condition_number(factor.as_ref()).unwrap() / n as f64 - 1.0).abs() < 1e-8);
    let mut square = gram(factor.as_ref());
    let lower = Mat::from_fn(n, n, |i, j| if j <= i { square[(i, j)] } else { f64::NAN });
    let inverse = positive_inverse(lower.as_ref()).unwrap();
    assert!((inverse * &square - Mat::<f64>::identity(n, n)).norm_max() < 1e-10);
    square[(n - 1, n - 1)] = 0.0;
    assert_eq!(positive_inverse(square.as_ref()), None);
}
