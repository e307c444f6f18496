//! The whole state of an estimator as [`Parts`].

use rankwise_core::{Error, Part, Parts, Persist, Result};
use rankwise_linalg::stored::{read_count, read_matrix, read_vector, vector_part};

use super::factor::Totals;
use super::path::widened;
use super::size::Storage;
use super::{Float, Rls};

const KIND: &str = "rls";

impl<T: Float> Rls<T> {
    /// The vectors of the state that hold squares, by name.
    fn squares(&mut self) -> [(&'static str, &mut Vec<T>); 8] {
        let excitation = &mut self.factor.excitation;
        [
            ("pivots", &mut self.factor.pivots),
            ("energy", &mut excitation.energy),
            ("largest", &mut excitation.largest),
            ("second", &mut excitation.second),
            ("earned", &mut excitation.earned),
            ("peak", &mut excitation.peak),
            ("high_pivots", &mut self.window.high_pivots),
            ("high_energy", &mut self.window.high_energy),
        ]
    }

    fn read_upper(&mut self, parts: &Parts) -> Result<()> {
        let (n, stride) = (self.coefficient_count(), Storage::<T>::stride(&self.factor.size));
        let upper = read_matrix(parts, "upper", [Some(n); 2])?;
        for (i, row) in upper.row_iter().enumerate() {
            let row: Vec<T> = narrowed("upper", row.iter().copied())?;
            if row[i] != T::ONE || row[..i].iter().any(|&entry| entry != T::ZERO) {
                return Err(Error::Model("`upper` is not unit upper triangular".into()));
            }
            self.factor.upper.as_mut()[i * stride..][..n].copy_from_slice(&row);
        }
        Ok(())
    }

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
        let (n, Totals { response, residual, count }) =
            (self.coefficient_count(), self.factor.totals);
        let mut parts = Parts::new(KIND);
        parts.insert("precision", Part::Text(T::NAME.into()));
        parts.insert("forgetting", Part::Number(self.forgetting().into()));
        parts.insert("hold", Part::Number(self.hold.into()));
        parts.insert("window", Part::Number(self.window().unwrap_or(0) as f64));
        parts.insert("samples", Part::Number(self.samples as f64));
        parts.insert("coefficients", vector_part(&widened(self.coefficients())));
        parts.insert("target", vector_part(&widened(&self.factor.target)));
        let totals = [response, residual, count, self.window.high_response];
        parts.insert("totals", vector_part(&widened(totals)));
        let values = (0..n).flat_map(|i| widened(self.factor.row(i))).collect();
        parts.insert("upper", Part::Array { shape: vec![n, n], values });
        for (name, values) in self.clone().squares() {
            parts.insert(name, vector_part(&widened(values)));
        }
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

        let read = |name, length| narrowed::<T>(name, read_vector(parts, name, Some(length))?);
        rls.factor.target = read("target", n)?;
        let totals = read("totals", 4)?;
        rls.factor.totals = Totals { response: totals[0], residual: totals[1], count: totals[2] };
        rls.window.high_response = totals[3];
        for (name, values) in rls.squares() {
            *values = read(name, n)?;
            if values.iter().any(|&square| square < T::ZERO) {
                return Err(Error::Model(format!("`{name}` holds a negative value")));
            }
        }
        rls.read_upper(parts)?;
        rls.read_history(parts)?;
        Ok(rls)
    }
}

fn narrowed<T: Float>(name: &str, values: impl IntoIterator<Item = f64>) -> Result<Vec<T>> {
    let narrow = |value| Some(T::of(value)).filter(|value| value.finite());
    let values = values.into_iter().map(narrow).collect::<Option<_>>();
    values.ok_or_else(|| Error::Model(format!("`{name}` holds a value beyond {}", T::NAME)))
}
