//! Functions of formulas, in normal form. Each gives `None` unless its result is proved analytic on the cell.

use std::collections::BTreeMap;
use std::rc::Rc;

use num_traits::{One, Signed, ToPrimitive};

use super::factor::Factors;
use super::rational::{Rational, bits, half, narrow, prime_powers, whole, widen};
use super::{Algebra, Cell, Exponent, Kernel, Monomial, Poly, Sign, Symbol};
use crate::analysis::sign::Claim;

/// The longest number that a power may make.
const MAX_BITS: usize = 4096;

impl Algebra {
    /// The symbol π.
    pub fn pi(&mut self) -> Symbol {
        self.symbol(Kernel::Pi, Poly::default())
    }

    /// A formula as one term, with what cannot be factored in brackets.
    pub fn bracket(&mut self, p: &Poly, cell: &mut Cell) -> Option<(Monomial, Rational)> {
        let Factors { scale, powers, mut rest } = match p.len() {
            ..2 => return Some(p.clone().pop().unwrap_or_default()),
            _ => self.tidy_factors(p, cell)?,
        };
        if rest.len() < 2 {
            let (monomial, number) = rest.pop().unwrap_or_default();
            return Some((powers.times(&monomial)?, number * scale));
        }
        // A sum and its negative share a symbol, which is positive if the sum keeps one sign.
        let is_negative = match self.samples(cell).first_mut() {
            Some(site) => self.enclose(&rest, site).high < 0.0,
            None => rest.leading()?.1.is_negative(),
        };
        let sign = if is_negative { Sign::Minus } else { Sign::Plus };
        let group = Monomial::of(self.symbol(Kernel::Group, sign.of(rest)), 1.into());
        Some((powers.times(&group)?, sign.of(scale)))
    }

    /// Leaves powers such as those of 1 + (x − 3)² in brackets, unless opening them shows something.
    fn tidy_factors(&mut self, p: &Poly, cell: &mut Cell) -> Option<Factors> {
        let plain = self.common_factors(p)?;
        let has_power = plain
            .rest
            .powers()
            .any(|(symbol, exponent)| self.kernel(symbol) == Kernel::Group && exponent >= 2.into());
        let full = self.lend(if has_power { 1 } else { 4 }, |algebra| algebra.factor(p, cell));
        let is_better = |full: &Factors| {
            !has_power || full.rest.len() <= plain.rest.len() || full.powers != plain.powers
        };
        Some(full.filter(is_better).unwrap_or(plain))
    }

    /// A product, with its factors in brackets.
    pub fn product(&mut self, a: &Poly, b: &Poly, cell: &mut Cell) -> Option<Poly> {
        if self.variables(a).is_empty() || self.variables(b).is_empty() {
            return self.multiply(a, b);
        }
        let (a, b) = (self.bracket(a, cell)?, self.bracket(b, cell)?);
        self.multiply(&Poly::term(a.0, a.1), &Poly::term(b.0, b.1))
    }

    /// A power.
    pub fn power(&mut self, base: &Poly, exponent: Exponent, cell: &mut Cell) -> Option<Poly> {
        if exponent == 0.into() || exponent == 1.into() {
            return Some(if exponent.is_one() { base.clone() } else { 1.into() });
        }
        let (monomial, number) = self.bracket(base, cell)?;
        if number == whole(0) {
            return exponent.is_positive().then(Poly::default);
        }
        let growth = (bits(&number) - 1).saturating_mul(exponent.to_integer().unsigned_abs() as _);
        self.spend((growth <= MAX_BITS).then_some(20 + 4 * growth)?)?;
        if exponent.is_integer() {
            for &(symbol, own) in monomial.powers() {
                if exponent.is_negative() && own.is_positive() {
                    self.sign_of(symbol, cell, Claim::Positive)?;
                }
            }
            let number = number.pow(exponent.to_integer().try_into().ok()?);
            return Some(Poly::term(monomial.pow(exponent)?, number));
        }
        let powers = self.positive_powers(monomial, number, cell)?.pow(exponent)?;
        let (mut roots, mut number) = (Monomial::default(), Rational::one());
        for &(symbol, mut own) in powers.powers() {
            if let Some(prime) = self.group_number(symbol) {
                number *= prime.pow(own.floor().to_integer().try_into().ok()?);
                own -= own.floor();
            }
            roots = roots.times(&Monomial::of(symbol, own))?;
        }
        Some(Poly::term(roots, number))
    }

    /// The number in a symbol's brackets, if that is all they hold.
    fn group_number(&self, symbol: Symbol) -> Option<Rational> {
        self.argument(symbol).as_number().filter(|_| self.kernel(symbol) == Kernel::Group)
    }

    /// A positive term as a product of powers of positive symbols.
    fn positive_powers(
        &mut self,
        monomial: Monomial,
        mut number: Rational,
        cell: &mut Cell,
    ) -> Option<Monomial> {
        let mut powers = Monomial::default();
        for &(mut symbol, exponent) in monomial.powers() {
            if self.sign_of(symbol, cell, Claim::Positive)? == Sign::Minus {
                let is_group = self.kernel(symbol) == Kernel::Group;
                let inside = if is_group { self.argument(symbol) } else { Rc::new(symbol.into()) };
                symbol = self.positive_group(-Poly::clone(&inside), cell);
                number = if exponent.numer() % 2 == 0 { number } else { -number };
            }
            powers = powers.times(&Monomial::of(symbol, exponent))?;
        }
        self.spend(number.is_positive().then(|| 20 * bits(&number))?)?;
        prime_powers(&number).into_iter().try_fold(powers, |powers, (prime, count)| {
            powers.times(&Monomial::of(self.symbol(Kernel::Group, prime.into()), count.into()))
        })
    }

    /// The natural logarithm.
    pub fn log(&mut self, p: &Poly, cell: &mut Cell) -> Option<Poly> {
        let ((monomial, number), mut sum) = (self.bracket(p, cell)?, Poly::default());
        for &(symbol, exponent) in self.positive_powers(monomial, number, cell)?.powers() {
            let log = match self.kernel(symbol) {
                Kernel::Exp => Poly::clone(&self.argument(symbol)),
                _ => self.symbol(Kernel::Log, symbol.into()).into(),
            };
            sum = sum + log.scaled(&widen(exponent));
        }
        Some(sum)
    }

    /// The exponential.
    pub fn exp(&mut self, p: &Poly) -> Option<Poly> {
        let mut product = Monomial::default();
        for (monomial, number) in self.open_plain_brackets(p)?.terms() {
            self.spend(50 + 4 * product.powers().len())?;
            let power = match (monomial.powers(), narrow(number).filter(|_| bits(number) < 24)) {
                (&[(log, once)], Some(exponent))
                    if once.is_one() && self.kernel(log) == Kernel::Log =>
                {
                    self.argument(log).content().pow(exponent)?
                }
                (_, Some(exponent)) => {
                    Monomial::of(self.symbol(Kernel::Exp, monomial.clone().into()), exponent)
                }
                (_, None) => {
                    let symbol =
                        self.symbol(Kernel::Exp, Poly::term(monomial.clone(), number.abs()));
                    Monomial::of(symbol, if number.is_negative() { -1 } else { 1 }.into())
                }
            };
            product = product.times(&power)?;
        }
        Some(product.into())
    }

    /// exp(−u²/2).
    pub fn bell(&mut self, u: &Poly) -> Option<Poly> {
        let square = self.raise(u, 2)?;
        self.exp(&square.scaled(&widen(Exponent::new(-1, 2))))
    }

    /// Opens the brackets that have no exponent.
    fn open_plain_brackets(&mut self, p: &Poly) -> Option<Poly> {
        let mut sum = Poly::default();
        for (monomial, number) in p.terms() {
            let is_plain =
                |symbol| self.kernel(symbol) == Kernel::Group && monomial.exponent(symbol).is_one();
            let (plain, others) = (monomial.only(is_plain), monomial.only(|it| !is_plain(it)));
            let inside = plain.powers().iter().try_fold(1.into(), |product: Poly, power| {
                self.multiply(&product, &self.argument(power.0))
            })?;
            self.accumulate(&mut sum, &inside, (&others, number))?;
        }
        Some(sum)
    }

    /// Any kernel of an argument.
    pub fn apply(&mut self, kernel: Kernel, u: &Poly, cell: &mut Cell) -> Option<Poly> {
        match kernel {
            Kernel::Variable | Kernel::Group => return Some(u.clone()),
            Kernel::Pi => return Some(self.pi().into()),
            Kernel::Exp => return self.exp(u),
            Kernel::Log => return self.log(u, cell),
            _ => {}
        }
        let (u, half) = (self.open_plain_brackets(u)?, half());
        let is_negative = u.leading().is_some_and(|term| term.1.is_negative());
        let sign = if is_negative { Sign::Minus } else { Sign::Plus };
        let range = self.range(&u, cell);
        let pi = Monomial::of(self.pi(), 1.into());
        let twelfths = u.shifted(&pi.inverse())?.scaled(&whole(12)).as_number();
        let twelfths = twelfths.filter(Rational::is_integer).and_then(|it| it.to_i32());
        let twelfths = twelfths.filter(|it| it % 2 == 0 || it % 3 == 0).map(i64::from);
        Some(match kernel {
            Kernel::Sin if twelfths.is_some() => self.exact_sine(twelfths?, cell)?,
            Kernel::Cos if twelfths.is_some() => self.exact_sine(twelfths? + 6, cell)?,
            Kernel::NormalCdf if u.is_zero() => half.into(),
            _ if u.is_zero() => u,
            Kernel::Cos => self.symbol(kernel, sign.of(u)).into(),
            // These two are written by their distance from a limit that they come near.
            Kernel::NormalCdf => {
                let has_mirror = self.known.contains_key(&(kernel, Rc::new(-u.clone())));
                match range.low >= 1.0 || has_mirror && range.high > -1.0 {
                    true => Poly::from(1) - self.symbol(kernel, -u).into(),
                    false => self.symbol(kernel, u).into(),
                }
            }
            Kernel::Atan if range.low > 1.0 || range.high < -1.0 => {
                let inverse = self.power(&u, (-1).into(), cell)?;
                let limit = Poly::from(self.pi()).scaled(&half);
                let limit = if range.low > 1.0 { limit } else { -limit };
                limit - self.symbol(kernel, inverse).into()
            }
            _ => sign.of(self.symbol(kernel, sign.of(u)).into()),
        })
    }

    /// The sine of so many twelfths of π, which make a multiple of π/4 or π/6.
    fn exact_sine(&mut self, twelfths: i64, cell: &mut Cell) -> Option<Poly> {
        let from_zero = twelfths.rem_euclid(12).min((-twelfths).rem_euclid(12));
        // The sines of 0, π/6, π/4, π/3 and π/2 are half the roots of 0 to 4.
        let square = [0, 2, 3, 4, 6].into_iter().position(|it| it == from_zero)? as i64;
        let size = self.power(&square.into(), Exponent::new(1, 2), cell)?.scaled(&half());
        Some(if twelfths.rem_euclid(24) < 12 { size } else { -size })
    }

    /// A formula made anew for another cell, with some variables replaced by formulas that are made for that cell.
    pub fn substitute(
        &mut self,
        p: &Poly,
        replacements: &[(Symbol, Poly)],
        cell: &mut Cell,
    ) -> Option<Poly> {
        let mut images = BTreeMap::from_iter(replacements.iter().cloned());
        for symbol in self.nested_symbols(p) {
            let image = match self.kernel(symbol) {
                Kernel::Variable => images.remove(&symbol).unwrap_or(symbol.into()),
                kernel => {
                    let mut argument = self.rewrite(&self.argument(symbol), &images, cell)?;
                    // The terms of an exponent are separate symbols, and can only cancel if they are opened.
                    if kernel == Kernel::Exp && self.is_polynomial(&self.argument(symbol)) {
                        argument = self.expand(&argument)?;
                    }
                    self.apply(kernel, &argument, cell)?
                }
            };
            images.insert(symbol, image);
        }
        self.rewrite(p, &images, cell)
    }

    fn rewrite(
        &mut self,
        p: &Poly,
        images: &BTreeMap<Symbol, Poly>,
        cell: &mut Cell,
    ) -> Option<Poly> {
        let (mut sum, mut powers) = (Poly::default(), BTreeMap::new());
        for (monomial, number) in p.terms() {
            let mut product = Poly::from(1);
            for power @ (symbol, exponent) in monomial.powers() {
                if !powers.contains_key(power) {
                    powers.insert(power, self.power(&images[symbol], *exponent, cell)?);
                }
                product = self.multiply(&product, &powers[power])?;
            }
            self.accumulate(&mut sum, &product, (&Monomial::default(), number))?;
        }
        Some(sum)
    }

    /// Cuts a `target` down by the facts of a cell, and by the spans of the variables that are replaced. Tells whether
    /// any of it may be left.
    pub fn carry(
        &mut self,
        cell: &Cell,
        replacements: &[(Symbol, Poly)],
        target: &mut Cell,
    ) -> bool {
        let mut walls = Vec::new();
        for (variable, _) in replacements {
            for direction in Sign::BOTH {
                let end = cell.span(*variable).start(direction).cloned();
                walls.extend(end.map(|end| direction.of(Poly::from(*variable) - end.into())));
            }
        }
        walls.iter().chain(cell.facts()).all(|fact| {
            self.substitute(fact, replacements, target).is_none_or(|it| self.assume(&it, target))
        })
    }
}
