//! Both Gramians of a sparse system as low-rank factors, by the alternating direction implicit iteration.
//!
//! A step with the shift p solves (A + pE)V = W. It adds V to the factor Z and leaves a new W, such that the residual
//! of the Lyapunov equation at ZZᵀ is exactly WWᵀ. A conjugate pair of shifts takes one complex solve.

use rankwise_core::{Error, Observer, check_memory};
use rankwise_linalg::{Mat, MatRef, SparseFactors, c64, product};
use rayon::prelude::*;

use super::pencil::{Pencil, SparseSystem, invert, times};
use super::shifts::{Unsolved, choose};
use crate::Time;

/// The iteration has converged once what it has not captured is this share of the transfer function.
pub(super) const TOLERANCE: f64 = 1e-12;
/// The solves show about half of the resolvent's peak, and an oblique projection magnifies an error somewhat.
const MARGIN: f64 = 10.0;
/// The solves with A that start the search for the slowest poles.
const INVERSE_STEPS: usize = 4;
/// The least number of a factor's last columns from which poles are estimated.
const WINDOW: usize = 16;
/// The most steps that are taken with one shift.
const MAX_USES: usize = 4;

/// Why the iteration gave no factors.
pub(super) enum Failure {
    /// The system is not one for this method, for the reason given.
    Unsuited(&'static str),
    Error(Error),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Error(error)
    }
}

const UNSTABLE: Failure = Failure::Unsuited("the system is unstable");
const MARGINAL: Failure =
    Failure::Unsuited("the system has a pole on the stability boundary, to working precision");

/// The iteration for both Gramians, which share each shift and its factorisation.
pub(super) struct Adi<'a> {
    system: &'a SparseSystem,
    pencil: Pencil,
    sides: [Side; 2],
    pub steps: usize,
    /// The largest gain of (sE − A)⁻¹ that a solve has shown.
    gain: f64,
    /// The largest value of the transfer function that a solve has shown.
    size: f64,
}

/// The iteration for one Gramian.
struct Side {
    transposed: bool,
    /// The norm of B, or of C.
    start: f64,
    residual: Mat<f64>,
    /// Z, column after column.
    factor: Vec<f64>,
    /// The iterates of inverse iteration, which give the first shifts.
    slow: Option<Mat<f64>>,
}

impl<'a> Adi<'a> {
    pub fn new(system: &'a SparseSystem) -> Result<Self, Failure> {
        let pencil = Pencil::of(system)?;
        let inverse = invert(&pencil.a, &pencil.solver)?.ok_or(MARGINAL)?;
        if system.e.is_none() && pencil.solver.is_symmetric() && !inverse.is_negative_definite() {
            return Err(UNSTABLE);
        }
        let mut sides =
            [Side::new(system.b.as_ref(), false), Side::new(system.c.transpose(), true)];
        let gains = sides.each_mut().map(|side| side.find_slow_poles(&pencil, &inverse));
        drop(inverse);
        Ok(Self { system, pencil, sides, steps: 0, gain: gains[0].max(gains[1]), size: 0.0 })
    }

    /// Iterates until it converges or has taken `limit` steps.
    pub fn advance(&mut self, limit: usize, observer: &dyn Observer) -> Result<(), Failure> {
        let (n, (outputs, inputs)) = (self.system.b.nrows(), self.system.d.shape());
        let width = inputs.max(outputs);
        // The more a factorisation costs beside a solve, the more steps it should serve.
        let fill = self.pencil.solver.factor_entries() / n;
        let uses = (fill / (8 * width)).isqrt().clamp(1, MAX_USES);
        while !self.converged() && self.steps < limit {
            observer.step("solving for the Gramians", self.steps, limit)?;
            check_memory("the Gramians' factors", n, (self.steps + 4 * uses) * (inputs + outputs))?;
            let shifts = self.next_shifts(WINDOW.max(4 * width), uses);
            if shifts.is_empty() {
                return Err(MARGINAL);
            }
            let factors: Vec<_> =
                shifts.par_iter().map(|&p| self.pencil.solver.factor(p)).collect();
            for (&p, factors) in shifts.iter().zip(factors) {
                // A + pE is singular if −p is a pole.
                let factors = factors?.ok_or(UNSTABLE)?;
                // The change of variable that made the pencil continuous also scaled its resolvent.
                let scale = if self.system.time == Time::Continuous { 1.0 } else { 1.0 + p.norm() };
                for _ in 0..uses {
                    let [b, c] = &mut self.sides;
                    let step = |side: &mut Side| side.step(&self.pencil, p, &factors);
                    let ((solved, gain), (_, dual_gain)) = rayon::join(|| step(b), || step(c));
                    let passed = product(self.system.c.as_ref(), solved.as_ref());
                    self.gain = self.gain.max(scale * gain.max(dual_gain));
                    self.size = self.size.max(passed.norm_l2());
                    self.steps += if p.im == 0.0 { 1 } else { 2 };
                }
            }
            if !self.sides.iter().all(|side| side.relative() < 1.0 / f64::EPSILON) {
                return Err(UNSTABLE);
            }
        }
        Ok(())
    }

    /// The factors of the controllability Gramian, and of the observability Gramian but for a factor Eᵀ.
    pub fn factors(&self) -> [MatRef<'_, f64>; 2] {
        self.sides.each_ref().map(|side| side.recent(usize::MAX))
    }

    /// An estimate of the H∞ norm of what the factors have not captured. That is the system whose B and C are the two
    /// residuals, and it passes no more than their norms times the largest gain of (sE − A)⁻¹.
    pub fn remainder(&self) -> f64 {
        let [b, c] = self.sides.each_ref().map(|side| side.start * self.residual());
        MARGIN * b * self.gain * c
    }

    pub fn converged(&self) -> bool {
        self.remainder() <= TOLERANCE * self.size || self.residual() <= f64::EPSILON
    }

    /// The larger residual, as a share of what it was at first.
    pub fn residual(&self) -> f64 {
        self.sides[0].relative().max(self.sides[1].relative())
    }

    fn next_shifts(&mut self, window: usize, uses: usize) -> Vec<c64> {
        let outputs = [self.system.c.as_ref(), self.system.b.transpose()];
        let modes = self.sides.par_iter_mut().zip(outputs).flat_map_iter(|(side, output)| {
            let slow = side.slow.take();
            let recent = slow.as_ref().map_or(side.recent(window), Mat::as_ref);
            let Side { transposed, start, ref residual, .. } = *side;
            let unsolved =
                Unsolved { transposed, residual: residual.as_ref(), start, recent, output };
            // A projection that breaks down proposes no shift.
            unsolved.modes(&self.pencil).unwrap_or_default()
        });
        choose(modes.collect(), uses)
    }
}

impl Side {
    fn new(start: MatRef<'_, f64>, transposed: bool) -> Self {
        let residual = start.to_owned();
        Self { transposed, start: residual.norm_l2(), residual, factor: Vec::new(), slow: None }
    }

    fn relative(&self) -> f64 {
        if self.start == 0.0 { 0.0 } else { self.residual.norm_l2() / self.start }
    }

    /// The last columns of the factor.
    fn recent(&self, count: usize) -> MatRef<'_, f64> {
        let n = self.residual.nrows();
        let all = MatRef::from_column_major_slice(&self.factor, n, self.factor.len() / n);
        all.get(.., all.ncols().saturating_sub(count)..)
    }

    /// Gives the largest gain of A⁻¹ that it meets.
    fn find_slow_poles(&mut self, pencil: &Pencil, inverse: &SparseFactors<'_>) -> f64 {
        let (n, width) = self.residual.shape();
        let slow = self.slow.insert(Mat::zeros(n, INVERSE_STEPS * width));
        let (mut right, mut gain) = (self.residual.clone(), 0f64);
        for step in 0..INVERSE_STEPS {
            let length = right.norm_l2().max(f64::MIN_POSITIVE);
            let solved = inverse.solve((right / length).as_ref(), self.transposed);
            gain = gain.max(solved.norm_l2());
            right = times(&pencil.e, solved.as_ref(), self.transposed);
            slow.subcols_mut(step * width, width).copy_from(solved);
        }
        gain
    }

    /// Gives V, and its norm over that of W.
    fn step(&mut self, pencil: &Pencil, p: c64, factors: &SparseFactors<'_>) -> (Mat<f64>, f64) {
        let solved = factors.solve(self.residual.as_ref(), self.transposed);
        let gain = solved.norm_l2() / self.residual.norm_l2().max(f64::MIN_POSITIVE);
        let (real, imaginary) = solved.split_at_col(self.residual.ncols());
        let (weight, direction, ratio) = if p.im == 0.0 {
            (-2.0 * p.re, real.to_owned(), 0.0)
        } else {
            (-4.0 * p.re, real + imaginary * (p.re / p.im), p.re / p.im)
        };
        self.residual += times(&pencil.e, direction.as_ref(), self.transposed) * weight;
        for (block, scale) in [(direction.as_ref(), 1.0), (imaginary, ratio.hypot(1.0))] {
            let scale = scale * weight.sqrt();
            block
                .col_iter()
                .for_each(|column| self.factor.extend(column.iter().map(|x| scale * x)));
        }
        (solved, gain)
    }
}
