//! Douglas-Rachford splitting for tight frames, where the nearest code that explains a signal costs two products.
//!
//! The iteration is anchored after Halpern and restarted as in Lu and Yang (2024), and each restart balances the
//! threshold between the movements of the code and of its subgradient.

use rand::RngExt;
use rankwise_core::{Result, Status, StopRule, stream};
use rankwise_linalg::{Mat, MatRef};

use super::{Outcome, Solution};
use crate::Dictionary;

/// A restart comes when the step has shrunk to this part of the first since the last restart,
const SUFFICIENT_DECAY: f64 = 0.2;

/// or when the iterations since then are this part of all.
const LONGEST_RUN: f64 = 0.2;

/// The most that one restart changes the threshold, as a factor.
const LARGEST_CHANGE: f64 = 4.0;

/// Atoms, the columns of A, for which AAᵀ is `bound` times the identity.
pub struct TightFrame<'a> {
    dictionary: &'a Dictionary<'a>,
    bound: f64,
}

impl<'a> TightFrame<'a> {
    /// Tests the atoms on a random vector, which no other frame would merely scale.
    pub fn of(dictionary: &'a Dictionary<'a>) -> Option<Self> {
        let mut random = stream(0, 0);
        let probe = Mat::from_fn(dictionary.dimension(), 1, |_, _| random.random_range(-1.0..1.0));
        let image = dictionary.combine(dictionary.correlate(probe.as_ref()).as_ref());
        let length = image.norm_l2();
        let bound = length / probe.norm_l2();
        ((image - probe * bound).norm_l2() < 1e-13 * length).then_some(Self { dictionary, bound })
    }

    /// Solves for a signal, given as a column of length 1, that is longer than the noise.
    pub fn solve(
        &self,
        signal: MatRef<'_, f64>,
        noise: f64,
        rule: StopRule,
        proceed: &dyn Fn() -> Result<()>,
    ) -> Result<Outcome> {
        // The point is a code plus the threshold times a subgradient of its norm.
        let mut point = self.dictionary.correlate(signal) / self.bound;
        let mut threshold = point.norm_l2() / (point.nrows() as f64).sqrt();
        let (mut anchor, mut reflection) = (point.clone(), point.clone());
        let (mut iterations, mut run, mut first_step) = (0, 0.0, 0.0);
        loop {
            proceed()?;
            iterations += 1;
            let values = point.col_as_slice_mut(0);
            let reflected = reflection.col_as_slice_mut(0).iter_mut().zip(&*values);
            reflected.for_each(|(to, &value)| *to = 2.0 * shrink(value, threshold) - value);
            let correction = self.correction(reflection.as_ref(), signal, noise);
            reflection
                .col_as_slice_mut(0)
                .iter_mut()
                .zip(correction.col_as_slice(0))
                .for_each(|(to, change)| *to += 2.0 * change);
            let image = reflection.col_as_slice(0);
            let squares = values.iter().zip(image).map(|(from, to)| (to - from) * (to - from));
            let step = squares.sum::<f64>().sqrt() / 2.0;

            // The step bounds the code's distance from feasibility, and the subgradient's from the atoms' span.
            let error =
                step * self.bound.sqrt().max(1.0 / (threshold * (values.len() as f64).sqrt()));
            if let Some(status) = rule.status(iterations, error) {
                let floor = if status == Status::Converged { step } else { 0.0 };
                let terms = (values.iter().map(|&value| shrink(value, threshold)).enumerate())
                    .filter(|(_, weight)| weight.abs() > 4.0 * floor)
                    .collect();
                return Ok(Outcome::Solved(Solution { terms, status, iterations }));
            }

            if run == 0.0 {
                first_step = step;
            }
            run += 1.0;
            if step <= SUFFICIENT_DECAY * first_step || run > LONGEST_RUN * iterations as f64 {
                values.iter_mut().zip(image).for_each(|(from, to)| *from = from.midpoint(*to));
                threshold = rebalance(values, anchor.col_as_slice(0), threshold);
                anchor.copy_from(&point);
                run = 0.0;
            } else {
                let pull = 1.0 / (run + 1.0);
                for ((value, to), anchor) in
                    values.iter_mut().zip(image).zip(anchor.col_as_slice(0))
                {
                    *value = to + pull * (anchor - to);
                }
            }
        }
    }

    /// The shortest change to a code that brings it within the noise of the signal.
    fn correction(&self, code: MatRef<'_, f64>, signal: MatRef<'_, f64>, noise: f64) -> Mat<f64> {
        let residual = signal - self.dictionary.combine(code);
        let length = residual.norm_l2();
        let excess = if length > noise { 1.0 - noise / length } else { 0.0 };
        self.dictionary.correlate((residual * (excess / self.bound)).as_ref())
    }
}

fn shrink(value: f64, threshold: f64) -> f64 {
    value - value.max(-threshold).min(threshold)
}

/// Gives a new threshold, and moves the point so that it stands for the same code and subgradient.
fn rebalance(point: &mut [f64], anchor: &[f64], threshold: f64) -> f64 {
    let (mut primal, mut dual) = (0.0, 0.0);
    for (&now, &before) in point.iter().zip(anchor) {
        let change = shrink(now, threshold) - shrink(before, threshold);
        primal += change * change;
        dual += (now - before - change).powi(2);
    }
    let balance = if primal + dual > 0.0 { (primal / dual).sqrt().sqrt() } else { 1.0 };
    let factor = balance.clamp(LARGEST_CHANGE.recip(), LARGEST_CHANGE);
    for value in point {
        let weight = shrink(*value, threshold);
        *value = weight + factor * (*value - weight);
    }
    factor * threshold
}
