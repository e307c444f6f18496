//! Verdicts on random expressions and on long sums are held against their values.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use rankwise_convex::Verdict::{Affine, Concave, Convex, Neither};
use rankwise_convex::{Expr, Function, Point, Verdict, atoms};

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

/// The sum of so many terms, and a condition on each, in which `#` stands for the term's number.
fn repeated(count: usize, term: &str, condition: &str) -> [String; 2] {
    let each =
        |text: &str| Vec::from_iter((1..=count).map(|at| text.replace('#', &at.to_string())));
    [each(term).join(" + "), each(condition).join(", ")]
}

#[test]
fn a_long_separable_sum_has_the_verdict_of_its_terms() {
    for (term, condition, verdict) in [
        ("exp(x#)*(x#^2 + 2)", "", Convex),
        ("#.3*x#*log(x#)", "", Convex),
        ("-#*(x#^2 + sin(x#))", "", Concave),
        ("x#^2 + x#*y# + y#^2", "", Convex),
        ("x#^3", "x# > y#, y# > 0", Convex),
        ("(x# + #)*log(x# + #)", "", Convex),
        ("exp(1 - #*x#)*((1 - #*x#)^2 + 2)", "", Convex),
    ] {
        let [sum, conditions] = repeated(20_000, term, condition);
        let check = Function::parse(&sum, &conditions).unwrap().check().unwrap();
        assert_eq!(check.verdict, verdict, "{term}");
    }
}

#[test]
fn a_weight_may_be_any_constant() {
    for term in ["(# + 1)*sqrt(1 + x#^2)", "sqrt(1 + x#^2)*log(# + 1)", "-(0.5 - #)*sqrt(1 + x#^2)"]
    {
        for count in [120, 150] {
            let [sum, _] = repeated(count, term, "");
            let function = Function::parse(&format!("{sum} + (-1)*sqrt(1 + z^2)"), "").unwrap();
            assert_eq!(function.check().unwrap().verdict, Neither, "{count} of {term}");
        }
    }
}

#[test]
fn a_shift_must_be_the_same_throughout_a_block() {
    for (term, condition) in [("(x# + 40 - #)^3", "x# > 0"), ("(x# + 40 - #)^3", "x# + 1 > 0")] {
        let [sum, conditions] = repeated(50, term, condition);
        assert_ne!(Function::parse(&sum, &conditions).unwrap().check().unwrap().verdict, Convex);
    }
}

#[test]
fn one_odd_term_among_repeats_is_found() {
    let [sum, conditions] = repeated(200, "#.5*x#^3", "x# > 0");
    for (term, condition) in [
        ("2*y^3", ""),
        ("2*y^3", "y > -1"),
        ("2*y^3", "y < 0"),
        ("-2*y^3", "y > 0"),
        ("0 - 2*y^3", "y > 0"),
        ("-99*x7^3", ""),
        ("x1*x2", ""),
    ] {
        let function =
            Function::parse(&format!("{sum} + {term}"), &format!("{conditions}, {condition}"))
                .unwrap();
        let check = function.check().unwrap();
        assert_eq!(check.verdict, Neither, "{term}, {condition}");
        for witness in [check.not_convex, check.not_concave].into_iter().flatten() {
            let [a, b] =
                witness.ends.each_ref().map(|end| function.variables().coordinates(end).unwrap());
            for (found, told) in chord(&function, [&a, &b]).into_iter().zip(witness.values) {
                assert!((found - told).abs() <= 1e-9 * told.abs(), "{term}: {found} and {told}");
            }
        }
    }
}

#[test]
fn entries_of_a_vector_repeat_as_variables_do() {
    let x = Expr::vector("x", 20_000);
    let term = |at| atoms::exp(x.entry(at, 0)) * (x.entry(at, 0).pow(2.0) + 2.0);
    let check = Function::new((0..20_000).map(term).sum::<Expr>()).unwrap().check().unwrap();
    assert_eq!(check.verdict, Convex);
    assert_eq!(check.proof()[0].claim, "it is enough to check 20000*(exp(x[0])*(x[0]^2 + 2))");
}
