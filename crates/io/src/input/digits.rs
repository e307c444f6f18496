//! Numbers as programs write them, read from the front of some bytes. Digits are taken eight at a
//! time, so that numbers of varying length cost no mispredicted branches.

/// Whole numbers of this many digits are exact as `f64`.
const EXACT_DIGITS: usize = 15;

const POWERS_OF_TEN: [f64; EXACT_DIGITS + 1] =
    [1e0, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9, 1e10, 1e11, 1e12, 1e13, 1e14, 1e15];

/// Room for any number that a program prints with full precision.
const NUMBER_BYTES: usize = 32;

/// The number at the front of `bytes`, whose decimal mark is `mark`, and its length. It is correctly
/// rounded.
#[inline(always)]
pub(crate) fn leading_number(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    if let Some(window) = bytes.first_chunk()
        && let Some(short) = short_number(window, mark)
    {
        return Some(short);
    }
    long_number(bytes, mark)
}

/// The same, and quicker for a number that is known to have many digits.
#[inline(always)]
pub(crate) fn long_number(bytes: &[u8], mark: u8) -> Option<(f64, usize)> {
    if mark == b'.' { fast_float2::parse_partial(bytes).ok() } else { comma_number(bytes) }
}

/// The position of the first `delimiter`, or 16. A loop that finds its next cell so need not wait
/// for the digits of this one.
#[inline(always)]
pub(crate) fn cell_length(window: &[u8; 16], delimiter: u8) -> usize {
    let each = |byte| u128::from_le_bytes([byte; 16]);
    let others = u128::from_le_bytes(*window) ^ each(delimiter);
    (others.wrapping_sub(each(1)) & !others & each(0x80)).trailing_zeros() as usize / 8
}

/// The number that fills the first `length` bytes, if it has at most eight after its sign and no
/// exponent. It may be in quotes.
#[inline(always)]
pub(crate) fn tiny_number(window: &[u8; 16], length: usize, mark: u8) -> Option<f64> {
    let quotes = usize::from(window[0] == b'"' && window[length.wrapping_sub(1) % 16] == b'"');
    let sign = usize::from(window[quotes] == b'-');
    let count = length.wrapping_sub(2 * quotes + sign);
    if !(1..=8).contains(&count) {
        return None;
    }
    let mut ones = offsets(window[quotes + sign..].first_chunk()?) << (64 - 8 * count);
    let (strangers, mut places) = (non_digits(ones), 0);
    if strangers != 0 {
        let shift = strangers.trailing_zeros() & !7;
        let is_mark = (ones >> shift) as u8 == mark ^ b'0';
        if !is_mark || strangers & (strangers - 1) != 0 || count == 1 {
            return None;
        }
        // The digits before the mark close up on those after it.
        let before = (1 << shift) - 1;
        ones = (ones & before) << 8 | ones & !before << 8;
        places = 7 - shift as usize / 8;
    }
    Some(signed(f64::from(eight_digits(ones)) / POWERS_OF_TEN[places], sign))
}

/// The value and length of a whole number below 10⁷ at the front of `bytes`, with no leading zero.
#[inline(always)]
pub(crate) fn leading_whole(bytes: &[u8]) -> Option<(u32, usize)> {
    let word = bytes
        .first_chunk()
        .copied()
        .unwrap_or_else(|| std::array::from_fn(|index| bytes.get(index).copied().unwrap_or(0)));
    let (value, length) = digits(&word);
    (length == 1 || (matches!(length, 2..8) && word[0] != b'0')).then_some((value, length))
}

/// A number with no exponent and few digits: one exact whole number divided by another.
#[inline(always)]
fn short_number(window: &[u8; NUMBER_BYTES], mark: u8) -> Option<(f64, usize)> {
    let sign = usize::from(window[0] == b'-');
    let (mantissa, whole) = digits(window[sign..].first_chunk()?);
    let (mut mantissa, mut end, mut places) = (f64::from(mantissa), sign + whole, 0);
    if window[end] == mark {
        let (first, second) = (window[end + 1..].first_chunk()?, window[end + 9..].first_chunk()?);
        let mut append = |word| {
            let (value, count) = digits(word);
            mantissa = mantissa * POWERS_OF_TEN[count] + f64::from(value);
            places += count;
        };
        if digit_count(first) < 8 {
            append(first);
        } else if whole + 8 + digit_count(second) <= EXACT_DIGITS {
            append(first);
            append(second);
        } else {
            return None;
        }
        end += 1 + places;
    }
    if whole == 0 || matches!(window[end], b'0'..=b'9' | b'e' | b'E') {
        return None;
    }
    Some((signed(mantissa / POWERS_OF_TEN[places], sign), end))
}

/// Negative if `sign` is 1, without a branch.
#[inline(always)]
fn signed(magnitude: f64, sign: usize) -> f64 {
    f64::from_bits(magnitude.to_bits() | (sign as u64) << 63)
}

#[inline(never)]
fn comma_number(bytes: &[u8]) -> Option<(f64, usize)> {
    let mut swapped = [0; NUMBER_BYTES];
    for (to, &byte) in swapped.iter_mut().zip(bytes) {
        *to = match byte {
            b',' => b'.',
            b'.' => b',',
            _ => byte,
        };
    }
    fast_float2::parse_partial(swapped).ok().filter(|&(_, length)| length < NUMBER_BYTES)
}

/// Each byte less `'0'`, the first in the lowest place.
#[inline(always)]
fn offsets(word: &[u8; 8]) -> u64 {
    u64::from_le_bytes(*word) ^ u64::from_le_bytes([b'0'; 8])
}

/// The top bit of each byte above 9. A carry can only spoil the bytes after one outside ASCII.
#[inline(always)]
fn non_digits(offsets: u64) -> u64 {
    let raised = offsets.wrapping_add(u64::from_le_bytes([0x7f - 9; 8]));
    (raised | offsets) & u64::from_le_bytes([0x80; 8])
}

/// How many digits `word` starts with.
#[inline(always)]
fn digit_count(word: &[u8; 8]) -> usize {
    non_digits(offsets(word)).trailing_zeros() as usize / 8
}

/// The value and number of the digits that `word` starts with.
#[inline(always)]
pub(super) fn digits(word: &[u8; 8]) -> (u32, usize) {
    let count = digit_count(word);
    (eight_digits(offsets(word).unbounded_shl(64 - 8 * count as u32)), count)
}

/// The value of a digit a byte, the first in the lowest place.
#[inline(always)]
fn eight_digits(ones: u64) -> u32 {
    let pairs = ones.wrapping_mul(1 + (10 << 8)) >> 8 & 0x00ff_00ff_00ff_00ff;
    let fours = pairs.wrapping_mul(1 + (100 << 16)) >> 16 & 0x0000_ffff_0000_ffff;
    (fours.wrapping_mul(1 + (10_000 << 32)) >> 32) as u32
}
