//! The peak memory of the matrix commands, against the size of their input.

use super::publish;
use crate::matrices::Matrices;

const SPARSE: (&str, &str) = ("large-sparse.npz", "sparse, 100,000 × 20,000");
const DENSE: (&str, &str) = ("large.npy", "dense, 20,000 × 1,000, noisy");
const CORRUPTED: (&str, &str) = ("large-corrupted.npy", "dense, 20,000 × 1,000, 5 % corrupted");
const GAPS: (&str, &str) = ("large-gaps.npy", "dense, 20,000 × 1,000, a fifth missing");

/// The rank that is asked for, and that the dense inputs are planted with.
const RANK: f64 = 20.0;

const JOBS: [(&str, (&str, &str)); 10] = [
    ("svd -k 20", SPARSE),
    ("pca -k 20", SPARSE),
    ("nmf -k 20", SPARSE),
    ("complete -k 20 --penalty 30", SPARSE),
    ("svd -k 20", DENSE),
    ("pca -k 20", DENSE),
    ("nmf -k 20", DENSE),
    ("complete -k 20 --penalty 30", GAPS),
    ("robust-pca", CORRUPTED),
    ("robust-pca", DENSE),
];

pub fn inputs() -> impl Iterator<Item = &'static str> {
    JOBS.into_iter().map(|(_, (input, _))| input)
}

pub fn run(matrices: &Matrices, threads: usize) -> anyhow::Result<()> {
    let mut rows = Vec::new();
    for (command, (input, title)) in JOBS {
        eprintln!("{command}: {title}");
        let run = matrices.run(&format!("{command} {input} --json --threads={threads}"))?;
        // The files are uncompressed, and laid out as the matrices are in memory.
        let size = std::fs::metadata(matrices.folder.join(input))?.len() as f64 / 1e6;
        let factors = (run.number("/shape/0")? + run.number("/shape/1")?) * RANK * 8.0 / 1e6;
        rows.push(format!(
            "`{command}` | {title} | {:.2} s | {size:.0} MB | {factors:.0} MB | {:.0} MB | {:.2}",
            run.seconds,
            run.megabytes,
            run.megabytes / size
        ));
    }
    let header =
        "Command | Input | Time | Input's size | Factors' size | Peak memory | Peak / input";
    publish("memory", header, &rows)
}
