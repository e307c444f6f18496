use proptest::prelude::*;
use rand::RngExt;
use rankwise_core::{Error, stream};
use rankwise_linalg::{Mat, gram, singular_values};
use rankwise_tensor::{Dense, Sparse, Tucker, TuckerModel};
use rankwise_testkit::{Takes, battery, with_threads};

use crate::{distance, factors, folded, mapped, noise, noisy, seeded};

fn planted(shape: &[usize], ranks: &[usize], seed: u64) -> Dense<'static> {
    let bases = shape
        .iter()
        .zip(ranks)
        .zip(seed..)
        .map(|((&n, &r), seed)| factors(&[n], r, -1.0, seed).remove(0));
    let bases = Vec::from_iter(bases);
    noise(ranks, seed).multilinear(&Vec::from_iter(bases.iter().map(Mat::transpose))).unwrap()
}

/// The model, once its factors are found orthonormal and its error true.
#[track_caller]
fn checked(tucker: Tucker<'_>, data: &Dense<'_>) -> TuckerModel {
    let model = tucker.fit(data).unwrap().model;
    for factor in model.factors() {
        let identity = Mat::<f64>::identity(factor.ncols(), factor.ncols());
        assert!((gram(factor.as_ref()) - identity).norm_max() < 1e-9);
    }
    let error = distance(data, &model.to_dense().unwrap());
    assert!(
        (model.relative_error() - error).abs() < 1e-5 * error + 1e-12,
        "{} is not {error}",
        model.relative_error()
    );
    model
}

/// What the best subspace of each mode alone must leave out.
fn tails(data: &Dense<'_>, ranks: &[usize]) -> Vec<f64> {
    let tail = |(mode, &rank): (usize, &usize)| {
        let values = singular_values(data.unfold(mode).unwrap().as_ref()).unwrap();
        let squares = |from: usize| values.iter().skip(from).map(|s| s * s).sum::<f64>();
        squares(rank) / squares(0)
    };
    ranks.iter().enumerate().map(tail).collect()
}

#[test]
fn planted_ranks_are_found_and_fitted_exactly_at_any_scale() {
    for (shape, ranks) in [
        (&[30, 20, 25][..], &[3, 4, 5][..]),
        (&[90, 3, 3, 80], &[4, 2, 3, 5]),
        (&[700, 4, 5], &[6, 2, 3]),
    ] {
        for scale in [1.0, 1e150, 1e-150] {
            let data = mapped(&planted(shape, ranks, 1), |_, x| x * scale);
            assert!(checked(Tucker::new(ranks), &data).relative_error() < 1e-9);
            let found = checked(Tucker::within(1e-9), &data);
            assert!(found.core().shape() == ranks && found.relative_error() < 1e-9);
        }
    }
}

#[test]
fn a_component_in_one_fibre_is_not_lost_to_sampling() {
    let (shape, ranks) = ([20, 110, 100], [3, 3, 3]);
    let (data, spike) = (noisy(&planted(&shape, &ranks, 1), 0.1, 2), noise(&[20], 3));
    let data = mapped(&data, |place, x| {
        x + if place % 11_000 == 4321 { 300.0 * spike.values()[place / 11_000] } else { 0.0 }
    });
    let swapped =
        Dense::from_fn(&[110, 100, 20], |i| data.get(&[i[2], i[0], i[1]]).unwrap()).unwrap();
    for (data, ranks) in [(&data, [3, 20, 20]), (&swapped, [20, 20, 3])] {
        let exact = checked(Tucker::new(&ranks).refine(false), data).relative_error();
        assert!(checked(Tucker::new(&ranks), data).relative_error() <= exact);
    }
}

#[test]
fn sampling_meets_the_error_of_the_exact_start_at_any_thread_count() {
    let data = noisy(&planted(&[100, 100, 100], &[5, 5, 5], 1), 0.3, 2);
    let [one, three] =
        [1, 3].map(|threads| with_threads(threads, || checked(Tucker::new(&[5, 5, 5]), &data)));
    assert!(one.core() == three.core() && one.factors() == three.factors());
    assert!(
        one.relative_error()
            <= checked(Tucker::new(&[5, 5, 5]).refine(false), &data).relative_error()
    );
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_error_lies_between_the_bounds_that_the_unfoldings_give(
        modes in prop::collection::vec((1..9usize, 0.0..1.0f64), 1..5), allowed in 0.0..1.0f64, seed in 0..1000u64,
    ) {
        let (shape, ranks): (Vec<_>, Vec<_>) = modes.iter().map(|&(n, part)| (n, 1 + (part * n as f64) as usize)).unzip();
        let (data, plain) = (noise(&shape, seed), Tucker::new(&ranks).refine(false));
        let [start, refined] = [plain, Tucker::new(&ranks)].map(|tucker| checked(tucker, &data).relative_error().powi(2));
        let tails = tails(&data, &ranks);
        prop_assert!(tails.iter().all(|&tail| tail <= refined + 1e-12));
        prop_assert!(refined <= start + 1e-12 && start <= tails.iter().sum::<f64>() + 1e-12);
        prop_assert!(checked(Tucker::within(allowed), &data).relative_error() <= allowed + 1e-12);
    }
}

#[test]
fn the_battery() {
    let outcomes = battery(
        &[Takes::AnyScale],
        |data, k, seed| {
            Ok(Tucker::new(&[1, k.min(data.nrows()), k]).seed(seed).fit(&folded(data)?)?.model)
        },
        |model: &TuckerModel, data| match folded(data)?.shape() == model.shape() {
            true => Ok(model.to_dense()?.values().to_vec()),
            false => Err(Error::Data("another shape".into())),
        },
    );
    let data = noise(&[2, 3, 4], 1);
    let errors = [Tucker::new(&[2, 2]).fit(&data), Tucker::within(1.0).fit(&data)];
    insta::assert_snapshot!(format!(
        "{outcomes}\n{}",
        errors.map(|error| error.unwrap_err().to_string()).join("\n")
    ));
}

#[test]
fn a_loose_tolerance_gives_a_sparse_tensor_a_small_core() {
    // A block of ones holds a fifth of the squares, and scattered ones of no structure the rest.
    let mut random = stream(1, 0);
    let block = (0..1000).map(|at| [at / 100, at / 10 % 10, at % 10]);
    let scattered = (0..4000).map(|_| [(); 3].map(|_| random.random_range(10..300)));
    let entries: Vec<[u32; 3]> = block.chain(scattered).collect();
    let indices = (0..3).map(|mode| entries.iter().map(|index| index[mode]).collect()).collect();
    let tensor = Sparse::new(&[300; 3], indices, vec![1.0; entries.len()]).unwrap();
    let model = Tucker::within(0.9).fit(&tensor).unwrap().model;
    assert_eq!(model.core().shape(), [1, 1, 1]);
    assert!((model.relative_error() - 0.8f64.sqrt()).abs() < 1e-3);
}
