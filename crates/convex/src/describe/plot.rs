//! Drawings of a function of one or two coordinates.

use rankwise_core::summary::{Axis, Chart, Mark, Plot, Trace};

use crate::domain::Domain;
use crate::{Compiled, Function, Interval, Point, Shape, Variable};

/// The steps along a curve, and along each side of a map.
pub(super) const CURVE_STEPS: usize = 200;
const MAP_STEPS: usize = 72;

/// How far a drawing reaches where the domain has no end.
const REACH: f64 = 3.0;

/// The shares of a map that lie under each of its level curves.
const LEVELS: [f64; 4] = [0.1, 0.35, 0.6, 0.85];

/// A point or a chord to draw over the function, and its name.
pub(super) type Overlay<'a> = (String, &'a [Point]);

/// The graph of a function of one coordinate, or level curves of one of two.
pub(super) fn overview(function: &Function, overlays: &[Overlay<'_>]) -> Option<Plot> {
    let variables = function.variables();
    if !(1..=2).contains(&variables.dimension()) {
        return None;
    }
    let (mut compiled, region) = (function.compile().ok()?, Domain::of(function).ok()?.region);
    let places = |points: &[Point]| {
        Vec::from_iter(points.iter().filter_map(|point| variables.coordinates(point).ok()))
    };
    let marked = Vec::from_iter(overlays.iter().flat_map(|overlay| places(overlay.1)));
    let span = |axis: usize| window(region[axis], marked.iter().map(|point| point[axis]));
    let mut labels = variables.list().iter().flat_map(coordinate_names);
    let (x, y) = (Axis::linear(labels.next()?), labels.next());
    let (caption, mut traces) = match y {
        None => ("", vec![curve(&mut compiled, span(0))]),
        Some(_) => ("Dots trace level curves.", level_curves(&mut compiled, [span(0), span(1)])),
    };
    for (name, points) in overlays {
        let mut drawn = |at: &Vec<f64>| [at[0], *at.get(1).unwrap_or(&compiled.value(at))];
        let points = places(points).iter().map(&mut drawn).collect();
        traces.push(Trace { name: name.clone(), points, ..Trace::default() });
    }
    let (title, y) = (function.expr().brief(), Axis::linear(y.unwrap_or("Value".into())));
    let has_points = traces.iter().any(|trace| !trace.points.is_empty());
    has_points.then(|| Plot::Chart(Chart { title, caption: caption.into(), x, y, traces }))
}

/// The number that is this share of the way from one to the other.
pub(super) fn between(from: f64, to: f64, share: f64) -> f64 {
    (1.0 - share) * from + share * to
}

fn coordinate_names(variable: &Variable) -> Vec<String> {
    match variable.expr.shape() {
        Shape::SCALAR => vec![variable.name.to_string()],
        _ => (0..variable.dimension()).map(|at| format!("{}[{at}]", variable.name)).collect(),
    }
}

/// The range to draw: a coordinate's own if that has ends, or else a stretch that holds what is marked.
fn window(range: Interval, marked: impl Iterator<Item = f64>) -> Interval {
    if (range.high - range.low).is_finite() {
        return range;
    }
    let marked = marked.map(Interval::point).reduce(Interval::hull);
    let core = marked.unwrap_or(Interval::point(0f64.max(range.low).min(range.high)));
    let margin = if core.high > core.low { (core.high - core.low) / 8.0 } else { REACH };
    Interval::new(core.low - margin, core.high + margin).meet(range)
}

fn grid(range: Interval, steps: usize) -> Vec<f64> {
    (0..=steps).map(|step| between(range.low, range.high, step as f64 / steps as f64)).collect()
}

fn curve(compiled: &mut Compiled, range: Interval) -> Trace {
    let all = grid(range, CURVE_STEPS).into_iter().map(|x| [x, compiled.value(&[x])]);
    let mut points = Vec::from_iter(all.skip_while(|point| !point[1].is_finite()));
    while points.pop_if(|point| !point[1].is_finite()).is_some() {}
    Trace { name: "The function".into(), points, ..Trace::default() }
}

/// For each level, the points at which it crosses the lines of a grid.
fn level_curves(compiled: &mut Compiled, ranges: [Interval; 2]) -> Vec<Trace> {
    let [xs, ys] = ranges.map(|range| grid(range, MAP_STEPS));
    let places = ys.iter().flat_map(|&y| xs.iter().map(move |&x| [x, y]));
    let nodes = Vec::from_iter(places.map(|at| (at, compiled.value(&at))));
    let mut values = Vec::from_iter(nodes.iter().map(|node| node.1).filter(|it| it.is_finite()));
    values.sort_by(f64::total_cmp);
    let level = |share: &f64| values.get((share * values.len() as f64) as usize).copied();
    let mut levels = Vec::from_iter(LEVELS.iter().filter_map(level));
    levels.dedup();

    let across = nodes.chunks(xs.len()).flat_map(|row| row.iter().zip(&row[1..]));
    let edges = across.chain(nodes.iter().zip(&nodes[xs.len()..]));
    let trace = |level: f64| {
        let crossings = edges.clone().filter_map(|(&(from, first), &(to, second))| {
            let share = (level - first) / (second - first);
            let crosses = (first + second).is_finite() && (first <= level) != (second <= level);
            crosses.then(|| [0, 1].map(|axis| between(from[axis], to[axis], share)))
        });
        let name = format!("Value {}", super::rounded(level, 3));
        Trace { name, mark: Mark::Dots, points: crossings.collect(), labels: Vec::new() }
    };
    levels.into_iter().map(trace).collect()
}
