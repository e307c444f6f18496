//! Reading and writing.

mod common;

use std::fmt::Write;

use common::bench;
use rankwise_io::{Rows, read_corpus, write_rows};

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let counts = common::counts(20);
    let mut uci = format!("10000\n10000\n{}\n", counts.view().nnz());
    for (document, (words, counts)) in (1..).zip(counts.view().rows()) {
        words
            .iter()
            .zip(counts)
            .for_each(|(word, count)| writeln!(uci, "{document} {} {count}", word + 1).unwrap());
    }
    let texts = common::texts();
    let json = texts.iter().map(|text| format!("{{\"text\": \"{text}\"}}\n")).collect();
    let csv = format!("text\n\"{}\"\n", texts.join("\"\n\""));
    for (name, what, content) in [
        ("a.uci", "1M tokens of UCI", uci),
        ("a.jsonl", "20,000 texts of JSON Lines", json),
        ("a.csv", "20,000 texts of CSV", csv),
    ] {
        let path = folder.path().join(name);
        std::fs::write(&path, content).unwrap();
        bench(&format!("io: read {what}"), || read_corpus(&path, &Default::default()).unwrap());
    }

    let values: Vec<f64> = (1..=1_000_000).map(|i| 1.0 / f64::from(i)).collect();
    let rows = Rows { values: &values, columns: &vec!["share".to_string(); 50], names: None };
    bench("io: write 1M numbers as CSV", || {
        write_rows(&folder.path().join("out.csv"), &rows).unwrap()
    });
}
