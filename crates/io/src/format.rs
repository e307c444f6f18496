use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::error::Problem;

/// A format in which input comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// A folder of text files, one document each.
    Folder,
    /// One document a line.
    Lines,
    /// JSON Lines, or one JSON array.
    Json,
    /// A table whose delimiter is a comma, semicolon, tab or bar.
    Csv,
    /// The same, but a tab is tried first.
    Tsv,
    /// A table of numbers with any delimiter, as a rule blanks.
    Table,
    /// An Excel workbook.
    Xlsx,
    /// Word counts in the UCI bag-of-words format.
    Uci,
    /// Word counts in the format of LDA-C.
    Ldac,
    /// A Matrix Market file.
    MatrixMarket,
    /// A sparse matrix from `scipy.sparse.save_npz`, or an archive of one array.
    Npz,
    /// A NumPy array.
    Npy,
    /// A table of a row id, a column id and a value.
    Triplets,
    /// A sparse tensor in the format of FROSTT.
    Tns,
    /// Named sequences of letters.
    Fasta,
}

/// Each format with its name, and then its other names. All serve as file extensions.
const SPELLINGS: [(Format, &str, &[&str]); 15] = [
    (Format::Folder, "folder", &[]),
    (Format::Lines, "lines", &[]),
    (Format::Json, "jsonl", &["json", "ndjson"]),
    (Format::Csv, "csv", &[]),
    (Format::Tsv, "tsv", &["tab"]),
    (Format::Table, "table", &[]),
    (Format::Xlsx, "xlsx", &["xlsm"]),
    (Format::Uci, "uci", &[]),
    (Format::Ldac, "ldac", &["lda-c"]),
    (Format::MatrixMarket, "mtx", &["mm"]),
    (Format::Npz, "npz", &[]),
    (Format::Npy, "npy", &[]),
    (Format::Triplets, "triplets", &[]),
    (Format::Tns, "tns", &[]),
    (Format::Fasta, "fasta", &["fa", "fas", "fna", "faa"]),
];

impl Format {
    /// The name of each format.
    pub fn names() -> impl Iterator<Item = &'static str> {
        Self::names_but(&[])
    }

    /// The name of each format that [`read_corpus`](crate::read_corpus) takes. [`FromStr`] also
    /// knows other extensions, such as `json`.
    pub fn corpus_names() -> impl Iterator<Item = &'static str> {
        Self::names_but(&[Self::Table, Self::Npy, Self::Triplets, Self::Tns, Self::Fasta])
    }

    /// The name of each format that [`read_matrix`](crate::read_matrix) takes.
    pub fn matrix_names() -> impl Iterator<Item = &'static str> {
        Self::names_but(&[Self::Folder, Self::Lines, Self::Json, Self::Tns, Self::Fasta])
    }

    /// The name of each format that [`read_tensor`](crate::read_tensor) takes.
    pub fn tensor_names() -> impl Iterator<Item = &'static str> {
        ["npy", "npz", "tns"].into_iter()
    }

    /// The name of each format that [`read_sequences`](crate::read_sequences) takes.
    pub fn sequence_names() -> impl Iterator<Item = &'static str> {
        ["fasta", "lines", "csv", "tsv", "table", "xlsx", "npy", "npz"].into_iter()
    }

    fn names_but(others: &[Self]) -> impl Iterator<Item = &'static str> {
        SPELLINGS.iter().filter(|(format, ..)| !others.contains(format)).map(|&(_, name, _)| name)
    }

    /// The format that a file's name implies, a final `.gz` aside.
    pub(crate) fn from_file_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
        extension.parse().ok().or_else(|| name.starts_with("docword.").then_some(Self::Uci))
    }

    /// The complaint that an option is only for other formats.
    pub(crate) fn refusal_of(self, option: &str, formats: &str) -> Problem {
        Problem::new(format!(
            "{option} is for {formats}, but the format here is {self}; drop it or give --format"
        ))
    }

    pub(crate) fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv | Self::Table | Self::Xlsx)
    }

    pub(crate) fn holds_counts(self) -> bool {
        matches!(self, Self::Uci | Self::Ldac | Self::MatrixMarket | Self::Npz)
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let spelling = SPELLINGS.iter().find(|(format, ..)| format == self);
        formatter.pad(spelling.ok_or(fmt::Error)?.1)
    }
}

/// A name that no [`Format`] has.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown format {0:?}; the formats are {names}", names = Vec::from_iter(Format::names_but(&[])).join(", "))]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        let lower = name.to_lowercase();
        let mut spellings = SPELLINGS.iter();
        let found = spellings.find(|(_, name, others)| *name == lower || others.contains(&&*lower));
        found.map(|&(format, ..)| format).ok_or_else(|| UnknownFormat(name.into()))
    }
}
