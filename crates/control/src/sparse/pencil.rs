//! A sparse system, and the pencil whose Lyapunov equations give its Gramians.

use rankwise_core::{Csr, Error, Result};
use rankwise_linalg::{Mat, MatRef, Operator, SparseFactors, SparseOperator, SparsePencil, c64};

use crate::Time;

/// A solve with a singular matrix has no correct digit. This asks for three.
const SOLVE_ERROR: f64 = 1e-3;

/// E·dx/dt = Ax + Bu and y = Cx + Du, or its like in discrete time.
pub(super) struct SparseSystem {
    pub a: Csr,
    /// `None` is the identity.
    pub e: Option<Csr>,
    pub b: Mat<f64>,
    pub c: Mat<f64>,
    pub d: Mat<f64>,
    pub time: Time,
}

/// The matrices of APEᵀ + EPAᵀ + BBᵀ = 0 and of its dual.
pub(super) struct Pencil {
    pub a: Csr,
    pub e: Csr,
    pub solver: SparsePencil,
}

impl Pencil {
    /// In discrete time the matrices are (A ∓ E)/√2, which turn the Stein equations into Lyapunov equations with
    /// the same solutions.
    pub fn of(SparseSystem { a, e, time, .. }: &SparseSystem) -> Result<Self> {
        let e = e.clone().map_or_else(|| identity(a.view().nrows()), Ok)?;
        let half = std::f64::consts::FRAC_1_SQRT_2;
        let (a, e) = match time {
            Time::Continuous => (a.clone(), e),
            Time::Discrete(_) => (sum([(half, a), (-half, &e)])?, sum([(half, a), (half, &e)])?),
        };
        Ok(Self { solver: SparsePencil::new(a.view(), e.view())?, a, e })
    }
}

fn identity(size: usize) -> Result<Csr> {
    Csr::from_rows(size, (0..size).map(|i| [(i as u32, 1.0)]))
}

fn sum(terms: [(f64, &Csr); 2]) -> Result<Csr> {
    let size = terms[0].1.view().nrows();
    let row = |i| {
        terms.into_iter().flat_map(move |(factor, matrix)| {
            let (columns, values) = matrix.view().row(i);
            columns.iter().zip(values).map(move |(&j, value)| (j, factor * value))
        })
    };
    Csr::from_rows(size, (0..size).map(row))
}

/// A matrix, or its transpose, times a block.
pub(super) fn times(matrix: &Csr, block: MatRef<'_, f64>, transposed: bool) -> Mat<f64> {
    let operator = SparseOperator::new(matrix);
    if transposed { operator.apply_transpose(block) } else { operator.apply(block) }
}

/// The factors of a `matrix` that is the first of its `pencil`, unless it is singular to working precision.
///
/// The test is whether a solve gives back a known vector, since scaling the rows does not affect that.
pub(super) fn invert<'a>(
    matrix: &Csr,
    pencil: &'a SparsePencil,
) -> Result<Option<SparseFactors<'a>>> {
    let known = Mat::from_fn(matrix.view().nrows(), 1, |i, _| 1.0 + (i as f64).sin() / 2.0);
    let right = times(matrix, known.as_ref(), false);
    Ok(pencil.factor(c64::ZERO)?.filter(|factors| {
        let error = factors.solve(right.as_ref(), false) - &known;
        error.is_all_finite() && error.norm_l2() <= SOLVE_ERROR * known.norm_l2()
    }))
}

/// Runs `work` with the factors of a descriptor matrix, if there is one, and refuses one that is singular.
pub(super) fn with_inverse<T>(
    e: Option<&Csr>,
    work: impl FnOnce(Option<&SparseFactors<'_>>) -> Result<T>,
) -> Result<T> {
    let Some(e) = e else { return work(None) };
    let pencil = SparsePencil::new(e.view(), e.view())?;
    let singular = "the descriptor matrix E is singular, so the system has algebraic constraints; \
                    eliminate them first";
    work(Some(&invert(e, &pencil)?.ok_or_else(|| Error::Data(singular.into()))?))
}
