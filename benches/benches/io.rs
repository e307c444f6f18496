//! Reading and writing.

mod common;

use std::fmt::Write;

use common::bench;
use rankwise_io::{Format, MatrixOptions, Rows, read_corpus, read_matrix, write_rows};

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

    let fill = |row: usize, values: &mut [f64]| {
        (50 * row + 1..).zip(values).for_each(|(index, value)| *value = 1.0 / index as f64);
    };
    let columns = vec!["share".to_string(); 50];
    let rows = Rows { count: 20_000, columns: &columns, fill: &fill, names: &[] };
    for format in ["csv", "npy"] {
        let path = folder.path().join(format!("table.{format}"));
        let write = || write_rows(&path, &rows).unwrap();
        write();
        bench(&format!("io: write 1M numbers as {format}"), write);
        bench(&format!("io: read 1M numbers from {format}"), || {
            read_matrix(&path, &Default::default()).unwrap()
        });
    }

    let path = folder.path().join("ratings.csv");
    let rating = |n: usize| format!("{},{},{}.5\n", n / 100, n * 7919 % 5003, n % 5);
    std::fs::write(&path, String::from_iter((0..1_000_000).map(rating))).unwrap();
    let options = MatrixOptions { format: Some(Format::Triplets), ..Default::default() };
    bench("io: read 1M triplets", || read_matrix(&path, &options).unwrap());
}
