use proptest::prelude::*;
use rankwise_io::{Content, Corpus, CorpusOptions, Documents, Format, Result, read_corpus};

use crate::support::{Scratch, gzip, plain, seeded, utf16, xlsx, zip};

fn documents(corpus: Result<Corpus>) -> Documents {
    match corpus.unwrap().content {
        Content::Documents(documents) => documents,
        counts => panic!("expected documents, found {counts:?}"),
    }
}

fn field(name: &str) -> CorpusOptions {
    CorpusOptions { text_field: Some(name.into()), ..plain() }
}

#[test]
fn lines_survive_every_ending_and_encoding() {
    let text = "un café à la crème\n\nthé\n";
    let files = [
        text.into(),
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        utf16(text),
        text.chars().map(|c| c as u8).collect(),
        [gzip(&text[..5]), gzip(&text[5..])].concat(),
    ];
    for file in files {
        let found = documents(Scratch::new().read("a.txt", file, &plain()));
        assert_eq!(found.texts, ["un café à la crème", "", "thé"]);
        assert_eq!(found.names, None);
    }
}

#[test]
fn named_documents_read_alike_however_they_are_saved() {
    let cells =
        [("B1", "Title"), ("B3", "ID"), ("C3", "Text"), ("B4", "a"), ("C4", "x, y"), ("B6", "7")];
    let files: &[(&str, &[u8])] = &[
        ("a.csv", b"id,text\na,\"x, y\"\n7,\n"),
        ("a.csv", b"id, text\r\na, \"x, y\" \r\n  \r\n7,\"\"\r\n,\r\n"),
        ("a.csv", b"Posts, 2020\n\n ID ;TEXT\na;x, y\n;\n7;"),
        ("a.csv", b"sep=:\nid:text\na:x, y\n7:\n"),
        ("a.csv", b",text\na,\"x, y\",\n7,,\n"),
        ("a.csv", b"Unnamed: 0|text\ra|x, y\r7|\r"),
        ("a.TSV.gz", &gzip("Text\ttext\tid\nno\tx, y\ta\nno\t\t7\n")),
        ("a.jsonl", b"{\"id\": \"a\", \"text\": \"x, y\"}\n\n{\"Text\": null, \"ID\": 7}\n"),
        ("a.json", b"[\n{\"id\": \"a\", \"text\": [\"x,\", \"y\"]},\n{\"id\": 7, \"text\": \"\"}]"),
        ("piped", b"{\n\"id\": \"a\",\n\"text\": \"x, y\"}\n{\"id\": 7,\n\"text\": \"\"}"),
        ("a.xlsx", &xlsx(&cells)),
    ];
    let names = Some(vec!["a".into(), "7".into()]);
    let expected = Documents { texts: vec!["x, y".into(), String::new()], names };
    for (name, file) in files {
        let found = documents(Scratch::new().read(name, file, &plain()));
        assert_eq!(found, expected, "{}", String::from_utf8_lossy(file));
    }
}

#[test]
fn awkward_texts_are_kept_whole() {
    let cases: &[(&str, &str, CorpusOptions, &[&str])] = &[
        ("a.csv", "text\nx, y; z\n\"\"\n\nu, v\n", plain(), &["x, y; z", "", "u, v"]),
        (
            "a.tsv",
            "n\ttext\n1\t\"Hi\" he said\n2\t5\" nail\n",
            plain(),
            &["\"Hi\" he said", "5\" nail"],
        ),
        ("a.csv", "Survey\nn;Why?\n1;a, b\n2;2\n", field("2"), &["a, b", "2"]),
        ("a.csv", "n,RÉSUMÉ\n1,a\n", field("résumé"), &["a"]),
        (
            "a.json",
            r#"["a", null, "cut \ud83d"]"#,
            plain(),
            &["a", "", "cut \u{fffd}\u{fffd}\u{fffd}"],
        ),
        ("a.jsonl", "[\"a\", \"b\"]\n[\"c\"]\n", plain(), &["a b", "c"]),
        ("a.jsonl", r#"{"n": 1, "body": "a"}"#, field("2"), &["a"]),
        ("a.csv", "1\n2\n", CorpusOptions { format: Some(Format::Lines), ..plain() }, &["1", "2"]),
    ];
    for (name, file, options, texts) in cases {
        assert_eq!(documents(Scratch::new().read(name, file, options)).texts, *texts);
    }
}

#[cfg(unix)]
#[test]
fn a_folder_is_walked_in_order() {
    let scratch = Scratch::new();
    scratch.file("in/b.txt", "bee");
    scratch.file("in/a/z.md.gz", gzip("zed"));
    scratch.file("in/c", "");
    scratch.file("in/d.txt", b"un caf\xe9 noir");
    scratch.file("in/.git/config", "hidden");
    scratch.file("in/photo\x1b.png", b"\x89PNG\0");
    scratch.file("in/late.bin", "a".repeat(20_000) + "\0");
    for (target, link) in [("..", "in/a/loop"), ("a", "in/again"), ("nothing", "in/broken")] {
        std::os::unix::fs::symlink(target, scratch.path(link)).unwrap();
    }
    let corpus = read_corpus(&scratch.path("in"), &plain());
    insta::assert_snapshot!(scratch.notes(corpus.as_ref().unwrap()));
    let found = documents(corpus);
    assert_eq!(found.texts, ["zed", "bee", "", "un café noir"]);
    assert_eq!(found.names.unwrap(), ["a/z.md.gz", "b.txt", "c", "d.txt"]);
}

#[test]
fn skipped_rows_are_noted() {
    let scratch = Scratch::new();
    let corpus = scratch.read("a.csv", "Title\nn,body\n1,a\n,\n2,b\nTotal\n", &field("2"));
    insta::assert_snapshot!(scratch.notes(&corpus.unwrap()));
}

#[test]
fn bad_documents_are_explained() {
    let scratch = Scratch::new();
    let long = gzip((0..50_000).map(|line| format!("line {line}\n")).collect::<String>());
    let cases: &[(&str, &[u8], CorpusOptions)] = &[
        ("empty.txt", b"", plain()),
        ("cut.txt.gz", &long[..long.len() / 2], plain()),
        ("trailer.txt.gz", &[&long[..long.len() - 8], &[1; 8]].concat(), plain()),
        ("paper.pdf", b"%PDF-1.7\n", plain()),
        ("letter.docx", &zip(&[("word/document.xml", vec![])]), plain()),
        ("table.txt", b"id,text\n1,a\n", plain()),
        ("field.txt", b"a\n", field("body")),
        ("transpose.csv", b"text\na\n", CorpusOptions { transpose: true, ..plain() }),
        ("vocab.csv", b"text\na\n", CorpusOptions { vocabulary: Some("v".into()), ..plain() }),
        ("missing.csv", b"kind;body\n\"a\nb\";c\ntext;d\n", plain()),
        ("number.csv", b"a,b\n1,2\n", field("3")),
        ("twice.csv", b"text,text\na,b\n", plain()),
        ("open.csv", b"id,text\n1,\"a\nb\"\n2,\"c\n3,d\n", plain()),
        ("swallow.csv", b"id,text\n1,\"a\n2,\"b\"\n", plain()),
        ("wide.csv", b"id,text\n1,a\n2,b, c\n", plain()),
        ("shifted.csv", b"id,text,tag\n1,a,\n2,b, c,\n3,d,e\n", plain()),
        ("missing.jsonl", b"{\"text\": \"a\"}\n\n{\"id\": 1, \"b\\u001b\": 2}\n", plain()),
        ("broken.jsonl", b"{\"text\": \"a\"}\n{\"text\": \"b\n", plain()),
        ("columns.json", br#"{"text": {"0": "a"}}"#, plain()),
        ("strings.json", br#"["a"]"#, field("body")),
        ("missing.xlsx", &xlsx(&[("A1", "body"), ("A2", "a")]), plain()),
        ("foreign.xlsx", b"text\n", plain()),
    ];
    let errors = cases.iter().map(|(name, file, options)| scratch.read(name, file, options));
    let mut errors: String = errors.map(|result| scratch.error(result)).collect();
    scratch.file("pdfs/a.pdf", "%PDF-1.7");
    errors += &scratch.error(read_corpus(&scratch.path("pdfs"), &plain()));
    errors += &"parquet".parse::<Format>().unwrap_err().to_string();
    insta::assert_snapshot!(errors);
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn quoted_cells_come_back(texts in prop::collection::vec("[a,;\t\"\r\né ]{0,9}b", 1..9), delimiter in "[,;\t|]") {
        let row = |text: &String| format!("1{delimiter}\"{}\"\r\n", text.replace('"', "\"\""));
        let file = format!("n{delimiter}text\r\n{}", texts.iter().map(row).collect::<String>());
        prop_assert_eq!(documents(Scratch::new().read("a.csv", file, &plain())).texts, texts);
    }

    #[test]
    fn noise_is_read_or_refused_in_one_line(noise in "(text|sep=|[012 ,;:\"\\[\\]{}%é\r\n-]){0,30}") {
        let scratch = Scratch::new();
        for name in Format::corpus_names().chain(["txt"]) {
            if let Err(error) = scratch.read(&format!("a.{name}"), &noise, &plain()) {
                prop_assert!(!error.to_string().contains(char::is_control));
            }
        }
    }
}

#[test]
fn stray_quotes_in_plain_tab_separated_rows_merge_nothing() {
    let scratch = Scratch::new();
    let texts = |file: &str| documents(scratch.read("a.tsv", file, &plain())).texts;
    let plain = "id\ttext\n1\t\"Great phone\n2\tscreen is 5\"\n3\t\"quoted\"\n4\t\"unclosed";
    assert_eq!(texts(plain), ["\"Great phone", "screen is 5\"", "quoted", "\"unclosed"]);
    assert_eq!(texts("id\ttext\n1\t\"two\nlines\"\n"), ["two\nlines"]);
}
