use std::f64::consts::PI;

use rankwise_core::{Csr, Status};
use rankwise_linalg::{
    Lanczos, Mat, MatRef, SparseOperator, SymmetricOperator, gram, mat, symmetric_eigen,
};

struct Diagonal(Vec<f64>);

impl SymmetricOperator for Diagonal {
    fn dimension(&self) -> usize {
        self.0.len()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        Mat::from_fn(block.nrows(), block.ncols(), |i, j| self.0[i] * block[(i, j)])
    }
}

#[track_caller]
fn assert_solves(operator: &dyn SymmetricOperator, expected: &[f64], scale: f64) -> Status {
    let count = expected.len();
    let fit = Lanczos::new(count).solve(operator).unwrap();
    let (values, vectors) = (&fit.model.values, &fit.model.vectors);
    for (value, expected) in values.iter().zip(expected) {
        assert!((value - expected).abs() <= 1e-9 * scale, "{value} is not {expected}");
    }
    let scaled = Mat::from_fn(vectors.nrows(), count, |i, j| vectors[(i, j)] * values[j]);
    assert!((operator.apply(vectors.as_ref()) - scaled).norm_max() <= 1e-7 * scale);
    assert!((gram(vectors.as_ref()) - Mat::<f64>::identity(count, count)).norm_max() < 1e-10);
    fit.report.status
}

#[test]
fn the_inverse_second_difference_has_its_closed_form_spectrum() {
    for (n, status) in [(1, Status::Direct), (30, Status::Direct), (500, Status::Converged)] {
        let green =
            Mat::from_fn(n, n, |i, j| ((1 + i.min(j)) * (n - i.max(j))) as f64 / (n + 1) as f64);
        let value = |j: usize| 0.25 / (j as f64 * PI / (2 * n + 2) as f64).sin().powi(2);
        let expected: Vec<f64> = (1..=n.min(12)).map(value).collect();
        assert_eq!(assert_solves(&green.as_ref(), &expected, expected[0]), status);
    }
}

#[test]
fn a_value_repeated_more_often_than_the_block_is_wide_is_found_every_time() {
    let spectrum: Vec<f64> = (0..1500).map(|i| 0.7f64.powi((i - 39).max(0))).collect();
    assert_solves(&Diagonal(spectrum.clone()), &spectrum[..44], 1.0);
}

#[test]
fn low_rank_zero_and_extreme_operators_are_solved() {
    for scale in [0.0, 1e-150, 1.0, 1e150] {
        let mut spectrum = vec![0.0; 400];
        spectrum[..3].copy_from_slice(&[2.0 * scale, scale, -5.0 * scale]);
        assert_solves(&Diagonal(spectrum), &[2.0 * scale, scale, 0.0, 0.0], scale);
    }
}

#[test]
fn running_out_of_iterations_is_a_status() {
    let flat = Diagonal((0..2000).map(f64::from).collect());
    let report = Lanczos::new(4).max_iterations(3).solve(&flat).unwrap().report;
    assert_eq!((report.status, report.warnings.len()), (Status::IterationLimit, 1));
}

#[test]
fn results_and_errors() {
    let pairs = symmetric_eigen(mat![[5.0, 2.0], [2.0, 2.0]].as_ref()).unwrap();
    let first = pairs.vectors.col_as_slice(0);
    insta::assert_snapshot!(format!("{:.4?} {first:.4?}", pairs.values), @"[6.0000, 1.0000] [0.8944, 0.4472]");
    let errors = [
        symmetric_eigen(mat![[1.0, 2.0]].as_ref()).unwrap_err(),
        symmetric_eigen(mat![[f64::NAN]].as_ref()).unwrap_err(),
        Lanczos::new(1).solve(&mat![[1.0], [2.0]].as_ref()).unwrap_err(),
        Lanczos::new(3).solve(&Diagonal(vec![1.0; 2])).unwrap_err(),
        Lanczos::new(1).solve(&Diagonal(vec![f64::INFINITY; 500])).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}

#[test]
fn both_ends_of_a_slowly_converging_sparse_spectrum_are_found() {
    // The shorter path ends in the dense solver; the longer one needs many restarts.
    for (n, status) in [(400u32, Status::Direct), (4200, Status::Converged)] {
        let diagonal = |i: u32| if n == 400 { 2.0 } else { f64::from(i + 1) };
        let beside = if n == 400 { -1.0 } else { 0.0 };
        let row = |i: u32| {
            let entries = [(i.wrapping_sub(1), beside), (i, diagonal(i)), (i + 1, beside)];
            entries.into_iter().filter(|&(j, _)| j < n)
        };
        let matrix = Csr::from_rows(n as usize, (0..n).map(row)).unwrap();
        let value = |j: u32| diagonal(j - 1) + 2.0 * beside * (f64::from(j) * PI / 401.0).cos();
        let operator = SparseOperator::new(&matrix);
        assert_eq!(assert_solves(&operator, &[n, n - 1].map(value), value(n)), status);
        let lowest = Lanczos::new(2).smallest().solve(&operator).unwrap().model.values;
        assert!(lowest.iter().zip([2, 1]).all(|(found, j)| (found / value(j) - 1.0).abs() < 1e-9));
    }
}

#[test]
fn an_operator_that_is_not_symmetric_is_caught() {
    let lopsided = |n| Mat::from_fn(n, n, |i, j| 0.5f64.powi((i + 2 * j) as i32));
    let error = Lanczos::new(1).solve(&lopsided(10).as_ref()).unwrap_err();
    assert_eq!(error.to_string(), "the operator is not symmetric");
    let report = Lanczos::new(1).solve(&lopsided(300).as_ref()).unwrap().report;
    assert_eq!(report.status, Status::Stalled);
}
