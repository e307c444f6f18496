//! The units that have names, and their prefixes.

use std::f64::consts::{PI, TAU};

/// Powers of metre, kilogram, second, ampere, kelvin and radian. Counting angle as a dimension keeps
/// revolutions and radians apart.
pub(super) type Dimension = [i32; 6];

/// The place of angle in a [`Dimension`].
pub(super) const ANGLE: usize = 5;

/// Standard gravity, in m/s².
pub(super) const GRAVITY: f64 = 9.80665;

const INCH: f64 = 0.0254;
const POUND: f64 = 0.453_592_37;

const ONE: Dimension = [0; 6];
const LENGTH: Dimension = [1, 0, 0, 0, 0, 0];
const MASS: Dimension = [0, 1, 0, 0, 0, 0];
const TIME: Dimension = [0, 0, 1, 0, 0, 0];
const CURRENT: Dimension = [0, 0, 0, 1, 0, 0];
const WARMING: Dimension = [0, 0, 0, 0, 1, 0];
const TURN: Dimension = [0, 0, 0, 0, 0, 1];
const RATE: Dimension = [0, 0, -1, 0, 0, 1];
const FORCE: Dimension = [1, 1, -2, 0, 0, 0];
const POWER: Dimension = [2, 1, -3, 0, 0, 0];
const FLUX: Dimension = [2, 1, -2, -1, 0, 0];
const FLUX_DENSITY: Dimension = [0, 1, -2, -1, 0, 0];

/// A product of powers of named units.
#[derive(Clone, Copy, Debug)]
pub(super) struct Unit {
    /// Its size in SI.
    pub size: f64,
    pub dimension: Dimension,
    /// The power to which it holds units of mass, which may stand for their weight.
    pub masses: i32,
    /// The power to which it holds minutes, which may imply revolutions.
    pub minutes: i32,
}

impl Unit {
    pub const fn number(size: f64) -> Self {
        Self { size, dimension: ONE, masses: 0, minutes: 0 }
    }

    /// The product with a power of another unit.
    pub fn times(self, other: Self, power: i32) -> Self {
        Self {
            size: self.size * other.size.powi(power),
            dimension: std::array::from_fn(|base| {
                self.dimension[base] + power * other.dimension[base]
            }),
            masses: self.masses + power * other.masses,
            minutes: self.minutes + power * other.minutes,
        }
    }
}

/// Each unit's symbols, which are matched exactly; its names, matched in either case and in the
/// plural; the prefixes that it takes; and its size and dimension. A prefix that nobody would use
/// is left out, so that `MH` or `nm` is refused and not taken at its word.
#[rustfmt::skip]
const NAMED: &[(&str, &str, &str, f64, Dimension)] = &[
    ("m", "metre meter", "ucdm", 1.0, LENGTH),
    ("″ \"", "in inch inches", "", INCH, LENGTH),
    ("", "ft foot feet", "", 12.0 * INCH, LENGTH),
    ("", "mil thou", "", INCH / 1000.0, LENGTH),
    ("g", "gram gm", "k", 1e-3, MASS),
    ("", "oz ounce", "", POUND / 16.0, MASS),
    ("", "lb pound", "", POUND, MASS),
    ("s", "sec second", "num", 1.0, TIME),
    ("", "min minute", "", 60.0, TIME),
    ("h", "hr hour", "", 3600.0, TIME),
    ("A a At AT", "amp ampere", "umkM", 1.0, CURRENT),
    ("K C °C °K ℃ \u{212a}", "kelvin degc celsius", "", 1.0, WARMING),
    ("F °F ℉", "degf fahrenheit", "", 5.0 / 9.0, WARMING),
    ("", "rad radian", "mk", 1.0, TURN),
    ("°", "deg degree", "", PI / 180.0, TURN),
    ("r U tr", "rev revolution", "", TAU, TURN),
    ("", "rpm", "k", TAU / 60.0, RATE),
    ("", "hz hertz rps", "kM", TAU, RATE),
    ("N", "newton", "umcdk", 1.0, FORCE),
    ("gf p", "", "k", GRAVITY / 1000.0, FORCE),
    ("", "ozf", "", GRAVITY * POUND / 16.0, FORCE),
    ("", "lbf", "", GRAVITY * POUND, FORCE),
    ("J", "joule", "mk", 1.0, [2, 1, -2, 0, 0, 0]),
    ("W w", "watt", "mkM", 1.0, POWER),
    ("", "hp", "", 550.0 * 12.0 * INCH * GRAVITY * POUND, POWER),
    ("V v", "volt vdc", "umk", 1.0, [2, 1, -3, -1, 0, 0]),
    ("Ω \u{2126}", "ohm", "numkM", 1.0, [2, 1, -3, -2, 0, 0]),
    ("H", "henry henries", "num", 1.0, [2, 1, -2, -2, 0, 0]),
    ("Wb", "weber", "um", 1.0, FLUX),
    ("Mx", "maxwell", "k", 1e-8, FLUX),
    ("T", "tesla", "um", 1.0, FLUX_DENSITY),
    ("G Gs", "gauss", "kM", 1e-4, FLUX_DENSITY),
    ("", "oe oersted", "k", 250.0 / PI, [-1, 0, 0, 1, 0, 0]),
    ("%", "percent", "", 0.01, ONE),
    ("", "ppm", "", 1e-6, ONE),
    ("", "turn", "", 1.0, ONE),
];

/// Each prefix's letter in [`NAMED`], its spellings and its size.
const PREFIXES: &[(char, &[&str], f64)] = &[
    ('n', &["n", "nano"], 1e-9),
    ('u', &["u", "µ", "μ", "micro"], 1e-6),
    ('m', &["m", "milli"], 1e-3),
    ('c', &["c", "centi"], 1e-2),
    ('d', &["d"], 1e-1),
    ('k', &["k", "K", "kilo"], 1e3),
    ('M', &["M", "mega"], 1e6),
];

/// The unit that a word names, with or without a prefix.
pub(super) fn named(word: &str) -> Option<Unit> {
    let prefixed = |&(letter, spellings, size): &(char, &[&str], f64)| {
        let stems = spellings.iter().filter_map(|prefix| word.strip_prefix(prefix));
        let (unit, _) = stems.filter_map(unprefixed).find(|(_, takes)| takes.contains(letter))?;
        Some(unit.times(Unit::number(size), 1))
    };
    unprefixed(word).map(|(unit, _)| unit).or_else(|| PREFIXES.iter().find_map(prefixed))
}

/// A unit, and the prefixes that it takes.
fn unprefixed(word: &str) -> Option<(Unit, &'static str)> {
    let singular = word.strip_suffix(['s', 'S']).unwrap_or(word);
    let is_named = |name: &str| [word, singular].iter().any(|word| word.eq_ignore_ascii_case(name));
    let &(_, names, prefixes, size, dimension) = NAMED.iter().find(|(symbols, names, ..)| {
        symbols.split_whitespace().any(|symbol| symbol == word)
            || names.split_whitespace().any(is_named)
    })?;
    let (masses, minutes) = ((dimension == MASS).into(), names.starts_with("min ").into());
    Some((Unit { size, dimension, masses, minutes }, prefixes))
}
