//! Each stage of a topic model, on a million tokens.

mod common;

use common::bench;
use rankwise_core::Silent;
use rankwise_linalg::simd::Isa;
use rankwise_topics::moments::WordSpace;
use rankwise_topics::refine::{Refinement, Shard};
use rankwise_topics::{Corpus, Lda};

fn main() {
    for k in [20, 100] {
        let counts = common::counts(k);
        let corpus = Corpus::new(&counts).unwrap();
        let space = || WordSpace::new(&corpus, k, &[], 0, &Silent).unwrap();
        bench(&format!("topics: k = {k}, word space"), space);
        let start = space().topic_given_word(&space().anchors(k).unwrap()).unwrap();
        for isa in Isa::available() {
            let mut refinement =
                Refinement::with_isa(corpus.word_totals(), start.as_ref(), isa).unwrap();
            let (mut shard, mut summary) =
                (Shard::new(&counts).unwrap(), refinement.empty_summary());
            bench(&format!("topics: k = {k}, one pass, {}", isa.name()), || {
                refinement.summarise(&mut shard, &mut summary).unwrap();
                refinement.solve(&mut summary).unwrap();
            });
        }
        let fit = || Lda::new(k).fit(&counts).unwrap().model;
        bench(&format!("topics: k = {k}, whole fit"), fit);
        let model = fit();
        bench(&format!("topics: k = {k}, shares"), || model.transform(&counts).unwrap());
    }
}
