//! The Gram matrix of an unfolding, known through its products.

use std::ops::Range;

use rankwise_linalg::simd::{Isa, Kernel, Lanes};
use rankwise_linalg::{Mat, MatRef, SymmetricOperator};
use rayon::prelude::*;

use super::Sparse;

/// The columns of a block that are taken in one pass.
const WIDTH: usize = 4;

/// The most tasks that each keep a sum of their own, and the entries that each must have for every row of it.
const SHARES: (usize, usize) = (8, 16);

/// The sum of the outer products of a mode's fibres with themselves. A product needs no number for each fibre.
pub(crate) struct Gram {
    /// What the fibres with one entry add up to.
    diagonal: Vec<f64>,
    /// The other fibres: each owns a run of `rows` and `values`.
    offsets: Vec<usize>,
    rows: Vec<u32>,
    values: Vec<f64>,
    /// A bound on the rank.
    pub most: usize,
}

impl Gram {
    pub fn new(tensor: &Sparse, mode: usize) -> Self {
        let ((order, starts), length) = (tensor.grouped(&tensor.others(mode)), tensor.shape[mode]);
        let (mut diagonal, mut offsets) = (vec![0.0; length], vec![0]);
        let (mut rows, mut values) = (Vec::new(), Vec::new());
        let entry = |&at: &u32| (tensor.indices[mode][at as usize], tensor.values[at as usize]);
        for fibre in starts.windows(2).map(|run| &order[run[0]..run[1]]) {
            if let [only] = fibre {
                let (row, value) = entry(only);
                diagonal[row as usize] += value * value;
            } else {
                for (row, value) in fibre.iter().map(entry) {
                    rows.push(row);
                    values.push(value);
                }
                offsets.push(rows.len());
            }
        }
        Self { diagonal, offsets, rows, values, most: length.min(starts.len() - 1).max(1) }
    }
}

impl SymmetricOperator for Gram {
    fn dimension(&self) -> usize {
        self.diagonal.len()
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        let ((length, width), fibres) = (block.shape(), self.offsets.len() - 1);
        let shares = (self.rows.len() / (SHARES.1 * length)).clamp(1, SHARES.0);
        let mut out = Mat::from_fn(length, width, |i, j| self.diagonal[i] * block[(i, j)]);
        for first in (0..width).step_by(WIDTH) {
            let row = |i| std::array::from_fn(|j| block[(i, (first + j).min(width - 1))]);
            let block = &Vec::from_iter((0..length).map(row));
            let sums = (0..shares).into_par_iter().map(|share| {
                let fibres = fibres * share / shares..fibres * (share + 1) / shares;
                Isa::best().run(Share { gram: self, fibres, block })
            });
            for sums in sums.collect::<Vec<_>>() {
                for j in first..width.min(first + WIDTH) {
                    out.col_as_slice_mut(j)
                        .iter_mut()
                        .zip(&sums)
                        .for_each(|(x, sum)| *x += sum[j - first]);
                }
            }
        }
        out
    }

    fn block_width(&self) -> usize {
        WIDTH
    }
}

/// What some fibres add to a product.
struct Share<'a> {
    gram: &'a Gram,
    fibres: Range<usize>,
    block: &'a [[f64; WIDTH]],
}

impl Kernel for Share<'_> {
    type Output = Vec<[f64; WIDTH]>;

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) -> Self::Output {
        let Gram { offsets, rows, values, .. } = self.gram;
        let mut sums = vec![[0.0; WIDTH]; self.block.len()];
        for run in offsets[self.fibres.start..=self.fibres.end].windows(2) {
            let entries = rows[run[0]..run[1]].iter().zip(&values[run[0]..run[1]]);
            let mut overlap = [0.0; WIDTH];
            for (&row, value) in entries.clone() {
                let row = self.block[row as usize];
                overlap = std::array::from_fn(|j| overlap[j] + value * row[j]);
            }
            for (&row, value) in entries {
                let sum = &mut sums[row as usize];
                *sum = std::array::from_fn(|j| sum[j] + value * overlap[j]);
            }
        }
        sums
    }
}
