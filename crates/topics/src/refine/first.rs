//! The expected counts that the first pass starts from.

use rankwise_core::{Error, Result};
use rankwise_linalg::MatRef;
use rankwise_linalg::simd::{BATCH, Kernel, Lanes, Rows};
use rayon::prelude::*;

use super::block::{Block, TILE_SLOTS};
use super::summary::STRIPE;

/// The part of each word that the start spreads evenly, so that no topic is ruled out.
const BLEND: f64 = 0.1;

/// Each word's total, shared out among the topics.
pub(super) fn first_word_counts(
    word_totals: &[f64],
    topic_given_word: MatRef<'_, f64>,
    stride: usize,
) -> Result<Rows> {
    let (words, topics) = topic_given_word.shape();
    let mut counts = Rows::<f32>::zeros(words, stride);
    let stripes = counts
        .flat_mut::<f32>()
        .par_chunks_mut(STRIPE * stride)
        .zip(word_totals.par_chunks(STRIPE));
    stripes.enumerate().try_for_each(|(stripe, (rows, totals))| {
        for topic in 0..topics {
            let shares = topic_given_word.col(topic).subrows(stripe * STRIPE, totals.len());
            for ((row, total), share) in rows.chunks_mut(stride).zip(totals).zip(shares.iter()) {
                if !(0.0..=1.0).contains(share) {
                    return Err(Error::Data("P(topic | word) must be from 0 to 1".into()));
                }
                row[topic] = (total * ((1.0 - BLEND) * share + BLEND / topics as f64)) as f32;
            }
        }
        Ok(())
    })?;
    Ok(counts)
}

/// Gives each document the topic counts that its words have on average: `Σ count · P(topic | word)`.
pub(super) struct FirstCounts<'a> {
    pub weights: &'a Rows,
    pub block: &'a Block,
    pub counts: &'a mut Rows,
}

impl Kernel for FirstCounts<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let width = self.weights.stride() / S::F32_LANES;
        let (weights, counts) = (self.weights.flat::<S::f32s>(), self.counts.flat_mut::<S::f32s>());
        for (words, batches) in self.block.tiles() {
            let mut inverse_totals = [0.0; TILE_SLOTS];
            for (inverse, &word) in inverse_totals.iter_mut().zip(words) {
                let mut total = simd.splat_f32s(f32::MIN_POSITIVE);
                for &weight in &weights[word as usize * width..][..width] {
                    total = simd.add_f32s(total, weight);
                }
                *inverse = simd.reduce_sum_f32s(total).recip();
            }
            for entries in batches {
                for lane in 0..BATCH {
                    let slot = usize::from(entries.slots[lane]);
                    let factor = simd.splat_f32s(entries.counts.0[lane] * inverse_totals[slot]);
                    let word = &weights[words[slot] as usize * width..][..width];
                    let document =
                        &mut counts[usize::from(entries.documents[lane]) * width..][..width];
                    for j in 0..width {
                        document[j] = simd.mul_add_e_f32s(word[j], factor, document[j]);
                    }
                }
            }
        }
    }
}
