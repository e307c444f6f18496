//! Missing values, by expectation maximisation.

use rankwise_linalg::Mat;
use rayon::prelude::*;

use super::als::{Descent, Target};
use super::targets::Complete;
use super::tiles::{Tiles, columns_of};
use crate::Dense;
use crate::mttkrp::Update;

/// A tensor with missing values. Each sweep first fills them in from the model that it starts with, so its error
/// bounds that of the observed entries from above.
pub(super) struct Gappy<'a> {
    pub filled: Dense<'a>,
    /// A bit for each entry, set where it is missing. Each row of the [`Tiles`] starts a new word.
    gaps: Vec<u64>,
    observed_squares: f64,
    filled_squares: f64,
}

impl<'a> Gappy<'a> {
    /// `copy` holds the observed entries of `input`, whose sum of `squares` is given, and zeros.
    pub fn new(input: &Dense<'_>, copy: Dense<'a>, squares: f64) -> Self {
        let word =
            |run: &[f64]| run.iter().rev().fold(0, |word, x| word << 1 | u64::from(x.is_nan()));
        let rows = input.values().chunks(columns_of(input.shape()).1);
        let gaps = rows.flat_map(|row| row.chunks(64).map(word)).collect();
        Self { filled: copy, gaps, observed_squares: squares, filled_squares: 0.0 }
    }

    /// Gives `work` an estimate of the whole tensor: a model, plus `gain` times its errors on the observed
    /// entries. Those were `input` times `unit`.
    pub fn with_estimate<T>(
        &mut self,
        factors: &[Mat<f64>],
        (input, unit): (&[f64], f64),
        gain: f64,
        work: impl FnOnce(&Dense<'_>) -> T,
    ) -> T {
        let tiles = Tiles::new(factors);
        let runs = self
            .filled
            .values_mut()
            .par_chunks_mut(tiles.length())
            .zip(input.par_chunks(tiles.length()));
        runs.enumerate().for_each(|(tile, (values, input))| {
            tiles.fill(tile, values);
            let observed = values.iter_mut().zip(input).filter(|(_, x)| !x.is_nan());
            observed.for_each(|(y, x)| *y += gain * (x * unit - *y));
        });
        let result = work(&self.filled);
        self.filled
            .values_mut()
            .iter_mut()
            .zip(input)
            .for_each(|(y, x)| *y = if x.is_nan() { 0.0 } else { x * unit });
        result
    }

    fn fill(&mut self, factors: &[Mat<f64>]) {
        let (tiles, width) = (Tiles::new(factors), columns_of(self.filled.shape()).1);
        let words = width.div_ceil(64);
        let values = self.filled.values_mut().par_chunks_mut(tiles.length());
        let sums = values.zip(self.gaps.par_chunks(tiles.height() * words)).enumerate().map(
            |(tile, (values, gaps))| {
                let (rows, mut squares) =
                    (tiles.rows(tile, values.len()).transpose().to_owned(), 0.0);
                for (at, &word) in gaps.iter().enumerate().filter(|(_, word)| **word != 0) {
                    let (row, mut rest) = (at / words, word);
                    while rest != 0 {
                        let column = at % words * 64 + rest.trailing_zeros() as usize;
                        let value: f64 = rows
                            .col_as_slice(row)
                            .iter()
                            .zip(tiles.column(column))
                            .map(|(a, b)| a * b)
                            .sum();
                        values[row * width + column] = value;
                        squares += value * value;
                        rest &= rest - 1;
                    }
                }
                squares
            },
        );
        self.filled_squares = sums.collect::<Vec<f64>>().into_iter().sum();
    }
}

impl Target for Gappy<'_> {
    fn squares(&self) -> f64 {
        self.observed_squares + self.filled_squares
    }

    fn sweep(&mut self, factors: &mut [Mat<f64>], update: Update<'_>) {
        self.fill(factors);
        self.filled.sweep(factors, update);
    }

    fn exact_residual(&mut self, factors: &[Mat<f64>]) -> Option<f64> {
        self.fill(factors);
        Complete { tensor: &self.filled, squares: self.squares() }.exact_residual(factors)
    }

    fn final_residual(&mut self, run: &Descent) -> f64 {
        self.exact_residual(&run.factors).unwrap_or(run.residual())
    }
}

/// The mode and index of each slice that has no observed entry.
pub(super) fn empty_slices(input: &Dense<'_>) -> Vec<(usize, usize)> {
    let slices = input
        .shape()
        .iter()
        .enumerate()
        .flat_map(|(mode, &length)| (0..length).map(move |i| (mode, i)));
    let is_empty = |&(mode, index): &(usize, usize)| {
        let (_, length, after) = input.around(mode);
        input.values().chunks_exact(after).skip(index).step_by(length).flatten().all(|x| x.is_nan())
    };
    slices.filter(is_empty).collect()
}
