//! `exp` and `ln` without branches or calls, so that a loop over them in a SIMD kernel is vectorised. They are
//! right to a few units in the last place, and give the same bits on every processor.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2, LOG2_E};

/// Adding this rounds to an integer, which is left in the sum's low bits.
const ROUNDER: f64 = 1.5 * (1u64 << 52) as f64;

/// The leading bits of ln 2, whose product with any exponent is exact, and the rest.
const LN_2_PARTS: [f64; 2] = [0.693_147_180_369_123_8, 1.908_214_929_270_587_7e-10];

/// 1/i! for i from 0.
const EXP_SERIES: [f64; 14] = {
    let (mut terms, mut i) = ([1.0; 14], 1);
    while i < terms.len() {
        terms[i] = terms[i - 1] / i as f64;
        i += 1;
    }
    terms
};

/// eˣ for x up to 709. Below −708, where the result would be subnormal, it is 0.
#[inline(always)]
pub fn exp(x: f64) -> f64 {
    // eˣ = 2ⁿ eʳ, with |r| ≤ ln 2 / 2.
    let rounded = x * LOG2_E + ROUNDER;
    let n = rounded - ROUNDER;
    let r = x - n * LN_2_PARTS[0] - n * LN_2_PARTS[1];
    // The even and odd terms are summed apart, which halves the chain of dependent steps.
    let (mut even, mut odd) = (EXP_SERIES[12], EXP_SERIES[13]);
    for i in [10, 8, 6, 4, 2, 0] {
        even = even * (r * r) + EXP_SERIES[i];
        odd = odd * (r * r) + EXP_SERIES[i + 1];
    }
    let power = f64::from_bits(rounded.to_bits().wrapping_add(1023) << 52);
    if x < -708.0 { 0.0 } else { (even + odd * r) * power }
}

/// The natural logarithm of a positive normal number.
#[inline(always)]
pub fn ln(x: f64) -> f64 {
    // With x = 2ⁿ m and m between √½ and √2, ln m = 2 atanh z for a small z.
    let n = x.to_bits().wrapping_sub(FRAC_1_SQRT_2.to_bits()).cast_signed() >> 52;
    let m = f64::from_bits(x.to_bits().wrapping_sub((n << 52).cast_unsigned()));
    let z = (m - 1.0) / (m + 1.0);
    let mut series = 0.0;
    for odd in [19.0, 17.0, 15.0, 13.0, 11.0, 9.0, 7.0, 5.0, 3.0, 1.0] {
        series = series * (z * z) + 2.0 / odd;
    }
    f64::from(n as i32) * LN_2 + series * z
}

#[cfg(test)]
mod tests {
    use super::{exp, ln};

    #[test]
    fn both_agree_with_the_standard_library() {
        for x in (-7000..7000).map(|step| f64::from(step) * 0.1003) {
            assert!((exp(x) / x.exp() - 1.0).abs() < 1e-15, "{x}");
            assert!((ln(x.exp()) - x.exp().ln()).abs() <= 1e-15 * x.abs(), "{x}");
        }
        assert_eq!([exp(f64::NEG_INFINITY), exp(-800.0), exp(0.0), ln(1.0)], [0.0, 0.0, 1.0, 0.0]);
    }
}
