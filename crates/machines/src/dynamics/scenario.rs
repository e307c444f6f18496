//! A whole run: start-up, then changes of supply and load at set times.

use rankwise_core::{Error, Result};

use super::source::frequency;
use super::transient::Envelope;
use super::{Sample, Simulator, Transient};
use crate::machine::describe::{overrun, runaway};
use crate::machine::range::{positive, require};
use crate::{Load, Machine, Supply};

/// A new supply, a new load or both, from some time on.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Change {
    /// When it happens, s.
    pub time: f64,
    /// The supply from then on.
    pub supply: Option<Supply>,
    /// The load from then on.
    pub load: Option<Load>,
}

/// What happens to a machine that is switched on at time zero.
#[derive(Clone, Debug, PartialEq)]
pub struct Scenario {
    /// The supply at the start.
    pub supply: Supply,
    /// The load at the start.
    pub load: Load,
    /// The changes, in any order. Those after the end give a warning.
    pub changes: Vec<Change>,
    /// The time simulated, s.
    pub duration: f64,
    /// The time between samples, s. It has no bearing on their accuracy.
    pub interval: f64,
}

impl Scenario {
    /// A start-up of this many seconds. It is sampled at 10 kHz, or 20 times in each period of the
    /// supply if that is faster, but into no fewer than a thousand intervals and no more than a
    /// million.
    pub fn new(supply: Supply, load: Load, duration: f64) -> Self {
        let rate = (20.0 * frequency(&supply).unwrap_or(0.0)).max(1e4);
        let interval = rate.recip().min(duration / 1e3).max(duration / 1e6);
        Self { supply, load, changes: Vec::new(), duration, interval }
    }

    /// Runs it in constant memory, handing over each sample from time zero to the end.
    ///
    /// An error from `each` ends the run. More than [`Simulator::MAX_STEPS`] samples, switching
    /// edges and thermal updates are refused before it starts, as is a change that is not valid.
    pub fn run<E: From<Error>>(
        &self,
        machine: &Machine,
        mut each: impl FnMut(&Sample) -> Result<(), E>,
    ) -> Result<Transient, E> {
        let mut simulator = Simulator::new(machine, &self.supply, &self.load)?;
        let mut changes = self.changes.clone();
        changes.sort_by(|a, b| a.time.total_cmp(&b.time));
        let intervals = self.check(&simulator, &changes)?;
        let mut pending = changes.iter().peekable();
        let mut envelope = Envelope::new(intervals + 1);
        let (mut supply, mut load, mut now) = (self.supply, self.load, 0.0);
        for index in 0..=intervals {
            let time =
                if index == intervals { self.duration } else { f64::from(index) * self.interval };
            // Equal steps let the simulator use one exact solution for all of them.
            let mut step =
                if index == 0 || index == intervals { time - now } else { self.interval };
            while let Some(change) = pending.next_if(|change| change.time <= time) {
                simulator.step(change.time - now)?;
                apply(&mut simulator, change)?;
                (supply, load) = (change.supply.unwrap_or(supply), change.load.unwrap_or(load));
                (now, step) = (change.time, time - change.time);
            }
            let sample = Sample { time, ..simulator.step(step)? };
            envelope.push(&sample);
            each(&sample)?;
            now = time;
        }
        let settled = machine.operating_point(&supply, &load)?.point();
        let mut warnings = Vec::from_iter(runaway(machine.excitation, &load, settled));
        let taken = changes.iter().filter(|change| change.time <= self.duration);
        let limits = taken.filter_map(|change| Some(change.supply?.limit()));
        let highest = limits.fold(self.supply.limit(), f64::max);
        warnings.extend(overrun(highest, simulator.peak_current()));
        warnings.extend(
            pending
                .next()
                .map(|change| format!("the run ends before the change at {} s", change.time)),
        );
        let last = Sample { time: self.duration, ..simulator.sample() };
        Ok(Transient::new(machine, &self.supply, &simulator, last, envelope, warnings))
    }

    /// The number of intervals, if the run is valid and not too long.
    fn check(&self, simulator: &Simulator, changes: &[Change]) -> Result<u32> {
        positive("duration", self.duration)?;
        positive("interval", self.interval)?;
        // A last interval that only rounding makes is not counted.
        let intervals = (self.duration / self.interval * (1.0 - 1e-12)).ceil().max(1.0);
        let (mut trial, mut steps) = (simulator.clone(), intervals);
        let (mut rate, mut since) = (simulator.stretches_per_second(&self.supply), 0.0);
        for change in changes {
            require("change.time", change.time, change.time >= 0.0, "zero or later")?;
            apply(&mut trial, change)?;
            let time = change.time.min(self.duration);
            steps += rate * (time - since);
            (rate, since) = (
                change.supply.map_or(rate, |supply| simulator.stretches_per_second(&supply)),
                time,
            );
        }
        steps += rate * (self.duration - since);
        if steps > f64::from(Simulator::MAX_STEPS) {
            return Err(Error::Data(format!(
                "this run takes {steps:.1e} steps, and the limit is {:.0e}; shorten it, sample less often or average the chopper",
                f64::from(Simulator::MAX_STEPS)
            )));
        }
        Ok(intervals as u32)
    }
}

fn apply(simulator: &mut Simulator, change: &Change) -> Result<()> {
    change.supply.map_or(Ok(()), |supply| simulator.set_supply(&supply))?;
    change.load.map_or(Ok(()), |load| simulator.set_load(&load))
}
