//! A fitted completion: predictions, new rows and storage.

use rankwise_core::{Error, Part, Parts, Persist, Result, check_memory};
use rankwise_linalg::{
    Accum, Mat, MatMut, MatRef, Matrix, multiply_serial, orthonormal_basis, unit_scale,
};

use super::factors::{BIASES, slots, slots_mut, table, unordered_dot};
use super::observed::{observed, standard};
use super::ridge::{Ridge, mean_squares};
use super::search::CompletionTrial;
use crate::input::Accepts;
use crate::stored::{matrix_part, read_count, read_matrix, read_vector, vector_part};

pub(super) const ACCEPTS: Accepts = Accepts { method: "completion", missing: true, negative: true };

const BOUNDS: [&str; 2] = ["lower_bound", "upper_bound"];

/// A model of every entry of an n × d matrix. Entry (i, j) is
///
/// `mean + column_biases[j] + column_scales[j] × (row_biases[i] + row_factors[i] · column_factors[j])`,
///
/// kept within the [`bounds`](Self::bounds). The scales are 1 unless the columns were standardised.
#[derive(Clone, Debug, PartialEq)]
pub struct CompletionModel {
    pub(super) mean: f64,
    pub(super) row_biases: Vec<f64>,
    pub(super) column_biases: Vec<f64>,
    pub(super) column_scales: Option<Vec<f64>>,
    /// k × n, and k × d, so that each row's and column's factors are contiguous.
    pub(super) row_factors: Mat<f64>,
    pub(super) column_factors: Mat<f64>,
    pub(super) singular_values: Vec<f64>,
    pub(super) penalty: f64,
    /// `None` in a model without row biases.
    pub(super) row_bias_penalty: Option<f64>,
    pub(super) gaussian: bool,
    pub(super) bounds: [Option<f64>; 2],
    pub(super) observed: usize,
    pub(super) training_rmse: f64,
    pub(super) held_out_rmse: Option<f64>,
    pub(super) trials: Vec<CompletionTrial>,
}

impl CompletionModel {
    /// The kind of its [`Parts`].
    pub const KIND: &'static str = "completion";

    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        (self.row_biases.len(), self.column_biases.len())
    }

    /// The number of components, besides the biases. It may be 0.
    pub fn rank(&self) -> usize {
        self.singular_values.len()
    }

    /// Whether probabilistic PCA made the model, having done better than least squares on held-out
    /// entries. The column factors are then the principal axes of a normal distribution of rows, each
    /// gap gets its conditional mean, and the row biases are 0.
    pub fn is_gaussian(&self) -> bool {
        self.gaussian
    }

    /// The ridge penalty on the factors, in standard deviations if the columns were standardised.
    pub fn penalty(&self) -> f64 {
        self.penalty
    }

    /// The level common to all entries.
    pub fn mean(&self) -> f64 {
        self.mean
    }

    /// Each row's bias.
    pub fn row_biases(&self) -> &[f64] {
        &self.row_biases
    }

    /// Each column's bias.
    pub fn column_biases(&self) -> &[f64] {
        &self.column_biases
    }

    /// Each column's standard deviation, if the columns were standardised.
    pub fn column_scales(&self) -> Option<&[f64]> {
        self.column_scales.as_deref()
    }

    /// The n × k row factors. Unless the model [is Gaussian](Self::is_gaussian), they are the left
    /// singular vectors, each times the root of its singular value.
    pub fn row_factors(&self) -> MatRef<'_, f64> {
        self.row_factors.transpose()
    }

    /// The d × k column factors, which are likewise the right singular vectors.
    pub fn column_factors(&self) -> MatRef<'_, f64> {
        self.column_factors.transpose()
    }

    /// The singular values of the factors' product, largest first.
    pub fn singular_values(&self) -> &[f64] {
        &self.singular_values
    }

    /// The values below and above which nothing is predicted, where there are such.
    pub fn bounds(&self) -> [Option<f64>; 2] {
        self.bounds
    }

    /// The number of entries that were fitted.
    pub fn observed(&self) -> usize {
        self.observed
    }

    /// The root mean square error on the entries that were fitted.
    pub fn training_rmse(&self) -> f64 {
        self.training_rmse
    }

    /// The root mean square error on held-out entries, before the refit to all; `None` if nothing was
    /// chosen. Having guided the choice, it is slightly hopeful.
    pub fn held_out_rmse(&self) -> Option<f64> {
        self.held_out_rmse
    }

    /// The fits by which the rank and penalty were chosen, in the order made.
    pub fn trials(&self) -> &[CompletionTrial] {
        &self.trials
    }

    /// The coherence μ of Candès and Recht: the largest leverage of a row or column, over the mean.
    /// It is 1 when the components are spread evenly, and the number of entries that recovery needs
    /// grows in proportion to it. `None` at rank 0.
    pub fn incoherence(&self) -> Option<f64> {
        let coherence = |factors: &Mat<f64>| {
            let basis = orthonormal_basis(factors.transpose());
            let largest = basis.row_iter().map(|line| line.squared_norm_l2()).fold(0.0, f64::max);
            largest * factors.ncols() as f64 / self.rank() as f64
        };
        (self.rank() > 0).then(|| coherence(&self.row_factors).max(coherence(&self.column_factors)))
    }

    /// One entry. `None` stands for a row or column that the model has not seen, and gets the biases.
    ///
    /// # Panics
    /// If a number is outside the matrix.
    pub fn predict(&self, row: Option<usize>, column: Option<usize>) -> f64 {
        let row_bias = row.map_or(0.0, |i| self.row_biases[i]);
        let Some(j) = column else {
            return self.clipped(match self.column_scales {
                // An unseen column has no scale by which to read the row's bias.
                Some(_) => self.column_biases.iter().sum::<f64>() / self.shape().1 as f64,
                None => self.mean + row_bias,
            });
        };
        let interaction = row.map_or(0.0, |i| {
            unordered_dot(self.row_factors.col_as_slice(i), self.column_factors.col_as_slice(j))
        });
        self.entry(j, row_bias + interaction)
    }

    /// Writes the prediction of every entry of one row, observed or not.
    ///
    /// # Panics
    /// If there is no such row, or `out` is not as long as a row.
    pub fn fill_row(&self, row: usize, out: &mut [f64]) {
        assert_eq!(out.len(), self.shape().1, "a row has one entry for each column");
        out.fill(self.row_biases[row]);
        let sums = MatMut::from_column_major_slice_mut(out, self.shape().1, 1);
        multiply_serial(
            sums,
            Accum::Add,
            self.column_factors(),
            self.row_factors.subcols(row, 1),
            1.0,
        );
        out.iter_mut().enumerate().for_each(|(j, value)| *value = self.entry(j, *value));
    }

    fn scale(&self, column: usize) -> f64 {
        self.column_scales.as_ref().map_or(1.0, |scales| scales[column])
    }

    fn entry(&self, column: usize, row_part: f64) -> f64 {
        self.clipped(self.mean + self.column_biases[column] + self.scale(column) * row_part)
    }

    pub(super) fn clipped(&self, value: f64) -> f64 {
        let [lower, upper] = self.bounds;
        value.max(lower.unwrap_or(f64::NEG_INFINITY)).min(upper.unwrap_or(f64::INFINITY))
    }

    /// Writes one row of `data`, the matrix that the model stands for, with its gaps filled in.
    ///
    /// # Panics
    /// As [`fill_row`](Self::fill_row), or if `data` has another shape.
    pub fn complete_row(&self, data: Matrix<'_>, row: usize, out: &mut [f64]) {
        self.fill_row(row, out);
        data.row(row).filter(|(_, value)| !value.is_nan()).for_each(|(j, value)| out[j] = value);
    }

    /// The model with other rows in place of its own: the biases and factors that best fit the
    /// observed entries of `rows`. What it says of the columns and of the fit is unchanged.
    pub fn fold_in<'d>(&self, rows: impl Into<Matrix<'d>>) -> Result<Self> {
        self.fold_in_matrix(rows.into())
    }

    fn fold_in_matrix(&self, rows: Matrix<'_>) -> Result<Self> {
        let (columns, rank) = (self.shape().1, self.rank());
        ACCEPTS.survey_new(rows, columns)?;
        let deviation =
            |j: usize, x| standard(x - self.mean - self.column_biases[j], self.scale(j));
        let mut entries = observed(rows, deviation)?;
        let sizes = entries.view().values().iter().chain(self.singular_values.first());
        let unit = unit_scale(sizes.fold(0.0, |most, x| x.abs().max(most)));
        entries.values_mut().iter_mut().for_each(|value| *value *= unit);

        let (mut design, mut unknowns) = (table(columns, rank)?, table(rows.shape().0, rank)?);
        slots_mut(&mut design).col_mut(0).fill(1.0);
        slots_mut(&mut design)
            .subcols_mut(BIASES, rank)
            .copy_from(self.column_factors() * unit.sqrt());
        let mut penalties = vec![self.row_bias_penalty, None];
        penalties.resize(BIASES + rank, Some(self.penalty * unit));
        let ridge = Ridge {
            entries: entries.view().into(),
            mean: 0.0,
            design: &design,
            penalties: &penalties,
            squares: &mean_squares(&design, std::iter::repeat(1)),
            reduction: 1e-24,
            relaxation: 1.0,
        };
        ridge.solve(&mut unknowns);
        let solved = slots(&unknowns);
        Ok(Self {
            row_biases: solved.col(0).iter().map(|bias| bias / unit).collect(),
            row_factors: solved.subcols(BIASES, rank).transpose() * unit.sqrt().recip(),
            ..self.clone()
        })
    }

    /// New `rows` with their missing entries filled in, and their observed entries as given.
    pub fn transform<'d>(&self, rows: impl Into<Matrix<'d>>) -> Result<Mat<f64>> {
        self.transform_matrix(rows.into())
    }

    fn transform_matrix(&self, rows: Matrix<'_>) -> Result<Mat<f64>> {
        let folded = self.fold_in_matrix(rows)?;
        let (count, columns) = rows.shape();
        check_memory("the filled rows", count, columns)?;
        let (mut filled, mut row) = (Mat::zeros(count, columns), vec![0.0; columns]);
        for i in 0..count {
            folded.complete_row(rows, i, &mut row);
            row.iter().enumerate().for_each(|(j, &value)| filled[(i, j)] = value);
        }
        Ok(filled)
    }
}

impl Persist for CompletionModel {
    fn to_parts(&self) -> Parts {
        let mut parts = Parts::new(Self::KIND);
        let numbers = [
            ("mean", Some(self.mean)),
            ("rank", Some(self.rank() as f64)),
            ("penalty", Some(self.penalty)),
            ("row_bias_penalty", self.row_bias_penalty),
            ("gaussian", self.gaussian.then_some(1.0)),
            (BOUNDS[0], self.bounds[0]),
            (BOUNDS[1], self.bounds[1]),
            ("observed", Some(self.observed as f64)),
            ("training_rmse", Some(self.training_rmse)),
            ("held_out_rmse", self.held_out_rmse),
        ];
        for (name, number) in numbers.into_iter().filter_map(|(name, x)| Some((name, x?))) {
            parts.insert(name, Part::Number(number));
        }
        parts.insert("row_biases", vector_part(&self.row_biases));
        parts.insert("column_biases", vector_part(&self.column_biases));
        if let Some(scales) = &self.column_scales {
            parts.insert("column_scales", vector_part(scales));
        }
        if self.rank() > 0 {
            parts.insert("row_factors", matrix_part(self.row_factors()));
            parts.insert("column_factors", matrix_part(self.column_factors()));
            parts.insert("singular_values", vector_part(&self.singular_values));
        }
        if !self.trials.is_empty() {
            let values = self.trials.iter().flat_map(|t| [t.penalty, t.rank as f64, t.error]);
            let shape = vec![self.trials.len(), 3];
            parts.insert("trials", Part::Array { shape, values: values.collect() });
        }
        parts
    }

    fn from_parts(parts: &Parts) -> Result<Self> {
        parts.expect_kind(Self::KIND)?;
        let number = |name: &str, least: f64| match parts.number(name)? {
            number if number >= least && number.is_finite() => Ok(number),
            number => Err(Error::Model(format!("`{name}` cannot be {number}"))),
        };
        let optional = |name, least| parts.contains(name).then(|| number(name, least)).transpose();
        let row_biases = read_vector(parts, "row_biases", None)?;
        let column_biases = read_vector(parts, "column_biases", None)?;
        let (rows, columns, rank) =
            (row_biases.len(), column_biases.len(), read_count(parts, "rank")?);
        let factors = |name, lines| match rank {
            0 => Ok(Mat::zeros(0, lines)),
            _ => read_matrix(parts, name, [Some(lines), Some(rank)])
                .map(|m| m.transpose().to_owned()),
        };
        let vector = |name, length, there: bool| {
            there.then(|| read_vector(parts, name, Some(length))).transpose()
        };
        let singular_values = vector("singular_values", rank, rank > 0)?.unwrap_or_default();
        if singular_values.iter().any(|&value| value <= 0.0) {
            return Err(Error::Model(
                "`singular_values` holds a value that is not positive".into(),
            ));
        }
        let trials =
            parts.contains("trials").then(|| read_matrix(parts, "trials", [None, Some(3)]));
        let trials = trials.transpose()?.unwrap_or_else(Mat::new);
        let trials = trials.row_iter().map(|trial| CompletionTrial {
            penalty: trial[0],
            rank: trial[1] as usize,
            error: trial[2],
        });
        Ok(Self {
            mean: number("mean", f64::MIN)?,
            row_biases,
            column_biases,
            column_scales: vector("column_scales", columns, parts.contains("column_scales"))?,
            row_factors: factors("row_factors", rows)?,
            column_factors: factors("column_factors", columns)?,
            singular_values,
            penalty: number("penalty", 0.0)?,
            row_bias_penalty: optional("row_bias_penalty", 0.0)?,
            gaussian: optional("gaussian", 1.0)?.is_some(),
            bounds: [optional(BOUNDS[0], f64::MIN)?, optional(BOUNDS[1], f64::MIN)?],
            observed: read_count(parts, "observed")?,
            training_rmse: number("training_rmse", 0.0)?,
            held_out_rmse: optional("held_out_rmse", 0.0)?,
            trials: trials.collect(),
        })
    }
}
