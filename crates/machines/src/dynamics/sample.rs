//! A machine at one instant.

use crate::machine::describe::rpm;

/// The state of a simulated machine.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    /// The time since the start, s.
    pub time: f64,
    /// The armature circuit's voltage, V. While no current can flow, it is the back voltage.
    pub voltage: f64,
    /// The armature current, A.
    pub current: f64,
    /// The current in a shunt or separate field winding, A.
    pub field_current: f64,
    /// The machine's speed, rad/s.
    pub speed: f64,
    /// The angle that the machine has turned through, rad.
    pub angle: f64,
    /// The electromagnetic torque K i, before friction, N m.
    pub torque: f64,
    /// The temperatures of winding and housing, °C, if the machine has thermal data.
    pub temperatures: Option<[f64; 2]>,
}

impl Sample {
    /// The names of the values in a [`row`](Self::row), with their units.
    pub const COLUMNS: [&str; 10] = [
        "time_s",
        "voltage_V",
        "current_A",
        "field_current_A",
        "speed_rad_per_s",
        "speed_rpm",
        "angle_rad",
        "torque_Nm",
        "winding_temperature_C",
        "housing_temperature_C",
    ];

    /// The sample as a row of a table. The temperatures come last, and are NaN if unknown.
    pub fn row(&self) -> [f64; 10] {
        let Self { time, voltage, current, field_current, speed, angle, torque, .. } = *self;
        let [winding, housing] = self.temperatures.unwrap_or([f64::NAN; 2]);
        [time, voltage, current, field_current, speed, rpm(speed), angle, torque, winding, housing]
    }
}
