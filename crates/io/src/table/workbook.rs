use std::io::Cursor;

use calamine::{Data, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use super::Row;
use crate::error::{Outcome, Problem};
use crate::input::{Source, check_size};

/// The most rows that a worksheet has.
const MAX_ROWS: usize = 1 << 20;

pub(crate) struct Workbook(Xlsx<Cursor<Vec<u8>>>);

impl Workbook {
    pub fn open(source: Source) -> Outcome<Self> {
        Xlsx::new(Cursor::new(source.into_bytes()?)).map(Self).map_err(unreadable)
    }

    /// The names of the visible worksheets.
    pub fn sheets(&self) -> Vec<String> {
        let sheets = self.0.sheets_metadata().iter().filter(|sheet| {
            sheet.typ == SheetType::WorkSheet && sheet.visible == SheetVisible::Visible
        });
        sheets.map(|sheet| sheet.name.clone()).collect()
    }

    /// The rows up to the last that is filled, all as wide as the widest. Cells are read one by
    /// one, as a range would spend memory on every blank up to a stray cell in a far corner.
    pub fn rows(&mut self, sheet: &str) -> Outcome<Vec<Row<'static>>> {
        let mut cells = self.0.worksheet_cells_reader(sheet).map_err(unreadable)?;
        let (mut rows, mut bytes) = (Vec::<Row>::new(), 0);
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = cell.get_position();
            let (row, text) = (row as usize, Data::from(cell.get_value().clone()).to_string());
            if row >= MAX_ROWS {
                return Err(Problem::new(format!("a worksheet has at most {MAX_ROWS} rows")));
            }
            bytes += text.len() as u64;
            check_size(bytes)?;
            if !text.trim_start().is_empty() {
                rows.resize_with(rows.len().max(row + 1), Row::default);
                rows[row].push(column as usize, text.into());
            }
        }
        let width = rows.iter().map(|row| row.width).max().unwrap_or(0);
        for (row, line) in rows.iter_mut().zip(1..) {
            (row.line, row.width) = (line, width);
        }
        Ok(rows)
    }
}

fn unreadable(error: XlsxError) -> Problem {
    Problem::new(format!("this is not a readable xlsx workbook ({error})"))
}
