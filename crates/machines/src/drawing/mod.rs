//! A machine's constants from its dimensions and its winding.

mod motor;
mod winding;
mod wound;

pub use motor::MotorDrawing;
pub use winding::{Winding, WindingKind, Wire};
pub use wound::WoundDrawing;
