//! Quasiconvexity, cash flows and bisection.

use rankwise_convex::QuasiVerdict::{Quasiconcave, Quasiconvex, Quasilinear};
use rankwise_convex::{Expr, Function, internal_rate_of_return, present_value};
use rankwise_core::Status;

use crate::refute::{hold, hold_random};

fn excess([a, middle, b]: [f64; 3]) -> [f64; 2] {
    [middle - a.max(b), a.min(b) - middle]
}

#[test]
fn labelled_cases_get_their_verdicts() {
    let check = |function: &Function| {
        let check = function.check_quasiconvex().unwrap();
        (check.verdict.to_string(), [check.not_quasiconvex, check.not_quasiconcave])
    };
    hold(include_str!("labelled/quasi.txt"), check, excess);
}

#[test]
fn an_end_just_past_a_multiple_of_pi_is_not_taken_for_it() {
    for conditions in ["0 <= x <= pi + 1e-12", "0 <= x <= 3.14159265359", "-1e-12 <= x <= pi"] {
        let check = Function::parse("cos(x)", conditions).unwrap().check_quasiconvex().unwrap();
        assert_ne!(check.verdict, Quasilinear, "{conditions}");
    }
}

#[test]
fn proofs_hold_on_random_chords() {
    let proved = |function: &Function| {
        let verdict = function.check_quasiconvex().ok()?.verdict;
        Some([Quasiconvex, Quasiconcave].map(|side| verdict == side || verdict == Quasilinear))
    };
    hold_random(proved, excess);
}

#[test]
fn the_rate_of_return_is_the_least_root_and_quasiconcave() {
    let value = |expr: Expr| expr.constant_value().unwrap().values()[0];
    // The present value is zero at 10 %, 20 % and 50 %.
    let flows = vec![-1.0, 3.8, -4.77, 1.98];
    assert!((value(internal_rate_of_return(flows.clone())) - 0.1).abs() < 1e-11);
    assert!(value(present_value(flows.clone(), 0.5)).abs() < 1e-14);
    assert!(value(internal_rate_of_return(vec![-1.0, 0.5])).is_nan());

    let rate = Function::new(internal_rate_of_return(Expr::vector("x", 4))).unwrap();
    assert_eq!(rate.check_quasiconvex().unwrap().verdict, Quasiconcave);
    let mut compiled = rate.compile().unwrap();
    let [ahead, behind] =
        [1e-8, -1e-8].map(|step| compiled.value(&[-1.0, 3.8 + step, -4.77, 1.98]));
    assert!((compiled.gradient(&flows).unwrap()[1] * 2e-8 / (ahead - behind) - 1.0).abs() < 1e-4);
}

#[test]
fn minima_match_closed_forms_and_say_whether_they_are_attained() {
    let mut misses = Vec::new();
    for line in include_str!("labelled/quasi_minima.txt").lines().skip(1) {
        let fields = Vec::from_iter(line.split(';').map(str::trim));
        let least: f64 = fields[2].parse().unwrap();
        let found = Function::parse(fields[0], fields[1]).unwrap().minimize_quasiconvex();
        let tolerance = 1e-7 * if least == 0.0 { 1.0 } else { least.abs() };
        let is_right = match (&found, fields[3]) {
            (Err(error), kind) => kind == "unbounded" && error.to_string().contains(kind),
            (Ok(fit), _) if (fit.model.value - least).abs() > tolerance => false,
            (Ok(fit), "attained") => {
                matches!(fit.report.status, Status::Converged | Status::Direct)
            }
            (Ok(fit), kind) => kind == "approached" && fit.report.status == Status::Degenerate,
        };
        misses.extend((!is_right).then(|| format!("{line}: {found:?}")));
    }
    assert_eq!(misses, [""; 0]);
}

#[test]
fn a_minimum_that_cannot_be_given_says_why() {
    let overflow = Function::parse("-exp(x)", "x <= 1000").unwrap().minimize_quasiconvex();
    assert!(overflow.unwrap_err().to_string().contains("overflows"));
    let refusal = Function::parse("sin(x)", "").unwrap().minimize_quasiconvex().unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "sin(x) is not proved quasiconvex, so bisection does not apply"
    );
}
