use rankwise_core::{Error, Part, Parts, Persist, Result};
use rankwise_linalg::Mat;

use super::Compression;
use crate::Dense;
use crate::stored::{add_factors, read_factors};

/// A core and its factors, fitted by [`Tucker`](super::Tucker). Along each mode, the core's slices come in order
/// of falling size.
#[derive(Clone, Debug)]
pub struct TuckerModel {
    core: Dense<'static>,
    factors: Vec<Mat<f64>>,
    relative_error: f64,
}

impl TuckerModel {
    /// The kind under which it is stored.
    pub const KIND: &str = "tucker";

    /// The model of data that was multiplied by `unit` to be fitted.
    pub(super) fn new(
        Compression { mut core, bases }: Compression,
        unit: f64,
        relative_error: f64,
    ) -> Result<Self> {
        core.values_mut().iter_mut().for_each(|value| *value /= unit);
        if !core.values().iter().all(|value| value.is_finite()) {
            return Err(Error::Data(
                "the core is too large for 64-bit numbers; rescale the data".into(),
            ));
        }
        Ok(Self { core, factors: bases, relative_error })
    }

    /// The core, whose shape is the ranks.
    pub fn core(&self) -> &Dense<'static> {
        &self.core
    }

    /// For each mode, orthonormal columns: its length × its rank.
    pub fn factors(&self) -> &[Mat<f64>] {
        &self.factors
    }

    /// The shape of the tensor that it stands for.
    pub fn shape(&self) -> Vec<usize> {
        self.factors.iter().map(Mat::nrows).collect()
    }

    /// `‖data − model‖ / ‖data‖`; 0 for a tensor of zeros.
    pub fn relative_error(&self) -> f64 {
        self.relative_error
    }

    /// The tensor that it stands for.
    pub fn to_dense(&self) -> Result<Dense<'static>> {
        self.core.multilinear(&Vec::from_iter(self.factors.iter().map(Mat::transpose)))
    }
}

impl Persist for TuckerModel {
    fn to_parts(&self) -> Parts {
        let mut parts = Parts::new(Self::KIND);
        let (shape, values) = (self.core.shape().to_vec(), self.core.values().to_vec());
        parts.insert("core", Part::Array { shape, values });
        parts.insert("relative_error", Part::Number(self.relative_error));
        add_factors(&mut parts, &self.factors);
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let factors = read_factors(parts, None)?;
        let ranks = Vec::from_iter(factors.iter().map(Mat::ncols));
        let core = parts.iter().find_map(|part| match part {
            ("core", Part::Array { shape, values })
                if *shape == ranks && values.iter().all(|x| x.is_finite()) =>
            {
                Dense::new(shape, values.clone()).ok()
            }
            _ => None,
        });
        let core = core.ok_or_else(|| {
            Error::Model(format!("`core` is not a finite array of shape {ranks:?}"))
        })?;
        Ok(Self { core, factors, relative_error: parts.number("relative_error")? })
    }
}
