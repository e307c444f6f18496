//! What a regression says of each row of a table.

use rankwise_core::{Parts, Summary};
use rankwise_io::Variable;
use rankwise_linalg::Mat;

use super::table::{Table, headers};
use crate::outputs::{Clock, Outputs};

/// Figures for the complete rows of a table. Its other rows get NaN.
pub struct Predictions<'a> {
    table: &'a Table,
    rows: &'a [usize],
    /// Each has a row for each of `rows`, and a column for each response.
    figures: Vec<(&'static str, Mat<f64>)>,
}

impl<'a> Predictions<'a> {
    /// The `values` under this `name`, and their residuals if the table has the responses.
    pub fn new(table: &'a Table, rows: &'a [usize], name: &'static str, values: Mat<f64>) -> Self {
        let has_responses = !table.responses().is_empty();
        let residuals = has_responses.then(|| table.select(rows, table.responses()) - &values);
        let residuals = residuals.map(|residuals| ("residual", residuals));
        Self { table, rows, figures: [(name, values)].into_iter().chain(residuals).collect() }
    }

    /// Adds figures right after the values.
    pub fn insert(&mut self, figures: impl IntoIterator<Item = (&'static str, Mat<f64>)>) {
        self.figures.splice(1..1, figures);
    }

    pub fn write(
        &self,
        responses: &[Variable],
        outputs: &Outputs<'_>,
        (summary, parts): (Summary, impl FnOnce() -> Parts),
        clock: Clock,
    ) -> anyhow::Result<()> {
        let columns = headers(responses, &Vec::from_iter(self.figures.iter().map(|own| own.0)));
        let fill = |row, out: &mut [f64]| {
            let is_complete = self.rows.get(row) == Some(&row);
            let found = if is_complete { Ok(row) } else { self.rows.binary_search(&row) };
            let Ok(index) = found else { return out.fill(f64::NAN) };
            for (response, out) in out.chunks_mut(self.figures.len()).enumerate() {
                let figures = self.figures.iter().map(|(_, values)| values[(index, response)]);
                out.iter_mut().zip(figures).for_each(|(slot, figure)| *slot = figure);
            }
        };
        self.table.write(outputs, summary, parts, (&columns, &fill), clock)
    }
}
