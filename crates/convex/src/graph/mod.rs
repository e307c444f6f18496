//! Expressions written out in scalar operations.
//!
//! An atom gives its formula once, as nodes of a [`Graph`]. Its value, its derivatives and its interval enclosure all
//! come from that.

mod data;
mod derive;
mod evaluate;
mod lower;
mod normal;
mod tangent;
mod unary;

use std::sync::Arc;

use num_rational::Rational64;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::Interval;
pub(crate) use data::FEW_ENTRIES;
pub use lower::{Entries, Lowered, MAX_OPERATIONS};
pub(crate) use normal::NORMAL_PEAK;
pub(crate) use tangent::Tangents;
pub use unary::Unary;

/// A node of a [`Graph`]. Operands come before what uses them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

impl Id {
    /// Its place in the graph, and in the values of an evaluation.
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// A function of several numbers that has no short formula, such as an eigenvalue.
pub trait Primitive: Send + Sync {
    /// Its value, or NaN outside its domain.
    fn value(&self, arguments: &[f64]) -> f64;

    /// Its gradient, or else a subgradient or supergradient.
    fn gradient(&self, arguments: &[f64]) -> Vec<f64>;

    /// Its Hessian times a `direction`, if it is smooth at these arguments.
    fn hessian_times(&self, _arguments: &[f64], _direction: &[f64]) -> Option<Vec<f64>> {
        None
    }

    /// An interval that holds its values, if it is sure to be defined on the whole box. Without one, no
    /// counterexample can be confirmed.
    fn enclose(&self, _arguments: &[Interval]) -> Option<Interval> {
        None
    }
}

/// What a node does. Outside its domain its value is NaN.
#[derive(Clone)]
pub enum Op {
    /// A constant, which stands for the simplest fraction that rounds to it.
    Constant(f64),
    /// A coordinate of the point.
    Coordinate(usize),
    /// A sum of nodes times constants.
    Linear(Box<[(f64, Id)]>),
    /// A product. Zero times infinity is zero, which gives a norm a subgradient at the origin.
    Product(Id, Id),
    /// A quotient.
    Quotient(Id, Id),
    /// A power. A fractional one needs a base that is not negative.
    Power(Id, Rational64),
    /// A function of one number.
    Unary(Unary, Id),
    /// The greater of two.
    Max(Id, Id),
    /// A primitive of some nodes.
    Opaque(Arc<dyn Primitive>, Box<[Id]>),
    /// The derivative of an [`Op::Opaque`] node by its argument at this place.
    Partial(Id, usize),
}

impl Op {
    /// The nodes that it reads.
    pub fn operands(&self) -> impl Iterator<Item = Id> {
        let (few, terms, many): (_, &[(f64, Id)], &[Id]) = match *self {
            Self::Constant(_) | Self::Coordinate(_) => ([None; 2], &[], &[]),
            Self::Linear(ref terms) => ([None; 2], terms, &[]),
            Self::Product(a, b) | Self::Quotient(a, b) | Self::Max(a, b) => {
                ([Some(a), Some(b)], &[], &[])
            }
            Self::Power(a, _) | Self::Unary(_, a) | Self::Partial(a, _) => {
                ([Some(a), None], &[], &[])
            }
            Self::Opaque(_, ref arguments) => ([None; 2], &[], arguments),
        };
        few.into_iter().flatten().chain(terms.iter().map(|term| term.1)).chain(many.iter().copied())
    }

    /// Whether two operations are the same. Primitives are not compared.
    fn is_same(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Constant(a), Self::Constant(b)) => a.to_bits() == b.to_bits(),
            (Self::Coordinate(a), Self::Coordinate(b)) => a == b,
            (Self::Linear(a), Self::Linear(b)) => a == b,
            (Self::Product(a, b), Self::Product(c, d))
            | (Self::Quotient(a, b), Self::Quotient(c, d))
            | (Self::Max(a, b), Self::Max(c, d)) => (a, b) == (c, d),
            (Self::Power(a, p), Self::Power(b, q)) => (a, p) == (b, q),
            (Self::Unary(f, a), Self::Unary(g, b)) => (f, a) == (g, b),
            _ => false,
        }
    }

    /// A hash that is the same on every machine. Long sums and primitives are not worth one.
    fn fingerprint(&self) -> Option<u64> {
        let mix = |hash: u64, word: u64| {
            let product = (hash ^ word).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            product ^ product >> 29
        };
        let of = |kind: u64, words: &[u64]| words.iter().copied().fold(mix(0, kind), mix);
        Some(match *self {
            Self::Constant(value) => of(1, &[value.to_bits()]),
            Self::Coordinate(index) => of(2, &[index as u64]),
            Self::Linear(ref terms) if terms.len() <= 8 => terms
                .iter()
                .fold(of(3, &[]), |hash, term| mix(mix(hash, term.0.to_bits()), term.1.0.into())),
            Self::Product(a, b) => of(4, &[a.0.into(), b.0.into()]),
            Self::Quotient(a, b) => of(5, &[a.0.into(), b.0.into()]),
            Self::Power(a, p) => of(6, &[a.0.into(), *p.numer() as u64, *p.denom() as u64]),
            Self::Unary(function, a) => of(7, &[a.0.into(), function as u64]),
            Self::Max(a, b) => of(8, &[a.0.into(), b.0.into()]),
            Self::Linear(_) | Self::Opaque(..) | Self::Partial(..) => return None,
        })
    }
}

/// Scalar operations, of which equal ones are one node. It never rounds a constant, nor drops an operand that could
/// be undefined.
#[derive(Clone, Default)]
pub struct Graph {
    ops: Vec<Op>,
    /// The first node of each fingerprint.
    known: FxHashMap<u64, Id>,
    work: usize,
}

impl Graph {
    /// What a node does.
    pub fn op(&self, id: Id) -> &Op {
        &self.ops[id.index()]
    }

    /// Every node, in order.
    pub fn ids(&self) -> impl DoubleEndedIterator<Item = Id> + ExactSizeIterator + use<> {
        (0..self.ops.len() as u32).map(Id)
    }

    /// The nodes and their operands, which measure the work of an evaluation.
    pub fn work(&self) -> usize {
        self.work
    }

    /// The node of an operation.
    pub fn add(&mut self, op: Op) -> Id {
        let new = Id(self.ops.len() as u32);
        let twin = op.fingerprint().map_or(new, |key| *self.known.entry(key).or_insert(new));
        if twin != new && self.op(twin).is_same(&op) {
            return twin;
        }
        self.work += 1 + op.operands().count();
        self.ops.push(op);
        new
    }

    /// A constant.
    pub fn constant(&mut self, value: f64) -> Id {
        self.add(Op::Constant(value + 0.0))
    }

    /// The value of a node that is a constant.
    pub(crate) fn as_constant(&self, id: Id) -> Option<f64> {
        if let Op::Constant(value) = *self.op(id) { Some(value) } else { None }
    }

    /// A sum of nodes times constants.
    pub fn linear(&mut self, terms: impl IntoIterator<Item = (f64, Id)>) -> Id {
        let is_needed = |&(weight, id): &(f64, Id)| match self.op(id) {
            Op::Constant(value) => *value != 0.0 && weight != 0.0,
            Op::Coordinate(_) => weight != 0.0,
            _ => true,
        };
        let terms: SmallVec<[_; 4]> = terms.into_iter().filter(is_needed).collect();
        match *terms {
            [] => self.constant(0.0),
            [(1.0, id)] => id,
            [(weight, id)] if self.as_constant(id) == Some(1.0) => self.constant(weight),
            _ => self.add(Op::Linear(terms.into_boxed_slice())),
        }
    }

    /// A sum.
    pub fn sum(&mut self, terms: impl IntoIterator<Item = Id>) -> Id {
        self.linear(terms.into_iter().map(|id| (1.0, id)))
    }

    /// `a − b`.
    pub fn difference(&mut self, a: Id, b: Id) -> Id {
        self.linear([(1.0, a), (-1.0, b)])
    }

    /// `slope · x + offset`.
    pub fn affine(&mut self, slope: f64, x: Id, offset: f64) -> Id {
        let one = self.constant(1.0);
        self.linear([(slope, x), (offset, one)])
    }

    /// A product.
    pub fn product(&mut self, a: Id, b: Id) -> Id {
        match (self.as_constant(a), self.as_constant(b)) {
            (Some(weight), _) => self.linear([(weight, b)]),
            (_, Some(weight)) => self.linear([(weight, a)]),
            _ if a == b => self.power(a, 2.into()),
            _ => self.add(Op::Product(a.min(b), a.max(b))),
        }
    }

    /// A quotient.
    pub fn quotient(&mut self, a: Id, b: Id) -> Id {
        self.add(Op::Quotient(a, b))
    }

    /// A power.
    pub fn power(&mut self, base: Id, exponent: Rational64) -> Id {
        match *self.op(base) {
            _ if exponent == 1.into() => base,
            // An even power has no kink.
            Op::Unary(Unary::Abs, x) if exponent.is_integer() && exponent.numer() % 2 == 0 => {
                self.power(x, exponent)
            }
            _ => self.add(Op::Power(base, exponent)),
        }
    }

    /// A function of one number.
    pub fn unary(&mut self, function: Unary, x: Id) -> Id {
        self.add(Op::Unary(function, x))
    }

    /// The greater of two.
    pub fn max(&mut self, a: Id, b: Id) -> Id {
        self.add(Op::Max(a, b))
    }

    /// The nodes that the `roots` need, themselves included, in order.
    pub fn needed(&self, roots: &[Id]) -> Vec<Id> {
        let words = roots.iter().max().map_or(0, |last| last.index() / 64 + 1);
        let mut marks: SmallVec<[u64; 4]> = smallvec![0; words];
        let mark = |marks: &mut [u64], id: Id| marks[id.index() / 64] |= 1 << (id.0 % 64);
        roots.iter().for_each(|&root| mark(&mut marks, root));
        let mut nodes = Vec::with_capacity(self.ops.len().min(64));
        for word in (0..words).rev() {
            while let Some(bit) = marks[word].checked_ilog2() {
                marks[word] ^= 1 << bit;
                let id = Id(64 * word as u32 + bit);
                self.op(id).operands().for_each(|operand| mark(&mut marks, operand));
                nodes.push(id);
            }
        }
        nodes.reverse();
        nodes
    }
}
