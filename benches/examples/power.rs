//! Saves every component that the tensor power method finds, and prints its best time in seconds.
//!
//! `power TENSOR.npy MODEL.npz RUNS`, where one more run comes first, to warm up.

use std::error::Error;
use std::time::{Duration, Instant};

use rankwise_core::{Part, Parts};
use rankwise_io::{Order, TensorOptions, TensorValues, read_tensor, write_model};
use rankwise_linalg::stored::matrix_part;
use rankwise_tensor::{Dense, PowerMethod};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [input, output, runs] = &arguments[..] else {
        return Err("three arguments are needed".into());
    };
    let file = read_tensor(input.as_ref(), &TensorOptions::default())?;
    let TensorValues::Dense { order: Order::RowMajor, values } = file.values else {
        return Err("the tensor is not an array in C order".into());
    };
    let (tensor, method) = (Dense::new(&file.shape, values)?, PowerMethod::new(file.shape[0]));

    let (model, mut best) = (method.fit(&tensor)?.model, Duration::MAX);
    for _ in 0..runs.parse::<usize>()? {
        let start = Instant::now();
        std::hint::black_box(method.fit(&tensor)?);
        best = best.min(start.elapsed());
    }

    let mut parts = Parts::new("symmetric");
    parts.insert("factor0", matrix_part(model.vectors.as_ref()));
    let shape = vec![model.weights.len()];
    parts.insert("weights", Part::Array { shape, values: model.weights });
    write_model(output.as_ref(), &parts)?;
    println!("{}", best.as_secs_f64());
    Ok(())
}
