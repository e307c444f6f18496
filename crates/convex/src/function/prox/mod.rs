//! Proximal operators of functions that are made of atoms with one.

mod forms;
mod quadratic;
mod split;
mod weights;

use std::sync::Arc;

use rankwise_core::{Error, Result};
use rankwise_linalg::Eigen;

use super::Function;
use crate::atoms::shrink_along;
use crate::{Array, Atom, Expr, Interval, Shape};
use forms::Line;
pub(crate) use forms::{Form, Forms};

/// Steps and curvatures that differ by less than this part differ only by rounding.
const ROUNDING: f64 = 64.0 * f64::EPSILON;

/// The proximal operator of a convex function, ready to be applied at many points and steps.
///
/// The function is a sum of these parts, in which no coordinate is in two atoms:
///
/// - atoms with a proximal operator, each with a weight, whose first argument scales and shifts each coordinate;
/// - a linear term and squares of single coordinates;
/// - any convex quadratic, such as least squares, in coordinates that have no atom and no bounds;
/// - bounds on coordinates whose atom, if they have one, works entry by entry. A strict bound counts as closed.
///
/// Distances between matrices are in the Frobenius norm.
#[derive(Clone)]
pub struct Proximal {
    coordinates: Vec<Coordinate>,
    terms: Vec<Term>,
    coupled: Option<Coupled>,
}

/// What a function does to one coordinate alone: `slope`·x + ½ `bend`·x² within `bounds`.
#[derive(Clone)]
struct Coordinate {
    /// Its weight in the distance.
    mass: f64,
    slope: f64,
    bend: f64,
    bounds: Interval,
}

/// An atom, or the negative of a concave one, times a positive weight.
#[derive(Clone)]
struct Term {
    expr: Expr,
    atom: Arc<dyn Atom>,
    weight: f64,
    shape: Shape,
    lines: Vec<Line>,
    /// How many of the lines have the first one's coordinate.
    repeats: f64,
    parameters: Vec<Array>,
}

/// A quadratic that ties coordinates together, by the eigenpairs of its Hessian in coordinates of unit mass.
#[derive(Clone)]
struct Coupled {
    coordinates: Vec<usize>,
    hessian: Eigen,
}

impl Function {
    /// Its proximal operator, or why it has none in closed form.
    pub fn proximal(&self) -> Result<Proximal> {
        self.require_scalar("a proximal operator")?;
        let proximal = split::split(self)?;
        // An atom tells that it has no operator only when it is asked for a point.
        proximal.apply(&mut vec![0.0; self.variables.dimension()], 1.0)?;
        Ok(proximal)
    }
}

impl Proximal {
    /// Replaces the coordinates of a point by the x that minimises `step` · f(x) + ½‖x − point‖².
    pub fn apply(&self, point: &mut [f64], step: f64) -> Result<()> {
        if !(step > 0.0 && step.is_finite()) {
            return Err(Error::parameter("step", step, "positive and finite"));
        }
        if point.len() != self.coordinates.len() {
            return Err(Error::parameter(
                "the number of coordinates",
                point.len(),
                self.coordinates.len(),
            ));
        }
        for (x, own) in point.iter_mut().zip(&self.coordinates) {
            *x = (own.mass * *x - step * own.slope) / (own.mass + step * own.bend);
        }
        for term in &self.terms {
            let Line { coordinate, slope, .. } = term.lines[0];
            let own = &self.coordinates[coordinate];
            term.apply(point, step * slope * slope * term.repeats / (own.mass + step * own.bend))?;
        }
        if let Some(Coupled { coordinates, hessian }) = &self.coupled {
            let scale = |at: usize| self.coordinates[at].mass.sqrt();
            let scaled = Vec::from_iter(coordinates.iter().map(|&at| point[at] * scale(at)));
            let nearest = shrink_along(&hessian.vectors, &hessian.values, &scaled, step);
            coordinates.iter().zip(nearest).for_each(|(&at, x)| point[at] = x / scale(at));
        }
        for (x, own) in point.iter_mut().zip(&self.coordinates) {
            *x = x.clamp(own.bounds.low, own.bounds.high);
        }
        Ok(())
    }
}

impl Term {
    fn apply(&self, point: &mut [f64], step: f64) -> Result<()> {
        let inner = self.lines.iter().map(|line| line.at(point[line.coordinate]));
        let inner = Array::new(self.shape, inner.collect())?;
        let nearest = self.atom.prox(&inner, self.weight * step, &self.parameters);
        let nearest = nearest.ok_or_else(|| refusal(&self.expr, "has none"))?;
        for (line, entry) in self.lines.iter().zip(nearest.values()) {
            point[line.coordinate] = (entry - line.offset) / line.slope;
        }
        Ok(())
    }
}

fn refusal(part: &Expr, cause: &str) -> Error {
    Error::Data(format!("there is no proximal operator in closed form, because {part:?} {cause}"))
}
