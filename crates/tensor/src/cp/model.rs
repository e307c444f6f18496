use rankwise_core::{Error, Part, Parts, Persist, Result, check_memory};
use rankwise_linalg::{Mat, scale_columns};
use rayon::prelude::*;

use super::factors::{normalize, orient};
use super::tiles::Tiles;
use crate::Dense;
use crate::shape::{check_factors, check_shape, size};
use crate::sparse::Compact;
use crate::stored::{add_factors, read_factors};
use rankwise_linalg::stored::{read_count, read_vector, vector_part};

/// A component with at most this part of the data's norm is rounding error.
const ROUNDING: f64 = 1e-13;

/// A sum of k outer products: entry (i, j, …) is Σᵣ `weights`\[r\] · A\[i, r\] · B\[j, r\] ⋯.
///
/// The weights are not negative, and fall. Each column has unit length, or is zero with a weight of zero. In every
/// mode but the first, a column's positive entries have at least the sum of squares of its negative ones.
#[derive(Clone, Debug)]
pub struct CpModel {
    weights: Vec<f64>,
    factors: Vec<Mat<f64>>,
    relative_error: f64,
    nonnegative: bool,
    /// The number of components that grow while they cancel.
    diverging: usize,
}

impl CpModel {
    /// The kind under which it is stored.
    pub const KIND: &str = "cp";

    /// The model that these factors make, whatever the lengths of their columns. Its error is 0.
    pub fn new(factors: Vec<Mat<f64>>) -> Result<Self> {
        let shape = Vec::from_iter(factors.iter().map(Mat::nrows));
        check_shape(&shape)?;
        check_factors(&factors, &shape)?;
        Self::from_fit(factors, 1.0, 0.0, false)
    }

    /// The model of data that was multiplied by `unit` to be fitted.
    pub(crate) fn from_fit(
        mut factors: Vec<Mat<f64>>,
        unit: f64,
        relative_error: f64,
        nonnegative: bool,
    ) -> Result<Self> {
        orient(&mut factors);
        let sizes = normalize(&mut factors);
        let mut order = Vec::from_iter(0..sizes.len());
        order.sort_by(|&a, &b| sizes[b].total_cmp(&sizes[a]));
        let weights = Vec::from_iter(order.iter().map(|&r| sizes[r] / unit));
        if !weights.iter().all(|weight| weight.is_finite()) {
            return Err(Error::Data(
                "the weights are not finite 64-bit numbers; rescale the data".into(),
            ));
        }
        let entry = |factor: &Mat<f64>, i, r: usize| {
            if weights[r] > 0.0 { factor[(i, order[r])] } else { 0.0 }
        };
        let sorted = |factor: Mat<f64>| {
            Mat::from_fn(factor.nrows(), order.len(), |i, r| entry(&factor, i, r))
        };
        Ok(Self {
            factors: factors.into_iter().map(sorted).collect(),
            weights,
            relative_error,
            nonnegative,
            diverging: 0,
        })
    }

    /// Zeroes the components that are rounding error in data that had this sum of `squares` when multiplied by `unit`.
    pub(crate) fn without_rounding(mut self, squares: f64, unit: f64) -> Self {
        let floor = ROUNDING * squares.sqrt() / unit;
        let kept = self.weights.partition_point(|&weight| weight > floor);
        self.weights[kept..].fill(0.0);
        self.factors.iter_mut().for_each(|factor| factor.get_mut(.., kept..).fill(0.0));
        self
    }

    pub(super) fn factors_mut(&mut self) -> &mut [Mat<f64>] {
        &mut self.factors
    }

    /// The same model, for the compact form of the tensor that it was fitted to.
    pub(crate) fn compacted(&self, data: &Compact<'_>) -> Self {
        let weights = self.weights.iter().map(|weight| weight * data.unit).collect();
        Self { weights, factors: data.kept_rows(&self.factors), ..*self }
    }

    /// Records that so many components grow while they cancel.
    pub(super) fn with_diverging(self, diverging: usize) -> Self {
        Self { diverging, ..self }
    }

    /// Whether the fit ended with [`Status::Degenerate`](rankwise_core::Status::Degenerate).
    pub fn is_degenerate(&self) -> bool {
        self.diverging > 0
    }

    /// Why the model is not to be relied on, if it is degenerate or fits nothing. The fit's report says so too.
    pub fn warning(&self) -> Option<String> {
        if self.is_degenerate() {
            return Some(format!(
                "{} components grow while they cancel one another, so they mean nothing, and no best fit of this rank \
                 may exist; try another k, or nonnegative factors",
                self.diverging
            ));
        }
        let advice =
            if self.nonnegative { "; nonnegative factors cannot fit negative data" } else { "" };
        (self.relative_error > 1.0 - ROUNDING).then(|| {
            format!("nothing was fitted: the model is no nearer to the data than zero is{advice}")
        })
    }

    /// The size of each component, largest first.
    pub fn weights(&self) -> &[f64] {
        &self.weights
    }

    /// For each mode, a matrix of its length × k.
    pub fn factors(&self) -> &[Mat<f64>] {
        &self.factors
    }

    /// The shape of the tensor that it stands for.
    pub fn shape(&self) -> Vec<usize> {
        self.factors.iter().map(Mat::nrows).collect()
    }

    /// `‖data − model‖ / ‖data‖` over the observed entries; 0 for a tensor of zeros.
    pub fn relative_error(&self) -> f64 {
        self.relative_error
    }

    /// Whether the factors were held nonnegative.
    pub fn is_nonnegative(&self) -> bool {
        self.nonnegative
    }

    /// The factors with the weights in the first.
    pub fn weighted_factors(&self) -> Vec<Mat<f64>> {
        let mut factors = self.factors.clone();
        scale_columns(&mut factors[0], self.weights.iter().copied());
        factors
    }

    /// The tensor that it stands for, missing values included.
    pub fn to_dense(&self) -> Result<Dense<'static>> {
        let (shape, factors) = (self.shape(), self.weighted_factors());
        check_memory("the tensor", size(&shape), 1)?;
        let mut tensor = Dense::new(&shape, vec![0.0; size(&shape)])?;
        let tiles = Tiles::new(&factors);
        let runs = tensor.values_mut().par_chunks_mut(tiles.length()).enumerate();
        runs.for_each(|(tile, run)| tiles.fill(tile, run));
        Ok(tensor)
    }
}

impl Persist for CpModel {
    fn to_parts(&self) -> Parts {
        let mut parts = Parts::new(Self::KIND);
        parts.insert("weights", vector_part(&self.weights));
        parts.insert("relative_error", Part::Number(self.relative_error));
        parts.insert("nonnegative", Part::Number(self.nonnegative.into()));
        if self.is_degenerate() {
            parts.insert("diverging", Part::Number(self.diverging as f64));
        }
        add_factors(&mut parts, &self.factors);
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let weights = read_vector(parts, "weights", None)?;
        Ok(Self {
            factors: read_factors(parts, Some(weights.len()))?,
            weights,
            relative_error: parts.number("relative_error")?,
            nonnegative: read_count(parts, "nonnegative")? > 0,
            diverging: if parts.contains("diverging") {
                read_count(parts, "diverging")?
            } else {
                0
            },
        })
    }
}
