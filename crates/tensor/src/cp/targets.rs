//! Dense data, as alternating least squares sees it.

use std::cell::Cell;

use rankwise_linalg::{Mat, product};
use rayon::prelude::*;

use super::als::Target;
use super::tiles::Tiles;
use crate::Dense;
use crate::mttkrp::Update;
use crate::tucker::Compression;

/// A tensor with every value.
pub(super) struct Complete<'a> {
    pub tensor: &'a Dense<'a>,
    pub squares: f64,
}

impl<'a> Complete<'a> {
    pub fn new(tensor: &'a Dense<'a>) -> Self {
        Self { tensor, squares: tensor.sum_of_squares() }
    }
}

impl Target for Complete<'_> {
    fn squares(&self) -> f64 {
        self.squares
    }

    fn sweep(&mut self, factors: &mut [Mat<f64>], update: Update<'_>) {
        self.tensor.sweep(factors, update);
    }

    fn sweep_until(&mut self, factors: &mut [Mat<f64>], update: Update<'_>, at_rest: &Cell<bool>) {
        self.tensor.sweep_until(factors, update, at_rest);
    }

    fn exact_residual(&mut self, factors: &[Mat<f64>]) -> Option<f64> {
        let tiles = Tiles::new(factors);
        let sums =
            self.tensor.values().par_chunks(tiles.length()).enumerate().map(|(tile, given)| {
                let mut fitted = vec![0.0; given.len()];
                tiles.fill(tile, &mut fitted);
                given.iter().zip(fitted).map(|(x, y)| (x - y).powi(2)).sum::<f64>()
            });
        Some(sums.collect::<Vec<_>>().into_iter().sum())
    }
}

/// The tensor that a compression stands for. Its factors have their full length, so they can be constrained,
/// while a sweep costs what one on the core does.
pub(super) struct Compressed<'a> {
    pub compression: &'a Compression,
    pub squares: f64,
}

impl Target for Compressed<'_> {
    fn squares(&self) -> f64 {
        self.squares
    }

    fn sweep(&mut self, factors: &mut [Mat<f64>], update: Update<'_>) {
        let Compression { core, bases } = self.compression;
        let shrink = |mode: usize, factors: &[Mat<f64>]| {
            product(bases[mode].transpose(), factors[mode].as_ref())
        };
        let mut small = Vec::from_iter((0..bases.len()).map(|mode| shrink(mode, factors)));
        core.sweep(&mut small, &mut |mode, mttkrp, small| {
            update(mode, &product(bases[mode].as_ref(), mttkrp.as_ref()), factors);
            small[mode] = shrink(mode, factors);
        });
    }
}
