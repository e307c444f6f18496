//! The one pass over the text. Each thread numbers the words that it meets in its own way, so
//! nothing is shared until those numbers are exchanged for columns.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use rankwise_core::{Csr, Result};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::interner::Interner;
use crate::rules::{Rejection, Rules};
use crate::{pieces, words};

/// The text that a thread takes at a time.
const BATCH_BYTES: usize = 1 << 17;
/// Pieces up to this length are remembered with their words.
const KEY_BYTES: usize = 16;
/// Common pieces arrive early, so a full cache simply takes no more.
const CACHED_PIECES: usize = 1 << 19;

/// A word as it was written. The first stands for every word that does not count.
#[derive(Clone, Copy, Default)]
struct Spelling {
    term: u32,
    occurrences: u64,
}

#[derive(Clone, Copy, Default)]
struct Term {
    documents: u32,
    /// One more than the last document that had it.
    last_document: u32,
}

/// The spellings that count in a piece.
#[derive(Clone, Copy)]
enum Cached {
    /// One, or the placeholder for none.
    One(u32),
    Several {
        start: u32,
        length: u8,
    },
}

/// Consecutive documents as `(spelling, count)` entries.
struct Batch {
    first_document: usize,
    ends: Vec<usize>,
    entries: Vec<(u32, u32)>,
}

/// The words that one thread met.
#[derive(Default)]
struct Lexicon {
    written: Interner,
    spellings: Vec<Spelling>,
    keys: Interner,
    terms: Vec<Term>,
    rejected: [bool; 3],
    scratch: String,
}

impl Lexicon {
    fn new() -> Self {
        let mut lexicon = Self::default();
        lexicon.written.intern("");
        lexicon.keys.intern("");
        lexicon.spellings.push(Spelling::default());
        lexicon.terms.push(Term::default());
        lexicon
    }

    /// The number of a word's spelling, if it counts.
    fn spelling(&mut self, word: &str, rules: &Rules) -> Option<u32> {
        let (id, is_new) = self.written.intern(word);
        if is_new {
            let term = match rules.term(word, &mut self.scratch) {
                Ok(key) => self.keys.intern(&key).0,
                Err(rejection) => {
                    self.rejected[rejection as usize] = true;
                    0
                }
            };
            if term as usize == self.terms.len() {
                self.terms.push(Term::default());
            }
            self.spellings.push(Spelling { term, occurrences: 0 });
        }
        (self.spellings[id as usize].term != 0).then_some(id)
    }
}

/// The counts of the document in hand.
#[derive(Default)]
struct Row {
    counts: Vec<u32>,
    /// The first `length` are the spellings with a count.
    present: Vec<u32>,
    length: usize,
}

impl Row {
    /// Branches on nothing that the text decides: those branches would be guessed wrong.
    #[inline]
    fn add(&mut self, spelling: u32) {
        if spelling as usize >= self.counts.len() {
            self.counts.resize(2 * spelling as usize + 1, 0);
            self.present.resize(self.counts.len() + 1, 0);
        }
        let count = &mut self.counts[spelling as usize];
        self.present[self.length] = spelling;
        self.length += usize::from(*count == 0);
        *count = count.saturating_add(1);
    }

    fn drain(&mut self) -> impl Iterator<Item = (u32, u32)> {
        let present = self.present[..std::mem::take(&mut self.length)].iter();
        let entries = present.map(|&id| (id, std::mem::take(&mut self.counts[id as usize])));
        entries.filter(|&(id, _)| id != 0)
    }
}

struct Counter<'a> {
    rules: &'a Rules,
    shard: Shard,
    cache: FxHashMap<(u64, u64), Cached>,
    several: Vec<u32>,
    row: Row,
}

impl Counter<'_> {
    fn count_batch(&mut self, texts: &[&str], documents: Range<usize>) {
        let mut batch =
            Batch { first_document: documents.start, ends: Vec::new(), entries: Vec::new() };
        for document in documents {
            let text = pieces::unescape(texts[document]);
            pieces::for_each_piece(&text, |piece| self.count_piece(&text, piece));
            let Lexicon { spellings, terms, .. } = &mut self.shard.lexicon;
            let stamp = document as u32 + 1;
            for (id, count) in self.row.drain() {
                let spelling = &mut spellings[id as usize];
                spelling.occurrences += u64::from(count);
                let term = &mut terms[spelling.term as usize];
                term.documents += u32::from(term.last_document != stamp);
                term.last_document = stamp;
                batch.entries.push((id, count));
            }
            batch.ends.push(batch.entries.len());
        }
        batch.entries.shrink_to_fit();
        self.shard.batches.push(batch);
    }

    #[inline]
    fn count_piece(&mut self, text: &str, piece: Range<usize>) {
        let key = cache_key(text.as_bytes(), piece.clone());
        match key.and_then(|key| self.cache.get(&key)) {
            Some(&Cached::One(id)) => self.row.add(id),
            Some(&Cached::Several { start, length }) => {
                for &id in &self.several[start as usize..][..length.into()] {
                    self.row.add(id);
                }
            }
            None => self.count_new_piece(&text[piece], key),
        }
    }

    #[inline(never)]
    fn count_new_piece(&mut self, piece: &str, key: Option<(u64, u64)>) {
        let key = key.filter(|_| self.cache.len() < CACHED_PIECES);
        let start = self.several.len();
        words::for_each_word(piece, &mut |word| {
            if let Some(id) = self.shard.lexicon.spelling(word, self.rules) {
                self.row.add(id);
                self.several.extend(key.map(|_| id));
            }
        });
        if let Some(key) = key {
            let cached = match self.several.len() - start {
                0 => Cached::One(0),
                1 => Cached::One(self.several.remove(start)),
                length => Cached::Several { start: start as u32, length: length as u8 },
            };
            self.cache.insert(key, cached);
        }
    }
}

/// A short piece padded with zeros, which no piece contains.
#[inline]
fn cache_key(text: &[u8], piece: Range<usize>) -> Option<(u64, u64)> {
    let padding = KEY_BYTES.checked_sub(piece.len())?;
    let window = text[piece.start..].first_chunk().copied().unwrap_or_else(|| {
        let mut window = [0; KEY_BYTES];
        window[..piece.len()].copy_from_slice(&text[piece]);
        window
    });
    let key = u128::from_le_bytes(window) & u128::MAX >> (8 * padding);
    Some((key as u64, (key >> 64) as u64))
}

/// What one thread counted.
struct Shard {
    lexicon: Lexicon,
    batches: Vec<Batch>,
}

/// One spelling in the text.
pub(crate) struct Word<'a> {
    pub written: &'a str,
    pub term: &'a str,
    pub occurrences: u64,
}

/// A corpus counted by spelling, before any column is assigned.
pub(crate) struct Tally {
    shards: Vec<Shard>,
}

impl Tally {
    pub(crate) fn new(texts: &[&str], rules: &Rules) -> Self {
        let batches = batches(texts);
        let next = AtomicUsize::new(0);
        let count_shard = |_| {
            let shard = Shard { lexicon: Lexicon::new(), batches: Vec::new() };
            let (cache, several, row) = Default::default();
            let mut counter = Counter { rules, shard, cache, several, row };
            while let Some(batch) = batches.get(next.fetch_add(1, Ordering::Relaxed)) {
                counter.count_batch(texts, batch.clone());
            }
            counter.shard
        };
        let threads = rayon::current_num_threads().min(batches.len());
        Self { shards: (0..threads).into_par_iter().map(count_shard).collect() }
    }

    /// Whether any word was rejected for this reason.
    pub(crate) fn rejected(&self, reason: Rejection) -> bool {
        self.shards.iter().any(|shard| shard.lexicon.rejected[reason as usize])
    }

    /// The number of documents with a word that counts.
    pub(crate) fn documents_with_words(&self) -> usize {
        let batches = self.shards.iter().flat_map(|shard| &shard.batches);
        batches.flat_map(Batch::rows).filter(|row| !row.is_empty()).count()
    }

    /// Each term with the number of documents that have it, in no fixed order.
    pub(crate) fn document_frequencies(&self) -> Vec<(&str, usize)> {
        let of_shard = self.shards.par_iter().map(|Shard { lexicon, .. }| {
            let documents = lexicon.terms.iter().map(|term| term.documents as usize);
            lexicon.keys.iter().zip(documents).skip(1).collect::<FxHashMap<_, _>>()
        });
        let merged = of_shard.reduce_with(|mut merged, other| {
            other
                .into_iter()
                .for_each(|(term, documents)| *merged.entry(term).or_default() += documents);
            merged
        });
        merged.into_iter().flatten().collect()
    }

    /// Applies `select` to the words that count. Each shard reports a spelling by itself.
    pub(crate) fn select<T: Send>(&self, select: impl Fn(Word<'_>) -> Option<T> + Sync) -> Vec<T> {
        let words = self.shards.par_iter().flat_map_iter(|shard| shard.lexicon.words());
        words.filter_map(|word| select(word?)).collect()
    }

    /// The matrix of counts, given the column of each word.
    pub(crate) fn into_counts(
        self,
        columns: usize,
        column_of: impl Fn(Word<'_>) -> Option<u32> + Sync,
    ) -> Result<Csr> {
        let relabel_shard = |Shard { lexicon, batches }| {
            let columns: Vec<_> = lexicon.words().map(|word| column_of(word?)).collect();
            batches.into_par_iter().map(move |batch| batch.relabel(&columns))
        };
        let mut batches: Vec<_> = self.shards.into_par_iter().flat_map(relabel_shard).collect();
        batches.sort_unstable_by_key(|batch| batch.first_document);

        let entries = batches.iter().map(|batch| batch.entries.len()).sum();
        let (mut offsets, mut indices, mut values) =
            (vec![0], vec![0; entries], vec![0.0; entries]);
        let mut rest = (indices.as_mut_slice(), values.as_mut_slice());
        let mut jobs = Vec::new();
        for batch in batches {
            let (start, length) = (entries - rest.0.len(), batch.entries.len());
            offsets.extend(batch.ends.iter().map(|end| start + end));
            let (indices, values) = (rest.0.split_at_mut(length), rest.1.split_at_mut(length));
            rest = (indices.1, values.1);
            jobs.push((batch.entries, indices.0, values.0));
        }
        jobs.into_par_iter().for_each(|(entries, indices, values)| {
            for (((column, count), index), value) in entries.into_iter().zip(indices).zip(values) {
                (*index, *value) = (column, f64::from(count));
            }
        });
        Csr::new(columns, offsets, indices, values)
    }
}

impl Lexicon {
    /// Every spelling in order, with `None` for those that do not count.
    fn words(&self) -> impl Iterator<Item = Option<Word<'_>>> {
        self.written.iter().zip(&self.spellings).map(
            |(written, &Spelling { term, occurrences })| {
                (term != 0).then(|| Word { written, term: self.keys.get(term), occurrences })
            },
        )
    }
}

impl Batch {
    fn rows(&self) -> impl Iterator<Item = Range<usize>> {
        self.ends.iter().scan(0, |start, &end| Some(std::mem::replace(start, end)..end))
    }

    /// Exchanges spellings for columns, in place, leaving rows sorted and without repeats.
    fn relabel(mut self, columns: &[Option<u32>]) -> Self {
        let mut row = Vec::new();
        let (mut start, mut written) = (0, 0);
        for end in &mut self.ends {
            row.clear();
            row.extend(self.entries[start..*end].iter().filter_map(|&(id, count)| {
                Some(u64::from(columns[id as usize]?) << 32 | u64::from(count))
            }));
            row.sort_unstable();
            for repeats in row.chunk_by(|a, b| a >> 32 == b >> 32) {
                let count =
                    repeats.iter().fold(0u32, |sum, &entry| sum.saturating_add(entry as u32));
                self.entries[written] = ((repeats[0] >> 32) as u32, count);
                written += 1;
            }
            start = std::mem::replace(end, written);
        }
        self.entries.truncate(written);
        self
    }
}

fn batches(texts: &[&str]) -> Vec<Range<usize>> {
    let mut batches = Vec::new();
    let (mut start, mut bytes) = (0, 0);
    for (text, end) in texts.iter().zip(1..) {
        bytes += text.len() + 1;
        if bytes >= BATCH_BYTES || end == texts.len() {
            batches.push(start..end);
            (start, bytes) = (end, 0);
        }
    }
    batches
}
