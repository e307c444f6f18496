//! Arithmetic on the factors of a CP model, whose weights are in the lengths of their columns.

use rand::RngExt;
use rankwise_core::Stream;
use rankwise_linalg::{Mat, scale_columns};

/// The entrywise product of k × k Gram matrices: the inner products of the components, over those modes.
pub(crate) fn congruence_of<'a>(grams: impl Iterator<Item = &'a Mat<f64>>, k: usize) -> Mat<f64> {
    let mut out = Mat::ones(k, k);
    for gram in grams {
        for r in 0..k {
            out.col_as_slice_mut(r).iter_mut().zip(gram.col_as_slice(r)).for_each(|(x, y)| *x *= y);
        }
    }
    out
}

/// Brings every column to unit length, or leaves it zero, and gives the components' weights.
pub(crate) fn normalize(factors: &mut [Mat<f64>]) -> Vec<f64> {
    let mut weights = vec![1.0; factors[0].ncols()];
    for factor in factors {
        let lengths = Vec::from_iter(factor.col_iter().map(|column| column.norm_l2()));
        weights.iter_mut().zip(&lengths).for_each(|(weight, length)| *weight *= length);
        scale_columns(factor, lengths.iter().map(|length| length.max(1e-300).recip()));
    }
    weights
}

/// Gives the columns of a component equal lengths.
pub(crate) fn balance(factors: &mut [Mat<f64>]) {
    let (weights, order) = (normalize(factors), factors.len() as f64);
    let lengths = weights.iter().map(|weight| weight.powf(order.recip()));
    factors.iter_mut().for_each(|factor| scale_columns(factor, lengths.clone()));
}

/// Turns columns over in pairs, so that in all modes but the first their larger part is positive.
pub(crate) fn orient(factors: &mut [Mat<f64>]) {
    let (first, others) = factors.split_first_mut().expect("a tensor has a mode");
    for factor in others {
        let lean = factor.col_iter().map(|column| column.iter().map(|x| x * x.abs()).sum::<f64>());
        let signs = Vec::from_iter(lean.map(|lean| if lean < 0.0 { -1.0 } else { 1.0 }));
        scale_columns(factor, signs.iter().copied());
        scale_columns(first, signs);
    }
}

/// Factors with entries drawn evenly from between `least` and 1, whose model has about this sum of `squares`.
pub(crate) fn random(
    shape: &[usize],
    k: usize,
    least: f64,
    squares: f64,
    random: &mut Stream,
) -> Vec<Mat<f64>> {
    let draw = |&length: &usize| Mat::from_fn(length, k, |_, _| random.random_range(least..1.0));
    let mut factors = Vec::from_iter(shape.iter().map(draw));
    normalize(&mut factors);
    factors[0] *= squares.sqrt() / k as f64;
    factors
}
