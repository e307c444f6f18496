//! The temperatures and currents that a drawn motor's own work puts on its magnets.

use rankwise_core::Result;

use super::DrawnMotor;
use crate::{Chopper, Excitation, Load, Machine, Rating, Supply, Thermal, Waveform};

impl DrawnMotor {
    /// The motor with its magnets also judged in service. `machine` is [`machine`](Self::machine)
    /// with any friction and thermal data, and `stages` are its supplies and loads, in order.
    ///
    /// With thermal data, the magnets' range widens to take in the air and the housing's settled
    /// temperature at each stage. Where the load is not given or overheats the winding, that is
    /// the temperature at the continuous rating. A current above that at stall, once settled or
    /// just after a change of supply, becomes a load of its own.
    pub fn in_service(&self, machine: &Machine, stages: &[(Supply, Option<Load>)]) -> Result<Self> {
        let mut drawing = self.drawing.clone();
        if let Some(thermal) = &machine.thermal {
            let magnet = &mut drawing.magnets.magnet;
            let [cold, mut hot] = magnet.temperature_range();
            for (supply, load) in stages {
                hot = hot.max(housing_temperature(machine, thermal, supply, load.as_ref())?);
            }
            magnet.cold_temperature = Some(cold.min(thermal.ambient_temperature));
            magnet.hot_temperature = Some(hot);
        }
        let material = &drawing.magnets.magnet.material;
        drawing.solve_operating(|temperature, resistance| {
            let strength = material.curve(temperature)?.remanence / self.field.curve.remanence;
            let excitation = Excitation::Magnet { constant: strength * self.constant };
            largest_current(&Machine { resistance, excitation, ..machine.clone() }, stages)
        })
    }
}

/// The housing's settled temperature, °C, rounded up to a tenth.
fn housing_temperature(
    machine: &Machine,
    thermal: &Thermal,
    supply: &Supply,
    load: Option<&Load>,
) -> Result<f64> {
    let heating = load.and_then(|load| machine.heating(supply, load).ok());
    let settled = match heating.filter(|heating| !heating.overheats) {
        Some(heating) => heating.housing_temperature,
        None => match machine.rating(supply)? {
            Rating::Continuous(point) => thermal.balance(&point.losses)[1],
            Rating::Unlimited => machine.heating(supply, &Load::held(0.0))?.housing_temperature,
            // The housing is never hotter than a winding at its limit.
            Rating::Overheats => thermal.max_winding_temperature,
        },
    };
    Ok((10.0 * settled).ceil() / 10.0)
}

/// The most current on each supply, at the speed that it settles at and at the one that it finds.
fn largest_current(machine: &Machine, stages: &[(Supply, Option<Load>)]) -> Result<f64> {
    let (mut largest, mut before) = (0f64, None);
    for (supply, load) in stages {
        let point = machine.operating_point(supply, &load.unwrap_or_default())?.point();
        let settled = point.map(|point| point.speed);
        let is_held = load.is_some_and(|load| load.held_speed.is_some());
        for speed in [settled, before.filter(|_| !is_held)].into_iter().flatten() {
            for level in levels(supply) {
                largest = largest.max(machine.at_speed(&level, speed)?.current.abs());
            }
        }
        before = settled;
    }
    Ok(largest)
}

/// The supply with its switch off and on, between whose currents any ripple stays.
fn levels(supply: &Supply) -> [Supply; 2] {
    let Waveform::Chopped(chopper @ Chopper { frequency: Some(_), .. }) = supply.waveform else {
        return [*supply; 2];
    };
    [0.0, chopper.duty.signum()].map(|duty| Supply {
        waveform: Waveform::Chopped(Chopper { duty, frequency: None, ..chopper }),
        ..*supply
    })
}
