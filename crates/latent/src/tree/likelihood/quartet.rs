//! Likelihood as the judge of interchanges, and of branch lengths.

use super::kernels;
use super::partial::{Partial, Patterns, probability};
use super::reversible::Reversible;
use crate::tree::interchange::{Criterion, Lengths, PAIRINGS, Quartet};

/// The range of a branch's length.
pub const LENGTHS: [f64; 2] = [1e-6, 10.0];

/// In nats: a pairing this far behind, with its middle branch fitted, will not catch up through the other four.
const HOPELESS: f64 = 10.0;

/// In nats: the gain that is worth an interchange, and another step in a branch's length.
const LEAST_GAIN: f64 = 0.02;
const LEAST_STEP_GAIN: f64 = 0.01;

const MAX_STEPS: usize = 20;

pub struct Likelihood<'a> {
    patterns: &'a Patterns<'a>,
    model: &'a Reversible,
    /// The frequencies, and then the other left eigenvectors.
    basis: Vec<f32>,
}

impl<'a> Likelihood<'a> {
    pub fn new(patterns: &'a Patterns<'a>, model: &'a Reversible) -> Self {
        let modes = (1..model.values.len()).flat_map(|mode| model.rows.col_as_slice(mode));
        let basis = model.frequencies.iter().chain(modes).map(|&entry| entry as f32).collect();
        Self { patterns, model, basis }
    }

    /// The log-likelihood of the tree in which `rest` hangs from leaf 0.
    pub fn total(&self, rest: &Partial<'_>, length: f64) -> f64 {
        self.slopes(&self.spectrum(&self.leaf(0), rest), length)[0]
    }

    fn carry(&self, foot: &Partial<'_>, length: f64) -> Partial<'a> {
        let matrices = Vec::from_iter(self.model.transitions(length).into_iter().map(probability));
        self.patterns.carry(&matrices, foot)
    }

    fn spectrum(&self, a: &Partial<'_>, b: &Partial<'_>) -> Partial<'a> {
        let shape = self.patterns.shape;
        self.patterns.make(|out| kernels::spectrum(shape, &self.basis, &a.rows, &b.rows, out))
    }

    /// The log-likelihood at this length of a branch, and its two derivatives.
    fn slopes(&self, spectrum: &Partial<'_>, length: f64) -> [f64; 3] {
        let (share, mut factors) = (1.0 / self.model.rates.len() as f64, Vec::new());
        for rate in &self.model.rates {
            factors.push([share as f32, 0.0, 0.0]);
            factors.extend(self.model.values[1..].iter().map(|value| {
                let (speed, decay) = (value * rate, (value * rate * length).exp_m1());
                let slope = speed * (1.0 + decay);
                [decay, slope, speed * slope].map(|factor| (share * factor) as f32)
            }));
        }
        kernels::slopes(self.patterns.shape, &factors, &spectrum.rows, &self.patterns.weights)
    }

    /// Fits the length of the branch between two subtrees, and gives the log-likelihood.
    fn fit_branch(&self, a: &Partial<'_>, b: &Partial<'_>, length: &mut f64) -> f64 {
        let (spectrum, mut best, mut trial) = (self.spectrum(a, b), f64::NEG_INFINITY, *length);
        for _ in 0..MAX_STEPS {
            let [value, slope, curvature] = self.slopes(&spectrum, trial);
            if value < best - LEAST_STEP_GAIN {
                trial = (trial * *length).sqrt();
                continue;
            }
            (best, *length) = (value, trial);
            trial = next_length(trial, slope, curvature).clamp(LENGTHS[0], LENGTHS[1]);
            let gain = slope * (trial - *length) / 2.0;
            if gain < LEAST_STEP_GAIN && curvature < 0.0 || trial == *length {
                *length = trial;
                return best + gain;
            }
        }
        best
    }

    /// Fits the middle branch of a pairing, and then the outer ones that are `free`. `tops` has the four
    /// subtrees at the inner ends of their branches.
    fn fit_pairing(
        &self,
        subtrees: [&Partial<'a>; 4],
        tops: &mut [Partial<'a>; 4],
        [a, b, c, d]: [usize; 4],
        free: [bool; 4],
        lengths: &mut Lengths,
    ) -> f64 {
        let mut far = self.patterns.join(&tops[c], &tops[d]);
        let mut near = self.patterns.join(&tops[a], &tops[b]);
        let mut value = self.fit_branch(&near, &far, &mut lengths[4]);
        for [first, second] in [[a, b], [c, d]] {
            if free[first] || free[second] {
                let across = self.carry(&far, lengths[4]);
                for (end, partner) in
                    [(first, second), (second, first)].into_iter().filter(|it| free[it.0])
                {
                    let rest = self.patterns.join(&across, &tops[partner]);
                    value = self.fit_branch(subtrees[end], &rest, &mut lengths[end]);
                    tops[end] = self.carry(subtrees[end], lengths[end]);
                }
                near = self.patterns.join(&tops[first], &tops[second]);
            }
            (near, far) = (far, near);
        }
        value
    }
}

impl<'a> Criterion for Likelihood<'a> {
    type Subtree = Partial<'a>;

    fn leaf(&self, taxon: usize) -> Partial<'a> {
        self.patterns.leaf(taxon)
    }

    fn join(&self, [a, b]: [&Partial<'a>; 2], lengths: [f64; 2]) -> Partial<'a> {
        self.patterns.join(&self.carry(a, lengths[0]), &self.carry(b, lengths[1]))
    }

    fn resolve(&self, quartet: &Quartet<'_, Partial<'a>>) -> (usize, Lengths) {
        let Quartet { subtrees, is_leaf, lengths } = *quartet;
        let tops_at =
            |lengths: &Lengths| [0, 1, 2, 3].map(|end| self.carry(subtrees[end], lengths[end]));
        let (mut tops, mut lengths) = (tops_at(&lengths), [lengths; 3]);
        let mut values =
            [self.fit_pairing(subtrees, &mut tops, PAIRINGS[0], is_leaf, &mut lengths[0]); 3];
        for rival in [1, 2] {
            // A wrong pairing has no middle branch, so from there one step shows it.
            lengths[rival] = lengths[0];
            lengths[rival][4] = LENGTHS[0];
            values[rival] = self.fit_pairing(
                subtrees,
                &mut tops,
                PAIRINGS[rival],
                [false; 4],
                &mut lengths[rival],
            );
        }
        let bar = values[0] - HOPELESS;
        if values[1].max(values[2]) > bar {
            for pairing in 0..3 {
                if values[pairing] > bar {
                    let (mut tops, lengths) = (tops_at(&lengths[pairing]), &mut lengths[pairing]);
                    self.fit_pairing(subtrees, &mut tops, PAIRINGS[pairing], [true; 4], lengths);
                    values[pairing] = self.fit_pairing(
                        subtrees,
                        &mut tops,
                        PAIRINGS[pairing],
                        [false; 4],
                        lengths,
                    );
                }
            }
        }
        let rival = if values[1] >= values[2] { 1 } else { 2 };
        let is_better = values[rival] > values[0] + LEAST_GAIN && lengths[rival][4] > LENGTHS[0];
        if is_better { (rival, lengths[rival]) } else { (0, lengths[0]) }
    }
}

/// The top of the curve a ln t − bt with these derivatives, which is how the log-likelihood of a short branch
/// runs. Where that has no top nearby, Newton's step.
fn next_length(length: f64, slope: f64, curvature: f64) -> f64 {
    if curvature >= 0.0 {
        return length * if slope > 0.0 { 4.0 } else { 0.25 };
    }
    let step = -slope / curvature;
    if step < length {
        (length / (1.0 - step / length)).min(length + 10.0 * step.abs())
    } else {
        length + step
    }
}
