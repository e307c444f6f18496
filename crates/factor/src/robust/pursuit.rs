//! Principal component pursuit by the inexact augmented Lagrangian method.

use rankwise_core::{Observer, Report, Result, Status, StopRule};
use rankwise_linalg::simd::{Isa, Kernel, Lanes};
use rayon::prelude::*;

use super::subspace::Subspace;
use super::table::{Table, total};

/// The start ignores what exceeds the typical entry by more than this factor, so that the size of the
/// gross errors has no bearing on the course of the iteration.
const PLAUSIBLE: f64 = 8.0;

/// One run of the method.
pub(super) struct Pursuit<'a> {
    pub table: &'a Table,
    /// The weight λ of the sparse part.
    pub weight: f64,
    /// Whether to reach the optimum even if it is no exact split. Otherwise the run is quicker, and is
    /// abandoned once it uses nearly as many parameters as there are entries.
    pub thorough: bool,
    /// The rank at which the run is abandoned.
    pub room: usize,
    pub stop: StopRule,
    pub observer: &'a dyn Observer,
}

impl Pursuit<'_> {
    /// Leaves the low-rank part in `subspace`, and returns the size of a residual that is as good as
    /// zero. `work` is scratch space of the data's size.
    pub fn run(
        &self,
        subspace: &mut Subspace,
        work: &mut [f64],
        report: &mut Report,
    ) -> Result<f64> {
        let table = self.table;
        let limit = PLAUSIBLE * table.typical;
        for (start, value) in work.iter_mut().zip(&table.values) {
            *start = if value.is_nan() { 0.0 } else { value.clamp(-limit, limit) };
        }
        let size = table.view(work).norm_l2().max(f64::MIN_POSITIVE);
        subspace.follow(table.view(work), |_, _| None)?;
        let top = subspace.follow(table.view(work), |_, _| None)?;
        // The reciprocal of the usual μ: the amount by which singular values shrink.
        let mut threshold = (0.8 * top).max(f64::MIN_POSITIVE.sqrt());
        // Single precision will do: their rounding enters times the threshold, which falls to nothing.
        let mut multipliers = vec![0.0_f32; work.len()];
        // Lowering the threshold before the multipliers have settled freezes a wrong answer.
        let (settled, fall) = if self.thorough { (0.003, 0.7) } else { (0.2, 0.5) };
        let mut ready = false;
        loop {
            self.observer.step("separating", report.iterations, self.stop.max_iterations)?;
            let shrink = |_, s| (s > threshold).then_some(s - threshold);
            subspace.follow_within(self.room, table.view(work), shrink)?;
            let next = if ready { (fall * threshold).max(1e-14 * top) } else { threshold };
            let [residual, drift, multiplier, support] =
                self.update(subspace, work, &mut multipliers, [threshold, next]);
            ready = drift <= settled * settled * multiplier;
            let measure = threshold * residual.sqrt() / size;
            threshold = next;
            report.iterations += 1;
            report.objective.push(measure);

            let parameters = table.freedom(subspace.rank()) as f64 + support;
            let hopeless = subspace.rank() == self.room
                || !self.thorough && ready && parameters > 0.75 * table.observed as f64;
            let status = self.stop.status(report.iterations, measure);
            if let Some(status) = status.or(hopeless.then_some(Status::IterationLimit)) {
                report.status = status;
                let accuracy = measure.min(self.stop.tolerance).max(1e-12);
                return Ok(100.0 * accuracy * size / (table.observed as f64).sqrt());
            }
        }
    }

    /// Takes the step in the sparse part and the multipliers, and puts the next matrix to decompose in
    /// `work`. Neither the low-rank nor the sparse part is ever stored whole.
    fn update(
        &self,
        subspace: &Subspace,
        work: &mut [f64],
        multipliers: &mut [f32],
        thresholds: [f64; 2],
    ) -> [f64; 4] {
        let (share, columns) = (self.table.share(), self.table.columns);
        let shares = work.par_chunks_mut(share).zip(multipliers.par_chunks_mut(share));
        let shares = shares.zip(self.table.values.par_chunks(share)).enumerate();
        total(shares.map_init(Vec::new, |low_rank, (index, ((work, multipliers), data))| {
            low_rank.resize(data.len(), 0.0);
            subspace.write(index * share / columns, low_rank);
            let weight = self.weight.min(f32::MAX.into());
            Isa::best().run(Update { data, low_rank, work, multipliers, weight, thresholds })
        }))
    }
}

struct Update<'a> {
    data: &'a [f64],
    low_rank: &'a [f64],
    work: &'a mut [f64],
    multipliers: &'a mut [f32],
    weight: f64,
    /// This iteration's and the next one's.
    thresholds: [f64; 2],
}

impl Update<'_> {
    /// Updates `N` entries, adding to one lane each of the sums.
    #[inline(always)]
    fn entries<const N: usize>(&mut self, first: usize, sums: &mut [[f64; 8]; 4]) {
        let ([threshold, next], weight) = (self.thresholds, self.weight);
        let inverse = threshold.recip();
        let load = |values: &[f64]| *values[first..].first_chunk::<N>().expect("N entries");
        let (data, low_rank) = (load(self.data), load(self.low_rank));
        let mut work = load(self.work);
        let mut multipliers = *self.multipliers[first..].first_chunk::<N>().expect("N entries");
        for n in 0..N {
            let before = f64::from(multipliers[n]);
            let free = before + (data[n] - low_rank[n]) * inverse;
            let capped = if free > weight { weight } else { free };
            let capped = if capped < -weight { -weight } else { capped };
            let multiplier = if free.is_nan() { 0.0 } else { capped };
            let change = multiplier - before;
            let drift = (work[n] - low_rank[n]) * inverse - multiplier;
            sums[0][n] += change * change;
            sums[1][n] += drift * drift;
            sums[2][n] += multiplier * multiplier;
            sums[3][n] += if free.abs() > weight { 1.0 } else { 0.0 };
            multipliers[n] = multiplier as f32;
            work[n] = low_rank[n] + threshold * change + next * multiplier;
        }
        self.work[first..first + N].copy_from_slice(&work);
        self.multipliers[first..first + N].copy_from_slice(&multipliers);
    }
}

impl Kernel for Update<'_> {
    /// The squared norms of the primal and dual residuals, in units of the threshold, and of the
    /// multipliers; and the number of entries in the sparse part.
    type Output = [f64; 4];

    #[inline(always)]
    fn run<S: Lanes>(mut self, _: S) -> [f64; 4] {
        let mut sums = [[0.0; 8]; 4];
        let whole = self.data.len() / 8;
        for group in 0..whole {
            self.entries::<8>(8 * group, &mut sums);
        }
        for entry in 8 * whole..self.data.len() {
            self.entries::<1>(entry, &mut sums);
        }
        sums.map(|lanes| lanes.iter().sum())
    }
}
