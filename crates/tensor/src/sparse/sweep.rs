//! The MTTKRP of every mode in turn.
//!
//! Where entries share few fibres along the longest mode, those fibres are contracted once a sweep. The other modes
//! then add up one term for each fibre instead of one for each entry.

use rankwise_linalg::Mat;
use rankwise_linalg::simd::Rows;
use rayon::prelude::*;

use super::mttkrp::{to_columns, to_rows};
use super::{Slices, Sparse, picked};
use crate::mttkrp::Update;

/// Fibres are shared if they have this many entries on average, and their sums take at most this many numbers for
/// each entry.
const SHARING: usize = 4;

/// A tensor arranged for sweeps, with their workspace.
pub(crate) struct Sweeper<'a> {
    /// The modes in the order of a sweep. The longest is last.
    modes: Vec<usize>,
    slices: Vec<Slices<'a>>,
    /// The shared fibres. In the other modes' slices, their sums stand in for the longest mode's factor.
    fibres: Option<Slices<'a>>,
    tables: Vec<Rows<f64>>,
    sums: Rows<f64>,
    products: Vec<Mat<f64>>,
}

impl<'a> Sweeper<'a> {
    /// Prepares for factors of about `k` columns.
    pub fn new(tensor: &'a Sparse, k: usize) -> Self {
        let order = tensor.shape.len();
        let mut modes = Vec::from_iter(0..order);
        modes.sort_by_key(|&mode| tensor.shape[mode]);
        let longest = modes[order - 1];
        let most = tensor.nnz() / SHARING.max(k / SHARING);
        let shared = (order > 2 && has_few_fibres(tensor, longest, most))
            .then(|| contracted(tensor, longest));
        let arrange = |mode| match &shared {
            Some((_, rest)) if mode != longest => Slices::new(rest, mode).into_owned(),
            _ => Slices::new(tensor, mode),
        };
        Self {
            slices: (0..order).into_par_iter().map(arrange).collect(),
            fibres: shared.map(|(fibres, _)| fibres),
            modes,
            tables: vec![Rows::default(); order],
            sums: Rows::default(),
            products: vec![Mat::new(); order],
        }
    }

    /// The mode that a sweep ends with, which is the longest.
    pub fn last_mode(&self) -> usize {
        self.modes[self.modes.len() - 1]
    }

    /// Gives `update` the MTTKRP of each mode in turn, with the factors as it has left them.
    pub fn sweep(&mut self, factors: &mut [Mat<f64>], update: Update<'_>) {
        let (k, last) = (factors[0].ncols(), self.last_mode());
        for &mode in &self.modes[1..] {
            to_rows(factors[mode].as_ref(), &mut self.tables[mode]);
        }
        if let Some(fibres) = &self.fibres {
            fibres.sum(&self.tables, k, &mut self.sums);
            std::mem::swap(&mut self.sums, &mut self.tables[last]);
        }
        for &mode in &self.modes {
            self.slices[mode].sum(&self.tables, k, &mut self.sums);
            to_columns(&self.sums, k, &mut self.products[mode]);
            update(mode, &self.products[mode], factors);
            if mode != last {
                to_rows(factors[mode].as_ref(), &mut self.tables[mode]);
            }
        }
    }
}

/// Whether about `most` or fewer fibres along `mode` have an entry. Hashing tells without a sort, and soon if not.
fn has_few_fibres(tensor: &Sparse, mode: usize, most: usize) -> bool {
    const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;
    let (others, bits) = (tensor.others(mode), (8 * most).max(64).next_power_of_two());
    let (mut seen, mut count) = (vec![0_u64; bits / 64], 0);
    (0..tensor.nnz()).all(|entry| {
        let mix = |hash: u64, &other: &usize| {
            (hash.rotate_left(32) ^ u64::from(tensor.indices[other][entry])).wrapping_mul(GOLDEN)
        };
        let bit = (others.iter().fold(0, mix) >> (64 - bits.ilog2())) as usize;
        count += (!seen[bit / 64] >> (bit % 64) & 1) as usize;
        seen[bit / 64] |= 1 << (bit % 64);
        count <= most
    })
}

/// The fibres along `mode`, and the tensor with a 1 for each, whose index in that mode is the fibre's number.
fn contracted(tensor: &Sparse, mode: usize) -> (Slices<'static>, Sparse) {
    let (order, offsets) = tensor.grouped(&tensor.others(mode));
    let firsts = Vec::from_iter(offsets[..offsets.len() - 1].iter().map(|&start| order[start]));
    let mut rest = Sparse {
        shape: tensor.shape.clone(),
        indices: tensor.indices.iter().map(|list| picked(list, &firsts)).collect(),
        values: vec![1.0; firsts.len()],
    };
    (rest.shape[mode], rest.indices[mode]) = (firsts.len(), (0..firsts.len() as u32).collect());
    let indices = vec![(mode, picked(&tensor.indices[mode], &order).into())];
    (Slices { offsets, values: picked(&tensor.values, &order).into(), indices }, rest)
}
