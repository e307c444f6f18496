//! Intervals against exact fractions, what constants mean, the graph, and expressions as text.

use num_rational::{BigRational, Rational64};
use rand::RngExt;
use rankwise_convex::graph::{Graph, Lowered, Op, Unary};
use rankwise_convex::{Array, Expr, Function, Interval, MAX_DEPTH, Shape, Variables, atoms};
use rankwise_core::stream;

const INFINITY: f64 = f64::INFINITY;

fn exact(x: f64) -> BigRational {
    BigRational::from_float(x).unwrap()
}

fn holds(range: Interval, value: &BigRational) -> bool {
    (range.low == -INFINITY || range.low.is_finite() && exact(range.low) <= *value)
        && (range.high == INFINITY || range.high.is_finite() && *value <= exact(range.high))
}

/// A float of any sign and size, often one at which arithmetic is exact, overflows or underflows.
fn draw(random: &mut impl RngExt) -> f64 {
    let edges = [0.0, 1.0, 3.0, 0.1, 5e-324, f64::MIN_POSITIVE, 1e-160, 1e160, f64::MAX];
    let size = match random.random_range(0..3) {
        0 => edges[random.random_range(0..edges.len())],
        1 => random.random_range(0.0..4.0),
        _ => f64::from_bits(random.random_range(0..INFINITY.to_bits())),
    };
    if random.random() { size } else { -size }
}

/// A number, and an interval that holds it.
fn draw_member(random: &mut impl RngExt) -> (f64, Interval) {
    let x = draw(random);
    let ends = [x, x, draw(random), INFINITY, -INFINITY];
    let mut end = || Interval::point(ends[random.random_range(0..ends.len())]);
    (x, Interval::point(x).hull(end()).hull(end()))
}

#[test]
fn arithmetic_holds_the_exact_result() {
    let mut random = stream(0, 0);
    for _ in 0..1500 {
        let ((x, a), (y, b)) = (draw_member(&mut random), draw_member(&mut random));
        let (p, q) = (exact(x), exact(y));
        assert!(holds(a + b, &(&p + &q)) && holds(a - b, &(&p - &q)), "{a:?} ± {b:?}");
        assert!(holds(a * b, &(&p * &q)), "{a:?} * {b:?}");
        assert!(y == 0.0 || holds(a / b, &(&p / &q)), "{a:?} / {b:?}");
        let n = random.random_range(-3..5);
        assert!(x == 0.0 && n < 0 || holds(a.pow(i64::from(n).into()), &p.pow(n)), "{a:?} ^ {n}");
    }
}

#[test]
fn roots_hold_the_exact_result() {
    let mut random = stream(1, 0);
    for _ in 0..500 {
        let (x, degree) = (draw(&mut random).abs(), random.random_range(2..5));
        let root = Interval::point(x).pow(Rational64::new(1, degree.into()));
        let [low, high] = [root.low, root.high].map(|end| exact(end).pow(degree));
        assert!(root.low >= 0.0 && low <= exact(x) && exact(x) <= high, "root {degree} of {x}");
    }
}

#[test]
fn zeros_and_signs_are_kept() {
    let (new, point) = (Interval::new, Interval::point);
    assert_eq!(point(0.0) * Interval::ALL, point(0.0));
    assert_eq!(point(1.0) / Interval::NONNEGATIVE, Interval::NONNEGATIVE);
    assert_eq!(point(1.0) / new(-2.0, 0.0), new(-INFINITY, -0.5));
    assert_eq!(point(1.0) / new(-1.0, 1.0), Interval::ALL);
    assert_eq!(point(1e-200) * point(1e-200), new(0.0, 5e-324));
    assert_eq!(point(f64::MAX) + point(f64::MAX), new(f64::MAX, INFINITY));
    assert_eq!(point(1.5) * point(2.0) - point(3.0), point(0.0));
    assert_eq!(new(-INFINITY, 0.0).exp(), new(0.0, 1.0));
    assert_eq!(new(-1.0, 1.0).ln(), new(-INFINITY, 0.0));
    assert_eq!(new(-4.0, INFINITY).sqrt(), Interval::NONNEGATIVE);
    for none in [point(1.0) / point(0.0), new(-1.0, 0.0).ln(), Interval::EMPTY + Interval::ALL] {
        assert!(none.is_empty(), "{none:?}");
    }
}

#[test]
fn each_function_of_one_number_is_enclosed_at_every_scale() {
    use Unary::*;
    let mut random = stream(2, 0);
    for function in [
        Exp,
        Log,
        Log1p,
        XLogX,
        Softplus,
        Sigmoid,
        Sin,
        Cos,
        NormalCdf,
        LogNormalCdf,
        Erf,
        Sinh,
        Tanh,
        Atan,
        Asinh,
        Abs,
        Sign,
        Positive,
        Nonnegative,
    ] {
        for _ in 0..3000 {
            let (x, range) = draw_member(&mut random);
            let (value, enclosure) = (function.value(x), function.enclose(range));
            assert_eq!(value.is_nan(), !function.accepts(x), "{function:?} of {x}");
            assert!(
                value.is_nan() || enclosure.contains(value),
                "{function:?} of {x} in {range:?}"
            );
        }
    }
}

#[test]
fn a_constant_stands_for_its_simplest_fraction() {
    let x = Expr::scalar("x");
    let variables = Variables::of([&x]).unwrap();
    for (constant, top, bottom) in
        [(0.1, 1, 10), (-2.0 / 3.0, -2, 3), (1.000_001, 1_000_001, 1_000_000), (7.0, 7, 1)]
    {
        let mut lowered = Lowered::new(&variables);
        let id = lowered.add(&x.pow(constant)).unwrap().ids[0];
        assert!(
            matches!(*lowered.graph.op(id), Op::Power(_, p) if p == Rational64::new(top, bottom))
        );
        assert!(holds(Interval::around(constant), &BigRational::new(top.into(), bottom.into())));
    }
    assert_eq!(Interval::around(0.375), Interval::point(0.375));
}

#[test]
fn a_graph_shares_nodes_and_keeps_what_could_be_undefined() {
    let mut graph = Graph::default();
    let [x, y] = [0, 1].map(|index| graph.add(Op::Coordinate(index)));
    assert_eq!(graph.product(x, y), graph.product(y, x));
    let log = graph.unary(Unary::Log, x);
    let root = graph.linear([(0.0, log), (2.0, y)]);
    let (nodes, mut values, mut ranges) = (graph.needed(&[root]), Vec::new(), Vec::new());
    graph.evaluate(&nodes, &[-1.0, 1.0], &mut values);
    assert!(values[root.index()].is_nan());
    assert!(!graph.enclose(&nodes, &[Interval::new(0.0, 1.0); 2], &mut ranges));
    assert!(graph.enclose(&nodes, &[Interval::new(1.0, 2.0); 2], &mut ranges));
    assert_eq!(ranges[root.index()], Interval::new(2.0, 4.0));
}

#[test]
fn long_sums_and_shared_parts_take_linear_work() {
    let x = Expr::scalar("x");
    let long: Expr = (0..20_000).map(|k| atoms::abs(&x - f64::from(k))).sum();
    let doubled = (0..60).fold(x, |half, _| atoms::maximum(&half, &half) * 2.0);
    for (expr, slope) in [(long, -20_000.0), (doubled, 2f64.powi(60))] {
        assert_eq!(
            Function::new(expr).unwrap().compile().unwrap().gradient(&[-1.0]),
            Some(vec![slope])
        );
    }
}

#[test]
fn expressions_are_written_as_they_bind() {
    let (x, y, v) = (&Expr::scalar("x"), &Expr::scalar("y"), &Expr::vector("v", 2));
    let data = Expr::from(Array::from_fn(Shape { rows: 2, columns: 2 }, |i, j| (2 * i + j) as f64));
    for (expr, text) in [
        (-x.pow(2.0) - (x - y), "-x^2 - (x - y)"),
        ((-x).pow(-1.0) * (x / y), "(-x)^(-1)*(x/y)"),
        (x.pow(y).pow(y.pow(x)), "(x^y)^y^x"),
        (x + -2.0 + 1e-9 * y, "x - 2 + 1e-9*y"),
        (atoms::sqrt(x + 1.0).pow(3.0), "sqrt(x + 1)^3"),
        (data.matmul(v) + v.entry(1, 0), "[[0, 1], [2, 3]] @ v + v[1]"),
        (atoms::huber(Expr::stack([x, y]), 1.5), "huber([x, y], 1.5)"),
    ] {
        assert_eq!(expr.to_string(), text);
    }
    assert!((0..1000).map(|_| x.clone()).sum::<Expr>().brief().len() < 110);
}

#[test]
fn a_fault_travels_to_the_function() {
    let (x, v) = (&Expr::scalar("x"), &Expr::vector("v", 2));
    let faults = [
        atoms::exp(v + Expr::vector("w", 3)) * 2.0,
        x + f64::NAN,
        v.entry(2, 0),
        atoms::sum(v) + Expr::scalar("v"),
        Expr::vector("none", 0),
        (0..=MAX_DEPTH).fold(x.clone(), |inner, _| atoms::exp(inner)),
    ];
    insta::assert_snapshot!(
        faults.map(|expr| Function::new(expr).unwrap_err().to_string()).join("\n")
    );
}
