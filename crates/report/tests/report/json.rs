use rankwise_core::summary::{Summary, Value};
use rankwise_report::json;
use serde_json::{Value as Json, json};

use crate::sample;

fn parsed(summary: &Summary) -> Json {
    serde_json::from_str(&json(summary)).unwrap()
}

#[test]
fn figures_details_and_tables_stand_at_the_top_level() {
    insta::assert_snapshot!(json(&sample::topics()));
}

#[test]
fn warnings_are_always_present() {
    assert_eq!(parsed(&Summary::default()), json!({ "warnings": [] }));
}

#[test]
fn numbers_are_exact_or_null() {
    let mut summary = Summary::default();
    summary
        .detail("x", [0.1 + 0.2, 5e-324, f64::NAN, f64::INFINITY].into_iter().collect::<Value>());
    summary.detail("count", Value::Count(u64::MAX));
    assert_eq!(parsed(&summary)["x"], json!([0.1 + 0.2, 5e-324, null, null]));
    assert_eq!(parsed(&summary)["count"], u64::MAX);
}

#[test]
fn text_is_unchanged_and_drawings_are_left_out() {
    let text = "\"\\\u{1b}\n\u{2028}";
    let rows = json!([{ text: text, "list": [text] }]);
    let expected = json!({ "figure": text, "rows": rows, "warnings": [text] });
    assert_eq!(parsed(&sample::saying(text)), expected);
}
