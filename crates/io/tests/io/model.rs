use std::io::Read;

use proptest::prelude::*;
use rankwise_core::{Part, Parts};
use rankwise_io::{read_model, write_model};

use crate::support::{Scratch, npy, seeded, zip};

fn example() -> Parts {
    let mut parts = Parts::new("topics");
    parts.insert("topics", Part::Array { shape: vec![1, 2], values: vec![0.25, 0.75] });
    parts.insert("vocabulary", Part::Strings(vec!["é".into(), "ab".into()]));
    parts.insert("beta", Part::Number(0.03));
    parts.insert("language", Part::Text("english".into()));
    parts
}

/// The bytes of a saved model, having checked that they give it back.
fn saved(parts: &Parts) -> Vec<u8> {
    let scratch = Scratch::new();
    let path = scratch.path("model.npz");
    write_model(&path, parts).unwrap();
    assert!(read_model(&path).unwrap() == *parts);
    std::fs::read(path).unwrap()
}

#[test]
fn members_are_what_numpy_expects() {
    let mut archive = zip::ZipArchive::new(std::io::Cursor::new(saved(&example()))).unwrap();
    let mut member = |name| {
        let (mut file, mut bytes) = (archive.by_name(name).unwrap(), Vec::new());
        assert_eq!(file.last_modified(), Some(zip::DateTime::DEFAULT));
        file.read_to_end(&mut bytes).unwrap();
        bytes
    };
    let numbers = [0.25f64, 0.75].map(f64::to_le_bytes).concat();
    let letters = ['é', '\0', 'a', 'b'].map(|c| u32::from(c).to_le_bytes()).concat();
    for (name, element, data) in
        [("topics.npy", "'<f8'", numbers), ("vocabulary.npy", "'<U2'", letters)]
    {
        let bytes = member(name);
        assert!(String::from_utf8_lossy(&bytes).contains(element) && bytes.ends_with(&data));
    }
    insta::assert_snapshot!(String::from_utf8(member("manifest.json")).unwrap());
}

#[test]
fn one_long_string_does_not_pad_the_rest() {
    let mut words = vec!["word".to_owned(); 10_000];
    words.push("x".repeat(1_000_000));
    let mut parts = example();
    parts.insert("vocabulary", Part::Strings(words));
    assert!(saved(&parts).len() < 2_000_000);
}

#[test]
fn a_damaged_file_is_refused_or_unharmed() {
    let (scratch, bytes) = (Scratch::new(), saved(&example()));
    for position in 0..bytes.len() {
        assert!(read_model(&scratch.file("cut", &bytes[..position])).is_err());
        let mut flipped = bytes.clone();
        flipped[position] ^= 0x55;
        let parts = read_model(&scratch.file("flipped", flipped));
        assert!(parts.ok().is_none_or(|parts| parts == example()));
    }
}

#[test]
fn bad_models_are_explained() {
    let manifest = |json: &str| ("manifest.json", json.as_bytes().to_vec());
    let listing =
        || manifest(r#"{"kind": "k", "format_version": 1, "arrays": ["a"], "values": {}}"#);
    let with = |array| zip(&[listing(), ("a.npy", array)]);
    let nested = "{".repeat(24) + "1" + &"}".repeat(24);
    let cases = [
        ("text", b"words".to_vec()),
        ("cut", saved(&example())[..300].to_vec()),
        ("foreign", zip(&[("a.npy", vec![])])),
        ("other", zip(&[manifest("{}")])),
        ("newer", zip(&[manifest(r#"{"format_version": 2}"#)])),
        ("incomplete", zip(&[listing()])),
        ("lying", with(npy("<f8", "(1000000000000,)", [0; 8]))),
        ("overflowing", with(npy("<f8", "(4294967296, 4294967296)", []))),
        ("weightless", with(npy("<U0", "(1000000000000,)", []))),
        ("nested", with(npy("<f8", &nested, []))),
        ("pickled", with(npy("|O", "(1,)", [0; 8]))),
        ("complex", with(npy("<c8", "(1,)", [0; 8]))),
    ];
    let scratch = Scratch::new();
    let errors = cases.map(|(name, bytes)| scratch.error(read_model(&scratch.file(name, bytes))));
    let mut parts = example();
    parts.insert("beta", Part::Number(f64::NAN));
    let unsaved = scratch.error(write_model(&scratch.path("nan"), &parts));
    insta::assert_snapshot!(errors.concat() + &unsaved);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_parts_come_back_and_give_the_same_bytes(
        values in prop::collection::vec(any::<f64>(), 0..9),
        strings in prop::collection::vec("[a\0é😀\"]{0,3}", 0..4),
        number: f64,
        text: String,
    ) {
        let mut parts = Parts::new(&text);
        parts.insert("array", Part::Array { shape: vec![1, values.len()], values });
        parts.insert("strings", Part::Strings(strings));
        parts.insert("kind", Part::Number(number));
        parts.insert("text", Part::Text(text));
        prop_assert_eq!(saved(&parts), saved(&parts));
    }
}
