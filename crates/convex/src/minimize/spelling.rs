//! Atoms that are written out in elementary functions.

use crate::rules::as_power;
use crate::{Expr, Interval, Kind, Shape, atoms};

/// The same in atoms that have an epigraph and a conjugate, if its last operation completes one. `range` holds the
/// values of a part.
pub(crate) fn respelled(expr: &Expr, mut range: impl FnMut(&Expr) -> Interval) -> Option<Expr> {
    let mut power = |base: &Expr, p: f64| atoms::power_branch(base, p, range(base));
    match expr.kind() {
        Kind::Power([base, p]) if base.is_constant() => Some(atoms::exp(atoms::log(base) * p)),
        Kind::Power([base, p]) => match *p.constant_value()?.values() {
            [1.0] => Some(base.clone()),
            [p] => power(base, p),
            _ => None,
        },
        Kind::Product([a, b]) if a == b => power(a, 2.0),
        Kind::Product([a, b]) => entropy(a, b).or_else(|| entropy(b, a)),
        Kind::Quotient([top, base]) if top.is_constant() => Some(top * power(base, -1.0)?),
        Kind::Quotient([top, bottom]) if !bottom.is_constant() && expr.shape() == Shape::SCALAR => {
            let root = squared(top).or(argument(top, "sum_squares"))?;
            (range(bottom).low >= 0.0).then(|| atoms::quad_over_lin(root, bottom))
        }
        _ => match argument(expr, "log1p") {
            Some(inner) => Some(atoms::logistic(argument(inner, "exp")?)),
            None => log_of_sum(argument(expr, "log")?),
        },
    }
}

/// The only argument of the atom of this name.
fn argument<'a>(expr: &'a Expr, name: &str) -> Option<&'a Expr> {
    match expr.kind() {
        Kind::Apply(atom, arguments) if atom.name() == name && arguments.len() == 1 => {
            arguments.first()
        }
        _ => None,
    }
}

fn squared(expr: &Expr) -> Option<&Expr> {
    as_power(expr).filter(|power| power.1 == 2.into()).map(|power| power.0)
}

/// c·x·ln x or c·x·ln(x/y).
fn entropy(factor: &Expr, log: &Expr) -> Option<Expr> {
    let inner = argument(log, "log")?;
    match (factor.kind(), inner.kind()) {
        _ if factor == inner => Some(-atoms::entr(inner)),
        (_, Kind::Quotient([x, y])) if x == factor => Some(atoms::rel_entr(x, y)),
        (Kind::Negation([x]), _) => Some(-entropy(x, log)?),
        (Kind::Product([c, x]), _) if c.is_constant() => Some(c * entropy(x, log)?),
        _ => None,
    }
}

/// The logarithm of a sum of exponentials, of which one may be 1.
fn log_of_sum(sum: &Expr) -> Option<Expr> {
    let Kind::Sum(terms) = sum.kind() else {
        return Some(atoms::log_sum_exp(argument(argument(sum, "sum")?, "exp")?));
    };
    if let [a, b] = &terms[..]
        && let Some((_, other)) = [(a, b), (b, a)].into_iter().find(|it| *it.0 == 1.0.into())
    {
        return Some(atoms::logistic(argument(other, "exp")?));
    }
    let exponents: Vec<_> =
        terms.iter().map(|term| argument(term, "exp")).collect::<Option<_>>()?;
    (sum.shape() == Shape::SCALAR).then(|| atoms::log_sum_exp(Expr::stack(exponents)))
}
