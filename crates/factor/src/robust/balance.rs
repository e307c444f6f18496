//! Changes of units that put the rows and columns of a table on an equal footing.
//!
//! A low-rank matrix plus sparse errors stays one when lines are rescaled or columns shifted, but the
//! fit has one threshold for all entries.

use rankwise_core::Result;
use rankwise_linalg::{Mat, Svd, orthonormal_basis, product, svd};

use super::projection::shrunk;
use super::split::Split;
use super::table::{NORMAL_MEDIAN, Table, median, median_magnitude, weighted};

/// Sizes that differ by more than this factor plainly differ.
const UNLIKE: f64 = 3.0;

/// A line has no say in a fit if it varies this many times less than the typical entry or, in an exact
/// fit, less than this many times what is negligible.
const FAINT: f64 = 100.0;

/// The entries of a column from which its centre and scale are judged.
const SAMPLE: usize = 1024;

/// An entry is `size × (centre + scale × row scale × balanced entry)`, with its row's size and its
/// column's centre and scale.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Balance {
    pub centres: Vec<f64>,
    /// Their median is 1.
    pub scales: Vec<f64>,
    /// Of the fitted rows; empty if all are 1.
    pub row_scales: Vec<f64>,
    /// Each column's usual magnitude, against which rows are measured; `None` if every size is 1.
    pub magnitudes: Option<Vec<f64>>,
}

impl Balance {
    /// The changes that the table invites, mildest first: to centre the columns, to scale them as
    /// well, and then both again with the rows brought to one size.
    pub fn candidates(table: &Table) -> Vec<Self> {
        let mut candidates = Self::for_columns(table, &vec![1.0; table.rows], None);
        let magnitude = |j| magnitude(table.column(j, SAMPLE).map(|at| table.values[at]));
        let magnitudes = Vec::from_iter((0..table.columns).map(magnitude));
        let rows = table.values.chunks_exact(table.columns);
        let sizes = Vec::from_iter(rows.map(|row| size(row, &magnitudes)));
        if ratio(&sizes) > UNLIKE * UNLIKE {
            let magnitudes = magnitudes.iter().map(|magnitude| magnitude / table.unit).collect();
            candidates.extend(Self::for_columns(table, &sizes, Some(magnitudes)));
        }
        candidates
    }

    fn for_columns(table: &Table, sizes: &[f64], magnitudes: Option<Vec<f64>>) -> Vec<Self> {
        let describe = |j| {
            let entry = |at: usize| table.values[at] / sizes[at / table.columns] / table.unit;
            centre_and_spread(table.column(j, SAMPLE).map(entry))
        };
        let (mut centres, spreads): (Vec<_>, Vec<_>) = (0..table.columns).map(describe).unzip();
        let (usual, scales) = relative(&spreads);
        let offset = centres.iter().zip(&scales).any(|(c, scale)| c.abs() > UNLIKE * scale * usual);
        if !offset {
            centres.fill(0.0);
        }
        let unscaled =
            Self { centres, scales: vec![1.0; table.columns], row_scales: Vec::new(), magnitudes };
        let unlike = ratio(&scales);
        let scaled = (unlike > UNLIKE).then(|| Self { scales, ..unscaled.clone() });
        let enough = (offset || unscaled.magnitudes.is_some()) && unlike < FAINT;
        enough.then_some(unscaled).into_iter().chain(scaled).collect()
    }

    /// Scaling lines by their spread magnifies the noise of those with little signal, which then passes
    /// for components. If `split` of the balanced `table` has a plain gap among its singular values,
    /// gives the scales that even out what the components above the gap leave.
    pub fn by_noise(&self, table: &Table, split: &Split, work: &mut [f64]) -> Option<Self> {
        let scaled = self.magnitudes.is_some() || ratio(&self.scales) > 1.0;
        let mut leading = split.subspace.clone();
        let gap = leading.values.windows(2).rposition(|pair| pair[0] > UNLIKE * pair[1]);
        leading.values.truncate(gap.filter(|_| scaled && split.noise > 0.0)? + 1);
        leading.write(0, work);
        let residual = |at: usize| table.values[at] - work[at];
        let of_row = |i| median_magnitude(table.row(i, SAMPLE).map(residual));
        let row_scales = match self.magnitudes {
            Some(_) => relative(&Vec::from_iter((0..table.rows).map(of_row))).1,
            None => Vec::new(),
        };
        let mut next = Self { row_scales, ..self.clone() };
        let of_column = |j| {
            let scaled = |at| residual(at) / next.row_scale(at / table.columns);
            median_magnitude(table.column(j, SAMPLE).map(scaled))
        };
        let (_, changes) = relative(&Vec::from_iter((0..table.columns).map(of_column)));
        let scales =
            Vec::from_iter(self.scales.iter().zip(&changes).map(|(scale, change)| scale * change));
        next.scales = relative(&scales).1;
        (ratio(&changes).max(ratio(&next.row_scales)) > UNLIKE).then_some(next)
    }

    pub fn row_scale(&self, row: usize) -> f64 {
        self.row_scales.get(row).copied().unwrap_or(1.0)
    }

    /// Balances a row but for its row scale, and returns its size.
    pub fn apply(&self, row: &mut [f64]) -> f64 {
        let size = self.magnitudes.as_ref().map_or(1.0, |magnitudes| size(row, magnitudes));
        for (value, (centre, scale)) in row.iter_mut().zip(self.centres.iter().zip(&self.scales)) {
            *value = (*value / size - centre) / scale;
        }
        size
    }

    /// Returns a balanced row of this `size` to the data's units.
    pub fn undo(&self, size: f64, row: &mut [f64]) {
        for (value, (centre, scale)) in row.iter_mut().zip(self.centres.iter().zip(&self.scales)) {
            *value = size * (centre + scale * *value);
        }
    }

    /// The low-rank part of the balanced `table` in the data's units. The centres add a component,
    /// unless that leaves a singular value below `least`. With it come the units and basis that put
    /// new rows in its row space.
    pub fn restore(
        &self,
        table: &Table,
        split: &Split,
        least: f64,
    ) -> Result<(Svd, Self, Mat<f64>)> {
        let fit = &split.subspace;
        let (rank, scores) = (fit.rank(), weighted(fit.left(), &fit.values));
        let centre = |j: usize| self.centres[j] / self.scales[j] * table.unit;
        let score = |i, c| if c < rank { scores[(i, c)] } else { self.row_scale(i).recip() };
        let left = Mat::from_fn(table.rows, rank + 1, score);
        let right = Mat::from_fn(table.columns, rank + 1, |j, c| {
            if c < rank { fit.right()[(j, c)] } else { centre(j) }
        });
        let Svd { u, s, v } = product_svd(&left, &right)?;
        let rank = s.partition_point(|&value| value > least);
        let mut balance = Self { row_scales: Vec::new(), ..self.clone() };
        let floor = split.noise_floor();
        let basis = if rank > fit.rank() || floor == 0.0 {
            shrunk(fit.right(), &fit.values, floor)
        } else if rank == 0 {
            balance.centres.fill(0.0);
            Mat::zeros(table.columns, 0)
        } else {
            let kept = v.subcols(0, rank);
            let inside = product(kept, product(kept.transpose(), right.as_ref()).as_ref());
            let centres = inside.col(fit.rank()).iter().zip(&self.scales);
            balance.centres = centres.map(|(x, scale)| x / table.unit * scale).collect();
            let axes = svd(weighted(inside.as_ref(), &fit.values).as_ref())?;
            shrunk(axes.u.subcols(0, rank), &axes.s[..rank], floor)
        };
        if rank == 0 {
            let (u, v) = (Mat::zeros(table.rows, 0), Mat::zeros(table.columns, 0));
            return Ok((Svd { u, s: Vec::new(), v }, balance, basis));
        }
        let left = Mat::from_fn(table.rows, rank, |i, c| {
            u[(i, c)] * s[c] * table.sizes[i] * self.row_scale(i)
        });
        let right = Mat::from_fn(table.columns, rank, |j, c| v[(j, c)] * self.scales[j]);
        Ok((product_svd(&left, &right)?, balance, basis))
    }
}

/// The SVD of `left` times the transpose of `right`.
fn product_svd(left: &Mat<f64>, right: &Mat<f64>) -> Result<Svd> {
    let basis = orthonormal_basis(right.as_ref());
    let inside = product(right.transpose(), basis.as_ref());
    let Svd { u, s, v } = svd(product(left.as_ref(), inside.as_ref()).as_ref())?;
    Ok(Svd { u, s, v: product(basis.as_ref(), v.as_ref()) })
}

/// The share of the columns, plus that of the rows, that a fit does not treat like the rest: they are
/// too faint to count, or have residuals far from the noise, or have a component to themselves.
/// It is 1 more if the fit says nothing of some long line.
pub(super) fn unevenness(table: &Table, split: &Split, work: &mut [f64]) -> f64 {
    split.subspace.write(0, work);
    let (level, noisy) = (split.noise.max(split.negligible), split.noise > 0.0);
    let least = if noisy { table.typical / FAINT } else { FAINT * level };
    let (value, residual) = (|at: usize| table.values[at], |at: usize| table.values[at] - work[at]);
    // Each line's spread, and that of its residuals.
    let row = |i| {
        let places = table.row(i, Table::GLANCE);
        (median_magnitude(places.clone().map(value)), median_magnitude(places.map(residual)))
    };
    let column = |j| {
        let places = table.column(j, Table::GLANCE);
        (centre_and_spread(places.clone().map(value)).1, median_magnitude(places.map(residual)))
    };
    let sides: [Vec<_>; 2] =
        [(0..table.rows).map(row).collect(), (0..table.columns).map(column).collect()];
    // A component of its own is no cure for a spoilt line, though a noisy column may well deserve one.
    let loners = split.loners();
    let mut lost = !loners[0].is_empty() && table.columns >= Table::GLANCE
        || !loners[1].is_empty() && table.rows >= Table::GLANCE && !noisy;
    let mut total = 0.0;
    for ((lines, loners), length) in sides.iter().zip(loners).zip([table.columns, table.rows]) {
        let (long, mut uneven) = (length >= Table::GLANCE, loners.len());
        for &(spread, residual) in lines {
            let excess = residual / NORMAL_MEDIAN / level;
            let overfitted = long && noisy && UNLIKE * excess < 1.0;
            uneven +=
                usize::from(excess > UNLIKE || spread > 0.0 && (spread < least || overfitted));
            lost |= long && excess > UNLIKE * UNLIKE;
        }
        total += uneven as f64 / lines.len() as f64;
    }
    total + f64::from(lost)
}

/// The median, and the standard deviation that the median deviation from it implies.
fn centre_and_spread(values: impl Iterator<Item = f64> + Clone) -> (f64, f64) {
    let centre = median(values.clone());
    (centre, median_magnitude(values.map(|value| value - centre)) / NORMAL_MEDIAN)
}

/// The median magnitude of the values that are not zero, or 1.
fn magnitude(values: impl Iterator<Item = f64>) -> f64 {
    Some(median_magnitude(values.filter(|&x| x != 0.0))).filter(|x| x.is_normal()).unwrap_or(1.0)
}

/// The median of `spreads`, and each over it. A line that is mostly one value has no spread of its own,
/// and gets 1.
fn relative(spreads: &[f64]) -> (f64, Vec<f64>) {
    let usual = magnitude(spreads.iter().copied());
    let scale = |spread: &f64| Some(spread / usual).filter(|x| x.is_normal()).unwrap_or(1.0);
    (usual, spreads.iter().map(scale).collect())
}

fn size(row: &[f64], magnitudes: &[f64]) -> f64 {
    magnitude(row.iter().zip(magnitudes).map(|(value, magnitude)| value / magnitude))
}

/// The greatest over the least.
fn ratio(sizes: &[f64]) -> f64 {
    sizes.iter().copied().fold(0.0, f64::max) / sizes.iter().copied().fold(f64::MAX, f64::min)
}
