//! Times convex functions from their building to their answer, for `peers/convex.py`.
//!
//! `convex check EXPRESSION CONDITIONS …` reads and checks each function in turn. `convex sum TERMS` builds and
//! checks a long sum. `convex lasso PENALTY FILE` minimises a lasso whose file has a row of A and an entry of b on
//! each line. It prints its best time, then the verdicts or the minimum.

use std::error::Error;
use std::time::Instant;

use rankwise_convex::{Array, Expr, Function, Minimize, Shape, atoms};

const LEAST_RUNS: usize = 4;
const LEAST_SECONDS: f64 = 0.2;

type Outcome<T> = Result<T, Box<dyn Error>>;

fn main() -> Outcome<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1));
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["check", ref texts @ ..] => time(|| {
            let verdict =
                |pair: &[&str; 2]| Ok(Function::parse(pair[0], pair[1])?.check()?.verdict);
            texts.as_chunks().0.iter().map(verdict).collect()
        }),
        ["sum", terms] => {
            let terms: u32 = terms.parse()?;
            time(|| {
                let x = Expr::scalar("x");
                let sum: Expr = (0..terms).map(|at| atoms::square(&x - f64::from(at))).sum();
                Ok(vec![Function::new(sum)?.check()?.verdict])
            })
        }
        ["lasso", penalty, file] => lasso(penalty.parse()?, &std::fs::read_to_string(file)?),
        _ => Err("give check, sum or lasso, and its arguments".into()),
    }
}

fn lasso(penalty: f64, table: &str) -> Outcome<()> {
    let row = |line: &str| line.split_whitespace().map(str::parse).collect();
    let rows: Vec<Vec<f64>> = table.lines().map(row).collect::<Result<_, _>>()?;
    let shape = Shape { rows: rows.len(), columns: rows[0].len() - 1 };
    let a = Array::from_fn(shape, |i, j| rows[i][j]);
    let b = Array::from_fn(Shape::vector(shape.rows), |i, _| rows[i][shape.columns]);
    time(|| {
        let x = Expr::vector("x", shape.columns);
        let misfit = atoms::sum_squares(Expr::from(a.clone()).matmul(&x) - b.clone());
        let function = Function::new(misfit + penalty * atoms::norm1(&x))?;
        Ok(vec![Minimize::new().solve(&function)?.model.value])
    })
}

fn time<T: ToString>(work: impl Fn() -> Outcome<Vec<T>>) -> Outcome<()> {
    let mut times = Vec::new();
    while times.len() < LEAST_RUNS || times.iter().sum::<f64>() < LEAST_SECONDS {
        let start = Instant::now();
        std::hint::black_box(work()?);
        times.push(start.elapsed().as_secs_f64());
    }
    println!("{}", times.into_iter().fold(f64::INFINITY, f64::min));
    work()?.iter().for_each(|answer| println!("{}", answer.to_string()));
    Ok(())
}
