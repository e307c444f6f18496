//! Topic models.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Context;

use super::Checks;
use crate::corpora::Data;
use crate::programs::{Run, measure};
use crate::scratch;

pub fn run(data: &Data, program: &Path, python: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    published_sizes(data, program, checks)?;
    held_out_scores(data, program, python, checks)?;
    raw_posts(data, program, checks)?;
    short_texts(data, program, checks)
}

fn topics(
    program: &Path,
    input: &Path,
    k: usize,
    more: &[&dyn AsRef<std::ffi::OsStr>],
) -> anyhow::Result<Run> {
    measure(
        Command::new(program)
            .arg("topics")
            .arg(input)
            .args(["--json", "-k", &k.to_string()])
            .args(more),
    )
}

/// The sizes that the corpora's publishers give.
fn published_sizes(data: &Data, program: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    for (file, vocabulary, published) in [
        ("ap.ldac.gz", "vocab.ap.txt", [2246.0, 10473.0, 435_838.0]),
        ("docword.kos.txt.gz", "vocab.kos.txt", [3430.0, 6906.0, 467_714.0]),
    ] {
        let run = topics(program, &data.text(file), 2, &[&"--vocab", &data.text(vocabulary)])?;
        let sizes = [run.number("/documents")?, run.number("/words")?, run.number("/tokens")?];
        checks
            .check(sizes == published, format_args!("{file}: documents, words, tokens {sizes:?}"));
    }
    Ok(())
}

/// On 20 Newsgroups the bounds are about MALLET's scores after 1,000 sweeps. On AP and KOS they are
/// tomotopy's perplexity after 300, and its NPMI less 0.02.
fn held_out_scores(
    data: &Data,
    program: &Path,
    python: &Path,
    checks: &mut Checks,
) -> anyhow::Result<()> {
    let model = scratch("model.npz")?;
    let (newsgroups, [ap, kos]) = (data.newsgroups(), data.news_and_blogs()?);
    for (split, k, perplexity, npmi) in [
        (&newsgroups, 20, 2290.0, 0.30),
        (&newsgroups, 100, 2000.0, 0.29),
        (&ap, 20, 3097.0, 0.185),
        (&ap, 100, 2529.0, 0.187),
        (&kos, 20, 1777.0, 0.174),
        (&kos, 100, 1561.0, 0.177),
    ] {
        topics(program, &split.train, k, &[&"--save", &model])?;
        let score = data.score(python, &model, split)?;
        checks.check(
            score.perplexity <= perplexity && score.npmi >= npmi,
            format_args!(
                "{}, k = {k}: perplexity {:.0} (at most {perplexity}), NPMI {:.3} (at least {npmi})",
                split.name, score.perplexity, score.npmi
            ),
        );
    }
    Ok(())
}

/// From raw text, topics follow the newsgroups; and neither threads nor saving change a bit.
fn raw_posts(data: &Data, program: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    let posts = data.text("20news.jsonl.gz");
    let (one, three) = (scratch("one.npz")?, scratch("three.npz")?);
    let (fitted, applied) = (scratch("fitted.csv")?, scratch("applied.csv")?);
    topics(program, &posts, 20, &[&"--threads=1", &"--save", &one])?;
    topics(program, &posts, 20, &[&"--threads=3", &"--save", &three, &"--out", &fitted])?;
    measure(Command::new(program).arg("apply").args([&one, &posts]).arg("--out").arg(&applied))?;
    checks.check(
        fs::read(one)? == fs::read(three)?,
        format_args!("raw posts: same model on 1 and 3 threads"),
    );
    let shares = fs::read_to_string(fitted)?;
    checks.check(
        shares == fs::read_to_string(applied)?,
        format_args!("raw posts: apply gives the same shares"),
    );

    let mut groups_by_topic = vec![HashMap::<&str, usize>::new(); 20];
    for line in shares.lines().skip(1) {
        let (name, row) = line.split_once(',').context("a row without a name")?;
        let row: Vec<f64> = row.split(',').map(str::parse).collect::<Result<_, _>>()?;
        let topic =
            (0..row.len()).max_by(|&a, &b| row[a].total_cmp(&row[b])).context("an empty row")?;
        *groups_by_topic[topic]
            .entry(name.split('/').nth(1).context("no newsgroup")?)
            .or_default() += 1;
    }
    let agreeing: usize = groups_by_topic.iter().filter_map(|groups| groups.values().max()).sum();
    let purity = agreeing as f64 / 18_846.0;
    checks.check(
        purity >= 0.45,
        format_args!("raw posts: purity {purity:.3} against the newsgroups (chance is 0.05)"),
    );
    Ok(())
}

/// On texts of a few words the likelihood swings from pass to pass, and the fit must settle all the same.
fn short_texts(data: &Data, program: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    let (path, mut openings) = (scratch("openings.txt")?, String::new());
    for line in rankwise_io::read_text(&data.text("20news.jsonl.gz"))?.lines() {
        let post: serde_json::Value = serde_json::from_str(line)?;
        let words = post["text"].as_str().context("a post without text")?.split_whitespace();
        openings += &(Vec::from_iter(words.take(8)).join(" ") + "\n");
    }
    fs::write(&path, openings)?;
    let passes = topics(program, &path, 100, &[])?.number("/iterations")?;
    checks.check(
        passes <= 200.0,
        format_args!("first 8 words of each post, k = 100: {passes} passes (at most 200)"),
    );
    Ok(())
}
