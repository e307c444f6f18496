//! Places topics in the plane, so that those which share words lie close.

use rankwise_core::Result;
use rankwise_linalg::{Lanczos, Mat, gram};

use crate::TopicModel;

/// Positions whose distances follow the topics' Bhattacharyya distances.
///
/// Classical scaling gives the start. Alone it piles most topics in one spot, since two axes hold
/// little of k nearly orthogonal vectors, so stress majorisation follows, weighted to near neighbours.
pub(super) fn positions(model: &TopicModel) -> Result<Vec<[f64; 2]>> {
    let k = model.topic_count();
    if k == 1 {
        return Ok(vec![[0.0; 2]]);
    }
    let affinity = gram(
        Mat::from_fn(model.word_count(), k, |word, topic| model.topic(topic)[word].sqrt()).as_ref(),
    );
    let distances = Mat::from_fn(k, k, |a, b| -affinity[(a, b)].clamp(1e-3, 0.999).ln());
    let means: Vec<f64> =
        distances.col_iter().map(|column| column.squared_norm_l2() / k as f64).collect();
    let mean = means.iter().sum::<f64>() / k as f64;
    let centred =
        Mat::from_fn(k, k, |a, b| (means[a] + means[b] - mean - distances[(a, b)].powi(2)) / 2.0);
    let axes = Lanczos::new(2).tolerance(1e-2).solve(&centred.as_ref())?.model;
    let start =
        |topic| [0, 1].map(|axis| axes.vectors[(topic, axis)] * axes.values[axis].max(1e-6).sqrt());
    let mut points: Vec<[f64; 2]> = (0..k).map(start).collect();

    for _ in 0..(20_000 / k).clamp(10, 100) {
        for topic in 0..k {
            let (mut sum, mut total) = ([0.0; 2], 0.0);
            for other in (0..k).filter(|&other| other != topic) {
                let (wanted, from) = (distances[(other, topic)], points[other]);
                let offset = [0, 1].map(|axis| points[topic][axis] - from[axis]);
                let stretch = wanted / (offset[0].powi(2) + offset[1].powi(2)).sqrt().max(1e-12);
                let weight = wanted.powi(-4);
                sum = [0, 1].map(|axis| sum[axis] + weight * (from[axis] + stretch * offset[axis]));
                total += weight;
            }
            points[topic] = sum.map(|sum| sum / total);
        }
    }
    Ok(points)
}
