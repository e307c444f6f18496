//! A function and its domain, ready to be evaluated at many points. A point is given by its free coordinates.

use super::matrices::{is_definite, least_eigenpair};
use super::slice::Slice;
use crate::domain::Domain;
use crate::graph::{Graph, Id, Lowered};
use crate::{Budget, Expr, Interval, Relation};

/// The budget for an evaluation, apart from its nodes.
const CALL_COST: usize = 8;

/// One entry of a constraint, or all entries of one on a matrix.
pub(super) struct Limit {
    pub ids: Vec<Id>,
    relation: Relation,
}

impl Limit {
    /// Whether it holds, given intervals for the nodes.
    fn holds(&self, value: impl Fn(Id) -> Interval) -> bool {
        let first = value(self.ids[0]);
        match self.relation {
            Relation::Equal => first == Interval::point(0.0),
            Relation::AtLeast => first.low >= 0.0,
            Relation::Above => first.low > 0.0,
            _ => is_definite(self.ids.iter().map(|&id| value(id)).collect()),
        }
    }

    /// Its slack, or the least eigenvalue of that.
    pub fn margin(&self, values: &[f64]) -> f64 {
        match self.ids[..] {
            [id] => values[id.index()],
            _ => least_eigenpair(self.ids.iter().map(|id| values[id.index()]).collect()).0,
        }
    }
}

/// Evaluates a function for as long as its budget lasts.
pub(super) struct Terrain {
    pub budget: Budget,
    pub graph: Graph,
    pub root: Id,
    /// Those that the function and its domain need.
    pub nodes: Vec<Id>,
    pub slice: Slice,
    /// The constraints that the slice does not take care of.
    pub limits: Vec<Limit>,
    divisors: Vec<Id>,
    /// Of each node, at the last point.
    pub values: Vec<f64>,
    /// Of each node, over the last box.
    enclosures: Vec<Interval>,
    coordinates: Vec<f64>,
    work: usize,
}

impl Terrain {
    /// That of a scalar expression, unless it is too large to write out.
    pub fn new(expr: &Expr, domain: &Domain<'_>, mut budget: Budget) -> Option<Self> {
        let mut lowered = Lowered::new(domain.variables);
        let root = lowered.add(expr).ok()?.at(0);
        let (mut slice, mut limits) = (Slice::whole(domain.region.len()), Vec::new());
        let (mut roots, mut divisors) = (vec![root], Vec::new());
        for constraint in &domain.constraints {
            let (ids, relation) =
                (lowered.add(constraint.slack()).ok()?.ids, constraint.relation());
            let graph = &mut lowered.graph;
            roots.extend(&ids);
            if constraint.allowed().is_none() {
                let n = ids.len().isqrt();
                let mean =
                    |at: usize| graph.linear([at, at % n * n + at / n].map(|at| (0.5, ids[at])));
                limits.push(Limit { ids: (0..n * n).map(mean).collect(), relation });
                continue;
            }
            for id in ids {
                if relation != Relation::Equal || !slice.cut(graph, id, &mut budget) {
                    limits.push(Limit { ids: vec![id], relation });
                }
            }
        }
        for divisor in &domain.divisors {
            divisors.extend(lowered.add(divisor).ok()?.ids);
        }
        roots.extend(limits.iter().flat_map(|limit| &limit.ids).chain(&divisors));
        let graph = lowered.graph;
        let nodes = graph.needed(&roots);
        let of_nodes: usize = nodes.iter().map(|&id| 1 + graph.op(id).operands().count()).sum();
        let of_limits: usize = limits.iter().map(|it| it.ids.len() * it.ids.len().isqrt()).sum();
        Some(Self {
            work: of_nodes + of_limits + slice.work(),
            coordinates: vec![0.0; slice.dimension()],
            values: vec![f64::NAN; graph.ids().len()],
            enclosures: Vec::new(),
            budget,
            graph,
            root,
            nodes,
            slice,
            limits,
            divisors,
        })
    }

    /// The number of free coordinates.
    pub fn dimension(&self) -> usize {
        self.slice.free.len()
    }

    pub fn is_spent(&mut self) -> bool {
        !self.budget.spend(1)
    }

    /// Evaluates every node, if the budget allows.
    pub fn visit(&mut self, point: &[f64]) -> bool {
        let is_affordable = self.budget.spend(CALL_COST + self.work / 2);
        if is_affordable {
            self.slice.complete(point, 1.0, &mut self.coordinates);
            self.graph.evaluate(&self.nodes, &self.coordinates, &mut self.values);
        }
        is_affordable
    }

    /// The places of the limits that the last point breaks.
    pub fn broken(&self) -> impl Iterator<Item = usize> {
        let value = |id: Id| Interval::point(self.values[id.index()]);
        (0..self.limits.len()).filter(move |&at| !self.limits[at].holds(value))
    }

    /// The function's value. It is NaN outside the domain, on overflow, and once the budget is spent.
    pub fn value(&mut self, point: &[f64]) -> f64 {
        let is_inside = self.visit(point) && self.broken().next().is_none();
        let value = self.values[self.root.index()];
        if is_inside && value.is_finite() { value } else { f64::NAN }
    }

    /// Holds the function's values on a box, if all of that is sure to lie in the domain.
    pub fn enclose(&mut self, free: &[Interval]) -> Option<Interval> {
        self.budget.spend(CALL_COST + self.work);
        let region = self.slice.enclose(free);
        let is_defined = self.graph.enclose(&self.nodes, &region, &mut self.enclosures);
        let value = |id: Id| self.enclosures[id.index()];
        let is_inside = is_defined
            && self.limits.iter().all(|limit| limit.holds(value))
            && self.divisors.iter().all(|&id| !value(id).contains(0.0));
        Some(value(self.root)).filter(|it| is_inside && it.low.is_finite() && it.high.is_finite())
    }

    /// All coordinates of a point, with as few digits as rounding allows in those that are solved for.
    pub fn completed(&self, point: &[f64]) -> Vec<f64> {
        let shortest = |range: Interval| {
            let (middle, size) = (range.low.midpoint(range.high), range.abs().high);
            let mut rounded = (0..16).map(|digits| super::round(middle, size, digits));
            rounded.find(|&x| range.contains(x)).unwrap_or(middle)
        };
        let mut all = Vec::from_iter(self.slice.enclose(&around(point)).into_iter().map(shortest));
        self.slice.free.iter().zip(point).for_each(|(&at, &x)| all[at] = x + 0.0);
        all
    }
}

/// Holds a point, whether its coordinates are read as they are stored or as they are printed.
pub(super) fn around(point: &[f64]) -> Vec<Interval> {
    point.iter().copied().map(Interval::around).collect()
}

/// Holds the midpoint of two points, read either way.
pub(super) fn between([a, b]: [&[f64]; 2]) -> Vec<Interval> {
    let pairs = around(a).into_iter().zip(around(b));
    pairs.map(|(a, b)| Interval::point(0.5) * (a + b)).collect()
}
