//! Fitting the process of substitution on a given tree.

use rankwise_core::Result;
use rankwise_linalg::Mat;
use statrs::function::gamma::gamma_lr;

use super::pruning::{Pass, Pruning};
use super::quartet::LENGTHS;
use super::reversible::Reversible;
use crate::tree::Alignment;
use crate::tree::binary::Binary;

const CLASSES: usize = 4;

/// The range of the gamma distribution's shape.
const SHAPES: [f64; 2] = [0.05, 50.0];

/// If even rates fit better than this shape, they are used, which is four times as quick.
const NEARLY_EVEN: f64 = 10.0;

/// In the logarithm of the shape: the distance to the points that give a parabola, and the longest step.
const PROBE: f64 = 0.3;
const LONGEST_STEP: f64 = 1.5;

/// The steps of EM between two sweeps of the tree.
const STEPS: usize = 3;

/// The general time-reversible model, with gamma-distributed rates in four classes: GTR+F+G4.
#[derive(Clone, Debug, PartialEq)]
pub struct Substitution {
    /// That of the alignment on the tree.
    pub log_likelihood: f64,
    /// Each state's share of the alignment.
    pub frequencies: Vec<f64>,
    /// The rate from state i to j is this symmetric matrix's entry times the frequency of j. The mean rate is 1.
    pub exchangeabilities: Mat<f64>,
    /// The shape α of the distribution of rates among sites; none if they are even.
    pub gamma_shape: Option<f64>,
}

impl Substitution {
    pub(super) fn of(model: Reversible, log_likelihood: f64) -> Self {
        let Reversible { frequencies, exchange, shape, .. } = model;
        Self { log_likelihood, frequencies, exchangeabilities: exchange, gamma_shape: shape }
    }
}

/// A likelier model. The tree's lengths are scaled to suit it.
pub fn improve(
    mut model: Reversible,
    binary: &mut Binary,
    sample: &Alignment,
) -> Result<Reversible> {
    let (tree, taxa) = binary.to_tree(&[]);
    let lengths = tree.nodes()[1..].iter().filter_map(|node| node.length).collect();
    let mut fit =
        Fitting { pruning: Pruning { alignment: sample, tree: &tree, taxa: &taxa }, lengths };
    let is_even = fit.score(&model, None) >= fit.score(&model, Some(NEARLY_EVEN));
    let mut shape = if is_even { None } else { model.shape.or(Some(1.0)) };
    for _ in 0..STEPS {
        shape = shape.map(|shape| fit.better_shape(&model, shape));
        let exchange = fit.better_exchange(&with_shape(model.clone(), shape));
        let stretch;
        (model, stretch) = Reversible::new(&model.frequencies, exchange)?;
        for length in fit.lengths.iter_mut().chain(&mut binary.length) {
            *length = (*length * stretch).clamp(LENGTHS[0], LENGTHS[1]);
        }
    }
    Ok(with_shape(model, shape))
}

struct Fitting<'a> {
    pruning: Pruning<'a>,
    /// Of the branch above each node but the root.
    lengths: Vec<f64>,
}

impl Fitting<'_> {
    fn pass(&self, model: &Reversible, wants_gradient: bool) -> Pass {
        let root = model.frequencies.repeat(model.frequencies.len() * model.rates.len());
        let branches = self.lengths.iter().flat_map(|&length| model.transitions(length));
        self.pruning.run(root.into_iter().chain(branches), wants_gradient)
    }

    fn score(&self, model: &Reversible, shape: Option<f64>) -> f64 {
        self.pass(&with_shape(model.clone(), shape), false).log_likelihood
    }

    /// One step towards the top of a parabola.
    fn better_shape(&self, model: &Reversible, shape: f64) -> f64 {
        let [low, middle, high] =
            [-PROBE, 0.0, PROBE].map(|step| self.score(model, Some(shape * step.exp())));
        let bend = (2.0 * middle - low - high).max(f64::MIN_POSITIVE);
        let step = (PROBE * (high - low) / (2.0 * bend)).clamp(-LONGEST_STEP, LONGEST_STEP);
        (shape * step.exp()).clamp(SHAPES[0], SHAPES[1])
    }

    /// One step of EM (Holmes and Rubin, 2002): expected substitutions over the chances of them. Each pair of
    /// states gets one more at the mean rate, which keeps those that were never seen possible.
    fn better_exchange(&self, model: &Reversible) -> Mat<f64> {
        let (k, shares) = (model.frequencies.len(), &model.frequencies);
        let gradient = self.pass(model, true).gradient;
        let branches = gradient.chunks(model.rates.len() * k * k).skip(1);
        let by_rate = model.rate_gradient(self.lengths.iter().copied().zip(branches));
        let both_ways =
            |one_way: &dyn Fn(usize, usize) -> f64| {
                Mat::from_fn(k, k, |i, j| {
                    if i == j { 0.0 } else { (one_way(i, j) + one_way(j, i)).max(0.0) }
                })
            };
        let events = both_ways(&|i, j| model.exchange[(i, j)] * shares[j] * by_rate[(i, j)]);
        let chances = both_ways(&|i, j| shares[j] * by_rate[(i, i)]);
        let imagined = chances.sum() / events.sum().max(1.0);
        Mat::from_fn(k, k, |i, j| {
            f64::from(i != j) * (events[(i, j)] + 1.0) / (chances[(i, j)] + imagined)
        })
    }
}

fn with_shape(model: Reversible, shape: Option<f64>) -> Reversible {
    Reversible { rates: shape.map_or_else(|| vec![1.0], gamma_rates), shape, ..model }
}

/// The mean of each quarter of the gamma distribution with mean 1 (Yang, 1994).
fn gamma_rates(shape: f64) -> Vec<f64> {
    // A small shape has tiny quantiles, so the bisection is on their logarithm.
    let quantile = |share: f64| {
        let (mut low, mut high) = (-30.0, 6.0f64);
        for _ in 0..32 {
            let middle: f64 = (low + high) / 2.0;
            *(if gamma_lr(shape, middle.exp()) < share { &mut low } else { &mut high }) = middle;
        }
        high.exp()
    };
    let cuts =
        (1..CLASSES).map(|class| gamma_lr(shape + 1.0, quantile(class as f64 / CLASSES as f64)));
    let masses = Vec::from_iter([0.0].into_iter().chain(cuts).chain([1.0]));
    masses.windows(2).map(|ends| (ends[1] - ends[0]) * CLASSES as f64).collect()
}
