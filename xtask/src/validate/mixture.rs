//! Gaussian mixtures on Pearson's crabs and Old Faithful, against their known optima.

use std::path::Path;

use super::{Checks, numbers, worst_error};
use crate::corpora::Data;
use crate::programs::json;

/// The input, its greatest log-likelihood, and the weights and means there.
const CASES: [(&str, f64, &[f64]); 2] = [
    ("pearson-crabs.csv --weights count", 2567.579, &[0.5673, 0.4327, 0.65458, 0.63174]),
    ("faithful.csv", -1130.264, &[0.6441, 0.3559, 4.2897, 79.9681, 2.0364, 54.4785]),
];

pub fn run(data: &Data, program: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    for (input, optimum, known) in CASES {
        let fit = json(program, &data.folder().join("samples"), &format!("mixture {input} -k 2"))?;
        let found =
            [numbers(&fit["weights"])?, numbers(&fit["means"][0])?, numbers(&fit["means"][1])?];
        let likelihood = fit["log_likelihood"].as_f64().unwrap_or(f64::NAN);
        let error = worst_error(&found.concat(), known);
        checks.check(
            (likelihood - optimum).abs() < 1e-3 && error < 2e-3,
            format_args!(
                "mixture {input}: log-likelihood {likelihood:.3} (best {optimum}), parameters within {error:.0e}"
            ),
        );
    }
    Ok(())
}
