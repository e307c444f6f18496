//! Robust PCA against planted splits.

use std::ops::ControlFlow;

use rand::RngExt;
use rankwise_core::{Csr, Error, Part, Persist, Status, stream};
use rankwise_factor::{RobustPca, RobustPcaModel, Unlisted};
use rankwise_linalg::{Mat, mat, product};
use rankwise_testkit::{Takes, battery, with_threads};

use crate::completion::{awkward_tables, listed, normal, planted, relative_error, sampled};

/// Errors from a tenth of `size` up to `size`, in about `share` of the entries.
fn errors(like: &Mat<f64>, share: f64, size: f64) -> Mat<f64> {
    let mut random = stream(9, 0);
    Mat::from_fn(like.nrows(), like.ncols(), |_, _| {
        let sign = if random.random() { size } else { -size };
        f64::from(random.random_bool(share)) * sign * random.random_range(0.1..1.0)
    })
}

fn support(matrix: rankwise_linalg::MatRef<'_, f64>) -> Vec<bool> {
    matrix.col_iter().flat_map(|column| column.iter().map(|&x| x != 0.0)).collect()
}

#[test]
fn exact_splits_are_recovered() {
    let cases = [
        (500, 500, 25, 1.0, 0.05, 10.0),
        (200, 200, 10, 1.0, 0.2, 10.0),
        (200, 150, 8, 1000.0, 0.1, 1e6),
        (150, 150, 5, 1.0, 0.1, 1e200),
        (120, 120, 12, 1.0, 0.15, 3.0),
        (150, 200, 10, 10.0, 0.0, 0.0),
        (600, 40, 2, 1.0, 0.1, 5.0),
        (500, 6, 2, 1.0, 0.0, 0.0),
        (20, 10, 1, 1.0, 0.04, 10.0),
        (4, 3, 1, 1.0, 0.0, 0.0),
    ];
    for case @ (rows, columns, rank, condition, share, size) in cases {
        let truth = planted(rows, columns, rank, condition);
        let gross = errors(&truth, share, size);
        let fit = RobustPca::new().fit(&(&truth + &gross)).unwrap();
        let error = relative_error(&fit.model.low_rank(), &truth);
        assert!(error < 1e-6, "{case:?}: {error:e}");
        assert_eq!((fit.model.rank(), fit.model.noise()), (rank, 0.0), "{case:?}");
        assert!(support(fit.model.sparse()) == support(gross.as_ref()), "{case:?}");
        assert!((fit.model.sparse() - &gross).norm_max() < 1e-4 + 1e-12 * size, "{case:?}");
        assert_eq!((fit.report.status, fit.report.warnings.len()), (Status::Converged, 0));
    }
}

#[test]
fn missing_entries_are_filled_whether_nan_or_unlisted() {
    let truth = planted(160, 140, 4, 3.0);
    for share in [0.9, 0.4] {
        let data = sampled(&(&truth + errors(&truth, 0.05, 10.0)), share);
        let model = RobustPca::new().unlisted(Unlisted::Missing).fit(&data).unwrap().model;
        assert!(relative_error(&model.low_rank(), &truth) < 1e-6, "{share} observed");
        assert!((model.corrupted_share() - 0.05).abs() < 0.01);
        let sparse = RobustPca::new().unlisted(Unlisted::Missing).fit(&listed(&data));
        assert_eq!(sparse.unwrap().model, model);
    }
}

#[test]
fn dense_noise_adds_no_rank_and_stays_out_of_the_sparse_part() {
    let truth = planted(200, 150, 6, 5.0);
    let corrupted = &truth + errors(&truth, 0.1, 30.0);
    for noise in [1e-4, 0.02, 0.4] {
        let model =
            RobustPca::new().fit(&(&corrupted + normal(200, 150, 4) * noise)).unwrap().model;
        let least = noise * f64::sqrt(6.0 * 344.0 / 27_000.0);
        assert_eq!(model.rank(), 6, "noise {noise}");
        assert!((model.noise() / noise - 1.0).abs() < 0.05);
        assert!(relative_error(&model.low_rank(), &truth) < 1.2 * least);
        assert!((model.corrupted_share() - 0.1).abs() < 0.01);
    }
}

/// A change of units, from a row, a column and a value to another value.
type Units = fn(usize, usize, f64) -> f64;

const UNITS: [(&str, Units); 5] = [
    ("columns", |_, j, x| x * 10f64.powi(j as i32 % 7 - 3)),
    ("rows", |i, _, x| x * 10f64.powi(i as i32 % 5 - 2)),
    ("common offset", |_, _, x| x + 1e5),
    ("one offset", |_, j, x| x + if j == 2 { 1e4 } else { 0.0 }),
    ("offsets and scales", |_, j, x| (x + 20.0) * 10f64.powi(j as i32 % 4)),
];

#[test]
fn errors_are_found_whatever_the_units_and_offsets() {
    let truth = planted(240, 30, 3, 2.0);
    let gross = errors(&truth, 0.03, 30.0);
    for noise in [0.0, 0.05] {
        let table = &truth + &gross + normal(240, 30, 4) * noise;
        for (name, units) in UNITS {
            let data = Mat::from_fn(240, 30, |i, j| units(i, j, table[(i, j)]));
            let fit = RobustPca::new().fit(&data).unwrap();
            let (model, case) = (fit.model, format!("{name}, noise {noise}"));
            assert!(model.column_scales().is_some() && model.rank() <= 4, "{case}");
            assert_eq!(fit.report.warnings, [""; 0], "{case}");
            let flags = support(model.sparse()).into_iter().zip(support(gross.as_ref()));
            assert!(flags.clone().all(|(found, planted)| found || !planted), "{case}");
            assert!(flags.filter(|&(found, planted)| found && !planted).count() < 40, "{case}");
            for found in [model.low_rank(), model.transform(&data).unwrap()] {
                let plain = |i, j| {
                    (found[(i, j)] - units(i, j, 0.0)) / (units(i, j, 1.0) - units(i, j, 0.0))
                };
                let error = relative_error(&Mat::from_fn(240, 30, plain), &truth);
                assert!(error < 1e-5 + 0.5 * noise, "{case}: {error:e}");
            }
            assert_eq!(RobustPcaModel::from_parts(&model.to_parts()), Ok(model));
        }
    }
}

#[test]
fn an_even_fit_and_the_pursuit_alone_keep_the_units_given() {
    let table = planted(80, 30, 1, 1.0) + normal(80, 30, 4) * 0.05;
    assert_eq!(RobustPca::new().fit(&table).unwrap().model.column_scales(), None);
    let unlike = Mat::from_fn(80, 30, |i, j| UNITS[0].1(i, j, table[(i, j)]));
    assert_eq!(RobustPca::new().refit(false).fit(&unlike).unwrap().model.column_scales(), None);
}

#[test]
fn a_column_that_varies_on_its_own_is_not_taken_for_errors() {
    let mut table = planted(400, 12, 2, 1.0) + normal(400, 12, 4) * 0.2;
    table.col_mut(4).copy_from(normal(400, 1, 5).col(0));
    let model = RobustPca::new().fit(&table).unwrap().model;
    assert!(model.sparse().col(4).iter().filter(|&&error| error != 0.0).count() <= 1);
}

#[test]
fn small_splits_are_mostly_exact_and_otherwise_warned_of() {
    let mut missed = 0;
    for seed in 0..60 {
        let truth = product(normal(20, 2, seed).as_ref(), normal(2, 10, 100 + seed).as_ref());
        let mut random = stream(seed, 0);
        let error = |_, _| f64::from(random.random_bool(0.05)) * random.random_range(-10.0..10.0);
        let fit = RobustPca::new().fit(&(&truth + Mat::from_fn(20, 10, error))).unwrap();
        let exact = relative_error(&fit.model.low_rank(), &truth) < 1e-5;
        assert!(exact || !fit.report.warnings.is_empty(), "seed {seed}");
        missed += usize::from(!exact);
    }
    assert!(missed <= 5, "{missed} missed");
}

#[test]
fn a_moving_object_is_lifted_from_a_flickering_background() {
    let scene = normal(1200, 1, 0);
    let light = |frame: usize| 1.0 + 0.1 * (frame as f64 / 5.0).sin();
    let background = Mat::from_fn(1200, 50, |p, t| (130.0 + 25.0 * scene[(p, 0)]) * light(t));
    let covered = |p: usize, t: usize| (20 * t..20 * t + 100).contains(&p);
    let video = Mat::from_fn(1200, 50, |p, t| if covered(p, t) { 5.0 } else { background[(p, t)] });
    let model = RobustPca::new().fit(&(video + normal(1200, 50, 1) * 2.0)).unwrap().model;
    assert_eq!(model.rank(), 1);
    assert!(relative_error(&model.low_rank(), &background) < 3e-3);
    let wrong = |t| (0..1200).filter(|&p| covered(p, t) != (model.sparse()[(p, t)] != 0.0)).count();
    assert!((0..50).map(wrong).sum::<usize>() < 60);
}

#[test]
fn without_the_refit_no_nearby_split_has_a_lower_objective() {
    let data = planted(30, 20, 2, 1.0) + normal(30, 20, 4) * 0.2;
    let model = RobustPca::new().refit(false).weight(0.2).fit(&data).unwrap().model;
    assert!((model.low_rank() + model.sparse() - &data).norm_max() < 1e-4);
    let objective = |low_rank: &Mat<f64>| {
        let values = rankwise_linalg::singular_values(low_rank.as_ref()).unwrap();
        values.iter().sum::<f64>() + 0.2 * (&data - low_rank).norm_l1()
    };
    let found = model.low_rank();
    let rivals = [0.19, 0.21].map(|weight| RobustPca::new().refit(false).weight(weight).fit(&data));
    for rival in rivals.map(|fit| fit.unwrap().model.low_rank()) {
        assert!(objective(&found) < objective(&rival));
    }
    assert!([0.99, 1.01].iter().all(|&scale| objective(&found) < objective(&(&found * scale))));
}

#[test]
fn new_rows_lose_their_errors_and_gaps() {
    let truth = planted(240, 120, 5, 10.0);
    let data = &truth + errors(&truth, 0.1, 1e6);
    let model = RobustPca::new().fit(data.subrows(0, 200)).unwrap().model;
    let mut new = sampled(&data.subrows(200, 40).to_owned(), 0.7);
    let cleaned = model.transform(&new).unwrap();
    assert!(relative_error(&cleaned, &truth.subrows(200, 40).to_owned()) < 1e-5);
    new.row_mut(0).fill(f64::NAN);
    assert_eq!(model.transform(&new).unwrap().row(0).norm_max(), 0.0);
    let mut row = [0.0; 120];
    model.fill_row(17, &mut row);
    assert!((0..120).all(|j| (row[j] - truth[(17, j)]).abs() < 1e-5));
}

#[test]
fn threads_and_scale_change_nothing() {
    let truth = planted(300, 250, 4, 2.0);
    let data = &truth + errors(&truth, 0.05, 10.0) + normal(300, 250, 4) * 0.01;
    let fit = |data: &Mat<f64>| RobustPca::new().fit(data).unwrap().model;
    let model = with_threads(1, || fit(&data));
    assert_eq!(with_threads(3, || fit(&data)), model);
    assert_eq!(RobustPcaModel::from_parts(&model.to_parts()).unwrap(), model);
    for scale in [2f64.powi(-500), 2f64.powi(500)] {
        let scaled = fit(&(&data * scale));
        assert_eq!(scaled.sparse() * scale.recip(), model.sparse());
        let cleaned = scaled.transform(&(&data * scale)).unwrap() * scale.recip();
        assert!(relative_error(&cleaned, &model.low_rank()) < 1e-3);
    }
}

#[test]
fn awkward_tables_give_finite_models() {
    for data in awkward_tables() {
        let model = RobustPca::new().fit(&data).unwrap_or_else(|e| panic!("{e}: {data:?}")).model;
        assert!(model.transform(&data).unwrap().is_all_finite(), "{data:?}");
        assert_eq!(RobustPcaModel::from_parts(&model.to_parts()), Ok(model));
    }
}

#[test]
fn an_observer_can_cancel() {
    let fit = RobustPca::new().observer(&|_| ControlFlow::Break(())).fit(&normal(5, 4, 0));
    assert_eq!(fit.unwrap_err(), Error::Cancelled);
}

#[test]
fn the_battery() {
    let run = |refit| {
        battery(
            &[Takes::Missing, Takes::AnyScale, Takes::NoK],
            |data, _, seed| Ok(RobustPca::new().refit(refit).seed(seed).fit(data)?.model),
            |model, data| Ok(model.transform(data)?.row_iter().map(|row| row.sum()).collect()),
        )
    };
    assert_eq!(run(false), run(true));
    insta::assert_snapshot!(run(true));
}

#[test]
fn warnings_and_errors() {
    let truth = planted(120, 100, 2, 1.0);
    let mut spoilt = truth.clone();
    spoilt.row_mut(6).copy_from(normal(1, 100, 0).row(0) * 1e4);
    let mut apart = planted(30, 10, 2, 1.0);
    apart.col_mut(4).copy_from(normal(30, 1, 0).col(0));
    let mut hollow = truth.clone();
    hollow.row_mut(2).fill(f64::NAN);
    hollow.subcols_mut(7, 2).fill(f64::NAN);
    let vast = Csr::from_rows(u32::MAX as usize, (0..1000).map(|j| [(j, 1.0)])).unwrap();
    let new = RobustPca::new;
    let outcomes = [
        ("spoilt row", new().fit(&spoilt)),
        ("a column apart", new().fit(&apart)),
        ("empty lines", new().fit(&hollow)),
        ("no structure", new().refit(false).fit(&normal(20, 20, 0))),
        ("cut short", new().max_iterations(1).fit(&truth)),
        ("all missing", new().fit(&mat![[f64::NAN]])),
        ("no weight", new().weight(0.0).fit(&truth)),
        ("bad tolerance", new().tolerance(f64::NAN).fit(&truth)),
        ("vast", new().fit(&vast)),
    ];
    let lines = outcomes.map(|(name, outcome)| match outcome {
        Ok(fit) => format!("{name}: {}", fit.report.warnings.join("; ")),
        Err(error) => format!("{name}: {error}"),
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_noisy_fit_gives_its_rows_what_transform_does() {
    let table = planted(150, 12, 12, 30.0);
    let table = sampled(&(&table + errors(&table, 0.05, 10.0)), 0.95);
    for (name, units) in UNITS.into_iter().chain([("as given", (|_, _, x| x) as Units)]) {
        let data = Mat::from_fn(150, 12, |i, j| units(i, j, table[(i, j)]));
        let model = RobustPca::new().fit(&data).unwrap().model;
        let gap = relative_error(&model.transform(&data).unwrap(), &model.low_rank());
        assert!(model.noise() > 0.0 && gap < 1e-10, "{name}: {gap:e}");
    }
}

#[test]
fn extreme_values_in_a_stored_model_give_an_error_or_finite_rows() {
    let table = planted(60, 12, 2, 1.0) + normal(60, 12, 4) * 0.05;
    let unlike = Mat::from_fn(60, 12, |i, j| UNITS[4].1(i, j, table[(i, j)]));
    for data in [table, unlike] {
        let parts = RobustPca::new().fit(&data).unwrap().model.to_parts();
        let matrices =
            ["vt", "basis"].map(|name| (name, parts.array::<2>(name).map(|a| a.0.to_vec())));
        let vectors = ["column_centres", "column_scales"]
            .map(|name| (name, parts.array::<1>(name).map(|a| a.0.to_vec())));
        for (name, shape) in matrices.into_iter().chain(vectors) {
            let Ok(shape) = shape else { continue };
            for value in [1e308, 1.0, 1e-308] {
                let (mut parts, values) = (parts.clone(), vec![value; shape.iter().product()]);
                parts.insert(name, Part::Array { shape: shape.clone(), values });
                let rows =
                    RobustPcaModel::from_parts(&parts).and_then(|model| model.transform(&data));
                assert!(rows.ok().is_none_or(|rows| rows.is_all_finite()), "{name}, {value:e}");
            }
        }
    }
}

#[test]
fn amid_noise_an_error_in_a_column_of_high_leverage_is_not_fitted() {
    let mut truth = planted(500, 12, 2, 1.0);
    truth.col_mut(4).copy_from(normal(500, 1, 5).col(0));
    let mut data = &truth + normal(500, 12, 4) * 0.2;
    let model = RobustPca::new().fit(&data).unwrap().model;
    data[(0, 4)] += 30.0;
    assert!((model.transform(&data).unwrap()[(0, 4)] - truth[(0, 4)]).abs() < 4.0);
}

#[test]
fn a_large_table_gets_the_rank_it_needs_and_no_more() {
    for (rank, noise, tolerance) in [(90, 0.0, 1e-6), (10, 0.05, 0.02)] {
        let truth = planted(1100, 1000, rank, 1.0);
        let data = &truth + errors(&truth, 0.05, 10.0) + normal(1100, 1000, 5) * noise;
        let model = RobustPca::new().fit(&data).unwrap().model;
        assert_eq!(model.rank(), rank);
        assert!(relative_error(&model.low_rank(), &truth) < tolerance);
    }
}

#[test]
fn constant_columns_do_not_hide_the_noise() {
    let noisy = planted(400, 60, 4, 3.0) + normal(400, 60, 4) * 0.02;
    for (size, rank) in [(0.0, 4), (0.02, 5)] {
        let entry = |i, j: usize| if j.is_multiple_of(2) { size * j as f64 } else { noisy[(i, j)] };
        let model = RobustPca::new().fit(&Mat::from_fn(400, 60, entry)).unwrap().model;
        assert_eq!(model.rank(), rank);
        assert!((model.noise() / 0.02 - 1.0).abs() < 0.15, "{}", model.noise());
    }
}
