//! Proximal operators of whole functions.

use rand::RngExt;
use rankwise_core::stream;

use super::evaluation::read;
use super::{draw_point, is_at_most};

#[test]
fn sums_of_scaled_and_shifted_atoms_have_their_minimiser() {
    for (expression, conditions) in [
        ("2*exp(1 - 3*x) + 5*x - 7", ""),
        ("0.5*norm1(v) + sum_squares(v - 1)", "v >= -0.25"),
        ("norm1([1, 0, 3]*v - 0.5)/4 + [1, 2, 3] @ v", ""),
        ("[1, 2, 0] @ abs(v) - log(x) + y^4", "0.5 <= x <= 1, y == 2"),
        ("3*norm2(2*v - [1, 2, 3]) + sum_squares(v) + huber(x/2)", ""),
        ("max(x, -y, z + 1) - sqrt(w)", ""),
        ("max(0, 1 - x) + maximum(2, y) - min(1, z)", ""),
        ("x^3 - y^3 + 2/z", "x >= 0, y <= 0, z >= 0.01"),
        ("abs(x) + abs(x) + exp(v)[1]", ""),
        ("least_squares([[1, 2, 3], [0, 1, -1]], v, [1, 2]) + abs(x)", ""),
        ("(x - y)^2 + x*y + x", ""),
        ("norm1(X) + X[0, 1]", ""),
        ("norm2(X - [[1, 2], [2, 0]]) + sum_squares(X)", ""),
        ("sum(X)^2 + X[0, 1]", ""),
        ("log_barrier(1 - v) - geo_mean(x, y)", ""),
    ] {
        let (function, _) = read(expression, conditions, "x = 0");
        let (variables, mut random) = (function.variables(), stream(10, 0));
        let mut compiled = function.compile().unwrap();
        for step in [0.05, 1.0, 7.0].repeat(5) {
            let point = variables.point(&draw_point(variables, &mut random));
            let nearest =
                variables.coordinates(&function.prox(&point, step).expect(expression)).unwrap();
            let mut cost = |x: &[f64]| {
                let moved = variables.point(x);
                let entries = moved
                    .values()
                    .zip(point.values())
                    .flat_map(|(a, b)| a.values().iter().zip(b.values()));
                step * compiled.value(x)
                    + entries.map(|(a, b)| 0.5 * (a - b) * (a - b)).sum::<f64>()
            };
            let least = cost(&nearest);
            for reach in [1e-1, 1e-3].repeat(40) {
                let nudge = |x: &f64| {
                    x + random.random_range(-reach..reach) * f64::from(random.random::<bool>())
                };
                let other = cost(&Vec::from_iter(nearest.iter().map(nudge)));
                assert!(
                    least.is_finite() && is_at_most(least, other),
                    "{expression} from {point:?} by {step}"
                );
            }
        }
    }
}

#[test]
fn a_function_without_one_says_why() {
    let causes = [
        ("abs(x) + exp(x)", ""),
        ("abs(x + y)", ""),
        ("log(x)", ""),
        ("x^3", ""),
        ("sin(x)", ""),
        ("-x^2", ""),
        ("x*y", ""),
        ("norm2(x, 2*y)", ""),
        ("norm2(v)", "v >= 1"),
        ("abs(x) + (x - y)^2", ""),
        ("abs(x)", "x + y <= 1"),
        ("abs(x)", "x >= 2, x <= 1"),
        ("-log(x)", "x <= -1"),
    ];
    let causes = causes.map(|(expression, conditions)| {
        read(expression, conditions, "x = 0").0.proximal().err().expect(expression).to_string()
    });
    let (function, point) = read("abs(x)", "", "x = 0");
    insta::assert_snapshot!(format!(
        "{}\n{}",
        causes.join("\n"),
        function.prox(&point, 0.0).unwrap_err()
    ));
}
