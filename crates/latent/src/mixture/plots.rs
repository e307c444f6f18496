//! Drawings of a mixture: densities on a line, or ellipses on a plane.

use std::f64::consts::TAU;

use rankwise_core::summary::{Axis, Chart, Mark, Plot, Trace};
use rankwise_linalg::{Mat, MatRef, product, svd};

use super::{Description, MixtureModel};

/// The most rows that are drawn.
const DOTS: usize = 2000;

/// The points of one component's curve.
const POINTS: usize = 64;

/// The most bars of a histogram.
const BARS: usize = 60;

/// The squared radius within which a standard Gaussian on a plane has 95 % of its mass: −2 ln 0.05.
const RADIUS_SQUARED: f64 = 5.991;

pub fn all(model: &MixtureModel, description: &Description<'_>) -> Vec<Plot> {
    let rows = description.rows.filter(|rows| rows.ncols() == model.gaussians.d);
    let main = match model.gaussians.d {
        1 => Some(densities(model, rows, description)),
        _ => ellipses(model, rows, description),
    };
    let bic = description.candidates.iter().map(|one| [one.k as f64, one.score.bic()]);
    let heights = description.report.iter().flat_map(|report| &report.objective).enumerate();
    let heights = heights.map(|(pass, &height)| [pass as f64, height]);
    let curves = [
        curve("Choice of k", ["k", "BIC"], bic.collect()),
        curve("Convergence", ["Pass", "Mean log density"], heights.collect()),
    ];
    main.into_iter().chain(curves.into_iter().flatten()).map(Plot::Chart).collect()
}

fn curve(title: &str, [x, y]: [&str; 2], points: Vec<[f64; 2]>) -> Option<Chart> {
    (points.len() > 2).then(|| Chart {
        title: title.into(),
        x: Axis::linear(x),
        y: Axis::linear(y),
        traces: vec![Trace { points, ..Trace::default() }],
        ..Chart::default()
    })
}

fn trace(name: impl Into<String>, mark: Mark, points: impl Iterator<Item = [f64; 2]>) -> Trace {
    Trace { name: name.into(), mark, points: points.collect(), labels: Vec::new() }
}

fn densities(
    model: &MixtureModel,
    rows: Option<MatRef<'_, f64>>,
    description: &Description<'_>,
) -> Chart {
    let k = model.weights.len();
    let shape = |c: usize| (model.means()[(c, 0)], model.gaussians.variance(c, 0).sqrt());
    // Each component gets points of its own, or a narrow one could fall between them.
    let own = |c: usize| {
        let (mean, deviation) = shape(c);
        (0..=POINTS).map(move |i| mean + deviation * (8.0 * i as f64 / POINTS as f64 - 4.0))
    };
    let density = |c: usize, x: f64| {
        let (mean, deviation) = shape(c);
        model.weights[c] * (-0.5 * ((x - mean) / deviation).powi(2)).exp()
            / (deviation * TAU.sqrt())
    };
    let mut places = Vec::from_iter((0..k).flat_map(own));
    places.sort_by(f64::total_cmp);
    let mut traces = Vec::from_iter(rows.and_then(|rows| histogram(rows, description.weights)));
    let whole = places.iter().map(|&x| [x, (0..k).map(|c| density(c, x)).sum()]);
    traces.push(trace("Mixture", Mark::Line, whole));
    traces.extend((0..k).map(|c| {
        trace(format!("Component {}", c + 1), Mark::Line, own(c).map(|x| [x, density(c, x)]))
    }));
    let (x, y) = (Axis::linear(description.column(0)), Axis::linear("Density"));
    Chart { title: "Density".into(), caption: String::new(), x, y, traces }
}

/// Bars of the rows' density. Values on a grid get a whole number of its steps in each bar.
fn histogram(rows: MatRef<'_, f64>, weights: Option<&[f64]>) -> Option<Trace> {
    let mut values = Vec::from_iter(rows.col(0).iter().copied());
    values.sort_unstable_by(f64::total_cmp);
    let step = values
        .windows(2)
        .map(|pair| pair[1] - pair[0])
        .filter(|&gap| gap > 0.0)
        .reduce(f64::min)?;
    let weight = |row: usize| weights.and_then(|weights| weights.get(row)).copied().unwrap_or(1.0);
    let total: f64 = (0..values.len()).map(weight).sum();
    let bars = (2.0 * total.sqrt()).clamp(values.len().min(10) as f64, BARS as f64);
    let (low, range) = (values[0] - step / 2.0, values[values.len() - 1] - values[0] + step);
    let width = step * (range / bars / step).ceil();
    let mut masses = vec![0.0; BARS + 1];
    for (row, value) in rows.col(0).iter().enumerate() {
        masses[(((value - low) / width) as usize).min(BARS)] += weight(row);
    }
    let filled = masses.into_iter().enumerate().filter(|&(_, mass)| mass > 0.0);
    Some(trace(
        "Data",
        Mark::Bars,
        filled.map(|(bar, mass)| [low + (bar as f64 + 0.5) * width, mass / total / width]),
    ))
}

fn ellipses(
    model: &MixtureModel,
    rows: Option<MatRef<'_, f64>>,
    description: &Description<'_>,
) -> Option<Chart> {
    let (k, d) = model.means().shape();
    let plane = if d == 2 { Mat::identity(2, 2) } else { widest_plane(model)? };
    let centres = product(model.means(), plane.as_ref());
    let mut traces = Vec::from_iter(rows.map(|rows| {
        let step = rows.nrows().div_ceil(DOTS).max(1);
        let drawn = Mat::from_fn(rows.nrows().div_ceil(step), d, |i, j| rows[(i * step, j)]);
        let dots = product(drawn.as_ref(), plane.as_ref());
        trace("Data", Mark::Dots, dots.row_iter().map(|dot| [dot[0], dot[1]]))
    }));
    for c in 0..k {
        let spread = |a: usize, b: usize| {
            let partners = |i| if model.covariance().is_matrix() { 0..d } else { i..i + 1 };
            let entry = |i, j| {
                plane[(i, a)]
                    * model.gaussians.entry(model.covariances(), c, [i, j])
                    * plane[(j, b)]
            };
            RADIUS_SQUARED * (0..d).flat_map(|i| partners(i).map(move |j| entry(i, j))).sum::<f64>()
        };
        // The Cholesky factor of the covariance takes a circle to the ellipse.
        let width = spread(0, 0).sqrt();
        let slant = spread(0, 1) / width;
        let height = (spread(1, 1) - slant * slant).max(0.0).sqrt();
        let outline = (0..=POINTS).map(|i| {
            let (sin, cos) = (TAU * i as f64 / POINTS as f64).sin_cos();
            [centres[(c, 0)] + width * cos, centres[(c, 1)] + slant * cos + height * sin]
        });
        traces.push(trace(format!("Component {}", c + 1), Mark::Line, outline));
    }
    let mut caption = String::from("Each ellipse holds 95 % of its component.");
    let mut labels = [0, 1].map(|j| description.column(j));
    if d > 2 {
        caption += " The plane is the one in which the means lie furthest apart.";
        labels = ["First direction", "Second direction"].map(String::from);
    }
    let [x, y] = labels.map(Axis::linear);
    Some(Chart { title: "Components".into(), caption, x, y, traces })
}

/// The two leading directions of the means, with each column in units of its deviation within components.
fn widest_plane(model: &MixtureModel) -> Option<Mat<f64>> {
    let (k, d) = model.means().shape();
    let columns = Vec::from_iter((0..d).map(|j| model.column_moments(j)));
    let spread = Mat::from_fn(k.max(2), d, |c, j| match (model.weights.get(c), columns[j]) {
        (Some(weight), [mean, _, within]) => {
            (model.means()[(c, j)] - mean) * (weight / within).sqrt()
        }
        (None, _) => 0.0,
    });
    let directions = svd(spread.as_ref()).ok()?.v;
    Some(Mat::from_fn(d, 2, |j, axis| directions[(j, axis)] / columns[j][2].sqrt()))
}
