//! The solutions of linear equations.

use rankwise_linalg::Mat;

use super::algebra::Row;
use super::outcome::largest;

/// What is left of an entry after cancellation is rounding if it is below this part of what went into it.
const CANCELLED: f64 = 1e-12;

/// Equations after Gauss-Jordan elimination.
#[derive(Default)]
pub(crate) struct Reduced {
    /// Each has one at its pivot, where the others have zero.
    pub solved: Vec<(usize, Vec<f64>)>,
    /// These have zero at every unknown.
    pub left: Vec<Vec<f64>>,
}

/// Solves equations for as many as it can of the `unknowns`, whose coefficients come first in each.
pub(crate) fn reduce(equations: impl IntoIterator<Item = Vec<f64>>, unknowns: usize) -> Reduced {
    let mut reduced = Reduced::default();
    for mut equation in equations {
        reduced
            .solved
            .iter()
            .for_each(|(pivot, known)| eliminate(&mut equation, *pivot, known, CANCELLED));
        let size = largest(&equation[..unknowns]);
        let Some(pivot) = equation.iter().position(|x| x.abs() == size).filter(|_| size > 0.0)
        else {
            reduced.left.push(equation);
            continue;
        };
        let divisor = equation[pivot];
        equation.iter_mut().for_each(|x| *x /= divisor);
        reduced
            .solved
            .iter_mut()
            .for_each(|(_, known)| eliminate(known, pivot, &equation, CANCELLED));
        reduced.solved.push((pivot, equation));
    }
    reduced
}

/// Subtracts the multiple of `known` that clears the pivot. What shrinks to the `cancelled` part of itself becomes zero.
pub(crate) fn eliminate(equation: &mut [f64], pivot: usize, known: &[f64], cancelled: f64) {
    let factor = equation[pivot];
    if factor != 0.0 {
        for (x, known) in equation.iter_mut().zip(known) {
            let rest = *x - factor * known;
            *x = if rest.abs() <= cancelled * x.abs() { 0.0 } else { rest };
        }
    }
}

/// The points at which some affine functions are zero. Some coordinates are free, and the rest follow from them.
pub(super) struct Flat {
    dimension: usize,
    dependents: Vec<(usize, Row)>,
}

impl Flat {
    /// It is `None` if there is no such point.
    pub fn new(rows: &[Row], dimension: usize) -> Option<Self> {
        let equation = |row: &Row| [row.dense(dimension), vec![row.offset]].concat();
        let Reduced { solved, left } = reduce(rows.iter().map(equation), dimension);
        let scale = largest(&Vec::from_iter(rows.iter().map(|row| row.offset)));
        let dependents = solved.into_iter().map(|(pivot, equation)| {
            let others = (0..dimension).filter(|&at| at != pivot && equation[at] != 0.0);
            let slopes = others.map(|at| (at, -equation[at])).collect();
            (pivot, Row { slopes, offset: -equation[dimension] })
        });
        let is_consistent = left.iter().all(|it| it[dimension].abs() <= 1e3 * CANCELLED * scale);
        is_consistent.then(|| Self { dimension, dependents: dependents.collect() })
    }

    /// Sets the dependent coordinates of a point, or with an `origin` of zero those of a direction.
    pub fn complete(&self, vector: &mut [f64], origin: f64) {
        for (at, row) in &self.dependents {
            let terms = row.slopes.iter().map(|&(free, slope)| slope * vector[free]);
            vector[*at] = origin * row.offset + terms.sum::<f64>();
        }
    }

    /// A direction for each free coordinate.
    pub fn basis(&self) -> Mat<f64> {
        let is_free = |at: &usize| self.dependents.iter().all(|it| it.0 != *at);
        let free = Vec::from_iter((0..self.dimension).filter(is_free));
        let mut basis = Mat::from_fn(self.dimension, free.len(), |i, j| f64::from(i == free[j]));
        (0..free.len()).for_each(|j| self.complete(basis.col_as_slice_mut(j), 0.0));
        basis
    }
}
