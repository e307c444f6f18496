use std::collections::HashSet;
use std::path::Path;

use crate::error::{Outcome, listed, refuse};
use crate::input::{Source, lines};

pub(crate) struct WordList {
    pub words: Vec<String>,
    /// The list is sorted but for a last line that has no ending. If that is one word too many, it is
    /// plainly the one to leave out. Copies of the KOS vocabulary end so.
    pub last_is_stray: bool,
}

/// Reads a word a line. A word's line is its number, so none may be blank.
pub(crate) fn read_vocabulary(path: &Path, notes: &mut Vec<String>) -> Outcome<WordList> {
    let text = Source::open(path)?.into_text()?.noted(notes);
    let words: Vec<String> = lines(text.trim_end()).map(|word| word.trim().into()).collect();
    if words.is_empty() {
        refuse!("the vocabulary holds no words");
    }
    if let Some(blank) = words.iter().position(String::is_empty) {
        refuse!(blank + 1 => "this line is blank; delete it, or write the word that belongs here");
    }
    let mut seen = HashSet::with_capacity(words.len());
    let repeated: Vec<_> = words.iter().filter(|&word| !seen.insert(word)).collect();
    if !repeated.is_empty() {
        notes.push(format!("listed more than once, and kept apart: {}", listed(repeated)));
    }
    let last_is_stray =
        !text.ends_with(['\n', '\r']) && words[..words.len() - 1].is_sorted() && !words.is_sorted();
    Ok(WordList { words, last_is_stray })
}
