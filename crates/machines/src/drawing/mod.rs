//! A machine's constants from its dimensions and its winding.

mod armature;
mod describe;
mod motor;
mod service;
mod winding;
mod wound;

pub use armature::Ripple;
pub use motor::{DrawnMotor, MotorDrawing};
pub use winding::{Winding, WindingKind, Wire};
pub use wound::{WoundDrawing, WoundMachine};
