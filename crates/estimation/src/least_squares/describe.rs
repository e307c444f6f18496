//! What a linear model has to say, as a [`Summary`].

use rankwise_core::summary::{Axis, Chart, Column, Mark, Plot, Table, Trace, Value};
use rankwise_core::{Report, Summary};
use rankwise_linalg::{Mat, MatRef, Matrix};
use rayon::prelude::*;
use statrs::distribution::{ContinuousCDF, Normal};

use super::LinearModel;
use super::data::Observations;

/// The most points in a chart, and the most responses that get charts.
const POINTS: usize = 2000;
const DRAWN: usize = 6;

/// What a [`LinearModel`]'s [`Summary`] may draw on, besides the model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Description<'a> {
    /// The account of the fit.
    pub report: Option<&'a Report>,
    /// Whether to make plots. They need `data`.
    pub plots: bool,
    /// The rows and responses that the model was fitted to.
    pub data: Option<(Matrix<'a>, MatRef<'a, f64>)>,
    /// Their weights.
    pub weights: Option<&'a [f64]>,
    /// A name for each response, or none.
    pub responses: &'a [String],
    /// The name of each row of `data`, or none. Only plots use them.
    pub rows: &'a [String],
    /// The level of the intervals, if not 0.95.
    pub level: Option<f64>,
}

impl Description<'_> {
    fn row(&self, row: usize) -> String {
        format!("Row {}", self.rows.get(row).cloned().unwrap_or_else(|| (row + 1).to_string()))
    }

    fn level(&self) -> f64 {
        self.level.unwrap_or(0.95)
    }
    fn response(&self, response: usize) -> String {
        self.responses.get(response).cloned().unwrap_or_else(|| format!("y{}", response + 1))
    }
}

type Statistic = (&'static str, &'static str, fn(&LinearModel, usize) -> Option<f64>);

const STATISTICS: [Statistic; 8] = [
    ("residual_sd", "Residual SD", LinearModel::residual_sd),
    ("r_squared", "R²", LinearModel::r_squared),
    ("adjusted_r_squared", "Adjusted R²", LinearModel::adjusted_r_squared),
    ("f_statistic", "F", |model, k| Some(model.f_test(k)?.statistic)),
    ("f_p_value", "p of F", |model, k| Some(model.f_test(k)?.p_value)),
    ("log_likelihood", "Log-likelihood", |model, k| Some(model.log_likelihood(k))),
    ("aic", "AIC", LinearModel::aic),
    ("bic", "BIC", LinearModel::bic),
];

impl LinearModel {
    /// Its figures, tables and plots. With one response, `coefficients` and `standard_errors` are flat lists; with
    /// several, each term has a list.
    pub fn summary(&self, description: &Description<'_>) -> Summary {
        let (responses, errors) = (0..self.responses(), self.standard_errors());
        let method =
            if self.penalty > 0.0 { "Ridge regression" } else { "Least-squares regression" };
        let title = match description.responses {
            [] => method.into(),
            names => format!("{method} of {}", names.join(", ")),
        };
        let mut summary = Summary { title, ..Summary::default() };
        summary.figure("rows", "Rows", self.rows);
        summary.figure("rank", "Rank", self.rank);
        let whole = |x: f64| if x.fract() == 0.0 { Value::Count(x as u64) } else { x.into() };
        summary.figure(
            "degrees_of_freedom",
            "Degrees of freedom",
            self.degrees_of_freedom().map(whole),
        );
        if self.penalty > 0.0 {
            summary.figure("ridge", "Ridge penalty", self.penalty);
        }
        summary.tables.push(self.estimates(errors.as_ref(), description));
        if responses.len() == 1 {
            for (key, label, statistic) in STATISTICS {
                summary.figure(key, label, finite(statistic(self, 0)));
            }
        } else {
            let names = responses.clone().map(|k| description.response(k).into()).collect();
            let mut columns = vec![(Column::new("response", "Response", ""), names)];
            columns.extend(STATISTICS.map(|(key, label, statistic)| {
                (
                    Column::new(key, label, ""),
                    responses.clone().map(|k| finite(statistic(self, k))).collect(),
                )
            }));
            summary.tables.push(Table::from_columns("fits", "Fit of each response", columns));
        }
        summary.figure("condition_number", "Condition number", finite(self.condition_number()));
        summary.detail("confidence", description.level());
        summary.detail("terms", Value::from_iter(self.terms()));
        summary.detail("coefficients", by_term(&self.coefficients));
        summary.detail("standard_errors", errors.as_ref().map(by_term));
        description.report.into_iter().for_each(|report| summary.add_report(report));
        if description.plots {
            summary.plots.extend(self.diagnostics(description).into_iter().flatten());
        }
        summary
    }

    fn estimates(&self, errors: Option<&Mat<f64>>, description: &Description<'_>) -> Table {
        let terms = self.terms();
        let cells = || (0..self.responses()).flat_map(|k| (0..terms.len()).map(move |j| (j, k)));
        let mut columns = Vec::new();
        if self.responses() > 1 {
            let names = cells().map(|(_, k)| description.response(k).into());
            columns.push((Column::new("response", "Response", ""), names.collect()));
        }
        columns.push((
            Column::new("term", "Term", ""),
            cells().map(|(j, _)| terms[j].as_str().into()).collect(),
        ));
        let (t, p, intervals) =
            (self.t_values(), self.p_values(), self.intervals(description.level()).ok());
        let [from, to] =
            ["from", "to"].map(|end| format!("{}% {end}", (description.level() * 100.0) as f32));
        let chance = "The chance of a t this far from zero if the coefficient were zero.";
        let numbers = [
            ("coefficient", "Coefficient", "", Some(&self.coefficients)),
            ("standard_error", "Standard error", "", errors),
            ("t", "t", "The coefficient over its standard error.", t.as_ref()),
            ("p", "p", chance, p.as_ref()),
            ("lower", &from, "", intervals.as_ref().map(|intervals| &intervals.lower)),
            ("upper", &to, "", intervals.as_ref().map(|intervals| &intervals.upper)),
        ];
        columns.extend(numbers.into_iter().filter_map(|(key, label, meaning, values)| {
            let values = values?;
            Some((
                Column::new(key, label, meaning),
                cells().map(|cell| finite(Some(values[cell]))).collect(),
            ))
        }));
        Table::from_columns("estimates", "Coefficients", columns)
    }

    /// `None` without data that suits the model.
    fn diagnostics(&self, description: &Description<'_>) -> Option<Vec<Plot>> {
        let (x, y) = description.data.filter(|(_, y)| y.ncols() == self.responses())?;
        let observations = Observations::new(x.shape().0, y, description.weights).ok()?;
        let (fitted, leverages) = (self.predict(x).ok()?, self.leverages(x).ok());
        let charts = (0..self.responses().min(DRAWN)).flat_map(|k| {
            let mut points = Vec::from_iter(observations.rows().map(|row| {
                let weight = observations.weight(row);
                let residual = (y[(row, k)] - fitted[(row, k)]) * weight.sqrt();
                let leverage = leverages.as_ref().map_or(0.0, |leverages| leverages[row] * weight);
                Point { row, observed: y[(row, k)], fitted: fitted[(row, k)], residual, leverage }
            }));
            points.par_sort_unstable_by(|a, b| {
                a.residual.total_cmp(&b.residual).then(a.row.cmp(&b.row))
            });
            let suffix = if self.responses() > 1 {
                format!(": {}", description.response(k))
            } else {
                String::new()
            };
            let sd = self.residual_sd(k).filter(|&sd| sd > 0.0);
            let [residuals, agreement] = scatter_charts(&points, description);
            let charts = [
                Some(residuals),
                sd.map(|sd| quantile_chart(&points, sd, description)),
                Some(agreement),
            ];
            charts.into_iter().flatten().map(move |chart| {
                Plot::Chart(Chart { title: chart.title.clone() + &suffix, ..chart })
            })
        });
        Some(charts.collect())
    }
}

fn finite(value: Option<f64>) -> Value {
    value.filter(|value| value.is_finite()).into()
}

fn by_term(values: &Mat<f64>) -> Value {
    match values.ncols() {
        1 => values.col(0).iter().copied().collect(),
        _ => values.row_iter().map(|row| Value::from_iter(row.iter().copied())).collect(),
    }
}

struct Point {
    row: usize,
    observed: f64,
    fitted: f64,
    /// Times the root of the row's weight.
    residual: f64,
    leverage: f64,
}

/// The places to draw of so many sorted values: both tails in full, so that no outlier is hidden, and even steps
/// between.
fn drawn(count: usize) -> impl Iterator<Item = usize> {
    let tail = POINTS / 40;
    let step = count.saturating_sub(2 * tail).div_ceil(POINTS - 2 * tail).max(1);
    (0..count).filter(move |&place| place < tail || place + tail >= count || place % step == 0)
}

/// Dots, each with its row, and the line through the origin of this slope that they should follow.
fn chart(
    title: &str,
    advice: &str,
    labels: [&str; 2],
    slope: f64,
    dots: &[(usize, [f64; 2])],
    description: &Description<'_>,
) -> Chart {
    let (names, points): (_, Vec<_>) =
        drawn(dots.len()).map(|at| (description.row(dots[at].0), dots[at].1)).unzip();
    let caption = match points.len() {
        shown if shown < dots.len() => format!(
            "{advice} {shown} of {} rows are drawn, the largest residuals among them.",
            dots.len()
        ),
        _ => advice.into(),
    };
    let ends = [f64::min, f64::max].map(|pick| points.iter().map(|point| point[0]).reduce(pick));
    let line = Trace {
        points: ends.into_iter().flatten().map(|x| [x, slope * x]).collect(),
        ..Trace::default()
    };
    let traces = vec![Trace { name: String::new(), mark: Mark::Dots, points, labels: names }, line];
    Chart {
        title: title.into(),
        caption,
        x: Axis::linear(labels[0]),
        y: Axis::linear(labels[1]),
        traces,
    }
}

fn scatter_charts(points: &[Point], description: &Description<'_>) -> [Chart; 2] {
    let weighted = description.weights.is_some();
    let against_fitted = |value: fn(&Point) -> f64| {
        Vec::from_iter(points.iter().map(|point| (point.row, [point.fitted, value(point)])))
    };
    [
        chart(
            "Residuals against fitted values",
            "A curve suggests a missing term, and a funnel unequal variances.",
            ["Fitted", if weighted { "Weighted residual" } else { "Residual" }],
            0.0,
            &against_fitted(|point| point.residual),
            description,
        ),
        chart(
            "Observed against fitted values",
            "A perfect fit lies on the line.",
            ["Fitted", "Observed"],
            1.0,
            &against_fitted(|point| point.observed),
            description,
        ),
    ]
}

fn quantile_chart(points: &[Point], sd: f64, description: &Description<'_>) -> Chart {
    // A row of leverage 1 is fitted exactly, whatever its error.
    let free = points.iter().filter(|point| point.leverage < 1.0 - f64::EPSILON.sqrt());
    let mut dots = Vec::from_iter(
        free.map(|point| (point.row, [0.0, point.residual / sd / (1.0 - point.leverage).sqrt()])),
    );
    dots.par_sort_by(|a, b| a.1[1].total_cmp(&b.1[1]));
    let count = dots.len();
    for place in drawn(count) {
        dots[place].1[0] = Normal::standard().inverse_cdf((place as f64 + 0.5) / count as f64);
    }
    let advice =
        "Normal errors follow the line; in a small sample the p values and intervals rely on that.";
    chart(
        "Normal quantiles of the residuals",
        advice,
        ["Normal quantile", "Standardised residual"],
        1.0,
        &dots,
        description,
    )
}
