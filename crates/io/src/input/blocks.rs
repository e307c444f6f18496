use encoding_rs::{Encoding, UTF_8};
use memchr::{memchr_iter, memrchr2};

use super::Source;
use super::text::{self, Text};
use crate::error::Outcome;

/// How much is decompressed while the block before it is parsed.
const BLOCK_BYTES: u64 = 1 << 20;

/// Cuts a source into blocks of whole lines. From where that is not safe, the rest is one block.
pub(crate) struct Blocks {
    source: Source,
    /// Whether lines have names, and are not numbers alone.
    has_names: bool,
    unfinished: Vec<u8>,
    ended: bool,
}

impl Blocks {
    pub fn new(source: Source, has_names: bool) -> Outcome<Self> {
        source.preview()?;
        Ok(Self { source, has_names, unfinished: Vec::new(), ended: false })
    }

    /// Whether the last block has been given out.
    pub fn ended(&self) -> bool {
        self.ended
    }

    /// The next block, which is empty only at the end.
    pub fn next(&mut self) -> Outcome<Text> {
        let (mut bytes, mut may_cut) = (std::mem::take(&mut self.unfinished), true);
        while !self.ended {
            let searched = bytes.len();
            bytes.reserve(BLOCK_BYTES as usize);
            self.ended = self.source.read_onto(&mut bytes, BLOCK_BYTES)?;
            // A CR in the last byte may be half of a CRLF.
            let fresh = bytes[searched..].strip_suffix(b"\r").unwrap_or(&bytes[searched..]);
            if may_cut
                && !self.ended
                && let Some(end) = memrchr2(b'\n', b'\r', fresh)
            {
                may_cut = self.may_cut(&bytes[..=searched + end]);
                if may_cut {
                    self.unfinished = bytes.split_off(searched + end + 1);
                    break;
                }
            }
        }
        Ok(text::decode(bytes))
    }

    /// UTF-16 cannot be cut at a byte. Names need one guess at their encoding for all that is left,
    /// and may have a line break in quotes.
    fn may_cut(&self, lines: &[u8]) -> bool {
        if self.has_names {
            Encoding::utf8_valid_up_to(lines) == lines.len()
                && memchr_iter(b'"', lines).count().is_multiple_of(2)
        } else {
            Encoding::for_bom(lines).is_none_or(|(found, _)| found == UTF_8)
        }
    }
}
