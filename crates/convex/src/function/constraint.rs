//! Conditions on variables.

use std::fmt;

use crate::{Expr, Interval, Kind};

/// How the greater side of a constraint compares with the lesser.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Relation {
    /// Each entry is equal.
    Equal,
    /// Each entry is at least as great.
    AtLeast,
    /// Each entry is greater.
    Above,
    /// The difference is positive semidefinite.
    Semidefinite,
    /// The difference is positive definite.
    Definite,
}

/// A comparison of two expressions.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Constraint {
    sides: [Expr; 2],
    relation: Relation,
    slack: Expr,
}

impl Constraint {
    /// That `greater` stands in this relation to `lesser`.
    pub fn new(greater: impl Into<Expr>, relation: Relation, lesser: impl Into<Expr>) -> Self {
        let sides = [greater.into(), lesser.into()];
        let is_zero = matches!(sides[1].kind(), Kind::Constant(array) if array.values() == [0.0]);
        let mut slack = if is_zero { sides[0].clone() } else { &sides[0] - &sides[1] };
        let shape = slack.shape();
        if matches!(relation, Relation::Semidefinite | Relation::Definite)
            && shape.rows != shape.columns
        {
            slack = Expr::invalid(&format!(
                "only a square matrix can be definite, and {slack:?} is {shape}"
            ));
        }
        Self { sides, relation, slack }
    }

    /// The greater side and the lesser.
    pub fn sides(&self) -> &[Expr; 2] {
        &self.sides
    }

    /// How they compare.
    pub fn relation(&self) -> Relation {
        self.relation
    }

    /// The greater side minus the lesser.
    pub fn slack(&self) -> &Expr {
        &self.slack
    }

    /// Its text, with sides cut short if they are long.
    pub fn brief(&self) -> String {
        self.written(Expr::brief)
    }

    /// A closed interval in which it keeps each entry of its slack, if it works entry by entry.
    pub(crate) fn allowed(&self) -> Option<Interval> {
        match self.relation {
            Relation::Equal => Some(Interval::point(0.0)),
            Relation::AtLeast | Relation::Above => Some(Interval::NONNEGATIVE),
            Relation::Semidefinite | Relation::Definite => None,
        }
    }

    fn written(&self, text: fn(&Expr) -> String) -> String {
        let (sign, mirrored) = match self.relation {
            Relation::Equal => ("==", "=="),
            Relation::AtLeast => (">=", "<="),
            Relation::Above => (">", "<"),
            Relation::Semidefinite => (">>=", "<<="),
            Relation::Definite => (">>", "<<"),
        };
        match &self.sides {
            [greater, lesser] if greater.is_constant() => {
                format!("{} {mirrored} {}", text(lesser), text(greater))
            }
            [greater, lesser] => format!("{} {sign} {}", text(greater), text(lesser)),
        }
    }
}

impl fmt::Display for Constraint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.written(Expr::to_string))
    }
}

impl Expr {
    /// That each entry is at least the other's.
    pub fn at_least(&self, other: impl Into<Self>) -> Constraint {
        Constraint::new(self, Relation::AtLeast, other)
    }

    /// That each entry is at most the other's.
    pub fn at_most(&self, other: impl Into<Self>) -> Constraint {
        Constraint::new(other, Relation::AtLeast, self)
    }

    /// That each entry is greater than the other's.
    pub fn above(&self, other: impl Into<Self>) -> Constraint {
        Constraint::new(self, Relation::Above, other)
    }

    /// That each entry is less than the other's.
    pub fn below(&self, other: impl Into<Self>) -> Constraint {
        Constraint::new(other, Relation::Above, self)
    }

    /// That each entry equals the other's.
    pub fn equals(&self, other: impl Into<Self>) -> Constraint {
        Constraint::new(self, Relation::Equal, other)
    }
}
