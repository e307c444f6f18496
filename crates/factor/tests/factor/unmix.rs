//! Planted scenes are unmixed: exactly without noise, and closely with it.

use std::ops::ControlFlow;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use rand::RngExt;
use rand_distr::{Gamma, StandardNormal};
use rankwise_core::{Csr, Fit, Persist, Progress, stream};
use rankwise_factor::{Unmixing, UnmixingModel, successive_projection};
use rankwise_linalg::{Mat, MatRef, mat, product};
use rankwise_testkit::{Takes, battery, with_threads};

/// Row 2j is the only pure row of endmember j.
struct Scene {
    endmembers: Mat<f64>,
    abundances: Mat<f64>,
    data: Mat<f64>,
}

impl Scene {
    /// The larger `mixing` is, the further the other rows are from pure.
    fn new(n: usize, d: usize, k: usize, mixing: f64, seed: u64) -> Self {
        let mut random = stream(seed, 0);
        let endmembers = Mat::from_fn(k, d, |_, _| random.random::<f64>());
        let gamma = Gamma::new(mixing, 1.0).unwrap();
        let mut abundances = Mat::from_fn(n, k, |i, j| match i % 2 == 0 && i < 2 * k {
            true => f64::from(i == 2 * j),
            false => random.sample(gamma) + 1e-3,
        });
        abundances.row_iter_mut().for_each(|mut row| row /= row.as_ref().sum());
        let data = product(abundances.as_ref(), endmembers.as_ref());
        Self { endmembers, abundances, data }
    }

    /// Scales each row by up to this factor, either way.
    fn scaled(mut self, most: f64) -> Self {
        let mut random = stream(1, 1);
        self.data
            .row_iter_mut()
            .for_each(|mut row| row *= most.powf(random.random_range(-1.0..1.0)));
        self
    }

    fn noisy(mut self, deviation: f64) -> Self {
        let (mut random, (n, d)) = (stream(2, 2), self.data.shape());
        self.data += Mat::from_fn(n, d, |_, _| deviation * random.sample::<f64, _>(StandardNormal));
        self
    }

    /// Replaces the last rows by random ones, of sizes from 1 to 10⁴.
    fn spoilt(mut self, count: usize) -> Self {
        let mut random = stream(3, 3);
        for (index, row) in self.data.row_iter_mut().rev().take(count).enumerate() {
            row.iter_mut().for_each(|x| *x = random.random::<f64>() * 10f64.powi(index as i32 % 5));
        }
        self
    }

    fn fit(&self) -> UnmixingModel {
        Unmixing::new(self.endmembers.nrows()).fit(&self.data).unwrap().model
    }

    fn pure_rows(&self) -> Vec<usize> {
        (0..self.endmembers.nrows()).map(|j| 2 * j).collect()
    }

    /// The largest angle, in degrees, from a planted endmember to the nearest found.
    fn angle(&self, found: MatRef<'_, f64>) -> f64 {
        let nearest = self.endmembers.row_iter().map(|a| {
            let cosines = found.row_iter().map(|b| a * b.transpose() / a.norm_l2() / b.norm_l2());
            cosines.fold(0.0, f64::max).min(1.0).acos().to_degrees()
        });
        nearest.fold(0.0, f64::max)
    }
}

fn sparse(dense: &Mat<f64>) -> Csr {
    let rows = dense.row_iter().map(|row| (0..).zip(row.iter().copied()).filter(|x| x.1 != 0.0));
    Csr::from_rows(dense.ncols(), rows).unwrap()
}

const SHAPES: [(usize, usize, usize); 7] =
    [(5, 9, 3), (20, 10, 2), (20, 10, 4), (60, 5, 5), (40, 300, 6), (600, 40, 3), (300, 60, 25)];

#[test]
fn noiseless_mixtures_are_recovered_exactly_at_any_scale() {
    for (n, d, k) in SHAPES {
        for (mixing, scale) in [(0.3, 1.0), (1.0, 1e-150), (30.0, 1e150)] {
            let scene = Scene::new(n, d, k, mixing, 1);
            let data = &scene.data * scale;
            let Fit { model, report } = Unmixing::new(k).fit(&data).unwrap();
            assert_eq!(model.rows(), scene.pure_rows(), "{n} × {d}");
            assert_eq!(model.endmembers(), &scene.endmembers * scale);
            assert!((model.abundances() - &scene.abundances).norm_max() < 1e-10);
            assert!(model.relative_error() < 1e-13 && report.warnings.is_empty());
            assert_eq!(model.transform(&data).unwrap(), model.abundances());
        }
    }
}

#[test]
fn rows_of_any_scale_are_noticed_and_recovered_exactly() {
    for ((n, d, k), most) in SHAPES.into_iter().flat_map(|shape| [(shape, 2.0), (shape, 1e4)]) {
        let scene = Scene::new(n, d, k, 1.0, 2).scaled(most);
        for settings in [Unmixing::new(k), Unmixing::new(k).sum_to_one(false)] {
            let model = settings.fit(&scene.data).unwrap().model;
            assert_eq!(model.rows(), scene.pure_rows(), "{n} × {d}, {most}");
            assert!(!model.sums_to_one() && model.relative_error() < 1e-13);
        }
        let model = Unmixing::new(k).sum_to_one(true).fit(&scene.data).unwrap().model;
        assert!(model.abundances().row_iter().all(|row| (row.sum() - 1.0).abs() < 1e-12));
    }
}

#[test]
fn noise_is_averaged_away() {
    for (n, d, k) in [(300, 100, 3), (3000, 50, 4), (1000, 100, 10)] {
        for (mixing, noise) in [(0.1, 0.01), (0.1, 0.1), (1.0, 0.003), (1.0, 0.05)] {
            let scene = Scene::new(n, d, k, mixing, 3).noisy(noise);
            let rows = successive_projection(scene.data.as_ref(), k, &[]).unwrap();
            let plain = scene.angle(Mat::from_fn(k, d, |i, j| scene.data[(rows[i], j)]).as_ref());
            let model = scene.fit();
            let angle = scene.angle(model.endmembers());
            assert!(angle < 0.7 * plain, "{n} × {d}, {mixing}, {noise}: {angle} against {plain}");
            assert!(model.sums_to_one() && model.outliers().is_empty());
        }
    }
}

#[test]
fn dark_noisy_rows_do_not_become_endmembers() {
    let scene = Scene::new(2000, 60, 4, 0.3, 4).scaled(30.0).noisy(0.02);
    let model = scene.fit();
    assert!(!model.sums_to_one() && scene.angle(model.endmembers()) < 1.0);
}

#[test]
fn scales_are_noticed_under_strong_noise() {
    for (most, noise) in [(1.2, 0.1), (1.7, 0.2)] {
        let scene = Scene::new(3000, 100, 5, 0.5, 4).scaled(most).noisy(noise);
        let model = scene.fit();
        let forced = Unmixing::new(5).sum_to_one(true).fit(&scene.data).unwrap().model;
        assert!(!model.sums_to_one());
        assert!(scene.angle(model.endmembers()) < scene.angle(forced.endmembers()));
    }
}

#[test]
fn noise_alone_is_not_taken_for_scales() {
    for (n, d, k) in [(20, 10, 3), (30, 7, 5), (300, 6, 5), (40, 300, 6)] {
        for seed in 0..20 {
            let scene = Scene::new(n, d, k, 1.0, seed).noisy(0.01);
            assert!(scene.fit().sums_to_one(), "{n} × {d}, seed {seed}");
        }
    }
}

#[test]
fn outliers_are_set_aside() {
    for (n, d, k, count) in [(30, 20, 3, 2), (100, 30, 5, 8), (2000, 40, 4, 5), (2000, 40, 4, 200)]
    {
        for (noise, most) in [(0.0, 1.0), (0.0, 3.0), (0.01, 1.0)] {
            let scene = Scene::new(n, d, k, 1.0, 5).scaled(most).noisy(noise).spoilt(count);
            let model = scene.fit();
            assert_eq!(model.outliers(), Vec::from_iter(n - count..n), "{n}, {noise}, {most}");
            assert!(noise > 0.0 || model.rows() == scene.pure_rows());
            assert!(scene.angle(model.endmembers()) < 1e-5 + 150.0 * noise);
        }
    }
}

#[test]
fn repeated_and_overexposed_outliers_are_set_aside_unless_kept() {
    let mut scene = Scene::new(400, 30, 3, 1.0, 6).noisy(0.005);
    (390..396).for_each(|i| scene.data.row_mut(i).iter_mut().step_by(2).for_each(|x| *x = 50.0));
    scene
        .data
        .row_mut(399)
        .iter_mut()
        .zip(scene.endmembers.row(0).iter())
        .for_each(|(x, e)| *x = 9.0 * e);
    let model = scene.fit();
    assert_eq!(model.outliers(), [390, 391, 392, 393, 394, 395, 399]);
    assert!(model.sums_to_one() && scene.angle(model.endmembers()) < 1.0);
    let kept = Unmixing::new(3).keep_outliers(true).fit(&scene.data).unwrap().model;
    assert!(kept.outliers().is_empty() && kept.rows()[2] >= 390);
}

#[test]
fn an_endmember_in_one_row_only_is_no_outlier() {
    for noise in [0.0, 0.002] {
        let mut scene = Scene::new(200, 30, 3, 1.0, 7).noisy(noise).spoilt(1);
        scene.endmembers.resize_with(4, 30, |_, j| scene.data[(199, j)]);
        let model = scene.fit();
        assert!(model.rows() == [0, 2, 4, 199] && model.outliers().is_empty());
    }
}

#[test]
fn zero_rows_and_a_k_above_the_rank_do_no_harm() {
    for most in [1.0, 3.0] {
        let mut scene = Scene::new(50, 8, 3, 1.0, 8).scaled(most);
        scene.data.subrows_mut(20, 30).fill(0.0);
        assert_eq!(scene.fit().rows(), [0, 2, 4]);
        let model = Unmixing::new(5).fit(&scene.data).unwrap().model;
        assert_eq!(model.rows(), [0, 2, 4, 0, 2]);
        assert_eq!(model.abundances().subcols(3, 2).norm_max(), 0.0);
    }
    let square = Mat::from_fn(9, 4, |i, j| [i / 3, 2 - i / 3, i % 3, 2 - i % 3][j] as f64);
    assert_eq!(Unmixing::new(4).fit(&square).unwrap().model.rows(), [0, 2, 6, 8]);
}

#[test]
fn layout_and_threads_do_not_matter() {
    let scene = Scene::new(3000, 40, 4, 0.5, 9).noisy(0.02).spoilt(3);
    let [one, three] = [1, 3].map(|threads| with_threads(threads, || scene.fit()));
    assert_eq!(one.to_parts(), three.to_parts());
    let misfit = product(one.abundances(), one.endmembers()) - &scene.data;
    let (settings, columns) = (Unmixing::new(4), scene.data.transpose().to_owned());
    for other in [settings.fit(&sparse(&scene.data)), settings.fit(columns.transpose())] {
        let other = other.unwrap().model;
        assert!((other.endmembers() - one.endmembers()).norm_max() < 1e-6);
        assert!((other.relative_error() - misfit.norm_l2() / scene.data.norm_l2()).abs() < 1e-7);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 1000, rng_seed: RngSeed::Fixed(0), ..Default::default() })]

    #[test]
    fn any_small_matrix_gives_feasible_abundances(
        values in prop::collection::vec(prop::sample::select(&[0.0, 0.0, 0.0, 1.0, 1.0, 2.0, -1.0, 1e-14, 1e14]), 96),
        n in 1usize..17, d in 1usize..7, k in 1usize..7, sum_to_one: bool,
    ) {
        let data = MatRef::from_row_major_slice(&values[..n * d], n, d);
        let model = Unmixing::new(k.min(n).min(d)).sum_to_one(sum_to_one).fit(data).unwrap().model;
        prop_assert!(UnmixingModel::from_parts(&model.to_parts()).is_ok());
        for row in model.abundances().row_iter() {
            prop_assert!(row.iter().all(|&x| x >= 0.0) && (!sum_to_one || (row.sum() - 1.0).abs() < 1e-12));
        }
    }
}

#[test]
fn the_battery() {
    insta::assert_snapshot!(battery(
        &[Takes::AnyScale],
        |data, k, seed| Ok(Unmixing::new(k).seed(seed).fit(data)?.model),
        |model: &UnmixingModel, data| {
            Ok(model
                .transform(data)?
                .col_iter()
                .flat_map(|column| column.iter().copied())
                .collect())
        },
    ));
}

#[test]
fn warnings_and_errors() {
    let scene = Scene::new(40, 12, 3, 1.0, 1).scaled(3.0).spoilt(2);
    let cancel = |_: Progress| ControlFlow::Break(());
    let fits = [
        Unmixing::new(3).fit(&scene.data),
        Unmixing::new(3).sum_to_one(true).fit(scene.data.subrows(0, 30)),
        Unmixing::new(2).fit(&Mat::zeros(3, 3)),
        Unmixing::new(2).fit(&Mat::full(3, 3, 1.0)),
        Unmixing::new(1).fit(&mat![[1.0, 2.0], [2.0, 1.0], [1.0, f64::MIN]]),
        Unmixing::new(3).observer(&cancel).fit(&scene.data),
    ];
    let messages =
        fits.map(|fit| fit.map_or_else(|e| e.to_string(), |fit| fit.report.warnings.join("\n")));
    insta::assert_snapshot!(messages.join("\n\n"));
}
