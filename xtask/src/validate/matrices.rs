//! Matrix factorisations. The bounds are the scores of LAPACK, scikit-learn and Surprise, and
//! angles well below those of plain successive projection.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Context;

use super::{Checks, fits};
use crate::corpora::Data;
use crate::inputs::Inputs;
use crate::inputs::Measure::*;
use crate::programs::measure;

const CASES: [fits::Case; 7] = [
    ("svd -k 49", "faces.npy", Error, [0.086_919_5, 0.086_920_5]),
    ("svd -k 100", "newsgroups.npz", Triplets, [0.0, 1e-7]),
    ("pca -k 20", "faces.npy", Components, [0.0, 1e-7]),
    ("nmf -k 49", "faces.npy", Error, [0.086_920, 0.092_777]),
    ("unmix -k 3", "samson.npy", Angle, [0.0, 4.0]),
    ("unmix -k 4", "jasper.npy", Angle, [0.0, 8.0]),
    ("complete", "movielens.csv", Rmse, [0.0, 0.8731]),
];

pub fn run(data: &Data, program: &Path, python: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    let inputs = Inputs::prepare("validation", data, program, python, CASES.map(|case| case.1))?;
    fits::check(&inputs, &CASES, checks)?;
    applied_models(&inputs, checks)?;
    search(data, program, checks)
}

/// `apply` gives the training rows what `--out` gave them. For the SVD those are X·v and u·s, which
/// differ by rounding.
fn applied_models(inputs: &Inputs, checks: &mut Checks) -> anyhow::Result<()> {
    let numbers = |file: &str| -> anyhow::Result<Vec<f64>> {
        let table = fs::read_to_string(inputs.folder.join(file))?;
        let cells = table.lines().skip(1).flat_map(|line| line.split(','));
        Ok(cells.map(str::parse).collect::<Result<_, _>>()?)
    };
    for (command, tolerance) in [("svd", 1e-14), ("pca", 0.0), ("nmf", 0.0), ("unmix", 0.0)] {
        inputs.run(&format!("{command} jasper.npy -k 4 --save ours.npz --out fitted.csv"))?;
        inputs.run("apply ours.npz jasper.npy --out applied.csv")?;
        let (fitted, applied) = (numbers("fitted.csv")?, numbers("applied.csv")?);
        let allowed = tolerance * fitted.iter().copied().fold(0.0, f64::max);
        checks.check(
            fitted.len() == applied.len()
                && fitted.iter().zip(&applied).all(|(a, b)| (a - b).abs() <= allowed),
            format_args!("{command} jasper.npy: apply gives what --out gave"),
        );
    }
    Ok(())
}

/// Chance would put one hit in twenty into the right newsgroup.
fn search(data: &Data, program: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    let (query, group) = ("shuttle launch orbit", "/sci.space/");
    let mut command = Command::new(program);
    command.arg("search").arg(data.text("20news.jsonl.gz")).args([query, "--top=10", "--json"]);
    let found = measure(&mut command)?.json()?;
    let names = found["matches"].as_array().context("no matches")?.iter();
    let hits = names.filter_map(|hit| hit["name"].as_str()).filter(|name| name.contains(group));
    let hits = hits.count();
    checks.check(hits >= 9, format_args!("search for {query}: {hits} of 10 hits in {group}"));
    Ok(())
}
