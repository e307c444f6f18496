//! The linear model of small changes about an operating point.

use rankwise_core::summary::Value;
use rankwise_core::{Error, Result};

use super::plant::{Mode, Plant};
use super::simulator::total_inertia;
use super::source::Source;
use crate::machine::shaft::Shaft;
use crate::machine::steady::Steady;
use crate::{Excitation, Load, Machine, OperatingPoint, Supply, Waveform};

/// The three variables, then the three inputs.
const NAMES: [&str; 6] =
    ["current", "field_current", "speed", "voltage", "field_voltage", "load_torque"];

/// `x′ = A x + B u` and `y = C x + D u`, in SI units. Each matrix is a list of rows.
#[derive(Clone, Debug, PartialEq)]
pub struct StateSpace {
    /// The names of x: `current` and `field_current` where they have an inductance, and `speed`.
    pub states: Vec<&'static str>,
    /// The names of u: the terminal `voltage`, a separate `field_voltage`, and a `load_torque` at
    /// the machine's shaft.
    pub inputs: Vec<&'static str>,
    /// The names of y: `speed` and `current`.
    pub outputs: Vec<&'static str>,
    /// A.
    pub a: Vec<Vec<f64>>,
    /// B.
    pub b: Vec<Vec<f64>>,
    /// C.
    pub c: Vec<Vec<f64>>,
    /// D.
    pub d: Vec<Vec<f64>>,
}

impl Machine {
    /// The model of small changes about a point on DC, at the reference temperature. The shaft
    /// turns freely and the current flows freely: sticking, a held speed and a limit are left out.
    pub fn linearize(
        &self,
        supply: &Supply,
        load: &Load,
        point: &OperatingPoint,
    ) -> Result<StateSpace> {
        if let Waveform::Alternating { frequency } = supply.waveform {
            return Err(Error::parameter("frequency", frequency, "left out for a linear model"));
        }
        let shaft = Shaft::new(self.friction, &Load { held_speed: None, ..*load })?;
        let plant = Plant {
            circuit: Steady::new(self, supply)?.circuit,
            inertia: total_inertia(self.inertia, &shaft)?,
            shaft,
            source: Source { supply: *supply, phase: 0.0 },
            mode: Mode {
                current_sign: point.current.signum(),
                speed_sign: if point.speed == 0.0 { point.torque } else { point.speed }.signum(),
                ..Mode::default()
            },
        };
        let separate = matches!(self.excitation, Excitation::Separate(_));
        let shunted = if separate { 0.0 } else { plant.field_voltage(1.0) };
        let by_input = [[1.0, 0.0, 0.0], [shunted, 1.0, 0.0], [0.0, 0.0, -1.0]];
        let by_state = plant.jacobian([point.current, point.field_current, point.speed]);
        // The three forces and then the two outputs, each by everything in NAMES.
        let mut rows = Vec::from_iter((0..3).map(|k| [by_state[k], by_input[k]].concat()));
        rows.extend([2, 0].map(|output| Vec::from_iter((0..6).map(|k| f64::from(k == output)))));

        let masses = plant.masses();
        let (states, algebraic): (Vec<_>, Vec<_>) = (0..3).partition(|&k| masses[k] > 0.0);
        for variable in algebraic {
            let equation = rows[variable].clone();
            for row in &mut rows {
                let factor = row[variable] / equation[variable];
                row.iter_mut().zip(&equation).for_each(|(entry, term)| *entry -= factor * term);
            }
        }
        for &state in &states {
            rows[state].iter_mut().for_each(|entry| *entry /= masses[state]);
        }
        let inputs = if separate { vec![3, 4, 5] } else { vec![3, 5] };
        // Adding zero turns −0 into 0.
        let block = |of: &[usize], by: &[usize]| {
            Vec::from_iter(of.iter().map(|&row| by.iter().map(|&k| rows[row][k] + 0.0).collect()))
        };
        let names = |indices: &[usize]| indices.iter().map(|&k| NAMES[k]).collect();
        Ok(StateSpace {
            states: names(&states),
            inputs: names(&inputs),
            outputs: names(&[2, 0]),
            a: block(&states, &states),
            b: block(&states, &inputs),
            c: block(&[3, 4], &states),
            d: block(&[3, 4], &inputs),
        })
    }
}

impl StateSpace {
    pub(crate) fn to_value(&self) -> Value {
        let names =
            [("states", &self.states), ("inputs", &self.inputs), ("outputs", &self.outputs)]
                .map(|(key, names)| (key.into(), names.iter().copied().collect()));
        let matrices =
            [("a", &self.a), ("b", &self.b), ("c", &self.c), ("d", &self.d)].map(|(key, rows)| {
                (key.into(), rows.iter().map(|row| Value::from_iter(row.iter().copied())).collect())
            });
        Value::Record(names.into_iter().chain(matrices).collect())
    }
}
