//! The values of expressions.

use std::fmt;

use rankwise_core::{Error, Result};
use smallvec::SmallVec;

/// The size of a matrix. A vector is one column, and a scalar one entry.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    /// The number of rows.
    pub rows: usize,
    /// The number of columns.
    pub columns: usize,
}

impl Shape {
    /// One entry.
    pub const SCALAR: Self = Self::vector(1);

    /// One column.
    pub const fn vector(length: usize) -> Self {
        Self { rows: length, columns: 1 }
    }

    /// The number of entries.
    pub fn size(self) -> usize {
        self.rows.saturating_mul(self.columns)
    }

    /// The shape of an operation entry by entry, in which a scalar is repeated.
    pub(crate) fn broadcast(self, other: Self) -> Result<Self, String> {
        match (self, other) {
            (Self::SCALAR, shape) | (shape, Self::SCALAR) => Ok(shape),
            _ if self == other => Ok(self),
            _ => Err(format!("cannot combine {self} with {other} entry by entry")),
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::SCALAR => write!(f, "a scalar"),
            Self { rows, columns: 1 } => write!(f, "a vector of {rows}"),
            Self { rows, columns } => write!(f, "a {rows} × {columns} matrix"),
        }
    }
}

/// Numbers in a shape, row after row.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    shape: Shape,
    values: SmallVec<[f64; 1]>,
}

impl Array {
    /// The array of these values, which must fill the shape.
    pub fn new(shape: Shape, values: Vec<f64>) -> Result<Self> {
        match values.len() == shape.size() {
            true => Ok(Self { shape, values: values.into() }),
            false => Err(Error::Data(format!("{} values do not fill {shape}", values.len()))),
        }
    }

    /// The array whose entries `entry` gives from their row and column.
    pub fn from_fn(shape: Shape, mut entry: impl FnMut(usize, usize) -> f64) -> Self {
        let mut values = Vec::with_capacity(shape.size());
        for row in 0..shape.rows {
            values.extend((0..shape.columns).map(|column| entry(row, column)));
        }
        Self { shape, values: values.into() }
    }

    /// Its shape.
    pub fn shape(&self) -> Shape {
        self.shape
    }

    /// Its entries, row after row.
    pub fn values(&self) -> &[f64] {
        &self.values
    }
}

impl From<f64> for Array {
    fn from(value: f64) -> Self {
        Self { shape: Shape::SCALAR, values: [value].into() }
    }
}

impl From<Vec<f64>> for Array {
    fn from(values: Vec<f64>) -> Self {
        Self { shape: Shape::vector(values.len()), values: values.into() }
    }
}
