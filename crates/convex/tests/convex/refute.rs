//! Counterexamples are found, and hold when they are checked in plain arithmetic.

use rand::RngExt;
use rankwise_convex::{Function, Parser, Verdict, Witness};
use rankwise_core::{Stream, stream};

/// A verdict, with the witnesses against the convex side and the concave one.
pub type Found = (String, [Option<Witness>; 2]);

/// How far the values on a chord break the convex side and the concave one.
pub type Excess = fn([f64; 3]) -> [f64; 2];

/// Holds each line of a case set to its label, and each witness to the function's own values.
pub fn hold(cases: &str, check: fn(&Function) -> Found, excess: Excess) {
    let mut misses = Vec::new();
    for line in cases.lines().filter(|line| !line.starts_with('#')) {
        let fields = Vec::from_iter(line.split('|').map(str::trim).chain(["", ""]));
        let mut parser = Parser::default();
        parser.declare(fields[3]).unwrap();
        let function = parser.function(fields[1], fields[2]).unwrap();
        let (verdict, witnesses) = check(&function);
        if verdict != fields[0] {
            misses.push(format!("{line} is {verdict}"));
        }
        for (side, witness) in witnesses.iter().enumerate() {
            let Some(Witness { ends, values, .. }) = witness else { continue };
            let [a, b] = ends.each_ref().map(|end| function.variables().coordinates(end).unwrap());
            let [left, middle, right] = chord(&function, [&a, &b]);
            assert!((left + middle + right).is_finite(), "{line}: {witness:?}");
            assert!(excess([left, middle, right])[side] > 0.0, "{line}: {witness:?}");
            assert!((middle - values[1]).abs() <= 1e-9 * (1.0 + middle.abs()), "{line}");
        }
    }
    assert_eq!(misses, [""; 0]);
}

/// Holds what is proved of random products, ratios and compositions to the values on random chords.
pub fn hold_random(proved: fn(&Function) -> Option<[bool; 2]>, excess: Excess) {
    const FORMS: [&str; 16] = [
        "(A)*(B)",
        "(A)/(B)",
        "(A)/(B)",
        "A + B",
        "(A) - (B)",
        "max(A, B)",
        "min(A, B)",
        "exp(A)",
        "log(A)",
        "sqrt(A)",
        "(A)^2",
        "(A)^3",
        "-(A)",
        "abs(A)",
        "normcdf(A)",
        "norm2(A, B)",
    ];
    fn text(random: &mut Stream, depth: usize) -> String {
        match depth == 0 || random.random_ratio(1, 5) {
            true => ["x", "y", "x", "y", "2", "x - 1"][random.random_range(0..6)].into(),
            false => FORMS[random.random_range(0..FORMS.len())]
                .replace('A', &text(random, depth - 1))
                .replace('B', &text(random, depth - 1)),
        }
    }
    let (mut random, mut proofs) = (stream(7, 0), 0);
    for case in 0..150 {
        let conditions =
            ["x > 0, y > 0", "x > 1, y > 1", "x < 0, 0 < y < 1", "x + y < 9"][case % 4];
        let text = text(&mut random, 2 + case % 2);
        let function = Function::parse(&text, &format!("{conditions}, x < 9, y < 9")).unwrap();
        let Some(sides) = proved(&function) else { continue };
        proofs += usize::from(sides.contains(&true));
        for _ in 0..200 {
            let [a, b] = [(); 2].map(|()| [(); 2].map(|()| random.random_range(-2.0..4.0)));
            let values = chord(&function, [&a, &b]);
            let size: f64 = values.iter().map(|value| value.abs()).sum();
            for side in (0..2).filter(|&side| sides[side] && size < 1e9) {
                assert!(
                    excess(values)[side] <= 1e-9 * (1.0 + size),
                    "{text} on {conditions}: {a:?}, {b:?}"
                );
            }
        }
    }
    assert!(proofs >= 20, "{proofs}");
}

/// The values at two points and between them.
fn chord(function: &Function, [a, b]: [&[f64]; 2]) -> [f64; 3] {
    let middle = Vec::from_iter(a.iter().zip(b).map(|(a, b)| (a + b) / 2.0));
    [a, &middle, b].map(|at| function.compile().unwrap().value(at))
}

#[test]
fn small_distant_kinked_and_thin_regions_are_found() {
    let check = |function: &Function| {
        let check = function.check().unwrap();
        (check.verdict.to_string(), [check.not_convex, check.not_concave])
    };
    hold(include_str!("labelled/refute.txt"), check, |[a, m, b]| {
        [m - (a + b) / 2.0, (a + b) / 2.0 - m]
    });
}

#[test]
fn rounding_is_no_counterexample() {
    for text in ["(x + 1e9)^2 - 2e9*x", "log(exp(x) + 1) - log(exp(-x) + 1)", "sin(x)^2 + cos(x)^2"]
    {
        let check = Function::parse(text, "").unwrap().check().unwrap();
        assert_eq!(check.not_convex, None, "{text}");
    }
}

#[test]
fn witnesses_are_round_and_repeat() {
    let function = Function::parse("x^2 + exp(-1e6*(x - 3.7)^2)", "").unwrap();
    let [first, second] = [(); 2].map(|()| function.check().unwrap());
    assert_eq!((first.verdict, &first.not_convex), (Verdict::Neither, &second.not_convex));
    for end in first.not_convex.unwrap().ends {
        assert!(end["x"].values()[0].to_string().len() <= 6, "{end:?}");
    }
}
