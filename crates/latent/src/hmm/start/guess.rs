//! Starts that need no moments.

use rand::RngExt;
use rand_distr::Exp1;
use rankwise_core::Stream;

use super::Symbols;
use crate::hmm::HmmModel;
use crate::hmm::emissions::{Emissions, row_probabilities, symbol_probabilities};

/// A random model. Odd numbers give states that last, each like some stretch of the data; even ones give states
/// that are quickly left, each with favourite symbols and successors. Both are far from the saddle at which all
/// states are alike.
pub fn guess(data: &Symbols<'_>, k: usize, number: usize, random: &mut Stream) -> HmmModel {
    let (size, total) = (data.frequencies.len(), data.symbols.len());
    let mut uneven =
        |count: usize| Vec::from_iter((0..count).map(|_| random.sample::<f64, _>(Exp1).powi(2)));
    let (mut counts, mut transitions) = (uneven(size * k), row_probabilities(uneven(k * k), k));
    counts.iter_mut().enumerate().for_each(|(at, count)| *count *= data.frequencies[at / k]);
    if number % 2 == 1 {
        let stretch = (8 << (number / 2 % 4 * 2)).min(total.div_ceil(k));
        for state in 0..k {
            let first = random.random_range(0..=total - stretch);
            data.symbols[first..][..stretch]
                .iter()
                .for_each(|&symbol| counts[symbol as usize * k + state] += 1.0);
            transitions[state * k + state] += stretch as f64;
        }
    }
    HmmModel::from_counts(
        vec![1.0; k],
        transitions,
        Emissions::Discrete(symbol_probabilities(counts, k)),
    )
}
