//! The table of triples of consecutive symbols, and EM on it, which costs the same however long the data.

use rankwise_core::Result;
use rankwise_linalg::simd::{Isa, Kernel, Lanes};
use rankwise_linalg::{Accum, Mat, MatRef, multiply_serial};

use super::Symbols;
use crate::elementary::ln;
use crate::hmm::HmmModel;
use crate::hmm::climb::Step;
use crate::hmm::emissions::{Emissions, symbol_probabilities};

/// The largest alphabet whose triples are tabulated.
pub const MOST_SYMBOLS: usize = 40;

pub struct Triples {
    /// The count of (a, b, c) is in row a · alphabet + b and column c.
    counts: Mat<f64>,
}

impl Triples {
    pub fn count(data: &Symbols<'_>) -> Self {
        let size = data.frequencies.len();
        let mut counts = vec![0u64; size.pow(3)];
        for triple in data.sequences().flat_map(|sequence| sequence.windows(3)) {
            counts[triple.iter().fold(0, |at, &symbol| at * size + symbol as usize)] += 1;
        }
        Self {
            counts: Mat::from_fn(size * size, size, |pair, last| counts[pair * size + last] as f64),
        }
    }

    /// The triples that occur, with their counts.
    pub fn entries(&self) -> impl Iterator<Item = ([usize; 3], f64)> {
        let size = self.counts.ncols();
        let triples =
            (0..size.pow(3)).map(move |at| [at / size / size, at / size % size, at % size]);
        triples
            .map(move |[a, b, c]| ([a, b, c], self.counts[(a * size + b, c)]))
            .filter(|entry| entry.1 > 0.0)
    }
}

/// Baum-Welch on the triples, as if they were separate sequences.
impl Step for &Triples {
    fn step(&mut self, model: &HmmModel) -> Result<(f64, HmmModel)> {
        let (k, size, moves) = (model.state_count(), self.counts.ncols(), model.transitions());
        let emits = model.emissions().expect("triples are of symbols").transpose();
        // With the middle state h: the probabilities of (a, h), of (a, b, h), and of c given h.
        let opening = Mat::from_fn(size, k, |a, state| model.initial[state] * emits[(a, state)]);
        let (first, last) = (times(opening.as_ref(), moves), times(emits, moves.transpose()));
        let mut pairs = Mat::zeros(size * size, k);
        for h in 0..k {
            for (a, run) in pairs.col_as_slice_mut(h).chunks_mut(size).enumerate() {
                run.iter_mut()
                    .zip(emits.col(h).iter())
                    .for_each(|(slot, p)| *slot = first[(a, h)] * p);
            }
        }
        let (mut ratios, mut logs) =
            (times(pairs.as_ref(), last.transpose()), vec![0.0; size * size]);
        for c in 0..size {
            Isa::best().run(Division(
                self.counts.col_as_slice(c),
                ratios.col_as_slice_mut(c),
                &mut logs,
            ));
        }
        // The derivatives of the log-likelihood by the three factors.
        let (by_pairs, by_last) =
            (times(ratios.as_ref(), last.as_ref()), times(ratios.transpose(), pairs.as_ref()));
        let (mut by_first, mut by_middle) = (Mat::zeros(size, k), Mat::<f64>::zeros(size, k));
        for h in 0..k {
            for (a, run) in by_pairs.col_as_slice(h).chunks(size).enumerate() {
                by_first[(a, h)] =
                    run.iter().zip(emits.col(h).iter()).map(|(slope, p)| slope * p).sum();
                let slots = by_middle.col_as_slice_mut(h).iter_mut();
                slots.zip(run).for_each(|(slot, slope)| *slot += slope * first[(a, h)]);
            }
        }
        let (by_opening, by_closing) =
            (times(by_first.as_ref(), moves.transpose()), times(by_last.as_ref(), moves));
        let by_moves =
            times(opening.transpose(), by_first.as_ref()) + times(by_last.transpose(), emits);

        let opened =
            |symbol: usize, state: usize| opening[(symbol, state)] * by_opening[(symbol, state)];
        let initial = (0..k).map(|state| (0..size).map(|symbol| opened(symbol, state)).sum());
        let transitions = (0..k * k).map(|at| model.transitions[at] * by_moves[(at / k, at % k)]);
        let counts = (0..size * k).map(|at| (at / k, at % k)).map(|place| {
            // A symbol of the shortest sequences alone is in no triple, and must stay possible.
            opened(place.0, place.1)
                + emits[place] * (by_middle[place] + by_closing[place] + f64::EPSILON)
        });
        let emissions = Emissions::Discrete(symbol_probabilities(counts.collect(), k));
        Ok((
            logs.iter().sum(),
            HmmModel::from_counts(initial.collect(), transitions.collect(), emissions),
        ))
    }
}

/// Replaces each probability by its count over it, and adds count · ln probability to a sum of its own.
struct Division<'a>(&'a [f64], &'a mut [f64], &'a mut [f64]);

impl Kernel for Division<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, _: S) {
        for ((count, slot), sum) in self.0.iter().zip(self.1).zip(self.2) {
            let probability = slot.max(f64::MIN_POSITIVE);
            (*slot, *sum) = (count / probability, *sum + count * ln(probability));
        }
    }
}

fn times(left: MatRef<'_, f64>, right: MatRef<'_, f64>) -> Mat<f64> {
    let mut out = Mat::zeros(left.nrows(), right.ncols());
    multiply_serial(out.as_mut(), Accum::Replace, left, right, 1.0);
    out
}
