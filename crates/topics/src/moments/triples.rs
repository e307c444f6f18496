//! The third moment of word counts.

use rankwise_core::{Observer, Result};
use rankwise_linalg::{Mat, MatRef};
use rankwise_tensor::Dense;
use rankwise_tensor::moments::ThirdMoment;

use crate::Corpus;
use crate::corpus::entries;

/// The documents whose whitened counts are held at once.
const BLOCK: usize = 1 << 13;

/// The mean of x ⊗ y ⊗ z over triples of distinct tokens in a document, where a token of `core[i]` is row i of
/// `whitening` and any other is zero. Documents weigh what they do in [`Cooccurrence`](super::Cooccurrence).
///
/// With counts c, rows w and y = Σ c w, a document's triples are y⊗y⊗y − 3 Σ c w⊗w⊗y + 2 Σ c w⊗w⊗w, symmetrised.
/// The last two terms are gathered by word, so the cost is O(entries × k + (documents + words) × k³).
pub(super) fn third_moment(
    corpus: &Corpus<'_>,
    core: &[usize],
    whitening: MatRef<'_, f64>,
    observer: &dyn Observer,
) -> Result<Dense<'static>> {
    let (counts, lengths, k) = (corpus.counts(), corpus.lengths(), whitening.ncols());
    let mut places = vec![None; counts.ncols()];
    core.iter().enumerate().for_each(|(place, &word)| places[word] = Some(place));
    let (words, cap) = (whitening.transpose().to_owned(), corpus.fair_length(k));
    let (mut moment, mut repeats) = (ThirdMoment::new(k)?, Mat::zeros(k, core.len()));
    let documents = Vec::from_iter((0..lengths.len()).filter(|&d| lengths[d] >= 3.0));
    for (index, block) in documents.chunks(BLOCK).enumerate() {
        observer.step("counting triples", index, documents.len().div_ceil(BLOCK))?;
        let (mut sums, mut mass) = (Mat::zeros(k, block.len()), 0.0);
        for (column, &document) in block.iter().enumerate() {
            let length = lengths[document];
            let weight = (cap / length).min(1.0) / ((length - 1.0) * (length - 2.0));
            let placed =
                entries(counts, document).filter_map(|(word, count)| Some((places[word]?, count)));
            let sum = sums.col_as_slice_mut(column);
            for (place, count) in placed.clone() {
                sum.iter_mut().zip(words.col_as_slice(place)).for_each(|(y, w)| *y += count * w);
            }
            for (place, count) in placed {
                // A fractional count is one small token.
                let own = count.min(1.0);
                let terms = sum.iter().zip(words.col_as_slice(place));
                for (repeat, (y, w)) in repeats.col_as_slice_mut(place).iter_mut().zip(terms) {
                    *repeat += weight * count * own * (2.0 * own * w - 3.0 * y);
                }
            }
            let root = weight.cbrt();
            sum.iter_mut().for_each(|y| *y *= root);
            let repeated = entries(counts, document)
                .map(|(_, count)| count * count.min(1.0) * (2.0 * count.min(1.0) - 3.0 * length));
            mass += weight * (length.powi(3) + repeated.sum::<f64>());
        }
        moment.add([sums.transpose(); 3], mass)?;
    }
    moment.add([whitening, whitening, repeats.transpose()], 0.0)?;
    Ok(moment.mean())
}
