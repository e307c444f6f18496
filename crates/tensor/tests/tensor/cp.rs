use proptest::prelude::*;
use rand::RngExt;
use rankwise_core::{Error, Fit, Status, stream};
use rankwise_linalg::Mat;
use rankwise_tensor::{Cp, CpModel, Dense, Jennrich, Sparse};
use rankwise_testkit::{Takes, battery, with_threads};

use crate::{distance, factors, folded, mapped, noise, noisy, outer_sum, seeded};

/// The fit, once its error is found true.
#[track_caller]
fn checked(cp: Cp<'_>, data: &Dense<'_>) -> Fit<CpModel> {
    let fit = cp.fit(data).unwrap();
    let (claimed, error) =
        (fit.model.relative_error(), distance(data, &fit.model.to_dense().unwrap()));
    assert!((claimed - error).abs() < 1e-5 * error + 1e-11, "{claimed} is not {error}");
    assert!(fit.model.weights().is_sorted_by(|a, b| a >= b));
    fit
}

/// The least, over planted components, of the best product of cosines with a found one.
fn worst_match(planted: &[Mat<f64>], found: &CpModel) -> f64 {
    let cosine = |a, b| -> f64 {
        planted
            .iter()
            .zip(found.factors())
            .map(|(x, y)| x.col(a).transpose() * y.col(b) / x.col(a).norm_l2())
            .product()
    };
    let best = |a| (0..found.weights().len()).map(|b| cosine(a, b)).fold(-1.0, f64::max);
    (0..planted[0].ncols()).map(best).fold(1.0, f64::min)
}

fn with_gaps(tensor: &Dense<'_>, share: f64) -> Dense<'static> {
    let mut random = stream(7, 0);
    mapped(tensor, |_, value| if random.random_bool(share) { f64::NAN } else { value })
}

#[test]
fn jennrich_needs_only_two_modes_as_long_as_the_rank() {
    for shape in [&[9, 2, 8][..], &[2, 7, 2, 30], &[12, 12, 12]] {
        let planted = factors(shape, 7, -1.0, 1);
        let fit = Jennrich::new(7).fit(&outer_sum(&planted)).unwrap();
        assert!(fit.model.relative_error() < 1e-9 && fit.report.warnings.is_empty());
        assert!(worst_match(&planted, &fit.model) > 1.0 - 1e-9);
    }
}

#[test]
fn a_complex_pair_gives_real_factors_and_a_warning() {
    // Multiplication of complex numbers has rank 2 over the complex numbers, and 3 over the reals.
    let product = Dense::new(&[2, 2, 2], vec![1.0, 0.0, 0.0, 1.0, 0.0, 1.0, -1.0, 0.0]).unwrap();
    let fit = Jennrich::new(2).fit(&product).unwrap();
    assert!(fit.report.warnings[0].starts_with("2 of the eigenvalues are complex"));
    assert!(fit.model.relative_error() < 0.8);
    assert!(checked(Cp::new(3), &product).model.relative_error() < 1e-9);
}

#[test]
fn noisy_tensors_are_fitted_at_least_as_well_as_their_planted_factors_fit() {
    // Entries from 0 to 1 give cosines of 0.75, and from 0.3 to 1 of 0.91.
    let cases =
        [(&[40, 40, 40][..], 8), (&[5, 60, 30], 7), (&[9, 10, 11, 12], 5), (&[8, 8, 8], 10)];
    for (seed, (shape, k)) in (0..).zip(cases) {
        for least in [-1.0, 0.0, 0.3] {
            let truth = outer_sum(&factors(shape, k, least, seed));
            let data = noisy(&truth, 0.02, seed);
            let error = checked(Cp::new(k), &data).model.relative_error();
            assert!(error <= distance(&data, &truth), "{shape:?}, {least}: {error}");
        }
    }
}

#[test]
fn a_rank_above_every_length_is_recovered() {
    let planted = factors(&[7, 7, 7], 9, -1.0, 3);
    let fit = checked(Cp::new(9), &outer_sum(&planted));
    assert!(fit.model.relative_error() < 1e-9 && worst_match(&planted, &fit.model) > 1.0 - 1e-9);
}

#[test]
fn missing_values_are_predicted() {
    let truth = outer_sum(&factors(&[20, 18, 22], 4, -1.0, 1));
    for share in [0.02, 0.5, 0.85] {
        let fit = checked(Cp::new(4), &with_gaps(&truth, share));
        assert!(distance(&truth, &fit.model.to_dense().unwrap()) < 1e-8, "{share}");
    }
    let slice =
        mapped(&noisy(&truth, 0.01, 1), |place, x| if place < 18 * 22 { f64::NAN } else { x });
    let fit = checked(Cp::new(4), &slice);
    assert!(fit.model.relative_error() < 0.011);
    assert!(
        fit.model.factors()[0].row(0).norm_max() < 1e-9 && fit.report.warnings[0].contains("slice")
    );
}

#[test]
fn a_few_entries_in_a_hundred_give_the_planted_fit() {
    for seed in 0..3 {
        let truth = outer_sum(&factors(&[50; 3], 5, -1.0, seed));
        let data = with_gaps(&noisy(&truth, 0.05, seed), 0.97);
        let model = checked(Cp::new(5), &data).model;
        assert!(model.relative_error() <= distance(&data, &truth), "{seed}");
    }
}

#[test]
fn nonnegative_factors_are_recovered() {
    let mut planted = factors(&[25, 20, 30], 5, -0.5, 1);
    planted.iter_mut().for_each(|factor| {
        *factor = Mat::from_fn(factor.nrows(), 5, |i, r| factor[(i, r)].max(0.0))
    });
    let truth = outer_sum(&planted);
    for data in [noisy(&truth, 0.1, 1), with_gaps(&noisy(&truth, 0.1, 1), 0.3)] {
        let model = checked(Cp::new(5).nonnegative(true), &data).model;
        assert!(
            model
                .factors()
                .iter()
                .all(|factor| factor.col_iter().all(|column| column.min().unwrap() >= 0.0))
        );
        assert!(
            model.relative_error() <= distance(&data, &truth)
                && worst_match(&planted, &model) > 0.99
        );
    }
    let negative = mapped(&truth, |_, x| -x);
    assert!(
        (checked(Cp::new(2).nonnegative(true), &negative).model.relative_error() - 1.0).abs()
            < 1e-9
    );
}

#[test]
fn a_tensor_of_lower_border_rank_is_called_degenerate() {
    for (seed, level) in [(1, 0.0), (2, 0.0), (3, 0.0), (4, 1e-3)] {
        let pair = factors(&[6], 2, -1.0, seed).remove(0);
        let columns = |mode| Mat::from_fn(6, 3, |i, r| pair[(i, usize::from(r == mode))]);
        let data = outer_sum(&[0, 1, 2].map(columns));
        let fit = Cp::new(2).fit(&noisy(&data, level, seed)).unwrap();
        assert!(level > 0.0 || fit.report.status == Status::Degenerate, "{:?}", fit.report);
        assert!(Cp::new(3).fit(&data).unwrap().model.relative_error() < 1e-6);
    }
    let unit =
        Dense::from_fn(&[2, 2, 2], |index| f64::from(index.iter().sum::<usize>() == 1)).unwrap();
    assert_eq!(Cp::new(2).fit(&unit).unwrap().report.status, Status::Degenerate);
}

#[test]
fn components_that_cancel_but_do_not_diverge_are_not() {
    let mut planted = factors(&[15, 15, 15], 2, 0.4, 1);
    planted[0].col_mut(1).iter_mut().for_each(|x| *x = -*x);
    let fit = checked(Cp::new(2), &noisy(&outer_sum(&planted), 0.01, 1));
    assert!(fit.report.status == Status::Converged && worst_match(&planted, &fit.model) > 0.999);
}

#[test]
fn components_that_an_exact_fit_does_not_need_have_no_weight() {
    for (value, nonnegative) in [(1.0, false), (1.0, true), (0.0, false), (0.0, true)] {
        let data = Dense::from_fn(&[4, 4, 4], |_| value).unwrap();
        let fit = checked(Cp::new(3).nonnegative(nonnegative), &data);
        assert!(
            (fit.model.weights()[0] - 8.0 * value).abs() < 1e-12
                && fit.model.weights()[1..] == [0.0; 2]
        );
        assert_eq!(fit.report.status, Status::Converged);
    }
}

#[test]
fn threads_change_no_bit() {
    let data = with_gaps(&noisy(&outer_sum(&factors(&[50, 40, 60], 3, 0.0, 1)), 0.1, 1), 0.1);
    let [one, three] =
        [1, 3].map(|threads| with_threads(threads, || Cp::new(3).fit(&data).unwrap().model));
    assert!(one.factors() == three.factors() && one.weights() == three.weights());
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn any_small_tensor_gets_a_true_error(
        shape in prop::collection::vec(1..6usize, 2..5), k in 1..7usize, nonnegative: bool, gaps: bool, seed in 0..1000u64,
    ) {
        let data = mapped(&noise(&shape, seed), |place, x| if gaps && place % 5 == 1 { f64::NAN } else { x });
        let fit = Cp::new(k).nonnegative(nonnegative).max_iterations(50).fit(&data).unwrap();
        let error = distance(&data, &fit.model.to_dense().unwrap());
        prop_assert!((fit.model.relative_error() - error).abs() < 1e-6 && error < 1.0 + 1e-6, "{error} {fit:?}");
    }
}

#[test]
fn the_battery() {
    let outcomes = battery(
        &[Takes::AnyScale, Takes::Missing],
        // More components than a mode is long are allowed, so the battery's limit is set here.
        |data, k, seed| {
            Ok(Cp::new(if k == 13 { 0 } else { k })
                .max_iterations(20)
                .seed(seed)
                .fit(&folded(data)?)?
                .model)
        },
        |model: &CpModel, data| match folded(data)?.shape() == model.shape() {
            true => Ok(model.to_dense()?.values().to_vec()),
            false => Err(Error::Data("another shape".into())),
        },
    );
    let (gaps, vector) = (Dense::from_fn(&[2, 2, 2], |_| f64::NAN).unwrap(), noise(&[4], 1));
    let errors = [
        Cp::new(1).fit(&gaps),
        Cp::new(1).fit(&vector),
        Jennrich::new(4).fit(&noise(&[9, 3, 2], 1)),
    ];
    insta::assert_snapshot!(format!(
        "{outcomes}\n{}",
        errors.map(|error| error.unwrap_err().to_string()).join("\n")
    ));
}

#[test]
fn one_entry_in_twenty_is_enough_for_a_low_rank() {
    let truth = outer_sum(&factors(&[50, 50, 50], 5, -1.0, 1));
    let data = with_gaps(&noisy(&truth, 0.05, 1), 0.95);
    assert!(checked(Cp::new(5), &data).model.relative_error() <= distance(&data, &truth));
}

#[test]
fn large_tensors_are_fitted_as_well_as_their_planted_factors_fit() {
    for (least, nonnegative) in [(-1.0, false), (0.3, false), (0.0, true)] {
        let truth = outer_sum(&factors(&[100, 105, 110], 6, least, 1));
        let data = noisy(&truth, 0.1, 1);
        let model = checked(Cp::new(6).nonnegative(nonnegative), &data).model;
        assert!(model.relative_error() <= distance(&data, &truth), "{least}");
    }
}

#[test]
fn the_error_of_a_small_sparse_tensor_stays_true_when_components_cancel() {
    // a⊗a⊗b + a⊗b⊗a + b⊗a⊗a has no best fit of rank 2.
    for seed in 0..20 {
        let [a, b] = [0, 1].map(|r| factors(&[2], 2, -1.0, seed)[0].col(r).to_owned());
        let value = |i: &[usize]| {
            a[i[0]] * a[i[1]] * b[i[2]] + a[i[0]] * b[i[1]] * a[i[2]] + b[i[0]] * a[i[1]] * a[i[2]]
        };
        let dense = Dense::from_fn(&[2; 3], value).unwrap();
        let indices = [4, 2, 1].map(|step| (0..8).map(|place| place / step % 2).collect());
        let sparse = Sparse::new(&[2; 3], indices.into(), dense.values().to_vec()).unwrap();
        let model = Cp::new(2).fit(&sparse).unwrap().model;
        let error = distance(&dense, &model.to_dense().unwrap());
        assert!((model.relative_error() - error).abs() < 1e-3, "{seed}");
    }
}
