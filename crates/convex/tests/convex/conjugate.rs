//! Conjugates are held against known ones, and against the inequality and the identity that define them.

use rand::RngExt;
use rankwise_convex::{Function, Parser, Point, envelope, legendre};
use rankwise_core::stream;

const INFINITY: f64 = f64::INFINITY;

fn point(x: f64, y: f64) -> Point {
    Point::from([("x".into(), x.into()), ("y".into(), y.into())])
}

#[test]
fn values_match_known_conjugates() {
    for (expression, conditions, at, is_closed, known) in [
        ("x*log(x)", "", "x = 1", true, 1.0),
        ("exp(x)", "", "x = 0", true, 0.0),
        ("exp(x)", "", "x = -1", true, INFINITY),
        ("-log(x)", "", "x = -1", true, -1.0),
        ("1/x", "x > 0", "x = -4", true, -4.0),
        ("2*x + 1", "", "x = 2", true, -1.0),
        ("2*x + 1", "", "x = 3", true, INFINITY),
        ("max(1, x)", "", "x = 0.5", true, -0.5),
        ("x^2", "0 <= x <= 1", "x = 3", true, 2.0),
        ("abs(x)^3/3", "", "x = 4", true, 16.0 / 3.0),
        ("(x + y)^2", "", "x = 1, y = 1", true, 0.25),
        ("(x + y)^2", "", "x = 1, y = 2", true, INFINITY),
        ("log(exp(x) + exp(y))", "", "x = 0.5, y = 0.5", true, -(2.0_f64).ln()),
        ("norm1(x, y)^2/2", "", "x = 3, y = -4", true, 8.0),
        ("x^2/y", "y > 0", "x = 2, y = -1", true, 0.0),
        ("x^2/y", "y > 0", "x = 2, y = -0.9", true, INFINITY),
        ("x", "norm2(x, y) <= 2", "x = 4, y = 4", true, 10.0),
        ("sqrt(1 + x^2)", "", "x = 0.6", false, -0.8),
        ("sqrt(1 + x^2)", "", "x = 1", false, 0.0),
        ("sqrt(1 + x^2)", "", "x = 1.001", false, INFINITY),
        ("x^2 + abs(x)", "", "x = 3", false, 1.0),
    ] {
        let conjugate = Function::parse(expression, conditions).unwrap().conjugate().unwrap();
        let value = conjugate.value(&Parser::default().point(at).unwrap()).unwrap();
        assert_eq!(conjugate.formula().is_some(), is_closed, "{expression}");
        assert!(value == known || (value - known).abs() < 1e-8, "{expression} at {at}: {value}");
    }
}

#[test]
fn fenchel_young_is_tight_at_the_gradient_and_the_biconjugate_is_the_function() {
    let mut random = stream(3, 0);
    for (expression, conditions) in [
        ("3*exp(2*x + 1) + x - 4 + y^4", ""),
        ("x^2 + x*y + y^2 + x", ""),
        ("logistic(x - y) + (x + 2*y - 1)^2", ""),
        ("x*log(x) - 2*log(y)", ""),
        ("exp(x) + y^2", "0 <= x <= 2, y >= 0.1"),
        ("huber(x) - sqrt(y)", ""),
        ("exp(x) + exp(y) + (x - y)^2", ""),
    ] {
        let function = Function::parse(expression, conditions).unwrap();
        let conjugate = function.conjugate().unwrap();
        let twice = conjugate.formula().and_then(|formula| formula.conjugate().ok());
        for _ in 0..4 {
            let [x, y, u, v] = [(); 4].map(|()| random.random_range(0.2..1.8));
            let slope = function.gradient(&point(x, y)).unwrap();
            let dual = conjugate.value(&slope).unwrap();
            let gap = |x: f64, y: f64| {
                let pairing = x * slope["x"].values()[0] + y * slope["y"].values()[0];
                function.value(&point(x, y)).unwrap() + dual - pairing
            };
            assert!(gap(x, y).abs() < 1e-7 && gap(u, v) > -1e-7, "{expression} at {x}, {y}");
            if let Some(twice) = &twice {
                let [again, value] = [twice.value(&point(x, y)), function.value(&point(x, y))];
                assert!((again.unwrap() - value.unwrap()).abs() < 1e-6, "{expression} at {x}, {y}");
            }
        }
    }
}

#[test]
fn a_function_that_is_not_convex_is_refused() {
    let error = Function::parse("x^4 - x^2", "").unwrap().conjugate().unwrap_err();
    assert!(error.to_string().contains("only a convex function"));
}

#[test]
fn samples_match_a_search_of_them_all() {
    let mut random = stream(5, 0);
    let points = Vec::from_iter((0..40).map(|at| f64::from(at) + random.random_range(0.0..0.9)));
    let values = Vec::from_iter(points.iter().map(|_| random.random_range(-9.0..9.0)));
    let samples = Vec::from_iter(points.iter().copied().zip(values.iter().copied()));
    let slopes = Vec::from_iter((0..60).map(|_| random.random_range(-3.0..3.0)));
    for (slope, found) in slopes.iter().zip(legendre(&points, &values, &slopes).unwrap()) {
        let best = samples.iter().map(|(x, f)| slope * x - f).fold(-INFINITY, f64::max);
        assert!((found - best).abs() < 1e-12);
    }
    for (at, found) in envelope(&points, &values).unwrap().into_iter().enumerate() {
        let pairs = samples[..at].iter().flat_map(|a| samples[at..].iter().map(move |b| (a, b)));
        let chords = pairs.map(|(a, b)| a.1 + (b.1 - a.1) * (points[at] - a.0) / (b.0 - a.0));
        assert!((found - chords.fold(values[at], f64::min)).abs() < 1e-12);
    }
}

#[test]
fn infinite_samples_are_left_out_and_bad_ones_refused() {
    let found = envelope(&[0.0, 1.0, 2.0, 3.0], &[INFINITY, 1.0, INFINITY, 3.0]).unwrap();
    assert_eq!(found, [INFINITY, 1.0, 2.0, 3.0]);
    assert!(envelope(&[1.0, 1.0], &[0.0, 0.0]).unwrap_err().to_string().contains("sample 2"));
    assert!(legendre(&[1.0], &[f64::NAN], &[0.0]).is_err());
    assert!(legendre(&[], &[], &[0.0]).is_err());
}

#[test]
fn a_nearly_singular_form_is_not_taken_for_a_singular_one() {
    let conjugate = Function::parse("(x + 1e6*y)^2 + y^2", "").unwrap().conjugate().unwrap();
    assert!(conjugate.formula().is_none_or(|formula| formula.constraints().is_empty()));
}
