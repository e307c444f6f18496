//! A machine's constants from records of its voltage, current and speed.

mod decay;
mod describe;
mod file;
mod fitted;
mod heating;
mod intact;
mod motor;
mod output_error;
mod record;
mod replay;
mod start;
mod uncertainty;

pub use fitted::{FittedMotor, VoltageTiming};
pub use heating::{FittedHeating, LockedRotorFit, Prediction};
pub use motor::MotorFit;
pub use record::Record;
pub use uncertainty::Estimate;
