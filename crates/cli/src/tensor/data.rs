//! The tensor that a command is given.

use anyhow::{Context, ensure};
use rankwise_io::{Order, TensorFile, TensorOptions, TensorValues, read_tensor};
use rankwise_tensor::{Dense, Sparse, Tensor};

use crate::input::Input;
use crate::progress::Spinner;

/// A tensor that has been read.
pub enum Data {
    Dense(Dense<'static>),
    Sparse(Sparse),
}

impl Data {
    /// The tensor and the notes on its file. `fitted` is the shape of the model that it is for, if there is one.
    pub fn read(input: Input<'_>, fitted: Option<&[usize]>) -> anyhow::Result<(Self, Vec<String>)> {
        let (layout, _spinner) = (input.layout, Spinner::new("reading"));
        ensure!(layout.vocab.is_none(), "--vocab does not apply to a tensor");
        let options = TensorOptions { format: layout.format, transpose: layout.transpose };
        let TensorFile { mut shape, values, notes } = read_tensor(input.path, &options)?;
        if let Some(fitted) = fitted {
            ensure!(
                shape.len() == fitted.len(),
                "{}: it has {} modes, but the model has {}; even a single slice needs its first mode",
                input.name(),
                shape.len(),
                fitted.len()
            );
        }
        let data = match values {
            TensorValues::Dense { order: Order::RowMajor, values } => {
                Dense::new(&shape, values).map(Self::Dense)
            }
            TensorValues::Dense { order: Order::ColumnMajor, values } => {
                Dense::from_column_major(&shape, &values).map(Self::Dense)
            }
            TensorValues::Sparse { indices, values } => {
                // New entries need not reach the end of a mode.
                for (length, &least) in shape.iter_mut().zip(fitted.unwrap_or_default()).skip(1) {
                    *length = least.max(*length);
                }
                Sparse::new(&shape, indices, values).map(Self::Sparse)
            }
        };
        Ok((data.with_context(|| input.name())?, notes))
    }

    pub fn tensor(&self) -> Tensor<'_> {
        match self {
            Self::Dense(dense) => Tensor::Dense(dense),
            Self::Sparse(sparse) => Tensor::Sparse(sparse),
        }
    }
}
