//! Many signals that share the Gram matrix of a small dictionary.

use std::ops::RangeInclusive;

use rankwise_core::{Result, Status};
use rankwise_linalg::simd::Rows;
use rankwise_linalg::{MatRef, Matrix, RowRef};
use rayon::prelude::*;

use super::active_set::{ActiveSet, PADDING, Products};
use super::penalty::{Penalty, reciprocal};
use super::{Lasso, Solution, Solutions};
use crate::Dictionary;
use crate::rows::{length, with_dense};

/// The most signals whose correlations come from one product.
const BLOCK: usize = 64;

/// Lengths whose products neither overflow nor vanish.
const MODERATE: RangeInclusive<f64> = 1e-90..=1e90;

fn is_moderate(length: f64) -> bool {
    length == 0.0 || MODERATE.contains(&length)
}

pub(super) struct Batch<'a> {
    dictionary: &'a Dictionary<'a>,
    gram: Rows<f64>,
    scales: Vec<f64>,
    thresholds: Vec<f64>,
    nonnegative: bool,
}

impl<'a> Batch<'a> {
    /// Whether the Gram matrix is small, and costs less than the passes over the atoms that the signals would take.
    pub fn suits(dictionary: &Dictionary, signals: usize) -> bool {
        let (atoms, dimension) = (dictionary.count(), dictionary.dimension());
        atoms <= signals.saturating_mul(96).min(4096)
            && atoms.min(dimension) <= 1024
            && atoms * dimension <= 1 << 26
            && dictionary.lengths().iter().copied().all(is_moderate)
    }

    pub fn new(lasso: &Lasso, dictionary: &'a Dictionary<'a>) -> Result<Self> {
        let (count, nonnegative) = (dictionary.count(), lasso.nonnegative);
        let scales: Vec<f64> = dictionary.lengths().iter().copied().map(reciprocal).collect();
        let products = dictionary.gram()?;
        let mut gram = Rows::zeros(count, count.next_multiple_of(PADDING));
        for (atom, own) in scales.iter().enumerate() {
            let terms = products.col_as_slice(atom).iter().zip(&scales);
            for (entry, (product, scale)) in gram.row_mut(atom).iter_mut().zip(terms) {
                *entry = product * (own * scale);
            }
        }
        let penalty = Penalty { level: lasso.penalty, nonnegative, scales: &scales };
        let thresholds = (0..count).map(|atom| penalty.threshold(atom)).collect();
        Ok(Self { dictionary, gram, scales, thresholds, nonnegative })
    }

    /// Solves each row. One that the Gram matrix cannot settle is left to `alone`.
    pub fn solve(
        &self,
        signals: Matrix<'_>,
        alone: &(dyn Fn(usize) -> Result<Solution> + Sync),
    ) -> Result<Solutions> {
        let solve_block = |first: usize, block: MatRef<'_, f64>| {
            let correlations = self.dictionary.correlate(block.transpose());
            let (mut set, mut targets) = (ActiveSet::default(), Rows::zeros(1, self.gram.stride()));
            let solutions = (0..block.nrows()).map(|row| {
                let terms = correlations.col_as_slice(row).iter().zip(&self.scales);
                for (target, (correlation, scale)) in targets.row_mut(0).iter_mut().zip(terms) {
                    *target = correlation * scale;
                }
                let solution = self.solve_one(&mut set, &targets, block.row(row));
                solution.map_or_else(|| alone(first + row), Ok)
            });
            solutions.collect::<Result<Solutions>>()
        };
        let (count, mut all) = (signals.shape().0, Solutions::default());
        let size = count.div_ceil(2).clamp(1, BLOCK);
        let blocks = (0..count).into_par_iter().step_by(size).map(|first| {
            let block = signals.slice_rows(first..count.min(first + size));
            with_dense(block, |block| solve_block(first, block))
        });
        blocks.collect::<Result<Vec<_>>>()?.into_iter().for_each(|block| all.append(block));
        Ok(all)
    }

    fn solve_one(
        &self,
        set: &mut ActiveSet,
        targets: &Rows<f64>,
        signal: RowRef<'_, f64>,
    ) -> Option<Solution> {
        let Self { gram, thresholds, scales, nonnegative, .. } = self;
        let signal_length = length(signal);
        let products =
            Products { gram, targets, thresholds, signal_length, nonnegative: *nonnegative };
        set.clear();
        if !(is_moderate(signal_length) && set.solve(products)) {
            return None;
        }
        let (mut code, mut explained) = (Vec::with_capacity(set.terms().len()), 0.0);
        for term in set.terms().iter().filter(|term| term.weight != 0.0) {
            code.push((term.atom as u32, term.weight * scales[term.atom]));
            // At the solution, these add up to the squared length of the fitted signal.
            explained +=
                term.weight * targets.row(0)[term.atom] - term.weight.abs() * thresholds[term.atom];
        }
        code.sort_unstable_by_key(|term| term.0);
        let objective = 0.5 * (signal_length.powi(2) - explained).max(0.0);
        Some(Solution { code, objective, status: Status::Converged, iterations: 1 })
    }
}
