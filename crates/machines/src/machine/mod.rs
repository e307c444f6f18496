//! A commutator machine, what feeds it and what it drives, and its behaviour once settled.

mod constants;
mod excitation;
mod load;
pub(crate) mod range;
mod supply;
mod thermal;

pub use constants::{Friction, Machine};
pub use excitation::{Compounding, Excitation, Field, Saturation};
pub use load::{Gearbox, Load};
pub use supply::{Chopper, Supply, Waveform};
pub use thermal::Thermal;
