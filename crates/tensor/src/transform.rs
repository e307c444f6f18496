//! The scores of new slices along the first mode.

use rankwise_core::{Error, Result, check_memory};
use rankwise_linalg::{
    Mat, MatRef, gram, nonnegative_least_squares, product, pseudo_inverse, scale_columns,
    symmetric_eigen,
};
use rayon::prelude::*;

use crate::mttkrp::khatri_rao_rows;
use crate::survey::Surveyed;
use crate::{CpModel, Dense, Tensor, TuckerModel};

/// The entries of a slice with gaps that are taken at a time.
const RUN: usize = 1024;

impl CpModel {
    /// The scores of the training slices along the first mode: its factor times the weights.
    pub fn scores(&self) -> Mat<f64> {
        self.weighted_factors().swap_remove(0)
    }

    /// The scores that best fit the observed entries of each slice along the first mode, which may have any length.
    /// They are nonnegative if the model is. See also [`undetermined_slices`](Self::undetermined_slices).
    pub fn transform<'t>(&self, tensor: impl Into<Tensor<'t>>) -> Result<Mat<f64>> {
        let (tensor, k) = (tensor.into(), self.weights().len());
        check_slices(tensor.shape(), &self.shape(), k)?;
        let mut factors = self.factors().to_vec();
        factors[0] = Mat::zeros(tensor.shape()[0], k);
        if let Tensor::Dense(dense) = tensor
            && Surveyed::new(dense)?.missing > 0
        {
            return self.transform_gappy(dense);
        }
        let grams = Vec::from_iter(factors[1..].iter().map(|factor| gram(factor.as_ref())));
        let hessian = Mat::from_fn(k, k, |a, b| grams.iter().map(|gram| gram[(a, b)]).product());
        self.solve(hessian.as_ref(), tensor.mttkrp(&factors, 0)?.as_ref())
    }

    /// The slices along the first mode, from 0, whose gaps leave fewer entries than the model has components with
    /// weight. Many scores fit such a slice equally well; one with no entry gets zeros.
    pub fn undetermined_slices<'t>(&self, tensor: impl Into<Tensor<'t>>) -> Vec<usize> {
        let Tensor::Dense(dense) = tensor.into() else { return Vec::new() };
        let width = dense.around(0).2;
        let needed = self.weights().partition_point(|&weight| weight > 0.0).clamp(1, width);
        let slices = dense.values().chunks(width).enumerate();
        slices
            .filter(|(_, slice)| slice.iter().filter(|x| !x.is_nan()).nth(needed - 1).is_none())
            .map(|(index, _)| index)
            .collect()
    }

    fn transform_gappy(&self, tensor: &Dense<'_>) -> Result<Mat<f64>> {
        let ((_, slices, width), k) = (tensor.around(0), self.weights().len());
        let rows = tensor.values().par_chunks(width).map(|slice| {
            let (mut hessian, mut products) = (Mat::zeros(k, k), Mat::zeros(1, k));
            for (run, start) in slice.chunks(RUN).zip((0..).step_by(RUN)) {
                let mut terms = khatri_rao_rows(&self.factors()[1..], start..start + run.len(), k);
                (0..run.len())
                    .filter(|&i| run[i].is_nan())
                    .for_each(|i| terms.row_mut(i).fill(0.0));
                let observed =
                    Mat::from_fn(1, run.len(), |_, i| if run[i].is_nan() { 0.0 } else { run[i] });
                hessian += gram(terms.as_ref());
                products += product(observed.as_ref(), terms.as_ref());
            }
            self.solve(hessian.as_ref(), products.as_ref())
        });
        let rows = rows.collect::<Result<Vec<_>>>()?;
        Ok(Mat::from_fn(slices, k, |i, r| rows[i][(0, r)]))
    }

    /// The least-squares scores, from their normal equations `scores · hessian = products`.
    fn solve(&self, hessian: MatRef<'_, f64>, products: MatRef<'_, f64>) -> Result<Mat<f64>> {
        if !self.is_nonnegative() {
            return Ok(product(products, pseudo_inverse(hessian)?.as_ref()));
        }
        let pairs = symmetric_eigen(hessian)?;
        let mut root = pairs.vectors;
        let floor = 1e-14 * pairs.values[0];
        scale_columns(
            &mut root,
            pairs.values.iter().map(|&value| if value > floor { value.sqrt() } else { 0.0 }),
        );
        let targets = product(pseudo_inverse(root.as_ref())?.as_ref(), products.transpose());
        Ok(nonnegative_least_squares(root.transpose(), targets.as_ref())?.transpose().to_owned())
    }
}

impl TuckerModel {
    /// The scores of the training slices along the first mode: its factor.
    pub fn scores(&self) -> Mat<f64> {
        self.factors()[0].clone()
    }

    /// The scores that best fit each slice along the first mode, which may have any length.
    pub fn transform<'t>(&self, tensor: impl Into<Tensor<'t>>) -> Result<Mat<f64>> {
        let (tensor, core) = (tensor.into(), self.core().split(1));
        check_slices(tensor.shape(), &self.shape(), core.nrows())?;
        let slices = tensor.shape()[0];
        let mut matrices = Vec::from_iter(self.factors().iter().map(Mat::as_ref));
        let inverse = pseudo_inverse(core)?;
        if let Tensor::Dense(dense) = tensor {
            Surveyed::complete(dense, "Tucker")?;
            let project =
                |rest: Dense<'_>, mode: usize| -> Dense<'_> { rest.project(mode, matrices[mode]) };
            let projected = (1..matrices.len()).rev().fold(dense.view(), project);
            return Ok(product(projected.split(1), inverse.as_ref()));
        }
        // Column c of the projected slices is the MTTKRP with the c-th choice of a column from each factor.
        matrices.remove(0);
        let mut scores = Mat::zeros(slices, core.nrows());
        for start in (0..core.ncols()).step_by(16) {
            let width = 16.min(core.ncols() - start);
            let choices = Vec::from_iter(
                (start..start + width)
                    .map(|c| crate::shape::index_of(c, &self.core().shape()[1..])),
            );
            let chosen = matrices.iter().enumerate().map(|(m, factor)| {
                Mat::from_fn(factor.nrows(), width, |i, c| factor[(i, choices[c][m])])
            });
            let factors = Vec::from_iter([Mat::zeros(slices, width)].into_iter().chain(chosen));
            scores += product(tensor.mttkrp(&factors, 0)?.as_ref(), inverse.subrows(start, width));
        }
        Ok(scores)
    }
}

fn check_slices(given: &[usize], fitted: &[usize], scores: usize) -> Result<()> {
    if given[1..] != fitted[1..] {
        let (given, fitted) = (&given[1..], &fitted[1..]);
        return Err(Error::Data(format!(
            "the slices have the shape {given:?}, but the model's have {fitted:?}"
        )));
    }
    check_memory("the scores", given[0], 3 * scores)
}
