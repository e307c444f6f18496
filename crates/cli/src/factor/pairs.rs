//! Predictions for `row,column` pairs.

use std::collections::HashMap;

use rankwise_core::{Persist, Summary};
use rankwise_factor::CompletionModel;
use rankwise_io::{PairOptions, RowNames, Rows, read_pairs};
use rankwise_linalg::{MatRef, Norm};

use super::Picture;
use super::saved::{Origin, Request};
use crate::matrix::Gaps;
use crate::outputs::{Clock, NOTHING_WRITTEN};

pub fn predict(
    model: &CompletionModel,
    origin: &Origin,
    request: &Request<'_>,
    mut clock: Clock,
) -> anyhow::Result<()> {
    let given = request.table.options(request.input, Gaps::default());
    anyhow::ensure!(
        given.vocabulary.is_none()
            && given.row_names.is_none()
            && *request.picture == Picture::default(),
        "--vocab, --row-names and --image do not apply to pairs"
    );
    let (mut known, mut headers) =
        (origin.names.clone(), origin.headers.each_ref().map(Option::as_deref));
    if given.transpose {
        std::mem::swap(&mut known.rows, &mut known.columns);
        headers.reverse();
    }
    let options = PairOptions {
        format: given.format,
        header: given.header,
        decimal_comma: given.decimal_comma,
        skip_columns: &given.skip_columns,
        known_ids: Some(&known),
        known_headers: headers,
    };
    let pairs = read_pairs(request.input.path, &options)?;
    clock.lap("read");

    let (row_ids, column_ids) =
        if given.transpose { (&pairs.columns, &pairs.rows) } else { (&pairs.rows, &pairs.columns) };
    let rows = numbers(row_ids, origin.names.rows.as_deref(), model.shape().0);
    let columns = numbers(column_ids, origin.names.columns.as_deref(), model.shape().1);
    let predictions = Vec::from_iter(rows.iter().zip(&columns).map(|(&i, &j)| model.predict(i, j)));
    clock.lap("fit");

    let count = predictions.len();
    let mut summary =
        Summary { title: "Predictions".into(), warnings: pairs.notes, ..Summary::default() };
    let unseen = rows.iter().zip(&columns).filter(|(i, j)| i.is_none() || j.is_none()).count();
    summary.figure("pairs", "Pairs", count);
    summary.figure("unseen", "With an unseen id", unseen);
    if let Some(values) = &pairs.values {
        let errors = values.iter().zip(&predictions).map(|(value, prediction)| value - prediction);
        let errors = Vec::from_iter(errors.filter(|error| !error.is_nan()));
        let norm =
            Norm::Frobenius.of(MatRef::from_column_major_slice(&errors, errors.len(), 1)).ok();
        let rmse =
            norm.filter(|_| !errors.is_empty()).map(|norm| norm / (errors.len() as f64).sqrt());
        summary.figure("rmse", "RMSE", rmse);
    } else if request.outputs.rows.is_none() {
        summary.warnings.push(NOTHING_WRITTEN.into());
    }
    if unseen > 0 {
        summary.warnings.push(format!(
            "{unseen} of the {count} pairs have an id that the model has not seen; they get the biases"
        ));
    }
    let names = [(&pairs.headers[0], &pairs.rows), (&pairs.headers[1], &pairs.columns)];
    let rows = Rows {
        count,
        columns: &["prediction".into()],
        fill: &|pair, out| out[0] = predictions[pair],
        names: &names.map(|(header, names)| RowNames { header, names }),
    };
    request.outputs.write(summary, || model.to_parts(), Some(rows), clock)
}

/// The model's number for each id. Where its `count` rows or columns have no names, ids count from 1.
fn numbers(ids: &[String], names: Option<&[String]>, count: usize) -> Vec<Option<usize>> {
    let by_name: HashMap<&String, usize> =
        names.unwrap_or_default().iter().zip(0..count).rev().collect();
    let by_number =
        |id: &String| id.parse::<usize>().ok()?.checked_sub(1).filter(|&number| number < count);
    ids.iter()
        .map(|id| if names.is_some() { by_name.get(id).copied() } else { by_number(id) })
        .collect()
}
