//! A model applied to rows.

use rankwise_core::{Error, Result, huge_zeros};
use rankwise_linalg::double::Gram;
use rankwise_linalg::{Mat, MatRef, Matrix, Staircase, add_multiple, dot};
use rayon::prelude::*;

use super::data::{check_finite, check_weights, copy_rows};
use super::inference::no_errors;
use super::terms::powers_of;
use super::{Intervals, LinearModel};

/// Products that are worth a task.
const TASK_WORK: usize = 1 << 20;

impl LinearModel {
    /// The fitted value of each response for each row.
    pub fn predict<'x>(&self, x: impl Into<Matrix<'x>>) -> Result<Mat<f64>> {
        self.evaluate(x.into(), &[self.working.as_ref()], self.responses(), |values, out| {
            out.copy_from_slice(values)
        })
    }

    /// For each row, the variance of its fitted value over σ². Times the row's weight, that is its leverage.
    pub fn leverages<'x>(&self, x: impl Into<Matrix<'x>>) -> Result<Vec<f64>> {
        let square = |values: &[f64], out: &mut [f64]| out[0] = dot(values, values);
        Ok(self.evaluate(x.into(), &[self.working_factor()?], 1, square)?.col_as_slice(0).to_vec())
    }

    /// Intervals for the mean response at each row, at a level such as 0.95.
    pub fn confidence_intervals<'x>(
        &self,
        x: impl Into<Matrix<'x>>,
        level: f64,
    ) -> Result<Intervals> {
        self.bands(x.into(), level, |_| f64::INFINITY)
    }

    /// Intervals for a new observation at each row. It has weight 1 unless `weights` are given.
    pub fn prediction_intervals<'x>(
        &self,
        x: impl Into<Matrix<'x>>,
        level: f64,
        weights: Option<&[f64]>,
    ) -> Result<Intervals> {
        let x = x.into();
        weights.map(|weights| check_weights(weights, x.shape().0)).transpose()?;
        self.bands(x, level, |row| weights.map_or(1.0, |weights| weights[row]))
    }

    fn working_factor(&self) -> Result<MatRef<'_, f64>> {
        Ok(self.spread.as_ref().ok_or_else(no_errors)?.factors().working.as_ref())
    }

    fn bands(
        &self,
        x: Matrix<'_>,
        level: f64,
        weights: impl Fn(usize) -> f64,
    ) -> Result<Intervals> {
        let (quantile, sds) = (self.quantile(level)?, self.residual_sds().ok_or_else(no_errors)?);
        let (parts, responses) = ([self.working_factor()?, self.working.as_ref()], sds.len());
        let both = self.evaluate(x, &parts, responses + 1, |values, out| {
            let (spread, centres) = values.split_at(values.len() - responses);
            out[0] = dot(spread, spread);
            out[1..].iter_mut().zip(centres).for_each(|(out, centre)| *out = *centre);
        })?;
        let leverages = both.col_as_slice(0).iter().enumerate();
        let reaches = Vec::from_iter(
            leverages.map(|(row, leverage)| quantile * (leverage + weights(row).recip()).sqrt()),
        );
        Ok(Intervals::around(both.get(.., 1..), |row, k| reaches[row] * sds[k]))
    }

    /// Multiplies the working terms of each row by each of `parts`, and lets `reduce` make `width` numbers of the
    /// results.
    fn evaluate(
        &self,
        x: Matrix<'_>,
        parts: &[MatRef<'_, f64>],
        width: usize,
        reduce: impl Fn(&[f64], &mut [f64]) + Sync,
    ) -> Result<Mat<f64>> {
        let ((rows, columns), expected) = (x.shape(), self.columns());
        if columns != expected {
            return Err(Error::Data(format!(
                "the number of columns is {columns}, but the model was fitted to {expected}"
            )));
        }
        let mut by_term = Mat::zeros(parts.iter().map(MatRef::ncols).sum(), self.working.nrows());
        parts.iter().fold(0, |first, part| {
            by_term.subrows_mut(first, part.ncols()).copy_from(part.transpose());
            first + part.ncols()
        });
        let (design, steps) = (Design::new(self, x), Staircase::new(by_term.as_ref()));
        let least_blocks =
            TASK_WORK.div_ceil(Gram::BLOCK * by_term.nrows().max(1) * by_term.ncols()).min(8);
        let mut out = huge_zeros(rows * width);
        out.par_chunks_mut(Gram::BLOCK * width).enumerate().with_min_len(least_blocks).for_each(
            |(block, out)| {
                let (first, height) = (block * Gram::BLOCK, out.len() / width);
                let products = design.times(first..first + height, &by_term, &steps);
                for (row, out) in out.chunks_mut(width).enumerate() {
                    reduce(products.col_as_slice(row), out);
                }
            },
        );
        if let Some(place) = out.iter().position(|value| !value.is_finite()) {
            check_finite(x)?;
            return Err(Error::Data(format!(
                "row {} is too far from the fitted data: its result overflows",
                place / width + 1
            )));
        }
        Ok(Mat::from_fn(rows, width, |i, k| out[i * width + k]))
    }
}

/// The working terms of new rows.
struct Design<'a> {
    model: &'a LinearModel,
    x: Matrix<'a>,
    starts: Vec<usize>,
    /// The columns whose terms are not zero where the column is.
    moved: Vec<usize>,
}

impl<'a> Design<'a> {
    fn new(model: &'a LinearModel, x: Matrix<'a>) -> Self {
        let moved = (0..model.columns()).filter(|&j| model.axes[j].origin != 0.0).collect();
        Self { model, x, starts: model.terms.starts(), moved }
    }

    /// The product of `by_term`, which has a column for each term, with the terms of some rows.
    fn times(
        &self,
        rows: std::ops::Range<usize>,
        by_term: &Mat<f64>,
        steps: &Staircase<'_>,
    ) -> Mat<f64> {
        let mut products = Mat::zeros(by_term.nrows(), rows.len());
        if let Matrix::Dense(x) = self.x {
            let (count, first) = (by_term.ncols(), self.model.terms.first());
            let mut terms = vec![1.0; count * rows.len()];
            if count == first + x.ncols() {
                copy_rows(x.get(rows.clone(), ..), &mut terms[first..], count);
                for terms in terms.chunks_mut(count) {
                    let placed = terms[first..].iter_mut().zip(&self.model.axes);
                    placed.for_each(|(value, axis)| *value = axis.place(*value));
                }
            } else {
                for (terms, row) in terms.chunks_mut(count).zip(rows.clone()) {
                    self.visit(row, |term, value| terms[term] = value);
                }
            }
            let terms = MatRef::from_column_major_slice(&terms, count, rows.len());
            steps.multiply_serial(products.as_mut(), terms);
        } else {
            for (place, row) in rows.enumerate() {
                let sums = products.col_as_slice_mut(place);
                self.visit(row, |term, value| {
                    add_multiple(sums, value, by_term.col_as_slice(term))
                });
            }
        }
        products
    }

    /// Gives the place and value of every term of a row that may be other than zero.
    fn visit(&self, row: usize, mut take: impl FnMut(usize, f64)) {
        let LinearModel { terms, axes, .. } = self.model;
        if terms.intercept {
            take(0, 1.0);
        }
        let mut take_column = |(column, value): (usize, f64)| {
            let powers = powers_of(axes[column].place(value), terms.degrees[column]);
            (self.starts[column]..).zip(powers).for_each(|(term, power)| take(term, power));
        };
        self.x.row(row).for_each(&mut take_column);
        if let Matrix::Sparse(x) = self.x {
            let absent =
                self.moved.iter().filter(|&&j| x.row(row).0.binary_search(&(j as u32)).is_err());
            absent.for_each(|&column| take_column((column, 0.0)));
        }
    }
}
