//! Proofs from derivatives are held against functions whose curvature is known, and against sharp thresholds.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rankwise_convex::Verdict::{Affine, Concave, Convex};
use rankwise_convex::{Array, Expr, Function, Shape, Verdict};

/// A case is an expression, and then its conditions after a bar.
fn function(case: &str) -> Function {
    let (expression, conditions) = case.split_once('|').unwrap_or((case, ""));
    Function::parse(expression, conditions).unwrap()
}

fn verdict(case: &str) -> Verdict {
    function(case).check().unwrap().verdict
}

fn assert_all(expected: Verdict, cases: &[&str]) {
    let missed = Vec::from_iter(cases.iter().filter(|case| verdict(case) != expected));
    assert!(missed.is_empty(), "not proved {expected}: {missed:#?}");
}

fn assert_none_convex(cases: &[&str]) {
    // A domain with a gap is refused, which proves nothing either.
    let is_proved = |case: &&&str| {
        function(case).check().is_ok_and(|check| matches!(check.verdict, Convex | Affine))
    };
    let wrong = Vec::from_iter(cases.iter().filter(is_proved));
    assert!(wrong.is_empty(), "wrongly proved convex: {wrong:#?}");
}

#[test]
fn polynomials_are_decided_exactly() {
    assert_all(
        Convex,
        &[
            "x^4 - 2*x^3 + 2*x^2",
            "x^6 - 5*x^4 + 15*x^2",
            "x^3 - x^2 | x >= 1/3",
            "x^4 - x^2 | x >= 1/sqrt(6)",
            "x^4 + y^4 + x^2*y^2 + z^2",
            "x^3 + y^3 - 3*x*y | x > 0, y > 0, 4*x*y >= 1",
            "(x - y)^4 - 2*(x - y)^3 + 2*(x - y)^2",
            "x^4 + y^4 + z^4 + x^2*y^2 + y^2*z^2 + x*y*z + x^2 + y^2 + z^2",
        ],
    );
}

#[test]
fn cancellation_is_exact() {
    assert_all(Affine, &["(x^2 - 1)/(x - 1) | x > 1", "sin(x)^2 + cos(x)^2"]);
    assert_all(
        Convex,
        &[
            "x^2/(1 + x) | x > -1",
            "x^x",
            "x*atan(x)",
            "exp(x) + exp(-x) - x^2",
            "x*asinh(x) - sqrt(1 + x^2)",
            "(x - y)*(log(x) - log(y))",
            "x*log(x) + y*log(y) + (1 - x - y)*log(1 - x - y) - x^2 - y^2",
        ],
    );
}

#[test]
fn singular_hessians_are_proved() {
    assert_all(Convex, &["x^3/y^2 | x > 0, y > 0", "sqrt(x^2 + x*y + y^2)", "(x^4 + y^4)^(1/4)"]);
    assert_all(Concave, &["x*y*z/(x*y + y*z + x*z) | x > 0, y > 0, z > 0"]);
}

#[test]
fn zeros_poles_and_infinity_are_reached() {
    assert_all(
        Convex,
        &[
            "(exp(x) - 1)/x | x > 0",
            "log(1 + x)/x | x > 0",
            "x/(exp(x) - 1) | x > 0",
            "x^4 + cos(x) + x^2/2",
            "x^2 + sin(x) + 0.3*cos(2*x)",
            "x^2 + 0.01*exp(-100*(x - 50)^2)",
            "x^2*log(x) | x >= exp(-1.5)",
            "log(x)^2 | 0 < x <= e",
            "sin(x) | pi <= x <= 2*pi",
        ],
    );
    assert_all(Concave, &["log(1 - normcdf(x))", "(1 + 1/x)^x | x > 0", "(x - 1)/log(x) | x > 1"]);
}

#[test]
fn kinks_are_crossed() {
    assert_all(
        Convex,
        &[
            "abs(x) - log(1 + abs(x))",
            "sqrt(x^2 - 2*x + 1)",
            "abs(x^2 - 1) + x^2",
            "abs(x^2 - 2) + x^2",
            "abs(x*y) + x^2 + y^2",
            "x^2 - huber(x)",
        ],
    );
}

#[test]
fn equalities_remove_variables() {
    assert_all(Convex, &["x^2 - y^2 | x == 2*y", "x*y*z | x == 1, y == z"]);
    assert_all(Concave, &["x*y | x + y == 1"]);
}

#[test]
fn a_hessian_that_is_right_almost_everywhere_is_not_enough() {
    assert_none_convex(&[
        "x^2 - abs(x)",
        "-(x^2)^(1/3)",
        "-log(x^2)",
        "1/x^2",
        "x^2 + x/abs(x)",
        "100*x^2 - abs(x)^1.5",
        "5*x^2 - sqrt(x^4 - 4*x^2 + 4)",
        "5*x^2 - abs(x^2 - 2)",
        "x^2 - sqrt(1 - cos(x)) | -1 < x < 7",
        "x^2 + y^2 - sqrt(x^2*y^2)",
        "x^2 + y^2 - sqrt(x^2 + y^2)",
        "5*x^2 + 5*y^2 - sqrt((x^2 + y^2 - 1)^2)",
        "(x^2*(x - 1))^1.5",
        "y^3 - x^2 | x >= 0, x <= 0, y >= -1",
        "z^3 + x*y | x >= y, y >= x",
    ]);
}

#[test]
fn what_is_only_just_false_is_not_proved() {
    assert_none_convex(&[
        "x^4 - 1e-20*x^2",
        "x^2 - 1e-17*exp(x)",
        "x^2 + 2.0000000001*cos(x)",
        "x^3 | x >= -1e-9",
        "-sin(x) | 0 <= x <= 3.1416",
        "x^3/y^2.000001 | x > 0, y > 0",
        "x^2 + 0.0101*exp(-100*(x - 50)^2)",
        "x^2*log(x) | x >= 0.22313",
    ]);
}

/// The quadratic form of a dense matrix that has this least eigenvalue.
fn dense_form(size: usize, least: f64) -> Function {
    let column = |i: usize| libm::sin(i as f64 + 1.0);
    let entry = |i, j| column(i) * column(j) + if i == j { least } else { 0.0 };
    let matrix = Expr::from(Array::from_fn(Shape { rows: size, columns: size }, entry));
    let x = Expr::vector("x", size);
    // The extra term keeps it from being read as one atom.
    Function::new(x.matmul(matrix.matmul(&x)) + 1e-3 * least * x.entry(0, 0) * x.entry(1, 0))
        .unwrap()
}

#[test]
fn a_large_quadratic_is_proved_in_floating_point() {
    assert_eq!(dense_form(120, 1e-6).check().unwrap().verdict, Convex);
    assert_ne!(dense_form(120, -1e-6).check().unwrap().verdict, Convex);
}

#[test]
fn a_proof_shows_the_simplified_derivative() {
    let proof = function("x*atan(x)").check().unwrap().proof();
    let claim = "the second derivative in x is 2/(x^2 + 1)^2 >= 0";
    assert!(proof.iter().any(|step| step.claim == claim), "{proof:#?}");
}

/// Each is convex just if the weight W is at least the number beside it.
const THRESHOLDS: &[(&str, f64)] = &[
    ("x^4 - 2*x^3 + W*x^2", 1.5),
    ("W*x^2 + log(1 + x^2)", 0.125),
    ("W*x^2 + exp(-x^2)", 1.0),
    ("W*x^2 + sin(x) + cos(x)", std::f64::consts::FRAC_1_SQRT_2),
    ("W*x^2 - log(1 + exp(x))", 0.125),
    ("W*exp(x) - x^3 | x > 0", 6.0 / std::f64::consts::E),
    ("W*(x^2 + y^2) + sin(x)*sin(y)", 0.5),
    ("W*(x^2 + y^2) + abs(x*y)", 0.5),
    ("W*(x^4 + y^4) + 6*x^2*y^2", 1.0),
    ("x^W/y^2 | x > 0, y > 0", 3.0),
];

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn verdicts_turn_at_the_true_threshold(family in 0..THRESHOLDS.len(), digits in 1..9) {
        let (text, threshold) = THRESHOLDS[family];
        let with = |weight: String| verdict(&text.replace('W', &weight));
        let gap = 0.1_f64.powi(digits);
        prop_assert_ne!(with(format!("{:.9}", threshold - gap)), Convex, "{}", text);
        prop_assert_eq!(with(format!("{:.4}", threshold + gap.max(1e-3))), Convex, "{}", text);
    }
}

#[test]
fn arithmetic_in_an_exponent_is_exact() {
    assert_none_convex(&["x^(0.3/0.1)", "x^(1e17 + 3 - 1e17)"]);
    assert_all(Convex, &["x^(0.6/0.1) + 6*x"]);
    for text in ["x^2147483649", "x^(0.5 + 1e-17)"] {
        assert!(Function::parse(text, "").unwrap_err().to_string().contains("too many digits"));
    }
}
