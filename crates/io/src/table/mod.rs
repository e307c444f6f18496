//! Rows of cells from delimited text and from worksheets, whatever the cells hold.

mod body;
mod cursor;
mod decimal;
mod delimited;
mod dialect;
mod field;
mod grid;
mod grid_text;
mod header;
mod heading;
mod outline;
mod row;
mod tally;
mod workbook;

pub(crate) use cursor::Cursor;
pub(crate) use delimited::{DELIMITERS, open_delimited};
pub(crate) use dialect::{FEW_ROWS, is_all_numbers};
pub(crate) use field::Field;
pub(crate) use grid::{Grid, tidy};
pub(crate) use grid_text::GridText;
pub(crate) use header::Header;
pub(crate) use heading::Heading;
pub(crate) use outline::FirstRow;
pub(crate) use row::Row;
pub(crate) use tally::{LineMap, Tally};
pub(crate) use workbook::{Workbook, is_workbook};
