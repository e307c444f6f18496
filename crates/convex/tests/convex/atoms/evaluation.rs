//! Values and derivatives of whole functions, at edges and kinks.

use rankwise_convex::{Function, Parser, Point};

pub fn read(expression: &str, conditions: &str, at: &str) -> (Function, Point) {
    let mut parser = Parser::default();
    parser.declare("v:vec(3), X:sym(2)").unwrap();
    (parser.function(expression, conditions).unwrap(), parser.point(at).unwrap())
}

#[test]
fn the_value_is_infinite_just_outside_the_domain() {
    for (expression, conditions, at, expected) in [
        ("log(x)", "", "x = 0", f64::INFINITY),
        ("-1/x", "", "x = 0", f64::INFINITY),
        ("1/(1/x)", "", "x = 0", f64::INFINITY),
        ("0*sqrt(x)", "", "x = -1", f64::INFINITY),
        ("x^3", "", "x = -2", -8.0),
        ("x", "x > 1", "x = 1", f64::INFINITY),
        ("x", "x >= 1", "x = 1", 1.0),
        ("x", "x >= 0", "x = -1e-300", f64::INFINITY),
        ("max(v)", "sum(v) == 0.6", "v = [0.1, 0.2, 0.3]", 0.3),
        ("max(v)", "sum(v) == 0.6", "v = [0.1, 0.2, 0.3000000001]", f64::INFINITY),
        ("sum(X)", "X >>= 0", "X = [[1, 3], [3, 9]]", 16.0),
        ("sum(X)", "X >> 0", "X = [[1, 3], [3, 9]]", f64::INFINITY),
        ("sum(X)", "X >>= 0", "X = [[1, 3], [3, 8.9999]]", f64::INFINITY),
    ] {
        let (function, point) = read(expression, conditions, at);
        assert_eq!(function.value(&point), Ok(expected), "{expression} on {conditions} at {at}");
    }
}

#[test]
fn a_gradient_is_given_at_kinks_but_not_where_the_slope_is_infinite() {
    for (expression, at, expected) in [
        ("norm2(v)", "v = [0, 0, 0]", Some(vec![0.0; 3])),
        ("max(v)", "v = [1, 0, 1]", Some(vec![0.5, 0.0, 0.5])),
        ("sum(rel_entr([0, 1, 1], v))", "v = [1, 1, 1]", Some(vec![0.0, -1.0, -1.0])),
        ("max(sqrt(x), 1)", "x = 0", Some(vec![0.0])),
        ("sum_squares(X)", "X = [[1, 2], [2, 3]]", Some(vec![2.0, 4.0, 4.0, 6.0])),
        ("geo_mean(v)", "v = [0, 0, 0]", None),
        ("sqrt(x)", "x = 0", None),
        ("entr(x)", "x = 0", None),
        ("log(x)", "x = -1", None),
    ] {
        let (function, point) = read(expression, "", at);
        let gradient = function.gradient(&point).ok().and_then(|it| it.into_values().next());
        assert_eq!(gradient.map(|it| it.values().to_vec()), expected, "{expression}");
    }
}

#[test]
fn a_hessian_is_given_only_where_it_exists() {
    for (expression, at, expected) in [
        ("log_sum_exp(x, y)", "x = 0, y = 0", Some(vec![0.25, -0.25, -0.25, 0.25])),
        ("huber(x)", "x = 0", Some(vec![2.0])),
        ("abs(x)^2", "x = 0", Some(vec![2.0])),
        ("abs(x)^3", "x = 0", Some(vec![0.0])),
        ("x^2 + abs(0)", "x = 0", Some(vec![2.0])),
        ("norm_inf(v)", "v = [3, 0, 0]", Some(vec![0.0; 9])),
        ("sum_largest(v, 2)", "v = [3, 3, 0]", Some(vec![0.0; 9])),
        ("sum_largest(v, 2)", "v = [3, 0, 0]", None),
        ("huber(x)", "x = 1", None),
        ("abs(x)", "x = 0", None),
        ("pos(x)^2", "x = 0", None),
        ("norm2(v)", "v = [0, 0, 0]", None),
    ] {
        let (function, point) = read(expression, "", at);
        assert_eq!(
            function.hessian(&point).ok().map(|it| it.values().to_vec()),
            expected,
            "{expression}"
        );
    }
}

#[test]
fn a_hessian_product_needs_no_matrix() {
    let (function, _) = read("sum_squares(cumsum(v)) + sum(v^3)", "", "v = [0, 0, 0]");
    let product = function.compile().unwrap().hessian_times(&[1.0, 2.0, 3.0], &[1.0, 0.0, -1.0]);
    assert_eq!(product, Some(vec![10.0, 2.0, -18.0]));
}

#[test]
fn a_point_that_does_not_fit_is_named() {
    let causes =
        [("x + y", "x = 1"), ("x", "x = 1, z = 2"), ("v", "v = [1, 2, 3]"), ("log(x)", "x = 0")];
    let causes = causes.map(|(expression, at)| {
        let (function, point) = read(expression, "", at);
        function.hessian(&point).unwrap_err().to_string()
    });
    insta::assert_snapshot!(causes.join("\n"));
}

#[test]
fn values_and_derivatives_survive_extreme_scales() {
    let (decades, cosh) = (600.0 * std::f64::consts::LN_10, 1.116_997_383_080_855_5e308);
    for (expression, at, order, expected) in [
        ("rel_entr(x, 1e-300)", 1e300, 0, 1e300 * decades),
        ("rel_entr(x, 1e-300)", 1e7, 0, 1e7 * decades * (307.0 / 600.0)),
        ("rel_entr(x, 1e300)", 1e-300, 0, -1e-300 * decades),
        ("rel_entr(x, 1e300)", 1e-300, 1, 1.0 - decades),
        ("kl_div(x, 1e-300)", 1e300, 0, 1e300 * (decades - 1.0)),
        ("log(x/1e300)", 1e-300, 0, -decades),
        ("cosh(x)", 710.0, 0, cosh),
        ("cosh(x)", -710.0, 1, -cosh),
        ("sinh(x)", 710.0, 1, cosh),
        ("log_normcdf(x)", -1e100, 1, 1e100),
        ("log_normcdf(x)", -1e100, 2, -1.0),
        ("log_normcdf(x)", -1e4, 1, 1e4 + 1e-4 - 2e-12),
        ("log_normcdf(x)", -1e4, 2, 1e-8 - 1.0),
        ("log_normcdf(x)", 0.0, 2, -std::f64::consts::FRAC_2_PI),
    ] {
        let mut compiled = Function::parse(expression, "").unwrap().compile().unwrap();
        let found = match order {
            0 => compiled.value(&[at]),
            1 => compiled.gradient(&[at]).expect(expression)[0],
            _ => compiled.hessian(&[at]).expect(expression).values()[0],
        };
        assert!((found / expected - 1.0).abs() < 1e-13, "{expression} at {at:e}: {found:e}");
    }
}
