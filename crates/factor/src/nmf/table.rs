//! The data at unit scale and in working precision, a row or a column at a time.

use std::ops::Range;

use rankwise_core::CsrView;
use rankwise_linalg::{Mat, Matrix};

use super::bands::{TASK_WORK, even_bands, sparse_column_bands, sparse_row_bands};
use super::problem::{Side, scaled, scaled_transpose};
use super::real::{Real, by_rows};

/// The stored entries of one row or column, [`scaled`].
#[derive(Clone, Copy)]
pub(super) struct Entries<'a, T> {
    /// Their positions, unless the line is dense.
    pub places: Option<&'a [u32]>,
    pub values: &'a [T],
}

pub(super) enum Table<'a, T> {
    /// The transpose.
    Dense(Mat<T>),
    Sparse {
        data: CsrView<'a>,
        unit: f64,
    },
}

impl<'a, T: Real> Table<'a, T> {
    pub fn new(data: Matrix<'a>, unit: f64) -> Self {
        match data {
            Matrix::Dense(dense) => Self::Dense(scaled_transpose(dense, unit)),
            Matrix::Sparse(data) => Self::Sparse { data, unit },
        }
    }

    /// Cuts the lines into bands for [`visit`](Self::visit).
    pub fn bands(&self, side: Side, k: usize) -> Vec<Range<usize>> {
        let entries = (TASK_WORK / 4).div_ceil(k);
        match (self, side) {
            (Self::Dense(copy), Side::Rows) => {
                even_bands(copy.ncols(), entries.div_ceil(copy.nrows())).collect()
            }
            // Columns that share a cache line are read together.
            (Self::Dense(copy), Side::Columns) => {
                even_bands(copy.nrows(), (entries / copy.ncols()).max(16)).collect()
            }
            (Self::Sparse { data, .. }, Side::Rows) => sparse_row_bands(*data, entries),
            (Self::Sparse { data, .. }, Side::Columns) => sparse_column_bands(*data, entries),
        }
    }

    /// Shows each line of a band in turn, with its position in the band.
    pub fn visit(
        &self,
        side: Side,
        band: Range<usize>,
        show: &mut dyn FnMut(usize, Entries<'_, T>),
    ) {
        match (self, side) {
            (Self::Dense(copy), Side::Rows) => {
                for (line, row) in band.enumerate() {
                    show(line, Entries { places: None, values: copy.col_as_slice(row) });
                }
            }
            (Self::Dense(copy), Side::Columns) => {
                let (n, columns) = (copy.ncols(), by_rows(copy.get(band.clone(), ..)));
                for line in 0..band.len() {
                    show(line, Entries { places: None, values: &columns.row(line)[..n] });
                }
            }
            (Self::Sparse { data, unit }, Side::Rows) => {
                let mut buffer = Vec::new();
                for (line, (places, values)) in data.slice_rows(band).rows().enumerate() {
                    buffer.clear();
                    buffer.extend(values.iter().map(|&value| scaled::<T>(value, *unit)));
                    show(line, Entries { places: Some(places), values: &buffer });
                }
            }
            (Self::Sparse { data, unit }, Side::Columns) => {
                visit_columns(*data, *unit, band, show);
            }
        }
    }
}

/// Transposes one band of columns, which spares a copy of the whole, and shows each.
fn visit_columns<T: Real>(
    data: CsrView<'_>,
    unit: f64,
    band: Range<usize>,
    show: &mut dyn FnMut(usize, Entries<'_, T>),
) {
    let mut next = vec![0; band.len() + 1];
    let mut runs = Vec::with_capacity(data.nrows());
    for (columns, values) in data.rows() {
        let start = columns.partition_point(|&column| (column as usize) < band.start);
        let inside = columns[start..].iter().take_while(|&&column| (column as usize) < band.end);
        let length = inside.map(|&column| next[column as usize - band.start + 1] += 1).count();
        runs.push((&columns[start..][..length], &values[start..][..length]));
    }
    (0..band.len()).for_each(|line| next[line + 1] += next[line]);
    let (mut places, mut buffer) = (vec![0; next[band.len()]], vec![T::of(0.0); next[band.len()]]);
    for (row, (columns, values)) in runs.into_iter().enumerate() {
        for (&column, &value) in columns.iter().zip(values) {
            let slot = &mut next[column as usize - band.start];
            (places[*slot], buffer[*slot]) = (row as u32, scaled(value, unit));
            *slot += 1;
        }
    }
    let mut start = 0;
    for (line, &end) in next[..band.len()].iter().enumerate() {
        show(line, Entries { places: Some(&places[start..end]), values: &buffer[start..end] });
        start = end;
    }
}
