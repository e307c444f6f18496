use std::io::{self, Write};
use std::path::Path;

use rayon::prelude::*;

use super::target::Target;
use crate::Result;
use crate::error::{Outcome, refuse};
use crate::numpy::{number_bytes, write_number_header};

/// About how many values one task formats, and how many tasks run between two writes.
const TASK_VALUES: usize = 1 << 13;
const BATCH_TASKS: usize = 32;

/// The most numbers in one output: 32 GiB as `.npy`, and about 80 as CSV.
const MAX_VALUES: u64 = 1 << 32;

/// A result with one row for each row of the input. It is computed as it is written, so it need
/// not fit in memory.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    /// The number of rows.
    pub count: usize,
    /// The header of each column of values.
    pub columns: &'a [String],
    /// Writes the values of the row with this number, from 0, over zeros. It is called once for
    /// each row, from several threads.
    pub fill: &'a (dyn Fn(usize, &mut [f64]) + Sync),
    /// Leading columns of names.
    pub names: &'a [RowNames<'a>],
}

/// A column of names in [`Rows`].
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

    pub fn write_body(&self, out: &mut dyn Write, rows: &Rows) -> io::Result<()> {
        match self {
            Self::Csv => stream(out, rows, |first, values| csv_rows(rows, first, values).into()),
            Self::Npy => stream(out, rows, |_, values| number_bytes(values)),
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

/// Refuses an output of this many rows and columns if it is past the limit, as [`write_rows`] would
/// after the work is done.
pub fn check_rows(path: &Path, count: usize, columns: usize) -> Result<()> {
    check_shape(count, columns).map_err(|problem| problem.in_file(path))
}

fn check_shape(count: usize, columns: usize) -> Outcome<()> {
    if (count as u64).saturating_mul(columns as u64) > MAX_VALUES {
        refuse!(
            "it would hold {count} × {columns} numbers, and the limit is {MAX_VALUES}; save the \
             model and apply it to the part that you need"
        );
    }
    Ok(())
}

impl Rows<'_> {
    pub(super) fn check(&self) -> Outcome<()> {
        let count = self.count;
        check_shape(count, self.columns.len())?;
        if self.columns.is_empty() {
            refuse!("the result has no columns");
        }
        if let Some(RowNames { names, .. }) = self.names.iter().find(|own| own.names.len() != count)
        {
            refuse!("{} names do not fit {count} rows", names.len());
        }
        Ok(())
    }
}

fn write(path: &Path, rows: &Rows) -> Outcome<()> {
    rows.check()?;
    let target = Target::of(path)?;
    let format = RowFormat::of(path, &target)?;
    target.write(|out| {
        match format {
            RowFormat::Csv => out.write_all(csv_header(rows).as_bytes())?,
            RowFormat::Npy => write_number_header(&mut *out, &[rows.count, rows.columns.len()])?,
        }
        format.write_body(out, rows)
    })
}

/// Fills and encodes runs of rows in parallel, while the batch before them is written. `encode` is
/// given the number of a run's first row, and its values.
fn stream(
    out: &mut dyn Write,
    rows: &Rows,
    encode: impl Fn(usize, &[f64]) -> Vec<u8> + Sync,
) -> io::Result<()> {
    let width = rows.columns.len();
    let step = TASK_VALUES.div_ceil(width);
    let encode_run = |first: usize| {
        let mut values = vec![0.0; step.min(rows.count - first) * width];
        (first..).zip(values.chunks_mut(width)).for_each(|(row, values)| (rows.fill)(row, values));
        encode(first, &values)
    };
    let mut write = |runs: Vec<Vec<u8>>| runs.iter().try_for_each(|run| out.write_all(run));
    let mut ready = Vec::new();
    for first in (0..rows.count).step_by(step * BATCH_TASKS) {
        let firsts = first..rows.count.min(first + step * BATCH_TASKS);
        let earlier = std::mem::take(&mut ready);
        rayon::in_place_scope(|scope| {
            scope.spawn(|_| ready = firsts.into_par_iter().step_by(step).map(encode_run).collect());
            write(earlier)
        })?;
    }
    write(ready)
}

pub(super) fn csv_header(rows: &Rows) -> String {
    let mut header = String::new();
    let names = rows.names.iter().map(|names| names.header);
    names
        .chain(rows.columns.iter().map(String::as_str))
        .for_each(|cell| push_text(&mut header, cell));
    end_row(&mut header);
    header
}

fn csv_rows(rows: &Rows, first: usize, values: &[f64]) -> String {
    // Room for numbers with all their digits.
    let (mut text, mut digits) = (String::with_capacity(24 * values.len()), zmij::Buffer::new());
    for (row, values) in (first..).zip(values.chunks(rows.columns.len())) {
        rows.names.iter().for_each(|column| push_text(&mut text, &column.names[row]));
        for &value in values {
            let number = digits.format(value);
            text.push_str(number.strip_suffix(".0").unwrap_or(number));
            text.push(',');
        }
        end_row(&mut text);
    }
    text
}

fn is_formula(cell: &str) -> bool {
    (cell.trim_start().starts_with(['=', '+', '-', '@']) || cell.starts_with(['\t', '\r']))
        && !cell.parse().is_ok_and(f64::is_finite)
}

/// A cell without the apostrophe that kept it from being run as a formula.
#[inline]
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|rest| is_formula(rest)).unwrap_or(cell)
}

/// Appends a cell and its comma.
fn push_text(text: &mut String, cell: &str) {
    // Spreadsheets in many countries split at semicolons, and some at tabs.
    let quote = if cell.contains([',', ';', '\t', '"', '\n', '\r']) { "\"" } else { "" };
    let guard = if is_formula(cell) { "'" } else { "" };
    text.extend([quote, guard, &cell.replace('"', "\"\""), quote, ","]);
}

fn end_row(text: &mut String) {
    text.pop();
    text.push('\n');
}
