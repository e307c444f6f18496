//! A sum of multiples of products, and how a textbook writes one.

use num_traits::ToPrimitive;
use rustc_hash::FxHashMap;

use crate::rules::as_power;
use crate::{Array, Expr, Kind};

/// A coefficient may be off by this part of its size from the arithmetic that made it.
const ROUNDING: f64 = 16.0 * f64::EPSILON;

/// The greatest denominator of a fraction that is written as one.
const DENOMINATOR: u32 = 1000;

/// Above this denominator, a decimal that ends is the plainer.
const PLAIN_DENOMINATOR: f64 = 16.0;

/// Each term is a coefficient and some factors. That without factors is the constant.
#[derive(Clone, Default)]
pub(super) struct Combination(pub Vec<(f64, Vec<Expr>)>);

impl Combination {
    pub fn number(value: f64) -> Self {
        Self::total([Self(vec![(value, Vec::new())])])
    }

    pub fn of(factor: Expr) -> Self {
        Self(vec![(1.0, vec![factor])])
    }

    /// The sum, with like terms collected and constants last.
    pub fn total(all: impl IntoIterator<Item = Self>) -> Self {
        let (mut places, mut terms) = (FxHashMap::default(), Vec::<(f64, Vec<Expr>)>::new());
        for (weight, factors) in all.into_iter().flat_map(|it| it.0) {
            let place = *places.entry(factors.clone()).or_insert(terms.len());
            match terms.get_mut(place) {
                Some((sum, _)) if (*sum + weight).abs() <= ROUNDING * weight.abs() => *sum = 0.0,
                Some((sum, _)) => *sum += weight,
                None => terms.push((weight, factors)),
            }
        }
        terms.retain(|term| term.0 != 0.0);
        terms.sort_by_key(|term| is_constant(&term.1));
        Self(terms)
    }

    pub fn times(mut self, factor: f64) -> Self {
        self.0.iter_mut().for_each(|term| term.0 *= factor);
        self.0.retain(|term| term.0 != 0.0);
        self
    }

    pub fn as_number(&self) -> Option<f64> {
        match &self.0[..] {
            [] => Some(0.0),
            [(value, factors)] if factors.is_empty() => Some(*value),
            _ => None,
        }
    }

    /// Its varying terms and its constant ones.
    pub fn split(self) -> (Self, Self) {
        let (constant, varying) = self.0.into_iter().partition(|term| is_constant(&term.1));
        (Self(varying), Self(constant))
    }

    /// The size of the least coefficient of a varying term, and what dividing by that leaves. If `takes_sign` and all
    /// those coefficients are negative, so is the number.
    pub fn factored(self, takes_sign: bool) -> (f64, Self) {
        let weights = || self.0.iter().filter(|term| !is_constant(&term.1)).map(|term| term.0);
        let Some(size) = weights().map(f64::abs).reduce(f64::min) else { return (1.0, self) };
        let content = if takes_sign && weights().all(|it| it < 0.0) { -size } else { size };
        let terms = self.0.into_iter().map(|(weight, factors)| (weight / content, factors));
        (content, Self(terms.collect()))
    }

    /// As one term.
    pub fn into_term(self) -> (f64, Vec<Expr>) {
        match &self.0[..] {
            [only] => only.clone(),
            _ => (1.0, vec![self.written()]),
        }
    }

    /// A positive term goes first, as in 1 − x, unless that would put a constant before a function.
    pub fn written(&self) -> Expr {
        let is_simple = |factors: &[Expr]| matches!(factors, [only] if as_power(only).is_some() || !matches!(only.kind(), Kind::Apply(..)));
        let may_lead = |term: &(f64, Vec<Expr>)| {
            term.0 > 0.0 && (!is_constant(&term.1) || self.0.len() == 2 && is_simple(&self.0[0].1))
        };
        let first = self.0.iter().position(may_lead).unwrap_or(0);
        let others = self.0.iter().enumerate().filter(|it| it.0 != first).map(|(_, term)| {
            let size = product(term.0.abs(), &term.1);
            if term.0 < 0.0 { -size } else { size }
        });
        self.0.get(first).map(|term| product(term.0, &term.1)).into_iter().chain(others).sum()
    }
}

fn is_constant(factors: &[Expr]) -> bool {
    factors.iter().all(Expr::is_constant)
}

/// The terms of the short fraction that a number is but for rounding.
pub(super) fn short_fraction(value: f64) -> Option<[f64; 2]> {
    let is_whole = |x: f64| x != 0.0 && (x - x.round()).abs() <= ROUNDING * x.abs();
    let mut bottoms = (1..=DENOMINATOR).map(f64::from);
    let bottom = bottoms.find(|bottom| is_whole(value * bottom))?;
    let top = (value * bottom).round();
    (bottom == 1.0 || top.abs() < 1e6).then_some([top, bottom])
}

/// A number as a dividend and a divisor, which is 1 for a decimal.
fn as_written(value: f64) -> [f64; 2] {
    match short_fraction(value) {
        Some([top, bottom])
            if bottom > PLAIN_DENOMINATOR && top.abs() > 1.0 && 1e9 % bottom == 0.0 =>
        {
            [top / bottom, 1.0]
        }
        found => found.unwrap_or([value, 1.0]),
    }
}

/// A power, with a fraction for its exponent.
pub(super) fn power(base: &Expr, p: f64) -> Expr {
    match as_written(p) {
        [1.0, 1.0] => base.clone(),
        [1.0, 2.0] => base.pow(0.5),
        [whole, 1.0] => base.pow(whole),
        [top, bottom] => base.pow(Expr::from(top) / bottom),
    }
}

/// One term, with its negative powers and its coefficient's denominator below the line.
fn product(weight: f64, factors: &[Expr]) -> Expr {
    if let [only] = factors
        && let Kind::Constant(array) = only.kind()
        && let Ok(scaled) =
            Array::new(array.shape(), array.values().iter().map(|x| weight * x).collect())
    {
        return scaled.into();
    }
    let [top, bottom] = as_written(weight);
    let (mut above, mut below) =
        (Vec::new(), Vec::from_iter((bottom != 1.0).then(|| bottom.into())));
    for factor in factors {
        match as_power(factor).and_then(|(base, p)| Some((base, p.to_f64()?))) {
            Some((base, p)) if p < 0.0 => below.push(power(base, -p)),
            _ => above.push(factor.clone()),
        }
    }
    match above.first_mut() {
        Some(_) if top == 1.0 => {}
        Some(first) if top == -1.0 => *first = -&*first,
        _ => above.insert(0, top.into()),
    }
    let multiplied = |all: Vec<Expr>| all.into_iter().reduce(|a, b| a * b);
    [above, below]
        .into_iter()
        .filter_map(multiplied)
        .reduce(|a, b| a / b)
        .unwrap_or_else(|| top.into())
}
