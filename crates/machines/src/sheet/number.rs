//! The number at the start of a quantity.

/// Characters that set off thousands, and never decimals.
const SPACERS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// A number as it was typed.
pub(super) struct Number<'a> {
    pub value: f64,
    /// The point or comma before its decimals.
    pub decimal_mark: Option<char>,
    /// The digits without the mark, if it could as well set off thousands, as in 1,200.
    pub as_thousands: Option<String>,
    /// What follows it.
    pub rest: &'a str,
}

/// The decimal marks that a file's numbers have beyond doubt.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Marks {
    pub commas: bool,
    pub points: bool,
}

impl Marks {
    pub fn note(&mut self, number: &Number) {
        let mark = number.decimal_mark.filter(|_| number.as_thousands.is_none());
        self.commas |= mark == Some(',');
        // The syntax of a file may force a point on a bare number, whatever its writer's habit.
        self.points |= mark == Some('.') && !number.rest.is_empty();
    }
}

/// Reads a number with a decimal point or comma, and perhaps grouped digits and an exponent.
pub(super) fn leading_number(text: &str) -> Option<Number<'_>> {
    let (sign, text) = split_sign(text.trim());
    let (digits, rest) = text.split_at(digits_end(text));
    let (exponent, rest) = split_exponent(rest);

    let last_mark = digits.chars().rev().find(|c| matches!(c, '.' | ','));
    let decimal_mark = last_mark.filter(|&mark| digits.matches(mark).count() == 1);
    let (whole, decimals) =
        decimal_mark.and_then(|mark| digits.split_once(mark)).unwrap_or((digits, ""));
    let groups = Vec::from_iter(whole.split(|c: char| !c.is_ascii_digit()));
    let leads_thousands = (1..=3).contains(&groups[0].len()) && !whole.starts_with('0');
    if groups.len() > 1 && !(leads_thousands && groups[1..].iter().all(|group| group.len() == 3)) {
        return None;
    }
    let is_doubtful =
        groups.len() == 1 && leads_thousands && decimals.len() == 3 && exponent.is_empty();
    Some(Number {
        value: format!("{sign}{}.{decimals}{exponent}", groups.concat()).parse().ok()?,
        decimal_mark,
        as_thousands: is_doubtful.then(|| format!("{sign}{whole}{decimals}")),
        rest: rest.trim(),
    })
}

fn split_sign(text: &str) -> (&'static str, &str) {
    match text.strip_prefix(['-', '−', '–']) {
        Some(rest) => ("-", rest),
        None => ("", text.strip_prefix('+').unwrap_or(text)),
    }
}

fn digit_count(text: &str) -> usize {
    text.bytes().take_while(u8::is_ascii_digit).count()
}

/// Where the digits and the marks among them end. A space belongs to them only before a group of three.
fn digits_end(text: &str) -> usize {
    let belongs = |&(at, c): &(usize, char)| {
        c.is_ascii_digit()
            || matches!(c, '.' | ',')
            || SPACERS.contains(&c) && digit_count(&text[at + c.len_utf8()..]) == 3
    };
    text.char_indices().find(|place| !belongs(place)).map_or(text.len(), |(at, _)| at)
}

fn split_exponent(text: &str) -> (String, &str) {
    let exponent = text.strip_prefix(['e', 'E']).map(split_sign);
    match exponent.map(|(sign, rest)| (sign, rest.split_at(digit_count(rest)))) {
        Some((sign, (digits, rest))) if !digits.is_empty() => (format!("e{sign}{digits}"), rest),
        _ => (String::new(), text),
    }
}
