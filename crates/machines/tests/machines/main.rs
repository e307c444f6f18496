//! Closed forms, field solutions and energy balances are met.

mod machine;
mod dynamics;
mod magnet;
mod commutation;
mod drawing;
mod datasheet;
mod sheet;
#[cfg(feature = "fit")]
mod fit;
