//! Atoms of matrices and sets, at sizes and in ways that the tests of all atoms do not reach.

use rand::RngExt;
use rankwise_convex::atoms::{self, Set};
use rankwise_convex::graph::Lowered;
use rankwise_convex::{Array, Expr, Function, Interval, Parser, Shape, Variables, Verdict};
use rankwise_core::stream;

fn parser() -> Parser {
    let mut parser = Parser::default();
    parser.declare("X, Y:sym(2), Z:sym(5), x, y:vec(2)").unwrap();
    parser
}

/// A function of the matrices X, Y and Z and the vectors x and y.
pub fn read(expression: &str, conditions: &str) -> Function {
    parser().function(expression, conditions).expect(expression)
}

/// The value of a constant, and its enclosure.
fn enclosed(expr: &Expr) -> (f64, Interval) {
    let (none, mut ranges) = (Variables::default(), Vec::new());
    let mut lowered = Lowered::new(&none);
    let root = lowered.add(expr).unwrap().at(0);
    assert!(lowered.graph.enclose(&lowered.graph.needed(&[root]), &[], &mut ranges), "{expr}");
    (expr.constant_value().unwrap().values()[0], ranges[root.index()])
}

#[test]
fn values_and_narrow_enclosures_are_those_known_in_closed_form() {
    // The second difference T has the eigenvalues 2 − 2 cos(kπ/6), and its inverse the entries i(6 − j)/6 for i ≤ j.
    let mut parser = parser();
    let square = Shape { rows: 5, columns: 5 };
    let entry = |i: usize, j: usize| [2.0, -1.0, 0.0][i.abs_diff(j).min(2)];
    parser.data("T", Array::from_fn(square, entry)).unwrap();
    parser
        .data("R", Array::from_fn(square, |i, j| entry((i + 1) % 5, j) * (1 + j) as f64))
        .unwrap();
    let root = 3f64.sqrt();
    for (text, expected) in [
        ("det(T)", 6.0),
        ("det(R)", 720.0),
        ("det(-R)", -720.0),
        ("log_det(T)", 6f64.ln()),
        ("det_rootn(T)", 6f64.powf(0.2)),
        ("tr_inv(T)", 35.0 / 6.0),
        ("inv(T)[1, 3]", 4.0 / 6.0),
        ("inv(R)[1, 2]", 2.0 / 6.0),
        ("matrix_frac([1, 1, 1, 1, 1], T)", 17.5),
        ("lambda_max(T)", 2.0 + root),
        ("lambda_min(T)", 2.0 - root),
        ("lambda_sum_largest(T, 2)", 5.0 + root),
        ("lambda_sum_smallest(T, 2)", 3.0 - root),
        ("trace(matrix_power(T, 3))", 88.0),
        ("matrix_power(T, -2)[0, 0]", 55.0 / 36.0),
        ("trace(matrix_power(T, 0.5))", 6f64.sqrt() + 1.0 + 2f64.sqrt() + root),
        ("norm([[3, 0], [4, 5], [0, 0]], 2)", 45f64.sqrt()),
        ("normNuc([[3, 4, 0], [0, 5, 0]])", 80f64.sqrt()),
        ("dist_box([3, -4, 0.5], 0, [0, 1, 1])", 5.0),
        ("dist_ball([4, 5], 1, 2)", 3.0),
        ("dist_halfspace([3, 4], [3, 4], 5)", 4.0),
        ("dist_simplex([1, 1, -1])", 1.5f64.sqrt()),
        ("dist_hull([2, 2], [[0, 0], [2, 0], [0, 2]])", 2f64.sqrt()),
        ("dist_points([2, 2], [[0, 0], [2, 0], [0, 2]])", 2.0),
        ("farthest_points([3, 4], [[0, 0], [2, 0]])", 5.0),
        ("farthest_box([3, -3], 0, 1)", 5.0),
        ("farthest_ball([4, 5], 1, 2)", 7.0),
        ("farthest_simplex([3, -3])", 5.0),
        ("support_box([1, -2], -1, 3)", 5.0),
        ("support_ball([3, 4], [1, 0], 2)", 13.0),
        ("support_halfspace([6, 8], [3, 4], 5)", 10.0),
    ] {
        let (value, range) = enclosed(&parser.expression(text).expect(text));
        let slack = 1e-11 * f64::abs(expected);
        assert!((value - expected).abs() < slack, "{text} is {value}");
        assert!(range.contains(expected) && range.high - range.low < slack, "{text}: {range:?}");
    }
}

#[test]
fn derivatives_of_larger_matrices_match_differences_even_at_equal_eigenvalues() {
    let mut random = stream(1, 0);
    for text in [
        "det(Z)",
        "log_det(Z)",
        "tr_inv(Z)",
        "det_rootn(Z)",
        "sum(inv(Z))",
        "matrix_frac(Z @ Z, Z)",
    ] {
        for spread in [0.0, 0.3] {
            let function = read(text, "");
            let mut draw = |spread: f64| {
                Vec::from_iter((0..15).map(|_| spread * random.random_range(-1.0..1.0)))
            };
            let (mut point, direction) = (draw(spread), draw(1.0));
            (0..5).for_each(|i| point[i * (i + 3) / 2] += 2.0);
            let mut compiled = function.compile().unwrap();
            let [before, after] = [-1e-5, 1e-5].map(|step| {
                let moved = Vec::from_iter(point.iter().zip(&direction).map(|(x, d)| x + step * d));
                (compiled.value(&moved), compiled.gradient(&moved).unwrap())
            });
            let agrees = |a: f64, b: f64, slope: f64| ((b - a) / 2e-5 - slope).abs() < 1e-6;
            let slope = compiled
                .gradient(&point)
                .unwrap()
                .into_iter()
                .zip(&direction)
                .map(|(g, d)| g * d)
                .sum();
            let bends = compiled.hessian_times(&point, &direction).expect(text);
            assert!(agrees(before.0, after.0, slope), "{text}");
            assert!((0..15).all(|i| agrees(before.1[i], after.1[i], bends[i])), "{text}");
        }
    }
}

#[test]
fn only_a_convex_set_has_a_convex_distance() {
    let rows = Array::from_fn(Shape { rows: 2, columns: 2 }, |i, j| f64::from(i == j));
    let verdict = |expr: Expr| Function::new(expr).unwrap().check().unwrap().verdict;
    let (x, points) = (Expr::vector("x", 2), Set::Points(rows.clone()));
    assert_eq!(verdict(Set::Hull(rows).distance(&x).pow(2.0)), Verdict::Convex);
    assert_eq!(verdict(points.farthest(&x) + points.support(&x)), Verdict::Convex);
    assert_eq!(verdict(Set::Simplex.indicator(&x) - atoms::sum(atoms::log(&x))), Verdict::Convex);
    assert!(matches!(verdict(points.distance(&x)), Verdict::Neither | Verdict::Unknown));
}

#[test]
fn a_matrix_bounded_by_its_own_trace_ends_in_a_verdict() {
    let function = read("lambda_max(X)", "X >> trace(X)*diag([0.1, 0.1])");
    assert_eq!(function.check().unwrap().verdict, Verdict::Convex);
}

#[test]
fn wrong_arguments_are_named() {
    let texts = "trace(x); lambda_max(X @ Y); log_det([[1, 2], [3, 4]]); lambda_sum_largest(X, 3); \
        matrix_frac(x, Z); matrix_power(X, t); matrix_power(X, 0); diag([[1, 2, 3], [4, 5, 6]]); \
        dist_box(x, 1, 0); dist_ball(x, y, 1); dist_ball(x, 0, -1); dist_ball(x, 1); support_halfspace(x, 0, 1); \
        dist_hull(x, [[1, 2, 3]]); farthest_box(X, 0, 1)";
    let causes = texts.split("; ").map(|text| {
        let error = parser().expression(text).expect_err(text).to_string();
        format!("{text}: {}\n", error.lines().next().unwrap())
    });
    insta::assert_snapshot!(String::from_iter(causes));
}
