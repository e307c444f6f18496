//! The coefficients of the affine and quadratic parts of a graph.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::function::{Form, Forms};
use crate::graph::{Id, Op, Unary};

/// So many terms are worth a short cut.
const LONG: usize = 32;

/// An affine function of the coordinates.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Row {
    /// Coordinates in rising order, with slopes that are not zero.
    pub slopes: Vec<(usize, f64)>,
    pub offset: f64,
}

impl Forms<'_> {
    /// A weighted sum of nodes as an affine part and a weighted sum of nodes that are not sums.
    pub fn spread(&self, terms: impl IntoIterator<Item = (f64, Id)>) -> (Row, Vec<(f64, Id)>) {
        let graph = &self.lowered.graph;
        let (mut row, mut others, mut pending) = (Row::default(), Vec::new(), BTreeMap::new());
        let is_constant = |id: Id| self.form(id) == Form::Constant;
        let mut add = |pending: &mut BTreeMap<Id, f64>, weight: f64, id: Id| match *graph.op(id) {
            Op::Coordinate(index) => row.slopes.push((index, weight)),
            _ if is_constant(id) => row.offset += weight * self.at_origin(id),
            _ if weight == 0.0 && self.form(id).is_affine() => {}
            Op::Linear(ref terms) if self.is_deep_sum(id, terms) => {
                row.add(weight, &self.kept_row(id, terms))
            }
            _ => *pending.entry(id).or_default() += weight,
        };
        terms.into_iter().for_each(|(weight, id)| add(&mut pending, weight, id));
        // A node comes after its operands, so the last one has all its weight.
        while let Some((id, weight)) = pending.pop_last() {
            let mut pass = |factor: f64, id: Id| add(&mut pending, weight * factor, id);
            match *graph.op(id) {
                Op::Linear(ref terms) => terms.iter().for_each(|&(factor, id)| pass(factor, id)),
                Op::Product(a, b) if is_constant(a) => pass(self.at_origin(a), b),
                Op::Product(a, b) if is_constant(b) => pass(self.at_origin(b), a),
                Op::Quotient(a, b) if is_constant(b) => pass(self.at_origin(b).recip(), a),
                Op::Power(base, p) if p == 2.into() => match *graph.op(base) {
                    Op::Power(radicand, q) if q == p.recip() => pass(1.0, radicand),
                    _ => others.push((weight, id)),
                },
                _ => others.push((weight, id)),
            }
        }
        row.merge();
        (row, others)
    }

    /// Whether a node is a long affine sum of more than coordinates, such as a mean that many rows subtract.
    fn is_deep_sum(&self, id: Id, terms: &[(f64, Id)]) -> bool {
        let is_deep = || terms.iter().any(|term| self.form(term.1) == Form::Affine);
        terms.len() >= LONG && self.form(id) == Form::Affine && is_deep()
    }

    fn kept_row(&self, id: Id, terms: &[(f64, Id)]) -> Rc<Row> {
        let known = self.rows.borrow().get(&id).cloned();
        known.unwrap_or_else(|| {
            let row = Rc::new(self.spread(terms.iter().copied()).0);
            self.rows.borrow_mut().insert(id, row.clone());
            row
        })
    }

    /// A node, if it is affine.
    pub fn row(&self, id: Id) -> Option<Row> {
        self.form(id).is_affine().then(|| self.spread([(1.0, id)]).0)
    }

    /// The affine factor of a square, or the two of a product.
    pub fn factors(&self, id: Id) -> Option<(Row, Option<Row>)> {
        let graph = &self.lowered.graph;
        match *graph.op(id) {
            Op::Product(a, b) => Some((self.row(a)?, Some(self.row(b)?))),
            Op::Power(base, p) if p == 2.into() => match *graph.op(base) {
                Op::Unary(Unary::Abs, x) => Some((self.row(x)?, None)),
                _ => Some((self.row(base)?, None)),
            },
            _ => None,
        }
    }
}

/// Adds the affine part of `weight` · a · b to these slopes, and gives its constant.
pub(crate) fn add_cross_terms(slopes: &mut [f64], weight: f64, a: &Row, b: &Row) -> f64 {
    for (row, other) in [(a, b), (b, a)] {
        row.slopes.iter().for_each(|&(at, slope)| slopes[at] += weight * other.offset * slope);
    }
    weight * a.offset * b.offset
}

impl Row {
    /// The one with these slopes in these rising coordinates.
    pub fn sparse(coordinates: &[usize], slopes: &[f64], offset: f64) -> Self {
        let pairs = coordinates.iter().copied().zip(slopes.iter().copied());
        Self { slopes: pairs.filter(|pair| pair.1 != 0.0).collect(), offset }
    }

    /// Its slope in one coordinate.
    pub fn slope(&self, at: usize) -> f64 {
        self.slopes.binary_search_by_key(&at, |slope| slope.0).map_or(0.0, |it| self.slopes[it].1)
    }

    /// Its value at a point, and the sum of its terms' sizes there.
    pub fn at(&self, point: &[f64]) -> (f64, f64) {
        let terms = self.slopes.iter().map(|&(at, slope)| slope * point[at]).chain([self.offset]);
        terms.fold((0.0, 0.0), |(sum, size), term| (sum + term, size + term.abs()))
    }

    /// Adds a multiple of another. Unless it was zero, it then needs a [`merge`](Self::merge).
    pub fn add(&mut self, factor: f64, other: &Self) {
        self.slopes.extend(other.slopes.iter().map(|&(at, slope)| (at, factor * slope)));
        self.offset += factor * other.offset;
    }

    /// Puts its slopes in order, and adds up those of one coordinate.
    pub fn merge(&mut self) {
        let width = self.slopes.iter().map(|slope| slope.0 + 1).max().unwrap_or(0);
        if self.slopes.len() > LONG.max(width) {
            let mut sums = vec![0.0; width];
            self.slopes.iter().for_each(|&(at, slope)| sums[at] += slope);
            self.slopes = sums.into_iter().enumerate().collect();
        }
        self.slopes.sort_by_key(|slope| slope.0);
        self.slopes.dedup_by(|next, kept| {
            let is_same = next.0 == kept.0;
            kept.1 += if is_same { next.1 } else { 0.0 };
            is_same
        });
        self.slopes.retain(|slope| slope.1 != 0.0);
    }

    /// Its slope in each of so many coordinates.
    pub fn dense(&self, dimension: usize) -> Vec<f64> {
        let mut all = vec![0.0; dimension];
        self.slopes.iter().for_each(|&(at, slope)| all[at] = slope);
        all
    }
}
