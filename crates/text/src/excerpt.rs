/// The beginning of a text, on one line. An ellipsis follows if there is more than so many characters.
pub fn excerpt(text: &str, characters: usize) -> String {
    let mut rest =
        text.split_whitespace().flat_map(|word| [" ", word]).flat_map(str::chars).skip(1);
    let mut excerpt: String = rest.by_ref().take(characters).collect();
    excerpt.extend(rest.next().and(Some('…')));
    excerpt
}
