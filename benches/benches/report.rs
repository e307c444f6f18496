//! Describing and rendering a model.

mod common;

use rankwise_core::summary::{Chart, Gallery, Image, Mark, Plot, Summary, Trace};
use rankwise_topics::{Description, Lda};

fn main() {
    let model = Lda::new(100).fit(&common::counts(100)).unwrap().model;
    let describe = || model.summary(&Description { explorer: true, ..Default::default() }).unwrap();
    common::bench("report: describe 100 topics", describe);
    let summary = describe();
    common::bench("report: their page", || rankwise_report::html(&summary));

    let page = |plot| Summary { plots: vec![plot], ..Summary::default() };
    let spiral = (0..1_000_000).map(f64::from).map(|i| [i * i.cos(), i * i.sin()]);
    let dots = Trace { mark: Mark::Dots, points: spiral.collect(), ..Trace::default() };
    let scatter = page(Plot::Chart(Chart { traces: vec![dots], ..Chart::default() }));
    common::bench("report: a million dots", || rankwise_report::html(&scatter));

    let wave = |k: usize| Image::sampled("", (64, 64), |i, j| ((k * i + j * j) as f64).sin());
    let images = (0..100).map(wave).collect();
    let gallery = page(Plot::Gallery(Gallery { images, ..Gallery::default() }));
    common::bench("report: 100 images", || rankwise_report::html(&gallery));
}
