//! Hands a conic form to Clarabel, whose tolerances make each of its statuses no more than a claim to check.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{
    DefaultSettings, DefaultSolution, DefaultSolver, IPSolver, SolverStatus, SupportedConeT,
};
use rankwise_core::Status;

use super::algebra::{Row, add_cross_terms};
use super::far::{Directions, Fate};
use super::lift::Lifted;
use super::outcome::{Doubt, FEW, Found, Outcome, is_inside, largest};
use super::problem::Problem;
use crate::Cone;
use crate::function::Forms;
use crate::graph::Id;

/// The gap and residuals that it aims for.
const AIM: f64 = 1e-10;

/// A point that just misses the domain is moved so far towards one inside it.
const PULLS: [f64; 4] = [1e-11, 1e-10, 1e-9, 1e-8];

/// Those that are enough, which are Clarabel's own default aim.
const ENOUGH: f64 = 1e-8;

/// The aim of a second, rough solution, from which a point that runs off has moved outwards.
const ROUGH: f64 = 1e-6;

/// The part of its size, or of one, by which a coordinate that runs off has grown.
const GROWTH: f64 = 0.05;

/// The most terms of a Hessian.
const MOST_BENDS: usize = 1 << 25;

/// Affine functions that must lie in cones.
struct Conic {
    rows: Vec<Row>,
    cones: Vec<SupportedConeT<f64>>,
    /// The rows of strict inequalities.
    strict: Vec<usize>,
    dimension: usize,
}

#[derive(Default)]
struct Objective {
    affine: Row,
    /// Terms of the upper triangle of the Hessian, by row and column.
    bends: Vec<(usize, usize, f64)>,
}

/// It is `None` if the problem needs the semidefinite cone, or there is nothing to vouch for.
pub(super) fn solve(lifted: &Lifted, problem: &Problem<'_>) -> Option<Outcome> {
    let (mut forms, n) = (Forms::new(&lifted.variables), problem.dimension());
    let root = forms.add(&lifted.objective).ok()?[0];
    let mut conic = Conic::of(lifted, &mut forms)?;
    let objective = conic.take_objective(&forms, root)?;
    let sizes =
        objective.affine.slopes.iter().map(|it| it.1).chain(objective.bends.iter().map(|it| it.2));
    let unit = largest(&Vec::from_iter(sizes)).min(1.0);
    let mut solution = conic.solve(&objective, AIM)?;
    let value = solution.obj_val + objective.affine.offset;
    let (own_gap, slip) = ((solution.obj_val - solution.obj_val_dual).abs(), conic.slip(&solution));
    // In a large problem many small misses add up, and overstate the error of the value.
    let (gap, error) = (own_gap + slip, own_gap + if n > FEW { slip / 10.0 } else { slip });
    let is_close = error <= ENOUGH * value.abs().max(unit) && solution.r_dual <= ENOUGH;
    let (mut status, mut doubt) = (Status::Stalled, None);
    match solution.status {
        SolverStatus::PrimalInfeasible => return conic.is_tame().then_some(Outcome::Empty),
        SolverStatus::DualInfeasible => {
            let base = conic.solve(&Objective::default(), AIM)?.x;
            is_inside(problem, &base[..n]).then_some(())?;
            let fates = Directions::new(problem).fates(&base[..n], &solution.x[..n]);
            return fates.contains(&Fate::Falls).then_some(Outcome::Unbounded);
        }
        SolverStatus::Solved | SolverStatus::AlmostSolved | SolverStatus::InsufficientProgress
            if is_close =>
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
    if status == Status::Converged && !is_inside(problem, &solution.x[..n]) {
        let inner = match is_inside(problem, &problem.start) {
            true => problem.start.clone(),
            false => conic.solve(&Objective::default(), ROUGH)?.x,
        };
        let pulled = |part: f64| {
            Vec::from_iter(solution.x[..n].iter().zip(&inner).map(|(x, y)| x + part * (y - x)))
        };
        let inside = PULLS.into_iter().map(pulled).find(|point| is_inside(problem, point));
        solution.x = inside.unwrap_or(solution.x);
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

    /// The root of each square becomes a coordinate, which keeps the Hessian sparse and large offsets from cancelling.
    fn take_objective(&mut self, forms: &Forms<'_>, root: Id) -> Option<Objective> {
        let ((mut affine, products), mut bends) = (forms.spread([(1.0, root)]), Vec::new());
        let (mut slopes, before) = (affine.dense(self.dimension), self.rows.len());
        for (weight, id) in products {
            match forms.factors(id)? {
                (mut root, None) => {
                    root.slopes.push((self.dimension, -1.0));
                    self.rows.push(root);
                    bends.push((self.dimension, self.dimension, 2.0 * weight));
                    self.dimension += 1;
                }
                (a, Some(b)) => {
                    affine.offset += add_cross_terms(&mut slopes, weight, &a, &b);
                    for (&(i, left), &(j, right)) in
                        a.slopes.iter().flat_map(|a| b.slopes.iter().map(move |b| (a, b)))
                    {
                        bends.push((
                            i.min(j),
                            i.max(j),
                            weight * left * right * if i == j { 2.0 } else { 1.0 },
                        ));
                    }
                    (bends.len() <= MOST_BENDS).then_some(())?;
                }
            }
        }
        self.cones.push(SupportedConeT::ZeroConeT(self.rows.len() - before));
        affine.slopes = slopes.into_iter().enumerate().filter(|slope| slope.1 != 0.0).collect();
        Some(Objective { affine, bends })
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

    fn solve(&self, objective: &Objective, aim: f64) -> Option<DefaultSolution<f64>> {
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
        let (rows, columns, values) = objective.bends.iter().copied().collect();
        let bends = CscMatrix::new_from_triplets(n, n, rows, columns, values);
        let slopes = objective.affine.dense(n);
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
