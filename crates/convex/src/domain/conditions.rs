//! The conditions that make up a domain.

use std::fmt;

use crate::rules::{Exponent, as_power};
use crate::{Constraint, Expr, Function, Interval, Kind, Relation};

/// What must hold.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Need {
    Holds(Constraint),
    /// No entry is zero.
    Nonzero(Expr),
}

/// Something that must hold, and why.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Condition {
    pub need: Need,
    /// The part that is undefined without it, unless it was given.
    pub source: Option<Expr>,
}

impl Condition {
    /// Those of a function: each given one after those that it needs itself, and then those of the expression, inner
    /// parts first.
    pub fn all(function: &Function) -> Vec<Self> {
        let mut given = function.constraints().iter().peekable();
        let mut all = Vec::new();
        let slacks = function.constraints().iter().map(Constraint::slack);
        let stated = |it: &Constraint| Self { need: Need::Holds(it.clone()), source: None };
        Expr::walk(slacks.chain([function.expr()]), |part| {
            needs(part, &mut |need| all.push(Self { need, source: Some(part.clone()) }));
            all.extend(given.next_if(|it| it.slack().address() == part.address()).map(stated));
        });
        all.extend(given.map(stated));
        all
    }

    /// The expression that it tests.
    pub fn subject(&self) -> &Expr {
        match &self.need {
            Need::Holds(constraint) => constraint.slack(),
            Need::Nonzero(divisor) => divisor,
        }
    }
}

impl fmt::Display for Condition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.need {
            Need::Holds(constraint) => f.write_str(&constraint.brief())?,
            Need::Nonzero(divisor) => write!(f, "{divisor:?} != 0")?,
        }
        self.source.iter().try_for_each(|source| write!(f, ", which {source:?} needs"))
    }
}

/// Reports what the last operation of an expression needs of its operands.
fn needs(expr: &Expr, report: &mut dyn FnMut(Need)) {
    match expr.kind() {
        Kind::Apply(atom, arguments) => {
            for constraint in atom.domain(arguments) {
                match constraint.relation() == Relation::Above && is_size(constraint.slack()) {
                    true => nonzero(constraint.slack(), report),
                    false => report(Need::Holds(constraint)),
                }
            }
        }
        Kind::Quotient([_, divisor]) => nonzero(divisor, report),
        Kind::Power([base, exponent]) => match Exponent::all(exponent, Interval::ALL).as_deref() {
            None if base == exponent => report(Need::Holds(base.at_least(0.0))),
            None => report(Need::Holds(base.above(0.0))),
            Some(&[exponent]) => of_power(base, exponent, report),
            Some(exponents) => {
                let shape = base.shape();
                for (place, &exponent) in exponents.iter().enumerate() {
                    let entry = || base.entry(place / shape.columns, place % shape.columns);
                    of_power(
                        &if shape.size() == 1 { base.clone() } else { entry() },
                        exponent,
                        report,
                    );
                }
            }
        },
        _ => {}
    }
}

/// Whether it is an absolute value or an even power, which is positive unless it is zero.
fn is_size(expr: &Expr) -> bool {
    matches!(expr.kind(), Kind::Apply(atom, _) if atom.name() == "abs")
        || as_power(expr).is_some_and(|(_, power)| power.is_integer() && power.numer() % 2 == 0)
}

fn of_power(base: &Expr, exponent: Exponent, report: &mut dyn FnMut(Need)) {
    let relation = match exponent {
        Exponent::Fraction(p) if p.is_integer() && *p.numer() < 0 => return nonzero(base, report),
        Exponent::Fraction(p) if p.is_integer() => return,
        Exponent::Fraction(p) if *p.numer() > 0 => Relation::AtLeast,
        _ => Relation::Above,
    };
    report(Need::Holds(Constraint::new(base, relation, 0.0)));
}

/// Reports the factors of a divisor, none of which may be zero.
fn nonzero(divisor: &Expr, report: &mut dyn FnMut(Need)) {
    let (mut factors, mut seen) = (vec![divisor], rustc_hash::FxHashSet::default());
    while let Some(factor) = factors.pop() {
        match (factor.kind(), as_power(factor)) {
            (Kind::Constant(array), _) if !array.values().contains(&0.0) => {}
            (_, Some((base, exponent))) => factors.extend((*exponent.numer() > 0).then_some(base)),
            (Kind::Product([a, b]), _) if seen.insert(factor.address()) => factors.extend([b, a]),
            (Kind::Product(_), _) => {}
            (Kind::Negation([top]) | Kind::Quotient([top, _]), _) => factors.push(top),
            (Kind::Apply(atom, inner), _) if atom.name() == "abs" => factors.push(&inner[0]),
            _ => report(Need::Nonzero(factor.clone())),
        }
    }
}
