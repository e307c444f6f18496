//! Planted models and closed forms are met by every estimator.

mod separable;

#[cfg(feature = "low-rank")]
mod low_rank;

#[cfg(feature = "nmf")]
mod nmf;

#[cfg(feature = "unmix")]
mod nonnegative_rank;
#[cfg(feature = "unmix")]
mod unmix;

#[cfg(feature = "missing")]
mod completion;
#[cfg(feature = "missing")]
mod robust;
