//! From the named matrices of a file to a system.

use super::SystemFile;
use crate::error::{Outcome, Problem, listed, quoted, refuse};
use crate::{Order, Values};

const NAMES: [&str; 7] = ["A", "B", "C", "D", "E", "dt", "Ts"];

/// Whether a variable of this name is part of a system.
pub(super) fn is_wanted(name: &str) -> bool {
    NAMES.iter().any(|wanted| wanted.eq_ignore_ascii_case(name))
}

/// The variables of a file.
#[derive(Default)]
pub(super) struct Variables {
    wanted: Vec<(String, Values)>,
    /// Those not wanted too.
    names: Vec<String>,
}

impl Variables {
    pub fn add(&mut self, name: &str, values: Values) {
        self.names.push(name.into());
        self.wanted.push((name.into(), values));
    }

    pub fn pass_over(&mut self, name: &str) {
        self.names.push(name.into());
    }

    pub fn has(&self, name: &str) -> bool {
        self.wanted.iter().any(|(held, _)| held.eq_ignore_ascii_case(name))
    }

    pub fn into_system(mut self, notes: &mut Vec<String>) -> Outcome<SystemFile> {
        let [a, b, c, d, e, dt, ts] = NAMES.map(|name| self.take(name, notes));
        let required = |values: Option<Values>, name: &str| match values {
            Some(values) => Ok(values),
            None => refuse!(
                "a system needs the matrices A, B and C, but {name} is not among what it holds: {}",
                listed(&self.names)
            ),
        };
        let (a, b, c) = (required(a, "A")?, required(b, "B")?, required(c, "C")?);
        let states = a.shape().0;
        let b = turned(b, |(rows, _)| rows == states)?;
        let c = turned(c, |(_, columns)| columns == states)?;
        let is_filled = |values: &Values| values.shape().0 > 0 && values.shape().1 > 0;
        let d = d.filter(|d| is_filled(d) && scalar(d) != Some(0.0));
        let d = d.map(|d| turned(d, |shape| shape == (c.shape().0, b.shape().1))).transpose()?;
        let e = e.filter(is_filled);
        if e.is_none() && self.names.iter().any(|name| name.split('.').next() == Some("M")) {
            notes.push("M is not used; if it is the mass matrix, name it E".into());
        }
        let times = [dt, ts].into_iter().flatten().filter(is_filled);
        let dt = match times.map(|dt| sample_time(&dt, notes)).collect::<Outcome<Vec<_>>>()?[..] {
            [dt, ts] if dt != ts => refuse!("dt is {dt} but Ts is {ts}; keep one"),
            ref times => times.first().copied(),
        };
        Ok(SystemFile { a, b, c, d, e, dt, notes: Vec::new() })
    }

    /// The variable of this name, or else one that differs in letter case.
    fn take(&mut self, name: &str, notes: &mut Vec<String>) -> Option<Values> {
        let found = self.wanted.extract_if(.., |(held, _)| held.eq_ignore_ascii_case(name));
        let mut found = Vec::from_iter(found);
        found.sort_by_key(|(held, _)| held == name);
        let (used, values) = found.pop()?;
        let unused = found.iter().map(|(other, _)| quoted(other));
        notes.extend(unused.map(|other| format!("{} is used, not {other}", quoted(&used))));
        Some(values)
    }
}

/// A vector transposed, if that is the only way in which it `fits`.
fn turned(values: Values, fits: impl Fn((usize, usize)) -> bool) -> Outcome<Values> {
    let (rows, columns) = values.shape();
    if rows.min(columns) != 1 || fits((rows, columns)) || !fits((columns, rows)) {
        return Ok(values);
    }
    Ok(match values {
        Values::Dense { values, .. } => {
            Values::Dense { rows: columns, columns: rows, order: Order::RowMajor, values }
        }
        Values::Sparse(matrix) => Values::Sparse(matrix.view().transpose().map_err(Problem::new)?),
    })
}

fn scalar(values: &Values) -> Option<f64> {
    (values.shape() == (1, 1)).then(|| match values {
        Values::Dense { values, .. } => values[0],
        Values::Sparse(matrix) => matrix.view().values().first().copied().unwrap_or(0.0),
    })
}

fn sample_time(values: &Values, notes: &mut Vec<String>) -> Outcome<f64> {
    match scalar(values) {
        Some(dt) if dt >= 0.0 && dt.is_finite() => Ok(dt),
        Some(-1.0) => {
            notes.push("the sample time is -1, MATLAB's mark for unspecified; 1 is used".into());
            Ok(1.0)
        }
        _ => refuse!("the sample time must be one positive number, or 0 for continuous time"),
    }
}
