//! The loop over passes, and when it ends.

use rankwise_core::{Observer, Report, Result, Status, StopRule};

use super::{PassSummary, Refinement, Shard};

/// Convergence is judged over this many passes, since extrapolation makes single passes uneven.
const WINDOW: usize = 5;

/// So many changes of alternate sign make a swing.
const SWING: usize = 4;

/// In the measure of convergence, a change of 1 % in Σα counts as one of 4e-4 in the objective.
const PRIOR_WEIGHT: f64 = 0.04;

impl Refinement {
    /// Why to stop now, or `None` to go on. Once the priors are being learned, the tolerance is held
    /// against the mean change over the last five passes in the objective, and in `0.04 ln Σα`. If the
    /// objective has begun to swing, each change is taken over two passes.
    pub fn status(&self, stop: StopRule) -> Option<Status> {
        let lag = if self.swings() > 0 { 2 } else { 1 };
        let change = |trace: &[f64]| {
            let learning = trace.get(self.priors.warm_up..).unwrap_or_default();
            let Some(first) = learning.len().checked_sub(WINDOW + lag) else {
                return f64::INFINITY;
            };
            let changes =
                learning[first..].windows(lag + 1).map(|span| (span[lag] - span[0]).abs());
            changes.sum::<f64>() / (WINDOW * lag) as f64
        };
        let measure = change(&self.objective).max(PRIOR_WEIGHT * change(&self.log_concentrations));
        stop.status(self.objective.len(), measure)
    }

    /// How often the objective has gone up and down in turn. The words of a very short document can trade
    /// topics at every pass, and extrapolation feeds that.
    pub(super) fn swings(&self) -> i32 {
        let turns = |span: &[f64]| (span[1] - span[0]) * (span[2] - span[1]) < 0.0;
        let (mut rest, mut count) =
            (self.objective.get(self.priors.warm_up..).unwrap_or_default(), 0);
        while let Some(first) = rest.windows(SWING + 1).position(|span| span.windows(3).all(turns))
        {
            (rest, count) = (&rest[first + SWING..], count + 1);
        }
        count
    }

    /// Makes passes over shards that are all in memory until `stop` is met.
    pub fn run(
        &mut self,
        shards: &mut [Shard],
        stop: StopRule,
        observer: &dyn Observer,
    ) -> Result<Report> {
        self.run_with(stop, observer, |refinement, summary| {
            shards.iter_mut().try_for_each(|shard| refinement.summarise(shard, summary))
        })
    }

    /// The same wherever the shards are: `pass` fills an empty summary with the sums of them all.
    pub(crate) fn run_with(
        &mut self,
        stop: StopRule,
        observer: &dyn Observer,
        mut pass: impl FnMut(&Self, &mut PassSummary) -> Result<()>,
    ) -> Result<Report> {
        stop.check()?;
        self.priors.fit_into(stop.max_iterations);
        let mut summary = self.empty_summary();
        let status = loop {
            if let Some(status) = self.status(stop) {
                break status;
            }
            observer.step("refining", self.objective.len(), stop.max_iterations)?;
            pass(self, &mut summary)?;
            self.solve(&mut summary)?;
        };
        let iterations = self.objective.len();
        let warnings = (status == Status::IterationLimit)
            .then(|| format!("the likelihood had not settled after {iterations} passes"));
        let (objective, warnings) = (self.objective.clone(), warnings.into_iter().collect());
        Ok(Report { status, iterations, objective, warnings })
    }
}
