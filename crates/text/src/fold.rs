//! Brings the spellings of a word together: first to a readable form, then to a key.

use std::borrow::Cow;

use caseless::Caseless;
use unicode_normalization::{IsNormalized, UnicodeNormalization, is_nfkc_quick};

use crate::Language;

/// Removes invisible characters, and makes apostrophes and full-width forms ASCII. The rest of
/// NFKC waits until words are found, or `Brand™` would become `BrandTM`.
pub(crate) fn plain_punctuation(text: &str) -> Cow<'_, str> {
    let plain = |c: char| match c {
        '\u{ad}' | '\u{200d}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{2069}' => {
            None
        }
        '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{e0100}'..='\u{e01ef}' => None,
        '‘' | '’' | 'ʼ' | '´' => Some('\''),
        // These four end a clause in Chinese, and so an address.
        '，' | '；' | '！' | '（' => Some(' '),
        '\u{ff01}'..='\u{ff5e}' => char::from_u32(c as u32 - 0xfee0),
        _ => Some(c),
    };
    if text.is_ascii() || text.chars().all(|c| plain(c) == Some(c)) {
        Cow::Borrowed(text)
    } else {
        Cow::Owned(text.chars().filter_map(plain).collect())
    }
}

/// NFKC, except that the Thai and Lao letters which it takes apart stay as they are typed.
pub(crate) fn compose(text: &str) -> Cow<'_, str> {
    const TYPED_WHOLE: [(&str, &str); 4] = [
        ("\u{e4d}\u{e32}", "\u{e33}"),
        ("\u{ecd}\u{eb2}", "\u{eb3}"),
        ("\u{eab}\u{e99}", "\u{edc}"),
        ("\u{eab}\u{ea1}", "\u{edd}"),
    ];
    let mut text = match is_nfkc_quick(text.chars()) {
        IsNormalized::Yes => Cow::Borrowed(text),
        _ => Cow::Owned(text.nfkc().collect()),
    };
    for (apart, whole) in TYPED_WHOLE {
        if text.contains(apart) {
            text = Cow::Owned(text.replace(apart, whole));
        }
    }
    text
}

/// Writes the word as it is shown: in lower case, without what is attached to it.
pub(crate) fn readable(word: &str, language: Language, form: &mut String) {
    form.clear();
    if word.is_ascii() && !language.is_turkic() {
        form.push_str(word);
        form.make_ascii_lowercase();
    } else {
        *form = lower_case(word, language);
    }
    if form.contains('\'') {
        *form = without_clitics(form, language).to_owned();
    }
    if language == Language::Korean {
        form.truncate(without_postposition(form).len());
    }
}

fn lower_case(word: &str, language: Language) -> String {
    let word = compose(&plain_punctuation(word)).replace('İ', "i");
    let word = if language.is_turkic() { word.replace('I', "ı") } else { word };
    word.to_lowercase().replace("i\u{307}", "i")
}

fn without_clitics(mut word: &str, language: Language) -> &str {
    const ELIDED: [&str; 24] = [
        "c", "d", "j", "l", "m", "n", "s", "t", "qu", "jusqu", "lorsqu", "puisqu", "quelqu", "un",
        "all", "dall", "dell", "nell", "sull", "coll", "quell", "quest", "anch", "senz",
    ];
    while let Some((stem, ending)) = word.rsplit_once('\'')
        && (language.is_turkic() || matches!(ending, "" | "s" | "d" | "m" | "ll" | "re" | "ve"))
    {
        word = stem;
    }
    while let Some((article, rest)) = word.split_once('\'')
        && ELIDED.contains(&article)
        && rest.nfd().next().is_some_and(|first| "aeiouyhœæ".contains(first))
    {
        word = rest;
    }
    word
}

/// Only those postpositions that seldom end a noun, and only after two syllables.
fn without_postposition(word: &str) -> &str {
    let endings = ["에서는", "에서", "에게", "에는", "으로", "은", "는", "을", "를", "에"];
    let noun = endings.iter().find_map(|ending| word.strip_suffix(ending));
    noun.filter(|noun| noun.chars().count() >= 2).unwrap_or(word)
}

/// Full case folding of a readable form. Greek loses its accents too, as it does in capitals.
pub(crate) fn key(form: &str) -> Cow<'_, str> {
    if form.is_ascii() { Cow::Borrowed(form) } else { Cow::Owned(general_key(form)) }
}

fn general_key(form: &str) -> String {
    let mut after_greek = false;
    let is_kept = |&c: &char| {
        let is_accent = matches!(c, '\u{300}'..='\u{36f}');
        if !is_accent {
            after_greek = matches!(c, 'α'..='ω');
        }
        !(is_accent && after_greek)
    };
    form.nfd().default_case_fold().filter(is_kept).nfc().collect()
}

/// A word from a list, without the punctuation or spaces that it may have around it.
pub(crate) fn trim(word: &str) -> &str {
    word.trim_matches(|c: char| c.is_whitespace() || c.is_ascii_punctuation())
}

/// The key of a word from a list.
pub(crate) fn key_of(word: &str, language: Language) -> String {
    let mut form = String::new();
    readable(trim(word), language, &mut form);
    key(&form).into_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ascii_folds_as_the_general_path_does() {
        for word in ('\0'..='\x7f').map(|c| format!("a{c}Z")) {
            let mut form = String::new();
            readable(&word, Language::English, &mut form);
            assert_eq!(form, lower_case(&word, Language::English));
            assert_eq!(key(&form), general_key(&form));
        }
    }
}
