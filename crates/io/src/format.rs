use std::fmt;
use std::path::Path;
use std::str::FromStr;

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
    /// An Excel workbook.
    Xlsx,
    /// Word counts in the UCI bag-of-words format.
    Uci,
    /// Word counts in the format of LDA-C.
    Ldac,
    /// A Matrix Market file.
    MatrixMarket,
    /// A sparse matrix from `scipy.sparse.save_npz`.
    Npz,
}

/// Each format with its name, and then its other names. All serve as file extensions.
const SPELLINGS: [(Format, &str, &[&str]); 10] = [
    (Format::Folder, "folder", &[]),
    (Format::Lines, "lines", &[]),
    (Format::Json, "jsonl", &["json", "ndjson"]),
    (Format::Csv, "csv", &[]),
    (Format::Tsv, "tsv", &["tab"]),
    (Format::Xlsx, "xlsx", &["xlsm"]),
    (Format::Uci, "uci", &[]),
    (Format::Ldac, "ldac", &["lda-c"]),
    (Format::MatrixMarket, "mtx", &["mm"]),
    (Format::Npz, "npz", &[]),
];

impl Format {
    /// The name of each format. [`FromStr`] also takes other extensions, such as `json`.
    pub fn names() -> impl Iterator<Item = &'static str> {
        SPELLINGS.iter().map(|&(_, name, _)| name)
    }

    /// The format that a file's name implies, a final `.gz` aside.
    pub(crate) fn from_file_name(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_string_lossy().to_lowercase();
        let (_, extension) = name.strip_suffix(".gz").unwrap_or(&name).rsplit_once('.')?;
        extension.parse().ok().or_else(|| name.starts_with("docword.").then_some(Self::Uci))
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
#[error("unknown format {0:?}; the formats are {names}", names = Vec::from_iter(Format::names()).join(", "))]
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
