//! Learning from one small batch of signals after another.

use rand::seq::SliceRandom;
use rankwise_core::{Observer, Report, Result, Stream};
use rankwise_linalg::Mat;

use super::Coding;
use super::atoms::{Signals, add};
use super::coded::Coded;
use super::renewal::{cheapest, replace, spare};
use super::statistics::Statistics;

/// The part of the past that a batch forgets at first, when old codes were found in much worse atoms. It falls
/// evenly to zero, so that the last batches average out the noise of sampling.
const FORGETTING: f64 = 0.25;

/// Atoms are judged by their use in this many batches.
const TRIAL: usize = 10;

pub(super) struct Online {
    pub coding: Coding,
    pub batches: usize,
    pub batch_size: usize,
}

impl Online {
    pub fn run(
        &self,
        signals: Signals<'_>,
        atoms: &mut Mat<f64>,
        random: &mut Stream,
        observer: &dyn Observer,
    ) -> Result<Report> {
        let mut statistics = Statistics::new(atoms.shape());
        let mut deck = Deck { order: Vec::from_iter(0..signals.rows.nrows()), left: 0 };
        let (mut energies, mut error) = (vec![0.0; atoms.ncols()], 0.0);
        let mut objective = Vec::new();
        for done in 1..=self.batches {
            let batch = signals.gather(deck.deal(self.batch_size, random));
            let coded = Coded::new(&batch, atoms, self.coding)?;
            objective.push(coded.objective);
            let to_come = 1.0 - done as f64 / self.batches as f64;
            statistics.absorb(1.0 - FORGETTING * to_come, &coded);
            statistics.sweep(atoms);

            add(&mut energies, 1.0, &Vec::from_iter(coded.energies()));
            error += coded.errors.iter().sum::<f64>();
            // A new atom needs time to settle, so the last quarter brings none.
            if done % TRIAL == 0 && done <= self.batches - self.batches / 4 {
                let mut spare = spare(atoms, &energies, std::mem::take(&mut error));
                // Early on, giving up the cheapest atom now and then leads out of local minima.
                if spare.is_empty() && done % (3 * TRIAL) == 0 && done <= self.batches / 2 {
                    spare.push(cheapest(atoms, &energies));
                }
                spare.iter().for_each(|&atom| statistics.forget(atom, atoms.col_as_slice(atom)));
                replace(atoms, &spare, &coded);
                energies.fill(0.0);
            }
            observer.step("learning", done, self.batches)?;
        }
        Ok(Report { iterations: self.batches, objective, ..Report::direct() })
    }
}

/// Deals out the signals' numbers without repeats, and starts afresh when too few are left.
struct Deck {
    order: Vec<usize>,
    left: usize,
}

impl Deck {
    fn deal(&mut self, count: usize, random: &mut Stream) -> &[usize] {
        let count = count.min(self.order.len());
        if self.left < count {
            self.order.shuffle(random);
            self.left = self.order.len();
        }
        self.left -= count;
        &self.order[self.left..][..count]
    }
}
