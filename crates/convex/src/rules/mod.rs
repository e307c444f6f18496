//! Proofs by the rules of composition.

use crate::{Budget, Curvature, Expr, Interval, Step, domain::Domain};

/// Tells what can be proved of expressions on a domain, and remembers it.
pub(crate) struct Prover<'a>(&'a Domain<'a>);

impl<'a> Prover<'a> {
    /// One that uses the rules and rewriting.
    pub fn new(domain: &'a Domain<'a>) -> Self {
        Self(domain)
    }

    /// One that also uses derivatives, within this budget.
    pub fn thorough(domain: &'a Domain<'a>, _budget: Budget) -> Self {
        Self(domain)
    }

    /// The curvature of each entry of an expression that is defined on all of the domain.
    pub fn curvature(&mut self, _expr: &Expr) -> Curvature {
        Curvature::Unknown
    }

    /// Holds the values of all its entries.
    pub fn range(&mut self, _expr: &Expr) -> Interval {
        Interval::ALL
    }

    /// The proof of its curvature.
    pub fn steps(&mut self, _expr: &Expr) -> Vec<Step> {
        Vec::new()
    }
}
