//! Every connection as the same two loops: the armature with any series winding, and a field.

use std::sync::Arc;

use rankwise_core::{Error, Result};

use super::search::first_crossing;
use super::{Compounding, Excitation, Field, Machine, Supply, Thermal, Waveform};

/// A current, A, or a speed, rad/s, that no machine reaches.
pub(crate) const UNBOUNDED: f64 = 1e12;

/// Stands for the field loop of a machine that has none. No voltage is ever applied to it.
const NO_FIELD: Field = Field { resistance: 1.0, inductance: 0.0, mutual_inductance: 0.0 };

/// The electrical side of a machine, at one temperature.
#[derive(Clone, Debug)]
pub(crate) struct Circuit {
    pub resistance: f64,
    pub inductance: f64,
    pub brush_drop: f64,
    pub field: Field,
    /// The machine constant for each ampere of armature current, before saturation.
    pub series_gain: f64,
    pub excitation: Excitation,
    magnet: f64,
    /// `resistance` and `magnet` at the reference temperature.
    reference: [f64; 2],
    /// The machine constant against what it would be without saturation, from the origin on.
    curve: Option<Arc<[(f64, f64)]>>,
}

impl Circuit {
    pub fn new(machine: &Machine) -> Result<Self> {
        machine.validate()?;
        let (magnet, field, series, sense) = match machine.excitation {
            Excitation::Magnet { constant } => (constant, None, None, 0.0),
            Excitation::Separate(field) | Excitation::Shunt(field) => (0.0, Some(field), None, 0.0),
            Excitation::Series(series) => (0.0, None, Some(series), 1.0),
            Excitation::Compound { shunt, series, compounding } => {
                let sense = if compounding == Compounding::Cumulative { 1.0 } else { -1.0 };
                (0.0, Some(shunt), Some(series), sense)
            }
        };
        let curve = machine.saturation.as_ref().zip(field.or(series)).map(|(curve, winding)| {
            let points = [(0.0, 0.0)].iter().chain(curve.beyond_origin());
            points
                .map(|&(current, constant)| (winding.mutual_inductance * current, constant))
                .collect()
        });
        let resistance = machine.resistance + series.map_or(0.0, |it| it.resistance);
        Ok(Self {
            resistance,
            inductance: machine.inductance.unwrap_or(0.0) + series.map_or(0.0, |it| it.inductance),
            brush_drop: machine.brush_drop,
            field: field.unwrap_or(NO_FIELD),
            series_gain: series.map_or(0.0, |it| sense * it.mutual_inductance),
            excitation: machine.excitation,
            magnet,
            reference: [resistance, magnet],
            curve,
        })
    }

    /// Checks a supply, and that it suits this connection.
    pub fn accept(&self, supply: &Supply) -> Result<()> {
        supply.validate()?;
        match (supply.waveform, self.excitation) {
            (Waveform::Alternating { .. }, Excitation::Series(_)) => {}
            (Waveform::Alternating { frequency }, _) => {
                return Err(Error::parameter(
                    "frequency",
                    frequency,
                    "left out: only a series machine runs on AC",
                ));
            }
            _ => {}
        }
        let requirement = "left out unless the field is separately excited";
        match (self.excitation, supply.field_voltage) {
            (Excitation::Separate(_), _) => Ok(()),
            (_, Some(voltage)) => Err(Error::parameter("field_voltage", voltage, requirement)),
            _ if supply.field_duty != 1.0 => {
                Err(Error::parameter("field_duty", supply.field_duty, requirement))
            }
            _ => Ok(()),
        }
    }

    pub fn set_temperatures(&mut self, thermal: &Thermal, [winding, housing]: [f64; 2]) {
        self.resistance = self.reference[0] * thermal.resistance_factor(winding);
        self.magnet = self.reference[1] * thermal.magnet_factor(housing);
    }

    /// The voltage across the field loop when the terminals are at `terminal`.
    #[inline]
    pub fn field_voltage(&self, supply: &Supply, terminal: f64) -> f64 {
        match self.excitation {
            Excitation::Magnet { .. } | Excitation::Series(_) => 0.0,
            Excitation::Shunt(_) | Excitation::Compound { .. } => terminal,
            Excitation::Separate(_) => {
                supply.field_duty * supply.field_voltage.unwrap_or(supply.voltage.abs())
            }
        }
    }

    pub fn saturates(&self) -> bool {
        self.curve.is_some()
    }

    /// The machine constant K.
    #[inline]
    pub fn constant(&self, current: f64, field: f64) -> f64 {
        self.constant_and_slope(current, field).0
    }

    /// K, and the share of a small change in excitation that saturation lets through.
    #[inline]
    pub fn constant_and_slope(&self, current: f64, field: f64) -> (f64, f64) {
        let unsaturated =
            self.magnet + self.field.mutual_inductance * field + self.series_gain * current;
        self.curve.as_ref().map_or((unsaturated, 1.0), |curve| saturate(curve, unsaturated))
    }

    /// What is left of the terminal voltage for the brushes and the inductance.
    #[inline]
    pub fn surplus(&self, voltage: f64, [current, field, speed]: [f64; 3]) -> f64 {
        voltage - self.resistance * current - self.constant(current, field) * speed
    }

    /// The armature current at which a rise from zero ends, when the supply is at `voltage`. It is
    /// infinite if the machine excites itself without bound.
    pub fn settled_current(&self, supply: &Supply, voltage: f64, field: f64, speed: f64) -> f64 {
        let sign = self.surplus(voltage, [0.0, field, speed]).signum();
        let rise = |voltage: f64, from: f64| {
            let left = |more: f64| {
                sign * self.surplus(voltage, [sign * (from + more), field, speed]) - self.brush_drop
            };
            let push = left(0.0);
            if push <= 0.0 {
                0.0
            } else if self.saturates() && self.series_gain != 0.0 {
                first_crossing(left, push / self.resistance / 64.0, 2.0, UNBOUNDED)
                    .unwrap_or(f64::INFINITY)
            } else {
                push / (self.resistance + self.series_gain * speed).max(0.0)
            }
        };
        let ([lowest, highest], limit) = (supply.current_range(), supply.limit());
        match (sign * rise(voltage, 0.0)).clamp(lowest, highest) {
            current if current.abs() == limit && limit.is_finite() => {
                current + sign * rise(supply.opposing_voltage(sign), limit)
            }
            // Adding zero turns −0 into 0.
            current => current + 0.0,
        }
    }

    /// The mean voltage across the armature circuit while this current flows.
    #[inline]
    pub fn voltage_for(&self, state @ [current, ..]: [f64; 3]) -> f64 {
        let brushes = if current == 0.0 { 0.0 } else { self.brush_drop.copysign(current) };
        brushes - self.surplus(0.0, state)
    }
}

fn saturate(curve: &[(f64, f64)], unsaturated: f64) -> (f64, f64) {
    let size = unsaturated.abs();
    let upper = curve.partition_point(|point| point.0 <= size).clamp(1, curve.len() - 1);
    let (from, to) = (curve[upper - 1], curve[upper]);
    let slope = (to.1 - from.1) / (to.0 - from.0);
    ((from.1 + slope * (size - from.0)).copysign(unsaturated), slope)
}
