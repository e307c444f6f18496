//! Describing and rendering a model.

mod common;

use rankwise_topics::{Description, Lda};

fn main() {
    let model = Lda::new(100).fit(&common::counts(100)).unwrap().model;
    let describe = || model.summary(&Description { explorer: true, ..Default::default() }).unwrap();
    common::bench("report: describe 100 topics", describe);
    let summary = describe();
    common::bench("report: their page", || rankwise_report::html(&summary));
}
