//! The ways in which a written unit can be read.
//!
//! `Nms` may be N·m·s or N·ms, and `V/rad/s` may or may not mean V/(rad/s). Every reading is
//! listed here, and the dimension that is wanted picks one.

use super::symbols::{Unit, named};

/// Bounds on a unit's text, which bound the number of its readings.
const MAX_CHARACTERS: usize = 40;
const MAX_READINGS: usize = 256;
/// The most units that are run together in one word, as in `ozinsec`.
const MAX_JOINED: usize = 3;

const SUPERSCRIPTS: &str = "⁰¹²³⁴⁵⁶⁷⁸⁹";
const PRODUCT_SIGNS: [char; 8] = ['*', '·', '⋅', '∙', '•', '×', '.', '-'];

/// Every reading of a unit; none if it is not one. An empty text is the number 1.
pub(super) fn readings(text: &str) -> Vec<Unit> {
    if text.chars().count() > MAX_CHARACTERS {
        return Vec::new();
    }
    let text = in_plain_signs(text);
    let mut parser = Parser { rest: text.strip_prefix(['x', 'X']).unwrap_or(&text) };
    parser.quotient().filter(|_| parser.rest.is_empty()).unwrap_or_default()
}

/// The text with one spelling for each of space, minus, power and division, and for a few units.
fn in_plain_signs(text: &str) -> String {
    let mut plain = String::new();
    for c in text.chars() {
        match (c, SUPERSCRIPTS.chars().position(|raised| raised == c)) {
            (_, Some(digit)) => {
                let starts = !plain
                    .trim_end_matches(|c: char| c.is_ascii_digit() || c == '-')
                    .ends_with('^');
                plain += &format!("{}{digit}", if starts { "^" } else { "" });
            }
            ('⁻', _) => plain += "^-",
            ('−' | '–' | '‑', _) => plain.push('-'),
            ('º' | '˚', _) => plain.push('°'),
            _ => plain.push(if c.is_whitespace() { ' ' } else { c }),
        }
    }
    let spellings = [
        ("**", "^"),
        (" per ", "/"),
        ("° ", "°"),
        ("degrees ", "deg "),
        ("deg C", "°C"),
        ("deg F", "°F"),
        ("r.p.m", "rpm"),
        ("R.P.M", "rpm"),
        (" DC", ""),
        (" dc", ""),
        ("1,000", "1000"),
        ("1.000", "1000"),
        ("1 000", "1000"),
    ];
    let plain = spellings.iter().fold(plain, |text, (other, usual)| text.replace(other, usual));
    match ["square", "sq"].iter().find_map(|word| plain.strip_prefix(word)) {
        Some(length) => format!("({length})^2"),
        None => plain,
    }
}

struct Parser<'a> {
    rest: &'a str,
}

impl<'a> Parser<'a> {
    /// Products with slashes between them. After the first, a slash may divide the denominator.
    fn quotient(&mut self) -> Option<Vec<Unit>> {
        let mut readings = self.product(false)?;
        let mut powers: &[i32] = &[-1];
        while self.skip('/') {
            let before = self.rest.trim_start();
            let divisor = self.product(true).filter(|_| self.rest != before)?;
            readings = combined(&readings, &divisor, powers)?;
            powers = &[-1, 1];
        }
        Some(readings)
    }

    fn product(&mut self, divides: bool) -> Option<Vec<Unit>> {
        let mut readings = vec![Unit::number(1.0)];
        loop {
            self.take(|c| c == ' ' || PRODUCT_SIGNS.contains(&c));
            if self.rest.is_empty() || self.rest.starts_with(['/', ')']) {
                return Some(readings);
            }
            readings = combined(&readings, &self.factor(divides)?, &[1])?;
        }
    }

    fn factor(&mut self, divides: bool) -> Option<Vec<Unit>> {
        if self.skip('(') {
            let inner = self.quotient().filter(|_| self.skip(')'))?;
            return combined(&[Unit::number(1.0)], &inner, &[self.power()?]);
        }
        let digits = self.take(|c| c.is_ascii_digit());
        if digits.is_empty() {
            let word = self.take(|c| c.is_alphabetic() || "°%℃℉″\"".contains(c));
            let power = self.power()?;
            let mut readings = joined(word, power, &[]);
            // As in `mNm⁻¹`, which inverts the whole word.
            if power == -1 {
                readings.extend(
                    joined(word, 1, &[]).iter().map(|&unit| Unit::number(1.0).times(unit, -1)),
                );
            }
            return Some(readings);
        }
        // As in 1/min, ×10^-6, x 10-6 and V/1000 rpm. Any other number is a slip, such as a second value.
        let is_scale = digits == "1" && self.rest.starts_with('/')
            || digits == "10" && self.rest.starts_with(['^', '-']) && self.has_power()
            || digits == "1000" && divides;
        let size: f64 = digits.parse().ok().filter(|_| is_scale)?;
        Some(vec![Unit::number(size.powi(self.power()?))])
    }

    /// The exponent in `m^2`, `m2` or `min-1`, or else 1.
    fn power(&mut self) -> Option<i32> {
        if !self.has_power() {
            return Some(1);
        }
        self.skip('^');
        let sign = if self.skip('-') { -1 } else { 1 };
        let power: i32 = self.take(|c| c.is_ascii_digit()).parse().ok()?;
        (power <= 12).then_some(sign * power)
    }

    fn has_power(&self) -> bool {
        let unsigned = self.rest.strip_prefix('-').unwrap_or(self.rest);
        self.rest.starts_with('^') || unsigned.starts_with(|c: char| c.is_ascii_digit())
    }

    fn skip(&mut self, sign: char) -> bool {
        self.rest.strip_prefix(sign).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let (taken, rest) =
            self.rest.split_at(self.rest.find(|c| !belongs(c)).unwrap_or(self.rest.len()));
        self.rest = rest;
        taken
    }
}

/// Each of `left` times each of `right` to each of the powers.
fn combined(left: &[Unit], right: &[Unit], powers: &[i32]) -> Option<Vec<Unit>> {
    let pairs = left.iter().flat_map(|a| right.iter().map(move |b| (a, b)));
    let all =
        Vec::from_iter(pairs.flat_map(|(a, b)| powers.iter().map(|&power| a.times(*b, power))));
    (1..=MAX_READINGS).contains(&all.len()).then_some(all)
}

/// The readings of a word as units run together, after the `earlier` ones. The power is the last one's.
fn joined(word: &str, power: i32, earlier: &[Unit]) -> Vec<Unit> {
    // No dimension comes twice, so that `mm` is never an area.
    let fresh =
        |word| named(word).filter(|unit| earlier.iter().all(|e| e.dimension != unit.dimension));
    let mut readings = Vec::from_iter(fresh(word).map(|last| {
        earlier.iter().fold(Unit::number(1.0), |all, unit| all.times(*unit, 1)).times(last, power)
    }));
    if earlier.len() + 1 < MAX_JOINED {
        for (at, _) in word.char_indices().skip(1) {
            // A leading m is a prefix, so that `mN` is never a torque.
            let is_prefix = earlier.is_empty() && &word[..at] == "m";
            // Nor is `gmm` a gm times a metre.
            let splits_mm = word[..at].ends_with("gm") && word[at..].starts_with('m');
            if let Some(unit) = fresh(&word[..at]).filter(|_| !is_prefix && !splits_mm) {
                readings.extend(joined(&word[at..], power, &[earlier, &[unit]].concat()));
            }
        }
    }
    readings
}
