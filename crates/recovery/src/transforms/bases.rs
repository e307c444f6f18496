//! The real Fourier basis and the cosine basis, both orthonormal.

use std::f64::consts::{FRAC_PI_2, SQRT_2};
use std::ops::Range;
use std::sync::Arc;

use rankwise_core::{Error, Result};
use rankwise_linalg::c64;
use realfft::{ComplexToReal, RealFftPlanner, RealToComplex};

/// The longest transform.
const MAX_LENGTH: usize = 1 << 27;

/// Coefficients come by rising frequency: the real part, then the imaginary part unless it must be zero.
#[derive(Clone)]
pub struct Fourier {
    forward: Arc<dyn RealToComplex<f64>>,
    inverse: Arc<dyn ComplexToReal<f64>>,
}

impl Fourier {
    pub fn new(length: usize) -> Result<Self> {
        if !(1..=MAX_LENGTH).contains(&length) {
            return Err(Error::parameter("the length", length, format!("from 1 to {MAX_LENGTH}")));
        }
        let mut planner = RealFftPlanner::new();
        let forward = planner.plan_fft_forward(length);
        Ok(Self { forward, inverse: planner.plan_fft_inverse(length) })
    }

    pub fn length(&self) -> usize {
        self.forward.len()
    }

    /// Where a frequency's one or two coefficients are.
    pub fn places(&self, frequency: usize) -> Range<usize> {
        (2 * frequency).saturating_sub(1)..(2 * frequency + 1).min(self.length())
    }

    pub fn analyse(&self, mut values: Vec<f64>) -> Vec<f64> {
        let mut spectrum = self.forward.make_output_vec();
        self.forward.process(&mut values, &mut spectrum).expect("the lengths are the plan's");
        let unit = (values.len() as f64).sqrt().recip();
        for (frequency, z) in spectrum.into_iter().enumerate() {
            match &mut values[self.places(frequency)] {
                [re, im] => (*re, *im) = (SQRT_2 * unit * z.re, SQRT_2 * unit * z.im),
                real => real[0] = unit * z.re,
            }
        }
        values
    }

    pub fn synthesise(&self, mut values: Vec<f64>) -> Vec<f64> {
        let unit = (values.len() as f64).sqrt().recip();
        let coefficient = |frequency| match &values[self.places(frequency)] {
            &[re, im] => c64::new(re, im) * (unit / SQRT_2),
            real => c64::new(unit * real[0], 0.0),
        };
        let mut spectrum: Vec<_> = (0..=values.len() / 2).map(coefficient).collect();
        self.inverse.process(&mut spectrum, &mut values).expect("the spectrum is a real vector's");
        values
    }
}

/// The DCT-II, as a shuffle, a Fourier transform and a turn of each frequency (Makhoul, 1980).
#[derive(Clone)]
pub struct Cosine {
    fourier: Fourier,
    turns: Vec<c64>,
}

impl Cosine {
    pub fn new(length: usize) -> Result<Self> {
        let fourier = Fourier::new(length)?;
        let turn = |frequency| c64::cis(-FRAC_PI_2 * frequency as f64 / length as f64);
        Ok(Self { fourier, turns: (0..length.div_ceil(2)).map(turn).collect() })
    }

    pub fn analyse(&self, mut values: Vec<f64>) -> Vec<f64> {
        let n = values.len();
        let (even, odd) = (values.iter().step_by(2), values.iter().skip(1).step_by(2));
        let parts = self.fourier.analyse(even.chain(odd.rev()).copied().collect());
        (values[n / 2], values[0]) = (parts[n - 1], parts[0]);
        for (k, turn) in self.turns.iter().enumerate().skip(1) {
            let z = turn * c64::new(parts[2 * k - 1], parts[2 * k]);
            (values[k], values[n - k]) = (z.re, -z.im);
        }
        values
    }

    pub fn synthesise(&self, mut values: Vec<f64>) -> Vec<f64> {
        let n = values.len();
        let mut parts = vec![0.0; n];
        (parts[n - 1], parts[0]) = (values[n / 2], values[0]);
        for (k, turn) in self.turns.iter().enumerate().skip(1) {
            let z = turn.conj() * c64::new(values[k], -values[n - k]);
            (parts[2 * k - 1], parts[2 * k]) = (z.re, z.im);
        }
        let shuffled = self.fourier.synthesise(parts);
        for (time, value) in values.iter_mut().enumerate() {
            *value = shuffled[if time % 2 == 0 { time / 2 } else { n - 1 - time / 2 }];
        }
        values
    }
}

/// The square of cosine `k` of `n`, as a constant plus a multiple of another cosine: (constant, multiple, which).
pub fn squared_cosine(k: usize, n: usize) -> (f64, f64, usize) {
    let (mean, multiple) = (1.0 / n as f64, (2.0 * n as f64).sqrt().recip());
    match 2 * k {
        double if double == 0 || double == n => (mean, 0.0, 0),
        double if double < n => (mean, multiple, double),
        double => (mean, -multiple, 2 * n - double),
    }
}
