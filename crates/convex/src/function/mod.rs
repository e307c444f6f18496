//! Scalar functions with their domains.

mod compiled;
mod constraint;
mod evaluate;
mod prox;
mod variables;

use rankwise_core::{Error, Result};

use crate::Expr;
pub use compiled::Compiled;
pub use constraint::{Constraint, Relation};
pub use prox::Proximal;
pub(crate) use prox::{Form, Forms};
pub use variables::{Point, Variable, Variables};

/// An expression, on the points where it is defined and some constraints hold.
#[derive(Clone, Debug)]
pub struct Function {
    expr: Expr,
    constraints: Vec<Constraint>,
    variables: Variables,
}

impl Function {
    /// The expression on its natural domain.
    pub fn new(expr: impl Into<Expr>) -> Result<Self> {
        Self::on(expr, [])
    }

    /// The expression where these constraints hold as well.
    pub fn on(
        expr: impl Into<Expr>,
        constraints: impl IntoIterator<Item = Constraint>,
    ) -> Result<Self> {
        let (expr, constraints) = (expr.into(), Vec::from_iter(constraints));
        let all = || [&expr].into_iter().chain(constraints.iter().map(Constraint::slack));
        all().try_for_each(Expr::check)?;
        let variables = Variables::of(all())?;
        Ok(Self { expr, constraints, variables })
    }

    /// Its expression.
    pub fn expr(&self) -> &Expr {
        &self.expr
    }

    /// The constraints that it was given.
    pub fn constraints(&self) -> &[Constraint] {
        &self.constraints
    }

    /// The variables of its expression and constraints.
    pub fn variables(&self) -> &Variables {
        &self.variables
    }

    /// Refuses a function with several entries for this `purpose`.
    pub(crate) fn require_scalar(&self, purpose: &str) -> Result<()> {
        match self.expr.shape().size() {
            1 => Ok(()),
            _ => Err(Error::Data(format!(
                "{purpose} needs a scalar, but {:?} is {}",
                self.expr,
                self.expr.shape()
            ))),
        }
    }
}
