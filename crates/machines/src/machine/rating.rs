//! The heaviest load that a machine can carry for ever.

use rankwise_core::{Error, Result};

use super::steady::{Steady, first_speed};
use super::{Machine, OperatingPoint, Supply, Thermal};

/// What heat allows on one supply.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Rating {
    /// The point, with the machine hot, at which the winding settles at its greatest temperature.
    Continuous(OperatingPoint),
    /// Even a stall does not overheat it.
    Unlimited,
    /// It overheats with no load at all.
    Overheats,
}

impl Machine {
    /// Its continuous rating as a motor on this supply. It needs [`thermal`](Self::thermal).
    pub fn rating(&self, supply: &Supply) -> Result<Rating> {
        let steady = Steady::new(self, supply)?;
        let thermal = self.thermal_data()?;
        let sign = steady.at(0.0).torque.signum();
        let hot = |size: f64| hottest(&steady, thermal, sign * size);
        let excess =
            |size: f64| thermal.balance(&hot(size).losses)[0] - thermal.max_winding_temperature;
        if excess(0.0) <= 0.0 {
            return Ok(Rating::Unlimited);
        }
        // Past no load the machine heats again, so the search must not step over that speed.
        let speed =
            first_speed(|size| if sign * hot(size).torque > 0.0 { excess(size) } else { -1.0 });
        Ok(speed
            .map(hot)
            .filter(|point| sign * point.torque > 0.0)
            .map_or(Rating::Overheats, Rating::Continuous))
    }

    pub(crate) fn thermal_data(&self) -> Result<&Thermal> {
        self.thermal
            .as_ref()
            .ok_or_else(|| Error::parameter("thermal", "missing", "given to find temperatures"))
    }
}

/// The point at this speed with the winding at its limit, and the magnets as warm as that makes them.
fn hottest(steady: &Steady, thermal: &Thermal, speed: f64) -> OperatingPoint {
    let (mut steady, limit) = (steady.clone(), thermal.max_winding_temperature);
    // At the rated point, the housing's share of the rise hardly depends on the losses.
    let mut housing = limit;
    for _ in 0..if thermal.magnet_coefficient == 0.0 { 0 } else { 8 } {
        steady.circuit.set_temperatures(thermal, [limit, housing]);
        let rises =
            thermal.balance(&steady.at(speed).losses).map(|it| it - thermal.ambient_temperature);
        housing = thermal.ambient_temperature
            + (limit - thermal.ambient_temperature) * (rises[1] / rises[0]).min(1.0);
    }
    steady.circuit.set_temperatures(thermal, [limit, housing]);
    steady.at(speed)
}
