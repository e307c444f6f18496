//! The moment estimate from the histograms of three consecutive windows.
//!
//! At a width of 1 they are independent given the middle state, and make a three-view mixture exactly. Wider
//! windows nearly do if the chain seldom moves within one, and then show states that single symbols hardly tell
//! apart.

use rankwise_core::{Csr, Error, Result};
use rankwise_linalg::{Mat, Matrix, Operator, TruncatedSvd, singular_values};

use super::Symbols;
use super::triples::Triples;
use crate::hmm::HmmModel;
use crate::hmm::emissions::{Emissions, row_probabilities, symbol_probabilities};
use crate::hmm::model::row_major;
use crate::multiview::{Cross, MultiView, Samples};

/// Added to each symbol's count before its noise is evened out, lest rare ones be blown up.
const PSEUDOCOUNT: f64 = 50.0;

/// Up to this many symbols, the cross moment is formed.
const DENSE_SYMBOLS: usize = 64;

/// Otherwise so many products find its singular values well enough to count them.
const PRODUCTS: usize = 12;

pub struct Windows {
    pub width: usize,
    views: [Csr; 3],
    /// How often each row occurred.
    weights: Vec<f64>,
    /// What each symbol's count was divided by, to give its noise a variance of at most 1.
    spreads: Vec<f64>,
    /// The variance that is left.
    noise: Vec<f64>,
}

impl Windows {
    /// Cuts each sequence into windows.
    pub fn new(data: &Symbols<'_>, width: usize) -> Result<Self> {
        let (spreads, noise) = spreads(data, width);
        let (mut offsets, mut columns, mut values) = (vec![0], Vec::new(), Vec::new());
        let (mut counts, mut firsts) = (vec![0u32; spreads.len()], Vec::new());
        for sequence in data.sequences().filter(|sequence| sequence.len() >= 3 * width) {
            firsts.extend((offsets.len() - 1..).take(sequence.len() / width - 2));
            for window in sequence.chunks_exact(width) {
                let first = columns.len();
                if counts.len() <= 4 * width {
                    window.iter().for_each(|&symbol| counts[symbol as usize] += 1);
                    columns.extend(
                        (0..)
                            .zip(&counts)
                            .filter(|(_, count)| **count > 0)
                            .map(|(symbol, _)| symbol),
                    );
                } else {
                    for &symbol in window {
                        columns.extend((counts[symbol as usize] == 0).then_some(symbol));
                        counts[symbol as usize] += 1;
                    }
                    columns[first..].sort_unstable();
                }
                let present = columns[first..].iter().map(|&symbol| symbol as usize);
                values.extend(
                    present.map(|at| f64::from(std::mem::take(&mut counts[at])) / spreads[at]),
                );
                offsets.push(columns.len());
            }
        }
        let all = Csr::new(spreads.len(), offsets, columns, values)?;
        let views =
            [0, 1, 2].map(|shift| all.view().select_rows(firsts.iter().map(|first| first + shift)));
        Ok(Self { width, views, weights: vec![1.0; firsts.len()], spreads, noise })
    }

    /// Windows of width 1, with equal triples merged.
    pub fn of_triples(data: &Symbols<'_>, triples: &Triples) -> Result<Self> {
        let (spreads, noise) = spreads(data, 1);
        let (symbols, weights): (Vec<_>, Vec<_>) = triples.entries().unzip();
        let view = |view: usize| {
            let rows =
                symbols.iter().map(|triple| [(triple[view] as u32, spreads[triple[view]].recip())]);
            Csr::from_rows(spreads.len(), rows)
        };
        Ok(Self { width: 1, views: [view(0)?, view(1)?, view(2)?], weights, spreads, noise })
    }

    /// The number of triples of windows.
    pub fn count(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// How many of the first `k` singular values of neighbouring windows' cross moment stand clear of sampling
    /// noise. An HMM has as many as it has states, if its matrices are of full rank.
    pub fn rank(&self, k: usize, seed: u64) -> Result<usize> {
        let size = self.spreads.len();
        if self.weights.is_empty() {
            return Ok(1);
        }
        let samples = Samples::new(self.views.each_ref().map(Matrix::from), Some(&self.weights))?;
        let cross = Cross(&samples, [0, 1]);
        let values = if size <= DENSE_SYMBOLS {
            singular_values(cross.apply(Mat::identity(size, size).as_ref()).as_ref())?
        } else {
            TruncatedSvd::new(k.min(size))
                .seed(seed)
                .tolerance(0.05)
                .max_iterations(PRODUCTS)
                .solve(&cross)?
                .model
                .s
        };
        // The edge of a random matrix's spectrum, and a margin for the scatter of its largest value.
        let (total, most) =
            (self.noise.iter().sum::<f64>(), self.noise.iter().copied().fold(0.0, f64::max));
        let edge = (2.0 * (total * most).sqrt() + most) / self.count().sqrt();
        Ok(1 + values.iter().take(k).skip(1).filter(|&&value| value > edge).count())
    }

    /// The estimate, unless the moments hold fewer than `k` states.
    pub fn estimate(&self, k: usize, frequencies: &[f64], seed: u64) -> Result<Option<HmmModel>> {
        let views = self.views.each_ref().map(Matrix::from);
        let mixture = match MultiView::new(k).seed(seed).weights(&self.weights).fit(views) {
            Ok(fit) => fit.model,
            Err(Error::Parameter { .. } | Error::Data(_) | Error::Numerical(_)) => return Ok(None),
            Err(error) => return Err(error),
        };
        let [_, present, next] = mixture.means();
        // Noise takes some probabilities to 0, from where EM is slow to bring them back.
        let doubt = (k as f64 / self.count()).sqrt().min(0.5);
        let counts = (0..k * self.spreads.len())
            .map(|at| present[(at % k, at / k)].max(0.0) * self.spreads[at / k]);
        let mut table = symbol_probabilities(counts.collect(), k);
        table.iter_mut().enumerate().for_each(|(at, p)| *p += doubt * frequencies[at / k]);

        let across = row_major(mixture.shares(1, next.into())?.as_ref());
        let across = row_probabilities(
            across.into_iter().map(|p| p.max(0.0) + doubt / k as f64).collect(),
            k,
        );
        let stay = |at: usize| f64::from(u8::from(at / k == at % k));
        let transitions =
            (0..k * k).map(|at| stay(at) + (across[at] - stay(at)) / self.width as f64);
        let emissions = Emissions::Discrete(symbol_probabilities(table, k));
        Ok(Some(HmmModel::from_counts(
            mixture.weights().to_vec(),
            transitions.collect(),
            emissions,
        )))
    }
}

/// For each symbol, what its count in a window is divided by, and the variance that it then has.
fn spreads(data: &Symbols<'_>, width: usize) -> (Vec<f64>, Vec<f64>) {
    let added = PSEUDOCOUNT / data.symbols.len() as f64;
    data.frequencies
        .iter()
        .map(|share| ((width as f64 * (share + added)).sqrt(), share / (share + added)))
        .unzip()
}
