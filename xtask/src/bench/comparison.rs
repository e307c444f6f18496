//! A factorisation's time and score beside a peer's, as a row of a table.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use serde::Deserialize;

use crate::inputs::{Inputs, Measure};
use crate::programs::{Run, output, script};

/// Each side's time is the best of this many runs, after one to warm up.
pub const RUNS: usize = 3;
pub const HEADER: &str =
    "Command | Input | Fit | Peer | Its fit | Time ratio | Measure | Rankwise's | Peer's";

/// What both sides do.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub command: &'a str,
    pub input: &'a str,
    /// The input's name in the table.
    pub title: &'a str,
    pub measure: Measure,
}

/// A script that follows benches/peers/contest.py, and its arguments.
#[derive(Clone, Copy)]
pub struct Peer {
    pub script: &'static str,
    pub rank: usize,
    pub runs: usize,
}

#[derive(Deserialize)]
struct Winner {
    name: String,
    seconds: f64,
}

pub struct Comparison<'a> {
    inputs: &'a Inputs,
    threads: usize,
    /// By the file of their arrays, since rows may share a peer's fit.
    winners: HashMap<String, Winner>,
}

impl<'a> Comparison<'a> {
    pub fn new(inputs: &'a Inputs, threads: usize) -> Self {
        Self { inputs, threads, winners: HashMap::new() }
    }

    /// Our first run, the file of our result, and our best time.
    pub fn time(&self, job: Job<'_>) -> anyhow::Result<(Run, &'static str, f64)> {
        eprintln!("{}: {}", job.command, job.title);
        let command = format!("{} --threads={}", job.command, self.threads);
        let fit = || self.inputs.fit(&command, job.input, job.measure);
        let (first, ours) = fit()?;
        let mut seconds = f64::INFINITY;
        for _ in 0..RUNS {
            seconds = seconds.min(fit()?.0.number("/seconds/fit")?);
        }
        Ok((first, ours, seconds))
    }

    /// Runs the peer, scores its result and the file `ours`, and fills the cells of [`HEADER`].
    pub fn row(
        &mut self,
        Job { command, input, title, measure }: Job<'_>,
        ours: &str,
        seconds: f64,
        peer: Option<Peer>,
    ) -> anyhow::Result<String> {
        let (mut results, mut beside) = (vec![ours], "none |  | ".to_owned());
        let theirs;
        if let Some(Peer { script: name, rank, runs }) = peer {
            theirs = format!("{}-{rank}-{input}.npz", measure.key());
            let winner: &Winner = match self.winners.entry(theirs.clone()) {
                Entry::Occupied(known) => known.into_mut(),
                Entry::Vacant(place) => {
                    let mut peer = script(&self.inputs.python, name, self.threads);
                    peer.env("OMP_NUM_THREADS", self.threads.to_string());
                    peer.current_dir(&self.inputs.folder).args([&measure.key(), input, &theirs]);
                    peer.args([rank, self.threads, runs].map(|number| number.to_string()));
                    place.insert(serde_json::from_str(&output(&mut peer)?)?)
                }
            };
            let ratio = two_figures(winner.seconds / seconds);
            beside = format!("{} | {} | {ratio}×", winner.name, milliseconds(winner.seconds));
            results.push(&theirs);
        }

        let judged = self.inputs.score(measure, input, &results)?;
        let agreement = judged.disagreement.map(|gap| format!("; values agree to {gap:.0e}"));
        let [our_score, their_score] = [0, 1].map(|side| {
            judged.scores.get(side).map(|&score| measure.show(score)).unwrap_or_default()
        });
        Ok(format!(
            "`{command}` | {title} | {} | {beside} | {}{} | {our_score} | {their_score}",
            milliseconds(seconds),
            measure.title(),
            agreement.unwrap_or_default(),
        ))
    }
}

pub fn milliseconds(seconds: f64) -> String {
    format!("{} ms", two_figures(seconds * 1e3))
}

/// A positive number with at least two significant digits.
fn two_figures(number: f64) -> String {
    let decimals = (1 - number.log10().floor() as i32).max(0) as usize;
    format!("{number:.decimals$}")
}
