//! Each operation gives the function that is worked out on paper, and one that is proved convex.

use rand::RngExt;
use rankwise_convex::atoms::Set;
use rankwise_convex::{Array, Expr, Function, Parser, Point, Shape, Verdict};
use rankwise_core::{Result, stream};

use crate::matrix::read;

fn point(text: &str) -> Point {
    Parser::default().point(text).unwrap()
}

#[track_caller]
fn assert_convex_and_equal(found: Result<Function>, expression: &str, conditions: &str) {
    let (found, expected) = (found.unwrap(), read(expression, conditions));
    assert_eq!(found.check().unwrap().verdict, Verdict::Convex, "{}", found.expr());
    let (variables, mut random, mut inside) = (expected.variables(), stream(1, 0), 0);
    for _ in 0..100 {
        let at = Vec::from_iter((0..variables.dimension()).map(|_| random.random_range(-1.0..3.0)));
        let [a, b] = [&found, &expected].map(|it| it.value(&variables.point(&at)).unwrap());
        assert!(
            a == b || (a - b).abs() < 1e-9 * (1.0 + a.abs().min(b.abs())),
            "{}: {a}, {b}",
            found.expr()
        );
        inside += usize::from(a.is_finite());
    }
    assert!(inside > 5, "{expression}");
}

#[test]
fn sums_maxima_and_compositions_keep_their_domains() {
    let (f, g) = (read("a^3", "a >= 0"), read("exp(b)", "b <= 2"));
    let both = "a >= 0, b <= 2";
    assert_convex_and_equal(
        Function::weighted_sum([(2.0, &f), (0.5, &g)]),
        "2*a^3 + exp(b)/2",
        both,
    );
    assert_convex_and_equal(Function::maximum([&f, &g]), "max(a^3, exp(b))", both);
    assert_convex_and_equal(f.compose("a", &g), "exp(3*b)", "b <= 2");
    let swapped = [("a", Expr::scalar("b")), ("b", Expr::scalar("a") - 1.0)];
    assert_convex_and_equal(read("a^2/b", "b > 0").substitute(&swapped), "b^2/(a - 1)", "a > 1");
}

#[test]
fn a_perspective_is_convex() {
    for (expression, conditions, expected, domain) in [
        ("-log(a)", "", "t*log(t/a)", "t > 0"),
        ("sum_squares(x) + 1", "", "sum_squares(x)/t + t", "t > 0"),
        ("a^3", "0 <= a <= 1", "a^3/t^2", "0 <= a <= t"),
        ("sqrt(1 + a^2) + a*b + b^2 + a^2", "", "norm2(t, a) + (a*b + b^2 + a^2)/t", "t > 0"),
        ("exp(a)", "a^2 + b^2 <= 4", "t*exp(a/t)", "norm2(a, b) <= 2*t"),
        ("-log_det(X)", "", "2*t*log(t) - t*log_det(X)", ""),
        ("trace(inv(X))", "X >> 0", "t^2*tr_inv(X)", "t > 0"),
    ] {
        assert_convex_and_equal(read(expression, conditions).perspective("t"), expected, domain);
    }
}

#[test]
fn a_restriction_to_a_line_is_convex() {
    let (start, direction) = (point("X = [[2, 0], [0, 1]]"), point("X = [[0, 1], [1, 0]]"));
    let line = read("-log_det(X)", "").along_line(&start, &direction, "t");
    assert_convex_and_equal(line, "-log(2 - t^2)", "");
}

#[test]
fn a_partial_minimum_is_the_schur_complement() {
    for (expression, names, expected) in [
        ("2*a^2 + 2*a*b + 3*b^2", &["b"][..], "5/3*a^2"),
        (
            "sum_squares(x - y) + sum_squares(y - 1) + norm1(x)",
            &["y"],
            "sum_squares(x - 1)/2 + norm1(x)",
        ),
        ("(a - b - c)^2 + (b + c)^2 - log(a)", &["b", "c"], "a^2/2 - log(a)"),
        ("sum_squares(X - Y) + 3*sum_squares(Y)", &["Y"], "0.75*sum_squares(X)"),
        ("(1e9*b - a)^2 + (1e9*b)^2 + (1e-9*c - a)^2", &["b", "c"], "a^2/2"),
    ] {
        assert_convex_and_equal(read(expression, "").minimize_over(names), expected, "");
    }
}

#[test]
fn a_supremum_is_convex() {
    let rows = Array::new(Shape::vector(2), vec![-1.0, 2.0]).unwrap();
    let ball = Set::Ball { centre: 1.0.into(), radius: 2.0 };
    let square = Set::Box { low: (-1.0).into(), high: 1.0.into() };
    for (expression, name, set, expected) in [
        ("exp(a*b)", "b", &Set::Points(rows), "max(exp(-a), exp(2*a))"),
        ("x @ y + norm1(x)", "y", &ball, "sum(x) + 2*norm2(x) + norm1(x)"),
        ("y @ exp(x)", "y", &Set::Simplex, "max(exp(x))"),
        ("norm2(x - y)", "y", &square, "norm2(abs(x) + 1)"),
    ] {
        assert_convex_and_equal(read(expression, "").supremum(name, set), expected, "");
    }
}

#[test]
fn levels_and_jensens_gap_are_those_of_a_square() {
    let square = read("a^2", "a >= -1");
    let is_in = |at, height| square.is_in_epigraph(&point(at), height).unwrap();
    assert!(is_in("a = 2", 4.0) && !is_in("a = 2", 3.9) && !is_in("a = -2", f64::INFINITY));
    let on_epigraph =
        Function::on(Expr::scalar("t").pow(2.0), square.sublevel_set(Expr::scalar("t")));
    assert_convex_and_equal(on_epigraph, "t^2", "a >= -1, t >= a^2");
    // The gap of a square is the variance.
    assert_eq!(square.jensen_gap(&[(3.0, point("a = 0")), (1.0, point("a = 4"))]), Ok(3.0));
}

#[test]
fn what_cannot_be_done_says_why() {
    let ball = Set::Ball { centre: 0.0.into(), radius: 1.0 };
    let causes = [
        read("a*b", "").minimize_over(&["b"]).err(),
        read("a^2 - b^2", "").minimize_over(&["b"]).err(),
        read("exp(a + b)", "").minimize_over(&["b"]).err(),
        read("a^2 + b^2", "b >= 1").minimize_over(&["b"]).err(),
        read("a^2", "").minimize_over(&["b"]).err(),
        read("norm1(x - y)", "").supremum("y", &ball).err(),
        read("a^2", "").perspective("a").err(),
        read("trace(X)", "").compose("X", &read("X @ Y", "")).err(),
        read("a^2", "").compose("a", &read("x", "")).err(),
        Function::maximum([]).err(),
        read("log(a)", "").jensen_gap(&[(1.0, point("a = -1"))]).err(),
        read("a", "").jensen_gap(&[]).err(),
    ];
    insta::assert_snapshot!(String::from_iter(causes.map(|it| format!("{}\n", it.unwrap()))));
}
