//! A matrix under orthogonal changes of basis, and the product of those changes.

use std::ops::Range;

use faer::dyn_stack::{MemBuffer, MemStack};
use faer::linalg::evd::hessenberg::{hessenberg_in_place, hessenberg_in_place_scratch};
use faer::linalg::qr::no_pivoting::factor::recommended_block_size;
use faer::{Mat, MatMut, MatRef, Par};
use pulp::Simd;

use super::blocks::Pair;
use super::padded::{Padded, Reflector};
use crate::householder::Reflectors;
use crate::product;

/// T = QᵀAQ. If Q is not wanted it has no rows.
pub(super) struct Similarity {
    pub t: Padded,
    pub q: Padded,
}

impl Similarity {
    /// The upper Hessenberg form of `a`. Q leaves the first coordinate alone.
    pub fn hessenberg(mut a: Mat<f64>, vectors: bool) -> Self {
        let n = a.nrows();
        if (0..n).all(|j| (j + 2..n).all(|i| a[(i, j)] == 0.0)) {
            return Self::new(a.as_ref(), vectors);
        }
        let width = recommended_block_size::<f64>(n - 1, n - 1);
        let mut factors = Mat::zeros(width, n - 1);
        let scratch = hessenberg_in_place_scratch::<f64>(n, width, Par::Seq, Default::default());
        let mut scratch = MemBuffer::new(scratch);
        let stack = MemStack::new(&mut scratch);
        hessenberg_in_place(a.as_mut(), factors.as_mut(), Par::Seq, stack, Default::default());
        let q = if vectors {
            Reflectors::form(&Reflectors::unpack(a.get(1.., ..), factors.as_ref()), n, n)
        } else {
            Mat::zeros(0, n)
        };
        (0..n - 2).for_each(|j| a.get_mut(j + 2.., j).fill(0.0));
        Self { t: Padded::new(a.as_ref()), q: Padded::new(q.as_ref()) }
    }

    /// T = `a` and Q = I.
    pub fn new(a: MatRef<'_, f64>, vectors: bool) -> Self {
        let mut q = Padded::zeros(if vectors { a.nrows() } else { 0 }, a.nrows());
        (0..q.rows).for_each(|i| q[(i, i)] = 1.0);
        Self { t: Padded::new(a), q }
    }

    pub fn size(&self) -> usize {
        self.t.rows
    }

    /// A diagonal block to work on by itself, so that the rest can be updated by matrix products.
    pub fn window(&self, range: Range<usize>) -> Self {
        Self::new(self.t.view().get(range.clone(), range), true)
    }

    /// Takes back the window that began at row `start`, within the `active` block.
    pub fn absorb(&mut self, start: usize, window: [MatRef<'_, f64>; 2], active: Range<usize>) {
        let ([t, q], n) = (window, self.size());
        let range = start..start + t.nrows();
        self.t.view_mut().get_mut(range.clone(), range.clone()).copy_from(t);
        // Eigenvalues alone depend on nothing outside the active block.
        let reach = if self.q.rows == 0 { active } else { 0..n };
        let inner = range.start - reach.start..range.end - reach.start;
        transform_border(self.t.view_mut().get_mut(reach.clone(), reach), inner, q);
        multiply_in_place(self.q.view_mut().get_mut(.., range), q);
    }

    pub fn views(&self) -> [MatRef<'_, f64>; 2] {
        [self.t.view(), self.q.view()]
    }

    /// Reflects `N` coordinates from `at` on. Their rows of T are left alone before column `at`, and
    /// their columns must be zero below the first `rows`.
    #[inline(always)]
    pub fn reflect<S: Simd, const N: usize>(
        &mut self,
        simd: S,
        (at, rows): (usize, usize),
        reflector: &Reflector<N>,
    ) {
        self.t.reflect_rows(at, reflector);
        self.q.reflect_columns(simd, (at, usize::MAX), reflector);
        self.t.reflect_columns(simd, (at, rows), reflector);
    }

    /// The eigenvalues of the 2 × 2 block at row `at`.
    pub fn pair(&self, at: usize) -> Pair {
        Pair::new(|i, j| self.t[(at + i, at + j)])
    }

    /// Makes the 2 × 2 block at row `at` triangular, if its eigenvalues are real.
    #[inline(always)]
    pub fn split_real_pair<S: Simd>(&mut self, simd: S, at: usize) {
        if let Pair { values, vector: Some(vector) } = self.pair(at)
            && self.t[(at + 1, at)] != 0.0
        {
            self.reflect(simd, (at, at + 2), &Reflector::new(vector));
            (self.t[(at, at)], self.t[(at + 1, at + 1)]) = (values[0].re, values[1].re);
            self.t[(at + 1, at)] = 0.0;
        }
    }
}

/// Applies the change of basis `q` of a diagonal block to what lies above it and to its right.
pub(super) fn transform_border(t: MatMut<'_, f64>, block: Range<usize>, q: MatRef<'_, f64>) {
    let (top, rest) = t.split_at_row_mut(block.start);
    multiply_in_place(top.get_mut(.., block.clone()), q);
    let mut right = rest.get_mut(..block.len(), block.end..);
    if right.ncols() > 0 {
        right.copy_from(product(q.transpose(), right.as_ref()));
    }
}

fn multiply_in_place(mut left: MatMut<'_, f64>, right: MatRef<'_, f64>) {
    if left.nrows() > 0 {
        left.copy_from(product(left.as_ref(), right));
    }
}
