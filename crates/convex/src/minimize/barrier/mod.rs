//! The barrier method: find a point inside the domain, and follow the central path from there.

mod enter;

use rankwise_core::Status;

use super::algebra::Row;
use super::ending::Finding;
use super::flat::Flat;
use super::newton::{MOST, Newton};
use super::outcome::{Doubt, Found, Outcome};
use super::path::Path;
use super::problem::{Problem, Slack};
use super::tape::{Smoothed, Tape};
use crate::graph::{Id, Unary};
use enter::Outside;

/// Values that differ by less than this part of their size are as good as each other.
const TIE: f64 = 1e-9;

/// How far a local minimum is held against its neighbours, for each unit of a coordinate's size.
const PROBE: f64 = 1e-3;

/// How often a search starts anew from a better point.
const RESTARTS: usize = 4;

/// The same while it is cheap. A start gains about three digits along a curved wall, so these reach the horizon.
const CHEAP_RESTARTS: usize = 50;

/// A search is cheap while its steps times the cube of its coordinates are below this.
const CHEAP: usize = 1 << 26;

struct Barrier<'a> {
    problem: &'a Problem<'a>,
    smoothed: Smoothed,
    is_convex: bool,
    has_kinks: bool,
    equalities: Vec<Row>,
    /// Whether inequalities have become equalities.
    is_pinned: bool,
    /// The slacks that are positive at the point, as nodes of the smoothed graph.
    kept: Vec<Slack>,
    point: Vec<f64>,
    width: f64,
}

/// It is `None` if the method does not suit the problem, or finds no start.
pub(super) fn solve<'a>(problem: &'a Problem<'a>, is_convex: bool) -> Option<Outcome> {
    if problem.dimension() > MOST {
        return None;
    }
    let rows = problem.equalities.iter().map(|&id| problem.forms.row(id));
    let smoothed = Smoothed::new(problem, &Vec::from_iter(problem.graph().ids()));
    let mut barrier = Barrier {
        problem,
        equalities: rows.collect::<Option<_>>()?,
        is_pinned: false,
        has_kinks: smoothed.has_kinks,
        smoothed,
        is_convex,
        kept: Vec::new(),
        point: problem.start.clone(),
        width: 1.0,
    };
    if !is_convex {
        // The origin is too often a pole or a point of symmetry.
        barrier.point.iter_mut().zip(2..).for_each(|(x, at)| *x += 1.0 / f64::from(at + 1));
    }
    match barrier.enter() {
        Ok(flat) => match barrier.descend(&flat)? {
            // Inequalities that are nearly opposite leave a wedge, which is not the flat that was searched.
            Outcome::Found(found) if flat.is_blurred || flat.is_delicate && barrier.is_pinned => {
                Some(Outcome::Found(found.stalled(Some(Doubt::Dependence))))
            }
            outcome => Some(outcome),
        },
        Err(Outside::Empty) => Some(Outcome::Empty),
        Err(Outside::Unknown) => None,
    }
}

impl Barrier<'_> {
    /// Whether a slack that is kept depends on the width of kinks.
    fn are_rounded(&self) -> bool {
        let slacks = Vec::from_iter(self.kept.iter().map(|slack| slack.id));
        self.smoothed.graph.needed(&slacks).contains(&self.smoothed.width)
    }

    /// An objective plus the barrier of the slacks that are kept.
    fn merit(&mut self, objective: Id) -> Id {
        let Smoothed { graph, weight, .. } = &mut self.smoothed;
        let logs = Vec::from_iter(self.kept.iter().map(|it| graph.unary(Unary::Log, it.id)));
        let total = graph.sum(logs);
        let barrier = graph.product(*weight, total);
        graph.difference(objective, barrier)
    }

    fn path<'a>(&'a self, flat: &'a Flat, objective: Id, merit: Id) -> Option<Path<'a>> {
        let tape = Tape::new(&self.smoothed, merit)?;
        let mut newton = Newton::new(tape, flat, self.point.clone(), self.is_convex);
        newton.set(0.0, self.width).then(|| Path::new(newton, objective, &self.kept, self.width))
    }

    fn descend(&mut self, flat: &Flat) -> Option<Outcome> {
        let objective = self.smoothed.copy(self.problem.objective);
        let (merit, mut best) = (self.merit(objective), None::<Found>);
        for round in 0..=CHEAP_RESTARTS {
            let steps = best.as_ref().map_or(0, |best| best.iterations);
            if round > RESTARTS && steps.saturating_mul(self.point.len().pow(3)) > CHEAP {
                break;
            }
            let Some(mut path) = self.path(flat, objective, merit) else { break };
            let Some(end) = path.follow(|_| false) else { break };
            let width = path.width;
            let Finding::Found(mut found, restart) = path.ending(end).finding(self.problem) else {
                return Some(Outcome::Unbounded);
            };
            found.gap = found.gap.filter(|_| self.is_convex && !self.has_kinks);
            found.iterations += steps;
            let may_be_saddle = !self.is_convex && found.status == Status::Converged;
            let lower = may_be_saddle.then(|| self.lower_neighbour(flat, &found.point)).flatten();
            if found.status != Status::Stalled && lower.is_none() {
                // A new start far out is blind to the small differences that the earlier path saw.
                let margin = TIE * found.value.abs();
                if best.as_ref().is_none_or(|best| found.value <= best.value + margin) {
                    return Some(Outcome::Found(found));
                }
            }
            let doubt = found.doubt;
            if best.as_ref().is_none_or(|best| found.value <= best.value) {
                best = Some(found.stalled(doubt));
            } else if round >= RESTARTS {
                break;
            }
            let is_near = lower.is_some();
            let Some(point) = lower.or(restart) else { break };
            self.point = point;
            flat.complete(&mut self.point, 1.0);
            self.width = if is_near || self.are_rounded() { width } else { self.width };
        }
        best.map(Outcome::Found)
    }

    /// Second derivatives take a point of inflection, such as that of x³, for a minimum.
    fn lower_neighbour(&self, flat: &Flat, point: &[f64]) -> Option<Vec<f64>> {
        let height = |point: &[f64]| self.problem.height(point);
        let here = height(point);
        let moves = (0..point.len()).flat_map(|at| [(at, PROBE), (at, -PROBE)]);
        let mut neighbours = moves.map(|(at, step)| {
            let mut near = point.to_vec();
            near[at] += step * point[at].abs().max(1.0);
            flat.complete(&mut near, 1.0);
            near
        });
        neighbours.find(|near| height(near) < here - PROBE.powi(4) * here.abs().max(PROBE))
    }
}
