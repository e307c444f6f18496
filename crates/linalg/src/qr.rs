//! The Householder QR decomposition. faer's drops what is left of a column once that is below 16nε of
//! its length, which for 100,000 rows is the tenth digit; this one drops nothing.

use faer::{Accum, Mat, MatMut, MatRef};

use crate::householder::{PANEL, Reflectors, reflect, reflector};
use crate::{multiply, product};

/// A = QR for an n × d matrix of any rank, where Q has min(n, d) orthonormal columns.
#[derive(Clone, Debug)]
pub struct Qr {
    rows: usize,
    blocks: Vec<Reflectors>,
    r: Mat<f64>,
}

impl Qr {
    /// Decomposes a matrix. It costs O(nd · min(n, d)).
    pub fn new(matrix: MatRef<'_, f64>) -> Self {
        let (rows, count) = (matrix.nrows(), matrix.nrows().min(matrix.ncols()));
        let (mut work, mut blocks) = (matrix.to_owned(), Vec::new());
        for start in (0..count).step_by(PANEL) {
            let width = PANEL.min(count - start);
            let (panel, rest) = work.get_mut(start.., start..).split_at_col_mut(width);
            let mut block = Reflectors::zeros(rows - start, width);
            triangularize(panel, block.v.as_mut(), block.t.as_mut());
            reflect(rest, block.v.as_ref(), block.t.transpose());
            blocks.push(block);
        }
        let mut r = Mat::zeros(count, matrix.ncols());
        r.copy_from_triangular_upper(work.subrows(0, count));
        Self { rows, blocks, r }
    }

    /// The upper triangular factor, min(n, d) × d.
    pub fn r(&self) -> MatRef<'_, f64> {
        self.r.as_ref()
    }

    /// The factor with orthonormal columns, n × min(n, d).
    pub fn thin_q(&self) -> Mat<f64> {
        Reflectors::form(&self.blocks, self.rows, self.r.nrows())
    }

    /// That factor, completed to an n × n orthogonal matrix.
    pub fn full_q(&self) -> Mat<f64> {
        Reflectors::form(&self.blocks, self.rows, self.rows)
    }
}

/// Reduces a tall panel by halves (Elmroth and Gustavson), writing its reflectors to `v` and `t`.
fn triangularize(mut panel: MatMut<'_, f64>, mut v: MatMut<'_, f64>, mut t: MatMut<'_, f64>) {
    let half = panel.ncols() / 2;
    if half == 0 {
        v.copy_from(&panel);
        (t[(0, 0)], panel[(0, 0)]) = reflector(v.col_mut(0));
        return;
    }
    let ((left, mut right), (mut v1, v2)) =
        (panel.split_at_col_mut(half), v.split_at_col_mut(half));
    let (mut t1, between, _, mut t2) = t.split_at_mut(half, half);
    triangularize(left, v1.as_mut(), t1.as_mut());
    reflect(right.as_mut(), v1.as_ref(), t1.as_ref().transpose());
    let mut v2 = v2.get_mut(half.., ..);
    triangularize(right.get_mut(half.., ..), v2.as_mut(), t2.as_mut());
    let overlap = product(v1.as_ref().get(half.., ..).transpose(), v2.as_ref());
    let weighted = product(t1.as_ref(), overlap.as_ref());
    multiply(between, Accum::Replace, weighted.as_ref(), t2.as_ref(), -1.0);
}
