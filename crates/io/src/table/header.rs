//! Finds a table's header below any titles.

use super::{Field, Row};
use crate::error::{Outcome, refuse};

/// A header, and the column in it that was asked for.
pub(crate) struct Header<'a> {
    pub row: Row<'a>,
    pub column: usize,
    /// Whether the column was found by its name rather than its number.
    pub named: bool,
    /// The number of cells that most rows have.
    pub usual_width: usize,
}

impl<'a> Header<'a> {
    /// The header is looked for in this many rows.
    pub const SEARCHED_ROWS: usize = 100;

    pub fn find(rows: &[Row<'a>], field: Field) -> Outcome<Self> {
        let rows = &rows[..rows.len().min(Self::SEARCHED_ROWS)];
        let usual_width = commonest(rows, |row| row.width).0;
        // A number that stands in some cell is far more often data than a name.
        let by_name = field.position().is_none().then(|| named_row(rows, field)).flatten();
        let Some(row) = by_name.or_else(|| first_full_row(rows)) else {
            refuse!("it holds no rows")
        };
        let named = field.find(row.filled()).map_err(|problem| problem.on_line(row.line))?;
        let column = field.position().filter(|&column| column < row.width).or(named);
        let column = column.ok_or_else(|| field.missing(row.filled()).on_line(row.line))?;
        Ok(Self { row: row.clone(), column, named: named == Some(column), usual_width })
    }
}

/// The first row that names the field, unless it merely continues the rows above it, as a row of
/// data with the value "text" does.
fn named_row<'r, 'a>(rows: &'r [Row<'a>], field: Field) -> Option<&'r Row<'a>> {
    let index = rows.iter().position(|row| row.filled().any(|(_, name)| field.is(name)))?;
    let row = &rows[index];
    let mut above = rows[..index].iter().rev().take_while(|above| !above.cells.is_empty());
    above.all(|above| above.cells.len() < row.cells.len().max(2)).then_some(row)
}

/// The first row that reaches as far as most do; titles stop short.
fn first_full_row<'r, 'a>(rows: &'r [Row<'a>]) -> Option<&'r Row<'a>> {
    let extent = commonest(rows, Row::extent).0.max(1);
    rows.iter().find(|row| row.extent() >= extent)
}

/// The commonest measure of the rows that are not blank (the larger in a tie), and their share.
pub(super) fn commonest<'a>(rows: &[Row<'a>], measure: fn(&Row<'a>) -> usize) -> (usize, f64) {
    let mut sizes: Vec<_> = rows.iter().filter(|row| !row.cells.is_empty()).map(measure).collect();
    sizes.sort_unstable();
    let longest = sizes.chunk_by(|a, b| a == b).max_by_key(|run| run.len());
    longest.map_or((0, 0.0), |run| (run[0], run.len() as f64 / sizes.len() as f64))
}
