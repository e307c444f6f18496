//! Prints the seconds that a fit takes when a program calls it again and again.
//!
//! `repeat FILE COMMAND [-k K] [--loss kl] [--penalty L]`, where a `.csv` holds triplets.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rankwise_factor::{Completion, Loss, LowRank, Nmf, Pca, RobustPca, Unmixing};
use rankwise_io::{Format, MatrixOptions, Order, Values, read_matrix};
use rankwise_linalg::{MatRef, Matrix};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [path, command, options @ ..] = &arguments[..] else {
        return Err("too few arguments".into());
    };
    let option =
        |name: &str| options.chunks_exact(2).find(|pair| pair[0] == name).map(|pair| &pair[1]);
    let k: usize = option("-k").map_or(Ok(0), |k| k.parse())?;
    let loss = option("--loss").map_or(Loss::Frobenius, |_| Loss::KullbackLeibler);
    let completion = match option("--penalty") {
        Some(penalty) => Completion::new().rank(k).penalty(penalty.parse()?),
        None => Completion::new(),
    };
    let format = path.ends_with(".csv").then_some(Format::Triplets);
    let file = read_matrix(path.as_ref(), &MatrixOptions { format, ..Default::default() })?;
    let data: Matrix<'_> = match &file.values {
        Values::Sparse(sparse) => sparse.into(),
        &Values::Dense { rows, columns, order: Order::RowMajor, ref values } => {
            MatRef::from_row_major_slice(values, rows, columns).into()
        }
        Values::Dense { .. } => return Err("the array is not in C order".into()),
    };

    let (mut best, begun) = (Duration::MAX, Instant::now());
    while begun.elapsed() < Duration::from_millis(100) {
        let start = Instant::now();
        black_box(match command.as_str() {
            "svd" => LowRank::new(k).fit(data)?.report,
            "pca" => Pca::new(k).fit(data)?.report,
            "nmf" => Nmf::new(k).loss(loss).fit(data)?.report,
            "unmix" => Unmixing::new(k).fit(data)?.report,
            "complete" => completion.fit(data)?.report,
            "robust-pca" => RobustPca::new().fit(data)?.report,
            other => return Err(format!("there is no command {other}").into()),
        });
        best = best.min(start.elapsed());
    }
    println!("{}", best.as_secs_f64());
    Ok(())
}
