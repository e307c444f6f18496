//! The checks that every estimator makes of its data.

use rankwise_core::{Error, Result};
use rankwise_linalg::Matrix;

/// What the entries that a sparse matrix does not store stand for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Unlisted {
    /// Zeros, as in word counts.
    #[default]
    Zero,
    /// Values that nobody observed, as in ratings.
    Missing,
}

/// The entries that a method can take. None takes infinity.
#[derive(Clone, Copy)]
pub(crate) struct Accepts {
    /// The method's name in messages.
    pub method: &'static str,
    pub missing: bool,
    pub negative: bool,
}

/// What one pass over the stored entries found.
#[derive(Clone, Copy, Default)]
pub(crate) struct Survey {
    /// The largest magnitude.
    pub largest: f64,
    /// The number of NaN.
    pub missing: usize,
    negative: usize,
}

impl Survey {
    /// A power of two that brings the largest magnitude near 1, and so changes no digit.
    pub fn unit(self) -> f64 {
        rankwise_linalg::unit_scale(self.largest)
    }

    fn with(mut self, values: &[f64]) -> Self {
        // The bits of magnitudes order as the magnitudes do, and an integer maximum vectorises.
        let mut largest = self.largest.to_bits();
        for &value in values {
            largest = largest.max(if value.is_nan() { 0 } else { value.abs().to_bits() });
            self.missing += usize::from(value.is_nan());
            self.negative += usize::from(value < 0.0);
        }
        Self { largest: f64::from_bits(largest), ..self }
    }
}

impl Accepts {
    /// Refuses an empty matrix, or the first entry that the method cannot take.
    pub fn survey(self, data: Matrix<'_>) -> Result<Survey> {
        check_filled(data.shape())?;
        let survey = data.fold_values(Survey::with, |a, b| Survey {
            largest: a.largest.max(b.largest),
            missing: a.missing + b.missing,
            negative: a.negative + b.negative,
        });
        let clean = survey.largest.is_finite()
            && (self.missing || survey.missing == 0)
            && (self.negative || survey.negative == 0);
        let mut faults = data.entries().filter_map(|(row, column, value)| {
            Some(Error::Entry { row, column, fault: self.fault(value)? })
        });
        (!clean).then(|| faults.next()).flatten().map_or(Ok(survey), Err)
    }

    /// As [`survey`](Self::survey), for rows given to a model of this many columns.
    pub fn survey_new(self, data: Matrix<'_>, columns: usize) -> Result<Survey> {
        match data.shape().1 {
            given if given == columns => self.survey(data),
            given => Err(Error::Data(format!(
                "the data has {given} columns, but the model was fitted to {columns}"
            ))),
        }
    }

    fn fault(self, value: f64) -> Option<String> {
        let method = self.method;
        if value.is_infinite() {
            Some("is infinite".into())
        } else if value.is_nan() && !self.missing {
            Some(format!("is missing, and {method} needs every value; complete the matrix first"))
        } else if value < 0.0 && !self.negative {
            Some(format!("is negative ({value:?}), and {method} takes no negative value"))
        } else {
            None
        }
    }
}

pub(crate) fn check_filled((rows, columns): (usize, usize)) -> Result<()> {
    if rows == 0 || columns == 0 {
        return Err(Error::Data(format!("the matrix is empty: it is {rows} × {columns}")));
    }
    Ok(())
}

/// Refuses a number of components that a matrix of this shape cannot have.
pub(crate) fn check_k(k: usize, (rows, columns): (usize, usize)) -> Result<()> {
    let most = rows.min(columns);
    if (1..=most).contains(&k) {
        return Ok(());
    }
    Err(Error::parameter("k", k, format!("from 1 to {most} for a {rows} × {columns} matrix")))
}

/// The start of a warning about some `lines`, each a "row" or "column": "row 3 has". `None` if there are none.
pub(crate) fn lines_have(name: &str, mut lines: impl Iterator<Item = usize>) -> Option<String> {
    let first = lines.next()? + 1;
    Some(match lines.count() {
        0 => format!("{name} {first} has"),
        others => format!("{} {name}s, starting with {name} {first}, have", others + 1),
    })
}
