//! The first pass over the data: where each column lies.

use rankwise_core::{CsrView, Result};
use rankwise_linalg::{MatRef, Matrix};

use super::Terms;
use super::bounds::{Bounds, column_bounds};
use super::data::{Data, check_finite};

/// The values that a column takes in the rows of positive weight.
#[derive(Clone, Copy, Debug)]
pub(super) struct Span {
    pub least: f64,
    pub most: f64,
    /// Whether some value lies strictly between. It is looked for only where powers are taken.
    pub inner: bool,
}

impl Span {
    const EMPTY: Self = Self { least: f64::INFINITY, most: f64::NEG_INFINITY, inner: false };

    fn at(value: f64) -> Self {
        Self { least: value, most: value, inner: false }
    }

    fn surrounds(self, value: f64) -> bool {
        self.least < value && value < self.most
    }

    fn join(self, other: Self) -> Self {
        let whole = Self {
            least: self.least.min(other.least),
            most: self.most.max(other.most),
            inner: false,
        };
        let ends = [self.least, self.most, other.least, other.most];
        Self {
            inner: self.inner || other.inner || ends.iter().any(|&end| whole.surrounds(end)),
            ..whole
        }
    }

    /// Whether every power of the column is a combination of itself and the intercept, if there is one.
    fn is_binary(self, intercept: bool) -> bool {
        !self.inner
            && (intercept || self.least == 0.0 || self.most == 0.0 || self.least == self.most)
    }
}

/// What is known of some rows before any product is formed.
#[derive(Clone, Debug)]
pub(super) struct Extent {
    /// One for each column, then one for each response.
    pub spans: Vec<Span>,
    /// The number of rows of positive weight.
    pub rows: usize,
    pub heaviest: f64,
    pub log_weights: f64,
}

impl Extent {
    /// Surveys the data, and refuses an entry that is not finite.
    pub fn of(data: Data<'_>, terms: &Terms) -> Result<Self> {
        let observations = data.observations;
        let mut spans = match data.x {
            Matrix::Dense(x) => dense_spans(x, data)?,
            Matrix::Sparse(x) => sparse_spans(x, data)?,
        };
        if let Matrix::Dense(x) = data.x {
            for (j, span) in spans.iter_mut().enumerate().filter(|&(j, _)| terms.degrees[j] > 1) {
                span.inner = observations.rows().any(|row| span.surrounds(x[(row, j)]));
            }
        }
        spans.extend(dense_spans(observations.y, data)?);
        let (heaviest, log_weights) = (observations.heaviest, observations.log_weights);
        Ok(Self { spans, rows: observations.count, heaviest, log_weights })
    }

    pub fn merge(&mut self, other: &Self) {
        self.spans.iter_mut().zip(&other.spans).for_each(|(span, &other)| *span = span.join(other));
        self.rows += other.rows;
        self.heaviest = self.heaviest.max(other.heaviest);
        self.log_weights += other.log_weights;
    }

    /// The terms, less the powers of columns with only two values.
    pub fn prune(&self, terms: &Terms) -> Terms {
        let degree =
            |(&degree, span): (_, &Span)| if span.is_binary(terms.intercept) { 1 } else { degree };
        Terms {
            degrees: terms.degrees.iter().zip(&self.spans).map(degree).collect(),
            ..terms.clone()
        }
    }
}

fn dense_spans(x: MatRef<'_, f64>, data: Data<'_>) -> Result<Vec<Span>> {
    let mut spans = vec![Span::EMPTY; x.ncols()];
    for share in data.in_shares(x.ncols(), 0, |rows| column_bounds(x, data.observations, rows)) {
        if !share.iter().all(Bounds::are_finite) {
            check_finite(x.into())?;
        }
        for (span, Bounds { least, most, .. }) in spans.iter_mut().zip(share) {
            *span = span.join(Span { least, most, inner: false });
        }
    }
    Ok(spans)
}

fn sparse_spans(x: CsrView<'_>, data: Data<'_>) -> Result<Vec<Span>> {
    check_finite(x.into())?;
    let mut columns = vec![(Span::EMPTY, 0); x.ncols()];
    for (column, value) in data.observations.rows().flat_map(|row| data.x.row(row)) {
        let (span, stored) = columns[column];
        columns[column] = (span.join(Span::at(value)), stored + 1);
    }
    let with_zeros = |(span, stored): (Span, usize)| {
        if stored < data.observations.count { span.join(Span::at(0.0)) } else { span }
    };
    Ok(columns.into_iter().map(with_zeros).collect())
}
