//! Felsenstein's pruning on any tree, with any matrices on its branches.

use std::f64::consts::LN_2;
use std::ops::Range;

use rankwise_linalg::simd::{BATCH, Batch};
use rayon::prelude::*;

use super::kernels::descend;
use super::partial::{Partial, Patterns, Pool, probability};
use crate::tree::{Alignment, Tree};

/// The patterns that go through the tree together, few enough to stay in the cache.
const BLOCK: usize = 4 * BATCH;

/// The patterns are divided into at most so many shares for the threads, each of at least so many blocks.
const SHARES: (usize, usize) = (8, 2);

/// An alignment on a tree.
pub struct Pruning<'a> {
    pub alignment: &'a Alignment,
    pub tree: &'a Tree,
    /// The sequence at each node that is a leaf.
    pub taxa: &'a [Option<usize>],
}

/// What one pass finds.
#[derive(Default)]
pub struct Pass {
    pub log_likelihood: f64,
    /// The log-likelihood of each pattern.
    pub patterns: Vec<f64>,
    /// The derivative of the total by each entry of the matrices, if it was asked for. Times the entry, that is
    /// the expected count of its pair of states.
    pub gradient: Vec<f64>,
}

impl Pruning<'_> {
    /// `matrices` has, for each node and each equally likely class of sites, the rows of a transition matrix.
    /// Every row of the root's is its distribution.
    pub fn run(&self, matrices: impl Iterator<Item = f64>, wants_gradient: bool) -> Pass {
        let matrices = Vec::from_iter(matrices.map(probability));
        let (weights, mut whole) = (self.alignment.weights(), Pass::default());
        let share = weights.len().div_ceil(BLOCK * SHARES.0).max(SHARES.1) * BLOCK;
        let run_share = |start: usize| {
            let gradient = vec![0.0; if wants_gradient { matrices.len() } else { 0 }];
            let (mut pass, pool) = (Pass { gradient, ..Pass::default() }, Pool::default());
            for start in (start..weights.len().min(start + share)).step_by(BLOCK) {
                self.add_block(
                    start..weights.len().min(start + BLOCK),
                    &matrices,
                    &pool,
                    &mut pass,
                );
            }
            pass
        };
        let passes: Vec<Pass> =
            (0..weights.len()).into_par_iter().step_by(share).map(run_share).collect();
        for pass in passes {
            whole.patterns.extend(pass.patterns);
            whole.gradient.resize(pass.gradient.len(), 0.0);
            whole.gradient.iter_mut().zip(pass.gradient).for_each(|(sum, part)| *sum += part);
        }
        whole.log_likelihood =
            whole.patterns.iter().zip(weights).map(|(x, &w)| x * f64::from(w)).sum();
        whole
    }

    fn add_block(&self, range: Range<usize>, matrices: &[f32], pool: &Pool, pass: &mut Pass) {
        let (nodes, k) = (self.tree.nodes(), self.alignment.alphabet().states());
        let size = matrices.len() / nodes.len();
        let patterns = Patterns::new(self.alignment, range, size / (k * k), pool);
        let matrix = |node: usize| &matrices[node * size..][..size];

        // A node's children are the last to have been done, so what they have given it is on top of the stack.
        let (mut given, mut kept) = (Vec::<(usize, Partial<'_>)>::new(), Vec::new());
        for node in (0..nodes.len()).rev() {
            let foot = self.taxa[node].map(|taxon| patterns.leaf(taxon));
            let Some(foot) = foot.or_else(|| Some(given.pop()?.1)) else { continue };
            let top = patterns.carry(matrix(node), &foot);
            match nodes[node].parent {
                Some(parent) => {
                    let product = match given.pop_if(|last| last.0 == parent) {
                        Some((_, siblings)) => patterns.join(&siblings, &top),
                        None => patterns.make(|out| out.copy_from_slice(&top.rows)),
                    };
                    given.push((parent, product));
                }
                None => given.push((node, at_root(&patterns, &top, &mut pass.patterns))),
            }
            if !pass.gradient.is_empty() {
                kept.push((top, foot));
            }
        }
        // Now the stack holds the posteriors on the way down.
        let branches = kept.into_iter().rev().zip(pass.gradient.chunks_mut(size));
        for (node, ((mut top, mut foot), gradient)) in branches.enumerate() {
            while given.pop_if(|last| last.0 != nodes[node].parent.unwrap_or(0)).is_some() {}
            let Some((_, above)) = given.last() else { continue };
            descend(
                patterns.shape,
                matrix(node),
                &above.rows,
                &mut top.rows,
                &mut foot.rows,
                gradient,
            );
            given.push((node, foot));
        }
    }
}

/// Adds each pattern's log-likelihood to `values`, and gives the posterior above the root, times the weights.
fn at_root<'a>(patterns: &Patterns<'a>, top: &Partial<'_>, values: &mut Vec<f64>) -> Partial<'a> {
    let stride = patterns.shape.stride();
    patterns.make(|out| {
        for ((rows, out), weights) in
            top.rows.chunks(stride).zip(out.chunks_mut(stride)).zip(&patterns.weights)
        {
            let (rows, exponents): (&[Batch], _) = (&rows[..stride - 1], rows[stride - 1]);
            for lane in 0..BATCH {
                let sum: f32 = rows.iter().map(|row| row.0[lane]).sum();
                let mean = f64::from(sum) / rows.len() as f64;
                values.push(mean.ln() + LN_2 * f64::from(exponents.0[lane]));
                for (out, row) in out.iter_mut().zip(rows) {
                    out.0[lane] = weights.0[lane] * row.0[lane] / sum;
                }
            }
        }
    })
}
