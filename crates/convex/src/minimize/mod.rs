//! The least value of a function.

use rankwise_core::{Error, Fit, Result};

use crate::{Function, Point};

/// Finds the least value of a function on its domain.
#[derive(Clone, Debug, Default)]
pub struct Minimize {
    local: bool,
}

/// The least value of a function, and where it is.
#[derive(Clone, Debug)]
pub struct Minimum {
    /// The least value, or the infimum if the status is `Degenerate`, which means that no point attains it.
    pub value: f64,
    /// A point that has this value, or comes near it.
    pub point: Point,
    /// How far the value can be above the least, where duality tells.
    pub gap: Option<f64>,
}

impl Minimize {
    /// One that refuses what is not proved convex.
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether a function that is not proved convex gets a local minimum.
    pub fn local(self, local: bool) -> Self {
        Self { local }
    }

    /// The minimum. An empty domain and an unbounded problem are errors.
    pub fn solve(&self, function: &Function) -> Result<Fit<Minimum>> {
        let kind = if self.local { "local" } else { "global" };
        Err(Error::Data(format!("no method finds a {kind} minimum of {:?}", function.expr())))
    }
}
