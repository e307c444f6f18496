//! The likelihood of an alignment on a tree, and the search that raises it.

mod kernels;
mod partial;
mod pruning;
mod quartet;
mod reversible;
mod substitution;

use rankwise_core::{Fit, Observer, Report, Result, StopRule, check_memory, stream};

use super::Alignment;
use super::binary::Binary;
use super::interchange::Search;
use partial::{Patterns, Pool};
pub use pruning::Pruning;
use quartet::{LENGTHS, Likelihood};
use reversible::Reversible;
pub use substitution::Substitution;

/// Rounds end when one raises the log-likelihood by less than this share of it.
const ROUNDS: StopRule = StopRule { max_iterations: 20, tolerance: 1e-4 };

/// The few parameters of the model are fitted to a sample of about so many letters, of at least so many sites.
const SAMPLE: (usize, usize) = (200_000, 256);

/// Fits a model and improves the tree under it, by turns. The report's iterations are interchanges.
pub fn maximise(
    tree: &mut Binary,
    alignment: &Alignment,
    frequencies: &[f64],
    seed: u64,
    observer: &dyn Observer,
) -> Result<Fit<Substitution>> {
    let (patterns, sites) = (alignment.weights().len(), (SAMPLE.0 / tree.taxa).max(SAMPLE.1));
    check_memory("the partial likelihoods", tree.taxa, patterns * (2 * frequencies.len() + 1))?;
    let sample = (patterns > sites).then(|| alignment.sample(sites, stream(seed, 0)));
    let (mut model, pool) = (Reversible::equal_input(frequencies)?, Pool::default());
    let mut report = Report::direct();
    tree.length.iter_mut().for_each(|length| *length = length.clamp(LENGTHS[0], LENGTHS[1]));
    loop {
        model = substitution::improve(model, tree, sample.as_ref().unwrap_or(alignment))?;
        let patterns = Patterns::new(alignment, 0..patterns, model.rates.len(), &pool);
        let likelihood = Likelihood::new(&patterns, &model);
        let mut search = Search::new(tree, &likelihood);
        report.iterations += search.run("raising the likelihood", observer)?;
        let value =
            search.whole().map_or(f64::NAN, |(rest, length)| likelihood.total(rest, length));
        let gain = report.objective.last().map_or(f64::INFINITY, |last| value - last);
        report.objective.push(value);
        if let Some(status) = ROUNDS.status(report.objective.len(), gain / value.abs().max(1.0)) {
            drop(search);
            tree.length.iter_mut().filter(|length| **length <= LENGTHS[0]).for_each(|it| *it = 0.0);
            return Ok(Fit {
                model: Substitution::of(model, value),
                report: Report { status, ..report },
            });
        }
    }
}
