//! Rules, domains, enclosures and derivatives, against samples.

use rankwise_convex::graph::Lowered;
use rankwise_convex::{Curvature, Expr, Function, Interval, Monotonicity, atoms};
use rankwise_core::stream;

use super::{cases, draw_point, draw_region, draw_within, expressions, is_at_most, is_near};

fn holds(range: Interval, value: f64) -> bool {
    !value.is_finite() || is_at_most(range.low, value) && is_at_most(value, range.high)
}

#[test]
fn no_two_atoms_share_a_name() {
    let distinct = std::collections::BTreeSet::from_iter(atoms::names());
    assert_eq!(distinct.len(), atoms::names().count());
}

#[test]
fn curvature_and_range_hold_within_the_ranges() {
    for case in cases() {
        let (entries, mut random) = (case.entries(), stream(1, 0));
        for _ in 0..150 {
            let region = draw_region(&case.variables, &mut random);
            let rule = case.rule(&region);
            for _ in 0..6 {
                let mut draw =
                    || Vec::from_iter(region.iter().map(|&it| draw_within(it, &mut random)));
                let (p, q) = (draw(), draw());
                let middle = Vec::from_iter(p.iter().zip(&q).map(|(a, b)| a.midpoint(*b)));
                for ((a, b), m) in entries(&p).into_iter().zip(entries(&q)).zip(entries(&middle)) {
                    let chord = a.midpoint(b);
                    let is_true = holds(rule.range, a)
                        && (chord.is_nan()
                            || (!rule.curvature.is_convex() || is_at_most(m, chord))
                                && (!rule.curvature.is_concave() || is_at_most(chord, m)));
                    assert!(is_true, "{} {rule:?} is {a}, {m}, {b} from {p:?} to {q:?}", case.expr);
                }
            }
        }
    }
}

#[test]
fn the_extended_value_is_as_monotone_as_claimed() {
    for case in cases() {
        let (entries, mut random) = (case.entries(), stream(2, 0));
        for _ in 0..300 {
            let region = draw_region(&case.variables, &mut random);
            let rule = case.rule(&region);
            assert_eq!(rule.monotonicity.len(), case.expr.operands().len(), "{}", case.expr);
            let extended = |value: f64| match rule.curvature {
                Curvature::Convex if value.is_nan() => f64::INFINITY,
                Curvature::Concave if value.is_nan() => f64::NEG_INFINITY,
                _ => value,
            };
            for (argument, &way) in case.expr.operands().iter().zip(&rule.monotonicity) {
                let Ok(variable) = case.variables.get(&argument.to_string()) else { continue };
                let low = Vec::from_iter(region.iter().map(|&it| draw_within(it, &mut random)));
                let mut high = low.clone();
                for at in variable.first..variable.first + variable.dimension() {
                    high[at] = low[at].max(draw_within(region[at], &mut random));
                }
                for (a, b) in entries(&low).into_iter().zip(entries(&high)) {
                    let (a, b) = (extended(a), extended(b));
                    let is_true = match way {
                        _ if a.is_nan() || b.is_nan() => true,
                        Monotonicity::Rising => is_at_most(a, b),
                        Monotonicity::Falling => is_at_most(b, a),
                        Monotonicity::Unknown => true,
                    };
                    assert!(is_true, "{} {way:?} in {argument}: {low:?} to {high:?}", case.expr);
                }
            }
        }
    }
}

#[test]
fn formulas_are_defined_on_their_domains_and_enclosed() {
    for case in cases() {
        let (entries, mut random) = (case.entries(), stream(3, 0));
        let every = case.variables.list().iter().map(|it| atoms::sum(&it.expr));
        let conditions = case.atom.domain(case.expr.operands());
        let mut domain = Function::on(every.sum::<Expr>(), conditions).unwrap().compile().unwrap();
        let mut lowered = Lowered::new(&case.variables);
        let (ids, mut ranges) = (lowered.add(&case.expr).unwrap().ids, Vec::new());
        for _ in 0..100 {
            let region = draw_region(&case.variables, &mut random);
            let point = Vec::from_iter(region.iter().map(|&it| draw_within(it, &mut random)));
            let values = entries(&point);
            let is_defined = !values.iter().any(|value| value.is_nan());
            assert_eq!(is_defined, domain.contains(&point), "{} at {point:?}", case.expr);
            let everywhere =
                lowered.graph.enclose(&lowered.graph.needed(&ids), &region, &mut ranges);
            let is_enclosed =
                ids.iter().zip(values).all(|(id, value)| holds(ranges[id.index()], value));
            assert!(is_enclosed && (is_defined || !everywhere), "{} at {point:?}", case.expr);
        }
    }
}

#[test]
fn derivatives_match_differences() {
    const STEP: f64 = 1e-6;
    let mut hessians = 0;
    for expr in expressions() {
        let function = Function::new(atoms::sum(&expr)).unwrap();
        let (mut compiled, mut random) = (function.compile().unwrap(), stream(4, 0));
        for _ in 0..12 {
            let point = draw_point(function.variables(), &mut random);
            let Some(gradient) = compiled.gradient(&point) else {
                assert!(!compiled.value(&point).is_finite(), "{expr} has no gradient at {point:?}");
                continue;
            };
            let (hessian, n) = (compiled.hessian(&point), point.len());
            hessians += usize::from(hessian.is_some());
            for i in 0..n {
                let [before, after] = [-STEP, STEP].map(|step| {
                    let mut moved = point.clone();
                    moved[i] += step;
                    (compiled.value(&moved), compiled.gradient(&moved).unwrap())
                });
                let agrees = |a: f64, b: f64, slope: f64| {
                    is_near(
                        b - a,
                        2.0 * STEP * slope,
                        1e-4 * STEP * (1.0 + slope.abs()) + 1e-13 * a.abs(),
                    )
                };
                assert!(agrees(before.0, after.0, gradient[i]), "gradient of {expr} at {point:?}");
                let row = hessian.iter().flat_map(|it| &it.values()[i * n..][..n]);
                for (j, &bend) in row.enumerate() {
                    assert!(
                        agrees(before.1[j], after.1[j], bend),
                        "Hessian of {expr} at {point:?}"
                    );
                }
            }
        }
    }
    assert!(hessians > 2000, "{hessians}");
}
