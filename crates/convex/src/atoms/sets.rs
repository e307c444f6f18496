//! Atoms of a set.

use super::registry::Table;

pub(super) const NAMED: &Table = &[];
