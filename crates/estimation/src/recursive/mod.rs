//! recursive
