//! Adds noise to some images and takes it out again, in a dictionary learned from the noisy patches alone.
//!
//! Run it with `cargo run --release -p rankwise-recovery --example denoise -- IMAGES.npy`. The array is
//! images × height × width, or has a square image in each row, as the Olivetti faces do.

use std::error::Error;
use std::path::PathBuf;

use rand::RngExt;
use rand_distr::StandardNormal;
use rankwise_core::stream;
use rankwise_io::{Order, TensorOptions, TensorValues, read_tensor};
use rankwise_linalg::{Mat, MatRef};
use rankwise_recovery::{Coding, Dictionary, DictionaryLearning, Omp};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

/// The side of a patch.
const SIDE: usize = 8;
/// So many images are taken, evenly from the file.
const IMAGES: usize = 20;
/// The noise's standard deviation, as a part of the brightest value.
const NOISE: f64 = 0.08;

fn main() -> Result<()> {
    let clean =
        read_images(std::env::args_os().nth(1).ok_or("give a .npy file of images")?.into())?;
    let peak = clean.iter().map(Mat::norm_max).fold(0.0, f64::max);
    let (deviation, mut random) = (NOISE * peak, stream(0, 0));
    let mut noise = |_, _| deviation * random.sample::<f64, _>(StandardNormal);
    let (height, width) = clean[0].shape();
    let noisy =
        Vec::from_iter(clean.iter().map(|image| image + Mat::from_fn(height, width, &mut noise)));

    let mut corners = Vec::new();
    for image in 0..noisy.len() {
        for top in 0..=height - SIDE {
            corners.extend((0..=width - SIDE).map(|left| (image, top, left)));
        }
    }
    let patch = |(image, top, left): (usize, _, _)| noisy[image].submatrix(top, left, SIDE, SIDE);
    let means = Vec::from_iter(corners.iter().map(|&at| patch(at).sum() / (SIDE * SIDE) as f64));
    let patches = Mat::from_fn(corners.len(), SIDE * SIDE, |p, pixel| {
        patch(corners[p])[(pixel / SIDE, pixel % SIDE)] - means[p]
    });

    // Noise seldom overlaps any atom by three deviations, and leaves a residual of about SIDE deviations.
    let learning = DictionaryLearning::new(256, Coding::Penalty(3.0 * deviation));
    let model = learning.fit(patches.as_ref())?.model;
    let dictionary = Dictionary::new(model.atoms())?;
    let pursuit = Omp::residual(1.1 * SIDE as f64 * deviation);
    let codes = pursuit.encode(&dictionary, patches.as_ref())?.model;
    let estimates = dictionary.decode(codes.view())?;

    // Each pixel is the mean of the patches that cover it.
    let covering =
        |place: usize, length: usize| place.min(length - SIDE) + 1 - place.saturating_sub(SIDE - 1);
    let mut denoised = vec![Mat::zeros(height, width); noisy.len()];
    for (p, &(image, top, left)) in corners.iter().enumerate() {
        for (pixel, estimate) in estimates.row(p).iter().enumerate() {
            let (i, j) = (top + pixel / SIDE, left + pixel % SIDE);
            denoised[image][(i, j)] +=
                (estimate + means[p]) / (covering(i, height) * covering(j, width)) as f64;
        }
    }

    let decibels = |images: &[Mat<f64>]| {
        let error: f64 = images.iter().zip(&clean).map(|(a, b)| (a - b).squared_norm_l2()).sum();
        10.0 * (peak * peak * (clean.len() * height * width) as f64 / error).log10()
    };
    let used = codes.view().nnz() as f64 / corners.len() as f64;
    println!("{} patches, with {used:.1} atoms each", corners.len());
    println!("PSNR: {:.1} dB noisy, {:.1} dB denoised", decibels(&noisy), decibels(&denoised));
    Ok(())
}

fn read_images(path: PathBuf) -> Result<Vec<Mat<f64>>> {
    let file = read_tensor(&path, &TensorOptions::default())?;
    let (count, height, width) = match file.shape[..] {
        [count, height, width] => (count, height, width),
        [count, pixels] if pixels.isqrt().pow(2) == pixels => {
            (count, pixels.isqrt(), pixels.isqrt())
        }
        _ => {
            return Err(
                format!("an array of shape {:?} is not a stack of images", file.shape).into()
            );
        }
    };
    if height.min(width) < SIDE {
        return Err(format!("the images are smaller than a patch of {SIDE} × {SIDE}").into());
    }
    let TensorValues::Dense { order, values } = file.values else {
        return Err("the images must be a dense array".into());
    };
    let image = |index: usize| match order {
        Order::RowMajor => MatRef::from_row_major_slice(
            &values[index * height * width..][..height * width],
            height,
            width,
        )
        .to_owned(),
        Order::ColumnMajor => {
            Mat::from_fn(height, width, |i, j| values[index + count * (i + height * j)])
        }
    };
    Ok((0..count).step_by(count.div_ceil(IMAGES)).map(image).collect())
}
