use faer::diag::Diag;
use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::svd::{ComputeSvdVectors, SvdParams, svd_scratch};
use faer::{Auto, Mat, MatRef, Par};
use rankwise_core::{Error, Result};

use crate::scale::{scaled, unit_scale_of};
use crate::signs::fix_signs;

/// Singular triplets: A ≈ `u` · diag(`s`) · `v`ᵀ.
///
/// In each column of `v`, the entry of largest magnitude is positive; of tied entries, the first.
#[derive(Clone, Debug)]
pub struct Svd {
    /// The left singular vectors, one orthonormal column per value.
    pub u: Mat<f64>,
    /// The singular values, in falling order.
    pub s: Vec<f64>,
    /// The right singular vectors, one orthonormal column per value.
    pub v: Mat<f64>,
}

impl Svd {
    /// Keeps the first `count` triplets.
    pub fn truncate(&mut self, count: usize) {
        self.s.truncate(count);
        self.u.truncate(self.u.nrows(), self.s.len());
        self.v.truncate(self.v.nrows(), self.s.len());
    }

    pub(crate) fn with_fixed_signs(mut self) -> Self {
        fix_signs(self.v.as_mut(), Some(self.u.as_mut()));
        self
    }
}

/// All min(n, d) singular triplets of a dense n × d matrix. It costs O(nd · min(n, d)).
pub fn svd(matrix: MatRef<'_, f64>) -> Result<Svd> {
    let (rows, columns) = matrix.shape();
    let count = rows.min(columns);
    let (mut u, mut v) = (Mat::identity(rows, count), Mat::identity(columns, count));
    let s = decompose(matrix, Some([&mut u, &mut v]))?;
    Ok(Svd { u, s, v }.with_fixed_signs())
}

/// The singular values of a dense matrix, in falling order.
pub fn singular_values(matrix: MatRef<'_, f64>) -> Result<Vec<f64>> {
    decompose(matrix, None)
}

fn decompose(matrix: MatRef<'_, f64>, vectors: Option<[&mut Mat<f64>; 2]>) -> Result<Vec<f64>> {
    let (rows, columns) = matrix.shape();
    let mut values = Diag::zeros(rows.min(columns));
    let Some(scale) = unit_scale_of(matrix)? else { return Ok(vec![0.0; rows.min(columns)]) };
    let wanted = if vectors.is_some() { ComputeSvdVectors::Thin } else { ComputeSvdVectors::No };
    let (mut u, mut v) = vectors.map(|[u, v]| (u, v)).unzip();
    let matrix = scaled(matrix, scale);
    let mut attempt = |params: SvdParams| {
        let scratch = svd_scratch::<f64>(rows, columns, wanted, wanted, Par::Seq, params.into());
        let outcome = faer::linalg::svd::svd(
            matrix.as_ref(),
            values.as_mut(),
            u.as_mut().map(|u| Mat::as_mut(u)),
            v.as_mut().map(|v| Mat::as_mut(v)),
            Par::Seq,
            MemStack::new(&mut MemBuffer::new(scratch)),
            params.into(),
        );
        outcome.is_ok() && [&u, &v].into_iter().flatten().all(|vectors| vectors.is_all_finite())
    };
    // Divide and conquer can report success with NaN in the vectors of a singular matrix. The slower
    // QR iteration then takes over.
    let usual = <SvdParams as Auto<f64>>::auto();
    if !attempt(usual) && !attempt(SvdParams { recursion_threshold: usize::MAX, ..usual }) {
        return Err(Error::Numerical("the singular values did not converge".into()));
    }
    Ok(values.column_vector().iter().map(|value| value / scale).collect())
}
