//! A commutator machine, what feeds it and what it drives, and its behaviour once settled.

mod characteristic;
pub(crate) mod circuit;
mod constants;
pub(crate) mod describe;
mod excitation;
mod load;
mod plots;
mod point;
mod pulses;
pub(crate) mod range;
mod rating;
pub(crate) mod search;
pub(crate) mod shaft;
pub(crate) mod steady;
mod supply;
mod thermal;

pub use characteristic::Characteristic;
pub use constants::{Friction, Machine};
pub use excitation::{Compounding, Excitation, Field, Saturation};
pub use load::{Gearbox, Load};
pub use point::{Losses, OperatingPoint, Regime};
pub use rating::Rating;
pub use steady::Equilibrium;
pub use supply::{Chopper, Supply, Waveform};
pub use thermal::Thermal;
