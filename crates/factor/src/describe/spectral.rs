//! The SVD, PCA and latent semantic indexing.

use rankwise_core::Summary;
use rankwise_core::summary::{Axis, Chart, Column, Mark, Plot, Trace, Value};

use super::components::Components;
use super::{Describe, Description, counted, spectrum};
use crate::lsi::LsiModel;
use crate::pca::PcaModel;
use crate::svd::LowRankModel;

const RESIDUAL: &str = "Relative residual";

impl Describe for LowRankModel {
    fn shape(&self) -> (usize, usize) {
        (self.u().nrows(), self.vt().ncols())
    }

    fn summary(&self, description: &Description<'_>) -> Summary {
        let values = self.singular_values();
        let mut summary = description.start(&counted(values.len(), "singular value"), self.shape());
        summary.figure("relative_error", "Relative error", self.relative_error());
        summary.figure("frobenius_error", "Frobenius error", self.frobenius_error());
        summary.figure("operator_error", "Operator error", self.operator_error());
        summary.detail("singular_values", Value::from_iter(values.iter().copied()));
        let norm = self.norm().max(f64::MIN_POSITIVE);
        let shares = Vec::from_iter(values.iter().map(|value| (value / norm).powi(2)));
        let components =
            Components { weights: self.vt(), noun: "Component", entry: "Loading", description };
        let value = Column::new("singular_value", "Singular value", "");
        components.add_tables(
            &mut summary,
            "triplets",
            falling(value, values, &shares, "sum of squares"),
        );
        description.finish(summary, RESIDUAL, || {
            let mut plots = vec![singular_values(values), cumulative(&shares, "sum of squares")];
            plots.extend(components.plots("Score"));
            plots
        })
    }
}

impl Describe for PcaModel {
    fn shape(&self) -> (usize, usize) {
        (self.row_count(), self.mean().len())
    }

    fn summary(&self, description: &Description<'_>) -> Summary {
        let (variances, shares) = (self.explained_variance(), self.explained_variance_ratio());
        let mut summary =
            description.start(&counted(variances.len(), "principal component"), self.shape());
        summary.figure(
            "explained",
            "Variance explained",
            Value::Share(shares.iter().sum::<f64>().min(1.0)),
        );
        summary.figure("total_variance", "Total variance", self.total_variance());
        summary.detail("explained_variance", Value::from_iter(variances.iter().copied()));
        summary.detail("explained_variance_ratio", Value::from_iter(shares.iter().copied()));
        let components = Components {
            weights: self.components(),
            noun: "Component",
            entry: "Loading",
            description,
        };
        let variance = Column::new("variance", "Variance", "");
        components.add_tables(
            &mut summary,
            "variances",
            falling(variance, variances, &shares, "variance"),
        );
        description.finish(summary, RESIDUAL, || {
            let caption = "Components after the bend in the curve are mostly noise.";
            let mut plots = vec![
                spectrum("Scree plot", caption, "Variance", variances),
                cumulative(&shares, "variance"),
            ];
            plots.extend(components.plots("Score"));
            plots
        })
    }
}

impl Describe for LsiModel {
    fn shape(&self) -> (usize, usize) {
        (self.documents().nrows(), self.components().ncols())
    }

    fn summary(&self, description: &Description<'_>) -> Summary {
        let values = self.singular_values();
        let mut summary =
            description.start(&counted(values.len(), "semantic dimension"), self.shape());
        summary.detail("singular_values", Value::from_iter(values.iter().copied()));
        let components = Components {
            weights: self.components(),
            noun: "Dimension",
            entry: "Weight",
            description,
        };
        let column = Column::new("singular_value", "Singular value", "");
        components.add_tables(
            &mut summary,
            "dimensions",
            vec![(column, values.iter().map(|&value| value.into()).collect())],
        );
        description.finish(summary, RESIDUAL, || {
            let mut plots = vec![singular_values(values)];
            plots.extend(components.plots("Coordinate"));
            plots
        })
    }
}

pub(super) fn singular_values(values: &[f64]) -> Plot {
    spectrum("Singular values", "", "Singular value", values)
}

fn running_totals(shares: &[f64]) -> impl Iterator<Item = f64> {
    shares.iter().scan(0.0, |total, share| {
        *total += share;
        Some(f64::min(*total, 1.0))
    })
}

/// Table columns for falling values and their shares of a `whole`.
fn falling(
    column: Column,
    values: &[f64],
    shares: &[f64],
    whole: &str,
) -> Vec<(Column, Vec<Value>)> {
    let share = Column::new("share", "Share", &format!("Its part of the data's {whole}."));
    let total = Column::new("cumulative", "Cumulative", "Its share with those above it.");
    vec![
        (column, values.iter().map(|&value| value.into()).collect()),
        (share, shares.iter().map(|share| Value::Share(share.min(1.0))).collect()),
        (total, running_totals(shares).map(Value::Share).collect()),
    ]
}

fn cumulative(shares: &[f64], whole: &str) -> Plot {
    Plot::Chart(Chart {
        title: format!("Share of the {whole} kept"),
        caption: String::new(),
        x: Axis::linear("Components"),
        y: Axis::linear("Per cent"),
        traces: vec![Trace::numbered("", Mark::Line, running_totals(shares).map(|x| 100.0 * x))],
    })
}
