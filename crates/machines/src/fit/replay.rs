//! A record's voltages, played to the simulator.

use std::ops::Range;

use rankwise_core::Result;

use super::Record;
use super::output_error::Channels;
use crate::{Friction, Load, Machine, Sample, Simulator, Supply};

/// Something for each unknown of a running motor.
#[derive(Clone, Copy, Default)]
pub(super) struct Constants<T = f64> {
    pub resistance: T,
    pub inductance: T,
    pub constant: T,
    pub inertia: T,
    pub coulomb: T,
    pub viscous: T,
    pub brush_drop: T,
    /// The share of an interval by which a voltage comes before its sample.
    pub lead: T,
    pub first_current: T,
    pub first_speed: T,
}

pub(super) const CONSTANTS: usize = 10;

#[rustfmt::skip]
impl<T> Constants<T> {
    pub fn from_array(array: [T; CONSTANTS]) -> Self {
        let [resistance, inductance, constant, inertia, coulomb, viscous, brush_drop, lead, first_current, first_speed] = array;
        Self { resistance, inductance, constant, inertia, coulomb, viscous, brush_drop, lead, first_current, first_speed }
    }

    pub fn into_array(self) -> [T; CONSTANTS] {
        [self.resistance, self.inductance, self.constant, self.inertia, self.coulomb, self.viscous,
         self.brush_drop, self.lead, self.first_current, self.first_speed]
    }
}

/// The height and length of the stairs that stand for a straight line.
const RAMP: [(f64, f64); 4] = [(0.125, 0.25), (0.375, 0.25), (0.625, 0.25), (0.875, 0.25)];

/// A record of a running motor.
#[derive(Clone, Copy)]
pub(super) struct Run<'a> {
    pub record: Record<'a>,
    pub speed: &'a [f64],
    pub load_torque: Option<&'a [f64]>,
    /// If not, the shaft is taken to be held.
    pub turns: bool,
    /// Whether the voltage goes straight from each sample to the next, and has no lead.
    pub ramps: bool,
}

impl Run<'_> {
    /// The current and the speed at each sample.
    pub fn replay(&self, constants: Constants) -> Result<Channels> {
        let Constants {
            resistance,
            constant,
            coulomb,
            viscous,
            lead,
            first_current,
            first_speed,
            ..
        } = constants;
        let machine = Machine {
            inductance: Some(constants.inductance),
            inertia: Some(constants.inertia),
            brush_drop: constants.brush_drop,
            friction: Friction { coulomb, viscous, per_ampere: 0.0 },
            ..Machine::permanent_magnet(resistance, constant)
        };
        let (voltage, load) =
            (self.record.voltage, if self.turns { Load::default() } else { Load::held(0.0) });
        let mut simulator = Simulator::new(&machine, &Supply::dc(voltage[0]), &load)?;
        simulator.set_state(first_current, 0.0, first_speed)?;
        let (mut current, mut speed) =
            (vec![first_current; voltage.len()], vec![first_speed; voltage.len()]);
        let mut applied = 0.0;
        for row in 0..voltage.len() - 1 {
            if let Some(torque) = self.load_torque.filter(|torque| torque[row] != applied) {
                applied = torque[row];
                simulator.set_load(&Load { torque: applied, ..load })?;
            }
            let interval = self.record.interval(row);
            let (from, to) = (voltage[row], voltage[row + 1]);
            let stairs: &[(f64, f64)] = if self.ramps {
                &RAMP
            } else if lead > 0.0 && from != to {
                &[(0.0, 1.0 - lead), (1.0, lead)]
            } else {
                &[(0.0, 1.0)]
            };
            let mut sample = Sample::default();
            for (height, length) in stairs {
                simulator.set_voltage(from + height * (to - from))?;
                sample = simulator.step(length * interval)?;
            }
            (current[row + 1], speed[row + 1]) = (sample.current, sample.speed);
        }
        Ok(vec![current, speed])
    }
}

/// The current and the winding's temperature at these `rows`, with the shaft held.
pub(super) fn replay_locked(
    machine: &Machine,
    record: Record<'_>,
    rows: Range<usize>,
) -> Result<(Vec<f64>, Vec<f64>)> {
    let mut simulator = Simulator::new(machine, &Supply::dc(record.voltage[0]), &Load::held(0.0))?;
    let (mut current, mut temperature) = (Vec::new(), Vec::new());
    for row in 0..rows.end {
        if row > 0 {
            simulator.step(record.interval(row - 1))?;
        }
        simulator.set_voltage(record.voltage[row])?;
        if row >= rows.start {
            let sample = simulator.sample();
            current.push(sample.current);
            temperature.extend(sample.temperatures.map(|[winding, _]| winding));
        }
    }
    Ok((current, temperature))
}
