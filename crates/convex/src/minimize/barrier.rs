//! The barrier method: find a point inside the domain, and follow the central path from there.

use rankwise_core::Status;

use super::algebra::Row;
use super::flat::Flat;
use super::newton::{MOST, Newton};
use super::outcome::{Found, Outcome, largest};
use super::path::{End, Path};
use super::problem::{Problem, Slack};
use super::tape::{Smoothed, Tape};
use crate::graph::{Id, Unary};

/// Constraints that fail by less than this, for each unit of the point's size, are met at their edge.
const EDGE: f64 = 1e-9;

/// How far a local minimum is held against its neighbours, for each unit of a coordinate's size.
const PROBE: f64 = 1e-3;

/// How often a local search goes on from a lower neighbour.
const RESTARTS: usize = 4;

struct Barrier<'a> {
    problem: &'a Problem<'a>,
    smoothed: Smoothed,
    is_convex: bool,
    has_kinks: bool,
    equalities: Vec<Row>,
    /// The slacks that are positive at the point, as nodes of the smoothed graph.
    kept: Vec<Slack>,
    point: Vec<f64>,
    width: f64,
}

/// Why there is no point inside the domain to start from.
enum Outside {
    Empty,
    Unknown,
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
        Ok(flat) => barrier.descend(&flat),
        Err(Outside::Empty) => Some(Outcome::Empty),
        Err(Outside::Unknown) => None,
    }
}

impl Barrier<'_> {
    /// Makes every slack positive, but for those that can only be zero, which become equalities.
    fn enter(&mut self) -> Result<Flat, Outside> {
        let forms = &self.problem.forms;
        let is_affine = |slack: &Slack| forms.form(slack.id).is_affine();
        let mut affine = Vec::from_iter(self.problem.slacks().filter(is_affine));
        let flat = loop {
            let flat = Flat::new(&self.equalities, self.point.len()).ok_or(Outside::Empty)?;
            flat.complete(&mut self.point, 1.0);
            if self.admit(&flat, &affine)? {
                break flat;
            }
            let (values, count) = (self.problem.values(&self.point), affine.len());
            let edge = self.edge();
            for slack in affine.extract_if(.., |slack| values[slack.id.index()] <= edge) {
                if slack.is_strict {
                    return Err(Outside::Empty);
                }
                self.equalities.extend(forms.row(slack.id));
            }
            if affine.len() == count {
                return Err(Outside::Unknown);
            }
        };
        for group in &self.problem.groups {
            let curved = Vec::from_iter(group.iter().copied().filter(|it| !is_affine(it)));
            match self.admit(&flat, &curved) {
                Ok(true) => {}
                Err(Outside::Empty) if self.is_convex => return Err(Outside::Empty),
                _ => return Err(Outside::Unknown),
            }
        }
        Ok(flat)
    }

    fn edge(&self) -> f64 {
        EDGE * largest(&self.point).max(1.0)
    }

    /// Minimises the sum by which some slacks fall short. Tells whether that made them positive, or only zero.
    fn admit(&mut self, flat: &Flat, slacks: &[Slack]) -> Result<bool, Outside> {
        if slacks.is_empty() {
            return Ok(true);
        }
        let rows = Vec::from_iter(slacks.iter().map(|it| self.problem.forms.row(it.id)));
        let smoothed = &mut self.smoothed;
        let slacks =
            Vec::from_iter(slacks.iter().map(|it| Slack { id: smoothed.copy(it.id), ..*it }));
        let zero = smoothed.graph.constant(0.0);
        let shortfalls = Vec::from_iter(slacks.iter().map(|slack| {
            let deficit = smoothed.graph.linear([(-1.0, slack.id)]);
            smoothed.rounded_max(deficit, zero)
        }));
        let shortfall = smoothed.graph.sum(shortfalls);
        let merit = self.merit(shortfall);
        let mut path = self.path(flat, shortfall, merit).ok_or(Outside::Unknown)?;
        let is_inside = |it: &Newton<'_>| {
            slacks.iter().zip(&rows).all(|(slack, row)| {
                // Rounding alone can make two opposite inequalities look strict.
                let slopes = row.iter().flat_map(|row| &row.slopes);
                let size: f64 = slopes.map(|&(at, slope)| (slope * it.point[at]).abs()).sum();
                it.tape.of(slack.id) > 64.0 * f64::EPSILON * size
            })
        };
        let end = match is_inside(&path.newton) {
            true => End::Reached,
            false => path.follow(is_inside).ok_or(Outside::Unknown)?,
        };
        let (point, width) = (path.newton.point.clone(), path.width);
        let outcome = path.outcome(end, f64::INFINITY);
        self.point = point;
        match outcome {
            _ if end == End::Reached => {
                self.kept.extend(slacks);
                self.width = if self.are_rounded() { width } else { self.width };
                Ok(true)
            }
            Outcome::Found(Found { status: Status::Converged, value, .. })
                if value <= self.edge() =>
            {
                Ok(false)
            }
            Outcome::Found(found) if found.status != Status::Stalled => Err(Outside::Empty),
            _ => Err(Outside::Unknown),
        }
    }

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
        let (merit, mut restarts) = (self.merit(objective), 0..RESTARTS);
        loop {
            let mut path = self.path(flat, objective, merit)?;
            let end = path.follow(|_| false)?;
            let width = path.width;
            let mut found = match path.outcome(end, self.problem.reach()) {
                Outcome::Found(found) => found,
                other => return Some(other),
            };
            found.gap = found.gap.filter(|_| self.is_convex && !self.has_kinks);
            let may_be_saddle = !self.is_convex && found.status == Status::Converged;
            match may_be_saddle.then(|| self.lower_neighbour(flat, &found.point)).flatten() {
                Some(lower) if restarts.next().is_some() => {
                    self.point = lower;
                    self.width = width;
                }
                Some(_) => return Some(Outcome::Found(Found { status: Status::Stalled, ..found })),
                None => return Some(Outcome::Found(found)),
            }
        }
    }

    /// Second derivatives take a point of inflection, such as that of x³, for a minimum.
    fn lower_neighbour(&self, flat: &Flat, point: &[f64]) -> Option<Vec<f64>> {
        let height = |point: &[f64]| {
            let values = self.problem.values(point);
            let is_inside = self.problem.slacks().all(|slack| values[slack.id.index()] > 0.0);
            if is_inside { values[self.problem.objective.index()] } else { f64::NAN }
        };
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
