//! Verdicts in the semidefinite order.

use rankwise_convex::{Expr, Function, Verdict, atoms};

use crate::matrix::read;

#[test]
fn a_proof_reads_step_by_step() {
    let check = read("2*X @ X + inv(X)", "X >> 0").check_matrix_convex().unwrap();
    let steps = check.proof().into_iter().map(|it| format!("{}: {}\n", it.claim, it.reason));
    insta::assert_snapshot!(String::from_iter(steps));
}

#[test]
fn the_chord_of_a_cube_has_a_negative_eigenvalue() {
    let cube = read("X @ X @ X", "X >> 0");
    let check = cube.check_matrix_convex().unwrap();
    assert_eq!(check.verdict, Verdict::Neither);
    let [a, b]: [Expr; 2] = check.not_convex.unwrap().ends.map(|end| end["X"].clone().into());
    let at = |x| cube.substitute(&[("X", x)]).unwrap().expr().clone();
    let gap = (at(a.clone()) + at(b.clone())) / 2.0 - at((a + b) / 2.0);
    let least = Function::new(atoms::lambda_min(gap)).unwrap().value(&Default::default());
    assert!(least.unwrap() < 0.0);
}

#[test]
fn what_is_not_symmetric_is_refused() {
    let causes =
        ["X @ Y", "x"].map(|it| read(it, "").check_matrix_convex().unwrap_err().to_string());
    insta::assert_snapshot!(causes.join("\n"));
}
