//! Continuous and discrete time.

use rankwise_core::{Error, Result};
use rankwise_linalg::c64;

/// How time passes in a system.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    /// dx/dt = Ax + Bu.
    Continuous,
    /// x\[k + 1\] = Ax\[k\] + Bu\[k\], with this time between samples.
    Discrete(f64),
}

impl Time {
    /// The time between samples, if time is discrete.
    pub fn sample_time(self) -> Option<f64> {
        match self {
            Self::Continuous => None,
            Self::Discrete(dt) => Some(dt),
        }
    }

    /// Refuses a sample time that is not positive and finite.
    pub(crate) fn check(self) -> Result<()> {
        match self {
            Self::Discrete(dt) if !(dt > 0.0 && dt.is_finite()) => {
                Err(Error::parameter("the sample time", dt, "finite and above 0"))
            }
            _ => Ok(()),
        }
    }

    /// The point of the stability boundary, iω or exp(iω·dt), that stands for an angular frequency.
    pub(crate) fn point(self, frequency: f64) -> c64 {
        match self {
            Self::Continuous => c64::new(0.0, frequency),
            Self::Discrete(dt) => c64::cis(frequency * dt),
        }
    }

    /// How far a pole is from the stability boundary; negative on the unstable side.
    pub(crate) fn margin(self, pole: c64) -> f64 {
        match self {
            Self::Continuous => -pole.re,
            Self::Discrete(_) => 1.0 - pole.norm(),
        }
    }

    /// The point of the stability boundary that is nearest to a pole.
    pub(crate) fn nearest_boundary(self, pole: c64) -> c64 {
        match self {
            Self::Continuous => c64::new(0.0, pole.im),
            Self::Discrete(_) => c64::cis(pole.arg()),
        }
    }

    /// The pole in continuous time that has the same decay and frequency.
    pub(crate) fn continuous_pole(self, pole: c64) -> c64 {
        self.sample_time().map_or(pole, |dt| pole.ln() / dt)
    }
}
