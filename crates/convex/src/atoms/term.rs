//! Nodes of a graph with operators, so that a formula reads as one.

use std::cell::RefCell;
use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use num_rational::Rational64;

use crate::graph::{Entries, Graph, Id, Op, Primitive, Unary};

#[derive(Clone, Copy)]
pub(super) struct Term<'a> {
    graph: &'a RefCell<Graph>,
    id: Id,
}

/// The nodes that a formula makes from the entries of each argument.
pub(super) fn write(
    graph: &mut Graph,
    arguments: &[Entries],
    formula: impl for<'a> FnOnce(&[Vec<Term<'a>>]) -> Vec<Term<'a>>,
) -> Vec<Id> {
    let shared = RefCell::new(std::mem::take(graph));
    let terms = |it: &Entries| Vec::from_iter(it.ids.iter().map(|&id| Term { graph: &shared, id }));
    let results = formula(&Vec::from_iter(arguments.iter().map(terms)));
    *graph = shared.take();
    results.iter().map(|term| term.id).collect()
}

/// The same at each place, for a formula of one entry from each argument.
pub(super) fn write_each(
    graph: &mut Graph,
    arguments: &[Entries],
    formula: impl for<'a> Fn(&[Term<'a>]) -> Term<'a>,
) -> Vec<Id> {
    write(graph, arguments, |all| {
        let at = |place: usize| Vec::from_iter(all.iter().map(|it| it[place % it.len()]));
        let places = 0..all.iter().map(Vec::len).max().unwrap_or(0);
        places.map(|place| formula(&at(place))).collect()
    })
}

/// Joins at least one item in a balanced tree, which keeps both rounding and depth small.
pub(super) fn pairwise<T: Clone>(items: &[T], join: fn(T, T) -> T) -> T {
    match items.split_at(items.len() / 2) {
        ([], only) => only[0].clone(),
        (left, right) => join(pairwise(left, join), pairwise(right, join)),
    }
}

impl Term<'_> {
    fn node(self, make: impl FnOnce(&mut Graph) -> Id) -> Self {
        Self { id: make(&mut self.graph.borrow_mut()), ..self }
    }

    /// A constant of the same graph.
    pub fn number(self, value: f64) -> Self {
        self.node(|graph| graph.constant(value))
    }

    /// Its value if it is a constant, and otherwise NaN.
    pub fn value(self) -> f64 {
        self.graph.borrow().as_constant(self.id).unwrap_or(f64::NAN)
    }

    pub fn then(self, function: Unary) -> Self {
        self.node(|graph| graph.unary(function, self.id))
    }

    pub fn pow(self, exponent: impl Into<Rational64>) -> Self {
        self.node(|graph| graph.power(self.id, exponent.into()))
    }

    pub fn max(self, other: Self) -> Self {
        self.node(|graph| graph.max(self.id, other.id))
    }

    /// The sum of at least one term, each times its weight.
    pub fn linear(terms: impl IntoIterator<Item = (f64, Self)>) -> Self {
        let terms = Vec::from_iter(terms);
        terms[0].1.node(|graph| graph.linear(terms.iter().map(|&(weight, it)| (weight, it.id))))
    }

    pub fn sum(terms: impl IntoIterator<Item = Self>) -> Self {
        Self::linear(terms.into_iter().map(|term| (1.0, term)))
    }

    pub fn opaque(primitive: impl Primitive + 'static, arguments: &[Self]) -> Self {
        let ids = arguments.iter().map(|term| term.id).collect();
        arguments[0].node(|graph| graph.add(Op::Opaque(Arc::new(primitive), ids)))
    }
}

impl Neg for Term<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self * -1.0
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $node:expr) => {
        impl $trait for Term<'_> {
            type Output = Self;

            fn $method(self, other: Self) -> Self {
                self.node(|graph| $node(graph, self.id, other.id))
            }
        }
    };
}

operator!(Add, add, |graph: &mut Graph, a, b| graph.sum([a, b]));
operator!(Sub, sub, Graph::difference);
operator!(Mul, mul, Graph::product);
operator!(Div, div, Graph::quotient);

impl Mul<f64> for Term<'_> {
    type Output = Self;

    fn mul(self, weight: f64) -> Self {
        Self::linear([(weight, self)])
    }
}
