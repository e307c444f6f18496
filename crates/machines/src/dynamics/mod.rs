//! A machine in time.
//!
//! Between events (a switching edge, the current meeting zero or its limit, the shaft sticking or
//! breaking away) the equations are smooth. Such a stretch is solved exactly where they are linear,
//! and by an implicit method where they are not.
//!
//! What one stretch calls is inlined by force: states passed through memory stall the processor.

mod collocation;
mod energy;
mod exponential;
mod heat;
mod linear;
mod plant;
mod sample;
mod scenario;
mod simulator;
mod source;
mod state_space;
mod stretch;
mod transient;

pub use energy::Energy;
pub use heat::Heating;
pub use sample::Sample;
pub use scenario::{Change, Scenario};
pub use simulator::Simulator;
pub use state_space::StateSpace;
pub use transient::Transient;
