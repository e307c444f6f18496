//! LU, QR and the graded SVD give their matrix back.

use rankwise_linalg::{GradedSvd, Lu, Mat, Qr, Svd, mat, product};

use crate::{planted, random};

#[test]
fn lu_solves_and_inverts() {
    for n in [0, 1, 7, 150] {
        let a = random(n, n, 1);
        let inverse = Lu::new(a.as_ref()).unwrap().inverse();
        assert!(
            (product(a.as_ref(), inverse.as_ref()) - Mat::<f64>::identity(n, n)).norm_max() < 1e-10
        );
    }
    assert!(Lu::new(mat![[1.0, 2.0], [2.0, 4.0]].as_ref()).is_err());
}

#[test]
fn qr_keeps_every_digit_of_nearly_equal_columns() {
    for (rows, columns) in [(0, 3), (3, 0), (1, 1), (5, 9), (70, 70), (5000, 45)] {
        let noise = random(rows, columns, 2);
        let a = Mat::from_fn(rows, columns, |i, j| noise[(i, 0)] + 1e-12 * noise[(i, j)]);
        let qr = Qr::new(a.as_ref());
        let (q, count) = (qr.thin_q(), rows.min(columns));
        assert!((product(q.as_ref(), qr.r()) - &a).norm_max() < 1e-13);
        let overlap = product(q.transpose(), q.as_ref());
        assert!((overlap - Mat::<f64>::identity(count, count)).norm_max() < 1e-13);
    }
}

#[test]
fn the_full_q_adds_the_orthogonal_complement() {
    let a = random(9, 4, 5);
    let q = Qr::new(a.as_ref()).full_q();
    assert!((q.transpose() * &q - Mat::<f64>::identity(9, 9)).norm_max() < 1e-14);
    assert!((q.get(.., 4..).transpose() * a).norm_max() < 1e-14);
}

#[test]
fn the_graded_svd_finds_planted_values_and_their_vectors() {
    let spectrum = [3.0, 3.0, 3.0, 1.0, 0.5, 0.5];
    for (shape, rank) in [((0, 4), 0), ((3, 3), 0), ((1, 1), 1), ((6, 50), 6), ((70, 40), 6)] {
        let a = planted(shape, &spectrum[..rank], 3);
        let Svd { mut u, s, v } = GradedSvd::new(a.as_ref()).unwrap().leading(rank);
        assert!(s.iter().zip(spectrum).all(|(found, value)| (found - value).abs() < 1e-13));
        rankwise_linalg::scale_columns(&mut u, s);
        assert!((u * v.transpose() - a).norm_max() < 1e-13);
    }
}

#[test]
fn the_graded_svd_keeps_the_digits_of_small_values() {
    // The rows of an orthogonal matrix, scaled in no order.
    let (q, size) = (planted((17, 17), &[1.0; 17], 4), |i: usize| 0.1f64.powi(i as i32));
    let a = Mat::from_fn(17, 17, |i, j| q[(i, j)] * size(5 * i % 17));
    let found = GradedSvd::new(a.as_ref()).unwrap();
    assert!((0..17).all(|i| (found.values()[i] / size(i) - 1.0).abs() < 1e-13));
}
