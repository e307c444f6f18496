//! The exact solution of two linear differential equations, x′ = A x + b.
//!
//! A change from the start is δ(t) = Φ(t) x′(0), with Φ(t) the integral of exp(A s) from 0 to t.
//! Φ comes from its series over a short time, which is then doubled. Unlike formulas in the
//! eigenvalues, this needs no cases for repeated, zero or widely spread ones.

use std::array::from_fn;
use std::ops::{Add, Mul};

/// The short time, times the largest eigenvalue; and the terms that reach rounding there.
const SHORT: f64 = 1.0 / 16.0;
const TERMS: usize = 9;

/// The nodes and weights of four-point Gauss quadrature from 0 to 1.
const GAUSS: [(f64, f64); 4] = [
    (0.069_431_844_202_973_71, 0.173_927_422_568_726_92),
    (0.330_009_478_207_571_87, 0.326_072_577_431_273_05),
    (0.669_990_521_792_428_1, 0.326_072_577_431_273_05),
    (0.930_568_155_797_026_3, 0.173_927_422_568_726_92),
];

/// The pairs of columns of Φ whose products are integrated.
const PAIRS: [(usize, usize); 3] = [(0, 0), (0, 1), (1, 1)];

/// Two rows of two.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Matrix(pub [[f64; 2]; 2]);

impl Matrix {
    const IDENTITY: Self = Self([[1.0, 0.0], [0.0, 1.0]]);

    #[inline]
    fn from_entries(entry: impl Fn(usize, usize) -> f64) -> Self {
        Self([[entry(0, 0), entry(0, 1)], [entry(1, 0), entry(1, 1)]])
    }

    #[inline]
    pub fn apply(&self, vector: [f64; 2]) -> [f64; 2] {
        from_fn(|row| self.0[row][0] * vector[0] + self.0[row][1] * vector[1])
    }

    /// The eigenvalues are the first of these, plus and minus the root of the second.
    #[inline]
    pub fn spectrum(&self) -> (f64, f64) {
        let [[a, b], [c, d]] = self.0;
        (0.5 * (a + d), 0.25 * (a - d) * (a - d) + b * c)
    }

    /// One of its columns times the transpose of a column of `other`.
    fn outer(&self, other: &Self, (left, right): (usize, usize)) -> Self {
        Self::from_entries(|row, column| self.0[row][left] * other.0[column][right])
    }

    fn transposed(&self) -> Self {
        Self::from_entries(|row, column| self.0[column][row])
    }

    /// Φ at this time.
    pub fn response(&self, time: f64) -> Self {
        let series = Series::new(*self, time);
        let mut response = series.at(1.0);
        let mut growth = *self * response;
        for _ in 0..series.doublings {
            (response, growth) = (doubled(response, growth), doubled(growth, growth));
        }
        response
    }
}

impl Add for Matrix {
    type Output = Self;

    #[inline]
    fn add(self, other: Self) -> Self {
        Self::from_entries(|row, column| self.0[row][column] + other.0[row][column])
    }
}

impl Mul for Matrix {
    type Output = Self;

    #[inline]
    fn mul(self, other: Self) -> Self {
        Self::from_entries(|row, column| {
            self.0[row][0] * other.0[0][column] + self.0[row][1] * other.0[1][column]
        })
    }
}

impl Mul<f64> for Matrix {
    type Output = Self;

    #[inline]
    fn mul(self, factor: f64) -> Self {
        Self::from_entries(|row, column| self.0[row][column] * factor)
    }
}

/// Φ, or the growth itself, after twice the time. The growth is exp(A t) − I, which keeps the
/// digits of a slow mode beside a fast one.
fn doubled(value: Matrix, growth: Matrix) -> Matrix {
    value * 2.0 + growth * value
}

/// The series of Φ over a time so short that it converges at once.
struct Series {
    terms: [Matrix; TERMS],
    short: f64,
    doublings: u32,
}

impl Series {
    fn new(matrix: Matrix, time: f64) -> Self {
        let (centre, spread) = matrix.spectrum();
        let fastest = centre.abs() + spread.abs().sqrt();
        let (mut short, mut doublings) = (time, 0);
        while fastest * short > SHORT && short.is_finite() {
            (short, doublings) = (0.5 * short, doublings + 1);
        }
        let mut terms = [Matrix::IDENTITY * short; TERMS];
        for power in 1..TERMS {
            terms[power] = terms[power - 1] * (matrix * (short / (power + 1) as f64));
        }
        Self { terms, short, doublings }
    }

    /// Φ after this part of the short time.
    fn at(&self, part: f64) -> Matrix {
        self.terms.iter().rev().fold(Matrix::default(), |sum, &term| (sum + term) * part)
    }
}

/// Φ at the end of a time, and its integrals over that time.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Flow {
    pub matrix: Matrix,
    pub time: f64,
    pub response: Matrix,
    pub integral: Matrix,
    /// The integrals of the products of its columns, for each of [`PAIRS`].
    products: [Matrix; 3],
}

impl Flow {
    pub fn new(matrix: Matrix, time: f64) -> Self {
        let series = Series::new(matrix, time);
        let mut flow =
            Self { matrix, time: series.short, response: series.at(1.0), ..Self::default() };
        for (node, weight) in GAUSS {
            let value = series.at(node);
            let weighted = value * (weight * series.short);
            flow.integral = flow.integral + weighted;
            flow.products = from_fn(|k| flow.products[k] + weighted.outer(&value, PAIRS[k]));
        }
        let mut growth = matrix * flow.response;
        for _ in 0..series.doublings {
            // In the second half, Φ(h + t) = Φ(h) + exp(A h) Φ(t).
            let Self { time, response, integral, products, .. } = flow;
            let exponential = growth + Matrix::IDENTITY;
            let carried = exponential * integral;
            let second_half = response * time + carried;
            flow.products = from_fn(|k| {
                products[k]
                    + response.outer(&second_half, PAIRS[k])
                    + carried.outer(&response, PAIRS[k])
                    + exponential * products[k] * exponential.transposed()
            });
            (flow.time, flow.integral) = (2.0 * time, integral + second_half);
            (flow.response, growth) = (doubled(response, growth), doubled(growth, growth));
        }
        flow
    }

    /// The integral of δ δᵀ, from the rates at the start.
    #[inline]
    pub fn second_moments(&self, [first, second]: [f64; 2]) -> Matrix {
        let mixed = self.products[1] + self.products[1].transposed();
        self.products[0] * (first * first)
            + mixed * (first * second)
            + self.products[2] * (second * second)
    }
}
