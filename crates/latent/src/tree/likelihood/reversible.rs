//! A reversible process of substitution, through the eigenvectors of its rate matrix.

use rankwise_core::Result;
use rankwise_linalg::{Mat, MatRef, product, symmetric_eigen};

/// Eigenvalues closer than this are taken as equal.
const TIE: f64 = 1e-6;

/// The rate from state i to j is `exchange[(i, j)] · frequencies[j]`, and the mean rate is 1.
#[derive(Clone)]
pub struct Reversible {
    pub frequencies: Vec<f64>,
    pub exchange: Mat<f64>,
    /// The speed of each equally likely class of sites.
    pub rates: Vec<f64>,
    /// That of the gamma distribution from which the speeds come, if they differ.
    pub shape: Option<f64>,
    /// The rate matrix is `columns · diag(values) · rowsᵀ`. The first value is 0.
    pub values: Vec<f64>,
    pub columns: Mat<f64>,
    pub rows: Mat<f64>,
}

impl Reversible {
    /// All pairs of states exchange alike.
    pub fn equal_input(frequencies: &[f64]) -> Result<Self> {
        let k = frequencies.len();
        Ok(Self::new(frequencies, Mat::from_fn(k, k, |i, j| f64::from(i != j)))?.0)
    }

    /// The process with one class of sites, and the mean rate by which `exchange` was divided.
    pub fn new(frequencies: &[f64], exchange: Mat<f64>) -> Result<(Self, f64)> {
        let k = frequencies.len();
        let leaving = |i: usize| (0..k).map(|j| exchange[(i, j)] * frequencies[j]).sum::<f64>();
        let mean: f64 = (0..k).map(|i| frequencies[i] * leaving(i)).sum();
        let roots = Vec::from_iter(frequencies.iter().map(|share| share.sqrt()));
        let entry =
            |i, j| if i == j { -leaving(i) } else { exchange[(i, j)] * (roots[i] * roots[j]) };
        let eigen = symmetric_eigen(Mat::from_fn(k, k, |i, j| entry(i, j) / mean).as_ref())?;
        let process = Self {
            frequencies: frequencies.to_vec(),
            exchange: exchange * mean.recip(),
            rates: vec![1.0],
            shape: None,
            columns: Mat::from_fn(k, k, |i, mode| eigen.vectors[(i, mode)] / roots[i]),
            rows: Mat::from_fn(k, k, |j, mode| eigen.vectors[(j, mode)] * roots[j]),
            values: eigen.values,
        };
        Ok((process, mean))
    }

    /// The rows of each class's transition matrix over a branch of this length.
    pub fn transitions(&self, length: f64) -> Vec<f64> {
        let k = self.values.len();
        let mut matrices = vec![0.0; self.rates.len() * k * k];
        for (matrix, rate) in matrices.chunks_mut(k * k).zip(&self.rates) {
            (0..k).for_each(|state| matrix[state * k + state] = 1.0);
            for mode in 1..k {
                let decay = (self.values[mode] * rate * length).exp_m1();
                for (row, from) in matrix.chunks_exact_mut(k).zip(self.columns.col_as_slice(mode)) {
                    let onward = row.iter_mut().zip(self.rows.col_as_slice(mode));
                    onward.for_each(|(entry, to)| *entry += from * decay * to);
                }
            }
        }
        matrices
    }

    /// The derivative by each entry of the rate matrix, from those by the [`transitions`](Self::transitions) of
    /// branches of these lengths. Its diagonal is the expected time in each state, and another entry times its
    /// rate is the expected number of such substitutions.
    pub fn rate_gradient<'a>(&self, branches: impl Iterator<Item = (f64, &'a [f64])>) -> Mat<f64> {
        let (k, values) = (self.values.len(), &self.values);
        let (mut sum, mut decays, mut half) = (Mat::zeros(k, k), vec![0.0; k], vec![0.0; k]);
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        for (length, gradients) in branches {
            for (gradient, rate) in gradients.chunks(k * k).zip(&self.rates) {
                let time = rate * length;
                decays.iter_mut().zip(values).for_each(|(it, value)| *it = (value * time).exp_m1());
                for n in 0..k {
                    let entries = half.iter_mut().zip(gradient.chunks_exact(k));
                    entries.for_each(|(entry, row)| *entry = dot(row, self.rows.col_as_slice(n)));
                    for (m, sum) in sum.col_as_slice_mut(n).iter_mut().enumerate() {
                        let integral = match values[m] - values[n] {
                            gap if gap.abs() < TIE => time * (1.0 + decays[m]),
                            gap => (decays[m] - decays[n]) / gap,
                        };
                        *sum += integral * dot(self.columns.col_as_slice(m), &half);
                    }
                }
            }
        }
        let columns: MatRef<'_, f64> = self.columns.transpose();
        product(product(self.rows.as_ref(), sum.as_ref()).as_ref(), columns)
    }
}
