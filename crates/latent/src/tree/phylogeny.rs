//! From an alignment to a tree.

use rankwise_core::{Error, Fit, Observer, Report, Result, Silent, Status, stream};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::balanced::shorten;
use super::binary::Binary;
use super::distances::LogDet;
use super::joining::neighbour_joining;
use super::likelihood::maximise;
use super::markov::general_likelihood;
use super::quartets::short_quartets;
use super::splits::Split;
use super::{Alignment, Distances, Substitution, Tree};

/// Below this p-value, the sequences are taken to differ in composition.
const COMPOSITION_LEVEL: f64 = 0.01;

/// By default, trees of up to so many taxa get so many replicates, which then take little time.
const DEFAULT_BOOTSTRAP: (usize, usize) = (50, 100);

/// The replicates between two reports of progress.
const REPLICATES_AT_ONCE: usize = 20;

/// How the distances become a first tree.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Start {
    /// Neighbour joining.
    Joining,
    /// Insertion by four-point tests on short quartets, which hardly uses long distances.
    #[default]
    Quartets,
}

/// How far the first tree is improved by nearest-neighbour interchanges.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Polish {
    /// Not at all.
    None,
    /// By balanced minimum evolution.
    Distances,
    /// By that, and then by the likelihood of a reversible [`Substitution`] model. If the sequences differ in
    /// composition, which can mislead such a model, its tree must also be the likelier with a free transition
    /// matrix on each branch.
    #[default]
    Likelihood,
}

/// A tree, and what was learned on the way to it.
#[derive(Clone, Debug, PartialEq)]
pub struct Inference {
    /// It is unrooted, and hangs from the node nearest its midpoint. Lengths are in substitutions per site.
    pub tree: Tree,
    /// The distances that it started from.
    pub distances: Distances,
    /// The model whose likelihood the tree maximises, if it does.
    pub substitution: Option<Substitution>,
    /// The number of bootstrap replicates behind the support.
    pub replicates: usize,
}

/// Infers a tree. With n sequences it takes O(n² sites) time and O(n² + n sites) memory.
///
/// The report counts interchanges as iterations, and its objective is the log-likelihood after each round.
#[derive(Clone, Copy)]
pub struct Phylogeny<'a> {
    start: Start,
    polish: Polish,
    replicates: Option<usize>,
    seed: u64,
    observer: &'a dyn Observer,
}

impl Default for Phylogeny<'_> {
    fn default() -> Self {
        let (start, polish) = Default::default();
        Self { start, polish, replicates: None, seed: 0, observer: &Silent }
    }
}

impl<'a> Phylogeny<'a> {
    /// The most bootstrap replicates.
    pub const MAX_REPLICATES: usize = 100_000;

    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// How to build the first tree.
    pub fn start(self, start: Start) -> Self {
        Self { start, ..self }
    }

    /// How far to improve it.
    pub fn polish(self, polish: Polish) -> Self {
        Self { polish, ..self }
    }

    /// The number of bootstrap replicates: by default 100 for up to 50 sequences, and none for more. Each is a
    /// tree of the distances between resampled sequences, without the polish by likelihood.
    pub fn bootstrap(self, replicates: usize) -> Self {
        Self { replicates: Some(replicates), ..self }
    }

    /// The seed of the samples of sites; 0 by default.
    pub fn seed(self, seed: u64) -> Self {
        Self { seed, ..self }
    }

    /// Hears of progress, and may cancel.
    pub fn observer(self, observer: &'a dyn Observer) -> Self {
        Self { observer, ..self }
    }

    /// Finds the tree of three sequences or more.
    pub fn fit(&self, alignment: &Alignment) -> Result<Fit<Inference>> {
        let names = alignment.names();
        if names.len() < 3 {
            return Err(Error::parameter("the number of sequences", names.len(), "at least 3"));
        }
        let (few, usual) = DEFAULT_BOOTSTRAP;
        let replicates =
            self.replicates.unwrap_or(if (4..=few).contains(&names.len()) { usual } else { 0 });
        if replicates > Self::MAX_REPLICATES {
            let range = format!("at most {}", Self::MAX_REPLICATES);
            return Err(Error::parameter("the number of replicates", replicates, range));
        }
        self.observer.step("measuring distances", 0, 1)?;
        let measure = LogDet::new(alignment)?;
        let distances = measure.distances(alignment.weights());
        let mut report = Report { warnings: doubts(&distances), ..Report::direct() };
        let (mut binary, moves) = self.distance_tree(&distances, self.observer)?;
        let mut substitution = None;
        if self.polish != Polish::None && names.len() > 3 {
            (report.status, report.iterations) = (Status::Converged, moves);
            if self.polish == Polish::Likelihood {
                substitution = self.by_likelihood(&mut binary, alignment, &measure, &mut report)?;
            }
        }
        let (mut tree, taxa) = binary.to_tree(names);
        if replicates > 0 {
            let counts = self.resampled_splits(alignment, &measure, replicates)?;
            for (split, node) in tree.splits(&taxa).into_iter().zip(&mut tree.nodes) {
                let count = split.map(|split| counts.get(&split).copied().unwrap_or(0));
                node.support = count.map(|count| (1000 * count / replicates) as f64 / 10.0);
            }
        }
        report.warnings.extend(unresolved(&tree));
        Ok(Fit { model: Inference { tree, distances, substitution, replicates }, report })
    }

    /// The tree, and the number of interchanges that shortened it.
    fn distance_tree(
        &self,
        distances: &Distances,
        observer: &dyn Observer,
    ) -> Result<(Binary, usize)> {
        let mut tree = match self.start {
            Start::Joining => neighbour_joining(distances),
            Start::Quartets => short_quartets(distances),
        };
        let is_wanted = self.polish != Polish::None && tree.taxa > 3;
        let moves = if is_wanted { shorten(&mut tree, distances, observer)? } else { 0 };
        Ok((tree, moves))
    }

    fn by_likelihood(
        &self,
        tree: &mut Binary,
        alignment: &Alignment,
        measure: &LogDet<'_>,
        report: &mut Report,
    ) -> Result<Option<Substitution>> {
        let mut likeliest = tree.clone();
        let fit =
            maximise(&mut likeliest, alignment, &measure.frequencies, self.seed, self.observer)?;
        if fit.report.iterations > 0 && alignment.composition_test() < COMPOSITION_LEVEL {
            let [old, new] = [&*tree, &likeliest].map(|tree| tree.to_tree(alignment.names()).0);
            let score = |tree| general_likelihood(tree, alignment, self.observer);
            if new.compare(&old)?.extra > 0 && score(&new)? < score(&old)? {
                let warning = "the sequences differ in composition, which misled the likelihood of a \
                               reversible model; this is the tree of the log-det distances";
                report.warnings.push(warning.into());
                return Ok(None);
            }
        }
        *tree = likeliest;
        report.iterations += fit.report.iterations;
        (report.status, report.objective) = (fit.report.status, fit.report.objective);
        Ok(Some(fit.model))
    }

    /// How many replicates have each split. A branch of no length is an arbitrary choice, and does not count.
    fn resampled_splits(
        &self,
        alignment: &Alignment,
        measure: &LogDet<'_>,
        replicates: usize,
    ) -> Result<FxHashMap<Split, usize>> {
        let replicate = |number: usize| -> Result<Vec<Split>> {
            let mut weights = vec![0; alignment.weights().len()];
            let drawn = alignment.draw(alignment.sites(), stream(self.seed, 1 + number as u64));
            drawn.for_each(|pattern| weights[pattern] += 1);
            let (tree, taxa) =
                self.distance_tree(&measure.distances(&weights), &Silent)?.0.to_tree(&[]);
            let branches = tree.splits(&taxa).into_iter().zip(tree.nodes());
            Ok(branches
                .filter_map(|(split, node)| split.filter(|_| node.length > Some(0.0)))
                .collect())
        };
        let mut counts = FxHashMap::default();
        for done in (0..replicates).step_by(REPLICATES_AT_ONCE) {
            self.observer.step("resampling", done, replicates)?;
            let numbers = done..replicates.min(done + REPLICATES_AT_ONCE);
            let splits: Vec<_> = numbers.into_par_iter().map(replicate).collect::<Result<_>>()?;
            splits.into_iter().flatten().for_each(|split| *counts.entry(split).or_default() += 1);
        }
        Ok(counts)
    }
}

fn doubts(distances: &Distances) -> Vec<String> {
    let pairs = distances.taxa() * (distances.taxa() - 1) / 2;
    let faults = [
        (
            distances.saturated(),
            "are saturated, no more alike than chance, so long branches are in doubt",
        ),
        (distances.disjoint(), "hardly overlap, so their distance was taken through a third"),
    ];
    let present = faults.into_iter().filter(|fault| fault.0 > 0);
    present.map(|(count, fault)| format!("{count} of {pairs} pairs of sequences {fault}")).collect()
}

fn unresolved(tree: &Tree) -> Option<String> {
    let inner = || tree.branches().filter(|&(node, _)| !tree.is_leaf(node));
    let empty = inner().filter(|&(node, _)| tree.nodes()[node].length == Some(0.0)).count();
    (empty > 0).then(|| {
        let all = inner().count();
        format!("{empty} of {all} inner branches have no length, so the order of branching there is arbitrary")
    })
}
