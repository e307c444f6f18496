//! A verdict needs a domain that is convex and not empty.

use std::fmt::Write;

use rankwise_convex::Verdict::{Affine, Concave, Convex, Unknown};

use crate::rules::{assert_all, check};

#[test]
fn conditions_need_not_be_concave_to_leave_a_convex_domain() {
    assert_all(
        Affine,
        &[
            "x where x^2 >= 2, x > 0",
            "x + y where x*y >= 1, x > 0",
            "x + y where x/y <= 2, y > 0",
            "x where x^3 <= 8",
            "x + y where sqrt(x^2 + y^2) < 1",
            "x + y where log(x^2 + y^2 + 1) < 1",
            "x + 0/(x^2 + x + 1)",
            "x + y where exp(x + y) > 2",
        ],
    );
    assert_all(
        Convex,
        &[
            "1/x where x >= 0",
            "1/(x - 1/y) where y > 0, x*y > 1",
            "1/(z*y - z) where y > 1, z > 0",
            "1/(1 - sum_squares(v)) where norm2(v) < 1",
            "1/(x*y) where x, y > 0",
            "1/(1 - x^2) where |x| < 1",
            "1/(exp(x) - 1) where x > 0",
            "1/x + sqrt(x)^4",
            "tan(x) where 0 <= x < pi/2",
            "x*log(x/y) where x > 0",
            "1/v[0] where v >= [0, -1, -1]",
        ],
    );
    assert_all(Concave, &["log(x^2 - 1) where x > 0", "log(x*y) where x > 0"]);
}

#[test]
fn a_condition_on_a_ratio_is_one_on_its_dividend_and_divisor() {
    assert_all(
        Concave,
        &[
            "x^3 where x/y >= 1, y < 0",
            "x^3 where 2*(x/y) - 1 > 3, y < 0",
            "x^3 where 1/x <= -1",
            "(x - 1)^3 where (x - 1)/(x + 1) <= 0",
        ],
    );
    assert_all(
        Convex,
        &[
            "x^3 where x/y <= -1, y < 0",
            "x^3 where 1/x >= 1",
            "1/(x + 1) where (x - 1)/(x + 1) <= 0",
            "x^2 where (x - 1)/(x + 1) <= 1/2",
            "x^2 where (3*x - 1)/(2 - x) > 0",
            "x^2 + y^2 where x/y + 1/y >= 1, y < 0",
        ],
    );
    for conditions in [
        "(x - 1)/(x + 1) >= 0",
        "(x - 1)/(x + 1) <= 2",
        "1/x <= 1",
        "x/y >= 1",
        "x/y <= 0",
        "x*y <= 0",
        "x/y >= 1, y <= 1",
        "x^2/y <= -1, y < 0",
        "x/x >= 1",
    ] {
        let found = check(&format!("x^2 where {conditions}"));
        assert!(!found.is_ok_and(|it| it.verdict == Convex), "{conditions}");
    }
}

#[test]
fn an_empty_domain_says_so() {
    let cases = [
        "x where x > 1, x < 0",
        "x where x > 0, x <= 0",
        "x where x > 0.1, x < 0.1",
        "x where x > y, y > z, z > x",
        "x where x + y == 1, x + y < 1",
        "x where x^2 + y^2 <= 1, x + y >= 1.5",
        "x where 1 > 2",
        "log(-1 - x^2)",
        "log(x) + log(-x)",
        "x/0",
        "x + sqrt(-1)",
        "1/(x - x)",
        "1/x where x == 0",
    ];
    let mut text = String::new();
    cases.iter().for_each(|case| writeln!(text, "{case}\n  {}", check(case).unwrap_err()).unwrap());
    assert_eq!(text.matches("the domain is empty").count(), cases.len());
    insta::assert_snapshot!(text);
}

#[test]
fn a_domain_that_is_not_convex_says_so() {
    let cases = [
        "1/x",
        "x^-2",
        "x^2/y",
        "log(x^2 - 1)",
        "x^2 where x^2 >= 1",
        "sqrt(x*y)",
        "1/(x^2 - 2) where x > 0",
        "tan(x)",
        "log((x - 0.3)^2)",
        "1/((x - 3)^2 + y^2)",
        "x where x^2 + y^2 == 1",
        "x where x*y <= 1, x, y > 0",
        "sum(1/v)",
        "1/(x - 1000.5) where 1000 < x < 1001",
    ];
    let mut text = String::new();
    cases.iter().for_each(|case| writeln!(text, "{case}\n  {}", check(case).unwrap_err()).unwrap());
    assert_eq!(text.matches("the domain is not convex").count(), cases.len());
    insta::assert_snapshot!(text);
}

#[test]
fn a_domain_in_doubt_allows_no_proof() {
    let check = check("x^2 where x > 0, (x - 7.123456)^2 >= 1e-20").unwrap();
    assert_eq!(
        (check.verdict, &*check.proof()[0].claim),
        (Unknown, "the domain is not proved convex")
    );
}

#[test]
fn a_single_point_is_not_empty() {
    assert_all(
        Affine,
        &["x where x >= 0.1, x <= 0.1", "x + y where x >= y, y >= x", "x where 3*x >= 1, x <= 1/3"],
    );
}
