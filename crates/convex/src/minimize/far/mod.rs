//! What a problem does at the far end of a curve, by asymptotic series in exact or interval arithmetic.
//!
//! A search only ever sees finitely far. It suggests a curve, and the series then holds for all the rest of it.

mod amount;
mod direction;
mod series;

use std::cmp::Ordering::{Equal, Greater, Less};

use super::problem::Problem;
use crate::Interval;
use crate::graph::{Id, Op};
use amount::Amount;
pub(super) use direction::{COARSENESS, Directions};
use series::{Order, Series};

/// The pace of a curve's slower part, which leaves even its exponential far behind the faster part.
const SLOW: f64 = 1.0 / 1024.0;

/// How the objective ends along a curve that ends up in the domain.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Fate {
    /// It falls without limit.
    Falls,
    /// It, or a slack that holds it up, comes ever nearer to its best, at which the objective has this value.
    Nears(f64),
    /// Nothing changes any more, and it has this value.
    Rests(f64),
    /// It is lower before the end.
    Rises,
}

/// A point plus directions, each times a function of t.
pub(super) struct Curve {
    coordinates: Vec<Option<Series>>,
}

impl Curve {
    /// `base` + t·`fast` + c·ln t·`slow`, from a point of the domain.
    pub fn outwards(base: &[f64], fast: &[f64], slow: &[f64]) -> Self {
        Self::new(base, |at| {
            let slow = &direction::amount(slow[at]) * &SLOW.into();
            vec![(Order::LINEAR, direction::amount(fast[at])), (Order::LOGARITHMIC, slow)]
        })
    }

    /// `edge` + `inwards`/t.
    pub fn towards(edge: &[f64], inwards: &[f64]) -> Self {
        Self::new(edge, |at| vec![(Order::INVERSE, direction::amount(inwards[at]))])
    }

    fn new(base: &[f64], moves: impl Fn(usize) -> Vec<(Order, Amount)>) -> Self {
        let coordinate = |(at, &x): (usize, &f64)| {
            let start = (Order::CONSTANT, x.is_finite().then(|| x.into())?);
            Series::new(moves(at).into_iter().chain([start]), None)
        };
        Self { coordinates: base.iter().enumerate().map(coordinate).collect() }
    }

    /// It is `None` unless the curve is shown to end up in the domain, and the objective's end is known.
    pub fn fate(&self, problem: &Problem<'_>) -> Option<Fate> {
        let (all, moves) = self.expand(problem);
        // What does not move holds as it does at the base.
        let mut is_easing = false;
        for slack in problem.slacks().filter(|slack| moves[slack.id.index()]) {
            let series = all[slack.id.index()].as_ref()?;
            let sign = series.sign()?;
            (sign == Greater || sign == Equal && !slack.is_strict).then_some(())?;
            // As y grows, x·y − 1 eases just as x − 1/y does.
            is_easing |= !problem.forms.form(slack.id).is_affine()
                && series.orders().any(|order| order != Order::CONSTANT);
        }
        problem.equalities.iter().all(|id| !moves[id.index()]).then_some(())?;
        let objective = all[problem.objective.index()].as_ref()?;
        let level = objective.level().low.midpoint(objective.level().high);
        match objective.terms.iter().find(|term| term.0 != Order::CONSTANT) {
            Some((order, amount)) => Some(match (*order > Order::CONSTANT, amount.sign()?) {
                (true, Less) => Fate::Falls,
                (false, Greater) => Fate::Nears(level),
                _ => Fate::Rises,
            }),
            None if objective.rest >= Some(Order::CONSTANT) => None,
            None if objective.rest.is_some() || is_easing => Some(Fate::Nears(level)),
            None => Some(Fate::Rests(level)),
        }
    }

    /// The series of each node, and whether it moves along the curve.
    fn expand(&self, problem: &Problem<'_>) -> (Vec<Option<Series>>, Vec<bool>) {
        let (mut all, mut moves) = (Vec::new(), Vec::<bool>::new());
        for id in problem.graph().ids() {
            let op = problem.graph().op(id);
            let mut series = self.series(op, &all);
            moves.push(match series.as_mut().filter(|_| problem.forms.form(id).is_affine()) {
                Some(series) => {
                    // Long data meet a direction only to rounding.
                    series.terms.retain(|(order, amount)| {
                        *order == Order::CONSTANT || amount.sign().is_some()
                    });
                    !series.is_constant()
                }
                None if matches!(op, Op::Coordinate(_)) => true,
                None => op.operands().any(|id| moves[id.index()]),
            });
            all.push(series);
        }
        (all, moves)
    }

    fn series(&self, op: &Op, earlier: &[Option<Series>]) -> Option<Series> {
        let of = |id: Id| earlier[id.index()].as_ref();
        match *op {
            Op::Constant(value) => Series::constant(value.is_finite().then_some(value)?),
            Op::Coordinate(at) => self.coordinates[at].clone(),
            Op::Linear(ref terms) => {
                let parts =
                    terms.iter().map(|&(w, id)| Some((w, of(id).filter(|_| w.is_finite())?)));
                Series::linear(parts.collect::<Option<Vec<_>>>()?)
            }
            Op::Product(a, b) => of(a)?.times(of(b)?),
            Op::Quotient(a, b) => of(a)?.times(&of(b)?.power((-1).into())?),
            Op::Power(base, p) => of(base)?.power(p),
            Op::Unary(function, x) => of(x)?.apply(function),
            Op::Max(a, b) => of(a)?.max(of(b)?),
            Op::Opaque(ref primitive, ref arguments) => {
                let level = |&id: &Id| of(id).filter(|it| it.is_constant()).map(Series::level);
                let levels: Vec<Interval> = arguments.iter().map(level).collect::<Option<_>>()?;
                Series::constant(primitive.enclose(&levels)?)
            }
            Op::Partial(..) => None,
        }
    }
}
