//! The commands for convex functions.

use serde_json::{Value, json};

use crate::manual::run_page;
use crate::{Folder, assert_close, list};

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn the_commands_in_the_manual_run() {
    assert!(run_page(include_str!("../../../../docs/convex.md")).len() >= 10);
}

#[test]
fn the_text_gives_the_proof_or_the_counterexamples() {
    let folder = Folder::new();
    let commands = [r#"check "exp(x^2) - log(y)""#, "check x^3", "conjugate x^2 --at x=3"];
    insta::assert_snapshot!(commands.map(|it| folder.ok(&format!("convex {it}"))).join("\n"));
}

#[test]
fn a_proof_comes_without_witnesses() {
    let found = Folder::new().json(r#"convex check "x^2/y" --where "y > 0""#);
    assert_eq!(found["verdict"], "convex");
    assert_eq!(found["witnesses"], json!({"not_convex": null, "not_concave": null}));
    let last = found["proof"].as_array().unwrap().last().unwrap();
    assert!(last["claim"].as_str().unwrap().contains("convex") && last["reason"].is_string());
}

#[test]
fn witnesses_break_their_inequalities_inside_the_domain() {
    let found = Folder::new().json(r#"convex check x*y --where "1 <= x <= 2" --where "y > 5""#);
    assert_eq!(found["verdict"], "neither");
    for (key, sign) in [("not_convex", 1.0), ("not_concave", -1.0)] {
        let end = |at: usize| ["x", "y"].map(|name| number(&found["witnesses"][key][at][name]));
        let ([a, b], [c, d]) = (end(0), end(1));
        assert!(sign * (a.midpoint(c) * b.midpoint(d) - (a * b).midpoint(c * d)) > 0.0);
        assert!(a.min(c) >= 1.0 && a.max(c) <= 2.0 && b.min(d) > 5.0);
    }
}

#[test]
fn each_property_has_its_own_verdicts() {
    let folder = Folder::new();
    let verdicts = ["convex", "quasiconvex", "log-concave"].map(|it| {
        folder.json(&format!("convex check exp(-x^2) --property {it}"))["verdict"].take()
    });
    assert_eq!(verdicts, ["neither", "quasiconcave", "log-concave"]);
}

#[test]
fn texts_may_begin_with_a_minus_or_come_from_standard_input() {
    let folder = Folder::new();
    for arguments in ["-x^2", "-h^2", r#"--where "-1 < x < 0" x^3"#, r#"-exp(x) --where """#] {
        assert_eq!(folder.json(&format!("convex check {arguments}"))["verdict"], "concave");
    }
    let piped = folder.command("convex check -").write_stdin("\u{feff}−x**2\r\n").output().unwrap();
    assert_eq!(String::from_utf8(piped.stdout).unwrap(), folder.ok("convex check -x^2"));
}

#[test]
fn a_syntax_error_points_at_its_place() {
    let output = Folder::new().run(r#"convex check "x^2 + * y""#);
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(message.ends_with("\n  x^2 + * y\n        ^\n"), "{message}");
}

#[test]
fn a_doubtful_reading_gets_a_warning() {
    let found = Folder::new().json("convex check x+y+xy");
    assert!(found["warnings"][0].as_str().unwrap().contains("a product needs `*`"));
}

#[test]
fn a_conjugate_has_a_formula_and_may_be_infinite() {
    let folder = Folder::new();
    let found = folder.json("convex conjugate exp(x) --at x=2");
    assert_close(&[number(&found["value"])], &[2.0 * 2f64.ln() - 2.0], 1e-9);
    let again = format!(r#"convex conjugate "{}" --at x=1"#, found["formula"].as_str().unwrap());
    assert_close(&[number(&folder.json(&again)["value"])], &[1f64.exp()], 1e-7);
    let outside = folder.json("convex conjugate exp(x) --at x=-1");
    assert_eq!((&outside["value"], &outside["status"]), (&Value::Null, &json!("infinite")));
}

#[test]
fn least_squares_on_data_meets_the_normal_equations() {
    let folder = Folder::new();
    folder.write("a.csv", "one,t\n1,0\n1,1\n1,2\n");
    folder.write("b.txt", "1\n2\n6\n");
    let found = folder
        .json("convex minimize sum_squares(A@x-b) --var x:vec(2) --data A=a.csv --data b=b.txt");
    assert_close(&list(&found["point"]["x"]), &[0.5, 2.5], 1e-7);
    assert_close(&[number(&found["value"])], &[1.5], 1e-9);
}

#[test]
fn a_minimum_meets_its_constraints_and_a_local_one_must_be_asked_for() {
    let folder = Folder::new();
    let found = folder.json(r#"convex minimize x+y --where "x^2 + y^2 <= 2""#);
    let figures = [&found["value"], &found["point"]["x"], &found["point"]["y"]];
    assert_close(&figures.map(number), &[-2.0, -1.0, -1.0], 1e-5);
    assert!(!folder.run("convex minimize (x^2-1)^2").status.success());
    let local = folder.json("convex minimize (x^2-1)^2 --local");
    assert_close(&[number(&local["point"]["x"]).abs()], &[1.0], 1e-5);
}

#[test]
fn a_ratio_is_minimised_by_bisection() {
    let found = Folder::new().json("convex minimize (x^2+y^2+1)/(x+y) --where x+y>0 --quasiconvex");
    assert_close(&[number(&found["value"])], &[2f64.sqrt()], 1e-6);
}

#[test]
fn the_report_draws_the_chords() {
    let folder = Folder::new();
    folder.ok("convex check sin(x) --report sine.html");
    assert!(folder.text("sine.html").contains("Not concave: along the chord"));
}

#[test]
fn refusals_name_the_cause() {
    let folder = Folder::new();
    folder.write("gap.csv", "1,2\n3,\n");
    insta::assert_snapshot!(folder.failures(&[
        r#"convex check """#,
        "convex check sqr(x)",
        "convex check exp(x,y)",
        "convex check x+X",
        r#"convex check log(x) --where "x < 0""#,
        "convex check x --where x",
        "convex check x --var x:cube(3)",
        "convex check x+y --var x:vec(2),y:vec(3)",
        "convex check x --data gap.csv",
        "convex check x --data A=gap.csv",
        "convex check x --data A=gap.csv --report gap.csv",
        "convex conjugate x^2 --at y=1",
        "convex conjugate x^2 --at 1",
        "convex minimize x",
        "convex minimize x^3",
        r#"convex minimize x^2 --where "x > 1, x < 0""#,
    ]));
}
