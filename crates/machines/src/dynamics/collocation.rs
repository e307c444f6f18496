//! Nonlinear stretches, by three-stage Radau IIA collocation.
//!
//! The method has order five, is stable at any length, and takes an inductance of zero as an
//! algebraic equation. Its cubic gives the states in between, so one stretch serves many samples.

use std::array::from_fn;
use std::ops::{Add, Div, Mul, Sub};

use num_complex::Complex64;

use super::energy::Integrals;
use super::plant::{Plant, State};
use super::stretch::{Stretch, first_event};

/// The error allowed inside a stretch, relative to each variable. At its end it is far less.
const TOLERANCE: f64 = 5e-7;
/// The error at which Newton's iteration ends, as a part of that.
const CONVERGED: f64 = 2e-4;
/// Near zero, errors are relative to this part of the current at stall, and to this speed in rad/s.
const FLOOR: f64 = 1e-3;

const ROOT_6: f64 = 2.449_489_742_783_178;
const NODES: [f64; 3] = [(4.0 - ROOT_6) / 10.0, (4.0 + ROOT_6) / 10.0, 1.0];
const WEIGHTS: [f64; 3] = [(16.0 - ROOT_6) / 36.0, (16.0 + ROOT_6) / 36.0, 1.0 / 9.0];
/// Where the equations are checked: midway between the first two nodes.
const PROBE: f64 = 0.4;

/// The eigenvalues of the inverse of the method's matrix, and the change to and from its
/// eigenvectors, in which the stages part into one real and one complex system.
const REAL: f64 = 3.637_834_252_744_496;
const COMPLEX: Complex64 = Complex64::new(2.681_082_873_627_752, -3.050_430_199_247_411);
const TO_MODES: [[f64; 3]; 3] = [
    [4.178_718_591_551_904, 0.327_682_820_761_062_4, 0.523_376_445_499_449_5],
    [-4.178_718_591_551_904, -0.327_682_820_761_062_4, 0.476_623_554_500_550_4],
    [0.502_872_634_945_786_8, -2.571_926_949_855_605, 0.596_039_204_828_224_9],
];
const FROM_MODES: [[f64; 3]; 3] = [
    [0.094_438_762_488_975_24, -0.141_255_295_020_954_2, 0.030_029_194_105_147_42],
    [0.250_213_122_965_333_3, 0.204_129_352_293_799_94, -0.382_942_112_757_261_9],
    [1.0, 1.0, 0.0],
];
/// From the changes at the nodes to the coefficients of the first three powers.
const TO_POWERS: [[f64; 3]; 3] = [
    [(13.0 + 7.0 * ROOT_6) / 3.0, (13.0 - 7.0 * ROOT_6) / 3.0, 1.0 / 3.0],
    [(-23.0 - 22.0 * ROOT_6) / 3.0, (-23.0 + 22.0 * ROOT_6) / 3.0, -8.0 / 3.0],
    [10.0 / 3.0 + 5.0 * ROOT_6, 10.0 / 3.0 - 5.0 * ROOT_6, 10.0 / 3.0],
];

/// The state over one stretch, as a polynomial in the part of it that has passed.
#[derive(Clone, Copy, Debug)]
pub(super) struct Cubic {
    start: State,
    powers: [State; 3],
    per_length: f64,
}

impl Cubic {
    #[inline]
    pub fn at(&self, time: f64) -> State {
        let (part, [a, b, c]) = (time * self.per_length, &self.powers);
        from_fn(|k| self.start[k] + part * (a[k] + part * (b[k] + part * c[k])))
    }

    /// The angle turned by this time.
    #[inline]
    pub fn angle(&self, time: f64) -> f64 {
        let (part, [a, b, c]) = (time * self.per_length, &self.powers);
        time * (self.start[2]
            + part * (0.5 * a[2] + part * (b[2] * (1.0 / 3.0) + part * 0.25 * c[2])))
    }

    /// The times at which a variable turns back, or NaN.
    #[inline(always)]
    fn turns(&self, variable: usize) -> [f64; 2] {
        let [a, b, c] = self.powers.map(|power| power[variable]);
        if a.abs() >= 2.0 * b.abs() + 3.0 * c.abs() {
            return [f64::NAN; 2];
        }
        let larger = -b - (b * b - 3.0 * a * c).sqrt().copysign(b);
        [a / larger / self.per_length, larger / (3.0 * c * self.per_length)]
    }
}

/// A stretch, and the states within it.
#[derive(Clone, Copy, Debug)]
pub(super) struct Piece {
    pub stretch: Stretch,
    pub cubic: Cubic,
    /// Its error, as a part of what is allowed.
    error: f64,
}

/// The longest accurate piece from `start` that ends by `horizon` and by the first event. `stride`
/// is the length to try, and becomes the one to try next. There is none if the state has a pole.
#[inline(always)]
pub(super) fn next_piece(
    plant: &Plant,
    start: State,
    horizon: f64,
    stride: &mut f64,
) -> Option<Piece> {
    while *stride > f64::MIN_POSITIVE {
        let length = stride.min(horizon);
        let mut piece = solve(plant, start, length);
        let error = piece.as_ref().map_or(f64::INFINITY, |piece| piece.error);
        // A piece that the horizon cut short says little about a longer one.
        if length == *stride || error > 1.0 {
            *stride = length * (0.85 / error.sqrt().sqrt()).clamp(0.1, 5.0);
        }
        if let Some(piece) = piece.as_mut().filter(|_| error <= 1.0) {
            if end_at_event(plant, piece).is_some() {
                return Some(*piece);
            }
            *stride = 0.5 * length;
        }
    }
    None
}

/// Cuts a piece at its first event, if it has one, and notes its peak current.
///
/// The cubic places an event only to the tolerance. The piece that ends there is far more accurate
/// near its end, so a second look removes the overshoot, whose energy would be lost.
#[inline(always)]
fn end_at_event(plant: &Plant, piece: &mut Piece) -> Option<()> {
    for _ in 0..2 {
        let Piece { cubic, stretch, .. } = &*piece;
        let [first, second] = cubic.turns(0);
        let [third, fourth] = if plant.can_stick() { cubic.turns(2) } else { [f64::NAN; 2] };
        let turns = [first, second, third, fourth];
        let (event, peak) =
            first_event(plant, |time| cubic.at(time), turns, stretch.length, stretch.end);
        if let Some(time) = event {
            *piece = solve(plant, cubic.start, time)?;
        }
        piece.stretch.peak_current = peak;
        if event.is_none() {
            break;
        }
    }
    Some(())
}

/// The first part of a piece, solved anew because the ends of pieces are their most accurate points.
pub(super) fn shortened(plant: &Plant, Piece { cubic, .. }: &Piece, length: f64) -> Stretch {
    let stages = NODES.map(|node| cubic.at(node * length));
    let mut stretch = solve(plant, cubic.start, length)
        .map_or_else(|| integrate(plant, &stages, length), |piece| piece.stretch);
    let turns = cubic.turns(0).into_iter().filter(|&time| 0.0 < time && time < length);
    stretch.peak_current = turns.fold(0.0, |peak, time| cubic.at(time)[0].abs().max(peak));
    stretch
}

/// The piece of this length, unless Newton's iteration fails.
fn solve(plant: &Plant, start: State, length: f64) -> Option<Piece> {
    let per_length = 1.0 / length;
    let masses = plant.masses().map(|mass| mass * per_length);
    let jacobian = plant.jacobian(start);
    let (real, complex) =
        (Shifted::new(REAL, masses, &jacobian), Shifted::new(COMPLEX, masses, &jacobian));
    let voltages = NODES.map(|node| plant.source.voltage(node * length));
    let (mut modes, mut changes) = ([[0.0; 3]; 3], [[0.0; 3]; 3]);
    let (mut per_error, mut last) = ([0.0; 3], 0.0);
    for round in 0..10 {
        let mut forces = [[0.0; 3]; 3];
        for stage in 0..3 {
            forces[stage] = plant.forces(voltages[stage], sum(start, changes[stage]));
        }
        let forces = mix(&TO_MODES, &forces);
        let first = real.solve(from_fn(|k| forces[0][k] - REAL * masses[k] * modes[0][k]));
        let pair = |of: &[State; 3], k: usize| Complex64::new(of[1][k], of[2][k]);
        let second =
            complex.solve(from_fn(|k| pair(&forces, k) - COMPLEX * masses[k] * pair(&modes, k)));
        let correction = [first, second.map(|it| it.re), second.map(|it| it.im)];
        modes = from_fn(|mode| sum(modes[mode], correction[mode]));
        changes = mix(&FROM_MODES, &modes);
        if round == 0 {
            per_error = allowed_errors(plant, start, changes[2]).map(f64::recip);
        }
        let size: f64 = correction.iter().map(|change| norm(change, &per_error)).sum();
        // What remains is about this correction times the rate at which corrections shrink.
        if size <= CONVERGED || (round > 1 && size * size <= CONVERGED * (last - size)) {
            let cubic = Cubic { start, powers: mix(&TO_POWERS, &changes), per_length };
            let [a, b, c] = cubic.powers;
            let forces =
                plant.forces(plant.source.voltage(PROBE * length), cubic.at(PROBE * length));
            let defect = from_fn(|k| {
                forces[k] - masses[k] * (a[k] + 2.0 * PROBE * b[k] + 3.0 * PROBE * PROBE * c[k])
            });
            let error = norm(&real.solve(defect), &per_error);
            let stretch = integrate(plant, &changes.map(|change| sum(start, change)), length);
            return error.is_finite().then_some(Piece { stretch, cubic, error });
        }
        if round > 1 && size >= last {
            break;
        }
        last = size;
    }
    None
}

fn allowed_errors(plant: &Plant, start: State, change: State) -> State {
    let Plant { circuit, source, .. } = plant;
    let voltage = source.supply.voltage;
    let scales = [
        voltage / circuit.resistance,
        plant.field_voltage(voltage) / circuit.field.resistance,
        1.0,
    ];
    from_fn(|k| TOLERANCE * (start[k].abs() + change[k].abs() + FLOOR * scales[k].abs() + 1e-9))
}

/// The stretch through these states at the nodes, by the method's own quadrature.
#[inline(always)]
fn integrate(plant: &Plant, stages: &[State; 3], length: f64) -> Stretch {
    let mut over = Integrals::default();
    for (stage, &[current, field, speed]) in stages.iter().enumerate() {
        let (time, voltage) =
            (WEIGHTS[stage] * length, plant.source.voltage(NODES[stage] * length));
        let (charge, angle) = (current * time, speed * time);
        over.current += charge;
        over.current_squared += current * charge;
        over.field_squared += field * field * time;
        over.speed += angle;
        over.speed_squared += speed * angle;
        over.speed_cubed += (speed * speed * angle).abs();
        over.current_speed += current * angle;
        over.converted += plant.circuit.constant(current, field) * current * angle;
        over.armature_input += plant.armature_voltage(voltage) * charge;
        over.field_input += plant.field_voltage(voltage) * field * time;
    }
    Stretch { length, end: stages[2], integrals: over, peak_current: 0.0 }
}

#[inline]
fn sum(left: State, right: State) -> State {
    from_fn(|k| left[k] + right[k])
}

#[inline]
fn norm(values: &State, scales: &State) -> f64 {
    values.iter().zip(scales).map(|(value, scale)| value.abs() * scale).sum()
}

#[inline(always)]
fn mix(weights: &[[f64; 3]; 3], states: &[State; 3]) -> [State; 3] {
    from_fn(|row| {
        from_fn(|k| {
            weights[row][0] * states[0][k]
                + weights[row][1] * states[1][k]
                + weights[row][2] * states[2][k]
        })
    })
}

/// The inverse of `shift × masses − jacobian`. The field's equation stands alone, which leaves two.
struct Shifted<T> {
    field: T,
    by_field: [f64; 2],
    inverse: [[T; 2]; 2],
}

impl<T> Shifted<T>
where
    T: Copy
        + From<f64>
        + Add<Output = T>
        + Sub<f64, Output = T>
        + Mul<Output = T>
        + Mul<f64, Output = T>
        + Div<Output = T>,
{
    #[inline(always)]
    fn new(shift: T, masses: State, jacobian: &[State; 3]) -> Self {
        let [current, field, speed] = from_fn(|k| shift * masses[k] - jacobian[k][k]);
        let (by_speed, by_current) = (jacobian[0][2], jacobian[2][0]);
        let scale = T::from(1.0) / (current * speed - by_speed * by_current);
        Self {
            field: T::from(1.0) / field,
            by_field: [jacobian[0][1], jacobian[2][1]],
            inverse: [[scale * speed, scale * by_speed], [scale * by_current, scale * current]],
        }
    }

    #[inline(always)]
    fn solve(&self, right: [T; 3]) -> [T; 3] {
        let field = right[1] * self.field;
        let (voltage, torque) =
            (right[0] + field * self.by_field[0], right[2] + field * self.by_field[1]);
        let [current, speed] = &self.inverse;
        [current[0] * voltage + current[1] * torque, field, speed[0] * voltage + speed[1] * torque]
    }
}
