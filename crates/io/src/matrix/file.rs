use std::path::PathBuf;

use rankwise_core::Names;

use super::Values;
use crate::Format;
use crate::error::{Outcome, printable, quoted};
use crate::table::LineMap;

/// A matrix with what its file says about it. It has at least one row and one column.
#[derive(Clone, Debug)]
pub struct MatrixFile {
    /// The numbers.
    pub values: Values,
    /// The names of rows and columns.
    pub names: Names,
    /// The header above the row names, unless it is blank.
    pub row_header: Option<String>,
    /// The same for the column names, which have one in triplets and in a transposed table.
    pub column_header: Option<String>,
    /// The format that was read.
    pub format: Format,
    /// What the user should know, such as rows that were skipped. Each note names its file and is
    /// safe to print on a terminal.
    pub notes: Vec<String>,
    pub(super) origin: Origin,
}

/// The way back from the matrix to its file.
#[derive(Clone, Debug, Default)]
pub(super) struct Origin {
    pub path: PathBuf,
    pub transposed: bool,
    /// Whether the names are ids or words, of which a file has only those that it needs.
    pub open_names: bool,
    /// Each column's position before the columns were aligned.
    pub aligned: Option<Vec<Option<usize>>>,
    pub table: Option<TablePlaces>,
}

/// Where a table has the rows and columns of its matrix.
#[derive(Clone, Debug)]
pub(super) struct TablePlaces {
    pub lines: LineMap,
    pub columns: Vec<usize>,
}

impl MatrixFile {
    pub(super) fn new(values: Values, format: Format) -> Self {
        let (names, notes, origin) = Default::default();
        Self { values, names, row_header: None, column_header: None, format, notes, origin }
    }

    pub(super) fn transpose(&mut self) -> Outcome<()> {
        std::mem::swap(&mut self.names.rows, &mut self.names.columns);
        std::mem::swap(&mut self.row_header, &mut self.column_header);
        self.origin.transposed = true;
        self.values.transpose()
    }

    /// An entry's place in the file's own terms, such as `line 7, column 3 ("height")`. `row` and
    /// `column` count from 0 in [`values`](Self::values). The text is safe to print on a terminal.
    pub fn place(&self, row: usize, column: usize) -> String {
        let Origin { aligned, transposed, table, .. } = &self.origin;
        let source = aligned.as_ref().and_then(|sources| *sources.get(column)?).unwrap_or(column);
        let name = |names: &Option<Vec<String>>, index: usize| {
            names.as_ref()?.get(index).filter(|name| !name.is_empty()).map(|name| quoted(name))
        };
        let mut axes = [
            (row, name(&self.names.rows, row), &self.row_header),
            (source, name(&self.names.columns, column), &self.column_header),
        ];
        if *transposed {
            axes.reverse();
        }
        let [(row, row_name, row_header), (column, column_name, column_header)] = axes;
        let numbered = |noun: &str, number: usize, name: &Option<String>| match name {
            Some(name) => format!("{noun} {number} ({name})"),
            None => format!("{noun} {number}"),
        };
        let both = |[rows, columns]: [&str; 2], row: usize, column: usize| {
            let (row, column) =
                (numbered(rows, row, &row_name), numbered(columns, column, &column_name));
            format!("{row}, {column}")
        };
        printable(&match (self.format, table) {
            (format, Some(TablePlaces { lines, columns })) => {
                let rows = if format == Format::Xlsx { "row" } else { "line" };
                let column = columns.get(column).unwrap_or(&column);
                both([rows, "column"], lines.line(row), column + 1)
            }
            (Format::Triplets, _) => format!(
                "the value for {} {} and {} {}",
                row_header.as_deref().unwrap_or("row"),
                row_name.unwrap_or_default(),
                column_header.as_deref().unwrap_or("column"),
                column_name.unwrap_or_default()
            ),
            (Format::Npy | Format::Npz, _) => {
                let word = row_name.or(column_name).map(|word| format!(" ({word})"));
                format!("entry [{row}, {column}]{}", word.unwrap_or_default())
            }
            (Format::Uci, _) => both(["document", "word"], row + 1, column + 1),
            (Format::Ldac, _) => both(["document", "word"], row + 1, column),
            _ => both(["row", "column"], row + 1, column + 1),
        })
    }
}
