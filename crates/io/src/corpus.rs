//! The one way in for documents and word counts: it settles the format and checks the options.

use std::path::{Path, PathBuf};

use rankwise_core::Csr;

use crate::documents::{self, Documents};
use crate::error::{Outcome, refuse, with_notes};
use crate::input::{Source, is_stdin, lines};
use crate::numpy::Archive;
use crate::sparse::{self, Layout, MatrixMarket, Width, WordList};
use crate::table::{DELIMITERS, Field};
use crate::{Format, Result};

/// How to read a corpus. An option that does not apply to the format is an error.
#[derive(Clone, Debug, Default)]
pub struct CorpusOptions {
    /// The format, in place of the one that the file's name and first lines imply.
    pub format: Option<Format>,
    /// The field or column that holds the text: a name in any letter case, or a number from 1.
    /// The default is `text`.
    pub text_field: Option<String>,
    /// A file that names the words of a count file, one a line.
    pub vocabulary: Option<PathBuf>,
    /// Whether a Matrix Market or SciPy matrix has its documents in columns.
    pub transpose: bool,
    /// The number of words of the model that is to be applied. Counts that come without a
    /// vocabulary must have this width, and need no telling name. Documents are not affected.
    pub expected_words: Option<usize>,
}

/// What was read.
#[derive(Clone, Debug, PartialEq)]
pub struct Corpus {
    /// The documents or their word counts; there is at least one document.
    pub content: Content,
    /// What the user should know, such as files that were skipped. Each note names its file and is
    /// safe to print on a terminal.
    pub notes: Vec<String>,
}

/// The two forms that a corpus takes.
#[derive(Clone, Debug, PartialEq)]
pub enum Content {
    /// Raw text.
    Documents(Documents),
    /// Word counts.
    Counts {
        /// A row for each document and a column for each word. Stored counts are positive and finite.
        counts: Csr,
        /// The word of each column.
        vocabulary: Option<Vec<String>>,
    },
}

/// Reads documents or word counts from a file, a folder or standard input (`-`).
pub fn read_corpus(path: &Path, options: &CorpusOptions) -> Result<Corpus> {
    let (format, source) = open(path, options).map_err(|problem| problem.in_file(path))?;
    let mut notes = Vec::new();
    let vocabulary = WordList::read(options.vocabulary.as_deref(), path, &mut notes)?;
    let content = with_notes(path, &mut notes, |notes| {
        let content = match source {
            Some(source) => read_file(source, format, options, vocabulary, notes)?,
            None => Content::Documents(documents::read_folder(path, notes)?),
        };
        let rows = match &content {
            Content::Documents(documents) => documents.texts.len(),
            Content::Counts { counts, .. } => counts.view().nrows(),
        };
        if rows == 0 {
            refuse!("it holds no documents");
        }
        Ok(content)
    })?;
    Ok(Corpus { content, notes })
}

/// The format, and the source unless it is a folder.
fn open(path: &Path, options: &CorpusOptions) -> Outcome<(Format, Option<Source>)> {
    let source = (is_stdin(path) || !path.is_dir()).then(|| Source::open(path)).transpose()?;
    let format = match (&source, options.format) {
        (None, None | Some(Format::Folder)) => Format::Folder,
        (None, Some(format)) => refuse!("this is a folder, so it cannot be read as {format}"),
        (Some(source), format) => match format.or_else(|| Format::from_file_name(path)) {
            Some(format) => format,
            None => recognise(&source.preview()?, options)?,
        },
    };
    check_options(format, options)?;
    Ok((format, source))
}

/// The format of a file whose name says nothing, from its first lines.
fn recognise(start: &str, options: &CorpusOptions) -> Outcome<Format> {
    if sparse::has_matrix_market_banner(start) {
        return Ok(Format::MatrixMarket);
    }
    let counts = sparse::count_format(start);
    if options.vocabulary.is_some() {
        return Ok(counts.unwrap_or(Format::Uci));
    }
    if let Some(format) = counts {
        if options.expected_words.is_none() {
            refuse!(
                "this looks like word counts, not text; name the words with --vocab FILE, or give \
                 --format {format} to go without them (--format lines reads it as text)"
            );
        }
        return Ok(format);
    }
    let opening: String = start.chars().filter(|c| !c.is_whitespace()).take(3).collect();
    if ["{\"", "[{\"", "[\""].iter().any(|json| opening.starts_with(json)) {
        return Ok(Format::Json);
    }
    let cells: Vec<_> = lines(start).next().unwrap_or_default().split(DELIMITERS).collect();
    if cells.len() > 1 && cells.iter().any(|cell| Field::TEXT.is(cell.trim_matches('"'))) {
        refuse!("this looks like a table; give --format csv, or --format lines to read it as text");
    }
    Ok(Format::Lines)
}

fn check_options(format: Format, options: &CorpusOptions) -> Outcome<()> {
    use Format::{Csv, Json, MatrixMarket, Npz, Tsv, Xlsx};
    let (option, formats) =
        if options.text_field.is_some() && !matches!(format, Json | Csv | Tsv | Xlsx) {
            ("--text", "jsonl, csv, tsv and xlsx")
        } else if options.vocabulary.is_some() && !format.holds_counts() {
            ("--vocab", "uci, ldac, mtx and npz")
        } else if options.transpose && !matches!(format, MatrixMarket | Npz) {
            ("--transpose", "mtx and npz")
        } else {
            return Ok(());
        };
    Err(format.refusal_of(option, formats))
}

fn read_file(
    source: Source,
    format: Format,
    options: &CorpusOptions,
    vocabulary: Option<WordList>,
    notes: &mut Vec<String>,
) -> Outcome<Content> {
    let field =
        options.text_field.as_deref().map_or(Field::TEXT, |name| Field::new(name, "--text"));
    let model = |words| Width { words, owner: "the model", last_is_stray: false };
    let width = vocabulary.as_ref().map(WordList::width).or(options.expected_words.map(model));
    let layout =
        Layout { width, transpose: options.transpose, counts: true, refuse_repeats: false };
    let counts = match format {
        Format::Folder => refuse!("this is not a folder"),
        Format::Lines => return documents::read_lines(source, notes).map(Content::Documents),
        Format::Json => return documents::read_json(source, field, notes).map(Content::Documents),
        Format::Csv => {
            return documents::read_csv(source, ',', field, notes).map(Content::Documents);
        }
        Format::Tsv => {
            return documents::read_csv(source, '\t', field, notes).map(Content::Documents);
        }
        Format::Xlsx => return documents::read_xlsx(source, field, notes).map(Content::Documents),
        Format::Uci => sparse::read_uci(source, layout, notes)?,
        Format::Ldac => sparse::read_ldac(source, layout, notes)?,
        Format::MatrixMarket => MatrixMarket::open(source, layout)?.into_sparse(notes)?,
        Format::Npz => sparse::read_scipy(Archive::open(source)?, layout, notes)?,
        Format::Table | Format::Npy | Format::Triplets | Format::Tns | Format::Fasta => {
            refuse!("the format {format} is not for documents; {}", documents::HOW_TO_SAVE_COUNTS)
        }
    };
    let vocabulary = vocabulary.map(|list| list.for_columns(counts.view().ncols(), notes));
    Ok(Content::Counts { counts, vocabulary })
}
