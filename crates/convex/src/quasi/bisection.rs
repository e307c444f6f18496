//! The minimum of a quasiconvex function, by bisection on its level.

use rankwise_core::{Error, Fit, Report, Result, Status};

use super::distances::with_plain_domain;
use super::reasoner::{Reasoner, signed};
use super::valley::lowest;
use crate::domain::Domain;
use crate::refute::Inequality::{self, Quasiconcave, Quasiconvex};
use crate::refute::Search;
use crate::rules::Effort;
use crate::{Budget, Expr, Function, Interval, Minimize, Minimum, Point, atoms};

/// Bisection ends once the level is known to this, relative to one plus its size.
const TOLERANCE: f64 = 1e-8;

/// A function that goes this many times lower than one plus its size at the start is taken to be unbounded.
const DEPTH: f64 = 1e12;

/// The most constants from which a direct search starts.
const STARTS: usize = 64;

/// How a proof describes the level sets of an expression.
#[derive(Clone)]
pub(super) enum Form {
    /// It is convex or concave.
    Curved,
    /// It is the greatest or the least of its operands.
    Parts,
    /// It is monotone in this expression, which meets this inequality.
    Through(Expr, Inequality),
    /// It is a dividend over a positive divisor, with values in this range.
    Ratio([Expr; 2], Interval),
}

/// The greatest of some ratios p/q, with q > 0, for each of which p − t·q is convex while t is in its range.
struct Ratios(Vec<([Expr; 2], Interval)>);

impl Ratios {
    /// Those of a function that is least where a proved expression is, or greatest if that is quasiconcave.
    fn of(reasoner: &Reasoner<'_>, expr: &Expr, goal: Inequality) -> Option<Self> {
        let form = |expr: &Expr| reasoner.forms.get(&(expr.clone(), goal));
        if let Form::Through(inner, needed) = form(expr)? {
            return Self::of(reasoner, inner, *needed);
        }
        let (mut pending, mut all) = (vec![expr], Vec::new());
        while let Some(part) = pending.pop() {
            let ([p, q], range) = match form(part)? {
                Form::Curved => ([part.clone(), 1.0.into()], Interval::ALL),
                Form::Ratio(pair, range) => (pair.clone(), *range),
                Form::Parts => {
                    pending.extend(part.operands());
                    continue;
                }
                Form::Through(..) => return None,
            };
            all.push(([signed(goal.sign(), &p), q], range * Interval::point(goal.sign())));
        }
        Some(Self(all))
    }

    /// The greatest entry of an expression in each dividend and divisor, among the ratios that can exceed a level.
    fn greatest(&self, level: f64, of: impl Fn(&Expr, &Expr) -> Expr) -> Expr {
        let each =
            self.0.iter().filter(|(_, range)| level <= range.high).map(|([p, q], _)| of(p, q));
        let scalars = each.map(|it| if it.shape().size() == 1 { it } else { atoms::max(it) });
        scalars.reduce(atoms::maximum).unwrap_or_else(|| 0.0.into())
    }
}

impl Function {
    /// The least value of a function that is proved quasiconvex.
    ///
    /// It must be monotone in a convex function, a ratio, a product or the greatest of several convex functions and
    /// ratios, or else have one coordinate. Each step of the bisection minimises a convex function with [`Minimize`].
    /// The report's objective is the function's least value so far.
    pub fn minimize_quasiconvex(&self) -> Result<Fit<Minimum>> {
        self.require_scalar("a minimum")?;
        let (expr, mut budget) = (self.expr(), Budget::WHOLE);
        let refuse = |cause: &str| Error::Data(format!("{expr:?} {cause}"));
        let plain = budget.lend(8, |budget| with_plain_domain(self, budget));
        let domain = Domain::spending(&plain, &mut budget)?;
        let search = Search::new(expr, &domain, [Quasiconvex, Quasiconcave], &mut budget);
        let mut reasoner = Reasoner::new(&domain, Effort::Analysis, budget);
        if !domain.is_convex() || reasoner.prove(expr, Quasiconvex).is_none() {
            return Err(refuse("is not proved quasiconvex, so bisection does not apply"));
        }
        let start = search
            .and_then(Search::inhabitant)
            .ok_or_else(|| refuse("has no point that could be found in its domain"))?;
        let best = self.minimum_at(start)?;
        match (Ratios::of(&reasoner, expr, Quasiconvex), &domain.region[..]) {
            (Some(ratios), _) => self.bisect(&ratios, &domain, best),
            (None, &[range]) => self.descend(range, best),
            _ => Err(refuse(
                "is quasiconvex, but no convex function is known to describe its level sets",
            )),
        }
    }

    /// Searches a function of one variable directly. A narrow valley in a plateau shows only from nearby, so the
    /// search also starts at each of its constants.
    fn descend(&self, range: Interval, start: Minimum) -> Result<Fit<Minimum>> {
        let constants =
            Expr::parts([self.expr()]).into_iter().filter_map(|part| part.constant_value());
        let starts = constants.flat_map(|array| [array.values()[0], -array.values()[0]]);
        let starts = starts.filter(|&x| range.contains(x)).take(STARTS).chain([range.low]);
        let mut compiled = self.compile()?;
        let mut height = |x: f64| compiled.value(&[x]);
        let found = starts.filter_map(|low| {
            let x = lowest(Interval { low, ..range }, &mut height)?;
            Some((height(x), x))
        });
        let Some((least, x)) = found.min_by(|a, b| a.0.total_cmp(&b.0)) else {
            return Ok(Fit {
                model: start,
                report: Report { status: Status::Stalled, ..Report::direct() },
            });
        };
        let mut report = Report::direct();
        if [-1e-3, 1e-3].iter().any(|step| height(x + step * (1.0 + x.abs())) == least) {
            report.status = Status::Stalled;
            report.warnings.push(
                "the function is flat there, so a narrow valley elsewhere cannot be ruled out"
                    .into(),
            );
        }
        Ok(Fit { model: self.minimum_at(self.variables().point(&[x]))?, report })
    }

    fn bisect(
        &self,
        ratios: &Ratios,
        domain: &Domain<'_>,
        mut best: Minimum,
    ) -> Result<Fit<Minimum>> {
        // Every subproblem has every variable, even one that cancels.
        let idle: Expr = self.variables().list().iter().map(|it| 0.0 * it.expr.entry(0, 0)).sum();
        let on_domain = |expr: Expr| Function::on(expr + &idle, domain.constraints.clone());
        let core = Function::new(ratios.greatest(f64::NEG_INFINITY, |p, q| p / q) + &idle)?;
        let mut low = ratios.0.iter().map(|ratio| ratio.1.low).fold(f64::NEG_INFINITY, f64::max);
        let mut reached = core.value(&best.point)?;
        let (mut high, unit) = (reached, 1.0 + reached.abs());
        let (mut stride, mut report) =
            (unit, Report { status: Status::Converged, ..Report::direct() });
        while high - low > TOLERANCE * (1.0 + high.abs()) {
            if stride > DEPTH * unit {
                return Err(Error::Data(format!(
                    "{:?} has no minimum: it keeps falling",
                    self.expr()
                )));
            }
            let level = if low.is_finite() { low.midpoint(high) } else { high - stride };
            let excess = ratios.greatest(level, |p, q| p - level * q);
            // Only the sign matters, so an excess that is unbounded below may be cut off.
            let Minimum { value, point, .. } = Minimize::new()
                .solve(&on_domain(excess.clone())?)
                .or_else(|_| Minimize::new().solve(&on_domain(atoms::maximum(excess, -1.0))?))?
                .model;
            let there = core.value(&point)?;
            if there < reached {
                (reached, best) = (there, self.minimum_at(point)?);
            }
            if value >= 0.0 {
                low = level;
            } else if low.is_infinite() {
                stride *= 4.0;
            }
            high = if value < 0.0 { level } else { high }.min(reached);
            report.iterations += 1;
            report.objective.push(best.value);
        }
        if reached - high > TOLERANCE.sqrt() * (1.0 + high.abs()) {
            report.status = Status::Stalled;
            report.warnings.push(
                "lower values exist at the edge of the domain, where no point was found".into(),
            );
        }
        best.gap = (best.value == reached).then_some((reached - low).max(0.0));
        Ok(Fit { model: best, report })
    }

    fn minimum_at(&self, point: Point) -> Result<Minimum> {
        Ok(Minimum { value: self.value(&point)?, point, gap: None })
    }
}
