#![doc = include_str!("../README.md")]

mod separable;

pub use separable::{mixture_weights, successive_projection};
