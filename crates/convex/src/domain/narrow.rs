//! Narrowing a box by any constraints: ranges go up the graph, and what the constraints allow comes back down.

use num_rational::Rational64;

use crate::graph::{Graph, Id, Lowered, Op, Unary};
use crate::{Budget, Constraint, Interval, Relation, Variables};

/// The most passes up and down.
const PASSES: usize = 32;

/// Another pass follows only if an interval lost this share of its width.
const PROGRESS: f64 = 0.01;

/// The budget for one node or operand in one pass.
const PASS_COST: usize = 6;

/// Narrows a region by these constraints. It is `false` if no point of the region meets them all.
pub(super) fn narrow<'c>(
    constraints: impl Iterator<Item = &'c Constraint>,
    variables: &Variables,
    region: &mut [Interval],
    budget: &mut Budget,
) -> bool {
    let (mut lowered, mut roots) = (Lowered::new(variables), Vec::new());
    for constraint in constraints {
        let before = lowered.graph.work();
        if let (Some(allowed), Ok(entries)) =
            (constraint.allowed(), lowered.add(constraint.slack()))
        {
            let is_strict = constraint.relation() == Relation::Above;
            roots.extend(entries.ids.into_iter().map(|id| (id, allowed, is_strict)));
        }
        if !budget.spend(PASS_COST * (lowered.graph.work() - before)) {
            break;
        }
    }
    let graph = &lowered.graph;
    let nodes = graph.needed(&Vec::from_iter(roots.iter().map(|root| root.0)));
    let mut pass = Pass { graph, values: Vec::new(), is_nonzero: vec![false; graph.ids().len()] };
    for _ in 0..PASSES {
        graph.enclose(&nodes, region, &mut pass.values);
        for &(id, allowed, is_strict) in &roots {
            pass.restrict(id, allowed);
            pass.is_nonzero[id.index()] |= is_strict;
        }
        let mut has_moved = false;
        for &id in nodes.iter().rev() {
            let value = pass.values[id.index()];
            if value.is_empty() || pass.is_nonzero[id.index()] && value == Interval::point(0.0) {
                return false;
            }
            match *graph.op(id) {
                Op::Coordinate(at) => {
                    has_moved |= shrank(std::mem::replace(&mut region[at], value), value)
                }
                _ => pass.descend(id, value),
            }
        }
        if !has_moved || !budget.spend(PASS_COST * graph.work()) {
            break;
        }
    }
    true
}

fn shrank(old: Interval, new: Interval) -> bool {
    let is_newly_bounded = |old: f64, new: f64| old.is_infinite() && new.is_finite();
    is_newly_bounded(old.low, new.low)
        || is_newly_bounded(old.high, new.high)
        || new.high - new.low < (1.0 - PROGRESS) * (old.high - old.low)
        || old.contains(0.0) && old.low < 0.0 && new.low >= 0.0
        || old.contains(0.0) && old.high > 0.0 && new.high <= 0.0
}

/// The values that each node can take at the points that meet the constraints.
struct Pass<'a> {
    graph: &'a Graph,
    values: Vec<Interval>,
    is_nonzero: Vec<bool>,
}

impl Pass<'_> {
    fn of(&self, id: Id) -> Interval {
        self.values[id.index()]
    }

    fn restrict(&mut self, id: Id, allowed: Interval) {
        self.values[id.index()] = self.of(id).meet(allowed);
    }

    /// Restricts the operands of a node to what can give this value.
    fn descend(&mut self, id: Id, value: Interval) {
        let is_nonzero = self.is_nonzero[id.index()] || !value.contains(0.0);
        match *self.graph.op(id) {
            Op::Linear(ref terms) => self.descend_sum(terms, value, is_nonzero),
            Op::Product(a, b) => {
                for (factor, other) in [(a, b), (b, a)] {
                    self.is_nonzero[factor.index()] |= is_nonzero;
                    if is_nonzero || !self.of(other).contains(0.0) {
                        self.restrict_to_quotient(factor, value, self.of(other));
                    }
                }
            }
            Op::Quotient(top, bottom) => {
                self.restrict(top, value * self.of(bottom));
                if is_nonzero || !self.of(top).contains(0.0) {
                    self.restrict_to_quotient(bottom, self.of(top), value);
                }
            }
            Op::Power(base, exponent) if *exponent.numer() != 0 => {
                self.descend_power(base, exponent, value)
            }
            Op::Unary(function, x) => match function {
                Unary::Exp => self.restrict(x, value.ln()),
                Unary::Log => self.restrict(x, value.exp()),
                Unary::Log1p => self.restrict(x, value.exp() - Interval::point(1.0)),
                Unary::Abs => self.restrict_to_either(x, value, -value),
                Unary::Positive | Unary::Nonnegative => self.restrict(x, value),
                _ => {}
            },
            Op::Max(a, b) => {
                for operand in [a, b] {
                    self.restrict(operand, Interval::new(f64::NEG_INFINITY, value.high));
                }
            }
            _ => {}
        }
    }

    fn descend_sum(&mut self, terms: &[(f64, Id)], value: Interval, is_nonzero: bool) {
        let part = |pass: &Self, (weight, id): (f64, Id)| Interval::around(weight) * pass.of(id);
        let mut later = vec![Interval::point(0.0); terms.len()];
        for at in (1..terms.len()).rev() {
            later[at - 1] = later[at] + part(self, terms[at]);
        }
        let (mut left, mut earlier) = (value, Interval::point(0.0));
        for (&term @ (weight, id), later) in terms.iter().zip(later) {
            if weight != 0.0 {
                self.restrict(id, (left - later) / Interval::around(weight));
                // A positive sum of which no other term is positive needs this one to be.
                let others = earlier + later;
                self.is_nonzero[id.index()] |= is_nonzero
                    && (value.low >= 0.0 && others.high <= 0.0
                        || value.high <= 0.0 && others.low >= 0.0);
            }
            (left, earlier) = (left - part(self, term), earlier + part(self, term));
        }
    }

    fn descend_power(&mut self, base: Id, exponent: Rational64, value: Interval) {
        let root = |value: Interval| value.meet(Interval::NONNEGATIVE).pow(exponent.recip());
        let negative = match exponent.is_integer() {
            true => -root(if exponent.numer() % 2 == 0 { value } else { -value }),
            false => Interval::EMPTY,
        };
        self.restrict_to_either(base, root(value), negative);
    }

    /// A divisor that spans zero gives quotients on two sides of a gap.
    fn restrict_to_quotient(&mut self, id: Id, top: Interval, bottom: Interval) {
        let [above, below] =
            [Interval::NONNEGATIVE, -Interval::NONNEGATIVE].map(|side| top / bottom.meet(side));
        self.restrict_to_either(id, above, below);
    }

    fn restrict_to_either(&mut self, id: Id, first: Interval, second: Interval) {
        let own = self.of(id);
        // A side that leaves only zero is no side for a node that cannot be zero.
        let usable = |side: Interval| match own.meet(side) {
            part if self.is_nonzero[id.index()] && part == Interval::point(0.0) => Interval::EMPTY,
            part => part,
        };
        self.values[id.index()] = usable(first).hull(usable(second));
    }
}
