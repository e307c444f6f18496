use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use rayon::prelude::*;

use super::target::Target;
use crate::Result;
use crate::error::{Outcome, refuse};
use crate::numpy::write_numbers;

/// About how many values one task formats, and how many tasks run between two writes.
const TASK_VALUES: usize = 1 << 13;
const BATCH_TASKS: usize = 32;

/// A result with one row for each row of the input.
#[derive(Clone, Copy, Debug)]
pub struct Rows<'a> {
    /// The values, row after row.
    pub values: &'a [f64],
    /// The header of each column.
    pub columns: &'a [String],
    /// A leading column of names.
    pub names: Option<RowNames<'a>>,
}

/// The names of [`Rows`].
#[derive(Clone, Copy, Debug)]
pub struct RowNames<'a> {
    /// The header above them, such as `"id"`.
    pub header: &'a str,
    /// One for each row.
    pub names: &'a [String],
}

pub(super) enum RowFormat {
    Csv,
    Npy,
}

impl RowFormat {
    pub fn of(path: &Path, target: &Target) -> Outcome<Self> {
        let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
        match (extension.to_str(), target) {
            (Some("npy"), _) => Ok(Self::Npy),
            (Some("csv"), _) | (_, Target::Stream(_)) => Ok(Self::Csv),
            _ => refuse!("the name must end in .csv or .npy"),
        }
    }
}

/// Writes rows as `.csv`, or their values alone as `.npy`, in the manner of
/// [`write_bytes`](crate::write_bytes). A device or pipe with neither extension gets CSV.
///
/// In CSV a number has the fewest digits that give it back exactly, and a name or header that a
/// spreadsheet would run as a formula gets a leading apostrophe.
pub fn write_rows(path: &Path, rows: &Rows) -> Result<()> {
    write(path, rows).map_err(|problem| problem.in_file(path))
}

fn write(path: &Path, rows: &Rows) -> Outcome<()> {
    let (values, width) = (rows.values.len(), rows.columns.len());
    let height = rows.names.map_or(values / width.max(1), |names| names.names.len());
    if width == 0 || height * width != values {
        refuse!("{values} values do not make {height} rows of {width} columns");
    }
    let target = Target::of(path)?;
    match RowFormat::of(path, &target)? {
        RowFormat::Csv => target.write(|out| write_csv(out, rows, height)),
        RowFormat::Npy => target.write(|out| write_numbers(out, &[height, width], rows.values)),
    }
}

fn write_csv(out: &mut dyn Write, rows: &Rows, height: usize) -> io::Result<()> {
    let mut header = String::new();
    let name_header = rows.names.map(|names| names.header);
    for cell in name_header.into_iter().chain(rows.columns.iter().map(String::as_str)) {
        push_text(&mut header, cell);
    }
    end_row(&mut header);
    out.write_all(header.as_bytes())?;

    let step = TASK_VALUES.div_ceil(rows.columns.len());
    let starts: Vec<usize> = (0..height).step_by(step).collect();
    for batch in starts.chunks(BATCH_TASKS) {
        let texts =
            batch.par_iter().map(|&start| format_rows(rows, start..height.min(start + step)));
        texts.collect::<Vec<_>>().iter().try_for_each(|text| out.write_all(text.as_bytes()))?;
    }
    Ok(())
}

fn format_rows(rows: &Rows, range: Range<usize>) -> String {
    let (mut text, mut digits) = (String::new(), zmij::Buffer::new());
    let width = rows.columns.len();
    for row in range {
        if let Some(RowNames { names, .. }) = rows.names {
            push_text(&mut text, &names[row]);
        }
        for &value in &rows.values[row * width..][..width] {
            text.push_str(digits.format(value));
            text.push(',');
        }
        end_row(&mut text);
    }
    text
}

/// Appends a cell and its comma.
fn push_text(text: &mut String, cell: &str) {
    let is_formula = (cell.trim_start().starts_with(['=', '+', '-', '@'])
        || cell.starts_with(['\t', '\r']))
        && !cell.parse().is_ok_and(f64::is_finite);
    // Spreadsheets in many countries split at semicolons, and some at tabs.
    let quote = if cell.contains([',', ';', '\t', '"', '\n', '\r']) { "\"" } else { "" };
    let guard = if is_formula { "'" } else { "" };
    text.extend([quote, guard, &cell.replace('"', "\"\""), quote, ","]);
}

fn end_row(text: &mut String) {
    text.pop();
    text.push('\n');
}
