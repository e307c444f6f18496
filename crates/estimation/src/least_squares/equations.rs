//! The normal equations in the working basis, and the way back to the model's own terms.

use std::borrow::Cow;

use rankwise_core::Result;
use rankwise_linalg::Mat;
use rankwise_linalg::double::Double;
use rankwise_linalg::simd::vectorized;
use rayon::prelude::*;

use super::basis::{Basis, Change};
use super::dependence::{DEPENDENT, Subspace};
use super::factor::{InverseFactor, Solutions};
use super::model::Lengths;
use super::spread::Factors;
use super::{LinearModel, Moments, Terms};

/// The error of a Gram matrix, relative to the lengths of its columns.
pub(super) const GRAM_ERROR: f64 = 4e-30;

/// The most by which the answer of least norm may magnify the rounding of predictions.
const MOST_CANCELLATION: f64 = 1e6;

/// What the diagonal of the inverse of the normal equations tells.
pub(super) struct Inverse {
    /// The trace of the hat matrix.
    pub parameters: f64,
    /// The sum of the variance inflation factors in the working basis, which is about its condition number squared.
    pub inflation: f64,
}

pub(super) struct Equations<'a> {
    pub moments: Cow<'a, Moments>,
    pub terms: Terms,
    /// The place in the Gram matrix of each term, then of each response.
    places: Vec<usize>,
    /// The penalty on each working coefficient.
    pub penalties: Vec<Double>,
    /// The working terms as combinations of the plain ones.
    change: Change,
    /// The factor by which each plain term is scaled, and its length after that.
    units: Vec<f64>,
    norms: Vec<f64>,
    plain: Basis,
}

impl<'a> Equations<'a> {
    pub fn new(moments: Cow<'a, Moments>) -> Result<Self> {
        let (terms, basis) = (moments.extent.prune(&moments.terms), &moments.basis);
        let starts = moments.terms.starts();
        let powers = terms.powers().map(|(column, power)| starts[column] + power - 1);
        let places: Vec<_> = (0..terms.first())
            .chain(powers)
            .chain(moments.terms.count()..moments.gram.size())
            .collect();
        let mut penalties = vec![Double::ZERO; terms.count()];
        if moments.penalty > 0.0 {
            for (penalty, unit) in
                penalties.iter_mut().zip(basis.units(&terms)?).skip(terms.first())
            {
                let unit = unit * basis.root_scale;
                *penalty = Double::from(moments.penalty * unit * unit);
            }
        }
        let plain = Basis::plain(&moments.extent, &moments.terms, moments.penalty);
        let to_plain = Change::new(&terms, basis, &plain);
        let square = |j| to_plain.product(j, j, |a, b| moments.gram.get(places[a], places[b])).high;
        let norms =
            (0..terms.count()).map(square).map(|x| if x > 0.0 { x.sqrt() } else { 1.0 }).collect();
        let (change, units) = (Change::new(&terms, &plain, basis), plain.units(&terms)?);
        Ok(Self { moments, terms, places, penalties, change, units, norms, plain })
    }

    pub fn into_owned(self) -> Equations<'static> {
        let Self { moments, terms, places, penalties, change, units, norms, plain } = self;
        let moments = Cow::Owned(moments.into_owned());
        Equations { moments, terms, places, penalties, change, units, norms, plain }
    }

    /// The model with these solutions, which has no uncertainty yet.
    pub fn model(&self, solutions: Solutions, null_space: &Subspace, rank: usize) -> LinearModel {
        let (moments, count, responses) = (&self.moments, self.units.len(), solutions.len());
        let (mut coefficients, mut working) =
            (Mat::zeros(count, responses), Mat::zeros(count, responses));
        let mut lengths = Vec::new();
        for (response, (mut solution, minimum)) in solutions.into_iter().enumerate() {
            lengths.push(self.lengths(response, &solution, minimum));
            let axis = moments.basis.axes[self.terms.columns() + response];
            solution[0] += Double::from(axis.origin * axis.scale);
            let both = self.least_norm(solution, null_space);
            for term in 0..count {
                coefficients[(term, response)] = both[term].high / axis.scale;
                working[(term, response)] = both[count + term].high / axis.scale;
            }
        }
        LinearModel {
            axes: moments.basis.axes[..self.terms.columns()].to_vec(),
            terms: self.terms.clone(),
            coefficients,
            working,
            penalty: moments.penalty,
            rows: moments.rows(),
            rank: Some(rank),
            parameters: None,
            log_weights: moments.extent.log_weights,
            lengths,
            spread: None,
        }
    }

    #[inline]
    fn product(&self, i: usize, j: usize) -> Double {
        self.moments.gram.get(self.places[i], self.places[j])
    }

    #[inline]
    pub fn penalized(&self, i: usize, j: usize) -> Double {
        match self.penalties.get(i) {
            Some(&penalty) if i == j => self.product(i, j) + penalty,
            _ => self.product(i, j),
        }
    }

    /// The squared distance below which each term is dependent. A column that was moved keeps the rounding errors
    /// of its old size, so its floor rises by as much as it shrank.
    pub fn floors(&self) -> Vec<f64> {
        let starts = self.terms.starts();
        let shrinkage = |column: usize| {
            let (term, ratio) = (
                starts[column],
                self.moments.basis.axes[column].scale / self.plain.axes[column].scale,
            );
            let shrinkage = (self.norms[term] * ratio).powi(2) / self.product(term, term).high;
            if self.moments.penalty == 0.0 && shrinkage.is_finite() { shrinkage } else { 1.0 }
        };
        let factors = self.terms.intercept.then_some(1.0).into_iter();
        let factors = factors.chain(self.terms.powers().map(|(column, _)| shrinkage(column)));
        factors
            .enumerate()
            .map(|(j, factor)| DEPENDENT.powi(2) * factor * self.penalized(j, j).high)
            .collect()
    }

    /// Puts before working coefficients those of the model's own terms.
    fn in_both_bases(&self, working: Vec<Double>) -> Vec<Double> {
        let mut both = self.change.pull_back(&working);
        vectorized(
            #[inline(always)]
            || {
                for (x, &unit) in both.iter_mut().zip(&self.units) {
                    *x = *x * unit;
                }
            },
        );
        both.extend(working);
        both
    }

    /// In both bases, the coefficients of least norm that fit as these do.
    fn least_norm(&self, working: Vec<Double>, null_space: &Subspace) -> Vec<Double> {
        if null_space.is_empty() {
            return self.in_both_bases(working);
        }
        let mut both = self.in_both_bases(working.clone());
        null_space.remove_from(&mut both);
        // Far from the origin the intercept is huge. Shared among dependent terms, it would cancel in every
        // prediction, so those are then made with the coefficients as they were.
        let moved = &mut both[working.len()..];
        if self.largest_part(moved) > MOST_CANCELLATION * self.largest_part(&working) {
            moved.copy_from_slice(&working);
        }
        both
    }

    /// The length of a working term times its coefficient.
    fn part(&self, term: usize, coefficient: Double) -> f64 {
        coefficient.high.abs() * self.product(term, term).high.sqrt()
    }

    fn largest_part(&self, working: &[Double]) -> f64 {
        working.iter().enumerate().map(|(term, &x)| self.part(term, x)).fold(0.0, f64::max)
    }

    /// A vanishing combination in both bases, and the terms that take part in it.
    pub fn relation(&self, mut working: Vec<Double>) -> (Vec<Double>, Vec<usize>) {
        // A part that is only rounding is dropped in each basis. The way back to the origin would magnify it, and
        // in a term of tiny scale it could outweigh all the true coefficients.
        let least = DEPENDENT * self.largest_part(&working);
        for (term, x) in working.iter_mut().enumerate() {
            if (f64::MIN_POSITIVE..least).contains(&self.part(term, *x)) {
                *x = Double::ZERO;
            }
        }
        let mut both = self.in_both_bases(working);
        let parts = Vec::from_iter(
            (0..self.units.len()).map(|j| (both[j].high / self.units[j] * self.norms[j]).abs()),
        );
        let least = DEPENDENT * parts.iter().copied().fold(0.0, f64::max);
        for (x, _) in both.iter_mut().zip(&parts).filter(|&(_, &part)| part <= least) {
            *x = Double::ZERO;
        }
        (both, (0..parts.len()).filter(|&j| parts[j] > 100.0 * least).collect())
    }

    /// Splits a response's sum of squares, given its working coefficients and the minimum of its objective.
    fn lengths(&self, response: usize, solution: &[Double], minimum: Double) -> Lengths {
        let y = solution.len() + response;
        let parts =
            solution.iter().enumerate().map(|(j, x)| x.high * self.product(j, j).high * x.high);
        let noise = GRAM_ERROR * (self.product(y, y).high + parts.sum::<f64>());
        let residual = Some(minimum - self.penalty_on(solution))
            .filter(|squares| squares.high > noise)
            .unwrap_or_default();
        let mut total = self.product(y, y);
        if self.terms.intercept {
            total += -self.product(0, y) * self.product(0, y) / self.product(0, 0);
        }
        let basis = &self.moments.basis;
        let scale = basis.axes[self.terms.columns() + response].scale;
        Lengths::from_squares(total, residual, [scale, basis.root_scale])
    }

    pub fn spread_units(&self) -> Vec<f64> {
        let root = self.moments.basis.root_scale;
        self.units.iter().zip(&self.norms).map(|(unit, norm)| unit / norm * root).collect()
    }

    pub fn factors(&self, factor: &InverseFactor<'_>, null_space: &Subspace) -> (Factors, Inverse) {
        const COLUMNS_AT_ONCE: usize = 256;
        const TASK: usize = 1 << 13;
        let (count, rank, root) = (self.units.len(), factor.rank(), self.moments.basis.root_scale);
        let (mut own, mut working) = (Mat::zeros(count, rank), Mat::zeros(count, rank));
        let (mut parameters, mut inflation) = (Double::from(rank as f64), 0.0);
        let squares = Vec::from_iter((0..count).map(|j| self.penalized(j, j).high));
        for start in (0..rank).step_by(COLUMNS_AT_ONCE) {
            let columns = factor.columns(start..rank.min(start + COLUMNS_AT_ONCE), count);
            let convert = |column: Vec<Double>| {
                let parts = column.iter().zip(&squares).map(|(x, square)| x.high * square * x.high);
                (parts.sum::<f64>(), self.penalty_on(&column), self.least_norm(column, null_space))
            };
            let columns = columns.into_par_iter().with_min_len(TASK.div_ceil(count));
            for (k, (part, penalty, both)) in
                (start..).zip(columns.map(convert).collect::<Vec<_>>())
            {
                inflation += part;
                parameters += -penalty;
                let (own, working) = (own.col_as_slice_mut(k), working.col_as_slice_mut(k));
                for j in 0..count {
                    own[j] = both[j].high / self.units[j] * self.norms[j];
                    working[j] = both[count + j].high * root;
                }
            }
        }
        (Factors { own, working }, Inverse { parameters: parameters.high.max(0.0), inflation })
    }

    fn penalty_on(&self, working: &[Double]) -> Double {
        let penalized =
            working.iter().zip(&self.penalties).filter(|(_, penalty)| penalty.high > 0.0);
        penalized.map(|(&x, &penalty)| x * penalty * x).sum()
    }
}
