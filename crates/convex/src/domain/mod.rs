//! Where a function is defined.

use rankwise_core::Result;

use crate::{Constraint, Function, Interval, Kind, Variables};

/// The points at which a function is defined and its constraints hold.
#[derive(Clone, Debug)]
pub(crate) struct Domain<'a> {
    /// The function's variables.
    pub variables: &'a Variables,
    /// The conditions that were given, and those that the expressions need.
    pub constraints: Vec<Constraint>,
    /// Divisors that are not known to keep one sign. No entry of one is zero in the domain.
    pub divisors: Vec<crate::Expr>,
    /// A closed box that holds the domain, with an interval for each coordinate.
    pub region: Vec<Interval>,
    /// The first condition that is not proved to leave the domain convex.
    pub doubt: Option<String>,
}

impl<'a> Domain<'a> {
    /// The domain of a function. It is an error if that is found to be empty.
    pub fn of(function: &'a Function) -> Result<Self> {
        let (variables, mut constraints) = (function.variables(), function.constraints().to_vec());
        for part in crate::Expr::parts([function.expr()]) {
            if let Kind::Apply(atom, arguments) = part.kind() {
                constraints.extend(atom.domain(arguments));
            }
        }
        let region = vec![Interval::ALL; variables.dimension()];
        Ok(Self {
            variables,
            constraints,
            divisors: Vec::new(),
            region,
            doubt: Some(String::new()),
        })
    }

    /// Whether it is proved convex.
    pub fn is_convex(&self) -> bool {
        self.doubt.is_none()
    }
}
