//! The words of a model, and the rules that find them in new text.

use rankwise_core::{Csr, CsrView, Error, Part, Parts, Result};
use rustc_hash::FxHashMap;

use crate::count::Tally;
use crate::rules::Rules;
use crate::{Language, fold, unspaced};

/// The edition of the rules that are code rather than stored data. A change to how words are
/// found or folded needs a new one.
const RULES_VERSION: usize = 1;

/// The word of each column, with the rules that turn text into those words.
#[derive(Clone, Debug, PartialEq)]
pub struct Vocabulary {
    words: Vec<String>,
    /// The folded and perhaps stemmed key of each word.
    terms: Vec<String>,
    rules: Rules,
    by_term: FxHashMap<String, u32>,
    /// Only those words that their term does not lead to, as `Apple` beside `apple`.
    shadowed: FxHashMap<String, u32>,
}

impl Vocabulary {
    pub(crate) fn new(words: Vec<String>, terms: Vec<String>, rules: Rules) -> Self {
        let mut by_term = FxHashMap::<String, u32>::default();
        for (term, column) in terms.iter().zip(0..) {
            let owner = by_term.entry(term.clone()).or_insert(column);
            if words[column as usize] == *term && words[*owner as usize] != *term {
                *owner = column;
            }
        }
        let mut shadowed = FxHashMap::default();
        for ((word, term), column) in words.iter().zip(&terms).zip(0..) {
            if words[by_term[term] as usize] != *word {
                shadowed.entry(word.clone()).or_insert(column);
            }
        }
        Self { words, terms, rules, by_term, shadowed }
    }

    /// The words that came with a file of counts, in column order. A word in text counts towards
    /// the entry spelt exactly like it, or else one that differs only in case; of duplicates, the
    /// first. Nothing is stemmed or left out.
    pub fn from_words(words: Vec<String>) -> Self {
        let terms = words.iter().map(|word| fold::key_of(word, Language::None)).collect();
        let rules = Rules {
            language: Language::None,
            stop_words: Default::default(),
            drop_particles: false,
            stem: false,
            min_length: 0,
            listed: true,
        };
        Self::new(words, terms, rules)
    }

    /// The word of each column.
    pub fn words(&self) -> &[String] {
        &self.words
    }

    /// The column of a word, which is normalised and stemmed as text is. An exact match wins.
    pub fn index_of(&self, word: &str) -> Option<usize> {
        let mut form = String::new();
        let term = self.rules.term(fold::trim(word), &mut form).ok();
        let column = term.and_then(|term| self.column(word, &term)).map(|column| column as usize);
        let exact = column.filter(|&column| self.words[column] == word);
        exact.or_else(|| self.words.iter().position(|known| known == word)).or(column)
    }

    fn column(&self, written: &str, term: &str) -> Option<u32> {
        self.shadowed.get(written).or_else(|| self.by_term.get(term)).copied()
    }

    /// Counts the vocabulary's words: a row for each text, even one that has none of them. On the
    /// training text this gives exactly the training counts.
    ///
    /// # Errors
    /// If the words need the `dictionaries` feature and it is off.
    pub fn transform(&self, texts: &[impl AsRef<str> + Sync]) -> Result<Csr> {
        Ok(self.transform_with_warnings(texts)?.0)
    }

    /// As [`transform`](Self::transform), and says if the vocabulary suits the text badly.
    pub fn transform_with_warnings(
        &self,
        texts: &[impl AsRef<str> + Sync],
    ) -> Result<(Csr, Vec<String>)> {
        if !unspaced::SUPPORTED && self.words.iter().any(|word| word.contains(unspaced::contains)) {
            return Err(Error::Data(unspaced::UNSUPPORTED.into()));
        }
        let tally = Tally::new(&texts.iter().map(AsRef::as_ref).collect::<Vec<_>>(), &self.rules);
        let tokens: u64 = tally.select(|word| Some(word.occurrences)).iter().sum();
        let counts = self.counts(tally)?;
        let known: f64 = counts.view().rows().flat_map(|row| row.1).sum();
        // A list comes without its stop words, so much of any text is unknown to it.
        let expected = if self.rules.listed { 0.2 } else { 0.5 };
        let mut warnings = Vec::new();
        if known < expected * tokens as f64 {
            let percent = (100.0 * known / tokens as f64).floor();
            warnings.push(format!(
                "only {percent}% of the text's words are in the vocabulary; the rest are ignored"
            ));
        }
        let phrases = self.words.iter().filter(|word| word.contains(' ')).count();
        if phrases > 0 {
            warnings.push(format!(
                "{phrases} entries of the vocabulary are phrases, which are never found in text; give counts instead"
            ));
        }
        Ok((counts, warnings))
    }

    /// Moves counts over other `words` into these columns, by name. Unknown words are left out.
    pub fn align<'a>(&self, counts: impl Into<CsrView<'a>>, words: &[String]) -> Result<Csr> {
        let (counts, ours) = (counts.into(), &self.words);
        if words.len() != counts.ncols() {
            let (named, columns) = (words.len(), counts.ncols());
            return Err(Error::Data(format!("{named} words name {columns} columns of counts")));
        }
        let columns: FxHashMap<&String, usize> =
            ours.iter().enumerate().rev().map(|(i, word)| (word, i)).collect();
        // A word in its own place stays there, even if the vocabulary has it twice.
        let column = |(place, word)| {
            if ours.get(place) == Some(word) { Some(place) } else { columns.get(word).copied() }
        };
        let targets: &Vec<_> = &words.iter().enumerate().map(column).collect();
        let rows = counts.rows().map(|(words, counts)| {
            let moved =
                |(&word, &count): (&u32, &f64)| Some((targets[word as usize]? as u32, count));
            words.iter().zip(counts).filter_map(moved)
        });
        Csr::from_rows(ours.len(), rows)
    }

    /// Whether it was learned from text, and did not come as a list.
    pub fn is_from_text(&self) -> bool {
        !self.rules.listed
    }

    pub(crate) fn counts(&self, tally: Tally) -> Result<Csr> {
        tally.into_counts(self.words.len(), |word| self.column(word.written, word.term))
    }

    /// Stores the words as `vocabulary`, and the rules under names that start with `text_`.
    pub fn add_to(&self, parts: &mut Parts) {
        let rules = &self.rules;
        let mut stop_words: Vec<_> = rules.stop_words.iter().cloned().collect();
        stop_words.sort_unstable();
        parts.insert("vocabulary", Part::Strings(self.words.clone()));
        parts.insert("text_terms", Part::Strings(self.terms.clone()));
        parts.insert("text_stop_words", Part::Strings(stop_words));
        parts.insert("text_language", Part::Text(rules.language.name().into()));
        for (name, number) in [
            ("text_version", RULES_VERSION),
            ("text_min_length", rules.min_length),
            ("text_stem", rules.stem.into()),
            ("text_drop_particles", rules.drop_particles.into()),
            ("text_listed", rules.listed.into()),
        ] {
            parts.insert(name, Part::Number(number as f64));
        }
    }

    /// Reads what [`Vocabulary::add_to`] stored.
    ///
    /// # Errors
    /// If a part is missing or damaged, or the rules are those of a later release.
    pub fn from_parts(parts: &Parts) -> Result<Self> {
        let whole = |name: &str, most: u32| {
            let number = parts.number(name)?;
            if number.fract() == 0.0 && (0.0..=f64::from(most)).contains(&number) {
                Ok(number as usize)
            } else {
                Err(Error::Model(format!(
                    "`{name}` is {number}, not a whole number from 0 to {most}"
                )))
            }
        };
        let version = whole("text_version", u32::MAX)?;
        if version != RULES_VERSION {
            return Err(Error::Model(format!(
                "its text rules are version {version}, but this release knows version \
                 {RULES_VERSION}; use the release that saved it"
            )));
        }
        let language = parts.text("text_language")?;
        let rules = Rules {
            language: language.parse().map_err(|_| {
                Error::Model(format!("`text_language` is {language:?}, which is unknown"))
            })?,
            stop_words: parts.strings("text_stop_words")?.iter().cloned().collect(),
            drop_particles: whole("text_drop_particles", 1)? == 1,
            stem: whole("text_stem", 1)? == 1,
            min_length: whole("text_min_length", u32::MAX)?,
            listed: whole("text_listed", 1)? == 1,
        };
        if rules.stem && rules.language.stemmer().is_none() {
            return Err(Error::Model(format!("`text_stem` is set, but {language} has no stemmer")));
        }
        let (words, terms) = (parts.strings("vocabulary")?, parts.strings("text_terms")?);
        if words.len() != terms.len() {
            let (words, terms) = (words.len(), terms.len());
            return Err(Error::Model(format!(
                "`vocabulary` has {words} words, but `text_terms` has {terms}"
            )));
        }
        let vocabulary = Self::new(words.to_vec(), terms.to_vec(), rules);
        if !vocabulary.rules.listed && vocabulary.by_term.len() != terms.len() {
            return Err(Error::Model("`text_terms` repeats a term".into()));
        }
        Ok(vocabulary)
    }
}
