//! Two Gaussians on a line, from six moments (Pearson, 1894).

use rankwise_linalg::{Mat, general_eigen};

/// Two components of values with mean 0 and variance 1.
#[derive(Clone, Copy, Debug)]
pub struct Pair {
    pub weights: [f64; 2],
    pub means: [f64; 2],
    pub variances: [f64; 2],
}

/// Of the mixtures that have the values' first five moments, the one whose sixth is nearest. The values must have
/// mean 0 and variance 1 under `shares` that sum to 1.
pub fn pearson(values: &[f64], shares: &[f64]) -> Option<Pair> {
    let mut moments = [0.0; 4];
    for (value, share) in values.iter().zip(shares) {
        let mut power = share * value * value;
        for moment in &mut moments {
            power *= value;
            *moment += power;
        }
    }
    let observed = cumulants(moments);
    let [k3, k4, k5, _] = observed;
    // Noise can part a double root into a complex pair, so the real part of every root is tried.
    let roots = general_eigen(companion([k3, k4, k5]).as_ref()).ok()?.values;
    let pairs = roots.into_iter().map(|[product, _]| with_product(product, [k3, k4, k5]));
    let misfit = |pair: &Pair| {
        // In a Gaussian sample, the variance of the cumulant of order j is in proportion to j!.
        let terms = pair.cumulants().into_iter().zip(observed).zip([6.0, 24.0, 120.0, 720.0]);
        terms.map(|((ours, theirs), variance)| (ours - theirs).powi(2) / variance).sum::<f64>()
    };
    let pairs = pairs.chain([concentric(observed)]).filter(Pair::is_valid);
    pairs.min_by(|a, b| misfit(a).total_cmp(&misfit(b)))
}

/// The cumulants of orders 3 to 6, from the moments of those orders.
fn cumulants([m3, m4, m5, m6]: [f64; 4]) -> [f64; 4] {
    [m3, m4 - 3.0, m5 - 10.0 * m3, m6 - 15.0 * m4 - 10.0 * m3 * m3 + 30.0]
}

/// The matrix whose eigenvalues are the roots of Pearson's polynomial of degree nine in the product of the means.
fn companion([k3, k4, k5]: [f64; 3]) -> Mat<f64> {
    let below_leading = [
        0.0,
        28.0 * k4,
        12.0 * k3.powi(2),
        24.0 * k3 * k5 + 30.0 * k4.powi(2),
        148.0 * k3.powi(2) * k4 - 6.0 * k5.powi(2),
        96.0 * k3.powi(4) + 9.0 * k4.powi(3) - 36.0 * k3 * k4 * k5,
        -21.0 * (k3 * k4).powi(2) - 24.0 * k3.powi(3) * k5,
        -32.0 * k3.powi(4) * k4,
        -8.0 * k3.powi(6),
    ];
    Mat::from_fn(9, 9, |i, j| if i == 0 { -below_leading[j] / 8.0 } else { f64::from(i == j + 1) })
}

/// The mixture whose means have the product `p`.
fn with_product(p: f64, [k3, k4, k5]: [f64; 3]) -> Pair {
    let sum = (-8.0 * k3 * p.powi(3) + 3.0 * k5 * p * p + 6.0 * k3 * k4 * p + 2.0 * k3.powi(3))
        / (p * (2.0 * p.powi(3) + 3.0 * k4 * p + 4.0 * k3 * k3));
    let means = roots(sum, p);
    let variances = means.map(|mean| 1.0 + mean * (2.0 * sum - k3 / p) / 3.0 - mean * mean);
    Pair { weights: balance(means), means, variances }
}

/// Components with one mean make that product 0, and are told apart by the even cumulants alone.
fn concentric([_, k4, _, k6]: [f64; 4]) -> Pair {
    let gaps = roots(k6 / (5.0 * k4), -k4 / 3.0);
    Pair { weights: balance(gaps), means: [0.0; 2], variances: gaps.map(|gap| 1.0 + gap) }
}

/// The two numbers with this sum and product.
fn roots(sum: f64, product: f64) -> [f64; 2] {
    [-1.0, 1.0].map(|sign| (sum + sign * (sum * sum - 4.0 * product).sqrt()) / 2.0)
}

/// The weights under which two numbers have mean 0.
fn balance([low, high]: [f64; 2]) -> [f64; 2] {
    [high / (high - low), low / (low - high)]
}

impl Pair {
    fn is_valid(&self) -> bool {
        self.weights.iter().chain(&self.variances).all(|&value| value > 0.0 && value.is_finite())
    }

    fn cumulants(&self) -> [f64; 4] {
        let mut moments = [0.0; 4];
        for c in 0..2 {
            let (mean, variance) = (self.means[c], self.variances[c]);
            let (mut before, mut last) = (mean, mean * mean + variance);
            for (order, moment) in (3..).zip(&mut moments) {
                (before, last) = (last, mean * last + f64::from(order - 1) * variance * before);
                *moment += self.weights[c] * last;
            }
        }
        cumulants(moments)
    }
}
