//! A matrix from an `.npy` array.

use std::io::Read;

use super::numbers::Numbers;
use crate::error::{Outcome, refuse};
use crate::matrix::{Order, Values, room_for};

/// Reads an array of two axes, or of one as a column. `name` is that of an archive's member.
pub(crate) fn read_dense(name: Option<&str>, reader: impl Read) -> Outcome<Values> {
    let mut numbers = Numbers::new(name, reader)?;
    let (rows, columns) = match numbers.header.shape()[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        ref shape => refuse!(
            "the array has {} axes, of sizes {shape:?}, but a matrix has two; reshape it to a row \
             for each observation",
            shape.len()
        ),
    };
    let mut values = room_for(rows, columns)?;
    while !numbers.read_onto(&mut values)? {}
    let order = match numbers.header.declared.order() {
        npyz::Order::C => Order::RowMajor,
        npyz::Order::Fortran => Order::ColumnMajor,
    };
    Ok(Values::Dense { rows, columns, order, values })
}
