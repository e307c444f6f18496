//! The matrix at even scales, and the factorisations that can be read off it.

use rankwise_core::{Result, Stream};
use rankwise_linalg::{
    Mat, MatRef, Matrix, Svd, nonnegative_least_squares, product, pseudo_inverse, svd,
};

use super::fold::fold;
use super::{ExactFactors, RankWitness};
use crate::successive_projection;

/// The scales need only be of the right order.
const BALANCING_ROUNDS: usize = 10;

/// The rows and columns that are not zero, scaled so that the rows sum to 1 and the columns have about
/// equal sums.
pub(super) struct Balanced {
    pub values: Mat<f64>,
    pub tolerance: f64,
    shape: (usize, usize),
    rows: Vec<Line>,
    columns: Vec<Line>,
    /// The left and right singular vectors, as many as the rank.
    vectors: [Mat<f64>; 2],
}

/// A row or column of the data, and what it was divided by.
struct Line {
    index: usize,
    scale: f64,
}

impl Balanced {
    /// `data` must hold a positive entry.
    pub fn new(data: Matrix<'_>, tolerance: f64) -> Result<Self> {
        let (n, d) = data.shape();
        let (mut row_tops, mut column_tops) = (vec![0.0; n], vec![0.0; d]);
        let mut dense = Mat::zeros(n, d);
        data.entries().for_each(|(i, _, x)| row_tops[i] = x.max(row_tops[i]));
        for (i, j, x) in data.entries().filter(|entry| entry.2 > 0.0) {
            dense[(i, j)] = (x / row_tops[i]).max(f64::MIN_POSITIVE);
            column_tops[j] = dense[(i, j)].max(column_tops[j]);
        }
        let [mut rows, mut columns] = [row_tops, column_tops].map(|tops| {
            let lines = tops.into_iter().enumerate().map(|(index, scale)| Line { index, scale });
            Vec::from_iter(lines.filter(|line| line.scale > 0.0))
        });
        let mut values = Mat::from_fn(rows.len(), columns.len(), |i, j| {
            dense[(rows[i].index, columns[j].index)] / columns[j].scale
        });
        for _ in 0..BALANCING_ROUNDS {
            for (by_rows, lines) in [(false, &mut columns), (true, &mut rows)] {
                let matrix =
                    if by_rows { values.as_mut().transpose_mut() } else { values.as_mut() };
                for (mut entries, line) in matrix.col_iter_mut().zip(lines) {
                    let sum = entries.as_ref().sum();
                    entries /= sum;
                    line.scale *= sum;
                }
            }
        }
        let Svd { mut u, s, mut v } = svd(values.as_ref())?;
        let allowed = (0.1 * tolerance * values.norm_l2()).powi(2);
        let tails = s.iter().rev().scan(0.0, |tail, value| {
            *tail += value * value;
            Some(*tail)
        });
        let rank = tails.filter(|&tail| tail > allowed).count();
        u.truncate(rows.len(), rank);
        v.truncate(columns.len(), rank);
        Ok(Self { values, tolerance, shape: (n, d), rows, columns, vectors: [u, v] })
    }

    pub fn rank(&self) -> usize {
        self.vectors[0].ncols()
    }

    pub fn submatrix(&self) -> Result<RankWitness> {
        let independent = |vectors: &Mat<f64>, lines: &[Line]| -> Result<Vec<usize>> {
            let mut chosen = successive_projection(vectors.as_ref(), self.rank(), &[])?;
            chosen.sort_unstable();
            Ok(chosen.into_iter().map(|line| lines[line].index).collect())
        };
        Ok(RankWitness::Submatrix {
            rows: independent(&self.vectors[0], &self.rows)?,
            columns: independent(&self.vectors[1], &self.columns)?,
        })
    }

    /// The matrix times an identity.
    pub fn trivial(&self) -> ExactFactors {
        let (values, (n, d)) = (self.values.as_ref(), self.values.shape());
        let identity = Mat::identity(n.min(d), n.min(d));
        let (w, h) = if n < d { (identity.as_ref(), values) } else { (values, identity.as_ref()) };
        self.restore(w, h, 0.0)
    }

    /// Factors as small as the rank, if that many rows, or columns, generate the rest.
    pub fn separable(&self) -> Result<Option<ExactFactors>> {
        let values = self.values.as_ref();
        let h = corners(values, self.vectors[0].as_ref())?;
        let w = corners(values.transpose(), self.vectors[1].as_ref())?;
        // With independent corners the weights are unique, so least squares finds them.
        let weights = |rows, corners: &Mat<f64>| -> Result<Mat<f64>> {
            let weights = product(rows, pseudo_inverse(corners.as_ref())?.as_ref());
            Ok(Mat::from_fn(weights.nrows(), weights.ncols(), |i, j| weights[(i, j)].max(0.0)))
        };
        match self.verified(weights(values, &h)?.as_ref(), h.as_ref()) {
            None => Ok(self.verified(w.transpose(), weights(values.transpose(), &w)?.transpose())),
            found => Ok(found),
        }
    }

    /// The factors that folding gives, of the rows and of the columns, each at its scale in the data.
    pub fn folded(&self, random: &mut Stream) -> [Option<ExactFactors>; 2] {
        let scales = |lines: &[Line]| {
            let largest = lines.iter().map(|line| line.scale).fold(0.0, f64::max);
            Vec::from_iter(lines.iter().map(|line| line.scale / largest))
        };
        let [w, h] = fold(self.values.as_ref(), &scales(&self.rows), random);
        let by_rows = self.verified(w.as_ref(), h.as_ref());
        let [h, w] = fold(self.values.transpose(), &scales(&self.columns), random);
        [by_rows, self.verified(w.transpose(), h.transpose())]
    }

    /// Factors with this `h`, if its rows lie in the row space and generate those of the matrix.
    pub fn generated_by(&self, h: MatRef<'_, f64>) -> Result<Option<ExactFactors>> {
        let [corners, points] =
            [h, self.values.as_ref()].map(|rows| product(rows, self.vectors[1].as_ref()));
        let weights = nonnegative_least_squares(corners.transpose(), points.transpose())?;
        Ok(self.verified(weights.transpose(), h))
    }

    pub fn error(&self, w: MatRef<'_, f64>, h: MatRef<'_, f64>) -> f64 {
        (product(w, h) - &self.values).norm_l2() / self.values.norm_l2()
    }

    /// Nonnegative factors of this matrix as factors of the data, if they meet the tolerance.
    pub fn verified(&self, w: MatRef<'_, f64>, h: MatRef<'_, f64>) -> Option<ExactFactors> {
        let error = self.error(w, h);
        (error <= self.tolerance).then(|| self.restore(w, h, error))
    }

    fn restore(&self, w: MatRef<'_, f64>, h: MatRef<'_, f64>, error: f64) -> ExactFactors {
        let spread = |factor: MatRef<'_, f64>, lines: &[Line], length: usize| {
            let mut whole = Mat::zeros(length, factor.ncols());
            for (entries, line) in factor.row_iter().zip(lines) {
                whole.row_mut(line.index).copy_from(entries * line.scale);
            }
            whole
        };
        let h = spread(h.transpose(), &self.columns, self.shape.1).transpose().to_owned();
        ExactFactors { w: spread(w, &self.rows, self.shape.0), h, error }
    }
}

/// The rows that successive projection picks, given their coordinates in the row space.
fn corners(rows: MatRef<'_, f64>, coordinates: MatRef<'_, f64>) -> Result<Mat<f64>> {
    let sums = Vec::from_iter(rows.row_iter().map(|row| row.sum()));
    let (n, rank) = coordinates.shape();
    let points = Mat::from_fn(n, rank, |i, j| coordinates[(i, j)] / sums[i]);
    let anchors = successive_projection(points.as_ref(), rank, &[])?;
    Ok(Mat::from_fn(anchors.len(), rows.ncols(), |i, j| rows[(anchors[i], j)]))
}
