use rankwise_linalg::{Mat, mat};
use rankwise_tensor::{
    Cp, CpModel, Dense, Description, Stability, Tucker, Uniqueness, core_consistency,
    factor_match_score, kruskal_rank,
};

use crate::{factors, mapped, noisy, outer_sum};

#[test]
fn kruskal_ranks_of_known_matrices() {
    let cases = [
        (mat![[1.0, 0.0, 1.0], [0.0, 1.0, 1.0], [0.0, 0.0, 1.0]], 3),
        (mat![[1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 1.0], [0.0, 0.0, 1.0, 0.0]], 2),
        (mat![[1.0, 0.0, -2.0], [0.0, 1.0, 0.0]], 1),
        (mat![[1.0, 0.0], [0.0, 0.0]], 0),
        // Any four columns of a Vandermonde matrix are independent.
        (Mat::from_fn(4, 9, |i, j| (j as f64 / 4.0 - 1.0).powi(i as i32)), 4),
    ];
    for (matrix, rank) in cases {
        assert_eq!(kruskal_rank(matrix.as_ref()), Ok(rank..=rank));
    }
    let large = kruskal_rank(factors(&[30], 60, -1.0, 1)[0].as_ref()).unwrap();
    assert!((3..30).contains(large.start()) && *large.end() == 30);
}

#[test]
fn kruskals_condition_holds_up_to_its_bound() {
    for (k, proven) in [(1, true), (5, true), (6, false)] {
        let model = CpModel::new(factors(&[4, 4, 4], k, -1.0, 1)).unwrap();
        assert_eq!(Uniqueness::of(&model).unwrap().proven, proven);
    }
}

#[test]
fn core_consistency_counts_what_lies_off_the_diagonal() {
    let model = CpModel::new(vec![Mat::identity(2, 2); 3]).unwrap();
    let tensor = Dense::new(&[2, 2, 2], vec![1.0, 0.5, 0.0, 0.0, 0.0, 0.0, f64::NAN, 1.0]).unwrap();
    assert!((core_consistency(&tensor, &model).unwrap().unwrap() - 87.5).abs() < 1e-12);
}

#[test]
fn the_match_score_sees_through_order_and_sign_but_not_angle_or_size() {
    let planted = factors(&[5, 6, 7], 3, -1.0, 1);
    let signs = [-2.0, 0.5, -1.0];
    let shuffled = Vec::from_iter(
        planted.iter().zip(signs).map(|(factor, sign)| factor.reverse_cols() * sign),
    );
    let score =
        |a, b| factor_match_score(&CpModel::new(a).unwrap(), &CpModel::new(b).unwrap()).unwrap();
    assert!((score(planted, shuffled) - 1.0).abs() < 1e-14);
    let (along, across) = (mat![[1.0], [0.0]], mat![[1.2], [1.6]]);
    assert!((score(vec![along.clone(); 2], vec![along, across]) - 0.3).abs() < 1e-14);
}

#[test]
fn discs_grow_in_proportion_to_the_noise() {
    let planted = factors(&[12, 5, 10], 3, -1.0, 1);
    let (model, truth) = (CpModel::new(planted.clone()).unwrap(), outer_sum(&planted));
    let [none, little, more, much] = [0.0, 1e-6, 1e-5, 30.0]
        .map(|level| Stability::of(&noisy(&truth, level, 1), &model, 0).unwrap().unwrap());
    assert!(none.discs.iter().all(|disc| disc.radius < 1e-12) && none.gap > 0.1);
    assert!((more.discs[0].radius / little.discs[0].radius - 10.0).abs() < 0.01);
    assert!(more.isolated() == 3 && much.isolated() < 3);
}

#[test]
fn a_comparison_chooses_the_planted_rank() {
    let truth = outer_sum(&factors(&[14, 15, 16], 3, 0.0, 1));
    for level in [0.0, 0.05] {
        let data = noisy(&truth, level, 1);
        let comparison = Cp::new(1).compare(&[5, 4, 3, 2, 1], &data).unwrap();
        assert_eq!(comparison.fit.model.weights().len(), 3);
        assert!(comparison.candidates[2].core_consistency.unwrap() > 99.0);
        let (tensor, candidates) = (Some((&data).into()), &comparison.candidates);
        let summary = comparison.fit.model.summary(&Description {
            tensor,
            candidates,
            plots: true,
            report: None,
        });
        assert_eq!((summary.tables.len(), summary.plots.len()), (3, 5));
    }
}

#[test]
fn new_slices_get_the_scores_that_they_were_made_from() {
    let planted = factors(&[8, 9, 10], 3, 0.0, 1);
    let (training, mixture) = (outer_sum(&planted), factors(&[8], 4, 0.0, 2).remove(0));
    let new = training.mode_product(0, mixture.transpose()).unwrap();
    let gappy = mapped(&new, |place, x| if place % 7 == 0 { f64::NAN } else { x });
    for nonnegative in [false, true] {
        let model = Cp::new(3).nonnegative(nonnegative).fit(&training).unwrap().model;
        for slices in [&new, &gappy] {
            assert!(
                (model.transform(slices).unwrap() - mixture.transpose() * model.scores())
                    .norm_max()
                    < 1e-7
            );
        }
        assert!(model.transform(&outer_sum(&planted[1..])).is_err());
    }
    let model = Tucker::new(&[3, 3, 3]).fit(&training).unwrap().model;
    assert!(
        (model.transform(&new).unwrap() - mixture.transpose() * model.scores()).norm_max() < 1e-9
    );
}
