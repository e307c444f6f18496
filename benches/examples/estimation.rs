//! Times estimators that a program calls again and again, on a table whose last column is the response.
//!
//! `estimation least-squares TABLE.npy` prints the seconds of one fit. `estimation fixed|run-time TABLE.npy
//! FORGETTING` prints the seconds that recursive least squares takes over all rows, and then its coefficients.

use std::error::Error;
use std::hint::black_box;
use std::time::{Duration, Instant};

use rankwise_estimation::{FixedRls, LeastSquares, RecursiveLeastSquares, Rls, Size};
use rankwise_io::{MatrixOptions, Order, Values, read_matrix};
use rankwise_linalg::MatRef;

type Outcome<T = ()> = Result<T, Box<dyn Error>>;

fn main() -> Outcome {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    let [kind, path, rest @ ..] = &arguments[..] else { return Err("too few arguments".into()) };
    let file = read_matrix(path.as_ref(), &MatrixOptions::default())?;
    let Values::Dense { rows, columns, order: Order::RowMajor, values } = &file.values else {
        return Err("the table is not an array in C order".into());
    };
    let forgetting = rest.first().map_or(Ok(1.0), |text| text.parse())?;
    match (kind.as_str(), columns - 1) {
        ("least-squares", count) => {
            let (x, y) = MatRef::from_row_major_slice(values, *rows, *columns).split_at_col(count);
            let estimator = LeastSquares::new().intercept(false);
            best_time(|| Ok(estimator.fit(x, y)?.model.standard_errors().is_some())).map(drop)
        }
        ("fixed", 4) => follow(FixedRls::<f64, 4>::new(), forgetting, values),
        ("fixed", 16) => follow(FixedRls::<f64, 16>::new(), forgetting, values),
        ("fixed", 64) => follow(FixedRls::<f64, 64>::new(), forgetting, values),
        ("run-time", count) => follow(Rls::<f64>::new(count)?, forgetting, values),
        _ => Err(format!("there is no {kind} estimator of that size").into()),
    }
}

fn follow<S: Size<f64>>(
    rls: RecursiveLeastSquares<f64, S>,
    forgetting: f64,
    rows: &[f64],
) -> Outcome {
    let (count, mut rls) = (rls.coefficient_count(), rls.with_forgetting(forgetting)?);
    let coefficients = best_time(|| {
        rls.reset();
        for row in rows.chunks_exact(count + 1) {
            black_box(rls.update(&row[..count], row[count])?);
        }
        Ok(rls.coefficients())
    })?;
    coefficients.as_ref().iter().for_each(|coefficient| println!("{coefficient:e}"));
    Ok(())
}

/// Prints the least time of `work`, and gives its last result.
fn best_time<T>(mut work: impl FnMut() -> Outcome<T>) -> Outcome<T> {
    let (mut best, mut result, begun) = (Duration::MAX, work()?, Instant::now());
    while begun.elapsed() < Duration::from_millis(200) {
        let start = Instant::now();
        result = black_box(work()?);
        best = best.min(start.elapsed());
    }
    println!("{}", best.as_secs_f64());
    Ok(result)
}
