//! Tensors that store only some entries, and are zero elsewhere.

mod compact;
mod fibres;
mod gram;
mod mttkrp;
mod precision;
mod projection;
mod records;
mod slices;
mod sweep;

use rankwise_core::{Csr, Error, Result, check_memory};
use rankwise_linalg::MatRef;

use crate::Dense;
use crate::shape::{check_mode, check_shape, size};
pub(crate) use compact::Compact;
pub(crate) use gram::Gram;
pub(crate) use projection::Projection;
pub(crate) use slices::Slices;
pub(crate) use sweep::{Rounded, Sweeper};

/// The longest mode, and the most entries.
const MOST: usize = u32::MAX as usize;

/// A tensor given by the places and values of some entries; the others are zero, not missing. Entries are kept in
/// row-major order, each place once.
#[derive(Clone, Debug, PartialEq)]
pub struct Sparse {
    shape: Vec<usize>,
    indices: Vec<Vec<u32>>,
    values: Vec<f64>,
}

impl Sparse {
    /// Takes one list of `indices` for each mode, counting from 0. Entries may come in any order, and repeated ones
    /// are added up. Every value must be finite.
    pub fn new(shape: &[usize], indices: Vec<Vec<u32>>, values: Vec<f64>) -> Result<Self> {
        let mut tensor = Self { shape: shape.to_vec(), indices, values };
        tensor.check_layout()?;
        tensor.check_values(|value| match value.is_nan() {
            true => "is not a number, and a sparse tensor cannot have missing values",
            false => "is infinite",
        })?;
        let ascends = |entry| tensor.place(entry - 1).lt(tensor.place(entry));
        if !(1..tensor.nnz()).all(ascends) {
            tensor = tensor.merged();
            tensor.check_values(|_| "adds up to more than a 64-bit number holds")?;
        }
        Ok(tensor)
    }

    fn check_layout(&self) -> Result<()> {
        let Self { shape, indices, values } = self;
        check_shape(shape)?;
        if let Some(length) = shape.iter().find(|&&length| length > MOST) {
            return Err(Error::parameter(
                "the length of a mode",
                length,
                format!("at most {MOST}"),
            ));
        }
        if values.len() > MOST {
            let range = format!("at most {MOST}");
            return Err(Error::parameter("the number of entries", values.len(), range));
        }
        let lengths = Vec::from_iter(indices.iter().map(Vec::len));
        if lengths != vec![values.len(); shape.len()] {
            return Err(Error::Data(format!(
                "lists of {lengths:?} indices do not place {} values in {} modes",
                values.len(),
                shape.len()
            )));
        }
        let outside = |(list, &length): (&Vec<u32>, &usize)| {
            list.iter().position(|&index| index as usize >= length)
        };
        match indices.iter().zip(shape).find_map(outside) {
            Some(entry) => Err(self.entry_error(entry, &format!("is outside the shape {shape:?}"))),
            None => Ok(()),
        }
    }

    fn check_values(&self, fault: impl Fn(f64) -> &'static str) -> Result<()> {
        match self.values.iter().position(|value| !value.is_finite()) {
            Some(entry) => Err(self.entry_error(entry, fault(self.values[entry]))),
            None => Ok(()),
        }
    }

    fn entry_error(&self, entry: usize, fault: &str) -> Error {
        let index = Vec::from_iter(self.place(entry).map(|i| (u64::from(i) + 1).to_string()));
        Error::Data(format!("the entry ({}), counting from 1, {fault}", index.join(", ")))
    }

    fn place(&self, entry: usize) -> impl Iterator<Item = u32> {
        self.indices.iter().map(move |list| list[entry])
    }

    fn merged(&self) -> Self {
        let (order, starts) = self.grouped(&Vec::from_iter(0..self.shape.len()));
        let sum = |run: &[usize]| {
            order[run[0]..run[1]].iter().map(|&entry| self.values[entry as usize]).sum::<f64>()
        };
        let firsts = Vec::from_iter(starts[..starts.len() - 1].iter().map(|&start| order[start]));
        Self {
            shape: self.shape.clone(),
            indices: self.indices.iter().map(|list| picked(list, &firsts)).collect(),
            values: starts.windows(2).map(sum).collect(),
        }
    }

    /// The entries in row-major order of these `modes`, by a stable radix sort, and the bounds of the runs that agree
    /// in all of them.
    fn grouped(&self, modes: &[usize]) -> (Vec<u32>, Vec<usize>) {
        const DIGIT: usize = 16;
        let mut order = Vec::from_iter(0..self.nnz() as u32);
        for &mode in modes.iter().rev() {
            let last = self.shape[mode] - 1;
            for shift in [0, DIGIT].into_iter().filter(|shift| last >> shift > 0) {
                let digit = |&entry: &u32| self.indices[mode][entry as usize] >> shift & 0xffff;
                let digits = Vec::from_iter(order.iter().map(digit));
                let offsets = slices::offsets(&digits, (last >> shift).min(0xffff) + 1);
                order = slices::distributed(&order, &digits, &offsets);
            }
        }
        let mut differs = vec![false; order.len().saturating_sub(1)];
        for list in modes.iter().map(|&mode| &self.indices[mode]) {
            for (differs, pair) in differs.iter_mut().zip(order.windows(2)) {
                *differs |= list[pair[0] as usize] != list[pair[1] as usize];
            }
        }
        let is_bound = |&at: &usize| at == 0 || at == order.len() || differs[at - 1];
        let starts = Vec::from_iter((0..=order.len()).filter(is_bound));
        (order, starts)
    }

    /// The length of each mode.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }

    /// The number of stored entries.
    pub fn nnz(&self) -> usize {
        self.values.len()
    }

    /// For each mode, the index of every stored entry.
    pub fn indices(&self) -> &[Vec<u32>] {
        &self.indices
    }

    /// The value of every stored entry.
    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The same tensor with its zeros stored.
    pub fn to_dense(&self) -> Result<Dense<'static>> {
        check_memory("the dense tensor", size(&self.shape), 1)?;
        let mut values = vec![0.0; size(&self.shape)];
        let modes = Vec::from_iter(0..self.shape.len());
        for (entry, &value) in self.values.iter().enumerate() {
            values[self.position(entry, &modes)] = value;
        }
        Dense::new(&self.shape, values)
    }

    /// An entry's place in the row-major order of some modes.
    fn position(&self, entry: usize, modes: &[usize]) -> usize {
        modes.iter().fold(0, |at, &mode| at * self.shape[mode] + self.indices[mode][entry] as usize)
    }

    fn others(&self, mode: usize) -> Vec<usize> {
        (0..self.shape.len()).filter(|&other| other != mode).collect()
    }

    /// The matrix with a row for each index of `mode`. Its columns, of which there must be fewer than 2³², run over
    /// the other modes in row-major order.
    pub fn unfold(&self, mode: usize) -> Result<Csr> {
        check_mode(mode, &self.shape)?;
        let others = self.others(mode);
        let width = size(&Vec::from_iter(others.iter().map(|&other| self.shape[other])));
        if width > MOST {
            return Err(Error::Data(format!(
                "unfolding the shape {:?} along mode {} gives more than {MOST} columns",
                self.shape,
                mode + 1
            )));
        }
        let columns = (0..self.nnz()).map(|entry| self.position(entry, &others) as u32);
        check_memory("the rows of the unfolding", self.shape[mode], 2)?;
        let rows = &self.indices[mode];
        let offsets = slices::offsets(rows, self.shape[mode]);
        let columns = slices::distributed(&Vec::from_iter(columns), rows, &offsets);
        let values = slices::distributed(&self.values, rows, &offsets);
        Csr::new(width, offsets, columns, values)
    }

    /// The mode product: every fibre along `mode` is multiplied by `matrix`, which has a column for each of its
    /// entries. A fibre with no stored entry stays so, and the others are stored in full.
    pub fn mode_product(&self, mode: usize, matrix: MatRef<'_, f64>) -> Result<Self> {
        check_mode(mode, &self.shape)?;
        self.check_multiplier(mode, matrix)?;
        let (order, starts) = self.grouped(&self.others(mode));
        let (fibres, rows) = (starts.len() - 1, matrix.nrows());
        check_memory("the mode product", fibres, rows.saturating_mul(self.shape.len() + 2))?;
        let (mut indices, mut values) = (vec![Vec::new(); self.shape.len()], Vec::new());
        for fibre in starts.windows(2).map(|run| &order[run[0]..run[1]]) {
            for row in 0..rows {
                for (other, index) in self.place(fibre[0] as usize).enumerate() {
                    indices[other].push(if other == mode { row as u32 } else { index });
                }
                let term =
                    |e: usize| self.values[e] * matrix[(row, self.indices[mode][e] as usize)];
                values.push(fibre.iter().map(|&entry| term(entry as usize)).sum());
            }
        }
        let mut shape = self.shape.clone();
        shape[mode] = rows;
        Self::new(&shape, indices, values)
    }

    fn check_multiplier(&self, mode: usize, matrix: MatRef<'_, f64>) -> Result<()> {
        match (matrix.shape(), self.shape[mode]) {
            ((1.., columns), length) if columns == length => Ok(()),
            ((rows, columns), length) => Err(Error::Data(format!(
                "a {rows} × {columns} matrix cannot multiply a mode of length {length}"
            ))),
        }
    }

    pub(crate) fn sum_of_squares(&self) -> f64 {
        Dense::new(&[self.nnz()], &self.values).map_or(0.0, |values| values.sum_of_squares())
    }
}

fn picked<T: Copy>(list: &[T], entries: &[u32]) -> Vec<T> {
    entries.iter().map(|&entry| list[entry as usize]).collect()
}
