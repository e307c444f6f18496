use rankwise_core::Status;
use rankwise_linalg::{Mat, orthonormal_basis, scale_columns};
use rankwise_tensor::{Dense, PowerMethod, SymmetricModel};
use rankwise_testkit::with_threads;

use crate::{factors, mapped, noise, outer_sum};

/// Orthonormal vectors of `k` dimensions, and their tensor with these weights.
fn planted(k: usize, weights: &[f64], seed: u64) -> (Mat<f64>, Dense<'static>) {
    let vectors = orthonormal_basis(factors(&[k], weights.len(), -1.0, seed)[0].as_ref());
    let mut weighted = vectors.clone();
    scale_columns(&mut weighted, weights.iter().copied());
    (vectors.clone(), outer_sum(&[weighted, vectors.clone(), vectors]))
}

fn symmetric_noise(k: usize, seed: u64) -> Dense<'static> {
    let noise = noise(&[k; 3], seed);
    let entry = |index: &[usize]| {
        let mut index = index.to_vec();
        index.sort();
        noise.get(&index).unwrap()
    };
    Dense::from_fn(&[k; 3], entry).unwrap()
}

#[track_caller]
fn assert_found(model: &SymmetricModel, weights: &[f64], vectors: &Mat<f64>, tolerance: f64) {
    for (r, weight) in model.weights.iter().enumerate() {
        assert!((weight / weights[r] - 1.0).abs() < tolerance, "{:?}", model.weights);
        assert!((model.vectors.col(r) - vectors.col(r)).norm_l2() < tolerance, "component {r}");
    }
}

#[test]
fn orthogonal_components_are_exact_at_any_scale_and_the_heaviest_come_first() {
    for (seed, scale) in [(0, 1.0), (1, 1e-200), (2, 1e200)] {
        let weights = Vec::from_iter((0..30).map(|r| scale * 0.7f64.powi(r)));
        let (vectors, tensor) = planted(30, &weights, seed);
        for count in [1, 4, 30] {
            let fit = PowerMethod::new(count).seed(seed).fit(&tensor).unwrap();
            assert_eq!((fit.report.status, fit.model.weights.len()), (Status::Converged, count));
            assert_found(&fit.model, &weights, &vectors, 1e-9);
        }
    }
}

#[test]
fn one_batch_gives_many_components_and_threads_change_no_bit() {
    let (vectors, tensor) = planted(50, &[1.0; 50], 0);
    let fit = |threads| with_threads(threads, || PowerMethod::new(50).fit(&tensor).unwrap());
    let one = fit(1);
    assert!(one.report.iterations < 75, "{}", one.report.iterations);
    let cosines = vectors.transpose() * &one.model.vectors;
    assert!(cosines.row_iter().all(|row| (row.max().unwrap() - 1.0).abs() < 1e-12));
    assert_eq!(one.model, fit(3).model);
}

#[test]
fn the_error_is_in_proportion_to_the_noise() {
    let weights = Vec::from_iter((0..12).map(|r| 4.0 - 0.25 * f64::from(r)));
    let ((vectors, tensor), noise) = (planted(20, &weights, 3), symmetric_noise(20, 3));
    for level in [1e-2, 1e-5] {
        let noisy = mapped(&tensor, |place, value| value + level * noise.values()[place]);
        let model = PowerMethod::new(12).fit(&noisy).unwrap().model;
        assert_found(&model, &weights, &vectors, 4.0 * level);
    }
}

#[test]
fn a_tensor_far_from_orthogonal_still_gives_an_eigenvector() {
    for seed in 0..10 {
        let tensor = symmetric_noise(6, seed);
        let model = PowerMethod::new(1).max_iterations(2000).fit(&tensor).unwrap().model;
        let (vector, identity) = (model.vectors.as_ref(), Mat::identity(6, 6));
        let image = tensor.multilinear(&[identity.as_ref(), vector, vector]).unwrap();
        assert!((image.unfold(0).unwrap() - vector * model.weights[0]).norm_l2() < 1e-6);
    }
    let hurried = PowerMethod::new(1).max_iterations(2).fit(&symmetric_noise(6, 0)).unwrap().report;
    assert_eq!((hurried.status, hurried.warnings.len()), (Status::IterationLimit, 1));
}

#[test]
fn errors() {
    let tensor = planted(4, &[2.0, 1.0], 0).1;
    let error =
        |count, tensor: &Dense<'_>| PowerMethod::new(count).fit(tensor).unwrap_err().to_string();
    let errors = [
        error(0, &tensor),
        error(5, &tensor),
        error(3, &tensor),
        error(1, &mapped(&tensor, |_, _| 0.0)),
        error(1, &mapped(&tensor, |place, value| if place == 5 { f64::NAN } else { value })),
        error(1, &noise(&[3, 3, 3], 0)),
        error(1, &noise(&[3, 3], 0)),
    ];
    insta::assert_snapshot!(errors.join("\n"));
}
