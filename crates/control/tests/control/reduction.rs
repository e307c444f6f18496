//! Each method keeps its promises.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use rankwise_control::{Description, Mat, Method, Reduced, Reduction, StateSpace, Time, mat};
use rankwise_core::Persist;
use rankwise_core::summary::Plot;
use rankwise_testkit::with_threads;

use crate::systems::*;

fn reduce(system: &StateSpace, order: usize, method: Method) -> Reduced {
    Reduction::to_order(order).method(method).fit(system).unwrap().model
}

#[track_caller]
fn assert_within_bounds(system: &StateSpace, reduced: &Reduced) {
    let error = system.minus(reduced.system()).unwrap().h_infinity_norm().unwrap();
    let (least, most) = (reduced.least_error(), reduced.error_bound());
    assert!(least - 1e-9 <= error && error <= most + 1e-9, "{error} is not in {least}..{most}");
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Config::default() })]

    #[test]
    fn the_error_lies_within_its_bounds(n in 1..14usize, share in 0.0..1.0, time in 0..2usize, seed in 0..999u64) {
        let (system, order) = (stable(n, TIMES[time], seed), (share * n as f64) as usize);
        let models = Method::ALL.map(|method| reduce(&system, order, method));
        for model in &models {
            prop_assert_eq!(model.system().states(), order);
            assert_within_bounds(&system, model);
        }
        let [truncated, residualized, optimal] = &models;
        prop_assert_eq!(truncated.system().d(), system.d());
        prop_assert!(distance(&transfer(residualized.system(), 0.0), &transfer(&system, 0.0)) < 1e-10);
        let hankel_error = system.minus(optimal.system()).unwrap().hankel_norm().unwrap();
        assert_close(hankel_error, optimal.hankel_singular_values()[order], 1e-6);
        assert_close(optimal.error_bound(), truncated.error_bound() / 2.0, 1e-12);
    }
}

#[test]
fn a_relaxation_system_attains_the_bound() {
    let system = (1..6).map(|i| lag(f64::from(i))).reduce(|x, y| x.plus(&y).unwrap()).unwrap();
    let reduced = reduce(&system, 2, Method::Balanced);
    let error = distance(&transfer(&system, 0.0), &transfer(reduced.system(), 0.0));
    assert_close(error, reduced.error_bound(), 1e-9);
}

#[test]
fn a_tolerance_gives_the_lowest_order_that_meets_it() {
    let system = stable(30, Time::Continuous, 1);
    for method in Method::ALL {
        let reduced = Reduction::within(1e-3).method(method).fit(&system).unwrap().model;
        assert!(reduced.error_bound() <= 1e-3);
        assert!(reduce(&system, reduced.system().states() - 1, method).error_bound() > 1e-3);
    }
}

#[test]
fn poles_that_are_not_stable_are_kept() {
    for (time, pole) in TIMES.into_iter().zip([0.0, 1.0]) {
        let rest = around(mat![[pole, 1.0, 0.0], [0.0, pole, 0.0], [0.0, 0.0, 1.5]], time, 2);
        let system = rotated(&stable(20, time, 3).plus(&rest).unwrap());
        for method in Method::ALL {
            let reduced = reduce(&system, 15, method);
            assert_eq!((reduced.system().states(), reduced.unstable_order()), (15, 3));
            assert!(sampled_error(&system, reduced.system()) <= reduced.error_bound());
        }
    }
    let unstable = reduce(&lag(-2.0), 1, Method::Hankel);
    assert!(sampled_error(unstable.system(), &lag(-2.0)) < 1e-15);
    assert_eq!(Reduced::from_parts(&unstable.to_parts()).unwrap(), unstable);
}

#[test]
fn states_that_do_nothing_are_dropped_with_a_warning() {
    let hidden = siso(mat![[-1.0, 2.0], [-2.0, -1.0]], &[0.0, 0.0], &[1.0, 1.0], Time::Continuous);
    let system = rotated(&oscillator(2.0, 0.3).plus(&hidden).unwrap());
    for (method, (system, minimal)) in
        Method::ALL.into_iter().flat_map(|m| [(m, (&system, 2)), (m, (&hidden, 0))])
    {
        let fit = Reduction::to_order(minimal + 1).method(method).fit(system).unwrap();
        assert_eq!((fit.model.system().states(), fit.report.warnings.len()), (minimal, 1));
        assert!(sampled_error(system, fit.model.system()) < 1e-13);
    }
}

#[test]
fn equal_values_at_the_cut_leave_a_stable_system() {
    let twice = |x: rankwise_control::MatRef<'_, f64>| {
        rankwise_linalg::kronecker(Mat::<f64>::identity(2, 2).as_ref(), x)
    };
    let one = oscillator(2.0, 0.3);
    let [a, b, c, d] = [one.a(), one.b(), one.c(), one.d()].map(|x| twice(x).unwrap());
    let twins = StateSpace::new(a, b, c, d, Time::Continuous).unwrap();
    let all_pass =
        siso(mat![[0.0, 1.0], [-1.0, -1.0]], &[0.0, 1.0], &[0.0, -2.0], Time::Continuous);
    for (system, order) in [(twins, 3), (all_pass, 1), (fir(&[0.0, 0.0, 0.0, 1.0]), 2)] {
        for method in Method::ALL {
            let fit = Reduction::to_order(order).method(method).fit(&system).unwrap();
            assert!(fit.model.system().states() <= order);
            assert!(fit.report.warnings[0].contains("are equal"));
            assert_within_bounds(&system, &fit.model);
        }
    }
}

#[test]
fn the_bits_do_not_depend_on_the_threads() {
    let system = stable(200, Time::Continuous, 4);
    let [one, three] = [1, 3].map(|n| with_threads(n, || reduce(&system, 20, Method::Hankel)));
    assert_eq!(one, three);
}

#[test]
fn a_reduction_is_stored_and_described() {
    let system = oscillator(2.0, 0.01).plus(&lag(5.0)).unwrap().plus(&lag(-3.0)).unwrap();
    let fit = Reduction::to_order(3).fit(&system).unwrap();
    assert_eq!(Reduced::from_parts(&fit.model.to_parts()).unwrap(), fit.model);
    let description = Description { report: Some(&fit.report), plots: true, full: Some(&system) };
    let summary = fit.model.summary(&description);
    let mut lines = vec![summary.title];
    lines.extend(summary.figures.iter().map(|x| format!("{}: {:.4?}", x.key, x.value)));
    lines.extend(summary.details.iter().map(|(key, _)| key.clone()).chain(summary.warnings));
    for plot in &summary.plots {
        let Plot::Chart(chart) = plot else { continue };
        for trace in &chart.traces {
            let top = trace.points.iter().map(|point| point[1]).fold(f64::MIN, f64::max);
            lines.push(format!("{}, {}: up to {top:.2}", chart.title, trace.name));
        }
    }
    insta::assert_snapshot!(lines.join("\n"));
}
