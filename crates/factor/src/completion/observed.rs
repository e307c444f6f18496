//! The observed entries, and the units in which they are fitted.

use rankwise_core::{Csr, CsrView, Result};
use rankwise_linalg::{Matrix, unit_scale};

/// Columns whose spreads differ by more than this factor may be in different units.
const UNLIKE_SPREADS: f64 = 3.0;

/// Fewer entries than this say little about a column's spread, or about a bound.
const FEW: usize = 10;

/// The stored entries that are not NaN, each passed through `change` with its column.
pub(super) fn observed(data: Matrix<'_>, change: impl Fn(usize, f64) -> f64) -> Result<Csr> {
    let (rows, columns) = data.shape();
    let row = |i| data.row(i).filter(|(_, x)| !x.is_nan()).map(|(j, x)| (j as u32, change(j, x)));
    Csr::from_rows(columns, (0..rows).map(row))
}

/// A copy of the entries that is given away to save memory, and made again if it is wanted later.
pub(super) struct Supply<'a> {
    pub held: Option<Csr>,
    pub make: &'a dyn Fn() -> Result<Csr>,
}

impl Supply<'_> {
    pub fn take(&mut self) -> Result<Csr> {
        self.held.take().map_or_else(self.make, Ok)
    }
}

/// The least and greatest values, where so many entries equal them that they must be the ends of a
/// scale, as with ratings and counts.
pub(super) fn bounds(values: &[f64]) -> [Option<f64>; 2] {
    [f64::min, f64::max].map(|extreme| {
        let end = values.iter().copied().reduce(extreme)?;
        let ties = values.iter().filter(|&&value| value == end).count();
        (ties >= FEW.max(values.len() / 1000)).then_some(end)
    })
}

/// The centre and spread of each column.
#[derive(Clone)]
pub(super) struct Standards {
    pub centres: Vec<f64>,
    pub spreads: Vec<f64>,
    counts: Vec<usize>,
}

impl Standards {
    /// Means and standard deviations if `centred`, and otherwise zeros and root mean squares.
    pub fn new(entries: CsrView<'_>, centred: bool) -> Result<Self> {
        let by_column = entries.transpose()?;
        let average = |values: &[f64]| {
            // Measured from the first value, a constant column has exactly no spread.
            let first = *values.first()?;
            Some(first + values.iter().map(|x| x - first).sum::<f64>() / values.len() as f64)
        };
        let overall = average(entries.values()).unwrap_or(0.0);
        let describe = |(_, values): (_, &[f64])| {
            let centre = if centred { average(values).unwrap_or(overall) } else { 0.0 };
            let unit = unit_scale(values.iter().fold(0.0, |most, x| x.abs().max(most)));
            let squares: f64 = values.iter().map(|x| ((x - centre) * unit).powi(2)).sum();
            (centre, (squares / values.len().max(1) as f64).sqrt() / unit, values.len())
        };
        let (centres, spreads, counts) = by_column.view().rows().map(describe).collect();
        Ok(Self { centres, spreads, counts })
    }

    /// The entries in standard units.
    pub fn apply(&self, entries: CsrView<'_>) -> Result<Csr> {
        observed(entries.into(), |j, value| standard(value - self.centres[j], self.spreads[j]))
    }

    /// Whether the spreads differ by more than sampling explains.
    pub fn unlike(&self) -> bool {
        let known = self.spreads.iter().zip(&self.counts).filter(|&(&s, &n)| s > 0.0 && n >= 3);
        let (mut least, mut most) = (f64::INFINITY, 0.0_f64);
        for (spread, &count) in known {
            let doubt = (FEW as f64 / count as f64).sqrt().exp();
            (least, most) = (least.min(spread * doubt), most.max(spread / doubt));
        }
        most > UNLIKE_SPREADS * least
    }
}

/// `deviation` in units of `spread`. A column with no spread has no deviations.
pub(super) fn standard(deviation: f64, spread: f64) -> f64 {
    if spread > 0.0 { deviation / spread } else { 0.0 }
}
