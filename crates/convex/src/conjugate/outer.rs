//! The conjugates of the functions that terms apply to their arguments.

use std::sync::Arc;

use super::dual::scaled;
use crate::{Atom, Constraint, Expr, Function, Interval, Kind, Shape, atoms};

/// A conjugate, and the conditions under which it is finite.
pub(super) type Formula = (Expr, Vec<Constraint>);

/// An atom as a function of its first argument.
#[derive(Clone)]
pub(super) struct Applied {
    pub atom: Arc<dyn Atom>,
    pub parameters: Vec<Expr>,
}

/// A convex function of an array.
pub(super) enum Outer {
    /// Zero while each entry is in a range.
    Within(Interval),
    /// The sum of an atom's entries times this sign, while each entry of the array is in a range.
    Atom(Applied, f64, Interval),
    /// An atom that is homogeneous in its two arguments, of which the second is the last entry.
    Perspective(Arc<dyn Atom>),
    /// A norm to a power above one.
    NormPower(Applied, f64),
    /// The square of a hinge, or another power of it above one.
    HingePower(f64),
    /// s·√(c + s·‖x‖²) for this sign s and constant c: a hyperbola, or the lower half of a circle.
    Conic(f64, f64),
    /// Zero while a norm is at most a radius.
    Ball(Applied, f64),
}

impl Outer {
    pub fn conjugate(&self, dual: &Expr) -> Option<Formula> {
        match self {
            Self::Within(range) => Some(support(dual, *range)),
            Self::Atom(applied, sign, range) => applied.bounded_conjugate(dual, *sign, *range),
            Self::Perspective(atom) => {
                let (last, Kind::Gather(entries, _)) = (dual.shape().size() - 1, dual.kind())
                else {
                    return None;
                };
                let (own, scale) = entries.split_at_checked(last)?;
                let own = if let [only] = own { only.clone() } else { Expr::stack(own) };
                let (value, mut domain) = atom.conjugate(&own, &[1.0.into()])?;
                domain.push((value + scale.first()?).at_most(0.0));
                Some((0.0.into(), domain))
            }
            Self::NormPower(norm, p) => {
                let power = scaled(p.recip(), norm.dual_norm(dual)?).pow(p / (p - 1.0));
                Some((scaled(p - 1.0, power), Vec::new()))
            }
            Self::HingePower(p) => {
                let power = scaled(p.recip(), dual.clone()).pow(p / (p - 1.0));
                Some((scaled(p - 1.0, atoms::sum(power)), vec![dual.at_least(0.0)]))
            }
            Self::Conic(sign, constant) => {
                let root = atoms::sqrt(1.0 - scaled(*sign, atoms::sum_squares(dual)));
                let domain = match dual.shape() {
                    _ if *sign < 0.0 => Vec::new(),
                    Shape::SCALAR => vec![dual.at_least(-1.0), dual.at_most(1.0)],
                    _ => vec![atoms::norm2(dual).at_most(1.0)],
                };
                Some((scaled(-sign * constant.sqrt(), root), domain))
            }
            Self::Ball(norm, radius) => Some((scaled(*radius, norm.dual_norm(dual)?), Vec::new())),
        }
    }
}

/// The greatest y·x over a box.
fn support(dual: &Expr, Interval { low, high }: Interval) -> Formula {
    let total = |end: f64, part: Expr| scaled(end, atoms::sum(part));
    match (low.is_finite(), high.is_finite()) {
        (false, false) => (0.0.into(), vec![dual.equals(0.0)]),
        (true, false) => (total(low, dual.clone()), vec![dual.at_most(0.0)]),
        (false, true) => (total(high, dual.clone()), vec![dual.at_least(0.0)]),
        _ if low == high => (total(low, dual.clone()), Vec::new()),
        _ if low == -high => (total(high, atoms::abs(dual)), Vec::new()),
        _ => (
            atoms::sum(atoms::maximum(scaled(low, dual.clone()), scaled(high, dual.clone()))),
            Vec::new(),
        ),
    }
}

impl Applied {
    /// Beyond the slope at an end of the range, the supremum is at that end, so the conjugate goes on straight.
    fn bounded_conjugate(&self, dual: &Expr, sign: f64, range: Interval) -> Option<Formula> {
        let (mut clipped, mut tails, mut open) = (dual.clone(), Vec::new(), Vec::new());
        for (end, outwards) in [(range.low, -1.0), (range.high, 1.0)] {
            if !end.is_finite() {
                continue;
            }
            let arguments = [vec![Expr::scalar("x")], self.parameters.clone()].concat();
            let entry = Function::new(sign * Expr::apply(self.atom.clone(), arguments)).ok()?;
            let mut entry = entry.compile().ok()?;
            if !entry.contains(&[if outwards > 0.0 { end.next_up() } else { end.next_down() }]) {
                continue;
            }
            let slope = entry.gradient(&[end])?[0] + 0.0;
            let beyond = if slope == 0.0 { dual.clone() } else { dual - slope };
            let (inner, tail) = match outwards > 0.0 {
                true => (atoms::minimum(clipped, slope), atoms::pos(beyond)),
                false => (atoms::maximum(clipped, slope), atoms::neg(beyond)),
            };
            clipped = inner;
            open.push(outwards * f64::MAX);
            tails.extend((end != 0.0).then(|| scaled(outwards * end, atoms::sum(tail))));
        }
        let (value, mut domain) = self.atom.conjugate(&clipped, &self.parameters)?;
        if !open.is_empty() {
            // The conditions bound each entry, and those on a side where it goes on straight fall away.
            let conditions = |dual: &Expr| Some(self.atom.conjugate(dual, &self.parameters)?.1);
            let stays = |condition: &Constraint| {
                let test = Function::on(0.0, [condition.clone()]).and_then(|it| it.compile());
                test.is_ok_and(|mut it| open.iter().all(|&far| it.contains(&[far])))
            };
            let pairs = conditions(dual)?.into_iter().zip(conditions(&Expr::scalar("x"))?);
            domain = pairs.filter(|pair| stays(&pair.1)).map(|pair| pair.0).collect();
        }
        Some((tails.into_iter().fold(value, |sum, tail| sum + tail), domain))
    }

    /// It is `None` unless the atom is a norm, whose conjugate is zero on the dual norm's unit ball.
    fn dual_norm(&self, dual: &Expr) -> Option<Expr> {
        match self.atom.name() {
            "abs" if dual.shape() == Shape::SCALAR => Some(atoms::abs(dual)),
            "norm1" => Some(atoms::norm_inf(dual)),
            "norm2" | "norm_inf" | "pnorm" | "sigma_max" | "normNuc" => {
                match &self.atom.conjugate(dual, &self.parameters)?.1[..] {
                    [ball] if ball.sides()[0] == 1.0.into() => Some(ball.sides()[1].clone()),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
