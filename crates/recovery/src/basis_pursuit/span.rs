//! The QR factors of a set of atoms that gains and loses one at a time.

use rankwise_linalg::{Accum, Mat, MatRef, multiply_serial};

/// Unlike a Cholesky factor of the atoms' inner products, these stay accurate when the atoms are coherent.
pub struct Span {
    dimension: usize,
    /// Q, by columns.
    basis: Vec<f64>,
    /// The columns of R, each down to the diagonal.
    triangle: Vec<Vec<f64>>,
}

impl Span {
    pub fn new(dimension: usize) -> Self {
        Self { dimension, basis: Vec::new(), triangle: Vec::new() }
    }

    /// Q.
    pub fn basis(&self) -> MatRef<'_, f64> {
        MatRef::from_column_major_slice(&self.basis, self.dimension, self.triangle.len())
    }

    /// Takes from a column its part in the span, and gives that part's coordinates.
    pub fn remove_from(&self, column: &mut Mat<f64>) -> Mat<f64> {
        let basis = self.basis();
        let mut part = Mat::zeros(basis.ncols(), 1);
        multiply_serial(part.as_mut(), Accum::Replace, basis.transpose(), column.as_ref(), 1.0);
        multiply_serial(column.as_mut(), Accum::Add, basis, part.as_ref(), -1.0);
        part
    }

    /// Adds an atom that is outside the span.
    pub fn push(&mut self, mut atom: Mat<f64>) {
        let mut part = self.remove_from(&mut atom);
        // A second pass restores orthogonality if the first cancelled much of the atom.
        if atom.norm_l2() < part.norm_l2() {
            part += self.remove_from(&mut atom);
        }
        let height = atom.norm_l2();
        self.basis.extend(atom.col_as_slice(0).iter().map(|entry| entry / height));
        self.triangle.push([part.col_as_slice(0), &[height]].concat());
    }

    /// Drops an atom, and restores the triangle by Givens rotations.
    pub fn remove(&mut self, place: usize) {
        self.triangle.remove(place);
        for k in place..self.triangle.len() {
            let (a, b) = (self.triangle[k][k], self.triangle[k][k + 1]);
            let (cos, sin) = (a / a.hypot(b), b / a.hypot(b));
            let rotate = |x: f64, y: f64| (cos * x + sin * y, cos * y - sin * x);
            for column in &mut self.triangle[k..] {
                (column[k], column[k + 1]) = rotate(column[k], column[k + 1]);
            }
            self.triangle[k].pop();
            let (left, right) = self.basis[k * self.dimension..].split_at_mut(self.dimension);
            left.iter_mut().zip(right).for_each(|(x, y)| (*x, *y) = rotate(*x, *y));
        }
        self.basis.truncate(self.triangle.len() * self.dimension);
    }

    /// R⁻¹ times a vector.
    pub fn solve(&self, vector: &[f64]) -> Vec<f64> {
        let mut solution = vector.to_vec();
        for (k, column) in self.triangle.iter().enumerate().rev() {
            let value = solution[k] / column[k];
            solution[k] = value;
            solution[..k].iter_mut().zip(column).for_each(|(x, entry)| *x -= value * entry);
        }
        solution
    }

    /// Completes R⁻ᵀ times a vector, of which `solution` holds the first entries.
    pub fn extend_transposed(&self, vector: &[f64], solution: &mut Vec<f64>) {
        for (k, column) in self.triangle.iter().enumerate().skip(solution.len()) {
            let known: f64 = solution.iter().zip(column).map(|(x, entry)| x * entry).sum();
            solution.push((vector[k] - known) / column[k]);
        }
    }
}
