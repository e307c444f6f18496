//! The lasso meets its optimality conditions, by every method.

use std::ops::ControlFlow;

use rand_distr::{Distribution, StandardNormal};
use rankwise_core::{Csr, Error, Progress, Status, stream};
use rankwise_linalg::{Mat, MatRef, Operator, mat};
use rankwise_recovery::{Dictionary, Lasso, Transform};
use rankwise_testkit::with_threads;

/// Atoms that wander, so that neighbours have the given correlation, at lengths that differ.
fn wandering(count: usize, dimension: usize, correlation: f64, seed: u64) -> Mat<f64> {
    let (mut random, mut last) = (stream(seed, 0), vec![0.0; dimension]);
    let mut atoms = Mat::zeros(count, dimension);
    for atom in 0..count {
        for (entry, last) in last.iter_mut().enumerate() {
            let fresh: f64 = StandardNormal.sample(&mut random);
            *last = correlation * *last + (1.0 - correlation.powi(2)).sqrt() * fresh;
            atoms[(atom, entry)] = *last * (1 + atom % 3) as f64;
        }
    }
    atoms
}

struct Hidden<'a>(MatRef<'a, f64>);

impl Operator for Hidden<'_> {
    fn shape(&self) -> (usize, usize) {
        self.0.shape()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.0 * block
    }

    fn apply_transpose(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.0.transpose() * block
    }
}

impl Transform for Hidden<'_> {
    fn lengths(&self) -> Vec<f64> {
        self.0.row_iter().map(|atom| atom.norm_l2()).collect()
    }
}

/// Checks a code against the dual's bound, and gives its objective.
fn certify(
    atoms: &Mat<f64>,
    signal: MatRef<'_, f64>,
    code: (&[u32], &[f64]),
    penalty: f64,
    nonnegative: bool,
) -> f64 {
    let mut weights = Mat::zeros(1, atoms.nrows());
    code.0.iter().zip(code.1).for_each(|(&atom, &weight)| weights[(0, atom as usize)] = weight);
    assert!(!nonnegative || code.1.iter().all(|&weight| weight > 0.0));
    let residual = signal - &weights * atoms;
    let pulls = atoms * residual.transpose();
    let pulls = pulls.col(0).iter().map(|&pull| if nonnegative { pull } else { pull.abs() });
    let dual = &residual * (penalty / pulls.fold(penalty, f64::max));
    let bound = 0.5 * (signal.squared_norm_l2() - (signal - dual).squared_norm_l2());
    let objective = 0.5 * residual.squared_norm_l2() + penalty * weights.norm_l1();
    assert!(objective - bound <= 1.01e-8 * signal.squared_norm_l2(), "{objective} > {bound}");
    objective
}

#[test]
fn every_kind_of_dictionary_closes_the_gap() {
    let shapes = [(1, 1, 0.0), (9, 2, 0.0), (70, 12, 0.9), (40, 90, 0.5), (400, 60, 0.6)];
    for (seed, (count, dimension, correlation)) in (0..).zip(shapes) {
        let mut atoms = wandering(count, dimension, correlation, seed);
        if count > 3 {
            let repeated = atoms.row(0).to_owned();
            atoms.row_mut(1).copy_from(repeated);
            atoms.row_mut(2).fill(0.0);
        }
        let by_rows = atoms.transpose().to_owned();
        let rows = atoms.row_iter().map(|atom| (0..).zip(atom.iter().copied()));
        let (sparse, hidden) = (Csr::from_rows(dimension, rows).unwrap(), Hidden(atoms.as_ref()));
        let mut signals = wandering(14, dimension, 0.0, 100 + seed);
        signals.row_mut(5).fill(0.0);
        for dictionary in [
            Dictionary::new(&atoms).unwrap(),
            Dictionary::new(by_rows.transpose()).unwrap(),
            Dictionary::new(&sparse).unwrap(),
            Dictionary::of_transform(&hidden).unwrap(),
        ] {
            for (rows, penalty, nonnegative) in
                [(1, 0.5, false), (1, 2.0, true), (14, 0.01, false), (14, 0.5, true)]
            {
                let lasso = Lasso::new(penalty).nonnegative(nonnegative);
                let fit = lasso.encode(&dictionary, signals.get(..rows, ..)).unwrap();
                assert_eq!(fit.report.status, Status::Converged);
                let codes = fit.model.view().rows().enumerate();
                let total: f64 = codes
                    .map(|(i, code)| {
                        certify(&atoms, signals.subrows(i, 1), code, penalty, nonnegative)
                    })
                    .sum();
                assert!((fit.report.objective[0] - total).abs() <= 1e-9 * total);
            }
        }
    }
}

#[test]
fn a_path_runs_from_the_zero_code_to_the_penalty() {
    let (atoms, signal) = (wandering(600, 80, 0.8, 1), wandering(1, 80, 0.0, 2));
    let values: Vec<f64> = signal.row(0).iter().copied().collect();
    let path = Lasso::new(0.01).path(&Dictionary::new(&atoms).unwrap(), &values, 30).unwrap().model;
    assert!((path.penalties[0] / (&atoms * signal.transpose()).norm_max() - 1.0).abs() < 1e-12);
    assert_eq!((path.codes.view().row(0).0.len(), path.penalties[29]), (0, 0.01));
    for (code, &penalty) in path.codes.view().rows().zip(&path.penalties) {
        certify(&atoms, signal.as_ref(), code, penalty, false);
    }
}

#[test]
fn no_penalty_gives_least_squares() {
    for count in [10, 50] {
        let (atoms, signal) = (wandering(count, 70, 0.5, 3), wandering(1, 70, 0.0, 4));
        let dictionary = Dictionary::new(&atoms).unwrap();
        let fit = Lasso::new(0.0).encode(&dictionary, signal.as_ref()).unwrap();
        let residual = &signal - dictionary.decode(fit.model.view()).unwrap();
        assert_eq!(fit.report.status, Status::Converged);
        assert!((&atoms * residual.transpose()).norm_max() < 1e-8);
    }
}

#[test]
fn codes_follow_the_scales_of_atoms_and_signals() {
    for (atom, signal) in [(1e200, 1.0), (1e-200, 1e-50), (1.0, 1e200), (1e-20, 1e-200)] {
        let (atoms, signals) = (mat![[atom, 0.0], [0.0, atom]], mat![[3.0 * signal, 0.0]]);
        let dictionary = Dictionary::new(&atoms).unwrap();
        let codes = Lasso::new(atom * signal).encode(&dictionary, signals.as_ref()).unwrap().model;
        assert!((codes.view().values()[0] * atom / signal - 2.0).abs() < 1e-12);
    }
}

#[test]
fn threads_do_not_change_the_codes() {
    let (atoms, signals) = (wandering(300, 20, 0.5, 5), wandering(200, 20, 0.0, 6));
    let dictionary = Dictionary::new(&atoms).unwrap();
    for signals in [signals.as_ref(), signals.get(..3, ..)] {
        let encode = || Lasso::new(1.0).encode(&dictionary, signals).unwrap().model;
        assert_eq!(with_threads(1, encode), with_threads(3, encode));
    }
}

#[test]
fn an_early_end_is_reported() {
    let (atoms, signal) = (wandering(600, 80, 0.8, 1), wandering(1, 80, 0.0, 2));
    let encode = |lasso: Lasso| lasso.encode(&Dictionary::new(&atoms).unwrap(), signal.as_ref());
    let report = encode(Lasso::new(0.01).max_iterations(1)).unwrap().report;
    assert_eq!(report.status, Status::IterationLimit);
    assert_eq!(report.warnings, ["1 of 1 codes missed the tolerance: the iterations ran out"]);
    let cancel = |_: Progress| ControlFlow::Break(());
    assert_eq!(encode(Lasso::new(0.01).observer(&cancel)).unwrap_err(), Error::Cancelled);
}

#[test]
fn bad_input_is_named() {
    let atoms = mat![[1e-120, 0.0], [0.0, 1.0]];
    let dictionary = Dictionary::new(&atoms).unwrap();
    let encode =
        |lasso: Lasso, signal: Mat<f64>| lasso.encode(&dictionary, signal.as_ref()).unwrap_err();
    let errors = [
        encode(Lasso::new(-1.0), mat![[1.0, 2.0]]),
        encode(Lasso::new(f64::NAN), mat![[1.0, 2.0]]),
        encode(Lasso::new(1.0).tolerance(-1.0), mat![[1.0, 2.0]]),
        encode(Lasso::new(1.0), mat![[1.0, 2.0, 3.0]]),
        encode(Lasso::new(1.0), mat![[1.0, f64::NAN]]),
        encode(Lasso::new(0.0), mat![[1e200, 0.0]]),
        Lasso::new(0.0).path(&dictionary, &[1.0, 2.0], 10).unwrap_err(),
        Lasso::new(1.0).path(&dictionary, &[1.0, 2.0], 1).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"), @"
    the penalty is -1, but it must be finite and at least 0
    the penalty is NaN, but it must be finite and at least 0
    the tolerance is -1, but it must be finite and at least 0
    each signal has 3 values, but each atom has 2
    row 1, column 2 is NaN, but sparse coding needs finite values
    a weight of code 1 overflows; rescale the atoms
    the penalty is 0, but it must be above 0 at the end of a path
    the number of steps is 1, but it must be from 2 to 1,000,000
    ");
}
