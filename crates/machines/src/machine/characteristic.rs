//! A machine's curves from stall to no load, and the figures that datasheets print.

use rankwise_core::{Error, Result};

use super::range::finite;
use super::search::{crossing, summit};
use super::shaft::Shaft;
use super::steady::{Steady, bounded};
use super::{Excitation, Load, Machine, OperatingPoint, Supply};

const INTERVALS: u32 = 200;

/// A series machine's curves end about where its current has fallen by this factor.
const SERIES_SPAN: f64 = 20.0;

/// A machine on one supply, at the reference temperature and without a gearbox.
#[derive(Clone, Debug, PartialEq)]
pub struct Characteristic {
    /// The point at rest.
    pub stall: OperatingPoint,
    /// The point with nothing on the shaft, unless the machine runs away.
    pub no_load: Option<OperatingPoint>,
    /// The point of greatest efficiency, if the machine turns and does not run away.
    pub best_efficiency: Option<OperatingPoint>,
    /// The point of greatest output, if the machine turns.
    pub peak_power: Option<OperatingPoint>,
    /// The speed lost for each unit of torque, rad/(s N m), below any current limit. With a series
    /// winding there is no one value.
    pub speed_torque_gradient: Option<f64>,
    /// The rotor's inertia times that gradient, s.
    pub mechanical_time_constant: Option<f64>,
    /// The armature circuit's inductance over its resistance, s.
    pub electrical_time_constant: Option<f64>,
    /// Points at even steps of speed from rest to no load. A series machine's end sooner, where its
    /// current is about a twentieth of that at stall.
    pub curve: Vec<OperatingPoint>,
}

impl Machine {
    /// Its curves and figures on this supply. See [`at_speed`](Self::at_speed) for what is assumed.
    pub fn characteristic(&self, supply: &Supply) -> Result<Characteristic> {
        let steady = Steady::new(self, supply)?;
        let circuit = &steady.circuit;
        let stall = bounded(steady.at(0.0))?;
        let no_load = steady.against(&Shaft::new(self.friction, &Load::default())?).point();
        let series_end = SERIES_SPAN * circuit.resistance.hypot(steady.reactance().unwrap_or(0.0))
            / circuit.series_gain.abs();
        let end = match (no_load, self.excitation) {
            (Some(point), Excitation::Series(_)) => point.speed.min(series_end),
            (Some(point), _) => point.speed,
            (None, _) if series_end.is_finite() => series_end.copysign(stall.torque),
            (None, _) => 0.0,
        };
        let best = |end: f64, merit: fn(&OperatingPoint) -> f64| {
            (end != 0.0).then(|| steady.at(summit(|speed| merit(&steady.at(speed)), end)))
        };
        let steps = 0..=if end == 0.0 { 0 } else { INTERVALS };
        let curve = steps.map(|step| steady.at(end * f64::from(step) / f64::from(INTERVALS)));
        let gradient = gradient(&steady);
        Ok(Characteristic {
            stall,
            no_load,
            best_efficiency: no_load
                .and_then(|point| best(point.speed, OperatingPoint::efficiency)),
            peak_power: best(end, |point| point.output_power).and_then(|point| bounded(point).ok()),
            speed_torque_gradient: gradient,
            mechanical_time_constant: gradient
                .zip(self.inertia)
                .map(|(gradient, inertia)| gradient * inertia),
            electrical_time_constant: steady
                .knows_inductance
                .then(|| circuit.inductance / circuit.resistance),
            curve: curve.map_while(|point| bounded(point).ok()).collect(),
        })
    }

    /// The supply that gives a separately excited machine its most torque at a forward speed,
    /// rad/s, within the current limit.
    ///
    /// Up to the base speed this is `supply` itself, whose regulator holds the current. Beyond it,
    /// the field's duty ratio falls so that the power stays constant.
    pub fn weaken_field(&self, supply: &Supply, speed: f64) -> Result<Supply> {
        finite("speed", speed)?;
        let steady = Steady::new(self, supply)?;
        let Some(back_voltage) = steady.base_voltage() else {
            return Err(Error::Data(
                "field weakening needs a separately excited machine, a positive voltage and field, and a current limit below the stall current".into(),
            ));
        };
        let spare = |share: f64| {
            back_voltage - steady.circuit.constant(0.0, share * steady.field_current()) * speed
        };
        let share = if spare(1.0) >= 0.0 { 1.0 } else { crossing(spare, 0.0, 1.0, 0.0) };
        Ok(Supply { field_duty: share * supply.field_duty, ..*supply })
    }
}

impl Steady {
    /// The greatest back voltage against which a separately excited machine draws its limit.
    pub(super) fn base_voltage(&self) -> Option<f64> {
        let drop = self.circuit.resistance * self.supply.current_limit? + self.circuit.brush_drop;
        let separate = matches!(self.circuit.excitation, Excitation::Separate(_))
            && self.field_current() > 0.0;
        Some(self.supply.terminal_voltage() - drop).filter(|&voltage| separate && voltage > 0.0)
    }
}

fn gradient(steady: &Steady) -> Option<f64> {
    let Steady { circuit, friction, .. } = steady;
    let constant = circuit.constant(0.0, steady.field_current()).abs();
    let damping =
        constant * (constant - friction.per_ampere) / circuit.resistance + friction.viscous;
    (circuit.series_gain == 0.0 && damping > 0.0).then(|| 1.0 / damping)
}
