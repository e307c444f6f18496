//! Planted models and closed forms are met by every estimator.

mod completion;
mod low_rank;
mod nmf;
mod nonnegative_rank;
mod robust;
mod separable;
mod unmix;
