//! What is wrong with a sheet.

use std::fmt;

/// Why a sheet describes nothing. Its text names the key, and is safe to print on a terminal.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SheetError {
    /// The line at fault, if there is one.
    pub line: Option<usize>,
    /// What is wrong, and the way out.
    pub cause: String,
}

impl fmt::Display for SheetError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.line {
            Some(line) => write!(formatter, "line {line}: {}", self.cause),
            None => formatter.write_str(&self.cause),
        }
    }
}

impl std::error::Error for SheetError {}

pub(super) type Outcome<T> = Result<T, SheetError>;

/// The start of a user's text, with its control characters spelled out.
pub(super) fn shown(text: &str) -> String {
    let spell = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() };
    text.chars().take(80).map(spell).collect()
}
