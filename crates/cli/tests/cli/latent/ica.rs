use crate::manual::run_page;
use crate::{Folder, assert_close, list, numbers};

#[test]
fn the_fixture_s_waves_come_apart_and_a_saved_model_gives_them_again() {
    let folder = Folder::new();
    let text = folder.ok("ica microphones.csv --out sources.csv --save ica.npz --report ica.html");
    insta::assert_snapshot!(text);
    let written = folder.text("sources.csv");
    assert!(written.starts_with("source1,source2,source3\n"));
    let sources = numbers(&written);
    let square = Vec::from_iter((0..1000).map(|time| if time % 74 < 37 { 1.0 } else { -1.0 }));
    assert_close(&Vec::from_iter(sources.iter().map(|row| row[0])), &square, 0.25);
    assert!(folder.text("ica.html").contains("Source 3"));

    let reversed = |line: &str| Vec::from_iter(line.rsplit(',')).join(",") + "\n";
    folder.write(
        "turned.csv",
        String::from_iter(folder.text("microphones.csv").lines().map(reversed)),
    );
    folder.ok("apply ica.npz turned.csv --out again.csv");
    assert_close(&numbers(&folder.text("again.csv")).concat(), &sources.concat(), 1e-12);
}

#[test]
fn every_contrast_and_a_stored_model_find_the_waves_kurtosis() {
    let folder = Folder::new();
    folder.write("stored.npz", include_bytes!("../../models/ica-format-1.npz"));
    let fits =
        ["", "--no-refine", "--contrast exp"].map(|how| format!("ica microphones.csv {how}"));
    for command in fits.iter().map(String::as_str).chain(["show stored.npz"]) {
        // Those of a square wave and of a sawtooth.
        assert_close(&list(&folder.json(command)["kurtosis"])[..2], &[-2.0, -1.2], 0.03);
    }
    assert_eq!(folder.json("ica microphones.csv -k 2")["sources"].as_array().unwrap().len(), 2);
}

#[test]
fn bad_input_is_explained() {
    let folder = Folder::new();
    folder.write("gap.csv", "a,b\n1,2\n3,\n5,7\n");
    insta::assert_snapshot!(folder.failures(&[
        "ica gap.csv",
        "ica microphones.csv -k 4",
        "ica microphones.csv -k 0",
        "ica microphones.csv --no-refine --contrast exp",
    ]));
}

#[test]
fn the_commands_in_the_manual_run() {
    let printed = run_page(include_str!("../../../../../docs/ica.md"));
    assert!(printed.len() >= 4 && printed.iter().all(|text| text.contains("independent sources")));
}
