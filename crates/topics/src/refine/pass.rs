//! One pass over one block: the loop where a fit spends its time.
//!
//! With `a = N_wk + β`, `b = N_dk + α_k` and `r = 1 / (N_k + Vβ)` from the pass before, a token's first
//! responsibilities are `g ∝ a b r`. Its own part is then taken out of both counts, as collapsed
//! inference requires: `γ ∝ max(a − g, β) · max(b − g, α) · r`. Then `count · γ` goes to the new tables.

use bytemuck::cast_slice;
use rankwise_linalg::simd::{BATCH, Batch, Kernel, Lanes, Rows};

use super::block::{Block, Entries, TILE_SLOTS};
use super::input::PassInput;
use super::shard::DocumentState;
use super::summary::{DocumentSums, PassSummary, STRIPE};
use super::update::{add_to, extrapolate, prior_draws};

/// From this many vectors, the rows of three batches do not fit the first-level cache.
const LONG_ROW: usize = 16;

/// A thread's working rows. A document or a word has two side by side: its weights, and its new sums.
#[derive(Default)]
pub(super) struct Scratch {
    documents: Rows,
    words: Rows,
    responsibilities: Rows,
}

pub(super) struct BlockPass<'a> {
    pub input: PassInput<'a>,
    pub block: &'a Block,
    pub state: &'a mut DocumentState,
    pub summary: &'a PassSummary,
    pub scratch: &'a mut Scratch,
}

impl Kernel for BlockPass<'_> {
    type Output = DocumentSums;

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) -> DocumentSums {
        // A constant width unrolls the loops over a row, which matters most when they are short.
        match self.input.weights.stride() / S::F32_LANES {
            1 => self.pass(simd, 1),
            2 => self.pass(simd, 2),
            3 => self.pass(simd, 3),
            4 => self.pass(simd, 4),
            5 => self.pass(simd, 5),
            6 => self.pass(simd, 6),
            7 => self.pass(simd, 7),
            8 => self.pass(simd, 8),
            width => self.pass(simd, width),
        }
    }
}

impl BlockPass<'_> {
    /// `width` is the number of vectors in a row.
    #[inline(always)]
    fn pass<S: Lanes>(self, simd: S, width: usize) -> DocumentSums {
        let Self { input, block, state, summary, scratch } = self;
        let stride = width * S::F32_LANES;
        scratch.documents.reshape(block.lengths.len(), 2 * stride);
        scratch.words.reshape(TILE_SLOTS, 2 * stride);
        scratch.responsibilities.reshape(BATCH, stride);
        let topic_rows = input.topic_rows.flat::<S::f32s>();
        let (alpha, scales, floors) = (
            &topic_rows[..width],
            &topic_rows[width..][..width],
            &topic_rows[2 * width..][..width],
        );
        let mut rows = Working {
            simd,
            width,
            beta: simd.splat_f32s(input.beta),
            left_out: simd.splat_f32s(input.left_out),
            scales,
            floors,
            documents: scratch.documents.flat_mut(),
            words: scratch.words.flat_mut(),
            responsibilities: scratch.responsibilities.flat_mut(),
        };

        rows.load_documents(state.ahead.flat());
        let mut sums =
            DocumentSums { fingerprint: block.fingerprint, ..DocumentSums::zero(input.topics) };
        for (words, batches) in block.tiles() {
            rows.load_words(words, input.weights.flat());
            if width < LONG_ROW {
                rows.add_tile(batches, &mut sums);
            } else {
                rows.add_tile_of_long_rows(batches, &mut sums);
            }
            rows.store_words(words, input.units_per_token, summary);
        }

        let draws = &mut rows.responsibilities[..width];
        draws.fill(simd.splat_f32s(0.0));
        let counts = state.counts.flat_mut::<S::f32s>().chunks_exact_mut(width);
        let ahead = state.ahead.flat_mut::<S::f32s>().chunks_exact_mut(width);
        for ((row, counts), ahead) in rows.documents.chunks_exact(2 * width).zip(counts).zip(ahead)
        {
            for j in 0..width {
                let new = row[width + j];
                ahead[j] = extrapolate(simd, &mut counts[j], new, input.momentum);
                draws[j] = simd.add_f32s(draws[j], prior_draws(simd, new, alpha[j]));
            }
        }
        add_to(&mut sums.topic_draws, cast_slice(draws));

        add_lengths(simd, &block.lengths, input.concentration, &mut sums);
        sums
    }
}

/// Adds the terms that depend on the documents' lengths alone.
#[inline(always)]
fn add_lengths<S: Lanes>(simd: S, lengths: &[f32], concentration: f32, sums: &mut DocumentSums) {
    let [zero, one, concentration] = [0.0, 1.0, concentration].map(|value| simd.splat_f32s(value));
    let [mut normalisers, mut draws, mut tokens, mut logs] = [zero; 4];
    for chunk in lengths.chunks(S::F32_LANES) {
        let length = simd.partial_load_f32s(chunk);
        let whole = simd.max_f32s(length, one);
        let others = simd.add_f32s(simd.sub_f32s(whole, one), concentration);
        normalisers = simd.mul_add_e_f32s(length, simd.ln(others), normalisers);
        draws = simd.add_f32s(draws, prior_draws(simd, length, concentration));
        tokens = simd.add_f32s(tokens, length);
        let counted = simd.select_f32s(simd.greater_than_f32s(length, zero), length, one);
        logs = simd.add_f32s(logs, simd.ln(counted));
    }
    sums.log_likelihood -= f64::from(simd.reduce_sum_f32s(normalisers));
    sums.draws += f64::from(simd.reduce_sum_f32s(draws));
    sums.tokens += f64::from(simd.reduce_sum_f32s(tokens));
    sums.log_lengths += f64::from(simd.reduce_sum_f32s(logs));
    sums.count += lengths.iter().filter(|&&length| length > 0.0).count() as f64;
}

/// The scratch rows as vectors. A document's weights are `b r`, and a word's are `a`.
struct Working<'a, S: Lanes> {
    simd: S,
    width: usize,
    beta: S::f32s,
    left_out: S::f32s,
    /// `r`, which is zero beyond the last topic.
    scales: &'a [S::f32s],
    /// `α r`.
    floors: &'a [S::f32s],
    documents: &'a mut [S::f32s],
    words: &'a mut [S::f32s],
    responsibilities: &'a mut [S::f32s],
}

impl<S: Lanes> Working<'_, S> {
    #[inline(always)]
    fn load_documents(&mut self, counts: &[S::f32s]) {
        let (simd, width) = (self.simd, self.width);
        let rows = self.documents.chunks_exact_mut(2 * width);
        for (row, counts) in rows.zip(counts.chunks_exact(width)) {
            for j in 0..width {
                row[j] = simd.mul_add_e_f32s(counts[j], self.scales[j], self.floors[j]);
                row[width + j] = simd.splat_f32s(0.0);
            }
        }
    }

    #[inline(always)]
    fn load_words(&mut self, words: &[u32], weights: &[S::f32s]) {
        let width = self.width;
        for (row, &word) in self.words.chunks_exact_mut(2 * width).zip(words) {
            let weights = &weights[word as usize * width..][..width];
            for j in 0..width {
                row[j] = weights[j];
                row[width + j] = self.simd.splat_f32s(0.0);
            }
        }
    }

    #[inline(always)]
    fn store_words(&self, mut words: &[u32], units_per_token: &[f32], summary: &PassSummary) {
        let (simd, width) = (self.simd, self.width);
        let mut rows = self.words.chunks_exact(2 * width);
        while let Some(&first) = words.first() {
            let index = first as usize / STRIPE;
            let mut stripe = summary.stripe(index);
            let stripe = stripe.flat_mut::<S::u32s>();
            while let [word, rest @ ..] = words
                && *word as usize / STRIPE == index
                && let Some(row) = rows.next()
            {
                let units = simd.splat_f32s(units_per_token[*word as usize]);
                let sums = &mut stripe[*word as usize % STRIPE * width..][..width];
                for j in 0..width {
                    sums[j] =
                        simd.add_u32s(sums[j], simd.round(simd.mul_f32s(row[width + j], units)));
                }
                words = rest;
            }
        }
    }

    /// Adds a tile to the new sums.
    ///
    /// A batch goes through three stages, with its sixteen normalisers found together in between. The
    /// stages are bound by loads, arithmetic and stores in turn, so three batches go through them at once.
    #[inline(always)]
    fn add_tile(&mut self, batches: &[Entries], sums: &mut DocumentSums) {
        let simd = self.simd;
        let zero = simd.splat_f32s(0.0);
        let (mut first_totals, mut totals) = ([zero; BATCH], [zero; BATCH]);
        let (mut own, mut weights) = (Batch::default(), Batch::default());
        let mut log_likelihood = zero;
        for step in 0..batches.len() + 2 {
            let [first, second, third] = [0, 1, 2].map(|lag| batches.get(step.wrapping_sub(lag)));
            for lane in 0..BATCH {
                if let Some(entries) = first {
                    first_totals[lane] = self.first_total(entries, lane);
                }
                if let Some(entries) = third {
                    self.accumulate(entries, lane, lane, weights.0[lane]);
                }
                if let Some(entries) = second {
                    totals[lane] = self.leave_out(entries, lane, lane, own.0[lane]);
                }
            }
            if let Some(entries) = second {
                weights = simd.sums(&totals);
                for (weight, &count) in
                    weights.vectors_mut::<S>().iter_mut().zip(entries.counts.vectors::<S>())
                {
                    log_likelihood = simd.mul_add_e_f32s(count, simd.ln(*weight), log_likelihood);
                    *weight = simd.div_f32s(count, *weight);
                }
            }
            if let Some(entries) = first {
                own = simd.sums(&first_totals);
                // A fractional count is less than one token, so less of it is taken out.
                for (own, &count) in
                    own.vectors_mut::<S>().iter_mut().zip(entries.counts.vectors::<S>())
                {
                    *own = simd.div_f32s(
                        simd.mul_f32s(simd.min_f32s(count, simd.splat_f32s(1.0)), self.left_out),
                        *own,
                    );
                }
            }
        }
        sums.log_likelihood += f64::from(simd.reduce_sum_f32s(log_likelihood));
    }

    /// The same, an entry at a time. Each normaliser is found while the rows of another entry are in work.
    #[inline(always)]
    fn add_tile_of_long_rows(&mut self, batches: &[Entries], sums: &mut DocumentSums) {
        let simd = self.simd;
        let mut log_likelihood = simd.splat_f32s(0.0);
        let left_out = cast_slice::<_, f32>(&[self.left_out])[0];
        for entries in batches {
            let (counts, mut totals) = (&entries.counts.0, Batch::default());
            let mut first_total = simd.reduce_sum_f32s(self.first_total(entries, 0));
            for (lane, &count) in counts.iter().enumerate() {
                let own = count.min(1.0) * left_out / first_total;
                totals.0[lane] = simd.reduce_sum_f32s(self.leave_out(entries, lane, 0, own));
                if lane + 1 < BATCH {
                    first_total = simd.reduce_sum_f32s(self.first_total(entries, lane + 1));
                }
                self.accumulate(entries, lane, 0, count / totals.0[lane]);
            }
            for (&total, &count) in totals.vectors::<S>().iter().zip(entries.counts.vectors::<S>())
            {
                log_likelihood = simd.mul_add_e_f32s(count, simd.ln(total), log_likelihood);
            }
        }
        sums.log_likelihood += f64::from(simd.reduce_sum_f32s(log_likelihood));
    }

    /// Lanes that sum to `Σ a b r`.
    #[inline(always)]
    fn first_total(&mut self, entries: &Entries, lane: usize) -> S::f32s {
        let (simd, width) = (self.simd, self.width);
        let a = &pair(self.words, entries.slots[lane], width)[..width];
        let b = &pair(self.documents, entries.documents[lane], width)[..width];
        let (mut sum, mut done) = (simd.mul_f32s(a[0], b[0]), 1);
        if width >= LONG_ROW {
            // Separate sums do not wait for each other.
            let mut parts = [simd.splat_f32s(0.0); 4];
            for (a, b) in a.as_chunks::<4>().0.iter().zip(b.as_chunks::<4>().0) {
                for j in 0..4 {
                    parts[j] = simd.mul_add_e_f32s(a[j], b[j], parts[j]);
                }
            }
            sum =
                simd.add_f32s(simd.add_f32s(parts[0], parts[1]), simd.add_f32s(parts[2], parts[3]));
            done = width / 4 * 4;
        }
        for j in done..width {
            sum = simd.mul_add_e_f32s(a[j], b[j], sum);
        }
        sum
    }

    /// Stores γ in a `place`, not yet normalised, given `g = own · a b r`. Returns lanes that sum to its total.
    #[inline(always)]
    fn leave_out(&mut self, entries: &Entries, lane: usize, place: usize, own: f32) -> S::f32s {
        let (simd, width) = (self.simd, self.width);
        let (scales, floors) = (&self.scales[..width], &self.floors[..width]);
        let a = &pair(self.words, entries.slots[lane], width)[..width];
        let b = &pair(self.documents, entries.documents[lane], width)[..width];
        let (own, gamma) =
            (simd.splat_f32s(own), &mut self.responsibilities[place * width..][..width]);
        let mut sum = simd.splat_f32s(0.0);
        for j in 0..width {
            let g = simd.mul_f32s(simd.mul_f32s(a[j], b[j]), own);
            let word = simd.max_f32s(simd.sub_f32s(a[j], g), self.beta);
            let document = simd.max_f32s(simd.negate_mul_add_e_f32s(g, scales[j], b[j]), floors[j]);
            gamma[j] = simd.mul_f32s(word, document);
            sum = if j == 0 { gamma[j] } else { simd.add_f32s(sum, gamma[j]) };
        }
        sum
    }

    /// Adds `weight · γ` to the new sums of the entry's word and document.
    #[inline(always)]
    fn accumulate(&mut self, entries: &Entries, lane: usize, place: usize, weight: f32) {
        let (simd, width) = (self.simd, self.width);
        let word = &mut pair(self.words, entries.slots[lane], width)[width..];
        let document = &mut pair(self.documents, entries.documents[lane], width)[width..];
        let (weight, gamma) =
            (simd.splat_f32s(weight), &self.responsibilities[place * width..][..width]);
        for j in 0..width {
            let gamma = gamma[j];
            word[j] = simd.mul_add_e_f32s(gamma, weight, word[j]);
            document[j] = simd.mul_add_e_f32s(gamma, weight, document[j]);
        }
    }
}

/// The two rows of a word or a document.
#[inline(always)]
fn pair<V>(rows: &mut [V], index: u16, width: usize) -> &mut [V] {
    let start = usize::from(index) * 2 * width;
    &mut rows[start..start + 2 * width]
}
