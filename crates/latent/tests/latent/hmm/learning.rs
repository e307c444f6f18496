//! Fits against planted models.

use rand::RngExt;
use rankwise_core::{CsrView, Persist, Result, stream};
use rankwise_latent::hmm::{Covariance, Hmm, HmmModel, Sequences};
use rankwise_linalg::Mat;
use rankwise_testkit::{Takes, battery, match_rows, with_threads};

use super::{discrete, gaussian, rows};

/// The worst L1 error of a state's emissions or mean, or the worst error of a transition.
fn error(truth: &HmmModel, found: &HmmModel) -> f64 {
    let [planted, rows] = [truth, found].map(|model| {
        let rows = model.emissions().or(model.means()).unwrap().row_iter();
        Vec::from_iter(rows.map(|row| Vec::from_iter(row.iter().copied())))
    });
    let (matching, k) = (match_rows(&planted, rows.iter().map(Vec::as_slice)), planted.len());
    let matched = Mat::from_fn(k, k, |i, j| {
        found.transitions()[(matching.partners[i], matching.partners[j])]
    });
    matching.worst().max((matched - truth.transitions()).norm_max())
}

#[test]
fn the_unpolished_estimate_converges() {
    let (initial, moves) = (
        [1.0, 0.0, 0.0],
        rankwise_linalg::mat![[0.8, 0.15, 0.05], [0.1, 0.7, 0.2], [0.2, 0.05, 0.75]],
    );
    let symbols =
        |count| HmmModel::discrete(&initial, moves.as_ref(), rows(3, count, 0.3, 1).as_ref());
    let plane = gaussian();
    let (form, covariances) = plane.covariances().unwrap();
    let plane =
        HmmModel::gaussian(&initial, moves.as_ref(), plane.means().unwrap(), form, covariances);
    for (case, truth) in [symbols(6), symbols(60), plane].map(Result::unwrap).iter().enumerate() {
        let [few, many] = [4000, 400_000].map(|steps| {
            let data = truth.sample(&[steps], 0).unwrap().sequences;
            error(truth, &Hmm::new(3).refine(false).fit(&data).unwrap().model)
        });
        assert!(many < few / 3.0 && many < 0.08, "case {case}: {few}, then {many}");
    }
}

#[test]
fn one_run_reaches_the_planted_likelihood() {
    let cases = [
        (discrete(5, 10, 0.5, 0), vec![30_000]),
        (discrete(2, 4, 0.999, 1), vec![30_000]),
        (discrete(3, 2, 0.9, 2), vec![5000]),
        (discrete(3, 1500, 0.8, 3), vec![80_000]),
        (discrete(3, 8, 0.5, 4), [1, 2, 12].repeat(500)),
        (gaussian(), vec![1, 3000, 2]),
    ];
    for (truth, lengths) in cases {
        let data = truth.sample(&lengths, 0).unwrap().sequences;
        let fit = Hmm::new(truth.state_count()).fit(&data).unwrap();
        let [planted, found] =
            [&truth, &fit.model].map(|model| model.log_likelihood(&data).unwrap());
        assert!(found > planted, "{found} is below {planted}");
        assert!(fit.report.objective.windows(2).all(|pair| pair[1] > pair[0] - 1e-2));
        assert_eq!(HmmModel::from_parts(&fit.model.to_parts()).as_ref(), Ok(&fit.model));
    }
}

#[test]
fn one_state_has_the_symbols_frequencies() {
    let data = Sequences::of_symbols(vec![0, 2, 2, 2], 3).unwrap();
    let model = Hmm::new(1).fit(&data).unwrap().model;
    assert!(
        (model.emissions().unwrap() - rankwise_linalg::mat![[0.25, 0.0, 0.75]]).norm_max() < 1e-12
    );
}

#[test]
fn threads_and_shards_do_not_matter() {
    for truth in [discrete(4, 9, 0.8, 0), gaussian()] {
        let data = truth.sample(&[10_000, 10_000], 0).unwrap().sequences;
        let [one, three] =
            [1, 3].map(|threads| with_threads(threads, || Hmm::new(3).fit(&data).unwrap().model));
        assert_eq!(one, three);
        let [mut first, second] = [0..10_000, 10_000..20_000].map(|steps| {
            let shard = match data.symbols() {
                Some(symbols) => Sequences::of_symbols(symbols[steps].to_vec(), 9),
                None => Sequences::of_measurements(data.measurements().unwrap().get(steps, ..)),
            };
            truth.statistics(&shard.unwrap()).unwrap()
        });
        first.merge(&second).unwrap();
        assert!(
            error(&truth.statistics(&data).unwrap().solve().unwrap(), &first.solve().unwrap())
                < 1e-10
        );
    }
}

#[test]
fn units_origin_and_a_constant_column_do_not_matter() {
    let data = gaussian().sample(&[2000], 0).unwrap().sequences;
    let rows = data.measurements().unwrap();
    let moved = Mat::from_fn(2000, 3, |i, j| [rows[(i, 0)] * 1e-30, rows[(i, 1)] + 1e9, 7.0][j]);
    let [plain, moved] = [data, Sequences::of_measurements(moved.as_ref()).unwrap()]
        .map(|data| Hmm::new(3).fit(&data).unwrap().model);
    assert!((plain.transitions() - moved.transitions()).norm_max() < 1e-2);
}

#[test]
fn hard_and_bad_input_is_explained() {
    let mut random = stream(0, 0);
    let words = (0..5000).flat_map(|_| {
        let bits: u32 = random.random_range(0..32);
        let parity = (bits.count_ones() + u32::from(random.random_bool(0.1))) % 2;
        (0..5).map(move |place| bits >> place & 1).chain([parity])
    });
    let symbols = |symbols: &[u32]| Sequences::of_symbols(symbols.to_vec(), 3).unwrap();
    let parity = Sequences::of_symbols(words.collect(), 2).unwrap();
    let warnings = |k, data: &Sequences| Hmm::new(k).fit(data).unwrap().report.warnings.join("\n");
    let model = Hmm::new(2).fit(&symbols(&[0, 2, 2, 0, 0, 2])).unwrap().model;
    let messages = [
        warnings(2, &parity),
        warnings(5, &symbols(&[0, 0, 0, 1, 2].repeat(200))),
        warnings(2, &symbols(&[1; 50])),
        warnings(2, &symbols(&[0, 1, 2, 1]).with_lengths(&[1, 2, 1]).unwrap()),
        model.viterbi(&symbols(&[0, 1])).unwrap_err().to_string(),
        gaussian().posterior(&parity).unwrap_err().to_string(),
        Hmm::new(3).fit(&symbols(&[0, 1])).unwrap_err().to_string(),
        Sequences::of_symbols(vec![0, 3], 3).unwrap_err().to_string(),
        parity.with_lengths(&[5, 5]).unwrap_err().to_string(),
    ];
    insta::assert_snapshot!(messages.join("\n"));
}

#[test]
fn gaussian_emissions_pass_the_battery() {
    let steps = |table: CsrView<'_>| -> Result<Sequences> {
        Sequences::of_measurements(
            Mat::from_fn(table.nrows(), table.ncols(), |i, j| table.row(i).1[j]).as_ref(),
        )
    };
    let outcomes = Covariance::ALL.map(|form| {
        // A chain may have more states than its measurements have columns, but not than distinct rows.
        let states = |table: CsrView<'_>, k: usize| match k {
            2 | 3 if (0..table.nrows()).all(|i| table.row(i).1 == table.row(0).1) => 1,
            13 => 41,
            _ => k,
        };
        battery(
            &[Takes::AnyScale],
            |table, k, seed| {
                Ok(Hmm::new(states(table, k))
                    .covariance(form)
                    .seed(seed)
                    .fit(&steps(table)?)?
                    .model)
            },
            |model, table| model.log_likelihoods(&steps(table)?),
        )
    });
    insta::assert_snapshot!(outcomes[0]);
}

#[test]
fn repeated_rows_and_redundant_columns_are_named() {
    let fit = |k, rows: Mat<f64>| Hmm::new(k).fit(&Sequences::of_measurements(rows.as_ref())?);
    let error = fit(3, Mat::from_fn(100, 2, |i, j| (i % 2 + j) as f64)).unwrap_err();
    assert!(error.to_string().contains("the number of distinct rows"));

    let data = gaussian().sample(&[2000], 0).unwrap().sequences;
    let rows = data.measurements().unwrap();
    for (weight, noise, is_named) in [(0.0, 0.0, true), (1.0, 0.0, true), (1.0, 1.0, false)] {
        let third = |i: usize| weight * (rows[(i, 0)] + rows[(i, 1)]) + noise * (i as f64).sin();
        let wider = Mat::from_fn(2000, 3, |i, j| if j < 2 { rows[(i, j)] } else { third(i) });
        let warnings = fit(3, wider).unwrap().report.warnings.join("\n");
        assert_eq!(warnings.contains("column 3 is constant or follows"), is_named, "{warnings}");
    }
}
