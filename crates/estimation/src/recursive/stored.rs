//! The whole state of an estimator as [`Parts`].

use rankwise_core::{Error, Part, Parts, Persist, Result};
use rankwise_linalg::stored::{read_count, read_matrix, read_vector, vector_part};

use super::factor::{Factor, Totals};
use super::path::widened;
use super::rival::Rival;
use super::size::Storage;
use super::{Dynamic, Float, Rls};

const KIND: &str = "rls";
/// What the names of the rival's parts start with.
const RIVAL: &str = "rival_";

impl<T: Float> Factor<T, Dynamic> {
    /// The vectors that hold squares, by name.
    fn squares(&mut self) -> [(&'static str, &mut Vec<T>); 6] {
        let excitation = &mut self.excitation;
        [
            ("pivots", &mut self.pivots),
            ("energy", &mut excitation.energy),
            ("largest", &mut excitation.largest),
            ("second", &mut excitation.second),
            ("earned", &mut excitation.earned),
            ("peak", &mut excitation.peak),
        ]
    }

    fn write(&self, parts: &mut Parts, prefix: &str) {
        let (n, Totals { response, residual, count }) = (self.target.len(), self.totals);
        let mut insert = |name: &str, part| parts.insert(format!("{prefix}{name}"), part);
        insert("target", vector_part(&widened(&self.target)));
        insert("totals", vector_part(&widened([response, residual, count])));
        let values = (0..n).flat_map(|i| widened(self.row(i))).collect();
        insert("upper", Part::Array { shape: vec![n, n], values });
        for (name, values) in self.clone().squares() {
            insert(name, vector_part(&widened(values)));
        }
    }

    fn read(&mut self, parts: &Parts, prefix: &str) -> Result<()> {
        let (n, named) = (self.target.len(), |name: &str| format!("{prefix}{name}"));
        self.target = read_values(parts, &named("target"), n)?;
        let totals = read_values(parts, &named("totals"), 3)?;
        self.totals = Totals { response: totals[0], residual: totals[1], count: totals[2] };
        for (name, values) in self.squares() {
            *values = read_squares(parts, &named(name), n)?;
        }
        let (name, stride) = (named("upper"), Storage::<T>::stride(&self.size));
        for (i, row) in read_matrix(parts, &name, [Some(n); 2])?.row_iter().enumerate() {
            let row: Vec<T> = narrowed(&name, row.iter().copied())?;
            if row[i] != T::ONE || row[..i].iter().any(|&entry| entry != T::ZERO) {
                return Err(Error::Model(format!("`{name}` is not unit upper triangular")));
            }
            self.upper.as_mut()[i * stride..][..n].copy_from_slice(&row);
        }
        Ok(())
    }
}

impl<T: Float> Rls<T> {
    fn read_history(&mut self, parts: &Parts) -> Result<()> {
        let kept = self.samples.min(self.window().unwrap_or(0) as u64) as usize;
        if kept > 0 {
            let n = self.coefficient_count();
            let history = read_matrix(parts, "history", [Some(kept), Some(n + 2)])?;
            if history.col(n + 1).iter().any(|&weight| weight < 0.0) {
                return Err(Error::Model("`history` holds a negative weight".into()));
            }
            let values = history.row_iter().flat_map(|row| row.iter().copied());
            self.window.history = narrowed("history", values)?;
        }
        Ok(())
    }
}

/// The array `coefficients` is there for other programs; the rest is the state.
impl<T: Float> Persist for Rls<T> {
    fn to_parts(&self) -> Parts {
        let n = self.coefficient_count();
        let mut parts = Parts::new(KIND);
        parts.insert("precision", Part::Text(T::NAME.into()));
        parts.insert("forgetting", Part::Number(self.forgetting().into()));
        parts.insert("hold", Part::Number(self.hold.into()));
        parts.insert("window", Part::Number(self.window().unwrap_or(0) as f64));
        parts.insert("samples", Part::Number(self.samples as f64));
        parts.insert("coefficients", vector_part(&widened(self.coefficients())));
        self.factor.write(&mut parts, "");
        if let Some(rival) = &self.rival {
            parts.insert("evidence", Part::Number(rival.evidence.into()));
            rival.factor.write(&mut parts, RIVAL);
        }
        parts.insert("high_pivots", vector_part(&widened(&self.window.high_pivots)));
        parts.insert("high_energy", vector_part(&widened(&self.window.high_energy)));
        parts.insert("high_response", vector_part(&widened([self.window.high_response])));
        if !self.window.history.is_empty() {
            let values = widened(&self.window.history);
            parts.insert(
                "history",
                Part::Array { shape: vec![values.len() / (n + 2), n + 2], values },
            );
        }
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(KIND)?;
        let precision = parts.text("precision")?;
        if precision != T::NAME {
            return Err(Error::Model(format!("its precision is {precision:?}, not {:?}", T::NAME)));
        }
        let n = read_vector(parts, "coefficients", None)?.len();
        let mut rls = Self::new(n)?
            .with_forgetting(T::of(parts.number("forgetting")?))?
            .with_hold(T::of(parts.number("hold")?))?;
        if let length @ 1.. = read_count(parts, "window")? {
            rls = rls.with_window(length)?;
        }
        rls.samples = read_count(parts, "samples")? as u64;
        if rls.samples > 1 << f64::MANTISSA_DIGITS {
            return Err(Error::Model("`samples` is too large".into()));
        }

        rls.factor.read(parts, "")?;
        if parts.contains("evidence") {
            let mut factor = rls.factor.clone();
            factor.read(parts, RIVAL)?;
            let evidence = narrowed("evidence", [parts.number("evidence")?])?[0];
            rls.rival = Some(Rival { factor, evidence });
        }
        rls.window.high_pivots = read_squares(parts, "high_pivots", n)?;
        rls.window.high_energy = read_squares(parts, "high_energy", n)?;
        rls.window.high_response = read_squares(parts, "high_response", 1)?[0];
        rls.read_history(parts)?;
        Ok(rls)
    }
}

fn read_values<T: Float>(parts: &Parts, name: &str, length: usize) -> Result<Vec<T>> {
    narrowed(name, read_vector(parts, name, Some(length))?)
}

fn read_squares<T: Float>(parts: &Parts, name: &str, length: usize) -> Result<Vec<T>> {
    let squares = read_values(parts, name, length)?;
    if squares.iter().any(|&square| square < T::ZERO) {
        return Err(Error::Model(format!("`{name}` holds a negative value")));
    }
    Ok(squares)
}

fn narrowed<T: Float>(name: &str, values: impl IntoIterator<Item = f64>) -> Result<Vec<T>> {
    let narrow = |value| Some(T::of(value)).filter(|value| value.finite());
    let values = values.into_iter().map(narrow).collect::<Option<_>>();
    values.ok_or_else(|| Error::Model(format!("`{name}` holds a value beyond {}", T::NAME)))
}
