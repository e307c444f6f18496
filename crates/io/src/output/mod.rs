//! Results on their way to disk.

mod check;
mod live;
mod rows;
mod target;

pub use check::{Output, check_outputs};
pub use live::RowWriter;
pub(crate) use rows::unguarded;
pub use rows::{RowNames, Rows, check_rows, write_rows};
pub(crate) use target::Target;
pub use target::{is_standard_output, write_bytes};
