//! Systems to test on, and a transfer function computed the plain way.

use rand::RngExt;
use rankwise_control::{Mat, StateSpace, Time, c64, mat};
use rankwise_linalg::{Lu, orthonormal_basis};

pub const TIMES: [Time; 2] = [Time::Continuous, Time::Discrete(0.5)];

pub fn random(rows: usize, columns: usize, seed: u64) -> Mat<f64> {
    let mut stream = rankwise_core::stream(seed, 0);
    Mat::from_fn(rows, columns, |_, _| stream.random::<f64>() - 0.5)
}

pub fn siso(a: Mat<f64>, b: &[f64], c: &[f64], time: Time) -> StateSpace {
    let (b, c) = (Mat::from_fn(b.len(), 1, |i, _| b[i]), Mat::from_fn(1, c.len(), |_, j| c[j]));
    StateSpace::new(a, b, c, mat![[0.0]], time).unwrap()
}

/// 1/(s + `rate`).
pub fn lag(rate: f64) -> StateSpace {
    siso(mat![[-rate]], &[1.0], &[1.0], Time::Continuous)
}

/// ω²/(s² + 2ζωs + ω²).
pub fn oscillator(omega: f64, zeta: f64) -> StateSpace {
    let a = mat![[0.0, 1.0], [-omega * omega, -2.0 * zeta * omega]];
    siso(a, &[0.0, omega * omega], &[1.0, 0.0], Time::Continuous)
}

/// A discrete system whose impulse response, from sample 1, is `taps`.
pub fn fir(taps: &[f64]) -> StateSpace {
    let shift = Mat::from_fn(taps.len(), taps.len(), |i, j| f64::from(i == j + 1));
    siso(
        shift,
        &Vec::from_iter((0..taps.len()).map(|i| f64::from(i == 0))),
        taps,
        Time::Discrete(1.0),
    )
}

/// A system with this A, three inputs and two outputs.
pub fn around(a: Mat<f64>, time: Time, seed: u64) -> StateSpace {
    let n = a.nrows();
    let (b, c, d) = (random(n, 3, seed + 1), random(2, n, seed + 2), random(2, 3, seed + 3));
    StateSpace::new(a, b, c, d, time).unwrap()
}

/// A stable system whose poles, real and complex, fill a disc.
pub fn stable(n: usize, time: Time, seed: u64) -> StateSpace {
    let a = random(n, n, seed);
    let radius = rankwise_linalg::general_eigen(a.as_ref()).unwrap().values;
    let a = a * (0.9 / radius.iter().map(|[re, im]| re.hypot(*im)).fold(0.0, f64::max));
    around(if time == Time::Continuous { a - Mat::<f64>::identity(n, n) } else { a }, time, seed)
}

/// The same system in a random orthonormal basis, where rounding blurs its structure.
pub fn rotated(system: &StateSpace) -> StateSpace {
    let q = orthonormal_basis(random(system.states(), system.states(), 99).as_ref());
    let (a, b) = (q.transpose() * system.a() * &q, q.transpose() * system.b());
    StateSpace::new(a, b, system.c() * &q, system.d().to_owned(), system.time()).unwrap()
}

/// C(sI − A)⁻¹B + D, by Gaussian elimination on its real and imaginary parts.
pub fn transfer(system: &StateSpace, frequency: f64) -> Mat<c64> {
    let s =
        system.time().sample_time().map_or(c64::new(0.0, frequency), |dt| c64::cis(frequency * dt));
    let (n, m) = system.b().shape();
    let joint = Mat::from_fn(2 * n, 2 * n, |i, j| {
        let z = s * f64::from(i % n == j % n) - system.a()[(i % n, j % n)];
        [[z.re, -z.im], [z.im, z.re]][i / n][j / n]
    });
    let right = Mat::from_fn(2 * n, m, |i, j| if i < n { system.b()[(i, j)] } else { 0.0 });
    let x = Lu::new(joint.as_ref()).unwrap().solve(right.as_ref());
    let (re, im) = (system.c() * x.get(..n, ..) + system.d(), system.c() * x.get(n.., ..));
    Mat::from_fn(system.outputs(), m, |i, j| c64::new(re[(i, j)], im[(i, j)]))
}

pub fn distance(x: &Mat<c64>, y: &Mat<c64>) -> f64 {
    let pairs = x.col_iter().zip(y.col_iter()).flat_map(|(x, y)| x.iter().zip(y.iter()));
    pairs.map(|(x, y)| (x - y).norm()).max_by(f64::total_cmp).unwrap()
}

/// The largest difference of two transfer functions' entries, over a spread of frequencies.
pub fn sampled_error(x: &StateSpace, y: &StateSpace) -> f64 {
    let errors =
        (-10..15).map(|k| 1.3f64.powi(k)).map(|at| distance(&transfer(x, at), &transfer(y, at)));
    errors.max_by(f64::total_cmp).unwrap()
}

#[track_caller]
pub fn assert_close(found: f64, truth: f64, tolerance: f64) {
    assert!((found - truth).abs() <= tolerance * truth.abs(), "{found} is not {truth}");
}
