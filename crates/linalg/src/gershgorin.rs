use rankwise_core::Result;

use crate::Matrix;
use crate::eigen::check_square;

/// A disc in the complex plane whose centre is real.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Disc {
    /// A diagonal entry.
    pub centre: f64,
    /// The sum of the other magnitudes in its row.
    pub radius: f64,
}

impl Disc {
    /// Whether the two share a point.
    pub fn meets(self, other: Self) -> bool {
        (self.centre - other.centre).abs() <= self.radius + other.radius
    }
}

/// The Gershgorin disc of each row of a square matrix. Every eigenvalue lies in one of them, and a group
/// of m discs that meets no other holds exactly m.
pub fn gershgorin_discs<'a>(matrix: impl Into<Matrix<'a>>) -> Result<Vec<Disc>> {
    let matrix = matrix.into();
    check_square(matrix.shape())?;
    let mut discs = vec![Disc { centre: 0.0, radius: 0.0 }; matrix.shape().0];
    for (row, column, value) in matrix.entries() {
        if row == column {
            discs[row].centre = value;
        } else {
            discs[row].radius += value.abs();
        }
    }
    Ok(discs)
}
