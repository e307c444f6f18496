//! Files past the limits, and outputs that are cut short.

use crate::Folder;

#[test]
fn a_file_past_a_limit_is_refused_in_little_time_and_memory() {
    let folder = Folder::new();
    let market = |rest: &str| format!("%%MatrixMarket matrix {rest}\n");
    let array = |shape: &str| {
        let header = format!("{{'descr': '<f8', 'fortran_order': False, 'shape': {shape}, }}\n");
        [&b"\x93NUMPY\x01\x00"[..], &(header.len() as u16).to_le_bytes(), header.as_bytes()]
            .concat()
    };
    let nested = |open: &str, inner: &str, close: &str| {
        open.repeat(100_000) + inner + &close.repeat(100_000)
    };
    let cases: [(&str, &str, Vec<u8>); 18] = [
        ("svd", "rows.mtx", market("coordinate real general\n4000000000 2 1\n1 1 1").into()),
        ("svd", "entries.mtx", market("coordinate real general\n2 2 4000000000\n1 1 1").into()),
        ("svd", "dense.mtx", market("array real general\n100000 100000\n1").into()),
        ("svd", "dense.npy", array("(30000, 30000)")),
        ("svd", "overflow.npy", array("(4294967296, 4294967296)")),
        ("svd", "nested.npy", array(&("(".repeat(10_000) + &")".repeat(10_000)))),
        ("svd", "corner.xlsx", rankwise_testkit::xlsx(&[("A1", "1"), ("A2000000", "1")])),
        ("topics -k 2", "documents.uci", "4000000000\n2\n1\n1 1 1\n".into()),
        ("topics -k 2", "words.ldac", "1 4000000000:1\n".into()),
        ("topics -k 2", "nested.jsonl", format!("{{\"text\": {}}}", nested("[", "", "]")).into()),
        ("cp -k 1", "long.tns", "1 1 4000000000 1\n".into()),
        ("cp -k 1", "modes.tns", "1 ".repeat(40).into()),
        ("motor", "nested.toml", format!("a = {}", nested("[", "", "]")).into()),
        ("motor", "long.toml", "# note\n".repeat(200_000).into()),
        ("motor", "unit.toml", format!("voltage = \"1 {}\"", nested("(", "V", ")")).into()),
        ("tree animals.fasta --compare", "nodes.nwk", ("(".repeat(3_000_000) + "a;").into()),
        ("convex check - <", "brackets.txt", nested("(", "x", ")").into()),
        ("convex check - <", "signs.txt", nested("-", "x", "^x").into()),
    ];
    let refusal = |command: &str, name: &str| {
        let output = folder.shell(&format!(
            "ulimit -t 5; ulimit -v 700000; rankwise --threads 1 {command} {name}"
        ));
        let message = String::from_utf8(output.stderr).unwrap();
        assert_eq!(output.status.code(), Some(1), "{name}: {message:.300}");
        format!("{:.200}\n", message.lines().next().unwrap())
    };
    let mut transcript = String::new();
    for (command, name, content) in cases {
        folder.write(name, content);
        transcript += &refusal(command, name);
    }
    std::fs::File::create(folder.path("hollow.csv")).unwrap().set_len(17 << 30).unwrap();
    insta::assert_snapshot!(transcript + &refusal("svd", "hollow.csv"));
}

#[test]
fn a_matrix_that_fits_under_a_cap_on_memory_is_read() {
    let folder = Folder::new();
    let entries = "%%MatrixMarket matrix array real general\n5000 5000\n1\n";
    folder.write("short.mtx", entries);
    // Under these caps the allocator's own reserve leaves the system less than the matrix needs.
    for cap in [900_000, 1_200_000, 1_300_000, 1_400_000] {
        let output = folder.shell(&format!("ulimit -v {cap}; rankwise --threads 1 svd short.mtx"));
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(message.contains("may be truncated"), "{cap}: {message}");
    }
}

/// Past `ulimit -f` a process is killed in the middle of its write. If it ignores that signal, the write
/// fails as on a full disk.
const KILLED: &str = "ulimit -f 1";
const DISK_FULL: &str = "trap '' XFSZ; ulimit -f 1";

#[test]
fn a_killed_process_or_a_full_disk_leaves_the_older_file_and_no_other() {
    let folder = Folder::new();
    folder.write("out/old.csv", "");
    for (command, name) in [
        ("svd spectra.csv -k 3 --out", "old.csv"),
        ("svd spectra.csv -k 3 --out", "old.npy"),
        ("svd spectra.csv -k 3 --save", "old.npz"),
        ("svd spectra.csv -k 3 --report", "old.html"),
        ("rls sensor.csv --response reading --out", "old.csv"),
    ] {
        let path = format!("out/{name}");
        for (mishap, status) in [(KILLED, None), (DISK_FULL, Some(1))] {
            folder.write(&path, "older");
            let output = folder.shell(&format!("{mishap}; exec rankwise {command} {path}"));
            assert_eq!(output.status.code(), status, "{command} {name}");
            assert_eq!(folder.text(&path), "older");
            assert_eq!(std::fs::read_dir(folder.path("out")).unwrap().count(), 1);
        }
        std::fs::remove_file(folder.path(&path)).unwrap();
    }
}

#[test]
fn a_full_disk_leaves_no_half_row_in_a_growing_file() {
    let folder = Folder::new();
    let command = "cat sensor.csv | rankwise rls - --response reading --out";
    folder.shell(&format!("{command} whole.csv"));
    assert_eq!(folder.shell(&format!("{DISK_FULL}; {command} cut.csv")).status.code(), Some(1));
    let (whole, cut) = (folder.text("whole.csv"), folder.text("cut.csv"));
    assert!(whole.starts_with(&cut) && (cut.is_empty() || cut.ends_with('\n')));
}

#[test]
fn a_closed_pipe_is_no_failure_and_costs_no_file() {
    let folder = Folder::new();
    folder.ok("svd spectra.csv -k 3 --save whole.npz");
    for arguments in [
        "svd spectra.csv -k 3 --save a.npz",
        "svd spectra.csv -k 3 --save b.npz --out -",
        "completions bash",
    ] {
        let (_, closed) = std::io::pipe().unwrap();
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_rankwise"));
        command.current_dir(folder.path("")).args(arguments.split(' '));
        let status = command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap();
        assert!(status.success(), "{arguments}");
    }
    assert!(["a.npz", "b.npz"].iter().all(|name| folder.read(name) == folder.read("whole.npz")));
}

#[test]
fn a_tree_sent_to_standard_output_stands_alone() {
    let folder = Folder::new();
    folder.ok("tree animals.fasta --bootstrap 0 --newick tree.nwk");
    assert_eq!(folder.ok("tree animals.fasta --bootstrap 0 --newick -"), folder.text("tree.nwk"));
}
