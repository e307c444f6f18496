//! Claims for t just above zero. Either one term outweighs the others, or the formula tends to zero and its derivative
//! decides.

use num_traits::{Signed, ToPrimitive};

use super::{Claim, Reason};
use crate::analysis::algebra::rational::{Rational, enclosure, half};
use crate::analysis::algebra::{Algebra, Cell, Kernel, Monomial, Poly, Sign, Site, Symbol};
use crate::{Interval, Step};

/// A neighbourhood of t = 0 is halved so many times, in turn.
const HALVINGS: [i32; 12] = [0, 1, 2, 3, 5, 8, 16, 32, 64, 128, 256, 512];

/// So near t = 0 that terms are in their final order, and yet their quotients are within the range of `f64`.
const NEAR: f64 = 1e-40;

impl Algebra {
    /// Proves a claim for t from zero up to a bound.
    pub(super) fn prove_from_zero(
        &mut self,
        p: &Poly,
        t: Symbol,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<Vec<Step>> {
        let p = self.unsigned_part(p, cell, claim)?;
        if self.has_signed_terms(&p, cell, claim) {
            return Some(Vec::new());
        }
        let mut quotients = Vec::new();
        for divisor in self.divisors_near_zero(&p, t)? {
            if let Some(inverse) = self.power(&divisor, (-1).into(), cell)
                && let Some((sign, _)) = self.sign(&inverse, cell, Claim::Positive)
            {
                quotients.push((self.multiply(&p, &sign.of(inverse))?, sign.of(divisor)));
            }
        }
        let methods = [Self::outweighs_near_zero, Self::rises_from_zero];
        let attempts =
            methods.iter().flat_map(|method| quotients.iter().map(move |it| (method, it)));
        Vec::from_iter(attempts).into_iter().find_map(|(method, (quotient, divisor))| {
            let (reach, Reason(text, mut steps)) =
                self.lend(3, |it| method(it, quotient, t, cell, claim))?;
            let (near, rest) =
                (cell.beyond(t, &reach, Sign::Minus), cell.beyond(t, &reach, Sign::Plus));
            let reason = match *divisor == 1.into() {
                true => text,
                false => format!("divided by {}, {text}", self.show(divisor)),
            };
            steps.push(self.step(&p, &near, claim, reason));
            if !rest.span(t).is_empty() {
                (claim == Claim::Nonnegative || self.is_positive_near(&p, t, &reach))
                    .then_some(())?;
                steps.extend(self.prove_apart(&p, rest, claim)?);
            }
            Some(steps)
        })
    }

    /// What may be worth dividing by: the greatest term, its unbounded part, and the factor of a kernel that a
    /// derivative would then remove.
    fn divisors_near_zero(&mut self, p: &Poly, t: Symbol) -> Option<Vec<Poly>> {
        let (mut near, mut greatest) = (Site::at(t, NEAR), None::<Monomial>);
        let mut around = Site::new([(t, Interval::new(0.0, NEAR))]);
        for (monomial, _) in p.terms() {
            let steady = self.steady_part(monomial, &mut around);
            let ratio = steady.times(&greatest.as_ref().unwrap_or(&steady).inverse())?;
            if self.enclose_monomial(&ratio, &mut near).abs().high >= 1.0 {
                greatest = Some(steady);
            }
        }
        let greatest = greatest?;
        let unbounded = greatest.only(|symbol| {
            let inner = if self.kernel(symbol) == Kernel::Exp {
                self.argument(symbol)
            } else {
                Poly::from(symbol).into()
            };
            self.enclose(&inner, &mut around).abs().high.is_infinite()
        });
        let mut divisors = vec![1.into(), unbounded.into(), greatest.into()];
        for symbol in p.symbols() {
            if matches!(self.kernel(symbol), Kernel::Log | Kernel::Atan | Kernel::NormalCdf) {
                divisors.extend(p.by_powers(symbol).into_values().next_back());
            }
        }
        let is_new = |(place, it): &(usize, &Poly)| !divisors[..*place].contains(it);
        Some(divisors.iter().enumerate().filter(is_new).map(|it| it.1.clone()).collect())
    }

    /// A monomial without the bounded factors that oscillate on a site.
    fn steady_part(&mut self, monomial: &Monomial, site: &mut Site) -> Monomial {
        monomial.only(|symbol| {
            self.nested_symbols(&symbol.into()).into_iter().all(|inner| {
                !matches!(self.kernel(inner), Kernel::Sin | Kernel::Cos)
                    || self.enclose(&self.argument(inner), site).abs().high.is_finite()
            }) || self.enclose(&symbol.into(), site).abs().high.is_infinite()
        })
    }

    /// Holds a monomial's values for t up to `reach`, if it is proved to tend to zero. It does if t m′/m stays above a
    /// positive number, for it then falls as fast as a power of t.
    fn fading(&mut self, monomial: &Monomial, t: Symbol, reach: f64) -> Option<Interval> {
        let mut around = Site::new([(t, Interval::new(0.0, reach))]);
        let mut steady = self.steady_part(monomial, &mut around);
        let mut bounded = self.enclose_monomial(&monomial.times(&steady.inverse())?, &mut around);
        for &(symbol, exponent) in monomial.powers() {
            let u = self.argument(symbol);
            // Below zero, the normal distribution function is under exp(−u²/2).
            if self.kernel(symbol) == Kernel::NormalCdf
                && exponent.is_positive()
                && self.enclose(&u, &mut around).high <= 0.0
            {
                steady = steady
                    .only(|it| it != symbol)
                    .times(&self.bell(&u)?.content().pow(exponent)?)?;
                bounded = bounded * Interval::new(0.0, 1.0);
            }
        }
        let over = steady.inverse().times(&Monomial::of(t, 1.into()))?;
        let elasticity = self.derivative(&steady.clone().into(), t)?.shifted(&over)?;
        // Where a factor is zero, the elasticity has a pole and says nothing.
        let has_no_zero = steady.powers().iter().all(|&(symbol, _)| {
            let range = self.enclose(&symbol.into(), &mut around);
            range.low >= 0.0 || range.high <= 0.0
        });
        let is_bounded = bounded.abs().high.is_finite();
        (has_no_zero && is_bounded && self.is_positive_at(&elasticity, &mut around))
            .then_some(())?;
        let last = self.enclose_monomial(&steady, &mut Site::at(t, reach));
        (!last.is_empty()).then(|| last.hull(Interval::point(0.0)) * bounded)
    }

    /// Bounds the terms one by one, on ever smaller neighbourhoods.
    fn outweighs_near_zero(
        &mut self,
        p: &Poly,
        t: Symbol,
        cell: &mut Cell,
        _: Claim,
    ) -> Option<(Rational, Reason)> {
        let full = cell.span(t).high?;
        let mut holds = |reach: &Rational| {
            let reach = enclosure(reach).high;
            let mut around = Site::new([(t, Interval::new(0.0, reach))]);
            let sum = p.terms().fold(Interval::point(0.0), |sum, (monomial, number)| {
                let plain = self.enclose_monomial(monomial, &mut around);
                sum + enclosure(number)
                    * plain.meet(self.fading(monomial, t, reach).unwrap_or(plain))
            });
            sum.low > 0.0 && !sum.is_empty()
        };
        let reaches = HALVINGS.map(|count| &full * half().pow(count));
        let reach = holds(reaches.last()?).then(|| reaches.into_iter().find(holds))??;
        Some((
            reach,
            "its terms are monotone or bounded, and the positive ones outweigh the rest".into(),
        ))
    }

    /// Finds that the limit is zero, and proves that the derivative is not negative for some way.
    fn rises_from_zero(
        &mut self,
        p: &Poly,
        t: Symbol,
        cell: &mut Cell,
        claim: Claim,
    ) -> Option<(Rational, Reason)> {
        let (full, mut nowhere) = (cell.span(t).high?, Cell::default());
        let near = full.to_f64()?.min(NEAR);
        let lasting = p.terms().filter(|term| self.fading(term.0, t, near).is_none());
        let lasting =
            Poly::from_iter(lasting.map(|(monomial, number)| (monomial.clone(), number.clone())));
        let limit = self.substitute(&lasting, &[(t, 0.into())], &mut nowhere)?;
        let slope = self.vanishes(&limit, &mut nowhere).then(|| self.derivative(p, t))??;
        let reaches = HALVINGS[..8].iter().map(|&count| &full * half().pow(count));
        let mut parts = reaches.map(|reach| cell.beyond(t, &reach, Sign::Minus));
        let part = parts.find_map(|mut part| (!self.dips(&slope, &mut part)).then_some(part))?;
        let slope = self.simplified(&slope, cell);
        let (reach, steps) = (part.span(t).high?, self.prove_apart(&slope, part, claim)?);
        let text =
            format!("it tends to 0 at 0, and its slope {} is never negative", self.show(&slope));
        Some((reach, Reason(text, steps)))
    }
}
