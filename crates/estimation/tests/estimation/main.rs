//! Closed forms and planted models are met by every estimator.
#![cfg(feature = "std")]

mod identification;
mod least_squares;
mod recursive;
