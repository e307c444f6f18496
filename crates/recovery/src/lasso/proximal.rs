//! Accelerated proximal gradients, for atoms that can only be used all at once.

use super::penalty::Penalty;
use super::signal::{Point, column};
use crate::Dictionary;

pub(super) struct Proximal {
    previous: Point,
    /// The steps since the momentum last pointed uphill.
    run: f64,
    /// An estimate of the misfit's curvature along a step, which is far below the greatest once the code is sparse.
    curvature: f64,
}

impl Proximal {
    pub fn new(start: &Point) -> Self {
        Self { previous: start.clone(), run: 0.0, curvature: 1.0 }
    }

    /// The penalty for the next step: lower, once no atom is far above this one.
    pub fn next_level(point: &Point, stage: Penalty<'_>) -> f64 {
        if point.level(stage) <= 1.5 * stage.level { 0.4 * stage.level } else { stage.level }
    }

    /// Takes one step.
    pub fn improve(
        &mut self,
        dictionary: &Dictionary,
        signal: &[f64],
        point: &mut Point,
        penalty: Penalty<'_>,
    ) {
        // The residual and the correlations are affine in the weights, so they extrapolate with them.
        let (ahead, momentum) = (&mut self.previous, self.run / (self.run + 3.0));
        for (old, new) in [
            (&mut ahead.weights, &point.weights),
            (&mut ahead.residual, &point.residual),
            (&mut ahead.correlations, &point.correlations),
        ] {
            old.iter_mut().zip(new).for_each(|(old, new)| *old = new + momentum * (new - *old));
        }
        self.curvature *= 0.9;
        let (weights, residual) = loop {
            let step = self.curvature.recip();
            let moved = ahead.weights.iter().zip(&ahead.correlations).map(|(w, c)| w + step * c);
            let weights: Vec<f64> =
                moved.enumerate().map(|(atom, value)| penalty.shrink(atom, value, step)).collect();
            let code: Vec<f64> = weights.iter().zip(penalty.scales).map(|(w, s)| w * s).collect();
            let fitted = dictionary.combine(column(&code));
            let residual: Vec<f64> =
                signal.iter().zip(fitted.col_as_slice(0)).map(|(a, b)| a - b).collect();
            let seen = squared_distance(&residual, &ahead.residual)
                / squared_distance(&weights, &ahead.weights);
            // Unit atoms cannot curve more than their number, so anything above is rounding error.
            if seen > self.curvature && seen <= weights.len() as f64 {
                self.curvature = seen.max(1.5 * self.curvature);
            } else {
                self.curvature = self.curvature.max(1.0);
                break (weights, residual);
            }
        };
        let moves = weights.iter().zip(&ahead.weights).zip(&point.weights);
        let agreement: f64 = moves.map(|((new, ahead), old)| (new - ahead) * (new - old)).sum();
        self.run = if agreement < 0.0 { 0.0 } else { self.run + 1.0 };
        (ahead.weights, ahead.residual) = (weights, residual);
        ahead.correlate(dictionary, penalty.scales);
        std::mem::swap(ahead, point);
    }
}

fn squared_distance(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| (a - b).powi(2)).sum()
}
