//! The central path.
//!
//! As the weight of the barrier and tether falls, the points of a convex problem's path converge to a minimum if
//! there is one, and away from the edges of the domain as far as any minimum is. Otherwise they run off.

use rankwise_core::Status;

use super::ending::Ending;
use super::newton::Newton;
use super::outcome::{Found, largest};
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

/// The part of its aim down to which the weight falls, while the value is tiny or the point nears an open edge.
const DEEPEST: f64 = 1e-100;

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

    /// How it ended.
    pub fn ending(self, end: End) -> Ending {
        let Newton { point, anchor, tape, steps, .. } = &self.newton;
        let mut found = Found {
            point: point.clone(),
            value: tape.of(self.objective),
            gap: None,
            status: Status::Stalled,
            doubt: None,
            iterations: *steps,
            history: self.stages.iter().map(|stage| stage.value).collect(),
        };
        let (limit, mut inner) = (self.limit(), None);
        let drift = self.drift().filter(|_| end != End::Settled);
        if let [.., before, last] = &self.stages[..] {
            let falls = [before.value - last.value, last.value - found.value];
            // While the point runs off, many more such falls may be to come.
            let to_come = if drift.is_some() { falls[0].abs() / SHRINK } else { falls[0].abs() };
            let error = self.gap(last).max(to_come).max(falls[1]);
            if end != End::Broken || error <= ENOUGH * self.scale(last.value) {
                (found.point, found.value) = (last.point.clone(), last.value);
                found.status = Status::Converged;
                found.gap = (!self.slacks.is_empty()).then(|| self.gap(last) + last.noise);
            }
            inner = self.leaves_domain().then(|| before.point.clone());
        }
        let central = self.stages.last().map_or(anchor, |stage| &stage.point);
        let plunge = point.iter().zip(central).map(|(x, y)| x - y);
        Ending {
            tolerance: ENOUGH * self.scale(limit.unwrap_or(found.value)),
            anchor: anchor.clone(),
            drift,
            plunge: (end == End::Broken).then(|| plunge.collect()),
            loose: self.newton.loose(end == End::Broken),
            found,
            limit,
            inner,
        }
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
        // A value near zero that is not just the barrier's doing deserves its own digits.
        let gap = self.gap(last);
        let is_tiny =
            gap > AIM * last.value.abs() && (last.value < 0.0 || last.value * SHRINK > gap);
        let is_early = is_tiny || self.leaves_domain();
        let depth = if is_early { DEEPEST } else { AIM * AIM };
        if is_close && !is_early && last.point.iter().zip(&before.point).all(is_still) {
            Some(End::Settled)
        } else if is_noise && self.stages.len() >= FEWEST || is_close && last.weight <= depth * aim
        {
            Some(End::Exhausted)
        } else {
            None
        }
    }

    /// The late move of each coordinate that keeps going outwards, at a pace that hardly slackens.
    fn drift(&self) -> Option<Vec<f64>> {
        // Rounding may have held back the last two stages.
        self.stages.windows(5).rev().take(3).find_map(|stages| {
            let moves = self.newton.anchor.iter().enumerate().map(|(at, anchor)| {
                let [a, b, c] = [0, 2, 4].map(|stage| (stages[stage].point[at] - anchor).abs());
                let escapes =
                    b - a > 0.01 * b && c - b > (0.85 * (b - a)).max(0.01 * c).max(SETTLED.sqrt());
                (escapes, stages[4].point[at] - stages[2].point[at], c)
            });
            let moves = Vec::from_iter(moves);
            // Beside one that escapes, a coordinate may be coming back from afar.
            let kept = moves
                .iter()
                .map(|it| if it.1.abs() > 1e-3 * it.2.max(1.0) || it.0 { it.1 } else { 0.0 });
            moves.iter().any(|it| it.0).then(|| kept.collect())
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
}
