//! The quadratic part of a function, split among its coordinates.

use rankwise_core::Result;
use rankwise_linalg::{Mat, symmetric_eigen};

use super::forms::Form;
use super::split::Splitter;
use super::{Coupled, ROUNDING, refusal};
use crate::graph::Tangents;
use crate::{Expr, Interval, MAX_ENTRIES};

impl Splitter<'_> {
    /// Gives each coordinate its own part of the quadratic, and returns the rest.
    pub fn take_quadratic(&mut self, whole: &Expr) -> Result<Option<Coupled>> {
        let graph = &mut self.forms.lowered.graph;
        let root = graph.linear(self.quadratic.drain(..));
        let slopes = graph
            .gradient(root, self.coordinates.len())
            .ok_or_else(|| refusal(whole, "has none"))?;
        self.forms.update();
        if !slopes.iter().chain([&root]).all(|&id| self.forms.at_origin(id).is_finite()) {
            return Err(refusal(whole, "has a constant that is not a finite number"));
        }
        let not_convex = || refusal(whole, "has a quadratic part that is not convex");
        let mut tied = Vec::new();
        for (at, (own, &id)) in self.coordinates.iter_mut().zip(&slopes).enumerate() {
            own.slope = self.forms.at_origin(id);
            match self.forms.form(id) {
                Form::Constant => {}
                Form::Line(index, bend) if index == at && bend > 0.0 => own.bend = bend,
                Form::Line(index, _) if index == at => return Err(not_convex()),
                _ if own.bounds == Interval::ALL && self.owners[at].is_none() => tied.push(at),
                _ => {
                    return Err(refusal(
                        whole,
                        "ties together coordinates that have an atom or bounds",
                    ));
                }
            }
        }
        let n = match tied.len() {
            0 => return Ok(None),
            n if n > MAX_ENTRIES.isqrt() => {
                return Err(refusal(whole, "ties together too many coordinates"));
            }
            n => n,
        };
        let (graph, outputs) =
            (&mut self.forms.lowered.graph, Vec::from_iter(tied.iter().map(|&at| slopes[at])));
        let unit = |row: usize, coordinate: usize| f64::from(tied[row] == coordinate);
        let rows =
            Tangents::new(graph, &outputs).along(graph, &self.forms.origin, &outputs, n, unit);
        let (rows, mass) =
            (rows.ok_or_else(not_convex)?, |i: usize| self.coordinates[tied[i]].mass);
        let scaled = Mat::from_fn(n, n, |i, j| rows[i * n + j] / (mass(i) * mass(j)).sqrt());
        let mut hessian = symmetric_eigen(scaled.as_ref())?;
        if hessian.values[n - 1] < -ROUNDING * n as f64 * hessian.values[0] {
            return Err(not_convex());
        }
        hessian.values.iter_mut().for_each(|value| *value = value.max(0.0));
        Ok(Some(Coupled { coordinates: tied, hessian }))
    }
}
