//! A matrix split by robust PCA: its parts, new rows and storage.

use rankwise_core::{Error, Part, Parts, Persist, Result, check_memory};
use rankwise_linalg::{Accum, Mat, MatMut, MatRef, Matrix, Svd, multiply, product, svd};
use rayon::prelude::*;

use super::balance::Balance;
use super::projection::{Projector, apply};
use super::table::{read_row, weighted};
use crate::Unlisted;
use crate::input::Accepts;
use crate::stored::{
    insert_unlisted, matrix_part, read_count, read_matrix, read_unlisted, read_vector, vector_part,
};

pub(super) const ACCEPTS: Accepts = Accepts { method: "robust PCA", missing: true, negative: true };

/// An n × d matrix as a low-rank part, a sparse part of gross errors, and perhaps noise.
#[derive(Clone, Debug, PartialEq)]
pub struct RobustPcaModel {
    pub(super) left: Mat<f64>,
    pub(super) singular_values: Vec<f64>,
    pub(super) right: Mat<f64>,
    /// Row after row.
    pub(super) sparse: Vec<f64>,
    pub(super) noise: f64,
    pub(super) weight: f64,
    pub(super) observed: usize,
    pub(super) unlisted: Unlisted,
    /// The units of a fit that was not made in the data's own.
    pub(super) balance: Option<Balance>,
    /// The directions on which rows are projected, in the fit's units.
    pub(super) basis: Mat<f64>,
}

impl RobustPcaModel {
    /// The kind of its [`Parts`].
    pub const KIND: &'static str = "robust-pca";

    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.left.nrows(), self.right.nrows())
    }

    /// The rank of the low-rank part. It may be 0.
    pub fn rank(&self) -> usize {
        self.singular_values.len()
    }

    /// The singular values of the low-rank part, largest first.
    pub fn singular_values(&self) -> &[f64] {
        &self.singular_values
    }

    /// Its left singular vectors, n × rank.
    pub fn u(&self) -> MatRef<'_, f64> {
        self.left.as_ref()
    }

    /// Its right singular vectors, d × rank: the principal directions, with no mean removed.
    pub fn v(&self) -> MatRef<'_, f64> {
        self.right.as_ref()
    }

    /// The low-rank part, which also fills in the missing entries.
    pub fn low_rank(&self) -> Mat<f64> {
        product(weighted(self.u(), &self.singular_values).as_ref(), self.right.transpose())
    }

    /// Writes the low-rank part, row after row.
    pub(super) fn write(&self, out: &mut [f64]) {
        let out = MatMut::from_row_major_slice_mut(out, self.shape().0, self.shape().1);
        let scores = weighted(self.u(), &self.singular_values);
        multiply(out, Accum::Replace, scores.as_ref(), self.right.transpose(), 1.0);
    }

    /// Writes one row of the low-rank part.
    ///
    /// # Panics
    /// If there is no such row, or `out` is not as long as a row.
    pub fn fill_row(&self, row: usize, out: &mut [f64]) {
        assert_eq!(out.len(), self.shape().1, "a row has one entry for each column");
        let scores = self.left.row(row).iter().zip(&self.singular_values).map(|(u, s)| u * s);
        apply(self.v(), &Vec::from_iter(scores), out);
    }

    /// The gross errors: the data less the low-rank part where an entry is corrupted, and exactly 0
    /// elsewhere.
    pub fn sparse(&self) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(&self.sparse, self.shape().0, self.shape().1)
    }

    /// The number of entries that were observed.
    pub fn observed(&self) -> usize {
        self.observed
    }

    /// The number of entries in the sparse part.
    pub fn corrupted(&self) -> usize {
        self.sparse.iter().filter(|&&error| error != 0.0).count()
    }

    /// The share of the observed entries that are in the sparse part.
    pub fn corrupted_share(&self) -> f64 {
        self.corrupted() as f64 / self.observed as f64
    }

    /// The standard deviation of the noise in the other entries; 0 if the split is exact. If the
    /// table was balanced, it is that of a row and column of middling size.
    pub fn noise(&self) -> f64 {
        self.noise
    }

    /// If the table was balanced for the fit, each column's scale relative to the median one. The
    /// scales are all 1 if only the columns' offsets or the rows' sizes were changed.
    pub fn column_scales(&self) -> Option<&[f64]> {
        self.balance.as_ref().map(|balance| &balance.scales[..])
    }

    /// What the entries that a sparse matrix does not store stand for.
    pub fn unlisted(&self) -> Unlisted {
        self.unlisted
    }

    /// The weight λ that the pursuit gave the sparse part.
    pub fn weight(&self) -> f64 {
        self.weight
    }

    /// The low-rank part of new `rows`: for each, the point of the learned row space that agrees with
    /// most of its entries. Missing entries are read as in the fit.
    ///
    /// A fit with noise ends with this solve, so its own rows get their [low-rank part](Self::low_rank).
    /// In an exact split they do if few enough of a row's entries are corrupted.
    pub fn transform<'d>(&self, rows: impl Into<Matrix<'d>>) -> Result<Mat<f64>> {
        self.transform_matrix(rows.into())
    }

    fn transform_matrix(&self, rows: Matrix<'_>) -> Result<Mat<f64>> {
        let (count, columns) = rows.shape();
        ACCEPTS.survey_new(rows, self.shape().1)?;
        check_memory("the low-rank part", count.saturating_mul(2), columns)?;
        let mut values = vec![0.0; count * columns];
        self.project_rows(rows, &mut values)?;
        Ok(MatRef::from_row_major_slice(&values, count, columns).to_owned())
    }

    /// Makes the low-rank part what `transform` gives for `data`, whose size is near 1 / `unit`.
    pub(super) fn settle(&mut self, data: Matrix<'_>, unit: f64, work: &mut [f64]) -> Result<()> {
        self.project_rows(data, work)?;
        let rows = MatRef::from_row_major_slice(work, self.shape().0, self.shape().1);
        let Svd { u, s, v } = svd((product(rows, self.v()) * unit).as_ref())?;
        (self.left, self.right) = (u, product(self.v(), v.as_ref()));
        self.singular_values = s.iter().map(|value| value / unit).collect();
        Ok(())
    }

    fn project_rows(&self, rows: Matrix<'_>, values: &mut [f64]) -> Result<()> {
        let columns = self.shape().1;
        let projector = Projector::new(self.basis.as_ref(), self.noise);
        let lines = values.par_chunks_mut(columns).with_min_len(1024_usize.div_ceil(columns));
        lines.enumerate().for_each(|(i, row)| {
            read_row(rows, i, self.unlisted, row);
            match &self.balance {
                None => projector.project(row),
                Some(balance) => {
                    let size = balance.apply(row);
                    projector.project(row);
                    balance.undo(size, row);
                }
            }
        });
        values.iter().position(|value| !value.is_finite()).map_or(Ok(()), |at| {
            let fault = "has a low-rank value too large to represent".into();
            Err(Error::Entry { row: at / columns, column: at % columns, fault })
        })
    }
}

/// A matrix of vectors no longer than 1.
fn read_directions(parts: &Parts, name: &str, shape: [Option<usize>; 2]) -> Result<Mat<f64>> {
    match read_matrix(parts, name, shape)? {
        vectors if vectors.norm_max() < 1.0 + 1e-6 => Ok(vectors),
        _ => Err(Error::Model(format!("`{name}` holds a value too large for a unit vector"))),
    }
}

impl Balance {
    fn read(parts: &Parts, columns: usize) -> Result<Self> {
        let positive = |name: &str| match read_vector(parts, name, Some(columns))? {
            values if values.iter().all(|&value| value > 0.0) => Ok(values),
            _ => Err(Error::Model(format!("`{name}` holds a value that is not positive"))),
        };
        let magnitudes = parts.contains("column_magnitudes").then(|| positive("column_magnitudes"));
        Ok(Self {
            centres: read_vector(parts, "column_centres", Some(columns))?,
            scales: positive("column_scales")?,
            row_scales: Vec::new(),
            magnitudes: magnitudes.transpose()?,
        })
    }
}

impl Persist for RobustPcaModel {
    fn to_parts(&self) -> Parts {
        let mut parts = Parts::new(Self::KIND);
        parts.insert("low_rank", matrix_part(self.low_rank().as_ref()));
        parts.insert("sparse", matrix_part(self.sparse()));
        if self.rank() > 0 {
            parts.insert("u", matrix_part(self.u()));
            parts.insert("s", vector_part(&self.singular_values));
            parts.insert("vt", matrix_part(self.right.transpose()));
        }
        if let Some(balance) = &self.balance {
            parts.insert("column_centres", vector_part(&balance.centres));
            parts.insert("column_scales", vector_part(&balance.scales));
            if let Some(magnitudes) = &balance.magnitudes {
                parts.insert("column_magnitudes", vector_part(magnitudes));
            }
        }
        if self.basis.ncols() > 0 {
            parts.insert("basis", matrix_part(self.basis.as_ref()));
        }
        parts.insert("rank", Part::Number(self.rank() as f64));
        parts.insert("noise", Part::Number(self.noise));
        parts.insert("weight", Part::Number(self.weight));
        parts.insert("observed", Part::Number(self.observed as f64));
        insert_unlisted(&mut parts, self.unlisted);
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let (rows, columns) = read_matrix(parts, "low_rank", [None, None])?.shape();
        read_matrix(parts, "sparse", [Some(rows), Some(columns)])?;
        let (left, singular_values, right) = match read_count(parts, "rank")? {
            0 => (Mat::zeros(rows, 0), Vec::new(), Mat::zeros(columns, 0)),
            rank => (
                read_directions(parts, "u", [Some(rows), Some(rank)])?,
                read_vector(parts, "s", Some(rank))?,
                read_directions(parts, "vt", [Some(rank), Some(columns)])?.transpose().to_owned(),
            ),
        };
        let within = |name: &str, least: f64| match parts.number(name)? {
            number if (least..f64::INFINITY).contains(&number) => Ok(number),
            _ => Err(Error::Model(format!("`{name}` is not a finite number from {least} up"))),
        };
        Ok(Self {
            balance: parts
                .contains("column_scales")
                .then(|| Balance::read(parts, columns))
                .transpose()?,
            basis: match parts.contains("basis")
                || !singular_values.is_empty() && !parts.contains("column_scales")
            {
                true => read_directions(parts, "basis", [Some(columns), None])?,
                false => Mat::zeros(columns, 0),
            },
            left,
            singular_values,
            right,
            sparse: parts.array::<2>("sparse")?.1.to_vec(),
            noise: within("noise", 0.0)?,
            weight: within("weight", 0.0)?,
            observed: within("observed", 1.0).and_then(|_| read_count(parts, "observed"))?,
            unlisted: read_unlisted(parts)?,
        })
    }
}
