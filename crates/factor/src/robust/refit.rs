//! Least squares on the entries that are not gross errors, with only the components that stand above
//! the noise. Pursuit alone takes noise for components, and shrinks the rows that stand out.

use rankwise_core::{Observer, Report, Result, StopRule};
use rayon::prelude::*;

use super::subspace::Subspace;
use super::table::{NORMAL_MEDIAN, Table, median_magnitude, median_magnitude_above, total};

/// A residual of more standard deviations than this is a gross error.
pub(super) const GROSS: f64 = 3.5;

/// The leverage above which a row or column decides its own fit.
pub(super) const ALONE: f64 = 0.95;

/// With noise, a change this small a part of it is no change.
const WITHIN_NOISE: f64 = 5e-3;

/// A residual below this part of the level is as good as none.
const SILENT: f64 = 0.1;

/// After this many steps with no fall in the noise, entries at the threshold are only going in and out.
const CYCLE: usize = 50;

pub(super) struct Refit<'a> {
    pub table: &'a Table,
    /// The highest rank allowed.
    pub most: usize,
    /// The size of a residual that is as good as zero.
    pub negligible: f64,
    pub stop: StopRule,
    pub observer: &'a dyn Observer,
}

impl Refit<'_> {
    /// Improves `subspace`, and returns the noise's standard deviation, or 0 if it is negligible.
    ///
    /// One level sets both the residual that counts as gross and the least singular value. It starts
    /// high and halves until it meets the noise, so errors leave before components could absorb them.
    pub fn run(
        &self,
        subspace: &mut Subspace,
        work: &mut [f64],
        report: &mut Report,
    ) -> Result<f64> {
        let Self { table, negligible, .. } = *self;
        let entries = work.len() as f64;
        let signal = subspace.norm() / entries.sqrt();
        subspace.write(0, work);
        let step = (work.len() / 4096) | 1;
        let residuals = table.values.iter().zip(&*work).step_by(step).map(|(x, fit)| x - fit);
        let mut level = (3.0 * median_magnitude(residuals) / NORMAL_MEDIAN).max(0.2 * signal);
        let widest = level.max(signal);
        let floor = negligible / 100.0;
        // Longer steps make up for missing entries; from 2 on they would diverge.
        let stride = table.density().recip().min(1.5);
        let edge = stride * table.density().sqrt() * noise_edge(table.rows, table.columns);
        let (mut last, mut settled) = (f64::INFINITY, true);
        let mut lowest = (f64::INFINITY, 0);
        loop {
            self.observer.step("refitting", report.iterations, self.stop.max_iterations)?;
            let [squares, admitted] = self.admit(subspace, work, level, widest, stride);
            let spare = admitted - table.freedom(subspace.rank()) as f64;
            let noise = (squares / spare.max(0.2 * admitted).max(1.0)).sqrt();
            let before = subspace.clone();
            // Until the fit has settled, its own error would pass for new components.
            let most = if settled { self.most } else { subspace.rank() };
            let keep = |c, value| (c < most && value > edge * level).then_some(value);
            subspace.follow(table.view(work), keep)?;
            subspace.write(0, work);
            let change = subspace.distance(&before) / entries.sqrt();
            report.iterations += 1;
            report.objective.push(noise / widest.max(f64::MIN_POSITIVE));

            let exact = level <= floor;
            let steady = noise > 0.98 * level && (noise / last - 1.0).abs() < WITHIN_NOISE;
            if noise < (1.0 - WITHIN_NOISE) * lowest.0 {
                lowest = (noise, report.iterations);
            }
            let cycling = noise > 0.9 * level && report.iterations > lowest.1 + CYCLE;
            let done = exact || cycling || (settled && steady && change < WITHIN_NOISE * noise);
            if let Some(status) =
                self.stop.status(report.iterations, if done { 0.0 } else { f64::MAX })
            {
                report.status = status;
                subspace.values.retain(|&value| value > 0.1 * negligible * entries.sqrt());
                return Ok(if noise > negligible { noise } else { 0.0 });
            }
            settled = change < 0.05 * level * table.density().powi(2);
            if settled {
                level = noise.max(0.5 * level).min(widest);
            }
            last = noise;
        }
    }

    /// Moves the low-rank matrix in `work` towards the entries that are not gross errors. Returns the
    /// sum of their squared residuals, and their number.
    fn admit(
        &self,
        fit: &Subspace,
        work: &mut [f64],
        level: f64,
        widest: f64,
        stride: f64,
    ) -> [f64; 2] {
        let table @ Table { rows, columns, values, .. } = self.table;
        // A row or column that fits badly as a whole is judged by its own spread, or it would be shut
        // out for good.
        let long = *rows >= Table::GLANCE;
        let residual = |at: usize| values[at] - work[at];
        let limit = |spread: f64| GROSS * spread.min(widest).max(level);
        let lines = |count: usize| (0..count).into_par_iter().with_min_len(512);
        let row_limit =
            |i| limit(median_magnitude_above(level, table.row(i, Table::GLANCE).map(residual)));
        // The rest of a row says little of an entry in a column of high leverage, so once left
        // out it would seem gross whatever its value. A short column's leverage may be an error's.
        let column_limit = |j| {
            let leverage = if long { fit.right().row(j).squared_norm_l2().min(ALONE) } else { 0.0 };
            let spread =
                median_magnitude_above(level, table.column(j, Table::GLANCE).map(residual));
            limit(spread).max(GROSS * level / (1.0 - leverage).sqrt())
        };
        let by_row: Vec<f64> = lines(*rows).map(row_limit).collect();
        let by_column: Vec<f64> = lines(*columns).map(column_limit).collect();
        let share = self.table.share();
        let shares = work.par_chunks_mut(share).zip(values.par_chunks(share));
        total(shares.zip(by_row.par_chunks(share / columns)).map(|((work, data), by_row)| {
            let (mut squares, mut admitted) = (0.0, 0);
            let lines = work.chunks_exact_mut(*columns).zip(data.chunks_exact(*columns));
            for ((work, data), row_limit) in lines.zip(by_row) {
                let by_column = by_column.iter().zip(&table.middles);
                for ((fit, value), (column_limit, middle)) in
                    work.iter_mut().zip(data).zip(by_column)
                {
                    let sound = (value - *fit).abs() <= row_limit.max(*column_limit);
                    let residual = if sound { value - *fit } else { 0.0 };
                    // What is met all but exactly in an empty or constant line says nothing of the noise.
                    let is_fixed = (*value == 0.0) | (value == middle);
                    let tells = sound & !(is_fixed & (residual.abs() < SILENT * level));
                    (squares, admitted) =
                        (squares + residual * residual, admitted + usize::from(tells));
                    *fit += stride * residual;
                }
            }
            [squares, admitted as f64]
        }))
    }
}

/// The highest rank that leaves enough of the entries to tell components from noise.
pub(super) fn most_components(table: &Table) -> usize {
    let full = table.rows.min(table.columns);
    let ranks = 2..=(full / 2).max(8).min(full);
    1 + ranks.take_while(|&rank| 5 * table.freedom(rank) <= 4 * table.observed).count()
}

/// The singular value, per unit of noise, below which a component does more harm than good (Gavish
/// and Donoho, 2014).
pub(super) fn noise_edge(rows: usize, columns: usize) -> f64 {
    let long = rows.max(columns) as f64;
    let shape = rows.min(columns) as f64 / long;
    let bend = 8.0 * shape / (shape + 1.0 + (shape * shape + 14.0 * shape + 1.0).sqrt());
    ((2.0 * (shape + 1.0) + bend) * long).sqrt()
}
