//! Measurements as symbols. Which cell of a partition a measurement falls in is a discrete emission of the same
//! chain, so the starts for symbols serve, once each state's share of each cell is turned into a Gaussian.

use rankwise_core::{Result, Stream};
use rankwise_linalg::{Mat, MatRef, product, pseudo_inverse};

use super::triples::MOST_SYMBOLS;
use crate::gaussian::{Covariance, Sums};
use crate::hmm::emissions::{Emissions, add, row_probabilities};
use crate::hmm::model::row_major;
use crate::hmm::{HmmModel, Sequences};
use crate::kmeans::kmeans;
use crate::tile::Tile;

/// The cells for each state, as long as their triples can be tabulated.
const CELLS: usize = 4;

pub struct Cells<'a> {
    rows: MatRef<'a, f64>,
    data: &'a Sequences,
    /// The columns at comparable scales.
    standardized: Mat<f64>,
    form: Covariance,
    floor: &'a [f64],
}

impl<'a> Cells<'a> {
    pub fn new(
        data: &'a Sequences,
        rows: MatRef<'a, f64>,
        form: Covariance,
        floor: &'a [f64],
    ) -> Self {
        let mut standardized = rows.to_owned();
        for (index, floor) in floor.iter().enumerate() {
            let column = standardized.col_as_slice_mut(index);
            // Steps between neighbours show the spread within lasting states, so columns that tell these apart
            // count for more.
            let steps = column.windows(2).map(|pair| (pair[1] - pair[0]).abs()).sum::<f64>();
            let (origin, unit) = (column[0], steps / column.len() as f64 + floor.sqrt());
            column.iter_mut().for_each(|value| *value = (*value - origin) / unit);
        }
        Self { rows, data, standardized, form, floor }
    }

    /// The number of cells that suits `k` states.
    pub fn count_for(k: usize) -> usize {
        (CELLS * k).min(MOST_SYMBOLS).max(2 * k)
    }

    /// Each step's cell, of `count` that k-means finds.
    pub fn partition(&self, count: usize, random: &mut Stream) -> Result<Sequences> {
        let labels =
            kmeans(self.standardized.as_ref(), &vec![1.0; self.rows.nrows()], count, random);
        let cells =
            Sequences::of_symbols(labels.into_iter().map(|cell| cell as u32).collect(), count)?;
        Ok(Sequences { bounds: self.data.bounds.clone(), ..cells })
    }

    /// The model with a state for each of `k` cells.
    pub fn clusters(&self, k: usize, random: &mut Stream) -> Result<HmmModel> {
        let partition = self.partition(k, random)?;
        let cells = partition.symbols().unwrap_or_default();
        let mut moves = vec![1.0; k * k];
        for pair in partition.ranges().flat_map(|range| cells[range].windows(2)) {
            moves[pair[0] as usize * k + pair[1] as usize] += 1.0;
        }
        let sums = self.sums(k, |step, state| f64::from(u8::from(cells[step] as usize == state)));
        Ok(HmmModel::from_counts(
            sums.counts.clone(),
            moves,
            Emissions::Gaussian(sums.solve(self.floor)?),
        ))
    }

    /// The Gaussian model that goes with a model of the `cells`.
    ///
    /// Sharing each cell among the states blurs them, since within a cell they still differ. With `sharpen`, that
    /// is undone by the next step's cell, which gives an unbiased estimate of the present state and is independent
    /// of the present measurement. The result is consistent but noisier, and is kept only if it is a Gaussian.
    pub fn lift(&self, model: HmmModel, cells: &[u32], sharpen: bool) -> Result<HmmModel> {
        let (k, weights) = (model.state_count(), model.stationary());
        let emits = model.emissions().expect("cells are symbols");
        let joint = (0..emits.ncols() * k).map(|at| weights[at % k] * emits[(at % k, at / k)]);
        let shares = row_probabilities(joint.collect(), k);
        let share = |step: usize, state: usize| shares[cells[step] as usize * k + state];
        let mut sharpened = None;
        if sharpen {
            let hints =
                row_major(pseudo_inverse(product(model.transitions(), emits).as_ref())?.as_ref());
            let mut is_followed = vec![true; cells.len()];
            self.data.ranges().for_each(|range| is_followed[range.end - 1] = false);
            let hint = |step: usize| &hints[cells[step + 1] as usize * k..][..k];
            let (mut totals, mut sizes) = (vec![0.0; shares.len()], vec![0.0; emits.ncols()]);
            for step in (0..cells.len()).filter(|&step| is_followed[step]) {
                add(&mut totals[cells[step] as usize * k..][..k], hint(step));
                sizes[cells[step] as usize] += 1.0;
            }
            let weight = |step: usize, state: usize| {
                let cell = cells[step] as usize;
                let surprise = || hint(step)[state] - totals[cell * k + state] / sizes[cell];
                share(step, state) + if is_followed[step] { surprise() } else { 0.0 }
            };
            let sums = self.signed_sums(self.centres(k, share), weight);
            sharpened = sums.solve(self.floor).ok();
        }
        let gaussians = sharpened.map_or_else(|| self.sums(k, share).solve(self.floor), Ok)?;
        Ok(HmmModel { emissions: Emissions::Gaussian(gaussians), ..model })
    }

    /// The sums of the rows under weights that are not negative.
    fn sums(&self, k: usize, weight: impl Fn(usize, usize) -> f64) -> Sums {
        self.sums_about(self.centres(k, &weight), &weight)
    }

    /// For each state, the row that it weighs most. Sums about these keep their digits.
    fn centres(&self, k: usize, weight: impl Fn(usize, usize) -> f64) -> Vec<f64> {
        let heaviest = |state| {
            let weights = (0..self.rows.nrows()).map(|step| (weight(step, state), step));
            weights.fold((0.0, 0), |best, next| if next.0 > best.0 { next } else { best }).1
        };
        (0..k).flat_map(|state| self.rows.row(heaviest(state)).iter().copied()).collect()
    }

    fn signed_sums(&self, centres: Vec<f64>, weight: impl Fn(usize, usize) -> f64) -> Sums {
        let mut sums =
            self.sums_about(centres.clone(), |step, state| (-weight(step, state)).max(0.0));
        let parts = [&mut sums.counts, &mut sums.firsts, &mut sums.seconds];
        parts.into_iter().flatten().for_each(|sum| *sum = -*sum);
        sums.merge(&self.sums_about(centres, |step, state| weight(step, state).max(0.0)));
        sums
    }

    fn sums_about(&self, centres: Vec<f64>, weight: impl Fn(usize, usize) -> f64) -> Sums {
        let mut sums = Sums::new(self.form, self.rows.ncols(), centres);
        let [mut rows, mut weights, mut scratch]: [Tile; 3] = Default::default();
        for steps in Tile::ranges(self.rows.nrows()) {
            rows.load(self.rows.get(steps.clone(), ..));
            weights.reshape(steps.len(), sums.counts.len());
            for state in 0..sums.counts.len() {
                let (used, spare) = weights.column_mut(state).split_at_mut(steps.len());
                used.iter_mut()
                    .zip(steps.clone())
                    .for_each(|(slot, step)| *slot = weight(step, state));
                spare.fill(0.0);
            }
            sums.add(&rows, &weights, &mut scratch);
        }
        sums
    }
}
