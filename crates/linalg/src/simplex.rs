use rankwise_core::{Error, Result};

/// Replaces `point` by the nearest point, in Euclidean distance, whose entries are nonnegative and sum
/// to 1. It costs O(n log n).
pub fn project_on_simplex(point: &mut [f64]) -> Result<()> {
    if let Some(place) = point.iter().position(|value| !value.is_finite()) {
        return Err(Error::Data(format!("entry {} of the point is {}", place + 1, point[place])));
    }
    let Some(top) = point.iter().copied().reduce(f64::max) else {
        return Err(Error::Data("the point has no entries, so they cannot sum to 1".into()));
    };
    // A shift changes nothing, and after this one the 1 is not lost beside huge entries.
    point.iter_mut().for_each(|value| *value -= top);
    let mut contenders: Vec<f64> = point.iter().copied().filter(|&value| value > -1.0).collect();
    contenders.sort_unstable_by(|a, b| b.total_cmp(a));
    let (mut excess, mut level) = (-1.0, f64::NEG_INFINITY);
    for (index, value) in contenders.into_iter().enumerate() {
        excess += value;
        level = level.max(excess / (index + 1) as f64);
    }
    point.iter_mut().for_each(|value| *value = (*value - level).max(0.0));
    Ok(())
}
