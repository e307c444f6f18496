use std::fmt::Write;

use rankwise_core::Csr;
use rankwise_io::{Content, Corpus, CorpusOptions, Format, Result};

use crate::support::{Scratch, gzip, market, npy, plain, scipy, utf16, zip};

const UCI: &str = "3\n4\n3\n1 1 2\n1 4 1.5\n3 2 7\n";
const LDAC: &str = "2 3:1.5 0:2\n0\n1 1:7\n";

fn expected() -> Csr {
    Csr::new(4, vec![0, 2, 2, 3], vec![0, 3, 1], vec![2.0, 1.5, 7.0]).unwrap()
}

fn counts(corpus: Result<Corpus>) -> Csr {
    match corpus.unwrap().content {
        Content::Counts { counts, .. } => counts,
        documents => panic!("expected counts, found {documents:?}"),
    }
}

#[test]
fn every_format_gives_the_same_matrix() {
    let data = [2.0, 1.5, 7.0];
    let files = [
        ("docword.a.txt", UCI.into()),
        ("docword.a.txt.gz", gzip(UCI.replace('\n', "\r"))),
        ("a.uci", utf16(&UCI.replace('\n', " \r\n\r\n"))),
        ("a.uci", "3\n4\n5\n3 2 3\n1\t4\t15e-1\n2 2 0\n3.0 2 4\n1 1 2".into()),
        ("a.ldac", LDAC.into()),
        ("piped", market("coordinate real general", "3 4 3\n1 1 2\n3 2 7\n1 4 1.5\n")),
        ("a.mtx", market("array real general", "3 4\n2\n0\n0\n0\n0\n7\n0\n0\n0\n1.5\n0\n0\n")),
        (
            "a.npz",
            scipy("csr", &[("indptr.npy", &[0, 2, 2, 3]), ("indices.npy", &[0, 3, 1])], &data),
        ),
        (
            "a.npz",
            scipy(
                "csc",
                &[("indptr.npy", &[0, 1, 2, 2, 3]), ("indices.npy", &[0, 2, 0])],
                &[2.0, 7.0, 1.5],
            ),
        ),
        ("a.npz", scipy("coo", &[("row.npy", &[0, 0, 2]), ("col.npy", &[0, 3, 1])], &data)),
        ("a.npz", scipy("coo", &[("coords.npy", &[0, 0, 2, 0, 3, 1])], &data)),
    ];
    for (name, file) in files {
        assert_eq!(counts(Scratch::new().read(name, file, &plain())), expected(), "{name}");
    }
}

#[test]
fn matrix_market_mirrors_and_transposes() {
    let read = |file, options| counts(Scratch::new().read("a.mtx", file, &options));
    let mirrored = Csr::new(2, vec![0, 2, 3], vec![0, 1, 0], vec![1.0; 3]).unwrap();
    assert_eq!(
        read(market("coordinate pattern symmetric", "2 2 2\n1 1\n2 1\n"), plain()),
        mirrored
    );
    assert_eq!(read(market("array integer symmetric", "2 2\n1\n1\n0\n"), plain()), mirrored);
    let by_words = market("coordinate real general", "4 3 3\n1 1 2\n2 3 7\n4 1 1.5\n");
    assert_eq!(read(by_words, CorpusOptions { transpose: true, ..plain() }), expected());
}

#[test]
fn a_vocabulary_or_a_model_settles_format_and_width() {
    let scratch = Scratch::new();
    let named = CorpusOptions {
        vocabulary: Some(scratch.file("v", "a\r\nb \r\nc\r\nd\r\n\r\n")),
        ..plain()
    };
    let applied = CorpusOptions { expected_words: Some(4), ..plain() };
    for file in [UCI, LDAC] {
        let vocabulary = Some(["a", "b", "c", "d"].map(String::from).to_vec());
        let content = scratch.read("a.txt", file, &named).unwrap().content;
        assert_eq!(content, Content::Counts { counts: expected(), vocabulary });
        assert_eq!(counts(scratch.read("a.txt", file, &applied)), expected());
    }
    for (options, width) in [(named, 4), (applied, 4), (plain(), 2)] {
        assert_eq!(counts(scratch.read("a.ldac", "1 1:1\n", &options)).view().ncols(), width);
    }
}

#[test]
fn files_of_many_blocks_keep_their_order_and_line_numbers() {
    let row = |document: u32| (0..20).map(move |n| (document % 7 + 9 * n, f64::from(n + 1)));
    let expected = Csr::from_rows(200, (0..15_000).map(row)).unwrap();
    let (mut uci, mut ldac) = ("15000\n200\n300000\n".to_owned(), String::new());
    for document in 0..15_000 {
        ldac += "20";
        for (word, count) in row(document) {
            writeln!(uci, "{} {} {count}", document + 1, word + 1).unwrap();
            write!(ldac, " {word}:{count}").unwrap();
        }
        ldac += "\n";
    }
    let scratch = Scratch::new();
    for (format, file, lines) in [(Format::Uci, uci, 300_003), (Format::Ldac, ldac, 15_000)] {
        let options = CorpusOptions { format: Some(format), expected_words: Some(200), ..plain() };
        for ending in ["\n", "\r\n", "\r"] {
            let file = file.replace('\n', ending);
            assert!(counts(scratch.read("a", &file, &options)) == expected);
            assert_eq!(scratch.read("a", file + "x", &options).unwrap_err().line, Some(lines + 1));
        }
        assert!(counts(scratch.read("a", utf16(&file), &options)) == expected);
    }
}

#[test]
fn doubtful_counts_are_noted() {
    let scratch = Scratch::new();
    let options = CorpusOptions { vocabulary: Some(scratch.file("v.txt", "a\na\n")), ..plain() };
    let corpus = scratch.read("a.txt", "9\n2\n2\n1 1 1\n1 1 2\n", &options);
    insta::assert_snapshot!(scratch.notes(&corpus.unwrap()));
}

#[test]
fn bad_counts_are_explained() {
    let scratch = Scratch::new();
    let words =
        |name, words| CorpusOptions { vocabulary: Some(scratch.file(name, words)), ..plain() };
    let csr = |offsets, indices, data| {
        scipy("csr", &[("indptr.npy", offsets), ("indices.npy", indices)], data)
    };
    let cases: Vec<(&str, Vec<u8>, CorpusOptions)> = vec![
        ("unnamed.txt", UCI.into(), plain()),
        ("unnamed.dat", LDAC.into(), plain()),
        ("prose.txt", "some words\n".into(), words("one", "a")),
        ("short.txt", UCI.into(), words("two", "a\nb")),
        ("gap.txt", UCI.into(), words("gap", "a\n\nc\nd")),
        ("gensim.txt", UCI.into(), words("dictionary", "3\n1\tant\t2\n0\tbee\t1\n")),
        ("dense.csv", "id,ant,text,bee\nx,1,0,2\ny,0,3,1\n".into(), plain()),
        ("dense.npy", npy("<f8", "(0,)", []), plain()),
        ("model.uci", UCI.into(), CorpusOptions { expected_words: Some(9), ..plain() }),
        ("fewer.uci", "3\n4\n999999999999\n1 1 1\n".into(), plain()),
        ("more.uci", "3\n4\n1\n1 1 1\n1 2 1\n".into(), plain()),
        ("tall.uci", "4000000000\n4\n1\n1 1 1\n".into(), plain()),
        ("taller.uci", "5000000000\n4\n1\n1 1 1\n".into(), plain()),
        ("negative.uci", "3\n4\n1\n\n1 1 -1\n".into(), plain()),
        ("nan.uci", "3\n4\n1\n1 1 NaN\n".into(), plain()),
        ("sum.uci", "3\n4\n2\n1 1 1e308\n1 1 1e308\n".into(), plain()),
        ("zero.uci", "3\n4\n1\n0 1 1\n".into(), plain()),
        ("word.uci", "3\n4\n1\n1 5 1\n".into(), plain()),
        ("comma.uci", "3\n4\n1\n1 1 1,5\n".into(), plain()),
        ("word.ldac", LDAC.into(), words("three", "a\nb\nc")),
        ("length.ldac", "0\n2 0:1\n".into(), plain()),
        ("wide.ldac", "1 4000000000:1\n".into(), plain()),
        ("complex.mtx", market("coordinate complex general", ""), plain()),
        ("oblong.mtx", market("coordinate real symmetric", "2 3 0\n"), plain()),
        ("array.mtx", market("array real general", "100000 100000\n1\n"), plain()),
        ("turned.mtx", market("coordinate real general", "2 5 0\n"), words("two", "a\nb")),
        ("dense.npz", zip(&[("arr_0.npy", vec![])]), plain()),
        ("dia.npz", scipy("dia", &[], &[]), plain()),
        ("offsets.npz", csr(&[0, 9, 1, 1], &[0], &[1.0]), plain()),
        ("indices.npz", csr(&[0, 1, 1, 1], &[0, 1], &[1.0]), plain()),
        ("word.npz", csr(&[0, 1, 1, 1], &[-1], &[1.0]), plain()),
        ("negative.npz", csr(&[0, 0, 1, 1], &[2], &[-1.0]), plain()),
    ];
    let errors = cases.iter().map(|(name, file, options)| scratch.read(name, file, options));
    insta::assert_snapshot!(errors.map(|result| scratch.error(result)).collect::<String>());
}

#[test]
fn an_extra_word_is_left_out_only_if_it_is_plainly_a_stray() {
    let scratch = Scratch::new();
    let read = |words| {
        let options = CorpusOptions { vocabulary: Some(scratch.file("v", words)), ..plain() };
        rankwise_io::read_corpus(&scratch.file("a.uci", "1\n2\n1\n1 2 3\n"), &options)
    };
    let corpus = read("yak\nzebra\ntemp").unwrap();
    let Content::Counts { vocabulary, .. } = corpus.content else { panic!("UCI holds counts") };
    assert_eq!(vocabulary.unwrap(), ["yak", "zebra"]);
    assert!(corpus.notes[0].contains("temp"));
    for words in ["ant\nyak\nzebra", "word\nant\nbee", "yak\nzebra\ntemp\n"] {
        assert!(read(words).is_err(), "{words}");
    }
}
