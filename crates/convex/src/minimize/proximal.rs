//! The accelerated proximal gradient method with restarts, finished by Newton steps on a face.
//!
//! It vouches for a point only if the duality gap is small, or Newton's step is nil and no other coordinate would move.

use rankwise_core::Status;
use rankwise_linalg::{Mat, dot, positive_inverse, product};

use super::newton::MOST;
use super::outcome::{Found, largest};
use super::tape::column;
use crate::Interval;

/// The duality gap that is enough, as a part of the value.
const GAP: f64 = 1e-10;

/// A Newton step is nil below this part of the point's size.
const NIL: f64 = 1e-9;

/// The most by which the others may inflate a coordinate's variance before Newton's step is too inexact to trust.
const COLLINEAR: f64 = 1e9;

/// Steps between looks at the gap.
const STRIDE: usize = 10;

/// The most Newton steps in a row.
const ROUNDS: usize = 12;

/// A convex function with two derivatives.
pub(super) trait Smooth {
    fn value_and_gradient(&mut self, point: &[f64]) -> (f64, Vec<f64>);
    /// The Hessian in some coordinates.
    fn hessian_in(&mut self, point: &[f64], free: &[usize]) -> Option<Mat<f64>>;
    /// About how sharply it bends in one coordinate, beside the others.
    fn stiffness(&self, at: usize) -> f64;
    /// A number that it is never below.
    fn floor(&self) -> f64;
    /// The operations in a gradient.
    fn work(&self) -> usize;
    /// Whether it may fall for ever towards a bound, which a quadratic cannot.
    fn may_underflow(&self) -> bool;
}

/// `weight` · |x − `kink`| within `bounds`.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    weight: f64,
    kink: f64,
    bounds: Interval,
}

impl Piece {
    pub fn within(bounds: Interval) -> Self {
        Self { weight: 0.0, kink: 0.0, bounds }
    }

    /// Tells whether it could.
    pub fn add_kink(&mut self, weight: f64, kink: f64) -> bool {
        let fits = weight > 0.0 && (self.weight == 0.0 || self.kink == kink);
        if fits {
            (self.weight, self.kink) = (self.weight + weight, kink);
        }
        fits
    }

    fn value(self, x: f64) -> f64 {
        self.weight * (x - self.kink).abs()
    }

    fn prox(self, x: f64, step: f64) -> f64 {
        let reach = step * self.weight;
        within(self.kink.max(x - reach).min(x + reach), self.bounds)
    }

    /// The total slope, and the stretch on which the piece is straight, unless x is held at a kink or a bound.
    fn face(self, x: f64, slope: f64) -> Option<(f64, Interval)> {
        let kink = if self.weight > 0.0 { self.kink } else { f64::NEG_INFINITY };
        let sides = [
            (slope + self.weight, Interval::new(kink, f64::INFINITY)),
            (slope - self.weight, Interval::new(f64::NEG_INFINITY, kink)),
        ];
        sides.into_iter().map(|(slope, side)| (slope, side.meet(self.bounds))).find(
            |&(slope, side)| {
                side.contains(x) && (x > side.low || slope < 0.0) && (x < side.high || slope > 0.0)
            },
        )
    }
}

fn within(x: f64, bounds: Interval) -> f64 {
    x.max(bounds.low).min(bounds.high)
}

/// A point, with the smooth part's value and gradient and the whole value.
#[derive(Clone)]
struct State {
    point: Vec<f64>,
    smooth: f64,
    gradient: Vec<f64>,
    value: f64,
}

pub(super) struct Proximal<S> {
    smooth: S,
    pieces: Vec<Piece>,
    stiffness: Vec<f64>,
    floor: f64,
    step: f64,
    iterations: usize,
}

impl<S: Smooth> Proximal<S> {
    pub fn new(smooth: S, pieces: Vec<Piece>) -> Self {
        let stiffness = (0..pieces.len()).map(|at| smooth.stiffness(at)).collect();
        Self { floor: smooth.floor(), smooth, pieces, stiffness, step: 1.0, iterations: 0 }
    }

    pub fn solve(mut self, start: &[f64]) -> Option<Found> {
        let mut state = self.state(self.clamped(start.iter().copied()))?;
        let (mut before, mut momentum, mut history) = (state.point.clone(), 1.0_f64, Vec::new());
        // It gives up once Newton's method, with some hundred steps of n³ each, would have been as quick.
        let strides = (10 * start.len()).clamp(30, 2000);
        for stride in 0..strides {
            let is_due = stride == 0 || stride.is_power_of_two();
            let is_tight = |it: &Self, state: &State| {
                it.gap(state).is_some_and(|gap| gap <= GAP * state.value.abs())
            };
            let value = state.value;
            let is_done = (is_due || is_tight(&self, &state)) && self.finish(&mut state)
                || is_tight(&self, &state)
                || stride > 0 && start.len() > MOST && is_still(&state.point, &before);
            history.push(state.value);
            if is_done && self.has_run_off(&state, start) {
                return None;
            } else if is_done {
                let (gap, status, iterations) =
                    (self.gap(&state), Status::Converged, self.iterations);
                return Some(Found {
                    point: state.point,
                    value: state.value,
                    gap,
                    status,
                    doubt: None,
                    iterations,
                    history,
                });
            } else if state.value != value {
                momentum = 1.0;
            }
            for _ in 0..STRIDE {
                let next_momentum = 0.5 + (0.25 + momentum * momentum).sqrt();
                let push = (momentum - 1.0) / next_momentum;
                let ahead =
                    self.clamped(state.point.iter().zip(&before).map(|(x, y)| x + push * (x - y)));
                let ahead = self.state(ahead)?;
                let next = self.descend(&ahead)?;
                let overshoot = self.inner(|at| {
                    (ahead.point[at] - next.point[at]) * (next.point[at] - state.point[at])
                });
                momentum = if overshoot > 0.0 { 1.0 } else { next_momentum };
                before = std::mem::replace(&mut state, next).point;
            }
        }
        None
    }

    /// Whether a coordinate stopped only because its slope underflowed, on the way to an infimum. It is then still
    /// zero twice as far out.
    fn has_run_off(&mut self, state: &State, start: &[f64]) -> bool {
        let is_suspect = |&at: &usize| {
            let (Piece { weight, bounds, .. }, moved) =
                (self.pieces[at], state.point[at] - start[at]);
            let end = if moved > 0.0 { bounds.high } else { bounds.low };
            !state.gradient[at].is_normal() && weight == 0.0 && moved != 0.0 && end.is_infinite()
        };
        let (suspects, mut beyond) =
            (Vec::from_iter((0..start.len()).filter(is_suspect)), state.point.clone());
        suspects.iter().for_each(|&at| beyond[at] += state.point[at] - start[at]);
        !suspects.is_empty()
            && self.smooth.may_underflow()
            && self
                .state(beyond)
                .is_some_and(|far| suspects.iter().any(|&at| !far.gradient[at].is_normal()))
    }

    fn clamped(&self, point: impl Iterator<Item = f64>) -> Vec<f64> {
        point.zip(&self.pieces).map(|(x, piece)| within(x, piece.bounds)).collect()
    }

    fn inner(&self, term: impl Fn(usize) -> f64) -> f64 {
        self.stiffness.iter().enumerate().map(|(at, stiffness)| stiffness * term(at)).sum()
    }

    fn state(&mut self, point: Vec<f64>) -> Option<State> {
        let (smooth, gradient) = self.smooth.value_and_gradient(&point);
        let value =
            smooth + self.pieces.iter().zip(&point).map(|(it, &x)| it.value(x)).sum::<f64>();
        let is_finite = value.is_finite() && gradient.iter().all(|slope| slope.is_finite());
        is_finite.then_some(State { point, smooth, gradient, value })
    }

    /// One proximal step, no longer than the curvature along it allows.
    fn descend(&mut self, from: &State) -> Option<State> {
        self.iterations += 1;
        self.step *= 1.1;
        while self.step.is_normal() {
            let moved = self.pieces.iter().enumerate().map(|(at, piece)| {
                let step = self.step / self.stiffness[at];
                piece.prox(from.point[at] - step * from.gradient[at], step)
            });
            if let Some(next) = self.state(moved.collect()) {
                let change = |at: usize| next.point[at] - from.point[at];
                let bends = next.gradient.iter().zip(&from.gradient).enumerate();
                let bend: f64 = bends.map(|(at, (new, old))| (new - old) * change(at)).sum();
                if self.step * bend <= self.inner(|at| change(at).powi(2)) {
                    // Along a straight stretch nothing limits the step.
                    self.step *= if bend == 0.0 { 4.0 } else { 1.0 };
                    return Some(next);
                }
            }
            self.step /= 2.0;
        }
        None
    }

    /// The duality gap. The smooth part is above any mean of its tangent and its floor, and the share of the tangent
    /// is the largest for which that mean and the pieces have a minimum.
    fn gap(&self, state: &State) -> Option<f64> {
        let all = || self.pieces.iter().zip(&state.gradient).zip(&state.point);
        let shares = all().map(|((piece, &slope), _)| {
            let end = if slope > 0.0 { piece.bounds.low } else { piece.bounds.high };
            if end.is_finite() || slope == 0.0 { 1.0 } else { piece.weight / slope.abs() }
        });
        let share = shares.fold(1.0, f64::min);
        let excess = all().map(|((piece, slope), &x)| {
            let fall = |z: f64| piece.value(x) - piece.value(z) + share * slope * (x - z);
            let corners = [piece.bounds.low, piece.bounds.high, within(piece.kink, piece.bounds)];
            corners.into_iter().filter(|z| z.is_finite()).map(fall).fold(0.0, f64::max)
        });
        let lost =
            if share < 1.0 { (1.0 - share) * (state.smooth - self.floor).max(0.0) } else { 0.0 };
        // A bound that leans on the floor is also tight on the way to an infimum that is not attained.
        Some(lost + excess.sum::<f64>()).filter(|gap| gap.is_finite() && share > 0.5)
    }

    /// Takes Newton steps in the coordinates that are free to move, and tells whether they reached the minimum.
    fn finish(&mut self, state: &mut State) -> bool {
        for _ in 0..ROUNDS {
            match self.newton_step(state) {
                Some(false) => {}
                end => return end.is_some(),
            }
        }
        false
    }

    /// Tells whether the step was nil, unless there is none that helps.
    fn newton_step(&mut self, state: &mut State) -> Option<bool> {
        let face =
            |at: usize| Some((at, self.pieces[at].face(state.point[at], state.gradient[at])?));
        let (free, (slopes, sides)): (Vec<_>, (Vec<_>, Vec<_>)) =
            (0..self.pieces.len()).filter_map(face).unzip();
        let affordable = (1 << 20) + 50 * self.iterations * self.smooth.work();
        if free.is_empty() {
            return Some(true);
        } else if free.len() > MOST || free.len().pow(3) > affordable {
            return None;
        }
        let hessian = self.smooth.hessian_in(&state.point, &free)?;
        let here = Vec::from_iter(free.iter().map(|&at| state.point[at]));
        let mut moving = Vec::from_iter(0..free.len());
        let mut uphill = solve_in(&hessian, &slopes, &moving)?;
        let energy: f64 = here.iter().enumerate().map(|(i, x)| hessian[(i, i)] * x * x).sum();
        let noise = 16.0 * f64::EPSILON * (state.value.abs() + energy);
        let is_nil = largest(&uphill) <= NIL * largest(&here) && dot(&uphill, &slopes) <= noise;
        // Coordinates that the step would push off their face at once are better held.
        loop {
            let count = moving.len();
            moving
                .retain(|&i| here[i] != if uphill[i] > 0.0 { sides[i].low } else { sides[i].high });
            if is_nil || moving.len() == count || moving.is_empty() {
                break;
            }
            uphill = solve_in(&hessian, &slopes, &moving)?;
        }
        self.iterations += 1;
        for length in (0..10).map(|halvings| 0.5_f64.powi(halvings)) {
            let mut point = state.point.clone();
            (0..free.len())
                .for_each(|i| point[free[i]] = within(here[i] - length * uphill[i], sides[i]));
            if let Some(next) = self.state(point).filter(|next| next.value <= state.value + noise) {
                *state = next;
                return Some(is_nil);
            }
        }
        is_nil.then_some(true)
    }
}

/// The solution of some of the equations Hx = b in as many entries of x, with the other entries zero.
fn solve_in(hessian: &Mat<f64>, right: &[f64], places: &[usize]) -> Option<Vec<f64>> {
    let part = Mat::from_fn(places.len(), places.len(), |i, j| hessian[(places[i], places[j])]);
    let inverse = positive_inverse(part.as_ref())?;
    let some = product(inverse.as_ref(), column(&Vec::from_iter(places.iter().map(|&i| right[i]))));
    let mut all = vec![0.0; right.len()];
    places.iter().zip(some.col_as_slice(0)).for_each(|(&i, &x)| all[i] = x);
    (0..places.len()).all(|i| inverse[(i, i)] * part[(i, i)] <= COLLINEAR).then_some(all)
}

/// Whether a step changed no coordinate by more than rounding.
fn is_still(point: &[f64], before: &[f64]) -> bool {
    let noise = 4.0 * f64::EPSILON * largest(point);
    point.iter().zip(before).all(|(x, y)| (x - y).abs() <= noise)
}
