//! A smooth copy of a problem's graph, with its long sums of coordinates taken out as one dense matrix.

use std::cell::LazyCell;

use num_rational::Rational64;
use rankwise_linalg::{Mat, MatRef, product};
use rustc_hash::FxHashSet;

use super::problem::Problem;
use crate::Interval;
use crate::function::Form;
use crate::graph::{Graph, Id, Op, Tangents, Unary};

/// A sum goes into the matrix if it has this many coordinates, and one in this many of them all.
const DENSE: usize = 8;

/// The graph's inputs are the coordinates, the matrix times those, a weight, and the width over which kinks are rounded.
pub(super) struct Smoothed {
    pub graph: Graph,
    pub weight: Id,
    pub has_kinks: bool,
    pub width: Id,
    copies: Vec<Id>,
    /// A column for each sum.
    sums: Mat<f64>,
}

impl Smoothed {
    /// The copy of these nodes, which are in order and include their operands.
    pub fn new(problem: &Problem<'_>, nodes: &[Id]) -> Self {
        let (source, n) = (problem.graph(), problem.dimension());
        let forms = &problem.forms;
        let is_multiple = |id: Id| {
            (forms.form(id) == Form::Constant || forms.line(id).is_some())
                && forms.at_origin(id) == 0.0
        };
        let dense = Vec::from_iter(nodes.iter().filter_map(|&id| match source.op(id) {
            Op::Linear(terms)
                if terms.len() >= DENSE.max(n / DENSE) && forms.form(id) != Form::Constant =>
            {
                terms.iter().all(|term| is_multiple(term.1)).then_some((id, terms))
            }
            _ => None,
        }));
        let mut sums = Mat::<f64>::zeros(n, dense.len());
        for (j, (_, terms)) in dense.iter().enumerate() {
            let column = sums.col_as_slice_mut(j);
            for (weight, line) in
                terms.iter().filter_map(|&(weight, id)| Some((weight, forms.line(id)?)))
            {
                column[line.coordinate] += weight * line.slope;
            }
        }
        let mut graph = Graph::default();
        let [weight, width] = [0, 1].map(|at| graph.add(Op::Coordinate(n + dense.len() + at)));
        let copies = vec![weight; source.ids().len()];
        let mut smoothed = Self { graph, weight, has_kinks: false, width, copies, sums };
        let kept_positive = LazyCell::new(|| kept_positive(problem));
        let mut dense = dense.iter().map(|it| it.0).zip(n..).peekable();
        for &id in nodes {
            smoothed.copies[id.index()] = match (dense.next_if(|it| it.0 == id), source.op(id)) {
                (Some((_, input)), _) => smoothed.graph.add(Op::Coordinate(input)),
                _ if problem.forms.form(id) == Form::Constant => {
                    smoothed.graph.constant(problem.forms.at_origin(id))
                }
                (_, &Op::Power(base, p))
                    if !p.is_integer() && *p.numer() > 0 && !kept_positive.contains(&base) =>
                {
                    smoothed.rounded_power(smoothed.copy(base), p)
                }
                (_, op) => smoothed.copy_of(op),
            };
        }
        smoothed
    }

    /// The copy of a node.
    pub fn copy(&self, id: Id) -> Id {
        self.copies[id.index()]
    }

    /// A little more than the greater of two nodes.
    pub fn rounded_max(&mut self, a: Id, b: Id) -> Id {
        let lead = self.graph.difference(a, b);
        let size = self.rounded_abs(lead);
        self.graph.linear([(0.5, a), (0.5, b), (0.5, size)])
    }

    fn rounded_abs(&mut self, x: Id) -> Id {
        let square = self.graph.power(x, 2.into());
        self.rounded_power(square, Rational64::new(1, 2))
    }

    /// A power that is raised by no more than about the width where its base is zero.
    fn rounded_power(&mut self, base: Id, p: Rational64) -> Id {
        self.has_kinks = true;
        let least = self.graph.power(self.width, p.recip().max(1.into()));
        let raised = self.graph.sum([base, least]);
        self.graph.power(raised, p)
    }

    fn copy_of(&mut self, op: &Op) -> Id {
        let of = |id: Id| self.copy(id);
        let copy = match *op {
            Op::Max(a, b) => return self.rounded_max(of(a), of(b)),
            Op::Unary(Unary::Abs, x) => return self.rounded_abs(of(x)),
            Op::Constant(_) | Op::Coordinate(_) => op.clone(),
            Op::Linear(ref terms) => Op::Linear(terms.iter().map(|&(w, id)| (w, of(id))).collect()),
            Op::Product(a, b) => Op::Product(of(a), of(b)),
            Op::Quotient(a, b) => Op::Quotient(of(a), of(b)),
            Op::Power(base, p) => Op::Power(of(base), p),
            Op::Unary(function, x) => Op::Unary(function, of(x)),
            Op::Opaque(ref primitive, ref arguments) => {
                Op::Opaque(primitive.clone(), arguments.iter().copied().map(of).collect())
            }
            Op::Partial(node, place) => Op::Partial(of(node), place),
        };
        self.has_kinks |= matches!(op, Op::Opaque(..) | Op::Unary(Unary::Sign, _));
        self.graph.add(copy)
    }
}

/// The nodes that are positive inside the domain, so that a root of one has no kink there.
fn kept_positive(problem: &Problem<'_>) -> FxHashSet<Id> {
    let (graph, ranges) = (problem.graph(), problem.ranges(&problem.bounds()));
    let is_kept = |id: &Id| {
        ranges[id.index()].low > 0.0
            || problem.forms.form(*id).is_affine()
            || matches!(graph.op(*id), Op::Unary(Unary::Nonnegative | Unary::Positive, _))
    };
    graph.ids().filter(is_kept).chain(problem.slacks().map(|slack| slack.id)).collect()
}

/// One node of a [`Smoothed`] graph, ready to give its derivatives at the point where it was last evaluated.
pub(super) struct Tape<'a> {
    graph: Graph,
    sums: MatRef<'a, f64>,
    root: Id,
    nodes: Vec<Id>,
    slopes: Vec<Id>,
    slope_nodes: Vec<Id>,
    tangents: Tangents,
    /// Whether each slope depends on its own input alone, as in a sum of losses. The Hessian then takes one sweep.
    is_separable: bool,
    inputs: Vec<f64>,
    values: Vec<f64>,
}

impl<'a> Tape<'a> {
    pub fn new(smoothed: &'a Smoothed, root: Id) -> Option<Self> {
        let (mut graph, sums) = (smoothed.graph.clone(), smoothed.sums.as_ref());
        let (nodes, count) = (graph.needed(&[root]), sums.nrows() + sums.ncols());
        let mut slopes = graph.gradient(root, count + 2)?;
        slopes.truncate(count);
        let mut slope_nodes = graph.needed(&slopes);
        slope_nodes.retain(|id| nodes.binary_search(id).is_err());
        let tangents = Tangents::new(&mut graph, &slopes);
        let (inputs, values) = (vec![0.0; count + 2], Vec::new());
        let is_separable = is_separable(&graph, &slopes);
        Some(Self {
            graph,
            sums,
            root,
            nodes,
            slopes,
            slope_nodes,
            tangents,
            is_separable,
            inputs,
            values,
        })
    }

    /// The operations in a gradient.
    pub fn operations(&self) -> usize {
        self.graph.work() + self.sums.nrows() * self.sums.ncols()
    }

    pub fn set(&mut self, weight: f64, width: f64) {
        self.inputs[self.slopes.len()..].copy_from_slice(&[weight, width]);
    }

    /// The value, which is not finite outside the domain.
    pub fn evaluate(&mut self, point: &[f64]) -> f64 {
        let (sums, n) = (product(self.sums.transpose(), column(point)), point.len());
        self.inputs[..n].copy_from_slice(point);
        self.inputs[n..self.slopes.len()].copy_from_slice(sums.col_as_slice(0));
        self.graph.evaluate(&self.nodes, &self.inputs, &mut self.values);
        self.value()
    }

    pub fn value(&self) -> f64 {
        self.of(self.root)
    }

    /// The value of a node that the root needs.
    pub fn of(&self, id: Id) -> f64 {
        self.graph.as_constant(id).unwrap_or_else(|| self.values[id.index()])
    }

    pub fn gradient(&mut self) -> Vec<f64> {
        self.graph.evaluate(&self.slope_nodes, &self.inputs, &mut self.values);
        let all = Vec::from_iter(self.slopes.iter().map(|&id| self.of(id)));
        let (own, through) = all.split_at(self.sums.nrows());
        let through = product(self.sums, column(through));
        own.iter().zip(through.col_as_slice(0)).map(|(a, b)| a + b).collect()
    }

    /// ZᵀHZ, for the Hessian H and these `directions` Z.
    pub fn hessian(&self, directions: MatRef<'_, f64>) -> Option<Mat<f64>> {
        let ((n, k), count) = (directions.shape(), self.slopes.len());
        let mut moves = Mat::<f64>::zeros(count + 2, k);
        moves.subrows_mut(0, n).copy_from(directions);
        moves.subrows_mut(n, count - n).copy_from(product(self.sums.transpose(), directions));
        if self.is_separable {
            let seed = |_, input: usize| f64::from(input < count);
            let bends = self.tangents.along(&self.graph, &self.inputs, &self.slopes, 1, seed)?;
            if bends.iter().all(|bend| bend.is_finite()) {
                let bent = Mat::from_fn(count, k, |input, j| bends[input] * moves[(input, j)]);
                return Some(product(moves.subrows(0, count).transpose(), bent.as_ref()));
            }
        }
        let seed = |j: usize, input: usize| moves[(input, j)];
        let mut bends = self.tangents.along(&self.graph, &self.inputs, &self.slopes, k, seed)?;
        // A coordinate that is held fixed may be where its slope is infinite.
        for (at, bend) in bends.iter_mut().enumerate().filter(|it| !it.1.is_finite()) {
            *bend = if moves[(at % count, at / count)] == 0.0 { 0.0 } else { *bend };
        }
        let bends = MatRef::from_column_major_slice(&bends, count, k);
        Some(product(moves.subrows(0, count).transpose(), bends))
    }

    /// A bound on how far rounding, that of the point included, moves the value.
    pub fn noise(&self) -> f64 {
        let n = self.sums.nrows();
        let size = |at: usize| match at.checked_sub(n).filter(|&j| j < self.sums.ncols()) {
            Some(j) => self.sums.col(j).iter().zip(&self.inputs).map(|(a, x)| (a * x).abs()).sum(),
            None => self.inputs[at].abs(),
        };
        let blurred = self.inputs.iter().enumerate().map(|(at, x)| {
            let error = f64::EPSILON * size(at);
            Interval::new(x - error, x + error)
        });
        let range = self.range(&Vec::from_iter(blurred));
        let (width, value) = (range.high - range.low, self.of(self.root).abs());
        if width.is_finite() { width } else { 64.0 * f64::EPSILON * value }
    }

    /// A number that the value is never below.
    pub fn least(&self) -> f64 {
        self.range(&vec![Interval::ALL; self.inputs.len()]).low
    }

    fn range(&self, inputs: &[Interval]) -> Interval {
        let mut ranges = Vec::new();
        self.graph.enclose(&self.nodes, inputs, &mut ranges);
        ranges[self.root.index()]
    }
}

/// Whether slope i depends on none of the first inputs but input i.
fn is_separable(graph: &Graph, slopes: &[Id]) -> bool {
    let mut sources = vec![None; graph.ids().len()];
    for id in graph.needed(slopes) {
        let mut used = graph.op(id).operands().filter_map(|operand| sources[operand.index()]);
        let source = match *graph.op(id) {
            Op::Coordinate(input) => Some(input).filter(|&input| input < slopes.len()),
            _ => used.next(),
        };
        if used.any(|other| Some(other) != source) {
            return false;
        }
        sources[id.index()] = source;
    }
    slopes.iter().enumerate().all(|(input, id)| sources[id.index()].is_none_or(|it| it == input))
}

pub(super) fn column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}
