#![cfg_attr(feature = "std", doc = include_str!("../README.md"))]
#![cfg_attr(not(feature = "std"), doc = "Recursive least squares of a fixed size.", no_std)]

#[cfg(feature = "std")]
mod identification;
#[cfg(feature = "std")]
mod least_squares;
mod recursive;

#[cfg(feature = "std")]
pub use identification::*;
#[cfg(feature = "std")]
pub use least_squares::*;
pub use recursive::*;
