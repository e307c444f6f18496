//! A matrix or a tensor from an `.npy` array.

use std::io::Read;

use super::numbers::Numbers;
use crate::TensorValues;
use crate::error::{Outcome, refuse};
use crate::matrix::{Order, Values};

/// Reads an array of two axes, or of one as a column. `name` is that of an archive's member.
pub(crate) fn read_dense(name: Option<&str>, reader: impl Read) -> Outcome<Values> {
    let numbers = Numbers::new(name, reader)?;
    let (rows, columns) = match numbers.header.shape()[..] {
        [rows] => (rows, 1),
        [rows, columns] => (rows, columns),
        ref shape => refuse!(
            "the array has {} axes, of sizes {shape:?}, but a matrix has two; reshape it to a row \
             for each observation",
            shape.len()
        ),
    };
    let (order, values) = elements(numbers, (rows, columns))?;
    Ok(Values::Dense { rows, columns, order, values })
}

/// Reads an array of any number of axes, with its shape.
pub(crate) fn read_array(
    name: Option<&str>,
    reader: impl Read,
) -> Outcome<(Vec<usize>, TensorValues)> {
    let numbers = Numbers::new(name, reader)?;
    let (shape, count) = (numbers.header.shape(), numbers.len());
    if shape.is_empty() || count == 0 {
        refuse!("it holds no tensor: the array's shape is {shape:?}");
    }
    let (order, values) = elements(numbers, (shape[0], count / shape[0]))?;
    Ok((shape, TensorValues::Dense { order, values }))
}

fn elements(numbers: Numbers<impl Read>, shape: (usize, usize)) -> Outcome<(Order, Vec<f64>)> {
    let order = match numbers.header.declared.order() {
        npyz::Order::C => Order::RowMajor,
        npyz::Order::Fortran => Order::ColumnMajor,
    };
    Ok((order, numbers.into_vec(shape)?))
}
