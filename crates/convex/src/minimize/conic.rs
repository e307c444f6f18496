//! Hands a conic form to Clarabel.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SolverStatus, SupportedConeT};
use rankwise_core::Status;

use super::lift::Lifted;
use super::outcome::{Found, Outcome, largest};
use super::problem::Problem;
use crate::Cone;
use crate::function::Forms;

/// The gap and residuals that it aims for.
const AIM: f64 = 1e-10;

/// Those that are enough, which are Clarabel's own default aim.
const ENOUGH: f64 = 1e-8;

/// Its residuals are relative to the point, and say little of one so many times beyond the reach of the constants.
const FAR: f64 = 1e4;

/// It is `None` if the problem needs the semidefinite cone.
pub(super) fn solve(lifted: &Lifted, problem: &Problem<'_>) -> Option<Outcome> {
    let (mut forms, n) = (Forms::new(&lifted.variables), lifted.variables.dimension());
    let root = forms.add(&lifted.objective).ok()?[0];
    let objective = forms.row(root)?;
    let (mut rows, mut columns, mut values) = (Vec::new(), Vec::new(), Vec::new());
    let (mut offsets, mut cones, mut strict) = (Vec::new(), Vec::new(), Vec::new());
    for requirement in &lifted.requirements {
        let shape = requirement.expr.shape();
        let (cone, count) = match requirement.cone {
            Cone::Zero => (SupportedConeT::ZeroConeT(shape.size()), 1),
            Cone::Nonnegative => (SupportedConeT::NonnegativeConeT(shape.size()), 1),
            Cone::SecondOrder => (SupportedConeT::SecondOrderConeT(shape.columns), shape.rows),
            Cone::Exponential => (SupportedConeT::ExponentialConeT(), shape.rows),
            Cone::Power(share) => (SupportedConeT::PowerConeT(share), shape.rows),
            Cone::Semidefinite => return None,
        };
        cones.extend(std::iter::repeat_n(cone, count));
        for id in forms.add(&requirement.expr).ok()? {
            let row = forms.row(id)?;
            for (at, slope) in row.slopes {
                rows.push(offsets.len());
                columns.push(at);
                values.push(-slope);
            }
            strict.extend(requirement.is_strict.then_some(offsets.len()));
            offsets.push(row.offset);
        }
    }
    let settings = DefaultSettings {
        verbose: false,
        tol_gap_abs: AIM,
        tol_gap_rel: AIM,
        tol_feas: AIM,
        reduced_tol_gap_abs: ENOUGH,
        reduced_tol_gap_rel: ENOUGH,
        reduced_tol_feas: ENOUGH,
        ..DefaultSettings::default()
    };
    let matrix = CscMatrix::new_from_triplets(offsets.len(), n, rows, columns, values);
    let (bends, slopes) = (CscMatrix::zeros((n, n)), objective.dense(n));
    let mut solver =
        DefaultSolver::new(&bends, &slopes, &matrix, &offsets, &cones, settings).ok()?;
    solver.solve();
    let solution = solver.solution;
    let status = match solution.status {
        SolverStatus::PrimalInfeasible => return Some(Outcome::Empty),
        SolverStatus::DualInfeasible => return Some(Outcome::Unbounded),
        _ if largest(&solution.x[..problem.dimension()]) > FAR * problem.reach() => Status::Stalled,
        SolverStatus::Solved | SolverStatus::AlmostSolved => {
            // Of a slack and its multiplier one goes to zero, and it is the slack only if it is zero at every minimum.
            match strict.iter().any(|&row| solution.s[row] < solution.z[row]) {
                true => Status::Degenerate,
                false => Status::Converged,
            }
        }
        _ => Status::Stalled,
    };
    let value = solution.obj_val + objective.offset;
    let gap = (solution.obj_val - solution.obj_val_dual).abs();
    Some(Outcome::Found(Found {
        point: solution.x,
        value,
        gap: (status != Status::Stalled).then_some(gap),
        status,
        iterations: solution.iterations as usize,
        history: vec![value],
    }))
}
