//! The geometry of each convex set. Its fields are constant arguments, after the vector.

use rankwise_linalg::project_on_simplex;

use super::primitives::{Polytope, hull_weights};
use crate::atoms::cones::{above_all, require_length};
use crate::atoms::registry::{numbers, wrong_count};
use crate::atoms::term::{Term, pairwise};
use crate::atoms::{sum, sum_squares};
use crate::{Cone, Epigraph, Expr, Shape};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Figure {
    Box,
    Ball,
    Halfspace,
    Simplex,
    Hull,
}

/// A field's entry at this place. A number is at every place.
fn at<T: Copy>(field: &[T], place: usize) -> T {
    field[place % field.len()]
}

pub(super) fn length(x: impl Iterator<Item = f64>) -> f64 {
    x.fold(0.0, libm::hypot)
}

fn norm<'a>(x: impl Iterator<Item = Term<'a>>) -> Term<'a> {
    Term::sum(x.map(|it| it.pow(2))).pow((1, 2))
}

fn inner<'a>(x: &[Term<'a>], field: &[Term<'a>]) -> Term<'a> {
    Term::sum(x.iter().zip(0..).map(|(&x, i)| x * at(field, i)))
}

fn positive_part(x: Term<'_>) -> Term<'_> {
    x.max(x.number(0.0))
}

/// The multiple of a halfspace's normal that is nearest to y.
pub(super) fn multiple(y: &Expr, normal: &Expr) -> Expr {
    sum(y * normal) / sum_squares(Expr::from(vec![1.0; y.shape().rows]) * normal)
}

impl Figure {
    /// What is wrong with a vector and these fields.
    pub fn check(self, arguments: &[Expr]) -> Result<(), String> {
        let (count, wanted) = match self {
            Self::Box => (3, "a vector, a lower corner and an upper corner"),
            Self::Ball => (3, "a vector, a centre and a radius"),
            Self::Halfspace => (3, "a vector, a normal and an offset"),
            Self::Simplex => (1, "one vector"),
            Self::Hull => (2, "a vector and a matrix whose rows are points"),
        };
        if arguments.len() != count {
            return Err(wrong_count(wanted, arguments) + " arguments");
        }
        let (x, fields) = (arguments[0].shape(), &arguments[1..]);
        if let Some(varying) = fields.iter().find(|field| numbers(field).is_empty()) {
            return Err(format!("needs a constant set, but {varying:?} varies"));
        }
        let fits = |field: &Expr| [x, Shape::SCALAR].contains(&field.shape());
        let have_shapes = match (self, fields) {
            (Self::Ball | Self::Halfspace, [a, b]) => fits(a) && b.shape() == Shape::SCALAR,
            (Self::Hull, [rows]) => rows.shape().columns == x.rows,
            _ => fields.iter().all(fits),
        };
        let field = |place: usize| numbers(&fields[place]);
        match self {
            _ if x.columns > 1 || !have_shapes => {
                let shapes = Vec::from_iter(arguments.iter().map(|it| it.shape().to_string()));
                Err(format!("takes {wanted} that fit, not {}", shapes.join(", ")))
            }
            Self::Box if (0..x.rows).any(|i| at(field(0), i) > at(field(1), i)) => {
                Err("has an empty box: a lower bound is above its upper bound".into())
            }
            Self::Ball if field(1)[0] < 0.0 => Err("needs a radius that is not negative".into()),
            Self::Halfspace if field(0).iter().all(|&it| it == 0.0) => {
                Err("needs a normal that is not zero".into())
            }
            _ => Ok(()),
        }
    }

    /// The nearest point.
    pub fn project(self, x: &[f64], fields: &[&[f64]]) -> Option<Vec<f64>> {
        let each = |entry: &dyn Fn(usize) -> f64| Vec::from_iter((0..x.len()).map(entry));
        Some(match (self, fields) {
            (Self::Box, [low, high]) => each(&|i| x[i].clamp(at(low, i), at(high, i))),
            (Self::Ball, [centre, radius]) => {
                match length((0..x.len()).map(|i| x[i] - at(centre, i))) {
                    far if far <= radius[0] => x.to_vec(),
                    far => each(&|i| at(centre, i) + (x[i] - at(centre, i)) * (radius[0] / far)),
                }
            }
            // The second pass removes the rounding of the first, which is in proportion to the distance.
            (Self::Halfspace, [normal, offset]) => (0..2).fold(x.to_vec(), |x, _| {
                let excess = Self::excess(&x, normal, offset[0]);
                each(&|i| x[i] - excess[i])
            }),
            (Self::Hull, [rows]) => {
                let weights = hull_weights(x, rows)?;
                each(&|i| weights.iter().zip(rows.chunks(x.len())).map(|(w, p)| w * p[i]).sum())
            }
            _ => {
                let mut nearest = x.to_vec();
                project_on_simplex(&mut nearest).ok()?;
                nearest
            }
        })
    }

    /// The step to a point from the nearest one of a halfspace.
    pub fn excess(x: &[f64], normal: &[f64], offset: f64) -> Vec<f64> {
        let normal = || (0..x.len()).map(|i| at(normal, i));
        let (height, size) = (normal().zip(x).map(|(a, x)| a * x).sum::<f64>(), length(normal()));
        normal().map(|a| (height - offset).max(0.0) / size * (a / size)).collect()
    }

    /// Lengths, none of which is negative just if the point is in the set.
    pub fn slacks<'a>(self, x: &[Term<'a>], fields: &[Vec<Term<'a>>]) -> Vec<Term<'a>> {
        let places = 0..x.len();
        match (self, fields) {
            (Self::Box, [low, high]) => {
                places.flat_map(|i| [x[i] - at(low, i), at(high, i) - x[i]]).collect()
            }
            (Self::Ball, [centre, radius]) => {
                vec![radius[0] - norm(places.map(|i| x[i] - at(centre, i)))]
            }
            (Self::Halfspace, [normal, offset]) => {
                vec![(offset[0] - inner(x, normal)) / norm(places.map(|i| at(normal, i)))]
            }
            (Self::Hull, _) => vec![-self.distance(x, fields)],
            _ => {
                let surplus = Term::sum(x.iter().copied()) - x[0].number(1.0);
                [x, &[surplus, -surplus]].concat()
            }
        }
    }

    pub fn distance<'a>(self, x: &[Term<'a>], fields: &[Vec<Term<'a>>]) -> Term<'a> {
        let outside = || self.slacks(x, fields).into_iter().map(|slack| positive_part(-slack));
        match self {
            Self::Box => norm(outside()),
            Self::Ball | Self::Halfspace => Term::sum(outside()),
            Self::Simplex | Self::Hull => {
                let rows = fields.first().map(|rows| rows.iter().map(|it| it.value()).collect());
                Term::opaque(Polytope(rows), x)
            }
        }
    }

    /// The support function, and slacks that are not negative where it is finite.
    pub fn support<'a>(
        self,
        y: &[Term<'a>],
        fields: &[Vec<Term<'a>>],
    ) -> (Term<'a>, Vec<Term<'a>>) {
        let places = 0..y.len();
        let value = match (self, fields) {
            (Self::Box, [low, high]) => {
                Term::sum(places.map(|i| (y[i] * at(low, i)).max(y[i] * at(high, i))))
            }
            (Self::Ball, [centre, radius]) => {
                inner(y, centre) + radius[0] * norm(y.iter().copied())
            }
            (Self::Halfspace, [normal, offset]) => {
                let square = Term::sum(places.clone().map(|i| at(normal, i).pow(2)));
                let multiple = inner(y, normal) / square;
                let strays = places.map(|i| y[i] - multiple * at(normal, i));
                let slacks = strays.flat_map(|it| [it, -it]).chain([multiple * square.pow((1, 2))]);
                return (multiple * offset[0], slacks.collect());
            }
            (Self::Hull, [rows]) => {
                pairwise(&Vec::from_iter(rows.chunks(y.len()).map(|row| inner(y, row))), Term::max)
            }
            _ => pairwise(y, Term::max),
        };
        (value, Vec::new())
    }

    /// Requires an affine vector to lie in the set.
    pub fn require(self, problem: &mut dyn Epigraph, x: &Expr, fields: &[Expr]) {
        match (self, fields) {
            (Self::Box, [low, high]) => {
                problem.require(Expr::stack([x - low, high - x]), Cone::Nonnegative);
            }
            (Self::Ball, [centre, radius]) => require_length(problem, &(x - centre), radius),
            (Self::Halfspace, [normal, offset]) => {
                problem.require(offset - sum(x * normal), Cone::Nonnegative);
            }
            (Self::Hull, [rows]) => {
                let weights = problem.variable(Shape::vector(rows.shape().rows));
                Self::Simplex.require(problem, &weights, &[]);
                problem.require(x - rows.transpose().matmul(weights), Cone::Zero);
            }
            _ => {
                problem.require(x.clone(), Cone::Nonnegative);
                problem.require(sum(x) - 1.0, Cone::Zero);
            }
        }
    }

    /// A bound on the support function of an affine vector.
    pub fn above_support(self, problem: &mut dyn Epigraph, y: &Expr, fields: &[Expr]) -> Expr {
        match (self, fields) {
            (Self::Box, [low, high]) => sum(above_all(problem, y.shape(), &[y * low, y * high])),
            (Self::Ball, [centre, radius]) => {
                let length = problem.variable(Shape::SCALAR);
                require_length(problem, y, &length);
                sum(y * centre) + radius * length
            }
            (Self::Halfspace, [normal, offset]) => {
                let multiple = above_all(problem, Shape::SCALAR, &[0.0.into()]);
                problem.require(y - &multiple * normal, Cone::Zero);
                offset * multiple
            }
            (Self::Hull, [rows]) => above_all(problem, Shape::SCALAR, &[rows.matmul(y)]),
            _ => above_all(problem, Shape::SCALAR, std::slice::from_ref(y)),
        }
    }
}
