//! LU and QR give their matrix back.

use rankwise_linalg::{Lu, Mat, Qr, mat, product};

use crate::random;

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
