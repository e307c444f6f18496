//! A stretch of time in one mode, and the search for the event that ends it.

use super::energy::Integrals;
use super::plant::{Plant, State};
use crate::machine::search::crossing;

/// How far past the end of a mode an event is placed. Rounding then cannot switch modes back and
/// forth without time passing.
const OVERSHOOT: f64 = 1e-10;

/// What a stretch comes to.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    pub length: f64,
    pub end: State,
    pub integrals: Integrals,
    /// The largest magnitude of the armature current.
    pub peak_current: f64,
}

/// The time of the first event in a stretch, if it has one, and the peak current before that.
///
/// `turns` holds the times at which current or speed turn back; others may be NaN. Between them the
/// state moves one way, so no event can come and go unseen.
#[inline(always)]
pub(super) fn first_event(
    plant: &Plant,
    at: impl Fn(f64) -> State,
    turns: [f64; 4],
    length: f64,
    end: State,
) -> (Option<f64>, f64) {
    let monotone = turns.iter().all(|&time| !(0.0 < time && time < length));
    if monotone && plant.margin(length, end) + OVERSHOOT > 0.0 {
        return (None, 0.0);
    }
    search(plant, &at, turns, length)
}

#[cold]
fn search(
    plant: &Plant,
    at: &dyn Fn(f64) -> State,
    mut turns: [f64; 4],
    length: f64,
) -> (Option<f64>, f64) {
    let slack = |time, state| plant.margin(time, state) + OVERSHOOT;
    let (mut inside, mut peak) = (0.0, 0f64);
    turns.sort_unstable_by(f64::total_cmp);
    for time in turns.into_iter().filter(|&time| 0.0 < time && time < length).chain([length]) {
        let state = at(time);
        if slack(time, state) <= 0.0 {
            let event = crossing(|time| slack(time, at(time)), inside, time, 0.5 * OVERSHOOT);
            return (Some(event), peak);
        }
        (inside, peak) = (time, peak.max(state[0].abs()));
    }
    (None, peak)
}
