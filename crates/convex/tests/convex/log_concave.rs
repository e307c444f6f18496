//! Log-concavity, integrals and yields.

use rankwise_convex::LogVerdict::{LogAffine, LogConcave, LogConvex};
use rankwise_convex::{Array, Function, Marginal, Parser, Point, Shape, Yield};
use rankwise_core::Status;

use crate::refute::{hold, hold_random};

fn excess([a, middle, b]: [f64; 3]) -> [f64; 2] {
    let gap = middle - a.sqrt() * b.sqrt();
    if middle < 0.0 { [-middle; 2] } else { [gap, -gap] }
}

fn parse(text: &str, conditions: &str) -> Function {
    Function::parse(text, conditions).unwrap()
}

fn at(x: f64) -> Point {
    [("x".to_owned(), x.into())].into()
}

#[test]
fn labelled_cases_get_their_verdicts() {
    let check = |function: &Function| {
        let check = function.check_log_concave().unwrap();
        (check.verdict.to_string(), [check.not_log_convex, check.not_log_concave])
    };
    hold(include_str!("labelled/log_concave.txt"), check, excess);
}

#[test]
fn proofs_hold_on_random_chords() {
    let proved = |function: &Function| {
        let verdict = function.check_log_concave().ok()?.verdict;
        Some([LogConvex, LogConcave].map(|side| verdict == side || verdict == LogAffine))
    };
    hold_random(proved, excess);
}

#[test]
fn marginals_and_convolutions_match_closed_forms() {
    let marginal = |text, conditions| Marginal::new(&parse(text, conditions), "y").unwrap();
    let [waiting, normal] = [parse("exp(-x)", "x >= 0"), parse("normpdf(x)", "")];
    let convolved = |f| Marginal::convolution(f, f).unwrap();
    let pi = std::f64::consts::PI;
    for (integral, x, truth) in [
        (marginal("1", "x^2 + y^2 <= 1"), 0.6, 1.6),
        (marginal("1", "x^2 + y^2 <= 1"), 2.0, 0.0),
        (marginal("exp(-1e4*(y - x)^2)", ""), 1000.3, pi.sqrt() / 100.0),
        (marginal("exp(-abs(y) - abs(y - x))", ""), 1.0, 2.0 * (-1.0_f64).exp()),
        (convolved(&waiting), 3.0, 3.0 * (-3.0_f64).exp()),
        (convolved(&normal), 2.0, (-1.0_f64).exp() / (4.0 * pi).sqrt()),
    ] {
        let value = integral.value(&at(x)).unwrap();
        assert!((value - truth).abs() <= 1e-9 * truth, "{value} is not {truth}");
    }
    for text in ["exp(y - x^2)", "normpdf(x)*normcdf(y)"] {
        assert_eq!(marginal(text, "").value(&at(0.0)).unwrap(), f64::INFINITY, "{text}");
    }
    let refusal = Marginal::new(&parse("exp(x*y)", ""), "y").unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "exp(x*y) must be proved log-concave, but its verdict is neither"
    );
}

#[test]
fn a_yield_matches_the_distribution_function() {
    let truth = parse("normcdf((1 - x)/2) - normcdf((-3 - x)/2)", "");
    let set = Parser::default().constraints("-3 <= x <= 1").unwrap();
    let estimate = Yield::new(set, 4.0).unwrap().at(&[0.5]).unwrap();
    let value = truth.value(&at(0.5)).unwrap();
    assert!((estimate.value - value).abs() < 4.0 * estimate.standard_error);
    assert!((estimate.standard_error - (value * (1.0 - value) / 1e5).sqrt()).abs() < 1e-5);
    assert!(
        (estimate.gradient[0] - truth.gradient(&at(0.5)).unwrap()["x"].values()[0]).abs() < 3e-3
    );
}

#[test]
fn the_best_target_in_a_box_is_its_centre() {
    let mut parser = Parser::default();
    parser.declare("x:vec(2)").unwrap();
    let set = parser.constraints("[0, 10] <= x <= [4, 16]").unwrap();
    let covariance = |c| Array::new(Shape { rows: 2, columns: 2 }, vec![1.0, c, c, 2.0]).unwrap();
    let process = Yield::new(set.clone(), covariance(0.8)).unwrap().samples(20_000);
    let best = process.best_target(&[0.0, 16.0]).unwrap();
    assert_eq!(best.report.status, Status::Converged);
    assert!((best.model.target[0] - 2.0).hypot(best.model.target[1] - 13.0) < 0.1, "{best:?}");
    assert!(
        process.best_target(&[99.0, 0.0]).unwrap_err().to_string().starts_with("none of 20000")
    );
    let refusal = Yield::new(set, covariance(3.0)).unwrap_err();
    assert_eq!(refusal.to_string(), "the covariance must be symmetric and positive definite");
}

#[test]
fn a_determinant_is_log_concave_only_where_it_is_definite() {
    for (expression, conditions, is_proved) in [
        ("det(X)", "X >>= 0", true),
        ("det(X)/trace(X)", "X >> 0", true),
        ("det(X)", "", false),
        ("det(X)/trace(X)", "trace(X) > 0", false),
    ] {
        let verdict =
            crate::matrix::read(expression, conditions).check_log_concave().unwrap().verdict;
        assert_eq!(verdict.to_string() == "log-concave", is_proved, "{expression}, {conditions}");
    }
}

#[test]
fn a_negative_function_gets_a_chord_with_two_ends() {
    let check = Function::parse("-exp(x)", "").unwrap().check_log_concave().unwrap();
    for witness in [check.not_log_convex, check.not_log_concave] {
        let [first, second] = witness.unwrap().ends;
        assert_ne!(first, second);
    }
}
