//! What triplets and pairs share: rows of two ids and perhaps a value.

use std::borrow::Cow;

use super::first_row::ambiguous;
use super::roles::counts_from;
use crate::error::{Outcome, counted, refuse};
use crate::input::{Decimal, Kind, starts_like_number};
use crate::table::{FirstRow, Grid, LineMap, tidy};

/// With no header, a first column that counts from 0 through this many rows is an index.
const INDEX_ROWS: usize = 3;

/// Some consecutive records.
#[derive(Default)]
pub(super) struct Records<'a> {
    pub rows: Vec<Cow<'a, str>>,
    pub columns: Vec<Cow<'a, str>>,
    /// Empty if the file has none.
    pub values: Vec<f64>,
}

/// The columns that hold the two ids and the value.
pub(super) struct Fields {
    pub ids: [usize; 2],
    pub value: Option<usize>,
}

impl Fields {
    /// The first columns after any index. There must be `least` of them, two or three.
    pub fn find(
        grid: &Grid,
        skipped: &[String],
        least: usize,
        notes: &mut Vec<String>,
    ) -> Outcome<Self> {
        let mut columns = grid.columns(skipped, notes)?;
        columns.retain(|&column| !grid.seems_blank(column));
        // pandas leaves both ids unnamed when it stacks a table.
        if let [first, second, ..] = columns[..]
            && columns.len() > least
            && !grid.is_unnamed_index(second)
        {
            if grid.is_unnamed_index(first) {
                columns.remove(0);
            } else if grid.header.is_none()
                && columns.len() > 3
                && grid.sample.len() >= INDEX_ROWS
                && counts_from(grid, first, 0)
            {
                notes.push(format!(
                    "took {} as an index, as it counts from 0; if it holds ids, add a header",
                    grid.describe(first)
                ));
                columns.remove(0);
            }
        }
        if columns.len() < least {
            let form = if least == 2 {
                "a row id and a column id"
            } else {
                "a row id, a column id and a value"
            };
            refuse!(
                "each row must hold {form}, but the file has {}",
                counted(columns.len(), "column")
            );
        }
        if let Some(&extra) = columns.get(3) {
            let (value, extra) = (grid.describe(columns[2]), grid.describe(extra));
            let others = if columns.len() > 4 { " and those after it" } else { "" };
            notes.push(format!("took the values from {value}, and ignored {extra}{others}"));
        }
        Ok(Self { ids: [columns[0], columns[1]], value: columns.get(2).copied() })
    }

    /// Hands all records to `merge`, in order.
    pub fn read<'a>(
        &self,
        grid: &Grid<'a>,
        decimal: Decimal,
        notes: &mut Vec<String>,
        merge: impl FnMut(Records<'a>) + Send,
    ) -> Outcome<LineMap> {
        grid.parse(
            false,
            notes,
            #[inline(always)]
            |records: &mut Records<'a>, column, cursor| {
                if Some(column) == self.value {
                    records.values.push(grid.number(cursor, column, decimal)?.unwrap_or(f64::NAN));
                    return Ok(());
                }
                let cell = cursor.cell()?;
                let ids = match column {
                    _ if column == self.ids[0] => &mut records.rows,
                    _ if column == self.ids[1] => &mut records.columns,
                    _ => return Ok(()),
                };
                let id = match cell {
                    Cow::Borrowed(cell) => Cow::Borrowed(tidy(cell)),
                    Cow::Owned(cell) => Cow::Owned(tidy(&cell).into()),
                };
                if id.is_empty() {
                    refuse!("{} is empty, but it must hold an id", grid.describe(column));
                }
                ids.push(id);
                Ok(())
            },
            merge,
        )
    }
}

/// Whether the first row of records is plainly a header. An id may be any text, so only an empty
/// one or a word for the value shows it.
pub(super) fn shows_header(first: &FirstRow) -> Outcome<bool> {
    let FirstRow { row, below, numeric, .. } = *first;
    let is_used =
        |column: &usize| below.iter().chain([row]).any(|row| !row.cell(*column).is_empty());
    let columns: Vec<_> = (0..numeric.len()).filter(is_used).take(3).collect();
    if columns.first().is_some_and(|&first| row.cell(first).is_empty()) {
        return Ok(true);
    }
    let [ids @ .., value] = &columns[..] else { return Ok(false) };
    let cell = row.cell(*value);
    if ids.len() < 2 || !numeric[*value] || Kind::of(cell) != Kind::Text {
        return Ok(false);
    }
    if starts_like_number(cell) || ids.iter().all(|&id| Kind::of(row.cell(id)).number().is_some()) {
        return Err(ambiguous(row, cell));
    }
    Ok(true)
}
