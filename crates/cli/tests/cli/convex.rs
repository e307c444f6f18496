//! The commands for convex functions.
