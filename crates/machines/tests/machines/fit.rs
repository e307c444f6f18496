//! Fits recover the constants of records made by an integrator that shares nothing with the crate.

mod bench;
mod heating;
mod motor;
mod statistics;
