//! The first pass over a dense tensor.

use rankwise_core::{Error, Result, check_memory};
use rankwise_linalg::{MatRef, unit_scale};
use rayon::prelude::*;

use crate::Dense;
use crate::shape::index_of;

/// With a sum of squares in this range, no product of the entries overflows, or vanishes and matters.
const SAFE_SQUARES: std::ops::Range<f64> = 1e-100..1e100;

/// A tensor at a safe scale, and what is known of its entries.
pub(crate) struct Surveyed<'a> {
    /// The input times `unit`, with zero for a missing value. It is borrowed if that changes nothing.
    pub tensor: Dense<'a>,
    /// A power of two.
    pub unit: f64,
    /// The sum of squares of `tensor`.
    pub squares: f64,
    /// The number of missing values.
    pub missing: usize,
}

impl<'a> Surveyed<'a> {
    /// Refuses infinity, and a tensor with nothing observed.
    pub fn new(input: &'a Dense<'_>) -> Result<Self> {
        let (squares, values) = (input.sum_of_squares(), input.values());
        if SAFE_SQUARES.contains(&squares) {
            return Ok(Self { tensor: input.view(), unit: 1.0, squares, missing: 0 });
        }
        if let Some(place) = values.iter().position(|value| value.is_infinite()) {
            return Err(entry_error(input, place, "is infinite"));
        }
        let missing = values.iter().filter(|value| value.is_nan()).count();
        if missing == values.len() {
            return Err(Error::Data("every value is missing".into()));
        }
        check_memory("a working copy of the tensor", values.len(), 1)?;
        let mut copy: Vec<f64> =
            values.par_iter().map(|&x| if x.is_nan() { 0.0 } else { x }).collect();
        let unit = unit_scale(MatRef::from_column_major_slice(&copy, copy.len(), 1).norm_max());
        copy.iter_mut().for_each(|value| *value *= unit);
        let tensor = Dense::from_parts(input.shape().to_vec(), copy);
        Ok(Self { squares: tensor.sum_of_squares(), tensor, unit, missing })
    }

    /// As [`new`](Self::new), for a `method` that needs every value.
    pub fn complete(input: &'a Dense<'_>, method: &str) -> Result<Self> {
        let surveyed = Self::new(input)?;
        let first = (surveyed.missing > 0).then(|| input.values().iter().position(|x| x.is_nan()));
        match first.flatten() {
            Some(place) => Err(entry_error(
                input,
                place,
                &format!("is missing, and {method} needs every value"),
            )),
            None => Ok(surveyed),
        }
    }
}

fn entry_error(tensor: &Dense<'_>, place: usize, fault: &str) -> Error {
    let index = Vec::from_iter(index_of(place, tensor.shape()).iter().map(|i| (i + 1).to_string()));
    Error::Data(format!("the entry ({}), counting from 1, {fault}", index.join(", ")))
}
