//! Checks on shapes, modes and factors.

use rankwise_core::{Error, Result};
use rankwise_linalg::Mat;

/// The most modes that a tensor may have.
pub const MAX_ORDER: usize = 32;

/// The number of entries, or `usize::MAX` if that is more.
pub(crate) fn size(shape: &[usize]) -> usize {
    shape.iter().fold(1, |size, &length| size.saturating_mul(length))
}

pub(crate) fn check_shape(shape: &[usize]) -> Result<()> {
    if !(1..=MAX_ORDER).contains(&shape.len()) {
        return Err(Error::parameter(
            "the number of modes",
            shape.len(),
            format!("from 1 to {MAX_ORDER}"),
        ));
    }
    if shape.contains(&0) {
        return Err(Error::Data(format!("the tensor is empty: its shape is {shape:?}")));
    }
    Ok(())
}

pub(crate) fn check_mode(mode: usize, shape: &[usize]) -> Result<()> {
    if mode >= shape.len() {
        return Err(Error::parameter(
            "the mode",
            mode,
            format!("below the order, {}", shape.len()),
        ));
    }
    Ok(())
}

/// Refuses factors unless there is one for each mode, as long as that mode, and all are equally wide.
pub(crate) fn check_factors(factors: &[Mat<f64>], shape: &[usize]) -> Result<()> {
    let shapes = Vec::from_iter(factors.iter().map(Mat::shape));
    let width = shapes.first().map_or(0, |&(_, width)| width);
    if width == 0 || !shapes.iter().copied().eq(shape.iter().map(|&length| (length, width))) {
        return Err(Error::Data(format!(
            "factors of shapes {shapes:?} do not fit the shape {shape:?}"
        )));
    }
    Ok(())
}

/// The indices of the entry at this place in row-major order.
pub(crate) fn index_of(mut place: usize, shape: &[usize]) -> Vec<usize> {
    let mut index = vec![0; shape.len()];
    for (i, &length) in index.iter_mut().zip(shape).rev() {
        (*i, place) = (place % length, place / length);
    }
    index
}

/// The modes, in rising order of the part of their length that their rank keeps.
pub(crate) fn shrinking_first(ranks: &[usize], shape: &[usize]) -> Vec<usize> {
    let kept = |&mode: &usize| ranks[mode] as f64 / shape[mode] as f64;
    let mut modes = Vec::from_iter(0..ranks.len());
    modes.sort_by(|a, b| kept(a).total_cmp(&kept(b)));
    modes
}
