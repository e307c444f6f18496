//! Verdicts on labelled functions, and on random ones.

mod random;

use rankwise_convex::{Function, Parser, Verdict, Witness};

/// A line of a file of cases.
struct Case {
    line: &'static str,
    label: &'static str,
    function: Function,
}

fn read(file: &'static str) -> impl Iterator<Item = Case> {
    file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).map(|line| {
        let mut fields = line.split('|').map(str::trim);
        let [label, expression, conditions, variables] =
            [(); 4].map(|()| fields.next().unwrap_or(""));
        let mut parser = Parser::default();
        parser.declare(variables).unwrap();
        Case { line, label, function: parser.function(expression, conditions).expect(line) }
    })
}

/// Checks that no verdict on a file's cases is wrong, and that at least this share is decided.
#[track_caller]
fn assert_decided(file: &'static str, share: f64, verdict: impl Fn(&Function) -> String) {
    let (mut count, mut wrong, mut undecided) = (0, Vec::new(), Vec::new());
    for Case { line, label, function } in read(file) {
        count += 1;
        match verdict(&function) {
            found if found == label => {}
            found if found == "unknown" => undecided.push(line),
            found => wrong.push(format!("{line}: found {found}")),
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(
        count >= 20 && f64::from(count - undecided.len() as u32) >= share * f64::from(count),
        "{undecided:#?}"
    );
}

/// The height of the function above the middle of a chord, which must agree with its values.
fn height(function: &Function, witness: &Witness) -> f64 {
    let variables = function.variables();
    let [from, to] = witness.ends.each_ref().map(|end| variables.coordinates(end).unwrap());
    let middle = Vec::from_iter(from.iter().zip(&to).map(|(a, b)| a.midpoint(*b)));
    let [first, middle, second] =
        [from, middle, to].map(|at| function.value(&variables.point(&at)).unwrap());
    let height = middle - first.midpoint(second);
    let rounding = 1e-12 * (1.0 + first.abs() + second.abs());
    assert!((height - witness.excess).abs() <= rounding, "{}: {witness:?}", function.expr());
    witness.excess
}

fn convexity(function: &Function) -> String {
    let check = function.check().unwrap();
    let heights = [&check.not_convex, &check.not_concave]
        .map(|it| it.as_ref().map(|it| height(function, it)));
    let is_sound = match (check.verdict, heights) {
        (Verdict::Neither, [Some(above), Some(below)]) => above > 0.0 && below < 0.0,
        (Verdict::Neither, _) => false,
        (Verdict::Unknown, _) => true,
        _ => !check.proof().is_empty(),
    };
    assert!(is_sound, "{}: {heights:?}", function.expr());
    check.verdict.to_string()
}

#[test]
fn all_that_follow_the_rules_are_proved() {
    assert_decided(include_str!("cases/rules.txt"), 1.0, convexity);
}

#[test]
fn most_that_go_beyond_the_rules_are_proved() {
    assert_decided(include_str!("cases/beyond.txt"), 0.9, convexity);
}

#[test]
fn most_that_are_neither_are_refuted() {
    assert_decided(include_str!("cases/neither.txt"), 0.9, convexity);
}

#[test]
fn all_that_turn_on_the_edge_of_the_domain_are_decided() {
    assert_decided(include_str!("cases/edges.txt"), 1.0, convexity);
}

#[test]
fn a_gap_below_the_rounding_of_the_values_is_real() {
    let chord = |expression, conditions| {
        let function = Function::parse(expression, conditions).unwrap();
        let witness = function.check().unwrap().not_convex.unwrap();
        let [a, b] = witness.ends.each_ref().map(|end| end["x"].values()[0]);
        (a, b, witness.excess)
    };
    let (a, b, excess) = chord("x^3 + 1000", "x >= -0.00001");
    let exact = -3.0 / 8.0 * (a + b) * (b - a).powi(2);
    assert!(a.min(b) >= -1e-5 && (excess / exact - 1.0).abs() < 0.5, "{a} {b} {excess}");

    let (a, b, excess) = chord("x^2 - 1e-9*abs(x - 77)", "");
    let [a, b] = [a - 77.0, b - 77.0];
    let exact = 0.5e-9 * (a.abs() + b.abs() - (a + b).abs()) - 0.25 * (b - a).powi(2);
    assert!(exact > 0.0 && excess > 0.0, "{a} {b} {excess}");
}

#[test]
fn most_cases_of_quasiconvexity_are_decided() {
    let verdict = |function: &Function| function.check_quasiconvex().unwrap().verdict.to_string();
    assert_decided(include_str!("cases/quasi.txt"), 0.9, verdict);
}

#[test]
fn most_cases_of_log_concavity_are_decided() {
    let verdict = |function: &Function| function.check_log_concave().unwrap().verdict.to_string();
    assert_decided(include_str!("cases/log_concave.txt"), 0.9, verdict);
}

#[test]
fn most_cases_with_matrices_are_decided() {
    let verdict = |function: &Function| function.check_matrix_convex().unwrap().verdict.to_string();
    assert_decided(include_str!("cases/matrix.txt"), 0.9, verdict);
}
