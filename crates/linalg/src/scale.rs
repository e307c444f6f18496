/// The power of two that brings `magnitude` between 1 and 2, or as near as `f64` allows; 1 for zero.
///
/// Multiplying by it changes no digit, and afterwards squares neither overflow nor vanish.
pub fn unit_scale(magnitude: f64) -> f64 {
    if magnitude == 0.0 {
        return 1.0;
    }
    let exponent = (magnitude.abs().to_bits() >> 52).clamp(1, 2045);
    f64::from_bits((2046 - exponent) << 52)
}
