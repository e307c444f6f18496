//! Rows that are written as they come.

use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use super::rows::{RowFormat, csv_header};
use super::target::{delivered, open_stream};
use super::{Rows, Target};
use crate::Result;
use crate::error::{Outcome, refuse};
use crate::numpy::write_number_header;

/// An output that grows while others read it. Unlike [`write_rows`](crate::write_rows) it is not
/// atomic, but after each call it is a complete file.
pub struct RowWriter {
    path: PathBuf,
    /// Opened with the first rows, so that a run without any leaves an older file alone.
    sink: Option<Sink>,
    count: usize,
}

enum Sink {
    Csv(Box<dyn Write + Send>),
    Npy(File),
}

impl RowWriter {
    /// A writer to a `.csv` or `.npy` file, or to a device or pipe.
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), sink: None, count: 0 }
    }

    /// Appends and flushes rows, which have the same columns each time. Returns whether anyone is
    /// still reading.
    pub fn write(&mut self, rows: &Rows) -> Result<bool> {
        self.append(rows).map_err(|problem| problem.in_file(&self.path))
    }

    fn append(&mut self, rows: &Rows) -> Outcome<bool> {
        rows.check()?;
        if rows.count == 0 {
            return Ok(true);
        }
        let sink = match &mut self.sink {
            Some(sink) => sink,
            unopened => unopened.insert(Sink::open(&self.path)?),
        };
        let written = sink.append(rows, self.count);
        self.count += rows.count;
        delivered(written)
    }
}

impl Sink {
    fn open(path: &Path) -> Outcome<Self> {
        let target = Target::of(path)?;
        Ok(match (RowFormat::of(path, &target)?, target) {
            (RowFormat::Csv, Target::File(file)) => Self::Csv(Box::new(File::create(file)?)),
            (RowFormat::Csv, Target::Stream(path)) => Self::Csv(open_stream(&path)?),
            (RowFormat::Npy, Target::File(file)) => Self::Npy(File::create(file)?),
            (RowFormat::Npy, Target::Stream(_)) => {
                refuse!("an array starts with its length, so it cannot grow in a pipe; use CSV")
            }
        })
    }

    fn append(&mut self, rows: &Rows, before: usize) -> io::Result<()> {
        match self {
            Self::Csv(out) => {
                if before == 0 {
                    out.write_all(csv_header(rows).as_bytes())?;
                }
                RowFormat::Csv.write_body(out, rows)?;
                out.flush()
            }
            Self::Npy(file) => {
                // Padding gives the header of any matrix one length, so it can be written over.
                let header = |file: &mut File, count| {
                    file.rewind()?;
                    write_number_header(file, &[count, rows.columns.len()])
                };
                if before == 0 {
                    header(file, 0)?;
                }
                file.seek(SeekFrom::End(0))?;
                RowFormat::Npy.write_body(file, rows)?;
                header(file, before + rows.count)
            }
        }
    }
}
