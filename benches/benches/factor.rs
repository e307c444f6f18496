//! Each estimator, at a small size and a usual one.

mod common;

use common::{bench, random};
use rand::RngExt;
use rankwise_core::stream;
use rankwise_factor::{
    Completion, Loss, LowRank, Lsi, Nmf, Pca, RobustPca, Unmixing, successive_projection,
};
use rankwise_linalg::{Mat, product};

/// A copy in which about this share of the entries is `value`.
fn spoil(matrix: &Mat<f64>, share: f64, value: f64) -> Mat<f64> {
    let mut random = stream(1, 0);
    Mat::from_fn(matrix.nrows(), matrix.ncols(), |i, j| {
        if random.random_bool(share) { value } else { matrix[(i, j)] }
    })
}

fn main() {
    for (size, rows, columns, k) in [("20 × 10", 20, 10, 2), ("2,000 × 200", 2000, 200, 10)] {
        let name = |method: &str| format!("factor: {method} of {size}, k = {k}");
        let exact = product(random(rows, k).as_ref(), random(k, columns).as_ref());
        let noisy = &exact + random(rows, columns) * 0.01;
        let (gaps, corrupted) = (spoil(&exact, 0.3, f64::NAN), spoil(&exact, 0.05, 10.0));
        bench(&name("SVD"), || LowRank::new(k).fit(&noisy).unwrap());
        bench(&name("PCA"), || Pca::new(k).fit(&noisy).unwrap());
        bench(&name("NMF"), || Nmf::new(k).fit(&noisy).unwrap());
        bench(&name("unmixing"), || Unmixing::new(k).fit(&noisy).unwrap());
        bench(&name("completion"), || Completion::new().rank(k).penalty(0.1).fit(&gaps).unwrap());
        bench(&name("robust PCA"), || RobustPca::new().fit(&corrupted).unwrap());
    }

    let counts = common::counts(20);
    let name = |method: &str| format!("factor: {method} of 1M tokens, k = 20");
    bench(&name("PCA"), || Pca::new(20).fit(&counts).unwrap());
    bench(&name("LSI"), || Lsi::new(20).fit(&counts).unwrap());
    bench(&name("NMF"), || Nmf::new(20).fit(&counts).unwrap());
    bench(&name("KL NMF"), || Nmf::new(20).loss(Loss::KullbackLeibler).fit(&counts).unwrap());

    let rows = random(5000, 100);
    bench("factor: 100 anchors among 5,000 rows", || {
        successive_projection(rows.as_ref(), 100, &[]).unwrap()
    });
}
