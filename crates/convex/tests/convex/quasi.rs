//! Quasiconvexity, cash flows and bisection.

use rankwise_convex::QuasiVerdict::{Quasiconcave, Quasiconvex, Quasilinear};
use rankwise_convex::{Expr, Function, internal_rate_of_return, present_value};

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
fn bisection_finds_known_minima() {
    let mut misses = Vec::new();
    for (text, conditions, least) in [
        ("x^4 - 4*x^3", "", -27.0),
        ("min(abs(x - 5), 1)", "", 0.0),
        ("(x^2 + 1)/x", "x >= 0.1", 2.0),
        ("(x + 2)/(y + 1)", "0 <= x <= 1, 0 <= y <= 3", 0.5),
        ("-sqrt(x)/exp(x)", "x >= 0", -(2.0 * std::f64::consts::E).sqrt().recip()),
        ("-x*y", "x >= 0, y >= 0, x + 2*y <= 4", -2.0),
        ("sqrt(1 + sqrt(1 + (x - 1)^2 + y^2))", "", 2.0_f64.sqrt()),
        ("norm2(x + 1, y)/norm2(x - 1, y)", "-0.5 <= x <= 0", 1.0 / 3.0),
    ] {
        let found = Function::parse(text, conditions).unwrap().minimize_quasiconvex();
        match found.map(|fit| fit.model.value) {
            Ok(value) if (value - least).abs() < 1e-6 => {}
            other => misses.push(format!("{text}: {other:?}")),
        }
    }
    assert_eq!(misses, [""; 0]);
    let refusal = Function::parse("sin(x)", "").unwrap().minimize_quasiconvex().unwrap_err();
    assert_eq!(
        refusal.to_string(),
        "sin(x) is not proved quasiconvex, so bisection does not apply"
    );
}
