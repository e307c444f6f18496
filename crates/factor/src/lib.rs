#![doc = include_str!("../README.md")]

#[allow(dead_code)]
mod input;
mod separable;
#[allow(dead_code)]
mod stored;

pub use input::Unlisted;
pub use separable::{mixture_weights, successive_projection};

#[cfg(feature = "low-rank")]
pub mod lsi;
#[cfg(feature = "low-rank")]
pub mod pca;
#[cfg(feature = "low-rank")]
mod residual;
#[cfg(feature = "low-rank")]
pub mod svd;

#[cfg(feature = "nmf")]
pub mod nmf;

#[cfg(feature = "unmix")]
pub mod nonnegative_rank;
#[cfg(feature = "unmix")]
pub mod unmix;

#[cfg(feature = "missing")]
pub mod completion;
#[cfg(feature = "missing")]
pub mod robust;
