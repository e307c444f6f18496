//! A verdict by each method, a long sum, and a lasso.

mod common;

use rankwise_convex::{Array, Expr, Function, Minimize, Shape, atoms};

fn main() {
    for (work, expression) in [
        ("by the rules", "max(x^2, exp(y)) - log(1 - x^2 - y^2)"),
        ("by second derivatives", "x^4 + y^4 + x^2*y^2"),
        ("by counterexamples", "x^2 + y^2 + 1.01*cos(x + y)"),
    ] {
        let check = || Function::parse(expression, "").unwrap().check().unwrap();
        common::bench(&format!("convex: a verdict {work}"), check);
    }
    common::bench("convex: a sum of 100,000 terms", || {
        let x = Expr::scalar("x");
        let sum: Expr = (0..100_000).map(|at| atoms::square(&x - f64::from(at))).sum();
        Function::new(sum).unwrap().check().unwrap()
    });
    let table = common::random(50, 21);
    let a = Array::from_fn(Shape { rows: 50, columns: 20 }, |i, j| table[(i, j)] - 0.5);
    let b = Array::from_fn(Shape::vector(50), |i, _| table[(i, 20)] - 0.5);
    common::bench("convex: a 50 × 20 lasso", || {
        let x = Expr::vector("x", 20);
        let misfit = atoms::sum_squares(Expr::from(a.clone()).matmul(&x) - b.clone());
        Minimize::new().solve(&Function::new(misfit + 0.5 * atoms::norm1(&x)).unwrap()).unwrap()
    });
}
