//! Closed forms and error bounds are met.

mod gramians;
mod norms;
mod reduction;
mod refusals;
mod responses;
mod sparse;
mod systems;
