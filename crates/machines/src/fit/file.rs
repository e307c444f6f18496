//! Fitted constants as the text of a motor's sheet.

use rankwise_core::{Error, Result};

use super::record::peak;
use super::{FittedHeating, FittedMotor, Record};

impl FittedMotor {
    /// A sheet in TOML, rated at the record's highest voltage. Like the [`machine`](Self::machine),
    /// it needs R and K.
    pub fn to_toml(&self, record: Record<'_>) -> Result<String> {
        self.machine()?;
        let constants = [
            ("resistance", self.resistance, "ohm"),
            ("inductance", self.inductance, "H"),
            ("torque_constant", self.constant, "Nm/A"),
            ("inertia", self.inertia, "kg m^2"),
            ("friction_torque", self.coulomb_friction, "Nm"),
            ("viscous_friction", self.viscous_friction, "Nm s/rad"),
            ("brush_drop", self.brush_drop, "V"),
        ];
        let mut text =
            format!("# Fitted to a record.\n{}\n", entry("voltage", peak(record.voltage), "V"));
        for (key, estimate, unit) in constants {
            text += &match estimate {
                Some(found) => format!(
                    "{}  # standard error {:.1e}\n",
                    entry(key, found.value, unit),
                    found.standard_error
                ),
                None => format!("# {key} is not determined\n"),
            };
        }
        Ok(text)
    }
}

impl FittedHeating {
    /// The `[thermal]` table of a sheet in TOML, if the record determines it.
    pub fn to_toml(&self) -> Result<String> {
        let vague =
            || Error::Data("the record does not determine the whole thermal network".into());
        let thermal = self.thermal().ok_or_else(vague)?;
        let constants = [
            ("winding_to_housing", Some(thermal.winding_to_housing), "K/W"),
            ("housing_to_ambient", Some(thermal.housing_to_ambient), "K/W"),
            ("winding_time_constant", thermal.winding_time_constant, "s"),
            ("housing_time_constant", thermal.housing_time_constant, "s"),
            ("resistance_coefficient", Some(thermal.resistance_coefficient), "/K"),
        ];
        let lines = constants
            .into_iter()
            .filter_map(|(key, value, unit)| Some(entry(key, value?, unit) + "\n"));
        Ok(format!(
            "# Fitted to a locked-rotor record. Add it to the motor's sheet.\n[thermal]\n{}",
            String::from_iter(lines)
        ))
    }
}

/// A line with a value to six digits.
fn entry(key: &str, value: f64, unit: &str) -> String {
    let rounded = format!("{value:.5e}").parse().unwrap_or(value);
    format!("{key} = \"{rounded:?} {unit}\"")
}
