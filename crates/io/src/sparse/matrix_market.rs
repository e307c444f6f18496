use rankwise_core::Csr;

use super::coordinates::{Header, header_line, read_coordinates};
use super::entries::{Entries, Symmetry};
use super::shape::{Layout, Shape};
use crate::error::{Outcome, quoted, refuse};
use crate::input::{LineReader, Source, lines};
use crate::matrix::{Order, Values, zeros};

pub(crate) fn has_matrix_market_banner(start: &str) -> bool {
    banner(start).starts_with("%%matrixmarket")
}

fn banner(start: &str) -> String {
    lines(start.trim_start()).next().unwrap_or_default().to_lowercase()
}

/// A Matrix Market file, read as far as its sizes.
pub(crate) struct MatrixMarket {
    reader: LineReader,
    header: Header,
    /// Whether it lists every value, without indices.
    is_array: bool,
}

impl MatrixMarket {
    pub fn open(source: Source, layout: Layout) -> Outcome<Self> {
        let (is_array, pattern, symmetry) = parse_banner(&banner(&source.preview()?))?;
        let mut reader = LineReader::new(source)?;
        let (line, [rows, columns, entries]) = if is_array {
            let (line, [rows, columns]) =
                header_line(&mut reader, "the numbers of rows and columns")?;
            let entries = match symmetry {
                Symmetry::General => rows * columns,
                Symmetry::Symmetric => rows * (rows + 1.0) / 2.0,
                Symmetry::Skew => rows * (rows - 1.0) / 2.0,
            };
            (line, [rows, columns, entries])
        } else {
            header_line(&mut reader, "the numbers of rows, columns and entries")?
        };
        let shape = Shape::new(rows, columns, layout).map_err(|problem| problem.on_line(line))?;
        if symmetry != Symmetry::General && rows != columns {
            refuse!(line => "a symmetric matrix must be square, but this one is {rows} by {columns}");
        }
        Ok(Self { reader, header: Header { shape, entries, line, pattern, symmetry }, is_array })
    }

    /// An array as a dense matrix, and coordinates as a sparse one.
    pub fn into_values(self, notes: &mut Vec<String>) -> Outcome<Values> {
        if !self.is_array {
            return self.into_sparse(notes).map(Values::Sparse);
        }
        let (rows, columns) = self.header.shape.oriented();
        let mut values =
            zeros(rows, columns).map_err(|problem| problem.on_line(self.header.line))?;
        self.read_array(|(row, column), value| {
            values[column as usize * rows + row as usize] = value;
        })?;
        Ok(Values::Dense { rows, columns, order: Order::ColumnMajor, values })
    }

    pub fn into_sparse(self, notes: &mut Vec<String>) -> Outcome<Csr> {
        if !self.is_array {
            return read_coordinates(self.reader, &self.header, notes);
        }
        let (shape, mut entries) = (self.header.shape, Entries::default());
        self.read_array(|place, value| entries.add(place, value, shape.layout))?;
        entries.into_matrix(shape, notes)
    }

    /// Reads every value, column after column; with a symmetry, only the lower triangle is listed.
    fn read_array(self, mut store: impl FnMut((u32, u32), f64) + Send) -> Outcome<()> {
        let Header { shape, symmetry, .. } = self.header;
        let columns = if shape.rows == 0 { 0 } else { shape.columns };
        let mut places = (0..columns).flat_map(|column| {
            let first = match symmetry {
                Symmetry::General => 0,
                Symmetry::Symmetric => column,
                Symmetry::Skew => column + 1,
            };
            (first..shape.rows).map(move |row| shape.orient(row, column))
        });
        let mut found = 0;
        self.reader.parse_rest(
            |line, values: &mut Vec<f64>| {
                let [value] = line.numbers().ok_or_else(|| line.expected("one number"))?;
                values.push(shape.layout.check_value(value)?);
                Ok(())
            },
            |values| {
                found += values.len();
                for (value, place) in values.into_iter().zip(&mut places) {
                    symmetry.spread(place, value, &mut store);
                }
            },
        )?;
        self.header.check_entries(found)
    }
}

/// Whether the file is an array, whether its entries have no values, and its symmetry.
fn parse_banner(banner: &str) -> Outcome<(bool, bool, Symmetry)> {
    match banner.split_whitespace().collect::<Vec<_>>()[..] {
        [
            "%%matrixmarket",
            "matrix",
            storage @ ("coordinate" | "array"),
            field @ ("integer" | "unsigned-integer" | "real" | "double" | "pattern"),
            symmetry @ ("general" | "symmetric" | "skew-symmetric"),
        ] => {
            let symmetry = match symmetry {
                "general" => Symmetry::General,
                "symmetric" => Symmetry::Symmetric,
                _ => Symmetry::Skew,
            };
            Ok((storage == "array", field == "pattern", symmetry))
        }
        _ => refuse!(1 =>
            "expected \"%%MatrixMarket matrix\", then coordinate or array, then integer, real or \
             pattern, then general, symmetric or skew-symmetric, but found {}",
            quoted(banner)
        ),
    }
}
