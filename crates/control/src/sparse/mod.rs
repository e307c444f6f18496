//! Systems that may be large, sparse or in descriptor form, and the choice of how to reduce them.

mod adi;
mod pencil;
mod realization;
mod route;
mod scaling;
mod shifts;
mod stand_in;

pub use realization::Realization;
pub use route::Approximation;
