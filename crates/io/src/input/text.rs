//! The one place where bytes become text.

use std::borrow::Cow;

use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8};

use super::line_number;
use crate::error::{Outcome, refuse};
use crate::numpy::NPY_MAGIC;

/// The detector is slow, and this much evidence is plenty.
const EVIDENCE_BYTES: usize = 1 << 20;

pub(crate) struct Text {
    pub content: String,
    /// The encoding, if it was guessed or did not fit every byte.
    pub doubtful_encoding: Option<&'static str>,
}

impl Text {
    /// The content, with any doubt about it added to `notes`.
    pub fn noted(self, notes: &mut Vec<String>) -> String {
        notes.extend(self.doubtful_encoding.map(|encoding| {
            format!("not valid UTF-8, so read as {encoding}; if words look wrong, save it as UTF-8")
        }));
        self.content
    }
}

/// Decodes a file. Valid UTF-8 keeps its buffer.
pub(super) fn decode(bytes: Vec<u8>) -> Text {
    let mut text = match String::from_utf8(bytes) {
        Ok(content) => Text { content, doubtful_encoding: None },
        Err(error) => {
            let bytes = error.as_bytes();
            let wanted = if Encoding::for_bom(bytes).is_some() { 0 } else { EVIDENCE_BYTES };
            let evidence = bytes.len().min(error.utf8_error().valid_up_to() + wanted);
            let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
            detector.feed(&bytes[..evidence], evidence == bytes.len());
            let (content, used, lossy) = detector.guess(None, Utf8Detection::Deny).decode(bytes);
            let doubtful = lossy || Encoding::for_bom(bytes).is_none();
            Text { content: content.into(), doubtful_encoding: doubtful.then(|| used.name()) }
        }
    };
    if text.content.starts_with('\u{feff}') {
        text.content.remove(0);
    }
    text
}

/// Decodes the start of a file well enough to recognise its format, and refuses what is not text.
pub(super) fn preview(head: &[u8]) -> Outcome<Cow<'_, str>> {
    if head.starts_with(NPY_MAGIC) {
        refuse!("this is a NumPy array, not plain text");
    }
    // These two need not hold a NUL, which gives other binary files away.
    for (magic, kind) in [("%PDF-", "a PDF"), ("{\\rtf", "an RTF")] {
        if head.starts_with(magic.as_bytes()) {
            refuse!("this is {kind} file, not plain text; export its text first");
        }
    }
    let (text, ..) = UTF_8.decode(head);
    check_no_nul(&text)?;
    Ok(text)
}

pub(crate) fn check_no_nul(text: &str) -> Outcome<()> {
    if let Some(nul) = memchr::memchr(0, text.as_bytes()) {
        refuse!(line_number(text, &text[nul..]) =>
            "a NUL byte shows that this is not plain text (images, Word files and UTF-16 without a \
             byte-order mark have them); save or export it as UTF-8 text"
        );
    }
    Ok(())
}
