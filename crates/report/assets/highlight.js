// Marks a ranking's terms in an excerpt. It shares one scope with explorer.js.

// Scripts written without spaces, where a term may begin or end beside any letter.
const UNSPACED = ["Han", "Hiragana", "Katakana", "Thai", "Lao", "Khmer", "Myanmar"]
  .map((script) => `\\p{scx=${script}}`)
  .join("");
const WORD_PART = new RegExp(`^(?![${UNSPACED}])[\\p{L}\\p{N}\\p{M}]$`, "u");
const splitsWord = (text, at) =>
  WORD_PART.test(text.charAt(at - 1)) && WORD_PART.test(text.charAt(at));

function highlighted(text, ranking) {
  const found = ranking.flatMap((term) => {
    const literal = terms[term].name.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
    return [...text.matchAll(new RegExp(literal, "giu"))]
      .map((match) => ({ term, start: match.index, end: match.index + match[0].length }))
      .filter(
        ({ start, end }) => start < end && !splitsWord(text, start) && !splitsWord(text, end),
      );
  });
  const pieces = [];
  let done = 0;
  for (const { term, start, end } of found.sort((a, b) => a.start - b.start || b.end - a.end)) {
    if (end <= done) continue;
    const mark = element("mark", {}, text.slice(Math.max(start, done), end));
    mark.dataset.term = term;
    pieces.push(text.slice(done, start), mark);
    done = end;
  }
  return [...pieces, text.slice(done)];
}
