//! Symbolic derivatives, in reverse.

use rustc_hash::FxHashMap;

use super::{Graph, Id, Op, Unary};

impl Graph {
    /// The derivatives of `root` by each of so many `coordinates`, as new nodes. They are valid inside its domain.
    ///
    /// At a kink they are the mean of the two sides, and they treat a jump as flat, so second derivatives say nothing
    /// of a kink. It is `None` for a derivative of a [`Primitive`](super::Primitive)'s derivative.
    pub fn gradient(&mut self, root: Id, coordinates: usize) -> Option<Vec<Id>> {
        let (zero, one) = (self.constant(0.0), self.constant(1.0));
        let mut pending = FxHashMap::<Id, Vec<(f64, Id)>>::from_iter([(root, vec![(1.0, one)])]);
        let mut gradient = vec![zero; coordinates];
        for id in self.needed(&[root]).into_iter().rev() {
            let Some(terms) = pending.remove(&id) else { continue };
            let slope = self.linear(terms);
            match self.op(id).clone() {
                _ if slope == zero => {}
                Op::Coordinate(index) => gradient[index] = slope,
                Op::Linear(terms) => {
                    for (weight, operand) in terms {
                        pending.entry(operand).or_default().push((weight, slope));
                    }
                }
                op => {
                    for (operand, partial) in self.partials(id, op)? {
                        if partial != zero {
                            let term = self.product(slope, partial);
                            pending.entry(operand).or_default().push((1.0, term));
                        }
                    }
                }
            }
        }
        Some(gradient)
    }

    /// Each operand of a node that is not linear, and the node's derivative by it.
    pub(super) fn partials(&mut self, id: Id, op: Op) -> Option<Vec<(Id, Id)>> {
        Some(match op {
            Op::Product(a, b) => vec![(a, b), (b, a)],
            Op::Quotient(a, b) => {
                let inverse = self.power(b, (-1).into());
                let ratio = self.product(id, inverse);
                vec![(a, inverse), (b, self.linear([(-1.0, ratio)]))]
            }
            Op::Power(base, exponent) if exponent != 0.into() => {
                let (top, bottom) = (*exponent.numer() as f64, *exponent.denom() as f64);
                let lower = self.power(base, exponent - 1);
                let scaled = self.linear([(top, lower)]);
                vec![(base, self.linear([(bottom.recip(), scaled)]))]
            }
            Op::Unary(function, x) => vec![(x, function.derivative(self, x, id))],
            Op::Max(a, b) => {
                let lead = self.difference(a, b);
                let sign = self.unary(Unary::Sign, lead);
                vec![(a, self.affine(0.5, sign, 0.5)), (b, self.affine(-0.5, sign, 0.5))]
            }
            Op::Opaque(_, arguments) => {
                let places = arguments.into_iter().enumerate();
                places
                    .map(|(place, argument)| (argument, self.add(Op::Partial(id, place))))
                    .collect()
            }
            Op::Partial(..) => return None,
            Op::Constant(_) | Op::Coordinate(_) | Op::Linear(_) | Op::Power(..) => Vec::new(),
        })
    }
}
