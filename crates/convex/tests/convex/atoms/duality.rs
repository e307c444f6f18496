//! Subgradients, conjugates and proximal operators, against each other and against samples.

use rand::RngExt;
use rankwise_convex::{Array, Compiled, Constraint, Expr, Function, Relation, atoms};
use rankwise_core::stream;

use super::{Case, cases, draw_point, is_at_most, is_near};

const SLACK: f64 = 1e-8;

/// The conjugate in the atom's own variable, with its conditions passed through `adjust`.
fn conjugate(case: &Case, adjust: fn(Constraint) -> Constraint) -> Option<Function> {
    let (dual, parameters) = case.expr.operands().split_first()?;
    let (value, domain) = case.atom.conjugate(dual, parameters)?;
    Some(Function::on(0.0 * atoms::sum(dual) + value, domain.into_iter().map(adjust)).unwrap())
}

/// A subgradient lies on the edge of many a conjugate's domain, where rounding must not count.
fn loosened(constraint: Constraint) -> Constraint {
    let slack = constraint.slack();
    match constraint.relation() {
        Relation::Equal => atoms::abs(slack).at_most(SLACK),
        Relation::AtLeast | Relation::Above => slack.at_least(-SLACK),
        relation => {
            let margin = Array::from_fn(slack.shape(), |i, j| -SLACK * f64::from(i == j));
            Constraint::new(slack, relation, margin)
        }
    }
}

impl Case {
    fn array(&self, coordinates: &[f64]) -> Array {
        self.variables.point(coordinates).into_values().next().unwrap()
    }

    fn inner(&self, x: &[f64], y: &[f64]) -> f64 {
        self.array(x).values().iter().zip(self.array(y).values()).map(|(a, b)| a * b).sum()
    }

    fn prox(&self, point: &[f64], step: f64) -> Option<Vec<f64>> {
        let parameters =
            Vec::from_iter(self.expr.operands().iter().filter_map(Expr::constant_value));
        let nearest = self.atom.prox(&self.array(point), step, &parameters)?;
        let mut coordinates = point.to_vec();
        let entries = nearest.values().iter().enumerate();
        entries.for_each(|(at, &x)| coordinates[self.variables.list()[0].coordinate(at)] = x);
        Some(coordinates)
    }

    /// f(x) + f*(y) − ⟨x, y⟩, which is never negative, and zero just if y is a subgradient at x.
    fn gap(&self, pair: &mut [Compiled; 2], x: &[f64], y: &[f64]) -> f64 {
        let (value, inner) = (pair[0].value(x), self.inner(x, y));
        (value + pair[1].value(y) - inner) / (1.0 + inner.abs())
    }
}

#[test]
fn fenchel_young_holds_with_equality_at_a_subgradient() {
    let mut equalities = 0;
    for case in cases() {
        let Some(function) = case.convex() else { continue };
        let Some(conjugate) = conjugate(&case, loosened) else { continue };
        let (mut pair, mut random) =
            ([&function, &conjugate].map(|it| it.compile().unwrap()), stream(5, 0));
        for round in 0..60 {
            let [mut x, y] = [(); 2].map(|()| draw_point(&case.variables, &mut random));
            // Whole numbers fall on kinks.
            x.iter_mut().filter(|_| round % 2 == 0).for_each(|x| *x = x.round());
            let y = Vec::from_iter(y.iter().map(|y| y * [1.0, 0.3, -1.0][round % 3]));
            assert!(case.gap(&mut pair, &x, &y) > -1e-6, "{} at {x:?}, {y:?}", case.expr);
            if let Ok(gradient) = function.gradient(&case.variables.point(&x)) {
                let gap = case.gap(&mut pair, &x, &case.variables.coordinates(&gradient).unwrap());
                assert!(gap.abs() < 1e-6, "{} has the gap {gap} at {x:?}", case.expr);
                equalities += 1;
            }
        }
    }
    assert!(equalities > 3000, "{equalities}");
}

#[test]
fn no_point_near_a_proximal_point_is_better() {
    let mut checked = 0;
    for case in cases() {
        let Some(function) = case.convex() else { continue };
        let (mut compiled, mut random) = (function.compile().unwrap(), stream(6, 0));
        for step in [0.01, 0.3, 1.0, 1.0, 2.0, 20.0].repeat(3) {
            let point = draw_point(&case.variables, &mut random);
            let Some(nearest) = case.prox(&point, step) else { break };
            let mut cost = |x: &[f64]| {
                let moved = Vec::from_iter(x.iter().zip(&point).map(|(x, v)| x - v));
                step * compiled.value(x) + 0.5 * case.inner(&moved, &moved)
            };
            let least = cost(&nearest);
            assert!(least.is_finite(), "{} leaves its domain from {point:?} by {step}", case.expr);
            for reach in [1.0, 1e-2, 1e-4].repeat(10) {
                let other =
                    Vec::from_iter(nearest.iter().map(|x| x + random.random_range(-reach..reach)));
                assert!(is_at_most(least, cost(&other)), "{} from {point:?} by {step}", case.expr);
            }
            let mut whole = point.clone();
            function.proximal().unwrap().apply(&mut whole, step).unwrap();
            let agree = whole.iter().zip(&nearest).all(|(&a, &b)| is_near(a, b, 1e-9));
            assert!(agree, "{} as a function, from {point:?} by {step}", case.expr);
            checked += 1;
        }
    }
    assert!(checked > 1500, "{checked}");
}

#[test]
fn moreaus_identity_holds() {
    let mut checked = 0;
    for case in cases() {
        let conjugate = case.convex().and_then(|_| conjugate(&case, |it| it));
        let Some(dual) = conjugate.and_then(|it| it.proximal().ok()) else { continue };
        let mut random = stream(7, 0);
        for step in [0.1, 1.0, 3.0].repeat(4) {
            let point = draw_point(&case.variables, &mut random);
            let Some(nearest) = case.prox(&point, step) else { break };
            let mut rest = Vec::from_iter(point.iter().map(|v| v / step));
            dual.apply(&mut rest, step.recip()).unwrap();
            let adds_up =
                (0..point.len()).all(|i| is_near(nearest[i] + step * rest[i], point[i], 1e-9));
            assert!(adds_up, "{} at {point:?} by {step}", case.expr);
            checked += 1;
        }
    }
    assert!(checked > 500, "{checked}");
}
