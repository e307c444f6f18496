use rankwise_linalg::{Mat, product};

use crate::random;

#[test]
fn every_way_of_cutting_a_product_gives_the_plain_sums_at_any_thread_count() {
    for (m, inner, n) in [(3, 0, 2), (5, 4, 3), (3001, 40, 30), (30, 3001, 40), (30, 40, 3001)] {
        let (left, right) = (random(m, inner, 1), random(inner, n, 2));
        let plain = Mat::from_fn(m, n, |i, j| {
            (0..inner).map(|l| left[(i, l)] * right[(l, j)]).sum::<f64>()
        });
        let [one, three] = [1, 3].map(|threads| {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
            pool.install(|| product(left.as_ref(), right.as_ref()))
        });
        assert!((&one - &plain).norm_max() < 1e-11);
        assert!(one == three);
    }
}
