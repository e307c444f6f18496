use std::ops::Range;

use crate::{Error, Result};

/// A sparse matrix in compressed rows. Within a row, columns strictly increase.
#[derive(Clone, Debug, PartialEq)]
pub struct Csr {
    columns: usize,
    offsets: Vec<usize>,
    indices: Vec<u32>,
    values: Vec<f64>,
}

/// A borrowed [`Csr`], or a range of its rows.
#[derive(Clone, Copy, Debug)]
pub struct CsrView<'a> {
    columns: usize,
    offsets: &'a [usize],
    indices: &'a [u32],
    values: &'a [f64],
}

impl Csr {
    /// Takes the three arrays of the format: row `i` owns `offsets[i]..offsets[i + 1]` of `indices`
    /// and `values`. Unsorted rows are sorted, and repeated columns summed.
    pub fn new(
        columns: usize,
        offsets: Vec<usize>,
        indices: Vec<u32>,
        values: Vec<f64>,
    ) -> Result<Self> {
        check_layout(columns, &offsets, &indices, &values)?;
        let mut matrix = Self { columns, offsets, indices, values };
        if matrix.view().first_unsorted_row().is_some() {
            matrix.sort_and_merge();
        }
        Ok(matrix)
    }

    /// Collects rows of `(column, value)` pairs, in any order within a row.
    pub fn from_rows<Row: IntoIterator<Item = (u32, f64)>>(
        columns: usize,
        rows: impl IntoIterator<Item = Row>,
    ) -> Result<Self> {
        let mut offsets = vec![0];
        let mut entries = (Vec::new(), Vec::new());
        for row in rows {
            entries.extend(row);
            offsets.push(entries.0.len());
        }
        Self::new(columns, offsets, entries.0, entries.1)
    }

    /// Borrows the whole matrix.
    pub fn view(&self) -> CsrView<'_> {
        let Self { columns, offsets, indices, values } = self;
        CsrView { columns: *columns, offsets, indices, values }
    }

    /// The stored values, row after row, to change.
    pub fn values_mut(&mut self) -> &mut [f64] {
        &mut self.values
    }

    fn sort_and_merge(&mut self) {
        let mut row = Vec::new();
        let (mut read, mut written) = (0, 0);
        for end in &mut self.offsets[1..] {
            row.clear();
            row.extend((read..*end).map(|entry| (self.indices[entry], self.values[entry])));
            row.sort_by_key(|&(column, _)| column);
            for repeats in row.chunk_by(|a, b| a.0 == b.0) {
                self.indices[written] = repeats[0].0;
                self.values[written] = repeats.iter().map(|&(_, value)| value).sum();
                written += 1;
            }
            read = std::mem::replace(end, written);
        }
        self.indices.truncate(written);
        self.values.truncate(written);
    }
}

impl<'a> From<&'a Csr> for CsrView<'a> {
    fn from(matrix: &'a Csr) -> Self {
        matrix.view()
    }
}

impl<'a> CsrView<'a> {
    /// Borrows arrays laid out as in [`Csr::new`], whose rows must already be sorted.
    pub fn new(
        columns: usize,
        offsets: &'a [usize],
        indices: &'a [u32],
        values: &'a [f64],
    ) -> Result<Self> {
        check_layout(columns, offsets, indices, values)?;
        let view = Self { columns, offsets, indices, values };
        match view.first_unsorted_row() {
            Some(row) => {
                Err(Error::Data(format!("the columns of row {} do not increase", row + 1)))
            }
            None => Ok(view),
        }
    }

    /// The number of rows.
    pub fn nrows(self) -> usize {
        self.offsets.len() - 1
    }

    /// The number of columns.
    pub fn ncols(self) -> usize {
        self.columns
    }

    /// The number of stored entries.
    pub fn nnz(self) -> usize {
        self.offsets[self.nrows()] - self.offsets[0]
    }

    /// The stored values, row after row.
    pub fn values(self) -> &'a [f64] {
        &self.values[self.offsets[0]..self.offsets[self.nrows()]]
    }

    /// The columns and values of one row.
    ///
    /// # Panics
    /// If there is no such row.
    #[inline]
    pub fn row(self, row: usize) -> (&'a [u32], &'a [f64]) {
        let entries = self.offsets[row]..self.offsets[row + 1];
        (&self.indices[entries.clone()], &self.values[entries])
    }

    /// The columns and values of each row in turn.
    pub fn rows(self) -> impl ExactSizeIterator<Item = (&'a [u32], &'a [f64])> + Clone {
        (0..self.nrows()).map(move |row| self.row(row))
    }

    /// A range of rows, without copying.
    ///
    /// # Panics
    /// If the range passes the last row.
    pub fn slice_rows(self, rows: Range<usize>) -> Self {
        Self { offsets: &self.offsets[rows.start..=rows.end], ..self }
    }

    /// A copy of the given rows, in the given order.
    ///
    /// # Panics
    /// If one of them does not exist.
    pub fn select_rows(self, rows: impl IntoIterator<Item = usize>) -> Csr {
        let (mut offsets, mut indices, mut values) = (vec![0], Vec::new(), Vec::new());
        for (row_indices, row_values) in rows.into_iter().map(|row| self.row(row)) {
            indices.extend_from_slice(row_indices);
            values.extend_from_slice(row_values);
            offsets.push(indices.len());
        }
        Csr { columns: self.columns, offsets, indices, values }
    }

    /// The transposed matrix. It fails only if there are more than 2³² rows.
    pub fn transpose(self) -> Result<Csr> {
        check_columns(self.nrows())?;
        let mut offsets = vec![0; self.columns + 1];
        for &column in self.rows().flat_map(|(columns, _)| columns) {
            offsets[column as usize + 1] += 1;
        }
        for column in 0..self.columns {
            offsets[column + 1] += offsets[column];
        }
        let mut next = offsets.clone();
        let (mut indices, mut values) = (vec![0; self.nnz()], vec![0.0; self.nnz()]);
        for (row, (columns, row_values)) in self.rows().enumerate() {
            for (&column, &value) in columns.iter().zip(row_values) {
                let slot = &mut next[column as usize];
                (indices[*slot], values[*slot]) = (row as u32, value);
                *slot += 1;
            }
        }
        Ok(Csr { columns: self.nrows(), offsets, indices, values })
    }

    fn first_unsorted_row(self) -> Option<usize> {
        self.rows().position(|(columns, _)| !columns.is_sorted_by(|a, b| a < b))
    }
}

fn check_columns(columns: usize) -> Result<()> {
    match u32::try_from(columns) {
        Ok(_) => Ok(()),
        Err(_) => Err(Error::parameter("the number of columns", columns, "below 2^32")),
    }
}

fn check_layout(columns: usize, offsets: &[usize], indices: &[u32], values: &[f64]) -> Result<()> {
    check_columns(columns)?;
    let entries = indices.len();
    if values.len() != entries {
        let values = values.len();
        return Err(Error::Data(format!("{entries} column indices come with {values} values")));
    }
    if offsets.first() != Some(&0) || offsets.last() != Some(&entries) || !offsets.is_sorted() {
        return Err(Error::Data(format!("row offsets must rise from 0 to {entries}")));
    }
    match indices.iter().max() {
        Some(&index) if index as usize >= columns => {
            Err(Error::Data(format!("column index {index} is outside the {columns} columns")))
        }
        _ => Ok(()),
    }
}
