//! Row and column biases as random effects, whose variances say how much to shrink them.

use super::entries::Entries;

/// The biases that fit the entries with no component.
pub(super) struct Biases {
    pub mean: f64,
    pub values: [Vec<f64>; 2],
    pub prior: BiasPrior,
}

/// What the spread of the biases says about their penalties.
#[derive(Clone, Copy)]
pub(super) struct BiasPrior {
    /// For each side, the variance of the noise over that of the biases.
    ratios: [f64; 2],
    /// For each side, the bias penalty above which a component would do the biases' work more
    /// cheaply, per unit of the components' penalty.
    slopes: [f64; 2],
}

impl BiasPrior {
    /// The penalties on row and column biases. They vanish with the components' `penalty`, and so
    /// do not stand in the way of an exact fit.
    pub fn penalties(self, penalty: f64) -> [f64; 2] {
        [0, 1].map(|side| self.ratios[side].min(self.slopes[side] * penalty))
    }
}

impl Biases {
    /// Alternates between the biases and MacKay's estimates of the variances.
    pub fn estimate(entries: &Entries<'_>) -> Self {
        let sides = [0, 1].map(|side| entries.side(side));
        let count = sides[0].observed as f64;
        let mean = sides[0].sum(|x| x) / count;
        let mut values = sides.map(|lines| vec![0.0; lines.count()]);
        let (mut ratios, mut noise) = ([1.0_f64; 2], 0.0);
        for _ in 0..30 {
            let (mut freedom, mut squared_error) = ([0.0; 2], 0.0);
            for side in 0..2 {
                squared_error = 0.0;
                sides[side].for_each(|line, others, entries| {
                    let (mut sum, mut squares) = (0.0, 0.0);
                    for (&other, entry) in others.iter().zip(entries) {
                        let residual =
                            entry * sides[side].unit - mean - values[1 - side][other as usize];
                        (sum, squares) = (sum + residual, squares + residual * residual);
                    }
                    let seen = entries.len() as f64;
                    let bias = sum / (seen + ratios[side]);
                    values[side][line] = bias;
                    freedom[side] += seen / (seen + ratios[side]);
                    squared_error += (squares - bias * (2.0 * sum - seen * bias)).max(0.0);
                });
            }
            noise = (squared_error / (count - freedom[0] - freedom[1]).max(1.0)).max(1e-60);
            let before = ratios;
            for side in 0..2 {
                let variance = values[side].iter().map(|b| b * b).sum::<f64>() / freedom[side];
                // Biases too small to detect now may show once components have removed the rest.
                let most = 4.0 * (count / values[side].len() as f64).max(1.0);
                ratios[side] = (noise / variance).clamp(1e-12, most);
            }
            if (0..2).all(|side| (ratios[side] / before[side] - 1.0).abs() < 0.05) {
                break;
            }
        }
        let slopes = [0, 1].map(|side| {
            let shape = values[1 - side].len() as f64 / values[side].len() as f64;
            0.5 * (shape * ratios[side] / noise).sqrt()
        });
        Self { mean, values, prior: BiasPrior { ratios, slopes } }
    }
}
