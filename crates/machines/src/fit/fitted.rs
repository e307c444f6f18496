//! The result of fitting a running motor.

use rankwise_core::{Error, Result};

use super::Estimate;
use crate::{Friction, Machine};

/// How a record's voltage gets from one sample to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum VoltageTiming {
    /// It is held, and changes at the next sample.
    Held,
    /// It changes this share of an interval before the next sample.
    Early(f64),
    /// It follows a straight line.
    Ramped,
}

/// What a record says of a motor.
///
/// R, L, K and J are `None` unless they are three standard errors from zero. A loss may be
/// determined to be near zero; it is `None` if the record cannot tell it from the other constants,
/// whose values and standard errors then take it to be zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FittedMotor {
    /// R, Ω.
    pub resistance: Option<Estimate>,
    /// L, H.
    pub inductance: Option<Estimate>,
    /// K, N m/A or V s/rad.
    pub constant: Option<Estimate>,
    /// J, of the rotor and all that turns with it, kg m².
    pub inertia: Option<Estimate>,
    /// The constant part of friction, N m.
    pub coulomb_friction: Option<Estimate>,
    /// The part that grows with speed, N m s/rad.
    pub viscous_friction: Option<Estimate>,
    /// The voltage lost across the brushes, V.
    pub brush_drop: Option<Estimate>,
    /// What the voltage does between samples.
    pub voltage_timing: VoltageTiming,
    /// The fitted motor's current at each sample, A.
    pub simulated_current: Vec<f64>,
    /// Its speed at each sample, rad/s.
    pub simulated_speed: Vec<f64>,
}

impl FittedMotor {
    /// The motor, without the constants that are `None`. It needs R and K.
    pub fn machine(&self) -> Result<Machine> {
        let value = |estimate: Option<Estimate>| estimate.map(|estimate| estimate.value);
        let needed = |estimate, name| {
            value(estimate).ok_or_else(|| {
                Error::Data(format!(
                    "the record does not determine the {name}, which a motor must have"
                ))
            })
        };
        Ok(Machine {
            inductance: value(self.inductance),
            inertia: value(self.inertia),
            brush_drop: value(self.brush_drop).unwrap_or(0.0),
            friction: Friction {
                coulomb: value(self.coulomb_friction).unwrap_or(0.0),
                viscous: value(self.viscous_friction).unwrap_or(0.0),
                per_ampere: 0.0,
            },
            ..Machine::permanent_magnet(
                needed(self.resistance, "resistance")?,
                needed(self.constant, "torque constant")?,
            )
        })
    }

    /// A warning for each constant that is missing, with the experiment that would show it.
    pub(super) fn gaps(&self, turns: bool) -> Vec<String> {
        let electrical = [
            (self.resistance, "resistance", "record a step in voltage"),
            (self.inductance, "inductance", "sample a step in voltage faster than L/R"),
            (
                self.brush_drop,
                "brush drop",
                "it is taken as zero, so the other constants include it; record several voltages, or a reversal",
            ),
        ];
        let mechanical = [
            (self.constant, "torque constant", "let the shaft run faster"),
            (self.inertia, "inertia", "sample a change of speed while it lasts"),
            (
                self.viscous_friction,
                "viscous friction",
                "it is taken as zero, so the constant friction and the inertia include it; record several speeds",
            ),
            (
                self.coulomb_friction,
                "constant friction",
                "it is taken as zero; record a steady speed for longer",
            ),
        ];
        let stuck = (None, "torque constant, inertia or friction", "the shaft does not turn");
        let all =
            [&electrical[..], if turns { &mechanical[..] } else { std::slice::from_ref(&stuck) }]
                .concat();
        let missing = all.into_iter().filter(|(estimate, ..)| estimate.is_none());
        missing
            .map(|(_, name, advice)| format!("the record does not determine the {name}: {advice}"))
            .collect()
    }
}
