//! The one way in for matrices: it settles the format and checks the options.

mod align;
mod cells;
mod column;
mod file;
mod first_row;
mod frame;
mod graph;
mod groups;
mod ids;
mod numeric;
mod pairs;
mod records;
mod roles;
mod triplets;
mod values;

use std::path::{Path, PathBuf};

pub use file::MatrixFile;
pub use frame::{
    Choice, Coding, Columns, Followed, Frame, FrameStream, Schema, Variable, follow_frame,
    read_frame,
};
pub use graph::{GraphFile, GraphOptions, read_graph};
pub use groups::{Groups, read_groups, read_labels};
pub use pairs::{PairOptions, Pairs, read_pairs};
pub use values::{Order, Values};
pub(crate) use values::{room_for, zeros};

use crate::error::{Outcome, refuse, with_notes};
use crate::input::Source;
use crate::numpy::{Archive, NPY_MAGIC, ZIP_MAGIC, read_dense};
use crate::sparse::{self, Layout, MatrixMarket, WordList};
use crate::table::{GridText, is_workbook};
use crate::{Format, Result};

/// How to read a matrix. An option that does not apply to the format is an error.
#[derive(Clone, Debug, Default)]
pub struct MatrixOptions {
    /// The format, in place of the one that the file's content and name imply.
    pub format: Option<Format>,
    /// Whether the file has its observations in columns. The options about tables speak of the
    /// file's own rows and columns.
    pub transpose: bool,
    /// A file that names the columns, or the words of UCI and LDA-C, one a line.
    pub vocabulary: Option<PathBuf>,
    /// Whether a table's row of empty cells is a row of missing values. If not, it is skipped.
    pub keep_empty_rows: bool,
    /// Whether a table that looks like triplets, and has no missing value, is read as triplets
    /// when no format is given.
    pub prefer_triplets: bool,
    /// Whether a sparse file may not list an entry twice. If it may, the values are added up.
    /// Triplets never may.
    pub refuse_repeats: bool,
    /// Whether a table or triplets have a header, in place of what their first rows imply.
    pub header: Option<bool>,
    /// Whether a table's first column names the rows, in place of what it implies.
    pub row_names: Option<bool>,
    /// Whether the decimal mark is a comma, in place of what the numbers imply.
    pub decimal_comma: Option<bool>,
    /// Columns of a table or of triplets to leave out: a header in any letter case, or a number
    /// from 1.
    pub skip_columns: Vec<String>,
    /// The columns of the model that the matrix is for. In a table they are data, and any other column
    /// of text is left out with a note.
    pub wanted_columns: Vec<String>,
}

/// Reads a matrix from a file or standard input (`-`).
pub fn read_matrix(path: &Path, options: &MatrixOptions) -> Result<MatrixFile> {
    read_opened(path, Source::open(path).map_err(|problem| problem.in_file(path))?, options)
}

pub(crate) fn read_opened(
    path: &Path,
    source: Source,
    options: &MatrixOptions,
) -> Result<MatrixFile> {
    let format = settle_format(path, &source, options).map_err(|problem| problem.in_file(path))?;
    let mut notes = Vec::new();
    let words = WordList::read(options.vocabulary.as_deref(), path, &mut notes)?;
    let mut file =
        with_notes(path, &mut notes, |notes| read(source, format, options, words, notes))?;
    (file.notes, file.origin.path) = (notes, path.into());
    Ok(file)
}

fn settle_format(path: &Path, source: &Source, options: &MatrixOptions) -> Outcome<Format> {
    let format = match options.format {
        Some(format) => format,
        None => recognise(path, source, options)?,
    };
    check_options(format, options).map(|()| format)
}

/// Refuses an option that does not apply to the format.
pub(crate) fn check_options(format: Format, options: &MatrixOptions) -> Outcome<()> {
    let cells = format.is_table() || format == Format::Triplets;
    const CELLS: &str = "tables and triplets";
    for (option, given, applies, formats) in [
        ("--vocab", options.vocabulary.is_some(), !cells, "uci, ldac, mtx, npz and npy"),
        ("--header or --no-header", options.header.is_some(), cells, CELLS),
        ("--decimal", options.decimal_comma.is_some(), cells, CELLS),
        ("--skip", !options.skip_columns.is_empty(), cells, CELLS),
        ("--row-names or --no-row-names", options.row_names.is_some(), format.is_table(), "tables"),
    ] {
        if given && !applies {
            return Err(format.refusal_of(option, formats));
        }
    }
    Ok(())
}

fn recognise(path: &Path, source: &Source, options: &MatrixOptions) -> Outcome<Format> {
    let named = Format::from_file_name(path);
    if source.head().starts_with(NPY_MAGIC) {
        return Ok(Format::Npy);
    } else if source.head().starts_with(ZIP_MAGIC) {
        let is_workbook = named == Some(Format::Xlsx) || is_workbook(source.head());
        return Ok(if is_workbook { Format::Xlsx } else { Format::Npz });
    } else if let Some(binary @ (Format::Npy | Format::Npz | Format::Xlsx)) = named {
        return Ok(binary);
    }
    let start = source.preview()?;
    if sparse::has_matrix_market_banner(&start) {
        return Ok(Format::MatrixMarket);
    }
    let fallback = if options.vocabulary.is_some() { Format::Uci } else { Format::Table };
    Ok(named.or_else(|| sparse::count_format(&start)).unwrap_or(fallback))
}

fn read(
    source: Source,
    format: Format,
    options: &MatrixOptions,
    mut words: Option<WordList>,
    notes: &mut Vec<String>,
) -> Outcome<MatrixFile> {
    let width = words.as_ref().map(WordList::width);
    let numbers = Layout { refuse_repeats: options.refuse_repeats, ..Layout::default() };
    let counts = Layout { width, counts: true, ..numbers };
    let plain = |values| MatrixFile::new(values, format);
    let mut file = match format {
        Format::Csv | Format::Tsv | Format::Table | Format::Xlsx => numeric::read_cells(
            &GridText::read(source, format == Format::Xlsx, notes)?,
            format,
            options,
            notes,
        )?,
        Format::Triplets => {
            triplets::read_triplets(&GridText::read(source, false, notes)?, options, notes)?
        }
        Format::Npy => plain(read_dense(None, source)?),
        Format::Npz => plain(read_archive(Archive::open(source)?, numbers, notes)?),
        Format::MatrixMarket => plain(MatrixMarket::open(source, numbers)?.into_values(notes)?),
        Format::Uci => plain(Values::Sparse(sparse::read_uci(source, counts, notes)?)),
        Format::Ldac => plain(Values::Sparse(sparse::read_ldac(source, counts, notes)?)),
        Format::Fasta => refuse!("fasta is a format of sequences; give it to hmm or tree"),
        Format::Tns => refuse!("tns is a format of tensors; decompose one with cp or tucker"),
        Format::Folder | Format::Lines | Format::Json => refuse!(
            "{format} is a format of text, not of numbers; a matrix comes as {}",
            Vec::from_iter(Format::matrix_names()).join(", ")
        ),
    };
    let (rows, columns) = file.values.shape();
    if rows == 0 || columns == 0 {
        refuse!("it holds no numbers: the matrix is {rows} by {columns}");
    }
    file.origin.open_names = file.format == Format::Triplets || words.is_some();
    // These two say which axis has the words. Elsewhere it is the one that ends up as columns.
    if let Some(words) = words.take_if(|_| matches!(format, Format::Uci | Format::Ldac)) {
        file.names.columns = Some(words.for_columns(columns, notes));
    }
    if options.transpose {
        file.transpose()?;
    }
    if let Some(words) = words {
        words.width().check(file.values.shape(), options.transpose)?;
        file.names.columns = Some(words.for_columns(file.values.shape().1, notes));
    }
    Ok(file)
}

fn read_archive(mut archive: Archive, layout: Layout, notes: &mut Vec<String>) -> Outcome<Values> {
    if sparse::is_scipy(&archive) {
        return sparse::read_scipy(archive, layout, notes).map(Values::Sparse);
    }
    let only = archive.only_array("neither a matrix from scipy.sparse.save_npz nor")?;
    read_dense(Some(&only), archive.reader(&only)?)
}
