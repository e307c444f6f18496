use faer::{MatMut, MatRef};
use pulp::Simd;
use rand::seq::SliceRandom;
use rankwise_core::{Error, Report, Result, Status, StopRule, stream};
use rayon::prelude::*;

use crate::simd::{Isa, Kernel, Lanes};

/// Problems solved side by side, one in each SIMD lane: enough to hide the latency of a sum.
const GROUP: usize = 32;

/// Later sweeps are shuffled. On columns that share a direction, a fixed order is slower by a factor that grows with
/// their number (Sun and Ye, 2021).
const ORDERED_SWEEPS: usize = 4;

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
struct Group([f64; GROUP]);

/// Minimises `‖Ax − b‖` over `x ≥ 0` for many `b`, by coordinate descent from zero.
///
/// It is quick to a few digits when the columns of `A` are far from parallel, and crawls when they are
/// not. [`nonnegative_least_squares`](crate::nonnegative_least_squares) is exact for any.
///
/// `gram` is `AᵀA`. Each row of `rows` comes in as `Aᵀb` and goes out as `x`. Rows are taken in fixed
/// groups, and a group has converged when a sweep moves no coordinate by more than `tolerance` times
/// the largest of its row. A sweep costs O(k²) a row. The report is that of the slowest group.
pub fn approximate_nonnegative_least_squares(
    gram: MatRef<'_, f64>,
    rows: MatMut<'_, f64>,
    stop: StopRule,
) -> Result<Report> {
    stop.check()?;
    let k = rows.ncols();
    if gram.shape() != (k, k) {
        let (m, n) = gram.shape();
        return Err(Error::Data(format!(
            "the Gram matrix is {m} × {n}, but there are {k} unknowns"
        )));
    }
    if !(gram.is_all_finite() && rows.as_ref().is_all_finite()) {
        return Err(Error::Data("a least-squares problem holds a value that is not finite".into()));
    }
    let gram: Vec<f64> = gram.col_iter().flat_map(|column| column.iter().copied()).collect();
    let groups = rows.par_row_chunks_mut(GROUP);
    let sweeps = groups.map(|rows| Isa::best().run(Descent { gram: &gram, rows, stop }));
    let (status, iterations, warnings) = match sweeps.reduce(|| Some(0), |a, b| Some(a?.max(b?))) {
        Some(sweeps) => (Status::Converged, sweeps, Vec::new()),
        None => {
            let warning = format!(
                "some nonnegative weights were still moving after {} sweeps",
                stop.max_iterations
            );
            (Status::IterationLimit, stop.max_iterations, vec![warning])
        }
    };
    Ok(Report { status, iterations, objective: Vec::new(), warnings })
}

struct Descent<'a> {
    gram: &'a [f64],
    rows: MatMut<'a, f64>,
    stop: StopRule,
}

impl Kernel for Descent<'_> {
    /// The sweeps that it took, if it converged.
    type Output = Option<usize>;

    #[inline(always)]
    fn run<S: Lanes>(mut self, simd: S) -> Option<usize> {
        let k = self.rows.ncols();
        let mut targets = vec![Group([0.0; GROUP]); k];
        let mut solution = targets.clone();
        for (target, column) in targets.iter_mut().zip(self.rows.as_ref().col_iter()) {
            target.0.iter_mut().zip(column.iter()).for_each(|(slot, value)| *slot = *value);
        }
        let (mut converged, mut order, mut random) = (None, Vec::from_iter(0..k), stream(0, 0));
        for sweep in 1..=self.stop.max_iterations {
            let (mut moved, mut largest) = ([0.0; GROUP], [0.0; GROUP]);
            if sweep > ORDERED_SWEEPS {
                order.shuffle(&mut random);
            }
            for &j in &order {
                let column = &self.gram[j * k..][..k];
                let slope = residual(simd, targets[j], column, &solution);
                let step = if column[j] > 0.0 { column[j].recip() } else { 0.0 };
                for lane in 0..GROUP {
                    let old = solution[j].0[lane];
                    let new = (old + slope.0[lane] * step).max(0.0);
                    solution[j].0[lane] = new;
                    moved[lane] = (new - old).abs().max(moved[lane]);
                    largest[lane] = new.max(largest[lane]);
                }
            }
            if moved.iter().zip(largest).all(|(&m, l)| m <= self.stop.tolerance * l) {
                converged = Some(sweep);
                break;
            }
        }
        for (values, column) in solution.iter().zip(self.rows.as_mut().col_iter_mut()) {
            column.iter_mut().zip(values.0).for_each(|(slot, value)| *slot = value);
        }
        converged
    }
}

/// `target − Σ weights[i] · solution[i]`.
#[inline(always)]
fn residual<S: Simd>(simd: S, mut target: Group, weights: &[f64], solution: &[Group]) -> Group {
    let sums: &mut [S::f64s] = bytemuck::cast_slice_mut(&mut target.0);
    for (&weight, values) in weights.iter().zip(solution) {
        let weight = simd.splat_f64s(weight);
        for (sum, &value) in sums.iter_mut().zip(bytemuck::cast_slice(&values.0)) {
            *sum = simd.negate_mul_add_e_f64s(weight, value, *sum);
        }
    }
    target
}
