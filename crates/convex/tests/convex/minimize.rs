//! Minima are held against closed forms and the conditions of optimality.

use rand::RngExt;
use rankwise_convex::{Array, Function, Minimize, Minimum, Parser, Shape};
use rankwise_core::{Fit, Result, Status, stream};

fn solve(expression: &str, conditions: &str, variables: &str) -> Result<Fit<Minimum>> {
    let mut parser = Parser::default();
    parser.declare(variables)?;
    Minimize::new().solve(&parser.function(expression, conditions)?)
}

#[track_caller]
fn assert_ends(fit: Result<Fit<Minimum>>, status: Status, least: f64, case: &str) {
    let Fit { model, report } = fit.unwrap_or_else(|error| panic!("{case}: {error}"));
    assert_eq!(report.status, status, "{case}");
    assert!((model.value - least).abs() <= 1e-8 * least.abs().max(1.0), "{case}: {model:?}");
}

#[test]
fn minima_match_closed_forms() {
    for (expression, conditions, variables, least) in [
        ("(x - 1)^2 + (y + 2)^2 + 3", "", "", 3.0),
        ("x*log(x)", "", "", -(-1.0_f64).exp()),
        ("x*log(x) - 100*x", "", "", -(99.0_f64).exp()),
        ("exp(100 - x) + x", "", "", 101.0),
        ("sqrt(1 + x^2) + abs(x - y)", "y >= 0.75", "", 1.25),
        ("-x - y", "x + y <= 1, x >= 0, y >= 0", "", -1.0),
        ("x + y", "x^2 + y^2 <= 2", "", -2.0),
        ("x", "x + y <= 1, x + y >= 1, y <= 3", "", -2.0),
        ("x", "log(x) >= 50", "", 50.0_f64.exp()),
        ("trace(X) - log_det(X)", "", "X:sym(3)", 3.0),
        ("lambda_max(X)", "trace(X) == 3", "X:sym(3)", 1.0),
        ("-lambda_min(X)", "trace(X) == 3", "X:sym(3)", -1.0),
        ("sigma_max(X)", "X[0, 1] == 1", "X:sym(2)", 1.0),
        ("normNuc(X)", "X[0, 1] == 1", "X:sym(2)", 2.0),
        ("-x", "x <= 1e20", "", -1e20),
        ("lambda_sum_largest(X, 2)", "trace(X) == 3", "X:sym(3)", 2.0),
        ("lambda_max(X) - log_det(X)", "", "X:sym(2)", 2.0 - 4.0_f64.ln()),
        ("lambda_max(X) + tr_inv(X)", "", "X:sym(2)", 8.0_f64.sqrt()),
        ("x^2 + y^2", "x + y == 1, x + 1.0000000000001*y == 1", "", 1.0),
        ("x^2 + y^2", "0.1*x + 0.2*y == 0.3, 0.3*x + 0.6*y == 0.9", "", 1.8),
        ("x", "x^8 + y^2 <= 1, y >= 1", "", 0.0),
        ("-3*x - 5*y", "x <= 4, 2*y <= 12, 3*x + 2*y <= 18, x >= 0, y >= 0", "", -36.0),
        ("abs(x - 1) + abs(x - 2) + abs(x - 7)", "", "", 6.0),
        ("max(x, y, 1 - x - y)", "", "", 1.0 / 3.0),
        ("norm2(x - 1, y - 2) + x/2", "", "", 0.5),
        ("x^2/y + y", "y > 0, x >= 1", "", 2.0),
        ("-geo_mean(x, y)", "x + 4*y <= 4", "", -1.0),
        ("-sum(entr(x))", "sum(x) == 1", "x:vec(5)", -(5.0_f64).ln()),
        ("sum_largest(x, 2)", "sum(x) == 3", "x:vec(3)", 2.0),
        ("X[0, 1]", "X >>= 0, X[0, 0] == 1, X[1, 1] == 4", "X:sym(2)", -2.0),
        ("sum(exp(x) - 3*x) + norm1(x)", "", "x:vec(20)", 40.0 * (1.0 - 2.0_f64.ln())),
    ] {
        assert_ends(solve(expression, conditions, variables), Status::Converged, least, expression);
    }
}

#[test]
fn a_minimum_far_out_or_near_an_edge_is_found_to_its_own_digits() {
    for (expression, conditions, least) in [
        ("max(-log(x), -150)", "", -150.0),
        ("-x", "log(x) <= 100", -(100.0_f64).exp()),
        ("x^1.01 + abs(x) - 6*x", "", -0.01 * (5.0_f64 / 1.01).powi(101)),
        ("max(x^-0.01, 0.1)", "", 0.1),
        ("x*log(x) + 30*x", "", -(-31.0_f64).exp()),
        ("x^2 + 1 + 1e-30*y", "y >= -1e40", 1.0 - 1e10),
        ("x + y", "x^2 + y^2 <= 2e-20", -2e-10),
    ] {
        let Fit { model, report } = solve(expression, conditions, "").unwrap();
        assert_eq!(report.status, Status::Converged, "{expression}");
        assert!((model.value / least - 1.0).abs() < 1e-8, "{expression}: {model:?}");
    }
}

#[test]
fn an_infimum_that_is_not_attained_is_told_apart() {
    for (expression, conditions, infimum) in [
        ("exp(x)", "", 0.0),
        ("1/x", "x > 0", 0.0),
        ("x^2 + 2", "x > 0", 2.0),
        ("exp(x) + abs(y - 1) + 5", "", 5.0),
        ("exp(x) + y", "y >= 1", 1.0),
        ("exp(x + y) + (x - y)^2", "", 0.0),
        ("sqrt(1 + x^2) - x", "", 0.0),
        ("x^2/y + y", "y > 0", 0.0),
        ("x^-0.01", "", 0.0),
        ("log_sum_exp(x, y) - x", "", 0.0),
        ("logistic(-x - y) + logistic(y - 2*x)", "", 0.0),
    ] {
        assert_ends(solve(expression, conditions, ""), Status::Degenerate, infimum, expression);
    }
}

#[test]
fn a_curved_wall_is_followed_to_its_end() {
    use Status::{Converged, Degenerate};
    for (expression, conditions, status, least) in [
        ("x", "x*y >= 1, y > 0, y <= 1000", Converged, 1e-3),
        ("x", "x >= 1/y, y > 0, y <= 1e4", Converged, 1e-4),
        ("x + 1e-6*y", "x*y >= 1, y > 0", Converged, 2e-3),
        ("x", "x*y*z >= 1, y > 0, z > 0, y + z <= 2000", Converged, 1e-6),
        ("y - 2000*x", "y >= x^2", Converged, -1e6),
        ("-x", "x <= sqrt(y), y <= 1e10", Converged, -1e5),
        ("x", "x*y >= 1, y > 0, x >= 1e-4", Converged, 1e-4),
        ("x", "x*y >= 1, y > 0, y < 1000", Degenerate, 1e-3),
        ("x", "x >= inv_pos(y)", Degenerate, 0.0),
        ("x + 5", "x*y >= 1, y > 0", Degenerate, 5.0),
        ("x", "x >= y^-0.5", Degenerate, 0.0),
    ] {
        assert_ends(solve(expression, conditions, ""), status, least, conditions);
    }
}

#[test]
fn a_bound_on_a_quotient_counts_as_one_without_the_divisor() {
    use Status::{Converged, Degenerate};
    for (expression, conditions, status, least) in [
        ("x + y", "x/y >= 1, y > 0", Degenerate, 0.0),
        ("x", "x/y >= 2, y > 0", Degenerate, 0.0),
        ("x^2 + y^2", "(x + 1)/(x + y) <= 0.5, x + y > 0", Degenerate, 2.0),
        ("-x", "x/y >= 2, y < 0", Degenerate, 0.0),
        ("x", "x/y >= 2, y >= 1", Converged, 2.0),
        ("x", "x/(y^2 + 1) >= 1", Converged, 1.0),
        ("x + y", "x*y/z^2 >= 1, z >= 1, y > 0", Converged, 2.0),
    ] {
        assert_ends(solve(expression, conditions, ""), status, least, conditions);
    }
}

#[test]
fn problems_without_a_minimum_say_why() {
    for (expression, conditions, cause) in [
        ("x", "", "unbounded"),
        ("1e20 - x", "", "unbounded"),
        ("-log(x)", "", "unbounded"),
        ("-log(log(x))", "", "unbounded"),
        ("1/x - 1e-12*log(x)", "", "unbounded"),
        ("x^2 + 1e-30*y", "", "unbounded"),
        ("0.1*x^2 - 0.2*x*y + 0.1*y^2 - x", "", "unbounded"),
        ("-x", "y >= exp(x)", "unbounded"),
        ("-x", "y >= x^2", "unbounded"),
        ("x + y + (x - y)^2", "", "unbounded"),
        ("-x - y", "x - y <= 1, y - x <= 1", "unbounded"),
        ("x", "x + y <= 1, x - y >= 3, y >= 0", "empty"),
        ("x", "x^2 + y^2 <= 1, x + y >= 1.5", "empty"),
        ("x^4 - x^2", "", "ask for a local one"),
        ("x", "x > 0, (x - 7.123456)^2 >= 1e-20", "the domain is not proved convex under the"),
    ] {
        let error = solve(expression, conditions, "").unwrap_err().to_string();
        assert!(error.contains(cause), "{expression}: {error}");
    }
}

#[test]
fn a_search_that_cannot_finish_does_not_claim_to() {
    assert_ne!(solve("y", "y >= 1/x, x > 0", "").unwrap().report.status, Status::Converged);
    for (expression, conditions, cause) in [
        ("max(-log(x), -1000)", "", "far out"),
        ("x^2 - 2*x*y + y^2 + 1e-20*x^2 - x", "", "stalled"),
        ("x*log(x) + 1000*x", "", "open edge"),
        ("x^2 + y^2", "x + y == 1, x + 1.0000000000001*y == 2", "nearly dependent"),
    ] {
        let report = solve(expression, conditions, "").unwrap().report;
        assert_eq!(report.status, Status::Stalled, "{expression}");
        assert!(report.warnings[0].contains(cause), "{expression}: {:?}", report.warnings);
    }
}

#[test]
fn a_linear_program_has_the_value_of_its_dual() {
    let mut random = stream(9, 0);
    for (rows, columns) in [(3, 2), (8, 20), (30, 12)] {
        let mut parser = Parser::default();
        parser.declare(&format!("x:vec({columns}), y:vec({rows})")).unwrap();
        for (name, rows, columns) in [("A", rows, columns), ("b", rows, 1), ("c", columns, 1)] {
            let data =
                Array::from_fn(Shape { rows, columns }, |_, _| random.random_range(0.1..1.0));
            parser.data(name, data).unwrap();
        }
        let [primal, dual] = [("c' @ x", "A @ x >= b, x >= 0"), ("-b' @ y", "A' @ y <= c, y >= 0")]
            .map(|it| {
                Minimize::new().solve(&parser.function(it.0, it.1).unwrap()).unwrap().model.value
            });
        assert!((primal + dual).abs() < 1e-14 * primal, "{primal}, {dual}");
    }
}

#[test]
fn a_local_minimum_comes_with_a_warning() {
    for (expression, least) in
        [("x^4 - x^2", -0.25), ("cos(x)", -1.0), ("100*(y - x^2)^2 + (1 - x)^2", 0.0)]
    {
        let fit = Minimize::new().local(true).solve(&Function::parse(expression, "").unwrap());
        assert!(fit.as_ref().unwrap().report.warnings[0].contains("local"));
        assert_ends(fit, Status::Converged, least, expression);
    }
}

#[test]
fn a_lasso_meets_its_conditions_of_optimality_in_any_spelling() {
    let mut random = stream(7, 0);
    for (rows, columns) in [(50, 20), (10, 30)] {
        let a = Array::from_fn(Shape { rows, columns }, |_, _| random.random_range(-1.0..1.0));
        let b = Vec::from_iter((0..rows).map(|_| random.random_range(-1.0..1.0)));
        let mut parser = Parser::default();
        parser.declare(&format!("x:vec({columns})")).unwrap();
        parser.data("A", a.clone()).unwrap();
        parser.data("b", b.clone()).unwrap();
        for text in [
            "sum_squares(A @ x - b) + 0.5*norm1(x)",
            "norm2(b - A @ x)^2 + sum(abs(x))/2",
            "sum((A @ x - b)^2) + sum(pos(x) + neg(x))/2",
        ] {
            let fit = Minimize::new().solve(&parser.function(text, "").unwrap()).unwrap();
            let (x, mut slopes) = (fit.model.point["x"].values(), vec![0.0; columns]);
            for (row, b) in a.values().chunks(columns).zip(&b) {
                let residual = row.iter().zip(x).map(|(a, x)| a * x).sum::<f64>() - b;
                slopes.iter_mut().zip(row).for_each(|(slope, a)| *slope += 2.0 * a * residual);
            }
            for (&x, slope) in x.iter().zip(slopes) {
                let excess =
                    if x == 0.0 { slope.abs() - 0.5 } else { (slope + 0.5 * x.signum()).abs() };
                assert!(excess < 1e-8, "{text}: {excess}");
            }
            assert!(fit.model.gap.unwrap() < 1e-9);
        }
    }
}

#[cfg(feature = "conic")]
#[test]
fn a_problem_too_large_for_newton_goes_to_clarabel() {
    let fit = solve("norm_inf(x) + norm2(x)", "sum(x) == 2500", "x:vec(2500)");
    assert_ends(fit, Status::Converged, 51.0, "two norms");
    let endless = solve("sum(inv_pos(x))", "", "x:vec(2100)").unwrap();
    assert_ne!(endless.report.status, Status::Converged);
}

#[test]
fn many_coordinates_meet_closed_forms_too() {
    let n = 24.0_f64;
    for (expression, conditions, status, least) in [
        ("sum(huber(x - 3)) + sum(exp(x))", "sum(x) == 0", Status::Converged, 6.0 * n),
        ("sum(x*log(x))", "sum(x) == 1", Status::Converged, -n.ln()),
        ("norm2(x - 1) + norm_inf(x)", "", Status::Converged, 1.0),
        ("log_sum_exp(x) + sum_squares(x)", "", Status::Converged, n.ln() - 0.25 / n),
        ("sum(exp(-x)) + 2", "", Status::Degenerate, 2.0),
        ("sum(logistic(x)) + abs(y - 1) + 1", "", Status::Degenerate, 1.0),
        ("sum(exp(x - 1) - x)", "", Status::Converged, 0.0),
        ("sum_squares(x - 1) + 1/y", "y > 0", Status::Degenerate, 0.0),
    ] {
        assert_ends(solve(expression, conditions, "x:vec(24)"), status, least, expression);
    }
    let fit = solve("trace(X)/2 - log_det(X)", "", "X:sym(6)");
    assert_ends(fit, Status::Converged, 6.0 * (1.0 - 2f64.ln()), "log_det");
}

#[test]
fn data_gives_the_same_minimum_however_it_is_written() {
    let (mut random, mut parser) = (stream(3, 0), Parser::default());
    let a = Array::from_fn(Shape { rows: 30, columns: 12 }, |_, _| random.random_range(-1.0..1.0));
    let entry = |i: usize, j: usize| a.values()[12 * i + j];
    parser.declare("x:vec(12)").unwrap();
    parser.data("B", Array::from_fn(a.shape(), |i, j| -0.5 * entry(i, j))).unwrap();
    parser.data("C", Array::from_fn(Shape { rows: 12, columns: 30 }, |i, j| entry(j, i))).unwrap();
    parser.data("A", a.clone()).unwrap();
    let mut least = |product: &str| {
        let text = format!("sum(logistic({product})) + sum_squares(x - 1)");
        Minimize::new().solve(&parser.function(&text, "").unwrap())
    };
    let expected = least("A @ x").unwrap().model.value;
    for product in
        ["-2*B @ x", "(B/-0.5) @ x", "C' @ x", "x' @ C", "x' @ (-B'*2)", "(3*A + 4*B) @ x"]
    {
        assert_ends(least(product), Status::Converged, expected, product);
    }
}

#[cfg(feature = "conic")]
#[test]
fn long_sparse_programs_and_kinked_constraints_meet_closed_forms() {
    // A falling ramp's nearest rising sequence is its mean. Under a budget, each entry of a level signal gets its share.
    let (n, mut parser) = (1500.0_f64, Parser::default());
    let squares = n * (n * n - 1.0) / 12.0;
    parser.declare("x:vec(1500)").unwrap();
    parser.data("s", Array::from(Vec::from_iter((0..1500).map(|i| 1e3 - f64::from(i))))).unwrap();
    for (expression, conditions, least) in [
        ("sum_squares(x - s)", "diff(x) >= 0", squares),
        ("norm2(x - s)", "diff(x) >= 0", squares.sqrt()),
        ("sum((x - 3)^2)/2 + 7*sum_squares(diff(x))", "x >= 0, sum(x) == 1500", 2.0 * n),
        ("x' @ x - 6*sum(x)", "norm1(x) <= 1500", -5.0 * n),
    ] {
        let fit = Minimize::new().solve(&parser.function(expression, conditions).unwrap());
        assert_ends(fit, Status::Converged, least, expression);
    }
    let fit = solve("sum(logistic(x))", "norm1(x) <= 40", "x:vec(40)");
    assert_ends(fit, Status::Converged, 40.0 * (-1f64).exp().ln_1p(), "a budget");
}

#[test]
fn least_squares_has_one_minimum_in_every_form() {
    let (mut random, mut parser) = (stream(5, 0), Parser::default());
    let mut draw = |rows, columns| {
        Array::from_fn(Shape { rows, columns }, |_, _| random.random_range(0.1..1.0))
    };
    parser.declare("x:vec(12)").unwrap();
    for (name, rows, columns) in [("A", 40, 12), ("B", 40, 40), ("b", 40, 1), ("w", 40, 1)] {
        parser.data(name, draw(rows, columns)).unwrap();
    }
    for [plain, other] in [
        ["sum_squares(A @ x - b)", "x' @ A' @ A @ x - 2*b' @ A @ x + b' @ b"],
        ["sum_squares(A @ x - b)", "quad_form(x, A' @ A) - 2*b' @ A @ x + b' @ b"],
        ["sum_squares(B @ (A @ x) - b)", "sum_squares(B @ A @ x - b)"],
        ["sum_squares(w*(A @ x - b))", "sum_squares(diag(w) @ (A @ x - b))"],
        ["sum_squares(A @ x - b - t)/40", "var(A @ x - b)"],
    ] {
        let mut least = |text| Minimize::new().solve(&parser.function(text, "").unwrap());
        let expected = least(plain).unwrap().model.value;
        assert_ends(least(other), Status::Converged, expected, other);
    }
    assert!(Minimize::new().solve(&parser.function("-x' @ A' @ A @ x", "").unwrap()).is_err());
}
