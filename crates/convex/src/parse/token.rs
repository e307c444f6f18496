//! Text as tokens, and errors that point into it.

use std::fmt::Display;

use rankwise_core::{Error, Result};

use crate::Relation;

/// The characters shown on each side of a fault.
const CONTEXT: usize = 40;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Token<'a> {
    Number(f64),
    /// An exponent in raised digits.
    Raised(f64),
    Name(&'a str),
    /// An operator or a bracket, in its plainest spelling.
    Sign(char),
    /// A comparison, and whether its greater side comes first.
    Compare(Relation, bool),
    End,
}

/// A text and the token at which reading has arrived.
#[derive(Clone)]
pub(super) struct Tokens<'a> {
    text: &'a str,
    pub token: Token<'a>,
    /// The byte at which the token starts.
    pub place: usize,
    end: usize,
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a str) -> Result<Self> {
        let mut tokens = Self { text, token: Token::End, place: 0, end: 0 };
        tokens.advance().map(|_| tokens)
    }

    /// Passes the token and returns it.
    pub fn advance(&mut self) -> Result<Token<'a>> {
        let ahead = &self.text.as_bytes()[self.end..];
        let spaces = ahead.iter().take_while(|&&byte| byte == b' ').count();
        self.place = self.end + spaces;
        let (token, length) = match read_plain(&self.text[self.place..]) {
            Some(found) => found,
            None => self.read_any()?,
        };
        self.end = self.place + length;
        Ok(std::mem::replace(&mut self.token, token))
    }

    #[inline(never)]
    fn read_any(&mut self) -> Result<(Token<'a>, usize)> {
        let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
        let rest = self.text[self.place..].trim_start_matches(is_blank);
        self.place = self.text.len() - rest.len();
        read(rest).map_err(|cause| self.fault(cause))
    }

    /// Passes the token if it is this sign.
    pub fn take(&mut self, sign: char) -> Result<bool> {
        if self.token == Token::Sign(sign) { self.advance().map(|_| true) } else { Ok(false) }
    }

    /// Passes the sign that closes the bracket at `opening`.
    pub fn close(&mut self, sign: char, opening: usize) -> Result<()> {
        match self.take(sign)? {
            true => Ok(()),
            false if self.token == Token::End => {
                Err(self.fault_at(opening, format_args!("this is never closed by `{sign}`")))
            }
            false => Err(self.expected(&format!("an operator or `{sign}`"))),
        }
    }

    /// The token after this one.
    pub fn following(&self) -> Token<'a> {
        let mut ahead = self.clone();
        ahead.advance().map_or(Token::End, |_| ahead.token)
    }

    /// Whether no space comes before the token.
    pub fn is_joined(&self) -> bool {
        !self.text[..self.place].ends_with(char::is_whitespace)
    }

    /// The error that something else should stand here.
    pub fn expected(&self, wanted: &str) -> Error {
        match self.token {
            Token::End => self.fault(format_args!("expected {wanted}, but the text ends")),
            _ => self.fault(format_args!(
                "expected {wanted}, but found `{}`",
                &self.text[self.place..self.end]
            )),
        }
    }

    /// An error that points at the token.
    pub fn fault(&self, cause: impl Display) -> Error {
        self.fault_at(self.place, cause)
    }

    /// An error that shows the text around this byte, with a mark under it.
    pub fn fault_at(&self, place: usize, cause: impl Display) -> Error {
        let (before, after) = self.text.split_at(place);
        let column = before.chars().count();
        let skipped = column.saturating_sub(CONTEXT);
        let plain = |c: char| if c.is_control() { ' ' } else { c };
        let cut = |is_cut: bool| if is_cut { "…" } else { "" };
        let left = String::from_iter(
            cut(skipped > 0).chars().chain(before.chars().skip(skipped).map(plain)),
        );
        let right = String::from_iter(after.chars().take(CONTEXT).map(plain));
        Error::Data(format!(
            "column {}: {cause}\n  {left}{right}{}\n  {}^",
            column + 1,
            cut(after.chars().nth(CONTEXT).is_some()),
            " ".repeat(left.chars().count()),
        ))
    }
}

/// What [`read`] gives of the commonest tokens, quickly.
fn read_plain(text: &str) -> Option<(Token<'_>, usize)> {
    let bytes = text.as_bytes();
    Some(match *bytes {
        [] => (Token::End, 0),
        [b'*', b'*', ..] => return None,
        [sign @ (b'+' | b'-' | b'*' | b'/' | b'^' | b'(' | b')' | b','), ..] => {
            (Token::Sign(sign.into()), 1)
        }
        [digit @ b'0'..=b'9'] | [digit @ b'0'..=b'9', b' ' | b'('..=b'-', ..] => {
            (Token::Number((digit - b'0').into()), 1)
        }
        [b'a'..=b'z', ..] => {
            let is_inside = |byte: &&u8| byte.is_ascii_alphanumeric() || **byte == b'_';
            let length = bytes.iter().take_while(is_inside).count();
            (bytes.get(length).is_none_or(u8::is_ascii) && &bytes[..length] != b"and")
                .then_some(())?;
            (Token::Name(&text[..length]), length)
        }
        _ => return None,
    })
}

/// The token with which a text starts, and its length in bytes.
fn read(text: &str) -> Result<(Token<'_>, usize), String> {
    use Relation::{Above, AtLeast, Definite, Equal, Semidefinite};
    let Some(first) = text.chars().next() else { return Ok((Token::End, 0)) };
    let compare = |relation, is_falling| Token::Compare(relation, is_falling);
    Ok(match text.as_bytes() {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => return number(text),
        [b'>', b'>', b'=', ..] => (compare(Semidefinite, true), 3),
        [b'<', b'<', b'=', ..] => (compare(Semidefinite, false), 3),
        [b'>', b'>', ..] => (compare(Definite, true), 2),
        [b'<', b'<', ..] => (compare(Definite, false), 2),
        [b'>', b'=', ..] | [b'=', b'>', ..] => (compare(AtLeast, true), 2),
        [b'<', b'=', ..] | [b'=', b'<', ..] => (compare(AtLeast, false), 2),
        [b'=', b'=', ..] => (compare(Equal, true), 2),
        [b'!' | b'~', b'=', ..] | [b'<', b'>', ..] => return Err(stray('≠')),
        [b'*', b'*', ..] | [b'.', b'^', ..] => (Token::Sign('^'), 2),
        [b'.', sign @ (b'*' | b'/' | b'\''), ..] => (Token::Sign(char::from(*sign)), 2),
        [b'&', b'&', ..] => (Token::Sign(';'), 2),
        _ if first == '⁻' || is_raised(first) => return raised(text),
        _ if first.is_alphabetic() && first != 'ᵀ' || first == '_' => {
            let ends = |c: char| !(c.is_alphanumeric() || c == '_') || c == 'ᵀ' || is_raised(c);
            let name = &text[..text.find(ends).unwrap_or(text.len())];
            (if name == "and" { Token::Sign(';') } else { Token::Name(name) }, name.len())
        }
        _ => {
            let token = match first {
                '+' | '-' | '*' | '/' | '^' | '@' | '(' | ')' | '[' | ']' | ',' | ';' | ':'
                | '|' | '‖' | '\'' | '.' | '√' | '"' => Token::Sign(first),
                '−' | '–' | '‐' | '‑' => Token::Sign('-'),
                '×' | '·' | '⋅' | '∗' | '∙' => Token::Sign('*'),
                '÷' | '∕' | '⁄' => Token::Sign('/'),
                '′' | '’' | 'ᵀ' => Token::Sign('\''),
                '&' => Token::Sign(';'),
                '∞' => Token::Name("inf"),
                '∈' => Token::Name("in"),
                '=' => compare(Equal, true),
                '>' | '<' => compare(Above, first == '>'),
                '≥' | '⩾' | '≧' => compare(AtLeast, true),
                '≤' | '⩽' | '≦' => compare(AtLeast, false),
                '≻' | '≺' => compare(Definite, first == '≻'),
                '⪰' | '≽' => compare(Semidefinite, true),
                '⪯' | '≼' => compare(Semidefinite, false),
                _ => return Err(stray(first)),
            };
            (token, first.len_utf8())
        }
    })
}

fn stray(character: char) -> String {
    match character {
        '≠' => "`not equal` leaves a domain that is not convex; choose a side with > or <".into(),
        '\\' | '{' | '}' | '$' => {
            "LaTeX is not read; write plain text, such as sqrt(x)/y^(a + b)".into()
        }
        _ => format!("`{}` has no meaning in an expression", character.escape_debug()),
    }
}

fn is_raised(character: char) -> bool {
    !character.is_ascii() && SUPERSCRIPTS.contains(character)
}

fn raised(text: &str) -> Result<(Token<'_>, usize), String> {
    let digits = text.strip_prefix('⁻').unwrap_or(text);
    let rest = digits.trim_start_matches(is_raised);
    let values = digits.chars().map_while(|c| SUPERSCRIPTS.chars().position(|digit| digit == c));
    let size = values.map(|digit| digit as f64).reduce(|size, digit| 10.0 * size + digit);
    let size = size.ok_or("a raised minus needs raised digits; write x^-a")?;
    let sign = if digits.len() < text.len() { -1.0 } else { 1.0 };
    Ok((Token::Raised(sign * size), text.len() - rest.len()))
}

fn number(text: &str) -> Result<(Token<'_>, usize), String> {
    let bytes = text.as_bytes();
    let digits =
        |from: usize| from + bytes[from..].iter().take_while(|c| c.is_ascii_digit()).count();
    let whole = digits(0);
    let mantissa = if bytes.get(whole) == Some(&b'.') { digits(whole + 1) } else { whole };
    let end = match bytes[mantissa..] {
        [b'e' | b'E', b'0'..=b'9', ..] => digits(mantissa + 1),
        [b'e' | b'E', b'+' | b'-', b'0'..=b'9', ..] => digits(mantissa + 2),
        _ => mantissa,
    };
    if matches!(bytes[mantissa..], [b'e' | b'E', 0xe2, 0x88, 0x92, b'0'..=b'9', ..]) {
        let start = mantissa + "e−".len();
        let plain = format!("{}e-{}", &text[..mantissa], &text[start..digits(start)]);
        return Ok((Token::Number(value(&plain, mantissa)?), digits(start)));
    }
    Ok((Token::Number(value(&text[..end], mantissa)?), end))
}

/// The value of a number whose first bytes, so many, come before any exponent.
fn value(text: &str, mantissa: usize) -> Result<f64, String> {
    match text.parse::<f64>() {
        Ok(value) if value.is_normal() => Ok(value),
        _ if text[..mantissa].bytes().all(|c| matches!(c, b'0' | b'.')) => Ok(0.0),
        _ => Err("a number other than 0 must be between 1e-307 and 1e308 in size".into()),
    }
}
