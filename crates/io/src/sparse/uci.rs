use rankwise_core::Csr;

use super::coordinates::{Header, header_line, read_coordinates};
use super::entries::Symmetry;
use super::shape::{Layout, Shape};
use crate::error::Outcome;
use crate::input::{LineReader, Source};

/// Reads three lines of sizes (documents, words, entries), then `document word count` lines.
pub(crate) fn read_uci(source: Source, layout: Layout, notes: &mut Vec<String>) -> Outcome<Csr> {
    let mut reader = LineReader::new(source)?;
    let mut size = |noun| header_line(&mut reader, &format!("a UCI header's number of {noun}"));
    let (first_line, [documents]) = size("documents")?;
    let (words_line, [words]) = size("words")?;
    let (line, [entries]) = size("entries")?;
    let unnamed = Layout { width: None, ..layout };
    Shape::new(documents, 0.0, unnamed).map_err(|problem| problem.on_line(first_line))?;
    let shape =
        Shape::new(documents, words, layout).map_err(|problem| problem.on_line(words_line))?;
    let header = Header { shape, entries, line, pattern: false, symmetry: Symmetry::General };
    read_coordinates(reader, &header, notes)
}
