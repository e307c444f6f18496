//! What is kept of a run, and its [`Summary`].

use rankwise_core::Summary;
use rankwise_core::summary::{Axis, Chart, Column, Plot, Table, Trace, Value};

use super::{Energy, Sample, Simulator};
use crate::machine::describe::rpm;
use crate::{Losses, Machine, Supply};

/// A run is cut into at most this many spans, and each keeps its least and greatest values.
const SPANS: u32 = 500;

const SPEED: usize = 0;
const CURRENT: usize = 1;
const FIELD: usize = 2;
const TORQUE: usize = 3;
const VOLTAGE: usize = 4;
const WINDING: usize = 5;
const HOUSING: usize = 6;
const CHANNELS: usize = 7;

/// The outline of every quantity in bounded memory, with no peak among the samples lost.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Envelope {
    samples_in_span: u32,
    room: u32,
    /// For each span and channel, the time and value of the least sample and of the greatest.
    spans: Vec<[[[f64; 2]; 2]; CHANNELS]>,
}

impl Envelope {
    pub fn new(samples: u32) -> Self {
        Self {
            samples_in_span: samples.div_ceil(SPANS),
            room: 0,
            spans: Vec::with_capacity(SPANS as usize),
        }
    }

    #[inline]
    pub fn push(&mut self, sample: &Sample) {
        let [winding, housing] = sample.temperatures.unwrap_or_default();
        let values = [
            sample.speed,
            sample.current,
            sample.field_current,
            sample.torque,
            sample.voltage,
            winding,
            housing,
        ];
        match self.spans.last_mut() {
            Some(span) if self.room > 0 => {
                for ([least, greatest], value) in span.iter_mut().zip(values) {
                    if value < least[1] {
                        *least = [sample.time, value];
                    } else if value >= greatest[1] {
                        *greatest = [sample.time, value];
                    }
                }
            }
            _ => {
                self.spans.push(values.map(|value| [[sample.time, value]; 2]));
                self.room = self.samples_in_span;
            }
        }
        self.room -= 1;
    }

    fn points(&self, channel: usize) -> impl Iterator<Item = [f64; 2]> {
        self.spans.iter().flat_map(move |span| {
            let [least, greatest] = span[channel];
            if least[0] <= greatest[0] { [least, greatest] } else { [greatest, least] }
        })
    }

    /// The value of greatest magnitude.
    fn peak(&self, channel: usize) -> f64 {
        self.points(channel)
            .map(|point| point[1])
            .max_by(|a, b| a.abs().total_cmp(&b.abs()))
            .unwrap_or(0.0)
    }

    fn trace(&self, name: &str, channel: usize, convert: fn(f64) -> f64) -> Trace {
        let mut points =
            Vec::from_iter(self.points(channel).map(|[time, value]| [time, convert(value)]));
        points.dedup();
        Trace { name: name.into(), points, ..Trace::default() }
    }
}

/// The outcome of a [`Scenario`](super::Scenario).
#[derive(Clone, Debug, PartialEq)]
pub struct Transient {
    /// The state at the end.
    pub last: Sample,
    /// Where the energy went.
    pub energy: Energy,
    /// The largest magnitude of the armature current, A, between samples too.
    pub peak_current: f64,
    /// When the winding first passed its greatest allowed temperature, s.
    pub overheated_at: Option<f64>,
    /// What the reader should know before relying on it.
    pub warnings: Vec<String>,
    title: String,
    envelope: Envelope,
}

impl Transient {
    pub(super) fn new(
        machine: &Machine,
        supply: &Supply,
        simulator: &Simulator,
        last: Sample,
        envelope: Envelope,
        mut warnings: Vec<String>,
    ) -> Self {
        let overheated_at = simulator.overheated_at();
        if machine.inductance.is_none() {
            warnings.push("the armature's inductance is not given, and is taken as zero".into());
        }
        if machine.inertia.is_none() && last.angle != 0.0 {
            warnings.push("the rotor's inertia is not given, and is taken as zero".into());
        }
        if machine
            .thermal
            .is_some_and(|it| it.winding_time_constant.and(it.housing_time_constant).is_none())
        {
            warnings.push(
                "without both thermal time constants, the machine stays at ambient temperature"
                    .into(),
            );
        }
        warnings
            .extend(overheated_at.map(|time| format!("the winding overheats after {time:.2} s")));
        let title = format!("{}, for {} s", machine.title(supply), last.time);
        Self {
            last,
            energy: simulator.energy(),
            peak_current: simulator.peak_current(),
            overheated_at,
            warnings,
            title,
            envelope,
        }
    }

    /// Its figures, its account of energy and its plots. Keys are in SI units unless they end in
    /// `rpm`, and none is also a key of [`Machine::summary`].
    pub fn summary(&self) -> Summary {
        let Self { last, envelope, .. } = self;
        let mut summary = Summary {
            title: self.title.clone(),
            warnings: self.warnings.clone(),
            ..Summary::default()
        };
        summary.figure("final_speed", "Final speed (rad/s)", last.speed);
        summary.figure("final_speed_rpm", "Final speed (rpm)", rpm(last.speed));
        summary.figure("final_current", "Final current (A)", last.current);
        summary.figure("peak_current", "Peak current (A)", self.peak_current);
        summary.figure("peak_speed", "Peak speed among the samples (rad/s)", envelope.peak(SPEED));
        if let Some([winding, housing]) = last.temperatures {
            summary.figure("final_winding_temperature", "Final winding temperature (°C)", winding);
            summary.figure("final_housing_temperature", "Final housing temperature (°C)", housing);
            summary.figure("overheated_at", "Overheated after (s)", self.overheated_at);
        }
        summary.figure(
            "energy_imbalance",
            "Energy not accounted for (relative)",
            self.energy.imbalance(),
        );
        summary.tables.push(energy_table(&self.energy));

        let trace = |name, channel| envelope.trace(name, channel, |value| value);
        let mut currents = vec![trace("Armature", CURRENT)];
        currents.extend((envelope.peak(FIELD) != 0.0).then(|| trace("Field", FIELD)));
        summary.plots = vec![
            chart("Speed", "rpm", vec![envelope.trace("", SPEED, rpm)]),
            chart("Current", "A", currents),
            chart("Electromagnetic torque", "N m", vec![trace("", TORQUE)]),
            chart("Armature voltage", "V", vec![trace("", VOLTAGE)]),
        ];
        if last.temperatures.is_some() {
            summary.plots.push(chart(
                "Temperature",
                "°C",
                vec![trace("Winding", WINDING), trace("Housing", HOUSING)],
            ));
        }
        summary
    }
}

fn energy_table(energy: &Energy) -> Table {
    let losses = Losses::NAMES.into_iter().zip(energy.losses.values()).filter(|loss| loss.1 != 0.0);
    let terms = [("Electrical input", energy.input), ("Work on the load", energy.output)]
        .into_iter()
        .chain(losses)
        .chain([("Stored in inductance", energy.magnetic), ("Stored in inertia", energy.kinetic)]);
    let (names, values) =
        terms.map(|(name, value)| (Value::from(name), Value::from(value))).unzip();
    let columns = vec![
        (Column::new("term", "Term", ""), names),
        (Column::new("energy", "Energy (J)", ""), values),
    ];
    Table::from_columns("energy", "Energy", columns)
}

fn chart(quantity: &str, unit: &str, traces: Vec<Trace>) -> Plot {
    let (x, y) = (Axis::linear("Time (s)"), Axis::linear(format!("{quantity} ({unit})")));
    Plot::Chart(Chart { title: format!("{quantity} in time"), x, y, traces, ..Chart::default() })
}
