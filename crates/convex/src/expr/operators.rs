//! Building expressions with operators.

use std::ops::{Add, Div, Mul, Neg, Sub};
use std::sync::Arc;

use super::{Array, Expr, Kind, MAX_DEPTH, Shape};
use crate::number::is_misleading;

impl<T: Into<Array>> From<T> for Expr {
    fn from(values: T) -> Self {
        let array: Array = values.into();
        let shape = match array.values().iter().find(|x| !x.is_finite()) {
            Some(x) => Err(format!("a constant is {x}, but it must be finite")),
            None => Ok(array.shape()),
        };
        Self::new(Kind::Constant(array), shape)
    }
}

impl From<&Expr> for Expr {
    fn from(expr: &Expr) -> Self {
        expr.clone()
    }
}

impl Expr {
    /// Each entry to this power.
    pub fn pow(&self, exponent: impl Into<Self>) -> Self {
        let exponent = exponent.into();
        if is_misleading(&exponent) {
            return Self::invalid(&format!(
                "the exponent {exponent:?} has too many digits to work with"
            ));
        }
        if self.is_constant()
            && !exponent.is_constant()
            && self.constant_value().is_some_and(|base| base.values().iter().any(|&x| x <= 0.0))
        {
            return Self::invalid(&format!(
                "a power whose exponent varies means exp(exponent*log(base)), so its base must be positive, and {self:?} is not"
            ));
        }
        Self::entrywise(Kind::Power, self.clone(), exponent)
    }

    /// The matrix product. Two vectors give their inner product, and a vector on the left is taken as a row.
    pub fn matmul(&self, right: impl Into<Self>) -> Self {
        let (a, right) = (self.shape(), right.into());
        let b = right.shape();
        if a.columns == 1 && a.rows == b.rows && a.rows > 1 {
            return right.transpose().matmul(self);
        }
        let shape = match a.columns == b.rows {
            true => Ok(Shape { rows: a.rows, columns: b.columns }),
            false => Err(format!("cannot take the matrix product of {a} and {b}")),
        };
        Self::new(Kind::MatrixProduct([self.clone(), right]), shape)
    }

    /// The transpose.
    pub fn transpose(&self) -> Self {
        let Shape { rows, columns } = self.shape();
        let places = (0..rows * columns).map(|at| at % rows * columns + at / rows);
        Self::gather(vec![self.clone()], places.collect(), Shape { rows: columns, columns: rows })
    }

    /// The entry at this row and column, from 0.
    pub fn entry(&self, row: usize, column: usize) -> Self {
        let shape = self.shape();
        let place =
            (row < shape.rows && column < shape.columns).then(|| row * shape.columns + column);
        Self::gather(vec![self.clone()], vec![place.unwrap_or(usize::MAX)], Shape::SCALAR)
    }

    /// The vector of all entries of these parts, in order.
    pub fn stack(parts: impl IntoIterator<Item = impl Into<Self>>) -> Self {
        let parts = Vec::from_iter(parts.into_iter().map(Into::into));
        let length = parts.iter().map(|part| part.shape().size()).sum();
        Self::gather(parts, (0..length).collect(), Shape::vector(length))
    }

    /// Entries of the `sources`, by their place in all of them laid end to end, in this shape.
    pub fn gather(sources: Vec<Self>, places: Vec<usize>, shape: Shape) -> Self {
        let length: usize = sources.iter().map(|source| source.shape().size()).sum();
        let shape = match places.iter().any(|&place| place >= length) {
            true => Err(format!("an index is outside the {length} entries that there are")),
            false if places.len() != shape.size() => {
                Err(format!("{} entries do not fill {shape}", places.len()))
            }
            false => Ok(shape),
        };
        Self::new(Kind::Gather(sources, places), shape)
    }

    fn entrywise(kind: fn([Self; 2]) -> Kind, left: Self, right: Self) -> Self {
        let shape = left.shape().broadcast(right.shape());
        Self::new(kind([left, right]), shape)
    }

    /// A sum stays flat, and grows in place unless it is shared.
    fn plus(mut self, term: Self) -> Self {
        let shape = self.shape().broadcast(term.shape());
        let fits =
            shape == Ok(self.shape()) && !term.is_invalid() && term.0.digest.depth < MAX_DEPTH;
        if fits
            && let Some(node) = Arc::get_mut(&mut self.0)
            && matches!(node.kind, Kind::Sum(_))
        {
            node.digest.include(&term);
            if let Kind::Sum(terms) = &mut node.kind {
                terms.push(term);
            }
            return self;
        }
        let terms = match self.kind() {
            Kind::Sum(earlier) => earlier.iter().cloned().chain([term]).collect(),
            _ => vec![self, term],
        };
        Self::new(Kind::Sum(terms), shape)
    }
}

impl Neg for Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        match self.kind() {
            Kind::Constant(array) if array.shape() == Shape::SCALAR => (-array.values()[0]).into(),
            _ => Expr::new(Kind::Negation([self.clone()]), Ok(self.shape())),
        }
    }
}

impl Neg for &Expr {
    type Output = Expr;

    fn neg(self) -> Expr {
        -self.clone()
    }
}

macro_rules! operator {
    ($trait:ident, $method:ident, $build:expr) => {
        impl<T: Into<Expr>> $trait<T> for Expr {
            type Output = Expr;

            fn $method(self, right: T) -> Expr {
                $build(self, right.into())
            }
        }

        impl<T: Into<Expr>> $trait<T> for &Expr {
            type Output = Expr;

            fn $method(self, right: T) -> Expr {
                self.clone().$method(right)
            }
        }

        impl $trait<Expr> for f64 {
            type Output = Expr;

            fn $method(self, right: Expr) -> Expr {
                Expr::from(self).$method(right)
            }
        }

        impl $trait<&Expr> for f64 {
            type Output = Expr;

            fn $method(self, right: &Expr) -> Expr {
                Expr::from(self).$method(right)
            }
        }
    };
}

operator!(Add, add, Expr::plus);
operator!(Sub, sub, |left: Expr, right: Expr| left.plus(-right));
operator!(Mul, mul, |left, right| Expr::entrywise(Kind::Product, left, right));
operator!(Div, div, |left, right| Expr::entrywise(Kind::Quotient, left, right));

impl std::iter::Sum for Expr {
    fn sum<I: Iterator<Item = Self>>(terms: I) -> Self {
        terms.reduce(Self::plus).unwrap_or_else(|| 0.0.into())
    }
}
