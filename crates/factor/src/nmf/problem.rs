//! Checked data, with what it takes to read it.

use std::ops::Range;

use rankwise_core::{Error, Result, check_memory};
use rankwise_linalg::{Mat, MatRef, Matrix};

use super::Loss;
use super::bands::{TASK_WORK, even_bands, for_bands, sparse_row_bands};
use super::penalty::Size;
use super::real::{Real, zeros};
use crate::Unlisted;
use crate::input::{Accepts, Survey};

pub(super) const ACCEPTS: Accepts = Accepts { method: "NMF", missing: true, negative: false };

/// Which lines of the data are being fitted: rows for `w`, columns for `h`.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Side {
    Rows,
    Columns,
}

pub(super) struct Problem<'a> {
    pub data: Matrix<'a>,
    pub loss: Loss,
    unlisted: Unlisted,
    /// The data is multiplied by this wherever it is read.
    pub unit: f64,
    stored_missing: usize,
}

impl<'a> Problem<'a> {
    pub fn new(data: Matrix<'a>, survey: Survey, loss: Loss, unlisted: Unlisted) -> Self {
        Self { data, loss, unlisted, unit: survey.unit(), stored_missing: survey.missing }
    }

    /// Refuses data from which nothing can be learned, or whose factors cannot be held.
    pub fn check_for_fit(&self, k: usize) -> Result<()> {
        let (n, d) = self.data.shape();
        // The iteration holds several versions of each factor.
        check_memory("the factors and their working copies", n.saturating_add(d), 6 * (k + 16))?;
        if let Matrix::Dense(_) = self.data {
            check_memory("a working copy of the data", n, d)?;
        }
        let stored = self.stored();
        if self.stored_missing == stored && !(self.implicit_zeros() && stored < n.saturating_mul(d))
        {
            return Err(Error::Data("every entry is missing".into()));
        }
        Ok(())
    }

    pub fn stored(&self) -> usize {
        match self.data {
            Matrix::Dense(dense) => dense.nrows() * dense.ncols(),
            Matrix::Sparse(sparse) => sparse.nnz(),
        }
    }

    pub fn lines(&self, side: Side) -> usize {
        <[usize; 2]>::from(self.data.shape())[side as usize]
    }

    /// Whether all lines have one Hessian, the Gram matrix of the other factor.
    pub fn shares_gram(&self) -> bool {
        self.loss == Loss::Frobenius && self.is_complete()
    }

    /// Whether entries that are not stored are observed zeros.
    pub fn implicit_zeros(&self) -> bool {
        matches!(self.data, Matrix::Sparse(_)) && self.unlisted == Unlisted::Zero
    }

    fn is_complete(&self) -> bool {
        self.stored_missing == 0 && (self.implicit_zeros() || matches!(self.data, Matrix::Dense(_)))
    }

    /// The numbers of rows and of columns with fewer than `least` observed entries.
    pub fn short_lines(&self, least: usize) -> [usize; 2] {
        if self.is_complete() {
            return [0, 0];
        }
        let ((n, d), implicit) = (self.data.shape(), self.implicit_zeros());
        let (mut rows, mut columns) = (vec![0; n], vec![0; d]);
        for (i, j, _) in self.data.entries().filter(|(_, _, value)| value.is_nan() == implicit) {
            (rows[i], columns[j]) = (rows[i] + 1, columns[j] + 1);
        }
        [(rows, d), (columns, n)].map(|(counts, length)| {
            counts
                .iter()
                .filter(|&&count| least > if implicit { length - count } else { count })
                .count()
        })
    }

    /// The sums of the observed entries and of their squares.
    pub fn totals(&self) -> Size {
        let add = |(sum, squares): (f64, f64), values: &[f64]| {
            let observed = values.iter().map(|value| (value * self.unit).max(0.0));
            let run = observed.fold((0.0, 0.0), |(sum, squares), x| (sum + x, squares + x * x));
            (sum + run.0, squares + run.1)
        };
        let (sum, squares) = self.data.fold_values(add, |a, b| (a.0 + b.0, a.1 + b.1));
        Size { sum, squares }
    }

    /// Runs of rows that are each worth a task, and small enough to copy.
    pub fn row_bands(&self, k: usize) -> Vec<Range<usize>> {
        let entries = (TASK_WORK / k).min(1 << 15);
        match self.data {
            Matrix::Dense(dense) => {
                even_bands(dense.nrows(), (entries / dense.ncols()).max(8)).collect()
            }
            Matrix::Sparse(data) => sparse_row_bands(data, entries),
        }
    }
}

/// An entry at unit scale. A missing one becomes −0.0, which products take for zero.
#[inline(always)]
pub(super) fn scaled<T: Real>(value: f64, unit: f64) -> T {
    T::of(if value.is_nan() { -0.0 } else { value.abs() * unit })
}

pub(super) fn scaled_transpose<T: Real>(dense: MatRef<'_, f64>, unit: f64) -> Mat<T> {
    let (n, d) = dense.shape();
    let mut copy = zeros(d, n);
    let bands = Vec::from_iter(even_bands(n, TASK_WORK.div_ceil(d)));
    for_bands(copy.as_mut().transpose_mut(), &bands, |band, to| {
        for (to, from) in to.row_iter_mut().zip(dense.get(band, ..).row_iter()) {
            to.iter_mut().zip(from.iter()).for_each(|(to, &from)| *to = scaled(from, unit));
        }
    });
    copy
}
