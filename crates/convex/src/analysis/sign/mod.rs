//! Proofs that a formula is not negative on a cell.
//!
//! The factors whose signs are known go first. What is left meets one method after another, and a method may reduce it
//! to simpler claims. A claim that fails at a sample is dropped at once, which keeps the search small.

mod ends;
mod linear;
mod monotone;
mod near_zero;
mod polynomial;
mod reduce;
mod squares;
mod sturm;
mod subdivide;
mod symmetry;

use std::f64::consts::PI;

use num_traits::{Signed, ToPrimitive};

use super::algebra::rational::{Rational, half, whole};
use super::algebra::{Algebra, Cell, Exponent, Kernel, Monomial, Poly, Sign, Symbol, number};
use crate::Step;
pub use subdivide::{Finding, boxes};

/// What is claimed of a formula on a cell.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Claim {
    /// It is nowhere negative.
    Nonnegative,
    /// It is nowhere negative, and zero at most on a set of codimension two, as x² + y² is. Almost every line misses
    /// such a set, and a continuous function that is convex on almost every line is convex.
    Positive,
}

/// Why a claim holds, and the steps on which that rests.
pub struct Reason(String, Vec<Step>);

impl<T: Into<String>> From<T> for Reason {
    fn from(text: T) -> Self {
        Self(text.into(), Vec::new())
    }
}

type Method = fn(&mut Algebra, &Poly, &mut Cell, Claim) -> Option<Reason>;

/// The methods in the order of their cost, and the quarters of the work left that each may take.
const METHODS: [(Method, usize); 19] = [
    (Algebra::by_sturm, 2),
    (Algebra::by_facts, 3),
    (Algebra::by_linear_facts, 1),
    (Algebra::by_coefficients, 1),
    (Algebra::by_simple_zeros, 3),
    (Algebra::by_translation, 3),
    (Algebra::by_relaxation, 2),
    (Algebra::by_discriminant, 2),
    (Algebra::by_homogeneity, 3),
    (Algebra::by_few_boxes, 1),
    (Algebra::by_slanted_wall, 2),
    (Algebra::by_squaring, 2),
    (Algebra::by_monotonicity, 3),
    (Algebra::by_periodicity, 3),
    (Algebra::by_ends, 3),
    (Algebra::by_squares, 2),
    (Algebra::by_many_boxes, 2),
    (Algebra::by_orthants, 3),
    (Algebra::by_margin, 3),
];

impl Algebra {
    /// The steps that prove a claim. There are none if it is evident.
    pub fn prove(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<Vec<Step>> {
        self.spend(100 + 10 * cell.spans().len())?;
        if self.is_in_range(p, cell, claim) {
            return Some(Vec::new());
        } else if self.dips(p, cell) {
            return None;
        } else if self.has_signed_terms(p, cell, claim) {
            return Some(Vec::new());
        }
        let core = self.unsigned_part(p, cell, claim)?;
        if self.is_in_range(&core, cell, claim) || self.has_signed_terms(&core, cell, claim) {
            return Some(Vec::new());
        }
        self.search(&core, cell, claim)
    }

    /// The sign that a formula keeps on a cell, and its proof.
    pub fn sign(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<(Sign, Vec<Step>)> {
        let attempt = |sign: Sign| Some((sign, self.prove(&sign.of(p.clone()), cell, claim)?));
        Sign::BOTH.into_iter().find_map(attempt)
    }

    fn search(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<Vec<Step>> {
        let mut tried = 0;
        for (method, quarters) in METHODS {
            // A method that fails may have found a point that shows why.
            let count = self.samples(cell).len();
            if std::mem::replace(&mut tried, count) != count && self.dips(p, cell) {
                return None;
            }
            self.spend(20 * p.len())?;
            if let Some(Reason(reason, mut steps)) =
                self.lend(quarters, |it| method(it, p, cell, claim))
            {
                steps.push(self.step(p, cell, claim, reason));
                return Some(steps);
            }
        }
        None
    }

    fn step(&mut self, p: &Poly, cell: &Cell, claim: Claim, reason: String) -> Step {
        let relation = if claim == Claim::Positive { ">" } else { ">=" };
        Step { claim: format!("{} {relation} 0{}", self.show(p), self.show_cell(p, cell)), reason }
    }

    fn is_in_range(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> bool {
        claim.holds_from(self.range(p, cell).low)
    }

    /// Whether no term is negative and, if that is claimed, one is positive.
    pub fn has_signed_terms(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> bool {
        let mut holds = |claim, (monomial, number): (&Monomial, &Rational)| {
            let first = if number.is_positive() { Sign::Plus } else { Sign::Minus };
            let sign = monomial.powers().iter().try_fold(first, |sign, &(symbol, exponent)| {
                Some(self.sign_of_power(symbol, exponent, cell, claim)?.pick(sign, sign.opposite()))
            });
            sign == Some(Sign::Plus)
        };
        p.terms().all(|term| holds(Claim::Nonnegative, term))
            && (claim == Claim::Nonnegative || p.terms().any(|term| holds(claim, term)))
    }

    /// The sign of a power that occurs in a formula made for this cell.
    pub fn sign_of_power(
        &mut self,
        symbol: Symbol,
        exponent: Exponent,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Sign> {
        let is_even = exponent.numer() % 2 == 0;
        if !exponent.is_integer() || is_even && (claim == Claim::Nonnegative || exponent < 0.into())
        {
            return Some(Sign::Plus);
        }
        self.sign_of(symbol, cell, claim).map(|sign| if is_even { Sign::Plus } else { sign })
    }

    /// The sign that a symbol keeps on a cell.
    pub fn sign_of(&mut self, symbol: Symbol, cell: &mut Cell, claim: Claim) -> Option<Sign> {
        let strict = cell.signs.get(&(symbol, Claim::Positive)).filter(|sign| sign.is_some());
        if let Some(&sign) = strict.or(cell.signs.get(&(symbol, claim))) {
            return sign;
        }
        // While it is sought it is not known, so no proof can be circular.
        cell.signs.insert((symbol, claim), None);
        let argument = Poly::clone(&self.argument(symbol));
        let (sign, steps) = self.lend(3, |algebra| match algebra.kernel(symbol) {
            Kernel::Exp | Kernel::Pi | Kernel::NormalCdf => Some((Sign::Plus, Vec::new())),
            Kernel::Group | Kernel::Atan => algebra.sign(&argument, cell, claim),
            Kernel::Log => algebra.sign(&(argument - 1.into()), cell, claim),
            Kernel::Sin | Kernel::Cos => algebra.sign_of_wave(symbol, cell),
            Kernel::Variable => {
                let span = cell.span(symbol);
                let starts_at_zero = |&sign: &Sign| {
                    span.start(sign).is_some_and(|end| !sign.of(end.clone()).is_negative())
                };
                match Sign::BOTH.into_iter().find(starts_at_zero) {
                    None if cell.facts().is_empty() => None,
                    None => algebra.sign(&symbol.into(), cell, claim),
                    Some(sign) => Some((sign, Vec::new())),
                }
            }
        })?;
        cell.signs.insert((symbol, claim), Some(sign));
        cell.lemmas.extend(steps);
        Some(sign)
    }

    /// The sign of a sine or cosine whose angle stays between two neighbouring zeros.
    fn sign_of_wave(&mut self, symbol: Symbol, cell: &mut Cell) -> Option<(Sign, Vec<Step>)> {
        let pi = Poly::from(self.pi());
        let phase = if self.kernel(symbol) == Kernel::Cos { half() } else { whole(0) };
        let angle = Poly::clone(&self.argument(symbol)) + pi.scaled(&phase);
        let site = self.samples(cell).first_mut()?;
        let turns = (self.enclose(&angle, site).low / PI).floor().to_i32()?;
        let since = angle - pi.scaled(&whole(turns.into()));
        let mut steps = self.prove(&since, cell, Claim::Positive)?;
        steps.extend(self.prove(&(pi - since), cell, Claim::Positive)?);
        Some((if turns % 2 == 0 { Sign::Plus } else { Sign::Minus }, steps))
    }

    /// Proves a claim on a cell that was made for it, with the lemmas that this takes.
    fn prove_apart(&mut self, p: &Poly, mut cell: Cell, claim: Claim) -> Option<Vec<Step>> {
        let steps = self.prove(p, &mut cell, claim)?;
        Some([cell.lemmas, steps].concat())
    }

    /// Proves a claim on either side of a value of a variable. Continuity joins the two, but for a zero between them.
    fn prove_halves(
        &mut self,
        p: &Poly,
        cell: &Cell,
        variable: Symbol,
        point: &Rational,
    ) -> Option<Reason> {
        let mut steps = Vec::new();
        for direction in [Sign::Minus, Sign::Plus] {
            let half = cell.beyond(variable, point, direction);
            steps.extend(self.prove_apart(p, half, Claim::Nonnegative)?);
        }
        let (name, point) = (self.show_symbol(variable), number(point));
        Some(Reason(format!("that holds on each side of {name} = {point}"), steps))
    }
}

impl Claim {
    /// Whether it holds of all numbers from this one up.
    fn holds_from(self, least: f64) -> bool {
        least > 0.0 || least == 0.0 && self == Self::Nonnegative
    }

    /// For a method that cannot rule out zeros.
    fn allows_zero(self) -> Option<()> {
        (self == Self::Nonnegative).then_some(())
    }
}
