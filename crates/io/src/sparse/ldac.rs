use rankwise_core::Csr;

use super::entries::Entries;
use super::shape::{Layout, Shape, index};
use crate::error::{Outcome, refuse};
use crate::input::{LineReader, Scanner, Source};

/// Some documents, and the width that they need.
#[derive(Default)]
struct Piece {
    entries: Entries,
    documents: u32,
    words: u32,
}

/// Reads a document a line: the number of its entries, then `word:count` pairs, with words from 0.
pub(crate) fn read_ldac(source: Source, layout: Layout, notes: &mut Vec<String>) -> Outcome<Csr> {
    let mut all = Piece::default();
    LineReader::new(source)?.parse_rest(
        |line, piece| parse_document(line, layout, piece),
        |piece| {
            all.entries.append(&piece.entries, all.documents);
            all.documents = all.documents.saturating_add(piece.documents);
            all.words = all.words.max(piece.words);
        },
    )?;
    let words = layout.width.map_or(all.words.into(), |width| width.words as f64);
    let shape = Shape::new(all.documents.into(), words, layout)?;
    all.entries.into_matrix(shape, notes)
}

fn parse_document(line: &mut Scanner, layout: Layout, piece: &mut Piece) -> Outcome<()> {
    const FORM: &str = "the number of entries and then word:count pairs";
    let (words, owner) = layout
        .width
        .map_or((u32::MAX as usize, "the widest matrix"), |width| (width.words, width.owner));
    let declared = line.number().ok_or_else(|| line.expected(FORM))?;
    let mut found = 0usize;
    while !line.at_line_end() {
        let [number, count] = line.pair().ok_or_else(|| line.expected(FORM))?;
        let Some(word) = index(number, 0, words.try_into().unwrap_or(u32::MAX)) else {
            refuse!("there is no word {number}: {owner} has {words}, numbered from 0");
        };
        piece.entries.add((piece.documents, word), layout.check_value(count)?, layout);
        piece.words = piece.words.max(word + 1);
        found += 1;
    }
    if found as f64 != declared {
        refuse!("the line declares {declared} entries, but holds {found}");
    }
    piece.documents += 1;
    Ok(())
}
