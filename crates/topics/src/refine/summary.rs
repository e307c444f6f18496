use std::sync::{Mutex, MutexGuard};

use rankwise_core::{Error, Result};
use rankwise_linalg::simd::Rows;

/// The words that share one lock.
pub(super) const STRIPE: usize = 128;

/// A word's total, in the fixed-point units of its row. It leaves room for rounding below 2³¹.
pub(super) const WHOLE: f64 = (1u32 << 30) as f64;

/// The sums of one pass over some documents.
///
/// Expected word counts are held as integers, in units of 2⁻³⁰ of each word's total. Integer sums do not
/// depend on their order, so threads add to one table as they finish and still give the same bits.
#[derive(Debug)]
pub struct PassSummary {
    pub(super) stripes: Vec<Mutex<Rows<u32>>>,
    pub(super) documents: DocumentSums,
    /// Words, topics and row length.
    pub(super) shape: [usize; 3],
}

/// What the documents contribute besides word counts.
#[derive(Clone, Debug)]
pub(super) struct DocumentSums {
    /// For each topic, the tokens drawn from its prior.
    pub topic_draws: Vec<f64>,
    /// The same for whole documents under the sum of the priors.
    pub draws: f64,
    pub log_likelihood: f64,
    pub tokens: f64,
    pub fingerprint: f64,
    /// The documents that are not empty.
    pub count: f64,
    /// The sum of the logarithms of their lengths.
    pub log_lengths: f64,
}

impl DocumentSums {
    pub fn zero(topics: usize) -> Self {
        Self {
            topic_draws: vec![0.0; topics],
            draws: 0.0,
            log_likelihood: 0.0,
            tokens: 0.0,
            fingerprint: 0.0,
            count: 0.0,
            log_lengths: 0.0,
        }
    }

    pub fn add(&mut self, other: &Self) {
        self.topic_draws.iter_mut().zip(&other.topic_draws).for_each(|(sum, term)| *sum += term);
        self.draws += other.draws;
        self.log_likelihood += other.log_likelihood;
        self.tokens += other.tokens;
        self.fingerprint += other.fingerprint;
        self.log_lengths += other.log_lengths;
        self.count += other.count;
    }
}

impl PassSummary {
    pub(super) fn zero(shape: [usize; 3]) -> Self {
        let [words, topics, stride] = shape;
        let stripe = |first: usize| Mutex::new(Rows::zeros(STRIPE.min(words - first), stride));
        let stripes = (0..words).step_by(STRIPE).map(stripe).collect();
        Self { stripes, documents: DocumentSums::zero(topics), shape }
    }

    /// Adds the sums of other documents from the same pass.
    pub fn merge(&mut self, other: &Self) -> Result<()> {
        self.check_shape(other.shape)?;
        for stripe in 0..self.stripes.len() {
            let (mut ours, theirs) = (self.stripe(stripe), other.stripe(stripe));
            for (sum, &term) in ours.flat_mut::<u32>().iter_mut().zip(theirs.flat()) {
                *sum = sum.wrapping_add(term);
            }
        }
        self.documents.add(&other.documents);
        Ok(())
    }

    #[inline(always)]
    pub(super) fn stripe(&self, stripe: usize) -> MutexGuard<'_, Rows<u32>> {
        self.stripes[stripe].lock().expect("nothing panics while it holds a stripe")
    }

    pub(super) fn check_shape(&self, shape: [usize; 3]) -> Result<()> {
        if self.shape == shape {
            return Ok(());
        }
        let (ours, theirs) = (self.shape, shape);
        Err(Error::Data(format!(
            "a pass summary for {ours:?} words, topics and lanes does not fit {theirs:?}"
        )))
    }
}
