//! Likelihood, posterior and path against the textbook recursions.

use rankwise_latent::hmm::{Covariance, HmmModel, Sequences};
use rankwise_linalg::{Mat, mat};

use super::{discrete, gaussian, rows};

fn log_density(model: &HmmModel, data: &Sequences, step: usize, state: usize) -> f64 {
    if let Some(table) = model.emissions() {
        return table[(state, data.symbols().unwrap()[step] as usize)].ln();
    }
    let gap = data.measurements().unwrap().row(step) - model.means().unwrap().row(state);
    let ([a, b, _, c], x, y) =
        (model.covariances().unwrap().1.as_chunks().0[state], gap[0], gap[1]);
    let determinant = a * c - b * b;
    -0.5 * ((c * x * x - 2.0 * b * x * y + a * y * y) / determinant + determinant.ln())
        - std::f64::consts::TAU.ln()
}

fn log_add(a: f64, b: f64) -> f64 {
    if a.min(b) == f64::NEG_INFINITY { a.max(b) } else { a.max(b) + (-(a - b).abs()).exp().ln_1p() }
}

fn check(model: &HmmModel, data: &Sequences) {
    let (k, moves) = (model.state_count(), model.transitions());
    let (scores, posterior) =
        (model.log_likelihoods(data).unwrap(), model.posterior(data).unwrap());
    let (path, mut best, mut taken) = (model.viterbi(data).unwrap(), 0.0, 0.0);
    let close = |a: f64, b: f64| assert!((a - b).abs() < 1e-9 * (1.0 + b.abs()), "{a} is not {b}");
    let emits = |step, state| log_density(model, data, step, state);
    for (steps, &score) in data.ranges().zip(&scores) {
        let forward = |combine: fn(f64, f64) -> f64| {
            let mut all: Vec<Vec<f64>> = Vec::new();
            for step in steps.clone() {
                let arrive = |to: usize| match all.last() {
                    Some(past) => (0..k)
                        .map(|from| past[from] + moves[(from, to)].ln())
                        .reduce(combine)
                        .unwrap(),
                    None => model.initial()[to].ln(),
                };
                all.push((0..k).map(|to| arrive(to) + emits(step, to)).collect());
            }
            (all[all.len() - 1].iter().copied().reduce(combine).unwrap(), all)
        };
        let ((total, past), mut future) = (forward(log_add), vec![0.0; k]);
        close(score, total);
        best += forward(f64::max).0;
        for (step, past) in steps.clone().zip(past).rev() {
            for state in 0..k {
                assert!(
                    (posterior[(step, state)] - (past[state] + future[state] - total).exp()).abs()
                        < 1e-7
                );
            }
            let onward = |from| {
                (0..k)
                    .map(|to| moves[(from, to)].ln() + emits(step, to) + future[to])
                    .reduce(log_add)
            };
            future = (0..k).filter_map(onward).collect();
            let state = |step: usize| path.states[step] as usize;
            let entry = if step == steps.start {
                model.initial()[state(step)]
            } else {
                moves[(state(step - 1), state(step))]
            };
            taken += entry.ln() + emits(step, state(step));
        }
    }
    close(model.log_likelihood(data).unwrap(), scores.iter().sum());
    close(path.log_probability, best);
    close(taken, best);
}

#[test]
fn chains_of_every_pace_agree_with_the_recursions() {
    let models = [
        discrete(1, 3, 0.0, 0),
        discrete(2, 4, 0.999, 1),
        discrete(7, 3, 0.0, 2),
        discrete(13, 50, 0.9, 3),
        gaussian(),
    ];
    for model in &models {
        for lengths in [&[1][..], &[2, 1, 5], &[9000], &[1, 700, 2, 3000, 1], &[8; 600]] {
            check(model, &model.sample(lengths, 4).unwrap().sequences);
        }
    }
}

#[test]
fn a_chain_that_never_forgets_is_exact_too() {
    let emissions = mat![[0.51, 0.49], [0.49, 0.51]];
    for stay in [1.0 - 1e-15, 1.0] {
        let model =
            HmmModel::discrete(&[0.3, 0.7], rows(2, 2, stay, 0).as_ref(), emissions.as_ref())
                .unwrap();
        check(&model, &model.sample(&[20_000], 0).unwrap().sequences);
    }
}

#[test]
fn a_state_survives_evidence_that_underflows() {
    let (moves, means) = (mat![[0.9, 0.1], [0.0, 1.0]], mat![[0.0, 0.0], [60.0, 0.0]]);
    let unit = [1.0, 0.0, 0.0, 1.0].repeat(2);
    let model =
        HmmModel::gaussian(&[1.0, 0.0], moves.as_ref(), means.as_ref(), Covariance::Full, &unit)
            .unwrap();
    let values =
        Mat::from_fn(9, 2, |step, column| if (step, column) == (2, 0) { 60.0 } else { 0.0 });
    let data = Sequences::of_measurements(values.as_ref()).unwrap();
    check(&model, &data);
    assert_eq!(model.viterbi(&data).unwrap().states, [0; 9]);
}

#[test]
fn impossible_data_has_no_path() {
    let same = Mat::identity(2, 2);
    let model = HmmModel::discrete(&[0.5, 0.5], same.as_ref(), same.as_ref()).unwrap();
    let data = Sequences::of_symbols(vec![0, 0, 1], 2).unwrap();
    assert_eq!(model.log_likelihood(&data), Ok(f64::NEG_INFINITY));
    assert!(model.viterbi(&data).is_err() && model.posterior(&data).is_err());
}
