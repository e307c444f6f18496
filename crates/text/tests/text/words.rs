use rankwise_text::Vectorizer;

use crate::{unfiltered, words_of};

#[track_caller]
fn check(text: &str, expected: &str) {
    assert_eq!(words_of(&unfiltered(), &[text]), expected);
}

#[test]
fn spellings_of_a_word_are_one_word() {
    check("café cafe\u{301} CAFÉ", "café");
    check("ﬁnance ｆｉｎａｎｃｅ fi\u{ad}nance \u{feff}Finance 𝐟𝐢𝐧𝐚𝐧𝐜𝐞", "finance");
    check("o'clock o’clock oʼclock", "o'clock");
    check("Straße straße STRASSE", "straße");
    check("λόγος Λόγος ΛΟΓΟΣ", "λόγος");
    check("İstanbul I\u{307}stanbul istanbul ISTANBUL", "istanbul");
    check("Brand™ brand² “brand” _brand_", "brand");
}

#[test]
fn clitics_come_off() {
    check("John's John’s JOHN'S John'll dogs'", "dogs john");
    check("l'homme L’école qu'elle dell'arte aujourd'hui", "arte aujourd'hui elle homme école");
}

#[test]
fn punctuation_separates_words_but_not_abbreviations() {
    check("end.Start note:this well-known and/or", "and end known note or start this well");
    check("U.S.A. Ph.D. new_york v1.2 one\u{a0}two—six", "new_york one ph.d six two u.s.a v1.2");
}

#[test]
fn numbers_go_and_names_with_digits_stay() {
    check("1993 3.14 1,000 21st ٢٠٢٠ 0xff mp3 covid19 B12 H1N1 3D", "3d b12 covid19 h1n1 mp3");
    check("DNA/RNA/ATP/ADP/NAD/FAD/GTP", "adp atp dna fad gtp nad rna");
}

#[test]
fn addresses_are_not_words() {
    check("see https://example.com/a?b=long_value#top, www.example.de/page", "see");
    check("[guide](http://example.org/x) example.com/path cs.example.ac.uk", "guide");
    check("write <ann.lee+news@example.org> mailto:bo@example.org @handle", "handle write");
}

#[test]
fn markup_is_not_words() {
    check(
        "<!DOCTYPE html><p class=\"big lead\">caf&eacute;&nbsp;tea<br/>milk</p>",
        "café milk tea",
    );
    check("<style>p { color: red }</style><!-- hidden --><SCRIPT>var x</SCRIPT>shown", "shown");
    check("&lt;div&gt;fish &amp; chips&#33;&lt;/div&gt;", "chips fish");
    check("if low<high and high>top <!-- open", "and high if low open top");
}

#[test]
fn encoded_data_is_not_words() {
    let uuencoded = r#"
MAX>'AX>'AX>'AX>'AX>'AX>'AX>'AX>'AX>'AX>'AX>'AX>'AX>'AX>'AX>'
M5&AE('%U:6-K (&)R;W=N(&9O> !J=6UP<R!O=F5R ('1H92!L87IY(&1O9R
"#;
    check(&format!("before{uuencoded}after"), "after before");
    check("key iVBORw0KGgo+AAN/SUhEUg+Qx/AAEAAAABCAYAAAAfFcSJ a3f9c2e71b AAAAAAAA", "key");
    check("id 123e4567-e89b-12d3-a456-426614174000", "id");
    check(
        "\nMOST SHOUTED LINES STAY, EVEN WITH \"QUOTES\" & MARKS IN THEM!!\n",
        "even in lines marks most quotes shouted stay them with",
    );
}

#[test]
fn long_repetitive_input_is_handled() {
    for unit in ["ab", "<!--", "<script>", "<a", "&a", "a@", "a/", "é'", "\u{301}\u{323}"] {
        let text = format!("word {}", unit.repeat(500_000));
        assert_eq!(words_of(&unfiltered().min_length(3), &[text]), "word", "{unit}");
    }
}

#[test]
fn stop_words_can_be_replaced_or_extended() {
    let text = ["The café would also like one computer, computers and tea"];
    assert_eq!(words_of(&Vectorizer::new(), &text), "café computer computers tea");
    let own =
        Vectorizer::new().stop_words([" CAFE\u{301}\r", "would", "Also", "like", "one", "and"]);
    assert_eq!(words_of(&own, &text), "computer computers tea the");
    let extra = Vectorizer::new().extra_stop_words(["Computer"]);
    assert_eq!(words_of(&extra, &text), "café computers tea");
    assert_eq!(words_of(&extra.stem(true), &text), "café tea");
}

#[test]
fn a_stem_is_shown_as_its_commonest_form() {
    let fitted =
        Vectorizer::new().stem(true).fit(&["computed Computers computing", "computers"]).unwrap();
    assert_eq!(fitted.vocabulary.words(), ["computers"]);
    assert_eq!(fitted.counts.view().row(0).1, [3.0]);
}
