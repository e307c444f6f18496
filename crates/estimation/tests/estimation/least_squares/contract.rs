use rankwise_core::summary::{Plot, Value};
use rankwise_core::{Part, Persist, Result};
use rankwise_estimation::{Description, LeastSquares, LinearModel};
use rankwise_linalg::mat;
use rankwise_testkit::{Takes, battery};

use super::*;

#[test]
fn passes_the_battery() {
    insta::assert_snapshot!(battery(
        &[Takes::NoK, Takes::AnyScale],
        |x, _, _| Ok(LeastSquares::new().fit(x, normal(x.nrows(), 1, 0).as_ref())?.model),
        |model, x| Ok(model.predict(x)?.col_as_slice(0).to_vec()),
    ));
}

#[test]
fn bad_input_is_explained() {
    let (x, y, plain) = (normal(3, 1, 1), normal(3, 1, 2), LeastSquares::new());
    let fit = |settings: LeastSquares<'_>, x: &Mat<f64>, y: &Mat<f64>| -> Result<String> {
        Ok(settings.fit(x, y.as_ref())?.report.warnings.join("\n"))
    };
    let model = plain.fit(&x, y.as_ref()).unwrap().model;
    let mut moments = plain.summarize(&x, y.as_ref()).unwrap();
    let done = |result: Result<()>| result.map(|()| String::new());
    let mut spoilt = normal(20, 9, 3);
    spoilt[(17, 8)] = f64::NAN;
    let outcomes = [
        fit(plain.weights(&[1.0, -2.0, 1.0]), &x, &y),
        fit(plain.weights(&[1.0, f64::NAN, 1.0]), &x, &y),
        fit(plain.weights(&[1.0]), &x, &y),
        fit(plain.weights(&[0.0; 3]), &x, &y),
        fit(plain.degree(0), &x, &y),
        fit(plain.degree(usize::MAX), &x, &y),
        fit(plain.ridge(-1.0), &x, &y),
        fit(plain.names(&[]), &x, &y),
        fit(plain.indicators(&[1]), &x, &y),
        fit(plain, &x, &normal(2, 1, 0)),
        fit(plain, &x, &normal(3, 0, 0)),
        fit(plain, &x, &column([1.0, f64::NAN, 2.0])),
        fit(plain, &column([1.0, 2.0, f64::INFINITY]), &y),
        fit(plain, &spoilt, &normal(20, 1, 0)),
        done(
            plain
                .fit(spoilt.transpose().to_owned().transpose(), normal(20, 1, 0).as_ref())
                .map(drop),
        ),
        done(plain.fit_operator(&spoilt.as_ref(), normal(20, 1, 0).as_ref()).map(drop)),
        fit(plain.degree(2), &(&x * 1e200), &y),
        fit(plain, &(&x * 1e-315), &(&y * 1e-315)),
        fit(plain.weights(&[1e300; 3]), &x, &(&y * 1e200)),
        fit(plain, &x, &(&x * 2.0)),
        fit(plain.degree(4), &x, &y),
        done(model.intervals(95.0).map(drop)),
        done(model.predict(&mat![[1.0, 2.0]]).map(drop)),
        done(model.predict(&mat![[f64::NAN]]).map(drop)),
        done(plain.degree(2).fit_operator(&x.as_ref(), y.as_ref()).map(drop)),
        done(plain.fit_operator(&x.as_ref(), y.as_ref()).unwrap().model.intervals(0.95).map(drop)),
        done(moments.merge(&plain.intercept(false).summarize(&x, y.as_ref()).unwrap())),
    ];
    let lines = outcomes.map(|outcome| match outcome {
        Ok(warnings) => format!("warning: {warnings}"),
        Err(error) => format!("error: {error}"),
    });
    insta::assert_snapshot!(lines.join("\n"));
}

#[test]
fn a_stored_model_says_the_same() {
    let (x, names) = (normal(30, 2, 1), ["age".to_owned(), "dose".to_owned()]);
    for (responses, shape) in [(1, vec![5]), (2, vec![5, 2])] {
        let y = normal(30, responses, 2);
        let model = LeastSquares::new().degree(2).names(&names).fit(&x, y.as_ref()).unwrap().model;
        let parts = model.to_parts();
        let stored = parts.iter().find(|part| part.0 == "coefficients").unwrap().1;
        assert!(matches!(stored, Part::Array { shape: found, .. } if *found == shape));
        let description = Description {
            plots: true,
            data: Some(((&x).into(), y.as_ref())),
            ..Description::default()
        };
        let summary = model.summary(&description);
        assert_eq!(
            (summary.plots.len(), summary.tables[0].rows.len()),
            (3 * responses, 5 * responses)
        );
        assert_eq!(LinearModel::from_parts(&parts).unwrap().summary(&description), summary);
    }
}

#[test]
fn a_summary_has_flat_lists_and_draws_the_outlier() {
    let x = normal(9000, 1, 1);
    let mut y = &x + normal(9000, 1, 2);
    y[(4321, 0)] = 50.0;
    let model = LeastSquares::new().fit(&x, y.as_ref()).unwrap().model;
    let summary = model.summary(&Description {
        plots: true,
        data: Some(((&x).into(), y.as_ref())),
        ..Description::default()
    });
    let list = |values: MatRef<'_, f64>| Value::from_iter(values.col(0).iter().copied());
    let expected = [
        ("confidence", 0.95.into()),
        ("terms", Value::from_iter(["intercept", "x1"])),
        ("coefficients", list(model.coefficients())),
        ("standard_errors", list(model.standard_errors().unwrap().as_ref())),
    ];
    assert_eq!(summary.details, expected.map(|(key, value)| (key.to_owned(), value)));
    assert_eq!(summary.plots.len(), 3);
    for plot in &summary.plots {
        let Plot::Chart(chart) = plot else { panic!("not a chart") };
        assert!(chart.traces[0].points.len() <= 2000);
        assert_eq!(chart.traces[0].labels.last().unwrap(), "Row 4322");
    }
}
