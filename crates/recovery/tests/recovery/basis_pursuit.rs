//! Basis pursuit meets planted codes, the conditions of optimality and the phase transition.

use std::ops::ControlFlow;

use rand::RngExt;
use rand::seq::index::sample;
use rand_distr::StandardNormal;
use rankwise_core::{Csr, Error, Progress, Status, Stream, stream};
use rankwise_linalg::{Mat, Operator, mat};
use rankwise_recovery::{BasisPursuit, Dictionary, SpikesAndSines, Subsampled, Transform};
use rankwise_testkit::with_threads;

fn normal(rows: usize, columns: usize, random: &mut Stream) -> Mat<f64> {
    Mat::from_fn(rows, columns, |_, _| random.sample(StandardNormal))
}

/// One code, whose weights span this many powers of ten.
fn plant(atoms: usize, nonzeros: usize, decades: f64, random: &mut Stream) -> Csr {
    let mut support = sample(random, atoms, nonzeros).into_vec();
    support.sort_unstable();
    let term = |atom| {
        let sign = if random.random() { 1.0 } else { -1.0 };
        (atom as u32, sign * 10f64.powf(-decades * random.random::<f64>()))
    };
    Csr::from_rows(atoms, [support.into_iter().map(term)]).unwrap()
}

fn recovers(dictionary: &Dictionary<'_>, truth: &Csr) -> bool {
    let signal = dictionary.decode(truth.view()).unwrap();
    let fit = BasisPursuit::new().encode(dictionary, signal.as_ref()).unwrap();
    assert_eq!(fit.report.status, Status::Converged);
    let (found, truth) = (fit.model.view().row(0), truth.view().row(0));
    found.0 == truth.0 && found.1.iter().zip(truth.1).all(|(a, b)| (a - b).abs() < 1e-7)
}

/// The residual is as long as the noise, and as a dual vector it closes the gap.
fn assert_optimal(
    atoms: &dyn Operator,
    dictionary: &Dictionary<'_>,
    signal: &Mat<f64>,
    noise: f64,
) {
    let fit = BasisPursuit::new().noise(noise).encode(dictionary, signal.as_ref()).unwrap();
    assert_eq!(fit.report.status, Status::Converged);
    let residual = signal - dictionary.decode(fit.model.view()).unwrap();
    assert!((residual.norm_l2() / noise - 1.0).abs() < 1e-6);
    let dual = ((signal * residual.transpose())[(0, 0)] - noise * residual.norm_l2())
        / atoms.apply(residual.transpose()).norm_max();
    assert!((dual / fit.report.objective[0] - 1.0).abs() < 1e-5);
}

#[test]
fn half_are_recovered_at_the_donoho_tanner_line() {
    for (dimension, line) in [(40, 0.2433), (100, 0.3857)] {
        let successes = |ratio: f64| {
            let recovered = |&seed: &u64| {
                let random = &mut stream(seed, 0);
                let atoms = normal(200, dimension, random);
                let truth = plant(200, (ratio * dimension as f64).round() as usize, 1.0, random);
                recovers(&Dictionary::new(atoms.as_ref()).unwrap(), &truth)
            };
            (0..60).filter(recovered).count()
        };
        assert!(successes(line - 0.03) > 30 && successes(line + 0.03) < 30);
    }
}

#[test]
fn transforms_are_solved_at_short_and_long_lengths() {
    for n in [300, 6000] {
        let random = &mut stream(1, 0);
        let kept = sample(random, n, n / 4).into_vec();
        let transforms: [&dyn Transform; 4] = [
            &Subsampled::fourier(n, &sample(random, n / 2, n / 8).into_vec()).unwrap(),
            &Subsampled::cosine(n, &kept).unwrap(),
            &Subsampled::inverse_cosine(n, &kept).unwrap(),
            &SpikesAndSines::new(n / 4).unwrap(),
        ];
        for transform in transforms {
            let dictionary = Dictionary::of_transform(transform).unwrap();
            let truth = plant(dictionary.count(), n / 30, 4.0, random);
            assert!(recovers(&dictionary, &truth));
            let errors = normal(1, dictionary.dimension(), random) * 1e-3;
            let signal = dictionary.decode(truth.view()).unwrap() + &errors;
            assert_optimal(transform, &dictionary, &signal, errors.norm_l2());
        }
    }
}

#[test]
fn ties_and_zero_or_repeated_atoms_do_no_harm() {
    for seed in 0..300 {
        let random = &mut stream(seed, 0);
        let atoms =
            Mat::from_fn(30, 2 + seed as usize % 7, |_, _| random.random_range(-1..=1).into());
        let dictionary = Dictionary::new(atoms.as_ref()).unwrap();
        let signal = dictionary.decode(plant(30, 5, 0.0, random).view()).unwrap();
        if signal.norm_l2() > 0.0 {
            assert_optimal(&atoms.as_ref(), &dictionary, &signal, 1e-3);
        }
        let fit = BasisPursuit::new().encode(&dictionary, signal.as_ref()).unwrap();
        assert!((dictionary.decode(fit.model.view()).unwrap() - signal).norm_max() < 1e-10);
        assert!(fit.report.objective[0] < 5.0 + 1e-10);
    }
}

#[test]
fn units_and_threads_change_nothing() {
    let random = &mut stream(2, 0);
    let (atoms, signals) = (normal(50, 20, random), normal(9, 20, random));
    let encode = |atom_unit: f64, signal_unit: f64| {
        let (atoms, signals) = (&atoms * atom_unit, &signals * signal_unit);
        let dictionary = Dictionary::new(atoms.as_ref()).unwrap();
        let codes = BasisPursuit::new().encode(&dictionary, signals.as_ref()).unwrap().model;
        codes.view().values().iter().map(|x| x * atom_unit / signal_unit).collect::<Vec<_>>()
    };
    let plain = with_threads(1, || encode(1.0, 1.0));
    assert_eq!(plain, with_threads(3, || encode(1.0, 1.0)));
    for scaled in [encode(1e120, 1e-120), encode(1e-120, 1e120)] {
        assert!(plain.iter().zip(scaled).all(|(a, b)| (a - b).abs() < 1e-9));
    }
}

#[test]
fn faults_are_named() {
    let atoms = mat![[1.0, 0.0, 0.0], [1.0, 1.0, 0.0]];
    let dictionary = Dictionary::new(atoms.as_ref()).unwrap();
    let signals = mat![[0.0, 0.0, 0.0], [3.0, 1.0, 0.25]];
    let (plain, stop) = (BasisPursuit::new(), |_: Progress| ControlFlow::Break(()));
    let encode = |pursuit: BasisPursuit<'_>| pursuit.encode(&dictionary, signals.as_ref());
    assert_eq!(encode(plain.observer(&stop)).unwrap_err(), Error::Cancelled);
    assert_eq!(encode(plain.noise(0.25)).unwrap().model.view().nnz(), 2);
    let errors = [
        encode(plain),
        encode(plain.noise(0.2)),
        encode(plain.noise(-1.0)),
        encode(plain.max_iterations(0)),
        plain.encode(&dictionary, mat![[1.0, 2.0]].as_ref()),
        plain.encode(&dictionary, mat![[1.0, f64::NAN, 0.0]].as_ref()),
    ];
    let mut texts = errors.map(|result| result.unwrap_err().to_string()).to_vec();
    texts.extend(encode(plain.noise(0.3).max_iterations(1)).unwrap().report.warnings);
    insta::assert_snapshot!(texts.join("\n"));
}
