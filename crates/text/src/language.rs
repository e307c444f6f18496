//! The languages, with their stop words and stemmers.

use std::fmt;
use std::str::FromStr;

use rankwise_core::Error;
use rust_stemmers::Algorithm;

macro_rules! languages {
    ($($(#[$attribute:meta])? $variant:ident $name:literal $code:literal $($stemmer:ident)?,)*) => {
        /// A language of text. It parses from its English name or ISO 639-1 code, in any case.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Language {
            $(#[doc = concat!("`", $name, "` or `", $code, "`.")] $(#[$attribute])? $variant,)*
            /// `none`: no stop words and no stemmer.
            None,
        }

        impl Language {
            /// Every language in order of name, then [`Language::None`].
            pub const ALL: &[Self] = &[$(Self::$variant,)* Self::None];

            /// The names of [`Language::ALL`].
            pub const NAMES: &[&str] = &[$($name,)* "none"];

            const CODES: &[&str] = &[$($code,)* "none"];

            pub(crate) fn stemmer(self) -> Option<Algorithm> {
                match self {
                    $($(Self::$variant => Some(Algorithm::$stemmer),)?)*
                    _ => None,
                }
            }
        }
    };
}

languages! {
    Albanian "albanian" "sq",
    Arabic "arabic" "ar" Arabic,
    Azerbaijani "azerbaijani" "az",
    Basque "basque" "eu",
    Belarusian "belarusian" "be",
    Bengali "bengali" "bn",
    Bulgarian "bulgarian" "bg",
    Burmese "burmese" "my",
    Catalan "catalan" "ca",
    Chinese "chinese" "zh",
    Croatian "croatian" "hr",
    Czech "czech" "cs",
    Danish "danish" "da" Danish,
    Dutch "dutch" "nl" Dutch,
    #[default] English "english" "en" English,
    Finnish "finnish" "fi" Finnish,
    French "french" "fr" French,
    German "german" "de" German,
    Greek "greek" "el" Greek,
    Hebrew "hebrew" "he",
    Hindi "hindi" "hi",
    Hungarian "hungarian" "hu" Hungarian,
    Indonesian "indonesian" "id",
    Italian "italian" "it" Italian,
    Japanese "japanese" "ja",
    Kazakh "kazakh" "kk",
    Khmer "khmer" "km",
    Korean "korean" "ko",
    Lao "lao" "lo",
    Nepali "nepali" "ne",
    Norwegian "norwegian" "no" Norwegian,
    Persian "persian" "fa",
    Polish "polish" "pl",
    Portuguese "portuguese" "pt" Portuguese,
    Romanian "romanian" "ro" Romanian,
    Russian "russian" "ru" Russian,
    Slovak "slovak" "sk",
    Slovenian "slovenian" "sl",
    Spanish "spanish" "es" Spanish,
    Swedish "swedish" "sv" Swedish,
    Tajik "tajik" "tg",
    Tamil "tamil" "ta" Tamil,
    Thai "thai" "th",
    Turkish "turkish" "tr" Turkish,
    Ukrainian "ukrainian" "uk",
    Urdu "urdu" "ur",
    Uzbek "uzbek" "uz",
    Vietnamese "vietnamese" "vi",
}

impl Language {
    /// The English name, in lower case.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize]
    }

    /// The ISO 639-1 code, or `none`.
    pub fn code(self) -> &'static str {
        Self::CODES[self as usize]
    }

    /// The built-in stop words: NLTK's list or else that of Stopwords ISO, and our additions.
    pub fn stop_words(self) -> impl Iterator<Item = &'static str> {
        let additions = match self {
            Self::Burmese => include_str!("stop_words/burmese.txt"),
            Self::Chinese => include_str!("stop_words/chinese.txt"),
            Self::English => include_str!("stop_words/english.txt"),
            Self::French => include_str!("stop_words/french.txt"),
            Self::German => include_str!("stop_words/german.txt"),
            Self::Greek => include_str!("stop_words/greek.txt"),
            Self::Italian => include_str!("stop_words/italian.txt"),
            Self::Japanese => include_str!("stop_words/japanese.txt"),
            Self::Khmer => include_str!("stop_words/khmer.txt"),
            Self::Korean => include_str!("stop_words/korean.txt"),
            Self::Lao => include_str!("stop_words/lao.txt"),
            Self::Portuguese => include_str!("stop_words/portuguese.txt"),
            Self::Russian => include_str!("stop_words/russian.txt"),
            Self::Spanish => include_str!("stop_words/spanish.txt"),
            Self::Turkish => include_str!("stop_words/turkish.txt"),
            Self::Ukrainian => include_str!("stop_words/ukrainian.txt"),
            _ => "",
        };
        let listed = stop_words::lookup(self.code()).unwrap_or_default();
        listed.iter().map(|word| word.trim()).chain(additions.split_whitespace())
    }

    /// Whether `I` is the capital of `ı`, and an apostrophe starts a suffix.
    pub(crate) fn is_turkic(self) -> bool {
        matches!(self, Self::Turkish | Self::Azerbaijani)
    }
}

impl FromStr for Language {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let wanted = text.trim().to_lowercase();
        let found = Self::ALL.iter().find(|known| wanted == known.name() || wanted == known.code());
        found.copied().ok_or_else(|| {
            let requirement = format!("one of these, or its ISO code: {}", Self::NAMES.join(", "));
            Error::parameter("the language", format!("{text:?}"), requirement)
        })
    }
}

impl fmt::Display for Language {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}
