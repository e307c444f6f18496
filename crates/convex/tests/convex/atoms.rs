//! Every atom that has a name is held to its own claims, so a new one is tested without a word here.

mod duality;
#[cfg(feature = "conic")]
mod epigraphs;
mod evaluation;
mod proximal;
mod rules;
mod values;

use std::sync::Arc;

use rand::RngExt;
use rankwise_convex::graph::Lowered;
use rankwise_convex::{
    Argument, Array, Atom, Curvature, Expr, Function, Interval, Kind, Rule, Shape, Variables, atoms,
};

fn matrix<const N: usize>(rows: &[[f64; N]]) -> Expr {
    Array::from_fn(Shape { rows: rows.len(), columns: N }, |i, j| rows[i][j]).into()
}

/// The arguments that each name is offered. An atom that takes none of them needs a line here.
fn offers() -> Vec<Vec<Expr>> {
    let [a, b, c] = ["a", "b", "c"].map(Expr::scalar);
    let [x, y] = ["x", "y"].map(|name| Expr::vector(name, 3));
    let [big_x, big_y] = ["X", "Y"].map(|name| Expr::symmetric(name, 3));
    let [weights, mixed] = [[1.0, 3.0, 0.5], [2.0, -1.0, 0.0]].map(|it| Expr::from(it.to_vec()));
    let singular = matrix(&[[2.0, -1.0, -1.0], [-1.0, 2.0, -1.0], [-1.0, -1.0, 2.0]]);
    let definite = matrix(&[[2.0, 1.0, 0.5], [1.0, 3.0, 0.0], [0.5, 0.0, 1.0]]);
    let negative = matrix(&[[-1.0, -2.0, 0.0], [0.0, -1.0, 0.0], [0.0, 0.0, -1.0]]);
    let indefinite = matrix(&[[1.0, 2.0, 0.0], [2.0, 1.0, 0.0], [0.0, 0.0, 1.0]]);
    let numbers = [-1.0, 0.25, 1.0, 1.5, 2.0, 3.0, 4.0, 17.0].map(Expr::from);
    let (one, two) = (&numbers[2], &numbers[4]);
    let mut offers = vec![
        vec![&a],
        vec![&x],
        vec![&big_x],
        vec![&a, &b],
        vec![&a, &b, &c],
        vec![&a, &b, two],
        vec![&big_x, two],
        vec![&big_x, &big_y],
        vec![&x, one, &a],
        vec![&x, one, two],
        vec![&x, &mixed, two],
        vec![&x, &mixed, &weights],
        vec![&x, &definite, &weights],
        vec![&definite, &x, &mixed],
    ];
    let seconds = [&y, &a, &big_x, &weights, &mixed, &singular, &definite, &negative, &indefinite];
    offers.extend(seconds.into_iter().chain(&numbers).map(|second| vec![&x, second]));
    offers.into_iter().map(|offer| offer.into_iter().cloned().collect()).collect()
}

/// Each name applied to each offer that it takes, and the branches of powers.
fn expressions() -> Vec<Expr> {
    let (offers, x) = (offers(), Expr::vector("x", 3));
    let branch = |p| atoms::power_branch(&x, p, Interval::NONNEGATIVE).unwrap();
    let mut all = Vec::from([-2.0, -0.5, 1.0 / 3.0, 0.5, 1.5, 2.0, 3.0, 4.0].map(branch));
    for name in atoms::names() {
        let applied = offers.iter().map(|offer| atoms::named(name, offer.clone()).unwrap());
        let taken = Vec::from_iter(applied.filter(|expr| expr.check().is_ok()));
        assert!(!taken.is_empty(), "{name} takes none of the offers");
        all.extend(taken);
    }
    let mut seen = std::collections::HashSet::new();
    all.retain(|expr| seen.insert(expr.to_string()));
    all
}

/// An atom of variables and constants.
struct Case {
    expr: Expr,
    atom: Arc<dyn Atom>,
    variables: Variables,
}

fn cases() -> Vec<Case> {
    let is_plain = |it: &Expr| matches!(it.kind(), Kind::Variable(_) | Kind::Constant(_));
    let case = |expr: Expr| match expr.kind() {
        Kind::Apply(atom, arguments) if arguments.iter().all(is_plain) => {
            Some(Case { atom: atom.clone(), variables: Variables::of([&expr]).unwrap(), expr })
        }
        _ => None,
    };
    expressions().into_iter().filter_map(case).collect()
}

impl Case {
    /// The arguments, while each coordinate stays within its range.
    fn arguments(&self, region: &[Interval]) -> Vec<Argument<'_>> {
        let range = |expr: &Expr| match expr.kind() {
            Kind::Variable(name) => region[self.variables.get(name).unwrap().first],
            _ => {
                let values = expr.constant_value().unwrap();
                values.values().iter().fold(Interval::EMPTY, |all, &x| all.hull(Interval::point(x)))
            }
        };
        self.expr.operands().iter().map(|expr| Argument { expr, range: range(expr) }).collect()
    }

    fn rule(&self, region: &[Interval]) -> Rule {
        self.atom.rule(&self.arguments(region))
    }

    /// The convex function of which the atom's proximal operator and conjugate speak.
    fn convex(&self) -> Option<Function> {
        let (first, rest) = self.expr.operands().split_first()?;
        let everywhere = vec![Interval::ALL; self.variables.dimension()];
        let sign = if self.rule(&everywhere).curvature == Curvature::Concave { -1.0 } else { 1.0 };
        let is_first_alone = !first.is_constant() && rest.iter().all(Expr::is_constant);
        is_first_alone.then(|| Function::new(sign * atoms::sum(&self.expr)).unwrap())
    }

    /// Its entries as a function of the coordinates. They are NaN outside its domain.
    fn entries(&self) -> impl Fn(&[f64]) -> Vec<f64> + use<> {
        let mut lowered = Lowered::new(&self.variables);
        let (ids, graph) = (lowered.add(&self.expr).unwrap().ids, lowered.graph);
        let nodes = graph.needed(&ids);
        move |point| {
            let mut values = Vec::new();
            graph.evaluate(&nodes, point, &mut values);
            ids.iter().map(|id| values[id.index()]).collect()
        }
    }
}

/// A range for each variable, with ends at or near the places where atoms change their ways.
fn draw_region(variables: &Variables, random: &mut impl RngExt) -> Vec<Interval> {
    const ENDS: [f64; 17] = [
        f64::NEG_INFINITY,
        -7.0,
        -3.125,
        -1.5,
        -1.0,
        -0.5,
        0.0,
        0.0,
        0.359375,
        0.375,
        1.0,
        1.453125,
        1.5,
        2.0,
        3.25,
        5.0,
        f64::INFINITY,
    ];
    let ranges = variables.list().iter().flat_map(|variable| {
        let low = random.random_range(0..ENDS.len() - 1);
        let high = random.random_range(low.max(1)..ENDS.len());
        vec![Interval::new(ENDS[low], ENDS[high]); variable.dimension()]
    });
    ranges.collect()
}

/// A number in a range, which is now and then an end.
fn draw_within(range: Interval, random: &mut impl RngExt) -> f64 {
    let (low, high) = (range.low.max(-9.0), range.high.min(9.0));
    (low + (high - low) * random.random_range(-0.1..1.1)).clamp(low, high)
}

/// A point that is of any sign, positive, or positive with heavy diagonals, so that some lie in each domain.
fn draw_point(variables: &Variables, random: &mut impl RngExt) -> Vec<f64> {
    let kind = random.random_range(0..3);
    let low = if kind == 0 { -2.0 } else { 0.1 };
    let mut point =
        Vec::from_iter((0..variables.dimension()).map(|_| random.random_range(low..2.0)));
    for variable in variables.list().iter().filter(|_| kind == 2) {
        let size = variable.expr.shape().columns;
        (0..size).for_each(|i| point[variable.coordinate(i * size + i)] += 4.0);
    }
    point
}

fn is_near(a: f64, b: f64, tolerance: f64) -> bool {
    a == b || (a - b).abs() <= tolerance * (1.0 + a.abs().min(b.abs()))
}

fn is_at_most(a: f64, b: f64) -> bool {
    a <= b || is_near(a, b, 1e-9)
}
