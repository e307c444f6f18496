//! From a graph's nodes to formulas.

use std::f64::consts::{E, PI};

use rustc_hash::FxHashMap;

use super::algebra::rational::{half, whole};
use super::algebra::{Algebra, Cell, Exponent, Kernel, Poly, Sign};
use super::sign::Claim;
use crate::graph::{Graph, Id, Op, Unary};
use crate::number::{is_exact, meant};

/// The work of finding the fraction that an inexact constant stands for.
const FRACTION_WORK: usize = 1500;

/// A graph, and a formula for each of its coordinates.
pub struct Source<'a> {
    /// The operations.
    pub graph: &'a Graph,
    /// A variable, unless an equality has removed it.
    pub coordinates: Vec<Poly>,
}

/// Why a node has no one analytic formula on a cell.
pub enum Obstacle {
    /// Which formula it has turns on the sign of this one.
    Kink(Poly),
    /// It may be singular or undefined where this one is not positive.
    Edge(Poly),
    /// It has an operation that the algebra lacks, or the work ran out.
    Other,
}

impl Algebra {
    /// The formula of a node.
    pub fn translate(
        &mut self,
        source: &Source,
        root: Id,
        cell: &mut Cell,
    ) -> Result<Poly, Obstacle> {
        let mut done = FxHashMap::<Id, Poly>::default();
        for id in source.graph.needed(&[root]) {
            let op = source.graph.op(id);
            let operands = Vec::from_iter(op.operands().map(|operand| &done[&operand]));
            let formula = self.operation(op, &operands, source, cell).ok_or_else(|| match op {
                Op::Max(..) => Obstacle::Kink(operands[0].clone() - operands[1].clone()),
                Op::Unary(Unary::Abs, _) => Obstacle::Kink(operands[0].clone()),
                Op::Unary(Unary::Log1p, _) => Obstacle::Edge(operands[0].clone() + 1.into()),
                Op::Unary(function, _) if function.least().0 == 0.0 => {
                    Obstacle::Edge(operands[0].clone())
                }
                Op::Power(_, exponent) if !exponent.is_integer() => {
                    Obstacle::Edge(operands[0].clone())
                }
                _ => Obstacle::Other,
            })?;
            done.insert(id, formula);
        }
        done.remove(&root).ok_or(Obstacle::Other)
    }

    fn operation(
        &mut self,
        op: &Op,
        operands: &[&Poly],
        source: &Source,
        cell: &mut Cell,
    ) -> Option<Poly> {
        self.spend(40)?;
        match (op, operands) {
            (&Op::Constant(value), _) => self.constant(value),
            (&Op::Coordinate(index), _) => Some(source.coordinates[index].clone()),
            (Op::Linear(terms), _) => {
                let mut sum = Poly::default();
                for (&(weight, _), operand) in terms.iter().zip(operands) {
                    let weight = self.constant(weight)?;
                    weight.terms().try_for_each(|term| self.accumulate(&mut sum, operand, term))?;
                }
                Some(sum)
            }
            (Op::Product(..), [a, b]) => self.product(a, b, cell),
            (Op::Quotient(..), [a, b]) => {
                let inverse = self.power(b, (-1).into(), cell)?;
                self.product(a, &inverse, cell)
            }
            (&Op::Power(_, exponent), [base]) => self.power(base, exponent, cell),
            (&Op::Unary(function, _), [u]) => self.unary(function, u, cell),
            (Op::Max(..), &[a, b]) => {
                let lead = self.magnitude(&(a.clone() - b.clone()), cell)?;
                Some((a.clone() + b.clone() + lead).scaled(&half()))
            }
            _ => None,
        }
    }

    /// The constants nearest to π and e stand for them, so that sin(x) is concave up to `pi` and no further.
    fn constant(&mut self, value: f64) -> Option<Poly> {
        self.spend(if is_exact(value) { 10 } else { FRACTION_WORK })?;
        let sign = if value < 0.0 { Sign::Minus } else { Sign::Plus };
        match value.abs() {
            PI => Some(sign.of(self.pi().into())),
            E => Some(sign.of(self.exp(&1.into())?)),
            _ => value.is_finite().then(|| meant(value).into()),
        }
    }

    fn magnitude(&mut self, u: &Poly, cell: &mut Cell) -> Option<Poly> {
        let (sign, steps) = self.lend(1, |algebra| algebra.sign(u, cell, Claim::Nonnegative))?;
        cell.lemmas.extend(steps);
        Some(sign.of(u.clone()))
    }

    fn unary(&mut self, function: Unary, u: &Poly, cell: &mut Cell) -> Option<Poly> {
        match function {
            Unary::Exp => self.exp(u),
            Unary::Log => self.log(u, cell),
            Unary::Log1p => self.log(&(u.clone() + 1.into()), cell),
            Unary::XLogX if u.is_zero() => Some(Poly::default()),
            Unary::XLogX => {
                let log = self.log(u, cell)?;
                self.multiply(u, &log)
            }
            Unary::Softplus => {
                let sum = self.exp(u)? + 1.into();
                self.log(&sum, cell)
            }
            Unary::Sigmoid => {
                let sum = self.exp(&-u.clone())? + 1.into();
                self.power(&sum, (-1).into(), cell)
            }
            Unary::Sin => self.apply(Kernel::Sin, u, cell),
            Unary::Cos => self.apply(Kernel::Cos, u, cell),
            Unary::Atan => self.apply(Kernel::Atan, u, cell),
            Unary::NormalCdf => self.apply(Kernel::NormalCdf, u, cell),
            Unary::LogNormalCdf => {
                let probability = self.unary(Unary::NormalCdf, u, cell)?;
                self.log(&probability, cell)
            }
            Unary::Erf => {
                let root = self.power(&2.into(), Exponent::new(1, 2), cell)?;
                let scaled = self.multiply(u, &root)?;
                Some(self.unary(Unary::NormalCdf, &scaled, cell)?.scaled(&whole(2)) - 1.into())
            }
            Unary::Sinh => Some((self.exp(u)? - self.exp(&-u.clone())?).scaled(&half())),
            Unary::Tanh => {
                let share = self.unary(Unary::Sigmoid, &u.scaled(&whole(2)), cell)?;
                Some(share.scaled(&whole(2)) - 1.into())
            }
            Unary::Asinh => {
                let square = self.power(u, 2.into(), cell)? + 1.into();
                let sum = self.power(&square, Exponent::new(1, 2), cell)? + u.clone();
                self.log(&sum, cell)
            }
            Unary::Abs => self.magnitude(u, cell),
            Unary::Positive => self.prove(u, cell, Claim::Positive).map(|_| u.clone()),
            Unary::Nonnegative => self.prove(u, cell, Claim::Nonnegative).map(|_| u.clone()),
            // It may jump on the boundary, where every other operation is continuous.
            Unary::Sign => None,
            // Only a graph's derivatives have these, and the algebra takes its own.
            Unary::NormalRatio | Unary::NormalGap => None,
        }
    }
}
