//! Verdicts on random expressions are held against their values.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rankwise_convex::Verdict::{Affine, Concave, Convex, Neither};
use rankwise_convex::{Function, Point, Verdict};

const UNARY: &[&str] = &[
    "log(A)",
    "exp(A)",
    "sqrt(A)",
    "abs(A)",
    "entr(A)",
    "logistic(A)",
    "huber(A)",
    "pos(A)",
    "(A)^2",
    "(A)^3",
    "(A)^-1",
    "(A)^1.5",
    "(A)^(1/3)",
    "-(A)",
    "x*log(A)",
    "y*exp((A)/y)",
];

const BINARY: &[&str] = &[
    "A + B",
    "(A) - (B)",
    "(A)*(B)",
    "(A)/(B)",
    "max(A, B)",
    "min(A, B)",
    "norm2(A, B)",
    "sqrt((A)^2 + (B)^2)",
    "log(exp(A) + exp(B))",
    "(A)*log((A)/(B))",
];

const DOMAINS: &[&str] =
    &["", "x > 0, y > 0", "x > 0, y > 0", "x > y, y > 1", "x < 0, 0 < y < 1", "x + y > 0"];

fn expression() -> impl Strategy<Value = String> {
    let leaf = select(&["x", "y", "x", "y", "1", "2", "0.3"][..]).prop_map(String::from);
    leaf.prop_recursive(3, 8, 2, |inner| {
        (prop_oneof![select(UNARY), select(BINARY)], inner.clone(), inner)
            .prop_map(|(form, a, b)| form.replace('A', &a).replace('B', &b))
    })
}

/// The values at two points and between them.
fn chord(function: &Function, [a, b]: [&[f64]; 2]) -> [f64; 3] {
    [0.0, 0.5, 1.0].map(|share| {
        let mixed = Vec::from_iter(a.iter().zip(b).map(|(a, b)| (1.0 - share) * a + share * b));
        function.value(&function.variables().point(&mixed)).unwrap_or(f64::NAN)
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(7),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn proofs_hold_at_midpoints_and_witnesses_break_them(
        text in expression(),
        conditions in select(DOMAINS),
        points in proptest::collection::vec([-1.0..4.0, -1.0..4.0], 40),
    ) {
        let function = Function::parse(&text, conditions).unwrap();
        let check = match function.check() {
            Ok(check) => check,
            Err(error) => {
                prop_assert!(error.to_string().starts_with("the domain is"), "{error}");
                return Ok(());
            }
        };
        let coordinates = |point: &Point| function.variables().coordinates(point).unwrap();
        for (witness, sign) in [(&check.not_convex, 1.0), (&check.not_concave, -1.0)] {
            prop_assert!(witness.is_some() || check.verdict != Neither);
            if let Some(witness) = witness {
                let [a, b] = witness.ends.each_ref().map(coordinates);
                let [left, middle, right] = chord(&function, [&a, &b]);
                prop_assert!(sign * (middle - left.midpoint(right)) > 0.0);
            }
        }
        let signs: &[f64] = match check.verdict {
            Affine => &[1.0, -1.0],
            Convex => &[1.0],
            Concave => &[-1.0],
            Neither | Verdict::Unknown => &[],
        };
        for pair in points.windows(2) {
            let [left, middle, right] = chord(&function, [&pair[0], &pair[1]]);
            let size = 1.0 + left.abs() + right.abs();
            for sign in signs.iter().filter(|_| size < 1e9) {
                prop_assert!(middle.is_finite() && sign * (middle - left.midpoint(right)) < 1e-9 * size);
            }
        }
    }
}

#[test]
fn a_verdict_needs_a_scalar() {
    let error = crate::rules::check("exp(v)").unwrap_err();
    assert_eq!(error.to_string(), "a verdict needs a scalar, but exp(v) is a vector of 3");
}
