//! Showing a reduced system, and simulating it.

use anyhow::{Context, bail, ensure};
use rankwise_control::{Description, Reduced, Time};
use rankwise_core::{Error, Parts, Persist, Summary};
use rankwise_io::{RowNames, Rows};
use rankwise_linalg::{Mat, MatRef};

use crate::factor::{Picture, Request, Saved};
use crate::matrix::{Data, Gaps};
use crate::outputs::{Clock, copy_row, numbered};

/// How far a time may lie from its place on an even grid, in steps. Times are often rounded when written.
const JITTER: f64 = 0.01;

/// `None` if the parts are of another family's model.
pub fn load(parts: &Parts) -> anyhow::Result<Option<Box<dyn Saved>>> {
    Ok(match parts.kind() {
        "reduced" => Some(Box::new(Reduced::from_parts(parts)?)),
        _ => None,
    })
}

impl Saved for Reduced {
    fn summary(&self, plots: bool, picture: &Picture) -> anyhow::Result<Summary> {
        ensure!(*picture == Picture::default(), "--image is for models of matrices");
        Ok(Reduced::summary(self, &Description { plots, ..Description::default() }))
    }

    fn apply(&self, request: &Request<'_>, mut clock: Clock) -> anyhow::Result<()> {
        let Request { input, table, picture, outputs, .. } = *request;
        let own = Saved::summary(self, outputs.presentation.report.is_some(), picture)?;
        let (system, timed) = (self.system(), self.system().time() == Time::Continuous);
        // Without times to show it, a skipped row would shift every later sample.
        let gaps = Gaps { filled: !timed, ..Gaps::default() };
        let data = Data::read(input, &table.options(input, gaps))?;
        clock.lap("read");

        let (count, width) = data.matrix().shape();
        let (first, inputs) = (usize::from(timed), system.inputs());
        ensure!(
            width == first + inputs,
            "{}: the system takes {}a column for each input, so {} in all, but there are {width}",
            input.name(),
            if timed { "a column of times and then " } else { "" },
            first + inputs
        );
        let samples = finite_samples(&data)?;
        let interval = timed.then(|| interval(&data, samples.as_ref())).transpose();
        let response =
            system.simulate(samples.get(.., first..), interval.with_context(|| input.name())?);
        let response = response.map_err(|error| data.explain(error))?;
        clock.lap("fit");

        let mut summary = outputs.applied(own, ["samples", "Samples"], count);
        summary.warnings.splice(0..0, data.file.notes.iter().cloned());
        if !response.is_all_finite() {
            summary.warnings.push("the output overflows".into());
        }
        let time = timed.then(|| "time".to_owned());
        let columns = Vec::from_iter(time.into_iter().chain(numbered("output", system.outputs())));
        let fill = |row, out: &mut [f64]| {
            copy_row(samples.as_ref(), row, &mut out[..first]);
            copy_row(response.as_ref(), row, &mut out[first..]);
        };
        let header = data.file.row_header.as_deref().unwrap_or("row");
        let names = data.file.names.rows.as_deref().map(|names| RowNames { header, names });
        let rows = Rows { count, columns: &columns, fill: &fill, names: names.as_slice() };
        outputs.write(summary, || self.to_parts(), Some(rows), clock)
    }
}

fn finite_samples(data: &Data) -> anyhow::Result<Mat<f64>> {
    let (rows, columns) = data.matrix().shape();
    let mut samples = Mat::zeros(rows, columns);
    for (row, column, value) in data.matrix().entries() {
        if !value.is_finite() {
            let fault = "is missing or infinite, but a simulation needs every sample".into();
            return Err(data.explain(Error::Entry { row, column, fault }));
        }
        samples[(row, column)] = value;
    }
    Ok(samples)
}

/// The step of the times in the first column.
fn interval(data: &Data, samples: MatRef<'_, f64>) -> anyhow::Result<f64> {
    let (times, last) = (samples.col(0), samples.nrows() - 1);
    let step = (times[last] - times[0]) / last as f64;
    ensure!(step > 0.0, "the first column must hold two or more rising times");
    let is_off = |&row: &usize| (times[row] - times[0] - row as f64 * step).abs() > JITTER * step;
    match (0..last).find(is_off) {
        Some(row) => {
            bail!("the times must be evenly spaced, but {} is not", data.file.place(row, 0))
        }
        None => Ok(step),
    }
}
