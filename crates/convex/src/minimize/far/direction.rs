//! The directions that a search's rough moves suggest. They are guesses, for a [`Curve`] to bear out.

use super::amount::Amount;
use super::{Curve, Fate};
use crate::Interval;
use crate::minimize::algebra::Row;
use crate::minimize::flat::Flat;
use crate::minimize::outcome::largest;
use crate::minimize::problem::Problem;

/// The parts of a move that are in turn taken for its error.
pub(in crate::minimize) const COARSENESS: [f64; 5] = [0.0, 1e-10, 1e-5, 1e-2, 0.2];

/// The relative error of a direction that elimination gives.
const ROUNDING: f64 = 2e-14;

/// The greatest denominator of a simple fraction.
const SIMPLE: u32 = 360;

/// The most operations of an elimination.
const AFFORDABLE: usize = 1 << 31;

pub(in crate::minimize) struct Directions<'a> {
    problem: &'a Problem<'a>,
    /// The affine functions that a problem is made of, and whether each is an equality.
    rows: Vec<(Row, bool)>,
}

impl<'a> Directions<'a> {
    pub fn new(problem: &'a Problem<'a>) -> Self {
        let (graph, forms) = (problem.graph(), &problem.forms);
        let curved = graph.ids().filter(|&id| !forms.form(id).is_affine());
        let parts = curved.flat_map(|id| graph.op(id).operands());
        let mut parts = Vec::from_iter(parts.chain(problem.slacks().map(|slack| slack.id)));
        parts.sort_unstable();
        parts.dedup();
        let all = problem.equalities.iter().map(|&id| (id, true));
        let all = all.chain(parts.into_iter().map(|id| (id, false)));
        let rows = all.filter_map(|(id, is_equality)| Some((forms.row(id)?, is_equality)));
        Self { problem, rows: rows.collect() }
    }

    /// A direction near a move, along which what hardly changes does not change at all.
    pub fn cleaned(&self, rough: &[f64], coarseness: f64) -> Option<Vec<f64>> {
        let size = Some(largest(rough)).filter(|size| size.is_normal())?;
        let scaled =
            rough.iter().map(|x| x / size).map(|x| if x.abs() > coarseness { x } else { 0.0 });
        let mut direction = Vec::from_iter(scaled);
        let held = Vec::from_iter(self.rows.iter().filter_map(|(row, is_equality)| {
            let slopes = row.slopes.iter().copied().filter(|it| direction[it.0] != 0.0);
            let row = Row { slopes: slopes.collect(), offset: 0.0 };
            let (change, size) = row.at(&direction);
            (size > 0.0 && (*is_equality || change.abs() <= coarseness * size)).then_some(row)
        }));
        for x in &mut direction {
            *x = simple(*x, coarseness).map_or(*x, |(top, bottom)| top / bottom);
        }
        if held.len().pow(2).saturating_mul(direction.len()) <= AFFORDABLE {
            Flat::new(&held, direction.len())?.complete(&mut direction, 0.0);
        }
        largest(&direction).is_normal().then_some(direction)
    }

    /// The fates of the curves from a point of the domain that a move suggests.
    pub fn fates(&self, base: &[f64], rough: &[f64]) -> Vec<Fate> {
        let (mut tried, mut fates) = (Vec::new(), Vec::new());
        for coarseness in COARSENESS {
            let Some(fast) = self.cleaned(rough, coarseness) else { continue };
            let left =
                rough.iter().zip(&fast).map(|(&x, &taken)| if taken == 0.0 { x } else { 0.0 });
            let slow = self.cleaned(&Vec::from_iter(left), coarseness);
            for slow in [Some(vec![0.0; base.len()]), slow].into_iter().flatten() {
                let pair = (fast.clone(), slow);
                if !tried.contains(&pair) && !fates.contains(&Fate::Falls) {
                    fates.extend(Curve::outwards(base, &pair.0, &pair.1).fate(self.problem));
                    tried.push(pair);
                }
            }
        }
        fates
    }
}

/// The terms of the simplest fraction within this part of a number, if there is a simple one.
fn simple(x: f64, part: f64) -> Option<(f64, f64)> {
    let mut fractions = (1..=SIMPLE).map(f64::from).map(|bottom| ((x * bottom).round(), bottom));
    fractions.find(|(top, bottom)| (top / bottom - x).abs() <= part * x.abs())
}

/// The number that an entry of a direction stands for.
pub(super) fn amount(entry: f64) -> Amount {
    match simple(entry, 8.0 * f64::EPSILON) {
        Some((top, bottom)) => (top / bottom).into(),
        None => (Interval::point(entry) * Interval::new(1.0 - ROUNDING, 1.0 + ROUNDING)).into(),
    }
}
