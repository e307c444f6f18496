//! The peak memory of the matrix and tensor commands, against the size of their input.

use std::fs::File;
use std::io::{BufRead, BufReader};
use std::path::Path;

use super::publish;
use crate::inputs::Inputs;

const SPARSE: (&str, &str) = ("large-sparse.npz", "sparse, 100,000 × 20,000");
const DENSE: (&str, &str) = ("large.npy", "dense, 20,000 × 1,000, noisy");
const CORRUPTED: (&str, &str) = ("large-corrupted.npy", "dense, 20,000 × 1,000, 5 % corrupted");
const GAPS: (&str, &str) = ("large-gaps.npy", "dense, 20,000 × 1,000, a fifth missing");
const CUBE: (&str, &str) = ("cube.npy", "dense, 200³");
const MULTILINEAR: (&str, &str) = ("multilinear.npy", "dense, 200³");
const NARROW: (&str, &str) = ("narrow.npy", "dense, 512 × 3 × 3 × 512");
const EVENTS: (&str, &str) = ("events.tns", "sparse, 2 million entries");

/// The command, the input's file and title, and the rank that is asked for or planted.
type Job = (&'static str, (&'static str, &'static str), usize);

pub const MATRICES: [Job; 10] = [
    ("svd -k 20", SPARSE, 20),
    ("pca -k 20", SPARSE, 20),
    ("nmf -k 20", SPARSE, 20),
    ("complete -k 20 --penalty 30", SPARSE, 20),
    ("svd -k 20", DENSE, 20),
    ("pca -k 20", DENSE, 20),
    ("nmf -k 20", DENSE, 20),
    ("complete -k 20 --penalty 30", GAPS, 20),
    ("robust-pca", CORRUPTED, 20),
    ("robust-pca", DENSE, 20),
];

pub const TENSORS: [Job; 4] = [
    ("cp -k 20", CUBE, 20),
    ("tucker --ranks 20,20,20", MULTILINEAR, 20),
    ("tucker --ranks 20,3,3,20", NARROW, 20),
    ("cp -k 16 --max-iterations 20 --tolerance 0", EVENTS, 16),
];

pub fn inputs(jobs: &[Job]) -> impl Iterator<Item = &'static str> {
    jobs.iter().map(|&(_, (input, _), _)| input)
}

pub fn run(table: &str, inputs: &Inputs, jobs: &[Job], threads: usize) -> anyhow::Result<()> {
    let mut rows = Vec::new();
    for &(command, (input, title), rank) in jobs {
        eprintln!("{command}: {title}");
        let run = inputs.run(&format!("{command} {input} --json --threads={threads}"))?;
        let shape: Vec<usize> = serde_json::from_value(run.json()?["shape"].take())?;
        let size = bytes_in_memory(&inputs.folder.join(input), shape.len())? as f64 / 1e6;
        let loadings: usize = shape.iter().map(|&length| length * rank.min(length)).sum();
        let factors = loadings as f64 * 8.0 / 1e6;
        rows.push(format!(
            "`{command}` | {title} | {:.2} s | {size:.0} MB | {factors:.1} MB | {:.0} MB | {:.2}",
            run.seconds,
            run.megabytes,
            run.megabytes / size
        ));
    }
    let header =
        "Command | Input | Time | Input's size | Factors' size | Peak memory | Peak / input";
    publish(table, header, &rows)
}

fn bytes_in_memory(path: &Path, order: usize) -> anyhow::Result<usize> {
    let file = File::open(path)?;
    Ok(if path.extension().is_some_and(|extension| extension == "tns") {
        BufReader::new(file).lines().count() * (4 * order + 8)
    } else {
        // The other files are uncompressed, and laid out as their arrays are in memory.
        file.metadata()?.len() as usize
    })
}
