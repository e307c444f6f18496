//! Linear models of a system, from records of its inputs and outputs.

mod arx;
mod describe;
mod model;
mod orders;
mod realization;

pub use arx::Arx;
pub use describe::ArxDescription;
pub use model::ArxModel;
pub use orders::{Criterion, Orders, excitation_order};
pub use realization::{Realization, realize};
