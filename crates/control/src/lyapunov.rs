//! Lyapunov equations with any right-hand side.

use rankwise_core::{Error, Result};
use rankwise_linalg::{Mat, MatRef, c64, product, solve_triangular_sylvester};

use crate::stability::ROUNDING;
use crate::system::check_finite;
use crate::triangular::Triangular;
use crate::{StateSpace, Time};

/// The X for which AX + XAᵀ + Q = 0 in continuous time, or AXAᵀ − X + Q = 0 in discrete time.
///
/// A need not be stable, but no two of its eigenvalues may add up to 0, or in discrete time multiply
/// to 1. It costs O(n³). For Q = BBᵀ, [`StateSpace::gramians`] keeps twice as many digits.
pub fn lyapunov(a: MatRef<'_, f64>, q: MatRef<'_, f64>, time: Time) -> Result<Mat<f64>> {
    let n = a.nrows();
    if (a.ncols(), q.nrows(), q.ncols()) != (n, n, n) || n == 0 {
        let (columns, (height, width)) = (a.ncols(), q.shape());
        return Err(Error::Data(format!(
            "A is {n} × {columns} and Q is {height} × {width}, but they must be square, of one size \
             and not empty"
        )));
    }
    check_finite("Q", q)?;
    // With B and C the identity, they record each change of coordinates.
    let identity = Mat::<f64>::identity(n, n);
    let system = StateSpace::new(a.to_owned(), identity.clone(), identity, Mat::zeros(n, n), time)?;
    let form = Triangular::new(&system)?;
    let poles = form.poles();
    let fastest = poles.iter().map(|pole| pole.l1_norm()).fold(0.0, f64::max);
    let mirror = |x: &c64, y: &c64| match time {
        Time::Continuous => (x + y).l1_norm() <= ROUNDING * fastest,
        Time::Discrete(_) => (x * y - 1.0).l1_norm() <= ROUNDING,
    };
    if poles.iter().any(|x| poles.iter().any(|y| mirror(x, y))) {
        let fault = if time == Time::Continuous { "add up to 0" } else { "multiply to 1" };
        return Err(Error::Data(format!(
            "two eigenvalues of A {fault}, so the equation has no unique solution"
        )));
    }
    let twin = form.system.continuous_twin()?;
    let mut x = -congruence(twin.b(), q);
    solve_triangular_sylvester(twin.a(), twin.a(), x.as_mut());
    let x = congruence(form.system.c(), x.as_ref());
    if !x.is_all_finite() {
        return Err(Error::Numerical("the solution is too large to represent".into()));
    }
    Ok(if q == q.transpose() { (&x + x.transpose()) * 0.5 } else { x })
}

fn congruence(outer: MatRef<'_, f64>, inner: MatRef<'_, f64>) -> Mat<f64> {
    product(product(outer, inner).as_ref(), outer.transpose())
}
