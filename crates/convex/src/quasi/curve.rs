//! Functions of one inner expression that are monotone or turn only once.

use std::f64::consts::PI;

use super::levels::Form;
use super::map::Law;
use super::reasoner::{ATTEMPT_COST, Reasoner, conclude};
use super::rules::direction;
use super::valley::{EVALUATIONS, lowest};
use crate::graph::{Graph, Id, Lowered};
use crate::refute::{Inequality, round};
use crate::rules::Effort;
use crate::{Budget, Expr, Interval, Rule, Shape, Step, Variables, analysis, parse};

/// An end of a range is tested for being a multiple of π over a whole number up to this.
const FINEST_ANGLE: u32 = 24;

/// It is tested if it is this near to one.
const NEAR: f64 = 1e-9;

/// A function of one scalar variable.
struct Curve {
    expr: Expr,
    variable: Expr,
    /// What the variable stands for, in how large a unit, and its values.
    meaning: Expr,
    unit: f64,
    range: Interval,
    graph: Graph,
    /// The last one is the function.
    nodes: Vec<Id>,
}

/// How a curve runs before and after a point, and why.
struct Course {
    turn: f64,
    /// 1 for rising and −1 for falling.
    directions: [f64; 2],
    steps: Vec<Step>,
    reason: String,
}

impl Reasoner<'_> {
    /// A monotone function of an expression keeps or swaps its property, and one that turns once has its own property
    /// of any quasilinear expression.
    pub(super) fn as_curve(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        (self.effort == Effort::Analysis && expr.shape() == Shape::SCALAR).then_some(())?;
        let first = |it: &&Expr| it.operands().iter().position(|it| !it.is_constant());
        let mut path = vec![expr];
        while let Some(place) = path.last().and_then(first) {
            path.push(&path[path.len() - 1].operands()[place]);
        }
        let size = Expr::parts([expr]).len();
        path[1..].iter().rev().filter(|inner| inner.shape() == Shape::SCALAR).find_map(|&inner| {
            self.prover.budget.spend(ATTEMPT_COST + 10 * size).then_some(())?;
            let range = self.prover.range(inner);
            let plain = self.curve(expr, inner, None, range)?;
            let premises = [1.0, -1.0].map(|sign| self.prove(inner, goal.times(sign)));
            premises.iter().any(Option::is_some).then_some(())?;
            let angular = self.in_angles(expr, inner, range);
            let mut curves = angular.into_iter().chain([plain]);
            curves.find_map(|curve| self.along(&curve, [expr, inner], goal, &premises))
        })
    }

    /// The proof from the course of a curve, given those that its inner expression meets the goal and its twin.
    fn along(
        &mut self,
        curve: &Curve,
        [expr, inner]: [&Expr; 2],
        goal: Inequality,
        premises: &[Option<Vec<Step>>; 2],
    ) -> Option<Vec<Step>> {
        let Curve { variable, meaning, range, .. } = curve;
        let change = Vec::from_iter((meaning != inner).then(|| Step {
            claim: format!("{expr:?} is {:?}", curve.expr),
            reason: format!("{variable:?} = {meaning:?} runs from {} to {}", range.low, range.high),
        }));
        if let Some((moves, steps)) = self.prover.budget.lend(4, |it| curve.trend(*range, it)) {
            let last = self.through(expr, goal, inner, moves, Law::Part)?;
            return Some([change, steps, last].concat());
        }
        let [Some(one), Some(other)] = premises.clone() else { return None };
        let Course { steps, mut reason, turn, directions: [before, after] } =
            self.prover.budget.lend(2, |budget| curve.turns_once(*range, goal, budget))?;
        let form = match before == after {
            true => Form::Through(inner.clone(), goal.times(before), Law::Part),
            false => Form::Turning(inner.clone(), turn * curve.unit),
        };
        self.record(expr, goal, form);
        if inner == variable {
            return Some(conclude(steps, expr, goal, reason));
        }
        reason =
            format!("as a function of {variable:?} = {meaning:?}, which is quasilinear, {reason}");
        Some(conclude([one, other, change, steps].concat(), expr, goal, reason))
    }

    /// The curve in units of a part of π, if the constraints keep the inner expression on one side of a multiple of
    /// that. The end is then a whole number, which a range holds exactly.
    fn in_angles(&mut self, expr: &Expr, inner: &Expr, range: Interval) -> Option<Curve> {
        let count = |end: f64, parts: u32| {
            let count = end / PI * f64::from(parts);
            Some(count.round() + 0.0).filter(|it| (count - it).abs() < NEAR && it.abs() < 1e6)
        };
        let found = |parts| {
            let counts = [range.low, range.high].map(|end| count(end, parts));
            counts.iter().flatten().filter(|&&count| count != 0.0).count()
        };
        let parts = (1..=FINEST_ANGLE).rev().max_by_key(|&parts| found(parts))?;
        (found(parts) > 0).then_some(())?;
        let multiple = |count: f64| count / Expr::from(f64::from(parts)) * parse::pi();
        let rounded = range * Interval::point(parts.into()) / Interval::around(PI);
        let low = count(range.low, parts).filter(|&it| self.is_at_least(inner, &multiple(it)));
        let high = count(range.high, parts).filter(|&it| self.is_at_least(&multiple(it), inner));
        let range = Interval::new(low.unwrap_or(rounded.low), high.unwrap_or(rounded.high));
        let unit = if parts == 1 { parse::pi() } else { parse::pi() / f64::from(parts) };
        self.curve(expr, inner, Some((unit, PI / f64::from(parts))), range)
    }

    /// An expression as a function of a part, in some unit, if nothing else in it varies.
    fn curve(
        &self,
        expr: &Expr,
        inner: &Expr,
        unit: Option<(Expr, f64)>,
        range: Interval,
    ) -> Option<Curve> {
        let mut names = (0..).map(|primes| "t".to_owned() + &"'".repeat(primes));
        let variable = match (inner.operands(), &unit) {
            ([], None) => inner.clone(),
            _ => Expr::scalar(&names.find(|name| self.domain.variables.get(name).is_err())?),
        };
        let (old, meaning, unit) = match unit {
            Some((unit, size)) => (&unit * &variable, inner / unit, size),
            None => (variable.clone(), inner.clone(), 1.0),
        };
        let expr = expr.replace(|part| (part == inner).then(|| old.clone()));
        let variables =
            Variables::of([&expr, &variable]).ok().filter(|all| all.dimension() == 1)?;
        let mut lowered = Lowered::new(&variables);
        let root = lowered.add(&expr).ok()?.at(0);
        let nodes = lowered.graph.needed(&[root]);
        Some(Curve { expr, variable, meaning, unit, range, nodes, graph: lowered.graph })
    }
}

impl Curve {
    fn is_defined(&self, at: f64) -> bool {
        self.graph.enclose(&self.nodes, &[Interval::around(at)], &mut Vec::new())
    }

    /// Its direction on a range, one of whose ends may lie outside its domain.
    fn trend(&self, range: Interval, budget: &mut Budget) -> Option<(f64, Vec<Step>)> {
        let moving = |(rule, steps): (Rule, _)| Some((direction(rule.monotonicity[0])?, steps));
        analysis::of_one_variable(&self.expr, range, budget).and_then(moving).or_else(|| {
            // A reciprocal sends the open end to infinity, and reverses the direction.
            let is_open = |end: &f64| end.is_finite() && !self.is_defined(*end);
            let end = [range.low, range.high].into_iter().find(is_open)?;
            let old = end + 1.0 / &self.variable;
            let turned = self.expr.replace(|part| (*part == self.variable).then(|| old.clone()));
            let range = Interval::point(1.0) / (range - Interval::around(end));
            let (moves, steps) =
                analysis::of_one_variable(&turned, range, budget).and_then(moving)?;
            Some((-moves, steps))
        })
    }

    /// Why it falls and then rises, or the reverse. Around a turn that is no round number, its curvature shows that.
    fn turns_once(&self, range: Interval, goal: Inequality, budget: &mut Budget) -> Option<Course> {
        let turn = self.turn(range, goal.sign(), budget)?;
        let size = turn.abs().min(turn - range.low).min(range.high - turn);
        let inner = [1.0, -1.0, range.low.midpoint(range.high), range.low + 1.0, range.high - 1.0];
        let inner = inner.into_iter().find(|&x| range.low < x && x < range.high)?;
        let around =
            |share: f64| [-share, share].map(|by| round(turn + by * size, share * size, 2));
        [[round(turn, turn.abs(), 5); 2], around(0.1), around(1e-3), [inner; 2]]
            .into_iter()
            .find_map(|[a, b]| {
                let is_inside = range.low < a && a <= b && b < range.high;
                (is_inside && self.is_defined(a) && self.is_defined(b)).then_some(())?;
                let (before, first) =
                    budget.lend(4, |budget| self.trend(Interval::new(range.low, a), budget))?;
                let (after, last) =
                    budget.lend(4, |budget| self.trend(Interval::new(b, range.high), budget))?;
                let has_turn = [before, after] == [-goal.sign(), goal.sign()];
                (has_turn || a == b && before == after).then_some(())?;
                let (mut middle, mut between) = (Vec::new(), String::new());
                if a < b {
                    let found = analysis::of_one_variable(&self.expr, Interval::new(a, b), budget);
                    middle = found.filter(|found| goal.follows_from(found.0.curvature))?.1;
                    between = format!(", is {} up to {b},", Inequality::Convex.times(goal.sign()));
                }
                let pieces = [(first, range.low, a), (middle, a, b), (last, b, range.high)];
                let steps = pieces.into_iter().flat_map(|(steps, low, high)| {
                    steps.into_iter().map(move |it| Step {
                        claim: format!("from {low} to {high}, {}", it.claim),
                        ..it
                    })
                });
                let directions = [before, after];
                let [before, after] =
                    directions.map(|moves| if moves > 0.0 { "rises" } else { "falls" });
                let reason = format!("it {before} up to {a}{between} and {after} from there on");
                Some(Course { turn: turn.clamp(a, b), directions, steps: steps.collect(), reason })
            })
    }

    /// About where `sign` times the function is least.
    fn turn(&self, range: Interval, sign: f64, budget: &mut Budget) -> Option<f64> {
        budget.spend(EVALUATIONS * self.graph.work()).then_some(())?;
        let (root, mut values) = (self.nodes.last()?.index(), Vec::new());
        lowest(range, |x| {
            self.graph.evaluate(&self.nodes, &[x], &mut values);
            sign * values[root]
        })
    }
}
