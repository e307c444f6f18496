//! The central path, and what its end says of the minimum.
//!
//! As the weight of the barrier and tether falls, the points of a convex problem's path converge to a minimum if
//! there is one, and away from the edges of the domain as far as any minimum is. Otherwise they run off.

use rankwise_core::Status;

use super::newton::{HORIZON, Newton};
use super::outcome::{Found, Outcome, largest};
use super::problem::Slack;
use crate::graph::Id;

/// The ratio of one stage's weight to the last's.
const SHRINK: f64 = 0.1;

/// Enough for the weight to cross the range of `f64` that the horizon leaves.
const STAGES: usize = 250;

/// Fewer stages could end in the rounding of a large constant while the tether still holds the point.
const FEWEST: usize = 10;

/// The relative error of the value that it aims for.
const AIM: f64 = 1e-11;

/// The relative error that is enough once rounding ends the path.
const ENOUGH: f64 = 1e-8;

/// A coordinate has settled if a stage moves it by less than this part of its size, or of one.
const SETTLED: f64 = 1e-9;

/// So many times beyond the reach of its constants, a function that keeps falling is taken to be unbounded.
const FAR: f64 = 1e6;

struct Stage {
    point: Vec<f64>,
    value: f64,
    slacks: Vec<f64>,
    weight: f64,
    noise: f64,
}

pub(super) struct Path<'a> {
    pub newton: Newton<'a>,
    /// The width of kinks.
    pub width: f64,
    objective: Id,
    slacks: &'a [Slack],
    stages: Vec<Stage>,
    /// The size below which a value counts as near zero.
    unit: f64,
}

/// Why a path ended.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum End {
    /// The caller had what it wanted.
    Reached,
    /// Neither the point nor the value moves.
    Settled,
    /// The value moves by no more than rounding.
    Exhausted,
    /// Newton's method failed, or the point passed the horizon.
    Broken,
}

impl<'a> Path<'a> {
    /// The objective and the slacks are nodes of the tape.
    pub fn new(newton: Newton<'a>, objective: Id, slacks: &'a [Slack], width: f64) -> Self {
        Self { newton, width, objective, slacks, stages: Vec::new(), unit: 1.0 }
    }

    /// Follows it to its end, or until `is_enough`. It is `None` if there are no second derivatives.
    pub fn follow(&mut self, is_enough: impl Fn(&Newton<'_>) -> bool) -> Option<End> {
        self.newton.set(0.0, self.width);
        let slopes = self.newton.tape.gradient().into_iter().zip(&self.newton.anchor);
        let steepest = largest(&Vec::from_iter(slopes.map(|(slope, x)| slope * x.abs().max(1.0))));
        let mut weight = if steepest.is_normal() { steepest } else { 1.0 };
        self.unit = weight.min(1.0);
        for _ in 0..STAGES {
            let width = self.width.min(weight / self.unit);
            if self.newton.set(weight, width) {
                self.width = width;
            }
            self.newton.set(weight, self.width);
            if let [.., before, last] = &self.stages[..] {
                let moves = last.point.iter().zip(&before.point).map(|(x, y)| SHRINK * (x - y));
                self.newton.try_move(&Vec::from_iter(moves));
            }
            let is_central = self.newton.centre()?;
            let Newton { tape, point, noise, .. } = &mut self.newton;
            tape.evaluate(point);
            let slacks = self.slacks.iter().map(|slack| tape.of(slack.id)).collect();
            let value = tape.of(self.objective);
            let stage = Stage { point: point.clone(), value, slacks, weight, noise: *noise };
            if is_enough(&self.newton) {
                return Some(End::Reached);
            } else if !is_central {
                break;
            }
            self.stages.push(stage);
            if let Some(end) = self.end() {
                return Some(end);
            }
            weight *= SHRINK;
        }
        Some(End::Broken)
    }

    /// What it found, given the [`reach`](super::problem::Problem::reach) of the problem's constants.
    pub fn outcome(self, end: End, reach: f64) -> Outcome {
        if end == End::Broken && self.is_unbounded(reach) {
            return Outcome::Unbounded;
        }
        let mut found = Found {
            point: self.newton.point.clone(),
            value: self.newton.tape.of(self.objective),
            gap: None,
            status: Status::Stalled,
            iterations: self.newton.steps,
            history: self.stages.iter().map(|stage| stage.value).collect(),
        };
        let [.., before, last] = &self.stages[..] else { return Outcome::Found(found) };
        let falls = [before.value - last.value, last.value - found.value];
        let error = self.gap(last).max(falls[0].abs()).max(falls[1]);
        let is_right = end != End::Broken || error <= ENOUGH * self.scale(last.value);
        let (status, value) = match end != End::Settled && self.escapes() {
            false if is_right && !self.leaves_domain() => (Status::Converged, last.value),
            escapes => match self.limit().filter(|_| escapes || is_right) {
                Some(limit) => (Status::Degenerate, limit),
                None if is_right => (Status::Degenerate, last.value),
                None => return Outcome::Found(found),
            },
        };
        (found.point, found.value, found.status) = (last.point.clone(), value, status);
        found.gap = (status == Status::Converged && !self.slacks.is_empty())
            .then(|| self.gap(last) + last.noise);
        Outcome::Found(found)
    }

    fn scale(&self, value: f64) -> f64 {
        value.abs().max(self.unit)
    }

    /// The duality gap: the weight for each slack, and once more for the tether.
    fn gap(&self, stage: &Stage) -> f64 {
        (self.slacks.len() + 1) as f64 * stage.weight
    }

    fn end(&self) -> Option<End> {
        let [.., before, last] = &self.stages[..] else { return None };
        let (fall, aim) = ((before.value - last.value).abs(), AIM * self.scale(last.value));
        let is_close = self.gap(last) <= aim && fall <= aim / SHRINK;
        let is_still = |(x, y): (&f64, &f64)| (x - y).abs() <= SETTLED * x.abs().max(1.0);
        let is_noise = last.weight <= last.noise && fall * SHRINK <= self.gap(last).max(last.noise);
        if is_close && last.point.iter().zip(&before.point).all(is_still) {
            Some(End::Settled)
        } else if is_noise && self.stages.len() >= FEWEST
            || is_close && last.weight <= AIM * AIM * aim
        {
            Some(End::Exhausted)
        } else {
            None
        }
    }

    /// Whether some coordinate keeps moving outwards, at a pace that hardly slackens.
    fn escapes(&self) -> bool {
        // Rounding may have held back the last two stages.
        self.stages.windows(5).rev().take(3).any(|stages| {
            self.newton.anchor.iter().enumerate().any(|(at, anchor)| {
                let [a, b, c] = [0, 2, 4].map(|stage| (stages[stage].point[at] - anchor).abs());
                b - a > 0.01 * b && c - b > (0.85 * (b - a)).max(0.01 * c).max(SETTLED.sqrt())
            })
        })
    }

    /// Whether the slack of a strict inequality keeps shrinking.
    fn leaves_domain(&self) -> bool {
        let [.., first, middle, last] = &self.stages[..] else { return false };
        self.slacks.iter().enumerate().any(|(at, slack)| {
            let [a, b, c] = [first, middle, last].map(|stage| stage.slacks[at]);
            slack.is_strict && b < 0.95 * a && c < 0.95 * b
        })
    }

    /// Where the values tend, by Aitken's rule, if two estimates agree.
    fn limit(&self) -> Option<f64> {
        let estimate = |stages: &[Stage]| {
            let (earlier, later) =
                (stages[0].value - stages[1].value, stages[1].value - stages[2].value);
            let ratio = later / earlier;
            (0.0..1.0).contains(&ratio).then(|| stages[2].value - later * ratio / (1.0 - ratio))
        };
        // The last stages are the nearest, but rounding may have spoilt them.
        let pairs = self.stages.windows(4).rev().take(4).filter_map(|stages| {
            let limit = estimate(&stages[1..])?;
            Some((limit, (limit - estimate(stages)?).abs() + stages[3].noise))
        });
        let (limit, error) = pairs.min_by(|a, b| a.1.total_cmp(&b.1))?;
        let limit = if limit.abs() <= error.max(AIM * self.unit) { 0.0 } else { limit };
        (error <= ENOUGH * self.scale(limit)).then_some(limit)
    }

    /// Whether the point went far, and the value fell at once by much or at each stage by no less than before.
    fn is_unbounded(&self, reach: f64) -> bool {
        let (distance, value) = (largest(&self.newton.point), self.newton.tape.of(self.objective));
        let is_far = distance > HORIZON.min(FAR * reach);
        let plunged = match self.stages.last() {
            Some(last) => last.value - value > FAR * self.scale(last.value),
            None => value < -FAR * self.unit,
        };
        let falls = Vec::from_iter(self.stages.windows(2).map(|it| it[0].value - it[1].value));
        let is_steady = matches!(falls[..], [.., a, _, _, b, _] if a > 0.0 && b >= 0.999 * a);
        is_far && (plunged || is_steady) || value < -HORIZON.powi(4)
    }
}
