use rayon::prelude::*;

use super::{Double, add_multiple, dot};

/// Products in one task.
const TASK: usize = 1 << 15;

/// The Cholesky factorisation of a positive semidefinite matrix, with pivoting that reveals its rank. Read the
/// matrix as ZᵀZ: each step takes the column of Z that stands furthest from the span of those already taken.
///
/// It costs about n³/6 products, and reads each entry at most once.
#[derive(Clone, Debug)]
pub struct Cholesky {
    /// The columns taken, in order, each with its row of the triangular factor.
    taken: Vec<Column>,
    /// The others, in rising order.
    left: Vec<Column>,
}

#[derive(Clone, Debug)]
struct Column {
    index: usize,
    /// Its coordinates in the orthonormal basis built so far.
    coordinates: Vec<Double>,
    /// Its squared distance from their span.
    remainder: Double,
    /// One over its last coordinate, once it is taken.
    reciprocal: Double,
}

impl Cholesky {
    /// Factors the matrix of this size with these entries. Column j is taken only while its squared distance
    /// exceeds `floors[j]`, and the largest ratio of the two goes first. Columns beyond `floors` are never taken:
    /// they are right-hand sides.
    pub fn new(
        size: usize,
        entry: &(dyn Fn(usize, usize) -> Double + Sync),
        floors: &[f64],
    ) -> Self {
        let column = |index| Column {
            index,
            coordinates: Vec::with_capacity(floors.len()),
            remainder: entry(index, index),
            reciprocal: Double::ZERO,
        };
        let (mut taken, mut left) = (Vec::new(), Vec::from_iter((0..size).map(column)));
        while let Some(place) = furthest(&left, floors) {
            let mut pivot = left.remove(place);
            let length = pivot.remainder.sqrt();
            pivot.reciprocal = Double::ONE / length;
            let extend = |column: &mut Column| {
                let known = dot(&column.coordinates, &pivot.coordinates);
                let coordinate = (entry(column.index, pivot.index) - known) * pivot.reciprocal;
                column.coordinates.push(coordinate);
                column.remainder += -coordinate * coordinate;
            };
            if left.len() * taken.len() < 2 * TASK {
                left.iter_mut().for_each(extend);
            } else {
                left.par_iter_mut().with_min_len(TASK / taken.len()).for_each(extend);
            }
            pivot.coordinates.shrink_to_fit();
            taken.push(pivot);
        }
        Self { taken, left }
    }

    /// The number of columns taken.
    pub fn rank(&self) -> usize {
        self.taken.len()
    }

    /// The columns that were not taken, in rising order, each with its squared distance from the span of those
    /// that were.
    pub fn remainders(&self) -> impl Iterator<Item = (usize, Double)> {
        self.left.iter().map(|column| (column.index, column.remainder))
    }

    /// For each of the [`remainders`](Self::remainders), the combination of the columns taken that comes
    /// nearest to it: a coefficient for each of the first `length` columns.
    pub fn combinations(&self, length: usize) -> Vec<Vec<Double>> {
        self.substitute(self.left.iter().map(|column| column.coordinates.clone()).collect(), length)
    }

    /// These columns of a factor W, of `length` rows and [`rank`](Self::rank) columns, such that WWᵀ is the
    /// inverse of the matrix on the columns taken, and zero elsewhere.
    pub fn inverse_factor(
        &self,
        columns: std::ops::Range<usize>,
        length: usize,
    ) -> Vec<Vec<Double>> {
        let unit = |k| [vec![Double::ZERO; k], vec![Double::ONE]].concat();
        self.substitute(columns.map(unit).collect(), length)
    }

    /// The x with (WWᵀ) b = x, for the W of [`inverse_factor`](Self::inverse_factor).
    pub fn solve(&self, b: &[Double]) -> Vec<Double> {
        let mut coordinates = Vec::with_capacity(self.rank());
        for column in &self.taken {
            let known = dot(&column.coordinates, &coordinates);
            coordinates.push((b[column.index] - known) * column.reciprocal);
        }
        self.substitute(vec![coordinates], b.len()).remove(0)
    }

    /// Turns coordinates into coefficients of the columns, by back substitution.
    fn substitute(&self, mut vectors: Vec<Vec<Double>>, length: usize) -> Vec<Vec<Double>> {
        // A few vectors at a time share each row of the factor while it is in cache.
        const TOGETHER: usize = 8;
        let solve = |group: &mut [Vec<Double>]| {
            for (k, column) in self.taken.iter().enumerate().rev() {
                for vector in group.iter_mut().filter(|vector| vector.len() > k) {
                    let coefficient = vector[k] * column.reciprocal;
                    vector[k] = coefficient;
                    add_multiple(&mut vector[..k], -coefficient, &column.coordinates);
                }
            }
            for vector in group {
                let pivoted = std::mem::replace(vector, vec![Double::ZERO; length]);
                self.taken.iter().zip(pivoted).for_each(|(column, x)| vector[column.index] = x);
            }
        };
        if vectors.len() * self.rank().pow(2) < 8 * TASK {
            vectors.chunks_mut(TOGETHER).for_each(solve);
        } else {
            vectors.par_chunks_mut(TOGETHER).for_each(solve);
        }
        vectors
    }
}

/// The place of the next pivot; of equals, the first.
fn furthest(columns: &[Column], floors: &[f64]) -> Option<usize> {
    let (mut best, mut bar) = (None, 1.0);
    for (place, column) in columns.iter().enumerate() {
        let ratio = floors.get(column.index).map_or(0.0, |floor| column.remainder.high / floor);
        if ratio > bar {
            (best, bar) = (Some(place), ratio);
        }
    }
    best
}
