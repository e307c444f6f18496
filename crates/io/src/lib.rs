#![doc = include_str!("../README.md")]

mod corpus;
mod counts;
mod documents;
mod error;
mod format;
mod input;
mod model;
mod numpy;
mod output;
mod table;

pub use corpus::{Content, Corpus, CorpusOptions, read_corpus};
pub use documents::Documents;
pub use error::{Error, Result};
pub use format::{Format, UnknownFormat};
pub use input::read_text;
pub use model::{read_model, write_model};
pub use output::{
    Output, RowNames, Rows, check_outputs, is_standard_output, write_bytes, write_rows,
};
