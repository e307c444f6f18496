#![doc = include_str!("../README.md")]

mod error;
mod fit;
mod largest;
mod memory;
mod names;
mod observer;
mod parts;
mod random;
mod sparse;
pub mod summary;

pub use error::{Error, Result};
pub use fit::{Fit, Report, Status, StopRule};
pub use largest::largest;
pub use memory::{check_memory, huge_zeros, prefer_huge_pages};
pub use names::Names;
pub use observer::{Observer, Progress, Silent};
pub use parts::{Part, Parts, Persist};
pub use random::{Stream, stream};
pub use sparse::{Csr, CsrView};
pub use summary::Summary;
