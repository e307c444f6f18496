//! The search for a point inside the domain.

use rankwise_core::Status;

use super::Barrier;
use crate::Interval;
use crate::graph::Id;
use crate::minimize::algebra::Row;
use crate::minimize::ending::{Ending, is_far};
use crate::minimize::flat::Flat;
use crate::minimize::newton::Newton;
use crate::minimize::outcome::largest;
use crate::minimize::path::End;
use crate::minimize::problem::{Problem, Slack};

/// Constraints that fail by less than this, for each unit of the point's size, are met at their edge.
const EDGE: f64 = 1e-9;

/// Why there is no point inside the domain to start from.
pub(super) enum Outside {
    Empty,
    Unknown,
}

impl Barrier<'_> {
    /// Makes every slack positive, but for those that can only be zero, which become equalities.
    pub(super) fn enter(&mut self) -> Result<Flat, Outside> {
        let forms = &self.problem.forms;
        let is_affine = |slack: &Slack| forms.form(slack.id).is_affine();
        let mut affine = Vec::from_iter(self.problem.slacks().filter(is_affine));
        let settled = self.settle();
        let flat =
            loop {
                let flat = Flat::new(&self.equalities, self.point.len())
                    .ok_or(if self.is_pinned { Outside::Unknown } else { Outside::Empty })?;
                flat.complete(&mut self.point, 1.0);
                match self.admit(&flat, &affine) {
                    Ok(true) => break flat,
                    Ok(false) => self.is_pinned = true,
                    Err(_) if flat.is_blurred => return Err(Outside::Unknown),
                    Err(outside) => return Err(outside),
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
            let curved =
                group.iter().copied().filter(|it| !is_affine(it) && !settled.contains(&it.id));
            let curved = Vec::from_iter(curved);
            match self.admit(&flat, &curved) {
                Ok(true) => {}
                Err(Outside::Empty) if self.is_convex && !flat.is_delicate => {
                    return Err(Outside::Empty);
                }
                _ => return Err(Outside::Unknown),
            }
        }
        Ok(flat)
    }

    /// Fixes the coordinates that the domain leaves one value, and gives the curved slacks that this makes zero.
    fn settle(&mut self) -> Vec<Id> {
        let Problem { region, forms, .. } = self.problem;
        let is_fixed = |it: &Interval| it.low == it.high;
        if !region.iter().any(is_fixed) {
            return Vec::new();
        }
        let fixed = region.iter().map(|it| if is_fixed(it) { *it } else { Interval::ALL });
        let ranges = self.problem.ranges(&Vec::from_iter(fixed));
        let loose = self.problem.slacks().filter(|it| !it.is_strict).map(|it| it.id);
        let settled = Vec::from_iter(loose.filter(|&id| {
            !forms.form(id).is_affine() && ranges[id.index()] == Interval::point(0.0)
        }));
        if !settled.is_empty() {
            let fixed = region.iter().enumerate().filter(|it| is_fixed(it.1));
            self.equalities
                .extend(fixed.map(|(at, it)| Row { slopes: vec![(at, 1.0)], offset: -it.low }));
        }
        settled
    }

    fn edge(&self) -> f64 {
        EDGE * largest(&self.point).max(1.0)
    }

    /// Tells whether it could make some slacks positive, or only zero.
    fn admit(&mut self, flat: &Flat, slacks: &[Slack]) -> Result<bool, Outside> {
        let start = self.point.clone();
        let first = self.shorten(flat, slacks);
        // Far from its start, a path's kinks are too sharp for rounding to let it cross them.
        if !matches!(first, Ok(true))
            && is_far(&self.point, &start)
            && let Ok(true) = self.shorten(flat, slacks)
        {
            return Ok(true);
        }
        first
    }

    /// The same by one path, which minimises the sum by which they fall short.
    fn shorten(&mut self, flat: &Flat, slacks: &[Slack]) -> Result<bool, Outside> {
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
        let Ending { found, drift, limit, .. } = path.ending(end);
        self.point = point;
        if end == End::Reached {
            self.kept.extend(slacks);
            self.width = if self.are_rounded() { width } else { self.width };
            return Ok(true);
        }
        // A shortfall that still falls far out may yet reach zero.
        let has_floor = drift.is_none() || limit.is_some_and(|limit| limit > found.value / 2.0);
        match found.status {
            Status::Converged if has_floor && found.value > self.edge() => Err(Outside::Empty),
            Status::Converged if drift.is_none() => Ok(false),
            _ if has_floor && limit.is_some_and(|limit| limit > EDGE) => Err(Outside::Empty),
            _ => Err(Outside::Unknown),
        }
    }
}
