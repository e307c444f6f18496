use rankwise_core::{Csr, check_memory, huge_zeros};

use crate::error::{Outcome, Problem};
use crate::input::room;

/// The numbers of a matrix. A missing one is NaN.
#[derive(Clone, Debug, PartialEq)]
pub enum Values {
    /// Every entry.
    Dense {
        /// The number of rows.
        rows: usize,
        /// The number of columns.
        columns: usize,
        /// How `values` is laid out.
        order: Order,
        /// `rows` × `columns` numbers.
        values: Vec<f64>,
    },
    /// The entries that the file lists, zeros too. Word counts have no stored zeros.
    Sparse(Csr),
}

/// The layout of a dense matrix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Order {
    /// Row after row.
    RowMajor,
    /// Column after column.
    ColumnMajor,
}

impl Values {
    /// The numbers of rows and columns.
    pub fn shape(&self) -> (usize, usize) {
        match self {
            Self::Dense { rows, columns, .. } => (*rows, *columns),
            Self::Sparse(matrix) => (matrix.view().nrows(), matrix.view().ncols()),
        }
    }

    pub(super) fn transpose(&mut self) -> Outcome<()> {
        match self {
            Self::Dense { rows, columns, order, .. } => {
                std::mem::swap(rows, columns);
                *order = match order {
                    Order::RowMajor => Order::ColumnMajor,
                    Order::ColumnMajor => Order::RowMajor,
                };
            }
            Self::Sparse(matrix) => *matrix = matrix.view().transpose().map_err(Problem::new)?,
        }
        Ok(())
    }

    /// Keeps the given columns, each at most once, in the given order. `None` is an empty one.
    pub(super) fn select_columns(&mut self, sources: &[Option<usize>]) -> Outcome<()> {
        match self {
            Self::Dense { rows, columns, order, values } => {
                let mut selected = room_for(*rows, sources.len())?;
                match order {
                    Order::RowMajor => values.chunks_exact(*columns).for_each(|row| {
                        selected.extend(sources.iter().map(|source| source.map_or(0.0, |s| row[s])))
                    }),
                    Order::ColumnMajor => sources.iter().for_each(|source| match source {
                        Some(source) => selected.extend(&values[source * *rows..][..*rows]),
                        None => selected.resize(selected.len() + *rows, 0.0),
                    }),
                }
                (*columns, *values) = (sources.len(), selected);
            }
            Self::Sparse(matrix) => {
                let mut targets = vec![None; matrix.view().ncols()];
                for (target, source) in (0..).zip(sources) {
                    source.iter().for_each(|&source| targets[source] = Some(target));
                }
                let rows = matrix.view().rows().map(|(columns, values)| {
                    let entries = columns.iter().zip(values);
                    entries.filter_map(|(&column, &value)| Some((targets[column as usize]?, value)))
                });
                *matrix = Csr::from_rows(sources.len(), rows).map_err(Problem::new)?;
            }
        }
        Ok(())
    }
}

/// An empty vector with room for a dense matrix.
pub(crate) fn room_for(rows: usize, columns: usize) -> Outcome<Vec<f64>> {
    check_memory("the matrix", rows, columns).map_err(Problem::new)?;
    Ok(room(rows * columns))
}

/// A dense matrix of zeros, which takes up memory only as it is written.
pub(crate) fn zeros(rows: usize, columns: usize) -> Outcome<Vec<f64>> {
    check_memory("the matrix", rows, columns).map_err(Problem::new)?;
    Ok(huge_zeros(rows * columns))
}
