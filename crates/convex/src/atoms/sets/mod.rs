//! Functions of a simple set: its indicator, its support function, and the distances to its nearest and farthest points.

mod atom;
mod figure;
mod primitives;

use super::registry::Build::Any;
use super::registry::{Table, folded};
use super::{abs, max, maximum, min, norm2};
use crate::{Array, Expr, Shape};
use atom::{OfSet, Role};
use figure::Figure;

/// Each convex figure has three atoms. The other functions are expressions in norms.
macro_rules! table {
    ($($name:literal $figure:ident),*) => {
        &[$(
            (concat!("indicator_", $name), Any(|x| OfSet::of(Role::Indicator, Figure::$figure, x))),
            (concat!("support_", $name), Any(|x| OfSet::of(Role::Support, Figure::$figure, x))),
            (concat!("dist_", $name), Any(|x| OfSet::of(Role::Distance, Figure::$figure, x))),
        )*
            ("farthest_box", Any(|x| farthest(Figure::Box, x))),
            ("farthest_ball", Any(|x| farthest(Figure::Ball, x))),
            ("farthest_simplex", Any(|x| farthest(Figure::Simplex, x))),
            ("farthest_hull", Any(|x| farthest(Figure::Hull, x))),
            ("farthest_points", Any(|x| farthest(Figure::Hull, x))),
            ("support_points", Any(|x| OfSet::of(Role::Support, Figure::Hull, x))),
            ("dist_points", Any(to_nearest_point)),
            ("indicator_points", Any(among_points)),
        ]
    };
}

pub(super) const NAMED: &Table =
    table!("box" Box, "ball" Ball, "halfspace" Halfspace, "simplex" Simplex, "hull" Hull);

/// A set of vectors. A number stands for a vector of equal entries.
///
/// In text, the set's name follows the function's and its fields follow the vector: `dist_ball(x, centre, radius)`,
/// `indicator_box(x, low, high)`, `support_simplex(y)`, `farthest_points(x, P)`.
#[derive(Clone, Debug, PartialEq)]
pub enum Set {
    /// The vectors between two corners.
    Box {
        /// The least value of each entry.
        low: Array,
        /// The greatest.
        high: Array,
    },
    /// A Euclidean ball.
    Ball {
        /// Its centre.
        centre: Array,
        /// Its radius.
        radius: f64,
    },
    /// The x with normal·x ≤ offset.
    Halfspace {
        /// It points out of the set.
        normal: Array,
        /// The bound.
        offset: f64,
    },
    /// The vectors whose entries are not negative and sum to 1.
    Simplex,
    /// The convex hull of the rows.
    Hull(Array),
    /// The rows themselves, a set that is not convex unless they are all the same.
    Points(Array),
}

impl Set {
    /// 0 in the set. Other points are outside its domain.
    pub fn indicator(&self, x: impl Into<Expr>) -> Expr {
        match (self, self.with(x)) {
            (Self::Points(_), (_, all)) => among_points(all),
            (_, (figure, all)) => OfSet::of(Role::Indicator, figure, all),
        }
    }

    /// The greatest inner product of `y` with a point of the set.
    pub fn support(&self, y: impl Into<Expr>) -> Expr {
        let (figure, all) = self.with(y);
        OfSet::of(Role::Support, figure, all)
    }

    /// The Euclidean distance to the nearest point of the set.
    pub fn distance(&self, x: impl Into<Expr>) -> Expr {
        match (self, self.with(x)) {
            (Self::Points(_), (_, all)) => to_nearest_point(all),
            (_, (figure, all)) => OfSet::of(Role::Distance, figure, all),
        }
    }

    /// The Euclidean distance to the farthest point of the set, which a halfspace lacks.
    pub fn farthest(&self, x: impl Into<Expr>) -> Expr {
        let (figure, all) = self.with(x);
        farthest(figure, all)
    }

    /// The figure of its convex hull, and the arguments of a function of that.
    fn with(&self, x: impl Into<Expr>) -> (Figure, Vec<Expr>) {
        let (figure, fields) = match self.clone() {
            Self::Box { low, high } => (Figure::Box, vec![low, high]),
            Self::Ball { centre, radius } => (Figure::Ball, vec![centre, radius.into()]),
            Self::Halfspace { normal, offset } => (Figure::Halfspace, vec![normal, offset.into()]),
            Self::Simplex => (Figure::Simplex, vec![]),
            Self::Hull(rows) | Self::Points(rows) => (Figure::Hull, vec![rows]),
        };
        (figure, [x.into()].into_iter().chain(fields.into_iter().map(Expr::from)).collect())
    }
}

/// The expression that `build` makes of the vector and the figure's fields, or else their fault.
fn checked(
    name: &str,
    figure: Figure,
    arguments: Vec<Expr>,
    build: impl FnOnce(&Expr, &[Expr]) -> Expr,
) -> Expr {
    let all = with_fields_folded(arguments);
    match (all.iter().find(|it| it.check().is_err()), figure.check(&all)) {
        (Some(invalid), _) => invalid.clone(),
        (_, Err(cause)) => Expr::invalid(&format!("{name} {cause}")),
        _ => build(&all[0], &all[1..]),
    }
}

fn with_fields_folded(arguments: Vec<Expr>) -> Vec<Expr> {
    arguments.into_iter().zip(0..).map(|(it, at)| if at == 0 { it } else { folded(it) }).collect()
}

fn farthest(figure: Figure, arguments: Vec<Expr>) -> Expr {
    checked("the distance to the farthest point", figure, arguments, |x, fields| match figure {
        Figure::Box => norm2(maximum(abs(x - &fields[0]), abs(x - &fields[1]))),
        Figure::Ball => norm2(x - &fields[0]) + &fields[1],
        Figure::Halfspace => Expr::invalid("a halfspace has no farthest point"),
        Figure::Simplex => {
            let corner = |at: usize| Array::from_fn(x.shape(), |i, _| f64::from(i == at));
            max(Expr::stack((0..x.shape().rows).map(|at| norm2(x - corner(at)))))
        }
        Figure::Hull => max(distances(x, &fields[0])),
    })
}

fn to_nearest_point(arguments: Vec<Expr>) -> Expr {
    checked("dist_points", Figure::Hull, arguments, |x, fields| min(distances(x, &fields[0])))
}

fn among_points(arguments: Vec<Expr>) -> Expr {
    checked("indicator_points", Figure::Hull, arguments, |x, fields| {
        Set::Halfspace { normal: 1.0.into(), offset: 0.0 }.indicator(min(distances(x, &fields[0])))
    })
}

/// The distance to each row.
fn distances(x: &Expr, rows: &Expr) -> Expr {
    let Shape { columns, .. } = rows.shape();
    let rows = super::registry::numbers(rows).chunks(columns);
    Expr::stack(rows.map(|row| norm2(x - row.to_vec())))
}
