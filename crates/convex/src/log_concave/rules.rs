//! The rules that keep a logarithm concave or convex.

use std::borrow::Cow;

use num_rational::Rational64;
use num_traits::{Signed, ToPrimitive};

use crate::domain::Domain;
use crate::number::exponent;
use crate::quasi::{Reasoner, conclude, signed};
use crate::refute::Inequality::{self, Concave, Convex, LogConcave, LogConvex};
use crate::rules::Prover;
use crate::{Constraint, Expr, Function, Kind, Relation, Step, atoms};

/// The atoms whose derivatives are log-concave, with their limits at −∞ and +∞.
const INTEGRALS: [(&str, [f64; 2]); 5] = [
    ("normcdf", [0.0, 1.0]),
    ("sigmoid", [0.0, 1.0]),
    ("erf", [-1.0, 1.0]),
    ("tanh", [-1.0, 1.0]),
    ("exp", [0.0, f64::INFINITY]),
];

/// Some steps, and the reason why a claim follows from them.
type Grounds = (Vec<Step>, String);

impl Reasoner<'_> {
    /// Why an expression is log-convex or log-concave.
    pub(crate) fn by_logarithm(&mut self, expr: &Expr, goal: Inequality) -> Option<Vec<Step>> {
        self.sign(expr).filter(|&sign| sign > 0.0)?;
        let (steps, reason) = self
            .by_operation(expr, goal)
            .or_else(|| (goal == LogConcave).then(|| self.as_determinant(expr))?)
            .or_else(|| self.by_factors(expr, goal))
            .or_else(|| (goal == LogConcave).then(|| self.as_concave(expr))?)
            .or_else(|| self.by_taking_logarithm(expr, goal))?;
        Some(conclude(steps, expr, goal, reason))
    }

    /// What the last operation needs of its operands.
    fn by_operation(&mut self, expr: &Expr, goal: Inequality) -> Option<Grounds> {
        let name = match expr.kind() {
            _ if expr.is_constant() => {
                return Some((Vec::new(), "it is a constant that is not negative".into()));
            }
            Kind::Apply(atom, _) => atom.name(),
            Kind::Sum(_) => "sum",
            Kind::Gather(..) => "entries",
            _ => return None,
        };
        let (needed, reason) = match (name, goal) {
            ("exp", _) => (Convex.times(goal.sign()), "its logarithm is the exponent"),
            ("entries", _) => (goal, "each of its entries is"),
            ("geo_mean", _) => (goal, "its logarithm is the mean of those of its arguments"),
            ("sum" | "norm1" | "norm2" | "sum_squares", LogConvex) => {
                (goal, "sums and powers of log-convex functions are log-convex")
            }
            ("max" | "maximum" | "norm_inf", LogConvex) => {
                (goal, "it is the greatest of log-convex functions")
            }
            ("min" | "minimum", LogConcave) => (goal, "it is the least of log-concave functions"),
            ("pos", LogConcave) => {
                (Concave, "it is a concave function where that is positive, and zero elsewhere")
            }
            ("logistic", LogConcave) => {
                (Concave, "logistic is rising and log-concave, and its argument is concave")
            }
            _ => return None,
        };
        let steps = self.prove_all(expr.operands().iter().map(|part| (part.clone(), needed)))?;
        Some((steps, reason.into()))
    }

    /// The determinant of a semidefinite matrix, alone or over the trace of that.
    fn as_determinant(&mut self, expr: &Expr) -> Option<Grounds> {
        let (matrix, reason) = match expr.kind() {
            Kind::Quotient([top, bottom]) => (
                operand_of(top, "det").filter(|&it| Some(it) == operand_of(bottom, "trace"))?,
                "its reciprocal is a sum of reciprocals of products of eigenvalues, which is symmetric and log-convex in them",
            ),
            _ => (operand_of(expr, "det")?, "it is a power of det_rootn, which is concave"),
        };
        let root = atoms::det_rootn(matrix);
        let semidefinite = Constraint::new(matrix, Relation::Semidefinite, 0.0);
        (root.check().is_ok() && self.prover.sharing(8, |it| it.implies(&semidefinite)))
            .then_some(())?;
        let claims = match expr.kind() {
            Kind::Quotient(_) => vec![(matrix.clone(), Convex), (matrix.clone(), Concave)],
            _ => vec![(root, Concave)],
        };
        Some((self.prove_all(claims)?, reason.into()))
    }

    fn by_factors(&mut self, expr: &Expr, goal: Inequality) -> Option<Grounds> {
        let factors = self.factors(expr)?.into_iter();
        let claims =
            factors.map(|(base, p)| (base, goal.times(if p.is_positive() { 1.0 } else { -1.0 })));
        let reason = format!(
            "it multiplies powers of {goal} functions, and any divisors are {}",
            goal.times(-1.0)
        );
        Some((self.prove_all(claims)?, reason))
    }

    /// A concave function, or the mass of a log-concave density on an interval.
    fn as_concave(&mut self, expr: &Expr) -> Option<Grounds> {
        let as_mass = self.as_mass(expr).and_then(|limits| self.prove_all(limits)).map(|steps| {
            let reason = "it integrates a log-concave density from a convex or no lower limit to a concave or no upper one";
            (steps, reason.into())
        });
        as_mass
            .or_else(|| Some((self.prove(expr, Concave)?, "it is concave and not negative".into())))
    }

    /// For the integral of a log-concave density over an interval, its finite limits, each with the curvature that
    /// makes it log-concave (Prékopa).
    pub(crate) fn as_mass(&mut self, expr: &Expr) -> Option<Vec<(Expr, Inequality)>> {
        let terms =
            if let Kind::Sum(terms) = expr.kind() { terms } else { std::slice::from_ref(expr) };
        (terms.len() <= 2).then_some(())?;
        let (mut upper, mut lower, mut constant) = (None, None, 0.0);
        for term in terms {
            let (limit, term) = match term.kind() {
                Kind::Negation([operand]) => (&mut lower, operand),
                _ => (&mut upper, term),
            };
            match term.kind() {
                Kind::Constant(array) if array.values().len() == 1 && terms.contains(term) => {
                    constant += array.values()[0];
                }
                Kind::Apply(atom, all) if limit.is_none() => {
                    *limit = Some((INTEGRALS.iter().find(|it| it.0 == atom.name())?, all.first()?));
                }
                _ => return None,
            }
        }
        let is_mass = match (upper, lower) {
            (Some((first, a)), Some((second, b))) => first == second && self.is_at_least(a, b),
            (Some(((_, [least, _]), _)), None) => constant == -least,
            (None, Some(((_, [_, greatest]), _))) => constant == *greatest,
            (None, None) => false,
        };
        let limits = [(upper, Concave), (lower, Convex)].into_iter();
        is_mass.then(|| {
            limits.filter_map(|(limit, curved)| Some((limit?.1.clone(), curved))).collect()
        })
    }

    /// The curvature of the logarithm where the function is positive. A log-concave one may be zero outside that set,
    /// if the set is convex.
    fn by_taking_logarithm(&mut self, expr: &Expr, goal: Inequality) -> Option<Grounds> {
        // One entry's zeros would hide a part of the domain from the others.
        if goal == LogConvex || expr.shape().size() > 1 {
            let mut factors = self.factors(expr)?.into_iter();
            let is_nonzero = |(base, power): (Expr, Rational64)| {
                power.is_negative() || exponent_of(&base).is_some() || self.prover.is_nonzero(&base)
            };
            factors.all(is_nonzero).then_some(())?;
        }
        let log = Function::on(self.logarithm(expr)?, self.domain.constraints.clone()).ok()?;
        let (effort, curved) = (self.effort, Convex.times(goal.sign()));
        let steps = self.prover.budget.lend(2, |budget| {
            let domain = Domain::spending(&log, budget).ok()?;
            let mut prover = Prover::on(Cow::Borrowed(&domain), effort, budget.split(1));
            let steps =
                curved.follows_from(prover.curvature(log.expr())).then(|| prover.steps(log.expr()));
            budget.join(prover.budget);
            Some([domain.into_grounds().written(), steps?].concat())
        })?;
        let reason = format!(
            "wherever it is not zero, its logarithm is {:?} plus a constant, which is {curved}",
            log.expr()
        );
        Some((steps, reason))
    }

    /// The logarithm of an expression's size up to a constant, as a sum over its factors.
    pub(crate) fn logarithm(&mut self, expr: &Expr) -> Option<Expr> {
        let term = |(base, power): (Expr, Rational64)| {
            let weight = power.to_f64().filter(|&it| exponent(it) == Some(power))?;
            let log = exponent_of(&base).unwrap_or_else(|| atoms::log(base));
            Some(if weight.abs() == 1.0 { signed(weight, &log) } else { weight * log })
        };
        self.factors(expr)?.into_iter().map(term).sum()
    }
}

/// The argument of the atom of this name.
fn operand_of<'a>(expr: &'a Expr, name: &str) -> Option<&'a Expr> {
    match expr.kind() {
        Kind::Apply(atom, all) if atom.name() == name => all.first(),
        _ => None,
    }
}

/// For a factor that is a positive multiple of an exponential, the exponent in the form that the rules know best.
fn exponent_of(factor: &Expr) -> Option<Expr> {
    Some(match factor.kind() {
        Kind::Power([base, exponent]) if base == exponent => -atoms::entr(base),
        Kind::Power([base, exponent]) if !exponent.is_constant() => exponent * atoms::log(base),
        Kind::Apply(atom, all) => match (atom.name(), &all[..]) {
            ("exp", [x]) => x.clone(),
            ("normpdf", [x]) => -0.5 * x.pow(2.0),
            ("normcdf", [x]) => atoms::log_normcdf(x),
            ("sigmoid", [x]) => -atoms::logistic(-x),
            ("cosh", [x]) => atoms::logistic(2.0 * x) - x,
            _ => return None,
        },
        _ => return None,
    })
}
