//! Proofs that a matrix of constants is semidefinite.

use num_rational::BigRational;
use num_traits::{One, Signed, Zero};

use crate::analysis::definite::semidefinite;
use crate::number::meant;
use crate::{Curvature, Interval};

/// The most work of an exact elimination, in products of machine words. It takes a few tenths of a second.
const EXACT_WORK: u64 = 1 << 26;

/// Finding the fraction that a constant stands for takes about as long as so many products.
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
        (0..size).all(|i| pair(i, i)[0] > 0.0)
            && (semidefinite(&enclosed()).is_some() || eliminates(size, &pair) == Some(true))
    };
    Curvature::new(is_semidefinite(1.0), is_semidefinite(-1.0))
}

/// The two constants whose sum is an entry of the symmetric matrix P + Pᵀ.
type Pairs<'a> = &'a dyn Fn(usize, usize) -> [f64; 2];

/// Whether exact elimination meets no negative pivot, and only zeros beside a pivot of zero, unless that is too much
/// work.
fn eliminates(n: usize, pair: Pairs<'_>) -> Option<bool> {
    let mut left = EXACT_WORK;
    let mut spend = |work: u64| left.checked_sub(work).map(|rest| left = rest);
    let product_work = |bits: u64| (8 + bits / 64).pow(2);
    let mut common = BigRational::one();
    let mut fractions = Vec::new();
    for (i, j) in (0..n).flat_map(|i| (0..=i).map(move |j| (i, j))) {
        let entry: BigRational = pair(i, j).into_iter().map(meant).sum();
        let is_whole = entry.is_integer();
        spend(product_work(common.numer().bits()) * if is_whole { 1 } else { FRACTION_WORK })?;
        if !is_whole {
            common *= (&entry * &common).denom();
        }
        fractions.push(entry);
    }
    // Bareiss's method keeps whole numbers whole: each division is exact, and no fraction needs reducing.
    let mut whole = fractions.iter().map(|it| it.numer() * (common.numer() / it.denom()));
    let mut lower = Vec::from_iter((0..n).map(|i| Vec::from_iter(whole.by_ref().take(i + 1))));
    let mut previous = BigRational::one().to_integer();
    for k in 0..n {
        let column = Vec::from_iter(lower[k..].iter().map(|row| row[k].clone()));
        let pivot = &column[0];
        if column.iter().all(Zero::is_zero) {
            continue;
        } else if !pivot.is_positive() {
            return Some(false);
        }
        for (row, own) in lower[k..].iter_mut().zip(&column).skip(1) {
            for (entry, other) in row[k..].iter_mut().zip(&column).skip(1) {
                spend(product_work(pivot.bits().max(entry.bits())))?;
                *entry = (&*entry * pivot - own * other) / &previous;
            }
        }
        previous = pivot.clone();
    }
    Some(true)
}
