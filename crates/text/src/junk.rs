//! Tells encoded data, numbers and identifiers from words, by shape alone.

/// Shorter stretches are too short to judge, and too often a formula or a product name.
const SHORTEST_ENCODED: usize = 24;
/// The most characters in a word.
pub(crate) const LONGEST_WORD: usize = 48;
/// The most characters in a code such as `cyp3a4`, whose letters and digits may alternate freely.
const LONGEST_CODE: usize = 7;

/// Whether an unbroken stretch is Base64, uuencoding, a hash or the like: long, ASCII, and with
/// most of its letters and digits outside runs that could be words.
#[inline]
pub(crate) fn is_encoded(piece: &[u8]) -> bool {
    piece.len() >= SHORTEST_ENCODED && piece.is_ascii() && !has_words(piece) && !is_list(piece)
}

/// The length of the uuencoded line that starts `rest`. Such lines may hold spaces, which cut them
/// into pieces too short to judge.
#[inline]
pub(crate) fn uuencoded_line(rest: &[u8]) -> Option<usize> {
    // `M` and 60 characters; some encoders add a checksum, and mailers trim spaces.
    const LENGTHS: std::ops::RangeInclusive<usize> = 52..=62;
    const FEWEST_SYMBOLS: usize = 3;
    if rest.first() != Some(&b'M') {
        return None;
    }
    let alphabet =
        rest.iter().take(LENGTHS.end() + 1).take_while(|byte| matches!(byte, b' '..=b'`'));
    let (line, after) = rest.split_at(alphabet.count());
    let is_symbol = |byte: &&u8| byte.is_ascii_punctuation() && !b".,-:/()%|".contains(byte);
    let is_encoded = LENGTHS.contains(&line.len())
        && matches!(after.first(), None | Some(b'\n' | b'\r'))
        && line.iter().filter(is_symbol).count() >= FEWEST_SYMBOLS
        && !has_words(line);
    is_encoded.then_some(line.len())
}

fn has_words(piece: &[u8]) -> bool {
    let (mut in_words, mut total) = (0, 0);
    let continues = |a: &u8, b: &u8| {
        a.is_ascii_lowercase() && b.is_ascii_lowercase()
            || a.is_ascii_uppercase() && b.is_ascii_uppercase()
    };
    for run in piece.chunk_by(continues).filter(|run| run[0].is_ascii_alphanumeric()) {
        let shortest_word = if run[0].is_ascii_lowercase() { 3 } else { 4 };
        total += run.len();
        if run.len() >= shortest_word && !stutters(run) {
            in_words += run.len();
        }
    }
    // An address is removed by itself, so that words joined to it survive.
    2 * in_words >= total || piece.windows(4).any(|window| window == b"s://" || window == b"p://")
}

/// Short items with ordinary separators, such as `DNA/RNA/ATP` or `mp3,mp4,h264`.
fn is_list(piece: &[u8]) -> bool {
    let mut items = piece.split(|byte| b",;/|-.()".contains(byte));
    items.all(|item| item.len() <= LONGEST_CODE && item.iter().all(u8::is_ascii_alphanumeric))
}

/// No spelling has the same letter four times in a row.
fn stutters(word: &[u8]) -> bool {
    word.windows(4).any(|run| run[0].is_ascii_alphabetic() && run[1..] == [run[0]; 3])
}

/// Whether a folded word is a number, an identifier or a fragment of encoded data.
pub(crate) fn is_junk(word: &str) -> bool {
    let bytes = word.as_bytes();
    if !word.chars().any(char::is_alphabetic) || word.chars().count() > LONGEST_WORD {
        return true;
    }
    let after_digits = word.trim_start_matches(|c: char| c.is_ascii_digit());
    let is_ordinal =
        after_digits.len() < word.len() && matches!(after_digits, "st" | "nd" | "rd" | "th");
    let switches =
        bytes.windows(2).filter(|pair| pair[0].is_ascii_digit() != pair[1].is_ascii_digit());
    let is_identifier = word.len() > LONGEST_CODE && switches.count() >= 4;
    is_ordinal || is_identifier || word.starts_with("0x") || stutters(bytes)
}
