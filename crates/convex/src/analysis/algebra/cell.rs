//! The open sets on which claims are made.

use std::collections::BTreeMap;

use num_traits::Signed;

use super::rational::{Rational, enclosure, short_below};
use super::{Algebra, Monomial, Poly, Site, Symbol};
use crate::analysis::sign::Claim;
use crate::{Interval, Step};

/// How many points of a cell are kept to try claims on, and how many are drawn to find them.
const SAMPLES: usize = 24;
const DRAWS: usize = 600;

/// A side of zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Above it.
    Plus,
    /// Below it.
    Minus,
}

impl Sign {
    /// Both.
    pub const BOTH: [Self; 2] = [Self::Plus, Self::Minus];

    /// A value times this sign.
    pub fn of<T: std::ops::Neg<Output = T>>(self, value: T) -> T {
        if self == Self::Plus { value } else { -value }
    }

    /// The first for plus, and the second for minus.
    pub fn pick<T>(self, plus: T, minus: T) -> T {
        if self == Self::Plus { plus } else { minus }
    }

    /// The other.
    pub fn opposite(self) -> Self {
        self.pick(Self::Minus, Self::Plus)
    }
}

/// An open interval with exact ends. An end that is missing is infinite.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Span {
    /// The lower end.
    pub low: Option<Rational>,
    /// The upper end.
    pub high: Option<Rational>,
}

impl Span {
    /// One with short ends whose closure holds an interval.
    pub fn around(interval: Interval) -> Self {
        Self { low: short_below(interval.low), high: short_below(-interval.high).map(|end| -end) }
    }

    /// The end from which it lies in this direction.
    pub fn start(&self, direction: Sign) -> Option<&Rational> {
        direction.pick(&self.low, &self.high).as_ref()
    }

    /// Its part that lies in this direction from a point.
    pub fn beyond(&self, point: &Rational, direction: Sign) -> Self {
        let mut part = self.clone();
        let end = direction.pick(&mut part.low, &mut part.high);
        if end.as_ref().is_none_or(|end| direction.of(point - end).is_positive()) {
            *end = Some(point.clone());
        }
        part
    }

    /// The numbers in both.
    pub fn meet(&self, other: &Self) -> Self {
        Sign::BOTH.into_iter().fold(self.clone(), |both, direction| match other.start(direction) {
            Some(end) => both.beyond(end, direction),
            None => both,
        })
    }

    /// Whether it holds no number.
    pub fn is_empty(&self) -> bool {
        self.low.as_ref().zip(self.high.as_ref()).is_some_and(|(low, high)| low >= high)
    }

    /// Whether it holds this one.
    pub fn contains(&self, point: &Rational) -> bool {
        Sign::BOTH.iter().all(|&direction| !self.beyond(point, direction).is_empty())
    }

    /// An interval that holds it.
    pub fn enclosure(&self) -> Interval {
        let low = self.low.as_ref().map_or(f64::NEG_INFINITY, |end| enclosure(end).low);
        Interval::new(low, self.high.as_ref().map_or(f64::INFINITY, |end| enclosure(end).high))
    }
}

/// The points of an open box at which some formulas, its facts, are positive. It remembers what is proved on it.
#[derive(Clone, Default)]
pub struct Cell {
    spans: BTreeMap<Symbol, Span>,
    facts: Vec<Poly>,
    /// The sign of each symbol for which one was sought.
    pub signs: BTreeMap<(Symbol, Claim), Option<Sign>>,
    /// The proofs of those signs.
    pub lemmas: Vec<Step>,
    samples: Option<Vec<Site>>,
    whole: Option<Site>,
}

impl Cell {
    /// A box.
    pub fn new(spans: impl IntoIterator<Item = (Symbol, Span)>) -> Self {
        Self { spans: spans.into_iter().collect(), ..Self::default() }
    }

    /// The span of each variable.
    pub fn spans(&self) -> impl ExactSizeIterator<Item = (Symbol, Span)> {
        self.spans.iter().map(|(variable, span)| (*variable, span.clone()))
    }

    /// The span of a variable.
    pub fn span(&self, variable: Symbol) -> Span {
        self.spans.get(&variable).cloned().unwrap_or_default()
    }

    /// What is positive on it.
    pub fn facts(&self) -> &[Poly] {
        &self.facts
    }

    /// A copy to cut down. What is proved here holds there, and what failed here may not.
    pub fn part(&self) -> Self {
        let signs = self.signs.iter().filter(|known| known.1.is_some());
        let signs = signs.map(|(key, sign)| (*key, *sign)).collect();
        Self { spans: self.spans.clone(), facts: self.facts.clone(), signs, ..Self::default() }
    }

    /// Its part where a variable lies in this direction from a point.
    pub fn beyond(&self, variable: Symbol, point: &Rational, direction: Sign) -> Self {
        let mut part = self.part();
        part.narrow(variable, self.span(variable).beyond(point, direction));
        part
    }

    /// Gives a variable a span within its present one.
    pub fn narrow(&mut self, variable: Symbol, span: Span) {
        self.spans.insert(variable, span);
        self.forget_points();
    }

    /// Keeps the points where a formula is positive.
    pub fn add_fact(&mut self, fact: Poly) {
        if !self.facts.contains(&fact) {
            self.facts.push(fact);
            self.forget_points();
        }
    }

    /// Keeps a point at which some claim failed.
    pub fn add_sample(&mut self, site: Site) {
        self.samples.iter_mut().for_each(|samples| samples.push(site.clone()));
    }

    fn forget_points(&mut self) {
        (self.samples, self.whole) = (None, None);
        self.signs.retain(|_, sign| sign.is_some());
    }
}

impl Algebra {
    /// Holds the values of a formula on a cell.
    pub fn range(&mut self, p: &Poly, cell: &mut Cell) -> Interval {
        let spans = cell.spans.iter().map(|(variable, span)| (*variable, span.enclosure()));
        self.enclose(p, cell.whole.get_or_insert_with(|| Site::new(spans)))
    }

    /// Points of a cell. They show which claims are not worth an attempt, and prove none.
    pub fn samples<'a>(&mut self, cell: &'a mut Cell) -> &'a mut [Site] {
        let Cell { spans, facts, samples, .. } = cell;
        samples.get_or_insert_with(|| {
            let wanted = if spans.is_empty() { 1 } else { SAMPLES };
            let region = Vec::from_iter(spans.iter().map(|(x, span)| (*x, span.enclosure())));
            let points = (0..DRAWS).filter_map(|draw| {
                let mut site = self.draw(&region, draw)?;
                facts.iter().all(|fact| self.is_positive_at(fact, &mut site)).then_some(site)
            });
            points.take(wanted).collect()
        })
    }

    /// Points of a cell's box, of many scales.
    pub fn draws(&mut self, cell: &Cell, mut accept: impl FnMut(&mut Self, Site) -> bool) -> bool {
        let region = Vec::from_iter(cell.spans().map(|(x, span)| (x, span.enclosure())));
        (0..DRAWS).any(|draw| self.draw(&region, draw).is_some_and(|site| accept(self, site)))
    }

    /// The first draws spread widely. Later ones gather near the middle or a corner, to meet a small cell.
    fn draw(&mut self, region: &[(Symbol, Interval)], draw: usize) -> Option<Site> {
        self.spend(10 + 8 * region.len())?;
        let (spread, shift) = match draw {
            ..SAMPLES => (1.7, 0.0),
            _ => ([1.7, 0.5, 0.05][draw % 3], [0.0, 0.0, -3.0, 3.0, -7.0][draw % 5]),
        };
        let coordinate = |(place, &(variable, range)): (usize, &(Symbol, Interval))| {
            let share = ((draw + 1) as f64 * ((4 * place + 2) as f64).sqrt()).fract();
            let scale = libm::exp(spread * libm::log(share / (1.0 - share)) + shift);
            let Interval { low, high } = range;
            let x = match (low.is_finite(), high.is_finite()) {
                (true, true) => low + (high - low) * (scale / (1.0 + scale)),
                (true, false) => low + scale,
                (false, true) => high - scale,
                (false, false) => 0.5 * (scale - scale.recip()),
            };
            let is_inside = low.next_up().next_up() < x && x < high.next_down().next_down();
            is_inside.then_some((variable, Interval::point(x)))
        };
        region.iter().enumerate().map(coordinate).collect::<Option<Vec<_>>>().map(Site::new)
    }

    /// Whether a formula is sure to be defined and positive throughout a site.
    pub fn is_positive_at(&mut self, p: &Poly, site: &mut Site) -> bool {
        let value = self.enclose(p, site);
        value.low > 0.0 && !value.is_empty()
    }

    /// Whether a formula is negative at one of a cell's samples.
    pub fn dips(&mut self, p: &Poly, cell: &mut Cell) -> bool {
        let negative = -p.clone();
        self.samples(cell).iter_mut().any(|site| self.is_positive_at(&negative, site))
    }

    /// A fact without the positive constants of its leading term, so that e·x − 1 reads as a bound on x.
    fn solved(&mut self, fact: Poly) -> Poly {
        let is_constant = |symbol: Symbol| {
            let symbol = symbol.into();
            self.variables(&symbol).is_empty() && self.is_positive_at(&symbol, &mut Site::new([]))
        };
        let constants = fact.leading().map(|term| term.0.only(is_constant));
        constants.and_then(|it| fact.shifted(&it.inverse())).unwrap_or(fact)
    }

    /// Cuts a cell down to where a formula is positive, and tells whether any of it may be left. A formula that
    /// cannot be used leaves it as it was.
    pub fn assume(&mut self, fact: &Poly, cell: &mut Cell) -> bool {
        let core = match self.is_affine(fact) {
            true => fact.clone(),
            false => match self.unsigned_part(fact, cell, Claim::Nonnegative) {
                Some(core) => core,
                None => return true,
            },
        };
        match (core.as_number(), &core.symbols()[..]) {
            (Some(number), _) => !number.is_negative(),
            (_, &[variable]) if self.is_affine(&core) => {
                let slope = core.coefficient(&Monomial::of(variable, 1.into()));
                let direction = if slope.is_positive() { Sign::Plus } else { Sign::Minus };
                let root = -core.coefficient(&Monomial::default()) / slope;
                cell.narrow(variable, cell.span(variable).beyond(&root, direction));
                !cell.span(variable).is_empty()
            }
            _ => {
                let range = self.range(&core, cell);
                if range.low < 0.0 || range.low == 0.0 && !self.is_affine(&core) {
                    cell.add_fact(self.solved(core));
                }
                range.high > 0.0
            }
        }
    }
}
