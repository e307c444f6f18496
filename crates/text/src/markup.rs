//! Recognises HTML and XML tags in text that may equally be prose with a `<` in it.

/// Markup whose content is not prose, by how it opens and closes.
const HIDDEN: [(&str, &str); 3] =
    [("<!--", "-->"), ("<script", "</script>"), ("<style", "</style>")];

/// The markup of one document.
#[derive(Default)]
pub(crate) struct Markup {
    /// Which closings a search has failed to find; searching again would be quadratic.
    unclosed: [bool; HIDDEN.len()],
}

impl Markup {
    /// The length of the markup that starts `rest`, whose first byte is `<`.
    pub(crate) fn length(&mut self, rest: &[u8]) -> Option<usize> {
        let tag = tag_length(rest);
        for ((opening, closing), unclosed) in HIDDEN.iter().zip(&mut self.unclosed) {
            let opens = starts_with(rest, opening) && (tag.is_some() || rest[1] == b'!');
            if opens && !*unclosed {
                match (0..rest.len()).find(|&at| starts_with(&rest[at..], closing)) {
                    Some(at) => return Some(at + closing.len()),
                    None => *unclosed = true,
                }
            }
        }
        tag
    }
}

pub(crate) fn starts_with(text: &[u8], prefix: &str) -> bool {
    text.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix.as_bytes()))
}

/// A tag is a name, then nothing or attributes, so `x<y and y>z` holds none.
fn tag_length(rest: &[u8]) -> Option<usize> {
    let start = if matches!(rest.get(1)?, b'/' | b'!' | b'?') { 2 } else { 1 };
    if !rest.get(start)?.is_ascii_alphabetic() {
        return None;
    }
    let end = start + rest[start..].iter().position(|byte| matches!(byte, b'<' | b'>'))?;
    let inside = &rest[start..end];
    let in_name = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b':' | b'_');
    let after_name = &inside[inside.iter().take_while(|byte| in_name(byte)).count()..];
    let has_attributes = || {
        let names =
            after_name.iter().take_while(|byte| in_name(byte) || byte.is_ascii_whitespace());
        let (names, value) = after_name.split_at(names.count());
        names.last().is_some_and(in_name) && value.starts_with(b"=")
    };
    let is_tag = rest[end] == b'>'
        && (matches!(after_name.trim_ascii(), b"" | b"/")
            || has_attributes()
            || starts_with(rest, "<!doctype"));
    is_tag.then_some(end + 1)
}
