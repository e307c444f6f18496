//! From expressions to scalar operations.

use num_traits::ToPrimitive;
use rankwise_core::{Error, Result};
use rustc_hash::FxHashMap;

use super::{Graph, Id, Op, Unary};
use crate::number::{exact, exponent};
use crate::{Array, Expr, Kind, Shape, Variables};

/// The most nodes and operands of a graph.
pub const MAX_OPERATIONS: usize = 1 << 27;

/// The node of each entry of an expression.
#[derive(Clone, Debug)]
pub struct Entries {
    /// The expression's shape.
    pub shape: Shape,
    /// The nodes, row after row.
    pub ids: Vec<Id>,
}

impl Entries {
    /// The node at this place. A scalar is at every place.
    pub fn at(&self, place: usize) -> Id {
        self.ids[place.min(self.ids.len() - 1)]
    }
}

/// A graph over the coordinates of some variables, to which expressions in them are added.
#[derive(Clone)]
pub struct Lowered<'a> {
    /// The operations so far.
    pub graph: Graph,
    variables: &'a Variables,
    done: FxHashMap<Expr, Entries>,
}

impl<'a> Lowered<'a> {
    /// No operations yet.
    pub fn new(variables: &'a Variables) -> Self {
        Self { graph: Graph::default(), variables, done: FxHashMap::default() }
    }

    /// The nodes of an expression.
    pub fn add(&mut self, expr: &Expr) -> Result<Entries> {
        if let Some(entries) = self.done.get(expr) {
            return Ok(entries.clone());
        }
        let inner =
            if let Kind::MatrixProduct([left, _]) = expr.kind() { left.shape().columns } else { 1 };
        if self.graph.work() + expr.shape().size() * inner > MAX_OPERATIONS {
            return Err(Error::Data(format!(
                "the expression takes over {MAX_OPERATIONS} operations"
            )));
        }
        let entries = Entries { shape: expr.shape(), ids: self.nodes(expr)? };
        self.done.insert(expr.clone(), entries.clone());
        Ok(entries)
    }

    fn nodes(&mut self, expr: &Expr) -> Result<Vec<Id>> {
        let (shape, places) = (expr.shape(), 0..expr.shape().size());
        if let Kind::MatrixProduct([left, right]) = expr.kind()
            && let Kind::Constant(data) = left.kind()
        {
            // Data may be large, and needs no node for each number.
            let (right, rows) =
                (self.add(right)?, data.values().chunks_exact(data.shape().columns));
            let cells = rows.flat_map(|row| (0..shape.columns).map(move |column| (row, column)));
            let column = |first: usize| right.ids[first..].iter().copied().step_by(shape.columns);
            return Ok(cells
                .map(|(row, j)| self.graph.linear(row.iter().copied().zip(column(j))))
                .collect());
        }
        let operands =
            expr.operands().iter().map(|operand| self.add(operand)).collect::<Result<Vec<_>>>()?;
        let (graph, of) =
            (&mut self.graph, |operand: usize, place: usize| operands[operand].at(place));
        Ok(match expr.kind() {
            Kind::Constant(array) => {
                array.values().iter().map(|&value| graph.constant(value)).collect()
            }
            Kind::Variable(name) => {
                let variable = self.variables.get(name)?;
                places.map(|place| graph.add(Op::Coordinate(variable.coordinate(place)))).collect()
            }
            Kind::Sum(_) => {
                places.map(|place| graph.sum(operands.iter().map(|term| term.at(place)))).collect()
            }
            Kind::Negation(_) => places.map(|place| graph.linear([(-1.0, of(0, place))])).collect(),
            Kind::Product(_) => {
                places.map(|place| graph.product(of(0, place), of(1, place))).collect()
            }
            Kind::Quotient(_) => {
                places.map(|place| graph.quotient(of(0, place), of(1, place))).collect()
            }
            Kind::Power([_, power]) => {
                let constants = power.constant_value();
                let fixed = |place: usize| {
                    exponent(*constants.as_ref()?.values().get(place % power.shape().size())?)
                };
                places
                    .map(|place| match fixed(place) {
                        Some(fraction) => graph.power(of(0, place), fraction),
                        None => variable_power(graph, of(0, place), of(1, place)),
                    })
                    .collect()
            }
            Kind::MatrixProduct([left, _]) => {
                let inner = left.shape().columns;
                let cell = |place: usize| {
                    let (i, j) = (place / shape.columns, place % shape.columns);
                    let term = |l: usize| {
                        graph.product(of(0, i * inner + l), of(1, l * shape.columns + j))
                    };
                    let terms = Vec::from_iter((0..inner).map(term));
                    graph.sum(terms)
                };
                places.map(cell).collect()
            }
            Kind::Gather(_, picks) if operands.len() == 1 => {
                picks.iter().map(|&place| of(0, place)).collect()
            }
            Kind::Gather(_, picks) => {
                let all = Vec::from_iter(operands.iter().flat_map(|source| &source.ids));
                picks.iter().map(|&place| *all[place]).collect()
            }
            Kind::Apply(atom, _) => atom.formula(graph, &operands),
            Kind::Invalid(cause) => return Err(Error::Data(cause.to_string())),
        })
    }
}

fn variable_power(graph: &mut Graph, base: Id, power: Id) -> Id {
    let log = if base == power {
        graph.unary(Unary::XLogX, base)
    } else {
        let log = graph.unary(Unary::Log, base);
        graph.product(power, log)
    };
    graph.unary(Unary::Exp, log)
}

impl Expr {
    /// Its value, if it has no variable.
    pub fn constant_value(&self) -> Option<Array> {
        if let Kind::Constant(array) = self.kind() {
            return Some(array.clone());
        } else if let Some(value) = exact(self).and_then(|value| value.to_f64()) {
            // Rounding once keeps 0.3/0.1 whole.
            return Some(value.into());
        }
        let (none, mut values) = (self.is_constant().then(Variables::default)?, Vec::new());
        let mut lowered = Lowered::new(&none);
        let ids = lowered.add(self).ok()?.ids;
        lowered.graph.evaluate(&lowered.graph.needed(&ids), &[], &mut values);
        Array::new(self.shape(), ids.iter().map(|id| values[id.index()]).collect()).ok()
    }
}
