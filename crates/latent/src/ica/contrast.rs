//! Measures of how far a signal is from Gaussian.

use rankwise_linalg::simd::Lanes;

/// The function G whose mean over a source is driven away from its mean over a Gaussian.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Contrast {
    /// ln cosh y, which suits most sources.
    #[default]
    LogCosh,
    /// −exp(−y²/2), which heeds outliers least.
    Exp,
    /// y⁴/4, whose derivative is the cube: the fourth cumulant. It suits sources with light tails.
    Cube,
}

impl Contrast {
    /// The standard deviation of g′(y) − y g(y) over a Gaussian whose variance has been fitted, where g = G′.
    pub(super) fn noise(self) -> f64 {
        match self {
            Self::LogCosh => 0.353_467,
            Self::Exp => 0.572_145,
            Self::Cube => 24f64.sqrt(),
        }
    }

    /// g′(0).
    pub(super) fn slope_at_zero(self) -> f32 {
        if self == Self::Cube { 0.0 } else { 1.0 }
    }

    /// g(y) and g′(y). Every g is 0 at 0.
    #[inline(always)]
    pub(super) fn derivatives<S: Lanes>(self, simd: S, y: S::f32s) -> [S::f32s; 2] {
        let (one, square) = (simd.splat_f32s(1.0), simd.mul_f32s(y, y));
        match self {
            Self::LogCosh => {
                let g = tanh(simd, y);
                [g, simd.sub_f32s(one, simd.mul_f32s(g, g))]
            }
            Self::Exp => {
                // With t = tanh(x/2), exp(−x) = (1 − t)/(1 + t). A fourth power leaves no error in the tails.
                let t = tanh(simd, simd.mul_f32s(square, simd.splat_f32s(1.0 / 16.0)));
                let root = simd.div_f32s(simd.sub_f32s(one, t), simd.add_f32s(one, t));
                let bell = simd.mul_f32s(simd.mul_f32s(root, root), simd.mul_f32s(root, root));
                [simd.mul_f32s(y, bell), simd.mul_f32s(simd.sub_f32s(one, square), bell)]
            }
            Self::Cube => [simd.mul_f32s(square, y), simd.mul_f32s(square, simd.splat_f32s(3.0))],
        }
    }
}

/// The sources whose `scores`, in standard errors, are no more than a search among so many Gaussians would find.
pub(super) fn near_gaussian(scores: &[f64]) -> Vec<usize> {
    let mut sources = Vec::from_iter(0..scores.len());
    sources.sort_by(|&a, &b| scores[a].total_cmp(&scores[b]));
    // The best direction among m Gaussians scores about 1.6√m, like the maximum of a random quartic form.
    let by_chance = |&m: &usize| scores[sources[m - 1]] < 2.0 + 1.6 * (m as f64).sqrt();
    sources.truncate((1..=sources.len()).rfind(by_chance).unwrap_or(0));
    sources.sort_unstable();
    sources
}

/// A convergent of Lambert's continued fraction, within 1e-6.
#[inline(always)]
fn tanh<S: Lanes>(simd: S, x: S::f32s) -> S::f32s {
    const ABOVE: [f32; 6] = [1.0, 2145.0, 675675.0, 64324260.0, 1964187225.0, 13749310575.0];
    const BELOW: [f32; 6] = [66.0, 45045.0, 7567560.0, 413513100.0, 6547290750.0, 13749310575.0];
    let x = simd.min_f32s(simd.max_f32s(x, simd.splat_f32s(-7.5)), simd.splat_f32s(7.5));
    let square = simd.mul_f32s(x, x);
    let (mut above, mut below) = (simd.splat_f32s(ABOVE[0]), simd.splat_f32s(BELOW[0]));
    for power in 1..6 {
        above = simd.mul_add_e_f32s(above, square, simd.splat_f32s(ABOVE[power]));
        below = simd.mul_add_e_f32s(below, square, simd.splat_f32s(BELOW[power]));
    }
    simd.div_f32s(simd.mul_f32s(above, x), below)
}
