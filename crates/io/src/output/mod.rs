//! Results on their way to disk.

mod check;
mod rows;
mod target;

pub use check::{Output, check_outputs};
pub use rows::{RowNames, Rows, write_rows};
pub use target::{is_standard_output, write_bytes};
