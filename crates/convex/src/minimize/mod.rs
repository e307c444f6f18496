//! minimize
