//! What becomes of a word: the term that it counts towards, or the reason that it does not count.

use std::borrow::Cow;

use rust_stemmers::Stemmer;
use rustc_hash::FxHashSet;

use crate::{Language, fold, junk, unspaced};

/// Why a word does not count.
#[derive(Clone, Copy)]
pub(crate) enum Rejection {
    Junk,
    Stop,
    Short,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Rules {
    pub language: Language,
    /// Folded, but not stemmed.
    pub stop_words: FxHashSet<String>,
    pub drop_particles: bool,
    pub stem: bool,
    pub min_length: usize,
    /// The words came as a list, so each of them counts, whatever it looks like.
    pub listed: bool,
}

impl Rules {
    /// The term of a word. `form` is scratch space.
    pub(crate) fn term<'a>(
        &self,
        word: &str,
        form: &'a mut String,
    ) -> Result<Cow<'a, str>, Rejection> {
        fold::readable(word, self.language, form);
        let key = fold::key(form);
        if self.listed {
            Ok(key)
        } else if junk::is_junk(&key) {
            Err(Rejection::Junk)
        } else if self.stop_words.contains(&*key)
            || self.drop_particles && unspaced::is_particle(&key)
        {
            Err(Rejection::Stop)
        } else if length(&key) < self.min_length {
            Err(Rejection::Short)
        } else {
            Ok(self.stemmed(key))
        }
    }

    pub(crate) fn stemmed<'a>(&self, key: Cow<'a, str>) -> Cow<'a, str> {
        match self.language.stemmer().filter(|_| self.stem) {
            Some(algorithm) => Cow::Owned(Stemmer::create(algorithm).stem(&key).into_owned()),
            None => key,
        }
    }
}

/// Characters, with two for each that is a whole syllable. Vowel signs are characters already.
fn length(word: &str) -> usize {
    let is_syllable = |c| unspaced::is_ideograph(c) || matches!(c, '가'..='힣');
    word.chars().map(|c| 1 + usize::from(is_syllable(c))).sum()
}
