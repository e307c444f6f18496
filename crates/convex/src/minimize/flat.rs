//! The solutions of linear equations.

use rankwise_linalg::Mat;

use super::algebra::Row;
use super::outcome::largest;

/// What one elimination leaves of an entry is rounding if it is below this part of what went into it.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// The same for any number of them, in which errors build on each other.
const MOST_ROUNDING: f64 = 1e-11;

/// What is below this part of what went into it has fewer than eight digits.
const FAINT: f64 = 1e-8;

/// Equations after Gauss-Jordan elimination.
#[derive(Default)]
pub(crate) struct Reduced {
    /// Each has one at its pivot, where the others have zero.
    pub solved: Vec<(usize, Vec<f64>)>,
    /// These have zero at every unknown.
    pub left: Vec<Vec<f64>>,
    /// Whether an equation nearly follows from others.
    is_delicate: bool,
    /// Whether rounding then moves the solutions.
    is_blurred: bool,
}

/// Solves equations for as many as it can of the `unknowns`, whose coefficients come first in each.
pub(crate) fn reduce(equations: impl IntoIterator<Item = Vec<f64>>, unknowns: usize) -> Reduced {
    let mut reduced = Reduced::default();
    for mut equation in equations {
        let (mut sizes, mut steps) = (Vec::from_iter(equation.iter().map(|x| x.abs())), 0.0);
        for (pivot, known) in &reduced.solved {
            let factor = equation[*pivot];
            if factor != 0.0 {
                sizes.iter_mut().zip(known).for_each(|(size, x)| *size += (factor * x).abs());
                eliminate(&mut equation, *pivot, known, 0.0);
                steps += 1.0;
            }
        }
        let rounding = (ROUNDING * steps * steps).min(MOST_ROUNDING);
        for (x, size) in equation.iter_mut().zip(&sizes) {
            *x = if x.abs() <= rounding * size { 0.0 } else { *x };
        }
        let size = largest(&equation[..unknowns]);
        let Some(pivot) = equation.iter().position(|x| x.abs() == size).filter(|_| size > 0.0)
        else {
            let is_faint = |(x, size): (&f64, &f64)| *x != 0.0 && x.abs() < FAINT * size;
            reduced.is_blurred |= equation.iter().zip(&sizes).any(is_faint);
            reduced.left.push(equation);
            continue;
        };
        if size < FAINT * sizes[pivot] {
            reduced.is_delicate = true;
            reduced.is_blurred |= equation.iter().filter(|&&x| x != 0.0).count() > 1;
        }
        let divisor = equation[pivot];
        equation.iter_mut().for_each(|x| *x /= divisor);
        reduced
            .solved
            .iter_mut()
            .for_each(|(_, known)| eliminate(known, pivot, &equation, ROUNDING));
        reduced.solved.push((pivot, equation));
    }
    reduced
}

/// Subtracts the multiple of `known` that clears the pivot. What shrinks to the `cancelled` part of itself becomes zero.
#[inline(always)]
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
    /// Whether an equation nearly follows from others.
    pub is_delicate: bool,
    /// Whether the points are known to fewer than eight digits.
    pub is_blurred: bool,
}

impl Flat {
    /// It is `None` if there is no such point.
    pub fn new(rows: &[Row], dimension: usize) -> Option<Self> {
        let equation = |row: &Row| [row.dense(dimension), vec![row.offset]].concat();
        let Reduced { solved, left, is_delicate, is_blurred } =
            reduce(rows.iter().map(equation), dimension);
        let dependents = solved.into_iter().map(|(pivot, equation)| {
            let others = (0..dimension).filter(|&at| at != pivot && equation[at] != 0.0);
            let slopes = others.map(|at| (at, -equation[at])).collect();
            (pivot, Row { slopes, offset: -equation[dimension] })
        });
        let is_consistent = is_blurred || left.iter().all(|it| it[dimension] == 0.0);
        let dependents = dependents.collect();
        is_consistent.then_some(Self { dimension, dependents, is_delicate, is_blurred })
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
