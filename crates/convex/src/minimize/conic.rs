//! Hands a conic form to Clarabel, whose tolerances make each of its statuses no more than a claim to check.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{
    DefaultSettings, DefaultSolution, DefaultSolver, IPSolver, SolverStatus, SupportedConeT,
};
use rankwise_core::Status;

use super::algebra::Row;
use super::far::{Directions, Fate};
use super::lift::Lifted;
use super::outcome::{Doubt, Found, Outcome, is_inside, largest};
use super::problem::Problem;
use crate::Cone;
use crate::function::Forms;

/// The gap and residuals that it aims for.
const AIM: f64 = 1e-10;

/// Those that are enough, which are Clarabel's own default aim.
const ENOUGH: f64 = 1e-8;

/// The aim of a second, rough solution, from which a point that runs off has moved outwards.
const ROUGH: f64 = 1e-6;

/// The part of its size, or of one, by which a coordinate that runs off has grown.
const GROWTH: f64 = 0.05;

/// Affine functions that must lie in cones.
struct Conic {
    rows: Vec<Row>,
    cones: Vec<SupportedConeT<f64>>,
    /// The rows of strict inequalities.
    strict: Vec<usize>,
    dimension: usize,
}

/// It is `None` if the problem needs the semidefinite cone, or there is nothing to vouch for.
pub(super) fn solve(lifted: &Lifted, problem: &Problem<'_>) -> Option<Outcome> {
    let (mut forms, n) = (Forms::new(&lifted.variables), problem.dimension());
    let root = forms.add(&lifted.objective).ok()?[0];
    let (objective, conic) = (forms.row(root)?, Conic::of(lifted, &mut forms)?);
    let solution = conic.solve(&objective, AIM)?;
    let (mut status, mut doubt) = (Status::Stalled, None);
    let value = solution.obj_val + objective.offset;
    let gap = (solution.obj_val - solution.obj_val_dual).abs() + conic.slip(&solution);
    let unit = largest(&objective.dense(conic.dimension)).min(1.0);
    match solution.status {
        SolverStatus::PrimalInfeasible => return conic.is_tame().then_some(Outcome::Empty),
        SolverStatus::DualInfeasible => {
            let base = conic.solve(&Row::default(), AIM)?.x;
            is_inside(problem, &base[..n]).then_some(())?;
            let fates = Directions::new(problem).fates(&base[..n], &solution.x[..n]);
            return fates.contains(&Fate::Falls).then_some(Outcome::Unbounded);
        }
        SolverStatus::Solved | SolverStatus::AlmostSolved
            if gap <= ENOUGH * value.abs().max(unit) =>
        {
            let is_bounded = problem.region.iter().all(|it| (it.high - it.low).is_finite());
            if !is_bounded && !conic.is_linear() && {
                let rough = conic.solve(&objective, ROUGH)?.x;
                let mut pairs = solution.x[..n].iter().zip(rough);
                pairs.any(|(x, rough)| x.abs() - rough.abs() > GROWTH * x.abs().max(1.0))
            } {
                doubt = Some(Doubt::Far);
            } else if conic.strict.iter().any(|&row| solution.s[row] < solution.z[row]) {
                // Of a slack and its multiplier one goes to zero, and it is the slack only if it is zero at every minimum.
                status = Status::Degenerate;
            } else {
                status = Status::Converged;
            }
        }
        _ => {}
    }
    Some(Outcome::Found(Found {
        point: solution.x,
        value,
        gap: (status == Status::Converged).then_some(gap),
        status,
        doubt,
        iterations: solution.iterations as usize,
        history: vec![value],
    }))
}

impl Conic {
    fn of(lifted: &Lifted, forms: &mut Forms<'_>) -> Option<Self> {
        let (mut rows, mut cones, mut strict) = (Vec::new(), Vec::new(), Vec::new());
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
                strict.extend(requirement.is_strict.then_some(rows.len()));
                rows.push(forms.row(id)?);
            }
        }
        Some(Self { rows, cones, strict, dimension: lifted.variables.dimension() })
    }

    fn is_linear(&self) -> bool {
        use SupportedConeT::{NonnegativeConeT, ZeroConeT};
        self.cones.iter().all(|cone| matches!(cone, ZeroConeT(_) | NonnegativeConeT(_)))
    }

    /// Whether its constants and cones are too plain to hide all its points beyond Clarabel's sight.
    fn is_tame(&self) -> bool {
        use SupportedConeT::{ExponentialConeT, PowerConeT};
        let is_moderate = |row: &Row| {
            let steepest = row.slopes.iter().fold(0.0, |most: f64, it| most.max(it.1.abs()));
            steepest == 0.0 || row.offset.abs() * ENOUGH.sqrt() <= steepest
        };
        self.rows.iter().all(is_moderate)
            && !self.cones.iter().any(|cone| matches!(cone, ExponentialConeT() | PowerConeT(_)))
    }

    fn solve(&self, objective: &Row, aim: f64) -> Option<DefaultSolution<f64>> {
        let settings = DefaultSettings {
            verbose: false,
            tol_gap_abs: aim,
            tol_gap_rel: aim,
            tol_feas: aim,
            reduced_tol_gap_abs: ENOUGH,
            reduced_tol_gap_rel: ENOUGH,
            reduced_tol_feas: ENOUGH,
            ..DefaultSettings::default()
        };
        let entries = self.rows.iter().enumerate().flat_map(|(at, row)| {
            row.slopes.iter().map(move |&(column, slope)| (at, column, -slope))
        });
        let ((rows, columns, values), n) = (entries.collect(), self.dimension);
        let matrix = CscMatrix::new_from_triplets(self.rows.len(), n, rows, columns, values);
        let offsets = Vec::from_iter(self.rows.iter().map(|row| row.offset));
        let (bends, slopes) = (CscMatrix::zeros((n, n)), objective.dense(n));
        let mut solver =
            DefaultSolver::new(&bends, &slopes, &matrix, &offsets, &self.cones, settings).ok()?;
        solver.solve();
        Some(solver.solution)
    }

    /// What the value gains by missing the constraints. It is large where they leave no room.
    fn slip(&self, solution: &DefaultSolution<f64>) -> f64 {
        let rows = self.rows.iter().zip(solution.s.iter().zip(&solution.z));
        rows.map(|(row, (s, z))| (row.at(&solution.x).0 - s) * z).sum::<f64>().abs()
    }
}
