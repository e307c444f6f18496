//! A witness as a row of a table and as a drawing.

use rankwise_core::summary::{Axis, Chart, Column, Plot, Table, Trace, Value};

use super::finding::Property;
use super::plot::{CURVE_STEPS, between};
use super::point_text;
use crate::{Function, Witness};

/// A witness against one side of a property.
pub(super) struct Chord<'a> {
    pub witness: &'a Witness,
    pub property: Property,
    /// Whether the function rises above the bound, or else falls below it.
    pub is_above: bool,
}

impl Chord<'_> {
    /// What it shows, such as "Not convex".
    pub fn name(&self) -> String {
        let side = if self.is_above { "convex" } else { "concave" };
        format!("Not {}{side}", self.property.prefix())
    }

    /// The value that the function would keep to, this share of the way along.
    fn bound(&self, share: f64) -> f64 {
        let [first, _, second] = self.witness.values;
        match self.property {
            Property::Convex => between(first, second, share),
            Property::Quasiconvex if self.is_above => first.max(second),
            Property::Quasiconvex => first.min(second),
            Property::LogConcave => {
                libm::pow(first.max(0.0), 1.0 - share) * libm::pow(second.max(0.0), share)
            }
        }
    }

    /// Whether it fails because the function has no logarithm at its midpoint.
    pub fn lacks_logarithm(&self) -> bool {
        matches!(self.property, Property::LogConcave) && self.witness.values[1] < 0.0
    }

    /// The function less the bound, which shows a slight failure as plainly as a gross one.
    pub fn plot(&self, function: &Function) -> Option<Plot> {
        let mut compiled = function.compile().ok()?;
        let [from, to] =
            self.witness.ends.each_ref().map(|end| function.variables().coordinates(end));
        let ends = Vec::from_iter(from.ok()?.into_iter().zip(to.ok()?));
        let points = (0..=CURVE_STEPS).map(|step| {
            let share = step as f64 / CURVE_STEPS as f64;
            let at = Vec::from_iter(ends.iter().map(|&(from, to)| between(from, to, share)));
            [share, compiled.value(&at) - self.bound(share)]
        });
        let line = |name: &str, points| Trace { name: name.into(), points, ..Trace::default() };
        let [from, to] = self.witness.ends.each_ref().map(point_text);
        Some(Plot::Chart(Chart {
            title: format!("{}: along the chord", self.name()),
            caption: format!("From {from} to {to}."),
            x: Axis::linear("Share of the way"),
            y: Axis::linear("Height above the bound"),
            traces: vec![
                line("The function", points.collect()),
                line("The bound", vec![[0.0, 0.0], [1.0, 0.0]]),
            ],
        }))
    }
}

pub(super) fn table(chords: &[Chord<'_>]) -> Table {
    let row = |chord: &Chord<'_>| {
        let [from, to] = chord.witness.ends.each_ref().map(|end| point_text(end).into());
        let (middle, bound) = (chord.witness.values[1], chord.bound(0.5));
        let numbers = [middle, bound, chord.witness.excess].map(Value::from);
        [chord.name().into(), from, to].into_iter().chain(numbers).collect()
    };
    let columns = vec![
        Column::new("shows", "Shows", ""),
        Column::new("from", "From", ""),
        Column::new("to", "To", ""),
        Column::new("midpoint", "At the midpoint", "The function's value halfway between them."),
        Column::new("bound", "Bound", "What the values at the ends would allow there."),
        Column::new("excess", "Excess", "The value less the bound."),
    ];
    let (key, title) = ("chords".into(), "Counterexamples".into());
    Table { key, title, columns, rows: chords.iter().map(row).collect() }
}
