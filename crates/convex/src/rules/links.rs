//! Which coordinates occur together.

use rustc_hash::FxHashMap;

use crate::{Budget, Expr, Variables};

/// The budget for one part.
const VISIT_COST: usize = 8;

/// The sets of coordinates that expressions link, as a union-find forest.
pub(crate) struct Links<'a> {
    variables: &'a Variables,
    budget: &'a mut Budget,
    parents: FxHashMap<usize, usize>,
    done: FxHashMap<usize, Option<usize>>,
}

impl<'a> Links<'a> {
    pub fn new(variables: &'a Variables, budget: &'a mut Budget) -> Self {
        Self { variables, budget, parents: FxHashMap::default(), done: FxHashMap::default() }
    }

    /// The coordinate that stands for the set of this one.
    pub fn root(&mut self, mut coordinate: usize) -> usize {
        while let Some(&parent) = self.parents.get(&coordinate) {
            let next = self.parents.get(&parent).copied().unwrap_or(parent);
            self.parents.insert(coordinate, next);
            coordinate = next;
        }
        coordinate
    }

    /// Links all coordinates of an expression, and gives one of them.
    pub fn join(&mut self, expr: &Expr) -> Option<usize> {
        if expr.is_constant() {
            return None;
        }
        if let Some(&first) = self.done.get(&expr.address()) {
            return first;
        }
        self.budget.owe(VISIT_COST);
        let first = match self.variables.coordinates_in(expr) {
            Some(coordinates) => coordinates.reduce(|a, b| self.unite(a, b)),
            None => expr.operands().iter().fold(None, |first, operand| {
                first.into_iter().chain(self.join(operand)).reduce(|a, b| self.unite(a, b))
            }),
        };
        if expr.is_shared() {
            self.done.insert(expr.address(), first);
        }
        first
    }

    fn unite(&mut self, a: usize, b: usize) -> usize {
        self.budget.owe(1);
        let (kept, other) = (self.root(a), self.root(b));
        if kept != other {
            self.parents.insert(other, kept);
        }
        kept
    }
}
