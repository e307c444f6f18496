//! Verdicts, identities and minima are held against what is known.

mod analysis;
mod atoms;
mod calculus;
mod cases;
mod check;
mod cone;
mod conjugate;
mod describe;
mod domain;
mod foundation;
mod log_concave;
mod matrix;
mod minimize;
mod parse;
mod quasi;
mod refute;
mod rules;
