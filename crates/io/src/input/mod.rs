//! From a path to bytes, text, lines and numbers. Nothing here knows a format.

mod lines;
mod numbers;
mod source;
mod spelling;
mod text;

pub(crate) use lines::{LineReader, line_end, line_number, lines, pieces};
pub(crate) use numbers::Scanner;
pub use source::read_text;
pub(crate) use source::{Source, check_size, is_stdin};
pub(crate) use spelling::{Decimal, Kind, starts_like_number};
