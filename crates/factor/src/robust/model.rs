//! A matrix split by robust PCA: its parts, new rows and storage.

use rankwise_core::{Error, Part, Parts, Persist, Result, check_memory};
use rankwise_linalg::{Accum, Mat, MatMut, MatRef, Matrix, multiply, product};
use rayon::prelude::*;

use super::balance::Balance;
use super::projection::{apply, project};
use super::table::{read_row, weighted};
use crate::Unlisted;
use crate::input::Accepts;
use crate::stored::{matrix_part, read_count, read_matrix, read_vector, vector_part};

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
    pub(super) balanced: Option<Balanced>,
}

/// The units of a fit that was not made in the data's own.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Balanced {
    pub balance: Balance,
    /// The row space in those units.
    pub basis: Mat<f64>,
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
        self.balanced.as_ref().map(|balanced| &balanced.balance.scales[..])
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
    pub fn transform<'d>(&self, rows: impl Into<Matrix<'d>>) -> Result<Mat<f64>> {
        self.transform_matrix(rows.into())
    }

    fn transform_matrix(&self, rows: Matrix<'_>) -> Result<Mat<f64>> {
        let (count, columns) = rows.shape();
        ACCEPTS.survey_new(rows, self.shape().1)?;
        check_memory("the low-rank part", count.saturating_mul(2), columns)?;
        let mut values = vec![0.0; count * columns];
        let lines = values.par_chunks_mut(columns).with_min_len(1024_usize.div_ceil(columns));
        lines.enumerate().for_each(|(i, row)| {
            read_row(rows, i, self.unlisted, row);
            match &self.balanced {
                None => project(self.v(), self.noise, row),
                Some(Balanced { balance, basis }) => {
                    let size = balance.apply(row);
                    project(basis.as_ref(), self.noise, row);
                    balance.undo(size, row);
                }
            }
        });
        Ok(MatRef::from_row_major_slice(&values, count, columns).to_owned())
    }
}

impl Balanced {
    fn read(parts: &Parts, columns: usize) -> Result<Self> {
        let positive = |name: &str| match read_vector(parts, name, Some(columns))? {
            values if values.iter().all(|&value| value > 0.0) => Ok(values),
            _ => Err(Error::Model(format!("`{name}` holds a value that is not positive"))),
        };
        let magnitudes = parts.contains("column_magnitudes").then(|| positive("column_magnitudes"));
        let balance = Balance {
            centres: read_vector(parts, "column_centres", Some(columns))?,
            scales: positive("column_scales")?,
            row_scales: Vec::new(),
            magnitudes: magnitudes.transpose()?,
        };
        let basis = match parts.contains("balanced_basis") {
            true => read_matrix(parts, "balanced_basis", [Some(columns), None])?,
            false => Mat::zeros(columns, 0),
        };
        Ok(Self { balance, basis })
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
        if let Some(Balanced { balance, basis }) = &self.balanced {
            parts.insert("column_centres", vector_part(&balance.centres));
            parts.insert("column_scales", vector_part(&balance.scales));
            if let Some(magnitudes) = &balance.magnitudes {
                parts.insert("column_magnitudes", vector_part(magnitudes));
            }
            if basis.ncols() > 0 {
                parts.insert("balanced_basis", matrix_part(basis.as_ref()));
            }
        }
        parts.insert("rank", Part::Number(self.rank() as f64));
        parts.insert("noise", Part::Number(self.noise));
        parts.insert("weight", Part::Number(self.weight));
        parts.insert("observed", Part::Number(self.observed as f64));
        let unlisted = if self.unlisted == Unlisted::Missing { "missing" } else { "zero" };
        parts.insert("unlisted", Part::Text(unlisted.into()));
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let (rows, columns) = read_matrix(parts, "low_rank", [None, None])?.shape();
        read_matrix(parts, "sparse", [Some(rows), Some(columns)])?;
        let (left, singular_values, right) = match read_count(parts, "rank")? {
            0 => (Mat::zeros(rows, 0), Vec::new(), Mat::zeros(columns, 0)),
            rank => (
                read_matrix(parts, "u", [Some(rows), Some(rank)])?,
                read_vector(parts, "s", Some(rank))?,
                read_matrix(parts, "vt", [Some(rank), Some(columns)])?.transpose().to_owned(),
            ),
        };
        let within = |name: &str, least: f64| match parts.number(name)? {
            number if (least..f64::INFINITY).contains(&number) => Ok(number),
            _ => Err(Error::Model(format!("`{name}` is not a finite number from {least} up"))),
        };
        Ok(Self {
            balanced: parts
                .contains("column_scales")
                .then(|| Balanced::read(parts, columns))
                .transpose()?,
            left,
            singular_values,
            right,
            sparse: parts.array::<2>("sparse")?.1.to_vec(),
            noise: within("noise", 0.0)?,
            weight: within("weight", 0.0)?,
            observed: within("observed", 1.0).and_then(|_| read_count(parts, "observed"))?,
            unlisted: match parts.text("unlisted")? {
                "zero" => Unlisted::Zero,
                "missing" => Unlisted::Missing,
                other => return Err(Error::Model(format!("`unlisted` cannot be {other:?}"))),
            },
        })
    }
}
