use std::fmt::Display;
use std::path::{Path, PathBuf};

use crate::input::is_stdin;

/// The result of reading or writing a file.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a file could not be read or written. Its text is safe to print on a terminal.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", located(path, *line, cause))]
#[non_exhaustive]
pub struct Error {
    /// The file or folder at fault.
    pub path: PathBuf,
    /// The line, or a worksheet's row, counted from 1.
    pub line: Option<usize>,
    /// What is wrong and, where there is one, the way out.
    pub cause: String,
}

/// An [`Error`] that does not know its file yet.
#[derive(Clone, Debug)]
pub(crate) struct Problem {
    pub line: Option<usize>,
    pub cause: String,
}

/// The result of work inside one file.
pub(crate) type Outcome<T> = std::result::Result<T, Problem>;

impl Problem {
    pub fn new(cause: impl Display) -> Self {
        Self { line: None, cause: cause.to_string() }
    }

    pub fn on_line(self, line: usize) -> Self {
        Self { line: Some(line), ..self }
    }

    pub fn in_file(self, path: &Path) -> Error {
        Error { path: path.into(), line: self.line, cause: self.cause }
    }
}

impl From<std::io::Error> for Problem {
    fn from(error: std::io::Error) -> Self {
        Self::new(error)
    }
}

/// Returns a [`Problem`] with a formatted cause, on a line if one comes before `=>`.
macro_rules! refuse {
    ($line:expr => $($cause:tt)+) => {
        return Err($crate::error::Problem::new(format!($($cause)+)).on_line($line))
    };
    ($($cause:tt)+) => {
        return Err($crate::error::Problem::new(format!($($cause)+)))
    };
}
pub(crate) use refuse;

/// A message behind the place that it is about, with control characters spelled out.
pub(crate) fn located(path: &Path, line: Option<usize>, message: &str) -> String {
    let file = if is_stdin(path) { "standard input".into() } else { path.to_string_lossy() };
    let line = line.map(|line| format!(", line {line}")).unwrap_or_default();
    printable(&format!("{file}{line}: {message}"))
}

/// Text with its control characters spelled out.
pub(crate) fn printable(text: &str) -> String {
    let spell = |c: char| if c.is_control() { c.escape_debug().to_string() } else { c.to_string() };
    text.chars().map(spell).collect()
}

/// Runs `read`, and puts the file's name on its notes and its error.
pub(crate) fn with_notes<T>(
    path: &Path,
    notes: &mut Vec<String>,
    read: impl FnOnce(&mut Vec<String>) -> Outcome<T>,
) -> Result<T> {
    let mut own = Vec::new();
    let value = read(&mut own).map_err(|problem| problem.in_file(path))?;
    notes.extend(own.iter().map(|note| located(path, None, note)));
    Ok(value)
}

/// The start of a user's text, in quotes.
pub(crate) fn quoted(text: &str) -> String {
    match text.char_indices().nth(80) {
        Some((end, _)) => format!("\"{}...\"", &text[..end]),
        None => format!("\"{text}\""),
    }
}

/// The first of some names, in quotes.
pub(crate) fn listed(names: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let mut names = names.into_iter();
    let shown: Vec<_> = names.by_ref().take(30).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 if shown.is_empty() => "none".into(),
        0 => shown.join(", "),
        more => format!("{} and {more} more", shown.join(", ")),
    }
}

/// A number with its noun, whose plural ends in "s".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// A clause that offers the name nearest to a mistyped one, or nothing if none is near.
pub(crate) fn suggestion<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> String {
    const LEAST_LIKENESS: f64 = 0.7;
    let folded = |text: &str| String::from_iter(text.to_lowercase().chars().take(80));
    let scored = names.map(|name| (strsim::jaro_winkler(&folded(typed), &folded(name)), name));
    let nearest = scored.min_by(|a, b| b.0.total_cmp(&a.0)).filter(|best| best.0 >= LEAST_LIKENESS);
    nearest.map(|(_, name)| format!("; did you mean {}?", quoted(name))).unwrap_or_default()
}
