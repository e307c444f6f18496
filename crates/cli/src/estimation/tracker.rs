//! The state that `rankwise rls` keeps, saves and resumes.

use rankwise_core::{Error, Part, Parts, Persist, Summary};
use rankwise_estimation::{Rls, RlsDescription, RlsPath, Terms};
use rankwise_io::Schema;
use rankwise_linalg::Mat;
use rankwise_linalg::stored::read_count;
use rayon::prelude::*;

use super::design::Design;
use super::predictions::Predictions;
use super::table::{Table, refuse_picture};
use crate::factor::{Picture, Request, Saved};
use crate::outputs::Clock;

pub const KIND: &str = "rls";

/// An estimator, and how the rows of a table become its samples.
pub struct Tracker {
    pub rls: Rls,
    pub design: Design,
    pub degree: usize,
    pub terms: Terms,
    pub names: Vec<String>,
}

impl Tracker {
    /// `rls` is given the number of terms.
    pub fn new(
        design: Design,
        degree: usize,
        rls: impl FnOnce(usize) -> rankwise_core::Result<Rls>,
    ) -> anyhow::Result<Self> {
        let terms = design.method(degree).terms(design.width())?;
        Ok(Self { rls: rls(terms.count())?, names: terms.names(), design, degree, terms })
    }

    pub fn to_parts(&self) -> Parts {
        let mut parts = self.rls.to_parts();
        self.design.schema.add_to(&mut parts);
        parts.insert("terms", Part::Strings(self.names.clone()));
        parts.insert("intercept", Part::Number(self.design.intercept().into()));
        parts.insert("degree", Part::Number(self.degree as f64));
        parts
    }

    pub fn from_parts(parts: &Parts) -> anyhow::Result<Self> {
        let rls = Rls::from_parts(parts)?;
        let design = Design::new(&Schema::from_parts(parts)?, read_count(parts, "intercept")? > 0);
        let responses = design.schema.responses.len();
        Self::new(design, read_count(parts, "degree")?, |count| {
            let fits = count == rls.coefficient_count() && responses == 1;
            fits.then_some(rls)
                .ok_or(Error::Model("its variables do not match its coefficients".into()))
        })
    }

    /// The terms of a complete row.
    pub fn sample<'a>(
        &self,
        table: &Table,
        row: usize,
        [columns, terms]: &'a mut [Vec<f64>; 2],
    ) -> &'a [f64] {
        columns.resize(self.design.width(), 0.0);
        self.design.copy_row(table, row, columns);
        terms.clear();
        terms.extend(self.terms.expand(columns));
        terms
    }

    pub fn describe(&self, path: Option<&RlsPath>, plots: bool) -> Summary {
        let mut summary = self.rls.summary(&RlsDescription { terms: &self.names, path, plots });
        self.design.add_references(&mut summary);
        summary
    }
}

impl Saved for Tracker {
    fn summary(&self, _plots: bool, picture: &Picture) -> anyhow::Result<Summary> {
        refuse_picture(picture)?;
        Ok(self.describe(None, false))
    }

    fn apply(&self, request: &Request<'_>, mut clock: Clock) -> anyhow::Result<()> {
        let schema = Schema { weights: None, ..self.design.schema.clone() };
        let table = Table::requested(request, &schema)?;
        clock.lap("read");
        let (rows, left_out) = table.complete_rows(false)?;
        let values = rows.par_iter().map_init(Default::default, |buffers, &row| {
            self.rls.predict(self.sample(&table, row, buffers)).unwrap_or(f64::INFINITY)
        });
        let values: Vec<f64> = values.collect();
        if let Some(index) = values.iter().position(|value| value.is_infinite()) {
            return Err(table.fault(
                rows[index],
                table.predictors()[0],
                "starts a row whose prediction overflows",
            ));
        }
        let values = Mat::from_fn(rows.len(), 1, |row, _| values[row]);
        clock.lap("fit");
        let mut summary =
            request.outputs.applied(self.describe(None, false), ["rows", "Rows"], table.rows());
        left_out.add_to(&mut summary);
        let predictions = Predictions::new(&table, &rows, "prediction", values);
        predictions.write(&schema.responses, request.outputs, (summary, || self.to_parts()), clock)
    }
}
