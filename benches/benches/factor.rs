//! Separable factorisation.

mod common;

use rankwise_factor::successive_projection;

fn main() {
    let rows = common::random(5000, 100);
    common::bench("factor: 100 anchors among 5,000 rows", || {
        successive_projection(rows.as_ref(), 100, &[]).unwrap()
    });
}
