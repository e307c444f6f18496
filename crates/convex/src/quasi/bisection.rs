//! The least value of the core of a quasiconvex function: by one minimisation, by bisection or by a direct search.

use std::cell::RefCell;

use rankwise_core::{Report, Result, Status};

use super::levels::Levels;
use super::valley::lowest;
use crate::domain::Domain;
use crate::minimize::{Found, Outcome, least};
use crate::refute::along;
use crate::{Compiled, Constraint, Expr, Function, Interval, Relation, atoms};

/// Bisection ends once the level is known to this, relative to one plus its size.
const TOLERANCE: f64 = 1e-8;

/// A function that goes this many times lower than one plus its size at the start is taken to be unbounded.
const DEPTH: f64 = 1e12;

/// The most steps of Dinkelbach's method after a bisection. It converges faster than linearly.
const REFINEMENTS: usize = 8;

/// The most constants from which a direct search starts.
const STARTS: usize = 64;

/// Level sets are compared at these heights above the least value, as parts of its size.
const HEIGHTS: [f64; 2] = [1e-3, 1e-6];

/// Points that go this many times as far from the start, between those heights, are taken to run away.
const RUNAWAY: f64 = 1.3;

/// A minimisation stops about this far short of an open edge.
const EDGE: f64 = 1e-11;

/// A quasiconvex expression on a convex domain.
pub(super) struct Core<'a> {
    pub function: Function,
    /// Holds its values.
    pub range: Interval,
    /// A point of the domain, and the value there.
    pub start: Vec<f64>,
    pub first: f64,
    domain: &'a Domain<'a>,
    compiled: RefCell<Compiled>,
}

/// A least value, which may be −∞, and a point of the domain that comes near it if it is finite.
pub(super) struct Least {
    pub value: f64,
    pub point: Vec<f64>,
    pub gap: Option<f64>,
    pub report: Report,
}

/// An expression on a domain, with every variable of that in its order, even one that cancels.
fn on_domain(expr: &Expr, domain: &Domain<'_>, more: Option<Constraint>) -> Result<Function> {
    let idle = domain.variables.list().iter().map(|it| 0.0 * it.expr.entry(0, 0));
    Function::on(idle.sum::<Expr>() + expr, domain.constraints.iter().cloned().chain(more))
}

impl<'a> Core<'a> {
    pub fn new(
        expr: &Expr,
        range: Interval,
        domain: &'a Domain<'a>,
        start: Vec<f64>,
    ) -> Result<Self> {
        let function = on_domain(expr, domain, None)?;
        let mut compiled = function.compile()?;
        let first = compiled.value(&start);
        Ok(Self { function, range, start, first, domain, compiled: compiled.into() })
    }

    /// The least value of one that is convex.
    pub fn minimize(&self) -> Result<Least> {
        match least(&self.function, true)? {
            Outcome::Found(found) => Ok(self.taken(found)),
            Outcome::Unbounded => Ok(self.unbounded(0)),
            Outcome::Empty => Err(Outcome::emptiness()),
        }
    }

    /// Searches one of one variable directly. A narrow valley in a plateau shows only from nearby, so the search also
    /// starts at each of its constants.
    pub fn descend(&self, range: Interval) -> Least {
        let parts = Expr::parts([self.function.expr()]);
        let constants = parts.into_iter().filter_map(|part| part.constant_value());
        let starts = constants.flat_map(|array| [array.values()[0], -array.values()[0]]);
        let starts = starts.filter(|&x| range.contains(x)).take(STARTS).chain([range.low]);
        let height = |x: f64| self.value(&[x]);
        let found = starts.filter_map(|low| lowest(Interval { low, ..range }, height));
        let x = found.fold(self.start[0], |a, b| if height(b) < height(a) { b } else { a });
        let (value, mut report) = (height(x), Report::direct());
        let is_flat = [-1e-3, 1e-3].iter().any(|step| height(x + step * (1.0 + x.abs())) == value);
        if is_flat && value > self.range.low {
            report.status = Status::Stalled;
            report.warnings.push(
                "the function is flat there, so a narrow valley elsewhere cannot be ruled out"
                    .into(),
            );
        }
        Least { value, point: vec![x], gap: None, report }
    }

    /// Bisects on the level. Each step asks whether a convex function goes below zero.
    pub fn bisect(&self, levels: &Levels) -> Result<Least> {
        let (mut best, mut reached) = (self.start.clone(), self.first);
        let (mut low, mut high) = (self.range.low.max(levels.least()), reached);
        let (unit, mut steps) = (1.0 + reached.abs(), 0);
        let (mut stride, mut is_sure) = (unit, true);
        while high - low > TOLERANCE * (1.0 + high.abs()) {
            if stride > DEPTH * unit {
                return Ok(self.unbounded(steps));
            }
            let level = if low.is_finite() { low.midpoint(high) } else { high - stride };
            let below = self.below(levels, level)?;
            if let Some(Least { point, .. }) =
                below.as_ref().filter(|it| self.value(&it.point) < reached)
            {
                (reached, best) = (self.value(point), point.clone());
            }
            if reached <= level || below.as_ref().is_some_and(|it| it.value < 0.0) {
                (high, stride) = (level, if low.is_finite() { stride } else { 4.0 * stride });
            } else {
                low = level;
                is_sure &= below.is_none_or(|it| it.report.status != Status::Stalled);
            }
            high = high.min(reached);
            steps += 1;
        }
        for _ in 0..REFINEMENTS {
            match self.deepest(levels, reached).filter(|point| self.value(point) < reached) {
                Some(point) => (reached, best, steps) = (self.value(&point), point, steps + 1),
                None => break,
            }
        }
        let value = high.min(reached);
        let status = match self.is_attained(levels, value) {
            _ if !is_sure => Status::Stalled,
            false => Status::Degenerate,
            true if reached - value > TOLERANCE.sqrt() * (1.0 + value.abs()) => Status::Stalled,
            true => Status::Converged,
        };
        let gap = is_sure.then_some((value - low).max(0.0));
        Ok(Least { value, point: best, gap, report: report(status, steps) })
    }

    /// The point of a level set that is nearest to the start.
    pub fn nearest(&self, levels: &Levels, level: f64) -> Option<Vec<f64>> {
        let start = self.domain.variables.point(&self.start);
        let variables = self.domain.variables.list().iter();
        let squares = variables.map(|it| atoms::sum_squares(&it.expr - start[&*it.name].clone()));
        let within = levels.excess(level)?.at_most(0.0);
        match least(&on_domain(&squares.sum(), self.domain, Some(within)).ok()?, true) {
            Ok(Outcome::Found(found)) => Some(self.inside(found.point)),
            _ => None,
        }
    }

    /// Another expression on the same domain, in the same coordinates.
    pub fn compile(&self, expr: &Expr) -> Result<Compiled> {
        on_domain(expr, self.domain, None)?.compile()
    }

    fn value(&self, point: &[f64]) -> f64 {
        self.compiled.borrow_mut().value(point)
    }

    fn taken(&self, found: Found) -> Least {
        let report = report(found.status, found.iterations);
        Least { value: found.value, point: self.inside(found.point), gap: found.gap, report }
    }

    fn unbounded(&self, steps: usize) -> Least {
        let report = report(Status::Degenerate, steps);
        Least { value: f64::NEG_INFINITY, point: self.start.clone(), gap: None, report }
    }

    /// A point moved towards the start for as far as it takes to be in the domain.
    fn inside(&self, point: Vec<f64>) -> Vec<f64> {
        let back = along(&self.start, &point, -1.0);
        let shares = [0.0].into_iter().chain((-15..0).map(|power| 10_f64.powi(power)));
        let mut moved = shares.map(|share| along(&point, &back, share));
        moved.find(|it| self.value(it) < f64::INFINITY).unwrap_or_else(|| self.start.clone())
    }

    /// The least excess over a level and where it is, unless the level set is plainly empty.
    fn below(&self, levels: &Levels, level: f64) -> Result<Option<Least>> {
        let Some(excess) = levels.excess(level) else { return Ok(None) };
        let solve = |excess: &Expr| least(&on_domain(excess, self.domain, None)?, true);
        let outcome = match solve(&excess) {
            Ok(Outcome::Found(found)) if found.status != Status::Stalled => Outcome::Found(found),
            // Only the sign matters, so an excess that is unbounded below may be cut off.
            _ => solve(&atoms::maximum(excess, -1.0))?,
        };
        Ok(match outcome {
            Outcome::Found(found) => Some(self.taken(found)),
            _ => None,
        })
    }

    /// Where the excess over a level is least, if there is such a point.
    fn deepest(&self, levels: &Levels, level: f64) -> Option<Vec<f64>> {
        match least(&on_domain(&levels.excess(level)?, self.domain, None).ok()?, true) {
            Ok(Outcome::Found(found)) if found.status == Status::Converged => Some(found.point),
            _ => None,
        }
    }

    /// Whether the level sets close in on a point of the domain, and do not run off to infinity or to an open edge.
    fn is_attained(&self, levels: &Levels, least: f64) -> bool {
        let drop = self.first - least;
        if drop <= TOLERANCE * least.abs() {
            return true;
        }
        let strict = self.domain.constraints.iter().filter_map(|it| match it.relation() {
            Relation::Above => Some(atoms::min(it.slack())),
            Relation::Definite => Some(atoms::lambda_min(it.slack())),
            _ => None,
        });
        let divisors = self.domain.divisors.iter().map(|it| atoms::min(atoms::abs(it)));
        let margins = strict.chain(divisors).map(|it| self.compile(&it));
        let mut margins = Vec::from_iter(margins.flatten());
        let distance =
            |point: &[f64]| along(point, &self.start, -1.0).into_iter().fold(0.0, libm::hypot);
        let mut settles = |points: [Option<Vec<f64>>; 2]| {
            let [Some(early), Some(late)] = points.map(|it| it.map(|it| self.inside(it))) else {
                return false;
            };
            distance(&late) <= RUNAWAY * distance(&early)
                && margins.iter_mut().all(|it| it.value(&late) >= EDGE.max(0.5 * it.value(&early)))
        };
        let size = if least.abs() > TOLERANCE.powi(2) { least.abs().min(drop) } else { drop };
        // The deepest points keep their precision at any scale, but a level set that is a cone has none.
        settles(HEIGHTS.map(|height| self.deepest(levels, least + height * size)))
            || settles(
                HEIGHTS.map(|height| {
                    self.nearest(levels, least + height * drop.min(1.0 + least.abs()))
                }),
            )
    }
}

fn report(status: Status, iterations: usize) -> Report {
    Report { status, iterations, ..Report::direct() }
}
