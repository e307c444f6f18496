//! From angles to whole positions and their values, by least squares on the coefficients.

use std::f64::consts::TAU;

use rankwise_core::Result;
use rankwise_linalg::{Mat, c64, product, pseudo_inverse};

use super::{Field, Spikes, part};

const MAX_STEPS: usize = 20;
/// A position is trusted if this many standard errors stay within half a step of the grid.
const STANDARD_ERRORS: f64 = 3.0;

pub(super) struct Measurements {
    /// The real and the imaginary part of each coefficient in turn.
    parts: Mat<f64>,
    length: usize,
    field: Field,
}

/// The best values at some positions.
struct Placement {
    positions: Vec<usize>,
    /// The measurements of a unit at each position, then of i at each if the signal is complex.
    waves: Mat<f64>,
    values: Vec<c64>,
    residual: Mat<f64>,
}

impl Measurements {
    pub fn new(coefficients: &[c64], length: usize, field: Field) -> Self {
        let parts = Mat::from_fn(2 * coefficients.len(), 1, |i, _| part(coefficients[i / 2], i));
        Self { parts, length, field }
    }

    /// Rounds the angles to the grid, and takes Gauss-Newton steps while the residual falls. Also counts the
    /// positions that are in doubt.
    pub fn place(&self, angles: &[f64]) -> Result<(Spikes<c64>, usize)> {
        let mut best = self.fit(angles.iter().map(|angle| angle / TAU * self.length as f64))?;
        let mut sensitivity = self.sensitivity(&best)?;
        for _ in 0..MAX_STEPS {
            let moves = product(sensitivity.as_ref(), best.residual.as_ref());
            let moved = best.positions.iter().zip(moves.col_as_slice(0));
            if moved.clone().all(|(_, step)| step.abs() < 0.5) {
                break;
            }
            let next = self.fit(moved.map(|(&position, step)| position as f64 + step))?;
            if next.residual.norm_l2() >= best.residual.norm_l2() {
                break;
            }
            sensitivity = self.sensitivity(&next)?;
            best = next;
        }
        let (residual, total) = (best.residual.norm_l2(), self.parts.norm_l2());
        // A real signal's first coefficient has no imaginary part.
        let known = self.parts.nrows() - usize::from(self.field == Field::Real);
        let freedom = known - best.waves.ncols() - best.positions.len();
        let noise = (residual / (freedom as f64).sqrt()).max(f64::EPSILON * total);
        let errors = sensitivity.row_iter().map(|row| noise * row.norm_l2());
        let trusted = errors.filter(|error| STANDARD_ERRORS * error < 0.5).count();
        let spikes = Spikes {
            positions: best.positions,
            values: best.values,
            relative_residual: residual / total,
        };
        Ok((spikes, angles.len() - trusted))
    }

    fn fit(&self, places: impl Iterator<Item = f64>) -> Result<Placement> {
        let length = self.length as f64;
        let mut positions: Vec<_> =
            places.map(|place| place.round().rem_euclid(length) as usize).collect();
        positions.sort_unstable();
        positions.dedup();
        let count = positions.len();
        let units: &[c64] = match self.field {
            Field::Real => &[c64::ONE],
            Field::Complex => &[c64::ONE, c64::I],
        };
        let waves = Mat::from_fn(self.parts.nrows(), units.len() * count, |i, j| {
            // Reducing the phase in whole numbers keeps its digits.
            let phase = (i / 2) as u128 * positions[j % count] as u128 % self.length as u128;
            part(units[j / count] * c64::cis(-TAU * phase as f64 / length), i)
        });
        let weights = product(pseudo_inverse(waves.as_ref())?.as_ref(), self.parts.as_ref());
        let residual = &self.parts - product(waves.as_ref(), weights.as_ref());
        let value =
            |j| units.iter().enumerate().map(|(u, unit)| unit * weights[(u * count + j, 0)]).sum();
        let values = (0..count).map(value).collect();
        Ok(Placement { positions, waves, values, residual })
    }

    /// How far each position (a row) moves with each measurement, when the values are free to move too.
    fn sensitivity(&self, Placement { waves, values, .. }: &Placement) -> Result<Mat<f64>> {
        let (rows, count) = (waves.nrows(), values.len());
        let band = (rows / 2) as f64;
        let phases = Vec::from_iter(values.iter().map(|value| c64::cis(value.arg())));
        // The derivatives are scaled to the size of the waves, and the scale is restored below.
        let jacobian = Mat::from_fn(rows, count + waves.ncols(), |i, j| {
            if j >= count {
                return waves[(i, j - count)];
            }
            let f = i / 2;
            let wave = c64::new(waves[(2 * f, j)], waves[(2 * f + 1, j)]);
            part(wave * phases[j] * c64::new(0.0, -(f as f64) / band), i)
        });
        let inverse = pseudo_inverse(jacobian.as_ref())?;
        let steps = self.length as f64 / (TAU * band);
        Ok(Mat::from_fn(count, rows, |j, i| inverse[(j, i)] * steps / values[j].norm()))
    }
}
