//! A chart, ready for the template. Places are percentages of the plot, so the chart takes any
//! width while its text keeps its size.

use rankwise_core::summary::{Chart, Mark, Scale, Trace};
use serde::Serialize;

use super::axis::{Ruler, admits, tick_names};
use super::thin::{self, Point};
use super::{bounds, rounded};
use crate::display::{brief, plain};

/// With more points than this, a line's markers would merge.
const MOST_MARKERS: usize = 30;
/// The size of the sample of dots, which a chart's traces share, and the least that one gets.
const DOTS: usize = 2000;
const LEAST_DOTS: usize = 200;
/// The share of the space between neighbours that a group of bars fills.
const BAR_FILL: f64 = 0.8;
/// In percent: the width of a group of bars, from a hairline to what a lone one takes.
const BAR_PITCHES: [f64; 2] = [0.2, 25.0];
/// In pixels: the height of a chart, of a row with a name of two lines, and of each bar in a row.
const HEIGHT: usize = 260;
const ROW_HEIGHT: usize = 28;
const BAR_HEIGHT: usize = 9;

#[derive(Serialize)]
pub struct ChartView<'a> {
    title: &'a str,
    caption: &'a str,
    height: usize,
    across: AxisView<'a>,
    down: AxisView<'a>,
    traces: Vec<TraceView>,
    notes: Vec<String>,
}

#[derive(Serialize)]
struct AxisView<'a> {
    label: &'a str,
    is_named: bool,
    is_logarithmic: bool,
    ticks: Vec<(f64, String)>,
}

#[derive(Default, Serialize)]
struct TraceView {
    name: String,
    mark: &'static str,
    /// An SVG path in a square of side 1,000.
    path: String,
    /// Left, top, width and height, and what to say on hover.
    bars: Vec<([f64; 4], String)>,
    dots: Vec<([f64; 2], String)>,
    outliers: Vec<([f64; 2], String)>,
}

impl<'a> ChartView<'a> {
    pub fn new(chart: &'a Chart) -> Self {
        let frame = Frame::new(chart);
        let mut notes = Vec::new();
        let traces = (0..chart.traces.len()).map(|trace| frame.draw(trace, &mut notes)).collect();
        notes.extend(omissions(chart));
        let [across, down] = frame.screen_axes.map(|axis| {
            let source = [&chart.x, &chart.y][axis];
            let tick = |(at, label): &(f64, String)| (frame.on_screen(axis, *at), label.clone());
            AxisView {
                label: &source.label,
                is_named: tick_names(&source.scale).is_some(),
                is_logarithmic: source.scale == Scale::Logarithmic,
                ticks: frame.rulers[axis].ticks.iter().map(tick).collect(),
            }
        });
        let row_height = ROW_HEIGHT.max(BAR_HEIGHT * count(&chart.traces, Mark::Bars));
        let height = if down.is_named { down.ticks.len() * row_height } else { HEIGHT };
        Self { title: &chart.title, caption: &chart.caption, height, across, down, traces, notes }
    }
}

/// Where a chart's points go.
struct Frame<'a> {
    chart: &'a Chart,
    rulers: [Ruler; 2],
    /// The axes that run across and down. Names run down, where they have room to be read.
    screen_axes: [usize; 2],
    /// The width that a group of bars has to itself.
    bar_pitch: f64,
}

impl<'a> Frame<'a> {
    fn new(chart: &'a Chart) -> Self {
        let values = |axis: usize| {
            chart.traces.iter().flat_map(|trace| drawable(chart, trace)).map(move |(_, p)| p[axis])
        };
        let has_bars = count(&chart.traces, Mark::Bars) > 0;
        let base = Some(0.0).filter(|&zero| has_bars && admits(&chart.y.scale, zero));
        let y = Ruler::new(&chart.y.scale, values(1).chain(base), 0.0);
        let mut x = Ruler::new(&chart.x.scale, values(0), 0.0);
        if has_bars {
            x = Ruler::new(&chart.x.scale, values(0), bar_pitch(chart, &x) * 0.7);
        }
        let screen_axes = if tick_names(&chart.x.scale).is_some() { [1, 0] } else { [0, 1] };
        Self { chart, bar_pitch: bar_pitch(chart, &x), rulers: [x, y], screen_axes }
    }

    /// A place on an axis, measured from the left or the top. Numbers rise upwards.
    fn on_screen(&self, axis: usize, place: f64) -> f64 {
        let is_upward =
            axis == 1 && self.screen_axes[1] == axis && tick_names(&self.chart.y.scale).is_none();
        rounded(if is_upward { 100.0 - place } else { place })
    }

    fn screen_point(&self, place: [f64; 2]) -> [f64; 2] {
        self.screen_axes.map(|axis| self.on_screen(axis, place[axis]))
    }

    fn draw(&self, position: usize, notes: &mut Vec<String>) -> TraceView {
        let traces = &self.chart.traces;
        let trace = &traces[position];
        let place = |(index, point): (usize, [f64; 2])| Point {
            index,
            place: [0, 1].map(|axis| self.rulers[axis].place(point[axis])),
        };
        let mut points: Vec<_> = drawable(self.chart, trace).map(place).collect();
        let mut view = TraceView { name: plain(&trace.name), ..TraceView::default() };
        match trace.mark {
            Mark::Dots => view.mark = "dotted",
            Mark::Line => {
                view.mark = "lined";
                let runs = points.chunk_by(|a, b| a.index + 1 == b.index);
                view.path =
                    runs.clone().filter(|run| run.len() > 1).map(|r| self.path(r)).collect();
                let marked = runs.filter(|run| points.len() <= MOST_MARKERS || run.len() == 1);
                points = marked.flatten().copied().collect();
            }
            Mark::Bars => {
                view.mark = "barred";
                let slot = count(&traces[..position], Mark::Bars);
                let bar = |point: &Point| (self.bar(point, slot), self.describe(trace, point));
                view.bars = thin::envelope(&points).iter().map(bar).collect();
                points.clear();
            }
        }
        let size = (DOTS / count(traces, Mark::Dots).max(1)).max(LEAST_DOTS);
        let dot = |point: &Point| (self.screen_point(point.place), self.describe(trace, point));
        [view.dots, view.outliers] =
            thin::sample_and_outliers(&points, size).map(|kept| kept.iter().map(dot).collect());
        if view.dots.len() < points.len() {
            let [shown, all] = [view.dots.len(), points.len()].map(|n| brief(n as f64));
            let name = if view.name.is_empty() { "Shown" } else { &view.name };
            let rings = if view.outliers.is_empty() { "" } else { ", with outlying ones as rings" };
            notes.push(format!("{name}: an even sample of {shown} of {all} points{rings}."));
        }
        view
    }

    fn path(&self, run: &[Point]) -> String {
        let vertex = |point: &Point| {
            let [x, y] = self.screen_point(point.place).map(|at| (10.0 * at).round());
            format!("{x},{y}")
        };
        format!("M{}", thin::envelope(run).iter().map(vertex).collect::<Vec<_>>().join(" "))
    }

    /// The bar that is `slot`-th in its group.
    fn bar(&self, point: &Point, slot: usize) -> [f64; 4] {
        let group = self.bar_pitch * BAR_FILL;
        let width = group / count(&self.chart.traces, Mark::Bars) as f64;
        let start = point.place[0] - group / 2.0 + slot as f64 * width;
        let corners = [[start, self.rulers[1].place(0.0)], [start + width, point.place[1]]];
        let corners = corners.map(|corner| self.screen_point(corner));
        let [(left, right), (top, bottom)] =
            [0, 1].map(|axis| bounds(corners.iter().map(|corner| corner[axis])));
        [left, top, right - left, bottom - top].map(rounded)
    }

    /// The point's name, or else its trace's, and its values.
    fn describe(&self, trace: &Trace, point: &Point) -> String {
        let [x, y] = trace.points[point.index];
        let [x, y] = [(&self.chart.x, x), (&self.chart.y, y)].map(|(axis, value)| {
            let name = match &axis.scale {
                Scale::Categories(names) => names.get((value.round() as usize).wrapping_sub(1)),
                _ => None,
            };
            name.map_or_else(|| brief(value), |name| plain(name))
        });
        let name = plain(trace.labels.get(point.index).unwrap_or(&trace.name));
        format!("{name} ({x}; {y})").trim_start().into()
    }
}

fn count(traces: &[Trace], mark: Mark) -> usize {
    traces.iter().filter(|trace| trace.mark == mark).count()
}

/// The points that both axes admit, with their indices.
fn drawable(chart: &Chart, trace: &Trace) -> impl Iterator<Item = (usize, [f64; 2])> + Clone {
    let points = trace.points.iter().copied().enumerate();
    points.filter(|&(_, [x, y])| admits(&chart.x.scale, x) && admits(&chart.y.scale, y))
}

fn bar_pitch(chart: &Chart, x: &Ruler) -> f64 {
    if let Some(names) = tick_names(&chart.x.scale) {
        return 100.0 / names.len() as f64;
    }
    let bars = chart.traces.iter().filter(|trace| trace.mark == Mark::Bars);
    let gaps = bars.flat_map(|trace| {
        let places = drawable(chart, trace).map(|(_, point)| x.place(point[0]));
        places.clone().zip(places.skip(1)).map(|(a, b)| (b - a).abs())
    });
    bounds(gaps).0.clamp(BAR_PITCHES[0], BAR_PITCHES[1])
}

/// What the reader should know of the points that are not drawn.
fn omissions(chart: &Chart) -> impl Iterator<Item = String> {
    let points = chart.traces.iter().flat_map(|trace| &trace.points);
    let finite = points.clone().filter(|point| point.iter().all(|x| x.is_finite())).count();
    let drawn: usize = chart.traces.iter().map(|trace| drawable(chart, trace).count()).sum();
    let off_axis = if chart.x.scale == Scale::Logarithmic || chart.y.scale == Scale::Logarithmic {
        "zero or negative on a logarithmic axis"
    } else {
        "in no category"
    };
    [(points.count() - finite, "not finite"), (finite - drawn, off_axis)]
        .into_iter()
        .filter(|&(number, _)| number > 0)
        .map(|(n, why)| format!("Points not drawn because they are {why}: {}.", brief(n as f64)))
}
