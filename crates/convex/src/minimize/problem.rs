//! A problem in scalar operations: an objective, slacks that must not be negative, and equalities.

use std::borrow::Cow;

use rankwise_core::Result;

use crate::domain::Domain;
use crate::function::{Form, Forms};
use crate::graph::{Graph, Id, Op, Unary};
use crate::rules::{Effort, Prover};
use crate::{Budget, Cone, Constraint, Expr, Function, Interval, Relation, Variables};

/// That an expression lies in a cone, or if it is strict, inside it.
pub(super) struct Requirement {
    pub expr: Expr,
    pub cone: Cone,
    pub is_strict: bool,
}

impl From<&Constraint> for Requirement {
    fn from(constraint: &Constraint) -> Self {
        let (cone, is_strict) = match constraint.relation() {
            Relation::Equal => (Cone::Zero, false),
            Relation::AtLeast => (Cone::Nonnegative, false),
            Relation::Above => (Cone::Nonnegative, true),
            Relation::Semidefinite => (Cone::Semidefinite, false),
            Relation::Definite => (Cone::Semidefinite, true),
        };
        Self { expr: constraint.slack().clone(), cone, is_strict }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Slack {
    pub id: Id,
    pub is_strict: bool,
}

pub(super) struct Problem<'a> {
    pub forms: Forms<'a>,
    pub objective: Id,
    pub equalities: Vec<Id>,
    /// Each group is defined, and leaves a convex set, where the affine slacks and the earlier groups are positive.
    pub groups: Vec<Vec<Slack>>,
    /// A point near which to look.
    pub start: Vec<f64>,
    /// A box that holds the domain.
    pub region: Vec<Interval>,
}

impl<'a> Problem<'a> {
    pub fn of(function: &'a Function, domain: &Domain<'_>) -> Result<Self> {
        let requirements = Vec::from_iter(domain.constraints.iter().map(Requirement::from));
        let mut problem = Self::new(function.variables(), function.expr(), &requirements)?;
        problem.start = domain.region.iter().copied().map(well_inside).collect();
        problem.region.clone_from(&domain.region);
        Ok(problem)
    }

    pub fn new(
        variables: &'a Variables,
        objective: &Expr,
        requirements: &[Requirement],
    ) -> Result<Self> {
        let mut forms = Forms::new(variables);
        let objective = forms.add(objective)?[0];
        let (mut equalities, mut groups) = (Vec::new(), Vec::new());
        for &Requirement { ref expr, cone, is_strict } in requirements {
            let ids = forms.add(expr)?;
            if cone == Cone::Zero {
                equalities.extend(ids);
                continue;
            }
            for group in slacks(&mut forms.lowered.graph, &ids, expr.shape().columns, cone) {
                groups.push(group.into_iter().map(|id| Slack { id, is_strict }).collect());
            }
        }
        forms.update();
        let n = variables.dimension();
        let (start, region) = (vec![0.0; n], vec![Interval::ALL; n]);
        Ok(Self { forms, objective, equalities, groups, start, region })
    }

    pub fn dimension(&self) -> usize {
        self.start.len()
    }

    pub fn graph(&self) -> &Graph {
        &self.forms.lowered.graph
    }

    pub fn slacks(&self) -> impl Iterator<Item = Slack> {
        self.groups.iter().flatten().copied()
    }

    /// Whether nothing bends but absolute values, maxima and perhaps primitives.
    pub fn is_piecewise_affine(&self) -> bool {
        let is_constant = |id: Id| self.forms.form(id) == Form::Constant;
        self.graph().ids().all(|id| match *self.graph().op(id) {
            Op::Linear(_) | Op::Max(..) | Op::Unary(Unary::Abs, _) | Op::Opaque(..) => true,
            Op::Product(a, b) => is_constant(a) || is_constant(b),
            Op::Quotient(_, b) => is_constant(b),
            _ => self.forms.form(id).is_affine(),
        })
    }

    /// Whether it is a large quadratic with far fewer terms than its Hessian has entries.
    #[cfg(feature = "conic")]
    pub fn is_sparse_quadratic(&self) -> bool {
        self.forms.form(self.objective) == Form::Quadratic
            && self.dimension().pow(2) > (8 * self.graph().work()).max(1 << 16)
    }

    #[cfg(feature = "conic")]
    pub fn has_kinked_slacks(&self) -> bool {
        let nodes = self.graph().needed(&Vec::from_iter(self.slacks().map(|slack| slack.id)));
        nodes.into_iter().any(|id| {
            matches!(self.graph().op(id), Op::Max(..) | Op::Unary(Unary::Abs, _))
                && self.forms.form(id) != Form::Constant
        })
    }

    /// The value of every node.
    pub fn values(&self, point: &[f64]) -> Vec<f64> {
        let mut values = Vec::new();
        self.graph().evaluate(&Vec::from_iter(self.graph().ids()), point, &mut values);
        values
    }

    /// An interval that holds the values of each node over a box.
    pub fn ranges(&self, region: &[Interval]) -> Vec<Interval> {
        let mut ranges = Vec::new();
        self.graph().enclose(&Vec::from_iter(self.graph().ids()), region, &mut ranges);
        ranges
    }

    /// The objective at a point that meets the equalities, or +∞ if a slack is negative there.
    pub fn height(&self, point: &[f64]) -> f64 {
        let values = self.values(point);
        let is_inside = self.slacks().all(|slack| {
            values[slack.id.index()] > 0.0 || !slack.is_strict && values[slack.id.index()] == 0.0
        });
        let value = values[self.objective.index()];
        if is_inside && !value.is_nan() { value } else { f64::INFINITY }
    }

    /// A number that the objective at a point is not above, whatever the rounding.
    pub fn ceiling(&self, point: &[f64]) -> f64 {
        let region = Vec::from_iter(point.iter().copied().map(Interval::point));
        self.ranges(&region)[self.objective.index()].high
    }

    /// One that knows the bounds alone, as a constraint that is rewritten cannot vouch for its own form.
    pub fn prover<'v>(&self, domain: &Domain<'v>, effort: Effort) -> Prover<'v, 'v> {
        let mut bounded = domain.clone();
        (bounded.constraints, bounded.region) = (Vec::new(), self.bounds());
        Prover::on(Cow::Owned(bounded), effort, Budget::WHOLE)
    }

    /// The box that the constraints on single coordinates give.
    pub fn bounds(&self) -> Vec<Interval> {
        let mut bounds = vec![Interval::ALL; self.dimension()];
        let sided = self.slacks().map(|slack| (slack.id, false));
        for (id, is_equality) in sided.chain(self.equalities.iter().map(|&id| (id, true))) {
            let Some(line) = self.forms.line(id) else { continue };
            let end = -line.offset / line.slope + 0.0;
            bounds[line.coordinate] = bounds[line.coordinate].meet(match line.slope > 0.0 {
                _ if is_equality => Interval::point(end),
                true => Interval::new(end, f64::INFINITY),
                false => Interval::new(f64::NEG_INFINITY, end),
            });
        }
        bounds
    }
}

/// The number nearest to zero that keeps clear of an interval's ends.
fn well_inside(Interval { low, high }: Interval) -> f64 {
    let margin = |end: f64| (1e-3 * end.abs()).clamp(1.0, f64::MAX).min((high - low) / 2.0);
    0.0_f64.max(low + margin(low)).min(high - margin(high))
}

/// Groups of concave slacks that are all positive just when the rows of a matrix are inside a cone.
fn slacks(graph: &mut Graph, entries: &[Id], columns: usize, cone: Cone) -> Vec<Vec<Id>> {
    let (mut affine, mut curved) = (Vec::new(), Vec::new());
    for row in entries.chunks(columns) {
        match (cone, row) {
            (Cone::Semidefinite, _) => return pivots(graph, entries, columns),
            (Cone::SecondOrder, &[bound, ref rest @ ..]) => {
                let squares = Vec::from_iter(rest.iter().map(|&x| graph.power(x, 2.into())));
                let total = graph.sum(squares);
                let ratio = graph.quotient(total, bound);
                affine.push(bound);
                curved.push(graph.difference(bound, ratio));
            }
            (Cone::Exponential, &[x, y, z]) => {
                let ratio = graph.quotient(z, y);
                let log = graph.unary(Unary::Log, ratio);
                let ceiling = graph.product(y, log);
                affine.extend([y, z]);
                curved.push(graph.difference(ceiling, x));
            }
            (Cone::Power(share), &[x, y, z]) => {
                let logs = [(share, x), (1.0 - share, y)]
                    .map(|(share, factor)| (share, graph.unary(Unary::Log, factor)));
                let log = graph.linear(logs);
                let mean = graph.unary(Unary::Exp, log);
                affine.extend([x, y]);
                curved.extend([graph.difference(mean, z), graph.sum([mean, z])]);
            }
            _ => affine.extend(row),
        }
    }
    vec![affine, curved]
}

/// The pivots of a matrix's symmetric part, whose logarithms add up to that of its determinant.
fn pivots(graph: &mut Graph, entries: &[Id], n: usize) -> Vec<Vec<Id>> {
    let mut lower: Vec<Vec<Id>> = Vec::new();
    let mut scaled: Vec<Vec<Id>> = vec![Vec::new(); n];
    for i in 0..n {
        lower.push(Vec::new());
        for j in 0..=i {
            let mut terms = vec![(0.5, entries[i * n + j]), (0.5, entries[j * n + i])];
            terms.extend((0..j).map(|k| (-1.0, graph.product(scaled[i][k], lower[j][k]))));
            let entry = graph.linear(terms);
            lower[i].push(entry);
            if j < i {
                scaled[i].push(graph.quotient(entry, lower[j][j]));
            }
        }
    }
    (0..n).map(|i| vec![lower[i][i]]).collect()
}
