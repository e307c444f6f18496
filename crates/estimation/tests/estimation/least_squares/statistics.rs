use std::f64::consts::TAU;

use rankwise_estimation::LeastSquares;
use rankwise_linalg::{condition_number, gram, mat, positive_inverse};

use super::*;

/// The line 1.3 + 0.8 x, with residuals −0.3, 0.9, −0.9 and 0.3.
fn line() -> (Mat<f64>, Mat<f64>) {
    (column([0.0, 1.0, 2.0, 3.0]), column([1.0, 3.0, 2.0, 4.0]))
}

#[test]
fn a_line_meets_the_textbook_formulas() {
    let (x, y) = line();
    let model = LeastSquares::new().fit(&x, y.as_ref()).unwrap().model;
    assert_digits(model.coefficients(), &[1.3, 0.8], 1e-15);
    assert_close(
        model.covariance(0).unwrap().as_ref(),
        mat![[0.63, -0.27], [-0.27, 0.18]].as_ref(),
        1e-15,
    );
    assert_near(model.residual_sd(0).unwrap(), 0.9_f64.sqrt(), 1e-15);
    assert_near(model.r_squared(0).unwrap(), 0.64, 1e-15);
    assert_near(model.adjusted_r_squared(0).unwrap(), 0.46, 1e-15);
    // With two degrees of freedom, P(|T| ≤ t) = t / √(2 + t²).
    let t = [1.3 / 0.63_f64.sqrt(), 0.8 / 0.18_f64.sqrt()];
    assert_digits(model.t_values().unwrap().as_ref(), &t, 1e-15);
    assert_digits(
        model.p_values().unwrap().as_ref(),
        &t.map(|t| 1.0 - t / (2.0 + t * t).sqrt()),
        1e-13,
    );
    let test = model.f_test(0).unwrap();
    assert_eq!(test.degrees_of_freedom, [1.0, 2.0]);
    assert_near(test.statistic, 3.2 / 0.9, 1e-14);
    assert_near(test.p_value, 0.2, 1e-13);

    let quantile = 0.9 * (2.0 / 0.19_f64).sqrt();
    assert_near(
        model.intervals(0.9).unwrap().lower[(1, 0)],
        0.8 - quantile * 0.18_f64.sqrt(),
        1e-13,
    );
    let (new, leverage) = (column([5.0]), 0.25 + 3.5 * 3.5 / 5.0);
    let reach = |variance: f64| 5.3 + quantile * (0.9 * variance).sqrt();
    assert_near(
        model.confidence_intervals(&new, 0.9).unwrap().upper[(0, 0)],
        reach(leverage),
        1e-13,
    );
    assert_near(
        model.prediction_intervals(&new, 0.9, None).unwrap().upper[(0, 0)],
        reach(leverage + 1.0),
        1e-13,
    );
    assert_near(
        model.prediction_intervals(&new, 0.9, Some(&[4.0])).unwrap().upper[(0, 0)],
        reach(leverage + 0.25),
        1e-13,
    );

    let deviance = 4.0 * ((TAU * 0.45).ln() + 1.0);
    assert_near(model.aic(0).unwrap(), deviance + 6.0, 1e-14);
    assert_near(model.bic(0).unwrap(), deviance + 3.0 * 4_f64.ln(), 1e-14);
    let scaled = Mat::from_fn(4, 2, |i, j| if j == 0 { 0.5 } else { x[(i, 0)] / 14_f64.sqrt() });
    assert_near(
        model.condition_number().unwrap(),
        condition_number(scaled.as_ref()).unwrap(),
        1e-14,
    );
}

#[test]
fn without_an_intercept_sums_of_squares_are_about_zero() {
    let (x, y) = line();
    let model = LeastSquares::new().intercept(false).fit(&x, y.as_ref()).unwrap().model;
    let share = 19.0 * 19.0 / (14.0 * 30.0);
    assert_near(model.r_squared(0).unwrap(), share, 1e-15);
    assert_near(model.adjusted_r_squared(0).unwrap(), 1.0 - (1.0 - share) * 4.0 / 3.0, 1e-14);
    assert_eq!(model.f_test(0).unwrap().degrees_of_freedom, [1.0, 3.0]);
}

#[test]
fn a_row_of_weight_zero_counts_for_nothing() {
    let (x, y) = line();
    let plain = LeastSquares::new().fit(&x, y.as_ref()).unwrap().model;
    let (x, y) = (column([0.0, 1.0, 1e300, 2.0, 3.0]), column([1.0, 3.0, -1e300, 2.0, 4.0]));
    let model =
        LeastSquares::new().weights(&[3.0, 3.0, 0.0, 3.0, 3.0]).fit(&x, y.as_ref()).unwrap().model;
    assert_eq!((model.rows(), model.degrees_of_freedom()), (4, Some(2.0)));
    assert_close(
        model.standard_errors().unwrap().as_ref(),
        plain.standard_errors().unwrap().as_ref(),
        1e-15,
    );
    assert_near(model.log_likelihood(0), plain.log_likelihood(0), 1e-15);
}

#[test]
fn a_ridge_has_the_posterior_covariance() {
    let (x, y) = (normal(20, 4, 1), normal(20, 1, 2));
    let model = LeastSquares::new().intercept(false).ridge(7.0).fit(&x, y.as_ref()).unwrap().model;
    let inverse =
        positive_inverse((gram(x.as_ref()) + Mat::<f64>::identity(4, 4) * 7.0).as_ref()).unwrap();
    let spare = 16.0 + 7.0 * (0..4).map(|j| inverse[(j, j)]).sum::<f64>();
    assert_near(model.degrees_of_freedom().unwrap(), spare, 1e-14);
    let variance = (&y - product(x.as_ref(), model.coefficients())).squared_norm_l2() / spare;
    assert_close(model.covariance(0).unwrap().as_ref(), (inverse * variance).as_ref(), 1e-14);
    assert_eq!(model.f_test(0), None);
}

#[test]
fn a_saturated_fit_has_no_uncertainty_to_give() {
    let (x, y) = line();
    let model = LeastSquares::new().degree(3).fit(&x, y.as_ref()).unwrap().model;
    assert_close(model.predict(&x).unwrap().as_ref(), y.as_ref(), 1e-15);
    assert_eq!(
        (model.standard_errors(), model.residual_sd(0), model.f_test(0)),
        (None, None, None)
    );
}

#[test]
fn indicators_take_no_powers() {
    let noise = normal(20, 2, 3);
    let x = Mat::from_fn(20, 4, |i, j| {
        [noise[(i, 0)], (i % 2) as f64, 1.0 + f64::from(i < 7), noise[(i, 1)]][j]
    });
    let (y, settings) = (normal(20, 1, 4), LeastSquares::new().degree(2).indicators(&[3]));
    let terms =
        |settings: LeastSquares<'_>| settings.fit(&x, y.as_ref()).unwrap().model.terms().join(" ");
    assert_eq!(terms(settings), "intercept x1 x1^2 x2 x3 x4");
    assert_eq!(terms(settings.intercept(false)), "x1 x1^2 x2 x3 x3^2 x4");
    let expanded = Vec::from_iter(settings.terms(4).unwrap().expand(&[2.0, 3.0, 4.0, 5.0]));
    assert_eq!(expanded, [1.0, 2.0, 4.0, 3.0, 9.0, 4.0, 16.0, 5.0]);
}
