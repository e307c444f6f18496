//! The H2, Hankel and H∞ norms.

use rankwise_core::Result;
use rankwise_linalg::{Lu, Mat, eigenvalues, product, singular_values, triangular_eigenvalues};

use crate::frequency::{gain, triangular_response};
use crate::hammarling::controllability_factor;
use crate::scaling::equilibrated;
use crate::stability::Region;
use crate::triangular::Triangular;
use crate::{StateSpace, Time};

/// The peak is accepted once no frequency has a gain that is higher by this fraction.
const TOLERANCE: f64 = 1e-9;

/// The number of steps into which each round of a local search divides its interval.
const STEPS: u32 = 8;

/// The rounds of a local search. Each narrows the interval fourfold.
const ROUNDS: usize = 24;

/// The highest point of a frequency response.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Peak {
    /// The largest singular value of the transfer matrix there.
    pub gain: f64,
    /// Its angular frequency, which in continuous time may be infinite.
    pub frequency: f64,
}

impl StateSpace {
    /// The root of the energy of a stable system's impulse response. It is infinite in continuous time
    /// unless D is zero.
    pub fn h2_norm(&self) -> Result<f64> {
        let system = self.stable_form("H2 norm")?.system;
        let direct = self.d.norm_l2();
        if self.time == Time::Continuous && direct > 0.0 {
            return Ok(f64::INFINITY);
        }
        let factor = controllability_factor(&*system.continuous_twin()?)?;
        Ok(product(system.c(), factor.as_ref()).norm_l2().hypot(direct))
    }

    /// The largest Hankel singular value of a stable system.
    pub fn hankel_norm(&self) -> Result<f64> {
        self.with_square_root("Hankel norm", |root| Ok(root.values().first().map_or(0.0, |&x| x)))
    }

    /// The largest gain of a stable system: that of its [`peak`](Self::peak).
    pub fn h_infinity_norm(&self) -> Result<f64> {
        Ok(peak(&self.stable_form("H∞ norm")?)?.gain)
    }

    /// The highest point of the frequency response, by the method of Bruinsma and Steinbuch. The system
    /// may be unstable, but may have no pole on the boundary. It costs O(n³).
    ///
    /// The gain has nine digits, or fewer if it is the small difference of two large systems.
    pub fn peak(&self) -> Result<Peak> {
        let form = Triangular::new(self)?;
        form.refuse(&[Region::Boundary], "finite peak")?;
        peak(&form)
    }
}

fn peak(form: &Triangular) -> Result<Peak> {
    let system = form.system.continuous_twin()?;
    let at_infinity = Peak { gain: singular_values(system.d())?[0], frequency: f64::INFINITY };
    let poles = triangular_eigenvalues(system.a());
    let mut best = climb(&system, poles.iter().map(|pole| pole.norm()).collect(), 0.0)?;
    if at_infinity.gain > best.gain {
        best = at_infinity;
    }
    while best.gain.is_normal() {
        let level = best.gain * (1.0 + TOLERANCE);
        match climb(&system, crossings(&system, level)?, level)? {
            higher if higher.gain > level => best = higher,
            _ => break,
        }
    }
    let unwarp = |dt| 2.0 * best.frequency.atan() / dt;
    Ok(Peak { frequency: form.system.time.sample_time().map_or(best.frequency, unwarp), ..best })
}

/// Rising frequencies: 0, the `landmarks`, a point between each two, and one beyond them.
fn probes(mut landmarks: Vec<f64>) -> Vec<f64> {
    landmarks.push(0.0);
    landmarks.sort_by(f64::total_cmp);
    // A probe's neighbours must be far enough apart to bracket a peak.
    landmarks.dedup_by(|next, last| *next - *last <= 1e-13 * *next);
    let beyond = 4.0 * landmarks[landmarks.len() - 1];
    let between = landmarks.windows(2).flat_map(|pair| [pair[0].midpoint(pair[1]), pair[1]]);
    [0.0].into_iter().chain(between).chain([beyond]).collect()
}

/// The best of the [`probes`] around some `landmarks`. If it is above `level`, a search between its
/// neighbours improves it, which usually leaves one eigenvalue problem to solve, to confirm it.
fn climb(system: &StateSpace, landmarks: Vec<f64>, level: f64) -> Result<Peak> {
    let (mut frequencies, mut best) = (probes(landmarks), Peak { gain: 0.0, frequency: 0.0 });
    for _ in 0..ROUNDS {
        let responses = triangular_response(system, &frequencies)?;
        let gains = responses.iter().map(gain).collect::<Result<Vec<_>>>()?;
        let top = (0..gains.len()).fold(0, |top, i| if gains[i] > gains[top] { i } else { top });
        if gains[top] > best.gain {
            best = Peak { gain: gains[top], frequency: frequencies[top] };
        }
        let (before, after) = (top.saturating_sub(1), (top + 1).min(gains.len() - 1));
        let is_flat = gains[top] - gains[before].min(gains[after]) <= 0.01 * TOLERANCE * gains[top];
        if is_flat || best.gain <= level {
            break;
        }
        let (low, step) =
            (frequencies[before], (frequencies[after] - frequencies[before]) / f64::from(STEPS));
        frequencies = (0..=STEPS).map(|k| low + step * f64::from(k)).collect();
    }
    Ok(best)
}

/// Frequencies that include all those where a singular value equals `level`. These are the imaginary
/// eigenvalues of a Hamiltonian matrix; since rounding moves them off the axis, no eigenvalue is left out.
fn crossings(system: &StateSpace, level: f64) -> Result<Vec<f64>> {
    let (n, m) = system.b.shape();
    let (b, c, d) = (&system.b / level.sqrt(), &system.c / level.sqrt(), &system.d / level);
    let slack = Mat::<f64>::identity(m, m) - product(d.transpose(), d.as_ref());
    let slack = Lu::new(slack.as_ref())?;
    let direct = product(d.transpose(), c.as_ref());
    let feedback = slack.solve(direct.as_ref());
    let closed = &system.a + product(b.as_ref(), feedback.as_ref());
    let driven = product(b.as_ref(), slack.solve(b.transpose()).as_ref());
    let seen = product(c.transpose(), c.as_ref()) + product(direct.transpose(), feedback.as_ref());
    // The two corners are brought to one size, which leaves the eigenvalues alone.
    let ratio = Some(seen.norm_max().sqrt() / driven.norm_max().sqrt()).filter(|x| x.is_normal());
    let ratio = ratio.unwrap_or(1.0);
    let mut hamiltonian = Mat::zeros(2 * n, 2 * n);
    hamiltonian.get_mut(..n, ..n).copy_from(&closed);
    hamiltonian.get_mut(..n, n..).copy_from(driven * ratio);
    hamiltonian.get_mut(n.., ..n).copy_from(seen / -ratio);
    hamiltonian.get_mut(n.., n..).copy_from(-closed.transpose());
    let values = eigenvalues(equilibrated(hamiltonian.as_ref()).as_ref())?;
    Ok(values.iter().map(|value| value.im.abs()).collect())
}
