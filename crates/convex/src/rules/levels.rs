//! Whether a constraint keeps a convex domain convex.

use super::algebra::{Brackets, TERM_COST};
use super::fact::chain;
use super::order::Bend;
use super::polynomial::ONE;
use super::proof::{Claim, LineId, Reason};
use super::{Effort, Exponent, Proof, Prover, as_power};
use crate::atom::sloping;
use crate::atoms::Definiteness;
use crate::domain::Domain;
use crate::{Argument, Constraint, Curvature, Expr, Kind, Monotonicity, Relation};

/// Why a set is convex, and the lines that this rests on.
type Grounds = (&'static str, Vec<LineId>);

impl<'v> Prover<'_, 'v> {
    /// Whether it is proved that a constraint holds on all of the domain.
    pub fn implies(&mut self, constraint: &Constraint) -> bool {
        let (slack, Some(allowed)) = (constraint.slack(), constraint.allowed()) else {
            return self.definiteness(constraint.slack(), 1.0) >= Definiteness::of(constraint);
        };
        let mut range = self.range(slack);
        if self.effort == Effort::Analysis && range.low <= 0.0 {
            range = self.deepen(slack, 4).range;
        }
        let holds = range.meet(allowed) == range
            || self.effort > Effort::Rules
                && constraint.relation() != Relation::Equal
                && self.follows(slack, ONE, false);
        holds && (constraint.relation() != Relation::Above || self.is_nonzero(slack))
    }

    /// Whether it is proved that a constraint holds nowhere in the domain.
    pub fn excludes(&mut self, constraint: &Constraint) -> bool {
        let range = self.range(constraint.slack());
        constraint.allowed().is_some_and(|allowed| range.meet(allowed).is_empty())
            || constraint.relation() == Relation::Above && range.high <= 0.0
            || self.effort > Effort::Rules && self.contradicts(constraint)
    }

    /// Whether it is proved that the part of the domain that meets a constraint is convex.
    pub fn keeps_convex(&mut self, constraint: &Constraint) -> bool {
        let slack = constraint.slack();
        if self.fact(slack).curvature == Curvature::Affine {
            return true;
        }
        let grounds = match constraint.relation() {
            _ if self.implies(constraint) => Some(("it holds wherever the others do", Vec::new())),
            Relation::AtLeast | Relation::Above => {
                self.has_convex_levels(slack, Monotonicity::Rising)
            }
            Relation::Semidefinite | Relation::Definite => self.has_convex_cone(constraint),
            Relation::Equal => None,
        };
        let Some((reason, lines)) = grounds else { return false };
        let line = self.proof.add(
            Claim::ConvexSet(constraint.clone()),
            if lines.is_empty() { Reason::Because(reason) } else { Reason::Given(reason) },
            lines,
        );
        self.proof.conclusions.push(line);
        true
    }

    /// Assumes a constraint that those on its factors make true.
    pub fn assume_by_factors(&mut self, constraint: Constraint) {
        let reason =
            Reason::Because("it holds just where its factors have the signs that are listed");
        let line = self.proof.add(Claim::ConvexSet(constraint.clone()), reason, Vec::new());
        self.proof.conclusions.push(line);
        self.assume(constraint);
    }

    /// The domain with all that was assumed, and the proof that those constraints keep it convex.
    pub fn into_domain(self) -> (Domain<'v>, Proof) {
        (self.domain.into_owned(), self.proof)
    }

    /// An expression of the same sign without divisors, if it has some and their signs are known.
    pub fn cleared(&mut self, expr: &Expr) -> Option<Expr> {
        let polynomial = self.polynomial(expr, Brackets::Kept)?;
        let cleared = self.without_divisors(&polynomial)?;
        Some(self.bases.sum(&cleared)).filter(|it| it.check().is_ok())
    }

    /// Why the set where a slack is positive, or not negative, is convex.
    fn has_convex_levels(&mut self, slack: &Expr, side: Monotonicity) -> Option<Grounds> {
        self.quasiconcave(slack, side).or_else(|| {
            (self.effort > Effort::Rules).then_some(())?;
            self.balanced(slack).or_else(|| {
                let cleared = self.cleared(slack)?;
                self.quasiconcave(&cleared, side).or_else(|| self.balanced(&cleared))
            })
        })
    }

    /// Why every set is convex on which an expression is above a constant, or below it if `side` is falling.
    fn quasiconcave(&mut self, expr: &Expr, side: Monotonicity) -> Option<Grounds> {
        (side != Monotonicity::Unknown && self.budget.spend(TERM_COST)).then_some(())?;
        let mut fact = self.fact(expr);
        if !fact.through(side).is_concave() && self.effort == Effort::Analysis {
            fact = self.deepen(expr, 4);
        }
        if fact.through(side).is_concave() {
            let reason = "it bounds a concave function from below, or a convex one from above";
            return Some((reason, Vec::from_iter(fact.line)));
        }
        if fact.trend.is_monotone() {
            return Some(("it bounds a monotone function of one variable", Vec::new()));
        }
        let (inner, monotonicity) = self.only_operand(expr)?;
        self.quasiconcave(inner, chain(side, monotonicity))
    }

    /// The one operand that varies, and how each entry moves with its entry.
    fn only_operand<'e>(&mut self, expr: &'e Expr) -> Option<(&'e Expr, Monotonicity)> {
        if let Some((base, exponent)) = as_power(expr) {
            let rule = Exponent::Fraction(exponent).rule(self.range(base));
            return Some((base, rule.monotonicity[0]));
        }
        let mut varying = expr.operands().iter().enumerate().filter(|it| !it.1.is_constant());
        let ((place, inner), None) = (varying.next()?, varying.next()) else { return None };
        let monotonicity = match expr.kind() {
            Kind::Sum(_) => Monotonicity::Rising,
            Kind::Negation(_) => Monotonicity::Falling,
            Kind::Product(pair) => sloping(self.range(&pair[1 - place])),
            Kind::Apply(atom, arguments) if atom.is_entrywise() => {
                let seen = arguments.iter().map(|expr| Argument { expr, range: self.range(expr) });
                *atom.rule(&Vec::from_iter(seen)).monotonicity.get(place)?
            }
            _ => return None,
        };
        Some((inner, monotonicity))
    }

    /// A slack whose positive terms are concave of an order in which its negative ones are convex, as x*y − z^2.
    fn balanced(&mut self, slack: &Expr) -> Option<Grounds> {
        let terms =
            if let Kind::Sum(terms) = slack.kind() { terms } else { std::slice::from_ref(slack) };
        let (mut greater, mut lesser) = (Vec::new(), Vec::new());
        for term in terms {
            match sloping(self.range(term)) {
                Monotonicity::Rising => greater.push(term),
                Monotonicity::Falling => lesser.push(term),
                Monotonicity::Unknown => return None,
            }
        }
        let (_, lines) = self.order_of_difference(&greater, &lesser, Bend::Concave)?;
        Some(("one power of both sides leaves a concave function above a convex one", lines))
    }
}
