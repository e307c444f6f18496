//! The zero of a function of one variable.

/// The relative change at which the search ends.
const TOLERANCE: f64 = 1e-13;

/// Where `f`, which falls from `low` to `high`, crosses zero, by Ridders' method. If it does not
/// cross, the end beyond which it would.
pub(super) fn falling_root(f: impl Fn(f64) -> f64, mut low: f64, mut high: f64) -> f64 {
    let (mut at_low, mut at_high) = (f(low), f(high));
    let mut last_guess = f64::INFINITY;
    // Each pass at least halves the bracket.
    for _ in 0..60 {
        if at_low <= 0.0 || at_high >= 0.0 || high - low <= TOLERANCE * high.abs() {
            break;
        }
        let middle = 0.5 * (low + high);
        let at_middle = f(middle);
        let guess =
            middle + (middle - low) * at_middle / (at_middle.powi(2) - at_low * at_high).sqrt();
        if (guess - last_guess).abs() <= TOLERANCE * guess.abs() {
            return guess;
        }
        last_guess = guess;
        for (x, value) in [(middle, at_middle), (guess, f(guess))] {
            if !(low..=high).contains(&x) {
                continue;
            }
            if value > 0.0 {
                (low, at_low) = (x, value);
            } else {
                (high, at_high) = (x, value);
            }
        }
    }
    if at_low <= 0.0 { low } else { high }
}
