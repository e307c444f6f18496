//! Atoms that are expressions in others.

use num_rational::BigRational;
use num_traits::ToPrimitive;

use super::norms::by_order;
use super::reduction::listed;
use super::registry::Build::{Any, One, Three, Two, Vector};
use super::registry::{Table, folded, numbers, stacked, wrong_count};
use super::term::pairwise;
use super::{
    abs, geo_mean, inv_pos, log, max, min, neg, norm1, norm2, pnorm, pos, sign, sqrt, sum,
    sum_largest, sum_squares,
};
use crate::number::meant;
use crate::{Expr, MAX_DEPTH, Shape};

pub(super) const NAMED: &Table = &[
    ("log2", One(log2)),
    ("log10", One(log10)),
    ("scalene", Three(scalene)),
    ("mean", Vector(mean)),
    ("harmonic_mean", Vector(harmonic_mean)),
    ("prod", Vector(prod)),
    ("inv_prod", Vector(inv_prod)),
    ("ptp", Vector(ptp)),
    ("var", Vector(var)),
    ("std", Vector(std)),
    ("cvar", Any(cvar_of_list)),
    ("diff", Any(diff_of_list)),
    ("tv", Vector(tv)),
    ("length", Vector(length)),
    ("log_barrier", Vector(log_barrier)),
    ("least_squares", Three(least_squares)),
    ("dist_ratio", Three(dist_ratio)),
    ("mixed_norm", Three(mixed_norm)),
    ("vdot", Two(vdot)),
    ("scalar_product", Two(vdot)),
    ("multiply", Two(|x, y| x * y)),
    ("matmul", Two(|x, y| x.matmul(y))),
    ("one_minus_pos", One(|x| 1.0 - x)),
    ("diff_pos", Two(|x, y| x - y)),
];

fn cvar_of_list(arguments: Vec<Expr>) -> Expr {
    let built = match &arguments[..] {
        [] | [_] => Err(wrong_count("at least two arguments", &arguments)),
        [list @ .., beta] => stacked(list).map(|x| cvar(x, beta)),
    };
    built.unwrap_or_else(|cause| Expr::invalid(&format!("cvar {cause}")))
}

/// An order may follow an array, but not a list of scalars.
fn diff_of_list(arguments: Vec<Expr>) -> Expr {
    let built = match &arguments[..] {
        [x, order] if x.shape() != Shape::SCALAR => match numbers(&folded(order.clone())) {
            &[order] if order >= 0.0 && order.fract() == 0.0 => Ok(diff(x, order as usize)),
            _ => Err(format!("needs a whole number as its order, not {order:?}")),
        },
        list => stacked(list).map(|x| diff(x, 1)),
    };
    built.unwrap_or_else(|cause| Expr::invalid(&format!("diff {cause}")))
}

/// An expression in x and the number of its entries.
fn with_count(x: impl Into<Expr>, build: fn(&Expr, f64) -> Expr) -> Expr {
    let x = x.into();
    build(&x, x.shape().size() as f64)
}

/// So many rows and columns of a matrix, from this row and column on.
fn block(x: &Expr, [top, left]: [usize; 2], [rows, columns]: [usize; 2]) -> Expr {
    let place = |at: usize| (top + at / columns) * x.shape().columns + left + at % columns;
    Expr::gather(vec![x.clone()], (0..rows * columns).map(place).collect(), Shape { rows, columns })
}

/// The logarithm to base 2.
pub fn log2(x: impl Into<Expr>) -> Expr {
    log(x) / log(2.0)
}

/// The logarithm to base 10.
pub fn log10(x: impl Into<Expr>) -> Expr {
    log(x) / log(10.0)
}

/// α·max(x, 0) + β·max(−x, 0).
pub fn scalene(x: impl Into<Expr>, alpha: impl Into<Expr>, beta: impl Into<Expr>) -> Expr {
    let x = x.into();
    alpha.into() * pos(&x) + beta.into() * neg(x)
}

/// The mean of the entries.
pub fn mean(x: impl Into<Expr>) -> Expr {
    with_count(x, |x, n| sum(x) / n)
}

/// n / Σ(1/x), for x > 0.
pub fn harmonic_mean(x: impl Into<Expr>) -> Expr {
    with_count(x, |x, n| n * pnorm(x, -1.0))
}

/// The product of the entries.
pub fn prod(x: impl Into<Expr>) -> Expr {
    let x = x.into();
    let entry = |at: usize| x.entry(at / x.shape().columns, at % x.shape().columns);
    match listed(std::slice::from_ref(&x)) {
        Some(list) => pairwise(list, |a, b| a * b),
        None => pairwise(&Vec::from_iter((0..x.shape().size()).map(entry)), |a, b| a * b),
    }
}

/// 1 / Πx, for x > 0.
pub fn inv_prod(x: impl Into<Expr>) -> Expr {
    with_count(x, |x, n| inv_pos(geo_mean(x)).pow(n))
}

/// The greatest entry less the least.
pub fn ptp(x: impl Into<Expr>) -> Expr {
    with_count(x, |x, _| max(x) - min(x))
}

/// The mean square of the entries' distances from their mean.
pub fn var(x: impl Into<Expr>) -> Expr {
    with_count(x, |x, n| sum_squares(x - mean(x)) / n)
}

/// The root of [`var`].
pub fn std(x: impl Into<Expr>) -> Expr {
    with_count(x, |x, n| norm2(x - mean(x)) / sqrt(n))
}

/// The conditional value at risk: the mean of the largest part 1 − β of the entries, for 0 ≤ β < 1.
pub fn cvar(x: impl Into<Expr>, beta: impl Into<Expr>) -> Expr {
    let (x, beta) = (x.into(), folded(beta.into()));
    let count = match numbers(&beta) {
        &[beta @ 0.0..1.0] => {
            (BigRational::from_integer(1.into()) - meant(beta)) * meant(x.shape().size() as f64)
        }
        _ => return Expr::invalid(&format!("cvar needs a level from 0 up to 1, not {beta:?}")),
    };
    let count = count.to_f64().unwrap_or(f64::NAN);
    sum_largest(x, count) / count
}

/// The differences of this `order` between successive rows.
pub fn diff(x: impl Into<Expr>, order: usize) -> Expr {
    let x = x.into();
    let Shape { rows, columns } = x.shape();
    if order >= rows && x.check().is_ok() {
        return Expr::invalid(&format!("diff of order {order} needs more rows than {x:?} has"));
    }
    (1..=order.min(MAX_DEPTH)).fold(x, |x, step| match x.check() {
        Ok(()) => {
            block(&x, [1, 0], [rows - step, columns]) - block(&x, [0, 0], [rows - step, columns])
        }
        Err(_) => x,
    })
}

/// Total variation: the sum of the sizes of a vector's differences, or of the lengths of a matrix's gradients.
pub fn tv(x: impl Into<Expr>) -> Expr {
    let x = x.into();
    let Shape { rows, columns } = x.shape();
    match rows.min(columns) {
        _ if x.check().is_err() => x,
        _ if rows * columns == 1 => Expr::invalid("tv needs at least two entries"),
        1 => norm1(diff(if rows == 1 { x.transpose() } else { x }, 1)),
        _ => {
            let from = |corner| block(&x, corner, [rows - 1, columns - 1]);
            let (across, down) = (from([0, 1]) - from([0, 0]), from([1, 0]) - from([0, 0]));
            let cells = (0..rows - 1).flat_map(|i| (0..columns - 1).map(move |j| (i, j)));
            cells.map(|(i, j)| norm2(Expr::stack([across.entry(i, j), down.entry(i, j)]))).sum()
        }
    }
}

/// The q-norm of the p-norms of the rows.
pub fn mixed_norm(x: impl Into<Expr>, p: impl Into<Expr>, q: impl Into<Expr>) -> Expr {
    let (x, p) = (x.into(), p.into());
    let row = |at: usize| block(&x, [at, 0], [1, x.shape().columns]);
    let norms = (0..x.shape().rows).map(|at| by_order(vec![row(at), p.clone()], false));
    by_order(vec![Expr::stack(norms), q.into()], false)
}

/// The place, from 1, of the last entry that is not zero.
pub fn length(x: impl Into<Expr>) -> Expr {
    with_count(x, |x, _| {
        let halves = Vec::from_iter((1..=x.shape().size()).map(|place| 0.5 * place as f64));
        max((sign(abs(Expr::stack([x]))) + 1.0) * halves)
    })
}

/// −Σ ln x, the barrier that keeps these slacks positive.
pub fn log_barrier(x: impl Into<Expr>) -> Expr {
    -sum(log(x))
}

/// ‖Ax − b‖².
pub fn least_squares(a: impl Into<Expr>, x: impl Into<Expr>, b: impl Into<Expr>) -> Expr {
    sum_squares(a.into().matmul(x) - b)
}

/// ‖x − a‖ / ‖x − b‖. It is quasiconvex where x is no farther from a than from b.
pub fn dist_ratio(x: impl Into<Expr>, a: impl Into<Expr>, b: impl Into<Expr>) -> Expr {
    let x = x.into();
    norm2(&x - a) / norm2(x - b)
}

/// The sum of the products of the entries.
pub fn vdot(x: impl Into<Expr>, y: impl Into<Expr>) -> Expr {
    sum(x.into() * y)
}
