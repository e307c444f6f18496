//! What the rules and rewriting prove, and what they must not.

use std::fmt::Write;

use rankwise_convex::Verdict::{self, Affine, Concave, Convex};
use rankwise_convex::{Check, Parser};

/// The check of "expression" or "expression where conditions", in which u and v are vectors.
pub fn check(text: &str) -> rankwise_core::Result<Check> {
    let (expression, conditions) = text.split_once(" where ").unwrap_or((text, ""));
    let mut parser = Parser::default();
    parser.declare("u, v:vec(3)")?;
    parser.function(expression, conditions)?.check()
}

#[track_caller]
pub fn assert_all(verdict: Verdict, cases: &[&str]) {
    for text in cases {
        assert_eq!(check(text).map(|check| check.verdict), Ok(verdict), "{text}");
    }
}

#[test]
fn composition_uses_ranges() {
    assert_all(
        Convex,
        &[
            "exp(x^2) + abs(y)",
            "x^3 where x >= 0",
            "1/x^2 where x < 0",
            "(x^2 - 1)^2 where x > 1",
            "2^x",
            "0.5^log(x)",
            "x^pi",
            "x*x",
            "min(x^2, 5) where -1 < x < 1",
            "x*exp(x) where x >= 0",
            "norm2(x, abs(y))",
            "[1, 2, 3] @ exp(v)",
            "sum(v^[2, 4, 6])",
        ],
    );
    assert_all(
        Concave,
        &[
            "x^3 where x <= 0",
            "1/x where x < 0",
            "log(1 - x^2 - y^2)",
            "sqrt(x)*(1 - x) where x < 1",
        ],
    );
    assert_all(Affine, &["3", "2*(x - y)/7", "0*sin(x)", "abs(x) where x > 0", "x^0 + y^1"]);
}

#[test]
fn signs_follow_from_sums_of_conditions() {
    assert_all(
        Convex,
        &[
            "(x - z)^3 where x > y, y > z",
            "(3*x - 1)^3 where x >= 1/3",
            "(x - 0.1)^3 where x >= 0.1",
            "1/(2*x + 2*y) where y + x > 0",
            "ptp(v)^2",
            "(norm2(x, y) - x)^3",
            "(x^2 - 2*x + 1)^2",
            "cos(x) where pi/2 <= x <= 3*pi/2",
        ],
    );
    assert_all(
        Concave,
        &["sin(x + pi/3) where -pi/3 <= x <= 2*pi/3", "log(sin(x)) where 0 < x < pi"],
    );
    assert_all(Affine, &["max(x, y) where x > y", "abs(x - y) where x < y"]);
}

#[test]
fn power_means_prove_roots_products_and_logarithms() {
    assert_all(
        Convex,
        &[
            "sqrt(1 + x^2)",
            "sqrt(x^2 + x*y + y^2)",
            "sqrt(x^2 + 2*x + 2)",
            "(abs(x)^3 + abs(y)^3)^(1/3)",
            "log(exp(x) + exp(y))",
            "log1p(exp(x))",
            "log(1/x + 1/y) where x, y > 0",
            "x^2/y where y > 0",
            "exp(x)/y where y > 0",
            "x^3/(y*z) where x, y, z > 0",
            "x^-1*y^-2 + 3*x^2/y where x, y > 0",
            "(x^2 + y^2)/z where z > 0",
            "log(sum(exp(v)))",
            "sqrt(1 + sum_squares(v))",
            "-log(t^3 - abs(x)^3) where t > 0",
            "sqrt(v'*[[2, 1, 0], [1, 2, 0], [0, 0, 0]]*v)",
        ],
    );
    assert_all(
        Concave,
        &[
            "sqrt(x*y) where x, y >= 0",
            "x^0.3*y^0.7",
            "x^(1/3)*y^(2/3)",
            "x^2/y where y < 0",
            "x*y/(x + y) where x, y > 0",
            "(sqrt(x) + sqrt(y))^2",
            "1/sum(1/v) where v > 0",
            "prod(v)^(1/3) where v > 0",
            "sqrt(x^2 - y^2) where x >= 0",
            "log(x*y - z^2) where x, y > 0",
            "log(exp(x) - 1)",
            "x/(1 + x) where x >= 0",
        ],
    );
    assert_all(Affine, &["log(exp(x))", "sqrt(x^2) where x > 0"]);
}

#[test]
fn rewriting_finds_atoms_perspectives_and_like_terms() {
    assert_all(
        Convex,
        &[
            "x*log(x)",
            "x*log(x/y) where x, y > 0",
            "(x - y)*(log(x) - log(y))",
            "(x + y)*log((x + y)/2)",
            "x^x",
            "v @ log(v)",
            "y*exp(x/y) where y > 0",
            "y*log(1 + exp(x/y)) where y > 0",
            "t*log_sum_exp(v/t) where t > 0",
            "(y + z)*huber((x + 1)/(y + z)) where y + z > 0",
            "2*x^2 - x^2",
            "pi*x^2 - 3*x^2",
            "x*(x + 1)",
            "v'*v",
            "x^2 + x*y + y^2 + abs(x) + exp(x + y)",
            "[1, -1] @ [x^2, log(y)]",
            "[x^2, log(y)][0]",
        ],
    );
    assert_all(
        Concave,
        &[
            "x*log(1 + y/x) where x, y > 0",
            "-x*log(x) - (1 - x)*log(1 - x)",
            "log(x) + log(y) - log(x + y)",
            "x*y where x + y == 1",
        ],
    );
    assert_all(
        Affine,
        &["0.1*x^2 + 0.2*x^2 - 0.3*x^2", "(x + 1)^2 - x^2", "exp(log(x))", "x*y where y == 2"],
    );
}

#[test]
fn what_is_only_just_false_is_not_proved() {
    let cases = [
        "x^3 where x > -1e-9",
        "x^0.3*y^0.7000001",
        "x^2.9999999/(y*z) where x, y, z > 0",
        "x^2 + 2.0000001*x*y + y^2",
        "sqrt(x^2 + y^2 - 1e-9) where x > 1",
        "(x - z)^3 where x > y, y > z - 1e-9",
        "sin(x) where 0 <= x <= 3.1416",
        "(x^2 - 1)^2",
        "x*y where x, y > 0",
        "x*log(y) where x > 0",
        "(x^3 + y^2)^(1/3) where x, y > 0",
        "[1, -1] @ [x^2, y^2]",
        "sqrt(x^2 - y^2 + 1) where x > 0",
    ];
    for text in cases {
        let verdict = check(text).map(|check| check.verdict);
        assert!(!matches!(verdict, Ok(Affine | Convex | Concave)), "{text} is {verdict:?}");
    }
}

#[test]
fn proofs_read_step_by_step() {
    let long = Vec::from_iter((0..30).map(|i| format!("x{i}*log(x{i})"))).join(" + ");
    let cases = [
        "2*x + y",
        "exp(x^2) - 3*log(y)",
        "x^3 where x >= 1",
        "max(x^2, exp(y))",
        "x*exp(x) where x >= 0",
        "sqrt(x^2 + 2*x + 2)",
        "log(exp(x) + exp(y^2))",
        "x^2/y where y < 0",
        "1/(x*y) where x, y > 0",
        "x*log(x) - x*log(y)",
        "y*log(1 + exp(x/y)) where y > 0",
        "log(x*y - z^2) where x, y > 0",
        "x^2 where x^2 + y^2 <= 1",
        &long,
    ];
    let mut text = String::new();
    for case in cases {
        writeln!(text, "{case:.60}").unwrap();
        for step in check(case).unwrap().proof() {
            writeln!(text, "  {}: {}", step.claim, step.reason).unwrap();
        }
    }
    insta::assert_snapshot!(text);
}
