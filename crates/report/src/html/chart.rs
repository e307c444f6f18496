//! A series as a line chart. Places are percentages of the plot, so the chart takes any width
//! while its text keeps its size.

use rankwise_core::summary::Series;
use serde::Serialize;

use super::{bounds, rounded};
use crate::display;

/// With more points than this, markers would merge into a thick line.
const MOST_MARKERS: usize = 30;
const MOST_INTERVALS: f64 = 5.0;

#[derive(Serialize)]
pub struct Chart<'a> {
    title: &'a str,
    x_label: &'a str,
    y_label: &'a str,
    x_ticks: Vec<(f64, String)>,
    y_ticks: Vec<(f64, String)>,
    /// Unbroken runs of finite points.
    lines: Vec<Vec<[f64; 2]>>,
    markers: Vec<([f64; 2], String)>,
    /// The number of points that are not finite.
    undrawn: usize,
}

impl<'a> Chart<'a> {
    /// The chart, unless the series is empty.
    pub fn new(series: &'a Series) -> Option<Self> {
        if series.points.is_empty() {
            return None;
        }
        let is_finite = |point: &[f64; 2]| point.iter().all(|x| x.is_finite());
        let finite: Vec<_> = series.points.iter().copied().filter(is_finite).collect();
        let [x, y] = [0, 1].map(|axis| Axis::covering(finite.iter().map(|point| point[axis])));
        let place = |point: &[f64; 2]| [x.place(point[0]), rounded(100.0 - y.place(point[1]))];
        let runs = series.points.split(|point| !is_finite(point)).filter(|run| !run.is_empty());
        let marked = runs.clone().filter(|run| finite.len() <= MOST_MARKERS || run.len() == 1);
        let marker = |point: &[f64; 2]| {
            let [x, y] = point.map(|x| match x.fract() {
                0.0 => display::number(x, 0),
                _ => display::value(&x.into()),
            });
            (place(point), format!("{} {x}: {y}", series.x_label))
        };
        Some(Self {
            title: &series.title,
            x_label: &series.x_label,
            y_label: &series.y_label,
            x_ticks: x.ticks(),
            y_ticks: y.ticks(),
            lines: runs.map(|run| run.iter().map(place).collect()).collect(),
            markers: marked.flatten().map(marker).collect(),
            undrawn: series.points.len() - finite.len(),
        })
    }
}

/// An axis from `first * step` to `last * step`, with a tick at each step.
struct Axis {
    first: f64,
    last: f64,
    step: f64,
}

impl Axis {
    fn covering(values: impl Iterator<Item = f64> + Clone) -> Self {
        let (low, high) = bounds(values.clone());
        if low > high {
            return Self { first: 0.0, last: 1.0, step: 1.0 };
        }
        let magnitude = low.abs().max(high.abs());
        let mut least_step = high / MOST_INTERVALS - low / MOST_INTERVALS;
        // A range that is only rounding error is drawn flat.
        if least_step <= magnitude * 1e-12 {
            least_step = magnitude / 10.0;
        }
        let is_whole = values.into_iter().all(|x| x.fract() == 0.0);
        least_step = least_step.max(if is_whole { 1.0 } else { f64::MIN_POSITIVE });
        let power = 10f64.powf(least_step.log10().floor());
        let multiple = [1.0, 2.0, 5.0].into_iter().find(|m| m * power >= least_step);
        let step = multiple.unwrap_or(10.0) * power;
        let (first, last) = ((low / step).floor(), (high / step).ceil());
        let margin = if first == last { 1.0 } else { 0.0 };
        Self { first: first - margin, last: last + margin, step }
    }

    fn place(&self, value: f64) -> f64 {
        rounded(100.0 * (value / self.step - self.first) / (self.last - self.first))
    }

    fn ticks(&self) -> Vec<(f64, String)> {
        let exponent = |x: f64| (x.log10() + 1e-9).floor();
        let largest = self.first.abs().max(self.last.abs());
        let is_positional =
            [self.step, largest * self.step].iter().all(|x| display::POSITIONAL.contains(x));
        let label = |value: f64| {
            if is_positional || value == 0.0 {
                display::number(value, if value == 0.0 { 0 } else { -exponent(self.step) as usize })
            } else {
                let decimals = exponent(value.abs()) - exponent(self.step);
                format!("{value:.*e}", decimals as usize)
            }
        };
        (0..=(self.last - self.first) as usize)
            .map(|tick| (self.first + tick as f64) * self.step)
            .filter(|value| value.is_finite())
            .map(|value| (self.place(value), label(value)))
            .collect()
    }
}
