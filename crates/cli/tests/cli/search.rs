//! Latent semantic indexing.

use rankwise_testkit::{THEMES, themed_documents};

use crate::Folder;

#[test]
fn a_word_finds_documents_on_its_theme_and_a_saved_index_finds_the_same() {
    let (folder, documents) = (Folder::new(), themed_documents(500, 0));
    let theme = THEMES.iter().position(|(_, words)| words.contains("nebula")).unwrap();
    let found = folder.json("search themes.jsonl Nebula -k 8 --save index.npz --out fit.csv");
    let again = folder.json("search index.npz nebula");
    let [found, again] = [&found, &again].map(|result| result["matches"].as_array().unwrap());
    assert_eq!(found.len(), 10);
    for (found, again) in found.iter().zip(again) {
        let number = found["document"].as_u64().unwrap() as usize;
        assert!(documents[number - 1].shares[theme] > 0.5);
        assert_eq!(found["name"], format!("note-{number:03}"));
        assert!(["document", "name", "similarity"].iter().all(|key| found[key] == again[key]));
    }
    assert_eq!(folder.json("search index.npz --like note-007")["matches"][0]["document"], 7);
    folder.ok("apply index.npz themes.jsonl --out applied.csv");
    let [fit, applied] = ["fit.csv", "applied.csv"].map(|name| folder.text(name));
    for (a, b) in fit.split([',', '\n']).zip(applied.split([',', '\n'])) {
        assert!(a == b || (a.parse::<f64>().unwrap() - b.parse::<f64>().unwrap()).abs() < 1e-5);
    }
}

#[test]
fn unknown_words_are_named_and_match_nothing() {
    let folder = Folder::new();
    folder.write("few.txt", "red apples\ngreen pears\n\nred cars\n");
    let some = folder.json("search few.txt pears zebra");
    assert_eq!(some["query"], "pears zebra");
    assert_eq!(some["matches"][0]["text"], "green pears");
    assert!(some["warnings"].to_string().contains("zebra"));
    let none = folder.json("search few.txt zebra");
    assert_eq!(none["matches"], serde_json::json!([]));
    assert!(none["warnings"].to_string().contains("nothing matches"));
}

#[test]
fn errors_name_their_cause() {
    let folder = Folder::new();
    folder.ok("search themes.jsonl -k 4 --save index.npz");
    folder.ok("svd spectra.csv --save svd.npz");
    folder.write("bare.ldac", "1 0:2\n");
    insta::assert_snapshot!(folder.failures(&[
        "search themes.jsonl",
        "search themes.jsonl moon -k 501",
        "search index.npz moon -k 3",
        "search index.npz moon --transpose",
        "search index.npz --like 501",
        "search svd.npz moon",
        "search bare.ldac moon",
    ]));
}
