//! Minimises the penalised squared error on one set of entries.

use rankwise_core::{CsrView, Observer, Report, Result, Status, StopRule};
use rankwise_linalg::{Matrix, Svd, TruncatedSvd};

use super::biases::{BiasPrior, Biases};
use super::entries::{ByRow, Entries};
use super::factors::{BIASES, Factors};
use super::residual::directions;
use super::ridge::{Audit, Ridge, mean_squares};

/// An error this far below the entries counts as none.
pub(super) const EXACT: f64 = 1e-10;

/// The accuracy of singular vectors that the sweeps will go on to improve.
const ROUGH: f64 = 0.1;

/// The accuracy of singular values that certify an optimum.
const CERTAIN: f64 = 1e-4;

/// Entries to fit.
pub(super) struct Problem<'a> {
    pub entries: Entries<'a>,
    prior: Option<BiasPrior>,
    /// The fit with no component.
    pub start: Factors,
    /// The sum of the entries' squares.
    pub energy: f64,
    seed: u64,
}

/// What one descent aims at.
#[derive(Clone, Copy)]
pub(super) struct Goal {
    pub penalty: f64,
    /// The most components.
    pub rank: usize,
    pub stop: StopRule,
}

impl<'a> Problem<'a> {
    pub fn new(by_row: ByRow<'a>, biases: bool, seed: u64) -> Result<Self> {
        let entries = Entries::new(by_row)?;
        let (start, prior) = if biases {
            let Biases { mean, values, prior } = Biases::estimate(&entries);
            (Factors::new(mean, [&values[0], &values[1]])?, Some(prior))
        } else {
            let zeros = [0, 1].map(|side| vec![0.0; entries.side(side).count()]);
            (Factors::new(0.0, [&zeros[0], &zeros[1]])?, None)
        };
        let energy = entries.side(0).sum(|x| x * x);
        Ok(Self { entries, prior, start, energy, seed })
    }

    /// The entries by row, for a normal distribution, which is never given borrowed ones.
    pub fn rows(&self) -> CsrView<'_> {
        self.entries.owned_rows().expect("a copy of the rows")
    }

    pub fn bias_penalties(&self, penalty: f64) -> Option<[f64; 2]> {
        self.prior.map(|prior| prior.penalties(penalty))
    }

    /// The penalty above which no component is worth having.
    pub fn top_penalty(&mut self) -> Result<f64> {
        let solver = self.solver(1, ROUGH);
        let top =
            directions(&mut self.entries, &self.start, solver)?.s.first().copied().unwrap_or(0.0);
        Ok(top.max(EXACT * EXACT * self.energy.sqrt()))
    }

    /// The squared error of the fit with no component.
    pub fn unexplained(&self) -> f64 {
        self.audit(&self.start).squared_error
    }

    fn audit(&self, factors: &Factors) -> Audit {
        // Dense rows would have to be compressed first.
        let side = usize::from(matches!(self.entries.side(0).matrix, Matrix::Dense(_)));
        let [own, other] = [side, 1 - side].map(|side| &factors.sides[side]);
        Audit::new(self.entries.side(side), factors.mean, own, other)
    }

    fn solver(&self, count: usize, tolerance: f64) -> TruncatedSvd<'static> {
        TruncatedSvd::new(count).seed(self.seed).tolerance(tolerance)
    }

    /// Adds up to `count` components that lower the objective: the spectral start, when there are
    /// none yet. Returns how many.
    fn grow(
        &mut self,
        factors: &mut Factors,
        count: usize,
        penalty: f64,
        slack: f64,
    ) -> Result<usize> {
        if count == 0 {
            return Ok(0);
        }
        let solver = self.solver(count, slack);
        let Svd { u, s, v } = directions(&mut self.entries, factors, solver)?;
        let least = (penalty * (1.0 + CERTAIN)).max(EXACT * self.energy.sqrt() / 100.0);
        let useful = s.iter().take_while(|&&value| value > least).count();
        if useful > 0 {
            let directions =
                factors.with_directions([u.subcols(0, useful), v.subcols(0, useful)])?;
            let masses = self.audit(&directions).masses;
            let best = |(value, mass): (&f64, &f64)| (value - penalty) / mass;
            let sizes: Vec<f64> = s[..useful].iter().zip(&masses[BIASES..]).map(best).collect();
            *factors = factors.extended(&directions, &sizes)?;
        }
        Ok(useful)
    }

    /// Fills the room that `goal` leaves for components, and sweeps until its rule is met.
    pub fn descend(
        &mut self,
        factors: &mut Factors,
        goal: Goal,
        watch: &dyn Observer,
    ) -> Result<Report> {
        let mut report = Report::direct();
        self.grow(factors, goal.rank - factors.rank(), goal.penalty, ROUGH)?;
        self.sweep(factors, goal, &mut report, watch)?;
        Ok(report)
    }

    /// Sweeps and adds components in turn, until the residual has no singular value above the
    /// penalty. That is the condition for the optimum of the convex problem.
    pub fn certify(
        &mut self,
        factors: &mut Factors,
        goal: Goal,
        watch: &dyn Observer,
    ) -> Result<Report> {
        let mut report = Report::direct();
        let mut count = room(factors, goal.rank);
        let mut added = self.grow(factors, count, goal.penalty, ROUGH)?;
        loop {
            // Accuracy is wasted while whole batches of components are still joining.
            let growing = added == count && factors.rank() < goal.rank;
            let max_iterations = goal.stop.max_iterations;
            let brief =
                StopRule { max_iterations: max_iterations.min(report.iterations + 4), ..goal.stop };
            let stop = if growing { brief } else { goal.stop };
            self.sweep(factors, Goal { stop, ..goal }, &mut report, watch)?;
            if report.iterations == max_iterations {
                report.status = if growing { Status::IterationLimit } else { report.status };
                return Ok(report);
            }
            count = room(factors, goal.rank);
            added =
                self.grow(factors, count, goal.penalty, if growing { ROUGH } else { CERTAIN })?;
            if added == 0 && !growing {
                return Ok(report);
            }
        }
    }

    /// Alternates between the sides, and leaves `factors` balanced.
    fn sweep(
        &self,
        factors: &mut Factors,
        goal: Goal,
        report: &mut Report,
        watch: &dyn Observer,
    ) -> Result<()> {
        let bias_penalties = self.bias_penalties(goal.penalty);
        let mut relaxation = Relaxation::default();
        loop {
            watch.step("fitting", report.iterations, goal.stop.max_iterations)?;
            if let Some(bias_penalties) = bias_penalties {
                factors.recentre(goal.penalty, bias_penalties);
            }
            let fall = (0..2).map(|side| self.solve(factors, side, goal, relaxation.factor)).sum();
            relaxation.learn(fall);
            factors.balance()?;

            let Audit { squared_error, gains, masses } = self.audit(factors);
            let bias_cost = |side: usize| {
                let squares: f64 = factors.biases(side).map(|bias| bias * bias).sum();
                bias_penalties.map_or(0.0, |penalties| penalties[side] * squares)
            };
            let nuclear_norm: f64 = factors.values.iter().sum();
            let squares = squared_error + bias_cost(0) + bias_cost(1);
            report.objective.push(0.5 * squares + goal.penalty * nuclear_norm);
            report.iterations += 1;

            // Sweeps would shrink for ever a component whose best size is zero.
            let useful = |c: usize| {
                gains[BIASES + c] + masses[BIASES + c] > goal.penalty * factors.values[c]
            };
            let measure = if (0..factors.rank()).all(useful) {
                fall / (squared_error + EXACT * EXACT * self.energy).max(f64::MIN_POSITIVE)
            } else {
                *factors = factors.retain(useful)?;
                f64::INFINITY
            };
            if let Some(status) = goal.stop.status(report.iterations, measure) {
                report.status = status;
                return Ok(());
            }
        }
    }

    fn solve(&self, factors: &mut Factors, side: usize, goal: Goal, relaxation: f64) -> f64 {
        let mut penalties = vec![Some(goal.penalty); BIASES + factors.rank()];
        penalties[side] = self.bias_penalties(goal.penalty).map(|both| both[side]);
        penalties[1 - side] = None;
        let [unknowns, design] =
            factors.sides.get_disjoint_mut([side, 1 - side]).expect("two sides");
        let counts = self.entries.counts[1 - side].iter().copied();
        let ridge = Ridge {
            entries: self.entries.side(side),
            mean: factors.mean,
            squares: &mean_squares(design, counts),
            design,
            penalties: &penalties,
            reduction: 0.03,
            relaxation,
        };
        ridge.solve(unknowns)
    }
}

/// How many components to try next: at most a doubling, so that memory follows the rank found.
fn room(factors: &Factors, most: usize) -> usize {
    (most - factors.rank()).min(factors.rank().max(8))
}

/// Successive over-relaxation, with its factor set by Young's formula from the rate observed.
struct Relaxation {
    factor: f64,
    last_fall: f64,
    /// Sweeps since the factor changed.
    age: usize,
}

impl Default for Relaxation {
    fn default() -> Self {
        Self { factor: 1.0, last_fall: f64::INFINITY, age: 0 }
    }
}

impl Relaxation {
    fn learn(&mut self, fall: f64) {
        let rate = (fall / std::mem::replace(&mut self.last_fall, fall)).sqrt();
        self.age += 1;
        if self.age >= 3 && rate < 1.0 && rate > self.factor - 1.0 {
            let plain_rate = ((rate + self.factor - 1.0) / self.factor).powi(2) / rate;
            let best = 2.0 / (1.0 + (1.0 - plain_rate).max(0.0).sqrt());
            // The rate of a passing phase can be far from the final one, so rise gradually.
            (self.factor, self.age) =
                (best.min(self.factor + 0.3 * (2.0 - self.factor)).min(1.9), 0);
        }
    }
}
