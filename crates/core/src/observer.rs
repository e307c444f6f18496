use std::ops::ControlFlow;

use crate::{Error, Result};

/// Where a running fit has got to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Progress {
    /// The stage under way, such as `"refining"`.
    pub stage: &'static str,
    /// Steps finished in this stage.
    pub done: usize,
    /// The most steps that this stage can take.
    pub limit: usize,
}

/// Hears of progress, and may cancel. Any matching closure is an observer.
pub trait Observer: Sync {
    /// Called between steps. `Break` ends the fit with [`Error::Cancelled`].
    fn observe(&self, progress: Progress) -> ControlFlow<()>;

    /// Reports a step, turning a request to stop into an error for `?`.
    fn step(&self, stage: &'static str, done: usize, limit: usize) -> Result<()> {
        match self.observe(Progress { stage, done, limit }) {
            ControlFlow::Continue(()) => Ok(()),
            ControlFlow::Break(()) => Err(Error::Cancelled),
        }
    }
}

impl<F: Fn(Progress) -> ControlFlow<()> + Sync> Observer for F {
    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        self(progress)
    }
}

/// The observer that shows nothing and never cancels.
#[derive(Clone, Copy, Debug, Default)]
pub struct Silent;

impl Observer for Silent {
    fn observe(&self, _: Progress) -> ControlFlow<()> {
        ControlFlow::Continue(())
    }
}
