//! Atoms of a matrix.

use super::registry::Table;

pub(super) const NAMED: &Table = &[];
