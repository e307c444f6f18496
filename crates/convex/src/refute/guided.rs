//! Following the derivatives to where the function bends the wrong way.

use std::collections::VecDeque;

use super::hessian::Derivatives;
use super::{Inequality, Search, along};
use crate::Interval;

/// The most coordinates of one Hessian. Larger functions are looked at a random part at a time.
const AXES: usize = 100;

/// The most steps of one descent.
const STEPS: usize = 64;

/// A scaled eigenvalue above this may be a zero that was rounded.
const FLAT: f64 = -1e-13;

/// The most intervals that are looked at.
const INTERVALS: usize = 4096;

/// Subdivision covers the sizes from the reciprocal of this up to this.
const REACH: f64 = 1e18;

impl Search<'_> {
    /// Descends on the least eigenvalue by random steps of adapted length, and tries the chords along its eigenvector
    /// each time that it has grown much more negative.
    pub(super) fn descend(
        &mut self,
        derivatives: &mut Derivatives,
        goal: usize,
        mut point: Vec<f64>,
    ) {
        let inequality: Inequality = self.goals[goal].inequality;
        let axes = self.dice.some(AXES, point.len());
        let (mut least, mut worth_trying, mut length) = (f64::INFINITY, FLAT, 0.25);
        let mut next = point.clone();
        for _ in 0..STEPS {
            let found = match self.terrain.value(&next).is_nan() {
                true => None,
                false => derivatives.weakest(&mut self.terrain, &next, &axes, inequality),
            };
            match found.filter(|found| found.0 < least + FLAT) {
                Some((bend, direction)) => {
                    (least, point, length) = (bend, next, f64::min(2.0 * length, 2.0));
                    if bend < worth_trying {
                        worth_trying = 4.0 * bend;
                        self.fan(&point, &direction);
                        self.suspect(goal, [&point, &direction], false);
                    }
                }
                None => length *= 0.75,
            }
            if self.goals[goal].is_clear() || length < 1e-4 * least.abs() || self.terrain.is_spent()
            {
                return;
            }
            next = along(&point, &self.nudge(&point), length);
        }
    }

    /// For one free coordinate: splits the intervals on which the telling derivative may change sign, and tries the
    /// chords wherever it does.
    pub(super) fn subdivide(&mut self, derivatives: &Derivatives) {
        let whole =
            self.domain.region[self.terrain.slice.free[0]].meet(Interval::new(-REACH, REACH));
        let mut pending = VecDeque::from([(whole, 0.0)]);
        for _ in 0..INTERVALS {
            let Some((range, outer_sign)) = pending.pop_front() else { return };
            let centre = split(range);
            let [Some(all), Some(here)] = [range, Interval::point(centre)]
                .map(|it| derivatives.enclose(&mut self.terrain, it))
            else {
                return;
            };
            let sign =
                if here.contains(0.0) || here.is_empty() { outer_sign } else { here.low.signum() };
            if sign != outer_sign {
                self.fan(&[centre], &[1.0]);
                let goal = usize::from(sign * self.goals[0].inequality.sign() > 0.0);
                self.suspect(goal, [&[centre], &[1.0]], false);
                if self.goals.iter().all(|goal| goal.is_clear()) {
                    return;
                }
            }
            let is_wide = range.high - range.low > (1e-9 * centre.abs()).max(4.0 / REACH);
            if is_wide && all.low < 0.0 && all.high > 0.0 {
                let halves = [Interval::new(range.low, centre), Interval::new(centre, range.high)];
                pending.extend(halves.map(|half| (half, sign)));
            }
        }
    }
}

/// Zero, or else the middle of an interval on a logarithmic scale.
fn split(range: Interval) -> f64 {
    let size = range.abs();
    match range.low < 0.0 && range.high > 0.0 {
        true => 0.0,
        false => (size.low.max(1.0 / REACH) * size.high).sqrt().copysign(range.low + range.high),
    }
}
