//! Tensors that store every entry.

use std::borrow::Cow;

use rankwise_core::{Error, Result, check_memory, huge_zeros};
use rankwise_linalg::{Accum, Mat, MatMut, MatRef, Matrix, multiply};
use rayon::prelude::*;

use crate::shape::{check_mode, check_shape, shrinking_first, size};

/// A tensor whose entries, owned or borrowed, are in row-major order: the last index changes fastest. NaN is
/// a missing value.
#[derive(Clone, Debug, PartialEq)]
pub struct Dense<'a> {
    shape: Vec<usize>,
    values: Cow<'a, [f64]>,
}

impl<'a> Dense<'a> {
    /// A tensor of this shape. No mode may be empty.
    pub fn new(shape: &[usize], values: impl Into<Cow<'a, [f64]>>) -> Result<Self> {
        let values = values.into();
        check_shape(shape)?;
        if size(shape) != values.len() {
            return Err(Error::Data(format!(
                "{} values do not fill the shape {shape:?}",
                values.len()
            )));
        }
        Ok(Self { shape: shape.to_vec(), values })
    }

    /// A copy of values whose first index changes fastest, as in Fortran and MATLAB.
    pub fn from_column_major(shape: &[usize], values: &[f64]) -> Result<Dense<'static>> {
        let reversed = Vec::from_iter(shape.iter().rev().copied());
        check_memory("a row-major copy of the tensor", values.len(), 1)?;
        Ok(Dense::new(&reversed, values)?.permuted(&Vec::from_iter((0..shape.len()).rev())))
    }

    /// The tensor whose entries `value` gives from their indices.
    pub fn from_fn(
        shape: &[usize],
        mut value: impl FnMut(&[usize]) -> f64,
    ) -> Result<Dense<'static>> {
        check_memory("the tensor", size(shape), 1)?;
        let mut index = vec![0; shape.len()];
        let next = |_| {
            let entry = value(&index);
            for (i, &length) in index.iter_mut().zip(shape).rev() {
                *i = (*i + 1) % length;
                if *i > 0 {
                    break;
                }
            }
            entry
        };
        Dense::new(shape, Vec::from_iter((0..size(shape)).map(next)))
    }

    pub(crate) fn from_parts(shape: Vec<usize>, values: Vec<f64>) -> Dense<'static> {
        debug_assert_eq!(size(&shape), values.len());
        Dense { shape, values: values.into() }
    }

    /// The length of each mode.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The entries, in row-major order.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    pub(crate) fn values_mut(&mut self) -> &mut [f64] {
        self.values.to_mut()
    }

    /// The same entries, borrowed.
    pub fn view(&self) -> Dense<'_> {
        Dense { shape: self.shape.clone(), values: Cow::Borrowed(&self.values) }
    }

    /// The same entries, owned.
    pub fn into_owned(self) -> Dense<'static> {
        Dense { shape: self.shape, values: self.values.into_owned().into() }
    }

    /// One entry, or `None` if the index is outside the tensor.
    pub fn get(&self, index: &[usize]) -> Option<f64> {
        let mut places = index.iter().zip(&self.shape);
        let place =
            places.try_fold(0, |place, (&i, &length)| (i < length).then(|| place * length + i));
        place.filter(|_| index.len() == self.shape.len()).map(|place| self.values[place])
    }

    /// The matrix with a row for each index of `mode`. Its columns run over the other modes in row-major
    /// order.
    pub fn unfold(&self, mode: usize) -> Result<Mat<f64>> {
        check_mode(mode, &self.shape)?;
        let (before, length, after) = self.around(mode);
        let mut matrix = Mat::zeros(length, before * after);
        for (p, slab) in self.values.chunks_exact(length * after).enumerate() {
            matrix
                .subcols_mut(p * after, after)
                .copy_from(MatRef::from_row_major_slice(slab, length, after));
        }
        Ok(matrix)
    }

    /// The mode product: every fibre along `mode` is multiplied by `matrix`, which has a column for each of
    /// its entries.
    pub fn mode_product(&self, mode: usize, matrix: MatRef<'_, f64>) -> Result<Dense<'static>> {
        check_mode(mode, &self.shape)?;
        let ((before, length, after), (rows, columns)) = (self.around(mode), matrix.shape());
        if columns != length || rows == 0 {
            return Err(Error::Data(format!(
                "a {rows} × {columns} matrix cannot multiply a mode of length {length}"
            )));
        }
        check_memory("the mode product", rows, before * after)?;
        Ok(self.project(mode, matrix.transpose()))
    }

    /// The multilinear map T(A, B, C, …): each mode is contracted with the rows of its matrix, so entry
    /// (p, q, r) is Σ T\[i, j, k\] A\[i, p\] B\[j, q\] C\[k, r\].
    pub fn multilinear(&self, matrices: &[MatRef<'_, f64>]) -> Result<Dense<'static>> {
        if matrices.len() != self.shape.len() {
            let (given, order) = (matrices.len(), self.shape.len());
            return Err(Error::Data(format!("{given} matrices were given for {order} modes")));
        }
        // Shrinking first keeps what lies between small.
        let widths = Vec::from_iter(matrices.iter().map(MatRef::ncols));
        let modes = shrinking_first(&widths, &self.shape);
        let step =
            |tensor: Dense<'_>, mode: usize| tensor.mode_product(mode, matrices[mode].transpose());
        modes[1..].iter().try_fold(step(self.view(), modes[0])?, |tensor, &mode| step(tensor, mode))
    }

    /// Contracts `mode` with the rows of `basis`.
    pub(crate) fn project(&self, mode: usize, basis: MatRef<'_, f64>) -> Dense<'static> {
        let ((before, length, after), rank) = (self.around(mode), basis.ncols());
        let mut values = huge_zeros(before * rank * after);
        if after == 1 {
            let out = MatMut::from_column_major_slice_mut(&mut values, rank, before);
            multiply(out, Accum::Replace, basis.transpose(), self.split(mode).transpose(), 1.0);
        } else {
            let slabs =
                values.par_chunks_mut(rank * after).zip(self.values.par_chunks(length * after));
            slabs.with_min_len((1 << 18) / (length * after * rank) + 1).for_each(|(out, slab)| {
                let out = MatMut::from_column_major_slice_mut(out, after, rank);
                let slab = MatRef::from_column_major_slice(slab, after, length);
                multiply(out, Accum::Replace, slab, basis, 1.0);
            });
        }
        let mut shape = self.shape.clone();
        shape[mode] = rank;
        Dense::from_parts(shape, values)
    }

    /// The tensor whose mode m is this one's mode `order[m]`.
    pub(crate) fn permuted(&self, order: &[usize]) -> Dense<'static> {
        let shape = Vec::from_iter(order.iter().map(|&mode| self.shape[mode]));
        self.gather(shape, order.iter().map(|&mode| self.around(mode).2).collect())
    }

    /// The entries whose every index is below that in `shape`.
    pub(crate) fn corner(&self, shape: &[usize]) -> Dense<'static> {
        self.gather(shape.to_vec(), (0..shape.len()).map(|mode| self.around(mode).2).collect())
    }

    fn gather(&self, shape: Vec<usize>, strides: Vec<usize>) -> Dense<'static> {
        let (last, mut values) = (shape.len() - 1, huge_zeros(size(&shape)));
        let fibres = values.par_chunks_mut(shape[last]).with_min_len((1 << 14) / shape[last] + 1);
        fibres.enumerate().for_each(|(mut rest, fibre)| {
            let mut start = 0;
            for mode in (0..last).rev() {
                start += rest % shape[mode] * strides[mode];
                rest /= shape[mode];
            }
            let source = self.values[start..].iter().step_by(strides[last]);
            fibre.iter_mut().zip(source).for_each(|(slot, value)| *slot = *value);
        });
        Dense::from_parts(shape, values)
    }

    /// The sizes of all modes before `mode`, of that mode, and of all after it.
    pub(crate) fn around(&self, mode: usize) -> (usize, usize, usize) {
        (size(&self.shape[..mode]), self.shape[mode], size(&self.shape[mode + 1..]))
    }

    /// The matrix whose rows run over the modes before `mode`, and whose columns over the rest.
    pub(crate) fn split(&self, mode: usize) -> MatRef<'_, f64> {
        MatRef::from_row_major_slice(
            &self.values,
            size(&self.shape[..mode]),
            size(&self.shape[mode..]),
        )
    }

    pub(crate) fn sum_of_squares(&self) -> f64 {
        let runs = self.values.par_chunks(1 << 16);
        let sums = runs.map(|run| {
            Matrix::from(MatRef::from_column_major_slice(run, run.len(), 1)).sum_of_squares(1.0)
        });
        sums.collect::<Vec<_>>().into_iter().sum()
    }
}
