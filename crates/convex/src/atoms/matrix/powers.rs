//! Powers of a matrix.

use std::sync::{Arc, Mutex};

use num_rational::Rational64;
use num_traits::ToPrimitive;
use rankwise_linalg::Svd;

use super::definition::{Definition, PLAIN, at_most, definite, semidefinite, square, symmetric};
use super::enclose::{Rotation, table, total, within};
use super::inverse::{MOST_ROWS, dot, inverse, invertible};
use super::spectrum::{Spectrum, TIE, from_axes};
use crate::atoms::registry::{folded, numbers};
use crate::atoms::term::Term;
use crate::graph::Primitive;
use crate::number::exponent;
use crate::{Expr, Interval, Shape};

/// The most rows under a fractional power, each of whose n² entries depends on n² others.
const MOST_FRACTIONAL: usize = 24;

/// The p-th power in the sense of the matrix product. A fractional power takes a positive semidefinite matrix, or a
/// positive definite one if it is negative.
pub fn matrix_power(x: impl Into<Expr>, p: impl Into<Expr>) -> Expr {
    MATRIX_POWER.of([x.into(), folded(p.into())])
}

const MATRIX_POWER: Definition = Definition {
    name: "matrix_power",
    arity: 2,
    shape: |all| match numbers(&all[1]) {
        &[p] if p == 0.0 || exponent(p).is_none() => {
            Err(format!("needs an exponent of moderate size that is not 0, not {p}"))
        }
        &[p] if p.fract() == 0.0 => at_most(MOST_ROWS, square(&all[0])?),
        [_] => at_most(MOST_FRACTIONAL, symmetric(&all[0])?),
        _ => Err(format!("needs one number as its exponent, not {:?}", all[1])),
    },
    formula: |all, shape| {
        let (x, p) = (&all[0], exponent(all[1][0].value()).unwrap_or(Rational64::ONE));
        match p.is_integer().then_some(*p.numer()) {
            Some(count @ ..0) => whole_power(&inverse(x), -count),
            Some(count) => whole_power(x, count),
            None => {
                let power = Arc::new(Fractional { shape, p, last: Mutex::default() });
                table(shape.rows, |i, j| Term::opaque(Entry { power: power.clone(), i, j }, x))
            }
        }
    },
    domain: |all| match numbers(&all[1])[0] {
        p if p.fract() == 0.0 => Vec::from_iter((p < 0.0).then(|| invertible(&all[0]))),
        ..0.0 => vec![definite(&all[0])],
        _ => vec![semidefinite(&all[0])],
    },
    ..PLAIN
};

fn whole_power<'a>(x: &[Term<'a>], count: i64) -> Vec<Term<'a>> {
    if count == 1 {
        return x.to_vec();
    }
    let n = x.len().isqrt();
    let times = |a: &[Term<'a>], b: &[Term<'a>]| {
        let columns = table(n, |i, j| b[j * n + i]);
        table(n, |i, j| dot(&a[i * n..][..n], &columns[j * n..][..n]))
    };
    let half = whole_power(x, count / 2);
    if count % 2 == 0 { times(&half, &half) } else { times(&times(&half, &half), x) }
}

/// What the entries of a fractional power share.
struct Fractional {
    shape: Shape,
    p: Rational64,
    /// The last matrix, and its axes if it is in the domain.
    last: Mutex<(Vec<f64>, Option<Arc<Svd>>)>,
}

impl Fractional {
    fn axes(&self, x: &[f64]) -> Option<Arc<Svd>> {
        let mut last = self.last.lock().ok()?;
        if last.0 != x {
            let is_allowed = |&value: &f64| value > 0.0 || value == 0.0 && self.p > 0.into();
            let axes = Spectrum::Eigenvalues.axes(x, self.shape);
            *last = (x.to_vec(), axes.filter(|it| it.s.iter().all(is_allowed)).map(Arc::new));
        }
        last.1.clone()
    }

    fn of(&self, value: f64) -> f64 {
        libm::pow(value, self.p.to_f64().unwrap_or(f64::NAN))
    }

    /// The divided difference of the scalar power.
    fn slope(&self, a: f64, b: f64) -> f64 {
        let p = self.p.to_f64().unwrap_or(f64::NAN);
        match (a - b).abs() <= TIE * a {
            true => p * libm::pow(a.midpoint(b), p - 1.0),
            false => (self.of(a) - self.of(b)) / (a - b),
        }
    }
}

struct Entry {
    power: Arc<Fractional>,
    i: usize,
    j: usize,
}

impl Primitive for Entry {
    fn value(&self, x: &[f64]) -> f64 {
        let Some(axes) = self.power.axes(x) else { return f64::NAN };
        let term = |k: usize| axes.u[(self.i, k)] * axes.u[(self.j, k)] * self.power.of(axes.s[k]);
        (0..axes.s.len()).map(term).sum()
    }

    /// The formula of Daleckii and Krein.
    fn gradient(&self, x: &[f64]) -> Vec<f64> {
        let Some(axes) = self.power.axes(x) else { return vec![f64::NAN; x.len()] };
        let pair = |k: usize, l: usize| axes.u[(self.i, k)] * axes.u[(self.j, l)];
        from_axes(&axes, |k, l| {
            self.power.slope(axes.s[k], axes.s[l]) * pair(k, l).midpoint(pair(l, k))
        })
    }

    /// The orthogonal Q that is nearest to the computed V gives a matrix QΛQᵀ whose power is known. In the Frobenius
    /// norm, a function of symmetric matrices has the Lipschitz constant of the scalar one.
    fn enclose(&self, x: &[Interval]) -> Option<Interval> {
        let (n, p) = (self.power.shape.rows, self.power.p);
        let Rotation { matrix, eigen, skew } = Rotation::new(x)?;
        (eigen.values[n - 1] > 0.0).then_some(())?;
        let v = |i: usize, k: usize| Interval::point(eigen.vectors[(i, k)]);
        let entry = |p: Rational64, i: usize, j: usize| {
            let value = |k: usize| Interval::point(eigen.values[k]).pow(p);
            let error = within(skew) * Interval::point(3.0) * value(0).hull(value(n - 1));
            total(n, |k| v(i, k) * v(j, k) * value(k)) + error
        };
        let gap = |at: usize| matrix[at] - entry(Rational64::ONE, at / n, at % n);
        let distance = within(total(n * n, |at| gap(at).pow(2.into())).sqrt().high);
        let values = Interval::new(eigen.values[n - 1], eigen.values[0]) + distance;
        let slope = values.pow(p - 1) * Interval::around(p.to_f64()?);
        (values.low > 0.0).then(|| entry(p, self.i, self.j) + slope * distance)
    }
}
