//! Chords whose gap is lost in the rounding of the values, as beside an inflection or across a slight kink.
//!
//! The gap is also an integral of derivatives along the chord, in which nothing large cancels.

use super::chords::Chord;
use super::terrain::{around, between};
use super::{Inequality, Search, along, largest};
use crate::Interval;
use crate::graph::{Id, Op, Unary};

/// The most lines that are kept for each goal.
const SUSPECTS: usize = 32;

/// The parts of a chord on which derivatives are enclosed.
const PARTS: usize = 8;

/// The lengths that are tried, each a quarter of the last.
const LENGTHS: i32 = 24;

/// A line on which the function may bend the wrong way near a point.
#[derive(Clone, PartialEq)]
pub(super) struct Suspect {
    centre: Vec<f64>,
    direction: Vec<f64>,
    /// Whether that is from a kink there, and not from a second derivative.
    is_kink: bool,
}

impl Search<'_> {
    /// Keeps a line to look at if no plain chord is found.
    pub(super) fn suspect(&mut self, goal: usize, [centre, way]: [&[f64]; 2], is_kink: bool) {
        let goal = &mut self.goals[goal];
        let alike = goal.suspects.iter().filter(|it| it.is_kink == is_kink);
        if goal.best.is_none() && alike.count() < SUSPECTS / 2 {
            let reach = largest(way);
            let direction = way.iter().map(|x| x / reach).collect();
            if goal.suspects.iter().all(|it| it.centre != centre || centre.len() > 1) {
                goal.suspects.push(Suspect { centre: centre.to_vec(), direction, is_kink });
            }
        }
    }

    /// The longest chord on one of a goal's lines that derivatives show to break its inequality.
    pub(super) fn faint_chord(&mut self, goal: usize) -> Option<Chord> {
        let inequality = self.goals[goal].inequality;
        let ops = || self.terrain.nodes.iter().map(|&id| self.terrain.graph.op(id));
        let jumps = ops().any(|op| matches!(op, Op::Opaque(..) | Op::Unary(Unary::Sign, _)));
        (!jumps && matches!(inequality, Inequality::Convex | Inequality::Concave)).then_some(())?;
        let mut suspects = std::mem::take(&mut self.goals[goal].suspects);
        suspects.sort_by_key(|it| it.is_kink);
        suspects.iter().find_map(|Suspect { centre, direction, is_kink }| {
            let size = Some(largest(centre)).filter(|size| size.is_normal()).unwrap_or(1.0);
            // A cusp has no slope at its tip, and bends most beside it.
            let near = if *is_kink { 0.5 } else { 0.0 };
            let spans = [([-1.0, 1.0], *is_kink), ([near, 1.0], false), ([-1.0, -near], false)];
            (0..LENGTHS).find_map(|rung| {
                let length = libm::scalbn(1.0, libm::ilogb(size) - 2 * rung);
                spans.iter().find_map(|&(span, has_kink)| {
                    let ends = span.map(|steps| along(centre, direction, steps * length));
                    self.confirm_faint(inequality, ends, has_kink)
                })
            })
        })
    }

    fn confirm_faint(
        &mut self,
        inequality: Inequality,
        ends: [Vec<f64>; 2],
        has_kink: bool,
    ) -> Option<Chord> {
        let pair = [&ends[0][..], &ends[1][..]];
        let values = Some(self.values(pair)).filter(|all| all.iter().all(|it| it.is_finite()))?;
        let [a, b] = pair.map(|end| self.terrain.slice.enclose(&around(end)));
        let span = Vec::from_iter(a.iter().zip(&b).map(|(&a, &b)| b - a));
        let sign = Interval::point(inequality.sign());
        let excess = match has_kink {
            true => self.excess_by_slopes(&a, &span),
            false => self.excess_by_bends(&a, &span, sign),
        };
        let excess = excess.filter(|&it| !it.is_empty() && (sign * it).low > 0.0)?;
        for point in [around(pair[0]), between(pair), around(pair[1])] {
            self.terrain.enclose(&point)?;
        }
        let excess = Some(excess.low.midpoint(excess.high)).filter(|it| it.is_finite())?;
        Some(Chord { ends, values, excess, clarity: f64::MIN_POSITIVE })
    }

    /// The midpoint's value less the mean of the ends' is a quarter of what the mean slope loses from one half of the
    /// chord to the other.
    fn excess_by_slopes(&mut self, start: &[Interval], span: &[Interval]) -> Option<Interval> {
        let mut losses = vec![Interval::point(0.0); span.len()];
        for part in 0..PARTS {
            let values = self.on_part(start, span, part)?;
            let weight = Interval::point(if 2 * part < PARTS { 0.5 } else { -0.5 } / PARTS as f64);
            for (loss, slope) in losses.iter_mut().zip(&self.derivatives.as_ref()?.gradient) {
                *loss = *loss + weight * values[slope.index()];
            }
        }
        losses.into_iter().zip(span).map(|(loss, &step)| loss * step).reduce(|a, b| a + b)
    }

    /// Without a kink it is also minus a weighted integral of the second derivative along the chord.
    fn excess_by_bends(
        &mut self,
        start: &[Interval],
        span: &[Interval],
        sign: Interval,
    ) -> Option<Interval> {
        let mut excess = Interval::point(0.0);
        for part in 0..PARTS {
            let values = self.on_part(start, span, part)?;
            let of = |id: Id| values[id.index()];
            let is_smooth = self.terrain.nodes.iter().all(|&id| match *self.terrain.graph.op(id) {
                Op::Unary(Unary::Abs, x) => !of(x).contains(0.0),
                Op::Max(a, b) => of(a).meet(of(b)).is_empty(),
                _ => true,
            });
            let bend = -of(self.derivatives.as_ref()?.telling?);
            (is_smooth && (sign * bend).high > 0.0).then_some(())?;
            // The integral over this part of Peano's kernel, which is half of the distance to the nearer end.
            let nearer = part.min(PARTS - 1 - part) as f64 + 0.5;
            excess = excess + Interval::point(0.5 * nearer / (PARTS * PARTS) as f64) * bend;
        }
        Some(excess)
    }

    /// Holds each node of the function and its derivatives on a part of a chord, if all are defined there.
    fn on_part(
        &mut self,
        start: &[Interval],
        span: &[Interval],
        part: usize,
    ) -> Option<Vec<Interval>> {
        let shares = Interval::new(part as f64, (part + 1) as f64) / Interval::point(PARTS as f64);
        let points = start.iter().zip(span).map(|(&x, &step)| x + shares * step);
        let region = Vec::from_iter(points.chain(span.iter().copied()));
        self.derivatives.as_ref()?.enclose_all(&mut self.terrain, &region)
    }
}
