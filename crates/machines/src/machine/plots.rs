//! The steady curves, drawn against speed.

use rankwise_core::summary::{Axis, Chart, Mark, Plot, Trace};

use super::describe::rpm;
use super::steady::{Steady, bounded};
use super::{Characteristic, Losses, Machine, OperatingPoint};

/// How far the field-weakening curve goes, as a multiple of the no-load speed at full field.
const WEAKENED_SPAN: f64 = 3.0;

type Quantity = fn(&OperatingPoint) -> f64;

pub(super) fn curves(
    machine: &Machine,
    steady: &Steady,
    curves: &Characteristic,
    working: Option<OperatingPoint>,
) -> Vec<Plot> {
    let curve = &curves.curve[..];
    if curve.len() < 2 {
        return Vec::new();
    }
    let marked = |name: &str, value: Quantity| {
        let dot = working
            .map(|point| Trace { mark: Mark::Dots, ..line("With the load", &[point], value) });
        Vec::from_iter([line(name, curve, value)].into_iter().chain(dot))
    };
    let losses = Losses::NAMES
        .iter()
        .enumerate()
        .map(|(index, name)| line(name, curve, |it| it.losses.values()[index]));
    let losses = losses.filter(|trace| trace.points.iter().any(|point| point[1] != 0.0));
    let mut plots = vec![
        chart("Torque", "", "Torque (N m)", marked("At the shaft", |it| it.torque)),
        chart("Current", "", "Current (A)", marked("Armature", |it| it.current)),
        chart("Power", "", "Power (W)", powers(curve)),
        chart(
            "Efficiency",
            "",
            "Efficiency (%)",
            marked("Machine alone", |it| 100.0 * it.efficiency()),
        ),
        chart("Losses", "", "Loss (W)", losses.collect()),
    ];
    let speeds =
        |stretch: f64, shift: f64| curve.iter().map(move |point| stretch * point.speed + shift);
    if let Some(no_load) = curves.no_load.filter(|_| steady.circuit.series_gain == 0.0) {
        let wide =
            speeds(2.0, -0.5 * no_load.speed).filter_map(|speed| bounded(steady.at(speed)).ok());
        let caption = "Turned backwards, the machine brakes and takes power from both sides. Driven past its no-load speed, it generates.";
        plots.push(chart(
            "Braking, motoring and generating",
            caption,
            "Power (W)",
            powers(&Vec::from_iter(wide)),
        ));
    }
    if steady.base_voltage().is_some() {
        let weakened = speeds(WEAKENED_SPAN, 0.0).filter_map(|speed| {
            machine.at_speed(&machine.weaken_field(&steady.supply, speed).ok()?, speed).ok()
        });
        let traces = vec![
            line("Full field", curve, |it| it.torque),
            line("Weakened field", &Vec::from_iter(weakened), |it| it.torque),
        ];
        let caption = "Beyond the base speed, a weaker field keeps the current at its limit and the power constant.";
        plots.push(chart("Field weakening", caption, "Torque (N m)", traces));
    }
    plots
}

fn powers(points: &[OperatingPoint]) -> Vec<Trace> {
    vec![
        line("Electrical input", points, |it| it.input_power),
        line("Mechanical output", points, |it| it.output_power),
    ]
}

fn line(name: &str, points: &[OperatingPoint], value: impl Fn(&OperatingPoint) -> f64) -> Trace {
    let points = points.iter().map(|point| [rpm(point.speed), value(point)]).collect();
    Trace { name: name.into(), points, ..Trace::default() }
}

fn chart(title: &str, caption: &str, quantity: &str, traces: Vec<Trace>) -> Plot {
    let (x, y) = (Axis::linear("Speed (rpm)"), Axis::linear(quantity));
    Plot::Chart(Chart { title: title.into(), caption: caption.into(), x, y, traces })
}
