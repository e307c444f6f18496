//! Rows that a fit to the others cannot explain.

use rankwise_core::Result;

use super::quantile;

/// An outlier is this many times as far from the fit as the upper quartile of the rows.
const GROSS: f64 = 4.0;

/// A fit stands on its own rows if its weakest direction is this many times the strongest left out.
pub(super) const GAP: f64 = 2.0;

const ROUNDS: usize = 3;

/// How one row stands to a fit, whether or not it took part.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// Its distance from the fit, in a unit that makes rows comparable.
    pub distance: f64,
    /// The distance up to which it does no harm, however close the others are.
    pub harmless: f64,
    /// Its squared length in the fit's directions, each scaled to a sum of squares of 1.
    pub leverage: f64,
}

/// A linear or affine subspace fitted to some rows.
pub(super) trait Judge {
    fn standing(&self, row: usize) -> Standing;

    /// Whether its rows fix every one of its directions.
    fn is_determined(&self) -> bool;
}

pub(super) struct Screened<F> {
    /// The fit to the inliers.
    pub fit: F,
    pub inliers: Vec<usize>,
    pub outliers: Vec<usize>,
}

/// Splits `rows` into inliers and, unless all are to be kept, outliers.
pub(super) fn screen<F: Judge>(
    rows: Vec<usize>,
    keep_all: bool,
    fit: impl Fn(&[usize]) -> Result<F>,
) -> Result<Screened<F>> {
    let whole = fit(&rows)?;
    if keep_all {
        return Ok(Screened { fit: whole, inliers: rows, outliers: Vec::new() });
    }
    let (mut inliers, mut outliers) = split(&whole, &rows);
    let (mut core, mut latest) = (without_the_influential(&whole, &inliers), None);
    for _ in 0..ROUNDS {
        if core.len() == rows.len() {
            break;
        }
        let trimmed = fit(&core)?;
        let before = outliers.clone();
        if trimmed.is_determined() {
            (inliers, outliers) = split(&trimmed, &rows);
        }
        let next = without_the_influential(&trimmed, &inliers);
        latest = Some((std::mem::replace(&mut core, next), trimmed));
        if outliers == before {
            break;
        }
    }
    let fit = match latest {
        _ if outliers.is_empty() => whole,
        Some((core, trimmed)) if core == inliers => trimmed,
        _ => fit(&inliers)?,
    };
    Ok(Screened { fit, inliers, outliers })
}

fn split(fit: &impl Judge, rows: &[usize]) -> (Vec<usize>, Vec<usize>) {
    // A fit is less sure of itself far from the bulk of its rows.
    let surprise = |row: &Standing| row.distance / (1.0 + row.leverage).sqrt();
    let limit = GROSS * quantile(rows.iter().map(|&row| surprise(&fit.standing(row))), 0.75);
    rows.iter().partition(|&&row| {
        let row = fit.standing(row);
        surprise(&row) <= limit || row.distance <= row.harmless
    })
}

/// Drops the few rows of most influence, if together they could have drawn a direction to themselves.
fn without_the_influential(fit: &impl Judge, rows: &[usize]) -> Vec<usize> {
    let few = (rows.len() / 200).max(10).min(rows.len() / 5);
    let standings: Vec<Standing> = rows.iter().map(|&row| fit.standing(row)).collect();
    let misfit: f64 = standings.iter().map(|row| row.distance.powi(2)).sum();
    // A row's share of the misfit is the leverage that it would have once others are gone.
    let influence = |i: usize| {
        standings[i].leverage + standings[i].distance.powi(2) / misfit.max(f64::MIN_POSITIVE)
    };
    let mut order = Vec::from_iter(0..rows.len());
    order.select_nth_unstable_by(few, |&a, &b| influence(b).total_cmp(&influence(a)));
    if order[..few].iter().map(|&i| standings[i].leverage).sum::<f64>() < 0.5 {
        return rows.to_vec();
    }
    order[few..].sort_unstable();
    order[few..].iter().map(|&i| rows[i]).collect()
}
