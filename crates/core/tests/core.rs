//! Known answers and error text for the shared types.

use std::ops::ControlFlow;

use rand_chacha::rand_core::Rng;
use rankwise_core::{
    Csr, CsrView, Error, Observer, Part, Parts, Progress, Status, StopRule, stream,
};

#[test]
fn rows_are_sorted_and_repeats_summed() {
    let rows = [vec![(2, 1.0), (0, 2.0), (2, 0.5)], vec![], vec![(1, 4.0)]];
    let matrix = Csr::from_rows(3, rows).unwrap();
    assert_eq!(matrix, Csr::new(3, vec![0, 2, 2, 3], vec![0, 2, 1], vec![2.0, 1.5, 4.0]).unwrap());
}

#[test]
fn a_slice_transposes_and_selects_its_own_rows() {
    let rows = [vec![(0, 9.0)], vec![(0, 1.0), (2, 2.0)], vec![(2, 3.0)]];
    let matrix = Csr::from_rows(3, rows).unwrap();
    let tail = matrix.view().slice_rows(1..3);
    assert_eq!(tail.nnz(), 3);
    let transposed = Csr::from_rows(2, [vec![(0, 1.0)], vec![], vec![(0, 2.0), (1, 3.0)]]);
    assert_eq!(tail.transpose(), transposed);
    assert_eq!(Ok(tail.select_rows([1])), Csr::from_rows(3, [[(2, 3.0)]]));
}

#[test]
fn streams_repeat_and_differ() {
    let first = |seed, index| stream(seed, index).next_u64();
    assert_eq!(first(1, 2), first(1, 2));
    assert_ne!(first(1, 2), first(1, 3));
    assert_ne!(first(1, 2), first(2, 2));
}

#[test]
fn convergence_wins_over_the_limit_and_nan_never_converges() {
    let rule = StopRule { max_iterations: 3, tolerance: 0.1 };
    assert_eq!(rule.status(2, 0.2), None);
    assert_eq!(rule.status(3, 0.1), Some(Status::Converged));
    assert_eq!(rule.status(3, f64::NAN), Some(Status::IterationLimit));
}

#[test]
fn an_observer_cancels() {
    let observer = |progress: Progress| match progress.done {
        0 => ControlFlow::Continue(()),
        _ => ControlFlow::Break(()),
    };
    assert_eq!(observer.step("work", 0, 2), Ok(()));
    assert_eq!(observer.step("work", 1, 2), Err(Error::Cancelled));
}

#[test]
fn errors_name_their_cause() {
    let mut parts = Parts::new("topics");
    parts.insert("short", Part::Array { shape: vec![2, 2], values: vec![1.0] });
    let errors = [
        Csr::new(2, vec![0, 1], vec![2], vec![1.0]).unwrap_err(),
        Csr::new(2, vec![0, 2], vec![0], vec![1.0]).unwrap_err(),
        Csr::new(2, vec![0, 1], vec![0], vec![]).unwrap_err(),
        CsrView::new(2, &[0, 2], &[1, 0], &[1.0, 1.0]).unwrap_err(),
        parts.expect_kind("pca").unwrap_err(),
        parts.number("absent").unwrap_err(),
        parts.array::<2>("short").unwrap_err(),
        StopRule { max_iterations: 1, tolerance: f64::NAN }.check().unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
