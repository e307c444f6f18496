//! What each model has to say, as a [`Summary`].

mod components;
mod mixtures;
mod recovery;
mod spectral;

use rankwise_core::summary::{Axis, Chart, Mark, Plot, Trace, Value};
use rankwise_core::{Names, Persist, Report, Summary};
use rankwise_linalg::MatRef;

/// A model of a matrix that can describe itself.
pub trait Describe: Persist {
    /// The numbers of rows and columns that it was fitted to.
    fn shape(&self) -> (usize, usize);

    /// Its figures, tables and plots.
    fn summary(&self, description: &Description<'_>) -> Summary;
}

/// What a [`Summary`] may draw on, besides the model.
#[derive(Clone, Copy, Debug)]
pub struct Description<'a> {
    /// The names of the rows and columns that the model was fitted to.
    pub names: &'a Names,
    /// Whether names that are numbers are ids, and not places on an axis such as wavelengths.
    pub ids: bool,
    /// The account of the fit.
    pub report: Option<&'a Report>,
    /// Whether to make plots.
    pub plots: bool,
    /// Rows to plot: what the model's `transform` gave for them, and their names.
    pub scores: Option<(MatRef<'a, f64>, Option<&'a [String]>)>,
    /// The height and width of an image whose pixels, row after row, are the matrix's columns or its rows.
    pub image: Option<(usize, usize)>,
}

impl Default for Description<'_> {
    fn default() -> Self {
        let names = &Names { rows: None, columns: None };
        Self { names, ids: false, report: None, plots: false, scores: None, image: None }
    }
}

impl Description<'_> {
    /// A summary with what every model reports. `title` is followed by the matrix's shape.
    fn start(&self, title: &str, (rows, columns): (usize, usize)) -> Summary {
        let title = format!("{title} of {} {rows} × {columns} matrix", article(rows));
        let mut summary = Summary { title, ..Summary::default() };
        summary.detail("shape", Value::from_iter([rows, columns]));
        summary
    }

    /// Adds the report, and the plots if they are wanted. `objective` names what the report tracks.
    fn finish(
        &self,
        mut summary: Summary,
        objective: &str,
        plots: impl FnOnce() -> Vec<Plot>,
    ) -> Summary {
        if self.plots {
            summary.plots = plots();
        }
        let Some(report) = self.report else { return summary };
        summary.add_report(report);
        if self.plots && report.objective.len() > 2 {
            summary.plots.push(Plot::Chart(Chart {
                title: "Convergence".into(),
                caption: String::new(),
                x: Axis::linear("Step"),
                y: axis_for(objective, &report.objective),
                traces: vec![Trace::numbered("", Mark::Line, report.objective.iter().copied())],
            }));
        }
        summary
    }

    /// The image's shape, if it has this many pixels.
    fn image_of(&self, pixels: usize) -> Option<(usize, usize)> {
        self.image.filter(|&(height, width)| height.checked_mul(width) == Some(pixels))
    }
}

/// A logarithmic axis if the positive values span more than two decades.
fn axis_for(label: &str, values: &[f64]) -> Axis {
    let largest = values.iter().copied().fold(0.0, f64::max);
    match values.iter().any(|&value| value > 0.0 && value < 0.01 * largest) {
        true => Axis::logarithmic(label),
        false => Axis::linear(label),
    }
}

/// One value for each component, in order.
fn spectrum(title: &str, caption: &str, label: &str, values: &[f64]) -> Plot {
    Plot::Chart(Chart {
        title: title.into(),
        caption: caption.into(),
        x: Axis::linear("Component"),
        y: axis_for(label, values),
        traces: vec![Trace::numbered("", Mark::Line, values.iter().copied())],
    })
}

/// "An" before a number that is spoken from "eight", "eleven" or "eighteen".
fn article(number: usize) -> &'static str {
    let digits = number.to_string();
    let lead = &digits[..(digits.len() - 1) % 3 + 1];
    if lead.starts_with('8') || matches!(lead, "11" | "18") { "an" } else { "a" }
}

fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
