//! The SVD of a matrix whose small singular values matter.

mod bidiagonal;
mod pivoted;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::svd::bidiag::{bidiag_in_place, bidiag_in_place_scratch};
use faer::{Mat, MatRef, Par};
use rankwise_core::Result;

use crate::Svd;
use crate::householder::Reflectors;
use crate::scale::unit_scale_of;
use bidiagonal::Bidiagonal;
use pivoted::pivoted_qr;

/// The number of reflectors in a block. Few vectors are usually wanted, which wide blocks would not repay.
const BLOCK: usize = 16;

/// The singular values of a dense matrix down to about 10⁻¹⁸ of the largest, and their vectors on demand.
///
/// Where the small values come from small rows and columns, each has nearly all its digits, whereas
/// [`svd`](crate::svd) has errors that are small only beside the largest. For r values of an n × d
/// matrix it costs O(ndr).
#[derive(Clone, Debug)]
pub struct GradedSvd {
    values: Vec<f64>,
    core: Bidiagonal,
    left: Side,
    right: Side,
}

/// The way from the vectors of the bidiagonal core to those of the matrix.
#[derive(Clone, Debug)]
struct Side {
    /// Products of reflectors, each with its height, in the order in which they apply.
    stages: Vec<(Vec<Reflectors>, usize)>,
    /// The row or column of the matrix for each entry.
    order: Vec<usize>,
}

impl GradedSvd {
    /// Reduces the matrix to R by pivoted QR, Rᵀ to bidiagonal form, and that to diagonal form.
    pub fn new(matrix: MatRef<'_, f64>) -> Result<Self> {
        let (rows, columns) = matrix.shape();
        let scale = unit_scale_of(matrix)?.unwrap_or(1.0);
        // With its rows in falling order, pivoted QR errs little in each row (Cox and Higham, 1998).
        let mut sizes = vec![0.0f64; rows];
        for column in matrix.col_iter() {
            sizes.iter_mut().zip(column.iter()).for_each(|(size, x)| *size = size.max(x.abs()));
        }
        let mut row_order = Vec::from_iter(0..rows);
        row_order.sort_by(|&i, &j| sizes[j].total_cmp(&sizes[i]));
        let mut work = Mat::from_fn(rows, columns, |i, j| matrix[(row_order[i], j)] * scale);
        let (q, column_order, rank) = pivoted_qr(work.as_mut());
        let (core, [u, v]) = bidiagonalize(work.subrows(0, rank).transpose().to_owned())?;
        Ok(Self {
            values: core.values().map(|value| value / scale).collect(),
            core,
            left: Side { stages: vec![(v, rank), (q, rows)], order: row_order },
            right: Side { stages: vec![(u, columns)], order: column_order },
        })
    }

    /// The values, falling.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The first `count` triplets, or all of them if there are fewer.
    pub fn leading(&self, count: usize) -> Svd {
        let s = self.values[..count.min(self.values.len())].to_vec();
        let [x, y] = self.core.vectors(s.len());
        Svd { u: self.left.restore(y), s, v: self.right.restore(x) }.with_fixed_signs()
    }
}

impl Side {
    fn restore(&self, mut vectors: Mat<f64>) -> Mat<f64> {
        for (blocks, height) in &self.stages {
            vectors.resize_with(*height, vectors.ncols(), |_, _| 0.0);
            Reflectors::apply(blocks, vectors.as_mut());
        }
        let mut places = Vec::from_iter(0..self.order.len());
        places.sort_unstable_by_key(|&place| self.order[place]);
        Mat::from_fn(places.len(), vectors.ncols(), |i, j| vectors[(places[i], j)])
    }
}

/// The decomposed B, and U and V, for which a `tall` matrix is UBVᵀ.
fn bidiagonalize(mut tall: Mat<f64>) -> Result<(Bidiagonal, [Vec<Reflectors>; 2])> {
    let (rows, n) = tall.shape();
    if n == 0 {
        return Ok((Bidiagonal::new(Vec::new(), Vec::new())?, Default::default()));
    }
    let (mut u, mut v) = (Mat::zeros(BLOCK, n), Mat::zeros(BLOCK, n - 1));
    let scratch = bidiag_in_place_scratch::<f64>(rows, n, Par::Seq, Default::default());
    let mut scratch = MemBuffer::new(scratch);
    let stack = MemStack::new(&mut scratch);
    bidiag_in_place(tall.as_mut(), u.as_mut(), v.as_mut(), Par::Seq, stack, Default::default());
    let band = |offset| (offset..n).map(|j| tall[(j - offset, j)]).collect();
    let u = Reflectors::unpack(tall.as_ref(), u.as_ref());
    let v = Reflectors::unpack(tall.get(..n - 1, 1..).transpose(), v.as_ref());
    Ok((Bidiagonal::new(band(0), band(1))?, [u, v]))
}
