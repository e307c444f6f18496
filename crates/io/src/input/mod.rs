//! From a path to bytes, text, lines and numbers. Nothing here knows a format.

mod lines;
mod numbers;
mod source;
mod text;

pub(crate) use lines::{LineReader, line_number, lines};
pub(crate) use numbers::Scanner;
pub use source::read_text;
pub(crate) use source::{Source, check_size, is_stdin};
