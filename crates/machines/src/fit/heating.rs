//! The resistance and thermal constants of a winding, from the decay of its current with the shaft held.

use std::ops::Range;

use rankwise_core::{Error, Fit, Observer, Result, Silent};

use super::decay::Decay;
use super::intact::Intact;
use super::output_error::{Problem, Solution, Unknown};
use super::record::{difference, peak, rms};
use super::replay::replay_locked;
use super::{Estimate, Record};
use crate::machine::range::{positive, require};
use crate::{Machine, Thermal};

const LEAST_SAMPLES: usize = 8;
/// No time constant is sought that fits more often than this into the record.
const MOST_TIME_CONSTANTS: f64 = 2e4;

/// Fits the resistance and the two nodes of a [`Thermal`] network to a locked-rotor [`Record`].
///
/// The winding is its own thermometer, so every thermal constant rests on its temperature
/// coefficient, and a resistance in the leads or brushes makes it seem cooler than it is. The motor
/// must start at the air's temperature.
///
/// Samples are left out, with a warning, until the current has risen, and from where it stops or
/// the resistance does what heating cannot: falls by a fifth, or jumps by as much. The measured
/// voltage drives the simulation, so a supply may limit the current. The method, its objective and
/// its cost are those of [`MotorFit`](super::MotorFit).
#[derive(Clone, Copy)]
pub struct LockedRotorFit<'a> {
    /// The temperatures and the coefficient. The rest is to be found.
    known: Thermal,
    brush_drop: f64,
    observer: &'a dyn Observer,
}

impl Default for LockedRotorFit<'_> {
    fn default() -> Self {
        Self::new()
    }
}

impl<'a> LockedRotorFit<'a> {
    /// A fit of a copper winding in air at 25 °C.
    pub fn new() -> Self {
        Self { known: Thermal::new(1.0, 1.0), brush_drop: 0.0, observer: &Silent }
    }

    /// The air's temperature, °C. The resistance is still given at 25 °C.
    pub fn ambient_temperature(self, ambient_temperature: f64) -> Self {
        Self { known: Thermal { ambient_temperature, ..self.known }, ..self }
    }

    /// The relative change of resistance, 1/K; copper's by default.
    pub fn resistance_coefficient(self, resistance_coefficient: f64) -> Self {
        Self { known: Thermal { resistance_coefficient, ..self.known }, ..self }
    }

    /// The brush drop, V, which one voltage cannot show; zero by default.
    pub fn brush_drop(self, brush_drop: f64) -> Self {
        Self { brush_drop, ..self }
    }

    /// Hears of each iteration.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Fits a record. A constant that it does not determine is `None`, with a warning.
    pub fn fit(&self, record: Record<'_>) -> Result<Fit<FittedHeating>> {
        positive("resistance_coefficient", self.known.resistance_coefficient)?;
        self.decay([1.0; 5], 0.0).machine().validate()?;
        record.check(&[], LEAST_SAMPLES)?;
        let intact = Intact::of(record)?;
        let rows = intact.rows.clone();
        if rows.len() < LEAST_SAMPLES {
            let (count, reasons) = (rows.len(), intact.warnings(record).join("; "));
            return Err(Error::Data(format!(
                "a fit needs {LEAST_SAMPLES} samples, and has {count}: {reasons}"
            )));
        }
        require(
            "brush_drop",
            self.brush_drop,
            self.brush_drop < record.voltage[rows.start].abs(),
            "below the voltage",
        )?;

        // Warming that is over before the samples see it cannot be told from cold resistance.
        let unseen = record.time[rows.start + 1] - record.time[intact.on];
        let briefest =
            unseen.max((record.time[rows.end - 1] - record.time[0]) / MOST_TIME_CONSTANTS);
        let simulate =
            |values| Ok(vec![self.decay(values, briefest).currents(record, rows.clone())]);
        let measured = &[&record.current[rows.clone()]];
        let problem = Problem { measured, simulate: &simulate, observer: self.observer };
        // Sums of exponentials have false minima, so each start is followed to its end.
        let [first, others @ ..] = self.starts(record, &rows);
        let mut solution = problem.solve(&[first])?;
        for start in others {
            let other = problem.solve(&[start])?;
            if other.best.cost < solution.best.cost {
                solution = other;
            }
        }

        let Solution { estimates, mut report, .. } = solution;
        let machine = self.decay(estimates.map(|estimate| estimate.value), briefest).machine();
        let node = |pair: [Estimate; 2]| {
            let is_seen = pair[0].value * pair[1].value > briefest;
            pair.map(|estimate| estimate.if_determined().filter(|_| is_seen))
        };
        let [winding_to_housing, winding_heat_capacity] = node([estimates[1], estimates[2]]);
        let [housing_to_ambient, housing_heat_capacity] = node([estimates[3], estimates[4]]);
        let model = FittedHeating {
            resistance: estimates[0].if_determined(),
            winding_to_housing,
            winding_heat_capacity,
            housing_to_ambient,
            housing_heat_capacity,
            machine,
        };
        report.warnings = intact.warnings(record);
        if model.thermal().is_none() {
            report.warnings.push("the record does not determine the whole thermal network, so the fit says nothing of longer runs or of a continuous rating; record for longer, at a voltage that warms the winding well".into());
        }
        Ok(Fit { model, report })
    }

    /// No time constant is below `briefest`.
    fn decay(
        &self,
        [resistance, inner, winding, outer, housing]: [f64; 5],
        briefest: f64,
    ) -> Decay {
        Decay {
            resistance,
            brush_drop: self.brush_drop,
            thermal: Thermal { winding_to_housing: inner, housing_to_ambient: outer, ..self.known },
            time_constants: [inner * winding, outer * housing].map(|time| time.max(briefest)),
        }
    }

    /// Networks that warm about as much as the record does, with windings from quick to slow.
    fn starts(&self, record: Record<'_>, rows: &Range<usize>) -> [[Unknown; 5]; 3] {
        const LEAST_WARMING: f64 = 1.0;
        let (first, last) = (rows.start, rows.end - 1);
        let apparent =
            |row: usize| (record.voltage[row].abs() - self.brush_drop) / record.current[row].abs();
        let cold = apparent(first) / self.known.resistance_factor(self.known.ambient_temperature);
        let warming =
            (apparent(last) - apparent(first)) / (cold * self.known.resistance_coefficient);
        let each = warming.max(LEAST_WARMING) / (record.voltage[last] * record.current[last]) / 2.0;
        let capacity = (record.time[last] - record.time[first]) / each;
        [0.01, 0.05, 0.25].map(|share| {
            [cold, each, share * capacity, 2.0 * each, capacity].map(Unknown::positive)
        })
    }
}

/// What a locked-rotor record says of a winding. A constant is `None` unless it is three standard
/// errors from zero.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct FittedHeating {
    /// The resistance at 25 °C, Ω.
    pub resistance: Option<Estimate>,
    /// The thermal resistance from winding to housing, K/W.
    pub winding_to_housing: Option<Estimate>,
    /// The winding's heat capacity, J/K.
    pub winding_heat_capacity: Option<Estimate>,
    /// The thermal resistance from housing to air, K/W.
    pub housing_to_ambient: Option<Estimate>,
    /// The housing's heat capacity, J/K.
    pub housing_heat_capacity: Option<Estimate>,
    /// The best fit, with the constants that are not determined.
    machine: Machine,
}

impl FittedHeating {
    /// The network for a [`Machine`], if the record determines all of it.
    pub fn thermal(&self) -> Option<Thermal> {
        let all = [
            self.winding_to_housing,
            self.winding_heat_capacity,
            self.housing_to_ambient,
            self.housing_heat_capacity,
        ];
        self.machine.thermal.filter(|_| all.iter().all(Option::is_some))
    }

    /// Predicts a locked-rotor record's current from its voltage alone. Its measured current
    /// chooses the samples to compare, as in a fit.
    pub fn predict(&self, record: Record<'_>) -> Result<Prediction> {
        Prediction::new(&self.machine, record)
    }

    /// Predicts the decay alone: the cold resistance, which varies with the bars that the brushes
    /// rest on, is set so that the first sample to be compared is met.
    pub fn predict_decay(&self, record: Record<'_>) -> Result<Prediction> {
        // The winding has warmed a little by that sample, so the correction is repeated.
        const ROUNDS: usize = 4;
        let (mut machine, first) = (self.machine.clone(), self.predict(record)?.rows.start);
        for _ in 0..ROUNDS {
            machine.resistance *=
                replay_locked(&machine, record, first..first + 1)?.0[0] / record.current[first];
        }
        Prediction::new(&machine, record)
    }
}

/// A simulated locked-rotor run, beside a measured one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Prediction {
    /// The samples that are compared.
    pub rows: Range<usize>,
    /// The current at each of them, A.
    pub current: Vec<f64>,
    /// The winding's temperature at each of them, °C.
    pub winding_temperature: Vec<f64>,
    /// The root mean square of the current's errors, each relative to the measured value.
    pub rms_error: f64,
    /// The largest of those errors.
    pub worst_error: f64,
}

impl Prediction {
    fn new(machine: &Machine, record: Record<'_>) -> Result<Self> {
        record.check(&[], 2)?;
        let rows = Intact::of(record)?.rows;
        let (current, winding_temperature) = replay_locked(machine, record, rows.clone())?;
        let measured = &record.current[rows.clone()];
        let errors = Vec::from_iter(
            difference(&current, measured).iter().zip(measured).map(|(error, value)| error / value),
        );
        Ok(Self {
            rows,
            current,
            winding_temperature,
            rms_error: rms(&errors),
            worst_error: peak(&errors),
        })
    }
}
