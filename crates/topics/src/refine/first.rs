use rankwise_linalg::simd::{BATCH, Kernel, Lanes, Rows};

use super::block::{Block, TILE_SLOTS};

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
