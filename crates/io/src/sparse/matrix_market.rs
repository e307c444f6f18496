use rankwise_core::Csr;

use super::coordinates::{Header, header_line, read_coordinates};
use super::entries::Entries;
use super::shape::{Layout, Shape, check_count};
use crate::error::{Outcome, quoted, refuse};
use crate::input::{LineReader, Source, lines};

pub(crate) fn has_matrix_market_banner(start: &str) -> bool {
    banner(start).starts_with("%%matrixmarket")
}

fn banner(start: &str) -> String {
    lines(start.trim_start()).next().unwrap_or_default().to_lowercase()
}

pub(crate) fn read_matrix_market(
    source: Source,
    layout: Layout,
    notes: &mut Vec<String>,
) -> Outcome<Csr> {
    let banner = banner(&source.preview()?);
    let (dense, pattern, symmetric) = match banner.split_whitespace().collect::<Vec<_>>()[..] {
        [
            "%%matrixmarket",
            "matrix",
            storage @ ("coordinate" | "array"),
            field @ ("integer" | "unsigned-integer" | "real" | "double" | "pattern"),
            symmetry @ ("general" | "symmetric"),
        ] => (storage == "array", field == "pattern", symmetry == "symmetric"),
        _ => refuse!(1 =>
            "expected \"%%MatrixMarket matrix\", then coordinate or array, then integer, real or \
             pattern, then general or symmetric, but found {}",
            quoted(&banner)
        ),
    };
    let mut reader = LineReader::new(source)?;
    let (line, [rows, columns, entries]) = if dense {
        let (line, [rows, columns]) = header_line(&mut reader, "the numbers of rows and columns")?;
        (line, [rows, columns, if symmetric { rows * (rows + 1.0) / 2.0 } else { rows * columns }])
    } else {
        header_line(&mut reader, "the numbers of rows, columns and entries")?
    };
    let shape = Shape::new(rows, columns, layout).map_err(|problem| problem.on_line(line))?;
    if symmetric && rows != columns {
        refuse!(line => "a symmetric matrix must be square, but this one is {rows} by {columns}");
    }
    let header = Header { shape, entries, line, pattern, symmetric };
    if dense {
        read_array(reader, &header, notes)
    } else {
        read_coordinates(reader, &header, notes)
    }
}

/// Reads every value, column after column; a symmetric column starts at the diagonal.
fn read_array(reader: LineReader, header: &Header, notes: &mut Vec<String>) -> Outcome<Csr> {
    let &Header { shape, symmetric, .. } = header;
    let columns = if shape.rows == 0 { 0 } else { shape.columns };
    let mut places = (0..columns).flat_map(|column| {
        (if symmetric { column } else { 0 }..shape.rows).map(move |row| shape.orient(row, column))
    });
    let (mut entries, mut found) = (Entries::default(), 0);
    reader.parse_rest(
        |line, counts: &mut Vec<f64>| {
            let [count] = line.numbers().ok_or_else(|| line.expected("one count"))?;
            counts.push(check_count(count)?);
            Ok(())
        },
        |counts| {
            found += counts.len();
            for (count, place) in counts.into_iter().zip(&mut places) {
                entries.push_mirrored(place, count, symmetric);
            }
        },
    )?;
    header.check_entries(found)?;
    entries.into_matrix(shape, notes)
}
