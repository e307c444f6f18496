//! Functions of one inner expression that are monotone or turn only once.

use super::levels::Form;
use super::map::Law;
use super::reasoner::{ATTEMPT_COST, Reasoner, conclude};
use super::rules::direction;
use super::valley::{EVALUATIONS, lowest};
use crate::graph::{Graph, Id, Lowered};
use crate::refute::{Inequality, round};
use crate::rules::Effort;
use crate::{Budget, Expr, Interval, Rule, Shape, Step, Variables, analysis};

/// A function of one scalar variable.
struct Curve {
    expr: Expr,
    variable: Expr,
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
            let (curve, range) = (self.curve(expr, inner)?, self.prover.range(inner));
            let premises = [1.0, -1.0].map(|sign| self.prove(inner, goal.times(sign)));
            premises.iter().any(Option::is_some).then_some(())?;
            if let Some((moves, steps)) =
                self.prover.budget.lend(4, |budget| curve.trend(range, budget))
            {
                return Some([steps, self.through(expr, goal, inner, moves, Law::Part)?].concat());
            }
            let [Some(one), Some(other)] = premises else { return None };
            let Course { steps, mut reason, turn, directions: [before, after] } =
                self.prover.budget.lend(2, |budget| curve.turns_once(range, goal, budget))?;
            let form = match before == after {
                true => Form::Through(inner.clone(), goal.times(before), Law::Part),
                false => Form::Turning(inner.clone(), turn),
            };
            self.record(expr, goal, form);
            if *inner == curve.variable {
                return Some(conclude(steps, expr, goal, reason));
            }
            reason = format!(
                "as a function of {:?} = {inner:?}, which is quasilinear, {reason}",
                curve.variable
            );
            Some(conclude([one, other, steps].concat(), expr, goal, reason))
        })
    }

    /// An expression as a function of a part, if nothing else in it varies.
    fn curve(&self, expr: &Expr, inner: &Expr) -> Option<Curve> {
        let mut names = (0..).map(|primes| "t".to_owned() + &"'".repeat(primes));
        let variable = match inner.operands() {
            [] => inner.clone(),
            _ => Expr::scalar(&names.find(|name| self.domain.variables.get(name).is_err())?),
        };
        let expr = expr.replace(|part| (part == inner).then(|| variable.clone()));
        let variables =
            Variables::of([&expr, &variable]).ok().filter(|all| all.dimension() == 1)?;
        let mut lowered = Lowered::new(&variables);
        let root = lowered.add(&expr).ok()?.at(0);
        Some(Curve { expr, variable, nodes: lowered.graph.needed(&[root]), graph: lowered.graph })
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
