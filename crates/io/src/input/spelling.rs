//! Numbers and missing values as people and programs spell them.

use super::leading_number;

/// None is longer than "null".
const MISSING: [&str; 10] = ["", "na", "n/a", "#n/a", "<na>", "nan", "-nan", "null", "none", "?"];

/// What groups thousands, whichever the decimal mark is.
const GROUP_MARKS: [char; 6] = [' ', '\u{a0}', '\u{202f}', '\u{2009}', '\'', '’'];

/// What tells an amount such as "2.5 kg" or "$3" from a name such as "2b".
const MEASURE_MARKS: [char; 6] = ['.', ',', '%', '$', '€', '£'];

/// The decimal mark of a file.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Decimal {
    /// A point, and no comma is understood.
    Plain,
    /// A point, and commas group thousands.
    Point,
    /// A comma, and points group thousands.
    Comma,
}

impl Decimal {
    /// The mark that a user asked for.
    pub fn chosen(comma: bool) -> Self {
        if comma { Self::Comma } else { Self::Point }
    }

    /// The number in a cell, which is NaN if it is missing.
    pub fn cell(self, cell: &str) -> Option<f64> {
        let cell = cell.trim();
        let truth = || ["false", "true"].iter().position(|word| cell.eq_ignore_ascii_case(word));
        let word =
            || spells_missing(cell).then_some(f64::NAN).or_else(|| truth().map(|n| n as f64));
        self.number(cell).or_else(word)
    }

    pub fn number(self, text: &str) -> Option<f64> {
        // Only infinity and NaN start with a letter.
        if text
            .starts_with(|c: char| c.is_ascii_alphabetic() && !matches!(c, 'i' | 'I' | 'n' | 'N'))
        {
            return None;
        }
        match leading_number(text.as_bytes(), self.mark()) {
            Some((number, length)) if length == text.len() => Some(number),
            _ => fast_float2::parse(self.respell(text)?).ok(),
        }
    }

    #[inline]
    pub fn mark(self) -> u8 {
        if self == Self::Comma { b',' } else { b'.' }
    }

    /// The number without its grouping, and with an ASCII minus, a point and an `e`.
    fn respell(self, text: &str) -> Option<String> {
        if !text.bytes().any(|byte| byte.is_ascii_digit())
            || (self == Self::Plain && text.contains(','))
        {
            return None;
        }
        let (point, group) = if self == Self::Comma { (',', '.') } else { ('.', ',') };
        // A spreadsheet's apostrophe marks a number that is stored as text.
        let text = text.strip_prefix('\'').unwrap_or(text);
        let unsigned = text.strip_prefix(['+', '-', '−', '–']).unwrap_or(text);
        let sign = &text[..text.len() - unsigned.len()];
        // Fortran writes its exponent after a fraction, or with a sign. "3d4" is a name.
        let exponents: &[char] =
            if unsigned.contains([point, '+', '-']) { &['e', 'E', 'd', 'D'] } else { &['e', 'E'] };
        let (mantissa, exponent) = unsigned.split_once(exponents).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once(point).unwrap_or((mantissa, ""));
        let mut groups = whole.split(|c| c == group || GROUP_MARKS.contains(&c));
        let (mut plain, first) = (String::with_capacity(text.len() + 3), groups.next()?);
        let (may_lead, is_digits) =
            ((1..=3).contains(&first.len()) && !first.starts_with('0'), |it: &str| {
                it.bytes().all(|byte| byte.is_ascii_digit())
            });
        is_digits(first)
            .then(|| plain.extend([if matches!(sign, "" | "+") { "" } else { "-" }, first]))?;
        for group in groups {
            (may_lead && group.len() == 3 && is_digits(group)).then(|| plain.push_str(group))?;
        }
        let (minus, exponent) =
            exponent.strip_prefix('−').map_or(("", exponent), |rest| ("-", rest));
        plain.extend([".", fraction, "e", minus, exponent]);
        Some(plain)
    }
}

pub(crate) fn spells_missing(cell: &str) -> bool {
    cell.len() <= "null".len() && MISSING.iter().any(|word| cell.eq_ignore_ascii_case(word))
}

/// What a cell holds, whichever the decimal mark is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Kind {
    Number(f64),
    Missing,
    Text,
}

impl Kind {
    pub fn of(cell: &str) -> Self {
        match Decimal::Point.cell(cell).or_else(|| Decimal::Comma.cell(cell)) {
            Some(number) if number.is_nan() => Self::Missing,
            Some(number) => Self::Number(number),
            None => Self::Text,
        }
    }

    pub fn number(self) -> Option<f64> {
        if let Self::Number(number) = self { Some(number) } else { None }
    }
}

/// Whether text starts as a number or an amount does, as a mistyped one would.
pub(crate) fn starts_like_number(text: &str) -> bool {
    let bare =
        text.trim_start_matches([' ', '+', '-', '−', '.', '(', '<', '>', '~', '$', '€', '£']);
    bare.starts_with(char::is_numeric)
}

/// Whether a cell is a number, perhaps with a unit or a sign of currency. A date is not.
pub(crate) fn is_quantity(cell: &str) -> bool {
    let bare = || cell.trim_matches(|c: char| !c.is_ascii_digit());
    starts_like_number(cell) && Kind::of(bare()).number().is_some()
}

/// Whether a cell is a quantity that cannot be a name.
pub(crate) fn is_measure(cell: &str) -> bool {
    is_quantity(cell) && cell.contains(MEASURE_MARKS)
}
