//! Tensors: dense from NumPy, sparse from FROSTT.

use std::path::Path;

use crate::error::{Outcome, refuse, with_notes};
use crate::input::Source;
use crate::numpy::{Archive, NPY_MAGIC, ZIP_MAGIC, read_array};
use crate::sparse::read_frostt;
use crate::{Format, Order, Result};

/// How to read a tensor.
#[derive(Clone, Copy, Debug, Default)]
pub struct TensorOptions {
    /// The format. Without it NumPy's files are known by their content, and text is FROSTT unless its
    /// extension is another format's.
    pub format: Option<Format>,
    /// Whether to reverse the order of the modes, as NumPy's `.T` does. It copies nothing.
    pub transpose: bool,
}

/// A tensor from a file. It has at least one mode, and none is empty.
#[derive(Clone, Debug, PartialEq)]
pub struct TensorFile {
    /// The length of each mode. In a sparse tensor that is the largest index listed.
    pub shape: Vec<usize>,
    /// The numbers.
    pub values: TensorValues,
    /// What the user should know. Each note names its file and is safe to print on a terminal.
    pub notes: Vec<String>,
}

/// The numbers of a tensor.
#[derive(Clone, Debug, PartialEq)]
pub enum TensorValues {
    /// Every entry.
    Dense {
        /// Row-major if the last index changes fastest, column-major if the first does.
        order: Order,
        /// The entries in that order.
        values: Vec<f64>,
    },
    /// The entries listed, each once, in no promised order.
    Sparse {
        /// For each mode, every entry's index from 0.
        indices: Vec<Vec<u32>>,
        /// Every entry's value.
        values: Vec<f64>,
    },
}

/// Reads a tensor from a file or standard input (`-`).
pub fn read_tensor(path: &Path, options: &TensorOptions) -> Result<TensorFile> {
    let mut notes = Vec::new();
    let (mut shape, mut values) =
        with_notes(path, &mut notes, |notes| read(path, options.format, notes))?;
    if options.transpose {
        shape.reverse();
        match &mut values {
            TensorValues::Dense { order: order @ Order::RowMajor, .. } => {
                *order = Order::ColumnMajor
            }
            TensorValues::Dense { order, .. } => *order = Order::RowMajor,
            TensorValues::Sparse { indices, .. } => indices.reverse(),
        }
    }
    Ok(TensorFile { shape, values, notes })
}

fn read(
    path: &Path,
    format: Option<Format>,
    notes: &mut Vec<String>,
) -> Outcome<(Vec<usize>, TensorValues)> {
    let source = Source::open(path)?;
    let mut magic = [(NPY_MAGIC, Format::Npy), (ZIP_MAGIC, Format::Npz)].into_iter();
    let shown =
        magic.find_map(|(magic, format)| source.head().starts_with(magic).then_some(format));
    match format.or(shown).or_else(|| Format::from_file_name(path)).unwrap_or(Format::Tns) {
        Format::Tns => read_frostt(source, notes),
        Format::Npy => read_array(None, source),
        Format::Npz => {
            let mut archive = Archive::open(source)?;
            let only = archive.only_array("not")?;
            read_array(Some(&only), archive.reader(&only)?)
        }
        format => refuse!(
            "a tensor comes as npy, npz or tns, not as {format}; if each line has an entry's indices and \
             value, give --format tns"
        ),
    }
}
