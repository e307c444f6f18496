//! The terminal voltage as time passes.

use std::f64::consts::{SQRT_2, TAU};

use crate::{Chopper, Supply, Waveform};

/// An edge nearer than this part of a period has been reached.
pub(super) const REACHED: f64 = 1e-9;

/// The longest stretch on AC, as a part of a period, so that none passes over a crest.
const AC_STRETCH: f64 = 1.0 / 64.0;

/// A supply, and how far it is through its period.
#[derive(Clone, Copy, Debug)]
pub(super) struct Source {
    pub supply: Supply,
    /// From 0 to 1. Unlike a clock, it keeps its precision in a long run.
    pub phase: f64,
}

impl Source {
    /// The voltage `ahead` seconds from now, if no edge comes first.
    #[inline]
    pub fn voltage(&self, ahead: f64) -> f64 {
        let voltage = self.supply.voltage;
        match self.supply.waveform {
            Waveform::Direct => voltage,
            Waveform::Alternating { frequency } => {
                SQRT_2 * voltage * (TAU * (self.phase + frequency * ahead)).sin()
            }
            Waveform::Chopped(Chopper { duty, frequency: None, .. }) => duty * voltage,
            Waveform::Chopped(Chopper { duty, .. }) if self.is_on(duty) => duty.signum() * voltage,
            Waveform::Chopped(_) => 0.0,
        }
    }

    fn is_on(&self, duty: f64) -> bool {
        self.phase < duty.abs() - REACHED
    }

    /// The longest that a stretch starting now may be.
    #[inline]
    pub fn until_edge(&self) -> f64 {
        match self.supply.waveform {
            Waveform::Alternating { frequency } => AC_STRETCH / frequency,
            Waveform::Chopped(Chopper { duty, frequency: Some(frequency), .. }) => {
                (if self.is_on(duty) { duty.abs() } else { 1.0 } - self.phase) / frequency
            }
            _ => f64::INFINITY,
        }
    }

    #[inline]
    pub fn pass(&mut self, time: f64) {
        if let Some(frequency) = frequency(&self.supply) {
            self.phase += frequency * time;
            if self.phase > 1.0 - REACHED {
                self.phase = (self.phase - 1.0).max(0.0);
            }
        }
    }
}

#[inline]
pub(super) fn frequency(supply: &Supply) -> Option<f64> {
    match supply.waveform {
        Waveform::Direct => None,
        Waveform::Alternating { frequency } => Some(frequency),
        Waveform::Chopped(chopper) => chopper.frequency,
    }
}

/// The fewest stretches that a second on this supply takes.
pub(super) fn edges_per_second(supply: &Supply) -> f64 {
    match supply.waveform {
        Waveform::Alternating { frequency } => frequency / AC_STRETCH,
        _ => 2.0 * frequency(supply).unwrap_or(0.0),
    }
}
