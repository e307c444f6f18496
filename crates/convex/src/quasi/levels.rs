//! The level sets of a quasiconvex expression, as those of convex functions.

use super::map::{Law, Map};
use super::reasoner::{Reasoner, signed};
use crate::refute::Inequality::{self, Quasiconcave, Quasiconvex};
use crate::{Expr, Interval, atoms};

/// How a proof describes the level sets of an expression.
#[derive(Clone)]
pub(super) enum Form {
    /// It is convex or concave.
    Curved,
    /// It is the greatest or the least of its operands.
    Parts,
    /// It is monotone in this expression, which meets this inequality.
    Through(Expr, Inequality, Law),
    /// It is monotone in this quasilinear expression on each side of this value.
    Turning(Expr, f64),
    /// It is a dividend over a positive divisor, with values in this range.
    Ratio([Expr; 2], Interval),
}

/// A quasiconvex expression, taken apart.
pub(super) enum Levels {
    Convex(Expr),
    /// p/q with q > 0, for which p − t·q is convex while t is in this range.
    Ratio([Expr; 2], Interval),
    Greatest(Vec<Self>),
    Rising(Map, Box<Self>),
    /// It rises with an expression above a turn, and with the negative of that below.
    Turning(Box<[Self; 2]>),
}

impl Levels {
    /// Those of a proved expression, or of its negative if it is quasiconcave. The `anchor` is in the domain.
    pub fn of(
        reasoner: &mut Reasoner<'_>,
        expr: &Expr,
        goal: Inequality,
        anchor: &[f64],
    ) -> Option<Self> {
        let sign = goal.sign();
        Some(match reasoner.forms.get(&(expr.clone(), goal))?.clone() {
            Form::Curved => Self::Convex(signed(sign, expr)),
            Form::Ratio([p, q], range) => {
                Self::Ratio([signed(sign, &p), q], range * Interval::point(sign))
            }
            Form::Parts => {
                let parts = expr.operands().iter().map(|it| Self::of(reasoner, it, goal, anchor));
                Self::Greatest(parts.collect::<Option<_>>()?)
            }
            Form::Through(inner, needed, _) => Self::Rising(
                Map::of(reasoner, expr, goal, &[anchor])?,
                Self::of(reasoner, &inner, needed, anchor)?.into(),
            ),
            Form::Turning(inner, turn) => {
                let mut side = |needed: Inequality| {
                    let map =
                        Map::new(reasoner, [expr, &inner], [goal, needed], Law::Part, &[anchor])?;
                    let levels = Self::of(reasoner, &inner, needed, anchor)?;
                    Some(Self::Rising(map.beyond(needed.sign() * turn), levels.into()))
                };
                Self::Turning([side(Quasiconvex)?, side(Quasiconcave)?].into())
            }
        })
    }

    /// A level below which it cannot go, and [`excess`](Self::excess) may not be convex.
    pub fn least(&self) -> f64 {
        match self {
            Self::Ratio(_, range) => range.low,
            Self::Greatest(parts) => {
                parts.iter().map(Self::least).fold(f64::NEG_INFINITY, f64::max)
            }
            _ => f64::NEG_INFINITY,
        }
    }

    /// A convex function that is not positive just where it is at most a level, unless that is plainly nowhere.
    pub fn excess(&self, level: f64) -> Option<Expr> {
        let mut all = Vec::new();
        self.collect(level, &mut all)?;
        let scalars =
            all.into_iter().map(|it| if it.shape().size() == 1 { it } else { atoms::max(it) });
        Some(scalars.reduce(atoms::maximum).unwrap_or_else(|| (-1.0).into()))
    }

    fn collect(&self, level: f64, all: &mut Vec<Expr>) -> Option<()> {
        match self {
            _ if level == f64::INFINITY => {}
            Self::Convex(expr) => all.push(expr - level),
            Self::Ratio(_, range) if level < range.low => return None,
            Self::Ratio([p, q], range) => all.extend((level <= range.high).then(|| p - level * q)),
            Self::Greatest(parts) => parts.iter().try_for_each(|it| it.collect(level, all))?,
            Self::Turning(sides) => sides.iter().try_for_each(|it| it.collect(level, all))?,
            Self::Rising(map, inner) => inner.collect(map.inverse(level)?, all)?,
        }
        Some(())
    }
}
