//! The matrix that a command is given.

use clap::{Args, ValueEnum};
use rankwise_core::Error;
use rankwise_io::{Format, MatrixFile, MatrixOptions, Order, Values, read_matrix};
use rankwise_linalg::{MatRef, Matrix};

use crate::input::Input;
use crate::progress::Spinner;

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "Tables")]
pub struct TableOptions {
    /// Columns to leave out, by header or by number from 1
    #[arg(long, value_name = "COLUMN,...", value_delimiter = ',')]
    skip: Vec<String>,

    /// The first row is a header [default: detected]
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The first row is data
    #[arg(long)]
    no_header: bool,

    /// The first column names the rows [default: detected]
    #[arg(long, conflicts_with = "no_row_names")]
    row_names: bool,

    /// The first column is data
    #[arg(long)]
    no_row_names: bool,

    /// The decimal mark [default: detected]
    #[arg(long, value_enum, value_name = "MARK")]
    decimal: Option<Decimal>,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Decimal {
    Point,
    Comma,
}

/// What a method makes of entries that a file leaves out.
#[derive(Clone, Copy, Default)]
pub struct Gaps {
    /// It fills in missing values, and so has a use for a row without any.
    pub filled: bool,
    /// Entries that a sparse file does not list are missing. Those that it lists twice cannot be added up.
    pub unlisted: bool,
    /// It has nothing to do without gaps, so a full table that looks like triplets is taken for them.
    pub needed: bool,
}

impl TableOptions {
    pub fn options(&self, input: Input<'_>, gaps: Gaps) -> MatrixOptions {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        MatrixOptions {
            format: input.layout.format,
            transpose: input.layout.transpose,
            vocabulary: input.layout.vocab.clone(),
            keep_empty_rows: gaps.filled,
            prefer_triplets: gaps.needed,
            refuse_repeats: gaps.unlisted,
            header: either(self.header, self.no_header),
            row_names: either(self.row_names, self.no_row_names),
            decimal_comma: self.decimal.map(|mark| mark == Decimal::Comma),
            skip_columns: self.skip.clone(),
            wanted_columns: Vec::new(),
        }
    }
}

/// A matrix that has been read.
pub struct Data {
    pub file: MatrixFile,
    pub name: String,
}

impl Data {
    pub fn new(file: MatrixFile, input: Input<'_>) -> Self {
        Self { file, name: input.name() }
    }

    pub fn read(input: Input<'_>, options: &MatrixOptions) -> rankwise_io::Result<Self> {
        let _spinner = Spinner::new("reading");
        Ok(Self::new(read_matrix(input.path, options)?, input))
    }

    pub fn matrix(&self) -> Matrix<'_> {
        as_matrix(&self.file.values)
    }

    pub fn is_triplets(&self) -> bool {
        self.file.format == Format::Triplets
    }

    /// A method's warning, in which each "row 3" or "column 3" has become a name, if there are names.
    pub fn rename(&self, warning: &str) -> String {
        let mut names: Option<&[String]> = None;
        let words = warning.split(' ').map(|word| {
            let number = word.trim_end_matches([',', ';', ':', '.']);
            let name =
                names.and_then(|names| names.get(number.parse::<usize>().ok()?.checked_sub(1)?));
            names = match word {
                "row" => self.file.names.rows.as_deref(),
                "column" => self.file.names.columns.as_deref(),
                _ => None,
            };
            match name.filter(|name| !name.is_empty()) {
                Some(name) => format!("{name:?}{}", &word[number.len()..]),
                None => word.into(),
            }
        });
        Vec::from_iter(words).join(" ")
    }

    /// A method's error, with the place in the file's own terms.
    pub fn explain(&self, error: Error) -> anyhow::Error {
        match error {
            Error::Entry { row, column, fault } => {
                anyhow::anyhow!("{}: {} {fault}", self.name, self.file.place(row, column))
            }
            error => anyhow::Error::new(error).context(self.name.clone()),
        }
    }
}

pub fn as_matrix(values: &Values) -> Matrix<'_> {
    match *values {
        Values::Sparse(ref sparse) => sparse.into(),
        Values::Dense { rows, columns, order: Order::RowMajor, ref values } => {
            MatRef::from_row_major_slice(values, rows, columns).into()
        }
        Values::Dense { rows, columns, order: Order::ColumnMajor, ref values } => {
            MatRef::from_column_major_slice(values, rows, columns).into()
        }
    }
}
