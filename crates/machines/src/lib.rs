#![doc = include_str!("../README.md")]

mod machine;
mod dynamics;
mod magnet;
mod commutation;
mod drawing;
mod datasheet;
mod sheet;
#[cfg(feature = "fit")]
mod fit;

pub use machine::*;
pub use dynamics::*;
pub use magnet::*;
pub use commutation::*;
pub use drawing::*;
pub use datasheet::*;
pub use sheet::*;
#[cfg(feature = "fit")]
pub use fit::*;
