//! A first estimate of the rotation, from fourth-order cumulants.

use rand::RngExt;
use rand_distr::StandardNormal;
use rankwise_core::{Observer, Result, StopRule, stream};
use rankwise_linalg::{Mat, MatRef, Svd, gram, product, svd};

use super::contrast::{Contrast, near_gaussian};
use super::search::{Descent, Point};
use super::white::{White, inverse_root};

/// The rows of a sample for each source, and the fewest in all.
const SAMPLE: (usize, usize) = (300, 4000);

/// The most steps on the cumulants, and then on the contrast. Where the model does not hold, they never settle.
const STEPS: [usize; 2] = [15, 40];

/// A step that turns no source by more than this many radians has found its basin.
const SETTLED: f64 = 0.1;

/// A rotation near an optimum of the contrast. It comes from a sample of long data, if that shows the sources.
pub(super) fn estimate(
    white: &White,
    contrast: Contrast,
    seed: u64,
    observer: &dyn Observer,
) -> Result<Mat<f64>> {
    let (k, mut random) = (white.k, stream(seed, 0));
    let noise = Mat::from_fn(k, k, |_, _| random.sample(StandardNormal));
    let mut rotation = nearest_rotation(noise.as_ref())?;
    let count = (SAMPLE.0 * k).max(SAMPLE.1);
    if white.rows >= 3 * count
        && let Some(sample) = white.sample(count, &mut random)?
    {
        rotation = settle(&sample, rotation, contrast, observer)?;
        // The sample's optimum is itself about 1/√count from that of all rows.
        let rule = StopRule { max_iterations: 100, tolerance: (count as f64).sqrt().recip() };
        let descent = Descent::new(&sample, rotation, contrast);
        let (Point { rotation: found, statistics }, _) = descent.run("sampling", rule, observer)?;
        if near_gaussian(&statistics.non_gaussianity()).len() < 2 {
            return Ok(found);
        }
        rotation = found;
    }
    settle(white, rotation, contrast, observer)
}

/// FastICA's steps, for all sources at once: each row w becomes E[g(w·z) z] − E[g′(w·z)] w, and the rows are made
/// orthogonal again.
///
/// For the cube that is K(w, w, w, ·), the power method on the cumulant tensor K, which has no false optima but
/// needs many rows. Steps on the contrast follow; they are long, and leave shallow optima that would hold a descent.
fn settle(
    white: &White,
    mut rotation: Mat<f64>,
    contrast: Contrast,
    observer: &dyn Observer,
) -> Result<Mat<f64>> {
    for (stage, contrast, limit) in
        [("decomposing the cumulants", Contrast::Cube, STEPS[0]), ("settling", contrast, STEPS[1])]
    {
        for step in 0..limit {
            observer.step(stage, step, limit)?;
            let statistics = white.statistics(rotation.as_ref(), contrast);
            let mut update = statistics.products;
            statistics.slopes.iter().enumerate().for_each(|(i, slope)| update[(i, i)] -= slope);
            let next = nearest_rotation(product(update.as_ref(), rotation.as_ref()).as_ref())?;
            let cosine = |i| (0..white.k).map(|j| next[(i, j)] * rotation[(i, j)]).sum::<f64>();
            let settled = (0..white.k).all(|i| cosine(i).abs() > SETTLED.cos());
            rotation = next;
            if settled {
                break;
            }
        }
    }
    Ok(rotation)
}

/// The orthogonal matrix nearest to this one: M (MᵀM)^-½, or by the slower SVD if that would lose digits.
pub(super) fn nearest_rotation(matrix: MatRef<'_, f64>) -> Result<Mat<f64>> {
    if let Some(root) = inverse_root(gram(matrix).as_ref(), 1e-6)? {
        return Ok(product(matrix, root.as_ref()));
    }
    let Svd { u, v, .. } = svd(matrix)?;
    Ok(product(u.as_ref(), v.transpose()))
}
