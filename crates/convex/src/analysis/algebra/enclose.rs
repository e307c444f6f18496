//! Intervals that hold a formula's values.

use std::f64::consts::PI;

use rustc_hash::FxHashMap;

use super::rational::{enclosure, widen};
use super::{Algebra, Kernel, Monomial, Poly, Symbol};
use crate::Interval;
use crate::graph::Unary;

/// A box or a point, and the values there of the symbols met so far.
#[derive(Clone)]
pub struct Site {
    /// That of an exponential is its argument's, so that a product of them does not overflow on the way.
    values: FxHashMap<Symbol, Interval>,
    /// Whether all that was enclosed is sure to be smooth on the whole box.
    pub is_smooth: bool,
}

impl Site {
    /// The box in which these variables have these ranges, and others any value.
    pub fn new(region: impl IntoIterator<Item = (Symbol, Interval)>) -> Self {
        Self { values: region.into_iter().collect(), is_smooth: true }
    }

    /// The point at which a variable has this value.
    pub fn at(variable: Symbol, x: f64) -> Self {
        Self::new([(variable, Interval::point(x))])
    }
}

impl Algebra {
    /// Holds the values of a formula at the points of a site where it is defined.
    pub fn enclose(&mut self, p: &Poly, site: &mut Site) -> Interval {
        p.terms().fold(Interval::point(0.0), |sum, (monomial, coefficient)| {
            sum + enclosure(coefficient) * self.enclose_monomial(monomial, site)
        })
    }

    /// The same for a monomial.
    pub fn enclose_monomial(&mut self, monomial: &Monomial, site: &mut Site) -> Interval {
        if self.spend(4 + 6 * monomial.powers().len()).is_none() {
            site.is_smooth = false;
            return Interval::ALL;
        }
        let (mut product, mut logarithm) = (Interval::point(1.0), Interval::point(0.0));
        for &(symbol, exponent) in monomial.powers() {
            let value = self.value(symbol, site);
            if self.kernel(symbol) == Kernel::Exp {
                logarithm = logarithm + enclosure(&widen(exponent)) * value;
                continue;
            }
            site.is_smooth &= match exponent.is_integer() {
                true => exponent > 0.into() || !value.contains(0.0),
                false => value.low > 0.0,
            };
            product = product * if exponent == 1.into() { value } else { value.pow(exponent) };
        }
        if logarithm == Interval::point(0.0) { product } else { product * logarithm.exp() }
    }

    fn value(&mut self, symbol: Symbol, site: &mut Site) -> Interval {
        if let Some(&value) = site.values.get(&symbol) {
            return value;
        }
        let u = self.enclose(&self.argument(symbol), site);
        let value = match self.kernel(symbol) {
            Kernel::Variable => Interval::ALL,
            Kernel::Pi => Interval::around(PI),
            Kernel::Group | Kernel::Exp => u,
            Kernel::Log => {
                site.is_smooth &= u.low > 0.0;
                u.ln()
            }
            Kernel::Sin => Unary::Sin.enclose(u),
            Kernel::Cos => Unary::Cos.enclose(u),
            Kernel::Atan => Unary::Atan.enclose(u),
            Kernel::NormalCdf => Unary::NormalCdf.enclose(u),
        };
        site.values.insert(symbol, value);
        value
    }
}
