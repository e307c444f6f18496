//! The scalar equations to which proximal operators come down.

/// Where a function turns from negative to positive between `low` and `high`, or the end nearer to that.
///
/// It halves the number of floats that are left, so it takes at most 64 steps at any scale.
pub(crate) fn root(low: f64, high: f64, function: impl Fn(f64) -> f64) -> f64 {
    let (mut low, mut high) = (rank_of_float(low), rank_of_float(high));
    while low < high {
        let middle = low.midpoint(high).min(high - 1);
        if function(float_of_rank(middle)) < 0.0 { low = middle + 1 } else { high = middle }
    }
    float_of_rank(low)
}

/// How many floats a number is above zero.
pub(crate) fn rank_of_float(x: f64) -> i64 {
    x.abs().to_bits().cast_signed() * if x < 0.0 { -1 } else { 1 }
}

/// The inverse of [`rank_of_float`].
pub(crate) fn float_of_rank(rank: i64) -> f64 {
    f64::from_bits(rank.unsigned_abs()).copysign(rank as f64)
}

/// Wright's omega function: the w with w + ln w = z.
pub(super) fn omega(z: f64) -> f64 {
    if z < libm::log(f64::EPSILON) {
        return libm::exp(z);
    }
    // The start is within a third, and each of Newton's steps squares the error.
    let start = if z > 1.0 { z - libm::log(z) } else { libm::log1p(libm::exp(z)) };
    (0..5).fold(start, |w, _| w + (z - w - libm::log(w)) * (w / (1.0 + w)))
}

/// The x ≥ 0 with x² − b·x = c, for c ≥ 0.
pub(super) fn positive_root(b: f64, c: f64) -> f64 {
    let larger = 0.5 * b.abs() + libm::hypot(0.5 * b, c.sqrt());
    if b >= 0.0 { larger } else { c / larger }
}
