//! Values against CVXPY's and mpmath's, quadratic forms against known signs, and refusals.

use rand::RngExt;
use rankwise_convex::Curvature::{self, Affine, Concave, Convex, Unknown};
use rankwise_convex::{Argument, Array, Expr, Interval, Kind, Parser, Shape, atoms};
use rankwise_core::stream;

use super::matrix;

#[test]
fn values_are_those_of_other_libraries() {
    let mut parser = Parser::default();
    for (name, text) in [
        ("x", "[1.5, -2, 0.25, 3]"),
        ("p", "[0.5, 2, 3, 0.25]"),
        ("w", "[1, 0, 2.5, 0.5]"),
        ("v", "[2, -1]"),
        ("A", "[[1, -2, 3], [4, 0.5, -6]]"),
        ("P", "[[2, 1, 0, 0], [1, 2, 0, 0], [0, 0, 1, 1], [0, 0, 1, 1]]"),
    ] {
        let values = parser.expression(text).unwrap().constant_value().unwrap();
        parser.data(name, values).unwrap();
    }
    for line in include_str!("values.txt").lines() {
        let (text, expected) = line.split_once(" = ").unwrap();
        let found = parser.expression(text).expect(text).constant_value().expect(text).values()[0];
        let expected: f64 = expected.parse().unwrap();
        assert!((found - expected).abs() <= 1e-13 * expected.abs(), "{line}, not {found}");
    }
}

#[test]
fn a_norm_of_high_order_does_not_overflow() {
    for scale in [1e-3, 1e3] {
        let norm =
            atoms::pnorm(vec![scale, -scale, 0.0], 500.0).constant_value().unwrap().values()[0];
        assert!((norm / scale - 2f64.powf(0.002)).abs() < 1e-14, "{norm}");
    }
}

fn curvature(p: impl Into<Expr>) -> Curvature {
    let p = p.into();
    let form = atoms::quad_form(Expr::vector("x", p.shape().rows), p);
    let Kind::Apply(atom, arguments) = form.kind() else { panic!("{form} is no atom") };
    let arguments = arguments.iter().map(|expr| Argument { expr, range: Interval::ALL });
    atom.rule(&Vec::from_iter(arguments)).curvature
}

#[test]
fn a_form_is_semidefinite_with_no_tolerance() {
    assert_eq!(curvature(matrix(&[[0.1, 0.3], [0.3, 0.9]])), Convex);
    assert_eq!(curvature(matrix(&[[0.1, 0.3], [0.3, 0.899_999_999_999_999]])), Unknown);
    assert_eq!(curvature(matrix(&[[-1.0, 4.0], [0.0, -4.0]])), Concave);
    assert_eq!(curvature(matrix(&[[0.0, 1e-200], [1e-200, 1e200]])), Unknown);
    assert_eq!(curvature(matrix(&[[1e-150, 0.9], [0.9, 1e150]])), Convex);
    assert_eq!(curvature(matrix(&[[0.0, 2.0], [-2.0, 0.0]])), Affine);
    assert_eq!(curvature(matrix(&[[1.0, 1.0, 1.0], [1.0, 1.0, 2.0], [1.0, 2.0, 9.0]])), Unknown);
}

#[test]
fn large_forms_are_decided_even_if_singular() {
    let mut random = stream(9, 0);
    for (size, rank, shift, expected) in [
        (40, 12, 0.0, Convex),
        (40, 12, -1e-9, Unknown),
        (200, 150, 1e-3, Convex),
        (200, 5, 0.0, Convex),
    ] {
        let factor =
            Vec::from_iter((0..size * rank).map(|_| f64::from(random.random_range(-9..10))));
        let gram = Array::from_fn(Shape { rows: size, columns: size }, |i, j| {
            let products = (0..rank).map(|k| factor[i * rank + k] * factor[j * rank + k]);
            products.sum::<f64>() + shift * f64::from(i == j)
        });
        assert_eq!(curvature(gram), expected, "{size}, {rank}, {shift}");
    }
}

#[test]
fn wrong_arguments_are_named() {
    let mut parser = Parser::default();
    parser.declare("v:vec(3), w:vec(2), X:sym(2)").unwrap();
    let texts = "exp(x, y); kl_div(x); kl_div(v, w); max(); max(v, 0); maximum(x); norm2(v, w); mean(v, w); \
        huber(x, -1); huber(x, y); pnorm(v, 0); norm(X, 3); sum_largest(v); sum_largest(v, 0); dotsort(w, [1, 2, 3]); \
        geo_mean(w, [1, -1]); quad_form(v, X); quad_over_lin(x, v); cvar(v, 1); diff(w, 2); diff(v, 0.5); tv(x)";
    let causes = texts.split("; ").map(|text| {
        let error = parser.expression(text).expect_err(text).to_string();
        format!("{text}: {}\n", error.lines().next().unwrap())
    });
    insta::assert_snapshot!(String::from_iter(causes));
}

#[test]
fn norms_keep_their_values_where_their_powers_leave_floating_point() {
    use rankwise_convex::{Function, Point};
    for text in [
        "norm2(x, y)",
        "pnorm(x, y, 16)",
        "pnorm(x, y, -2)",
        "std(x, y)",
        "quad_over_lin(x, y)",
        "huber(x, 1, y)",
    ] {
        let function = Function::parse(text, "").unwrap();
        let value = |scale: f64| {
            let point = Point::from([
                ("x".into(), (3.0 * scale).into()),
                ("y".into(), (4.0 * scale).into()),
            ]);
            function.value(&point).unwrap() / scale
        };
        for scale in [1e-250, 1e-30, 1e30, 1e250] {
            assert!((value(scale) / value(1.0) - 1.0).abs() < 1e-12, "{text} at {scale:e}");
        }
    }
}

#[test]
fn a_varying_exponent_needs_a_positive_base() {
    for text in ["0^x", "(-2)^x"] {
        let error = rankwise_convex::Function::parse(text, "").unwrap_err();
        assert!(error.to_string().contains("its base must be positive"), "{text}");
    }
}
