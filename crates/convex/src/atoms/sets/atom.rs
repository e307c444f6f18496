//! The three atoms of a convex set, whose proximal operators all come from its projection.

use std::sync::Arc;

use super::figure::{Figure, length, multiple};
use super::primitives::Inside;
use super::with_fields_folded;
use crate::atom::sloping;
use crate::atoms::cones::require_length;
use crate::atoms::entrywise::Conjugate;
use crate::atoms::registry::numbers;
use crate::atoms::term::{Term, write};
use crate::atoms::{norm2, sum};
use crate::graph::{Entries, Graph, Id};
use crate::{
    Argument, Array, Atom, Constraint, Curvature, Epigraph, Expr, Interval, Monotonicity, Rule,
    Shape,
};

#[derive(Clone, Copy)]
pub(super) enum Role {
    Indicator,
    Support,
    Distance,
}

pub(super) struct OfSet {
    name: String,
    role: Role,
    figure: Figure,
}

impl OfSet {
    pub fn of(role: Role, figure: Figure, arguments: Vec<Expr>) -> Expr {
        let name = format!(
            "{}_{}",
            ["indicator", "support", "dist"][role as usize],
            ["box", "ball", "halfspace", "simplex", "hull"][figure as usize]
        );
        Expr::apply(Arc::new(Self { name, role, figure }), with_fields_folded(arguments))
    }

    fn sibling(&self, role: Role, x: &Expr, fields: &[Expr]) -> Expr {
        Self::of(role, self.figure, [std::slice::from_ref(x), fields].concat())
    }

    /// The conditions under which a vector is in the set.
    fn membership(&self, x: &Expr, fields: &[Expr]) -> Vec<Constraint> {
        match (self.figure, fields) {
            (Figure::Box, [low, high]) => vec![x.at_least(low), x.at_most(high)],
            (Figure::Ball, [centre, radius]) => vec![norm2(x - centre).at_most(radius)],
            (Figure::Halfspace, [normal, offset]) => vec![sum(x * normal).at_most(offset)],
            (Figure::Hull, _) => vec![self.sibling(Role::Distance, x, fields).at_most(0.0)],
            _ => vec![x.at_least(0.0), sum(x).equals(1.0)],
        }
    }

    /// The conditions under which the support function is finite.
    fn barrier_cone(&self, y: &Expr, fields: &[Expr]) -> Vec<Constraint> {
        let (Figure::Halfspace, [normal, _]) = (self.figure, fields) else { return Vec::new() };
        let multiple = multiple(y, normal);
        vec![multiple.at_least(0.0), y.equals(multiple * normal)]
    }

    /// Holds every entry of every point of the set.
    fn extent(&self, fields: &[Argument<'_>]) -> Interval {
        let hull = |place: usize| {
            let each = numbers(fields[place].expr).iter().map(|&it| Interval::around(it));
            each.fold(Interval::EMPTY, Interval::hull)
        };
        match self.figure {
            Figure::Box => hull(0).hull(hull(1)),
            Figure::Ball => hull(0) + hull(1).hull(-hull(1)),
            Figure::Halfspace => Interval::ALL,
            Figure::Simplex => Interval::new(0.0, 1.0),
            Figure::Hull => hull(0),
        }
    }
}

impl Atom for OfSet {
    fn name(&self) -> &str {
        &self.name
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        self.figure.check(arguments).map(|()| Shape::SCALAR)
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write(graph, arguments, |all| {
            let (x, fields) = (&all[0], &all[1..]);
            let (value, slacks) = match self.role {
                Role::Indicator => (x[0].number(0.0), self.figure.slacks(x, fields)),
                Role::Support => self.figure.support(x, fields),
                Role::Distance => (self.figure.distance(x, fields), Vec::new()),
            };
            let centre = if self.figure == Figure::Ball { &fields[0][..] } else { &[] };
            let inside = Inside { slacks: slacks.len() };
            match slacks.is_empty() {
                true => vec![value],
                false => vec![value + Term::opaque(inside, &[&slacks[..], x, centre].concat())],
            }
        })
    }

    fn rule(&self, all: &[Argument<'_>]) -> Rule {
        let mut monotonicity = vec![Monotonicity::Unknown; all.len()];
        let range = match self.role {
            Role::Indicator => Interval::point(0.0),
            Role::Distance => Interval::NONNEGATIVE,
            Role::Support => {
                let extent = self.extent(&all[1..]);
                monotonicity[0] = sloping(extent);
                Interval::point(all[0].expr.shape().rows as f64) * (extent * all[0].range)
            }
        };
        Rule { curvature: Curvature::Convex, monotonicity, range }
    }

    fn domain(&self, all: &[Expr]) -> Vec<Constraint> {
        match self.role {
            Role::Indicator => self.membership(&all[0], &all[1..]),
            Role::Support => self.barrier_cone(&all[0], &all[1..]),
            Role::Distance => Vec::new(),
        }
    }

    fn prox(&self, point: &Array, step: f64, fields: &[Array]) -> Option<Array> {
        let (v, fields) = (point.values(), Vec::from_iter(fields.iter().map(Array::values)));
        let towards = |target: &[f64], share: f64| {
            Vec::from_iter(v.iter().zip(target).map(|(v, it)| it + (1.0 - share) * (v - it)))
        };
        let nearest = match (self.role, self.figure) {
            (Role::Indicator, _) => self.figure.project(v, &fields)?,
            (Role::Distance, _) => {
                let nearest = self.figure.project(v, &fields)?;
                towards(
                    &nearest,
                    (step / length(v.iter().zip(&nearest).map(|(v, p)| v - p))).min(1.0),
                )
            }
            // Moreau's identity would round the result off its ray.
            (Role::Support, Figure::Halfspace) => Figure::excess(v, fields[0], step * fields[1][0]),
            (Role::Support, _) => {
                let scaled = Vec::from_iter(v.iter().map(|v| v / step));
                let nearest = self.figure.project(&scaled, &fields)?;
                v.iter().zip(nearest).map(|(v, p)| v - step * p).collect()
            }
        };
        Some(nearest.into())
    }

    fn conjugate(&self, y: &Expr, fields: &[Expr]) -> Option<Conjugate> {
        let (support, mut domain) =
            (self.sibling(Role::Support, y, fields), self.barrier_cone(y, fields));
        match self.role {
            Role::Support => return Some((0.0.into(), self.membership(y, fields))),
            Role::Distance => domain.push(norm2(y).at_most(1.0)),
            Role::Indicator => {}
        }
        Some((support, domain))
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, all: &[Argument<'_>]) -> Option<Expr> {
        let (x, fields) = (all[0].expr, Vec::from_iter(all[1..].iter().map(|it| it.expr.clone())));
        Some(match self.role {
            Role::Indicator => {
                self.figure.require(problem, x, &fields);
                0.0.into()
            }
            Role::Support => self.figure.above_support(problem, x, &fields),
            Role::Distance => {
                let [nearest, length] = [x.shape(), Shape::SCALAR].map(|it| problem.variable(it));
                self.figure.require(problem, &nearest, &fields);
                require_length(problem, &(x - nearest), &length);
                length
            }
        })
    }
}
