//! The real roots of polynomials in one variable, counted exactly.

use num_traits::Signed;

use super::{Claim, Reason};
use crate::analysis::algebra::rational::{Rational, whole};
use crate::analysis::algebra::{Algebra, Cell, Monomial, Poly, Sign, Span, Symbol};

impl Algebra {
    /// Decides a polynomial in one variable.
    pub(super) fn by_sturm(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<Reason> {
        let &[x] = &p.symbols()[..] else { return None };
        let span = self.is_polynomial(p).then(|| cell.span(x))?;
        if self.sign_beside(p, x, &span, Sign::Plus)? == Sign::Minus {
            return None;
        }
        // Each greatest common divisor with the derivative has the roots of one more multiplicity.
        let (mut repeated, mut counts) = (p.clone(), Vec::new());
        while repeated.as_number().is_none() && counts.last() != Some(&0) {
            let mut chain = self.sturm_chain(&repeated, x)?;
            let low = self.sign_changes(&chain, x, &span, Sign::Plus)?;
            counts.push(low - self.sign_changes(&chain, x, &span, Sign::Minus)?);
            repeated = chain.pop()?;
        }
        match counts.iter().rev().fold(0, |odd, count| count - odd) {
            _ if counts[0] == 0 => {
                Some("it starts positive and has no root, by Sturm's theorem".into())
            }
            0 if claim == Claim::Nonnegative => Some(
                "it starts positive and no root has odd multiplicity, by Sturm's theorem".into(),
            ),
            _ => None,
        }
    }

    /// A polynomial that is not negative has a zero only where its gradient has one too. Without a repeated factor,
    /// those points have codimension two.
    pub(super) fn by_simple_zeros(
        &mut self,
        p: &Poly,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Reason> {
        if claim == Claim::Nonnegative || p.symbols().len() < 2 || !self.is_square_free(p)? {
            return None;
        }
        let steps = self.prove(p, cell, Claim::Nonnegative)?;
        let text = "it is not negative and has no repeated factor, so any zeros have codimension two \
                    and almost no line meets them";
        Some(Reason(text.into(), steps))
    }

    /// Whether a polynomial is seen to have no repeated factor, because it has none on a line where it keeps its degree.
    pub fn is_square_free(&mut self, p: &Poly) -> Option<bool> {
        let t = self.is_polynomial(p).then(|| self.fresh(&[]))?;
        let mut on_line = p.clone();
        for (place, variable) in (1..).zip(p.symbols()) {
            let line =
                Poly::from(t).scaled(&whole(2 * place + 1)) + (place * place % 11 - 7).into();
            on_line = self.compose(&on_line, variable, &line, &1.into())?;
        }
        let degree = p.terms().map(|term| term.0.powers().iter().map(|it| it.1).sum()).max();
        let divisor = self.sturm_chain(&on_line, t)?.pop()?;
        Some(degree == Some(on_line.degree(t)) && divisor.as_number().is_some())
    }

    /// The polynomial, its derivative and the negated remainders, which end with their greatest common divisor.
    fn sturm_chain(&mut self, p: &Poly, x: Symbol) -> Option<Vec<Poly>> {
        let (mut chain, mut next) = (vec![p.clone()], self.derivative(p, x)?);
        while let Some((lead, number)) = next.leading() {
            let scaled = self.multiply(&next, &number.abs().recip().into())?;
            let remainder = self.divide(chain.last()?, &scaled, lead)?.1;
            chain.push(scaled);
            next = -remainder;
        }
        Some(chain)
    }

    fn sign_changes(
        &mut self,
        chain: &[Poly],
        x: Symbol,
        span: &Span,
        inward: Sign,
    ) -> Option<i64> {
        let signs = chain.iter().map(|p| self.sign_beside(p, x, span, inward));
        let signs = signs.collect::<Option<Vec<_>>>()?;
        Some(signs.windows(2).filter(|pair| pair[0] != pair[1]).count() as i64)
    }

    /// The sign just inside the end from which a span lies in this direction.
    fn sign_beside(&mut self, p: &Poly, x: Symbol, span: &Span, inward: Sign) -> Option<Sign> {
        let sign = |number: &Rational, flips: bool| match number.is_positive() != flips {
            true => Sign::Plus,
            false => Sign::Minus,
        };
        let Some(end) = span.start(inward) else {
            let is_odd = p.degree(x).to_integer() % 2 == 1;
            return Some(sign(p.leading()?.1, is_odd && inward == Sign::Plus));
        };
        let (mut derivative, mut is_odd) = (p.clone(), false);
        while !derivative.is_zero() {
            let value = self.compose(&derivative, x, &end.clone().into(), &1.into())?;
            if !value.is_zero() {
                let value = value.coefficient(&Monomial::default());
                return Some(sign(&value, is_odd && inward == Sign::Minus));
            }
            (derivative, is_odd) = (self.derivative(&derivative, x)?, !is_odd);
        }
        None
    }
}
