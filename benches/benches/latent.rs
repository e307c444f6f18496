//! Latent-variable models on planted data.

use criterion::{Criterion, criterion_group, criterion_main};
use rand::RngExt;
use rankwise_core::stream;
use rankwise_latent::multiview::MultiView;
use rankwise_linalg::{Mat, Matrix};

/// Rows around `k` centres, taken in turn.
fn clusters(rows: usize, columns: usize, k: usize, seed: u64) -> Mat<f64> {
    let mut random = stream(seed, 0);
    let centres = Mat::from_fn(k, columns, |_, _| random.random_range(-2.0..2.0));
    Mat::from_fn(rows, columns, |i, j| centres[(i % k, j)] + random.random_range(-1.0..1.0))
}

fn fits(criterion: &mut Criterion) {
    let views = [0, 1, 2].map(|seed| clusters(20_000, 20, 8, seed));
    criterion.bench_function("latent: three views of 20,000 × 20, k = 8", |bencher| {
        bencher.iter(|| MultiView::new(8).fit(views.each_ref().map(Matrix::from)).unwrap())
    });
}

criterion_group!(benches, fits);
criterion_main!(benches);
