//! Finds the words of a piece: Unicode's word boundaries (UAX 29), less addresses.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use crate::junk::LONGEST_WORD;
use crate::markup::starts_with;
use crate::{fold, unspaced};

/// Room for the longest word with every character decomposed.
const LONGEST_RAW_WORD: usize = 12 * LONGEST_WORD;

/// Visits the words of a piece as they were written.
pub(crate) fn for_each_word(piece: &str, visit: &mut dyn FnMut(&str)) {
    let mut bounded = |word: &str| {
        if (1..=LONGEST_RAW_WORD).contains(&word.len()) {
            visit(word);
        }
    };
    if piece.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        bounded(piece);
    } else {
        split_general(piece, &mut bounded);
    }
}

fn split_general(piece: &str, visit: &mut dyn FnMut(&str)) {
    let piece = fold::plain_punctuation(piece);
    let mut rest = &*piece;
    while let Some(address) = find_address(rest) {
        split_scripts(&rest[..address.start], visit);
        rest = &rest[address.end..];
    }
    split_scripts(rest, visit);
}

/// The first URL or e-mail address.
fn find_address(text: &str) -> Option<Range<usize>> {
    let in_name = |c: char| c.is_alphanumeric() && !unspaced::contains(c) || "._-+%".contains(c);
    let in_url = |c: char| in_name(c) || c.is_ascii_graphic() && !"<>\")]".contains(c);
    let start_of =
        |at: usize, inside: &dyn Fn(char) -> bool| text[..at].trim_end_matches(inside).len();
    let end_of = |at: usize, inside: &dyn Fn(char) -> bool| {
        text.len() - text[at..].trim_start_matches(inside).len()
    };
    let bytes = text.as_bytes();
    (0..bytes.len()).find_map(|at| match bytes[at] {
        b':' if bytes[at..].starts_with(b"://") => {
            Some(start_of(at, &|c| c.is_ascii_alphabetic())..end_of(at, &in_url))
        }
        b'.' if at >= 3 && starts_with(&bytes[at - 3..], "www") => {
            Some(at - 3..end_of(at, &in_url))
        }
        b'/' if is_host(&text[start_of(at, &in_name)..at]) => {
            Some(start_of(at, &in_name)..end_of(at, &in_url))
        }
        b'@' => {
            let address = start_of(at, &in_name)..end_of(at + 1, &in_name);
            let has_domain = text[at..address.end].contains('.');
            let start =
                text[..address.start].strip_suffix("mailto:").map_or(address.start, str::len);
            (address.start < at && has_domain).then_some(start..address.end)
        }
        _ => None,
    })
}

fn is_host(name: &str) -> bool {
    const DOMAINS: [&str; 9] = ["com", "org", "net", "edu", "gov", "mil", "io", "co", "ly"];
    name.rsplit_once('.').is_some_and(|(rest, last)| {
        let is_country = last.len() == 2 && last.bytes().all(|byte| byte.is_ascii_lowercase());
        is_country && rest.contains('.') && !is_abbreviation(name)
            || DOMAINS.iter().any(|domain| last.eq_ignore_ascii_case(domain))
    })
}

/// Such as `U.S.A` and `Ph.D`.
fn is_abbreviation(word: &str) -> bool {
    word.split('.').all(|part| part.graphemes(true).nth(2).is_none())
}

fn split_scripts(mut text: &str, visit: &mut dyn FnMut(&str)) {
    while !text.is_empty() {
        let (spaced, rest) = text.split_at(text.find(unspaced::contains).unwrap_or(text.len()));
        spaced.unicode_words().for_each(|word| split_joined(word, visit));
        let (run, rest) = rest.split_at(unspaced::run_length(rest));
        if !run.is_empty() {
            unspaced::for_each_word(run, visit);
        }
        text = rest;
    }
}

/// UAX 29 joins letters across `.` and `:`, which in practice is mostly a missing space.
fn split_joined(word: &str, visit: &mut dyn FnMut(&str)) {
    for word in word.split(':').map(|word| word.trim_matches('_')) {
        let mut dots = word.as_bytes().windows(2).filter(|pair| pair[0] == b'.');
        if dots.all(|pair| pair[1].is_ascii_digit()) || is_abbreviation(word) {
            visit(word);
        } else if !is_host(word) {
            word.split('.').for_each(&mut *visit);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(0), ..Default::default() })]

        #[test]
        fn the_ascii_path_equals_the_general_one(piece in "[a-zA-Z0-9]{1,20}|[!-~]{1,20}") {
            let (mut fast, mut general) = (Vec::new(), Vec::new());
            for_each_word(&piece, &mut |word| fast.push(word.to_owned()));
            split_general(&piece, &mut |word| general.push(word.to_owned()));
            general.retain(|word| !word.is_empty());
            prop_assert_eq!(fast, general);
        }
    }
}
