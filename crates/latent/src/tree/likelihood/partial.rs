//! Partial likelihoods: the probability of a subtree's leaves, given each state at its root.

use std::cell::RefCell;
use std::ops::Range;

use rankwise_linalg::simd::{BATCH, Batch};

use super::kernels::{self, Shape};
use crate::tree::Alignment;

/// Buffers that are free to be used again. Fresh memory would cost more than the arithmetic that fills it.
pub type Pool = RefCell<Vec<Vec<Batch>>>;

/// Laid out as [`kernels`] says.
pub struct Partial<'a> {
    pub rows: Vec<Batch>,
    pool: &'a Pool,
}

impl Drop for Partial<'_> {
    fn drop(&mut self) {
        self.pool.borrow_mut().push(std::mem::take(&mut self.rows));
    }
}

/// Whole batches of an alignment's patterns, and the making of their partial likelihoods.
pub struct Patterns<'a> {
    pub shape: Shape,
    pub weights: Vec<Batch>,
    alignment: &'a Alignment,
    range: Range<usize>,
    masks: [u32; 256],
    pool: &'a Pool,
}

impl<'a> Patterns<'a> {
    pub fn new(
        alignment: &'a Alignment,
        range: Range<usize>,
        classes: usize,
        pool: &'a Pool,
    ) -> Self {
        let batches = alignment.weights()[range.clone()].as_chunks::<BATCH>().0;
        let weights =
            batches.iter().map(|batch| Batch(batch.map(|weight| weight as f32))).collect();
        let (states, masks) = (alignment.alphabet().states(), alignment.alphabet().masks());
        Self { shape: Shape { states, classes }, weights, alignment, range, masks, pool }
    }

    /// One that `fill` writes in full.
    pub fn make(&self, fill: impl FnOnce(&mut [Batch])) -> Partial<'a> {
        let mut rows = self.pool.borrow_mut().pop().unwrap_or_default();
        rows.resize(self.weights.len() * self.shape.stride(), Batch::default());
        fill(&mut rows);
        Partial { rows, pool: self.pool }
    }

    pub fn leaf(&self, taxon: usize) -> Partial<'a> {
        let codes = &self.alignment.rows()[taxon][self.range.clone()];
        self.make(|out| kernels::leaf(self.shape, codes, &self.masks, out))
    }

    /// At the top of a branch with these transition matrices.
    pub fn carry(&self, matrices: &[f32], foot: &Partial<'_>) -> Partial<'a> {
        self.make(|out| kernels::carry(self.shape, matrices, &foot.rows, out))
    }

    /// Of two subtrees at one node.
    pub fn join(&self, a: &Partial<'_>, b: &Partial<'_>) -> Partial<'a> {
        self.make(|out| kernels::join(self.shape, &a.rows, &b.rows, out))
    }
}

/// A transition probability as the kernels take it. None is quite impossible.
pub fn probability(value: f64) -> f32 {
    value.max(1e-12) as f32
}
