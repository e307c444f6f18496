use std::fmt;

use rayon::prelude::*;
use serde::de::{Deserializer as _, IgnoredAny, MapAccess, Visitor};
use serde_json::Deserializer;
use serde_json::value::RawValue;

use super::Documents;
use crate::error::{Outcome, Problem, quoted, refuse};
use crate::input::{Source, line_number, lines};
use crate::table::Field;

/// Reads objects or strings, which come one a line, one after another, or in one array.
pub(crate) fn read_json(
    source: Source,
    field: Field,
    notes: &mut Vec<String>,
) -> Outcome<Documents> {
    let text = source.into_text()?.noted(notes);
    let records = split_records(&text).map_err(invalid)?;
    let pairs: Vec<_> = records.par_iter().map(|record| parse_record(record, field)).collect();
    let pairs = pairs
        .into_iter()
        .zip(records)
        .map(|(pair, record)| pair.map_err(|problem| problem.on_line(line_number(&text, record))));
    Ok(Documents::from_pairs(pairs.collect::<Outcome<Vec<_>>>()?))
}

fn split_records(text: &str) -> serde_json::Result<Vec<&str>> {
    let by_line = || lines(text).map(str::trim).filter(|line| !line.is_empty());
    let first = by_line().next().unwrap_or_default();
    let is_array = first.starts_with('[');
    if serde_json::from_str::<IgnoredAny>(first).is_ok()
        && (!is_array || by_line().nth(1).is_some())
    {
        return Ok(by_line().collect());
    }
    let values: Vec<&RawValue> = if is_array {
        serde_json::from_str(text)?
    } else {
        Deserializer::from_str(text).into_iter().collect::<Result<_, _>>()?
    };
    Ok(values.into_iter().map(RawValue::get).collect())
}

/// The text and the name of one document.
fn parse_record(record: &str, field: Field) -> Outcome<(String, String)> {
    if !record.starts_with('{') {
        let value = serde_json::from_str(record).map_err(invalid)?;
        if field != Field::TEXT {
            refuse!("{} is not an object, so it has no fields; drop --text", quoted(record));
        }
        return Ok((as_text(value)?, String::new()));
    }
    let mut parser = Deserializer::from_str(record);
    let members = parser.deserialize_map(Members).map_err(|error| {
        match record.get(error.column().saturating_sub(1)..) {
            Some(rest) if rest.starts_with("NaN") => {
                Problem::new("NaN is not JSON; write a missing value as null")
            }
            _ => invalid(error),
        }
    })?;
    parser.end().map_err(invalid)?;
    let names = members.iter().map(|(name, _)| name.as_str()).enumerate();
    let numbered = field.position().filter(|&position| position < members.len());
    let position = field.find(names.clone())?.or(numbered);
    let position = position.ok_or_else(|| field.missing(names.clone()))?;
    let id = Field::ID.find(names).ok().flatten().filter(|&id| id != position);
    let name = id.map(|id| members[id].1).map(|id| as_text(id).unwrap_or_else(|_| id.get().into()));
    Ok((as_text(members[position].1)?, name.unwrap_or_default()))
}

/// Null is empty, a number is its digits, and a list holds words or paragraphs.
fn as_text(value: &RawValue) -> Outcome<String> {
    let json = value.get();
    if json.starts_with('[') {
        let items: Vec<&RawValue> = serde_json::from_str(json).map_err(invalid)?;
        return Ok(items.into_iter().map(scalar_text).collect::<Outcome<Vec<_>>>()?.join(" "));
    }
    scalar_text(value)
}

fn scalar_text(value: &RawValue) -> Outcome<String> {
    match value.get() {
        "null" => Ok(String::new()),
        json if json.starts_with('"') => {
            Deserializer::from_str(json).deserialize_bytes(LossyString).map_err(invalid)
        }
        json if json.starts_with(['{', '[']) => refuse!(
            "expected text, but found {}; export one flat record for each document",
            quoted(json)
        ),
        json => Ok(json.into()),
    }
}

fn invalid(error: serde_json::Error) -> Problem {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    Problem::new(format!("invalid JSON at column {}: {cause}", error.column()))
        .on_line(error.line())
}

/// Lists an object's members in order, their values not yet decoded.
struct Members;

impl<'a> Visitor<'a> for Members {
    type Value = Vec<(String, &'a RawValue)>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| object.next_entry().transpose()).collect()
    }
}

/// Accepts half a surrogate pair, which is what remains of a text cut inside an emoji.
struct LossyString;

impl Visitor<'_> for LossyString {
    type Value = String;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<String, E> {
        Ok(encoding_rs::UTF_8.decode_without_bom_handling(bytes).0.into())
    }
}
