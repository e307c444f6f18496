//! What the domain's constraints say of the sign of an expression.

use rustc_hash::{FxHashMap, FxHashSet};

use super::algebra::{Brackets, TERM_COST};
use super::compose::hull;
use super::elimination::{Row, contradict};
use super::fact::is_signed;
use super::polynomial::{Monomial, Number, ONE, Polynomial, Term, number};
use super::{Effort, Prover, applied, as_power};
use crate::atom::sloping;
use crate::atoms::Definiteness::Definite;
use crate::{Constraint, Expr, Interval, Kind, Monotonicity, Relation, atoms};

/// The most constraints, and the most terms of each, from which one sign is worked out.
const NEIGHBOURHOOD: usize = 32;

/// Ranges enter rows as multiples of one over this.
const GRID: f64 = 1024.0;

/// Atoms whose values are never zero.
const NEVER_ZERO: [&str; 4] = ["exp", "logistic", "normcdf", "sigmoid"];

/// The constraints of a domain, arranged for looking up.
#[derive(Default)]
pub(super) struct Assumed {
    /// A range for each expression that a constraint bounds as it is written, and whether it cannot be zero.
    bounds: FxHashMap<Expr, (Interval, bool)>,
    rows: Vec<Row>,
    /// The rows in which each unknown occurs.
    occurrences: FxHashMap<Monomial, Vec<usize>>,
    /// The constraints that have been turned into rows.
    converted: usize,
    is_converting: bool,
}

impl Assumed {
    pub fn of(constraints: &[Constraint]) -> Self {
        let mut assumed = Self::default();
        for constraint in constraints {
            assumed.add(constraint);
        }
        assumed
    }

    /// Notes a constraint, and gives the expression that it bounds.
    fn add<'c>(&mut self, constraint: &'c Constraint) -> Option<&'c Expr> {
        let allowed = constraint.allowed()?;
        let number = |side: &Expr| match side.kind() {
            Kind::Constant(array) => Some(hull(array.values().iter().copied())),
            _ => None,
        };
        let [greater, lesser] = constraint.sides();
        let (expr, range) = match (number(greater), number(lesser)) {
            (None, Some(bound)) => (greater, bound + allowed),
            (Some(bound), None) => (lesser, bound - allowed),
            _ => (constraint.slack(), allowed),
        };
        let known = self.bounds.entry(expr.clone()).or_insert((Interval::ALL, false));
        known.0 = known.0.meet(range);
        known.1 |= constraint.relation() == Relation::Above && is_signed(range);
        Some(expr)
    }

    pub fn range(&self, expr: &Expr) -> Interval {
        self.bounds.get(expr).map_or(Interval::ALL, |known| known.0)
    }
}

impl Prover<'_, '_> {
    /// Narrows the domain by a constraint.
    pub fn assume(&mut self, constraint: Constraint) {
        if let Some(expr) = self.assumed.add(&constraint)
            && let Some(fact) = self.facts.get_mut(expr)
        {
            fact.range = fact.range.meet(self.assumed.range(expr));
        }
        self.domain.to_mut().constraints.push(constraint);
    }

    /// Whether it is proved that no entry is ever zero.
    pub fn is_nonzero(&mut self, expr: &Expr) -> bool {
        let range = self.range(expr);
        if !range.contains(0.0) || self.assumed.bounds.get(expr).is_some_and(|known| known.1) {
            return true;
        }
        if !self.budget.spend(TERM_COST) {
            return false;
        }
        if let Some((base, exponent)) = as_power(expr) {
            return exponent <= Number::ZERO || self.is_nonzero(base);
        }
        let by_operands = match (expr.kind(), applied(expr)) {
            (Kind::Negation(parts), _) => self.is_nonzero(&parts[0]),
            (Kind::Product([a, b]), _) => self.is_nonzero(a) && self.is_nonzero(b),
            (Kind::Quotient([top, _]) | Kind::Power([top, _]), _) => self.is_nonzero(top),
            (Kind::Gather(sources, _), _) => sources.iter().all(|source| self.is_nonzero(source)),
            (Kind::Sum(terms), _) | (Kind::Apply(_, terms), Some(("sum", _))) => {
                let sign = sloping(range);
                sign != Monotonicity::Unknown
                    && terms.iter().all(|term| sloping(self.range(term)) == sign)
                    && terms.iter().any(|term| self.is_nonzero(term))
            }
            (_, Some(("abs" | "norm1" | "norm2" | "norm_inf" | "sum_squares", list))) => {
                list.iter().any(|x| self.is_nonzero(x))
            }
            (
                _,
                Some((
                    "max" | "min" | "maximum" | "minimum" | "geo_mean" | "pnorm" | "log1p",
                    list,
                )),
            ) => list.iter().all(|x| self.is_nonzero(x)),
            (_, Some(("log", [x]))) => self.is_nonzero(&(x - 1.0)),
            _ if [1.0, -1.0].iter().any(|&it| self.positivity(expr, it) == Definite) => true,
            (_, name) => name.is_some_and(|(name, _)| NEVER_ZERO.contains(&name)),
        };
        if by_operands || self.effort == Effort::Rules || !is_signed(range) {
            return by_operands;
        }
        self.follows(expr, if range.low >= 0.0 { ONE } else { -ONE }, true)
            || self.rewritten(expr, Self::factored, |prover, other| Some(prover.is_nonzero(&other)))
                == Some(true)
    }

    /// Whether the constraints and ranges, added up, show that `sign` times the expression is not negative.
    pub(super) fn follows(&mut self, expr: &Expr, sign: Number, is_strict: bool) -> bool {
        let opposite = self.polynomial(expr, Brackets::Kept).and_then(|it| it.scaled(-sign));
        let Some(opposite) = opposite else { return false };
        let cleared = self.without_divisors(&opposite);
        [opposite]
            .into_iter()
            .chain(cleared)
            .any(|slack| self.refutes(vec![Row { slack, is_strict: !is_strict }]))
    }

    /// Whether it is proved that a constraint holds nowhere in the domain, by adding up the others.
    pub fn contradicts(&mut self, constraint: &Constraint) -> bool {
        self.rows(constraint).into_iter().any(|row| self.refutes(vec![row]))
    }

    /// The same for scalar constraints that are to hold together.
    pub fn contradicts_all(&mut self, constraints: &[Constraint]) -> bool {
        let rows = constraints.iter().flat_map(|constraint| self.rows(constraint)).collect();
        self.refutes(rows)
    }

    /// The range of an expression with what the constraints add: the sign of a sum, or a bound on a squared norm.
    pub(super) fn narrowed_range(&mut self, expr: &Expr, range: Interval) -> Interval {
        if let Some(("sum_squares", list)) = applied(expr) {
            let norm = atoms::named("norm2", list.to_vec()).map(|norm| self.assumed.range(&norm));
            return range
                .meet(norm.unwrap_or(Interval::ALL).meet(Interval::NONNEGATIVE).pow(2.into()));
        }
        let is_open = matches!(expr.kind(), Kind::Sum(terms) if terms.len() <= NEIGHBOURHOOD)
            && !is_signed(range);
        let has_atom = |term: &Expr| {
            applied(term).is_some() || term.operands().iter().any(|it| applied(it).is_some())
        };
        match is_open
            && (!self.domain.constraints.is_empty() || expr.operands().iter().any(has_atom))
        {
            true if self.follows(expr, ONE, false) => range.meet(Interval::NONNEGATIVE),
            true if self.follows(expr, -ONE, false) => range.meet(-Interval::NONNEGATIVE),
            _ => range,
        }
    }

    fn rows(&mut self, constraint: &Constraint) -> Vec<Row> {
        let is_short = constraint.slack().operands().len() <= NEIGHBOURHOOD;
        let slack = constraint.allowed().filter(|_| is_short);
        let slack = slack.and_then(|_| self.polynomial(constraint.slack(), Brackets::Kept));
        let mirrored = slack.as_ref().filter(|_| constraint.relation() == Relation::Equal);
        let mirrored = mirrored.and_then(|slack| slack.scaled(-ONE));
        let is_strict = constraint.relation() == Relation::Above;
        slack.into_iter().chain(mirrored).map(|slack| Row { slack, is_strict }).collect()
    }

    fn convert_constraints(&mut self) {
        if std::mem::replace(&mut self.assumed.is_converting, true) {
            return;
        }
        while let Some(constraint) = self.domain.constraints.get(self.assumed.converted).cloned() {
            self.assumed.converted += 1;
            for row in self.rows(&constraint) {
                let Assumed { rows, occurrences, .. } = &mut self.assumed;
                for unknown in row.unknowns() {
                    occurrences.entry(unknown.clone()).or_default().push(rows.len());
                }
                rows.push(row);
            }
        }
        self.assumed.is_converting = false;
    }

    /// Whether some rows contradict the constraints nearest to them and the ranges of their unknowns.
    fn refutes(&mut self, mut rows: Vec<Row>) -> bool {
        if rows.iter().any(|row| row.slack.len() > NEIGHBOURHOOD) {
            return false;
        }
        self.convert_constraints();
        let mut unknowns = Vec::<Monomial>::new();
        let (mut taken, mut next) = (FxHashSet::default(), 0);
        while let Some(row) = rows.get(next) {
            let new = Vec::from_iter(row.unknowns().filter(|it| !unknowns.contains(it)).cloned());
            for base in new.iter().filter_map(Monomial::as_base) {
                for constraint in inequalities(&self.bases.get(base)) {
                    if rows.len() <= NEIGHBOURHOOD {
                        rows.extend(self.rows(&constraint));
                    }
                }
            }
            for place in new.iter().filter_map(|it| self.assumed.occurrences.get(it)).flatten() {
                if rows.len() > NEIGHBOURHOOD {
                    break;
                } else if taken.insert(*place) {
                    rows.push(self.assumed.rows[*place].clone());
                }
            }
            unknowns.extend(new);
            next += 1;
        }
        if !self.budget.spend(TERM_COST * rows.len() * unknowns.len()) {
            return false;
        }
        for unknown in unknowns {
            let term = Term(ONE, unknown);
            let range = self.range(&self.bases.product(&term));
            for (sign, end) in [(ONE, range.low), (-ONE, -range.high)] {
                let grid = if end.abs() < GRID { GRID } else { 1.0 };
                let floor = Some((end * grid).floor() / grid).filter(|end| end.is_finite());
                let slack = floor
                    .and_then(number)
                    .and_then(|floor| Polynomial::from(-floor).plus(sign, &term.clone().into()));
                rows.extend(slack.map(|slack| Row { slack, is_strict: false }));
            }
        }
        contradict(rows, &mut self.budget)
    }
}

/// Linear bounds on an atom that hold wherever it is defined.
fn inequalities(expr: &Expr) -> Vec<Constraint> {
    match applied(expr).filter(|(_, list)| list.len() <= NEIGHBOURHOOD) {
        Some(("max" | "maximum" | "pos" | "logistic" | "log_sum_exp", list)) => {
            list.iter().map(|x| expr.at_least(x)).collect()
        }
        Some(("min" | "minimum", list)) => list.iter().map(|x| expr.at_most(x)).collect(),
        Some(("abs" | "norm1" | "norm2" | "norm_inf", list)) => {
            list.iter().flat_map(|x| [expr.at_least(x), expr.at_least(-x)]).collect()
        }
        Some(("exp", [x])) => vec![expr.at_least(x + 1.0)],
        Some(("log", [x])) => vec![expr.at_most(x - 1.0)],
        _ => Vec::new(),
    }
}
