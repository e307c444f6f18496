//! Matrix completion against planted matrices and the convex problem's own conditions.

use std::ops::ControlFlow;

use rand::RngExt;
use rand_distr::StandardNormal;
use rankwise_core::{Csr, Error, Persist, Progress, Status, stream};
use rankwise_factor::{Completion, CompletionMethod, CompletionModel};
use rankwise_linalg::{Mat, mat, orthonormal_basis, product, pseudo_inverse, singular_values, svd};
use rankwise_testkit::{Takes, battery, with_threads};

pub fn normal(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut random = stream(seed, 7);
    Mat::from_fn(rows, columns, |_, _| random.sample(StandardNormal))
}

/// A matrix with entries near 1, whose singular values fall evenly by the factor `condition`.
pub fn planted(rows: usize, columns: usize, rank: usize, condition: f64) -> Mat<f64> {
    let left = orthonormal_basis(normal(rows, rank, 1).as_ref());
    let right = orthonormal_basis(normal(columns, rank, 2).as_ref());
    let value = |c: usize| condition.powf(-(c as f64) / (rank - 1).max(1) as f64);
    let left = Mat::from_fn(rows, rank, |i, c| left[(i, c)] * value(c));
    let matrix = product(left.as_ref(), right.transpose());
    &matrix * (((rows * columns) as f64).sqrt() / matrix.norm_l2())
}

/// The matrix with NaN in all but about `share` of its entries.
pub fn sampled(matrix: &Mat<f64>, share: f64) -> Mat<f64> {
    let mut random = stream(3, 0);
    let entry = |i, j| if random.random_bool(share) { matrix[(i, j)] } else { f64::NAN };
    Mat::from_fn(matrix.nrows(), matrix.ncols(), entry)
}

/// The entries that are not NaN.
pub fn listed(matrix: &Mat<f64>) -> Csr {
    let row = |i| (0..).zip(matrix.row(i).iter().copied()).filter(|(_, x)| !x.is_nan());
    Csr::from_rows(matrix.ncols(), (0..matrix.nrows()).map(row)).unwrap()
}

pub fn relative_error(estimate: &Mat<f64>, truth: &Mat<f64>) -> f64 {
    (estimate - truth).norm_l2() / truth.norm_l2()
}

fn predictions(model: &CompletionModel) -> Mat<f64> {
    Mat::from_fn(model.shape().0, model.shape().1, |i, j| model.predict(Some(i), Some(j)))
}

fn nuclear(penalty: f64) -> Completion<'static> {
    Completion::new().method(CompletionMethod::NuclearNorm).penalty(penalty).biases(false)
}

#[test]
fn noiseless_matrices_are_recovered_with_or_without_their_rank() {
    let cases = [
        (1000, 800, 10, 1.0, 0.08),
        (1000, 800, 10, 100.0, 0.08),
        (1200, 60, 3, 5.0, 0.4),
        (90, 300, 1, 1.0, 0.25),
        (30, 20, 3, 2.0, 0.75),
    ];
    for (rows, columns, rank, condition, share) in cases {
        let truth = planted(rows, columns, rank, condition);
        let data = sampled(&truth, share);
        for completion in [Completion::new(), Completion::new().rank(rank)] {
            let fit = completion.fit(&data).unwrap();
            let error = relative_error(&predictions(&fit.model), &truth);
            assert!(error < 1e-6, "{rows} × {columns}, condition {condition}: {error:e}");
            assert_eq!((fit.model.rank(), fit.report.status), (rank, Status::Converged));
            assert_eq!(fit.report.warnings, [""; 0]);
        }
    }
}

#[test]
fn a_given_penalty_of_zero_recovers_the_singular_values_and_coherence() {
    let truth = planted(150, 120, 4, 100.0);
    let completion = Completion::new().rank(4).penalty(0.0).biases(false);
    let model = completion.fit(&sampled(&truth, 0.3)).unwrap().model;
    let exact = svd(truth.as_ref()).unwrap();
    for (found, value) in model.singular_values().iter().zip(&exact.s) {
        assert!((found / value - 1.0).abs() < 1e-8);
    }
    let coherence = |vectors: &Mat<f64>| {
        let leverages = vectors.subcols(0, 4).row_iter().map(|row| row.squared_norm_l2());
        leverages.fold(0.0, f64::max) * vectors.nrows() as f64 / 4.0
    };
    let expected = coherence(&exact.u).max(coherence(&exact.v));
    assert!((model.incoherence().unwrap() - expected).abs() < 1e-6);
    assert_eq!((model.held_out_rmse(), model.trials().len()), (None, 0));
}

#[test]
fn biases_cost_no_rank_and_serve_unseen_ids() {
    let (interaction, offsets) = (planted(200, 60, 3, 1.0), normal(200, 2, 5));
    let entry = |i, j| 1e4 + 3.0 * offsets[(i, 0)] + offsets[(j, 1)] + interaction[(i, j)];
    let truth = Mat::from_fn(200, 60, entry);
    let mut data = sampled(&truth, 0.5);
    let model = Completion::new().fit(&data).unwrap().model;
    assert_eq!(model.rank(), 3);
    assert!((predictions(&model) - &truth).norm_max() < 1e-5);
    assert!((model.predict(Some(8), None) - truth.row(8).sum() / 60.0).abs() < 0.5);
    assert!((model.predict(None, Some(9)) - truth.col(9).sum() / 200.0).abs() < 0.5);

    data.row_mut(4).fill(f64::NAN);
    data.col_mut(6).fill(f64::NAN);
    let model = Completion::new().rank(3).fit(&data).unwrap().model;
    assert!((model.predict(Some(4), Some(0)) - model.predict(None, Some(0))).abs() < 1e-9);
    assert!((model.predict(Some(0), Some(6)) - model.predict(Some(0), None)).abs() < 1e-9);
}

#[test]
fn under_noise_the_rank_is_found_and_the_error_is_near_the_least_possible() {
    let (truth, noise) = (planted(300, 200, 6, 10.0), 0.05);
    let model = Completion::new().fit(&sampled(&(&truth + normal(300, 200, 4) * noise), 0.3));
    let model = model.unwrap().model;
    let freedom = 6.0 * (500.0 - 6.0);
    let least = noise * (freedom / (model.observed() as f64 - freedom)).sqrt();
    assert_eq!(model.rank(), 6);
    assert!(relative_error(&predictions(&model), &truth) < 1.2 * least);
    assert!(model.training_rmse() < noise && noise < model.held_out_rmse().unwrap());
    assert!(model.trials().iter().any(|trial| trial.penalty == model.penalty()));
}

#[test]
fn the_nuclear_norm_of_a_full_matrix_shrinks_its_singular_values() {
    let data = normal(40, 25, 0);
    let exact = svd(data.as_ref()).unwrap();
    for penalty in [0.5, 4.0, 8.0, 30.0] {
        let shrunk = Mat::from_fn(40, 25, |i, c| exact.u[(i, c)] * (exact.s[c] - penalty).max(0.0));
        let model = nuclear(penalty).fit(&data).unwrap().model;
        assert_eq!(model.rank(), exact.s.iter().filter(|&&value| value > penalty).count());
        let expected = product(shrunk.as_ref(), exact.v.transpose());
        assert!((predictions(&model) - expected).norm_max() < 1e-3, "penalty {penalty}");
    }
}

#[test]
fn the_nuclear_norm_fit_meets_the_optimality_conditions() {
    let data = sampled(&(planted(80, 60, 4, 3.0) + normal(80, 60, 4) * 0.3), 0.35);
    for (penalty, biases) in [(0.3, false), (2.0, false), (2.0, true), (9.0, true)] {
        let fit = nuclear(penalty).biases(biases).fit(&data).unwrap();
        let residual = &data - predictions(&fit.model);
        let seen = |i, j| Some(residual[(i, j)]).filter(|r| !r.is_nan()).unwrap_or(0.0);
        let gradient = Mat::from_fn(80, 60, seen) * penalty.recip();
        assert!(singular_values(gradient.as_ref()).unwrap()[0] < 1.001);
        let (u, v) = (fit.model.row_factors(), fit.model.column_factors());
        assert!(relative_error(&product(gradient.as_ref(), v), &u.to_owned()) < 1e-3);
        assert!(relative_error(&product(gradient.transpose(), u), &v.to_owned()) < 1e-3);
        assert!(fit.report.objective.is_sorted_by(|a, b| *b <= a * (1.0 + 1e-9)));
    }
}

#[test]
fn the_nuclear_norm_recovers_a_well_sampled_matrix_with_nothing_given() {
    let truth = planted(80, 70, 2, 2.0);
    let completion = Completion::new().method(CompletionMethod::NuclearNorm);
    let model = completion.fit(&sampled(&truth, 0.5)).unwrap().model;
    assert!(relative_error(&predictions(&model), &truth) < 1e-6);
}

#[test]
fn columns_in_other_units_are_each_filled_better_than_by_their_mean() {
    let signal = planted(160, 10, 2, 1.5) + normal(160, 10, 4) * 0.1;
    let unit = |j: usize| 10f64.powi(j as i32 - 4);
    let truth = Mat::from_fn(160, 10, |i, j| unit(j) * (5.0 + signal[(i, j)]));
    let data = sampled(&truth, 0.9);
    let model = Completion::new().fit(&data).unwrap().model;
    assert!(model.column_scales().is_some());
    let filled = model.transform(&data).unwrap();
    for j in 0..10 {
        let missing = || (0..160).filter(|&i| data[(i, j)].is_nan());
        let by_mean: f64 = missing().map(|i| (truth[(i, j)] - 5.0 * unit(j)).powi(2)).sum();
        assert!((filled.col(j) - truth.col(j)).squared_norm_l2() < 0.6 * by_mean, "column {j}");
    }
}

#[test]
fn gaps_in_a_tall_table_are_filled_nearly_as_by_the_true_conditional_mean() {
    // The last is long enough to be judged by a sample of its rows.
    for (rows, columns) in [(300, 4), (600, 12), (30_000, 5)] {
        let mixing = planted(columns, columns, columns, 10.0);
        let covariance = product(mixing.transpose(), mixing.as_ref());
        let truth = product(normal(rows, columns, 4).as_ref(), mixing.as_ref());
        let data = sampled(&truth, 0.9);
        let mut ideal = truth.clone();
        for i in 0..rows {
            let seen = Vec::from_iter((0..columns).filter(|&j| !data[(i, j)].is_nan()));
            let mut weights = Mat::zeros(seen.len(), 1);
            if !seen.is_empty() {
                let block =
                    Mat::from_fn(seen.len(), seen.len(), |a, b| covariance[(seen[a], seen[b])]);
                let values = Mat::from_fn(seen.len(), 1, |a, _| truth[(i, seen[a])]);
                weights =
                    product(pseudo_inverse(block.as_ref()).unwrap().as_ref(), values.as_ref());
            }
            for j in 0..columns {
                ideal[(i, j)] =
                    (0..seen.len()).map(|a| covariance[(j, seen[a])] * weights[(a, 0)]).sum();
            }
        }
        let fit = with_threads(1, || Completion::new().fit(&data).unwrap());
        let (model, filled) = (&fit.model, fit.model.transform(&data).unwrap());
        assert!(
            model.is_gaussian() && fit.report.warnings.iter().all(|w| w.contains("no observed"))
        );
        let ratio = relative_error(&filled, &truth) / relative_error(&ideal, &truth);
        assert!(ratio < 1.05, "{rows} × {columns}: {ratio}");
        let folded = predictions(&model.fold_in(&data).unwrap());
        assert!(relative_error(&folded, &predictions(model)) < 1e-8);
        let whole = product(model.row_factors(), model.column_factors().transpose());
        let values = singular_values(whole.as_ref()).unwrap();
        assert!(
            model.singular_values().iter().zip(values).all(|(a, b)| (a / b - 1.0).abs() < 1e-8)
        );
        assert_eq!(&with_threads(3, || Completion::new().fit(&data).unwrap().model), model);
        assert_eq!(&CompletionModel::from_parts(&model.to_parts()).unwrap(), model);
    }
}

#[test]
fn a_penalised_fit_to_few_entries_is_no_cause_for_a_warning() {
    let data = sampled(&(planted(300, 200, 3, 2.0) + normal(300, 200, 4) * 0.5), 0.12);
    let fit = Completion::new().rank(30).penalty(3.0).fit(&data).unwrap();
    assert!(fit.model.rank() * 450 > fit.model.observed());
    assert_eq!(fit.report.warnings, [""; 0]);
    assert_eq!(Completion::new().rank(30).fit(&data).unwrap().report.warnings, [""; 0]);
}

#[test]
fn only_the_ends_of_a_scale_bound_the_predictions() {
    let taste = planted(100, 80, 2, 1.0);
    let ratings = Mat::from_fn(100, 80, |i, j| (3.0 + 1.5 * taste[(i, j)]).round().clamp(1.0, 5.0));
    let fit =
        |completion: Completion<'_>, matrix| completion.fit(&sampled(matrix, 0.4)).unwrap().model;
    let (bounded, free) =
        (fit(Completion::new(), &ratings), fit(Completion::new().clip(false), &ratings));
    assert_eq!(bounded.bounds(), [Some(1.0), Some(5.0)]);
    let error = |model| relative_error(&predictions(model), &ratings);
    assert!(error(&bounded) < error(&free));
    assert_eq!(fit(Completion::new(), &(&taste + &ratings)).bounds(), [None; 2]);
}

#[test]
fn new_rows_are_filled_and_keep_what_was_observed() {
    let truth = planted(140, 50, 3, 10.0);
    let data = sampled(&truth, 0.5);
    let model = Completion::new().fit(data.subrows(0, 100)).unwrap().model;
    let (new, mut row) = (data.subrows(100, 40), [0.0; 50]);
    let (filled, folded) = (model.transform(new).unwrap(), model.fold_in(new).unwrap());
    assert!(relative_error(&filled, &truth.subrows(100, 40).to_owned()) < 1e-6);
    folded.fill_row(39, &mut row);
    for j in 0..50 {
        assert!((row[j] - folded.predict(Some(39), Some(j))).abs() < 1e-12);
        assert!(new[(39, j)].is_nan() || filled[(39, j)] == new[(39, j)]);
    }
}

#[test]
fn folding_in_the_training_rows_agrees_with_the_fit() {
    let data = sampled(&(planted(60, 40, 3, 2.0) * 50.0 + normal(60, 40, 4) * 20.0), 0.5);
    let model = Completion::new().rank(4).penalty(90.0).tolerance(1e-12).fit(&data).unwrap().model;
    let again = model.fold_in(&data).unwrap();
    assert!(relative_error(&predictions(&again), &predictions(&model)) < 1e-5);
}

#[test]
fn layout_threads_and_scale_change_nothing() {
    let mut data = sampled(&(planted(400, 300, 3, 2.0) + normal(400, 300, 4) * 0.1), 0.3);
    data[(0, 0)] = 0.0;
    let completion = Completion::new().rank(3);
    let model = with_threads(1, || completion.fit(&data).unwrap().model);
    assert_eq!(model.observed(), listed(&data).view().nnz());
    assert_eq!(with_threads(3, || completion.fit(&listed(&data)).unwrap().model), model);
    assert_eq!(CompletionModel::from_parts(&model.to_parts()).unwrap(), model);
    for scale in [2f64.powi(-500), 2f64.powi(500)] {
        let scaled = completion.fit(&(&data * scale)).unwrap().model;
        let folded = scaled.fold_in(&(&data * scale)).unwrap();
        for (found, error) in [(scaled, 1e-9), (folded, 1e-2)] {
            assert!(
                relative_error(&(predictions(&found) * scale.recip()), &predictions(&model))
                    < error
            );
        }
    }
}

/// Small tables of every shape and sparsity, with many ties and some wild entries.
pub fn awkward_tables() -> impl Iterator<Item = Mat<f64>> {
    let table = |seed| {
        let mut random = stream(seed, 0);
        let (rows, columns) = (random.random_range(1..14), random.random_range(1..14));
        let (missing, kind) = (random.random_range(0.0..0.9), random.random_range(0..5));
        Mat::from_fn(rows, columns, |i, j| match kind {
            _ if i + j > 0 && random.random_bool(missing) => f64::NAN,
            0 => f64::from(random.random_range(0..2)),
            1 => (i * j) as f64,
            2 => random.random_range(-1.0..1.0) * 1e3_f64.powi(j as i32),
            3 => 10f64.powi(random.random_range(-30..30)),
            _ => 0.1 + f64::from(i == j),
        })
    };
    (0..150).map(table)
}

#[test]
fn awkward_tables_give_finite_models() {
    let convex = Completion::new().method(CompletionMethod::NuclearNorm).max_iterations(50);
    let unpenalised = Completion::new().penalty(0.0).max_iterations(50);
    for data in awkward_tables() {
        for completion in [&Completion::new(), &convex, &unpenalised, &nuclear(0.1)] {
            let model = completion.fit(&data).unwrap_or_else(|e| panic!("{e}: {data:?}")).model;
            assert!(model.transform(&data).unwrap().is_all_finite(), "{data:?}");
            assert_eq!(CompletionModel::from_parts(&model.to_parts()), Ok(model));
        }
    }
}

#[test]
fn an_observer_can_cancel_either_stage() {
    for stage in ["choosing", "fitting"] {
        let stop = |at: Progress| match at.stage == stage {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        };
        let fit = Completion::new().observer(&stop).fit(&planted(20, 10, 2, 1.0));
        assert_eq!(fit.unwrap_err(), Error::Cancelled);
    }
}

#[test]
fn the_battery() {
    let run = |takes: &[Takes], completion: &dyn Fn(usize) -> Completion<'static>| {
        battery(
            &[takes, &[Takes::Missing, Takes::AnyScale]].concat(),
            |data, k, seed| Ok(completion(k).seed(seed).fit(data)?.model),
            |model, data| {
                Ok(model.transform(data)?.col_iter().map(|column| column.sum()).collect())
            },
        )
    };
    run(&[Takes::NoK], &|_| Completion::new());
    run(&[Takes::NoK], &|_| Completion::new().method(CompletionMethod::NuclearNorm));
    run(&[], &|k| Completion::new().rank(k).penalty(0.0).biases(false));
    run(&[], &|k| Completion::new().rank(k).penalty(0.5).standardize(true));
    insta::assert_snapshot!(run(&[], &|k| Completion::new().rank(k)));
}

#[test]
fn warnings_and_errors() {
    let nan = f64::NAN;
    let truth = planted(60, 50, 3, 1.0);
    let mut thin = sampled(&truth, 0.7);
    thin.row_mut(2).fill(nan);
    thin.subcols_mut(7, 2).fill(nan);
    thin.row_mut(5).subcols_mut(2, 48).fill(nan);
    let blocks = Mat::from_fn(60, 50, |i, j| if i % 2 == j % 2 { truth[(i, j)] } else { nan });
    let vast = Csr::from_rows(u32::MAX as usize, [[(0, 1.0)], [(9, 2.0)]]).unwrap();
    let new = Completion::new;
    let outcomes = [
        ("too few", new().rank(3).penalty(0.0).fit(&sampled(&truth, 0.1))),
        ("far too few", new().rank(3).fit(&sampled(&truth, 0.05))),
        ("thin lines", new().rank(3).fit(&thin)),
        ("two blocks", new().rank(3).penalty(0.1).fit(&blocks)),
        ("noise", new().fit(&normal(100, 60, 0))),
        ("one entry", new().fit(&mat![[nan, 2.0], [nan, nan]])),
        ("large penalty", nuclear(1e300).fit(&truth)),
        ("capped", nuclear(0.1).rank(2).fit(&truth)),
        ("cut short", nuclear(0.1).max_iterations(2).fit(&sampled(&truth, 0.8))),
        ("all missing", new().fit(&mat![[nan, nan]])),
        ("negative penalty", new().penalty(-1.0).fit(&truth)),
        ("no penalty", nuclear(0.0).fit(&truth)),
        ("no sweeps", new().max_iterations(0).fit(&truth)),
        ("vast", new().fit(&vast)),
    ];
    let lines = outcomes.map(|(name, outcome)| match outcome {
        Ok(fit) => format!("{name}:\n  {}", fit.report.warnings.join("\n  ")),
        Err(error) => format!("{name}: {error}"),
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn empty_rows_and_columns_change_nothing_and_are_like_unseen_ones() {
    let tall = planted(300, 4, 4, 10.0);
    let shifted = Mat::from_fn(300, 4, |i, j| 50.0 + tall[(i, j)]);
    let unlike = Mat::from_fn(300, 4, |i, j| shifted[(i, j)] * 10f64.powi(j as i32));
    for table in [shifted, unlike, planted(40, 50, 2, 1.0)] {
        let data = listed(&sampled(&table, 0.9));
        let (view, spacing) = (data.view(), 1000);
        let row = |i: usize| {
            let (columns, values) = view.row(i / spacing);
            let entries = columns.iter().zip(values).filter(move |_| i.is_multiple_of(spacing));
            entries.map(move |(j, value)| (j * spacing as u32, *value))
        };
        let spread = Csr::from_rows(view.ncols() * spacing, (0..view.nrows() * spacing).map(row));
        let [small, large] =
            [&data, &spread.unwrap()].map(|data| Completion::new().fit(data).unwrap().model);
        assert_eq!(large.predict(Some(7000), Some(2000)), small.predict(Some(7), Some(2)));
        let level = small.predict(None, None);
        assert!((large.predict(Some(1), Some(1)) - level).abs() < 1e-6);
        assert!(
            (level - table.sum() / (view.nrows() * view.ncols()) as f64).abs() < 0.1 + 0.01 * level
        );
    }
}

#[test]
fn a_large_matrix_is_recovered_in_place_whether_dense_or_sparse() {
    let truth = planted(1500, 900, 3, 2.0) * 1e5;
    let seen = sampled(&truth, 0.8);
    let completion = Completion::new().rank(3).penalty(1e-3).biases(false);
    for fit in [completion.fit(&seen), completion.fit(&listed(&seen))] {
        assert!(relative_error(&predictions(&fit.unwrap().model), &truth) < 1e-6);
    }
}
