use rand::RngExt;
use rand::seq::SliceRandom;
use rankwise_core::stream;
use rankwise_linalg::Mat;

use crate::Corpus;
use crate::corpus::entries;

/// A guess at P(topic | word) for a corpus whose moments cannot give one. Each topic begins as one
/// document, chosen to share little with those before it, over a floor of noise that breaks ties.
/// The first topics begin from a document that holds their anchor.
pub(crate) fn seeded_start(
    corpus: &Corpus<'_>,
    topics: usize,
    anchors: &[usize],
    seed: u64,
) -> Mat<f64> {
    let (counts, lengths) = (corpus.counts(), corpus.lengths());
    let mut random = stream(seed, 1);
    let mut start =
        Mat::from_fn(counts.ncols(), topics, |_, _| 0.05 * random.random_range(0.5..1.5));
    let mut documents: Vec<usize> = (0..lengths.len()).filter(|&d| lengths[d] > 0.0).collect();
    documents.shuffle(&mut random);
    documents.truncate(20 * topics);
    let mut taken = vec![0.0; counts.ncols()];
    for topic in 0..topics {
        let overlap = |&document: &usize| {
            let shared = entries(counts, document).map(|(word, count)| count * taken[word]);
            (shared.sum::<f64>() / lengths[document], document)
        };
        let chosen = match anchors.get(topic) {
            Some(&anchor) => corpus.first_document_with(anchor),
            None => documents
                .iter()
                .map(overlap)
                .min_by(|a, b| a.0.total_cmp(&b.0))
                .map(|least| least.1),
        };
        for (word, _) in chosen.into_iter().flat_map(|document| entries(counts, document)) {
            start[(word, topic)] += 1.0;
            taken[word] += 1.0;
        }
    }
    for (topic, &anchor) in anchors.iter().enumerate() {
        start.row_mut(anchor).fill(0.0);
        start[(anchor, topic)] = 1.0;
    }
    for mut row in start.row_iter_mut() {
        row /= row.as_ref().sum();
    }
    start
}
