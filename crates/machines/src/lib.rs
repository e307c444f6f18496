#![doc = include_str!("../README.md")]

mod commutation;
mod datasheet;
mod drawing;
mod dynamics;
#[cfg(feature = "fit")]
mod fit;
mod machine;
mod magnet;
mod sheet;

pub use commutation::*;
pub use datasheet::*;
pub use drawing::*;
pub use dynamics::*;
#[cfg(feature = "fit")]
pub use fit::*;
pub use machine::*;
pub use magnet::*;
pub use sheet::*;
