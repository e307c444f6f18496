//! The command that reduces a linear system.
