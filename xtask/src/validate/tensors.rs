//! CP on real tensors, against the best fits known and the amino acids' known concentrations.

use std::path::Path;

use super::{Checks, fits};
use crate::corpora::Data;
use crate::inputs::Measure::{Cp, Loadings};
use crate::inputs::{BEST_CP_ERRORS as BEST, Inputs};

const CASES: [fits::Case; 4] = [
    ("cp -k 3", "amino.npy", Cp, near(BEST[0])),
    ("cp -k 3", "kinetic.npy", Cp, near(BEST[1])),
    ("cp -k 4", "kinetic.npy", Cp, near(BEST[2])),
    // TensorLy's best fit is 2.8° from the concentrations.
    ("cp -k 3", "amino.npy", Loadings, [0.0, 3.0]),
];

/// Within 0.1 %.
const fn near(error: f64) -> [f64; 2] {
    [0.999 * error, 1.001 * error]
}

pub fn run(data: &Data, program: &Path, python: &Path, checks: &mut Checks) -> anyhow::Result<()> {
    let inputs = Inputs::prepare("validation", data, program, python, CASES.map(|case| case.1))?;
    fits::check(&inputs, &CASES, checks)
}
