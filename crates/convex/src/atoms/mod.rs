//! The built-in atoms.

use crate::Expr;

/// The atom of this name, of these arguments.
pub fn named(_name: &str, _arguments: Vec<Expr>) -> Option<Expr> {
    None
}

/// The names that [`named`] knows.
pub fn names() -> Vec<&'static str> {
    Vec::new()
}
