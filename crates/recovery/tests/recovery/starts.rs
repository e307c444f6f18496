//! The provable starts find planted dictionaries.

use std::ops::ControlFlow;

use rand::RngExt;
use rand::seq::index::sample;
use rand_distr::StandardNormal;
use rankwise_core::{Error, Fit, Progress, Result, Status, stream};
use rankwise_linalg::{Mat, MatRef};
use rankwise_recovery::{ClusteringStart, SquareStart};
use rankwise_testkit::with_threads;

type Start = fn(usize, MatRef<'_, f64>) -> Result<Fit<Mat<f64>>>;

const STARTS: [Start; 2] = [
    |k, signals| SquareStart::new(k).fit(signals),
    |k, signals| ClusteringStart::new(k).fit(signals),
];

/// Gaussian atoms of unit length, and signals whose coefficients are `shape` of a Gaussian.
fn planted(
    (k, d): (usize, usize),
    sparsity: usize,
    n: usize,
    shape: fn(f64) -> f64,
) -> (Mat<f64>, Mat<f64>) {
    let mut random = stream(7, 0);
    let mut atoms: Mat<f64> = Mat::from_fn(k, d, |_, _| random.sample(StandardNormal));
    for mut atom in atoms.row_iter_mut() {
        atom /= atom.norm_l2();
    }
    let mut codes = Mat::zeros(n, k);
    for i in 0..n {
        for j in sample(&mut random, k, sparsity) {
            codes[(i, j)] = shape(random.sample(StandardNormal));
        }
    }
    let signals = codes * &atoms;
    (atoms, signals)
}

/// The greatest distance from a true atom to the nearest found one, of either sign.
fn worst_distance(truth: &Mat<f64>, found: &Mat<f64>) -> f64 {
    assert_eq!(truth.shape(), found.shape());
    let nearest = |i| {
        let distances =
            found.row_iter().flat_map(|atom| [truth.row(i) - atom, truth.row(i) + atom]);
        distances.map(|gap| gap.norm_l2()).fold(f64::INFINITY, f64::min)
    };
    (0..truth.nrows()).map(nearest).fold(0.0, f64::max)
}

#[test]
fn independent_atoms_are_recovered_exactly() {
    for shape in [|x| x, f64::signum, f64::abs] {
        for size in [(16, 16), (12, 30)] {
            let (atoms, signals) = planted(size, 3, 600, shape);
            let Fit { model, report } = SquareStart::new(size.0).fit(signals.as_ref()).unwrap();
            assert!(worst_distance(&atoms, &model) < 1e-10);
            assert_eq!((report.status, report.warnings), (Status::Converged, vec![]));
        }
    }
}

#[test]
fn every_atom_of_a_twice_overcomplete_dictionary_is_found() {
    for shape in [|x| x, f64::signum, f64::abs] {
        let (atoms, signals) = planted((128, 64), 4, 8000, shape);
        let Fit { model, report } = ClusteringStart::new(128).fit(signals.as_ref()).unwrap();
        assert!(worst_distance(&atoms, &model) < 0.35);
        assert_eq!((report.status, report.warnings), (Status::Converged, vec![]));
    }
}

#[test]
fn threads_zero_signals_and_scale_change_nothing() {
    let (_, signals) = planted((40, 40), 2, 1000, |x| x);
    let padded = Mat::from_fn(1010, 40, |i, j| match i {
        ..1000 => signals[(i, j)] * 2f64.powi([-900, 900][i % 2]),
        _ => 0.0,
    });
    for start in STARTS {
        let plain = with_threads(1, || start(40, signals.as_ref())).unwrap();
        let other = with_threads(3, || start(40, padded.as_ref())).unwrap();
        assert_eq!(plain.model, other.model);
    }
}

#[test]
fn signals_without_structure_still_give_unit_atoms() {
    for (n, d, k) in
        [(1, 1, 1), (5, 1, 1), (1, 4, 1), (3, 3, 3), (2, 9, 2), (200, 6, 6), (50, 6, 2)]
    {
        let (_, dense) = planted((d, d), d, n, |x| x);
        for signals in [dense, Mat::from_fn(n, d, |i, j| f64::from(i % d == j))] {
            for start in STARTS {
                let atoms = start(k, signals.as_ref()).unwrap().model;
                assert_eq!(atoms.shape(), (k, d));
                assert!(atoms.row_iter().all(|atom| (atom.norm_l2() - 1.0).abs() < 1e-12));
            }
        }
    }
}

#[test]
fn doubtful_results_and_bad_input_are_explained() {
    let (_, dense) = planted((4, 4), 4, 100, |x| x);
    let (same, mut holed) = (Mat::ones(9, 3), dense.clone());
    holed[(2, 1)] = f64::NAN;
    let [square, clustering] = STARTS;
    let outcomes = [
        square(4, dense.as_ref()),
        clustering(3, same.as_ref()),
        square(5, dense.as_ref()),
        square(0, dense.as_ref()),
        clustering(101, dense.as_ref()),
        clustering(1, Mat::zeros(5, 3).as_ref()),
        square(1, Mat::zeros(0, 0).as_ref()),
        clustering(2, holed.as_ref()),
    ];
    let text = outcomes.map(|outcome| match outcome {
        Ok(fit) => format!("warning: {}", fit.report.warnings.join("; ")),
        Err(error) => format!("error: {error}"),
    });
    insta::assert_snapshot!(text.join("\n"));
}

#[test]
fn an_observer_cancels() {
    let (signals, stop) = (Mat::identity(3, 3), |_: Progress| ControlFlow::Break(()));
    let square = SquareStart::new(3).observer(&stop).fit(signals.as_ref());
    let clustering = ClusteringStart::new(3).observer(&stop).fit(signals.as_ref());
    assert_eq!(
        [square.unwrap_err(), clustering.unwrap_err()],
        [Error::Cancelled, Error::Cancelled]
    );
}
