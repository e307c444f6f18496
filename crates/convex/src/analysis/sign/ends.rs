//! The places where subdivision fails in one variable: zeros, poles and infinity.
//!
//! A zero inside a span becomes an end, and a change of variable moves the end to t = 0.

use num_traits::Signed;

use super::{Claim, Reason};
use crate::Interval;
use crate::analysis::algebra::rational::{
    Rational, enclosure, half, short_below, short_between, short_near, whole,
};
use crate::analysis::algebra::{
    Algebra, Cell, Kernel, Monomial, Poly, Sign, Site, Span, Symbol, number,
};

impl Algebra {
    pub(super) fn by_ends(&mut self, p: &Poly, cell: &mut Cell, claim: Claim) -> Option<Reason> {
        let &[x] = &self.variables(p)[..] else { return None };
        if let Some(zero) = self.rational_zero(p, x, cell) {
            claim.allows_zero()?;
            return self.prove_halves(p, cell, x, &zero);
        }
        let span = cell.span(x);
        let inward = Sign::BOTH.into_iter().find(|&inward| {
            let end = inward.of(span.enclosure()).low;
            let reach = if end.is_finite() { end + 1e-9 * end.abs().max(1.0) } else { -1e9 };
            let near = inward.of(Interval::new(end, reach)).meet(span.enclosure());
            near.is_empty() || !claim.holds_from(self.enclose(p, &mut Site::new([(x, near)])).low)
        })?;
        // An irrational end is a fact, and the formula may be monotone on a part beside it.
        if self.walls_behind(x, inward, cell).iter().any(|wall| wall.as_number().is_none()) {
            let Interval { low, high } = span.enclosure();
            let step = (high - low).min(4.0) / 8.0;
            let near = inward.pick(low + 3.0 * step, high - 5.0 * step);
            claim.allows_zero().filter(|()| step > 1e-3)?;
            return self.prove_halves(p, cell, x, &short_between(near, near + 2.0 * step)?);
        }
        // The end is treated as far as this point, so that t stays below one half.
        let far = span.start(inward.opposite());
        let point = span.start(inward).map_or(inward.of(whole(-2)), |end| end + inward.of(half()));
        let is_split = far.is_none_or(|far| inward.of(far - &point).is_positive());
        let point = if is_split { point } else { far?.clone() };
        let rest = match is_split {
            true if claim == Claim::Positive && !self.is_positive_near(p, x, &point) => {
                return None;
            }
            true => self.lend(3, |it| it.prove_apart(p, cell.beyond(x, &point, inward), claim))?,
            false => Vec::new(),
        };
        let t = self.fresh(&[x]);
        let is_exponential = self.nested_symbols(p).into_iter().any(|symbol| {
            self.kernel(symbol) == Kernel::Exp && self.argument(symbol).symbols() == [x]
        });
        let attempts = if span.start(inward).is_none() && is_exponential { 2 } else { 1 };
        [false, true][..attempts].iter().rev().find_map(|&is_logarithm| {
            let reach = match span.start(inward) {
                Some(end) => (end - &point).abs(),
                None if is_logarithm => -short_below(-enclosure(&-point.abs()).exp().high)?,
                None => point.abs().recip(),
            };
            let mut near = Cell::new([(t, Span { low: Some(whole(0)), high: Some(reach) })]);
            let old = match span.start(inward) {
                Some(end) => inward.of(Poly::from(t)) + end.clone().into(),
                None if is_logarithm => inward.of(self.log(&t.into(), &mut near)?),
                None => -inward.of(Poly::from(Monomial::of(t, (-1).into()))),
            };
            let moved = self.substitute(p, &[(x, old.clone())], &mut near)?;
            let steps = self.lend(3, |it| it.prove_from_zero(&moved, t, &mut near, claim))?;
            let Reason(text, steps) = self.substitution(&[(x, old)], steps);
            let side =
                format!("{} {} {}", self.show_symbol(x), inward.pick("<", ">"), number(&point));
            let text =
                if is_split { format!("{text} for {side}, and directly elsewhere") } else { text };
            Some(Reason(text, [rest.clone(), steps].concat()))
        })
    }

    pub(super) fn is_positive_near(&mut self, p: &Poly, x: Symbol, point: &Rational) -> bool {
        self.is_positive_at(p, &mut Site::new([(x, enclosure(point))]))
    }

    /// A short fraction inside a cell at which a formula in one variable is exactly zero.
    pub fn rational_zero(&mut self, p: &Poly, x: Symbol, cell: &mut Cell) -> Option<Rational> {
        let samples = self.samples(cell).iter_mut();
        let mut points = Vec::from_iter(samples.map(|site| self.enclose(&x.into(), site).low));
        points.sort_by(f64::total_cmp);
        let (mut candidates, span) = (Vec::from([0, 1, -1].map(whole)), cell.span(x));
        for curve in [p.clone(), self.derivative(p, x)?] {
            let signs = Vec::from_iter(
                points.iter().map(|&it| self.enclose(&curve, &mut Site::at(x, it)).low > 0.0),
            );
            for (pair, _) in points.windows(2).zip(signs.windows(2)).filter(|it| it.1[0] != it.1[1])
            {
                let root = self.bisect(&curve, x, Interval::new(pair[0], pair[1]));
                candidates.extend(short_near(root.low));
            }
        }
        // A zero of high order is found badly by its values, but it is often that of a kernel's argument.
        for symbol in self.nested_symbols(p) {
            let u = self.argument(symbol);
            if u.len() == 2 && self.is_affine(&u) {
                candidates.push(-u.coefficient(&Monomial::default()) / u.leading()?.1);
            }
        }
        candidates.into_iter().filter(|point| span.contains(point)).find(|point| {
            let mut nowhere = Cell::default();
            self.enclose(p, &mut Site::new([(x, enclosure(point))])).contains(0.0)
                && (self.substitute(p, &[(x, point.clone().into())], &mut nowhere))
                    .is_some_and(|value| self.vanishes(&value, &mut nowhere))
        })
    }

    /// Narrows a range towards a point at which a formula seems to change sign.
    fn bisect(&mut self, p: &Poly, x: Symbol, mut range: Interval) -> Interval {
        let mut is_positive = |point| self.enclose(p, &mut Site::at(x, point)).low > 0.0;
        let starts_positive = is_positive(range.low);
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = range.low.midpoint(range.high);
            *if is_positive(middle) == starts_positive {
                &mut range.low
            } else {
                &mut range.high
            } = middle;
        }
        range
    }
}
