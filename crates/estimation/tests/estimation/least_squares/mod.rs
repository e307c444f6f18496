//! Least squares against closed forms, exact planted answers and the singular value decomposition.

mod accuracy;
mod contract;
mod routes;
mod statistics;

use rand::RngExt;
use rand_distr::StandardNormal;
use rankwise_core::{Csr, stream};
use rankwise_linalg::{Mat, MatRef, product, pseudo_inverse};

fn normal(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut random = stream(seed, 0);
    Mat::from_fn(rows, columns, |_, _| random.sample(StandardNormal))
}

fn column(values: impl IntoIterator<Item = f64>) -> Mat<f64> {
    let values = Vec::from_iter(values);
    Mat::from_fn(values.len(), 1, |row, _| values[row])
}

fn sparse(x: &Mat<f64>) -> Csr {
    let rows =
        x.row_iter().map(|row| (0..).zip(row.iter().copied()).filter(|entry| entry.1 != 0.0));
    Csr::from_rows(x.ncols(), rows).unwrap()
}

/// The least-norm answer with an intercept, from the pseudo-inverse of the weighted rows and the penalty's rows.
fn by_svd(x: &Mat<f64>, y: &Mat<f64>, weights: &[f64], penalty: f64) -> Mat<f64> {
    let (n, d) = x.shape();
    let rows = if penalty > 0.0 { n + d } else { n };
    let design = Mat::from_fn(rows, d + 1, |i, j| match weights.get(i) {
        Some(weight) => weight.sqrt() * if j == 0 { 1.0 } else { x[(i, j - 1)] },
        None => penalty.sqrt() * f64::from(i - n + 1 == j),
    });
    let y = Mat::from_fn(rows, y.ncols(), |i, k| {
        weights.get(i).map_or(0.0, |weight| weight.sqrt() * y[(i, k)])
    });
    product(pseudo_inverse(design.as_ref()).unwrap().as_ref(), y.as_ref())
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance * expected.abs(),
        "{found:e} is not {expected:e}"
    );
}

/// Entry by entry.
#[track_caller]
fn assert_digits(found: MatRef<'_, f64>, expected: &[f64], tolerance: f64) {
    assert_eq!(found.shape(), (expected.len(), 1));
    found
        .col(0)
        .iter()
        .zip(expected)
        .for_each(|(&found, &expected)| assert_near(found, expected, tolerance));
}

/// Against the largest entry.
#[track_caller]
fn assert_close(found: MatRef<'_, f64>, expected: MatRef<'_, f64>, tolerance: f64) {
    let error = (found - expected).norm_max() / expected.norm_max();
    assert!(found.is_all_finite() && error <= tolerance, "off by {error:e}");
}
