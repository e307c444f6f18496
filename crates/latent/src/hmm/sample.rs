//! Sequences drawn from a model.

use rand::RngExt;
use rand::distr::weighted::WeightedIndex;
use rand_distr::StandardNormal;
use rankwise_core::{Error, Result, check_memory, stream};
use rankwise_linalg::MatRef;

use super::{HmmModel, Sequences};

/// Sequences, with the states that emitted them.
#[derive(Clone, Debug, PartialEq)]
pub struct Sample {
    /// What was emitted.
    pub sequences: Sequences,
    /// The state at each step, from 0.
    pub states: Vec<u32>,
}

impl HmmModel {
    /// Draws sequences of these lengths.
    pub fn sample(&self, lengths: &[usize], seed: u64) -> Result<Sample> {
        let total = lengths.iter().fold(0usize, |total, &length| total.saturating_add(length));
        check_memory("the sample", total, 1 + 2 * self.gaussians().map_or(0, |all| all.d))?;
        let mut random = stream(seed, 0);
        let first = dice(MatRef::from_row_major_slice(&self.initial, 1, self.state_count()))?;
        let (next, mut states) = (dice(self.transitions())?, Vec::with_capacity(total));
        for &length in lengths {
            let mut die = &first[0];
            for _ in 0..length {
                let state = random.sample(die);
                states.push(state as u32);
                die = &next[state];
            }
        }
        let sequences = match self.gaussians() {
            Some(all) => {
                let mut values = vec![0.0; total * all.d];
                for (row, state) in
                    values.chunks_mut(all.d).zip(states.iter().map(|&state| state as usize))
                {
                    let whitener = |i, j| all.entry(all.whiteners(), state, [i, j]);
                    for i in 0..all.d {
                        let known: f64 = (0..i).map(|j| whitener(i, j) * row[j]).sum();
                        row[i] = (random.sample::<f64, _>(StandardNormal) - known) / whitener(i, i);
                    }
                    row.iter_mut().zip(all.mean(state)).for_each(|(value, mean)| *value += mean);
                }
                Sequences::of_measurements(MatRef::from_row_major_slice(&values, total, all.d))
            }
            None => {
                let emitted = self.emissions().map_or(Ok(Vec::new()), dice)?;
                let symbols =
                    states.iter().map(|&state| random.sample(&emitted[state as usize]) as u32);
                Sequences::of_symbols(
                    symbols.collect(),
                    self.emissions().map_or(0, |table| table.ncols()),
                )
            }
        };
        Ok(Sample { sequences: sequences?.with_lengths(lengths)?, states })
    }
}

/// A die for each row of probabilities.
fn dice(rows: MatRef<'_, f64>) -> Result<Vec<WeightedIndex<f64>>> {
    let dice = rows.row_iter().map(|row| WeightedIndex::new(row.iter()));
    dice.collect::<Result<_, _>>().map_err(|error| Error::Model(error.to_string()))
}
