use rankwise_linalg::{Mat, MatRef, mat};
use rankwise_tensor::moments::{Moments, ThirdMoment, ViewMoments, whiten};
use rankwise_tensor::{Dense, PowerMethod, SymmetricModel};
use rankwise_testkit::with_threads;

use crate::{distance, factors};

/// The classes of ten samples, which give the weights 0.1, 0.3 and 0.6.
const CLASSES: [usize; 10] = [2, 1, 2, 2, 0, 1, 2, 2, 1, 2];

#[track_caller]
fn assert_mixture(model: &SymmetricModel, centres: &Mat<f64>) {
    for (found, weight) in model.weights.iter().zip([0.1, 0.3, 0.6]) {
        assert!((found - weight).abs() < 1e-9, "{:?}", model.weights);
    }
    assert!((&model.vectors - centres).norm_max() < 1e-9);
}

#[test]
fn merged_shards_give_the_moments_of_the_definition() {
    let rows = factors(&[1500], 5, -0.5, 0).remove(0);
    let (head, tail) = rows.split_at_row(200);
    let mut moments = Moments::of(head).unwrap();
    moments.merge(&Moments::of(tail).unwrap()).unwrap();
    moments.merge(&Moments::of(rows.get(..0, ..)).unwrap()).unwrap();
    let mean = |rows: MatRef<'_, f64>, index: &[usize]| {
        rows.row_iter().map(|row| index.iter().map(|&i| row[i]).product::<f64>()).sum::<f64>()
            / 1500.0
    };
    assert!((0..5).all(|i| (moments.first()[i] - mean(rows.as_ref(), &[i])).abs() < 1e-14));
    assert!(
        (moments.second() - Mat::from_fn(5, 5, |i, j| mean(rows.as_ref(), &[i, j]))).norm_max()
            < 1e-14
    );

    let whitening = whiten(moments.second().as_ref(), 3).unwrap();
    let third = |threads| {
        with_threads(threads, || {
            let mut third = ThirdMoment::of(head, &whitening).unwrap();
            third.merge(&ThirdMoment::of(tail, &whitening).unwrap()).unwrap();
            third.mean()
        })
    };
    let full = Dense::from_fn(&[5; 3], |index| mean(rows.as_ref(), index)).unwrap();
    assert!(
        distance(&full.multilinear(&[whitening.forward.as_ref(); 3]).unwrap(), &third(1)) < 1e-12
    );
    assert_eq!(third(1), third(3));
}

#[test]
fn whitening_recovers_vectors_that_are_not_orthogonal() {
    let centres = factors(&[7], 3, 0.0, 1).remove(0);
    let rows = Mat::from_fn(10, 7, |sample, i| centres[(i, CLASSES[sample])]);
    let whitening = whiten(Moments::of(rows.as_ref()).unwrap().second().as_ref(), 3).unwrap();
    let third = ThirdMoment::of(rows.as_ref(), &whitening).unwrap().mean();
    let white = PowerMethod::new(3).fit(&third).unwrap().model;
    assert_mixture(&white.unwhiten(&whitening).unwrap(), &centres);
}

#[test]
fn three_views_give_the_last_views_vectors_despite_noise_of_their_own() {
    let (centres, noise) = (factors(&[4, 6, 5], 3, -1.0, 2), factors(&[4, 6, 5], 3, -1.0, 3));
    // Each sample comes with all eight signs of its views' noise, so the noise is exactly independent.
    let views = [0, 1, 2].map(|view| {
        Mat::from_fn(80, centres[view].nrows(), |sample, i| {
            let (place, sign) =
                ((i, CLASSES[sample / 8]), if sample >> view & 1 == 0 { 1.0 } else { -1.0 });
            centres[view][place] + sign * noise[view][place]
        })
    });
    let [head, tail] =
        [0..33, 33..80].map(|rows| views.each_ref().map(|view| view.get(rows.clone(), ..)));
    let mut moments = ViewMoments::of(head).unwrap();
    moments.merge(&ViewMoments::of(tail).unwrap()).unwrap();
    let mean = &centres[1] * mat![[0.1], [0.3], [0.6]];
    assert!((0..6).all(|i| (moments.first()[1][i] - mean[(i, 0)]).abs() < 1e-14));
    let symmetrized = moments.symmetrize(3).unwrap();
    let mut third = symmetrized.third(head).unwrap();
    third.merge(&symmetrized.third(tail).unwrap()).unwrap();
    let white = PowerMethod::new(3).fit(&third.mean()).unwrap().model;
    assert_mixture(&white.unwhiten(&symmetrized.whitening).unwrap(), &centres[2]);
}

#[test]
fn errors() {
    let (second, wide) = (mat![[2.0, 0.0], [0.0, -1.0]], mat![[1.0, 2.0, 3.0]]);
    let whitening = whiten(second.as_ref(), 1).unwrap();
    let errors = [
        whiten(second.as_ref(), 2).unwrap_err(),
        whiten(second.as_ref(), 0).unwrap_err(),
        Moments::of(mat![[1.0, f64::NAN]].as_ref()).unwrap_err(),
        Moments::of(second.as_ref())
            .unwrap()
            .merge(&Moments::of(wide.as_ref()).unwrap())
            .unwrap_err(),
        ThirdMoment::of(wide.as_ref(), &whitening).unwrap_err(),
        ViewMoments::of([wide.as_ref(), wide.as_ref(), second.as_ref()]).unwrap_err(),
        ViewMoments::of([wide.as_ref(); 3]).unwrap().symmetrize(2).unwrap_err(),
    ];
    insta::assert_snapshot!(errors.map(|error| error.to_string()).join("\n"));
}
