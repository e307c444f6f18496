//! NumPy's arrays (`.npy`) and archives of them (`.npz`).

mod archive;
mod array;
mod dense;
mod element;
mod header;
mod numbers;
mod write;

pub(crate) use archive::{Archive, ZIP_MAGIC};
pub(crate) use dense::{read_array, read_dense};
pub(crate) use header::{NPY_MAGIC, holds_integers};
pub(crate) use write::{
    number_bytes, string_width, write_number_header, write_numbers, write_strings,
};
