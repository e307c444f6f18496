//! Proofs of curvature from derivatives, where the composition rules have none.

use crate::verdict::Budget;
use crate::{Curvature, Expr, Interval, Rule, Step};

/// The curvature of a scalar expression on a domain that is known to be convex, if any is proved.
pub(crate) fn prove<Domain>(
    _expr: &Expr,
    _domain: &Domain,
    _budget: &mut Budget,
) -> Option<(Curvature, Vec<Step>)> {
    None
}

/// What holds of a scalar expression of one scalar variable while that stays within `range`, as if it were an atom
/// of that variable. It is `None` if neither curvature nor monotonicity is proved.
pub(crate) fn of_one_variable(
    _expr: &Expr,
    _range: Interval,
    _budget: &mut Budget,
) -> Option<(Rule, Vec<Step>)> {
    None
}
