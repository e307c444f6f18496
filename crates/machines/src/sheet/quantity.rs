//! Quantities as people type them.

use std::f64::consts::TAU;

use super::number::{Marks, Number, leading_number};
use super::symbols::{ANGLE, GRAVITY, Unit};
use super::unit::readings;

const ACCELERATION: Unit = Unit { dimension: [1, 0, -2, 0, 0, 0], ..Unit::number(GRAVITY) };
const RADIAN: Unit = Unit { dimension: [0, 0, 0, 0, 0, 1], ..Unit::number(1.0) };

/// A kind of quantity, which reads a number with any unit of its dimension.
///
/// ```
/// use rankwise_machines::Quantity;
///
/// assert_eq!(Quantity::RESISTANCE.parse("2,5 kΩ"), Ok(2500.0));
/// assert!(Quantity::RESISTANCE.parse("2.5 mH").is_err());
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Quantity {
    noun: &'static str,
    /// The unit of the result.
    unit: &'static str,
    /// The unit to suggest.
    usual: &'static str,
}

macro_rules! quantities {
    ($($name:ident: $noun:literal in $unit:literal, often $usual:literal;)*) => {
        impl Quantity {$(
            #[doc = concat!("Reads ", $noun, ", and gives it in `", $unit, "`.")]
            pub const $name: Self = Self { noun: $noun, unit: $unit, usual: $usual };
        )*}
    };
}

quantities! {
    VOLTAGE: "a voltage" in "V", often "V";
    CURRENT: "a current" in "A", often "A";
    RESISTANCE: "a resistance" in "ohm", often "ohm";
    INDUCTANCE: "an inductance" in "H", often "mH";
    POWER: "a power" in "W", often "W";
    TIME: "a time" in "s", often "s";
    FREQUENCY: "a frequency" in "Hz", often "Hz";
    LENGTH: "a length" in "m", often "mm";
    AREA: "an area" in "m^2", often "mm^2";
    ANGLE: "an angle" in "rad", often "deg";
    SPEED: "a speed of rotation" in "rad/s", often "rpm";
    TORQUE: "a torque" in "N m", often "mNm";
    INERTIA: "a moment of inertia" in "N m s^2/rad", often "gcm^2";
    TORQUE_CONSTANT: "a torque per current" in "V s/rad", often "mNm/A";
    VOLTAGE_CONSTANT: "a voltage per speed" in "V s/rad", often "V/krpm";
    SPEED_CONSTANT: "a speed per voltage" in "rad/(V s)", often "rpm/V";
    GRADIENT: "a speed per torque" in "rad/(N m s)", often "rpm/mNm";
    DAMPING: "a torque per speed" in "N m s/rad", often "mNm/krpm";
    DRAG: "a torque per speed squared" in "N m s^2/rad^2", often "mNm/krpm^2";
    TEMPERATURE: "a temperature" in "°C", often "°C";
    THERMAL_RESISTANCE: "a thermal resistance" in "K/W", often "K/W";
    TEMPERATURE_COEFFICIENT: "a change per degree" in "1/K", often "%/K";
    FLUX_DENSITY: "a flux density" in "T", often "T";
    FIELD_STRENGTH: "a field strength" in "A/m", often "kA/m";
    ENERGY_PRODUCT: "an energy product" in "J/m^3", often "kJ/m^3";
}

impl Quantity {
    /// Reads a plain number, or a percentage as a fraction.
    pub const NUMBER: Self = Self { noun: "a plain number or a percentage", unit: "", usual: "%" };

    /// The value of a text such as `23.4 mNm/A`, or why it has none. The reason is a clause that
    /// reads on from the text, as in "needs a unit".
    ///
    /// Units may be multiplied, divided, raised to powers and run together. A mass stands for its
    /// weight where a force is needed, `min⁻¹` and `Hz` count revolutions, and `V s` means V s/rad.
    /// The decimal mark is a point or a comma; `1,200` is refused, as it could be either of two
    /// numbers, and so is `1.200` in a unit that is often counted in thousands, such as rpm or mA.
    pub fn parse(self, text: &str) -> Result<f64, String> {
        self.parse_among(text, Marks::default())
    }

    /// Reads a value of a file, whose other values tell a decimal mark from one that sets off thousands.
    pub(super) fn parse_among(self, text: &str, marks: Marks) -> Result<f64, String> {
        let mut number = leading_number(text).ok_or("does not start with a well-formed number")?;
        let size = self.size_of(number.rest)?;
        if let Some(whole) = &number.as_thousands {
            let has_comma = number.decimal_mark == Some(',');
            if has_comma && marks.points && !marks.commas {
                number.value = (1e3 * number.value).round();
            } else if has_comma || marks.commas || self.runs_to_thousands(size, marks) {
                return Err(format!("is ambiguous: write {whole}, or else {:.4}", number.value));
            }
        }
        let value = number.value * size + self.offset(&number);
        // A conversion leaves noise in the last bits, and 20 kHz should be 20000 Hz exactly.
        let value = if value == number.value { value } else { rounded(value, 15) };
        if value.is_finite() { Ok(value) } else { Err("is too large".into()) }
    }

    /// Whether a point in a unit of this size may set off thousands, in a file without decimal commas.
    fn runs_to_thousands(self, size: f64, marks: Marks) -> bool {
        match self {
            // In these units thousands are the rule, so no other value of the file settles it.
            Self::SPEED | Self::SPEED_CONSTANT => (size * 60.0 / TAU - 1.0).abs() < 1e-9,
            Self::FLUX_DENSITY => size < 0.01,
            Self::FIELD_STRENGTH => size < 2e3,
            // In these they are common, but only in a small unit such as mA or g cm².
            Self::CURRENT | Self::RESISTANCE | Self::TORQUE => size < 2e-3 && !marks.points,
            Self::INDUCTANCE | Self::INERTIA => size < 2e-6 && !marks.points,
            _ => false,
        }
    }

    /// The unit of its values; empty for a plain number.
    pub fn unit(self) -> &'static str {
        self.unit
    }

    /// A value in the unit that people usually give it in, to four digits.
    pub(crate) fn show(self, value: f64) -> String {
        let value = value / self.size_of(self.usual).unwrap_or(1.0);
        format!("{} {}", rounded(value, 4), self.usual)
    }

    /// How many of the result's unit make one of the written unit.
    fn size_of(self, written: &str) -> Result<f64, String> {
        let Self { noun, usual, .. } = self;
        // Sellers of model motors write Kv, the constant's symbol, for its unit.
        let is_kv = self == Self::SPEED_CONSTANT && written.eq_ignore_ascii_case("kv");
        let written = if is_kv { usual } else { written };
        let (wanted, found) = (readings(self.unit)[0], readings(written));
        let sizes = Vec::from_iter(found.iter().filter_map(|&unit| convert(unit, wanted)));
        match sizes[..] {
            [size, ..] if sizes.iter().all(|other| (other / size - 1.0).abs() < 1e-9) => Ok(size),
            [_, ..] => {
                Err("has a unit that can be read in two ways; add spaces or brackets".into())
            }
            [] if self == Self::NUMBER => Err(format!("must be {noun}")),
            [] if written.is_empty() => {
                Err(format!("needs a unit, such as {usual}, inside the quotes"))
            }
            [] if found.is_empty() => Err(format!(
                "has an unknown unit (letter case matters); give {noun}, such as in {usual}"
            )),
            [] => Err(format!("has the wrong unit; give {noun}, such as in {usual}")),
        }
    }

    /// What to add for a scale of temperature whose zero is not that of Celsius.
    fn offset(self, number: &Number) -> f64 {
        match number.rest.to_lowercase() {
            _ if self != Self::TEMPERATURE => 0.0,
            scale if scale.contains('k') => -273.15,
            scale if scale.contains(['f', '℉']) => -32.0 * 5.0 / 9.0,
            _ => 0.0,
        }
    }
}

fn rounded(value: f64, digits: usize) -> f64 {
    format!("{value:.*e}", digits - 1).parse().unwrap_or(value)
}

/// The size of a unit in the wanted one, if they measure the same thing.
fn convert(unit: Unit, wanted: Unit) -> Option<f64> {
    let missing = wanted.dimension[ANGLE] - unit.dimension[ANGLE];
    let implied = match missing {
        0 => 1.0,
        _ if unit.dimension[ANGLE] != 0 => return None,
        _ if unit.minutes == -missing => TAU,
        // A speed in 1/s could count radians or revolutions, but `V s` and `N m s` are per radian.
        ..0 if wanted.dimension[ANGLE] < 0 => 1.0,
        _ => return None,
    };
    let unit = unit.times(Unit { size: implied, ..RADIAN }, missing);
    let by_weight = unit.times(ACCELERATION, unit.masses);
    let fitting = [unit, by_weight].into_iter().find(|unit| unit.dimension == wanted.dimension)?;
    Some(fitting.size / wanted.size)
}
