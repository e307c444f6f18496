use rankwise_text::{Language, Vectorizer};

use crate::words_of;

const FRENCH: &str =
    "Le chat est dans la maison et il dort sur une chaise avec les enfants qui sont chez nous.";
const ENGLISH: &str =
    "The dog is in a garden and it sleeps on the grass with all of those who were there.";

#[test]
fn every_language_parses_and_has_stop_words() {
    for &language in Language::ALL {
        assert_eq!(language.name().to_uppercase().parse(), Ok(language));
        assert_eq!(language.code().parse(), Ok(language));
        assert_eq!(language.stop_words().next().is_none(), language == Language::None);
    }
}

#[test]
fn an_unnamed_language_is_found() {
    let fitted = Vectorizer::new().fit(&[FRENCH]).unwrap();
    assert_eq!(fitted.vocabulary.words(), ["chaise", "chat", "dort", "enfants", "maison"]);
    insta::assert_snapshot!(fitted.warnings.join("\n"));
}

#[test]
fn two_languages_get_both_lists() {
    let words = words_of(&Vectorizer::new(), &[FRENCH, ENGLISH]);
    assert_eq!(words, "chaise chat dog dort enfants garden grass maison sleeps");
}

#[test]
fn a_named_language_is_obeyed() {
    let fitted = Vectorizer::new().language(Language::English).fit(&[FRENCH]).unwrap();
    assert!(fitted.vocabulary.index_of("dans").is_some());
    insta::assert_snapshot!(fitted.warnings.join("\n"));
}

#[test]
fn chance_matches_do_not_change_the_language() {
    let fitted = Vectorizer::new().fit(&["war man die soldier", "hat coat boots"]).unwrap();
    assert_eq!((fitted.vocabulary.words().len(), fitted.warnings.len()), (7, 0));
}

#[test]
fn turkish_has_two_letters_i() {
    let turkish = Vectorizer::new().language(Language::Turkish);
    assert_eq!(words_of(&turkish, &["IRMAK ırmak İzmir'de izmir"]), "izmir ırmak");
}

#[test]
fn short_korean_and_indic_words_survive() {
    let korean = Vectorizer::new().language(Language::Korean);
    assert_eq!(words_of(&korean, &["물 학교에서 학교는 마을"]), "마을 물 학교");
    assert_eq!(words_of(&Vectorizer::new(), &["जल माँ"]), "जल माँ");
}

#[cfg(feature = "dictionaries")]
#[test]
fn unspaced_scripts_give_words() {
    for (text, expected) in [
        ("我们的经济和科学是在北京，见http://example.com/a的猫。", "北京 猫 科学 经济 见"),
        ("私は東京の大学で経済とｶﾞﾗｽを研究しています。", "ガラス 大学 東京 研究 経済"),
        ("น้ำและอาหารของแมวอยู่ในบ้าน", "น้ำ บ้าน อาหาร แมว"),
    ] {
        assert_eq!(words_of(&Vectorizer::new(), &[text]), expected);
    }
}

#[cfg(not(feature = "dictionaries"))]
#[test]
fn unspaced_scripts_name_the_missing_feature() {
    let error = Vectorizer::new().fit(&["经济和科学"]).unwrap_err();
    assert!(error.to_string().contains("`dictionaries` feature"));
    let fitted = Vectorizer::new().fit(&["经济和科学 science"]).unwrap();
    assert!(fitted.warnings[0].contains("`dictionaries` feature"));
}
