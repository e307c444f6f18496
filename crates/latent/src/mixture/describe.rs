//! What a mixture has to say, as a [`Summary`].

use rankwise_core::summary::{Column, Table, Value};
use rankwise_core::{Names, Report, Summary};
use rankwise_linalg::MatRef;

use super::{Candidate, MixtureModel, Score, Start, plots};

/// The most columns whose means and deviations are listed.
const LISTED: usize = 6;

/// What a [`Summary`] may draw on, besides the model.
#[derive(Clone, Copy, Debug, Default)]
pub struct Description<'a> {
    /// The names of the columns.
    pub names: Option<&'a Names>,
    /// The account of the fit.
    pub report: Option<&'a Report>,
    /// Whether to make plots.
    pub plots: bool,
    /// Rows to draw beside the components.
    pub rows: Option<MatRef<'a, f64>>,
    /// Their weights.
    pub weights: Option<&'a [f64]>,
    /// The numbers of components that were compared.
    pub candidates: &'a [Candidate],
}

impl Description<'_> {
    pub(super) fn column(&self, j: usize) -> String {
        let names = self.names.and_then(|names| names.columns.as_ref());
        names.and_then(|names| names.get(j)).cloned().unwrap_or(format!("Column {}", j + 1))
    }
}

impl Score {
    /// Adds the log-likelihood and the information criteria as figures.
    pub fn add_to(&self, summary: &mut Summary) {
        summary.figure("log_likelihood", "Log-likelihood", self.log_likelihood);
        summary.figure("bic", "BIC", self.bic());
        summary.detail("aic", self.aic());
        summary.detail("parameters", self.parameters);
    }
}

impl MixtureModel {
    /// Its figures, tables and plots.
    pub fn summary(&self, description: &Description<'_>) -> Summary {
        let ((k, d), form) = (self.means().shape(), self.covariance().name());
        let plural = |count| if count == 1 { "" } else { "s" };
        let title = format!(
            "{k} Gaussian{} with {form} covariance in {d} dimension{}",
            plural(k),
            plural(d)
        );
        let mut summary = Summary { title, ..Summary::default() };
        if let Some((start, score)) = self.training {
            score.add_to(&mut summary);
            let forced = k > d + 1 && Start::CLUSTERINGS.contains(&start);
            let reason = if forced { " (moments need k ≤ d + 1)" } else { "" };
            summary.figure("start", "Start", format!("{}{reason}", start.name()));
        }
        description.report.into_iter().for_each(|report| summary.add_report(report));
        summary.detail("k", k);
        summary.detail("covariance", form);
        summary.detail("weights", Value::from_iter(self.weights.iter().copied()));
        let means = self.means().row_iter().map(|mean| Value::from_iter(mean.iter().copied()));
        summary.detail("means", Value::from_iter(means));
        if description.candidates.len() > 1 {
            summary.tables.push(comparison(description.candidates));
        }
        summary.tables.extend(self.tables(description));
        if description.plots {
            summary.plots = plots::all(self, description);
        }
        summary
    }

    fn tables(&self, description: &Description<'_>) -> [Table; 2] {
        let (k, d) = self.means().shape();
        let numbers =
            (Column::new("component", "Component", ""), (1..=k).map(Value::from).collect());
        let weights = self.weights.iter().map(|&weight| Value::Share(weight)).collect();
        let mut means = vec![numbers.clone(), (Column::new("weight", "Weight", ""), weights)];
        let mut deviations = vec![numbers];
        let mut listed = self.telling_columns();
        listed.truncate(LISTED);
        listed.sort_unstable();
        for j in listed {
            let head = Column::new(&format!("column{}", j + 1), &description.column(j), "");
            means.push((
                head.clone(),
                self.means().col(j).iter().map(|&mean| mean.into()).collect(),
            ));
            deviations.push((
                head,
                (0..k).map(|c| self.gaussians.variance(c, j).sqrt().into()).collect(),
            ));
        }
        let part = if d > LISTED {
            format!(", in the {LISTED} columns that differ most")
        } else {
            String::new()
        };
        [
            Table::from_columns("components", &format!("Weights and means{part}"), means),
            Table::from_columns("deviations", "Standard deviations", deviations),
        ]
    }

    /// The mean of column `j`, and its variance between and within components.
    pub(super) fn column_moments(&self, j: usize) -> [f64; 3] {
        let average = |value: &dyn Fn(usize) -> f64| {
            self.weights.iter().enumerate().map(|(c, weight)| weight * value(c)).sum::<f64>()
        };
        let mean = average(&|c| self.means()[(c, j)]);
        [
            mean,
            average(&|c| (self.means()[(c, j)] - mean).powi(2)),
            average(&|c| self.gaussians.variance(c, j)),
        ]
    }

    /// The columns, those that best tell the components apart first.
    fn telling_columns(&self) -> Vec<usize> {
        let moments = (0..self.gaussians.d).map(|j| self.column_moments(j));
        let ratios = Vec::from_iter(moments.map(|[_, between, within]| between / within));
        let mut columns = Vec::from_iter(0..ratios.len());
        columns.sort_by(|&a, &b| ratios[b].total_cmp(&ratios[a]));
        columns
    }
}

fn comparison(candidates: &[Candidate]) -> Table {
    let column = |key, label, meaning, value: fn(&Candidate) -> Value| {
        (Column::new(key, label, meaning), candidates.iter().map(value).collect())
    };
    let collapse = "A component lies on too few different values, so this k is passed over.";
    let columns = vec![
        column("k", "k", "", |one| one.k.into()),
        column("log_likelihood", "Log-likelihood", "", |one| one.score.log_likelihood.into()),
        column("bic", "BIC", "The lowest is chosen.", |one| one.score.bic().into()),
        column("aic", "AIC", "", |one| one.score.aic().into()),
        column("collapsed", "Collapsed", collapse, |one| {
            if one.collapsed { "yes" } else { "no" }.into()
        }),
    ];
    Table::from_columns("candidates", "Numbers of components", columns)
}
