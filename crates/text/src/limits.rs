//! Chooses terms by the number of documents that have them.

use std::cmp::Reverse;

use rankwise_core::{Error, Result};

/// Well above a half, since the key words of one theme in two are in half of the documents.
const DEFAULT_MAX_SHARE: f64 = 0.8;
/// In fewer documents, a share says too little about a word.
const FEWEST_FOR_MAX_SHARE: usize = 20;
const DEFAULT_MAX_WORDS: usize = 100_000;

/// A term, and the number of documents that have it.
type Frequency<'a> = (&'a str, usize);

/// The limits that the user set.
#[derive(Clone, Debug, Default)]
pub(crate) struct Limits {
    pub min_documents: Option<usize>,
    pub max_share: Option<f64>,
    pub max_words: Option<usize>,
}

impl Limits {
    pub(crate) fn check(&self) -> Result<()> {
        if let Some(share) = self.max_share.filter(|&share| !(share > 0.0 && share <= 1.0)) {
            return Err(Error::parameter(
                "the maximum share of documents",
                share,
                "above 0 and at most 1",
            ));
        }
        if self.max_words == Some(0) {
            return Err(Error::parameter("the maximum number of words", 0, "at least 1"));
        }
        Ok(())
    }

    /// The terms to keep, out of at least one. `documents` counts those with any term, and
    /// `name` gives the words by which the user knows some terms.
    pub(crate) fn apply<'a>(
        &self,
        mut terms: Vec<Frequency<'a>>,
        documents: usize,
        name: impl Fn(&[&str]) -> Vec<String>,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<&'a str>> {
        let share_of = |term: &Frequency| term.1 as f64 / documents as f64;
        if let Some(minimum) = self.min_documents {
            let most = terms.iter().map(|term| term.1).max().unwrap_or(0);
            if most < minimum {
                return Err(Error::Data(format!(
                    "no word is left: the minimum number of documents is {minimum}, but the \
                     commonest word is in {most}; lower that minimum"
                )));
            }
            terms.retain(|term| term.1 >= minimum);
        }
        if let Some(share) = self.max_share {
            let least = terms.iter().map(|term| term.1).min().unwrap_or(0);
            terms.retain(|term| share_of(term) <= share);
            if terms.is_empty() {
                let other =
                    self.min_documents.map_or("", |_| " or lower the minimum number of documents");
                return Err(Error::Data(format!(
                    "no word is left: the maximum share of documents is {share}, but the rarest \
                     word is in {least} of {documents}; raise that share{other}"
                )));
            }
        }

        // A default gives way where it would leave under one word a document.
        let leaves_enough = |terms: &[Frequency], keep: &dyn Fn(&Frequency) -> bool| {
            terms.iter().filter(|term| keep(term)).map(|term| term.1).sum::<usize>() >= documents
        };
        let is_distinctive = |term: &Frequency| share_of(term) <= DEFAULT_MAX_SHARE;
        if self.max_share.is_none()
            && documents >= FEWEST_FOR_MAX_SHARE
            && leaves_enough(&terms, &is_distinctive)
        {
            let common: Vec<_> = terms.extract_if(.., |term| !is_distinctive(term)).collect();
            if !common.is_empty() {
                warnings.push(common_words_warning(&common, name));
            }
        }
        if self.min_documents.is_none() {
            let usual = ((documents as f64).cbrt() / 3.0).round() as usize;
            let minimum =
                (2..=usual).rev().find(|&minimum| leaves_enough(&terms, &|term| term.1 >= minimum));
            terms.retain(|term| term.1 >= minimum.unwrap_or(1));
        }

        let cap = self.max_words.unwrap_or(DEFAULT_MAX_WORDS);
        if terms.len() > cap {
            if self.max_words.is_none() {
                warnings.push(format!(
                    "kept the commonest {cap} of {} words; raise the maximum number of words to keep more",
                    terms.len()
                ));
            }
            terms.select_nth_unstable_by_key(cap, |&(term, documents)| (Reverse(documents), term));
            terms.truncate(cap);
        }
        Ok(terms.into_iter().map(|(term, _)| term).collect())
    }
}

fn common_words_warning(common: &[Frequency], name: impl Fn(&[&str]) -> Vec<String>) -> String {
    const NAMED: usize = 8;
    let words = name(&common.iter().map(|term| term.0).collect::<Vec<_>>());
    let mut names = words[..words.len().min(NAMED)].join(", ");
    if words.len() > NAMED {
        names += &format!(" and {} more", words.len() - NAMED);
    }
    format!(
        "left out words that are in over {}% of the documents ({names}); a maximum share of 1 \
         keeps them",
        100.0 * DEFAULT_MAX_SHARE
    )
}
