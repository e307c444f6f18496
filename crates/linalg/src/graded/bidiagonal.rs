//! The SVD of a bidiagonal matrix by Golub and Kahan's QR iteration. The rotations are recorded, not
//! accumulated, so that k pairs of vectors cost O(n²k) and can be chosen once the values are known.

use std::ops::Range;

use faer::Mat;
use rankwise_core::{Error, Result};
use rayon::prelude::*;

use crate::simd::{Isa, Kernel, Lanes};

/// An entry above the diagonal is dropped at this fraction of its neighbours.
const NEGLIGIBLE: f64 = 2.0 * f64::EPSILON;

/// The sweeps allowed for each value. Two are usual.
const PATIENCE: usize = 30;

/// The number of vectors that are rotated together.
const WIDTH: usize = 16;

/// A cosine and a sine.
type Rotation = [f64; 2];

/// B = XΣYᵀ for an upper bidiagonal B whose entries are at most about 1.
#[derive(Clone, Debug)]
pub(super) struct Bidiagonal {
    /// The singular values, with signs and in no order.
    diagonal: Vec<f64>,
    /// Their places, from the largest.
    order: Vec<usize>,
    /// The first row of each rotation of each sweep, and the rotations that make up X and Y.
    sweeps: Vec<Range<usize>>,
    left: Vec<Rotation>,
    right: Vec<Rotation>,
}

impl Bidiagonal {
    pub fn new(diagonal: Vec<f64>, mut above: Vec<f64>) -> Result<Self> {
        let (n, (sweeps, left, right)) = (diagonal.len(), Default::default());
        let mut this = Self { diagonal, order: (0..n).collect(), sweeps, left, right };
        for last in (1..n).rev() {
            loop {
                let d = &this.diagonal;
                let splits =
                    |&i: &usize| above[i].abs() <= NEGLIGIBLE * (d[i].abs() + d[i + 1].abs());
                let split = (0..last).rfind(splits).inspect(|&i| above[i] = 0.0);
                let first = split.map_or(0, |i| i + 1);
                if first == last {
                    break;
                }
                if this.sweeps.len() > PATIENCE * n {
                    return Err(Error::Numerical("the singular values did not converge".into()));
                }
                this.sweep(&mut above, first..last);
            }
        }
        this.order.sort_by(|&i, &j| this.diagonal[j].abs().total_cmp(&this.diagonal[i].abs()));
        Ok(this)
    }

    /// The singular values, falling.
    pub fn values(&self) -> impl Iterator<Item = f64> {
        self.order.iter().map(|&place| self.diagonal[place].abs())
    }

    /// The first `count` columns of X and of Y.
    pub fn vectors(&self, count: usize) -> [Mat<f64>; 2] {
        let places = &self.order[..count];
        let columns = |rotations: &[Rotation], sign: fn(f64) -> f64| {
            let batch = |places: &[usize]| {
                let mut rows = vec![[0.0; WIDTH]; self.diagonal.len()];
                for (j, &place) in places.iter().enumerate() {
                    rows[place][j] = sign(self.diagonal[place]);
                }
                Isa::best().run(Replay { sweeps: &self.sweeps, rotations, rows: &mut rows });
                rows
            };
            let batches: Vec<_> = places.par_chunks(WIDTH).map(batch).collect();
            Mat::from_fn(self.diagonal.len(), count, |i, j| batches[j / WIDTH][i][j % WIDTH])
        };
        [columns(&self.left, f64::signum), columns(&self.right, |_| 1.0)]
    }

    /// One implicitly shifted step on the rows from `rows.start` to `rows.end`, both included.
    fn sweep(&mut self, e: &mut [f64], rows: Range<usize>) {
        let (d, first, last) = (&mut self.diagonal, rows.start, rows.end);
        let shift = smaller_value(d[last - 1].abs(), e[last - 1], d[last].abs());
        let (mut f, mut g) = ((d[first] - shift) * (d[first] + shift), d[first] * e[first]);
        for i in rows.clone() {
            let ([c, s], length) = rotation(f, g);
            if i > first {
                e[i - 1] = length;
            }
            (f, e[i]) = (c * d[i] + s * e[i], c * e[i] - s * d[i]);
            (g, d[i + 1]) = (s * d[i + 1], c * d[i + 1]);
            self.right.push([c, s]);
            let ([c, s], length) = rotation(f, g);
            (d[i], f, d[i + 1]) = (length, c * e[i] + s * d[i + 1], c * d[i + 1] - s * e[i]);
            if i + 1 < last {
                (g, e[i + 1]) = (s * e[i + 1], c * e[i + 1]);
            }
            self.left.push([c, s]);
        }
        e[last - 1] = f;
        self.sweeps.push(rows);
    }
}

/// The rotation that sends (f, g) to the first axis, and its length.
fn rotation(f: f64, g: f64) -> (Rotation, f64) {
    let squares = f * f + g * g;
    let length = if squares > 1e-290 { squares.sqrt() } else { f.hypot(g) };
    (if length == 0.0 { [1.0, 0.0] } else { [f / length, g / length] }, length)
}

/// The smaller singular value of [f g; 0 h], where f and h are not negative.
fn smaller_value(f: f64, g: f64, h: f64) -> f64 {
    2.0 * f * h / (rotation(f + h, g).1 + rotation(f - h, g).1)
}

/// Multiplies a batch of vectors, held by rows, by the product of the recorded rotations.
struct Replay<'a> {
    sweeps: &'a [Range<usize>],
    rotations: &'a [Rotation],
    rows: &'a mut [[f64; WIDTH]],
}

impl Kernel for Replay<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Lanes>(self, simd: S) {
        let mut rotations = self.rotations.iter().rev();
        for sweep in self.sweeps.iter().rev() {
            let mut lower = self.rows[sweep.end];
            for (i, &[c, s]) in sweep.clone().rev().zip(&mut rotations) {
                let upper = self.rows[i];
                let [c, s, minus_s] = [simd.splat_f64s(c), simd.splat_f64s(s), simd.splat_f64s(-s)];
                let (carried, _) = S::as_mut_simd_f64s(&mut lower);
                let (done, _) = S::as_mut_simd_f64s(&mut self.rows[i + 1]);
                for ((y, done), &x) in carried.iter_mut().zip(done).zip(S::as_simd_f64s(&upper).0) {
                    *done = simd.mul_add_e_f64s(c, *y, simd.mul_f64s(s, x));
                    *y = simd.mul_add_e_f64s(minus_s, *y, simd.mul_f64s(c, x));
                }
            }
            self.rows[sweep.start] = lower;
        }
    }
}
