//! Components that grow without bound while they cancel one another.
//!
//! A tensor may have no best approximation of rank k, only ever better ones (de Silva and Lim, 2008).

use rankwise_linalg::{Mat, gram, scale_columns};

use super::als::{Descent, Target};
use super::factors::{congruence_of, normalize};

/// Components whose cosine is beyond this, either way, are judged together.
const ALIKE: f64 = 0.7;

/// Up to this much cancellation nothing is suspected, and beyond this much nothing is trusted.
const SUSPECT: f64 = 3.0;
const CERTAIN: f64 = 1e4;

/// In between, the fit goes on twice for so many sweeps, to see if the cancellation grows by this part each time.
const PROBE: (usize, f64) = (100, 1e-3);

/// The components that diverge, if any do. It may take the run further.
pub(super) fn diverging(run: &mut Descent, target: &mut dyn Target) -> Vec<usize> {
    let ((mut cancellation, mut group), mut grows) = (worst_group(&run.factors), true);
    for _ in 0..2 {
        if grows && (SUSPECT..CERTAIN).contains(&cancellation) {
            (0..PROBE.0).for_each(|_| run.step(target));
            let before = cancellation;
            (cancellation, group) = worst_group(&run.factors);
            grows = cancellation >= before * (1.0 + PROBE.1);
        }
    }
    // A pair can diverge only by becoming parallel, so the leap settles it. More have other ways.
    let diverges = cancellation >= CERTAIN
        || cancellation >= SUSPECT
            && (grows && group.len() > 2 || gains_further_out(run, target, cancellation, &group));
    if diverges { group } else { Vec::new() }
}

/// Whether a fit with much more `cancellation` in this `group` is as good. Sweeps slow down as components diverge,
/// until they seem to rest, so this leaps ahead of them. From beyond a true optimum, they come back or fit worse.
fn gains_further_out(
    run: &Descent,
    target: &mut dyn Target,
    cancellation: f64,
    group: &[usize],
) -> bool {
    let mut ahead = Descent::new(drawn_together(&run.factors, group), false);
    (0..PROBE.0).for_each(|_| ahead.step(target));
    ahead.residual() <= run.residual() && worst_group(&ahead.factors).0 > 2.0 * cancellation
}

/// The factors with the `group`'s directions half as far apart, and its weights twice as far. To first order its
/// sum stays the same, while its cancellation grows fourfold.
fn drawn_together(factors: &[Mat<f64>], group: &[usize]) -> Vec<Mat<f64>> {
    let (mut factors, count) = (factors.to_vec(), group.len() as f64);
    let mut weights = normalize(&mut factors);
    for factor in &mut factors {
        let mut centre = Mat::zeros(factor.nrows(), 1);
        for &r in group {
            if factor.col(r).transpose() * factor.col(group[0]) < 0.0 {
                factor.col_as_slice_mut(r).iter_mut().for_each(|x| *x = -*x);
                weights[r] = -weights[r];
            }
            centre += factor.subcols(r, 1) / count;
        }
        for &r in group {
            let halfway = (factor.subcols(r, 1) + &centre) / 2.0;
            factor.subcols_mut(r, 1).copy_from(halfway);
        }
    }
    let mean = group.iter().map(|&r| weights[r]).sum::<f64>() / count;
    group.iter().for_each(|&r| weights[r] += weights[r] - mean);
    scale_columns(&mut factors[0], weights);
    factors
}

/// The greatest ratio of a component's sum of squares to that of its sum with those like it, or to that of the whole
/// model, and the components that cancel there.
fn worst_group(factors: &[Mat<f64>]) -> (f64, Vec<usize>) {
    let mut directions = factors.to_vec();
    let weights = normalize(&mut directions);
    let grams = Vec::from_iter(directions.iter().map(|factor| gram(factor.as_ref())));
    let cosines = congruence_of(grams.iter(), weights.len());
    let cancellation = |weight: f64, group: &[usize]| {
        let terms = group.iter().flat_map(|&a| group.iter().map(move |&b| (a, b)));
        let squares: f64 =
            terms.map(|(a, b)| weights[a] / weight * weights[b] / weight * cosines[(a, b)]).sum();
        squares.max(f64::EPSILON).recip()
    };
    let all = Vec::from_iter((0..weights.len()).filter(|&r| weights[r] > 0.0));
    let alike = all.iter().map(|&r| {
        let group = Vec::from_iter(all.iter().copied().filter(|&s| cosines[(r, s)].abs() > ALIKE));
        (cancellation(weights[r], &group), group)
    });
    // Three or more can cancel though they are not all alike. They then outweigh the model.
    let largest = weights.iter().copied().fold(0.0, f64::max);
    let whole = cancellation(largest, &all);
    let heavy =
        Vec::from_iter(all.iter().copied().filter(|&r| weights[r] * whole.sqrt() > largest));
    let groups = alike.chain((heavy.len() > 2).then_some((whole, heavy)));
    groups.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}
