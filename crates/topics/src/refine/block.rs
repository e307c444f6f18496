//! The layout of the counts for a pass.
//!
//! A block has few enough documents for their rows to stay in cache. Its entries are
//! ordered by word and cut into tiles, each with few enough words for theirs to stay in the
//! first level.

use rankwise_core::CsrView;
use rankwise_linalg::simd::{BATCH, Batch};

use crate::corpus::entries;

/// The entries that a block should have for each word of the vocabulary.
const ENTRIES_PER_WORD: usize = 12;

/// The most documents in a block. Their numbers must fit 16 bits.
const MOST_DOCUMENTS: usize = 1 << 15;

/// A tile is closed once it has this many words.
const TILE_WORDS: usize = 32;

/// Neighbouring entries come from this many separate stretches of a tile, so that consecutive sums
/// go to different rows and need not wait for each other.
const STREAMS: usize = 4;

/// The most rows that a tile needs: its words, those of its last batch, and one per stream.
pub(super) const TILE_SLOTS: usize = TILE_WORDS + BATCH + STREAMS;

/// The entries of a range of documents.
#[derive(Debug, Default)]
pub(super) struct Block {
    pub lengths: Vec<f32>,
    pub fingerprint: f64,
    batches: Vec<Entries>,
    /// The word in each slot of each tile.
    words: Vec<u32>,
    /// The number of batches and of slots in each tile.
    tiles: Vec<(usize, usize)>,
}

/// One batch of entries. The last of a block is filled up with counts of zero.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Entries {
    pub counts: Batch,
    pub documents: [u16; BATCH],
    pub slots: [u16; BATCH],
}

#[derive(Clone, Copy, Default)]
pub(super) struct Entry {
    word: u32,
    document: u16,
    count: f32,
}

impl Block {
    /// `sorted` is scratch space.
    pub fn new(counts: CsrView<'_>, sorted: &mut Vec<Entry>) -> Self {
        let mut block = Self::default();
        let mut next = vec![0usize; counts.ncols()];
        for document in 0..counts.nrows() {
            let mut length = 0.0;
            for (word, count) in entries(counts, document) {
                next[word] += 1;
                length += count;
            }
            block.lengths.push(length as f32);
            block.fingerprint += fingerprint(entries(counts, document));
        }
        let total = next.iter_mut().fold(0, |sum, place| sum + std::mem::replace(place, sum));
        sorted.resize(total, Entry::default());
        for document in 0..counts.nrows() {
            for (word, count) in entries(counts, document) {
                sorted[next[word]] =
                    Entry { word: word as u32, document: document as u16, count: count as f32 };
                next[word] += 1;
            }
        }
        if let Some(&last) = sorted.last() {
            sorted.resize(total.next_multiple_of(BATCH), Entry { count: 0.0, ..last });
        }

        block.batches.reserve_exact(sorted.len() / BATCH);
        let (mut start, mut words) = (0, 0);
        for end in (BATCH..=sorted.len()).step_by(BATCH) {
            let new = &sorted[(end - BATCH).saturating_sub(1)..end];
            words += new.windows(2).filter(|pair| pair[0].word != pair[1].word).count();
            if words >= TILE_WORDS || end == sorted.len() {
                block.push_tile(&sorted[start..end]);
                (start, words) = (end, 0);
            }
        }
        block.words.shrink_to_fit();
        block
    }

    fn push_tile(&mut self, tile: &[Entry]) {
        let first_batch = self.batches.len();
        self.batches.resize(first_batch + tile.len() / BATCH, Entries::default());
        let (mut words, mut slots) = ([0; TILE_SLOTS], 0);
        for (stream, stretch) in tile.chunks(tile.len() / STREAMS).enumerate() {
            let mut previous = None;
            for (step, entry) in stretch.iter().enumerate() {
                slots += usize::from(previous.replace(entry.word) != Some(entry.word));
                words[slots - 1] = entry.word;
                let place = step * STREAMS + stream;
                let (batch, lane) = (&mut self.batches[first_batch + place / BATCH], place % BATCH);
                batch.counts.0[lane] = entry.count;
                batch.documents[lane] = entry.document;
                batch.slots[lane] = (slots - 1) as u16;
            }
        }
        self.words.extend_from_slice(&words[..slots]);
        self.tiles.push((tile.len() / BATCH, slots));
    }

    /// Each tile's words, in rising order and by slot, and its entries.
    #[inline(always)]
    pub fn tiles(&self) -> impl Iterator<Item = (&[u32], &[Entries])> {
        let all = (self.words.as_slice(), self.batches.as_slice());
        self.tiles.iter().scan(all, |(words, batches), &(batch_count, slots)| {
            Some((words.split_off(..slots)?, batches.split_off(..batch_count)?))
        })
    }
}

/// A sum of counts in which each word has a weight of its own, so that it tells corpora apart.
pub(super) fn fingerprint(counts: impl Iterator<Item = (usize, f64)>) -> f64 {
    counts
        .map(|(word, count)| count * f64::from((word as u32).wrapping_mul(0x9e37_79b9) | 1 << 31))
        .sum()
}

/// Cuts the documents into blocks of about equal work, by their sizes alone, so that the cuts are the
/// same on any machine.
pub(super) fn cut(counts: CsrView<'_>) -> Vec<CsrView<'_>> {
    // Each block loads and stores all of its words, so it needs several entries for each. A small
    // corpus is cut further, for a few threads to share evenly.
    let entries = (ENTRIES_PER_WORD * counts.ncols()).max(1 << 16);
    let for_threads = (counts.nnz() / 8192).clamp(1, 8);
    let for_cache = counts.nrows().div_ceil(MOST_DOCUMENTS / 2);
    let count = counts.nnz().div_ceil(entries).max(for_threads).max(for_cache);
    let target = counts.nnz().div_ceil(count.next_multiple_of(count.min(4)));
    let (mut blocks, mut start) = (Vec::new(), 0);
    for end in 1..=counts.nrows() {
        let block = counts.slice_rows(start..end);
        if block.nnz() > target || block.nrows() == MOST_DOCUMENTS || end == counts.nrows() {
            blocks.push(block);
            start = end;
        }
    }
    blocks
}
