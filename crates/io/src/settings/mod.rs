//! Files of keys and values.

use std::io::Cursor;
use std::path::Path;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use crate::Result;
use crate::error::{Outcome, Problem, quoted, refuse};
use crate::input::{Source, lines};

/// The most that a file of settings may hold, once decompressed.
const MAX_BYTES: u64 = 1 << 20;

/// The longest key, with the tables that it is in.
const MAX_KEY_BYTES: usize = 200;

/// One key of a TOML file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// Its name after those of the tables that hold it, as in `load.torque`. The items of an array
    /// are numbered from 1, as in `step.2.time`.
    pub key: String,
    /// A string's content, or a number, date or boolean as text. A table or an array has none; what
    /// it holds follows it.
    pub value: Option<String>,
    /// Its line, from 1.
    pub line: usize,
}

/// Reads a TOML file of up to 1 MiB, in any common encoding, as its keys in the order of their
/// lines. It may be gzipped, and `-` is standard input.
pub fn read_settings(path: &Path) -> Result<Vec<Setting>> {
    read(path).map_err(|problem| problem.in_file(path))
}

fn read(path: &Path) -> Outcome<Vec<Setting>> {
    let mut bytes = Vec::new();
    Source::open(path)?.read_onto(&mut bytes, MAX_BYTES)?;
    if bytes.len() as u64 > MAX_BYTES {
        refuse!("it holds more than {} MiB, the limit for a file of settings", MAX_BYTES >> 20);
    }
    let text = Source::new(Box::new(Cursor::new(bytes)))?.into_text()?.content;
    let lines = Vec::from_iter(lines(&text));
    let text = lines.join("\n");
    let ends = Vec::from_iter(memchr::memchr_iter(b'\n', text.as_bytes()));
    let line_of = |offset: usize| ends.partition_point(|&end| end < offset) + 1;

    let table = DeTable::parse(&text).map_err(|error| match error.span() {
        Some(span) => {
            let line = line_of(span.start);
            Problem::new(explain(lines.get(line - 1).unwrap_or(&""), error.message())).on_line(line)
        }
        None => Problem::new(error.message()),
    })?;
    let mut settings = Vec::new();
    for (key, value) in table.get_ref() {
        flatten(key.get_ref().to_string(), value, &line_of, &mut settings)?;
    }
    settings.sort_by_key(|setting| setting.line);
    Ok(settings)
}

fn flatten(
    key: String,
    value: &Spanned<DeValue>,
    line_of: &impl Fn(usize) -> usize,
    settings: &mut Vec<Setting>,
) -> Outcome<()> {
    let line = line_of(value.span().start);
    if key.len() > MAX_KEY_BYTES {
        refuse!(line => "the key {} is over the limit of {MAX_KEY_BYTES} bytes", quoted(&key));
    }
    let (text, members) = match value.get_ref() {
        DeValue::String(text) => (Some(text.to_string()), Vec::new()),
        DeValue::Integer(number) => (Some(number.to_string()), Vec::new()),
        DeValue::Float(number) => (Some(number.to_string()), Vec::new()),
        DeValue::Boolean(truth) => (Some(truth.to_string()), Vec::new()),
        DeValue::Datetime(moment) => (Some(moment.to_string()), Vec::new()),
        DeValue::Array(items) => (
            None,
            (1..).zip(items).map(|(number, item)| (format!("{key}.{number}"), item)).collect(),
        ),
        DeValue::Table(table) => (
            None,
            table.iter().map(|(name, item)| (format!("{key}.{}", name.get_ref()), item)).collect(),
        ),
    };
    settings.push(Setting { key, value: text, line });
    members.into_iter().try_for_each(|(key, member)| flatten(key, member, line_of, settings))
}

/// The parser's complaint about a line, or the way out of a slip that people often make.
fn explain(line: &str, complaint: &str) -> String {
    const CURLED: [char; 8] = ['“', '”', '„', '‘', '’', '‚', '«', '»'];
    let code = line.split('#').next().unwrap_or_default().trim();
    let value = code.split_once('=').map_or("", |(_, value)| value.trim());
    let bare = value.trim_matches(CURLED).trim();
    let way_out = if code.contains(CURLED) {
        "it has typographic quotes; type straight ones (\")".into()
    } else if !bare.is_empty()
        && !bare.contains(['"', '\'', '[', '{'])
        && DeValue::parse(bare).is_err()
    {
        format!("put the value in quotes, as in {}", quoted(bare))
    } else if code.contains(|c: char| c.is_whitespace() && !c.is_ascii()) {
        format!("{complaint}; it has a no-break or other special space, so type that again")
    } else {
        complaint.into()
    };
    format!("`{}` is not valid TOML: {way_out}", String::from_iter(code.chars().take(80)))
}
