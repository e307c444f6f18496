//! Components that grow without bound while they cancel one another.
//!
//! A tensor may have no best approximation of rank k, only ever better ones (de Silva and Lim, 2008).

use rankwise_linalg::{Mat, gram};

use super::als::{Descent, Target};
use super::factors::{congruence_of, normalize};

/// Components whose cosine is beyond this, either way, are judged together.
const ALIKE: f64 = 0.7;

/// Up to this much cancellation nothing is suspected, and beyond this much nothing is trusted.
const SUSPECT: f64 = 3.0;
const CERTAIN: f64 = 1e4;

/// In between, the fit goes on for so many sweeps, and diverges if the cancellation grows by this part in each half.
const PROBE: (usize, f64) = (100, 1e-3);

/// The components that diverge, if any do. It may take the run further.
pub(super) fn diverging(run: &mut Descent, target: &mut dyn Target) -> Vec<usize> {
    let (mut cancellation, mut group) = worst_group(&run.factors);
    for _ in 0..2 {
        if !(SUSPECT..CERTAIN).contains(&cancellation) {
            break;
        }
        (0..PROBE.0).for_each(|_| run.step(target));
        let before = cancellation;
        (cancellation, group) = worst_group(&run.factors);
        if cancellation < before * (1.0 + PROBE.1) {
            return Vec::new();
        }
    }
    if cancellation < SUSPECT { Vec::new() } else { group }
}

/// The greatest ratio of a component's sum of squares to that of its sum with those like it, and that group.
fn worst_group(factors: &[Mat<f64>]) -> (f64, Vec<usize>) {
    let mut directions = factors.to_vec();
    let weights = normalize(&mut directions);
    let grams = Vec::from_iter(directions.iter().map(|factor| gram(factor.as_ref())));
    let cosines = congruence_of(grams.iter(), weights.len());
    let judge = |r: usize| {
        let group = Vec::from_iter((0..weights.len()).filter(|&s| cosines[(r, s)].abs() > ALIKE));
        let terms = group.iter().flat_map(|&a| group.iter().map(move |&b| (a, b)));
        let squares: f64 = terms
            .map(|(a, b)| weights[a] / weights[r] * weights[b] / weights[r] * cosines[(a, b)])
            .sum();
        (squares.max(f64::EPSILON).recip(), group)
    };
    let groups = (0..weights.len()).filter(|&r| weights[r] > 0.0).map(judge);
    groups.max_by(|a, b| a.0.total_cmp(&b.0)).unwrap_or_default()
}
