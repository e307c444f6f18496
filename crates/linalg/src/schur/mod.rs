//! The real Schur form. faer computes one on its way to eigenvectors, but keeps it private.

mod blocks;
mod deflation;
mod iteration;
mod padded;
mod similarity;
mod sylvester;

use std::ops::Range;

use faer::{Mat, MatRef, c64};
use rankwise_core::Result;

pub use blocks::{diagonal_blocks, triangular_eigenvalues};
pub use sylvester::{middle_cut, solve_triangular_sylvester};

use crate::eigen::check_square;
use crate::irreducible_blocks;
use crate::scale::{check_finite, unit_scale_of};
use similarity::Similarity;

/// A = QTQᵀ, where Q is orthogonal and T is quasi-triangular: upper triangular but for a 2 × 2 block
/// on its diagonal for each pair of complex eigenvalues.
#[derive(Clone, Debug)]
pub struct Schur {
    /// The quasi-triangular factor.
    pub t: Mat<f64>,
    /// The orthogonal factor.
    pub q: Mat<f64>,
    /// The rows of T that come from each of A's [`irreducible_blocks`]. Q mixes no two of them, so
    /// each has rounding errors in proportion to its own size.
    pub groups: Vec<Range<usize>>,
}

impl Schur {
    /// Decomposes a square matrix by the multishift QR algorithm with aggressive early deflation
    /// (Braman, Byers and Mathias, 2002). It costs O(n³), or less if A is reducible.
    pub fn new(matrix: MatRef<'_, f64>) -> Result<Self> {
        check_square(matrix.shape())?;
        check_finite(matrix)?;
        let n = matrix.nrows();
        let blocks = irreducible_blocks(matrix);
        let order = blocks.concat();
        let mut t = Mat::from_fn(n, n, |i, j| matrix[(order[i], order[j])]);
        let (mut q, mut groups) = (Mat::zeros(n, n), Vec::<Range<usize>>::new());
        for block in &blocks {
            let start = groups.last().map_or(0, |last| last.end);
            let group = start..start + block.len();
            let (form, scale) = triangularize(t.get(group.clone(), group.clone()), true)?;
            similarity::transform_border(t.as_mut(), group.clone(), form.q.view());
            t.get_mut(group.clone(), group.clone()).copy_from(form.t.view() / scale);
            for (j, vector) in group.clone().zip(form.q.view().col_iter()) {
                block.iter().zip(vector.iter()).for_each(|(&i, &value)| q[(i, j)] = value);
            }
            groups.push(group);
        }
        Ok(Self { t, q, groups })
    }
}

/// The eigenvalues of a square matrix, for less than its [`Schur`] form costs. The two of a complex
/// pair are neighbours.
pub fn eigenvalues(matrix: MatRef<'_, f64>) -> Result<Vec<c64>> {
    check_square(matrix.shape())?;
    check_finite(matrix)?;
    let mut values = Vec::new();
    for block in irreducible_blocks(matrix) {
        let part = Mat::from_fn(block.len(), block.len(), |i, j| matrix[(block[i], block[j])]);
        let (form, scale) = triangularize(part.as_ref(), false)?;
        values.extend(triangular_eigenvalues(form.t.view()).into_iter().map(|x| x / scale));
    }
    Ok(values)
}

/// The Schur form of a multiple of `matrix` whose entries are near 1, and the multiplier. Without
/// `vectors`, only the diagonal blocks mean anything.
fn triangularize(matrix: MatRef<'_, f64>, vectors: bool) -> Result<(Similarity, f64)> {
    let scale = unit_scale_of(matrix)?.unwrap_or(1.0);
    let mut form = Similarity::hessenberg(matrix * scale, vectors);
    form.iterate()?;
    Ok((form, scale))
}
