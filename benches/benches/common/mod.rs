//! What the benchmarks share.
#![allow(dead_code, reason = "each benchmark uses a part")]

use std::time::Duration;

use criterion::Criterion;
use rand::RngExt;
use rankwise_core::{Csr, stream};
use rankwise_linalg::Mat;
use rankwise_testkit::{PlantedLda, TopicShape, themed_documents};

/// Times `work`, briefly: a run of all benchmarks should take a few minutes.
pub fn bench<T>(name: &str, mut work: impl FnMut() -> T) {
    let brief = Criterion::default().sample_size(10).warm_up_time(Duration::from_millis(500));
    let mut criterion = brief.measurement_time(Duration::from_secs(2)).configure_from_args();
    criterion.bench_function(name, |bencher| bencher.iter(&mut work));
}

/// 10,000 documents of 100 tokens over 10,000 words.
pub fn counts(topics: usize) -> Csr {
    let alpha = vec![2.0 / topics as f64; topics];
    PlantedLda::new(alpha, 10_000, TopicShape::Dirichlet(0.05), 0).sample(10_000, 100.0, 0).counts
}

/// 20,000 texts, about 10 MB.
pub fn texts() -> Vec<String> {
    themed_documents(20_000, 0).into_iter().map(|document| document.text).collect()
}

pub fn random(rows: usize, columns: usize) -> Mat<f64> {
    let mut random = stream(0, 0);
    Mat::from_fn(rows, columns, |_, _| random.random())
}
