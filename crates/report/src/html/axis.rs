//! Places values along an axis, from 0 to 100, and chooses its ticks.

use rankwise_core::summary::Scale;

use super::{bounds, rounded};
use crate::display;

const MOST_INTERVALS: f64 = 7.0;
/// The room beyond the data at each end, as a share of their range.
const MARGIN: f64 = 0.04;
/// More names than this make a chart too tall to take in, so they give way to numbers.
const MOST_NAMES: usize = 60;

/// The names that label this scale's ticks, if any do.
pub fn tick_names(scale: &Scale) -> Option<&[String]> {
    match scale {
        Scale::Categories(names) if (1..=MOST_NAMES).contains(&names.len()) => Some(names),
        _ => None,
    }
}

/// Whether the value has a place on this scale.
pub fn admits(scale: &Scale, value: f64) -> bool {
    match (scale, tick_names(scale)) {
        (Scale::Logarithmic, _) => value.is_finite() && value > 0.0,
        (_, Some(names)) => (0.5..=names.len() as f64 + 0.5).contains(&value),
        _ => value.is_finite(),
    }
}

/// An axis fitted to some values.
pub struct Ruler {
    /// What linear values are divided by, so that no difference overflows; none if logarithmic.
    unit: Option<f64>,
    /// In units, or as powers of ten.
    ends: [f64; 2],
    pub ticks: Vec<(f64, String)>,
}

impl Ruler {
    /// Covers the values, which the scale admits, and leaves at least `room` percent at each end.
    pub fn new(scale: &Scale, values: impl Iterator<Item = f64> + Clone, room: f64) -> Self {
        let (low, high) = match bounds(values.clone()) {
            (low, high) if low <= high => (low, high),
            _ => (1.0, 1.0),
        };
        let is_whole = values.into_iter().all(|x| x.fract() == 0.0);
        let widened = |low: f64, high: f64| {
            let margin = (high - low) * MARGIN.max(room / 100.0);
            // A range that is only rounding error is drawn flat.
            let margin = if high - low < 1e-12 * high.abs().max(1.0) { 1.0 } else { margin };
            [low - margin, high + margin]
        };
        let (unit, ends, ticks) = if let Some(names) = tick_names(scale) {
            let ticks = (1..).map(f64::from).zip(names.iter().map(|name| display::plain(name)));
            (Some(1.0), [0.5, names.len() as f64 + 0.5], ticks.collect())
        } else if *scale == Scale::Logarithmic {
            let ends = widened(low.log10(), high.log10());
            (None, ends, logarithmic_ticks(ends, is_whole))
        } else {
            let step = round_step(low, high, is_whole);
            let ends = widened(low / step, high / step);
            (Some(step), ends, even_ticks(ends, step))
        };
        let ruler = Self { unit, ends, ticks: Vec::new() };
        let ticks = ticks.into_iter().filter(|(value, _)| admits(scale, *value));
        Self { ticks: ticks.map(|(value, label)| (ruler.place(value), label)).collect(), ..ruler }
    }

    /// The place of a value; one beyond the axis is at its end.
    pub fn place(&self, value: f64) -> f64 {
        let [low, high] = self.ends;
        let measure = self.unit.map_or_else(|| value.log10(), |unit| value / unit);
        rounded(100.0 * (measure - low) / (high - low)).clamp(0.0, 100.0)
    }
}

/// The least of 1, 2 or 5 times a power of ten that crosses the range in few enough steps.
fn round_step(low: f64, high: f64, is_whole: bool) -> f64 {
    let magnitude = low.abs().max(high.abs());
    let mut least = high / MOST_INTERVALS - low / MOST_INTERVALS;
    if least <= magnitude * 1e-13 {
        least = magnitude / 10.0;
    }
    least = least.max(if is_whole { 1.0 } else { f64::MIN_POSITIVE });
    let power = 10f64.powf(least.log10().floor());
    [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= least).unwrap_or(10.0) * power
}

fn whole_numbers([low, high]: [f64; 2]) -> impl Iterator<Item = f64> {
    (low.ceil() as i64..=high.floor() as i64).map(|number| number as f64)
}

/// A tick at each multiple of the step, between ends that are measured in steps.
fn even_ticks(ends: [f64; 2], step: f64) -> Vec<(f64, String)> {
    let exponent = |x: f64| (x.log10() + 1e-9).floor();
    let is_positional = (1e-3..1e7).contains(&(ends[0].abs().max(ends[1].abs()) * step));
    let label = |value: f64| match value {
        0.0 => "0".into(),
        _ if is_positional => display::number(value, -exponent(step) as usize),
        _ => format!("{value:.*e}", (exponent(value.abs()) - exponent(step)) as usize),
    };
    let values = whole_numbers(ends).map(|steps| steps * step).filter(|value| value.is_finite());
    values.map(|value| (value, label(value))).collect()
}

/// Ticks at powers of ten, or between them on a short axis. The ends are exponents.
fn logarithmic_ticks(ends @ [low, high]: [f64; 2], is_whole: bool) -> Vec<(f64, String)> {
    if high - low < 1.0 {
        let values = ends.map(|end| 10f64.powf(end).min(f64::MAX));
        let step = round_step(values[0], values[1], is_whole);
        return even_ticks(values.map(|value| value / step), step);
    }
    let multiples: &[f64] = if high - low < 2.5 { &[1.0, 2.0, 5.0] } else { &[1.0] };
    // Every third or fourth power reads as well as every fifth.
    let least = ((high - low) / MOST_INTERVALS).ceil();
    let stride = if least < 5.0 { least } else { round_step(low, high, true) };
    let exponents = whole_numbers([(low / stride).floor(), high / stride]).map(|n| n * stride);
    let label = |multiple: f64, exponent: f64| {
        if low > -5.0 && high < 6.0 {
            display::number(multiple * 10f64.powf(exponent), -exponent as usize)
        } else {
            format!("{multiple}e{exponent}")
        }
    };
    exponents
        .flat_map(|exponent| multiples.iter().map(move |&multiple| (multiple, exponent)))
        .filter(|(multiple, exponent)| (low..=high).contains(&(exponent + multiple.log10())))
        .map(|(multiple, exponent)| (multiple * 10f64.powf(exponent), label(multiple, exponent)))
        .collect()
}
