//! A rising map from the values of one expression to those of another: its limits and its inverse.

use super::levels::Form;
use super::reasoner::{Reasoner, signed};
use crate::atoms::root;
use crate::graph::{Graph, Id, Lowered};
use crate::refute::Inequality;
use crate::{Expr, Interval, Variables, atoms};

/// An inverse is looked for among numbers up to this size, whose usual powers do not overflow.
const REACH: f64 = 1e30;

/// Values that are within this, relative to one plus their size, are close.
const CLOSE: f64 = 1e-9;

/// A limit below this in size is zero, approached as far as floating point goes.
pub(super) const VANISHING: f64 = 1e-100;

/// How an expression depends on an inner one, t.
#[derive(Clone, Copy)]
pub(super) enum Law {
    /// It has t as a part, and nothing else in it varies.
    Part,
    /// It is a multiple of this power of t.
    Power(f64),
    /// It is a multiple of exp t.
    Exponential,
    /// It is ln t plus a constant.
    Logarithm,
}

/// The infimum of an expression.
#[derive(Clone, Copy)]
pub(super) struct Level {
    pub value: f64,
    /// What rounding could have made of it.
    pub spread: Interval,
    pub is_attained: bool,
}

impl Level {
    pub fn at(value: f64, is_attained: bool) -> Self {
        Self { value, spread: Interval::point(value), is_attained }
    }

    /// The whole number that only rounding tells it from, if there is one. Roots, poles and steps are at those.
    pub fn settled(self) -> Self {
        let whole = self.value.round();
        match self.spread.contains(whole) && is_close(self.value, whole) {
            true => Self::at(whole, self.is_attained),
            false => self,
        }
    }

    pub fn is_exact(self) -> bool {
        self.spread.low == self.spread.high
    }
}

fn is_close(a: f64, b: f64) -> bool {
    (a - b).abs() <= CLOSE * (1.0 + a.abs())
}

/// Each of the two expressions is negated if it is quasiconcave, which makes the map rise.
pub(super) struct Map {
    graph: Graph,
    root: Id,
    nodes: Vec<Id>,
    /// These hold its arguments and its values.
    arguments: Interval,
    values: Interval,
    /// An argument at which it is defined.
    inside: f64,
    /// Whether floating point gives its limits, as it does for one operation but not for ∞/∞.
    is_elementary: bool,
}

impl Map {
    /// That by which a proof went through an expression. The `anchors` are points of the domain.
    pub fn of(
        reasoner: &mut Reasoner<'_>,
        expr: &Expr,
        goal: Inequality,
        anchors: &[&[f64]],
    ) -> Option<Self> {
        let Form::Through(inner, needed, law) = reasoner.forms.get(&(expr.clone(), goal))?.clone()
        else {
            return None;
        };
        Self::new(reasoner, [expr, &inner], [goal, needed], law, anchors)
    }

    /// The constant of a law comes from the first anchor that shows it.
    pub fn new(
        reasoner: &mut Reasoner<'_>,
        [outer, inner]: [&Expr; 2],
        goals: [Inequality; 2],
        law: Law,
        anchors: &[&[f64]],
    ) -> Option<Self> {
        (outer.shape().size() == 1).then_some(())?;
        let (mut lowered, [up, along]) =
            (Lowered::new(reasoner.domain.variables), goals.map(Inequality::sign));
        let ids = [lowered.add(outer).ok()?.at(0), lowered.add(inner).ok()?.at(0)];
        // No variable that is read from text has this name.
        let argument = Expr::scalar("#");
        let t = signed(along, &argument);
        let (curve, inside) = anchors.iter().find_map(|anchor| {
            let mut values = Vec::new();
            lowered.graph.evaluate(&lowered.graph.needed(&ids), anchor, &mut values);
            let [value, at] = ids.map(|id| values[id.index()]);
            let normal = |it: f64| it.is_normal().then_some(it);
            let curve = match law {
                Law::Part => outer.replace(|part| (part == inner).then(|| t.clone())),
                Law::Power(p) => normal(value / libm::pow(at, p))? * t.pow(p),
                Law::Exponential => normal(value)? * atoms::exp(&t - at),
                Law::Logarithm => atoms::log(&t) + (value - libm::log(at)),
            };
            curve.check().is_ok().then_some((curve, along * at))
        })?;
        let variables = Variables::of([&argument]).ok()?;
        let mut lowered = Lowered::new(&variables);
        let root = lowered.add(&signed(up, &curve)).ok()?.at(0);
        let is_operand = |it: &Expr| it == inner || it.is_constant();
        Some(Self {
            nodes: lowered.graph.needed(&[root]),
            graph: lowered.graph,
            root,
            arguments: reasoner.prover.range(inner) * Interval::point(along),
            values: reasoner.prover.range(outer) * Interval::point(up),
            inside,
            is_elementary: !matches!(law, Law::Part) || outer.operands().iter().all(is_operand),
        })
    }

    /// Its branch from this argument up.
    pub fn beyond(self, turn: f64) -> Self {
        Self { arguments: Interval { low: turn, ..self.arguments }, inside: turn, ..self }
    }

    /// The greatest argument at which it is at most a level, which may be +∞.
    pub fn inverse(&self, level: f64) -> Option<f64> {
        let exceeds = |t: f64| match self.value(t) {
            value if value.is_nan() => t > self.inside,
            value => value > level,
        };
        let Interval { low, high } = self.arguments.meet(Interval::new(-REACH, REACH));
        match (exceeds(low), exceeds(high)) {
            (true, _) => None,
            (_, false) => Some(f64::INFINITY),
            _ => Some(root(low, high, |t| if exceeds(t) { 1.0 } else { -1.0 }).next_down()),
        }
    }

    /// The infimum of its values from that of its arguments, unless it overflows or is a limit that cannot be told.
    pub fn carry(&self, level: Level) -> Option<Level> {
        let t = level.value;
        if !level.is_attained {
            let above = match t.is_finite() {
                true => Interval::new(t.next_up(), Interval::computed(t).high),
                false => Interval::new(t, -REACH),
            };
            // A step or a plateau reaches its least value before the argument does.
            let (flat, _) = self.enclose(above);
            if flat.low == flat.high && flat.low.is_finite() {
                return Some(Level::at(flat.low, true));
            }
        }
        let is_defined = t.is_finite() && self.enclose(Interval::point(t)).1;
        let (value, spread) = match self.value(t) {
            value if value.is_nan() || !(self.is_elementary || is_defined) => self.limit(t)?,
            value if t.is_infinite() => (value, Interval::point(value)),
            value => (value, self.enclose(level.spread).0),
        };
        Some(match value.is_finite() {
            true => Level { value, spread: spread.meet(self.values), ..level }.settled(),
            false if is_defined => return None,
            // At a pole it can only be falling, whatever the sign of the zero.
            false => Level::at(f64::NEG_INFINITY, false),
        })
    }

    /// Its limit as the argument falls to `end`, from values whose distances from that are each the square of the last.
    fn limit(&self, end: f64) -> Option<(f64, Interval)> {
        let at = |power: i32| match end.is_finite() {
            true => end + libm::scalbn(end.abs().max(1.0), -power),
            false => -libm::scalbn(1.0, power),
        };
        let sure = |power: i32| {
            let (found, is_defined) = self.enclose(Interval::point(at(power)));
            (is_defined
                && at(power) > end
                && found.low.is_finite()
                && is_close(found.low, found.high))
            .then_some(found.high)
        };
        let [early, middle, late] = (1..256)
            .rev()
            .find_map(|power| Some([sure(power)?, sure(2 * power)?, sure(4 * power)?]))?;
        match is_close(late, middle) {
            true => Some((
                late,
                Interval::computed(late) + Interval::new(late - middle - VANISHING, VANISHING),
            )),
            // Even the logarithm of a logarithm falls by equal steps.
            false => (middle - late >= 0.9 * (early - middle))
                .then_some((f64::NEG_INFINITY, Interval::EMPTY)),
        }
    }

    fn value(&self, t: f64) -> f64 {
        let mut values = Vec::new();
        self.graph.evaluate(&self.nodes, &[t], &mut values);
        values[self.root.index()]
    }

    /// Its values on a range, and whether it is sure to be defined there.
    fn enclose(&self, range: Interval) -> (Interval, bool) {
        let mut values = Vec::new();
        let is_defined = self.graph.enclose(&self.nodes, &[range], &mut values);
        (values[self.root.index()], is_defined)
    }
}
