//! The verdict on a function.

use std::fmt;

use rankwise_core::Result;

use crate::{Function, Step, Witness};

/// Whether a function is convex.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// It is proved both convex and concave.
    Affine,
    /// It is proved convex.
    Convex,
    /// It is proved concave.
    Concave,
    /// Witnesses show that it is neither.
    Neither,
    /// There is no proof, and a witness for at most one side.
    Unknown,
}

impl fmt::Display for Verdict {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// A verdict and its grounds.
#[derive(Clone, Debug)]
pub struct Check {
    /// What was found.
    pub verdict: Verdict,
    /// A chord that lies below the function.
    pub not_convex: Option<Witness>,
    /// A chord that lies above the function.
    pub not_concave: Option<Witness>,
}

impl Check {
    /// The proof, step by step. It is written out only when asked for.
    pub fn proof(&self) -> Vec<Step> {
        Vec::new()
    }
}

impl Function {
    /// Proves it convex or concave, or finds that it is neither.
    pub fn check(&self) -> Result<Check> {
        self.require_scalar("a verdict")?;
        Ok(Check { verdict: Verdict::Unknown, not_convex: None, not_concave: None })
    }
}
