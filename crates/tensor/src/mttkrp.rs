//! The matricised tensor times Khatri-Rao product (MTTKRP) of a dense tensor.
//!
//! The modes are cut into two groups. One matrix product contracts a whole group, and what it leaves is
//! small and serves every mode of the other. A sweep thus reads the tensor twice, whatever its order.

use std::cell::Cell;
use std::ops::Range;

use rankwise_core::Result;
use rankwise_linalg::{Accum, Mat, MatMut, MatRef, multiply_serial, product};

use rayon::prelude::*;

use crate::Dense;
use crate::shape::{check_factors, check_mode, size};

/// The most rows of a Khatri-Rao product that are formed at once.
const TILE: usize = 4096;

/// The fewest numbers that are worth a task.
const TASK: usize = 1 << 17;

/// Is given a mode's MTTKRP, and may change that mode's factor.
pub(crate) type Update<'a> = &'a mut dyn FnMut(usize, &Mat<f64>, &mut [Mat<f64>]);

impl Dense<'_> {
    /// The unfolding along `mode` times the Khatri-Rao product of the other modes' `factors`. That product is
    /// formed only a tile at a time. The factor of `mode` itself is not read.
    pub fn mttkrp(&self, factors: &[Mat<f64>], mode: usize) -> Result<Mat<f64>> {
        check_mode(mode, self.shape())?;
        check_factors(factors, self.shape())?;
        let [first, last] = self.groups();
        let group = if first.contains(&mode) { first } else { last };
        Ok(finish(
            &self.contract_others(factors, &group),
            &factors[group.clone()],
            mode - group.start,
        ))
    }

    /// Gives `update` the MTTKRP of each mode in turn, with the factors as it has left them.
    pub(crate) fn sweep(&self, factors: &mut [Mat<f64>], update: Update<'_>) {
        self.sweep_until(factors, update, &Cell::new(false));
    }

    /// The same, with no further pass over the tensor once `update` has set `at_rest`.
    pub(crate) fn sweep_until(
        &self,
        factors: &mut [Mat<f64>],
        update: Update<'_>,
        at_rest: &Cell<bool>,
    ) {
        for group in self.groups().into_iter().filter(|group| !group.is_empty() && !at_rest.get()) {
            let partial = self.contract_others(factors, &group);
            for mode in group.clone() {
                update(
                    mode,
                    &finish(&partial, &factors[group.clone()], mode - group.start),
                    factors,
                );
            }
        }
    }

    /// The two runs of modes whose sizes are most alike.
    pub(crate) fn groups(&self) -> [Range<usize>; 2] {
        let shape = self.shape();
        let cut = (1..shape.len()).min_by_key(|&cut| size(&shape[..cut]) + size(&shape[cut..]));
        [0..cut.unwrap_or(1), cut.unwrap_or(1)..shape.len()]
    }

    /// A row for each entry of the modes of `group`, and a column for each component.
    fn contract_others(&self, factors: &[Mat<f64>], group: &Range<usize>) -> Mat<f64> {
        let k = factors[0].ncols();
        match group.start {
            0 => contract(self.split(group.end), &factors[group.end..], 0, k),
            cut => contract(self.split(cut).transpose(), &factors[..cut], 0, k),
        }
    }
}

/// `matrix` times the rows of the Khatri-Rao product of `factors` that begin at `first`.
fn contract(matrix: MatRef<'_, f64>, factors: &[Mat<f64>], first: usize, k: usize) -> Mat<f64> {
    let inner = matrix.ncols();
    if inner > TILE && factors.len() > 1 {
        let (left, right) = matrix.split_at_col(inner / 2);
        let (mut sum, rest) = rayon::join(
            || contract(left, factors, first, k),
            || contract(right, factors, first + inner / 2, k),
        );
        sum += rest;
        return sum;
    }
    match factors {
        [factor] => product(matrix, factor.as_ref()),
        _ => product(matrix, khatri_rao_rows(factors, first..first + inner, k).as_ref()),
    }
}

/// Some rows of the Khatri-Rao product of `factors`, which have `k` columns. That of none is a row of ones.
pub(crate) fn khatri_rao_rows(factors: &[Mat<f64>], rows: Range<usize>, k: usize) -> Mat<f64> {
    let Some((last, others)) = factors.split_last() else { return Mat::ones(rows.len(), k) };
    let length = last.nrows();
    let outer = khatri_rao_rows(others, rows.start / length..rows.end.div_ceil(length), k);
    let mut out = Mat::zeros(rows.len(), k);
    for r in 0..k {
        let (mut rest, mut skip) = (out.col_as_slice_mut(r), rows.start % length);
        for weight in outer.col_as_slice(r) {
            let run;
            (run, rest) = rest.split_at_mut(rest.len().min(length - skip));
            run.iter_mut()
                .zip(&last.col_as_slice(r)[skip..])
                .for_each(|(slot, x)| *slot = weight * x);
            skip = 0;
        }
    }
    out
}

/// Contracts each column of `partial`, a tensor over the modes of `factors`, along all but `mode`.
fn finish(partial: &Mat<f64>, factors: &[Mat<f64>], mode: usize) -> Mat<f64> {
    let (length, k) = (factors[mode].nrows(), partial.ncols());
    let [before, after] = [&factors[..mode], &factors[mode + 1..]]
        .map(|factors| khatri_rao_rows(factors, 0..factors.iter().map(Mat::nrows).product(), k));
    let mut out = Mat::zeros(length, k);
    let room = || vec![0.0; before.nrows() * length];
    let columns = out.par_col_chunks_mut(1).enumerate().with_min_len(TASK / partial.nrows() + 1);
    columns.for_each_init(room, |between, (r, out)| {
        let column = partial.col_as_slice(r);
        if after.nrows() == 1 {
            between.iter_mut().zip(column).for_each(|(slot, x)| *slot = x * after[(0, r)]);
        } else {
            let fibres = MatRef::from_row_major_slice(column, between.len(), after.nrows());
            let sums = MatMut::from_column_major_slice_mut(between, fibres.nrows(), 1);
            multiply_serial(sums, Accum::Replace, fibres, after.subcols(r, 1), 1.0);
        }
        let out =
            out.col_mut(0).try_as_col_major_mut().expect("a column of a matrix").as_slice_mut();
        for (run, weight) in between.chunks_exact(length).zip(before.col_as_slice(r)) {
            out.iter_mut().zip(run).for_each(|(sum, x)| *sum += weight * x);
        }
    });
    out
}
