//! What the end of a central path says of the minimum, once the curves that it suggests bear it out.

use rankwise_core::Status;

use super::algebra::Row;
use super::far::{COARSENESS, Curve, Directions, Fate};
use super::flat::Flat;
use super::newton::HORIZON;
use super::outcome::{Doubt, Found, largest, tidied};
use super::problem::Problem;

/// The ratio of one distance that is probed to the last.
const STRIDE: f64 = 1e3;

/// A move of this many times the size of the start is worth a new one. The tether presses a point that has gone far so
/// near a curved wall that Newton's method can only crawl along it.
const OUTGROWN: f64 = 10.0;

/// How a path ended.
pub(super) struct Ending {
    /// It has converged if its value has, whatever its point does.
    pub found: Found,
    /// Where the values seem to tend.
    pub limit: Option<f64>,
    /// The error that a value may have.
    pub tolerance: f64,
    /// Where it started.
    pub anchor: Vec<f64>,
    /// The late move of the coordinates that keep going outwards, if any do.
    pub drift: Option<Vec<f64>>,
    /// The move that Newton's method could not finish.
    pub plunge: Option<Vec<f64>>,
    /// An earlier point, if the slack of a strict inequality keeps shrinking.
    pub inner: Option<Vec<f64>>,
    /// Directions in which little but the tether holds the point.
    pub loose: Vec<Vec<f64>>,
}

pub(super) enum Finding {
    Unbounded,
    /// The best that is known, and perhaps a point from which a new path may do better.
    Found(Found, Option<Vec<f64>>),
}

/// Whether a point is on another scale than the start of its path.
pub(super) fn is_far(point: &[f64], start: &[f64]) -> bool {
    reach(point, start) > STRIDE
}

/// The longest move of a coordinate, in units of its size at the start.
fn reach(point: &[f64], start: &[f64]) -> f64 {
    point.iter().zip(start).map(|(x, y)| (x - y).abs() / y.abs().max(1.0)).fold(0.0, f64::max)
}

impl Ending {
    pub fn finding(self, problem: &Problem<'_>) -> Finding {
        let directions = std::cell::LazyCell::new(|| Directions::new(problem));
        let whole = self.found.point.iter().zip(&self.anchor).map(|(x, y)| x - y);
        let whole = (self.found.status == Status::Stalled).then(|| whole.collect());
        let mut outwards = self.drift.iter().chain(&self.plunge).chain(&whole);
        if outwards.any(|rough| directions.fates(&self.anchor, rough).contains(&Fate::Falls)) {
            return Finding::Unbounded;
        }
        let mut lower = None;
        let loose = self.loose.iter().filter_map(|rough| directions.cleaned(rough, COARSENESS[2]));
        for direction in loose.flat_map(|it| [it.iter().map(|x| -x).collect(), it]) {
            let (point, is_open) = self.probe(problem, &direction);
            if is_open && directions.fates(&self.anchor, &direction).contains(&Fate::Falls) {
                return Finding::Unbounded;
            }
            lower = lower.or(point);
        }
        let fates = match (&self.drift, &self.inner) {
            (Some(drift), _) => directions.fates(&self.found.point, drift),
            (_, Some(inner)) => Vec::from_iter(self.fate_at_edge(problem, inner)),
            _ => Vec::new(),
        };
        if fates.contains(&Fate::Falls) {
            return Finding::Unbounded;
        }
        let claim = self.claim(&fates);
        let Self { found, anchor, .. } = self;
        match claim {
            Ok((status, value)) if lower.is_none() => {
                let gap = found.gap.filter(|_| status == Status::Converged);
                Finding::Found(Found { status, value, gap, ..found }, None)
            }
            _ => {
                // The tether and the barrier's weight take their scale from the start, which may have been far off.
                let halfway = found.point.iter().zip(&anchor).map(|(x, y)| x.midpoint(*y));
                let has_left = is_far(&found.point, &anchor);
                let doubt = claim.err().unwrap_or(Some(Doubt::Far));
                let has_outgrown = reach(&found.point, &anchor) > OUTGROWN;
                let restart = lower.or(has_outgrown.then(|| halfway.collect()));
                let restart = restart.filter(|point| largest(point) < HORIZON / STRIDE);
                Finding::Found(found.stalled(doubt.or(has_left.then_some(Doubt::Far))), restart)
            }
        }
    }

    /// The status and the value for which there are grounds.
    fn claim(&self, fates: &[Fate]) -> Result<(Status, f64), Option<Doubt>> {
        let reached = (self.found.status == Status::Converged).then_some(self.found.value);
        // Values that fall by little at each stage may still have far to go.
        let last = reached.filter(|it| self.limit.is_none_or(|limit| it - limit <= self.tolerance));
        let agreeing = |level: f64| {
            self.limit.into_iter().chain(last).find(|it| (it - level).abs() <= self.tolerance)
        };
        if self.drift.is_some() {
            let claims = fates.iter().filter_map(|fate| match *fate {
                Fate::Nears(level) => Some((Status::Degenerate, agreeing(level)?.min(level))),
                Fate::Rests(level) if self.inner.is_none() => {
                    Some((Status::Converged, agreeing(level).and(reached)?))
                }
                _ => None,
            });
            return claims.min_by_key(|it| it.0 == Status::Converged).ok_or(Some(Doubt::Far));
        }
        let value = reached.ok_or(None)?;
        match self.inner {
            None => Ok((Status::Converged, value)),
            Some(_) if fates.contains(&Fate::Rises) => Err(Some(Doubt::Edge)),
            Some(_) => Ok((Status::Degenerate, agreeing(value).unwrap_or(value))),
        }
    }

    /// The fate on the way to the open edge that the point nears, if that is flat.
    fn fate_at_edge(&self, problem: &Problem<'_>, inner: &[f64]) -> Option<Fate> {
        let point = &self.found.point;
        let (before, now) = (problem.values(inner), problem.values(point));
        let slacks = problem.slacks().filter(|slack| slack.is_strict).map(|slack| slack.id);
        let nearing = slacks.filter(|id| now[id.index()] < 0.95 * before[id.index()]);
        let ids = problem.equalities.iter().copied().chain(nearing);
        let rows: Vec<Row> = ids.map(|id| problem.forms.row(id)).collect::<Option<_>>()?;
        // Where the slope at the edge is zero, the least error in another coordinate would decide its sign.
        let mut edge = tidied(point, 1e-6);
        Flat::new(&rows, point.len())?.complete(&mut edge, 1.0);
        let rough = Vec::from_iter(inner.iter().zip(point).map(|(x, y)| x - y));
        let inwards = Directions::new(problem).cleaned(&rough, COARSENESS[2])?;
        Curve::towards(&edge, &inwards).fate(problem)
    }

    /// Looks ever farther along a direction, for a slope too gentle for the path to feel. It gives a point that is
    /// clearly lower, and tells whether the way stayed open.
    fn probe(&self, problem: &Problem<'_>, direction: &[f64]) -> (Option<Vec<f64>>, bool) {
        let (mut lowest, mut lower) = (self.found.value, None);
        let level = self.limit.map_or(lowest, |limit| limit.min(lowest)) - self.tolerance;
        let mut length = largest(&self.found.point).max(1.0);
        while length < HORIZON {
            let moved = self.found.point.iter().zip(direction).map(|(x, d)| x + length * d);
            let point = Vec::from_iter(moved);
            let value = problem.height(&point);
            if value > lowest + self.tolerance {
                // Once rounding has swallowed the point, what blocks the way may be an illusion.
                return (lower, length * f64::EPSILON.sqrt() > largest(&self.found.point).max(1.0));
            } else if value < lowest.min(level) && problem.ceiling(&point) < level {
                (lowest, lower) = (value, Some(point));
            }
            length *= STRIDE;
        }
        (lower, true)
    }
}
