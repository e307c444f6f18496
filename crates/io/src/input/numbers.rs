use super::Decimal;
use super::digits::{digits, leading_number};
use super::lines::line_end;
use crate::error::{Problem, quoted};

/// Walks over lines of numbers, looking at most bytes once.
pub(crate) struct Scanner<'a> {
    text: &'a str,
    position: usize,
    /// Where the current line starts, if the scanner is on one.
    line_start: Option<usize>,
    lines_left_behind: usize,
}

impl<'a> Scanner<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, position: 0, line_start: None, lines_left_behind: 0 }
    }

    /// Moves to the next line that is neither blank nor a comment, if there is one.
    #[inline]
    pub fn next_line(&mut self) -> bool {
        while self.leave_line() < self.text.len() {
            self.line_start = Some(self.position);
            if !self.at_line_end() && !matches!(self.peek(), b'#' | b'%') {
                return true;
            }
        }
        false
    }

    /// Passes the rest of the current line, and returns the position behind it.
    #[inline]
    pub(super) fn leave_line(&mut self) -> usize {
        if self.line_start.take().is_some() {
            let rest = &self.text.as_bytes()[self.position..];
            self.position += if rest.starts_with(b"\n") { 1 } else { line_end(rest).1 };
            self.lines_left_behind += 1;
        }
        self.position
    }

    pub(super) fn lines_left_behind(&self) -> usize {
        self.lines_left_behind
    }

    /// The whole of the current line.
    pub fn line(&self) -> &'a str {
        let rest = &self.text[self.line_start.unwrap_or(self.position)..];
        &rest[..line_end(rest.as_bytes()).0]
    }

    /// Whether only blanks remain on this line.
    #[inline]
    pub fn at_line_end(&mut self) -> bool {
        self.skip_blanks();
        matches!(self.peek(), b'\n' | b'\r')
    }

    /// Whether only blanks or a comment remain on this line.
    #[inline]
    pub fn at_comment_or_end(&mut self) -> bool {
        self.at_line_end() || self.peek() == b'#'
    }

    /// The next number, which a blank, a colon or the line ends.
    #[inline(always)]
    pub fn number(&mut self) -> Option<f64> {
        self.number_before(b':')
    }

    /// The next number, and the `delimiter` behind it if there is one.
    #[inline(always)]
    pub fn field(&mut self, delimiter: u8) -> Option<f64> {
        let number = self.number_before(delimiter)?;
        self.skip_blanks();
        self.position += usize::from(self.peek() == delimiter);
        Some(number)
    }

    #[inline(always)]
    fn number_before(&mut self, mark: u8) -> Option<f64> {
        self.skip_blanks();
        let start = self.position;
        if let Some(word) = self.text.as_bytes()[start..].first_chunk() {
            let (whole, count) = digits(word);
            if (1..8).contains(&count) && ends_number(word[count], mark) {
                self.position += count;
                return Some(whole.into());
            }
        }
        self.general_number(start, mark)
    }

    /// The rest of the line, if it is exactly `N` numbers.
    #[inline(always)]
    pub fn numbers<const N: usize>(&mut self) -> Option<[f64; N]> {
        let mut numbers = [0.0; N];
        for number in &mut numbers {
            *number = self.number()?;
        }
        self.at_line_end().then_some(numbers)
    }

    /// Two numbers joined by a colon.
    #[inline]
    pub fn pair(&mut self) -> Option<[f64; 2]> {
        let first = self.number()?;
        (self.peek() == b':').then(|| self.position += 1)?;
        Some([first, self.number()?])
    }

    /// The complaint that this line is not what it should be.
    #[cold]
    pub fn expected(&self, what: &str) -> Problem {
        Problem::new(format!("expected {what}, but found {}", quoted(self.line())))
    }

    #[inline(never)]
    fn general_number(&mut self, start: usize, mark: u8) -> Option<f64> {
        if let Some((number, length)) = leading_number(&self.text.as_bytes()[start..], b'.') {
            self.position = start + length;
            if self.at_number_end(mark) {
                return Some(number);
            }
        }
        while !self.at_number_end(mark) {
            self.position += 1;
        }
        Decimal::Plain.number(&self.text[start..self.position])
    }

    #[inline(always)]
    fn at_number_end(&self, mark: u8) -> bool {
        ends_number(self.peek(), mark)
    }

    #[inline(always)]
    fn skip_blanks(&mut self) {
        while matches!(self.peek(), b' ' | b'\t') {
            self.position += 1;
        }
    }

    /// The end of the text reads as the end of a line.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.text.as_bytes().get(self.position).copied().unwrap_or(b'\n')
    }
}

#[inline(always)]
fn ends_number(byte: u8, mark: u8) -> bool {
    matches!(byte, b' ' | b'\t' | b'\n' | b'\r') || byte == mark
}
