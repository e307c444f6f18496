//! The summary as JSON, for programs.

use rankwise_core::summary::{Summary, Table, Value};
use serde_json::{Map, Value as Json};

/// One JSON object and a newline: figures, details and tables by key, then `warnings`.
///
/// Numbers keep full precision, and those that are not finite become `null`. A table is a list of
/// records. Keys must differ from one another and from `warnings`; debug builds check this.
pub fn json(summary: &Summary) -> String {
    let figures = summary.figures.iter().map(|figure| (&*figure.key, convert(&figure.value)));
    let details = summary.details.iter().map(|(key, value)| (&**key, convert(value)));
    let tables = summary.tables.iter().map(|table| (&*table.key, records(table)));
    let warnings = [("warnings", Json::from(summary.warnings.as_slice()))];
    format!("{:#}\n", object(figures.chain(details).chain(tables).chain(warnings)))
}

fn records(table: &Table) -> Json {
    let keys = table.columns.iter().map(|column| &*column.key);
    table.rows.iter().map(|row| object(keys.clone().zip(row.iter().map(convert)))).collect()
}

fn object<'a>(entries: impl Iterator<Item = (&'a str, Json)>) -> Json {
    let mut object = Map::new();
    for (key, value) in entries {
        let replaced = object.insert(key.to_owned(), value);
        debug_assert!(replaced.is_none(), "the summary uses the key `{key}` twice");
    }
    Json::Object(object)
}

fn convert(value: &Value) -> Json {
    match value {
        Value::Missing => Json::Null,
        Value::Count(count) => Json::from(*count),
        Value::Number(number) | Value::Share(number) => Json::from(*number),
        Value::Text(text) => Json::from(text.as_str()),
        Value::List(values) => values.iter().map(convert).collect(),
        Value::Record(fields) => object(fields.iter().map(|(key, value)| (&**key, convert(value)))),
    }
}
