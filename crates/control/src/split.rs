//! A system as the sum of a stable part and the rest.

use std::ops::Range;

use rankwise_core::{Error, Result};
use rankwise_linalg::{Accum, Mat, middle_cut, multiply, solve_triangular_sylvester};

use crate::StateSpace;
use crate::stability::Region;
use crate::triangular::Triangular;

/// Two systems that add up to another.
#[derive(Clone, Debug, PartialEq)]
pub struct Split {
    /// The part with the stable poles, and D.
    pub stable: StateSpace,
    /// The part with the poles that are unstable or on the stability boundary.
    pub unstable: StateSpace,
}

impl StateSpace {
    /// Its stable part and the rest. Either may have no states. It costs O(n³).
    pub fn split(&self) -> Result<Split> {
        let form = Triangular::new(self)?;
        let regions = form.regions();
        form.split_stable(&regions)
    }
}

impl Triangular {
    /// As [`StateSpace::split`], given the `regions`.
    pub fn split_stable(self, regions: &[Region]) -> Result<Split> {
        self.split(&Vec::from_iter(regions.iter().map(|&region| region == Region::Stable)))
    }

    /// Parts the states that are marked stable from the others. Both parts are quasi-triangular.
    pub fn split(self, is_stable: &[bool]) -> Result<Split> {
        let mut system = self.system;
        decouple(&mut system, is_stable, 0..is_stable.len());
        let [stable, unstable] = by_kind(is_stable, 0..is_stable.len());
        let StateSpace { a, b, c, d, time } = &system;
        let (inputs, outputs) = (Vec::from_iter(0..d.ncols()), Vec::from_iter(0..d.nrows()));
        let part = |states: &[usize], d| {
            let (b, c) = (select(b, states, &inputs), select(c, &outputs, states));
            StateSpace::new(select(a, states, states), b, c, d, *time).map_err(|_| {
                Error::Numerical("the stable poles are too near the others to be split off".into())
            })
        };
        Ok(Split { stable: part(&stable, d.clone())?, unstable: part(&unstable, d * 0.0)? })
    }
}

/// Clears the entries of A that join states of different kinds within a `range`, by a triangular change
/// of basis. Unlike a reordering of the Schur form, that is blind to the units of the states.
fn decouple(system: &mut StateSpace, is_stable: &[bool], range: Range<usize>) {
    if is_stable[range.clone()].windows(2).all(|pair| pair[0] == pair[1]) {
        return;
    }
    let cut = range.start + middle_cut(system.a.get(range.clone(), range.clone()));
    let (upper, lower) = (range.start..cut, cut..range.end);
    decouple(system, is_stable, upper.clone());
    decouple(system, is_stable, lower.clone());
    let StateSpace { a, b, c, .. } = system;
    // The change is [I Y; 0 I], where A₁₁Y − YA₂₂ = −A₁₂ between states of different kinds.
    let mut y = Mat::zeros(upper.len(), lower.len());
    let (above, below) = (by_kind(is_stable, upper.clone()), by_kind(is_stable, lower.clone()));
    for (rows, mut columns) in above.into_iter().zip(below.into_iter().rev()) {
        // In reverse order, the transpose of A₂₂ is upper triangular.
        columns.reverse();
        let (first, second) = (select(a, &rows, &rows), -select(a, &columns, &columns).transpose());
        let mut x = select(a, &rows, &columns);
        solve_triangular_sylvester(first.as_ref(), second.as_ref(), x.as_mut());
        for (j, &column) in columns.iter().enumerate() {
            for (i, &row) in rows.iter().enumerate() {
                (y[(row - upper.start, column - cut)], a[(row, column)]) = (-x[(i, j)], 0.0);
            }
        }
    }
    let (top, rest) = a.split_at_row_mut(range.start);
    for outside in [top, c.as_mut()] {
        let (first, second) = outside.get_mut(.., range.clone()).split_at_col_mut(upper.len());
        multiply(second, Accum::Add, first.as_ref(), y.as_ref(), 1.0);
    }
    for outside in [rest.get_mut(..range.len(), range.end..), b.get_mut(range, ..)] {
        let (first, second) = outside.split_at_row_mut(upper.len());
        multiply(first, Accum::Add, y.as_ref(), second.as_ref(), -1.0);
    }
}

/// The stable states in a range, and the others.
fn by_kind(is_stable: &[bool], range: Range<usize>) -> [Vec<usize>; 2] {
    let (stable, others) = range.partition(|&state| is_stable[state]);
    [stable, others]
}

fn select(matrix: &Mat<f64>, rows: &[usize], columns: &[usize]) -> Mat<f64> {
    Mat::from_fn(rows.len(), columns.len(), |i, j| matrix[(rows[i], columns[j])])
}
