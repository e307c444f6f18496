//! From expressions to scalar operations.

use num_traits::ToPrimitive;
use rankwise_core::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::data::{Data, FEW_ENTRIES};
use super::{Graph, Id, Op, Unary};
use crate::number::{exact, exponent};
use crate::{Array, Budget, Expr, Kind, Shape, Variables};

/// The most nodes and operands of a graph.
pub const MAX_OPERATIONS: usize = 1 << 27;

/// The budget for making one node.
const NODE_COST: usize = 20;

/// The nodes and parts for which there is room from the start.
const ROOM: usize = 14;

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
    /// The nodes of the entries of all parts, one part after another.
    ids: Vec<Id>,
    /// Where each part starts among them.
    done: FxHashMap<Expr, usize>,
}

impl<'a> Lowered<'a> {
    /// No operations yet.
    pub fn new(variables: &'a Variables) -> Self {
        let graph = Graph {
            ops: Vec::with_capacity(ROOM),
            known: FxHashMap::with_capacity_and_hasher(ROOM, Default::default()),
            work: 0,
        };
        let done = FxHashMap::with_capacity_and_hasher(ROOM, Default::default());
        Self { graph, variables, ids: Vec::with_capacity(ROOM), done }
    }

    /// The nodes of an expression.
    pub fn add(&mut self, expr: &Expr) -> Result<Entries> {
        let start = self.start(expr)?;
        Ok(entries(expr, &self.ids[start..]))
    }

    /// Those of one that has been added, perhaps as a part of another.
    pub(crate) fn find(&self, expr: &Expr) -> Option<&[Id]> {
        Some(&self.ids[*self.done.get(expr)?..][..expr.shape().size()])
    }

    /// Pays for writing these expressions out, if the budget is enough for all of it.
    pub(crate) fn pay<'e>(
        all: impl IntoIterator<Item = &'e Expr>,
        budget: &mut Budget,
    ) -> Option<()> {
        let (mut work, mut seen) = (0_usize, FxHashSet::default());
        Expr::walk(all, |part| {
            work = work.saturating_add(match part.kind() {
                Kind::Constant(_) | Kind::Variable(_)
                    if part.shape().size() == 1 || !seen.insert(part.address()) =>
                {
                    1
                }
                Kind::Constant(array) => array.values().len(),
                Kind::MatrixProduct([left, _]) => 4 * part.shape().size() * left.shape().columns,
                _ => (NODE_COST + 2 * part.operands().len()) * part.shape().size(),
            })
        });
        (work <= budget.left() && budget.spend(work)).then_some(())
    }

    /// Where the nodes of an expression start.
    fn start(&mut self, expr: &Expr) -> Result<usize> {
        if let Some(&start) = self.done.get(expr) {
            return Ok(start);
        }
        let inner =
            if let Kind::MatrixProduct([left, _]) = expr.kind() { left.shape().columns } else { 1 };
        if self.graph.work() + expr.shape().size() * inner > MAX_OPERATIONS {
            return Err(Error::Data(format!(
                "the expression takes over {MAX_OPERATIONS} operations"
            )));
        }
        let (nodes, start) = (self.nodes(expr)?, self.ids.len());
        self.ids.extend_from_slice(&nodes);
        self.done.insert(expr.clone(), start);
        Ok(start)
    }

    /// Data may be large, and needs no node for each number.
    fn product_with_data(
        &mut self,
        Data { array, factors, divisors }: Data<'_>,
        other: &Expr,
        is_on_left: bool,
    ) -> Result<SmallVec<[Id; 4]>> {
        let (other, numbers) = (self.add(other)?, array.values());
        let [left, right] =
            if is_on_left { [array.shape(), other.shape] } else { [other.shape, array.shape()] };
        let cell = |place: usize| {
            let (row, column) = (place / right.columns * left.columns, place % right.columns);
            let places = (0..left.columns).map(|l| (row + l, l * right.columns + column));
            let places = places.map(|(i, j)| if is_on_left { (i, j) } else { (j, i) });
            self.graph.linear(places.map(|(number, node)| (numbers[number], other.ids[node])))
        };
        let mut cells: SmallVec<_> = (0..left.rows * right.columns).map(cell).collect();
        for (scalars, apply) in
            [(factors, Graph::product as fn(&mut _, _, _) -> _), (divisors, Graph::quotient)]
        {
            for scalar in scalars {
                let scalar = self.add(scalar)?.at(0);
                cells.iter_mut().for_each(|cell| *cell = apply(&mut self.graph, *cell, scalar));
            }
        }
        Ok(cells)
    }

    fn nodes(&mut self, expr: &Expr) -> Result<SmallVec<[Id; 4]>> {
        let (shape, places) = (expr.shape(), 0..expr.shape().size());
        if let Kind::MatrixProduct([left, right]) = expr.kind() {
            if let Kind::MatrixProduct([first, second]) = left.kind()
                && left.is_constant()
                && left.shape().size() > FEW_ENTRIES
                && shape.columns < left.shape().columns
            {
                // A product of data would take a term for each multiplication, as none may be rounded.
                return Ok(self.add(&first.matmul(second.matmul(right)))?.ids.into());
            } else if let Some(data) = Data::of(left) {
                return self.product_with_data(data, right, true);
            } else if let Some(data) = Data::of(right).filter(Data::is_large) {
                return self.product_with_data(data, left, false);
            }
        }
        let mut starts = SmallVec::<[usize; 4]>::new();
        for operand in expr.operands() {
            starts.push(self.start(operand)?);
        }
        let (graph, ids, operands) = (&mut self.graph, &self.ids, expr.operands());
        let all = |operand: usize| &ids[starts[operand]..][..operands[operand].shape().size()];
        let of = |operand: usize, place: usize| all(operand)[place.min(all(operand).len() - 1)];
        Ok(match expr.kind() {
            Kind::Constant(array) => {
                array.values().iter().map(|&value| graph.constant(value)).collect()
            }
            Kind::Variable(name) => {
                let variable = self.variables.get(name)?;
                places.map(|place| graph.add(Op::Coordinate(variable.coordinate(place)))).collect()
            }
            Kind::Sum(_) => places
                .map(|place| graph.sum((0..operands.len()).map(|term| of(term, place))))
                .collect(),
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
                let all = Vec::from_iter((0..operands.len()).flat_map(all));
                picks.iter().map(|&place| *all[place]).collect()
            }
            Kind::Apply(atom, _) => {
                let each = operands.iter().zip(&starts).map(|(it, &at)| entries(it, &ids[at..]));
                atom.formula(graph, &Vec::from_iter(each)).into()
            }
            Kind::Invalid(cause) => return Err(Error::Data(cause.to_string())),
        })
    }
}

/// Those of an expression whose nodes are the first of these.
fn entries(expr: &Expr, ids: &[Id]) -> Entries {
    Entries { shape: expr.shape(), ids: ids[..expr.shape().size()].to_vec() }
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
