use rankwise_io::{Setting, read_settings};

use crate::support::{Scratch, gzip, utf16};

const FILE: &str = "# Größe der Maschine
voltage = \"12 V\" # rated
inertia = '10,3 gcm²'
turns = 1_200

[load]
share = 0.5

[[step]]
on = true
[[step]]
points = [[1, \"2 A\"],
  [3]]
";

#[test]
fn keys_come_with_their_tables_and_lines() {
    let expected = [
        ("voltage", Some("12 V"), 2),
        ("inertia", Some("10,3 gcm²"), 3),
        ("turns", Some("1200"), 4),
        ("load", None, 6),
        ("load.share", Some("0.5"), 7),
        ("step", None, 9),
        ("step.1", None, 9),
        ("step.1.on", Some("true"), 10),
        ("step.2", None, 11),
        ("step.2.points", None, 12),
        ("step.2.points.1", None, 12),
        ("step.2.points.1.1", Some("1"), 12),
        ("step.2.points.1.2", Some("2 A"), 12),
        ("step.2.points.2", None, 13),
        ("step.2.points.2.1", Some("3"), 13),
    ];
    let expected = expected.map(|(key, value, line)| Setting {
        key: key.into(),
        value: value.map(Into::into),
        line,
    });
    assert_eq!(read_settings(&Scratch::new().file("a.toml", FILE)).unwrap(), expected);
}

#[test]
fn the_way_a_file_is_saved_does_not_matter() {
    let scratch = Scratch::new();
    let read = |bytes: Vec<u8>| read_settings(&scratch.file("a.toml", bytes)).unwrap();
    let saved = [
        format!("\u{feff}{FILE}").into(),
        FILE.replace('\n', "\r\n").into(),
        FILE.replace('\n', "\r").into(),
        FILE.chars().map(|latin| latin as u8).collect(),
        utf16(FILE),
        gzip(FILE),
    ];
    saved.into_iter().for_each(|bytes| assert_eq!(read(bytes), read(FILE.into())));
}

#[test]
fn a_slip_is_named_with_its_line() {
    let scratch = Scratch::new();
    let slips = [
        "voltage = 12 V # rated".into(),
        "ratio = 2,5".into(),
        "grade = N42".into(),
        "voltage = “12 V”".into(),
        "voltage\u{a0}= \"12 V\"".into(),
        "voltage = \"12 V".into(),
        "voltage: \"12 V\"".into(),
        "voltage =".into(),
        "a = 2".into(),
        "[load".into(),
        "b = \u{1b}[2J".into(),
        format!("b = {}", "[".repeat(5000)),
        format!("{} = 1", "k".repeat(300)),
        "#".repeat(1 << 20),
    ];
    let error = |slip: String| {
        scratch.error(read_settings(&scratch.file("a.toml", format!("a = 1\n{slip}\n"))))
    };
    insta::assert_snapshot!(slips.map(error).concat());
}
