//! Checks that a quantity is in its range, with errors that name it.

use rankwise_core::{Error, Result};

/// Refuses `value` unless it is finite and `holds`.
pub(crate) fn require(
    name: &'static str,
    value: f64,
    holds: bool,
    requirement: &str,
) -> Result<()> {
    if holds && value.is_finite() {
        Ok(())
    } else {
        Err(Error::parameter(name, value, requirement))
    }
}

pub(crate) fn finite(name: &'static str, value: f64) -> Result<()> {
    require(name, value, true, "a finite number")
}

pub(crate) fn positive(name: &'static str, value: f64) -> Result<()> {
    require(name, value, value > 0.0, "positive and finite")
}

pub(crate) fn not_negative(name: &'static str, value: f64) -> Result<()> {
    require(name, value, value >= 0.0, "zero or positive, and finite")
}

/// Checks a quantity that may be absent.
pub(crate) fn if_given(
    name: &'static str,
    value: Option<f64>,
    check: fn(&'static str, f64) -> Result<()>,
) -> Result<()> {
    value.map_or(Ok(()), |value| check(name, value))
}
