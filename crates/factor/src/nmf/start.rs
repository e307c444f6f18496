//! The start: the nonnegative double SVD of Boutsidis and Gallopoulos, from a rough truncated SVD.

use rand::RngExt;
use rankwise_core::{Result, stream};
use rankwise_linalg::{Eigen, Mat, orthonormal_basis, symmetric_eigen};

use super::problem::{Problem, Side};
use super::products::Products;
use super::real::{Real, convert, gram, zeros};

const OVERSAMPLING: usize = 10;

/// With fewer passes, the slowly falling spectra of word counts lead to worse minima.
const PASSES: usize = 4;

/// The least entry of the start, over that of a constant one.
const FLOOR: f64 = 0.1;

/// `w` and the transpose of `h`. Missing entries count as zeros here.
pub(super) fn start(
    problem: &Problem<'_>,
    data: &mut Products<'_, f32>,
    total: f64,
    k: usize,
    seed: u64,
) -> Result<[Mat<f32>; 2]> {
    let [mut w, mut h] = singular_pairs(problem, data, k, seed)?;
    for a in 0..k {
        keep_larger_sign(w.col_as_slice_mut(a), h.col_as_slice_mut(a));
    }
    // Every entry starts positive, so that the fit covers all the data and no component is ruled
    // out.
    let (n, d) = problem.data.shape();
    let level = (total / (n as f64 * d as f64 * k as f64)).sqrt() * FLOOR;
    let balance = (d as f64 / n as f64).powf(0.25);
    for (factor, floor) in [(&mut w, level * balance), (&mut h, level / balance)] {
        for a in 0..k {
            factor
                .col_as_slice_mut(a)
                .iter_mut()
                .for_each(|entry| *entry = entry.max(floor as f32));
        }
    }
    Ok([w, h])
}

/// Leading left and right singular vectors, scaled so that each pair's product is its term of the
/// SVD. Subspace iteration orthonormalises on the shorter side only.
fn singular_pairs(
    problem: &Problem<'_>,
    data: &mut Products<'_, f32>,
    k: usize,
    seed: u64,
) -> Result<[Mat<f32>; 2]> {
    let tall = problem.lines(Side::Rows) >= problem.lines(Side::Columns);
    let (long, short) =
        if tall { (Side::Rows, Side::Columns) } else { (Side::Columns, Side::Rows) };
    let width = (k + OVERSAMPLING).min(problem.lines(short));
    let mut random = stream(seed, 0);
    let mut basis = Mat::from_fn(problem.lines(short), width, |_, _| random.random::<f32>() - 0.5);
    let mut image = zeros(problem.lines(long), width);
    let passes = if width == problem.lines(short) { 1 } else { PASSES };
    let mut next = zeros(problem.lines(short), width);
    for pass in 1..=passes {
        data.multiply(long, &basis, &mut image);
        data.multiply(short, &image, &mut next);
        if pass < passes {
            f32::multiply(basis.as_mut(), next.as_ref(), whitening(&next)?.as_ref());
        }
    }
    basis = convert(&orthonormal_basis(convert::<f32, f64>(&next).as_ref()));
    data.multiply(long, &basis, &mut image);
    let rotation: Mat<f32> = convert(&symmetric_eigen(gram(&image).as_ref())?.vectors);
    let sides = if tall { [image, basis] } else { [basis, image] };
    Ok(sides.map(|side| {
        let mut vectors = zeros(side.nrows(), k);
        f32::multiply(vectors.as_mut(), side.as_ref(), rotation.get(.., ..k));
        vectors
    }))
}

/// What makes the columns roughly orthonormal, which is all that the next pass needs. It costs far
/// less than a QR, and being invertible it keeps the directions that rounding hides from it.
fn whitening(columns: &Mat<f32>) -> Result<Mat<f32>> {
    let (gram, width) = (gram(columns), columns.ncols());
    let scales = Vec::from_iter((0..width).map(|a| gram[(a, a)].sqrt().max(f32::TINY).recip()));
    let cosines = Mat::from_fn(width, width, |a, b| gram[(a, b)] * scales[a] * scales[b]);
    let Eigen { values, vectors } = symmetric_eigen(cosines.as_ref())?;
    let least = <f32 as Real>::EPSILON * width as f64;
    let entry = |a: usize, b: usize| scales[a] * vectors[(a, b)] / values[b].max(least).sqrt();
    Ok(Mat::from_fn(width, width, |a, b| entry(a, b) as f32))
}

/// Keeps the positive parts of both vectors or the negative, whichever have the larger product, and
/// gives them equal lengths.
fn keep_larger_sign(left: &mut [f32], right: &mut [f32]) {
    let length = |values: &[f32], sign: f32| {
        values.iter().map(|value| f64::from((sign * value).max(0.0)).powi(2)).sum::<f64>().sqrt()
    };
    let [positive, negative] =
        [1.0, -1.0].map(|sign| (sign, length(left, sign), length(right, sign)));
    let (sign, l, r) =
        if positive.1 * positive.2 >= negative.1 * negative.2 { positive } else { negative };
    for (values, ratio) in [(left, r / l), (right, l / r)] {
        let scale = if l * r > 0.0 { ratio.sqrt() as f32 } else { 0.0 };
        values.iter_mut().for_each(|value| *value = (sign * *value).max(0.0) * scale);
    }
}
