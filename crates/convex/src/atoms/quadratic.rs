//! Sums of squares and quadratic forms.

use std::sync::{Arc, OnceLock};

use rankwise_linalg::{Mat, symmetric_eigen};

use super::cones::require_length;
use super::definite::form_curvature;
use super::entrywise::Conjugate;
use super::reduction::{Reduction, everywhere, rule_of, total, vector};
use super::registry::{Build, Table, numbers};
use super::term::{Term, write};
use crate::Curvature::{self, Affine, Concave, Convex};
use crate::Monotonicity::{Falling, Unknown};
use crate::atom::sloping;
use crate::graph::Unary::Positive;
use crate::graph::{Entries, FEW_ENTRIES, Graph, Id, Lowered};
use crate::{Argument, Array, Atom, Epigraph, Expr, Interval, Kind, Rule, Shape, Variables};

pub(super) const NAMED: &Table = &[
    ("sum_squares", Build::Any(|x| SUM_SQUARES.of_text(x))),
    ("quad_over_lin", Build::Any(|x| QUAD_OVER_LIN.of_text(x))),
    ("quad_form", Build::Two(quad_form)),
];

/// The sum of the entries' squares.
pub fn sum_squares(x: impl Into<Expr>) -> Expr {
    SUM_SQUARES.of(vec![x.into()])
}

/// The sum of the squares of x's entries, divided by a scalar y > 0.
pub fn quad_over_lin(x: impl Into<Expr>, y: impl Into<Expr>) -> Expr {
    QUAD_OVER_LIN.of(vec![x.into(), y.into()])
}

/// xᵀPx. If P is a matrix of numbers, its symmetric part is proved semidefinite or not, with no tolerance.
pub fn quad_form(x: impl Into<Expr>, p: impl Into<Expr>) -> Expr {
    let (x, p) = (x.into(), p.into());
    match (literal(&p), fits(&x, &p)) {
        (Some(p), _) => Expr::apply(Arc::new(Form::default()), vec![x, p]),
        (None, Err(cause)) if p.check().is_ok() => Expr::invalid(&format!("quad_form {cause}")),
        (None, _) => x.transpose().matmul(p.matmul(&x)),
    }
}

fn fits(x: &Expr, p: &Expr) -> Result<Shape, String> {
    let (x, p) = (x.shape(), p.shape());
    match x.columns == 1 && p == (Shape { rows: x.rows, columns: x.rows }) {
        true => Ok(Shape::SCALAR),
        false => Err(format!("takes a vector and a square matrix of its size, not {x} and {p}")),
    }
}

/// The matrix as one constant, if its entries are numbers that need no arithmetic, which would round them.
pub(super) fn literal(matrix: &Expr) -> Option<Expr> {
    if let Kind::Constant(_) = matrix.kind() {
        return Some(matrix.clone());
    } else if matches!(matrix.kind(), Kind::MatrixProduct(_)) && matrix.shape().size() > FEW_ENTRIES
    {
        return None;
    }
    let none = Variables::default();
    let mut lowered = Lowered::new(&none);
    let ids = lowered.add(matrix).ok()?.ids;
    let values = ids.iter().map(|&id| lowered.graph.as_constant(id)).collect::<Option<_>>()?;
    Some(Array::new(matrix.shape(), values).ok()?.into())
}

fn squares(x: &[Argument<'_>]) -> Interval {
    total(x, |x| x.pow(2.into()))
}

/// A bound on ‖x‖²/y.
fn above_squares(problem: &mut dyn Epigraph, x: Expr, y: &Expr) -> Expr {
    let t = problem.variable(Shape::SCALAR);
    require_length(problem, &Expr::stack([&t - y, 2.0 * x]), &(&t + y));
    t
}

static SUM_SQUARES: Reduction = Reduction {
    name: "sum_squares",
    parameter: None,
    formula: |x, _| Term::sum(x.iter().map(|x| x.pow(2))),
    rule: |x, _| rule_of(Convex, x, sloping, squares(x)),
    domain: everywhere,
    prox: |v, t, _| Some(v.iter().map(|v| v / (1.0 + 2.0 * t)).collect()),
    conjugate: |y, _| Some((sum_squares(y) / 4.0, vec![])),
    epigraph: |problem, x, _| Some(above_squares(problem, vector(x), &1.0.into())),
};

static QUAD_OVER_LIN: Reduction = Reduction {
    name: "quad_over_lin",
    parameter: Some(|y, _| match y.shape() {
        Shape::SCALAR => Ok(()),
        shape => Err(format!("divides by a scalar, but {y:?} is {shape}")),
    }),
    formula: |x, y| (SUM_SQUARES.formula)(x, &[]) / y[0].then(Positive),
    rule: |x, y| {
        let mut rule = rule_of(Convex, x, sloping, squares(x) / Positive.enclose(y[0].range));
        rule.monotonicity.push(Falling);
        rule
    },
    domain: |_, y| vec![y[0].above(0.0)],
    prox: |v, t, y| (SUM_SQUARES.prox)(v, t / y[0], &[]).filter(|_| y[0] > 0.0),
    conjugate: |dual, y| Some((&y[0] * sum_squares(dual) / 4.0, vec![])),
    epigraph: |problem, x, y| Some(above_squares(problem, vector(x), y[0].expr)),
};

/// It remembers the curvature of its matrix, which takes O(n³) to prove.
#[derive(Default)]
struct Form(OnceLock<(Vec<f64>, Curvature)>);

/// A semidefinite form as ±Σ value·(axis·x)², with its values positive or else zero to rounding.
struct Axes {
    sign: f64,
    values: Vec<f64>,
    vectors: Mat<f64>,
}

impl Form {
    fn curvature(&self, p: &[f64]) -> Curvature {
        match self.0.get_or_init(|| (p.to_vec(), form_curvature(p))) {
            (known, curvature) if known == p => *curvature,
            _ => form_curvature(p),
        }
    }

    fn axes(&self, p: &[f64]) -> Option<Axes> {
        let sign = match self.curvature(p) {
            Affine | Convex => 1.0,
            Concave => -1.0,
            Curvature::Unknown => return None,
        };
        let n = p.len().isqrt();
        let symmetric = Mat::from_fn(n, n, |i, j| sign * p[i * n + j].midpoint(p[j * n + i]));
        let eigen = symmetric_eigen(symmetric.as_ref()).ok()?;
        let noise = n as f64 * f64::EPSILON * eigen.values[0];
        let values = eigen.values.iter().map(|&value| if value > noise { value } else { 0.0 });
        Some(Axes { sign, values: values.collect(), vectors: eigen.vectors })
    }
}

impl Axes {
    /// The components of `x` along the axes, each times its `scale`, unless none has one.
    fn components(&self, x: &Expr, scale: impl Fn(f64) -> Option<f64>) -> Option<Expr> {
        let kept = Vec::from_iter(
            self.values.iter().zip(0..).filter_map(|(&it, k)| Some((scale(it)?, k))),
        );
        let shape = Shape { rows: kept.len(), columns: self.values.len() };
        let rows = Array::from_fn(shape, |i, j| kept[i].0 * self.vectors[(j, kept[i].1)]);
        (!kept.is_empty()).then(|| Expr::from(rows).matmul(x))
    }
}

/// (I + `step`·S)⁻¹ times a point, where S has these eigenvectors and eigenvalues.
pub(crate) fn shrink_along(axes: &Mat<f64>, values: &[f64], point: &[f64], step: f64) -> Vec<f64> {
    let mut nearest = vec![0.0; point.len()];
    for (value, axis) in values.iter().zip(axes.col_iter()) {
        let along: f64 = axis.iter().zip(point).map(|(a, v)| a * v).sum();
        let shrunk = along / (1.0 + step * value);
        nearest.iter_mut().zip(axis.iter()).for_each(|(x, a)| *x += shrunk * a);
    }
    nearest
}

impl Atom for Form {
    fn name(&self) -> &str {
        "quad_form"
    }

    fn shape(&self, arguments: &[Expr]) -> Result<Shape, String> {
        match arguments {
            [x, p] if !numbers(p).is_empty() => fits(x, p),
            _ => Err("needs a vector and a matrix of numbers".into()),
        }
    }

    fn formula(&self, graph: &mut Graph, arguments: &[Entries]) -> Vec<Id> {
        write(graph, arguments, |all| {
            let (x, rows) = (&all[0], all[1].chunks(all[0].len()));
            let terms = rows.zip(x).map(|(row, &entry)| {
                entry * Term::linear(row.iter().map(|p| p.value()).zip(x.iter().copied()))
            });
            vec![Term::sum(terms)]
        })
    }

    fn rule(&self, all: &[Argument<'_>]) -> Rule {
        let (x, p) = (all[0].range, numbers(all[1].expr));
        let curvature = self.curvature(p);
        let entries = p.iter().fold(Interval::EMPTY, |hull, &p| hull.hull(Interval::around(p)));
        let signs = match curvature {
            Affine => Interval::point(0.0),
            Convex => Interval::NONNEGATIVE,
            Concave => -Interval::NONNEGATIVE,
            Curvature::Unknown => Interval::ALL,
        };
        let products = x * x;
        let range =
            p.iter().fold(Interval::point(0.0), |sum, &p| sum + Interval::around(p) * products);
        Rule {
            curvature,
            monotonicity: vec![sloping(entries * x), Unknown],
            range: range.meet(signs),
        }
    }

    fn prox(&self, point: &Array, step: f64, parameters: &[Array]) -> Option<Array> {
        let Axes { values, vectors, .. } = self.axes(parameters[0].values())?;
        Some(shrink_along(&vectors, &values, point.values(), 2.0 * step).into())
    }

    fn conjugate(&self, y: &Expr, parameters: &[Expr]) -> Option<Conjugate> {
        let axes = self.axes(numbers(&parameters[0]))?;
        let inside = axes.components(y, |value| (value > 0.0).then(|| 0.5 / value.sqrt()));
        let outside = axes.components(y, |value| (value == 0.0).then_some(1.0));
        Some((
            inside.map_or(0.0.into(), sum_squares),
            Vec::from_iter(outside.map(|it| it.equals(0.0))),
        ))
    }

    fn epigraph(&self, problem: &mut dyn Epigraph, all: &[Argument<'_>]) -> Option<Expr> {
        let axes = self.axes(numbers(all[1].expr))?;
        let root = axes.components(all[0].expr, |value| (value > 0.0).then(|| value.sqrt()));
        Some(root.map_or(0.0.into(), |root| axes.sign * above_squares(problem, root, &1.0.into())))
    }
}
