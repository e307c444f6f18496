//! Learns a vocabulary from a corpus.

use std::cmp::Reverse;

use rankwise_core::{Csr, Error, Result};
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::count::Tally;
use crate::limits::Limits;
use crate::rules::{Rejection, Rules};
use crate::{Language, Vocabulary, detect, fold, unspaced, words};

const DEFAULT_MIN_LENGTH: usize = 2;

/// How to turn text into counts. A limit left at its default gives way rather than leave no word.
#[derive(Clone, Debug, Default)]
pub struct Vectorizer {
    language: Option<Language>,
    stop_words: Option<Vec<String>>,
    extra_stop_words: Vec<String>,
    stem: bool,
    min_length: Option<usize>,
    limits: Limits,
}

/// A corpus as counts.
#[derive(Clone, Debug, PartialEq)]
pub struct Vectorized {
    /// The words in sorted order, and the rules that found them.
    pub vocabulary: Vocabulary,
    /// A row for each document and a column for each word.
    pub counts: Csr,
    /// What the user should know about choices made for them.
    pub warnings: Vec<String>,
}

impl Vectorizer {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The language of the stop words and the stemmer. Unless this is called, it is English or
    /// whichever other language the text is evidently in.
    pub fn language(self, language: Language) -> Self {
        Self { language: Some(language), ..self }
    }

    /// Replaces the built-in stop words. They are normalised as the text is.
    pub fn stop_words(self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        Self { stop_words: Some(words_in(words)), ..self }
    }

    /// Adds stop words. With stemming, each takes the other forms of its stem with it.
    pub fn extra_stop_words(mut self, words: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        self.extra_stop_words.extend(words_in(words));
        self
    }

    /// Counts the words that share a Snowball stem as one, shown as the commonest. Off by default.
    pub fn stem(self, stem: bool) -> Self {
        Self { stem, ..self }
    }

    /// Keeps words that are in at least this many documents. The default for n documents is ∛n / 3.
    pub fn min_documents(mut self, documents: usize) -> Self {
        self.limits.min_documents = Some(documents);
        self
    }

    /// Keeps words that are in at most this share of the documents that have any word. The default
    /// is 0.8, or 1 for under 20 documents.
    pub fn max_share(mut self, share: f64) -> Self {
        self.limits.max_share = Some(share);
        self
    }

    /// Keeps at most this many words, those in the most documents. The default is 100,000.
    pub fn max_words(mut self, words: usize) -> Self {
        self.limits.max_words = Some(words);
        self
    }

    /// Keeps words of at least this many characters; an ideograph or a Hangul syllable counts as
    /// two. The default is 2.
    pub fn min_length(self, characters: usize) -> Self {
        Self { min_length: Some(characters), ..self }
    }

    /// Learns the vocabulary and counts its words, in time linear in the text. The result does not
    /// depend on the number of threads.
    ///
    /// # Errors
    /// If a parameter is out of range, the language has no stemmer to use, or no word is left.
    pub fn fit(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Vectorized> {
        self.fit_strings(&texts.iter().map(AsRef::as_ref).collect::<Vec<_>>())
    }

    fn fit_strings(&self, texts: &[&str]) -> Result<Vectorized> {
        // Where most documents are copies, the default limits would take their words for stop words.
        if self.limits.max_share.is_none() && self.limits.min_documents.is_none() {
            let mut seen = FxHashSet::default();
            let distinct: Vec<&str> =
                texts.iter().copied().filter(|&text| seen.insert(text)).collect();
            if 2 * distinct.len() < texts.len() {
                let Vectorized { vocabulary, warnings, .. } = self.fit_all(&distinct)?;
                return Ok(Vectorized {
                    counts: vocabulary.transform(texts)?,
                    vocabulary,
                    warnings,
                });
            }
        }
        self.fit_all(texts)
    }

    fn fit_all(&self, texts: &[&str]) -> Result<Vectorized> {
        self.limits.check()?;
        if texts.is_empty() {
            return Err(Error::Data("there are no documents".into()));
        }
        let mut warnings = Vec::new();
        let mut rules = self.rules(texts, &mut warnings)?;
        let mut tally = Tally::new(texts, &rules);
        if self.min_length.is_none()
            && tally.rejected(Rejection::Short)
            && tally.documents_with_words() == 0
        {
            rules.min_length = 1;
            tally = Tally::new(texts, &rules);
        }

        let extra = self.extra_stop_words.iter().map(|word| fold::key_of(word, rules.language));
        let extra: FxHashSet<_> = extra.map(|key| rules.stemmed(key.into())).collect();
        let mut frequencies = tally.document_frequencies();
        let stopped = frequencies.extract_if(.., |(term, _)| extra.contains(*term)).count();
        if !unspaced::SUPPORTED && texts.par_iter().any(|text| text.contains(unspaced::contains)) {
            if frequencies.is_empty() {
                return Err(Error::Data(unspaced::UNSUPPORTED.into()));
            }
            warnings.push(unspaced::UNSUPPORTED.into());
        }
        if frequencies.is_empty() {
            return Err(no_words(&tally, &rules, stopped > 0));
        }
        let named = |terms: &[&str]| named_terms(&tally, terms, rules.language);
        let name = |terms: &[&str]| named(terms).0;
        let terms =
            self.limits.apply(frequencies, tally.documents_with_words(), name, &mut warnings)?;

        let (words, terms) = named(&terms);
        let vocabulary = Vocabulary::new(words, terms, rules);
        let counts = vocabulary.counts(tally)?;
        Ok(Vectorized { vocabulary, counts, warnings })
    }

    fn rules(&self, texts: &[&str], warnings: &mut Vec<String>) -> Result<Rules> {
        let languages = self.languages(texts, warnings);
        let language = languages[0];
        let stem = self.stem && language.stemmer().is_some();
        if self.stem && !stem {
            if self.language.is_some() {
                let known = Language::ALL.iter().filter(|known| known.stemmer().is_some());
                let known: Vec<_> = known.map(|known| known.name()).collect();
                let requirement =
                    format!("one with a stemmer, or stemming must be off: {}", known.join(", "));
                return Err(Error::parameter("the language", language, requirement));
            }
            warnings.push(format!("there is no stemmer for {language}, so words are not stemmed"));
        }
        let mut stop_words: Vec<&str> = match &self.stop_words {
            Some(own) => own.iter().map(String::as_str).collect(),
            None => languages.iter().flat_map(|language| language.stop_words()).collect(),
        };
        stop_words.extend(self.extra_stop_words.iter().map(String::as_str));
        Ok(Rules {
            language,
            stop_words: stop_words.into_iter().map(|word| fold::key_of(word, language)).collect(),
            drop_particles: self.stop_words.is_none() && languages.contains(&Language::Japanese),
            stem,
            min_length: self.min_length.unwrap_or(DEFAULT_MIN_LENGTH),
            listed: false,
        })
    }

    /// At least one language, the main one first.
    fn languages(&self, texts: &[&str], warnings: &mut Vec<String>) -> Vec<Language> {
        let expected = self.language.unwrap_or_default();
        if expected == Language::None || self.stop_words.is_some() && !self.stem {
            return vec![expected];
        }
        let found = detect::languages(texts, expected);
        if found.is_empty() || found == [expected] {
            return vec![expected];
        }
        let names = found.iter().map(|language| language.name()).collect::<Vec<_>>().join(" and ");
        if self.language.is_none() {
            warnings.push(format!("the text looks like {names} and is treated as such; name a language to choose another"));
            return found;
        }
        if !found.contains(&expected) {
            warnings.push(format!(
                "the text looks like {names}, but the language is set to {expected}"
            ));
        }
        vec![expected]
    }
}

/// The words that a user's entries would give in text: `covid-19` stops `covid`.
fn words_in(entries: impl IntoIterator<Item = impl AsRef<str>>) -> Vec<String> {
    let mut found = Vec::new();
    for entry in entries {
        for piece in entry.as_ref().split_whitespace() {
            words::for_each_word(piece, &mut |word| found.push(word.to_owned()));
        }
    }
    found
}

/// The commonest readable form of each term, sorted, and the terms in that order.
fn named_terms(tally: &Tally, terms: &[&str], language: Language) -> (Vec<String>, Vec<String>) {
    let ids: FxHashMap<&str, usize> = terms.iter().copied().zip(0..).collect();
    let mut forms = tally.select(|word| {
        let (id, mut form) = (*ids.get(word.term)?, String::new());
        fold::readable(word.written, language, &mut form);
        Some((id, form, word.occurrences))
    });
    forms.par_sort_unstable();
    let named = forms.par_chunk_by(|a, b| a.0 == b.0).filter_map(|of_term| {
        let occurrences = |same: &[(_, _, u64)]| same.iter().map(|form| form.2).sum::<u64>();
        let commonest =
            of_term.chunk_by(|a, b| a.1 == b.1).min_by_key(|same| Reverse(occurrences(same)))?;
        let (id, form, _) = &commonest[0];
        Some((form.clone(), terms[*id].to_owned()))
    });
    let mut named: Vec<_> = named.collect();
    named.par_sort_unstable();
    named.into_iter().unzip()
}

fn no_words(tally: &Tally, rules: &Rules, stopped_by_stem: bool) -> Error {
    let short = format!("shorter than {} characters", rules.min_length);
    let cause = match (
        stopped_by_stem || tally.rejected(Rejection::Stop),
        tally.rejected(Rejection::Short),
    ) {
        (true, true) => format!(
            "every word is a stop word or {short}; lower the minimum length or use other stop words"
        ),
        (true, false) => {
            "every word is a stop word; use other stop words, or the language `none`".into()
        }
        (false, true) => format!("every word is {short}; lower the minimum length"),
        (false, false) => "the documents are empty, or hold only numbers, punctuation, markup, \
            addresses and encoded data; check that they are the intended text"
            .into(),
    };
    Error::Data(format!("no word is left: {cause}"))
}
