//! Conditions on a product or quotient, as conditions on its factors.

use super::conditions::Need;
use super::cut::VISIT_COST;
use crate::number::plain;
use crate::rules::{Prover, as_power};
use crate::{Constraint, Expr, Kind, Relation, Shape, atoms};

/// The most parts that are looked at for factors.
const MOST_PARTS: usize = 32;

/// Atoms that rise strictly.
const RISING: [&str; 8] = ["exp", "log", "log1p", "logistic", "sigmoid", "sinh", "tanh", "atan"];

/// The factors of a scalar whose product has its sign.
pub(super) struct Factors {
    /// Each, and whether it divides and so cannot be zero.
    all: Vec<(Expr, bool)>,
    is_negated: bool,
}

impl Factors {
    /// Those of an expression, unless it is its own only one or one of them is not known to be defined.
    pub fn of(
        expr: &Expr,
        prover: &mut Prover<'_, '_>,
        undefined: impl Fn(&Expr) -> bool,
    ) -> Option<Self> {
        let mut found = Self { all: Vec::new(), is_negated: false };
        let mut pending = (expr.shape() == Shape::SCALAR).then(|| vec![(expr.clone(), false)])?;
        for _ in 0..MOST_PARTS {
            let Some((part, divides)) = pending.pop() else {
                return found.all.iter().all(|factor| factor.0 != *expr).then_some(found);
            };
            match (part.kind(), as_power(&part)) {
                (Kind::Product([a, b]), None) => {
                    pending.extend([b, a].map(|it| (it.clone(), divides)))
                }
                (Kind::Quotient([a, b]), _) => {
                    pending.extend([(b.clone(), true), (a.clone(), divides)])
                }
                (Kind::Negation([inner]), _) => {
                    found.is_negated ^= true;
                    pending.push((inner.clone(), divides));
                }
                (Kind::Sum(terms), _) if let Some(whole) = as_one_term(terms) => {
                    pending.push((whole, divides))
                }
                _ => {
                    let parts = Expr::parts([&part]);
                    let is_affordable = prover.budget.spend(VISIT_COST * parts.len());
                    (is_affordable && !parts.into_iter().any(&undefined)).then_some(())?;
                    match of_same_sign(&part).or_else(|| prover.factored(&part)) {
                        Some(other) => pending.push((other, divides)),
                        None => found.all.push((part.clone(), divides)),
                    }
                }
            }
        }
        None
    }

    /// Constraints on them that hold just where a need of their product is met, within the prover's domain, and
    /// the constraint that the product then meets.
    pub fn constraints(
        &self,
        need: &Need,
        prover: &mut Prover<'_, '_>,
    ) -> Option<(Vec<Constraint>, Constraint)> {
        let is_strict = match need {
            Need::Holds(constraint) if constraint.relation() == Relation::AtLeast => false,
            Need::Holds(constraint) if constraint.relation() != Relation::Above => return None,
            _ => true,
        };
        let signed = |factor: &Expr, is_negative: bool, is_strict: bool| {
            let relation = if is_strict { Relation::Above } else { Relation::AtLeast };
            match is_negative {
                true => Constraint::new(0.0, relation, factor),
                false => Constraint::new(factor, relation, 0.0),
            }
        };
        let (mut constraints, mut open) = (Vec::new(), Vec::new());
        let mut is_negative = self.is_negated;
        for (factor, divides) in &self.all {
            let avoids_zero = is_strict || *divides;
            // Where a factor may be zero, the others are free.
            let has = |&sign: &bool| prover.implies(&signed(factor, sign, !avoids_zero));
            match [false, true].into_iter().find(has) {
                Some(sign) => {
                    is_negative ^= sign;
                    if !prover.is_nonzero(factor) {
                        constraints.push(signed(factor, sign, true));
                    }
                }
                None => open.push((factor, avoids_zero)),
            }
        }
        match (need, &open[..]) {
            (Need::Nonzero(_), []) => {}
            (Need::Holds(_), []) if !is_negative => {}
            (Need::Holds(_), &[(last, is_strict)]) => {
                constraints.push(signed(last, is_negative, is_strict))
            }
            // Two factors of one sign have that of their sum, or the one that is left if the other is ruled out.
            (Need::Holds(_), &[a, b]) => {
                let sum = if is_negative { a.0 - b.0 } else { a.0 + b.0 };
                let both = |sign| [signed(a.0, sign, a.1), signed(b.0, sign ^ is_negative, b.1)];
                let has = |&sign: &bool| {
                    prover.implies(&signed(&sum, sign, false))
                        || prover.contradicts_all(&both(!sign))
                };
                constraints.extend(both([false, true].into_iter().find(has)?));
            }
            _ => return None,
        }
        let whole = match need {
            Need::Holds(constraint) => constraint.clone(),
            Need::Nonzero(divisor) => signed(divisor, is_negative, true),
        };
        Some((constraints, whole))
    }
}

/// A sum as its only term but zero, or over the divisor of one of its terms: x/y − 1 is (x − y)/y.
fn as_one_term(terms: &[Expr]) -> Option<Expr> {
    (terms.len() <= MOST_PARTS).then_some(())?;
    let mut terms = Vec::from_iter(terms.iter().filter(|term| plain(term) != Some(0.0)));
    if let [only] = terms[..] {
        return Some(only.clone());
    }
    let (place, [top, bottom]) = (terms.iter().enumerate())
        .find_map(|(place, term)| Some((place, as_fraction(term, &mut MOST_PARTS.clone())?)))?;
    terms.remove(place);
    let over_bottom = |term: &Expr| match as_fraction(term, &mut MOST_PARTS.clone()) {
        Some([top, own]) if own == bottom => top,
        _ => term * &bottom,
    };
    let top = terms.into_iter().map(over_bottom).fold(top, |sum, term| sum + term);
    Some(top / bottom).filter(|whole| whole.check().is_ok())
}

/// A term as a dividend and a divisor that varies, if one is among so many `parts` of it.
fn as_fraction(term: &Expr, parts: &mut usize) -> Option<[Expr; 2]> {
    *parts = parts.checked_sub(1)?;
    let places = match term.kind() {
        Kind::Quotient(pair) if !pair[1].is_constant() => return Some(pair.clone()),
        Kind::Quotient(_) | Kind::Negation(_) => 0..1,
        Kind::Product(_) => 0..2,
        _ => return None,
    };
    places.into_iter().find_map(|place| {
        let mut operands = term.operands().to_vec();
        let [top, bottom] = as_fraction(&operands[place], parts)?;
        operands[place] = top;
        Some([term.with_operands(operands), bottom])
    })
}

/// A simpler expression of the same sign, for a tangent, or for a difference of squares or of one rising function.
fn of_same_sign(expr: &Expr) -> Option<Expr> {
    let [a, b] = match expr.kind() {
        Kind::Apply(atom, x) if atom.name() == "tan" => {
            return Some(atoms::sin(&x[0]) / atoms::cos(&x[0]));
        }
        Kind::Sum(terms) if terms.len() == 2 => {
            [0, 1].into_iter().find_map(|at| match terms[at].kind() {
                Kind::Negation([lesser]) => Some([&terms[1 - at], lesser]),
                _ => None,
            })?
        }
        _ => return None,
    };
    if let [Some((a, p)), Some((b, q))] = [a, b].map(as_power) {
        return (p == q && p == 2.into()).then(|| (a - b) * (a + b));
    }
    let [Kind::Apply(f, a), Kind::Apply(g, b)] = [a.kind(), b.kind()] else { return None };
    (f.name() == g.name() && RISING.contains(&f.name())).then(|| &a[0] - &b[0])
}
