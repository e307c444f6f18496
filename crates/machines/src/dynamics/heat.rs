//! The temperatures of winding and housing in time.

use std::array::from_fn;

use rankwise_core::{Error, Result};

use super::exponential::Matrix;
use super::source::REACHED;
use crate::machine::shaft::Shaft;
use crate::machine::steady::Steady;
use crate::{Load, Losses, Machine, Supply, Thermal};

/// How often a transient's temperatures are brought up to date, in each thermal time constant.
const TICKS: f64 = 1000.0;

/// The change of temperature, K, in a step of [`Machine::heating`], and the most steps. Only a
/// machine that hovers between two operating points takes them all.
const RISE: f64 = 0.2;
const MOST_STEPS: usize = 20_000;
/// The longest of those steps, s.
const LONGEST: f64 = 1e9;
/// Temperatures this near their balance, K, have settled.
const SETTLED: f64 = 1e-6;

/// How a machine that starts cold ends up under a steady load.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Heating {
    /// Whether the winding reaches its greatest allowed temperature.
    pub overheats: bool,
    /// When it does, s, if the thermal time constants are known.
    pub time_to_overheat: Option<f64>,
    /// The winding's temperature then, or else once settled, °C.
    pub winding_temperature: f64,
    /// The housing's temperature at the same time, °C.
    pub housing_temperature: f64,
}

impl Machine {
    /// Follows the temperatures from ambient until they settle or the winding overheats, with speed
    /// and current at their operating point throughout. It needs [`thermal`](Self::thermal).
    pub fn heating(&self, supply: &Supply, load: &Load) -> Result<Heating> {
        let (mut steady, shaft) = (Steady::new(self, supply)?, Shaft::new(self.friction, load)?);
        let thermal = self.thermal_data()?;
        let known = time_constants(thermal);
        // Where the temperatures settle does not depend on the time constants.
        let network = Network::new(thermal, known.unwrap_or([1.0; 2]));
        let mut balance = |temperatures| {
            steady.circuit.set_temperatures(thermal, temperatures);
            let point = steady.against(&shaft).point();
            point.map(|point| thermal.balance(&point.losses)).ok_or_else(|| {
                Error::Data("the machine runs away against this load as it warms, so it has no steady temperature".into())
            })
        };
        let (mut now, limit) = ([thermal.ambient_temperature; 2], thermal.max_winding_temperature);
        let (mut time, mut step) = (0.0, f64::INFINITY);
        for _ in 0..MOST_STEPS {
            let target = balance(now)?;
            if distance(now, target) < SETTLED {
                break;
            }
            // The last kelvins are taken in smaller steps, since the time there is most sensitive.
            let rise = RISE.min(0.05 * distance(now, target));
            if time == 0.0 {
                step = rise / distance([0.0; 2], network.rates(now, target));
            }
            let halfway = network.after(now, target, &network.0.response(0.5 * step));
            let next = network.after(now, balance(halfway)?, &network.0.response(step));
            if next[0] >= limit {
                let part = (limit - now[0]) / (next[0] - now[0]);
                return Ok(Heating {
                    overheats: true,
                    time_to_overheat: known.map(|_| time + part * step),
                    winding_temperature: limit,
                    housing_temperature: now[1] + part * (next[1] - now[1]),
                });
            }
            (time, step, now) =
                (time + step, (step * (rise / distance(now, next)).min(1.5)).min(LONGEST), next);
        }
        Ok(Heating {
            overheats: false,
            time_to_overheat: None,
            winding_temperature: now[0],
            housing_temperature: now[1],
        })
    }
}

fn distance(from: [f64; 2], to: [f64; 2]) -> f64 {
    (from[0] - to[0]).abs().max((from[1] - to[1]).abs())
}

fn time_constants(thermal: &Thermal) -> Option<[f64; 2]> {
    Some([thermal.winding_time_constant?, thermal.housing_time_constant?])
}

/// The matrix by which the two temperatures approach their balance.
#[derive(Clone, Copy, Debug)]
struct Network(Matrix);

impl Network {
    fn new(thermal: &Thermal, [winding, housing]: [f64; 2]) -> Self {
        let coupling = thermal.housing_to_ambient / thermal.winding_to_housing / housing;
        Self(Matrix([[-1.0 / winding, 1.0 / winding], [coupling, -coupling - 1.0 / housing]]))
    }

    fn rates(&self, now: [f64; 2], balance: [f64; 2]) -> [f64; 2] {
        self.0.apply(from_fn(|node| now[node] - balance[node]))
    }

    fn after(&self, now: [f64; 2], balance: [f64; 2], response: &Matrix) -> [f64; 2] {
        let change = response.apply(self.rates(now, balance));
        from_fn(|node| now[node] + change[node])
    }
}

/// The temperatures during a transient. They change at regular ticks, by the exact response to the
/// mean losses since the last, so that the electrical equations stay linear in between.
#[derive(Clone, Copy, Debug)]
pub(super) struct Warming {
    pub thermal: Thermal,
    pub temperatures: [f64; 2],
    /// Infinite without time constants.
    pub tick: f64,
    pub until_tick: f64,
    /// When the winding first passed its limit.
    pub overheated: Option<f64>,
    network: Network,
    response: Matrix,
    /// The energies lost up to the last tick.
    counted: Losses,
}

impl Warming {
    pub fn new(thermal: Thermal) -> Self {
        let known = time_constants(&thermal);
        let network = Network::new(&thermal, known.unwrap_or([1.0; 2]));
        let tick = known.map(|[winding, housing]| winding.min(housing) / TICKS);
        let response = network.0.response(tick.unwrap_or(0.0));
        let tick = tick.unwrap_or(f64::INFINITY);
        let temperatures = [thermal.ambient_temperature; 2];
        Self {
            thermal,
            temperatures,
            tick,
            until_tick: tick,
            overheated: None,
            network,
            response,
            counted: Losses::default(),
        }
    }

    /// Lets `length` seconds pass, up to the time `now`. Says whether the temperatures changed.
    #[inline]
    pub fn pass(&mut self, length: f64, now: f64, lost: &Losses) -> bool {
        self.until_tick -= length;
        let due = self.until_tick < REACHED * self.tick;
        if due {
            self.warm(now, lost);
        }
        due
    }

    fn warm(&mut self, now: f64, lost: &Losses) {
        let (total, counted) = (lost.values(), self.counted.values());
        let [armature, field, brushes, friction, gearbox] =
            from_fn(|k| (total[k] - counted[k]) / self.tick);
        let balance = self.thermal.balance(&Losses { armature, field, brushes, friction, gearbox });
        let before = self.temperatures[0];
        self.temperatures = self.network.after(self.temperatures, balance, &self.response);
        let excess = self.temperatures[0] - self.thermal.max_winding_temperature;
        if excess >= 0.0 && self.overheated.is_none() {
            self.overheated = Some(now - self.tick * excess / (self.temperatures[0] - before));
        }
        (self.counted, self.until_tick) = (*lost, self.tick);
    }
}
