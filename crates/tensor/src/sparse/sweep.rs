//! The MTTKRP of every mode in turn.
//!
//! Where entries share few fibres along the longest mode, those fibres are contracted once a sweep. The other modes
//! then add up one term for each fibre instead of one for each entry.

use rankwise_linalg::Mat;
use rankwise_linalg::simd::Rows;
use rayon::prelude::*;

use super::Sparse;
use super::fibres::Fibres;
use super::precision::{Precision, to_columns, to_rows};
use super::records::Records;
use crate::mttkrp::Update;

/// Fibres are shared if they have this many entries on average, and their sums take at most this many numbers for
/// each entry.
const SHARING: usize = 4;

/// The modes whose MTTKRP may be taken in `f32`, which reads half as many cache lines.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Rounded {
    None,
    AllButLast,
    All,
}

/// A tensor arranged for sweeps, with their workspace.
pub(crate) struct Sweeper {
    arranged: Arranged,
    single: Workspace<f32>,
    double: Workspace<f64>,
    products: Vec<Mat<f64>>,
}

struct Arranged {
    /// The modes before the last, in the order of a sweep, and their slices.
    early: Vec<(usize, Records)>,
    /// The longest mode, and its slices.
    last: (usize, Records),
    /// The shared fibres. In the early modes' slices, their sums stand in for the longest mode's factor.
    fibres: Option<Records>,
}

impl Sweeper {
    /// Prepares for factors of about `k` columns.
    pub fn new(tensor: &Sparse, k: usize) -> Self {
        let order = tensor.shape.len();
        let mut modes = Vec::from_iter(0..order);
        modes.sort_by_key(|&mode| tensor.shape[mode]);
        let (longest, most) = (modes[order - 1], tensor.nnz() / SHARING.max(k / SHARING));
        let slices = |tensor: &Sparse| -> Vec<_> {
            modes[..order - 1]
                .par_iter()
                .map(|&mode| (mode, Records::slices(tensor, mode)))
                .collect()
        };
        let mut single = Workspace::new(order);
        let early = || match (order > 2).then(|| Fibres::new(tensor, longest, most)).flatten() {
            Some(fibres) => {
                // The first use of this memory is slow, and here a thread has time for it.
                let rest = || {
                    single
                        .sums
                        .reshape(if k > f64::LINE { fibres.count() } else { 0 }, f32::stride(k));
                    slices(&fibres.contracted())
                };
                let (records, early) = rayon::join(|| fibres.records(), rest);
                (early, Some(records))
            }
            None => (slices(tensor), None),
        };
        let ((early, fibres), last) = rayon::join(early, || Records::slices(tensor, longest));
        Self {
            arranged: Arranged { early, last: (longest, last), fibres },
            single,
            double: Workspace::new(order),
            products: vec![Mat::new(); order],
        }
    }

    /// The mode that a sweep ends with, which is the longest.
    pub fn last_mode(&self) -> usize {
        self.arranged.last.0
    }

    /// Gives `update` the MTTKRP of each mode in turn, with the factors as it has left them.
    pub fn sweep(&mut self, factors: &mut [Mat<f64>], rounded: Rounded, update: Update<'_>) {
        let Self { arranged, single, double, products } = self;
        // A row that fits one cache line has nothing to gain.
        let rounded = if factors[0].ncols() > f64::LINE { rounded } else { Rounded::None };
        let ((last, slices), early) =
            (&arranged.last, arranged.early.iter().map(|(mode, _)| *mode));
        match rounded {
            Rounded::None => double.sweep_early(arranged, factors, products, update),
            _ => single.sweep_early(arranged, factors, products, update),
        }
        let newest = early.clone().next_back();
        match rounded {
            Rounded::None => double.mttkrp(slices, factors, newest, &mut products[*last]),
            Rounded::AllButLast => double.mttkrp(slices, factors, early, &mut products[*last]),
            Rounded::All => single.mttkrp(slices, factors, newest, &mut products[*last]),
        }
        update(*last, &products[*last], factors);
    }
}

/// The factors by rows, and room for sums.
struct Workspace<T> {
    tables: Vec<Rows<T>>,
    sums: Rows<T>,
}

impl<T: Precision> Workspace<T> {
    fn new(order: usize) -> Self {
        Self { tables: vec![Rows::default(); order], sums: Rows::default() }
    }

    /// Updates all modes but the last. Only the newest of their tables is left stale.
    fn sweep_early(
        &mut self,
        Arranged { early, last: (last, _), fibres }: &Arranged,
        factors: &mut [Mat<f64>],
        products: &mut [Mat<f64>],
        update: Update<'_>,
    ) {
        to_rows(factors[*last].as_ref(), &mut self.tables[*last]);
        if let Some(fibres) = fibres {
            fibres.sum(&self.tables, factors[0].ncols(), &mut self.sums);
            std::mem::swap(&mut self.sums, &mut self.tables[*last]);
        }
        let mut stale = Vec::from_iter(early[1..].iter().map(|(mode, _)| *mode));
        for &(mode, ref slices) in early {
            self.mttkrp(slices, factors, stale, &mut products[mode]);
            update(mode, &products[mode], factors);
            stale = vec![mode];
        }
        if fibres.is_some() {
            // The room for the fibres' sums is large, and one is enough.
            std::mem::swap(&mut self.sums, &mut self.tables[*last]);
        }
    }

    /// Renews the `stale` tables first.
    fn mttkrp(
        &mut self,
        slices: &Records,
        factors: &[Mat<f64>],
        stale: impl IntoIterator<Item = usize>,
        out: &mut Mat<f64>,
    ) {
        stale.into_iter().for_each(|mode| to_rows(factors[mode].as_ref(), &mut self.tables[mode]));
        slices.sum(&self.tables, factors[0].ncols(), &mut self.sums);
        to_columns(&self.sums, factors[0].ncols(), out);
    }
}
