//! Rows of cells from delimited text and from worksheets, whatever the cells hold.

mod delimited;
mod field;
mod header;
mod row;
mod workbook;

pub(crate) use delimited::{DELIMITERS, open_delimited};
pub(crate) use field::Field;
pub(crate) use header::Header;
pub(crate) use row::Row;
pub(crate) use workbook::Workbook;
