use std::path::Path;
use std::process::Command;

use super::peers::Peers;
use super::{median_run, publish};
use crate::corpora::{Data, Score, Split};
use crate::programs::{measure, rankwise};
use crate::{root, scratch};

const RUNS: usize = 5;
const SEEDS: usize = 8;

pub fn beside_peers(data: &Data, threads: usize) -> anyhow::Result<()> {
    let (program, peers) = (rankwise()?, Peers::install(threads)?);
    let (model, their_topics) = (scratch("model.npz")?, scratch("topics.npy")?);
    let ours = |split: &Split, k: usize, seed: usize| {
        let mut command = Command::new(&program);
        command.arg("topics").arg(&split.train).arg("--json").arg("--save").arg(&model);
        measure(command.args([
            format!("-k{k}"),
            format!("--threads={threads}"),
            format!("--seed={seed}"),
        ]))
    };
    let compare = |split: &Split, tools: &[&str]| -> anyhow::Result<Vec<String>> {
        let mut rows = Vec::new();
        for k in [20, 100] {
            let row = |tool: &str,
                       seconds: f64,
                       ratio: &str,
                       Score { perplexity, npmi, diversity }| {
                format!(
                    "{} | {k} | {tool} | {seconds:.2} s | {ratio} | {perplexity:.0} | {npmi:.3} | {diversity:.2}",
                    split.name
                )
            };
            let run = median_run(RUNS, || ours(split, k, 0), |run| run.number("/seconds/fit"))?;
            let our_seconds = run.number("/seconds/fit")?;
            rows.push(row(
                "**Rankwise**",
                our_seconds,
                "1×",
                data.score(&peers.python, &model, split)?,
            ));
            for tool in tools {
                eprintln!("{}, k = {k}: {tool}", split.name);
                let run = peers.fit(tool, &split.train, k, &their_topics)?;
                let (seconds, score) =
                    (run.number("/seconds")?, data.score(&peers.python, &their_topics, split)?);
                let ratio = format!("{:.0}×", seconds / our_seconds);
                rows.push(row(
                    run.json()?["name"].as_str().unwrap_or(tool),
                    seconds,
                    &ratio,
                    score,
                ));
            }
        }
        Ok(rows)
    };
    let header = "Corpus | k | Tool | Fit | Time ratio | Perplexity | NPMI | Diversity";
    let newsgroups = data.newsgroups();
    publish(
        "newsgroups",
        header,
        &compare(&newsgroups, &["mallet", "tomotopy", "gensim", "scikit-learn"])?,
    )?;
    let [ap, kos] = data.news_and_blogs()?;
    let others = [ap, kos, peers.reuters()?].map(|split| compare(&split, &["tomotopy"]));
    publish(
        "other-corpora",
        header,
        &others.into_iter().collect::<anyhow::Result<Vec<_>>>()?.concat(),
    )?;

    let spread = |k: usize| {
        let score = |seed| {
            ours(&newsgroups, k, seed).and_then(|_| data.score(&peers.python, &model, &newsgroups))
        };
        let scores = (0..SEEDS).map(score).collect::<anyhow::Result<Vec<_>>>()?;
        let range = |figure: fn(&Score) -> f64, digits: usize| {
            let [low, high] =
                [f64::min, f64::max].map(|pick| scores.iter().map(figure).fold(f64::NAN, pick));
            format!("{low:.digits$} to {high:.digits$}")
        };
        Ok(format!(
            "{k} | {} | {}",
            range(|score| score.perplexity, 0),
            range(|score| score.npmi, 3)
        ))
    };
    publish(
        "seeds",
        "k | Perplexity | NPMI",
        &[spread(20), spread(100)].into_iter().collect::<anyhow::Result<Vec<_>>>()?,
    )
}

pub fn whole_commands(data: &Data, threads: usize) -> anyhow::Result<()> {
    let (program, folder) = (rankwise()?, scratch("")?);
    let (posts, counts) = (data.text("20news.jsonl.gz"), data.newsgroups().train);
    let fixture = root().join("fixtures/themes.jsonl");
    let jobs: [(&str, &Path, &str, &str, usize); 8] = [
        ("topics", &fixture, "500 short texts", "-k 8", threads),
        ("topics", &posts, "18,846 raw posts", "-k 20", threads),
        ("topics", &posts, "18,846 raw posts", "-k 20", 1),
        (
            "topics",
            &posts,
            "18,846 raw posts",
            "-k 20 --report t.html --save m.npz --out s.csv",
            threads,
        ),
        ("apply m.npz", &posts, "18,846 raw posts", "--out s.csv", threads),
        ("topics", &posts, "18,846 raw posts", "-k 10,20,40", threads),
        ("topics", &counts, "20 Newsgroups counts", "-k 100 --save m.npz", threads),
        ("topics", &counts, "20 Newsgroups counts", "-k 300", threads),
    ];
    let rows = jobs.map(|(verb, input, name, options, threads)| {
        let run = || {
            let mut command = Command::new(&program);
            command.current_dir(&folder).args(verb.split(' ')).arg(std::path::absolute(input)?);
            measure(command.args(options.split(' ')).arg(format!("--threads={threads}")))
        };
        let run = median_run(RUNS, run, |run| Ok(run.seconds))?;
        Ok(format!(
            "{name} | `{verb} {options}` | {threads} | {:.3} s | {:.0} MB",
            run.seconds, run.megabytes
        ))
    });
    publish(
        "commands",
        "Input | Command | Threads | Time | Peak memory",
        &rows.into_iter().collect::<anyhow::Result<Vec<_>>>()?,
    )
}
