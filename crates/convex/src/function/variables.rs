//! The variables of a function, and their values as one list of coordinates.

use std::collections::BTreeMap;
use std::sync::Arc;

use rankwise_core::{Error, Result};
use rustc_hash::FxHashMap;

use crate::{Array, Expr, Kind, Shape};

/// So many variables are found sooner one by one than by a hash.
const FEW: usize = 4;

/// A value for each variable, by name.
pub type Point = BTreeMap<String, Array>;

/// A variable and its place among the coordinates.
#[derive(Clone, Debug)]
pub struct Variable {
    /// Its name.
    pub name: Arc<str>,
    /// The variable as an expression.
    pub expr: Expr,
    /// Its first coordinate.
    pub first: usize,
}

impl Variable {
    /// The number of its coordinates. A symmetric matrix has those of its lower triangle.
    pub fn dimension(&self) -> usize {
        self.coordinate(self.expr.shape().size() - 1) + 1 - self.first
    }

    /// The coordinate of the entry at this place.
    pub fn coordinate(&self, place: usize) -> usize {
        let Shape { columns, .. } = self.expr.shape();
        if columns == 1 {
            return self.first + place;
        }
        let (row, column) = (place / columns, place % columns);
        let (long, short) = (row.max(column), row.min(column));
        self.first + long * (long + 1) / 2 + short
    }
}

/// Variables, in the order of their first use.
#[derive(Clone, Debug, Default)]
pub struct Variables {
    list: Vec<Variable>,
    /// Those of all but the first few.
    places: FxHashMap<Arc<str>, usize>,
}

impl Variables {
    /// Those of some expressions. A name must have one shape in all.
    pub fn of<'a>(expressions: impl IntoIterator<Item = &'a Expr>) -> Result<Self> {
        let (mut all, mut clash) = (Self::default(), None);
        Expr::walk(expressions, |part| {
            let Kind::Variable(name) = part.kind() else { return };
            match all.find(name).map(|known| known.expr.shape()) {
                Some(shape) if shape == part.shape() || clash.is_some() => {}
                Some(shape) => clash = Some(format!("{name} is both {shape} and {}", part.shape())),
                None => all.push(name, part),
            }
        });
        clash.map_or(Ok(all), |cause| Err(Error::Data(cause)))
    }

    fn push(&mut self, name: &Arc<str>, expr: &Expr) {
        if self.list.len() >= FEW {
            self.places.insert(name.clone(), self.list.len());
        }
        self.list.push(Variable {
            name: name.clone(),
            expr: expr.clone(),
            first: self.dimension(),
        });
    }

    fn find(&self, name: &str) -> Option<&Variable> {
        let is_named = |it: &&Variable| it.name.bytes().eq(name.bytes());
        let early = self.list.iter().take(FEW).find(is_named);
        early.or_else(|| Some(&self.list[*self.places.get(name)?]))
    }

    /// Each of them.
    pub fn list(&self) -> &[Variable] {
        &self.list
    }

    /// The one of this name.
    pub fn get(&self, name: &str) -> Result<&Variable> {
        self.find(name).ok_or_else(|| Error::Data(format!("there is no variable {name}")))
    }

    /// The coordinate of each entry of an expression that is a variable, or entries of one.
    pub(crate) fn coordinates_in(&self, expr: &Expr) -> Option<impl Iterator<Item = usize>> {
        let (source, picks) = match expr.kind() {
            Kind::Gather(sources, picks) if sources.len() == 1 => (&sources[0], Some(picks)),
            _ => (expr, None),
        };
        let Kind::Variable(name) = source.kind() else { return None };
        let (variable, places) = (self.find(name)?, 0..expr.shape().size());
        Some(places.map(move |place| variable.coordinate(picks.map_or(place, |it| it[place]))))
    }

    /// The number of coordinates.
    pub fn dimension(&self) -> usize {
        self.list.last().map_or(0, |last| last.first + last.dimension())
    }

    /// The point with these coordinates.
    pub fn point(&self, coordinates: &[f64]) -> Point {
        let value = |variable: &Variable| {
            let shape = variable.expr.shape();
            Array::from_fn(shape, |i, j| coordinates[variable.coordinate(i * shape.columns + j)])
        };
        self.list.iter().map(|variable| (variable.name.to_string(), value(variable))).collect()
    }

    /// The coordinates of a point, which must give each variable, and no other, a finite value of its shape.
    pub fn coordinates(&self, point: &Point) -> Result<Vec<f64>> {
        point.keys().try_for_each(|name| self.get(name).map(drop))?;
        let mut coordinates = vec![f64::NAN; self.dimension()];
        for variable @ Variable { name, expr, .. } in &self.list {
            let refuse = |fault: String| Err(Error::Data(format!("the value of {name} {fault}")));
            let Some(value) = point.get(&**name) else { return refuse("is missing".into()) };
            if value.shape() != expr.shape() {
                return refuse(format!("is {}, not {}", value.shape(), expr.shape()));
            }
            for (place, &entry) in value.values().iter().enumerate() {
                let mirrored =
                    std::mem::replace(&mut coordinates[variable.coordinate(place)], entry);
                if !entry.is_finite() {
                    return refuse("is not finite".into());
                } else if !mirrored.is_nan() && mirrored != entry {
                    return refuse("is not symmetric".into());
                }
            }
        }
        Ok(coordinates)
    }
}
