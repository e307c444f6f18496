//! refute
