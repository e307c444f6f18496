//! `rankwise hmm`.

use crate::manual::run_page;
use crate::{Folder, assert_close, list, numbers};

#[test]
fn the_loaded_die_is_found_and_a_saved_model_finds_it_again() {
    let folder = Folder::new();
    let fit = folder.json("hmm casino.txt -k 2 --save dice.npz --out path.csv --report dice.html");
    assert_close(&list(&fit["emissions"][1]), &[0.1, 0.1, 0.1, 0.1, 0.1, 0.5], 0.04);
    assert_close(&list(&fit["transitions"][0]), &[0.98, 0.02], 0.01);
    assert!(folder.text("dice.html").contains("The likeliest path"));

    let spaced = folder.text("casino.txt").chars().flat_map(|roll| [roll, ' ']).collect::<String>();
    folder.write("spaced.txt", spaced);
    let again = folder.json("apply dice.npz spaced.txt --out again.csv");
    assert_eq!(again["log_likelihood"], fit["log_likelihood"]);
    assert_eq!(list(&again["log_likelihoods"]).len(), 20);
    assert_eq!(folder.text("again.csv"), folder.text("path.csv"));

    folder.write("stored.npz", include_bytes!("../../models/hmm-format-1.npz"));
    assert_close(
        &list(&folder.json("show stored.npz")["emissions"][1]),
        &list(&fit["emissions"][1]),
        0.01,
    );
}

#[test]
fn a_table_gets_gaussian_emissions() {
    let folder = Folder::new();
    let fit = folder.json("hmm machine-load.csv -k 2 --out path.csv --posterior --save load.npz");
    assert_close(
        &[list(&fit["means"][0]), list(&fit["means"][1])].concat(),
        &[10.0, 5.0, 14.0, 7.0],
        0.25,
    );
    assert!(folder.text("path.csv").starts_with("state,p1,p2\n"));
    assert!(
        numbers(&folder.text("path.csv")).iter().all(|row| (row[1] + row[2] - 1.0).abs() < 1e-9)
    );
    assert_eq!(
        folder.json("apply load.npz machine-load.csv")["log_likelihood"],
        fit["log_likelihood"]
    );

    let table = folder.text("machine-load.csv");
    let rows =
        table.lines().skip(1).enumerate().map(|(step, row)| format!("{},{row}\n", step / 200));
    folder.write("days.csv", format!("day,power,vibration\n{}", String::from_iter(rows)));
    assert_eq!(folder.json("hmm days.csv -k 2 --grouped")["sequences"], 3);
}

#[test]
fn bad_input_is_explained() {
    let folder = Folder::new();
    folder.ok("hmm casino.txt -k 2 --save dice.npz");
    folder.write("seven.txt", "123\n\n4576\n");
    folder.write("gap.csv", "a,b\n1.5,2\n3,\n5,7\n");
    insta::assert_snapshot!(folder.failures(&[
        "apply dice.npz seven.txt",
        "hmm gap.csv -k 2",
        "hmm seven.txt -k 8",
        "hmm machine-load.csv -k 2 --emissions discrete",
    ]));
}

#[test]
fn the_commands_in_the_manual_run() {
    let printed = run_page(include_str!("../../../../../docs/hmm.md"));
    assert!(printed.len() >= 4 && printed.iter().all(|text| text.contains("hidden Markov model")));
}
