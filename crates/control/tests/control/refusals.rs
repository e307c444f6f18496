//! Bad input gets an error that names its cause.

use rankwise_control::{Discretization, Mat, Reduced, Reduction, StateSpace, Time, lyapunov, mat};
use rankwise_core::{Part, Persist, Result};

use crate::systems::*;

fn refusal<T: std::fmt::Debug>(result: Result<T>) -> String {
    result.unwrap_err().to_string()
}

#[test]
fn matrices_must_make_a_system() {
    let sized = |shapes: [(usize, usize); 4]| {
        let [a, b, c, d] = shapes.map(|(rows, columns)| Mat::zeros(rows, columns));
        refusal(StateSpace::new(a, b, c, d, Time::Continuous))
    };
    let scalar =
        |b: f64, time| StateSpace::new(mat![[1.0]], mat![[b]], mat![[1.0]], mat![[0.0]], time);
    let spoilt = |name: &str, part| {
        let mut parts = Reduction::to_order(1).fit(&lag(1.0)).unwrap().model.to_parts();
        parts.insert(name, part);
        refusal(Reduced::from_parts(&parts))
    };
    let messages = [
        sized([(2, 3), (2, 1), (1, 2), (1, 1)]),
        sized([(2, 2), (1, 2), (1, 2), (1, 1)]),
        sized([(2, 2), (2, 1), (1, 3), (1, 1)]),
        sized([(2, 2), (2, 0), (1, 2), (1, 0)]),
        sized([(2, 2), (2, 3), (1, 2), (1, 1)]),
        refusal(scalar(f64::NAN, Time::Continuous)),
        refusal(scalar(1.0, Time::Discrete(0.0))),
        refusal(lag(1.0).plus(&fir(&[1.0]))),
        spoilt("b", Part::Array { shape: vec![0, usize::MAX], values: Vec::new() }),
        spoilt("unstable_order", Part::Number(2.0)),
        spoilt("error_bound", Part::Number(-1.0)),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn what_does_not_exist_is_refused() {
    let one = mat![[1.0]];
    let messages = [
        refusal(oscillator(2.0, 0.0).gramians()),
        refusal(lag(-2.0).h_infinity_norm()),
        refusal(lag(-0.5).hankel_singular_values()),
        refusal(lag(0.0).frequency_response(&[1.0, 0.0])),
        refusal(lag(1.0).frequency_response(&[f64::NAN])),
        refusal(lyapunov(one.as_ref(), one.as_ref(), TIMES[1])),
        refusal(lag(1.0).step_response(3, None)),
        refusal(fir(&[1.0]).impulse_response(3, Some(0.5))),
        refusal(fir(&[1.0]).simulate(Mat::zeros(3, 2).as_ref(), None)),
        refusal(lag(-1.0).discretize(1e3, Discretization::ZeroOrderHold)),
        refusal(lag(-1.0).discretize(2.0, Discretization::Tustin)),
        refusal(lag(1.0).schmidt_pairs(2, 3, Some(1.0))),
        refusal(Reduction::to_order(2).fit(&lag(1.0))),
        refusal(Reduction::to_order(0).fit(&lag(-2.0))),
        refusal(Reduction::within(f64::NAN).fit(&lag(1.0))),
        refusal(Reduction::to_order(1).fit(&lag(-0.5))),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn a_system_that_looks_discrete_is_reduced_once_its_time_is_confirmed() {
    let system = around(stable(8, TIMES[1], 1).a().to_owned(), Time::Continuous, 1);
    assert!(system.looks_discrete().unwrap());
    assert!(Reduction::within(0.1).fit(&system).is_err());
    assert!(Reduction::within(0.1).confirm_continuous(true).fit(&system).is_ok());
    assert!(!lag(0.5).looks_discrete().unwrap() && !lag(-2.0).looks_discrete().unwrap());
}
