//! Sequences of symbols or of measurements.

mod fasta;
mod file;
mod spelled;

use std::path::Path;

pub use fasta::{Fasta, Record, read_fasta};
pub use file::SequenceFile;
pub use spelled::Split;

use crate::error::{Outcome, refuse, with_notes};
use crate::input::Source;
use crate::matrix::{check_options, read_opened};
use crate::numpy::{NPY_MAGIC, ZIP_MAGIC, holds_integers};
use crate::{Format, MatrixFile, MatrixOptions, Result};

/// How to read sequences.
#[derive(Clone, Debug, Default)]
pub struct SequenceOptions {
    /// Whether the observations are symbols or measurements, in place of what the file implies.
    pub symbolic: Option<bool>,
    /// How lines of text are cut into symbols, in place of what they imply.
    pub split: Option<Split>,
    /// The format, and how to read a table or an array.
    pub matrix: MatrixOptions,
}

/// What was observed, step by step.
#[derive(Clone, Debug)]
pub enum Observations {
    /// A symbol at each step.
    Symbols(SequenceFile),
    /// A row of numbers at each step.
    Measurements(Box<MatrixFile>),
}

/// Reads sequences from a file or standard input (`-`). FASTA, integer arrays and lines of text hold symbols;
/// other arrays, and tables that have fractions or a header, hold measurements.
pub fn read_sequences(path: &Path, options: &SequenceOptions) -> Result<Observations> {
    let source = Source::open(path).map_err(|problem| problem.in_file(path))?;
    let format = options.matrix.format.or_else(|| Format::from_file_name(path));
    let content = Content::of(&source, format, options).map_err(|problem| problem.in_file(path))?;
    if let Content::Numbers { symbolic } = content {
        let file = read_opened(path, source, &options.matrix)?;
        return if options.symbolic.unwrap_or(symbolic) {
            let symbols = SequenceFile::from_matrix(file).map_err(|problem| problem.in_file(path));
            symbols.map(Observations::Symbols)
        } else {
            Ok(Observations::Measurements(Box::new(file)))
        };
    }
    let mut notes = Vec::new();
    let file = with_notes(path, &mut notes, |notes| {
        let tabular = format.is_some_and(Format::is_table);
        let format = if content == Content::Fasta { Format::Fasta } else { Format::Lines };
        check_options(format, &options.matrix)?;
        if options.matrix.transpose {
            return Err(format.refusal_of("--transpose", "tables and arrays"));
        }
        let text = source.into_text()?.noted(notes);
        match content {
            Content::Fasta => Ok(SequenceFile::from_records(fasta::records(&text)?)),
            _ => spelled::read(&text, options.split, tabular, notes),
        }
    })?;
    Ok(Observations::Symbols(SequenceFile { notes, ..file }))
}

#[derive(Clone, Copy, PartialEq)]
enum Content {
    Fasta,
    Lines,
    /// A table or an array, and whether its type implies symbols.
    Numbers {
        symbolic: bool,
    },
}

impl Content {
    fn of(source: &Source, format: Option<Format>, options: &SequenceOptions) -> Outcome<Self> {
        let (head, matrix) = (source.head(), &options.matrix);
        let content = if head.starts_with(NPY_MAGIC) {
            Self::Numbers { symbolic: holds_integers(head) }
        } else if head.starts_with(ZIP_MAGIC) {
            Self::Numbers { symbolic: false }
        } else {
            let start = source.preview()?;
            let about_tables =
                matrix.header.or(matrix.row_names).or(matrix.decimal_comma).is_some()
                    || !matrix.skip_columns.is_empty()
                    || matrix.transpose;
            match format {
                Some(Format::Fasta) => Self::Fasta,
                _ if matrix.format.is_none() && fasta::has_header(&start) => Self::Fasta,
                Some(Format::Lines) => Self::Lines,
                _ if options.split.is_some() => Self::Lines,
                Some(format) if !format.is_table() => Self::Numbers { symbolic: false },
                _ if options.symbolic == Some(false)
                    || about_tables
                    || spelled::is_table(&start) =>
                {
                    Self::Numbers { symbolic: false }
                }
                _ => Self::Lines,
            }
        };
        if options.split.is_some() && content != Self::Lines {
            refuse!("--symbols is for lines of text, which this is not; drop it");
        } else if options.symbolic == Some(false) && !matches!(content, Self::Numbers { .. }) {
            refuse!("it holds symbols, but Gaussian emissions need a table or an array of numbers");
        }
        Ok(content)
    }
}
