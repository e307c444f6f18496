//! Write a kernel once, against [`Lanes`], and run it with the best instructions that the processor
//! has: AVX-512, AVX2, NEON or none.
//!
//! Everything that a kernel calls must be `#[inline(always)]`, or it is compiled without them.

mod isa;
mod lanes;
mod rows;
#[cfg(target_arch = "x86_64")]
mod x86;

pub use isa::{Isa, Kernel};
pub use lanes::{BATCH, Batch, Lanes};
pub use pulp::{Scalar, Simd};
pub use rows::Rows;
