//! NumPy's arrays (`.npy`) and archives of them (`.npz`).

mod archive;
mod array;

pub(crate) use archive::Archive;
pub(crate) use array::{string_width, write_numbers, write_strings};
