//! The lags of a model, and their choice.

use std::ops::Range;

use rankwise_core::{Error, Result, check_memory};
use rankwise_linalg::{Mat, MatRef, Qr, numerical_rank, unit_scale};

/// The highest order and delay that are tried.
const MOST_ORDER: usize = 10;
const MOST_DELAY: usize = 30;
/// The rows of regressors held at once.
const CHUNK: usize = 4096;

/// The lags of y(t) + a₁y(t−1) + … + a_na y(t−na) = b₁u(t−nk) + … + b_nb u(t−nk−nb+1).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Orders {
    /// The number of past outputs; 0 for a finite impulse response.
    pub na: usize,
    /// The number of inputs, at least 1.
    pub nb: usize,
    /// The delay, in samples.
    pub nk: usize,
}

/// What a parameter must gain to be kept.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Criterion {
    /// Akaike's, which leans to larger models.
    Aic,
    /// The Bayesian one, which finds the true orders given enough samples.
    #[default]
    Bic,
}

impl Orders {
    /// The longest lag.
    pub(super) fn reach(self) -> usize {
        self.na.max(self.nk.saturating_add(self.nb.saturating_sub(1)))
    }

    pub(super) fn terms(self, inputs: usize, outputs: usize) -> usize {
        self.na.saturating_mul(outputs).saturating_add(self.nb.saturating_mul(inputs))
    }

    /// Regressor `j` at time `t`: negated past outputs, then inputs, by lag. Signals start from rest.
    pub(super) fn regressor(
        self,
        u: MatRef<'_, f64>,
        y: MatRef<'_, f64>,
        t: usize,
        j: usize,
    ) -> f64 {
        let (m, p) = (u.ncols(), y.ncols());
        match j.checked_sub(self.na * p) {
            None => t.checked_sub(1 + j / p).map_or(0.0, |t| -y[(t, j % p)]),
            Some(j) => t.checked_sub(self.nk + j / m).map_or(0.0, |t| u[(t, j % m)]),
        }
    }

    /// The best orders for centred signals. All are compared on the same rows, which are factorised once.
    pub(super) fn choose(u: MatRef<'_, f64>, y: MatRef<'_, f64>, criterion: Criterion) -> Self {
        let (u, y) = (at_unit_scale(u), at_unit_scale(y));
        let (samples, m, p) = (u.nrows(), u.ncols(), y.ncols());
        let most = (samples / (5 * (m + p))).clamp(1, MOST_ORDER);
        let delays = (samples / 10).min(MOST_DELAY);
        let all = Self { na: most, nb: most + delays, nk: 0 };
        let (rows, terms) = (all.reach().min(samples)..samples, all.terms(m, p));
        let count = rows.len() as f64;
        let r = triangle(rows, terms + p, |t, j| match j.checked_sub(terms) {
            None => all.regressor(u.as_ref(), y.as_ref(), t, j),
            Some(output) => y[(t, output)],
        });
        let penalty = if criterion == Criterion::Aic { 2.0 } else { count.ln() };
        let mut best = (f64::INFINITY, Self { na: 1, nb: 1, nk: 1 });
        for (nk, na) in (0..=delays).flat_map(|nk| (0..=most).map(move |na| (nk, na))) {
            let inputs = most * p + nk * m..most * p + (nk + most) * m;
            let columns = Vec::from_iter((0..na * p).chain(inputs).chain(terms..terms + p));
            let nested = triangle(0..r.nrows(), columns.len(), |i, j| r[(i, columns[j])]);
            for nb in 1..=most {
                let orders = Self { na, nb, nk };
                let used = orders.terms(m, p);
                let errors =
                    triangle(used..nested.nrows(), p, |i, j| nested[(i, columns.len() - p + j)]);
                if errors.nrows() == p {
                    // Errors at the level of rounding are all equally good.
                    let least = 1e-12 * count.sqrt();
                    let spread: f64 = (0..p).map(|i| errors[(i, i)].abs().max(least).ln()).sum();
                    let score = 2.0 * count * spread + penalty * (used * p) as f64;
                    if score < best.0 {
                        best = (score, orders);
                    }
                }
            }
        }
        best.1
    }
}

/// The order, up to `most`, to which inputs are persistently exciting: the largest k for which k
/// successive samples of them are linearly independent. A sinusoid has order 2.
pub fn excitation_order(inputs: MatRef<'_, f64>, most: usize) -> Result<usize> {
    check_finite(inputs, "input")?;
    let (u, m) = (at_unit_scale(inputs), inputs.ncols());
    let most = most.min((u.nrows() + 1) / (m + 1));
    if most * m == 0 {
        return Ok(0);
    }
    check_memory("the lagged inputs", most * m + CHUNK, most * m)?;
    let r = triangle(most - 1..u.nrows(), most * m, |t, j| u[(t - j / m, j % m)]);
    let (mut low, mut high) = (0, most);
    while low < high {
        let order = (low + high).div_ceil(2);
        let independent = numerical_rank(r.subcols(0, order * m))? == order * m;
        (low, high) = if independent { (order, high) } else { (low, order - 1) };
    }
    Ok(low)
}

/// Refuses the first sample that is not finite. `role` is "input" or "output".
pub(super) fn check_finite(signals: MatRef<'_, f64>, role: &str) -> Result<()> {
    for (t, row) in signals.row_iter().enumerate() {
        if let Some(j) = row.iter().position(|value| !value.is_finite()) {
            return Err(Error::Data(format!(
                "sample {} of {role} {} is missing or infinite; fill it in, or use a stretch without gaps",
                t + 1,
                j + 1
            )));
        }
    }
    Ok(())
}

fn at_unit_scale(signals: MatRef<'_, f64>) -> Mat<f64> {
    let scales = Vec::from_iter(signals.col_iter().map(|signal| unit_scale(signal.norm_max())));
    Mat::from_fn(signals.nrows(), signals.ncols(), |t, j| signals[(t, j)] * scales[j])
}

/// The factor R of the matrix with these entries.
fn triangle(rows: Range<usize>, width: usize, entry: impl Fn(usize, usize) -> f64) -> Mat<f64> {
    rows.clone().step_by(CHUNK).fold(Mat::zeros(0, width), |r, start| {
        let height = r.nrows() + CHUNK.min(rows.end - start);
        let stacked = Mat::from_fn(height, width, |i, j| match i.checked_sub(r.nrows()) {
            None => r[(i, j)],
            Some(i) => entry(start + i, j),
        });
        Qr::new(stacked.as_ref()).r().to_owned()
    })
}
