//! Simplification: common factors out, brackets opened, and known factors found again.

use num_traits::{One, Signed, Zero};

use super::rational::{Rational, bits, common_measure, cost, times};
use super::{Algebra, Cell, Exponent, Kernel, Monomial, Poly, Sign, Symbol};
use crate::analysis::sign::Claim;

/// A formula as a product. Zero has a `rest` of zero.
pub struct Factors {
    /// A positive number.
    pub scale: Rational,
    /// Powers of symbols.
    pub powers: Monomial,
    /// A sum with no common factor and no negative exponent.
    pub rest: Poly,
}

impl Factors {
    /// Their product.
    pub fn product(&self) -> Option<Poly> {
        self.rest.scaled(&self.scale).shifted(&self.powers)
    }
}

impl Algebra {
    /// Takes out the factors that all terms share.
    pub fn common_factors(&mut self, p: &Poly) -> Option<Factors> {
        let powers = p.content();
        let mut scale = p.leading().map_or(Rational::one(), |term| term.1.abs());
        // Whole coefficients read best, unless they are long.
        let mut measure = Some(scale.clone());
        for (_, coefficient) in p.terms() {
            self.spend(30 + cost(coefficient))?;
            measure = measure.map(|it| common_measure(coefficient, &it)).filter(|it| bits(it) < 24);
        }
        scale = measure.unwrap_or(scale);
        let rest = p.shifted(&powers.inverse())?.scaled(&scale.recip());
        Some(Factors { scale, powers, rest })
    }

    /// Simplifies a formula, so that one which is zero is seen to be, and takes out the factors that it can find.
    pub fn factor(&mut self, p: &Poly, cell: &mut Cell) -> Option<Factors> {
        let (mut powers, mut rest) = (Monomial::default(), p.clone());
        loop {
            let content = rest.content();
            (powers, rest) = (powers.times(&content)?, rest.shifted(&content.inverse())?);
            let Some(symbol) = self.outermost_bracket(&rest) else { break };
            rest = self.open(&rest, symbol)?;
        }
        if rest.len() > 1 {
            for symbol in self.nested_symbols(p).into_iter().rev() {
                let Some((exponent, divisor)) = self.relation(symbol) else { continue };
                let count = self.divide_out(&mut rest, &divisor)?;
                powers = powers.times(&Monomial::of(symbol, (exponent * count).into()))?;
            }
            for wall in self.walls(&rest, cell) {
                let count = self.divide_out(&mut rest, &wall)?;
                if count > 0 {
                    let symbol = self.positive_group(wall, cell);
                    powers = powers.times(&Monomial::of(symbol, count.into()))?;
                }
            }
        }
        let last = self.common_factors(&rest)?;
        Some(Factors { powers: powers.times(&last.powers)?, ..last })
    }

    /// Whether a formula simplifies to zero.
    pub fn vanishes(&mut self, p: &Poly, cell: &mut Cell) -> bool {
        self.factor(p, cell).is_some_and(|factors| factors.rest.is_zero())
    }

    /// A formula of the same sign, without the factors whose signs are known.
    pub fn unsigned_part(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<Poly> {
        let Factors { powers, mut rest, .. } = self.factor(p, cell)?;
        for &(symbol, exponent) in powers.powers() {
            match self.sign_of_power(symbol, exponent, cell, claim) {
                Some(sign) => rest = sign.of(rest),
                None if exponent.numer() % 2 == 0 => return None,
                None => {
                    // A logarithm or an inverse tangent has the sign of something simpler.
                    let argument = Poly::clone(&self.argument(symbol));
                    let simpler = match self.kernel(symbol) {
                        Kernel::Log => argument - 1.into(),
                        Kernel::Atan => argument,
                        _ => symbol.into(),
                    };
                    rest = self.multiply(&rest, &simpler)?;
                }
            }
        }
        self.expand(&rest)
    }

    /// Opens the brackets whose exponents allow it.
    pub fn expand(&mut self, p: &Poly) -> Option<Poly> {
        let mut p = p.clone();
        while let Some(symbol) = self.outermost_bracket(&p) {
            p = self.open(&p, symbol)?;
        }
        Some(p)
    }

    /// The power of a symbol that can be written without it, and how.
    fn relation(&mut self, symbol: Symbol) -> Option<(i64, Poly)> {
        let argument = Poly::clone(&self.argument(symbol));
        match self.kernel(symbol) {
            Kernel::Group => Some((1, argument)),
            Kernel::Cos => {
                let square = Monomial::of(self.symbol(Kernel::Sin, argument), 2.into());
                Some((2, Poly::from(1) - square.into()))
            }
            _ => None,
        }
    }

    fn outermost_bracket(&self, p: &Poly) -> Option<Symbol> {
        let can_open = |&(symbol, exponent): &(Symbol, Exponent)| match self.kernel(symbol) {
            Kernel::Group => exponent >= 1.into(),
            Kernel::Cos => exponent >= 2.into(),
            _ => false,
        };
        p.powers().filter(can_open).map(|power| power.0).max()
    }

    fn open(&mut self, p: &Poly, symbol: Symbol) -> Option<Poly> {
        let (step, inside) = self.relation(symbol)?;
        let (mut sum, mut power, mut reached) = (Poly::default(), Poly::from(1), 0);
        for (exponent, part) in p.by_powers(symbol) {
            while exponent >= (reached + step).into() {
                (power, reached) = (self.multiply(&power, &inside)?, reached + step);
            }
            let part = part.shifted(&Monomial::of(symbol, exponent - reached))?;
            sum = sum + self.multiply(&part, &power)?;
        }
        Some(sum)
    }

    /// What is positive inside a cell and zero on its boundary, and so a likely factor of `p`.
    fn walls(&self, p: &Poly, cell: &Cell) -> Vec<Poly> {
        let mut walls = Vec::from_iter(cell.facts().iter().take(16).cloned());
        for variable in self.variables(p) {
            for direction in Sign::BOTH {
                let span = cell.span(variable);
                let end = span.start(direction).filter(|end| !end.is_zero() && bits(end) < 24);
                let wall = end.map(|end| Poly::from(variable) - end.clone().into());
                walls.extend(wall.map(|wall| direction.of(wall)));
            }
        }
        walls
    }

    /// The symbol of a formula that is known to be positive on a cell.
    pub(super) fn positive_group(&mut self, p: Poly, cell: &mut Cell) -> Symbol {
        let symbol = self.symbol(Kernel::Group, p);
        cell.signs.insert((symbol, Claim::Positive), Some(Sign::Plus));
        symbol
    }

    /// Divides as often as nothing remains, and tells how often.
    fn divide_out(&mut self, p: &mut Poly, divisor: &Poly) -> Option<i64> {
        let mut count = 0;
        if p.len() < 2 || divisor.len() < 2 {
            return Some(0);
        }
        let divisor = self.expand(divisor)?;
        // The greatest and least terms of a product are the products of those of its factors.
        let ends = |p: &Poly| [p.leading(), p.terms().next()].map(|it| it.map(|it| it.0.clone()));
        let [Some(greatest), Some(least)] = ends(&divisor) else { return Some(0) };
        while let [Some(first), Some(last)] = ends(p)
            && greatest != least
            && greatest.divides(&first)
            && least.divides(&last)
            && let Some((quotient, remainder)) = self.divide(p, &divisor, &greatest)
            && remainder.is_zero()
        {
            (*p, count) = (quotient, count + 1);
        }
        Some(count)
    }

    /// A quotient, and a remainder of which no term is a multiple of this `lead` of the divisor.
    pub fn divide(&mut self, p: &Poly, divisor: &Poly, lead: &Monomial) -> Option<(Poly, Poly)> {
        let pivot = divisor.coefficient(lead);
        let others = Poly::term(lead.clone(), pivot.clone()) - divisor.clone();
        let (mut rest, mut quotient, mut remainder) = (p.clone(), Poly::default(), Poly::default());
        for _ in 0..64 + 4 * p.len() {
            let Some((monomial, number)) = rest.pop() else { return Some((quotient, remainder)) };
            self.spend(15)?;
            if lead.divides(&monomial) {
                let term = (monomial.times(&lead.inverse())?, times(&number, &pivot.recip()));
                self.accumulate(&mut rest, &others, (&term.0, &term.1))?;
                quotient.add_term(term.0, term.1);
            } else {
                remainder.add_term(monomial, number);
            }
        }
        None
    }
}
