//! Matrix completion and robust PCA.

use rankwise_core::Summary;
use rankwise_core::summary::{
    Axis, Chart, Column, Gallery, Image, Mark, Plot, Table, Trace, Value,
};
use rankwise_linalg::MatRef;

use super::components::Components;
use super::spectral::singular_values;
use super::{Describe, Description, axis_for};
use crate::completion::CompletionModel;
use crate::robust::RobustPcaModel;

/// How many rows are drawn as images, when each is one.
const FRAMES: usize = 6;

impl Describe for CompletionModel {
    fn shape(&self) -> (usize, usize) {
        CompletionModel::shape(self)
    }

    fn summary(&self, description: &Description<'_>) -> Summary {
        let shape = self.shape();
        let mut summary = description.start("Completion", shape);
        let form = if self.is_gaussian() { "probabilistic PCA" } else { "least squares" };
        summary.figure("fitted_by", "Fitted by", form);
        summary.figure(
            "units",
            "Units",
            self.column_scales().map_or("as given", |_| "standardised"),
        );
        summary.figure("rank", "Rank", self.rank());
        summary.figure("penalty", "Penalty", self.penalty());
        summary.figure("held_out_rmse", "Held-out RMSE", self.held_out_rmse());
        summary.figure("training_rmse", "Training RMSE", self.training_rmse());
        summary.figure("incoherence", "Incoherence", self.incoherence());
        summary.figure("observed", "Observed entries", self.observed());
        summary.detail("singular_values", Value::from_iter(self.singular_values().iter().copied()));
        description.finish(summary, "Relative objective", || {
            let mut plots = Vec::from_iter(penalty_path(self));
            plots.extend(directions(self.singular_values(), self.column_factors(), description));
            let fitted = |i, j| self.predict(Some(i), Some(j));
            plots.push(heat_map("The fitted matrix", shape, description, fitted));
            plots
        })
    }
}

impl Describe for RobustPcaModel {
    fn shape(&self) -> (usize, usize) {
        RobustPcaModel::shape(self)
    }

    fn summary(&self, description: &Description<'_>) -> Summary {
        let (shape, values) = (self.shape(), self.singular_values());
        let mut summary = description.start("Robust PCA", shape);
        summary.figure("rank", "Rank", self.rank());
        summary.figure("corrupted", "Corrupted entries", self.corrupted());
        summary.figure("corrupted_share", "Share corrupted", Value::Share(self.corrupted_share()));
        summary.figure("noise", "Noise", self.noise());
        summary.figure("units", "Units", self.column_scales().map_or("as given", |_| "balanced"));
        summary.detail("weight", self.weight());
        summary.detail("singular_values", Value::from_iter(values.iter().copied()));
        if self.corrupted() > 0 {
            summary.tables.push(largest_errors(self, description));
        }
        description.finish(summary, "Relative residual", || {
            let mut plots = vec![heat_map("The low-rank part", shape, description, |i, j| {
                low_rank(self, i, j)
            })];
            if self.corrupted() > 0 {
                plots.push(heat_map("The sparse part", shape, description, |i, j| {
                    self.sparse()[(i, j)]
                }));
            }
            plots.extend(directions(values, self.v(), description));
            plots
        })
    }
}

fn low_rank(model: &RobustPcaModel, row: usize, column: usize) -> f64 {
    let terms = model.singular_values().iter().enumerate();
    terms.map(|(a, value)| model.u()[(row, a)] * value * model.v()[(column, a)]).sum()
}

fn largest_errors(model: &RobustPcaModel, description: &Description<'_>) -> Table {
    let (sparse, names) = (model.sparse(), description.names);
    let magnitudes = sparse.row_iter().flat_map(|row| row.iter().map(|error| error.abs()));
    let rows = rankwise_core::largest(magnitudes, 10).into_iter().map(|place| {
        let (i, j) = (place / sparse.ncols(), place % sparse.ncols());
        let (fitted, error) = (low_rank(model, i, j), sparse[(i, j)]);
        vec![names.row(i).into(), names.column(j).into(), (fitted + error).into(), fitted.into()]
    });
    let columns =
        [("row", "Row"), ("column", "Column"), ("given", "Given"), ("fitted", "Low-rank value")];
    Table {
        key: "largest_errors".into(),
        title: "The most corrupted entries".into(),
        columns: columns.map(|(key, label)| Column::new(key, label, "")).into(),
        rows: rows.collect(),
    }
}

fn penalty_path(model: &CompletionModel) -> Option<Plot> {
    let trials = model.trials();
    let trace = Trace {
        name: String::new(),
        mark: Mark::Dots,
        points: trials.iter().map(|trial| [trial.penalty, trial.error]).collect(),
        labels: trials.iter().map(|trial| format!("rank {}", trial.rank)).collect(),
    };
    (trials.len() > 1).then(|| {
        let errors = Vec::from_iter(trials.iter().map(|trial| trial.error));
        Plot::Chart(Chart {
            title: "Choosing the penalty".into(),
            caption: "Each dot is one trial fit, judged on entries that it did not see.".into(),
            x: Axis::logarithmic("Penalty"),
            y: axis_for("Held-out RMSE", &errors),
            traces: vec![trace],
        })
    })
}

/// The singular values of a low-rank part, and the d × k `factors` of its columns.
fn directions(
    values: &[f64],
    factors: MatRef<'_, f64>,
    description: &Description<'_>,
) -> Vec<Plot> {
    if values.is_empty() {
        return Vec::new();
    }
    let description = &Description { scores: None, ..*description };
    let components = Components {
        weights: factors.transpose(),
        noun: "Component",
        entry: "Loading",
        description,
    };
    [singular_values(values)].into_iter().chain(components.plots("Score")).collect()
}

/// A matrix as one picture or, if its rows or columns are images, as a few of those.
fn heat_map(
    title: &str,
    (rows, columns): (usize, usize),
    description: &Description<'_>,
    entry: impl Fn(usize, usize) -> f64,
) -> Plot {
    let (names, entry) = (description.names, &entry);
    let spaced = |count: usize| (0..count).step_by(count.div_ceil(FRAMES));
    let (shape, images) = if let Some(shape) = description.image_of(columns) {
        let frame = |row| {
            Image::sampled(format!("Row {}", names.row(row)), shape, |i, j| {
                entry(row, i * shape.1 + j)
            })
        };
        (shape, spaced(rows).map(frame).collect())
    } else if let Some(shape) = description.image_of(rows) {
        let frame = |column| {
            Image::sampled(format!("Column {}", names.column(column)), shape, |i, j| {
                entry(i * shape.1 + j, column)
            })
        };
        (shape, spaced(columns).map(frame).collect())
    } else {
        ((rows, columns), vec![Image::sampled("", (rows, columns), entry)])
    };
    let sampled = shape.0.max(shape.1) > Image::SIDE;
    let caption = if sampled { "Only evenly spaced rows and columns are drawn." } else { "" };
    Plot::Gallery(Gallery {
        title: title.into(),
        caption: caption.into(),
        shared_range: true,
        images,
    })
}
