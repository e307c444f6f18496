//! The Hessian of a large quadratic, in intervals. Exact fractions would grow too long.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::algebra::Sign;
use super::definite::{Square, semidefinite, work};
use crate::graph::{Graph, Id, Op};
use crate::verdict::Budget;
use crate::{Interval, Step};

/// The slopes of an affine node, by coordinate.
type Slopes = BTreeMap<usize, Interval>;

/// A node that has a variable.
enum Form {
    /// A sum of such nodes times constants.
    Sum(Vec<(Interval, Id)>),
    /// The product of two affine nodes.
    Product(Id, Id),
}

/// The sign of the Hessian of a node that is a quadratic in so many coordinates, if floating point can prove one.
pub fn prove(
    graph: &Graph,
    root: Id,
    dimension: usize,
    budget: &mut Budget,
) -> Option<(Sign, Step)> {
    let mut hessian = hessian(graph, root, dimension, budget)?;
    let zero = Interval::point(0.0);
    let used = Vec::from_iter((0..dimension).filter(|&i| hessian[i].iter().any(|it| *it != zero)));
    let sign = if hessian[*used.first()?][used[0]].low < 0.0 { Sign::Minus } else { Sign::Plus };
    hessian =
        used.iter().map(|&i| used.iter().map(|&j| sign.of(hessian[i][j])).collect()).collect();
    let reason = sign.pick("", "once it is negated, ").to_string() + semidefinite(&hessian)?;
    let claim =
        format!("the Hessian is constant and {} semidefinite", sign.pick("positive", "negative"));
    Some((sign, Step { claim, reason }))
}

fn hessian(
    graph: &Graph,
    root: Id,
    dimension: usize,
    budget: &mut Budget,
) -> Option<Square<Interval>> {
    let (nodes, mut values) = (graph.needed(&[root]), Vec::new());
    let (zero, one) = (Interval::point(0.0), Interval::point(1.0));
    (budget.spend(4 * graph.work()) && graph.enclose(&nodes, &vec![zero; dimension], &mut values))
        .then_some(())?;
    let (mut affine, mut quadratic) =
        (FxHashMap::<Id, Slopes>::default(), BTreeMap::<Id, Form>::new());
    for id in nodes {
        let varies = |id: Id| affine.contains_key(&id) || quadratic.contains_key(&id);
        let form = match *graph.op(id) {
            Op::Coordinate(index) => {
                affine.insert(id, [(index, one)].into());
                continue;
            }
            ref op if !op.operands().any(varies) => continue,
            Op::Linear(ref terms) => {
                let terms = terms.iter().filter(|term| varies(term.1));
                Form::Sum(terms.map(|&(weight, id)| (Interval::around(weight), id)).collect())
            }
            Op::Product(a, b) | Op::Product(b, a) if !varies(a) => {
                Form::Sum(vec![(values[a.index()], b)])
            }
            Op::Quotient(a, b) if !varies(b) => Form::Sum(vec![(one / values[b.index()], a)]),
            Op::Product(a, b) if affine.contains_key(&a) && affine.contains_key(&b) => {
                Form::Product(a, b)
            }
            Op::Power(a, exponent) if exponent == 2.into() && affine.contains_key(&a) => {
                Form::Product(a, a)
            }
            _ => return None,
        };
        match form {
            Form::Sum(terms) if terms.iter().all(|term| affine.contains_key(&term.1)) => {
                let mut slopes = Slopes::new();
                for (weight, operand) in terms {
                    budget.spend(5 * affine[&operand].len()).then_some(())?;
                    for (&index, &slope) in &affine[&operand] {
                        let sum = slopes.entry(index).or_insert(zero);
                        *sum = *sum + weight * slope;
                    }
                }
                affine.insert(id, slopes);
            }
            form => drop(quadratic.insert(id, form)),
        }
    }
    (dimension < 1 << 16 && work(dimension) <= budget.left() && budget.spend(work(dimension)))
        .then_some(())?;
    let (mut weights, mut hessian) =
        (FxHashMap::from_iter([(root, one)]), vec![vec![zero; dimension]; dimension]);
    for (id, form) in quadratic.into_iter().rev() {
        let weight = weights.remove(&id).unwrap_or(zero);
        match form {
            Form::Sum(terms) => {
                for (own, operand) in terms {
                    let sum = weights.entry(operand).or_insert(zero);
                    *sum = *sum + weight * own;
                }
            }
            Form::Product(a, b) => {
                budget.spend(2 * affine[&a].len() * affine[&b].len()).then_some(())?;
                for (&i, &first) in &affine[&a] {
                    for (&j, &second) in &affine[&b] {
                        let term = weight * first * second;
                        hessian[i][j] = hessian[i][j] + term;
                        hessian[j][i] = hessian[j][i] + term;
                    }
                }
            }
        }
    }
    Some(hessian)
}
