//! The form in which an atom of a matrix is defined.

use std::sync::Arc;

use super::is_symmetric;
use crate::atoms::entrywise::Conjugate;
use crate::atoms::registry::wrong_count;
use crate::atoms::term::{Term, write};
use crate::graph::{Entries, Graph, Id};
use crate::{
    Argument, Array, Atom, Constraint, Curvature, Epigraph, Expr, Interval, Monotonicity, Relation,
    Rule, Shape,
};

/// It gets the entries of each argument, and the shape of the first.
type Formula = for<'a> fn(&[Vec<Term<'a>>], Shape) -> Vec<Term<'a>>;

/// It gets the arguments, and gives what [`Atom::epigraph`] does.
type Bound = fn(&mut dyn Epigraph, &[Expr]) -> Expr;

/// The parts of an [`Atom`]. What the semidefinite order adds to its rule is the prover's knowledge.
#[derive(Clone, Copy)]
pub(super) struct Definition {
    pub name: &'static str,
    pub arity: usize,
    pub shape: fn(&[Expr]) -> Result<Shape, String>,
    pub formula: Formula,
    pub curvature: Curvature,
    pub range: fn(&Argument<'_>) -> Interval,
    pub domain: fn(&[Expr]) -> Vec<Constraint>,
    pub prox: fn(&Array, f64, &[Array]) -> Option<Array>,
    pub conjugate: fn(&Expr, &[Expr]) -> Option<Conjugate>,
    pub epigraph: Option<Bound>,
}

/// A scalar function of one symmetric matrix, of which nothing is known.
pub(super) const PLAIN: Definition = Definition {
    name: "",
    arity: 1,
    shape: |x| symmetric(&x[0]).map(|_| Shape::SCALAR),
    formula: |x, _| x[0].clone(),
    curvature: Curvature::Unknown,
    range: |_| Interval::ALL,
    domain: |_| Vec::new(),
    prox: |_, _, _| None,
    conjugate: |_, _| None,
    epigraph: None,
};

impl Definition {
    pub fn of(self, arguments: impl Into<Vec<Expr>>) -> Expr {
        Expr::apply(Arc::new(self), arguments.into())
    }
}

impl Atom for Definition {
    fn name(&self) -> &str {
        self.name
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        match self.arity {
            arity if arity == arguments.len() => (self.shape)(arguments),
            1 => Err(wrong_count("one argument", arguments)),
            _ => Err(wrong_count("two arguments", arguments)),
        }
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write(graph, arguments, |all| (self.formula)(all, arguments[0].shape))
    }

    fn rule(&self, arguments: &[Argument<'_>]) -> Rule {
        // The affine ones only pick and add entries.
        let is_affine = self.curvature == Curvature::Affine;
        let way = if is_affine { Monotonicity::Rising } else { Monotonicity::Unknown };
        let range = (self.range)(&arguments[0]);
        Rule { curvature: self.curvature, monotonicity: vec![way; self.arity], range }
    }

    fn domain(&self, arguments: &[Expr]) -> Vec<Constraint> {
        (self.domain)(arguments)
    }

    fn prox(&self, point: &Array, step: f64, parameters: &[Array]) -> Option<Array> {
        (self.prox)(point, step, parameters)
    }

    fn conjugate(&self, dual: &Expr, parameters: &[Expr]) -> Option<Conjugate> {
        (self.conjugate)(dual, parameters)
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, arguments: &[Argument<'_>]) -> Option<Expr> {
        let arguments = Vec::from_iter(arguments.iter().map(|it| it.expr.clone()));
        match self.curvature {
            Curvature::Affine => Some(self.of(arguments)),
            _ => Some(self.epigraph?(problem, &arguments)),
        }
    }
}

/// The shape of a matrix that must be square.
pub(super) fn square(x: &Expr) -> Result<Shape, String> {
    match x.shape() {
        shape if shape.rows == shape.columns => Ok(shape),
        shape => Err(format!("takes a square matrix, but {x:?} is {shape}")),
    }
}

/// The shape of a matrix that must be symmetric.
pub(super) fn symmetric(x: &Expr) -> Result<Shape, String> {
    let shape = square(x)?;
    is_symmetric(x).then_some(shape).ok_or_else(|| {
        format!("takes a matrix that is symmetric as written, such as (M + M')/2, but {x:?} is not")
    })
}

/// Refuses a matrix with more rows than this.
pub(super) fn at_most(rows: usize, shape: Shape) -> Result<Shape, String> {
    match shape.rows <= rows {
        true => Ok(shape),
        false => Err(format!("takes at most {rows} rows, not {shape}")),
    }
}

pub(super) fn definite(x: impl Into<Expr>) -> Constraint {
    Constraint::new(x, Relation::Definite, 0.0)
}

pub(super) fn semidefinite(x: impl Into<Expr>) -> Constraint {
    Constraint::new(x, Relation::Semidefinite, 0.0)
}
