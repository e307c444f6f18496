//! Newton's method for one point of the central path.
//!
//! The merit function is a [`Tape`] plus a tether to an anchor, which grows linearly far away and has the barrier's
//! weight. So it has a minimum even along directions in which the objective is flat.
//!
//! Each Hessian is taken in a basis in which the last one was the identity. That keeps small curvatures beside
//! a barrier's huge ones, which would swamp them in the coordinates.

use rankwise_linalg::{
    Eigen, Mat, dot, gram, inverse_cholesky_factor, product, scale_columns, symmetric_eigen,
};

use super::flat::Flat;
use super::outcome::largest;
use super::tape::{Tape, column};

/// The most coordinates.
pub(super) const MOST: usize = 2000;

/// A point farther out than this has escaped. The square of it is still finite.
pub(super) const HORIZON: f64 = 1e140;

/// The shortest multiple of a step that is tried.
const SHORTEST: f64 = 1e-200;

/// The tether holds a coordinate if it gives this part of the curvature there.
const LOOSE: f64 = 1e-2;

/// The most loose directions that are worth a look.
const MOST_LOOSE: usize = 8;

/// The most steps to one point.
const STEPS: usize = 200;

/// An eigenvalue below this part of the largest is lost in rounding.
const RESOLUTION: f64 = 1e-13;

/// A point is central if Newton's decrement squared is below this part of the weight.
const CENTRAL: f64 = 1e-3;

/// With more directions than this, a step is dear enough for short cuts.
const FEW_DIRECTIONS: usize = 8;

/// A Hessian is steady if a new weight changed it by less than this part.
const STEADY: f64 = 0.01;

/// A decrement this many times the noise is clear of it, even if that has grown since it was measured.
const FAR_ABOVE_NOISE: f64 = 1e6;

pub(super) struct Newton<'a> {
    pub tape: Tape<'a>,
    pub point: Vec<f64>,
    pub anchor: Vec<f64>,
    pub steps: usize,
    /// How far rounding moves the merit near the point.
    pub noise: f64,
    flat: &'a Flat,
    basis: Mat<f64>,
    weight: f64,
    is_convex: bool,
    is_steady: bool,
}

/// A step, and twice the fall that the quadratic model expects of it.
struct Step {
    direction: Vec<f64>,
    decrement: f64,
    /// Whether the model has a minimum, and no curvature was lost in it.
    is_sound: bool,
}

impl<'a> Newton<'a> {
    /// It starts from its anchor, which is on the flat and inside the barrier.
    pub fn new(tape: Tape<'a>, flat: &'a Flat, anchor: Vec<f64>, is_convex: bool) -> Self {
        let (point, basis) = (anchor.clone(), flat.basis());
        Self {
            tape,
            point,
            anchor,
            steps: 0,
            noise: 0.0,
            flat,
            basis,
            weight: 0.0,
            is_convex,
            is_steady: false,
        }
    }

    /// Sets the weight of the barrier and the width of kinks, and tells whether the point is still inside.
    pub fn set(&mut self, weight: f64, width: f64) -> bool {
        self.weight = weight;
        self.tape.set(weight, width);
        self.tape.evaluate(&self.point).is_finite()
    }

    /// Moves by this much, if that lowers the merit.
    pub fn try_move(&mut self, direction: &[f64]) {
        if self.merit(direction, 1.0) < self.merit(direction, 0.0) {
            self.point = self.moved(direction, 1.0);
        }
    }

    /// Minimises the merit, and tells whether it got there. It is `None` if there are no second derivatives.
    pub fn centre(&mut self) -> Option<bool> {
        if self.basis.ncols() == 0 {
            return Some(true);
        }
        for count in 0..STEPS {
            self.steps += 1;
            self.tape.evaluate(&self.point);
            let gradient = self.gradient();
            let step = match self.step_as_before(&gradient).filter(|_| count == 0) {
                Some(step) => step,
                None => {
                    let hessian = self.tape.hessian(self.basis.as_ref())?;
                    let Some(step) = self.step(hessian, &gradient, count == 0) else {
                        return Some(false);
                    };
                    step
                }
            };
            let is_central = step.decrement <= CENTRAL * self.weight + self.noise;
            match self.search(&step) {
                Some(length) => self.point = self.moved(&step.direction, length),
                None if step.is_sound => return Some(is_central),
                None => {}
            }
            if largest(&self.point) > HORIZON {
                break;
            } else if is_central && step.is_sound {
                return Some(true);
            }
        }
        Some(false)
    }

    /// For coordinates that little but the tether holds, how the point would move if one were pulled. If the
    /// method `has_failed`, rounding may have hidden the tether, so the flattest direction is among them.
    pub fn loose(&self, has_failed: bool) -> Vec<Vec<f64>> {
        let rows = self.basis.row_iter().map(|row| Vec::from_iter(row.iter().copied()));
        let loose = rows.enumerate().filter(|(at, row)| {
            self.weight * tether(self.point[*at], self.anchor[*at])[2] * dot(row, row) > LOOSE
        });
        let response =
            |row: &[f64]| product(self.basis.as_ref(), column(row)).col_as_slice(0).to_vec();
        let columns = (0..self.basis.ncols()).map(|j| self.basis.col_as_slice(j));
        let flattest =
            columns.max_by(|a, b| largest(a).total_cmp(&largest(b))).filter(|_| has_failed);
        loose
            .take(MOST_LOOSE)
            .map(|(_, row)| response(&row))
            .chain(flattest.map(Vec::from))
            .collect()
    }

    fn moved(&self, direction: &[f64], length: f64) -> Vec<f64> {
        let mut point =
            Vec::from_iter(self.point.iter().zip(direction).map(|(x, d)| x + length * d));
        self.flat.complete(&mut point, 1.0);
        point
    }

    fn merit(&mut self, direction: &[f64], length: f64) -> f64 {
        let point = self.moved(direction, length);
        self.tape.evaluate(&point);
        self.with_tether(&point)
    }

    /// The merit of the point at which the tape was last evaluated.
    fn with_tether(&self, point: &[f64]) -> f64 {
        let tethers = point.iter().zip(&self.anchor).map(|(x, anchor)| tether(*x, *anchor)[0]);
        let merit = self.tape.value() + self.weight * tethers.sum::<f64>();
        if merit.is_finite() && largest(point) < 1e3 * HORIZON { merit } else { f64::INFINITY }
    }

    /// That of the merit, where the tape was last evaluated.
    fn gradient(&mut self) -> Vec<f64> {
        let mut gradient = self.tape.gradient();
        for (at, slope) in gradient.iter_mut().enumerate() {
            let is_fixed = self.basis.row(at).iter().all(|&entry| entry == 0.0);
            let pull = tether(self.point[at], self.anchor[at])[1];
            *slope = if is_fixed { 0.0 } else { *slope + self.weight * pull };
        }
        gradient
    }

    /// The step by the last Hessian, if that has stopped changing and the step is too short to change it.
    fn step_as_before(&self, gradient: &[f64]) -> Option<Step> {
        let along = self.is_steady.then(|| self.in_basis(gradient))?;
        self.downhill(&along, true)
            .filter(|step| step.decrement <= CENTRAL * self.weight + self.noise)
    }

    /// Newton's step from the tape's Hessian, to which it also fits the basis.
    fn step(&mut self, hessian: Mat<f64>, gradient: &[f64], is_new_weight: bool) -> Option<Step> {
        let roots = self.point.iter().zip(&self.anchor);
        let roots =
            Vec::from_iter(roots.map(|(x, anchor)| (self.weight * tether(*x, *anchor)[2]).sqrt()));
        let (n, k) = self.basis.shape();
        let hessian =
            hessian + gram(Mat::from_fn(n, k, |i, j| roots[i] * self.basis[(i, j)]).as_ref());
        let is_large = self.is_convex && k > FEW_DIRECTIONS;
        self.is_steady =
            is_large && is_new_weight && (&hessian - Mat::<f64>::identity(k, k)).norm_l2() < STEADY;
        let (axes, is_saddle, is_resolved) = match is_large
            .then(|| cholesky_axes(&hessian))
            .flatten()
        {
            Some(axes) => (axes, false, true),
            None => {
                let Eigen { values, mut vectors } = symmetric_eigen(hessian.as_ref()).ok()?;
                let floor = (RESOLUTION * largest(&values)).max(f64::MIN_POSITIVE);
                scale_columns(&mut vectors, values.iter().map(|it| it.abs().max(floor).powf(-0.5)));
                let is_saddle = !self.is_convex && *values.last()? < -floor;
                (vectors, is_saddle, values.iter().all(|value| value.abs() > floor))
            }
        };
        self.basis = product(self.basis.as_ref(), axes.as_ref());
        (0..k).for_each(|j| self.flat.complete(self.basis.col_as_slice_mut(j), 0.0));
        let mut along = self.in_basis(gradient);
        // Far from the centre, the old figure will do.
        let is_far =
            dot(&along, &along) > (CENTRAL * self.weight).max(FAR_ABOVE_NOISE * self.noise);
        if !(is_large && is_far) {
            self.noise = self.tape.noise();
        }
        if is_saddle {
            let slope = along.last_mut()?;
            *slope += (self.weight + self.noise).sqrt().copysign(*slope);
        }
        self.downhill(&along, !is_saddle && is_resolved)
    }

    fn in_basis(&self, gradient: &[f64]) -> Vec<f64> {
        product(self.basis.transpose(), column(gradient)).col_as_slice(0).to_vec()
    }

    /// The step against a gradient that is given in the basis.
    fn downhill(&self, along: &[f64], is_sound: bool) -> Option<Step> {
        let uphill = product(self.basis.as_ref(), column(along));
        let direction = uphill.col_as_slice(0).iter().map(|entry| -entry).collect();
        let decrement = dot(along, along);
        decrement.is_finite().then_some(Step { direction, decrement, is_sound })
    }

    /// About the best multiple of a step, if any lowers the merit.
    fn search(&mut self, step: &Step) -> Option<f64> {
        let (noise, start) = (self.noise, self.with_tether(&self.point));
        let mut merit = |length: f64| self.merit(&step.direction, length);
        let mut best = (1.0, merit(1.0));
        if (start - best.1 - step.decrement / 2.0).abs() <= 0.05 * step.decrement + noise {
            return Some(1.0);
        }
        let factor = if best.1 < start && merit(2.0) < best.1 { 2.0 } else { 0.5 };
        loop {
            let next = (best.0 * factor, merit(best.0 * factor));
            if next.0 < SHORTEST {
                return None;
            } else if best.1 < start && next.1 >= best.1 {
                break;
            }
            best = next;
        }
        // Beside a kink or the barrier, a closer search saves whole steps.
        let mut ratio = 2.0_f64;
        for _ in 0..6 {
            ratio = ratio.sqrt();
            let mut near = [best.0 * ratio, best.0 / ratio].into_iter().map(|it| (it, merit(it)));
            best = near.find(|it| it.1 < best.1).unwrap_or(best);
        }
        Some(best.0)
    }
}

/// Axes on which a Hessian is the identity, if it is well clear of being singular.
fn cholesky_axes(hessian: &Mat<f64>) -> Option<Mat<f64>> {
    let inverse = inverse_cholesky_factor(hessian.clone())?;
    let condition = hessian.diagonal().column_vector().sum() * inverse.squared_norm_l2();
    (condition * RESOLUTION.sqrt() < 1.0).then(|| inverse.transpose().to_owned())
}

/// A self-concordant stand-in for the distance from an anchor, in units of its size, with two derivatives.
fn tether(x: f64, anchor: f64) -> [f64; 3] {
    let size = anchor.abs().max(1.0);
    let x = (x - anchor) / size;
    let root = libm::hypot(1.0, x);
    [root - libm::log1p(root), x / (1.0 + root) / size, (root * (1.0 + root) * size * size).recip()]
}
