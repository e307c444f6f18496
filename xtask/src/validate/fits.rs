//! What is asked of every factorisation: convergence, a good score, and the same bytes on any threads.

use std::fs;

use anyhow::Context;

use super::Checks;
use crate::inputs::{Inputs, Measure};

/// The command, its input, and the range in which its score must lie.
pub type Case = (&'static str, &'static str, Measure, [f64; 2]);

pub fn check(inputs: &Inputs, cases: &[Case], checks: &mut Checks) -> anyhow::Result<()> {
    let read = |file: &str| fs::read(inputs.folder.join(file));
    for &(command, input, measure, [low, high]) in cases {
        let (_, result) = inputs.fit(&format!("{command} --threads=1"), input, measure)?;
        let on_one_thread = read(result)?;
        let (run, _) = inputs.fit(&format!("{command} --threads=2"), input, measure)?;
        let score = inputs.score(measure, input, &[result])?.scores[0];
        let json = run.json()?;
        let status = json["status"].as_str().context("no status")?;
        checks.check(
            (low..=high).contains(&score) && (status == "converged" || status == "direct"),
            format_args!(
                "{command} {input}: {status}, {} {} (at most {})",
                measure.title(),
                measure.show(score),
                measure.show(high)
            ),
        );
        checks.check(
            on_one_thread == read(result)?,
            format_args!("{command} {input}: same bytes on 1 and 2 threads"),
        );
    }
    Ok(())
}
