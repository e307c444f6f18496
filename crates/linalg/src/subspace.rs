//! Bases of column spaces, and the angles between them.

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::householder::apply_block_householder_sequence_on_the_left_in_place_with_conj as reflect;
use faer::linalg::qr::no_pivoting::factor::{qr_in_place, recommended_block_size};
use faer::linalg::temp_mat_scratch;
use faer::{Conj, Mat, MatRef, Par};
use rankwise_core::{Error, Result};

use crate::dense::project_out;
use crate::rank::significant_triplets;
use crate::scale::scaled;
use crate::{product, singular_values, unit_scale};

/// The thin factor Q of a Householder QR: min(n, d) orthonormal columns whose span holds the columns of
/// the n × d `matrix`, whatever its rank.
pub fn orthonormal_basis(matrix: MatRef<'_, f64>) -> Mat<f64> {
    let (rows, columns) = matrix.shape();
    let count = rows.min(columns);
    let mut basis = Mat::identity(rows, count);
    if count > 0 {
        let mut reflectors = scaled(matrix, unit_scale(matrix.norm_max()));
        let block = recommended_block_size::<f64>(rows, columns);
        let mut factors = Mat::zeros(block, count);
        let mut scratch = MemBuffer::new(temp_mat_scratch::<f64>(block, columns));
        let stack = MemStack::new(&mut scratch);
        qr_in_place(reflectors.as_mut(), factors.as_mut(), Par::Seq, stack, Default::default());
        let reflectors = reflectors.subcols(0, count);
        reflect(reflectors, factors.as_ref(), Conj::No, basis.as_mut(), Par::Seq, stack);
    }
    basis
}

/// The principal angles between the column spaces of two matrices, in radians, smallest first. There
/// are as many as the lower of the two numerical ranks.
///
/// Small angles come from their sines, so an angle of 1e-12 is told from zero.
pub fn principal_angles(a: MatRef<'_, f64>, b: MatRef<'_, f64>) -> Result<Vec<f64>> {
    if a.nrows() != b.nrows() {
        let (ours, theirs) = (a.nrows(), b.nrows());
        return Err(Error::Data(format!("one matrix has {ours} rows, the other {theirs}")));
    }
    let (mut larger, mut smaller) = (significant_triplets(a)?.u, significant_triplets(b)?.u);
    if larger.ncols() < smaller.ncols() {
        std::mem::swap(&mut larger, &mut smaller);
    }
    let cosines = singular_values(product(larger.transpose(), smaller.as_ref()).as_ref())?;
    project_out(smaller.as_mut(), larger.as_ref());
    let sines = singular_values(smaller.as_ref())?;
    Ok(sines.iter().rev().zip(cosines).map(|(sine, cosine)| sine.atan2(cosine)).collect())
}
