use std::ops::ControlFlow;
use std::time::Duration;

use indicatif::{ProgressBar, ProgressFinish};
use rankwise_core::{Observer, Progress};

/// A line on standard error that says what is going on. It shows only on a terminal, and clears itself
/// when dropped.
pub struct Spinner(ProgressBar);

impl Spinner {
    pub fn new(stage: &'static str) -> Self {
        let bar =
            ProgressBar::new_spinner().with_message(stage).with_finish(ProgressFinish::AndClear);
        if !bar.is_hidden() {
            bar.enable_steady_tick(Duration::from_millis(100));
        }
        Self(bar)
    }
}

impl Observer for Spinner {
    fn observe(&self, progress: Progress) -> ControlFlow<()> {
        self.0.set_message(format!("{}: step {}", progress.stage, progress.done + 1));
        ControlFlow::Continue(())
    }
}
