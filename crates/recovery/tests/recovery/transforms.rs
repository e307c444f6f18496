//! Each transform equals the matrix of its formula.

use std::f64::consts::{PI, TAU};

use rankwise_linalg::Mat;
use rankwise_recovery::{SpikesAndSines, Subsampled, Transform};

fn assert_atoms(transform: &dyn Transform, atoms: Mat<f64>) {
    let (count, dimension) = atoms.shape();
    assert_eq!(transform.shape(), (count, dimension));
    let forward = transform.apply(Mat::identity(dimension, dimension).as_ref());
    let backward = transform.apply_transpose(Mat::identity(count, count).as_ref());
    assert!((forward - &atoms).norm_max() < 1e-12);
    assert!((backward - atoms.transpose()).norm_max() < 1e-12);
    for (length, atom) in transform.lengths().iter().zip(atoms.row_iter()) {
        assert!((length * length - atom.squared_norm_l2()).abs() < 1e-12);
    }
}

/// The real Fourier vectors of these frequencies.
fn waves(n: usize, frequencies: impl Iterator<Item = usize>) -> Vec<Vec<f64>> {
    let wave = |f: usize, phase: f64, power: f64| {
        let angles = (0..n).map(|t| TAU * (f * t) as f64 / n as f64 + phase);
        angles.map(|angle| (power / n as f64).sqrt() * angle.cos()).collect()
    };
    frequencies
        .flat_map(|f| match f == 0 || 2 * f == n {
            true => vec![wave(f, 0.0, 1.0)],
            false => vec![wave(f, 0.0, 2.0), wave(f, PI / 2.0, 2.0)],
        })
        .collect()
}

#[test]
fn transforms_match_their_formulas() {
    for n in (1..=13).chain([64, 97]) {
        let cosine = |k: usize, t: usize| {
            let power = if k == 0 { 1.0 } else { 2.0 };
            (power / n as f64).sqrt() * (PI * k as f64 * (t as f64 + 0.5) / n as f64).cos()
        };
        let kept: Vec<_> = (0..n).rev().filter(|i| i % 3 != 1).collect();
        let atoms = Mat::from_fn(n, kept.len(), |t, i| cosine(kept[i], t));
        assert_atoms(&Subsampled::cosine(n, &kept).unwrap(), atoms);
        let atoms = Mat::from_fn(n, kept.len(), |k, i| cosine(k, kept[i]));
        assert_atoms(&Subsampled::inverse_cosine(n, &kept).unwrap(), atoms);

        let low: Vec<_> = kept.into_iter().filter(|&f| f <= n / 2).collect();
        let some = waves(n, low.iter().copied());
        let atoms = Mat::from_fn(n, some.len(), |t, i| some[i][t]);
        assert_atoms(&Subsampled::fourier(n, &low).unwrap(), atoms);
        let all = waves(n, 0..=n / 2);
        let entry = |j: usize, t: usize| if j < n { f64::from(j == t) } else { all[j - n][t] };
        assert_atoms(&SpikesAndSines::new(n).unwrap(), Mat::from_fn(2 * n, n, entry));
    }
}

#[test]
fn bad_choices_are_named() {
    let errors = [
        Subsampled::cosine(0, &[0]),
        Subsampled::cosine(usize::MAX, &[0]),
        Subsampled::cosine(8, &[]),
        Subsampled::fourier(8, &[5]),
        Subsampled::inverse_cosine(8, &[3, 1, 3]),
    ];
    insta::assert_snapshot!(errors.map(|result| result.err().unwrap().to_string()).join("\n"));
}
