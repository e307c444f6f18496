//! The pieces from which the charts of fields and windings are made.

use rankwise_core::summary::{Axis, Chart, Plot, Trace};

/// The steps in a drawn curve.
const STEPS: u32 = 240;

/// Points at even steps of a parameter.
pub(crate) fn sampled(from: f64, to: f64, point: impl Fn(f64) -> [f64; 2]) -> Vec<[f64; 2]> {
    (0..=STEPS).map(|step| point(from + (to - from) * f64::from(step) / f64::from(STEPS))).collect()
}

pub(crate) fn line(name: &str, points: Vec<[f64; 2]>) -> Trace {
    Trace { name: name.into(), points, ..Trace::default() }
}

pub(crate) fn chart([title, caption]: [&str; 2], [x, y]: [&str; 2], traces: Vec<Trace>) -> Plot {
    let (x, y) = (Axis::linear(x), Axis::linear(y));
    Plot::Chart(Chart { title: title.into(), caption: caption.into(), x, y, traces })
}

/// A line from end to end. With two points alone, its ends would be marked as if they were data.
pub(crate) fn straight(name: &str, [from, to]: [[f64; 2]; 2]) -> Trace {
    line(
        name,
        sampled(0.0, 1.0, |share| [0, 1].map(|axis| from[axis] + share * (to[axis] - from[axis]))),
    )
}
