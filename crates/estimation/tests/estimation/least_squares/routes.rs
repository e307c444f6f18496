use std::ops::ControlFlow;

use rankwise_core::{Error, Status};
use rankwise_estimation::LeastSquares;

use super::*;

#[test]
fn every_route_agrees_with_the_pseudo_inverse() {
    for (rows, columns) in [(300, 9), (150, 70), (6, 11), (1, 3), (25, 270)] {
        let (noise, y) = (normal(rows, columns, 1), normal(rows, 2, 2));
        // Half the entries are zero, one column is far from zero, and the first two rows are the same.
        let x = Mat::from_fn(rows, columns, |i, j| {
            noise[(i.max(1) % rows, j)].max(0.0) + if j == 2 { 20.0 } else { 0.0 }
        });
        let weights = Vec::from_iter((0..rows).map(|i| ((i + 1) % 4) as f64));
        for penalty in [0.0, 0.7] {
            let settings = LeastSquares::new().weights(&weights).ridge(penalty);
            let expected = by_svd(&x, &y, &weights, penalty);
            let fitted =
                Mat::from_fn(rows, columns + 1, |i, j| if j == 0 { 1.0 } else { x[(i, j - 1)] });
            let fitted = product(fitted.as_ref(), expected.as_ref());
            let misses =
                column((0..rows).map(|i| weights[i].sqrt() * (y[(i, 1)] - fitted[(i, 1)])));
            let fits = [
                settings.fit(&x, y.as_ref()),
                settings.fit(&sparse(&x), y.as_ref()),
                settings.summarize(&x, y.as_ref()).and_then(|moments| moments.solve()),
                settings.fit_operator(&x.as_ref(), y.as_ref()),
            ];
            let models = fits.map(|fit| fit.unwrap().model);
            for model in &models {
                assert_close(model.coefficients(), expected.as_ref(), 1e-8);
                assert_close(model.predict(&x).unwrap().as_ref(), fitted.as_ref(), 1e-8);
                assert_close(model.predict(&sparse(&x)).unwrap().as_ref(), fitted.as_ref(), 1e-8);
                assert!((model.residual_norm(1) - misses.norm_l2()).abs() < 1e-8);
            }
            assert_eq!(models[0].rank(), models[2].rank());
            assert_near(
                models[0].degrees_of_freedom().unwrap(),
                models[2].degrees_of_freedom().unwrap(),
                1e-12,
            );
        }
    }
}

#[test]
fn a_free_intercept_is_the_limit_of_a_vanishing_penalty() {
    for (rows, columns, shift) in [(6, 11, 3.0), (8, 270, 3.0), (8, 270, 0.0)] {
        let (noise, y) = (normal(rows, columns, 1), column((0..rows).map(|i| 50.0 + i as f64)));
        // The first two rows are the same, and without a shift the columns are centred.
        let entry = |i: usize, j| noise[(i.max(1), j)];
        let mean = |j| (0..rows).map(|i| entry(i, j)).sum::<f64>() / rows as f64;
        let x = Mat::from_fn(rows, columns, |i, j| entry(i, j) - mean(j) + shift);
        let expected = LeastSquares::new().ridge(1e-9).fit(&x, y.as_ref()).unwrap().model;
        let settings = LeastSquares::new().free_intercept(true);
        for fit in [settings.fit(&x, y.as_ref()), settings.fit_operator(&x.as_ref(), y.as_ref())] {
            assert_close(fit.unwrap().model.coefficients(), expected.coefficients(), 1e-8);
        }
    }
}

#[test]
fn dependent_terms_are_named_and_share_their_coefficient() {
    let (base, y) = (normal(40, 3, 3), normal(40, 1, 4));
    let x = Mat::from_fn(40, 7, |i, j| {
        let (a, b, c) = (base[(i, 0)] + 10.0, base[(i, 1)], base[(i, 2)]);
        [a, b, c, 2.54 * a, if i < 9 { 0.3 } else { 0.1 + 0.2 }, 0.0, b + c][j]
    });
    let names = ["inches", "left", "right", "cm", "dose", "unused", "both"].map(String::from);
    let fit = LeastSquares::new().names(&names).fit(&x, y.as_ref()).unwrap();
    assert_close(fit.model.coefficients(), by_svd(&x, &y, &[1.0; 40], 0.0).as_ref(), 1e-12);
    assert_eq!((fit.model.rank(), fit.model.degrees_of_freedom()), (Some(4), Some(36.0)));
    assert_eq!(fit.model.condition_number(), Some(f64::INFINITY));
    assert_near(fit.model.leverages(&x).unwrap().iter().sum(), 4.0, 1e-13);
    insta::assert_snapshot!(fit.report.warnings.join("\n"));
}

#[test]
fn a_sparse_row_may_lack_a_column_that_was_moved() {
    let model = LeastSquares::new()
        .fit(&column([10.0, 11.0]), column([21.0, 23.0]).as_ref())
        .unwrap()
        .model;
    assert_digits(model.predict(&sparse(&column([0.0]))).unwrap().as_ref(), &[1.0], 1e-14);
}

#[test]
fn a_wide_fit_keeps_its_rank_at_wild_scales() {
    let (noise, y) = (normal(5, 300, 5), normal(5, 1, 6));
    let x = Mat::from_fn(5, 300, |i, j| noise[(i, j)] * if j == 0 { 1e40 } else { 1.0 });
    let model = LeastSquares::new().fit(&x, y.as_ref()).unwrap().model;
    assert_eq!(model.rank(), Some(5));
    assert_close(model.predict(&x).unwrap().as_ref(), y.as_ref(), 1e-13);
}

#[test]
fn a_large_sparse_polynomial_is_solved_by_iteration() {
    let (rows, columns, mut random) = (12_000, 1100, stream(7, 0));
    let unit = |j: u32| 10_f64.powi(j as i32 % 9 - 4);
    let mut entry = |j: u32| (j, unit(j) * random.random_range(-1.0..1.0));
    let x =
        Csr::from_rows(columns, (0..rows).map(|i| [entry(i % 500), entry(500 + i % 600)])).unwrap();
    let term = |(&j, &x): (&u32, &f64)| x / unit(j) - (x / unit(j)).powi(2);
    let y = column(
        x.view()
            .rows()
            .map(|(places, values)| 3.0 + places.iter().zip(values).map(term).sum::<f64>()),
    );
    let settings = LeastSquares::new().degree(2);
    let fit = settings.fit(&x, y.as_ref()).unwrap();
    let slopes = (0..columns as u32).flat_map(|j| [1.0 / unit(j), -unit(j).powi(-2)]);
    assert_eq!((fit.report.status, fit.model.rank()), (Status::Converged, None));
    assert_digits(fit.model.coefficients(), &Vec::from_iter([3.0].into_iter().chain(slopes)), 1e-8);

    let short = settings.max_iterations(2).fit(&x, y.as_ref()).unwrap().report;
    assert_eq!(
        (short.status, short.iterations, short.warnings.len()),
        (Status::IterationLimit, 2, 1)
    );
    let cancelled = settings.observer(&|_| ControlFlow::Break(())).fit(&x, y.as_ref());
    assert_eq!(cancelled.unwrap_err(), Error::Cancelled);
}

#[test]
fn many_terms_keep_their_digits_however_nearly_dependent() {
    let (rows, columns) = (200, 90);
    let whole = |rows, columns, seed| {
        let draws = normal(rows, columns, seed);
        Mat::from_fn(rows, columns, |i, j| (8.0 * draws[(i, j)]).round())
    };
    let (own, planted) = (whole(rows, columns, 1), whole(columns, 1, 2) + column([0.5; 90]));
    let settings = LeastSquares::new().intercept(false);
    // The factor in `f64` first serves for all, then for the coefficients alone, and then not at all.
    for shared in [0.0, 4.0, 32.0, 256.0, 1024.0, 4096.0, 1e6] {
        let x = Mat::from_fn(rows, columns, |i, j| own[(i, j)] + shared * own[(i, 0)]);
        let exact = settings.fit(&x, product(x.as_ref(), planted.as_ref()).as_ref()).unwrap().model;
        assert_digits(exact.coefficients(), planted.col_as_slice(0), 1e-15);
        assert_eq!(exact.residual_norm(0), 0.0);

        let noisy = settings.fit(&x, normal(rows, 1, 3).as_ref()).unwrap().model;
        // The first column alone makes the others nearly dependent, so their errors are those of `own`.
        let (inverse, sd) = (pseudo_inverse(own.as_ref()).unwrap(), noisy.residual_sd(0).unwrap());
        let expected = Vec::from_iter(inverse.row_iter().skip(1).map(|row| sd * row.norm_l2()));
        assert_digits(noisy.standard_errors().unwrap().get(1.., ..), &expected, 1e-10);
    }
}
