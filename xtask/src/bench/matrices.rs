//! Matrix factorisations beside their peers.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::Path;
use std::process::Command;

use serde::Deserialize;

use super::{memory, publish};
use crate::corpora::Data;
use crate::matrices::Matrices;
use crate::matrices::Measure::{self, *};
use crate::programs::{build, output, python, rankwise, script};

/// Each side's time is the best of this many runs, after one to warm up.
const RUNS: usize = 3;
const HEADER: &str =
    "Command | Input | Fit | Peer | Its fit | Time ratio | Measure | Rankwise's | Peer's";

/// The command, the input's file and title, the measure, and the peer's rank if there is a peer.
/// `CHOSEN` stands for the penalty that the row above chose.
type Case = (&'static str, &'static str, &'static str, Measure, Option<usize>);

const USUAL: [Case; 16] = [
    ("svd -k 100", "newsgroups.npz", "word counts", Triplets, Some(100)),
    ("svd -k 49", "faces.npy", "faces", Triplets, Some(49)),
    ("svd -k 20", "square.npy", "2,000 × 1,500", Triplets, Some(20)),
    ("pca -k 20", "tall.npy", "50,000 × 200", Components, Some(20)),
    ("pca -k 20", "wide.npy", "500 × 10,000", Components, Some(20)),
    ("pca -k 50", "newsgroups.npz", "word counts", Components, Some(50)),
    ("nmf -k 49", "faces.npy", "faces", Error, Some(49)),
    ("nmf -k 20", "newsgroups.npz", "word counts", Error, Some(20)),
    ("nmf -k 20", "parts.npy", "20,000 × 200", Error, Some(20)),
    ("nmf -k 20 --loss kl", "newsgroups.npz", "word counts", Divergence, Some(20)),
    ("unmix -k 3", "samson.npy", "Samson", Angle, Some(3)),
    ("unmix -k 4", "jasper.npy", "Jasper Ridge", Angle, Some(4)),
    ("complete", "movielens.csv", "MovieLens", Rmse, Some(50)),
    ("complete -k 50 --penalty CHOSEN", "movielens.csv", "MovieLens", Rmse, Some(50)),
    ("complete", "gaps.npy", "1,000 × 800, rank 10, 8 % observed", Planted, None),
    ("robust-pca", "corrupted.npy", "500 × 500, rank 25, 5 % corrupted", Planted, Some(25)),
];

const SMALL: [Case; 8] = [
    ("svd -k 3", "small.npy", "rank 3, noisy", Triplets, Some(3)),
    ("pca -k 3", "small.npy", "rank 3, noisy", Components, Some(3)),
    ("nmf -k 3", "small.npy", "rank 3, noisy", Error, Some(3)),
    ("nmf -k 3 --loss kl", "small.npy", "rank 3, noisy", Divergence, Some(3)),
    ("unmix -k 3", "small-mixtures.npy", "mixtures", Angle, Some(3)),
    ("complete", "small-ratings.csv", "ratings", Rmse, Some(2)),
    ("complete -k 2 --penalty CHOSEN", "small-ratings.csv", "ratings", Rmse, Some(2)),
    ("robust-pca", "small-corrupted.npy", "rank 1, 5 % corrupted", Planted, Some(1)),
];

#[derive(Deserialize)]
struct Peer {
    name: String,
    seconds: f64,
}

pub fn run(data: &Data, threads: usize) -> anyhow::Result<()> {
    let (program, python) = (rankwise()?, python("peers.txt")?);
    let repeat = build(&["--package=rankwise-benches", "--example=repeat"])?;
    let inputs = USUAL.iter().chain(&SMALL).map(|case| case.1).chain(memory::inputs());
    let matrices = Matrices::prepare("matrices", data, &program, &python, inputs)?;
    publish("matrices", HEADER, &compare(&matrices, &USUAL, None, threads)?)?;
    publish(
        "small-matrices",
        &format!("{HEADER} | First fit"),
        &compare(&matrices, &SMALL, Some(&repeat), threads)?,
    )?;
    memory::run(&matrices, threads)?;
    Ok(std::fs::remove_dir_all(matrices.folder)?)
}

/// With `repeat`, the program of that name in benches/examples/, our time is that of a repeated call.
fn compare(
    matrices: &Matrices,
    cases: &[Case],
    repeat: Option<&Path>,
    threads: usize,
) -> anyhow::Result<Vec<String>> {
    let (mut rows, mut peers, mut penalty) = (Vec::new(), HashMap::new(), f64::NAN);
    for &(command, input, title, measure, peer_rank) in cases {
        let command = command.replace("CHOSEN", &format!("{penalty:.3}"));
        eprintln!("{command}: {title}");
        let fit = || matrices.fit(&format!("{command} --threads={threads}"), input, measure);
        let (first, ours) = fit()?;
        penalty = first.number("/penalty").unwrap_or(f64::NAN);
        let mut seconds = f64::INFINITY;
        for _ in 0..RUNS {
            seconds = seconds.min(fit()?.0.number("/seconds/fit")?);
        }

        let mut first_fit = String::new();
        if let Some(repeat) = repeat {
            first_fit = format!(" | {}", milliseconds(seconds));
            let mut repeat = Command::new(repeat);
            repeat.arg(matrices.folder.join(input)).args(command.split(' '));
            seconds =
                output(repeat.env("RAYON_NUM_THREADS", threads.to_string()))?.trim().parse()?;
        }

        let theirs = format!("{}-{input}.npz", measure.key());
        let (mut results, mut beside) = (vec![ours], "none |  | ".to_owned());
        if let Some(rank) = peer_rank {
            let peer: &Peer = match peers.entry(theirs.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let mut peer = script(&matrices.python, "matrices.py", threads);
                    peer.current_dir(&matrices.folder).args([&measure.key(), input, &theirs]);
                    peer.args([rank, threads, RUNS].map(|number| number.to_string()));
                    place.insert(serde_json::from_str(&output(&mut peer)?)?)
                }
            };
            let ratio = two_figures(peer.seconds / seconds);
            beside = format!("{} | {} | {ratio}×", peer.name, milliseconds(peer.seconds));
            results.push(&theirs);
        }

        let judged = matrices.score(measure, input, &results)?;
        let agreement = judged.disagreement.map(|gap| format!("; values agree to {gap:.0e}"));
        let [our_score, their_score] = [0, 1].map(|side| {
            judged.scores.get(side).map(|&score| measure.show(score)).unwrap_or_default()
        });
        rows.push(format!(
            "`{command}` | {title} | {} | {beside} | {}{} | {our_score} | {their_score}{first_fit}",
            milliseconds(seconds),
            measure.title(),
            agreement.unwrap_or_default(),
        ));
    }
    Ok(rows)
}

fn milliseconds(seconds: f64) -> String {
    format!("{} ms", two_figures(seconds * 1e3))
}

/// A positive number with at least two significant digits.
fn two_figures(number: f64) -> String {
    let decimals = (1 - number.log10().floor() as i32).max(0) as usize;
    format!("{number:.decimals$}")
}
