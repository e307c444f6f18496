//! Poles, and on which side of the stability boundary they lie.

use rankwise_core::{Error, Result};
use rankwise_linalg::{Mat, MatRef, c64, eigenvalues};

use crate::frequency::{BATCH, resolve};
use crate::scaling::equilibrated;
use crate::triangular::Triangular;
use crate::{StateSpace, Time};

/// A generous bound on the change in A, relative to its norm, that rounding may amount to.
pub(crate) const ROUNDING: f64 = 100.0 * f64::EPSILON;

/// The fourth root of that: how far it moves a fourfold pole. Poles further out are taken at their word.
const DOUBT: f64 = 4e-4;

/// Where a pole lies.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Region {
    Stable,
    /// On the boundary, for all that can be told after rounding.
    Boundary,
    Unstable,
}

impl StateSpace {
    /// The eigenvalues of A, least stable first. It costs O(n³).
    pub fn poles(&self) -> Result<Vec<c64>> {
        let mut poles = eigenvalues(equilibrated(self.a()).as_ref())?;
        poles.sort_by(|x, y| self.time.margin(*x).total_cmp(&self.time.margin(*y)));
        Ok(poles)
    }

    /// Whether every pole is in the left half-plane, or in discrete time inside the unit circle, by
    /// more than rounding could account for.
    pub fn is_stable(&self) -> Result<bool> {
        Ok(Triangular::new(self)?.regions().iter().all(|&region| region == Region::Stable))
    }

    /// Whether the system is continuous and not stable, but would be stable if it were discrete.
    pub fn looks_discrete(&self) -> Result<bool> {
        // Poles inside the unit circle add up to less than their number.
        let trace = self.a.diagonal().column_vector().sum();
        let may = self.time == Time::Continuous && trace.abs() < self.states() as f64;
        Ok(may && Triangular::new(self).map(|form| form.looks_discrete(&form.regions()))?)
    }
}

impl Triangular {
    /// The region of each state's pole.
    pub fn regions(&self) -> Vec<Region> {
        self.regions_in(self.system.time)
    }

    /// As [`StateSpace::looks_discrete`], given the `regions`.
    pub fn looks_discrete(&self, regions: &[Region]) -> bool {
        let all_stable = |regions: &[Region]| regions.iter().all(|&r| r == Region::Stable);
        self.system.time == Time::Continuous
            && !all_stable(regions)
            && all_stable(&self.regions_in(Time::Discrete(1.0)))
    }

    /// Refuses poles that lie in a `forbidden` region, where the `subject` does not exist.
    pub fn refuse(&self, forbidden: &[Region], subject: &str) -> Result<()> {
        let regions = self.regions();
        let Some(state) = regions.iter().position(|region| forbidden.contains(region)) else {
            return Ok(());
        };
        let pole = self.poles()[state];
        let [re, im] = [pole.re, pole.im].map(|x| format!("{x:.5e}").parse::<f64>().unwrap_or(x));
        let imaginary = if im == 0.0 { String::new() } else { format!(" ± {im:?}i") };
        let place = if regions[state] == Region::Boundary {
            "on the stability boundary"
        } else {
            "unstable"
        };
        let way_out = if self.looks_discrete(&regions) {
            "it would be stable in discrete time, so it may lack its sample time"
        } else {
            "split off its stable part first"
        };
        Err(Error::Data(format!(
            "the system has no {subject}, because its pole {re:?}{imaginary} is {place}; {way_out}"
        )))
    }

    fn regions_in(&self, time: Time) -> Vec<Region> {
        let block =
            |group: &std::ops::Range<usize>| self.system.a.get(group.clone(), group.clone());
        let largest = self.groups.iter().map(|group| block(group).norm_l2()).fold(0.0, f64::max);
        let poles = self.poles();
        let region = |&pole: &c64| match time.margin(pole) {
            margin if margin.abs() <= ROUNDING * largest => Region::Boundary,
            margin if margin > 0.0 => Region::Stable,
            _ => Region::Unstable,
        };
        let mut regions = Vec::from_iter(poles.iter().map(region));
        // Rounding scatters a multiple pole, such as a double integrator's, much further than a simple
        // one. A pole is on the boundary if rounding could put one there, and on the way there too.
        for group in self.groups.iter().filter(|group| group.len() > 1) {
            let (t, size) = (block(group), block(group).norm_l2());
            // The mean of a scattered pole stays put, so some part of it lies on or past the boundary.
            if poles[group.clone()].iter().all(|&pole| time.margin(pole) > ROUNDING.sqrt() * size) {
                continue;
            }
            let is_near =
                |&i: &usize| poles[i].im >= 0.0 && time.margin(poles[i]).abs() < DOUBT * size;
            let mut suspects = Vec::from_iter(group.clone().filter(is_near));
            for way in [1.0, 0.618] {
                let point =
                    |&i: &usize| poles[i] + (time.nearest_boundary(poles[i]) - poles[i]) * way;
                let points = Vec::from_iter(suspects.iter().map(point));
                let mut verdicts =
                    points.chunks(BATCH).flat_map(|points| could_be_poles(t, size, points));
                suspects.retain(|_| verdicts.next() == Some(true));
            }
            for i in suspects {
                regions[i..=i + usize::from(poles[i].im > 0.0)].fill(Region::Boundary);
            }
        }
        regions
    }
}

/// Whether each point is an eigenvalue of a matrix within rounding of `t`, whose norm is `size`. The
/// resolvent's norm is judged by what it does to one irregular vector.
fn could_be_poles(t: MatRef<'_, f64>, size: f64, points: &[c64]) -> Vec<bool> {
    let irregular = Mat::from_fn(t.nrows(), 2, |i, j| (((2 * i + j + 1) as f64).powi(2)).sin());
    let mut x = Mat::from_fn(t.nrows(), 2 * points.len(), |i, j| irregular[(i, j % 2)] * size);
    resolve(t, points, x.as_mut());
    let is_finite = x.is_all_finite();
    // A point that is exactly a pole spoils the others in its batch.
    if !is_finite && points.len() > 1 {
        return points.chunks(1).flat_map(|point| could_be_poles(t, size, point)).collect();
    }
    let is_modest = |k: usize| x.subcols(2 * k, 2).norm_l2() * ROUNDING < 1.0;
    (0..points.len()).map(|k| !(is_finite && is_modest(k))).collect()
}
