//! Nonnegative factorisation against planted factors, closed forms and its optimality conditions.

use std::ops::ControlFlow;

use rand::RngExt;
use rankwise_core::{Csr, Error, Part, Persist, Progress, Status, stream};
use rankwise_factor::{Loss, Nmf, NmfModel, Unlisted};
use rankwise_linalg::{Mat, MatRef, Matrix, product, singular_values};
use rankwise_testkit::{Takes, battery, with_threads};

const LOSSES: [Loss; 2] = [Loss::Frobenius, Loss::KullbackLeibler];

/// Uniform entries, of which a share is zero.
fn uniform(rows: usize, columns: usize, zeros: f64, seed: u64) -> Mat<f64> {
    let mut random = stream(seed, 0);
    Mat::from_fn(
        rows,
        columns,
        |_, _| if random.random_bool(zeros) { 0.0 } else { random.random() },
    )
}

/// Factors that each hold a diagonal block, which makes them the only ones of their product.
fn planted(n: usize, d: usize, k: usize) -> [Mat<f64>; 2] {
    let [w, h] = [(n, 1), (d, 2)].map(|(lines, seed)| {
        let random = uniform(lines, k, 0.4, seed);
        Mat::from_fn(lines, k, |i, a| if i < k { f64::from(i == a) } else { random[(i, a)] })
    });
    [w, h.transpose().to_owned()]
}

fn exact(n: usize, d: usize, k: usize) -> Mat<f64> {
    let [w, h] = planted(n, d, k);
    product(w.as_ref(), h.as_ref())
}

fn changed(data: &Mat<f64>, change: impl Fn(usize, usize, f64) -> f64) -> Mat<f64> {
    Mat::from_fn(data.nrows(), data.ncols(), |i, j| change(i, j, data[(i, j)]))
}

fn hide(data: &Mat<f64>, share: f64) -> Mat<f64> {
    let mask = uniform(data.nrows(), data.ncols(), share, 9);
    changed(data, |i, j, x| if mask[(i, j)] == 0.0 { f64::NAN } else { x })
}

/// The same data as a sparse matrix, which leaves out what `unlisted` stands for.
fn sparse(data: &Mat<f64>, unlisted: Unlisted) -> Csr {
    let listed = |x: f64| if unlisted == Unlisted::Zero { x != 0.0 } else { !x.is_nan() };
    let row = |i| (0..).zip(data.row(i).iter().copied()).filter(|&(_, x)| listed(x));
    Csr::from_rows(data.ncols(), (0..data.nrows()).map(row)).unwrap()
}

/// The fits of the data as a dense matrix and as both kinds of sparse one. Each is checked to
/// transform its own data into its `w`.
fn fit_each_way(nmf: Nmf<'_>, data: &Mat<f64>) -> [NmfModel; 3] {
    let (zero, missing) = (sparse(data, Unlisted::Zero), sparse(data, Unlisted::Missing));
    let ways: [(Matrix<'_>, _); 3] = [
        (data.into(), Unlisted::Zero),
        ((&zero).into(), Unlisted::Zero),
        ((&missing).into(), Unlisted::Missing),
    ];
    ways.map(|(data, unlisted)| {
        let model = nmf.unlisted(unlisted).fit(data).unwrap().model;
        assert_eq!(model.transform(data).unwrap(), model.w());
        assert!(model.shares().is_sorted_by(|a, b| *a >= b - 1e-14));
        model
    })
}

fn fitted(model: &NmfModel) -> Mat<f64> {
    product(model.w(), model.h())
}

fn distance(found: &Mat<f64>, truth: &Mat<f64>) -> f64 {
    (found - truth).norm_l2() / truth.norm_l2()
}

/// The loss of each entry and its derivative by the fitted value, from the definitions.
fn losses(loss: Loss, data: &Mat<f64>, fitted: &Mat<f64>) -> [Mat<f64>; 2] {
    let entry = |x: f64, y: f64| match loss {
        _ if x.is_nan() => [0.0, 0.0],
        Loss::Frobenius => [0.5 * (x - y).powi(2), y - x],
        Loss::KullbackLeibler if x == 0.0 => [y, 1.0],
        Loss::KullbackLeibler => [x * (x / y).ln() - x + y, 1.0 - x / y],
    };
    [0, 1].map(|part| changed(data, |i, j, x| entry(x, fitted[(i, j)])[part]))
}

/// The largest breach of the optimality conditions for a factor with a component in each column.
/// With `unit_length`, the part of the gradient that only changes a component's length is none.
fn breach(
    factor: MatRef<'_, f64>,
    gradient: Mat<f64>,
    [l1, l2]: [f64; 2],
    unit_length: bool,
) -> f64 {
    let gradient = changed(&gradient, |i, a, slope| slope + l1 + l2 * factor[(i, a)]);
    let radial = product(factor.transpose(), gradient.as_ref());
    let tangent =
        |i, a, slope: f64| slope - f64::from(unit_length) * radial[(a, a)] * factor[(i, a)];
    changed(&gradient, |i, a, slope| tangent(i, a, slope).min(factor[(i, a)])).norm_max()
}

#[test]
fn planted_factors_are_recovered() {
    let [_, h] = planted(60, 40, 5);
    for loss in LOSSES {
        for model in fit_each_way(Nmf::new(5).loss(loss), &exact(60, 40, 5)) {
            assert!(model.relative_error() < 1e-9, "{loss:?}: {}", model.relative_error());
            let cosines = product(h.as_ref(), model.h().transpose());
            for a in 0..5 {
                assert!((cosines.row(a).norm_max() / h.row(a).norm_l2() - 1.0).abs() < 1e-9);
            }
            assert!((model.shares().iter().sum::<f64>() - 1.0).abs() < 1e-12);
        }
    }
}

#[test]
fn many_components_are_recovered_from_tall_and_wide_data() {
    for (n, d, k) in [(150, 90, 36), (90, 150, 20)] {
        let data = exact(n, d, k);
        for data in [Matrix::from(&data), Matrix::from(&sparse(&data, Unlisted::Zero))] {
            let model = Nmf::new(k).fit(data).unwrap().model;
            assert!(model.relative_error() < 1e-9, "{n} × {d}: {}", model.relative_error());
        }
    }
}

#[test]
fn one_component_meets_the_closed_forms() {
    let data = uniform(30, 17, 0.3, 3);
    let values = singular_values(data.as_ref()).unwrap();
    let least = (1.0 - (values[0] / data.norm_l2()).powi(2)).sqrt();
    for model in fit_each_way(Nmf::new(1), &data) {
        assert!((model.relative_error() - least).abs() < 1e-10);
    }
    let independent = changed(&data, |i, j, _| data.row(i).sum() * data.col(j).sum() / data.sum());
    for model in fit_each_way(Nmf::new(1).loss(Loss::KullbackLeibler), &data) {
        assert!(distance(&fitted(&model), &independent) < 1e-6);
    }
}

#[test]
fn the_stated_objective_is_stationary_in_every_setting() {
    let complete = changed(&(exact(40, 25, 3) + uniform(40, 25, 0.8, 4)), |_, _, x| 7.0 * x);
    let none = [0.0; 2];
    let penalties = [
        [none, none],
        [[0.5, 0.0], [0.0, 2.0]],
        [[0.2, 1.0], [0.7, 0.1]],
        [[0.3, 0.02], none],
        [none, [0.3, 0.02]],
    ];
    for (data, loss) in
        [complete.clone(), hide(&complete, 0.25)].iter().flat_map(|x| LOSSES.map(|l| (x, l)))
    {
        for [on_w, on_h] in penalties {
            let nmf =
                Nmf::new(3).loss(loss).l1_w(on_w[0]).l2_w(on_w[1]).l1_h(on_h[0]).l2_h(on_h[1]);
            for model in fit_each_way(nmf.tolerance(0.0), data) {
                let (w, h) = (model.w(), model.h().transpose());
                let [values, slopes] = losses(loss, data, &fitted(&model));
                assert!((model.loss_value() / values.sum() - 1.0).abs() < 1e-10);
                let squares = |y: &Mat<f64>| losses(Loss::Frobenius, data, y)[0].sum();
                let error = (squares(&fitted(&model)) / squares(&Mat::zeros(40, 25))).sqrt();
                assert!((model.relative_error() - error).abs() < 1e-10);

                let (unit_w, unit_h) = (on_w == none && on_h != none, on_h == none);
                let breaches = [
                    breach(w, product(slopes.as_ref(), h), on_w, unit_w),
                    breach(h, product(slopes.transpose(), w), on_h, unit_h && on_w != none),
                ];
                assert!(
                    breaches.iter().all(|&b| b < 2e-3),
                    "{loss:?} {on_w:?} {on_h:?}: {breaches:?}"
                );
                for a in 0..3 {
                    assert!(model.shares()[a] > 0.1);
                    assert!(!unit_w || (w.col(a).norm_l2() - 1.0).abs() < 1e-5);
                    assert!(!unit_h || (h.col(a).norm_l2() - 1.0).abs() < 1e-12);
                }
            }
        }
    }
}

#[test]
fn new_rows_get_their_best_weights_however_few_entries_they_have() {
    let rows = hide(&uniform(50, 30, 0.7, 6), 0.5);
    for loss in LOSSES {
        let model = Nmf::new(12).loss(loss).fit(&uniform(40, 30, 0.0, 5)).unwrap().model;
        let w = model.transform(&rows).unwrap();
        let [_, slopes] = losses(loss, &rows, &product(w.as_ref(), model.h()));
        let gradient = product(slopes.as_ref(), model.h().transpose());
        // Newton's method stops at a gain of 1e-12, where slopes are about its square root.
        assert!(breach(w.as_ref(), gradient, [0.0; 2], false) < 1e-5, "{loss:?}");
    }
}

#[test]
fn missing_entries_are_predicted() {
    let truth = exact(80, 60, 3);
    for loss in LOSSES {
        for model in fit_each_way(Nmf::new(3).loss(loss), &hide(&truth, 0.4)) {
            assert!(distance(&fitted(&model), &truth) < 1e-7, "{loss:?}");
        }
    }
}

#[test]
fn lines_that_are_zero_or_unobserved_are_fitted_as_zeros() {
    let truth = changed(&exact(30, 20, 2), |i, j, x| if i == 7 || j == 9 { 0.0 } else { x });
    let unobserved = changed(&truth, |i, j, x| if i == 7 || j == 9 { f64::NAN } else { x });
    for (data, loss) in [&truth, &unobserved].into_iter().flat_map(|x| LOSSES.map(|l| (x, l))) {
        for model in fit_each_way(Nmf::new(2).loss(loss), data) {
            assert!(distance(&fitted(&model), &truth) < 1e-8);
            assert_eq!((model.w().row(7).sum(), model.h().col(9).sum()), (0.0, 0.0));
        }
    }
}

#[test]
fn k_may_pass_the_rank_and_reach_the_shorter_side() {
    let diagonal = Mat::from_fn(12, 12, |i, j| f64::from(i == j));
    let cases = [
        (exact(30, 20, 2), 6),
        (uniform(25, 4, 0.3, 7), 4),
        (uniform(4, 25, 0.3, 7), 4),
        (diagonal, 12),
    ];
    for ((data, k), loss) in cases.iter().flat_map(|case| LOSSES.map(|loss| (case, loss))) {
        for model in fit_each_way(Nmf::new(*k).loss(loss), data) {
            assert!(model.relative_error() < 1e-6, "{k} {loss:?}: {}", model.relative_error());
        }
    }
}

#[test]
fn the_scale_of_the_data_only_scales_w() {
    let data = hide(&uniform(20, 10, 0.2, 8), 0.1);
    for loss in LOSSES {
        let usual = Nmf::new(3).loss(loss).fit(&data).unwrap().model;
        for scale in [-1000, -498, 498, 1000].map(|power| 2f64.powi(power)) {
            let model =
                Nmf::new(3).loss(loss).fit(&changed(&data, |_, _, x| x * scale)).unwrap().model;
            assert_eq!((model.h(), model.relative_error()), (usual.h(), usual.relative_error()));
            assert!(
                distance(
                    &changed(&model.w().to_owned(), |_, _, x| x / scale),
                    &usual.w().to_owned()
                ) < 1e-12
            );
        }
    }
}

#[test]
fn lines_of_very_different_sizes_are_each_fitted() {
    let (data, size) = (exact(40, 30, 3), |line: usize| if line % 4 == 3 { 1e-9 } else { 1.0 });
    for loss in LOSSES {
        for model in
            fit_each_way(Nmf::new(3).loss(loss), &changed(&data, |i, j, x| x * size(i) * size(j)))
        {
            let restored = changed(&fitted(&model), |i, j, x| x / size(i) / size(j));
            assert!(distance(&restored, &data) < 1e-6, "{loss:?}: {}", distance(&restored, &data));
        }
    }
}

#[test]
fn one_huge_line_does_not_hide_the_others() {
    let data = exact(40, 30, 3);
    let huge_row = changed(&data, |i, _, x| if i == 5 { x * 1e6 } else { x });
    let huge_column = changed(&data, |_, j, x| if j == 5 { x * 1e3 } else { x });
    for model in [huge_row, huge_column].iter().flat_map(|data| fit_each_way(Nmf::new(3), data)) {
        assert!(model.relative_error() < 1e-9, "{}", model.relative_error());
    }
    let graded = changed(&data, |_, j, x| x * 10f64.powi(j as i32 % 7));
    assert!(Nmf::new(3).fit(&graded).unwrap().model.relative_error() < 1e-9);
}

#[test]
fn an_error_near_zero_is_accurate() {
    let noise = uniform(40, 30, 0.0, 10);
    let data = changed(&exact(40, 30, 3), |i, j, x| x * (1.0 + 1e-10 * noise[(i, j)]));
    for model in fit_each_way(Nmf::new(3), &data) {
        let error = distance(&fitted(&model), &data);
        assert!(error < 1e-10 && (model.relative_error() / error - 1.0).abs() < 1e-4);
    }
}

#[test]
fn layout_and_threads_change_nothing() {
    let data = uniform(2500, 130, 0.3, 11);
    let (transposed, listed) = (data.transpose().to_owned(), sparse(&data, Unlisted::Zero));
    for loss in LOSSES {
        let fit = |threads, data: Matrix<'_>| {
            with_threads(threads, || {
                Nmf::new(6).loss(loss).max_iterations(3).fit(data).unwrap().model
            })
        };
        for data in [Matrix::from(&data), Matrix::from(&listed)] {
            assert_eq!(fit(1, data).to_parts(), fit(3, data).to_parts());
        }
        let by_columns = fitted(&fit(1, (&data).into()));
        assert!(distance(&fitted(&fit(1, transposed.transpose().into())), &by_columns) < 1e-6);
        assert!(distance(&fitted(&fit(1, (&listed).into())), &by_columns) < 1e-3);
    }
}

#[test]
fn the_objective_falls_until_the_limit_or_a_cancellation() {
    let data = uniform(50, 40, 0.0, 12);
    let fit = Nmf::new(8).max_iterations(15).fit(&data).unwrap();
    let trace = &fit.report.objective;
    assert_eq!((fit.report.status, trace.len()), (Status::IterationLimit, 15));
    assert!(trace.is_sorted_by(|a, b| a >= b));
    assert!((0.0..1e-3).contains(&(trace[14] - fit.model.relative_error().powi(2))));
    let stop = |progress: Progress| {
        if progress.done < 2 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    assert_eq!(Nmf::new(8).observer(&stop).fit(&data).unwrap_err(), Error::Cancelled);
}

#[test]
fn penalties_at_any_scale_give_a_finite_model() {
    let data = uniform(20, 10, 0.2, 13);
    let sizes = [1e-150, 1.0, 1e150];
    for (scale, weight) in sizes.into_iter().flat_map(|scale| sizes.map(|weight| (scale, weight))) {
        let data = changed(&data, |_, _, x| x * scale);
        for nmf in LOSSES.map(|loss| Nmf::new(2).loss(loss)) {
            for nmf in [nmf.l1_w(weight), nmf.l2_h(weight), nmf.l2_w(weight).l1_h(weight)] {
                let model = nmf.fit(&data).unwrap().model;
                assert!(model.relative_error() <= 1.0 + 1e-9, "{scale:e} {weight:e}");
                NmfModel::from_parts(&model.to_parts()).unwrap();
            }
        }
    }
}

#[test]
fn errors_and_warnings_name_the_cause() {
    let data = uniform(6, 5, 0.0, 14);
    let with = |value| changed(&data, |i, j, x| if (i, j) == (3, 1) { value } else { x });
    let gaps = changed(&data, |i, j, x| if i == 0 || (i == 1 && j > 0) { f64::NAN } else { x });
    let vast = Csr::from_rows(4_000_000_000, (0..5000).map(|_| [(0, 1.0)])).unwrap();
    let nmf = Nmf::new(2);
    let fits = [
        nmf.fit(&with(-0.5)),
        nmf.fit(&sparse(&with(f64::INFINITY), Unlisted::Zero)),
        nmf.fit(&hide(&data, 1.0)),
        nmf.unlisted(Unlisted::Missing).fit(&sparse(&hide(&data, 1.0), Unlisted::Missing)),
        Nmf::new(6).fit(&data),
        Nmf::new(5000).fit(&vast),
        nmf.fit(&changed(&data, |_, _, _| f64::MAX)),
        nmf.l1_w(-1.0).fit(&data),
        nmf.l2_h(f64::NAN).fit(&data),
        nmf.max_iterations(1).fit(&data),
        nmf.l1_w(1e3).l1_h(1e3).fit(&data),
        nmf.fit(&Mat::zeros(3, 3)),
        nmf.fit(&gaps),
    ];
    let lines = fits.map(|fit| {
        fit.map_or_else(|e| format!("error: {e}"), |fit| fit.report.warnings.join(" | "))
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn parts_that_no_fit_gives_are_refused() {
    let parts = Nmf::new(1).fit(&uniform(2, 2, 0.0, 15)).unwrap().model.to_parts();
    let array = |shape: [usize; 2], value| Part::Array {
        shape: shape.into(),
        values: vec![value; shape[0] * shape[1]],
    };
    for (name, part) in [
        ("h", array([1, 2], -1.0)),
        ("h", array([2, 2], 1.0)),
        ("loss", Part::Text("other".into())),
    ] {
        let mut parts = parts.clone();
        parts.insert(name, part);
        assert!(NmfModel::from_parts(&parts).unwrap_err().to_string().contains(name));
    }
}

#[test]
fn passes_the_battery() {
    let [squares, divergence] = LOSSES.map(|loss| {
        battery(
            &[Takes::Missing, Takes::AnyScale],
            |data, k, seed| Ok(Nmf::new(k).loss(loss).seed(seed).fit(data)?.model),
            |model, data| {
                Ok(Matrix::from(&model.transform(data)?).entries().map(|entry| entry.2).collect())
            },
        )
    });
    assert_eq!(squares, divergence);
    insta::assert_snapshot!(squares);
}
