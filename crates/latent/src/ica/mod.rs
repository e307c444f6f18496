//! Independent components.
