#![doc = include_str!("../README.md")]

mod analysis;
mod atom;
pub mod atoms;
mod calculus;
mod check;
mod cone;
mod conjugate;
mod describe;
mod domain;
mod expr;
mod function;
pub mod graph;
mod interval;
mod jacobi;
mod log_concave;
mod minimize;
mod number;
mod parse;
mod quasi;
mod refute;
mod rules;
mod verdict;

pub use atom::*;
pub use check::*;
pub use conjugate::*;
pub use expr::*;
pub use function::*;
pub use interval::Interval;
pub use log_concave::*;
pub use minimize::*;
pub use parse::*;
pub use quasi::*;
pub use verdict::*;
