//! Matrices and vectors as the [`Parts`] of a model.

use faer::{Mat, MatMut, MatRef};
use rankwise_core::{Error, Part, Parts, Result};

/// A matrix as an array of two axes.
pub fn matrix_part(matrix: MatRef<'_, f64>) -> Part {
    let (rows, columns) = matrix.shape();
    let mut values = vec![0.0; rows * columns];
    MatMut::from_row_major_slice_mut(&mut values, rows, columns).copy_from(matrix);
    Part::Array { shape: vec![rows, columns], values }
}

/// Numbers as an array of one axis.
pub fn vector_part(values: &[f64]) -> Part {
    Part::Array { shape: vec![values.len()], values: values.to_vec() }
}

/// A finite matrix with at least one entry, and with the numbers of rows and columns that are given.
pub fn read_matrix(parts: &Parts, name: &str, shape: [Option<usize>; 2]) -> Result<Mat<f64>> {
    let ([rows, columns], values) = read(parts, name, shape)?;
    Ok(MatRef::from_row_major_slice(values, rows, columns).to_owned())
}

/// A finite vector with at least one entry, and of this length if one is given.
pub fn read_vector(parts: &Parts, name: &str, length: Option<usize>) -> Result<Vec<f64>> {
    Ok(read(parts, name, [length])?.1.to_vec())
}

/// A whole number that is not negative.
pub fn read_count(parts: &Parts, name: &str) -> Result<usize> {
    let number = parts.number(name)?;
    if number as usize as f64 == number {
        Ok(number as usize)
    } else {
        Err(Error::Model(format!("`{name}` is {number}, which is not a count")))
    }
}

fn read<'a, const N: usize>(
    parts: &'a Parts,
    name: &str,
    expected: [Option<usize>; N],
) -> Result<([usize; N], &'a [f64])> {
    let (shape, values) = parts.array::<N>(name)?;
    let fits = |(&length, expected): (&usize, Option<usize>)| expected.is_none_or(|e| e == length);
    if values.is_empty() || !shape.iter().zip(expected).all(fits) {
        return Err(Error::Model(format!("`{name}` has the wrong shape, {shape:?}")));
    }
    if !values.iter().all(|value| value.is_finite()) {
        return Err(Error::Model(format!("`{name}` holds a value that is not finite")));
    }
    Ok((shape, values))
}
