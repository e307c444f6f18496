use rankwise_core::Csr;

use super::shape::{Shape, check_count};
use crate::error::{Outcome, Problem, counted};

/// The entries of a matrix in the order of their file. Where that is by document, as it usually
/// is, they become the matrix without being copied.
#[derive(Default)]
pub(super) struct Entries {
    runs: Vec<Run>,
    words: Vec<u32>,
    counts: Vec<f64>,
}

/// Consecutive entries of one document.
#[derive(Clone, Copy)]
struct Run {
    document: u32,
    length: u32,
}

impl Entries {
    /// Adds a count, unless it is zero.
    #[inline]
    pub fn push(&mut self, (document, word): (u32, u32), count: f64) {
        if count == 0.0 {
            return;
        }
        match self.runs.last_mut() {
            Some(run) if run.document == document && run.length < u32::MAX => run.length += 1,
            _ => self.runs.push(Run { document, length: 1 }),
        }
        self.words.push(word);
        self.counts.push(count);
    }

    /// Adds a count and, in a symmetric matrix, its mirror image.
    #[inline]
    pub fn push_mirrored(&mut self, (document, word): (u32, u32), count: f64, symmetric: bool) {
        self.push((document, word), count);
        if symmetric && document != word {
            self.push((word, document), count);
        }
    }

    /// Adds later entries, whose document 0 is `first_document` here.
    pub fn append(&mut self, later: &Self, first_document: u32) {
        let shift =
            |run: &Run| Run { document: run.document.saturating_add(first_document), ..*run };
        self.runs.extend(later.runs.iter().map(shift));
        self.words.extend_from_slice(&later.words);
        self.counts.extend_from_slice(&later.counts);
    }

    pub fn into_matrix(mut self, shape: Shape, notes: &mut Vec<String>) -> Outcome<Csr> {
        let entries = self.words.len();
        shape.check_against(entries)?;
        let (documents, words) = shape.documents_and_words();
        let mut offsets = vec![0; documents + 1];
        for run in &self.runs {
            offsets[run.document as usize + 1] += run.length as usize;
        }
        for document in 0..documents {
            offsets[document + 1] += offsets[document];
        }
        if !self.runs.is_sorted_by_key(|run| run.document) {
            self.words = by_document(&self.words, &self.runs, &offsets);
            self.counts = by_document(&self.counts, &self.runs, &offsets);
        }
        self.words.shrink_to_fit();
        self.counts.shrink_to_fit();
        let matrix = Csr::new(words, offsets, self.words, self.counts).map_err(Problem::new)?;
        let repeats = entries - matrix.view().nnz();
        if repeats > 0 {
            let mut sums = matrix.view().rows().flat_map(|(_, counts)| counts);
            sums.try_for_each(|&sum| check_count(sum).map(drop))?;
            let repeats = counted(repeats, "repeat");
            notes.push(format!("added up {repeats} of a word within a document"));
        }
        Ok(matrix)
    }
}

fn by_document<T: Copy + Default>(items: &[T], runs: &[Run], offsets: &[usize]) -> Vec<T> {
    let (mut sorted, mut next) = (vec![T::default(); items.len()], offsets.to_vec());
    let mut items = items.iter();
    for run in runs {
        let slot = &mut next[run.document as usize];
        for &item in items.by_ref().take(run.length as usize) {
            sorted[*slot] = item;
            *slot += 1;
        }
    }
    sorted
}
