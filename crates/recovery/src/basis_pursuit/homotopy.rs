//! Follows the lasso's solution as its penalty λ falls, until the residual is as short as the noise.
//!
//! With the active atoms factored as QR, their signs s and z = R⁻ᵀs, the weights are R⁻¹(Qᵀy − λz) and the
//! residual is p + λQz, where p is the part of the signal y outside their span.

use rankwise_core::{Result, Status, StopRule, check_memory};
use rankwise_linalg::{Accum, Mat, MatRef, multiply_serial};

use super::span::Span;
use super::{Outcome, Solution};
use crate::Dictionary;

/// Relative sizes below this are taken for rounding.
const ROUNDING: f64 = 1e-12;

/// An atom that enters or leaves.
#[derive(Clone, Copy)]
struct Event {
    penalty: f64,
    atom: usize,
    sign: f64,
}

struct Path<'a> {
    dictionary: &'a Dictionary<'a>,
    signal: MatRef<'a, f64>,
    penalty: f64,
    atoms: Vec<usize>,
    signs: Vec<f64>,
    span: Span,
    /// p.
    outside: Mat<f64>,
    /// Qᵀy.
    inside: Vec<f64>,
    /// z.
    slope: Vec<f64>,
}

/// Solves for a signal, given as a column of length 1, that is longer than the noise.
pub fn solve(
    dictionary: &Dictionary<'_>,
    signal: MatRef<'_, f64>,
    noise: f64,
    rule: StopRule,
    proceed: &dyn Fn() -> Result<()>,
) -> Result<Outcome> {
    let mut path = Path::new(dictionary, signal);
    let mut iterations = 0;
    loop {
        proceed()?;
        let (weights, rates) = (path.span.solve(&path.inside), path.span.solve(&path.slope));
        let distance = path.outside.norm_l2();
        let slack = (noise * noise - distance * distance).max(0.0).sqrt();
        let last = if slack > 0.0 { slack / column(&path.slope).norm_l2() } else { 0.0 };
        let event = path.next_event(&weights, &rates).filter(|event| event.penalty > last);
        let (penalty, status) = match event {
            None if distance > noise + rule.tolerance.max(ROUNDING) => {
                return Ok(Outcome::Infeasible(distance));
            }
            None => (last, Status::Converged),
            Some(event) if iterations == rule.max_iterations => {
                (event.penalty, Status::IterationLimit)
            }
            Some(event) => {
                path.pass(event)?;
                iterations += 1;
                continue;
            }
        };
        let terms = (path.atoms.iter().enumerate())
            .map(|(place, &atom)| (atom, weights[place] - penalty * rates[place]))
            .filter(|&(atom, weight)| path.matters(atom, weight.abs()))
            .collect();
        return Ok(Outcome::Solved(Solution { terms, status, iterations }));
    }
}

impl<'a> Path<'a> {
    fn new(dictionary: &'a Dictionary<'a>, signal: MatRef<'a, f64>) -> Self {
        Self {
            dictionary,
            signal,
            penalty: f64::INFINITY,
            atoms: Vec::new(),
            signs: Vec::new(),
            span: Span::new(signal.nrows()),
            outside: signal.to_owned(),
            inside: Vec::new(),
            slope: Vec::new(),
        }
    }

    fn matters(&self, atom: usize, weight: f64) -> bool {
        weight * self.dictionary.lengths()[atom] > ROUNDING
    }

    /// Of events that tie, the lowest atom's comes first: Murty's rule, which keeps them from cycling.
    fn next_event(&self, weights: &[f64], rates: &[f64]) -> Option<Event> {
        let exits = (self.atoms.iter().zip(&self.signs).enumerate())
            .filter(|&(place, (&atom, sign))| self.matters(atom, -sign * weights[place]))
            .map(|(place, (&atom, &sign))| {
                self.event(atom, sign, weights[place].abs(), -sign * rates[place])
            });
        exits
            .chain(self.first_entry())
            .max_by(|a, b| a.penalty.total_cmp(&b.penalty).then(b.atom.cmp(&a.atom)))
    }

    /// The first atom whose correlation with the residual grows to the penalty.
    fn first_entry(&self) -> Option<Event> {
        let distance = self.outside.norm_l2();
        if distance <= ROUNDING {
            return None;
        }
        let mut parts = Mat::zeros(self.signal.nrows(), 2);
        parts.col_mut(0).copy_from(self.outside.col(0));
        let (basis, slope) = (self.span.basis(), column(&self.slope));
        multiply_serial(parts.get_mut(.., 1..), Accum::Replace, basis, slope, 1.0);
        let correlations = self.dictionary.correlate(parts.as_ref());
        let (fixed, moving) = (correlations.col_as_slice(0), correlations.col_as_slice(1));
        // Atoms in the span, the active ones and their copies among them, are orthogonal to p.
        (fixed.iter().zip(moving).enumerate())
            .filter(|&(atom, (fixed, _))| self.reaches_outside(atom, fixed.abs() / distance))
            .map(|(atom, (fixed, moving))| {
                self.event(atom, fixed.signum(), fixed.abs(), 1.0 - fixed.signum() * moving)
            })
            .reduce(|first, event| if event.penalty > first.penalty { event } else { first })
    }

    fn reaches_outside(&self, atom: usize, height: f64) -> bool {
        let length = self.dictionary.lengths()[atom];
        length > 0.0 && height > ROUNDING * length
    }

    /// The event at which λ · `rate` falls to `level`, or now if it already has.
    fn event(&self, atom: usize, sign: f64, level: f64, rate: f64) -> Event {
        let ahead = level < (1.0 - ROUNDING) * self.penalty * rate;
        Event { penalty: if ahead { level / rate } else { self.penalty }, atom, sign }
    }

    fn pass(&mut self, Event { penalty, atom, sign }: Event) -> Result<()> {
        self.penalty = penalty;
        if let Some(place) = self.atoms.iter().position(|&active| active == atom) {
            self.atoms.remove(place);
            self.signs.remove(place);
            self.span.remove(place);
            self.slope.truncate(place);
            self.outside.copy_from(self.signal);
            self.inside = self.span.remove_from(&mut self.outside).col_as_slice(0).to_vec();
        } else {
            check_memory("the atoms in use", self.atoms.len() + 1, self.signal.nrows())?;
            self.atoms.push(atom);
            self.signs.push(sign);
            self.span.push(self.dictionary.columns([atom].into_iter())?);
            self.inside.push(0.0);
        }
        // p must be orthogonal to the span relative to its own length, however much of it has just cancelled.
        for _ in 0..2 {
            let part = self.span.remove_from(&mut self.outside);
            self.inside.iter_mut().zip(part.col_as_slice(0)).for_each(|(sum, term)| *sum += term);
            if part.norm_l2() <= self.outside.norm_l2() {
                break;
            }
        }
        self.span.extend_transposed(&self.signs, &mut self.slope);
        Ok(())
    }
}

fn column(values: &[f64]) -> MatRef<'_, f64> {
    MatRef::from_column_major_slice(values, values.len(), 1)
}
