//! Merging two components and splitting a third (after Ueda, Nakano, Ghahramani and Hinton, 2000).
//!
//! EM cannot carry a component across a gap. Each merge and each split is judged on the rows of its own components
//! alone, so judging all of them costs a few passes however large k is.

use rankwise_core::{Result, Silent, StopRule};
use rankwise_linalg::{Mat, MatRef, product};
use rayon::prelude::*;

use super::data::{Data, WIDE};
use super::em::Climb;
use super::sample::Sample;
use super::statistics::partition;
use super::{Covariance, MixtureModel};
use crate::tile::Tile;

/// The passes in which a split shows its worth: halves overlap more in few dimensions, and part more slowly.
fn split_passes(d: usize) -> usize {
    (32 / d).clamp(2, 12)
}

/// Neighbours make up for some of what a merge loses, so the best exchange is tried if its split gains this part.
const PROMISE: f64 = 0.5;

/// The power steps that find the direction in which to split.
const POWER_STEPS: usize = 4;

/// A change to some components, with what it adds to the log-likelihood of their rows.
struct Change {
    from: Vec<usize>,
    into: MixtureModel,
    gain: f64,
}

/// Models that may be likelier: one with every exchange that promises a gain, and one with the best alone.
pub fn proposals(
    model: &MixtureModel,
    data: &Data<'_>,
    observations: f64,
) -> Result<Vec<MixtureModel>> {
    let k = model.weights.len();
    let mut members = vec![Vec::new(); k];
    for (row, label) in model.predict(data.rows)?.into_iter().enumerate() {
        members[label].push((row, data.weights[row]));
    }
    let rows_of = |some: &[usize]| {
        Sample::of(data.rows, some.iter().flat_map(|&c| members[c].iter().copied()))
    };
    let ranked = |changes: Vec<Option<Change>>| {
        let mut changes = Vec::from_iter(changes.into_iter().flatten());
        changes.sort_by(|a, b| b.gain.total_cmp(&a.gain));
        changes
    };
    let per_row = observations / data.total();
    let splits = (0..k).into_par_iter().map(|c| split(model, c, &rows_of(&[c]).data(), per_row));
    let splits = ranked(splits.collect());
    // Among many columns any split gains a little. One that fails Akaike's criterion is not worth a merge.
    let noise = |split: &Change| split.gain * per_row < (model.parameters() / k) as f64;
    let own_spreads = model.covariance() != Covariance::Tied;
    if own_spreads && data.rows.ncols() >= WIDE && splits.iter().all(noise) {
        return Ok(Vec::new());
    }
    let merges =
        neighbours(model).into_par_iter().map(|pair| merge(model, pair, &rows_of(&pair).data()));
    let merges = ranked(merges.collect());

    let (mut chosen, mut taken): (Vec<&Change>, _) = (Vec::new(), vec![false; k]);
    for split in &splits {
        let free = |merge: &&Change| merge.from.iter().all(|&c| !taken[c] && c != split.from[0]);
        let Some(merge) = merges.iter().find(free).filter(|_| !taken[split.from[0]]) else {
            continue;
        };
        if split.gain + merge.gain * if chosen.is_empty() { PROMISE } else { 1.0 } > 0.0 {
            split.from.iter().chain(&merge.from).for_each(|&c| taken[c] = true);
            chosen.extend([split, merge]);
        }
    }
    let mut counts = vec![chosen.len(), chosen.len().min(2)];
    counts.dedup();
    Ok(counts
        .into_iter()
        .filter(|&count| count > 0)
        .map(|count| apply(model, &chosen[..count]))
        .collect())
}

impl MixtureModel {
    fn refit(&self, data: &Data<'_>) -> Option<Self> {
        self.statistics(data, 0.0).ok()?.solve().ok()
    }
}

fn apply(model: &MixtureModel, changes: &[&Change]) -> MixtureModel {
    let kept =
        (0..model.weights.len()).filter(|c| changes.iter().all(|change| !change.from.contains(c)));
    let mut parts = Vec::from_iter(kept.map(|c| (model.weights[c], model, c)));
    for Change { from, into, .. } in changes {
        let total: f64 = from.iter().map(|&c| model.weights[c]).sum();
        parts.extend(into.weights.iter().enumerate().map(|(c, weight)| (total * weight, into, c)));
    }
    model.assemble(&parts)
}

/// Each component with the other that is likeliest at its mean.
fn neighbours(model: &MixtureModel) -> Vec<[usize; 2]> {
    let (k, [mut means, mut densities]) = (model.weights.len(), <[Tile; 2]>::default());
    let mut pairs = Vec::new();
    for range in Tile::ranges(k) {
        means.load(model.means().get(range.clone(), ..));
        model.gaussians.log_densities(&means, &mut densities);
        for (place, c) in range.enumerate() {
            let claim =
                |other: &usize| densities.column(*other)[place] + model.weights[*other].ln();
            let other =
                (0..k).filter(|&other| other != c).max_by(|a, b| claim(a).total_cmp(&claim(b)));
            pairs.extend(other.map(|other| [c.min(other), c.max(other)]));
        }
    }
    pairs.sort_unstable();
    pairs.dedup();
    pairs
}

/// Both sides are fitted to the pair's rows afresh, since those lack the tails that other components took.
fn merge(model: &MixtureModel, pair: [usize; 2], data: &Data<'_>) -> Option<Change> {
    let two = model.assemble(&pair.map(|c| (model.weights[c].max(f64::MIN_POSITIVE), model, c)));
    let first = model.assemble(&[(1.0, model, pair[0])]);
    if data.total() == 0.0 {
        return Some(Change { from: pair.into(), into: first, gain: 0.0 });
    }
    let (one, two) = (first.refit(data)?, two.refit(data)?);
    let gain = (one.height(data) - two.height(data)) * data.total();
    Some(Change { from: pair.into(), into: one, gain })
}

/// Cuts the rows across their longest axis. `per_row` turns weight into observations.
fn split(model: &MixtureModel, c: usize, data: &Data<'_>, per_row: f64) -> Option<Change> {
    let one = model.assemble(&[(1.0, model, c)]).refit(data)?;
    let mean = MatRef::from_column_major_slice(one.gaussians.mean(0), data.rows.ncols(), 1);
    // The rows are centred within each product, which saves a copy.
    let mut axis = data.rows.subrows(0, 1).transpose() - mean;
    let mut along = Mat::zeros(0, 1);
    for _ in 0..POWER_STEPS {
        axis /= axis.norm_l2();
        along = product(data.rows, axis.as_ref());
        let middle = product(mean.transpose(), axis.as_ref())[(0, 0)];
        along.col_as_slice_mut(0).iter_mut().for_each(|place| *place -= middle);
        axis = product(data.rows.transpose(), along.as_ref()) - mean * along.sum();
    }
    let labels = Vec::from_iter(along.col(0).iter().map(|&place| usize::from(place > 0.0)));
    let halves = partition(data, (&labels, 2), model.covariance(), &model.floor).ok()?;
    let mut climb = Climb::new(halves, data).ok()?;
    climb
        .run(
            data,
            StopRule { max_iterations: split_passes(data.rows.ncols()), tolerance: 0.0 },
            &Silent,
        )
        .ok()?;
    let gain = (climb.height - one.height(data)) * data.total();
    let sound = climb.model.thin(per_row * data.total()).next().is_none();
    sound.then_some(Change { from: vec![c], into: climb.model, gain })
}
