use std::collections::HashSet;
use std::path::Path;

use super::Width;
use crate::Result;
use crate::error::{Outcome, Problem, listed, quoted, refuse, with_notes};
use crate::input::{Source, is_stdin, lines};

/// The byte before a pickle's protocol number.
const PICKLE_MARK: u8 = 0x80;
const FROM_GENSIM: &str = "write one word a line, in order of id, as with \
    \"\\n\".join(dictionary[i] for i in range(len(dictionary)))";

pub(crate) struct WordList {
    words: Vec<String>,
    /// The list is sorted but for a last line that has no ending. If that is one word too many, it is
    /// plainly the one to leave out. Copies of the KOS vocabulary end so.
    last_is_stray: bool,
}

impl WordList {
    /// Reads the vocabulary, if there is one, of the matrix in `input`.
    pub fn read(
        path: Option<&Path>,
        input: &Path,
        notes: &mut Vec<String>,
    ) -> Result<Option<Self>> {
        if is_stdin(input) && path.is_some_and(is_stdin) {
            let cause = "it cannot supply both the counts and the vocabulary";
            return Err(Problem::new(cause).in_file(input));
        }
        path.map(|path| with_notes(path, notes, |notes| read_words(path, notes))).transpose()
    }

    pub fn width(&self) -> Width {
        Width {
            words: self.words.len(),
            owner: "the vocabulary",
            last_is_stray: self.last_is_stray,
        }
    }

    /// The words of a matrix that has passed [`Width::check`].
    pub fn for_columns(mut self, columns: usize, notes: &mut Vec<String>) -> Vec<String> {
        notes.extend(self.words.drain(columns..).map(|stray| {
            format!(
                "it has no column for the vocabulary's stray last line, {}, which is left out",
                quoted(&stray)
            )
        }));
        self.words
    }
}

/// Reads a word a line. A word's line is its number, so none may be blank.
fn read_words(path: &Path, notes: &mut Vec<String>) -> Outcome<WordList> {
    let source = Source::open(path)?;
    if matches!(source.head(), [PICKLE_MARK, 2..=5, ..]) {
        refuse!("this is a Python pickle, as gensim's Dictionary.save writes; {FROM_GENSIM}");
    }
    let text = source.into_text()?.noted(notes);
    if is_gensim_dictionary(&text) {
        refuse!("this is a gensim dictionary of ids, words and frequencies; {FROM_GENSIM}");
    }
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

/// Whether the lines after the first, which counts documents, are all `id word frequency`.
fn is_gensim_dictionary(text: &str) -> bool {
    let is_whole = |cell: &str| cell.parse::<u64>().is_ok();
    let mut rows = lines(text.trim_end()).skip(1).peekable();
    rows.peek().is_some()
        && rows.all(|line| {
            matches!(line.split('\t').collect::<Vec<_>>()[..], [id, _, n] if is_whole(id) && is_whole(n))
        })
}
