//! Bode plots of a system, and of the one that it stands for.

use std::f64::consts::PI;

use rankwise_core::Result;
use rankwise_core::summary::{Axis, Chart, Trace};
use rankwise_linalg::{Mat, c64};

use crate::frequency::gain;
use crate::{FrequencyResponse, StateSpace};

/// The number of evenly spread frequencies, and the most that are added at resonances.
const POINTS: usize = 200;

/// The most pairs of an input and an output that are drawn.
const CHANNELS: usize = 4;

/// Below this damping ratio, a pole's peak could fall between the evenly spread frequencies.
const LIGHT_DAMPING: f64 = 0.1;

/// The magnitude and phase of the strongest channels and, given the `full` system, the error.
pub(crate) fn bode_charts(
    system: &StateSpace,
    full: Option<&dyn FrequencyResponse>,
    bound: Option<f64>,
) -> Result<Vec<Chart>> {
    let frequencies = frequencies(system)?;
    let own = system.frequency_response(&frequencies)?;
    let full = full.map(|full| full.frequency_response(&frequencies)).transpose()?;
    let full = full.filter(|full| full.iter().map(Mat::shape).eq(own.iter().map(Mat::shape)));
    let named = match &full {
        Some(full) => vec![("Full", full), ("Reduced", &own)],
        None => vec![("", &own)],
    };
    let trace = |name: &str, values: Vec<f64>| Trace {
        name: name.into(),
        points: frequencies.iter().zip(values).map(|(&x, y)| [x, y]).collect(),
        ..Trace::default()
    };
    let chart = |title: String, caption: &str, y, traces| {
        let x = Axis::logarithmic("Frequency (rad/s)");
        Chart { title, caption: caption.into(), x, y, traces }
    };
    let count = system.inputs() * system.outputs();
    let caption = format!("One of the {CHANNELS} strongest of {count} channels.");
    let caption = if count > CHANNELS { caption.as_str() } else { "" };
    let mut charts = Vec::new();
    for (i, j) in strongest_channels(named[0].1) {
        let channel = format!(", input {} to output {}", j + 1, i + 1);
        let channel = if count > 1 { channel.as_str() } else { "" };
        let (mut magnitudes, mut phases) = (Vec::new(), Vec::<Trace>::new());
        for (name, response) in &named {
            let values = response.iter().map(|matrix| matrix[(i, j)]);
            magnitudes.push(trace(name, values.clone().map(|value| value.norm()).collect()));
            phases.push(trace(name, unwrapped_degrees(values, phases.first())));
        }
        let (gain, phase) = (Axis::logarithmic("Gain"), Axis::linear("Phase (degrees)"));
        charts.push(chart(format!("Magnitude{channel}"), caption, gain, magnitudes));
        charts.push(chart(format!("Phase{channel}"), caption, phase, phases));
    }
    if let Some(full) = &full {
        let difference = |(full, own): (&Mat<c64>, &Mat<c64>)| {
            gain(&Mat::from_fn(own.nrows(), own.ncols(), |i, j| full[(i, j)] - own[(i, j)]))
        };
        let errors = full.iter().zip(&own).map(difference).collect::<Result<_>>()?;
        let mut traces = vec![trace("Error", errors)];
        traces.extend(bound.map(|bound| trace("Bound", vec![bound; frequencies.len()])));
        let caption = "The largest singular value of the difference of the two responses.";
        charts.push(chart("Error".into(), caption, Axis::logarithmic("Gain"), traces));
    }
    Ok(charts)
}

/// Rising frequencies from a decade below the slowest pole to two above the fastest, where the states
/// that were dropped tend to act, or else to the Nyquist frequency.
fn frequencies(system: &StateSpace) -> Result<Vec<f64>> {
    let mut poles = system.poles()?;
    poles.iter_mut().for_each(|pole| *pole = system.time.continuous_pole(*pole));
    poles.retain(|pole| pole.norm().is_normal());
    let nyquist = system.time.sample_time().map(|dt| PI / dt);
    let speeds = || poles.iter().map(|pole| pole.norm());
    let high = nyquist.unwrap_or(100.0 * speeds().reduce(f64::max).unwrap_or(1.0));
    // A pole slower than this is an integrator that rounding has moved.
    let moving = speeds().filter(|&speed| speed > high * 1e-12);
    let low = moving.fold(high / 100.0, f64::min) / 10.0;
    // The ends are left out: they are round multiples of poles, and so may be poles themselves.
    let spread = (0..POINTS).map(|k| low * (high / low).powf((k as f64 + 0.3) / POINTS as f64));
    let is_sharp = |pole: &&c64| (1e-8..LIGHT_DAMPING).contains(&(pole.re / pole.im).abs());
    let peaks = poles.iter().filter(is_sharp).map(|pole| pole.im);
    let peaks = peaks.filter(|peak| (low..high).contains(peak)).take(POINTS);
    let mut frequencies: Vec<f64> = spread.chain(peaks).collect();
    frequencies.sort_by(f64::total_cmp);
    Ok(frequencies)
}

/// The outputs and inputs of the channels with the highest peaks.
fn strongest_channels(response: &[Mat<c64>]) -> Vec<(usize, usize)> {
    let inputs = response[0].ncols();
    let channel = |k: usize| (k / inputs, k % inputs);
    let peak = |k| response.iter().map(|matrix| matrix[channel(k)].norm()).fold(0.0, f64::max);
    let mut chosen = rankwise_core::largest((0..response[0].nrows() * inputs).map(peak), CHANNELS);
    chosen.sort_unstable();
    chosen.into_iter().map(channel).collect()
}

/// Phases, each within half a turn of the `guide`'s at that frequency, or else of the one before.
fn unwrapped_degrees(values: impl Iterator<Item = c64>, guide: Option<&Trace>) -> Vec<f64> {
    let nearest = |last: &mut f64, (k, value): (usize, c64)| {
        let (phase, near) = (value.arg().to_degrees(), guide.map_or(*last, |g| g.points[k][1]));
        *last = phase + 360.0 * ((near - phase) / 360.0).round();
        Some(*last)
    };
    values.enumerate().scan(0.0, nearest).collect()
}
