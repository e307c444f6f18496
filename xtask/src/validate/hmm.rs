//! The two slowly switching states of phage lambda's genome.

use std::path::Path;

use super::{Checks, numbers, worst_error};
use crate::corpora::Data;
use crate::programs::measure;

/// Within two nats of the best fit known.
const LEAST_LOG_LIKELIHOOD: f64 = -66_680.0;

/// The probabilities of leaving each state in that fit.
const SWITCHES: [f64; 2] = [1.16e-4, 2.26e-4];

pub fn run(data: &Data, program: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    let mut command = std::process::Command::new(program);
    command.arg("hmm").arg(data.folder().join("sequences/lambda.fasta"));
    let fit = measure(command.args(["-k", "2", "--json"]))?.json()?;
    let score = fit["log_likelihood"].as_f64().unwrap_or(f64::NAN);
    checks.check(score >= LEAST_LOG_LIKELIHOOD, format_args!("lambda: log-likelihood {score:.2}"));
    let switches = [numbers(&fit["transitions"][0])?[1], numbers(&fit["transitions"][1])?[0]];
    let error = worst_error(&switches, &SWITCHES);
    checks.check(error < 0.05, format_args!("lambda: switching probabilities within {error:.3}"));
    Ok(())
}
