//! From predictors to the columns of a regression: each category becomes an indicator.

use rankwise_core::summary::Value;
use rankwise_core::{Csr, Result, Summary, check_memory, huge_zeros};
use rankwise_estimation::LeastSquares;
use rankwise_io::{Coding, Schema};
use rankwise_linalg::{MatRef, Matrix};
use rayon::prelude::*;

use super::table::{Table, entry};

pub struct Design {
    /// The variables, with just the categories that the model knows.
    pub schema: Schema,
    intercept: bool,
    /// For each predictor, where its values go.
    routes: Vec<Route>,
    names: Vec<String>,
    /// The columns that hold only 0 and 1.
    indicators: Vec<usize>,
}

enum Route {
    Column(usize),
    /// The indicator of each level, unless it is the reference or has been dropped.
    Levels(Vec<Option<usize>>),
}

impl Design {
    pub fn new(schema: &Schema, intercept: bool) -> Self {
        Self::keeping(schema, intercept, |_, _| true)
    }

    /// The design for some rows of a table. A category that none of them has gets no term.
    pub fn of_rows(table: &Table, rows: &[usize], intercept: bool) -> (Self, Vec<String>) {
        let (matrix, mut warnings) = (table.matrix(), Vec::new());
        let counts =
            |&&row: &&usize| table.weights().is_none_or(|column| entry(matrix, row, column) > 0.0);
        let predictors = table.schema.predictors.iter().zip(table.predictors());
        let seen = Vec::from_iter(predictors.map(|(variable, &column)| {
            let Coding::Levels(levels) = &variable.coding else { return Vec::new() };
            let mut seen = vec![false; levels.len()];
            rows.iter().filter(counts).for_each(|&row| seen[entry(matrix, row, column) as usize] = true);
            let (name, absent) = (variable.name(), levels.iter().zip(&seen).filter(|(_, seen)| !**seen));
            if let Some((first, _)) = absent.clone().next() {
                let count = absent.count();
                warnings.push(format!(
                    "the rows in use lack {count} of the categories of {name:?}, starting with {first:?}; the model does without"
                ));
            }
            if intercept && seen.iter().filter(|&&seen| seen).count() == 1 {
                warnings.push(format!("{name:?} has only one category, so it adds no term"));
            }
            seen
        }));
        (
            Self::keeping(&table.schema, intercept, |predictor, level| seen[predictor][level]),
            warnings,
        )
    }

    fn keeping(schema: &Schema, intercept: bool, keeps: impl Fn(usize, usize) -> bool) -> Self {
        let (mut schema, mut names, mut indicators) = (schema.clone(), Vec::new(), Vec::new());
        let mut add = |name, is_indicator: bool| {
            indicators.extend(is_indicator.then_some(names.len()));
            names.push(name);
            names.len() - 1
        };
        // Without an intercept, the first column of categories stands in for it and needs no reference.
        let mut has_constant = intercept;
        let routes = schema.predictors.iter_mut().enumerate().map(|(predictor, variable)| {
            let name = variable.name();
            let Coding::Levels(levels) = &mut variable.coding else {
                return Route::Column(add(name, variable.coding == Coding::Flag));
            };
            let mut needs_reference = std::mem::replace(&mut has_constant, true);
            let mut columns = vec![None; levels.len()];
            for (code, level) in std::mem::take(levels).into_iter().enumerate() {
                if keeps(predictor, code) {
                    if !std::mem::take(&mut needs_reference) {
                        columns[code] = Some(add(format!("{name}={level}"), true));
                    }
                    levels.push(level);
                }
            }
            Route::Levels(columns)
        });
        let routes = routes.collect();
        Self { schema, intercept, routes, names, indicators }
    }

    pub fn width(&self) -> usize {
        self.names.len()
    }

    pub fn intercept(&self) -> bool {
        self.intercept
    }

    /// Least squares on these columns.
    pub fn method(&self, degree: usize) -> LeastSquares<'_> {
        let method = LeastSquares::new().intercept(self.intercept).degree(degree);
        method.names(&self.names).indicators(&self.indicators)
    }

    /// Says what each column's indicators are compared with.
    pub fn add_references(&self, summary: &mut Summary) {
        let references =
            self.schema.predictors.iter().zip(&self.routes).filter_map(|(variable, route)| {
                let (Coding::Levels(levels), Route::Levels(columns)) = (&variable.coding, route)
                else {
                    return None;
                };
                let has_reference = columns.iter().flatten().count() < levels.len();
                has_reference.then(|| format!("{}={}", variable.name(), levels[0]))
            });
        let references = Vec::from_iter(references);
        if !references.is_empty() {
            summary.figure("reference_levels", "Compared with", Value::from_iter(references));
        }
    }

    /// The entries of a complete row that may be other than zero.
    fn entries(&self, table: &Table, row: usize) -> impl Iterator<Item = (usize, f64)> {
        let matrix = table.matrix();
        self.routes.iter().zip(table.predictors()).filter_map(move |(route, &source)| match route {
            Route::Column(column) => Some((*column, entry(matrix, row, source))),
            Route::Levels(columns) => Some((columns[entry(matrix, row, source) as usize]?, 1.0)),
        })
    }

    pub fn copy_row(&self, table: &Table, row: usize, out: &mut [f64]) {
        out.fill(0.0);
        self.entries(table, row).for_each(|(column, value)| out[column] = value);
    }

    /// The matrix of some complete rows, which are in order.
    pub fn regressors<'a>(&self, table: &'a Table, rows: &[usize]) -> Result<Regressors<'a>> {
        let (sources, width) = (table.predictors(), self.width());
        let Matrix::Dense(dense) = table.matrix() else {
            return stored_entries(table, rows).map(Regressors::Sparse);
        };
        let is_plain = self.routes.iter().all(|route| matches!(route, Route::Column(_)));
        let are_adjacent = sources.array_windows().all(|[a, b]| a + 1 == *b);
        if width == 0 || (is_plain && are_adjacent && rows.len() == table.rows()) {
            let first = sources.first().copied().unwrap_or(0);
            return Ok(Regressors::InPlace(dense.subcols(first, width)));
        }
        if width > 2 * sources.len() {
            let entries =
                |&row| self.entries(table, row).map(|(column, value)| (column as u32, value));
            return Csr::from_rows(width, rows.iter().map(entries)).map(Regressors::Sparse);
        }
        check_memory("the predictors", rows.len(), width)?;
        let mut values = huge_zeros(rows.len() * width);
        values
            .par_chunks_mut(width)
            .zip(rows)
            .for_each(|(out, &row)| self.copy_row(table, row, out));
        Ok(Regressors::Dense { values, width })
    }
}

/// The predictors of a sparse matrix, none of which is categories.
fn stored_entries(table: &Table, rows: &[usize]) -> Result<Csr> {
    let (matrix, sources) = (table.matrix(), table.predictors());
    let mut places = vec![None; matrix.shape().1];
    (0..).zip(sources).for_each(|(place, &source)| places[source] = Some(place));
    let entries =
        |&row| matrix.row(row).filter_map(|(source, value)| Some((places[source]?, value)));
    Csr::from_rows(sources.len(), rows.iter().map(entries))
}

/// The matrix of a design, in the form that takes the least memory.
pub enum Regressors<'a> {
    InPlace(MatRef<'a, f64>),
    Dense { values: Vec<f64>, width: usize },
    Sparse(Csr),
}

impl Regressors<'_> {
    pub fn matrix(&self) -> Matrix<'_> {
        match self {
            Self::InPlace(matrix) => (*matrix).into(),
            Self::Dense { values, width } => {
                MatRef::from_row_major_slice(values, values.len() / width, *width).into()
            }
            Self::Sparse(matrix) => matrix.into(),
        }
    }
}
