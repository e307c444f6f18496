//! The part of a locked-rotor record in which a sound winding does nothing but heat up.
//!
//! The rules speak of the apparent resistance v/i, which heating can only raise, and ever more slowly.

use std::ops::Range;

use rankwise_core::{Error, Result};

use super::Record;
use super::record::{peak, white_noise};

/// Below this share of its peak, a voltage or a current is off.
const OFF: f64 = 0.05;
/// A change in the logarithm of the resistance that takes about 50 K in copper.
const FAULT: f64 = 0.2;

/// The samples to use.
pub(super) struct Intact {
    pub rows: Range<usize>,
    /// The sample at which the supply comes on.
    pub on: usize,
    /// What ended them, if the record did not.
    fault: Option<&'static str>,
}

impl Intact {
    pub fn of(record: Record<'_>) -> Result<Self> {
        let Record { voltage, current, .. } = record;
        let (least_voltage, least_current) = (OFF * peak(voltage), OFF * peak(current));
        let is_on = |&row: &usize| {
            voltage[row].abs() > least_voltage
                && current[row] * voltage[row].signum() > least_current
        };
        let on = (0..voltage.len()).find(is_on).ok_or_else(|| {
            Error::Data("the current never flows with the voltage; reverse its sign".into())
        })?;
        let level =
            (on..voltage.len()).take_while(is_on).map(|row| (voltage[row] / current[row]).ln());
        let level = Vec::from_iter(level);
        let noise = 3.0 * white_noise(&level);

        let first = risen(&level, noise);
        let off = (on + level.len() < voltage.len()).then_some("the current stops");
        let (count, fault) = until_fault(&level[first..], &record.time[on + first..], noise);
        Ok(Self { rows: on + first..on + first + count, on, fault: fault.or(off) })
    }

    /// What was left out, and why.
    pub fn warnings(&self, record: Record<'_>) -> Vec<String> {
        let Range { start, end } = self.rows;
        let samples = |count| if count == 1 { "sample".into() } else { format!("{count} samples") };
        let early = (start > 0).then(|| {
            format!("left out the first {}, before the current had risen", samples(start))
        });
        let late = self.fault.map(|fault| {
            let (count, time) = (record.time.len() - end, record.time[end - 1]);
            format!("left out the last {}: after {time:.3} s {fault}", samples(count))
        });
        early.into_iter().chain(late).collect()
    }
}

/// The first sample at which supply and inductance no longer hold the current back: the resistance
/// is within noise of the least that it has early in the record.
fn risen(level: &[f64], noise: f64) -> usize {
    let mut least = level[0];
    for &level in level.iter().take(level.len().div_ceil(4)) {
        if level > least + FAULT {
            break;
        }
        least = least.min(level);
    }
    level.iter().take_while(|&&level| level > least + noise).count()
}

/// The number of samples before the resistance does what heating cannot.
fn until_fault(level: &[f64], time: &[f64], noise: f64) -> (usize, Option<&'static str>) {
    let (mut highest, mut last_high, mut fastest) = (level[0], 0, 0.0f64);
    for row in 1..level.len() {
        let (rise, interval) = (level[row] - level[row - 1], time[row] - time[row - 1]);
        if row > 1 && rise > (FAULT + noise).max(2.0 * fastest * interval) {
            return (row, Some("the resistance jumps, as when a winding or a brush opens"));
        } else if level[row] < highest - FAULT - noise {
            return (
                last_high + 1,
                Some("the resistance falls, as when turns short or the winding cools"),
            );
        }
        fastest = fastest.max((level[row] - level[0]) / (time[row] - time[0]));
        highest = highest.max(level[row]);
        if level[row] >= highest - 2.0 * noise {
            last_high = row;
        }
    }
    (level.len(), None)
}
