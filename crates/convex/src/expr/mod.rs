//! Expressions over scalar, vector and symmetric-matrix variables.

mod array;
mod display;
mod operators;

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use rankwise_core::{Error, Result};
use rustc_hash::{FxHashMap, FxHashSet, FxHasher};

use crate::Atom;
pub use array::{Array, Shape};

/// The deepest nesting of an expression. A sum is one level, however long.
pub const MAX_DEPTH: usize = 200;

/// The most entries of a variable or of any part of an expression.
pub const MAX_ENTRIES: usize = 1 << 27;

/// An expression. Cloning shares it.
///
/// Building one never fails. A fault, such as shapes that disagree, travels with it, and
/// [`Function::new`](crate::Function::new) reports it.
#[derive(Clone)]
pub struct Expr(Arc<Node>);

struct Node {
    kind: Kind,
    shape: Shape,
    digest: Digest,
}

/// What is known of all the parts of an expression.
struct Digest {
    depth: usize,
    is_constant: bool,
    fingerprint: u64,
}

/// What an expression does last. Sums, products, quotients and powers work entry by entry, and repeat a scalar.
#[derive(Clone)]
pub enum Kind {
    /// Finite numbers.
    Constant(Array),
    /// A variable, by name. One that is a matrix is symmetric.
    Variable(Arc<str>),
    /// A sum.
    Sum(Vec<Expr>),
    /// Minus an expression.
    Negation([Expr; 1]),
    /// A product.
    Product([Expr; 2]),
    /// A dividend and a divisor.
    Quotient([Expr; 2]),
    /// A base and an exponent. Only a constant whole exponent takes a negative base.
    Power([Expr; 2]),
    /// The product of two matrices.
    MatrixProduct([Expr; 2]),
    /// Entries of the sources, by their place in all of them laid end to end: an index, a list or a transpose.
    Gather(Vec<Expr>, Vec<usize>),
    /// An atom and its arguments.
    Apply(Arc<dyn Atom>, Vec<Expr>),
    /// The first fault that was met in building it.
    Invalid(Arc<str>),
}

impl Kind {
    fn operands(&self) -> &[Expr] {
        match self {
            Self::Constant(_) | Self::Variable(_) | Self::Invalid(_) => &[],
            Self::Negation(one) => one,
            Self::Product(two)
            | Self::Quotient(two)
            | Self::Power(two)
            | Self::MatrixProduct(two) => two,
            Self::Sum(many) | Self::Gather(many, _) | Self::Apply(_, many) => many,
        }
    }

    /// A hash of all but the operands.
    fn own_fingerprint(&self) -> u64 {
        let mut hasher = FxHasher::default();
        std::mem::discriminant(self).hash(&mut hasher);
        match self {
            Self::Constant(array) => {
                array.values().iter().take(64).for_each(|x| x.to_bits().hash(&mut hasher))
            }
            Self::Variable(name) => name.hash(&mut hasher),
            Self::Gather(_, places) => places.hash(&mut hasher),
            Self::Apply(atom, _) => atom.name().hash(&mut hasher),
            _ => {}
        }
        hasher.finish()
    }
}

impl Digest {
    fn include(&mut self, operand: &Expr) {
        self.depth = self.depth.max(operand.0.digest.depth + 1);
        self.is_constant &= operand.is_constant();
        self.fingerprint = (self.fingerprint.rotate_left(23) ^ operand.0.digest.fingerprint)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
    }
}

impl Expr {
    /// A scalar variable. Variables of one name are the same variable.
    pub fn scalar(name: &str) -> Self {
        Self::new(Kind::Variable(name.into()), Ok(Shape::SCALAR))
    }

    /// A vector variable.
    pub fn vector(name: &str, length: usize) -> Self {
        Self::new(Kind::Variable(name.into()), Ok(Shape::vector(length)))
    }

    /// A symmetric matrix variable.
    pub fn symmetric(name: &str, size: usize) -> Self {
        Self::new(Kind::Variable(name.into()), Ok(Shape { rows: size, columns: size }))
    }

    /// An atom, built in or not, of these arguments.
    pub fn apply(atom: Arc<dyn Atom>, arguments: Vec<Expr>) -> Self {
        let shape = atom.shape(&arguments).map_err(|cause| format!("{} {cause}", atom.name()));
        Self::new(Kind::Apply(atom, arguments), shape)
    }

    /// The expression of this kind and shape, or else the first fault.
    #[inline]
    pub(crate) fn new(kind: Kind, shape: Result<Shape, String>) -> Self {
        let (is_constant, fingerprint) =
            (!matches!(kind, Kind::Variable(_)), kind.own_fingerprint());
        let mut digest = Digest { depth: 0, is_constant, fingerprint };
        for operand in kind.operands() {
            if operand.is_invalid() {
                return operand.clone();
            }
            digest.include(operand);
        }
        match shape {
            Ok(shape) if (1..=MAX_ENTRIES).contains(&shape.size()) && digest.depth <= MAX_DEPTH => {
                Self(Arc::new(Node { kind, shape, digest }))
            }
            refused => Self::refusing(refused),
        }
    }

    #[cold]
    fn refusing(shape: Result<Shape, String>) -> Self {
        Self::invalid(&match shape {
            Ok(shape) if (1..=MAX_ENTRIES).contains(&shape.size()) => {
                format!("the expression is nested more than {MAX_DEPTH} deep")
            }
            Ok(shape) => format!("{shape} is not within 1 to {MAX_ENTRIES} entries"),
            Err(cause) => cause,
        })
    }

    pub(crate) fn is_invalid(&self) -> bool {
        matches!(self.kind(), Kind::Invalid(_))
    }

    pub(crate) fn invalid(cause: &str) -> Self {
        Self::new(Kind::Invalid(cause.into()), Ok(Shape::SCALAR))
    }

    /// The first fault that was met in building it.
    pub fn check(&self) -> Result<()> {
        match self.kind() {
            Kind::Invalid(cause) => Err(Error::Data(cause.to_string())),
            _ => Ok(()),
        }
    }

    /// What it does last.
    pub fn kind(&self) -> &Kind {
        &self.0.kind
    }

    /// What it does that to.
    pub fn operands(&self) -> &[Expr] {
        self.kind().operands()
    }

    /// The shape of its value.
    pub fn shape(&self) -> Shape {
        self.0.shape
    }

    /// Whether it has no variable.
    pub fn is_constant(&self) -> bool {
        self.0.digest.is_constant
    }

    /// The same for all clones, while one lives. A pass that remembers its results by it visits a shared part once.
    pub(crate) fn address(&self) -> usize {
        Arc::as_ptr(&self.0).addr()
    }

    /// Whether more than one expression may hold it. A pass needs to remember only such parts.
    pub(crate) fn is_shared(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Visits all parts, operands before what uses them. Only a variable or a constant can come more than once, unless
    /// one root is borrowed from another.
    pub(crate) fn walk<'a>(
        roots: impl IntoIterator<Item = &'a Self>,
        mut visit: impl FnMut(&'a Self),
    ) {
        fn descend<'a>(
            expr: &'a Expr,
            seen: &mut FxHashSet<usize>,
            visit: &mut impl FnMut(&'a Expr),
        ) {
            let operands = expr.operands();
            if operands.is_empty() || !expr.is_shared() || seen.insert(expr.address()) {
                operands.iter().for_each(|operand| descend(operand, seen, visit));
                visit(expr);
            }
        }
        let mut seen = FxHashSet::default();
        roots.into_iter().for_each(|root| descend(root, &mut seen, &mut visit));
    }

    /// Each distinct part once, operands before what uses them.
    pub(crate) fn parts<'a>(roots: impl IntoIterator<Item = &'a Self>) -> Vec<&'a Self> {
        let (mut seen, mut parts) = (FxHashSet::default(), Vec::new());
        Self::walk(roots, |part| parts.extend(seen.insert(part.address()).then_some(part)));
        parts
    }

    /// The same, with each part for which `replacement` gives an expression replaced by it. Inner parts come first.
    pub fn replace(&self, mut replacement: impl FnMut(&Self) -> Option<Self>) -> Self {
        let mut done = FxHashMap::<usize, Self>::default();
        for part in Self::parts([self]) {
            let operands =
                Vec::from_iter(part.operands().iter().map(|it| done[&it.address()].clone()));
            let rebuilt = part.with_operands(operands);
            let replaced = match replacement(&rebuilt) {
                Some(new) if new.shape() != part.shape() && new.check().is_ok() => Self::invalid(
                    &format!("{part} is {}, but its replacement is {}", part.shape(), new.shape()),
                ),
                new => new.unwrap_or(rebuilt),
            };
            done.insert(part.address(), replaced);
        }
        done[&self.address()].clone()
    }

    /// The same operation on other operands, which have the same shapes unless it works entry by entry.
    pub(crate) fn with_operands(&self, operands: Vec<Self>) -> Self {
        if operands.iter().map(Self::address).eq(self.operands().iter().map(Self::address)) {
            return self.clone();
        }
        let shape = match self.kind() {
            Kind::MatrixProduct(_) | Kind::Gather(..) => Ok(self.shape()),
            _ => operands.iter().try_fold(Shape::SCALAR, |all, it| all.broadcast(it.shape())),
        };
        let pair = || [operands[0].clone(), operands[1].clone()];
        let kind = match self.kind() {
            Kind::Negation(_) => Kind::Negation([operands[0].clone()]),
            Kind::Product(_) => Kind::Product(pair()),
            Kind::Quotient(_) => Kind::Quotient(pair()),
            Kind::Power(_) => Kind::Power(pair()),
            Kind::MatrixProduct(_) => Kind::MatrixProduct(pair()),
            Kind::Gather(_, places) => Kind::Gather(operands, places.clone()),
            Kind::Apply(atom, _) => return Self::apply(atom.clone(), operands),
            _ => Kind::Sum(operands),
        };
        Self::new(kind, shape)
    }
}

/// Expressions are equal if they are written alike. An atom is known by its name, so its parameters are arguments.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        let same_operation = || match (self.kind(), other.kind()) {
            (Kind::Constant(a), Kind::Constant(b)) => a == b,
            (Kind::Variable(a), Kind::Variable(b)) | (Kind::Invalid(a), Kind::Invalid(b)) => a == b,
            (Kind::Gather(_, a), Kind::Gather(_, b)) => a == b,
            (Kind::Apply(a, _), Kind::Apply(b, _)) => a.name() == b.name(),
            (a, b) => std::mem::discriminant(a) == std::mem::discriminant(b),
        };
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.digest.fingerprint, self.shape())
                == (other.0.digest.fingerprint, other.shape())
                && same_operation()
                && self.operands() == other.operands()
    }
}

impl Eq for Expr {}

impl Hash for Expr {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.digest.fingerprint.hash(hasher);
    }
}
