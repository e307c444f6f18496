use rankwise_linalg::simd::{BATCH, Batch, Isa, Kernel, Lanes};
use rankwise_linalg::{Mat, MatRef, SymmetricOperator};
use rayon::prelude::*;

use crate::Corpus;
use crate::corpus::entries;

/// The most groups of documents, each summed by one thread into a table of its own.
const MAX_GROUPS: usize = 32;

/// The word co-occurrence matrix, as an operator that is never formed.
///
/// It is `Q = Xᵀ diag(w) X − diag(Xᵀw)` with `w = 1 / (length − 1)`, which counts each pair of distinct
/// tokens in a document, scaled on both sides by `p^(−1/2)`, where `p` holds Q's row sums. A document
/// of under two tokens has no weight, and a huge one has a limited weight.
///
/// As a [`SymmetricOperator`] it covers only a chosen core of words; [`extend`](Self::extend) gives the
/// rows of all words. Products are summed in `f32`.
#[derive(Debug)]
pub struct Cooccurrence {
    groups: Vec<Group>,
    /// The words by their place in the tables: the core, then the rest.
    words: Vec<usize>,
    core: usize,
    /// By place, `p^(−1/2)`, or 0 for a word that never has company.
    scales: Vec<f64>,
    /// By place, `Xᵀw`.
    diagonal: Vec<f64>,
    mass: f64,
}

#[derive(Debug, Default)]
struct Group {
    documents: Vec<Document>,
    /// Places and counts. Each document's core words come first.
    entries: Vec<(u32, f32)>,
}

#[derive(Clone, Copy, Debug)]
struct Document {
    weight: f32,
    core_entries: u32,
    entries: u32,
}

impl Cooccurrence {
    /// The operator for the distinct words `core`, in that order. No document weighs much more than a
    /// `1 / (2 · topics)` part of the corpus.
    ///
    /// # Panics
    /// If `core` repeats a word or names one outside the corpus.
    pub fn new(corpus: &Corpus<'_>, core: &[usize], topics: usize) -> Self {
        let (counts, lengths) = (corpus.counts(), corpus.lengths());
        let mut places = vec![None; counts.ncols()];
        for (place, &word) in core.iter().enumerate() {
            assert!(places[word].replace(place as u32).is_none(), "word {word} is repeated");
        }
        let mut words = core.to_vec();
        let places: Vec<u32> = (places.into_iter().enumerate())
            .map(|(word, place)| {
                place.unwrap_or_else(|| {
                    words.push(word);
                    (words.len() - 1) as u32
                })
            })
            .collect();

        let cap = corpus.fair_length(topics);
        let group_count = (counts.nnz() / (16 * words.len()).max(1 << 15)).clamp(1, MAX_GROUPS);
        let group_size = counts.nrows().div_ceil(group_count.next_power_of_two()).max(1);
        let groups: Vec<Group> = (lengths.par_chunks(group_size).enumerate())
            .map(|(index, lengths)| {
                let counts =
                    counts.slice_rows(index * group_size..index * group_size + lengths.len());
                let mut group =
                    Group { documents: vec![], entries: Vec::with_capacity(counts.nnz()) };
                for (document, &length) in lengths.iter().enumerate().filter(|(_, n)| **n >= 2.0) {
                    let placed = entries(counts, document).map(|(w, c)| (places[w], c as f32));
                    group.push(placed, core.len(), (cap / length).min(1.0) / (length - 1.0));
                }
                group
            })
            .collect();

        let (mut sums, mut diagonal) = (vec![0.0; words.len()], vec![0.0; words.len()]);
        for group in &groups {
            group.add_margins(&mut sums, &mut diagonal);
        }
        let scales = sums.iter().map(|&p| if p > 0.0 { p.sqrt().recip() } else { 0.0 }).collect();
        Self { groups, words, core: core.len(), scales, diagonal, mass: sums.iter().sum() }
    }

    /// The sum of Q's entries.
    pub fn mass(&self) -> f64 {
        self.mass
    }

    /// By word, its row's part of the mass.
    pub(super) fn probabilities(&self) -> Vec<f64> {
        let mut probabilities = vec![0.0; self.words.len()];
        for (&word, &scale) in
            self.words.iter().zip(&self.scales).filter(|(_, scale)| **scale > 0.0)
        {
            probabilities[word] = (scale * scale * self.mass).recip();
        }
        probabilities
    }

    /// `diag(p)⁻¹ Q[all, core] diag(p)^(−1/2) · block`, a row per word of the corpus: where the words
    /// that accompany each word lie along the columns of `block`.
    pub fn extend(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.multiply(block, self.words.len(), |place| {
            (self.words[place], self.scales[place].powi(2))
        })
    }

    /// Multiplies into the first `places` rows of Q; `target` gives each place its row and scale.
    fn multiply(
        &self,
        block: MatRef<'_, f64>,
        places: usize,
        target: impl Fn(usize) -> (usize, f64),
    ) -> Mat<f64> {
        assert_eq!(block.nrows(), self.core, "the block needs a row per core word");
        let mut out = Mat::zeros(places, block.ncols());
        let mut partial = vec![Vec::new(); self.groups.len()];
        for first in (0..block.ncols()).step_by(BATCH) {
            let width = BATCH.min(block.ncols() - first);
            let mut input = vec![Batch::default(); self.core];
            for (place, row) in input.iter_mut().enumerate() {
                for (lane, value) in row.0[..width].iter_mut().enumerate() {
                    *value = (block[(place, first + lane)] * self.scales[place]) as f32;
                }
            }
            self.groups.par_iter().zip(&mut partial).for_each(|(group, output)| {
                output.clear();
                output.resize(places, Batch::default());
                Isa::best().run(GroupProduct { group, input: &input, output });
            });
            for place in 0..places {
                let own = input.get(place).copied().unwrap_or_default();
                let mut sums = own.0.map(|value| -self.diagonal[place] * f64::from(value));
                for output in &partial {
                    sums.iter_mut().zip(output[place].0).for_each(|(sum, x)| *sum += f64::from(x));
                }
                let (row, scale) = target(place);
                for (lane, sum) in sums[..width].iter().enumerate() {
                    out[(row, first + lane)] = sum * scale;
                }
            }
        }
        out
    }
}

impl SymmetricOperator for Cooccurrence {
    fn dimension(&self) -> usize {
        self.core
    }

    fn block_width(&self) -> usize {
        BATCH
    }

    fn apply(&self, block: MatRef<'_, f64>) -> Mat<f64> {
        self.multiply(block, self.core, |place| (place, self.scales[place]))
    }
}

impl Group {
    fn push(&mut self, placed: impl Iterator<Item = (u32, f32)>, core: usize, weight: f64) {
        let start = self.entries.len();
        self.entries.extend(placed);
        let row = &mut self.entries[start..];
        let mut core_entries = 0;
        // Swapping every time avoids a branch that no predictor could learn.
        for entry in 0..row.len() {
            let in_core = (row[entry].0 as usize) < core;
            row.swap(entry, core_entries);
            core_entries += usize::from(in_core);
        }
        let (core_entries, entries) = (core_entries as u32, row.len() as u32);
        self.documents.push(Document { weight: weight as f32, core_entries, entries });
    }

    #[inline(always)]
    fn rows(&self) -> impl Iterator<Item = (Document, &[(u32, f32)])> {
        self.documents.iter().scan(self.entries.as_slice(), |rest, &document| {
            Some((document, rest.split_off(..document.entries as usize)?))
        })
    }

    fn add_margins(&self, row_sums: &mut [f64], diagonal: &mut [f64]) {
        for (document, row) in self.rows() {
            let length: f64 = row.iter().map(|entry| f64::from(entry.1)).sum();
            for &(place, count) in row {
                let weighted = f64::from(document.weight) * f64::from(count);
                let own = f64::from(count.min(1.0));
                row_sums[place as usize] += weighted * (length - own);
                diagonal[place as usize] += weighted * own;
            }
        }
    }
}

/// `output += Xᵀ diag(w) X · input` over one group, a document at a time.
struct GroupProduct<'a> {
    group: &'a Group,
    input: &'a [Batch],
    output: &'a mut [Batch],
}

impl Kernel for GroupProduct<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let core_only = self.output.len() == self.input.len();
        for (document, row) in self.group.rows() {
            let core = &row[..document.core_entries as usize];
            // Four sums at once hide the latency of each.
            let mut sums = [Batch::default(); 4];
            let (quads, rest) = core.as_chunks::<4>();
            for quad in quads {
                for (sum, &(place, count)) in sums.iter_mut().zip(quad) {
                    add_scaled(simd, sum, count, &self.input[place as usize]);
                }
            }
            for &(place, count) in rest {
                add_scaled(simd, &mut sums[0], count, &self.input[place as usize]);
            }
            let mut total = Batch::default();
            for sum in &sums {
                add_scaled(simd, &mut total, document.weight, sum);
            }
            for &(place, count) in if core_only { core } else { row } {
                add_scaled(simd, &mut self.output[place as usize], count, &total);
            }
        }
    }
}

#[inline(always)]
fn add_scaled<S: Lanes>(simd: S, sum: &mut Batch, factor: f32, term: &Batch) {
    let factor = simd.splat_f32s(factor);
    for (sum, &term) in sum.vectors_mut::<S>().iter_mut().zip(term.vectors::<S>()) {
        *sum = simd.mul_add_e_f32s(factor, term, *sum);
    }
}
