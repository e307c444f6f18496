//! The command that reduces a linear system.

use crate::manual::run_page;
use crate::{Folder, assert_close, list, numbers};

/// Writes a folder with a file for each matrix, given by its rows.
fn write_system(folder: &Folder, name: &str, matrices: &[(&str, &[&[f64]])]) {
    for (letter, rows) in matrices {
        let (height, width) = (rows.len(), rows[0].len());
        let values = (0..width).flat_map(|j| rows.iter().map(move |row| format!("{}\n", row[j])));
        let head = format!("%%MatrixMarket matrix array real general\n{height} {width}\n");
        folder.write(&format!("{name}/{letter}.mtx"), head + &String::from_iter(values));
    }
}

/// A folder that also holds `lag`, which is 1/(z − ½).
fn with_lag() -> Folder {
    let folder = Folder::new();
    write_system(&folder, "lag", &[("A", &[&[0.5]]), ("B", &[&[1.0]]), ("C", &[&[1.0]])]);
    folder
}

#[test]
fn the_commands_in_the_manual_run() {
    assert!(run_page(include_str!("../../../../docs/control.md")).len() >= 5);
}

#[test]
fn the_text_gives_the_bound_and_the_cut() {
    insta::assert_snapshot!(Folder::new().ok("reduce rod -k 3"));
}

#[test]
fn each_method_has_its_bound() {
    let folder = Folder::new();
    for (method, weight) in [("balanced", 2.0), ("residualize", 2.0), ("hankel", 1.0)] {
        let fit = folder.json(&format!("reduce rod --tolerance 1e-3 --method {method}"));
        let (values, order) =
            (list(&fit["hankel_singular_values"]), fit["order"].as_u64().unwrap());
        let bound = |order| weight * values[order as usize..].iter().sum::<f64>();
        assert_eq!(values.len(), 40);
        assert_close(&[fit["error_bound"].as_f64().unwrap()], &[bound(order)], 1e-12);
        assert!(bound(order) <= 1e-3 && bound(order - 1) > 1e-3);
    }
}

#[test]
fn a_saved_system_is_shown_simulated_and_reduced_again() {
    let folder = Folder::new();
    let fit =
        folder.json("reduce rod -k 5 --method residualize --save small.npz --report rod.html");
    assert!(
        ["Hankel singular values", "Magnitude", "Full"]
            .iter()
            .all(|s| folder.text("rod.html").contains(s))
    );
    assert_eq!(folder.json("show small.npz")["error_bound"], fit["error_bound"]);
    let again = list(&folder.json("reduce small.npz -k 2")["hankel_singular_values"]);
    assert_close(&again, &list(&fit["hankel_singular_values"])[..5], 1e-10);

    // In the end the whole rod is as warm as the heater.
    folder.write("step.csv", "t,u\n0,3\n20,3\n,\n40,3\n");
    folder.ok("apply small.npz step.csv --out y.csv");
    assert!(folder.text("y.csv").starts_with("time,output1,output2\n"));
    assert_close(&numbers(&folder.text("y.csv"))[2], &[40.0, 3.0, 3.0], 1e-9);
}

#[test]
fn the_sample_time_is_given_or_stored() {
    let folder = with_lag();
    let given = folder.json("reduce lag -k 1 --sample-time 0.1 --save lag.npz");
    assert_close(&list(&given["hankel_singular_values"]), &[4.0 / 3.0], 1e-14);
    assert_eq!(folder.json("reduce lag.npz -k 1")["sample_time"], 0.1);
    assert_eq!(folder.json("reduce lag -k 1 --sample-time 0")["unstable_order"], 1);
    folder.write("impulse.csv", "u\n1\n0\n0\n0\n");
    folder.ok("apply lag.npz impulse.csv --out y.csv");
    assert_close(&numbers(&folder.text("y.csv")).concat(), &[0.0, 1.0, 0.5, 0.25], 1e-14);
}

#[test]
fn a_descriptor_matrix_counts() {
    let folder = with_lag();
    write_system(&folder, "lag", &[("E", &[&[2.0]])]);
    let fit = folder.json("reduce lag -k 1 --sample-time 1");
    assert_close(&list(&fit["hankel_singular_values"]), &[0.5 / (1.0 - 0.0625)], 1e-14);
}

#[test]
fn refusals_name_the_cause() {
    let folder = with_lag();
    let stable: [(_, &[&[f64]]); 3] = [("A", &[&[-1.0]]), ("B", &[&[1.0]]), ("C", &[&[1.0]])];
    let faults: [(_, (_, &[&[f64]])); 3] = [
        ("singular", ("E", &[&[0.0]])),
        ("wide", ("A", &[&[-1.0, 0.0]])),
        ("gap", ("B", &[&[f64::NAN]])),
    ];
    for (name, fault) in faults {
        write_system(&folder, name, &[&stable[..], &[fault]].concat());
    }
    folder.ok("reduce rod -k 2 --save small.npz");
    folder.write("uneven.csv", "t,u\n0,1\n1,1\n3,1\n");
    folder.write("untimed.csv", "u\n1\n1\n");
    folder.write("missing.csv", "t,u\n0,1\n1,\n2,1\n");
    insta::assert_snapshot!(folder.failures(&[
        "reduce rod",
        "reduce rod -k 41",
        "reduce rod -k 2 --sample-time -1",
        "reduce rod -k 2 --save rod/A.mtx",
        "reduce lag -k 1",
        "reduce singular -k 1",
        "reduce wide -k 1",
        "reduce gap -k 1",
        "reduce pulse.csv -k 1",
        "apply small.npz uneven.csv --out y.csv",
        "apply small.npz untimed.csv --out y.csv",
        "apply small.npz missing.csv --out y.csv",
    ]));
}
