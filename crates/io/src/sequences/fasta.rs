//! FASTA: named records of letters.

use std::path::Path;

use crate::Result;
use crate::error::{Outcome, quoted, refuse, with_notes};
use crate::input::{Source, lines};

/// The records of a FASTA file. There is at least one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fasta {
    /// The records, in the order of the file. Names may repeat, and lengths differ.
    pub records: Vec<Record>,
    /// What the user should know. Each note names its file and is safe to print on a terminal.
    pub notes: Vec<String>,
}

/// One sequence of a FASTA file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Record {
    /// All that follows the `>`, without padding. It is not empty.
    pub header: String,
    /// The header's line, counted from 1.
    pub line: usize,
    /// The symbols, as visible ASCII in upper case, without blanks or line breaks. There is at least one.
    pub letters: Vec<u8>,
}

impl Record {
    /// The header's first word, which by convention is the name. The rest is a description.
    pub fn name(&self) -> &str {
        self.header.split_whitespace().next().unwrap_or_default()
    }
}

/// Reads FASTA from a file or standard input (`-`).
pub fn read_fasta(path: &Path) -> Result<Fasta> {
    let mut notes = Vec::new();
    let records = with_notes(path, &mut notes, |notes| {
        records(&Source::open(path)?.into_text()?.noted(notes))
    })?;
    Ok(Fasta { records, notes })
}

/// Whether text starts with a header.
pub(super) fn has_header(text: &str) -> bool {
    content(text).next().is_some_and(|(_, line)| line.starts_with('>'))
}

pub(super) fn records(text: &str) -> Outcome<Vec<Record>> {
    let mut records: Vec<Record> = Vec::new();
    for (number, line) in content(text) {
        if let Some(header) = line.strip_prefix('>').map(str::trim) {
            if header.is_empty() {
                refuse!(number => "the record has no name; write one after the >");
            }
            records.push(Record { header: header.into(), line: number, letters: Vec::new() });
        } else if let Some(record) = records.last_mut() {
            append(line, &mut record.letters).map_err(|problem| problem.on_line(number))?;
        } else {
            refuse!(number =>
                "FASTA starts with a line such as \">name\", but this is {}", quoted(line)
            );
        }
    }
    if let Some(empty) = records.iter().find(|record| record.letters.is_empty()) {
        refuse!(empty.line => "the record {} has no sequence below it", quoted(&empty.header));
    } else if records.is_empty() {
        refuse!("it holds no sequences");
    }
    Ok(records)
}

/// The numbered lines that are neither blank nor comments, without their padding.
fn content(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // DOS ends a file with a control character, and joined files keep their byte-order marks.
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '\u{1a}' | '\u{feff}');
    let numbered = (1..).zip(lines(text).map(move |line| line.trim_matches(is_padding)));
    numbered.filter(|(_, line)| !line.is_empty() && !line.starts_with([';', '#']))
}

fn append(line: &str, letters: &mut Vec<u8>) -> Outcome<()> {
    let is_symbol = |byte: u8| byte.is_ascii_graphic() & (byte != b'>');
    if line.bytes().fold(true, |all, byte| all & is_symbol(byte)) {
        letters.extend(line.bytes().map(|byte| byte.to_ascii_uppercase()));
        return Ok(());
    }
    for letter in line.chars().filter(|letter| !letter.is_whitespace()) {
        match u8::try_from(letter) {
            Ok(byte) if is_symbol(byte) => letters.push(byte.to_ascii_uppercase()),
            Ok(b'>') => refuse!("a > stands inside a sequence; start each record on a new line"),
            _ => refuse!("{letter:?} cannot be part of a sequence, whose symbols are plain ASCII"),
        }
    }
    Ok(())
}
