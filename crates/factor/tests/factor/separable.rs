//! Planted separable matrices are recovered.

use rand::RngExt;
use rankwise_core::{StopRule, stream};
use rankwise_factor::{mixture_weights, successive_projection};
use rankwise_linalg::{Mat, mat, product};

const TIGHT: StopRule = StopRule { max_iterations: 10_000, tolerance: 1e-13 };
const ANCHORS: [usize; 5] = [3, 17, 40, 41, 99];

/// The planted weights, the anchor rows, and their product.
fn planted(scale: f64) -> [Mat<f64>; 3] {
    let mut random = stream(1, 0);
    let anchors = Mat::from_fn(5, 12, |_, _| scale * random.random::<f64>());
    let mut weights = Mat::from_fn(100, 5, |_, _| random.random::<f64>() / 5.0);
    for (topic, row) in ANCHORS.into_iter().enumerate() {
        weights.row_mut(row).fill(0.0);
        weights[(row, topic)] = 1.0;
    }
    let rows = product(weights.as_ref(), anchors.as_ref());
    [weights, anchors, rows]
}

#[test]
fn planted_anchors_and_weights_are_recovered_at_any_scale() {
    for scale in [1e-200, 1.0, 1e200] {
        let [weights, anchors, rows] = planted(scale);
        let mut found = successive_projection(rows.as_ref(), 8, &[]).unwrap();
        found.sort();
        assert_eq!(found, ANCHORS, "no sixth anchor exists");
        let solved = mixture_weights(rows.as_ref(), anchors.as_ref(), TIGHT).unwrap().model;
        assert!((solved - weights).norm_max() < 1e-9);
    }
}

#[test]
fn given_anchors_come_first_and_the_rest_are_found() {
    let mut found = successive_projection(planted(1.0)[2].as_ref(), 5, &[41, 3]).unwrap();
    found[2..].sort();
    assert_eq!(found, [41, 3, 17, 40, 99]);
}

#[test]
fn results_and_errors() {
    let rows = mat![[3.0, 0.0], [0.0, 2.0], [1.0, 1.0], [-1.0, 1.0]];
    let weights = mixture_weights(rows.subrows(2, 2), rows.subrows(0, 2), TIGHT).unwrap().model;
    let columns = format!("{:.3?} {:.3?}", weights.col_as_slice(0), weights.col_as_slice(1));
    insta::assert_snapshot!(columns, @"[0.333, 0.000] [0.500, 0.500]");
    assert_eq!(successive_projection(Mat::zeros(3, 2).as_ref(), 2, &[]), Ok(vec![]));
    let errors = [
        successive_projection(rows.as_ref(), 2, &[4]).unwrap_err(),
        successive_projection(rows.as_ref(), 1, &[0, 1]).unwrap_err(),
        successive_projection(mat![[f64::NAN]].as_ref(), 1, &[]).unwrap_err(),
        mixture_weights(rows.as_ref(), mat![[1.0]].as_ref(), TIGHT).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
