//! Optimal Hankel-norm approximation (Glover, 1984).

use std::ops::Range;

use rankwise_core::{Error, Result};
use rankwise_linalg::{Mat, MatRef, product, svd};

use crate::hammarling::with_gramians;
use crate::reduction::tied;
use crate::square_root::SquareRoot;
use crate::triangular::Triangular;
use crate::{Split, StateSpace, Time};

/// The stable system of `order` states that is nearest in the Hankel norm to a `balanced` one with
/// these Hankel singular `values`. There must be a gap in them at the cut.
pub(crate) fn approximate(
    balanced: &StateSpace,
    values: &[f64],
    order: usize,
) -> Result<StateSpace> {
    if balanced.time != Time::Continuous {
        let nearest = approximate(&*balanced.continuous_twin()?, values, order)?;
        return nearest.substitute([[1.0, -1.0], [1.0, 1.0]], balanced.time);
    }
    let end = (order..values.len()).find(|&i| !tied(values, order, i)).unwrap_or(values.len());
    let step = Step::new(&Ports::of(balanced, values), order..end)?;
    let (outputs, inputs) = balanced.d.shape();
    let Ports { b, c, .. } = step.ports();
    let (b, c) = (b.subcols(0, inputs).to_owned(), c.subrows(0, outputs).to_owned());
    let d = &balanced.d + step.feedthrough().get(..outputs, ..inputs);
    let dilation = StateSpace::new(step.state_matrix(balanced.a()), b, c, d, Time::Continuous)?;
    let form = Triangular::new(&dilation)?;
    let is_stable = Vec::from_iter(form.poles().iter().map(|pole| pole.re < 0.0));
    let Split { stable: mut nearest, unstable: antistable } = form.split(&is_stable)?;
    if nearest.states() != order {
        return Err(Error::Numerical(format!(
            "rounding hides the Hankel-norm approximation with {order} stable states; ask for \
             fewer, or use balanced truncation"
        )));
    }
    nearest.d += nearest_constant(&antistable)?;
    Ok(nearest)
}

/// A constant whose distance from an antistable system F is at most the sum of the Hankel singular
/// values of F(−s). It is what is left of F(−s) once its states are removed one by one, weakest first.
fn nearest_constant(antistable: &StateSpace) -> Result<Mat<f64>> {
    let mirror = StateSpace { a: -&antistable.a, c: -&antistable.c, ..antistable.clone() };
    let mut ports = with_gramians(&mirror, |factored| {
        let root = SquareRoot::new(factored)?;
        let minimal = root.minimal_order();
        Ok(Ports::of(&root.truncate(minimal)?, &root.values()[..minimal]))
    })?;
    let mut constant = Mat::zeros(mirror.outputs(), mirror.inputs());
    while let Some(last) = ports.values.len().checked_sub(1) {
        let first = (0..last).find(|&i| tied(&ports.values, i, last)).unwrap_or(last);
        let step = Step::new(&ports, first..last + 1)?;
        constant += step.feedthrough().get(..mirror.outputs(), ..mirror.inputs());
        ports = step.ports();
    }
    Ok(constant)
}

/// B and C of a balanced system, padded with zeros to as many inputs as outputs, and its Hankel
/// singular values.
struct Ports {
    b: Mat<f64>,
    c: Mat<f64>,
    values: Vec<f64>,
}

impl Ports {
    fn of(system: &StateSpace, values: &[f64]) -> Self {
        let (n, width) = (system.states(), system.inputs().max(system.outputs()));
        let (mut b, mut c) = (system.b.clone(), system.c.clone());
        b.resize_with(n, width, |_, _| 0.0);
        c.resize_with(width, n, |_, _| 0.0);
        Self { b, c, values: values.to_vec() }
    }
}

/// The removal of the states of one Hankel singular value σ, such that the error is σ times an
/// all-pass system. The new states are scaled to be balanced again. Those with larger values make up
/// the stable part, and the others an antistable one.
struct Step {
    sigma: f64,
    /// The orthogonal U for which B₂ = −C₂ᵀU on the states removed.
    u: Mat<f64>,
    /// The states that remain, and their B₁, C₁ and Σ₁.
    states: Vec<usize>,
    rest: Ports,
    /// The diagonal of Γ = (Σ₁/σ)² − I.
    gamma: Vec<f64>,
}

impl Step {
    fn new(Ports { b, c, values }: &Ports, removed: Range<usize>) -> Result<Self> {
        let (b2, c2) = (b.get(removed.clone(), ..), c.get(.., removed.clone()));
        let polar = svd(product(c2, b2).as_ref())?;
        let u = -product(polar.u.as_ref(), polar.v.transpose());
        let sigma = values[removed.start];
        let states: Vec<usize> = (0..removed.start).chain(removed.end..values.len()).collect();
        let rest = Ports {
            b: Mat::from_fn(states.len(), b.ncols(), |i, j| b[(states[i], j)]),
            c: Mat::from_fn(c.nrows(), states.len(), |i, j| c[(i, states[j])]),
            values: states.iter().map(|&i| values[i]).collect(),
        };
        let gamma = rest.values.iter().map(|x| (x - sigma) / sigma * (x / sigma + 1.0)).collect();
        Ok(Self { sigma, u, states, rest, gamma })
    }

    /// What is added to D.
    fn feedthrough(&self) -> Mat<f64> {
        &self.u * -self.sigma
    }

    fn ports(&self) -> Ports {
        let Ports { b, c, values } = &self.rest;
        let cu = product(c.transpose(), self.u.as_ref());
        let ub = product(self.u.as_ref(), b.transpose());
        Ports {
            b: Mat::from_fn(b.nrows(), b.ncols(), |i, j| {
                (self.ratio(i) * b[(i, j)] + cu[(i, j)]) / self.signed_root(i)
            }),
            c: Mat::from_fn(c.nrows(), c.ncols(), |i, j| {
                (self.ratio(j) * c[(i, j)] + ub[(i, j)]) / self.signed_root(j).abs()
            }),
            values: values.clone(),
        }
    }

    /// The new A, from the balanced one.
    fn state_matrix(&self, a: MatRef<'_, f64>) -> Mat<f64> {
        let cu = product(self.rest.c.transpose(), self.u.as_ref());
        let cub = product(cu.as_ref(), self.rest.b.transpose());
        Mat::from_fn(cub.nrows(), cub.ncols(), |i, j| {
            let (row, column) = (self.states[i], self.states[j]);
            let sum = a[(column, row)] + self.ratio(i) * self.ratio(j) * a[(row, column)];
            (sum - cub[(i, j)] / self.sigma) / (self.signed_root(i) * self.signed_root(j).abs())
        })
    }

    fn ratio(&self, state: usize) -> f64 {
        self.rest.values[state] / self.sigma
    }

    fn signed_root(&self, state: usize) -> f64 {
        self.gamma[state].abs().sqrt().copysign(self.gamma[state])
    }
}
