//! Intervals that are sure to hold eigenvalues, and what they show of constant matrices.

use rankwise_linalg::Eigen;

use crate::atoms::definite::form_curvature;
use crate::atoms::quadratic::literal;
use crate::atoms::registry::numbers;
use crate::graph::Lowered;
use crate::{Constraint, Expr, Interval, Relation, Variables, jacobi};

/// The most rows of a constant whose eigenvalues are enclosed, which then takes a few tenths of a second.
const MOST_ENCLOSED: usize = 128;

/// What is proved of the signs of zᵀMz.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Definiteness {
    Unknown,
    Semidefinite,
    Definite,
}

impl Definiteness {
    /// What a constraint on a matrix asks of its slack.
    pub fn of(constraint: &Constraint) -> Self {
        if constraint.relation() == Relation::Definite {
            Self::Definite
        } else {
            Self::Semidefinite
        }
    }
}

/// Holds each entry of a constant of moderate size.
pub(crate) fn constant_entries(x: &Expr) -> Option<Vec<Interval>> {
    let is_moderate = |part: &&Expr| part.shape().size() <= MOST_ENCLOSED.pow(2);
    (x.is_constant() && Expr::parts([x]).iter().all(is_moderate)).then_some(())?;
    let (none, mut ranges) = (Variables::default(), Vec::new());
    let mut lowered = Lowered::new(&none);
    let ids = lowered.add(x).ok()?.ids;
    let is_defined = lowered.graph.enclose(&lowered.graph.needed(&ids), &[], &mut ranges);
    is_defined.then(|| ids.iter().map(|id| ranges[id.index()]).collect())
}

/// That of a square constant times this `sign`.
pub(crate) fn constant_definiteness(x: &Expr, sign: f64) -> Definiteness {
    let is_definite = constant_entries(x).is_some_and(|entries| {
        eigenvalues(&entries).iter().all(|&value| (Interval::point(sign) * value).low > 0.0)
    });
    let is_semidefinite = || {
        let curvature = literal(x).map(|x| form_curvature(numbers(&x)));
        curvature.is_some_and(|it| if sign > 0.0 { it.is_convex() } else { it.is_concave() })
    };
    match is_definite {
        true => Definiteness::Definite,
        false if is_semidefinite() => Definiteness::Semidefinite,
        false => Definiteness::Unknown,
    }
}

/// Holds each eigenvalue, from the largest down, of the symmetric part of every matrix in a box.
///
/// Those of VᵀMV are within its distance from the computed diagonal (Weyl), and those of M differ from them by factors
/// that are eigenvalues of VᵀV (Ostrowski).
pub(super) fn eigenvalues(x: &[Interval]) -> Vec<Interval> {
    let n = x.len().isqrt();
    let Some(Rotation { matrix, eigen, skew }) = Rotation::new(x) else {
        return vec![Interval::ALL; n];
    };
    let v = |i: usize, j: usize| Interval::point(eigen.vectors[(i, j)]);
    let turned = table(n, |i, j| total(n, |k| matrix[i * n + k] * v(k, j)));
    let distance = symmetric_norm(n, |i, j| {
        let diagonal = Interval::point(if i == j { eigen.values[i] } else { 0.0 });
        total(n, |k| v(k, i) * turned[k * n + j]) - diagonal
    });
    let stretch = Interval::point(1.0) + within(skew);
    eigen.values.iter().map(|&it| (Interval::point(it) + within(distance)) / stretch).collect()
}

/// Holds each singular value, from the largest down, of every matrix in a box.
pub(super) fn singular_values(x: &[Interval], columns: usize) -> Vec<Interval> {
    let rows = x.len() / columns;
    let entry = |short: usize, long: usize| {
        if rows < columns { x[short * columns + long] } else { x[long * columns + short] }
    };
    let inner = |i, j| total(rows.max(columns), |k| entry(i, k) * entry(j, k));
    eigenvalues(&table(rows.min(columns), inner)).into_iter().map(Interval::sqrt).collect()
}

/// A box of symmetric matrices, and the computed eigenpairs of its centre.
pub(super) struct Rotation {
    pub matrix: Vec<Interval>,
    pub eigen: Eigen,
    /// It is below 1, and at least the norm of VᵀV − I.
    pub skew: f64,
}

impl Rotation {
    pub fn new(x: &[Interval]) -> Option<Self> {
        let n = x.len().isqrt();
        let matrix = table(n, |i, j| (x[i * n + j] + x[j * n + i]) * Interval::point(0.5));
        matrix.iter().all(|it| it.low.is_finite() && it.high.is_finite()).then_some(())?;
        let centre = |i: usize, j: usize| matrix[i * n + j].low.midpoint(matrix[i * n + j].high);
        let eigen = jacobi::eigen(table(n, centre))?;
        let v = |i: usize, j: usize| Interval::point(eigen.vectors[(i, j)]);
        let skew = symmetric_norm(n, |i, j| {
            total(n, |k| v(k, i) * v(k, j)) - Interval::point(f64::from(i == j))
        });
        let is_sound = skew < 1.0 && eigen.values.iter().all(|value| value.is_finite());
        is_sound.then_some(Self { matrix, eigen, skew })
    }
}

/// At least the spectral norm of a symmetric matrix: its greatest sum of a row's sizes.
fn symmetric_norm(n: usize, entry: impl Fn(usize, usize) -> Interval) -> f64 {
    (0..n).map(|i| total(n, |j| entry(i, j).abs()).high).fold(0.0, f64::max)
}

/// The entries of a square matrix, row after row.
pub(super) fn table<T>(n: usize, entry: impl Fn(usize, usize) -> T) -> Vec<T> {
    (0..n * n).map(|at| entry(at / n, at % n)).collect()
}

pub(in crate::atoms) fn total(n: usize, term: impl Fn(usize) -> Interval) -> Interval {
    (0..n).fold(Interval::point(0.0), |sum, k| sum + term(k))
}

pub(super) fn within(radius: f64) -> Interval {
    Interval::new(-radius, radius)
}
