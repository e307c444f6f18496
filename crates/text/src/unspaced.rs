//! Scripts written without spaces, whose words only a dictionary can find.

use unicode_normalization::char::is_combining_mark;

/// Whether this build can find their words.
pub(crate) const SUPPORTED: bool = cfg!(feature = "dictionaries");

pub(crate) const UNSUPPORTED: &str = "Chinese, Japanese, Thai, Khmer, Lao and Burmese words \
    cannot be found: build rankwise-text with its `dictionaries` feature";

pub(crate) fn contains(c: char) -> bool {
    !c.is_ascii() && (is_southeast_asian(c) || is_kana(c) || is_ideograph(c))
}

fn is_southeast_asian(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
}

fn is_kana(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{30ff}' | '\u{ff66}'..='\u{ff9f}')
}

pub(crate) fn is_ideograph(c: char) -> bool {
    matches!(c, '々' | '\u{2e80}'..='\u{2fdf}' | '\u{3400}'..='\u{9fff}' | '\u{f900}'..='\u{faff}' | '\u{20000}'..='\u{3ffff}')
}

/// One or two hiragana: nearly always a particle, or an ending that the dictionary cut off.
pub(crate) fn is_particle(word: &str) -> bool {
    word.chars().count() <= 2 && word.chars().all(|c| matches!(c, '\u{3041}'..='\u{309f}'))
}

/// The bytes at the start of `text` that are in these scripts.
pub(crate) fn run_length(text: &str) -> usize {
    text.find(|c| !contains(c) && !is_combining_mark(c)).unwrap_or(text.len())
}

#[cfg(feature = "dictionaries")]
pub(crate) fn for_each_word(run: &str, visit: &mut dyn FnMut(&str)) {
    let segmenter = icu_segmenter::WordSegmenter::new_dictionary(Default::default());
    let run = crate::fold::compose(run);
    let mut ends = segmenter.segment_str(&run).skip(1).peekable();
    let mut start = 0;
    while let Some(mut end) = ends.next() {
        // ICU takes the longest word from the left, so a function word can join the first character of
        // the next and strand its second: 和教 练 for 和 教练.
        if let Some(taken) = run[start..end].strip_prefix(CHINESE_FUNCTION_WORDS)
            && let Some(&next) = ends.peek()
            && [taken, &run[end..next]].iter().all(|part| part.chars().count() == 1)
            && !run[end..next].starts_with(CHINESE_FUNCTION_WORDS)
            && segmenter.segment_str(&run[end - taken.len()..next]).count() == 2
        {
            end -= taken.len();
        }
        visit(&run[start..end]);
        start = end;
    }
}

#[cfg(feature = "dictionaries")]
const CHINESE_FUNCTION_WORDS: [char; 9] = ['和', '与', '與', '及', '或', '的', '了', '在', '是'];

#[cfg(not(feature = "dictionaries"))]
pub(crate) fn for_each_word(_run: &str, _visit: &mut dyn FnMut(&str)) {}
