use std::ops::RangeInclusive;

use rankwise_core::Result;
use rankwise_linalg::{Mat, MatRef, gram, scale_columns, svd};

use super::used;
use crate::CpModel;

/// A unit column nearer than this to the span of others depends on them.
const DEPENDENT: f64 = 1e-7;

/// The most numbers to update in the search through sets of columns.
const EFFORT: f64 = 5e7;

/// Bounds on the Kruskal rank: the largest r for which every r columns are independent, at a tolerance of 1e-7.
///
/// The bounds meet if all columns are independent, or if there are few enough sets to try. Otherwise the lower comes
/// from the sets that could be tried and from the largest cosine between columns, and the upper is the rank.
pub fn kruskal_rank(matrix: MatRef<'_, f64>) -> Result<RangeInclusive<usize>> {
    let (k, height) = (matrix.ncols(), matrix.nrows());
    let rows =
        Vec::from_iter((0..height).filter(|&i| i == 0 || matrix.row(i).iter().any(|&x| x != 0.0)));
    let mut unit = Mat::from_fn(rows.len(), k, |i, r| matrix[(rows[i], r)]);
    scale_columns(
        &mut unit,
        matrix.col_iter().map(|column| column.norm_l2().max(f64::MIN_POSITIVE).recip()),
    );
    let mut triplets = svd(unit.as_ref())?;
    let rank = triplets.s.partition_point(|&value| value > DEPENDENT);
    if rank == k {
        return Ok(k..=k);
    }
    scale_columns(&mut triplets.v, triplets.s.iter().copied());
    let columns = triplets.v.transpose().to_owned();
    let (mut sets, mut tried) = (1.0, 0);
    while tried < rank && (tried < 2 || sets * (k * columns.nrows()) as f64 <= EFFORT) {
        if has_dependent_set(columns.as_ref(), tried + 1) {
            return Ok(tried..=tried);
        }
        sets *= (k - tried) as f64 / (tried + 1) as f64;
        tried += 1;
    }
    // By Gershgorin, r columns are independent if (r − 1) times the largest cosine is below 1.
    let cosine = (gram(columns.as_ref()) - Mat::<f64>::identity(k, k)).norm_max();
    let incoherent = ((1.0 - DEPENDENT) / cosine).ceil() as usize;
    Ok(tried.max(incoherent).min(rank)..=rank)
}

/// Whether some `size` columns depend on one another, given that no fewer do.
fn has_dependent_set(columns: MatRef<'_, f64>, size: usize) -> bool {
    (0..(columns.ncols() + 1).saturating_sub(size)).any(|first| {
        let length = columns.col(first).norm_l2();
        if size == 1 || length <= DEPENDENT {
            return length <= DEPENDENT;
        }
        let (direction, mut rest) =
            (columns.col(first) / length, columns.get(.., first + 1..).to_owned());
        for mut column in rest.col_iter_mut() {
            let along: f64 = direction.transpose() * column.as_ref();
            column.as_mut().iter_mut().zip(direction.iter()).for_each(|(x, d)| *x -= along * d);
        }
        has_dependent_set(rest.as_ref(), size - 1)
    })
}

/// Kruskal's condition for a model to be the only one of its rank, up to order and scale.
#[derive(Clone, Debug, PartialEq)]
pub struct Uniqueness {
    /// Bounds on the [`kruskal_rank`] of each factor.
    pub kruskal_ranks: Vec<RangeInclusive<usize>>,
    /// What they must add up to: 2k + order − 1 (Sidiropoulos and Bro, 2000).
    pub needed: usize,
    /// Whether they do, or there is only one component. The condition suffices but is not necessary.
    /// A degenerate model is never proven, since its components do not settle.
    pub proven: bool,
}

impl Uniqueness {
    /// The condition for a model's components that have weight.
    pub fn of(model: &CpModel) -> Result<Self> {
        let (factors, weights) = used(model);
        let kruskal_ranks = factors
            .iter()
            .map(|factor| kruskal_rank(factor.as_ref()))
            .collect::<Result<Vec<_>>>()?;
        let needed = 2 * weights.len() + factors.len() - 1;
        let proven = !model.is_degenerate()
            && (weights.len() == 1
                || kruskal_ranks.iter().map(|rank| rank.start()).sum::<usize>() >= needed);
        Ok(Self { kruskal_ranks, needed, proven })
    }
}
