//! The least value that a conic form allows is the atom's.

use clarabel::algebra::CscMatrix;
use clarabel::solver::{DefaultSettings, DefaultSolver, IPSolver, SupportedConeT};
use rankwise_convex::graph::Lowered;
use rankwise_convex::{Cone, Epigraph, Expr, Interval, Shape, Variables, atoms};
use rankwise_core::stream;

use super::{cases, draw_region, draw_within, is_near};

#[derive(Default)]
struct Problem {
    count: usize,
    rows: Vec<(Expr, Cone)>,
}

impl Epigraph for Problem {
    fn variable(&mut self, shape: Shape) -> Expr {
        self.count += 1;
        let entries = Expr::vector(&format!("t{}", self.count), shape.size());
        Expr::gather(vec![entries], (0..shape.size()).collect(), shape)
    }

    fn require(&mut self, affine: Expr, cone: Cone) {
        self.rows.push((affine, cone));
    }
}

impl Problem {
    /// It is `None` if the problem has a semidefinite cone.
    fn least(&self, objective: Expr) -> Option<f64> {
        let mut cones = Vec::new();
        for (affine, cone) in &self.rows {
            let Shape { rows, columns } = affine.shape();
            let each = match *cone {
                Cone::Zero => SupportedConeT::ZeroConeT(columns),
                Cone::Nonnegative => SupportedConeT::NonnegativeConeT(columns),
                Cone::SecondOrder => SupportedConeT::SecondOrderConeT(columns),
                Cone::Exponential => SupportedConeT::ExponentialConeT(),
                Cone::Power(weight) => SupportedConeT::PowerConeT(weight),
                Cone::Semidefinite => return None,
            };
            cones.extend(vec![each; rows]);
        }
        let all = Expr::stack([&objective].into_iter().chain(self.rows.iter().map(|row| &row.0)));
        let variables = Variables::of([&all]).unwrap();
        let (mut lowered, n) = (Lowered::new(&variables), variables.dimension());
        let ids = lowered.add(&all).unwrap().ids;
        let at_unit = |axis: usize| {
            let (point, mut values) =
                (Vec::from_iter((0..n).map(|i| f64::from(i == axis))), Vec::new());
            lowered.graph.evaluate(&lowered.graph.needed(&ids), &point, &mut values);
            Vec::from_iter(ids.iter().map(|id| values[id.index()]))
        };
        let (offsets, units) = (at_unit(n), Vec::from_iter((0..n).map(at_unit)));
        let drops = |row: usize| Vec::from_iter(units.iter().map(|unit| offsets[row] - unit[row]));
        let costs = Vec::from_iter(drops(0).iter().map(|drop| -drop));
        let rows = CscMatrix::from(&Vec::from_iter((1..ids.len()).map(drops)));
        let settings = DefaultSettings { verbose: false, ..Default::default() };
        let none = CscMatrix::zeros((n, n));
        let mut solver =
            DefaultSolver::new(&none, &costs, &rows, &offsets[1..], &cones, settings).unwrap();
        solver.solve();
        Some(solver.solution.obj_val + offsets[0])
    }
}

#[test]
fn each_conic_form_reaches_the_value_and_no_further() {
    let mut solved = 0;
    for case in cases() {
        let (entries, mut random) = (case.entries(), stream(8, 0));
        for _ in 0..12 {
            let region = draw_region(&case.variables, &mut random);
            let moderate = |it: &Interval| it.meet(Interval::new(-3.0, 3.0));
            if region.iter().any(|it| moderate(it).is_empty()) {
                continue;
            }
            let point =
                Vec::from_iter(region.iter().map(|it| draw_within(moderate(it), &mut random)));
            let (value, mut problem) = (entries(&point).iter().sum::<f64>(), Problem::default());
            let Some(bound) = case.atom.epigraph(&mut problem, &case.arguments(&region)) else {
                break;
            };
            assert_eq!(bound.shape(), case.expr.shape(), "{}: {bound}", case.expr);
            // On the edge of a domain an interior-point method has no interior.
            if value.is_nan() || value.abs() > 100.0 || point.iter().any(|x| x.abs() < 0.01) {
                continue;
            }
            for (name, value) in case.variables.point(&point) {
                problem.require(&case.variables.get(&name).unwrap().expr - value, Cone::Zero);
            }
            let curvature = case.rule(&region).curvature;
            for (sign, is_claimed) in [(1.0, curvature.is_convex()), (-1.0, curvature.is_concave())]
            {
                if is_claimed && let Some(least) = problem.least(sign * atoms::sum(&bound)) {
                    assert!(
                        is_near(sign * least, value, 1e-4),
                        "{} at {point:?}: {least}, {value}",
                        case.expr
                    );
                    solved += 1;
                }
            }
        }
    }
    assert!(solved > 500, "{solved}");
}
