//! Cuts a document at white space and markup into pieces, whose words do not depend on context.

use std::borrow::Cow;
use std::ops::Range;

use crate::junk;
use crate::markup::Markup;

/// Replaces HTML entities by their characters.
pub(crate) fn unescape(text: &str) -> Cow<'_, str> {
    if text.contains('&') { html_escape::decode_html_entities(text) } else { Cow::Borrowed(text) }
}

/// Visits each piece that is not encoded data, without the ASCII punctuation at its ends.
#[inline]
pub(crate) fn for_each_piece(text: &str, mut visit: impl FnMut(Range<usize>)) {
    let bytes = text.as_bytes();
    let mut markup = Markup::default();
    let mut start = 0;
    let mut finish = |mut piece: Range<usize>| {
        if junk::is_encoded(&bytes[piece.clone()]) {
            return;
        }
        while !piece.is_empty() && PUNCTUATION[usize::from(bytes[piece.end - 1])] {
            piece.end -= 1;
        }
        if !piece.is_empty() {
            while PUNCTUATION[usize::from(bytes[piece.start])] {
                piece.start += 1;
            }
            visit(piece);
        }
    };
    for (block, block_start) in bytes.chunks(BLOCK).zip((0..).step_by(BLOCK)) {
        let mut breaks = possible_breaks(block);
        while breaks != 0 {
            let at = block_start + breaks.trailing_zeros() as usize;
            breaks &= breaks - 1;
            if at < start {
                continue;
            }
            let gap = match bytes[at] {
                b'<' => markup.length(&bytes[at..]),
                b'\n' => Some(1 + junk::uuencoded_line(&bytes[at + 1..]).unwrap_or(0)),
                _ => Some(1),
            };
            if let Some(gap) = gap {
                finish(start..at);
                start = at + gap;
            }
        }
    }
    finish(start..bytes.len());
}

static PUNCTUATION: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte.is_ascii() {
        table[byte as usize] = !byte.is_ascii_alphanumeric();
        byte += 1;
    }
    table
};

const BLOCK: usize = u64::BITS as usize;

/// One bit for each space, control or `<`. A mask spares a mispredicted branch for each word.
#[inline]
fn possible_breaks(block: &[u8]) -> u64 {
    let mut flags = [0u8; BLOCK];
    for (flag, &byte) in flags.iter_mut().zip(block) {
        *flag = u8::from(byte <= b' ') | u8::from(byte == b'<');
    }
    // The product gathers the low bits of eight bytes in its top byte.
    let gather =
        |flags: &[u8; 8]| u64::from_le_bytes(*flags).wrapping_mul(0x0102_0408_1020_4080) >> 56;
    flags.as_chunks().0.iter().rev().fold(0, |mask, flags| mask << 8 | gather(flags))
}
