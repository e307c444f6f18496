//! Proofs that a matrix of constants is semidefinite.

use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use crate::analysis::definite::semidefinite;
use crate::number::meant;
use crate::{Curvature, Interval};

/// The most work of an exact elimination, in products of machine words. It takes a few tenths of a second.
const EXACT_WORK: u64 = 1 << 26;

/// Finding a fraction and its common denominator takes about as long as so many products.
const FRACTION_WORK: u64 = 64;

/// The curvature of xᵀPx, for a square matrix given row after row.
pub(super) fn form_curvature(p: &[f64]) -> Curvature {
    let n = p.len().isqrt();
    let is_semidefinite = |sign: f64| {
        let pair = |i: usize, j: usize| [sign * p[i * n + j], sign * p[j * n + i]];
        // A coordinate that the form does not use would make it singular for nothing.
        let used =
            Vec::from_iter((0..n).filter(|&i| (0..n).any(|j| pair(i, j)[0] != -pair(i, j)[1])));
        let (size, pair) = (used.len(), |i: usize, j: usize| pair(used[i], used[j]));
        let entry = |i, j| Interval::around(pair(i, j)[0]) + Interval::around(pair(i, j)[1]);
        let enclosed = || (0..size).map(|i| (0..size).map(|j| entry(i, j)).collect()).collect();
        let mut left = EXACT_WORK;
        let spend = |work: u64| left.checked_sub(work).map(|rest| left = rest);
        let exact = |i, j| pair(i, j).into_iter().map(meant).sum();
        (0..size).all(|i| pair(i, i)[0] > 0.0)
            && (semidefinite(&enclosed()).is_some() || eliminate(size, exact, spend).is_some())
    };
    Curvature::new(is_semidefinite(1.0), is_semidefinite(-1.0))
}

/// Exact LDLᵀ elimination of a symmetric matrix, of which it reads the upper triangle, if that is positive semidefinite
/// and `spend` allows the work, in products of machine words.
///
/// The matrix is the sum of rᵀr / pivot over the rows r of the result, whose diagonal holds the pivots. The row of a
/// zero pivot is zero. The fractions are not reduced.
pub(crate) fn eliminate(
    n: usize,
    entry: impl Fn(usize, usize) -> BigRational,
    mut spend: impl FnMut(u64) -> Option<()>,
) -> Option<Vec<Vec<BigRational>>> {
    let product_work = |bits: u64| (8 + bits / 64).pow(2);
    let mut common = BigRational::one();
    let mut fractions = Vec::new();
    for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let entry = entry(j, i);
        let work = product_work(common.numer().bits());
        if entry.is_integer() {
            spend(if entry.is_zero() { 1 } else { work })?;
        } else {
            spend(work * FRACTION_WORK)?;
            common *= (&entry * &common).denom();
        }
        fractions.push(entry);
    }
    // Bareiss's method keeps whole numbers whole: each division is exact, and no fraction needs reducing.
    let mut whole = fractions.iter().map(|it| it.numer() * (common.numer() / it.denom()));
    let mut lower = Vec::from_iter((0..n).map(|i| Vec::from_iter(whole.by_ref().take(i + 1))));
    let mut previous = BigRational::one().to_integer();
    let mut rows = vec![vec![BigRational::zero(); n]; n];
    for k in 0..n {
        let column = Vec::from_iter(lower[k..].iter().map(|row| row[k].clone()));
        let pivot = &column[0];
        if column.iter().all(Zero::is_zero) {
            continue;
        } else if !pivot.is_positive() {
            return None;
        }
        for (row, own) in lower[k..].iter_mut().zip(&column).skip(1) {
            for (entry, other) in row[k..].iter_mut().zip(&column).skip(1) {
                if entry.is_zero() && (own.is_zero() || other.is_zero()) {
                    spend(1)?;
                    continue;
                }
                spend(product_work(pivot.bits().max(entry.bits())))?;
                *entry = (&*entry * pivot - own * other) / &previous;
            }
        }
        let scale = &previous * common.numer();
        for (entry, whole) in rows[k][k..].iter_mut().zip(&column).filter(|it| !it.1.is_zero()) {
            *entry = BigRational::new_raw(whole.clone(), scale.clone());
        }
        previous = pivot.clone();
    }
    Some(rows)
}
