//! The commands for motors and magnets.
