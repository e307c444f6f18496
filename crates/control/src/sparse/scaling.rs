//! A change in the units of the states, so that norms of state vectors mean something.

use rankwise_core::{Csr, Result};
use rankwise_linalg::Mat;

use super::pencil::SparseSystem;

const MAX_SWEEPS: usize = 50;

/// The same system with each row of A about as large as its column. Nothing is rounded.
pub(super) fn equilibrate(system: SparseSystem) -> Result<SparseSystem> {
    let SparseSystem { a, e, b, c, .. } = &system;
    let units = &units(a)?;
    let similar = |matrix: &Csr| {
        let rows = matrix.view().rows().zip(units).map(|((columns, values), unit)| {
            columns
                .iter()
                .zip(values)
                .map(move |(&j, value)| (j, value * (units[j as usize] / unit)))
        });
        Csr::from_rows(units.len(), rows)
    };
    Ok(SparseSystem {
        a: similar(a)?,
        e: e.as_ref().map(similar).transpose()?,
        b: Mat::from_fn(b.nrows(), b.ncols(), |i, j| b[(i, j)] / units[i]),
        c: Mat::from_fn(c.nrows(), c.ncols(), |i, j| c[(i, j)] * units[j]),
        ..system
    })
}

/// Osborne's iteration in powers of two. The diagonal counts, or a triangular matrix would be scaled without end.
fn units(a: &Csr) -> Result<Vec<f64>> {
    let (transpose, mut units) = (a.view().transpose()?, vec![1.0; a.view().nrows()]);
    for _ in 0..MAX_SWEEPS {
        let mut settled = true;
        for i in 0..units.len() {
            let ratios = |matrix| entries(matrix, i).map(|(j, size)| (size, units[j] / units[i]));
            let row: f64 = ratios(a).map(|(size, ratio)| size * ratio).sum();
            let column: f64 = ratios(&transpose).map(|(size, ratio)| size / ratio).sum();
            let change = ((row / column).log2() / 2.0).trunc().exp2();
            if change.is_normal() && change != 1.0 {
                units[i] *= change;
                settled = false;
            }
        }
        if settled {
            break;
        }
    }
    Ok(units)
}

/// The column and magnitude of each entry in a row.
fn entries(matrix: &Csr, row: usize) -> impl Iterator<Item = (usize, f64)> {
    let (columns, values) = matrix.view().row(row);
    columns.iter().zip(values).map(|(&j, value)| (j as usize, value.abs()))
}
