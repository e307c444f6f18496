//! The reversal of a coil's current under the brush, and the windings that help it.

mod coil;
mod describe;
mod design;

pub use design::{Commutation, CommutationAnalysis, InterpoleDesign, Interpoles};
