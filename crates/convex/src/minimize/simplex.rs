//! The simplex method, for linear programs that are small enough for a dense table.
//!
//! Nothing rests on the table. A vertex and its multipliers are held against the problem's own rows, to rounding.

use rankwise_core::Status;
use rankwise_linalg::dot;
use rankwise_linalg::simd::vectorized;

use super::algebra::Row;
use super::far::{Directions, Fate};
use super::flat::eliminate;
use super::outcome::{Found, Outcome, largest};
use super::problem::{Problem, Requirement};
use crate::{Argument, Constraint, Curvature, Expr, Function, Interval, Kind};

/// The most entries of the table.
const MOST: usize = 1 << 19;

/// What is left of an entry after cancellation is taken for zero below this part of it.
const CANCELLED: f64 = 1e-11;

/// The part of its terms' size by which a sum may miss zero.
const ROUNDING: f64 = 32.0 * f64::EPSILON;

/// The error that rounding may leave in the value, as a part of its terms.
const ENOUGH: f64 = 1e-9;

/// Terms count as near zero below this part of what the largest slope and coordinate would give.
const FAINT: f64 = 1e-3;

/// The pivots for each row, after which it must be cycling.
const PATIENCE: usize = 10;

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Free,
    Zero,
    Nonnegative,
}

/// Each of some affine functions in terms of as many of them as there are coordinates, which are zero at the vertex.
struct Table {
    /// The coordinates, the constraints, and last the objective.
    functions: Vec<(Row, Role)>,
    /// For each function its slope in each column, and then its value.
    entries: Vec<Vec<f64>>,
    /// The function of each column.
    columns: Vec<usize>,
    pivots: usize,
}

/// How the search for a first vertex ends.
#[derive(PartialEq)]
enum Start {
    Found,
    /// Multiples of the constraints add up to a contradiction.
    Refuted,
}

/// Why a function is raised no further.
enum Stop {
    Highest,
    Satisfied,
    /// Nothing bounds it along this column, forwards or backwards.
    Open(usize, f64),
}

/// The outcome for a function that is a linear program as it is written, which needs no proof and no study of its domain.
pub(super) fn solve_as_written(function: &Function) -> Option<Outcome> {
    let slacks = function.constraints().iter().map(Constraint::slack);
    let is_plain = |part: &Expr| match part.kind() {
        Kind::Power(_) => false,
        Kind::Apply(atom, operands) => {
            let arguments = operands.iter().map(|expr| Argument { expr, range: Interval::ALL });
            atom.domain(operands).is_empty()
                && atom.rule(&Vec::from_iter(arguments)).curvature == Curvature::Affine
        }
        _ => true,
    };
    Expr::parts(slacks.chain([function.expr()])).into_iter().all(is_plain).then_some(())?;
    let requirements = Vec::from_iter(function.constraints().iter().map(Requirement::from));
    solve(&Problem::new(function.variables(), function.expr(), &requirements).ok()?)
}

/// It is `None` unless the problem is linear and small, and the method can vouch for its answer.
pub(super) fn solve(problem: &Problem<'_>) -> Option<Outcome> {
    let mut table = Table::of(problem, problem.forms.row(problem.objective)?)?;
    let (n, objective) = (problem.dimension(), table.functions.len() - 1);
    if table.enter()? == Start::Refuted {
        return Some(Outcome::Empty);
    }
    let (stop, point) = (table.raise(objective, -1.0)?, table.vertex()?);
    let mut slacks = problem.slacks().zip(n + problem.equalities.len()..);
    slacks.all(|(slack, row)| !slack.is_strict || table.entries[row][n] > 0.0).then_some(())?;
    if let Stop::Open(column, way) = stop {
        let ray = Vec::from_iter(table.entries[..n].iter().map(|row| way * row[column]));
        // As all is affine, the base makes no difference.
        let fates = Directions::new(problem).fates(&vec![0.0; n], &ray);
        return fates.contains(&Fate::Falls).then_some(Outcome::Unbounded);
    }
    let row = &table.functions[objective].0;
    let ((value, own), reach) = (row.at(&point), largest(&row.dense(n)) * largest(&point));
    let (least, size) = table.bound(objective, -1.0)?;
    // Huge multipliers magnify the rounding of nearly dependent rows.
    ((value - least).abs() + f64::EPSILON * size <= ENOUGH * own.max(FAINT * reach))
        .then_some(())?;
    let (gap, status, iterations) = (Some((value - least).abs()), Status::Converged, table.pivots);
    let history = vec![value];
    Some(Outcome::Found(Found { point, value, gap, status, doubt: None, iterations, history }))
}

/// Whether the constraints are ones that it could show to contradict each other, and it cannot.
pub(super) fn doubts_emptiness(problem: &Problem<'_>) -> bool {
    problem.slacks().all(|slack| !slack.is_strict)
        && Table::of(problem, Row::default())
            .is_some_and(|mut table| table.enter() != Some(Start::Refuted))
}

impl Table {
    /// It is `None` unless the constraints are affine and few.
    fn of(problem: &Problem<'_>, objective: Row) -> Option<Self> {
        let (n, equalities) = (problem.dimension(), problem.equalities.iter());
        let slacks = problem.slacks().map(|slack| (slack.id, Role::Nonnegative));
        let roles = Vec::from_iter(equalities.map(|&id| (id, Role::Zero)).chain(slacks));
        ((n + roles.len()) * n <= MOST).then_some(())?;
        let axes =
            (0..n).map(|at| Some((Row { slopes: vec![(at, 1.0)], offset: 0.0 }, Role::Free)));
        let rows = roles.iter().map(|&(id, role)| Some((problem.forms.row(id)?, role)));
        let functions: Vec<_> =
            axes.chain(rows).chain([Some((objective, Role::Free))]).collect::<Option<_>>()?;
        let entries = functions.iter().map(|(row, _)| [row.dense(n), vec![row.offset]].concat());
        Some(Self { entries: entries.collect(), functions, columns: (0..n).collect(), pivots: 0 })
    }

    /// Meets the constraints one by one.
    fn enter(&mut self) -> Option<Start> {
        let n = self.columns.len();
        for row in n..self.functions.len() - 1 {
            let is_equality = self.functions[row].1 == Role::Zero;
            let fails = if is_equality {
                self.hold(row);
                self.entries[row][n] != 0.0
            } else {
                matches!(self.raise(row, 1.0)?, Stop::Highest)
            };
            if fails {
                let (value, size) = self.bound(row, 1.0)?;
                let miss = if is_equality { value.abs() } else { -value };
                return (miss > CANCELLED * size).then_some(Start::Refuted);
            }
        }
        Some(Start::Found)
    }

    fn role(&self, column: usize) -> Role {
        self.functions[self.columns[column]].1
    }

    /// Gives a column to the function of a row.
    fn pivot(&mut self, row: usize, column: usize) {
        let divisor = self.entries[row][column];
        let known = Vec::from_iter(self.entries[row].iter().map(|entry| entry / divisor));
        vectorized(
            #[inline(always)]
            || {
                for entries in self.entries.iter_mut().filter(|entries| entries[column] != 0.0) {
                    let slope = entries[column] / divisor;
                    eliminate(entries, column, &known, CANCELLED);
                    entries[column] = slope;
                }
            },
        );
        (self.columns[column], self.pivots) = (row, self.pivots + 1);
    }

    /// Makes an equality hold from now on, unless earlier ones decide it.
    fn hold(&mut self, row: usize) {
        let size = |column: &usize| self.entries[row][*column].abs();
        let free =
            (0..self.columns.len()).filter(|it| self.role(*it) == Role::Free && size(it) > 0.0);
        if let Some(column) = free.max_by(|a, b| size(a).total_cmp(&size(b))) {
            self.pivot(row, column);
        }
    }

    /// Raises `sign` times a function by steepest edges, and a slack only to zero. Slacks that hold keep holding.
    fn raise(&mut self, target: usize, sign: f64) -> Option<Stop> {
        let (n, is_slack) = (self.columns.len(), self.functions[target].1 == Role::Nonnegative);
        while self.pivots <= PATIENCE * self.entries.len() {
            if is_slack && self.entries[target][n] >= 0.0 {
                return Some(Stop::Satisfied);
            }
            let Some((column, way)) = self.steepest(target, sign) else {
                return Some(Stop::Highest);
            };
            let limits = self.entries.iter().enumerate().filter_map(|(row, entries)| {
                let (value, fall) = (entries[n], -way * entries[column]);
                let blocks = if row == target { is_slack } else { value >= 0.0 && fall > 0.0 };
                (blocks && self.functions[row].1 == Role::Nonnegative)
                    .then(|| (row, (value / fall).abs(), fall.abs()))
            });
            match limits.min_by(|a, b| a.1.total_cmp(&b.1).then(b.2.total_cmp(&a.2))) {
                Some((row, ..)) => self.pivot(row, column),
                None => return Some(Stop::Open(column, way)),
            }
        }
        None
    }

    /// The column along which `sign` times a function rises most for the distance, and the way to go.
    fn steepest(&self, target: usize, sign: f64) -> Option<(usize, f64)> {
        let slope = |column: usize| sign * self.entries[target][column];
        let is_open = |&column: &usize| match self.role(column) {
            Role::Free => slope(column) != 0.0,
            Role::Nonnegative => slope(column) > 0.0,
            Role::Zero => false,
        };
        let open = Vec::from_iter((0..self.columns.len()).filter(is_open));
        let (first, last) = (*open.first()?, *open.last()?);
        if first == last {
            return Some((first, slope(first).signum()));
        }
        let mut lengths = vec![0.0; last + 1 - first];
        vectorized(
            #[inline(always)]
            || {
                for entries in &self.entries {
                    lengths.iter_mut().zip(&entries[first..]).for_each(|(sum, x)| *sum += x * x);
                }
            },
        );
        let gains = open.iter().map(|&it| (it, slope(it) / lengths[it - first].sqrt()));
        let (column, gain) = gains.max_by(|a, b| a.1.abs().total_cmp(&b.1.abs()))?;
        Some((column, gain.signum()))
    }

    /// The vertex after a step of refinement, if it meets every constraint.
    fn vertex(&self) -> Option<Vec<f64>> {
        let n = self.columns.len();
        let mut point = Vec::from_iter(self.entries[..n].iter().map(|row| row[n]));
        let misses =
            Vec::from_iter(self.columns.iter().map(|&it| self.functions[it].0.at(&point).0));
        for (x, entries) in point.iter_mut().zip(&self.entries).filter(|it| *it.0 != 0.0) {
            *x -= dot(entries, &misses);
        }
        let holds = |(row, role): &(Row, Role)| match (role, row.at(&point)) {
            (Role::Free, (value, _)) => value.is_finite(),
            (Role::Zero, (value, size)) => value.abs() <= ROUNDING * size,
            (Role::Nonnegative, (value, size)) => value >= -ROUNDING * size,
        };
        self.functions.iter().all(holds).then_some(point)
    }

    /// The bound that duality puts on `sign` times a function from above, as a value of the function, and the size of
    /// its terms. It is `None` unless the multipliers, after a step of refinement, give the function's own slopes.
    fn bound(&self, target: usize, sign: f64) -> Option<(f64, f64)> {
        let (n, own) = (self.columns.len(), &self.functions[target].0);
        let left = |multipliers: &[f64]| {
            let mut rest = [own.dense(n), vec![own.offset]].concat();
            let mut sizes = Vec::from_iter(rest.iter().map(|it| it.abs()));
            for (&function, multiplier) in self.columns.iter().zip(multipliers) {
                let row = &self.functions[function].0;
                for &(at, slope) in row.slopes.iter().chain(&[(n, row.offset)]) {
                    rest[at] -= multiplier * slope;
                    sizes[at] += (multiplier * slope).abs();
                }
            }
            (rest, sizes)
        };
        let mut multipliers = self.entries[target][..n].to_vec();
        let (misses, _) = left(&multipliers);
        for (column, multiplier) in multipliers.iter_mut().enumerate().filter(|it| *it.1 != 0.0) {
            *multiplier += (0..n).map(|at| misses[at] * self.entries[at][column]).sum::<f64>();
            (self.role(column) == Role::Zero || sign * *multiplier <= 0.0).then_some(())?;
        }
        let (rest, sizes) = left(&multipliers);
        (0..n).all(|at| rest[at].abs() <= ROUNDING * sizes[at]).then(|| (rest[n], sizes[n]))
    }
}
