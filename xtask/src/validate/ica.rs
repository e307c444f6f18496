//! The heartbeats in the skin potentials of a pregnant woman, against scikit-learn's FastICA.

use std::fs;
use std::path::Path;

use super::{Checks, numbers, worst_error};
use crate::corpora::Data;
use crate::programs::measure;
use crate::scratch;

/// The recording's samples a minute.
const RATE: f64 = 250.0 * 60.0;

/// Each heart, its beats a minute, and the excess kurtosis of its sources by FastICA.
const HEARTS: [(&str, f64, &[f64]); 2] =
    [("maternal", 81.0, &[26.9, 26.1, 12.4, 4.7]), ("foetal", 134.0, &[7.1, 2.5])];

pub fn run(data: &Data, program: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    let file = scratch("sources.csv")?;
    let mut command = std::process::Command::new(program);
    command.arg("ica").arg(data.folder().join("samples/foetal-ecg.csv"));
    let fit = measure(command.arg("--json").arg("--out").arg(&file))?.json()?;
    let kurtosis = numbers(&fit["kurtosis"])?;
    let text = fs::read_to_string(&file)?;
    fs::remove_file(file)?;
    let cells = text.lines().skip(1).flat_map(|line| line.split(','));
    let values: Vec<f64> = cells.map(str::parse).collect::<Result<_, _>>()?;
    for (heart, rate, expected) in HEARTS {
        let beats = |&source: &usize| {
            let trace = values.iter().skip(source).step_by(kurtosis.len());
            kurtosis[source] > 1.0 && (pulse(trace) - rate).abs() < 3.0
        };
        let mut found = Vec::from_iter((0..kurtosis.len()).filter(beats).map(|a| kurtosis[a]));
        found.sort_by(|a, b| b.total_cmp(a));
        checks.check(
            fit["status"] == "converged" && worst_error(&found, expected) < 0.1,
            format_args!("ica foetal-ecg: {heart} sources near {rate} a minute, kurtosis {found:.1?} ({expected:?})"),
        );
    }
    Ok(())
}

/// The rate, from 70 to 200 a minute, at which the power of a source of unit variance best repeats.
fn pulse<'a>(source: impl Iterator<Item = &'a f64>) -> f64 {
    let power = Vec::from_iter(source.map(|x| x * x - 1.0));
    let echo = |lag: usize| power.iter().zip(&power[lag..]).map(|(a, b)| a * b).sum::<f64>();
    let lags = (RATE / 200.0) as usize..(RATE / 70.0) as usize;
    lags.max_by(|&a, &b| echo(a).total_cmp(&echo(b))).map_or(0.0, |lag| RATE / lag as f64)
}
