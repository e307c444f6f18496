//! Trying chords, confirming them, and making the best one clear and round.

use super::faint::Suspect;
use super::terrain::{around, between};
use super::{Inequality, Search, along, difference, largest, round};

/// A witness of this clarity needs no improving.
const CLEAR: f64 = 1e-3;

/// A fan has chords up to so many doublings longer and shorter than the size of its centre.
const RUNGS: i32 = 32;

/// The random steps that go to make a faint witness clearer.
const SHARPENINGS: usize = 120;

/// Up to so many coordinates are also rounded one at a time.
const ROUNDED_SINGLY: usize = 16;

/// A chord that is confirmed to break an inequality.
#[derive(Clone)]
pub(super) struct Chord {
    pub ends: [Vec<f64>; 2],
    pub values: [f64; 3],
    pub excess: f64,
    pub clarity: f64,
}

/// An inequality, and the clearest chord so far that breaks it.
pub(super) struct Goal {
    pub inequality: Inequality,
    pub best: Option<Chord>,
    pub suspects: Vec<Suspect>,
}

impl Goal {
    pub fn clarity(&self) -> f64 {
        self.best.as_ref().map_or(0.0, |chord| chord.clarity)
    }

    pub fn is_clear(&self) -> bool {
        self.clarity() >= CLEAR
    }

    /// Whether a chord with these values is worth confirming.
    fn wants(&self, values: [f64; 3]) -> bool {
        !self.is_clear() && self.inequality.clarity(values) > 1.05 * self.clarity()
    }
}

impl Search<'_> {
    /// Keeps a chord for each goal that it serves better than any before.
    pub(super) fn offer(&mut self, ends: [&[f64]; 2]) {
        let values = self.values(ends);
        for goal in 0..self.goals.len() {
            if self.goals[goal].wants(values) {
                self.confirm(goal, ends, values, self.goals[goal].clarity());
            }
        }
    }

    /// Offers chords of every length on a line: about a centre, from it, and beside it.
    pub(super) fn fan(&mut self, centre: &[f64], direction: &[f64]) {
        let reach = largest(direction);
        let direction = Vec::from_iter(direction.iter().map(|x| x / reach));
        let size = centre.iter().zip(&direction).map(|(x, d)| (x * d).abs()).fold(0.0, f64::max);
        let unit = if size.is_normal() { libm::ilogb(size) } else { 0 };
        let middle = self.terrain.value(centre);
        // Lengths near the centre's own size come first, and so are preferred.
        for rung in (0..=RUNGS).flat_map(|rung| [rung, -1 - rung]) {
            if self.goals.iter().all(Goal::is_clear) || self.terrain.is_spent() {
                return;
            }
            let length = libm::scalbn(1.0, unit + rung);
            let at = |steps: f64| along(centre, &direction, steps * length);
            let [far_left, left, right, far_right] =
                [-1.5, -1.0, 1.0, 1.5].map(|steps| self.terrain.value(&at(steps)));
            let [near_left, near_right] = [-0.5, 0.5].map(|steps| self.terrain.value(&at(steps)));
            for (from, to, values) in [
                (-1.0, 1.0, [left, middle, right]),
                (0.0, 1.0, [middle, near_right, right]),
                (-1.0, 0.0, [left, near_left, middle]),
                (0.5, 1.5, [near_right, right, far_right]),
                (-1.5, -0.5, [far_left, left, near_left]),
                (-0.5, 1.5, [near_left, near_right, far_right]),
                (-1.5, 0.5, [far_left, near_left, near_right]),
            ] {
                if self.goals.iter().any(|goal| goal.wants(values)) {
                    self.offer([&at(from), &at(to)]);
                }
            }
        }
    }

    /// Moves and stretches a goal's chord for as long as that makes it clearer.
    pub(super) fn sharpen(&mut self, goal: usize) {
        let mut length = 0.5;
        for _ in 0..SHARPENINGS {
            let best = self.goals[goal].best.clone().filter(|_| !self.goals[goal].is_clear());
            let Some(Chord { ends: [a, b], clarity, .. }) = best else { return };
            if self.terrain.is_spent() {
                return;
            }
            let span = difference(&b, &a);
            let step = if self.dice.below(2) == 0 { self.nudge(&span) } else { span };
            let [first, second] = [(); 2].map(|()| length * self.dice.signed());
            self.offer([&along(&a, &step, first), &along(&b, &step, second)]);
            let factor = if self.goals[goal].clarity() > clarity { 2.0 } else { 0.9 };
            length = (factor * length).clamp(0.05, 4.0);
        }
    }

    /// Gives a goal's chord as few digits as leave it about as clear.
    pub(super) fn shorten(&mut self, goal: usize) {
        let n = self.terrain.dimension();
        let enough = 0.7 * self.goals[goal].clarity().min(CLEAR);
        let singly = (0..n).filter(|_| (2..=ROUNDED_SINGLY).contains(&n)).map(|at| at..at + 1);
        for places in std::iter::once(0..n).chain(singly) {
            let Some(Chord { ends, .. }) = self.goals[goal].best.clone() else { return };
            for digits in 0..16 {
                let mut short = ends.clone();
                for at in places.clone() {
                    let size = ends[0][at].abs().max(ends[1][at].abs());
                    short.iter_mut().for_each(|end| end[at] = round(end[at], size, digits));
                }
                if short == ends && digits > 0 || self.terrain.is_spent() {
                    break;
                }
                let short = [&short[0][..], &short[1][..]];
                let values = self.values(short);
                let seems_clear = self.goals[goal].inequality.clarity(values) > enough;
                if short != ends && seems_clear && self.confirm(goal, short, values, enough) {
                    break;
                }
            }
        }
    }

    pub(super) fn values(&mut self, [a, b]: [&[f64]; 2]) -> [f64; 3] {
        let middle = Vec::from_iter(a.iter().zip(b).map(|(a, b)| 0.5 * (a + b)));
        [a, &middle, b].map(|point| self.terrain.value(point))
    }

    /// Makes a chord the goal's best if intervals show it to be clearer than `least`, and tells whether they do.
    fn confirm(&mut self, goal: usize, ends: [&[f64]; 2], values: [f64; 3], least: f64) -> bool {
        // One negative value breaks a logarithmic inequality, but a point is no chord to show.
        if ends[0] == ends[1] && !ends[0].is_empty() {
            return false;
        }
        let boxes = [around(ends[0]), between(ends), around(ends[1])];
        let [Some(a), Some(middle), Some(b)] = boxes.map(|it| self.terrain.enclose(&it)) else {
            return false;
        };
        let clarity = self.goals[goal].inequality.sure_clarity([a, middle, b]);
        if clarity > least {
            let excess = self.goals[goal].inequality.excess(values);
            self.goals[goal].best =
                Some(Chord { ends: ends.map(<[f64]>::to_vec), values, excess, clarity });
        }
        clarity > least
    }
}
