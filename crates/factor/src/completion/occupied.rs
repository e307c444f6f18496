//! The rows and columns that have an observed entry. The fit sees no others, so they cost it nothing.

use rankwise_core::{Csr, Result};
use rankwise_linalg::Mat;

use super::model::CompletionModel;

pub(super) struct Occupied {
    /// For each row, and for each column, its place among those that have entries.
    places: [Vec<Option<u32>>; 2],
}

impl Occupied {
    /// Also returns the `entries` without their empty rows and columns.
    pub fn new(entries: Csr) -> Result<(Self, Csr)> {
        let view = entries.view();
        let mut places = [view.nrows(), view.ncols()].map(|lines| vec![None; lines]);
        for (i, (columns, _)) in view.rows().enumerate() {
            places[0][i] = columns.first().map(|_| 0);
            columns.iter().for_each(|&j| places[1][j as usize] = Some(0));
        }
        for side in &mut places {
            side.iter_mut().flatten().zip(0..).for_each(|(place, number)| *place = number);
        }
        let occupied = Self { places };
        if occupied.places.iter().flatten().all(Option::is_some) {
            return Ok((occupied, entries));
        }
        let rows = view.rows().filter(|(columns, _)| !columns.is_empty());
        let rows = rows.map(|(columns, values)| {
            let places = columns.iter().filter_map(|&j| occupied.places[1][j as usize]);
            places.zip(values.iter().copied())
        });
        let compact = Csr::from_rows(occupied.places(1).flatten().count(), rows)?;
        Ok((occupied, compact))
    }

    /// The place of each row (side 0) or column (side 1) in the fit.
    pub fn places(&self, side: usize) -> impl Iterator<Item = Option<usize>> {
        self.places[side].iter().map(|place| place.map(|place| place as usize))
    }

    /// The `model` of the occupied lines as one of all, in which an empty line is like an unseen one.
    pub fn widen(&self, model: CompletionModel) -> CompletionModel {
        let vector = |side, values: &[f64], otherwise| {
            Vec::from_iter(self.places(side).map(|place| place.map_or(otherwise, |at| values[at])))
        };
        let factors = |side: usize, factors: &Mat<f64>| {
            let places = &self.places[side];
            let entry = |c, line: usize| places[line].map_or(0.0, |at| factors[(c, at as usize)]);
            Mat::from_fn(factors.nrows(), places.len(), entry)
        };
        CompletionModel {
            row_biases: vector(0, &model.row_biases, 0.0),
            column_biases: vector(1, &model.column_biases, model.predict(None, None) - model.mean),
            column_scales: model.column_scales().map(|scales| vector(1, scales, 0.0)),
            row_factors: factors(0, &model.row_factors),
            column_factors: factors(1, &model.column_factors),
            ..model
        }
    }
}
