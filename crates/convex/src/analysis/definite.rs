//! Whether a symmetric matrix of numbers is semidefinite.
//!
//! The loops are plain, because a verdict must not depend on a machine's vector instructions.

use num_traits::Zero;

use super::algebra::Algebra;
use super::algebra::rational::{Rational, cost};
use crate::Interval;
use crate::atoms::eliminate;
use crate::jacobi::diagonalise;

/// So many products of machine words take one unit of a budget.
const PRODUCTS_PER_UNIT: u64 = 8;

/// A symmetric matrix, by rows.
pub type Square<T> = Vec<Vec<T>>;

impl Algebra {
    /// The rows of [`eliminate`], in lowest terms.
    pub fn eliminate(&mut self, matrix: Square<Rational>) -> Option<Square<Rational>> {
        let spend = |products: u64| self.spend(products.div_ceil(PRODUCTS_PER_UNIT) as usize);
        let mut rows = eliminate(matrix.len(), |i, j| matrix[i][j].clone(), spend)?;
        for entry in rows.iter_mut().flatten().filter(|entry| !entry.is_zero()) {
            self.spend(cost(entry))?;
            *entry = entry.reduced();
        }
        Some(rows)
    }
}

/// The work of either test in floating point, for a matrix of this size.
pub fn work(size: usize) -> usize {
    20 + 6 * size * size + size.pow(3) / 100
}

/// Why every symmetric matrix within these intervals is positive semidefinite, if that is proved.
pub fn semidefinite(matrix: &Square<Interval>) -> Option<&'static str> {
    let is_dominant = |(i, row): (usize, &Vec<Interval>)| {
        let others = row.iter().enumerate().filter(|entry| entry.0 != i);
        others.fold(row[i], |rest, entry| rest - entry.1.abs()).low >= 0.0
    };
    if matrix.iter().flatten().any(|entry| entry.is_empty()) {
        return None;
    } else if matrix.iter().enumerate().all(is_dominant) {
        return Some("its diagonal dominates each row");
    }
    // Only the least value of a diagonal entry matters.
    let (middle, radius) = balanced(matrix, |entry| entry.low)?;
    // If Cholesky's method ends, it has factored a matrix within (n + 1) ε trace of its own (Higham, theorem 10.5).
    let size = matrix.len() as f64;
    let shift = radius + 4.0 * (size + 2.0) * f64::EPSILON * size;
    has_cholesky_factor(middle, -shift)
        .then_some("it has a Cholesky factor with room for all rounding")
}

/// Whether one of them could be. This only saves work, and proves nothing.
pub fn may_be_semidefinite(matrix: &Square<Interval>) -> bool {
    matrix.iter().enumerate().all(|(i, row)| row[i].high >= 0.0 || row[i].is_empty())
        && balanced(matrix, |entry| entry.high.max(1e-300))
            .is_none_or(|(middle, radius)| has_cholesky_factor(middle, radius + 1e-12))
}

/// The lower triangle of the middle of a congruent matrix with a diagonal of about one, and a bound on the norm of
/// its distance from the middle.
fn balanced(
    matrix: &Square<Interval>,
    diagonal: fn(Interval) -> f64,
) -> Option<(Square<f64>, f64)> {
    let scale = |(i, row): (usize, &Vec<Interval>)| {
        diagonal(row[i])
            .is_normal()
            .then(|| diagonal(row[i]).sqrt().recip())
            .filter(|it| it.is_finite())
    };
    let scales = matrix.iter().enumerate().map(scale).collect::<Option<Vec<_>>>()?;
    let (mut middle, mut radius) = (Square::new(), 0.0_f64);
    for (i, row) in matrix.iter().enumerate() {
        let (mut centres, mut spread) = (Vec::new(), Interval::point(0.0));
        for j in 0..row.len() {
            let entry =
                if i == j { Interval::point(diagonal(row[i])) } else { matrix[i.max(j)][i.min(j)] };
            let entry =
                entry * Interval::point(scales[i.max(j)]) * Interval::point(scales[i.min(j)]);
            let centre = Some(entry.low.midpoint(entry.high)).filter(|it| it.is_finite())?;
            spread = spread + (entry - Interval::point(centre)).abs();
            centres.extend((j <= i).then_some(centre));
        }
        middle.push(centres);
        radius = radius.max(spread.high);
    }
    Some((middle, radius))
}

fn has_cholesky_factor(mut lower: Square<f64>, shift: f64) -> bool {
    let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
    (0..lower.len()).all(|i| {
        let (done, rest) = lower.split_at_mut(i);
        let row = &mut rest[0];
        for (j, earlier) in done.iter().enumerate() {
            row[j] = (row[j] - dot(&row[..j], earlier)) / earlier[j];
        }
        row[i] = (row[i] + shift - dot(&row[..i], row)).sqrt();
        row[i] > 0.0
    })
}

/// The nearest matrix with no eigenvalue below `least`.
pub fn raise_eigenvalues(matrix: Square<f64>, least: f64) -> Square<f64> {
    let (size, (values, vectors)) = (matrix.len(), diagonalise(matrix.concat()));
    let entry = |i: usize, j: usize| {
        let pairs = values.iter().zip(vectors.chunks(size));
        pairs.map(|(value, vector)| value.max(least) * vector[i] * vector[j]).sum()
    };
    (0..size).map(|i| (0..size).map(|j| entry(i, j)).collect()).collect()
}
