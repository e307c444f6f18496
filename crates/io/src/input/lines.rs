//! Lines, which end in LF, CRLF or CR.

use memchr::memchr2;
use rayon::prelude::*;

use super::{Blocks, Scanner, Source};
use crate::error::Outcome;

/// How much of a block one task parses.
const PIECE_BYTES: usize = 64 << 10;

/// The lines of `text`, without their endings. A final ending starts no further line.
pub(crate) fn lines(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let (end, next) = line_end(text.as_bytes());
        let line = (!text.is_empty()).then(|| &text[..end]);
        text = &text[next..];
        line
    })
}

/// The number of the line on which `part`, a slice of `text`, starts.
pub(crate) fn line_number(text: &str, part: &str) -> usize {
    let before = &text[..part.as_ptr().addr() - text.as_ptr().addr()];
    lines(before).count() + usize::from(before.is_empty() || before.ends_with(['\n', '\r']))
}

/// Where the first line ends, and where the second starts.
#[inline]
pub(crate) fn line_end(bytes: &[u8]) -> (usize, usize) {
    match memchr2(b'\n', b'\r', bytes) {
        Some(end) if bytes[end..].starts_with(b"\r\n") => (end, end + 2),
        Some(end) => (end, end + 1),
        None => (bytes.len(), bytes.len()),
    }
}

/// Streams a file of numbers, which is never in memory as a whole. Blank lines and comments (from
/// a leading `#` or `%`) are passed over.
pub(crate) struct LineReader {
    blocks: Blocks,
    block: String,
    position: usize,
    lines_read: usize,
}

impl LineReader {
    pub fn new(source: Source) -> Outcome<Self> {
        let mut blocks = Blocks::new(source, false)?;
        let block = blocks.next()?.content;
        Ok(Self { blocks, block, position: 0, lines_read: 0 })
    }

    /// The number and text of the next line of data.
    pub fn next_line(&mut self) -> Outcome<Option<(usize, String)>> {
        while !self.block.is_empty() {
            let mut scanner = Scanner::new(&self.block[self.position..]);
            let line = scanner.next_line().then(|| scanner.line().to_owned());
            self.position += scanner.leave_line();
            self.lines_read += scanner.lines_left_behind();
            match line {
                Some(line) => return Ok(Some((self.lines_read, line))),
                None => (self.block, self.position) = (self.blocks.next()?.content, 0),
            }
        }
        Ok(None)
    }

    /// Parses the remaining lines in parallel, a run of them into each `Piece`, and hands the
    /// pieces to `merge` in order.
    pub fn parse_rest<Piece: Default + Send>(
        self,
        parse_line: impl Fn(&mut Scanner, &mut Piece) -> Outcome<()> + Sync,
        mut merge: impl FnMut(Piece) + Send,
    ) -> Outcome<()> {
        let Self { mut blocks, mut block, mut position, mut lines_read } = self;
        let parse_piece = |text: &str| {
            let (mut scanner, mut piece) = (Scanner::new(text), Piece::default());
            let mut outcome = Ok(());
            while outcome.is_ok() && scanner.next_line() {
                outcome = parse_line(&mut scanner, &mut piece);
            }
            (scanner.lines_left_behind(), outcome.map(|()| piece))
        };
        let mut ready = Vec::new();
        while !block.is_empty() {
            let read_and_merge = || {
                ready.drain(..).for_each(&mut merge);
                blocks.next()
            };
            let parse = || pieces(&block[position..]).into_par_iter().map(parse_piece).collect();
            let (next, parsed): (_, Vec<_>) = rayon::join(read_and_merge, parse);
            // Damaged compression explains a line of nonsense, so it is reported first.
            (block, position) = (next?.content, 0);
            for (lines, piece) in parsed {
                lines_read += lines;
                ready.push(piece.map_err(|problem| problem.on_line(lines_read + 1))?);
            }
        }
        ready.into_iter().for_each(merge);
        Ok(())
    }
}

/// Cuts text into runs of whole lines, each the work of one task.
pub(crate) fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while !text.is_empty() {
        let least = text.len().min(PIECE_BYTES);
        let (piece, rest) = text.split_at(least + line_end(&text.as_bytes()[least..]).1);
        pieces.push(piece);
        text = rest;
    }
    pieces
}
