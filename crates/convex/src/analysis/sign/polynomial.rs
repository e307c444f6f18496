//! Polynomials in several variables, and formulas taken as polynomials in their kernels.

use num_traits::{One, Signed};

use super::{Claim, Reason};
use crate::Interval;
use crate::analysis::algebra::rational::{bits, common_measure, narrow, whole, widen};
use crate::analysis::algebra::{Algebra, Cell, Exponent, Kernel, Monomial, Poly, Span, Symbol};

/// The highest power of a Pólya multiplier that is tried, and the most terms that it may make.
const POLYA_POWER: usize = 10;
const POLYA_TERMS: usize = 600;

impl Algebra {
    /// A polynomial with `top / bottom` for a variable, times the power of `bottom` that clears it.
    pub fn compose(&mut self, p: &Poly, x: Symbol, top: &Poly, bottom: &Poly) -> Option<Poly> {
        let (mut parts, mut sum, mut scale) = (p.by_powers(x), Poly::default(), Poly::from(1));
        self.spend(10 * p.degree(x).to_integer() as usize)?;
        for degree in (0..=p.degree(x).to_integer()).rev() {
            let part = parts.remove(&degree.into()).unwrap_or_default();
            sum = self.multiply(&sum, top)? + self.multiply(&part, &scale)?;
            scale = self.multiply(&scale, bottom)?;
        }
        Some(sum)
    }

    /// A polynomial of the same sign in which each variable that has a bound runs from zero to infinity instead, and
    /// those variables.
    pub(super) fn on_orthant(&mut self, p: &Poly, cell: &Cell) -> Option<(Poly, Vec<Symbol>)> {
        let (mut moved, mut bounded) = (self.is_polynomial(p).then(|| p.clone())?, Vec::new());
        for x in p.symbols() {
            let Span { low, high } = cell.span(x);
            let Some((top, bottom)) = from_walls(x, low.map(Poly::from), high.map(Poly::from))
            else {
                continue;
            };
            moved = self.compose(&moved, x, &top, &bottom)?;
            bounded.push(x);
        }
        Some((moved, bounded))
    }

    /// Looks at the signs of the coefficients, with each variable measured from its bounds.
    pub(super) fn by_coefficients(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let (moved, bounded) = self.on_orthant(p, cell)?;
        let is_free = |symbol| !bounded.contains(&symbol);
        let has_positive_term = moved.terms().any(|term| term.0.only(is_free).powers().is_empty());
        if moved.powers().any(|(symbol, exponent)| is_free(symbol) && exponent.numer() % 2 == 1)
            || claim == Claim::Positive && !has_positive_term
        {
            return None;
        }
        let text = "with each variable measured from its bounds, no term is negative";
        let is_done = |p: &Poly| p.terms().all(|term| term.1.is_positive());
        if is_done(&moved) {
            return Some(text.into());
        }
        let powers = p.symbols().into_iter().map(|x| (x, if is_free(x) { 2 } else { 1 }));
        let sum =
            Poly::from_iter(powers.map(|(x, power)| (Monomial::of(x, power.into()), whole(1))));
        // A constant has no variables to add up, and a multiplier of zero would prove anything.
        claim.allows_zero().filter(|()| sum.len() > 0)?;
        [sum.clone() + 1.into(), sum].into_iter().find_map(|multiplier| {
            let mut product = moved.clone();
            for power in 1..=POLYA_POWER {
                product =
                    self.multiply(&product, &multiplier).filter(|it| it.len() <= POLYA_TERMS)?;
                if is_done(&product) {
                    let text = format!(
                        "{text} once it is multiplied by Pólya's factor to the power {power}"
                    );
                    return Some(text.into());
                }
            }
            None
        })
    }

    /// Takes each kernel or root as a variable of its own, free within its range.
    pub(super) fn by_relaxation(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        let (mut context, mut spans, mut meanings) = (self.variables(p), Vec::new(), Vec::new());
        let mut relaxed = claim.allows_zero().map(|()| p.clone())?;
        for symbol in p.symbols() {
            let exponents = p.powers().filter(|power| power.0 == symbol).map(|it| widen(it.1));
            let unit = narrow(&exponents.reduce(|a, b| common_measure(&a, &b))?)?.abs();
            let span = Some(self.span_of(symbol, unit, cell)).filter(|span| !span.is_empty())?;
            if self.kernel(symbol) == Kernel::Variable && unit.is_one() {
                spans.push((symbol, span));
                continue;
            }
            let (t, parts) = (self.fresh(&context), relaxed.by_powers(symbol));
            relaxed = parts.into_iter().try_fold(Poly::default(), |sum, (exponent, part)| {
                Some(sum + part.shifted(&Monomial::of(t, exponent / unit))?)
            })?;
            context.push(t);
            spans.push((t, span));
            meanings.push((t, Monomial::of(symbol, unit).into()));
        }
        if meanings.is_empty() {
            return None;
        }
        let steps = self.prove_apart(&relaxed, Cell::new(spans), claim)?;
        Some(self.substitution(&meanings, steps))
    }

    /// A span whose closure holds the values of a power.
    fn span_of(&mut self, symbol: Symbol, exponent: Exponent, cell: &mut Cell) -> Span {
        let own = cell.span(symbol);
        let mut range = self.range(&Monomial::of(symbol, exponent).into(), cell);
        if self.kernel(symbol) != Kernel::Variable
            && range.contains(0.0)
            && let Some(sign) = self.sign_of_power(symbol, exponent, cell, Claim::Nonnegative)
        {
            range = range.meet(sign.of(Interval::NONNEGATIVE));
        }
        let ends = [&own.low, &own.high].into_iter().flatten();
        let is_short = ends.clone().all(|end| bits(end) < 64) && (1..=8).contains(exponent.numer());
        if self.kernel(symbol) != Kernel::Variable || !exponent.is_integer() || !is_short {
            return Span::around(range);
        }
        let powers = ends.map(|end| end.pow(exponent.to_integer() as i32));
        let zero = own.contains(&whole(0)).then(|| whole(0));
        let values = Vec::from_iter(powers.chain(zero));
        Span {
            low: values.iter().min().cloned().filter(|_| range.low.is_finite()),
            high: values.iter().max().cloned().filter(|_| range.high.is_finite()),
        }
    }

    /// The reason for a claim that these `steps` prove in other variables.
    pub(super) fn substitution(
        &mut self,
        meanings: &[(Symbol, Poly)],
        steps: Vec<crate::Step>,
    ) -> Reason {
        let equation =
            |(t, p): &(Symbol, Poly)| format!("{} = {}", self.show_symbol(*t), self.show(p));
        let equations = Vec::from_iter(meanings.iter().map(equation)).join(", ");
        match steps.is_empty() {
            true => format!("its factors and terms show that, once {equations}").into(),
            false => Reason(format!("that follows with {equations}"), steps),
        }
    }

    /// Treats a polynomial as one of degree one or two in a single variable.
    pub(super) fn by_discriminant(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        claim.allows_zero().filter(|()| self.is_polynomial(p) && p.symbols().len() > 1)?;
        p.symbols().into_iter().rev().find_map(|x| {
            let (mut parts, name) = (p.by_powers(x), self.show_symbol(x));
            let [c, b, a] = [0, 1, 2].map(|power| parts.remove(&power.into()).unwrap_or_default());
            let (conditions, text) = match cell.span(x) {
                _ if !parts.is_empty() => return None,
                Span { low: Some(low), high: Some(high) } if !self.dips(&-a.clone(), cell) => {
                    let [low, high] =
                        [low, high].map(|end| self.compose(p, x, &end.into(), &1.into()));
                    (
                        vec![-a, low?, high?],
                        format!("it is concave in {name}, and not negative at its ends"),
                    )
                }
                _ if a.is_zero() => return None,
                _ => {
                    let margin = self.multiply(&a, &c)?.scaled(&whole(4)) - self.raise(&b, 2)?;
                    (
                        vec![a, margin],
                        format!(
                            "it is a convex quadratic in {name} whose discriminant is not positive"
                        ),
                    )
                }
            };
            Some(Reason(text, self.prove_all(&conditions, cell)?))
        })
    }

    /// Proves that none of some formulas is negative.
    pub(super) fn prove_all(&mut self, all: &[Poly], cell: &mut Cell) -> Option<Vec<crate::Step>> {
        if all.iter().any(|p| self.dips(p, cell)) {
            return None;
        }
        let proofs = all.iter().map(|p| self.lend(3, |it| it.prove(p, cell, Claim::Nonnegative)));
        Some(proofs.collect::<Option<Vec<_>>>()?.concat())
    }
}

/// A fraction that runs between two walls, or away from the one that there is, as `t` runs from zero to infinity.
pub(super) fn from_walls(t: Symbol, low: Option<Poly>, high: Option<Poly>) -> Option<(Poly, Poly)> {
    let (once, t, one) = (Monomial::of(t, 1.into()), Poly::from(t), Poly::from(1));
    match (low, high) {
        (Some(low), Some(high)) => Some((high.shifted(&once)? + low, t + one)),
        (Some(low), None) => Some((t + low, one)),
        (None, high) => Some((high? - t, one)),
    }
}
