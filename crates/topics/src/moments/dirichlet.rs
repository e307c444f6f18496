//! Topics from the first three moments (Anandkumar, Ge, Hsu, Kakade and Telgarsky, 2014).

use rankwise_core::{Error, Fit, Observer, Result};
use rankwise_linalg::{Mat, MatRef, Whitening, product, scale_columns};
use rankwise_tensor::moments::whiten;
use rankwise_tensor::{Dense, PowerMethod, SymmetricModel};

use super::space::Spectrum;
use super::triples::third_moment;
use crate::estimate::{Estimate, LEAST_ALPHA0, normalise};
use crate::{Alpha0, Corpus};

/// For the power method; far below the sampling error of any corpus.
const TOLERANCE: f64 = 1e-4;

/// The search for α₀ tries the powers of this up to [`POWERS`] either way, then halves its step [`HALVINGS`] times.
const RATIO: f64 = 4.0;
const POWERS: i32 = 3;
const HALVINGS: i32 = 4;

/// What the third moment says of the topics.
pub(crate) struct TensorStart {
    /// P(topic | word), a row per word.
    pub topic_given_word: Mat<f64>,
    /// The sum of the prior; not zero, even for one topic a document.
    pub alpha0: f64,
}

/// The moments of one, two and three distinct tokens of a document, in coordinates where the second is the identity.
struct TokenMoments {
    mean: Mat<f64>,
    third: Dense<'static>,
}

/// The topics for one α₀, in the coordinates of the [`TokenMoments`].
struct Trial {
    alpha0: f64,
    fit: Fit<SymmetricModel>,
    /// The sum of squares of the third moment that they leave unexplained.
    misfit: f64,
}

impl TensorStart {
    /// Finds `k` topics in a corpus that has documents of three or more tokens.
    pub fn new(
        corpus: &Corpus<'_>,
        k: usize,
        alpha0: Alpha0,
        seed: u64,
        observer: &dyn Observer,
    ) -> Result<Fit<Self>> {
        let Spectrum { operator, core, pairs, mut warnings, .. } =
            Spectrum::new(corpus, k, &[], seed, observer)?;
        if pairs.values.len() < k {
            let limit = format!(
                "at most {}, the number of positive eigenvalues of the words' co-occurrence, except with the \
                 anchor method",
                pairs.values.len()
            );
            return Err(Error::parameter("k", k, limit));
        }
        // The operator is the second moment with each word divided by the root of its probability.
        let (probabilities, mass) = (operator.probabilities(), operator.mass());
        let scaled = Whitening::new(pairs)?.forward;
        let placed = operator.extend(scaled.as_ref()) * mass.sqrt();
        drop(operator);
        let roots = Mat::from_fn(core.len(), 1, |place, _| probabilities[core[place]].sqrt());
        let whitening = Mat::from_fn(core.len(), k, |place, axis| match roots[(place, 0)] {
            0.0 => 0.0,
            root => scaled[(place, axis)] / root,
        });
        // The mean has length 1 but for sampling error, and a longer one would make a variance negative.
        let mean = product(scaled.transpose(), roots.as_ref());
        let moments = TokenMoments {
            mean: &mean / mean.norm_l2().max(1.0),
            third: third_moment(corpus, &core, whitening.as_ref(), observer)?,
        };
        let Trial { alpha0, fit, .. } = match alpha0 {
            Alpha0::Given(alpha0) => moments.decompose(alpha0, seed)?,
            Alpha0::Auto => match moments.search(seed, observer)? {
                Some(best) => best,
                None => {
                    warnings.push("the moments do not determine alpha0, so 1 was used".into());
                    moments.decompose(1.0, seed)?
                }
            },
        };
        let Fit { model: SymmetricModel { weights, vectors }, mut report } = fit;
        report.warnings.splice(0..0, warnings);
        let lifts = product(placed.as_ref(), vectors.as_ref());
        let topic_given_word = posterior(lifts, &weights, &probabilities);
        Ok(Fit { model: Self { topic_given_word, alpha0: alpha0.max(LEAST_ALPHA0) }, report })
    }

    /// The topics by Bayes' rule, with the Dirichlet prior of their sizes.
    pub fn estimate(&self, word_totals: &[f64]) -> Estimate {
        let mut estimate = Estimate::by_bayes(self.topic_given_word.as_ref(), word_totals);
        let (mut sizes, alpha0) = (estimate.tokens.clone(), self.alpha0);
        normalise(&mut sizes);
        estimate.cooccurrence = Mat::from_fn(sizes.len(), sizes.len(), |a, b| {
            sizes[a] * (alpha0 * sizes[b] + f64::from(a == b))
        });
        estimate.alpha = sizes.iter().map(|size| size * alpha0).collect();
        estimate
    }
}

impl TokenMoments {
    /// Takes out what the prior adds to the second and third moments, which leaves Σ size · topic ⊗ topic and
    /// Σ size · topic ⊗ topic ⊗ topic, and decomposes those.
    fn decompose(&self, alpha0: f64, seed: u64) -> Result<Trial> {
        let (k, mean) = (self.mean.nrows(), self.mean.col_as_slice(0));
        let scale = (alpha0 + 1.0) * (alpha0 + 2.0) / 2.0;
        let mut raw = self.third.values().iter();
        let third = Dense::from_fn(&[k; 3], |index| {
            let [i, j, l] = [index[0], index[1], index[2]];
            let paired = f64::from(i == j) * mean[l]
                + f64::from(i == l) * mean[j]
                + f64::from(j == l) * mean[i];
            scale * raw.next().expect("the same shape") - alpha0 * (alpha0 + 1.0) / 2.0 * paired
                + alpha0 * alpha0 * mean[i] * mean[j] * mean[l]
        })?;
        let second = Mat::from_fn(k, k, |i, j| {
            (alpha0 + 1.0) * f64::from(i == j) - alpha0 * mean[i] * mean[j]
        });
        let whitening = whiten(second.as_ref(), k)?;
        let white = third.multilinear(&[whitening.forward.as_ref(); 3])?;
        let fit = PowerMethod::new(k).seed(seed).tolerance(TOLERANCE).fit(&white);
        let Fit { model, report } = fit.map_err(|error| match error {
            Error::Parameter { .. } => Error::Data(format!(
                "triples of words support fewer than {k} topics; use a smaller k or the anchor method"
            )),
            other => other,
        })?;
        let model = model.unwhiten(&whitening)?;
        let misfit = squared_distance(&third, &model) / (scale * scale);
        Ok(Trial { alpha0, fit: Fit { model, report }, misfit })
    }

    /// The trial with the least misfit. The coordinates do not depend on α₀, so misfits can be compared.
    ///
    /// There is none with under three topics, which fit any α₀, or if the largest α₀ fits best, as it does when
    /// noise outweighs the prior's trace.
    fn search(&self, seed: u64, observer: &dyn Observer) -> Result<Option<Trial>> {
        if self.mean.nrows() < 3 {
            return Ok(None);
        }
        let mut done = 0;
        let mut improve = |best: Trial, alpha0: f64| {
            done += 1;
            observer.step("choosing alpha0", done, 2 * (POWERS + HALVINGS) as usize)?;
            let trial = self.decompose(alpha0, seed)?;
            Ok(if trial.misfit < best.misfit { trial } else { best })
        };
        let mut coarse = (1..=POWERS).flat_map(|power| [RATIO.powi(-power), RATIO.powi(power)]);
        let best = coarse.try_fold(self.decompose(1.0, seed)?, &mut improve)?;
        if best.alpha0 > RATIO.powi(POWERS - 1) {
            return Ok(None);
        }
        let best = (1..=HALVINGS).try_fold(best, |best, halvings| {
            let step = RATIO.powf(0.5f64.powi(halvings));
            [best.alpha0 / step, best.alpha0 * step].into_iter().try_fold(best, &mut improve)
        });
        best.map(Some)
    }
}

fn squared_distance(
    tensor: &Dense<'_>,
    SymmetricModel { weights, vectors }: &SymmetricModel,
) -> f64 {
    let k = vectors.nrows();
    let slices = tensor.values().chunks(k * k).enumerate().map(|(i, slice)| {
        let mut weighted = vectors.clone();
        scale_columns(&mut weighted, weights.iter().zip(vectors.row(i).iter()).map(|(w, x)| w * x));
        let model = product(weighted.as_ref(), vectors.transpose());
        (model - MatRef::from_row_major_slice(slice, k, k)).squared_norm_l2()
    });
    slices.sum()
}

/// P(topic | word) from P(word | topic) / P(word), of which sampling error makes some negative. A word with no
/// positive one is spread evenly.
fn posterior(mut lifts: Mat<f64>, weights: &[f64], probabilities: &[f64]) -> Mat<f64> {
    for (topic, weight) in weights.iter().enumerate() {
        let column = lifts.col_as_slice_mut(topic);
        // The second moment fixes weight × total² as the topic's size, more surely than the third fixes the weight.
        let total: f64 = column.iter().zip(probabilities).map(|(lift, p)| lift.max(0.0) * p).sum();
        column.iter_mut().for_each(|lift| *lift = lift.max(0.0) * weight * total);
    }
    for mut row in lifts.row_iter_mut() {
        let sum = row.as_ref().sum();
        let share = |joint: f64| if sum > 0.0 { joint / sum } else { 1.0 / weights.len() as f64 };
        row.as_mut().iter_mut().for_each(|joint| *joint = share(*joint));
    }
    lifts
}
