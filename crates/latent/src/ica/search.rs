//! The search for the rotation that makes whitened rows independent.

use std::collections::VecDeque;

use rankwise_core::{Observer, Report, Result, Status, StopRule};
use rankwise_linalg::{Lu, Mat};

use super::contrast::Contrast;
use super::white::{Statistics, White};

/// The steps that L-BFGS remembers.
const MEMORY: usize = 10;

/// The most that one step turns a source, in radians. The contrast is near quadratic over no more.
const LONGEST_TURN: f64 = 0.5;

/// How often a step is shortened before it is given up.
const SHORTENINGS: usize = 8;

/// How often a source may change between sub- and super-Gaussian. One near Gaussian could do so for ever.
const SIGN_CHANGES: u8 = 8;

/// A rotation, and what a pass found there.
pub(super) struct Point {
    pub rotation: Mat<f64>,
    pub statistics: Statistics,
}

impl Point {
    fn new(white: &White, rotation: Mat<f64>, contrast: Contrast) -> Self {
        Self { statistics: white.statistics(rotation.as_ref(), contrast), rotation }
    }

    /// The derivative of Σ signᵢ E[G(yᵢ)] by the angle between each two sources, as an antisymmetric matrix.
    fn gradient(&self, signs: &[f64]) -> Mat<f64> {
        let (products, k) = (&self.statistics.products, signs.len());
        Mat::from_fn(k, k, |i, j| signs[i] * products[(i, j)] - signs[j] * products[(j, i)])
    }
}

/// L-BFGS over rotations, preconditioned by the Hessian that independent sources would have (Picard-O: Ablin,
/// Cardoso and Gramfort, 2018). Its fixed points are those of symmetric FastICA.
pub(super) struct Descent<'a> {
    white: &'a White,
    contrast: Contrast,
    point: Point,
    /// For each source, 1 if its contrast is to fall and −1 if it is to rise.
    signs: Vec<f64>,
    sign_changes: Vec<u8>,
    /// The last steps, newest last, each with the change in the gradient that it made.
    memory: VecDeque<[Mat<f64>; 2]>,
}

impl<'a> Descent<'a> {
    pub fn new(white: &'a White, rotation: Mat<f64>, contrast: Contrast) -> Self {
        let point = Point::new(white, rotation, contrast);
        let (signs, sign_changes) = (vec![1.0; white.k], vec![0; white.k]);
        Self { white, contrast, point, signs, sign_changes, memory: VecDeque::new() }
    }

    /// Descends until the largest angle of a Newton step, which the report lists, meets the rule.
    pub fn run(
        mut self,
        stage: &'static str,
        rule: StopRule,
        observer: &dyn Observer,
    ) -> Result<(Point, Report)> {
        let mut report = Report::direct();
        report.status = loop {
            observer.step(stage, report.iterations, rule.max_iterations)?;
            self.choose_signs();
            let gradient = self.point.gradient(&self.signs);
            let angle = self.precondition(&gradient).norm_max();
            report.objective.push(angle);
            if let Some(status) = rule.status(report.iterations, angle) {
                break status;
            }
            if self.advance(&gradient)? {
                report.iterations += 1;
            } else if self.memory.drain(..).count() == 0 {
                break Status::Stalled;
            }
        };
        Ok((self.point, report))
    }

    fn choose_signs(&mut self) {
        for (i, (sign, changes)) in self.signs.iter_mut().zip(&mut self.sign_changes).enumerate() {
            if *sign * self.point.statistics.departure(i) > 0.0 && *changes < SIGN_CHANGES {
                (*sign, *changes) = (-*sign, *changes + 1);
                self.memory.clear();
            }
        }
    }

    /// Divides each angle's entry by its curvature, taken as no less than sampling alone would give.
    fn precondition(&self, gradient: &Mat<f64>) -> Mat<f64> {
        let (k, least) = (self.white.k, 4.0 * self.point.statistics.standard_error);
        let curvatures = Vec::from_iter((0..k).map(|i| self.point.statistics.departure(i).abs()));
        Mat::from_fn(k, k, |i, j| gradient[(i, j)] / (curvatures[i] + curvatures[j]).max(least))
    }

    /// The quasi-Newton step, by the two-loop recursion.
    fn direction(&self, gradient: &Mat<f64>) -> Mat<f64> {
        let (mut direction, mut shares) = (-gradient, Vec::new());
        for [step, change] in self.memory.iter().rev() {
            let share = dot(step, &direction) / dot(step, change);
            direction -= change * share;
            shares.push(share);
        }
        direction = self.precondition(&direction);
        if let Some([step, change]) = self.memory.back() {
            direction *= dot(step, change) / dot(change, &self.precondition(change));
        }
        for ([step, change], share) in self.memory.iter().zip(shares.into_iter().rev()) {
            direction += step * (share - dot(change, &direction) / dot(step, change));
        }
        direction
    }

    /// Takes a step, unless none is found to descend. Steps are judged by the slopes at their ends (Hager and
    /// Zhang, 2005), which `f32` resolves long after it has lost the change in the contrast itself.
    fn advance(&mut self, gradient: &Mat<f64>) -> Result<bool> {
        let mut step = self.direction(gradient);
        let turn = step.col_iter().map(|angles| angles.norm_l2()).fold(0.0, f64::max);
        step *= (LONGEST_TURN / turn).min(1.0);
        for _ in 0..SHORTENINGS {
            let point = Point::new(self.white, turned(&self.point.rotation, &step)?, self.contrast);
            let next = point.gradient(&self.signs);
            let (before, after) = (dot(gradient, &step), dot(&next, &step));
            if after <= -0.8 * before {
                if after > before {
                    self.memory.push_back([step, next - gradient]);
                }
                if self.memory.len() > MEMORY {
                    self.memory.pop_front();
                }
                self.point = point;
                return Ok(true);
            }
            step *= (before / (before - after)).clamp(0.1, 0.9);
        }
        Ok(false)
    }
}

/// Turns a rotation by antisymmetric `angles`, through the Cayley transform.
fn turned(rotation: &Mat<f64>, angles: &Mat<f64>) -> Result<Mat<f64>> {
    let back = Mat::<f64>::identity(angles.nrows(), angles.ncols()) - angles * 0.5;
    Ok(Lu::new(back.as_ref())?.solve(rotation.as_ref()) * 2.0 - rotation)
}

fn dot(a: &Mat<f64>, b: &Mat<f64>) -> f64 {
    let column =
        |j| a.col_as_slice(j).iter().zip(b.col_as_slice(j)).map(|(a, b)| a * b).sum::<f64>();
    (0..a.ncols()).map(column).sum()
}
