//! What a fit says of itself is true.

use rankwise_core::summary::{Plot, Value};
use rankwise_core::{Persist, Status};
use rankwise_linalg::Mat;
use rankwise_tensor::{
    Candidate, Cp, CpModel, Dense, Description, Jennrich, Tensor, Tucker, Uniqueness,
    core_consistency,
};

use crate::{factors, mapped, noise, noisy, outer_sum};

/// Of rank 3, and the limit of tensors of rank 2.
fn border(length: usize) -> Dense<'static> {
    Dense::from_fn(&[length; 3], |index| f64::from(index.iter().sum::<usize>() == 1)).unwrap()
}

#[test]
fn a_border_rank_is_degenerate_from_every_start() {
    for (length, seed) in (2..4).flat_map(|length| (0..25).map(move |seed| (length, seed))) {
        let fit = Cp::new(2).seed(seed).fit(&border(length)).unwrap();
        assert_eq!(fit.report.status, Status::Degenerate, "{length}, {seed}");
    }
}

#[test]
fn an_optimum_is_not_degenerate_though_its_weights_are_several_times_the_norm() {
    for (seed, level) in [(1, 0.0), (2, 0.001), (3, 0.01)] {
        let mut planted = factors(&[12, 12, 12], 2, 0.75, seed);
        let norms = CpModel::new(planted.clone()).unwrap().weights().to_vec();
        planted[0].col_mut(1).iter_mut().for_each(|x| *x = -*x);
        let data = noisy(&outer_sum(&planted), level, seed);
        assert!(norms[1] > 3.0 * Tensor::from(&data).sum_of_squares().sqrt());
        let fit = Cp::new(2).fit(&data).unwrap();
        assert_eq!(fit.report.status, Status::Converged, "{level}");
        assert!((fit.model.weights()[0] / norms[0] - 1.0).abs() < 0.2, "{level}");
    }
}

#[test]
fn three_components_can_diverge_together() {
    // The second derivative of a curve of rank-one tensors is a limit of tensors of rank 3, and has rank 5.
    let data = Dense::from_fn(&[3; 3], |at| f64::from(at.iter().sum::<usize>() == 2)).unwrap();
    for seed in 0..5 {
        assert_eq!(Cp::new(3).seed(seed).fit(&data).unwrap().report.status, Status::Degenerate);
    }
}

#[test]
fn a_stored_model_stays_degenerate() {
    let fit = Cp::new(2).fit(&border(2)).unwrap();
    let model = CpModel::from_parts(&fit.model.to_parts()).unwrap();
    assert!(model.is_degenerate() && !Uniqueness::of(&model).unwrap().proven);
    assert_eq!(model.summary(&Description::default()).warnings, fit.report.warnings);
}

#[test]
fn the_planted_rank_is_chosen_whatever_its_core_consistency() {
    let mut least_consistency = 100.0f64;
    for (shape, k) in [(&[16, 15, 14][..], 4), (&[12, 10, 9, 8], 5)] {
        for (least, gaps) in [(-1.0, false), (0.0, false), (0.0, true), (0.3, false)] {
            let data = noisy(&outer_sum(&factors(shape, k, least, 2)), 0.02, 2);
            let data = mapped(&data, |place, x| if gaps && place % 11 < 2 { f64::NAN } else { x });
            let comparison = Cp::new(1).compare(&Vec::from_iter(1..k + 3), &data).unwrap();
            assert_eq!(comparison.fit.model.weights().len(), k, "{:?}", comparison.candidates);
            assert_eq!(comparison.fit.report.warnings, [""; 0]);
            let score = comparison.candidates[k - 1].core_consistency.unwrap();
            least_consistency = least_consistency.min(score);
        }
    }
    assert!(least_consistency < 50.0);
}

#[test]
fn a_choice_of_rank_tells_of_what_it_leaves() {
    let choice = |data: &Dense<'_>, choices: &[usize]| {
        let fit = Cp::new(1).compare(choices, data).unwrap().fit;
        (fit.model.weights().len(), fit.report.warnings.concat())
    };
    assert_eq!(choice(&noise(&[12, 11, 10], 1), &[1, 2, 3]), (1, String::new()));
    let (k, warning) = choice(&outer_sum(&factors(&[12, 11, 10], 4, -1.0, 1)), &[1, 2, 3]);
    assert!(k == 3 && warning.contains("the largest that was tried"), "{warning}");
    let (k, warning) = choice(&border(4), &[1, 2]);
    assert!(k == 1 && warning.ends_with("it is degenerate"), "{warning}");
}

#[test]
fn jennrich_warns_where_its_conditions_fail() {
    let warning = |data: &Dense<'_>, k, seed| {
        Jennrich::new(k).seed(seed).fit(data).unwrap().report.warnings.concat()
    };
    for seed in 0..10 {
        assert!(warning(&border(2), 2, seed).contains("dependent"), "{seed}");
    }
    let mut planted = factors(&[8, 7, 6], 3, -1.0, 1);
    assert_eq!(warning(&noisy(&outer_sum(&planted), 0.001, 1), 3, 0), "");
    planted[2] = Mat::from_fn(6, 3, |i, r| planted[2][(i, r.min(1))]);
    assert!(warning(&outer_sum(&planted), 3, 0).contains("gap"));
}

#[test]
fn rounding_error_is_no_component() {
    let ones = Dense::from_fn(&[5, 6, 7], |_| 1.0).unwrap();
    for (data, rank) in [(ones, 1), (outer_sum(&factors(&[5, 6, 7], 2, -1.0, 1)), 2)] {
        let fit = Jennrich::new(4).fit(&data).unwrap();
        assert_eq!(fit.model.weights().partition_point(|&weight| weight > 0.0), rank);
        assert!((core_consistency(&data, &fit.model).unwrap().unwrap() - 100.0).abs() < 1e-9);
        assert_eq!(fit.report.warnings, [""; 0]);
    }
    let negative = Dense::from_fn(&[4, 4, 4], |_| -1.0).unwrap();
    let fit = Cp::new(1).nonnegative(true).fit(&negative).unwrap();
    assert_eq!(fit.model.weights(), [0.0]);
    assert_eq!(core_consistency(&negative, &fit.model), Ok(None));
    assert!(!Uniqueness::of(&fit.model).unwrap().proven);
    assert!(fit.report.warnings[0].starts_with("nothing was fitted"));
}

#[test]
fn a_core_consistency_that_overflows_is_left_out() {
    let data = mapped(&outer_sum(&factors(&[5, 6, 7], 2, -1.0, 1)), |_, x| x * 1e-315);
    assert_eq!(core_consistency(&data, &Cp::new(2).fit(&data).unwrap().model), Ok(None));
}

#[test]
fn slices_with_fewer_entries_than_components_are_undetermined() {
    let planted = factors(&[5, 3, 4], 3, -1.0, 1);
    // Slice i keeps i entries.
    let data = mapped(&outer_sum(&planted), |at, x| if at % 12 < at / 12 { x } else { f64::NAN });
    assert_eq!(CpModel::new(planted).unwrap().undetermined_slices(&data), [0, 1, 2]);
}

#[test]
fn the_table_of_candidates_has_the_true_core_consistency() {
    let model = CpModel::new(factors(&[3, 3, 3], 1, 0.0, 1)).unwrap();
    let candidates = &[(1, 100.0), (2, -5000.0)].map(|(k, score)| Candidate {
        k,
        relative_error: 0.1,
        core_consistency: Some(score),
        status: Status::Converged,
    });
    let summary = model.summary(&Description { candidates, ..Description::default() });
    assert_eq!(summary.tables[0].rows[1][3], Value::from(-5000.0));
}

#[test]
fn gaps_do_not_hide_the_rank_of_collinear_factors_of_either_sign() {
    for seed in 0..4 {
        let shape = [20, 18, 16];
        let parts =
            factors(&shape, 1, -1.0, seed + 10).into_iter().zip(factors(&shape, 3, -1.0, seed));
        let planted = Vec::from_iter(parts.map(|(shared, own)| {
            Mat::from_fn(own.nrows(), 3, |i, r| 3.0 * shared[(i, 0)] + own[(i, r)])
        }));
        let chance = noise(&shape, seed + 20);
        let data = mapped(&noisy(&outer_sum(&planted), 0.01, seed), |place, x| {
            if chance.values()[place] > 0.4 { f64::NAN } else { x }
        });
        let model = Cp::new(1).compare(&[1, 2, 3, 4], &data).unwrap().fit.model;
        assert!(model.weights().len() == 3 && model.relative_error() < 0.01, "{seed}");
    }
}

#[test]
fn a_plot_of_convergence_ends_at_the_last_sweep() {
    let data = noise(&[9, 8, 7], 1);
    let (cp, tucker) = (Cp::new(2).fit(&data).unwrap(), Tucker::new(&[2; 3]).fit(&data).unwrap());
    let described =
        |report| Description { report: Some(report), plots: true, ..Description::default() };
    for (summary, sweeps) in [
        (cp.model.summary(&described(&cp.report)), cp.report.iterations),
        (tucker.model.summary(&described(&tucker.report)), tucker.report.iterations),
    ] {
        let Some(Plot::Chart(chart)) = summary.plots.last() else { panic!("no chart") };
        assert_eq!(chart.title, "Convergence");
        assert_eq!(chart.traces[0].points.last().unwrap()[0], sweeps as f64);
    }
}
