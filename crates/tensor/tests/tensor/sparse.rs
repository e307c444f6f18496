//! Sparse tensors agree with their dense copies, and planted models are found.

use proptest::prelude::*;
use rand::RngExt;
use rankwise_core::stream;
use rankwise_linalg::{Mat, Matrix, principal_angles};
use rankwise_tensor::{Cp, CpModel, Dense, Sparse, Tensor, Tucker};

use crate::{distance, factors, seeded};

/// So many draws of a place and a value; places may repeat.
fn scattered(shape: &[usize], count: usize, seed: u64) -> Sparse {
    let mut random = stream(seed, 2);
    let list =
        |&length: &usize| (0..count).map(|_| random.random_range(0..length as u32)).collect();
    let indices = shape.iter().map(list).collect();
    Sparse::new(shape, indices, (0..count).map(|_| random.random_range(-1.0..1.0)).collect())
        .unwrap()
}

/// A sum of k outer products of falling weight, whose columns have up to `support` positive entries.
fn planted(shape: &[usize], k: usize, support: usize, seed: u64) -> (Sparse, CpModel) {
    let mut random = stream(seed, 3);
    let mut factors = Vec::from_iter(shape.iter().map(|&length| Mat::zeros(length, k)));
    let (mut indices, mut values) = (vec![Vec::new(); shape.len()], Vec::new());
    for r in 0..k {
        let mut entries = vec![(Vec::new(), 1.0)];
        for (mode, factor) in factors.iter_mut().enumerate() {
            let weight = if mode == 0 { 1.0 / (1 + r) as f64 } else { 1.0 };
            let column = Vec::from_iter((0..support).map(|_| {
                (random.random_range(0..shape[mode] as u32), weight * random.random_range(0.5..1.5))
            }));
            column.iter().for_each(|&(i, x)| factor[(i as usize, r)] += x);
            let pairs =
                entries.iter().flat_map(|entry| column.iter().map(move |term| (entry, term)));
            entries =
                pairs.map(|((place, x), (i, y))| ([&place[..], &[*i]].concat(), x * y)).collect();
        }
        for (place, value) in entries {
            indices.iter_mut().zip(place).for_each(|(list, i)| list.push(i));
            values.push(value);
        }
    }
    (Sparse::new(shape, indices, values).unwrap(), CpModel::new(factors).unwrap())
}

fn changed(tensor: &Sparse, change: impl FnMut(&f64) -> f64) -> Sparse {
    let values = tensor.values().iter().map(change).collect();
    Sparse::new(tensor.shape(), tensor.indices().to_vec(), values).unwrap()
}

fn scaled(tensor: &Sparse, factor: f64) -> Sparse {
    changed(tensor, |value| value * factor)
}

/// The product over the modes of the cosines between the true component that is found worst and its best match.
fn worst_match(truth: &CpModel, found: &CpModel) -> f64 {
    let pairs = truth.factors().iter().zip(found.factors());
    let cosines = Vec::from_iter(pairs.map(|(a, b)| a.transpose() * b));
    let score = |r, s| cosines.iter().map(|cosine: &Mat<f64>| cosine[(r, s)]).product::<f64>();
    let best = |r| (0..found.weights().len()).map(|s| score(r, s)).fold(0.0, f64::max);
    (0..truth.weights().len()).map(best).fold(1.0, f64::min)
}

fn assert_algebra(shape: &[usize], count: usize, k: usize, seed: u64) {
    let mut sparse = scattered(shape, count, seed);
    // Counts are stored in fewer bytes.
    if seed % 2 == 1 {
        sparse = changed(&sparse, |value| (4.0 * value).round());
    }
    let (dense, factors) = (sparse.to_dense().unwrap(), factors(shape, k, -1.0, seed));
    let kinds = [Tensor::from(&sparse), Tensor::from(&dense)];
    let [ours, theirs] = kinds.map(Tensor::sum_of_squares);
    assert!((ours - theirs).abs() <= 1e-12 * theirs);
    let narrow = factors.iter().enumerate().map(|(mode, factor)| factor.get(.., ..k.min(2 + mode)));
    let matrices = Vec::from_iter(narrow);
    let [ours, theirs] = kinds.map(|tensor| tensor.multilinear(&matrices).unwrap());
    assert!(distance(&theirs, &ours) < 1e-10);
    for (mode, matrix) in matrices.iter().enumerate() {
        let [ours, theirs] = kinds.map(|tensor| tensor.mttkrp(&factors, mode).unwrap());
        assert!((ours - theirs).norm_max() < 1e-10);
        let (ours, theirs) = (sparse.unfold(mode).unwrap(), dense.unfold(mode).unwrap());
        assert_eq!((ours.view().nrows(), ours.view().ncols()), theirs.shape());
        assert!(Matrix::from(ours.view()).entries().all(|(i, j, value)| value == theirs[(i, j)]));
        let product = sparse.mode_product(mode, matrix.transpose()).unwrap().to_dense().unwrap();
        assert!(distance(&dense.mode_product(mode, matrix.transpose()).unwrap(), &product) < 1e-10);
    }
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn algebra_agrees_with_the_dense_copy(
        shape in prop::collection::vec(1..7_usize, 1..6), count in 0..200_usize, k in 1..50_usize, seed: u64,
    ) {
        assert_algebra(&shape, count, k, seed);
    }
}

#[test]
fn slices_of_many_entries_and_long_modes_agree_too() {
    for (length, seed) in [(70_000, 0), (65_537, 1), (65_536, 1)] {
        assert_algebra(&[2, length, 2], 200_000, 3, seed);
    }
}

#[test]
fn entries_are_sorted_and_repeats_added_up() {
    let last = u32::MAX - 1;
    let indices = vec![vec![last, 1, last, 1], vec![0, 2, 0, 1]];
    let tensor = Sparse::new(&[u32::MAX as usize, 3], indices, vec![1.0, 2.0, 4.0, 8.0]).unwrap();
    assert_eq!(tensor.indices(), [[1, 1, last], [1, 2, 0]]);
    assert_eq!(tensor.values(), [8.0, 2.0, 5.0]);
}

#[test]
fn errors() {
    let new = |values: &[f64]| Sparse::new(&[2, 3], vec![vec![1, 1], vec![2, 2]], values.to_vec());
    let (wide, thin) = (scattered(&[1 << 20; 3], 2, 0), Mat::zeros(2, 2));
    let errors = [
        new(&[1.0, f64::NAN]).err(),
        new(&[f64::INFINITY, 1.0]).err(),
        new(&[f64::MAX, f64::MAX]).err(),
        new(&[1.0]).err(),
        Sparse::new(&[2, 3], vec![vec![1], vec![3]], vec![1.0]).err(),
        Sparse::new(&[1 << 32], vec![vec![0]], vec![1.0]).err(),
        wide.unfold(1).err(),
        wide.to_dense().err(),
        wide.mode_product(0, thin.as_ref()).err(),
        wide.multilinear(&[thin.as_ref()]).err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.unwrap().to_string()).join("\n"));
}

#[test]
fn planted_components_are_found_in_one_run() {
    let cases: [(&[usize], usize, usize); 6] = [
        (&[12, 10, 8], 3, 5),
        (&[300, 200, 100], 8, 12),
        (&[3000, 2000, 1000], 16, 8),
        (&[10, 2000, 12], 5, 20),
        (&[40, 50, 60, 30], 5, 5),
        (&[20, 20, 30, 20, 20], 4, 4),
    ];
    for (shape, k, support) in cases {
        for seed in 0..6 {
            let (tensor, truth) = planted(shape, k, support, seed);
            let model = Cp::new(k).nonnegative(seed % 2 == 1).fit(&tensor).unwrap().model;
            let (error, score) = (model.relative_error(), worst_match(&truth, &model));
            assert!(error < 1e-6 && score > 0.9999, "{shape:?}, {seed}: {error}, {score}");
        }
    }
}

#[test]
fn cp_reports_its_true_error_and_is_as_good_as_on_the_dense_copy() {
    // The first has long fibres, which a sweep shares.
    for (shape, support) in [([8, 3000, 9], 40), ([70, 60, 50], 9)] {
        let tensor = planted(&shape, 10, support, 1).0;
        let dense = tensor.to_dense().unwrap();
        for nonnegative in [false, true] {
            let cp = Cp::new(4).nonnegative(nonnegative);
            let (ours, theirs) = (cp.fit(&tensor).unwrap().model, cp.fit(&dense).unwrap().model);
            let error = distance(&dense, &ours.to_dense().unwrap());
            assert!((error - ours.relative_error()).abs() < 1e-9);
            assert!(error < 1.01 * theirs.relative_error(), "{error} {}", theirs.relative_error());
            assert!(
                !nonnegative
                    || ours.factors().iter().all(|factor| factor.as_ref().min() >= Some(0.0))
            );
        }
    }
}

/// Over eight components, sweeps are partly in `f32`.
#[test]
fn rounding_spoils_neither_the_fit_nor_its_error_at_any_scale() {
    // The last two have fibres to share.
    for (shape, support) in [(&[90, 80, 70][..], 7), (&[30, 900, 25], 9), (&[25, 30, 35, 40], 6)] {
        let (exact, mut random) = (planted(shape, 10, support, 1).0, stream(0, 4));
        let noisy = changed(&exact, |value| value * random.random_range(0.8..1.2));
        let (cp, dense) = (Cp::new(10).tolerance(1e-12), noisy.to_dense().unwrap());
        let best = cp.fit(&dense).unwrap().model.relative_error();
        for scale in [1e-200, 1e-30, 1e-6, 1.0, 1e8, 1e30, 1e200] {
            let model = cp.fit(&scaled(&noisy, scale)).unwrap().model;
            let mut factors = model.weighted_factors();
            factors[0] *= scale.recip();
            let error = distance(&dense, &CpModel::new(factors).unwrap().to_dense().unwrap());
            assert!((error - model.relative_error()).abs() < 1e-12, "{shape:?}, {scale}");
            assert!(error < best * (1.0 + 1e-9), "{shape:?}, {scale}: {error}, {best}");
        }
        for k in [10, 14] {
            let fitted = Cp::new(k).fit(&exact).unwrap().model.to_dense().unwrap();
            let error = distance(&exact.to_dense().unwrap(), &fitted);
            assert!(error < 1e-7, "{shape:?}, {k}: {error}");
        }
    }
}

#[test]
fn tucker_agrees_with_the_dense_copy() {
    let cases: [(&[usize], &[usize]); 3] =
        [(&[40, 30], &[3, 3]), (&[40, 30, 20], &[5, 4, 3]), (&[9, 12, 10, 11], &[2, 3, 4, 3])];
    for (shape, ranks) in cases {
        let tensor = planted(shape, 8, 6, 2).0;
        let (dense, tucker) = (tensor.to_dense().unwrap(), Tucker::new(ranks).tolerance(1e-10));
        let (ours, theirs) =
            (tucker.fit(&tensor).unwrap().model, tucker.fit(&dense).unwrap().model);
        assert!((distance(&dense, &ours.to_dense().unwrap()) - ours.relative_error()).abs() < 1e-9);
        assert!((ours.relative_error() - theirs.relative_error()).abs() < 1e-6);
        let plain = tucker.refine(false).fit(&tensor).unwrap().model;
        for (mode, factor) in plain.factors().iter().enumerate() {
            let vectors = rankwise_linalg::svd(dense.unfold(mode).unwrap().as_ref()).unwrap().u;
            let angles =
                principal_angles(factor.as_ref(), vectors.subcols(0, ranks[mode])).unwrap();
            assert!(angles.iter().all(|&angle| angle < 1e-3));
        }
        for error in [0.0, 0.05, 0.3] {
            let ours = Tucker::within(error).fit(&tensor).unwrap().model;
            assert!(distance(&dense, &ours.to_dense().unwrap()) <= error + 1e-9);
            let theirs = Tucker::within(error).fit(&dense).unwrap().model;
            assert!(error == 0.0 || ours.core().values().len() <= 3 * theirs.core().values().len());
        }
    }
}

#[test]
fn tucker_improves_a_projection_too_large_to_hold() {
    let tensor = scattered(&[9000, 16, 16], 30_000, 0);
    let fit = Tucker::new(&[3, 12, 12]).max_iterations(4).fit(&tensor).unwrap();
    assert!(fit.report.objective.windows(2).all(|pair| pair[1] < pair[0]));
    let error = distance(&tensor.to_dense().unwrap(), &fit.model.to_dense().unwrap());
    assert!((error - fit.model.relative_error()).abs() < 1e-9);
}

#[test]
fn long_modes_with_few_entries_at_any_scale() {
    let (tensor, truth) = planted(&[200_000, 100_000, 300_000], 2, 4, 0);
    for scale in [1e-200, 1.0, 1e200] {
        let tensor = scaled(&tensor, scale);
        let model = Cp::new(2).fit(&tensor).unwrap().model;
        assert!(worst_match(&truth, &model) > 1.0 - 1e-9);
        assert!((model.weights()[0] / scale / truth.weights()[0] - 1.0).abs() < 1e-6);
        let model = Tucker::within(1e-3).fit(&tensor).unwrap().model;
        assert_eq!((model.core().shape(), &model.shape()[..]), (&[2; 3][..], tensor.shape()));
        assert!((model.core().values()[0].abs() / scale / truth.weights()[0] - 1.0).abs() < 1e-6);
    }
}

#[test]
fn ranks_may_exceed_what_few_entries_need() {
    for count in [0, 1, 3, 60] {
        let tensor = scattered(&[70, 80, 90], count, 0);
        let dense = tensor.to_dense().unwrap();
        let is_exact = |fitted: Dense<'_>| distance(&dense, &fitted) < 1e-5;
        for tensor in [&tensor, &scaled(&tensor, 0.0)] {
            assert_eq!(
                Cp::new(2).nonnegative(true).fit(tensor).unwrap().model.shape(),
                [70, 80, 90]
            );
        }
        assert!(count > 3 || is_exact(Cp::new(5).fit(&tensor).unwrap().model.to_dense().unwrap()));
        let model = Tucker::new(&[60; 3]).fit(&tensor).unwrap().model;
        assert!(is_exact(model.to_dense().unwrap()));
        let identity = Mat::<f64>::identity(60, 60);
        assert!(model.factors().iter().all(|u| (u.transpose() * u - &identity).norm_max() < 1e-9));
        assert!(is_exact(Tucker::within(0.0).fit(&tensor).unwrap().model.to_dense().unwrap()));
    }
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    for shape in [[3, 3000, 60], [900, 800, 700]] {
        let tensor = scattered(&shape, 60_000, 0);
        let fit = || {
            let cp = Cp::new(9).max_iterations(3).fit(&tensor).unwrap().model;
            let tucker = Tucker::new(&[2; 3]).max_iterations(1).fit(&tensor).unwrap().model;
            [cp.factors(), tucker.factors()].concat()
        };
        let pool = |threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        assert!(pool(1).install(fit) == pool(3).install(fit));
    }
}
