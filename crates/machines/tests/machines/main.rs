//! Closed forms, field solutions and energy balances are met.

mod commutation;
mod datasheet;
mod drawing;
mod drives;
mod dynamics;
#[cfg(feature = "fit")]
mod fit;
mod machine;
mod magnet;
mod sheet;
