//! A model as [`Parts`].

use rankwise_core::{Error, Part, Parts, Persist, Result};
use rankwise_linalg::Mat;
use rankwise_linalg::stored::{matrix_part, read_count, read_matrix, read_vector, vector_part};

use super::basis::Axis;
use super::model::Lengths;
use super::spread::{Factors, Spread};
use super::terms::MAX_DEGREE;
use super::{LinearModel, Terms};

const KIND: &str = "regression";

impl Persist for LinearModel {
    fn to_parts(&self) -> Parts {
        fn list<T>(items: &[T], value: impl Fn(&T) -> f64) -> Part {
            vector_part(&Vec::from_iter(items.iter().map(value)))
        }
        let mut parts = Parts::new(KIND);
        let coefficients = match self.responses() {
            1 => vector_part(self.coefficients.col_as_slice(0)),
            _ => matrix_part(self.coefficients()),
        };
        parts.insert("coefficients", coefficients);
        add_terms(&self.terms, &mut parts);
        parts.insert("origins", list(&self.axes, |axis| axis.origin));
        parts.insert("scales", list(&self.axes, |axis| axis.scale));
        parts.insert("working_coefficients", matrix_part(self.working.as_ref()));
        parts.insert("explained_norms", list(&self.lengths, |lengths| lengths.explained));
        parts.insert("residual_norms", list(&self.lengths, |lengths| lengths.residual));
        let numbers = [
            ("penalty", Some(self.penalty)),
            ("rows", Some(self.rows as f64)),
            ("log_weights", Some(self.log_weights)),
            ("rank", self.rank.map(|rank| rank as f64)),
            ("parameters", self.parameters),
        ];
        for (name, number) in numbers {
            number.into_iter().for_each(|number| parts.insert(name, Part::Number(number)));
        }
        // At rank zero the factors are empty.
        if let Some(spread) = self.spread.as_ref().filter(|_| self.rank != Some(0)) {
            let Factors { own, working } = spread.factors();
            parts.insert("covariance_factor", matrix_part(own.as_ref()));
            parts.insert("covariance_units", vector_part(&spread.units));
            parts.insert("working_covariance_factor", matrix_part(working.as_ref()));
        }
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(KIND)?;
        let terms = read_terms(parts)?;
        let (count, columns) = (Some(terms.count()), Some(terms.columns()));
        let working = read_matrix(parts, "working_coefficients", [count, None])?;
        let responses = Some(working.ncols());
        let coefficients = if working.ncols() == 1 {
            let values = read_vector(parts, "coefficients", count)?;
            Mat::from_fn(values.len(), 1, |term, _| values[term])
        } else {
            read_matrix(parts, "coefficients", [count, responses])?
        };
        let pairs = |names: [&str; 2], length| -> Result<_> {
            Ok(read_vector(parts, names[0], length)?
                .into_iter()
                .zip(read_vector(parts, names[1], length)?))
        };
        let axes =
            pairs(["origins", "scales"], columns)?.map(|(origin, scale)| Axis { origin, scale });
        let lengths = pairs(["explained_norms", "residual_norms"], responses)?;
        let rank = parts.contains("rank").then(|| read_count(parts, "rank")).transpose()?;
        let spread = parts.contains("covariance_factor").then(|| -> Result<_> {
            let own = read_matrix(parts, "covariance_factor", [count, rank])?;
            let working =
                read_matrix(parts, "working_covariance_factor", [count, Some(own.ncols())])?;
            Ok(Spread::known(
                read_vector(parts, "covariance_units", count)?,
                Factors { own, working },
            ))
        });
        let rows = read_count(parts, "rows")?;
        if rows == 0 {
            return Err(Error::Model("`rows` is 0".into()));
        }
        Ok(Self {
            terms,
            coefficients,
            axes: axes.collect(),
            working,
            penalty: parts.number("penalty")?,
            rows,
            rank,
            parameters: parts
                .contains("parameters")
                .then(|| parts.number("parameters"))
                .transpose()?,
            log_weights: parts.number("log_weights")?,
            lengths: lengths.map(|(explained, residual)| Lengths { explained, residual }).collect(),
            spread: spread.transpose()?,
        })
    }
}

pub(super) fn add_terms(terms: &Terms, parts: &mut Parts) {
    let degrees = Vec::from_iter(terms.degrees.iter().map(|&degree| degree as f64));
    parts.insert("terms", Part::Strings(terms.names()));
    parts.insert("degrees", vector_part(&degrees));
    parts.insert("intercept", Part::Number(terms.first() as f64));
}

pub(super) fn read_terms(parts: &Parts) -> Result<Terms> {
    let degrees = read_vector(parts, "degrees", None)?;
    if !degrees
        .iter()
        .all(|degree| degree.fract() == 0.0 && (1.0..=MAX_DEGREE as f64).contains(degree))
    {
        return Err(Error::Model(format!(
            "`degrees` must be whole numbers from 1 to {MAX_DEGREE}"
        )));
    }
    let degrees = degrees.into_iter().map(|degree| degree as usize).collect();
    let terms =
        Terms { intercept: read_count(parts, "intercept")? > 0, degrees, column_names: None };
    let names = parts.strings("terms")?;
    if names.len() != terms.count() {
        return Err(Error::Model(format!(
            "`terms` has {} names, not {}",
            names.len(),
            terms.count()
        )));
    }
    Ok(Terms {
        column_names: Some(terms.starts().iter().map(|&term| names[term].clone()).collect()),
        ..terms
    })
}
