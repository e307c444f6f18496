//! What a model has to say, as a [`Summary`].

use rankwise_core::summary::{
    Axis, Chart, Column, Gallery, Image, Mark, Plot, Scale, Table, Trace, Value,
};
use rankwise_core::{Report, Result, Summary, largest};
use rankwise_linalg::MatRef;

use super::{HmmModel, Path, Ranks, Sequences};

/// The most symbols or columns listed for a state.
const LISTED: usize = 6;

/// The most states whose transitions are tabulated, or that are named or coloured in a chart.
const FEW_STATES: usize = 12;

/// The path is drawn as far as this many changes of state, and measurements as far as this many steps.
const DRAWN_CHANGES: usize = 150;
const DRAWN_STEPS: usize = 1500;

/// What a [`Summary`] may draw on, besides the model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Description<'a> {
    /// The account of the fit.
    pub report: Option<&'a Report>,
    /// Whether to make plots.
    pub plots: bool,
    /// The names of the symbols, or of the columns of measurements.
    pub names: Option<&'a [String]>,
    /// Sequences to score.
    pub data: Option<&'a Sequences>,
    /// Their Viterbi path, to draw.
    pub path: Option<&'a Path>,
}

impl HmmModel {
    /// Its figures, tables and plots.
    pub fn summary(&self, description: &Description<'_>) -> Result<Summary> {
        let k = self.state_count();
        let title = format!("A hidden Markov model of {k} state{}", if k == 1 { "" } else { "s" });
        let mut summary = Summary { title, ..Summary::default() };
        summary.detail("k", k);
        if let Some(data) = description.data {
            let (score, steps) = (self.log_likelihood(data)?, data.step_count() as f64);
            summary.figure("sequences", "Sequences", data.ranges().len());
            summary.figure("steps", "Steps", data.step_count());
            summary.figure("log_likelihood", "Log-likelihood", score);
            summary.figure("log_likelihood_per_step", "Per step", score / steps);
            if description.report.is_some() {
                summary.figure(
                    "bic",
                    "BIC",
                    self.parameter_count() as f64 * steps.ln() - 2.0 * score,
                );
            }
        }
        let name = |index: usize| {
            description.names.and_then(|names| names.get(index).cloned()).unwrap_or_else(|| {
                match self.gaussians() {
                    Some(_) => format!("column {}", index + 1),
                    None => index.to_string(),
                }
            })
        };
        summary.detail("initial", Value::from_iter(self.initial.iter().copied()));
        summary.detail("transitions", rows(self.transitions()));
        if let Some(table) = self.emissions() {
            summary.figure("alphabet", "Symbols", table.ncols());
            summary.detail("symbols", Value::from_iter((0..table.ncols()).map(name)));
            summary.detail("emissions", rows(table));
        } else if let Some(all) = self.gaussians() {
            summary.figure("covariance", "Covariance", all.form.name());
            summary.detail("means", rows(all.means()));
        }
        let Ranks { transitions, emissions } = self.ranks()?;
        summary.detail("transition_rank", transitions);
        summary.detail("emission_rank", emissions);
        description.report.into_iter().for_each(|report| summary.add_report(report));
        if description.report.is_none()
            && description.data.is_none()
            && transitions.min(emissions) < k
        {
            summary.warnings.push(format!(
                "this model is beyond the method of moments: its transitions have rank {transitions} and its \
                 emissions {emissions}, and both would have to be {k}"
            ));
        }
        summary.tables.push(self.state_table(name));
        summary.tables.extend((2..=FEW_STATES).contains(&k).then(|| self.transition_table()));
        if description.plots {
            if let Some((path, data)) = description.path.zip(description.data) {
                summary.plots.push(path_chart(&path.states, k));
                let measured = data.measurements().filter(|_| k <= FEW_STATES);
                summary
                    .plots
                    .extend(measured.map(|rows| measurement_chart(rows, &path.states, k, name(0))));
            }
            summary.plots.push(self.matrices());
            summary.plots.extend(description.report.and_then(progress_chart));
        }
        Ok(summary)
    }

    fn state_table(&self, name: impl Fn(usize) -> String) -> Table {
        let states = || 0..self.state_count();
        let stay = |state: usize| {
            let leaving: f64 =
                states().filter(|&to| to != state).map(|to| self.transitions()[(state, to)]).sum();
            Value::from((leaving > 0.0).then(|| leaving.recip()))
        };
        let mut columns = vec![
            (
                Column::new("state", "State", ""),
                states().map(|state| Value::from(state + 1)).collect(),
            ),
            (
                Column::new("share", "Share", "Its part of the steps in the long run."),
                self.stationary().into_iter().map(Value::Share).collect(),
            ),
            (
                Column::new("stay", "Stay", "The mean number of steps before it is left."),
                states().map(stay).collect(),
            ),
        ];
        if let Some(table) = self.emissions() {
            let likeliest = |state: usize| {
                let best = largest(table.row(state).iter().copied(), LISTED).into_iter();
                let listed = best.map(|symbol| {
                    format!("{} {:.1}%", name(symbol), 100.0 * table[(state, symbol)])
                });
                Value::from(Vec::from_iter(listed).join(", "))
            };
            columns.push((
                Column::new("likeliest", "Likeliest symbols", ""),
                states().map(likeliest).collect(),
            ));
        } else if let Some(all) = self.gaussians() {
            for j in 0..all.d.min(LISTED / 2) {
                let head = |key: &str, label: &str| {
                    Column::new(&format!("{key}{}", j + 1), &format!("{label} {}", name(j)), "")
                };
                columns.push((
                    head("mean", "Mean"),
                    states().map(|state| all.mean(state)[j].into()).collect(),
                ));
                columns.push((
                    head("sd", "SD"),
                    states().map(|state| all.variance(state, j).sqrt().into()).collect(),
                ));
            }
        }
        Table::from_columns("states", "States", columns)
    }

    fn transition_table(&self) -> Table {
        let mut columns = vec![(
            Column::new("from", "From", ""),
            (1..=self.state_count()).map(Value::from).collect(),
        )];
        for (to, column) in (1..).zip(self.transitions().col_iter()) {
            let head = Column::new(&format!("to{to}"), &format!("To {to}"), "");
            columns.push((head, column.iter().map(|&p| p.into()).collect()));
        }
        Table::from_columns("moves", "Transition probabilities", columns)
    }

    fn matrices(&self) -> Plot {
        let named = [
            ("Transitions", Some(self.transitions())),
            ("Emissions", self.emissions()),
            ("Means", self.means()),
        ];
        let image = |(name, matrix): (&str, Option<MatRef<'_, f64>>)| {
            matrix.map(|matrix| Image::sampled(name, matrix.shape(), |i, j| matrix[(i, j)]))
        };
        Plot::Gallery(Gallery {
            title: "The model".into(),
            caption: "Each state has a row.".into(),
            shared_range: false,
            images: named.into_iter().filter_map(image).collect(),
        })
    }
}

fn rows(matrix: MatRef<'_, f64>) -> Value {
    matrix.row_iter().map(|row| Value::from_iter(row.iter().copied())).collect()
}

fn path_chart(states: &[u32], k: usize) -> Plot {
    let (mut points, mut drawn) = (Vec::new(), 0);
    for run in states.chunk_by(PartialEq::eq).take(DRAWN_CHANGES + 1) {
        points.extend([drawn, drawn + run.len()].map(|step| [step as f64, f64::from(run[0] + 1)]));
        drawn += run.len();
    }
    let names = Scale::Categories((1..=k).map(|state| state.to_string()).collect());
    Plot::Chart(Chart {
        title: "The likeliest path".into(),
        caption: extent(drawn, states.len()),
        x: Axis::linear("Step"),
        y: Axis {
            label: "State".into(),
            scale: if k <= FEW_STATES { names } else { Scale::Linear },
        },
        traces: vec![Trace { points, ..Trace::default() }],
    })
}

fn measurement_chart(rows: MatRef<'_, f64>, states: &[u32], k: usize, name: String) -> Plot {
    let drawn = states.len().min(DRAWN_STEPS);
    let trace = |state: usize| {
        let steps = (0..drawn).filter(|&step| states[step] as usize == state);
        let points = steps.map(|step| [(step + 1) as f64, rows[(step, 0)]]).collect();
        Trace { name: format!("State {}", state + 1), mark: Mark::Dots, points, labels: Vec::new() }
    };
    Plot::Chart(Chart {
        title: "Measurements by state".into(),
        caption: extent(drawn, states.len()),
        x: Axis::linear("Step"),
        y: Axis::linear(name),
        traces: (0..k).map(trace).collect(),
    })
}

fn extent(drawn: usize, total: usize) -> String {
    if drawn < total { format!("The first {drawn} of {total} steps.") } else { String::new() }
}

/// `None` if the start was already within a nat of the end.
fn progress_chart(report: &Report) -> Option<Plot> {
    let points =
        Vec::from_iter((0u32..).zip(&report.objective).map(|(pass, &score)| [pass.into(), score]));
    let gain = report.objective.last()? - report.objective.first()?;
    (gain >= 1.0).then(|| {
        Plot::Chart(Chart {
            title: "Baum-Welch".into(),
            caption: String::new(),
            x: Axis::linear("Pass"),
            y: Axis::linear("Log-likelihood"),
            traces: vec![Trace { points, ..Trace::default() }],
        })
    })
}
