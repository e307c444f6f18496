//! The keys of a sheet, and the account of which have been used.

use std::cell::Cell;
use std::collections::BTreeMap;

use super::error::{Outcome, SheetError, shown};
use super::number::{Marks, leading_number};
use super::table::Table;

/// The keys of each table of a kind of sheet, with spaces between them. The top level's name is empty.
pub type Keys = &'static [(&'static str, &'static str)];

/// A motor or a magnet as people describe it: keys, and values with their units.
///
/// ```
/// use rankwise_machines::Sheet;
///
/// let mut sheet = Sheet::default();
/// sheet.insert("voltage", Some("12 V"), 1);
/// sheet.insert("resistance", Some("2,18 Ω"), 2);
/// sheet.insert("torque_constant", Some("3.3 oz-in/A"), 3);
/// sheet.insert("load.torque", Some("0.2 kg-cm"), 4);
/// assert_eq!(sheet.motor()?.machine.resistance, 2.18);
/// # Ok::<(), rankwise_machines::SheetError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    entries: BTreeMap<String, Entry>,
    /// The first key that was given twice, and the line of the second time.
    repeated: Option<(String, usize)>,
    pub(super) marks: Marks,
}

#[derive(Clone, Debug)]
pub(super) struct Entry {
    pub key: String,
    pub value: Option<String>,
    pub line: usize,
    pub used: Cell<bool>,
}

impl Entry {
    /// An error that quotes the entry and goes on with `fault`.
    pub fn fault(&self, fault: impl AsRef<str>) -> SheetError {
        let value = self.value.as_ref().map(|value| format!(" = \"{}\"", shown(value)));
        let cause =
            format!("{}{} {}", unnumbered(&self.key), value.unwrap_or_default(), fault.as_ref());
        SheetError { line: Some(self.line), cause }
    }
}

impl Sheet {
    /// Adds a key, written after the tables that hold it, as in `load.torque`. The items of a list
    /// are numbered from 1, as in `step.2.time`. A table or list has no value, and needs a key of
    /// its own only if it is empty.
    pub fn insert(&mut self, key: &str, value: Option<&str>, line: usize) {
        if let Some(number) = value.and_then(leading_number).filter(|_| key != "name") {
            self.marks.note(&number);
        }
        let entry =
            |key: &str, value| Entry { key: key.into(), value, line, used: Cell::new(false) };
        for (end, _) in key.match_indices('.') {
            self.entries.entry(key[..end].into()).or_insert_with(|| entry(&key[..end], None));
        }
        let earlier = self.entries.insert(key.into(), entry(key, value.map(Into::into)));
        if earlier.is_some_and(|earlier| earlier.value.is_some()) {
            self.repeated.get_or_insert((key.into(), line));
        }
    }

    /// Runs `read` on the top level, once every key is known. It must use them all.
    pub(super) fn read<T>(
        &self,
        keys: Keys,
        read: impl FnOnce(&Table) -> Outcome<T>,
    ) -> Outcome<T> {
        if let Some((key, line)) = &self.repeated {
            return Err(SheetError {
                line: Some(*line),
                cause: format!("{} is given twice", shown(key)),
            });
        }
        let known = full_names(keys);
        if let Some(entry) = self.first(|entry| !known.contains(&unnumbered(&entry.key))) {
            return Err(SheetError {
                line: Some(entry.line),
                cause: unknown(&unnumbered(&entry.key), &known),
            });
        }
        self.entries.values().for_each(|entry| entry.used.set(false));
        let result = read(&Table::top(self))?;
        match self.first(|entry| !entry.used.get()) {
            Some(entry) => Err(entry.fault("has no effect with the rest of this file; remove it")),
            None => Ok(result),
        }
    }

    pub(super) fn entry(&self, key: &str) -> Option<&Entry> {
        self.entries.get(key)
    }

    /// The earliest entry that passes a test.
    pub(super) fn first(&self, test: impl Fn(&Entry) -> bool) -> Option<&Entry> {
        self.entries.values().filter(|entry| test(entry)).min_by_key(|entry| entry.line)
    }
}

/// A key as its writer knows it, without the numbers of items in lists.
pub(super) fn unnumbered(key: &str) -> String {
    let parts =
        key.split('.').enumerate().filter(|(at, part)| *at == 0 || part.parse::<usize>().is_err());
    shown(&Vec::from_iter(parts.map(|(_, part)| part)).join("."))
}

/// A key without its tables.
pub(super) fn leaf(key: &str) -> &str {
    key.rsplit_once('.').map_or(key, |(_, leaf)| leaf)
}

fn full_names(keys: Keys) -> Vec<String> {
    let mut names = Vec::new();
    for (table, keys) in keys {
        let dot = if table.is_empty() { "" } else { "." };
        if !table.is_empty() && !names.contains(&table.to_string()) {
            names.push(table.to_string());
        }
        names.extend(keys.split_whitespace().map(|key| format!("{table}{dot}{key}")));
    }
    names
}

/// The complaint about an unknown key, with what may have been meant.
fn unknown(key: &str, known: &[String]) -> String {
    let table = |key: &'_ str| {
        key.strip_suffix(leaf(key)).unwrap_or_default().trim_end_matches('.').to_owned()
    };
    let siblings = Vec::from_iter(
        known.iter().filter(|name| table(name) == table(key)).map(|name| leaf(name)),
    );
    let homes = known.iter().filter(|name| leaf(name) == leaf(key)).map(|name| table(name));
    let home = homes.min_by_key(|home| !home.starts_with(&table(key)));
    let is_table = |name: &str| known.iter().any(|key| table(key) == name);
    let meant = contained(leaf(key), &siblings, is_table)
        .or_else(|| nearest(leaf(key), siblings.iter().copied()));
    let way_out = match (home, meant) {
        (Some(home), _) if home.is_empty() => {
            "it belongs at the top, before the first [table]".into()
        }
        (Some(home), _) => format!("it belongs under [{home}]"),
        (None, Some(name)) => format!("did you mean {name}?"),
        (None, None) if siblings.is_empty() => format!("{} takes one value", table(key)),
        (None, None) => format!("the keys here are {}", siblings.join(", ")),
    };
    format!("{key} is not a known key; {way_out}")
}

/// The longest key whose words are among those typed, as `inertia` is in `rotor_inertia`.
fn contained<'a>(
    typed: &str,
    names: &[&'a str],
    is_table: impl Fn(&str) -> bool,
) -> Option<&'a str> {
    const MOST_SLIPS: usize = 2;
    let typed = shown(typed).to_lowercase().replace([' ', '-'], "_");
    let is_mistyped =
        names.iter().any(|name| strsim::damerau_levenshtein(&typed, name) <= MOST_SLIPS);
    // A field's or a thermal resistance is not the armature's.
    if is_mistyped || typed.split('_').any(&is_table) {
        return None;
    }
    let words = format!("_{typed}_");
    names
        .iter()
        .copied()
        .filter(|name| words.contains(&format!("_{name}_")))
        .max_by_key(|name| name.len())
}

/// The name most like a mistyped one, if any is near.
fn nearest<'a>(typed: &str, names: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    const LEAST_LIKENESS: f64 = 0.8;
    let typed = shown(typed).to_lowercase();
    let scored = names.map(|name| (strsim::jaro_winkler(&typed, &name.to_lowercase()), name));
    scored
        .filter(|(likeness, _)| *likeness >= LEAST_LIKENESS)
        .min_by(|a, b| b.0.total_cmp(&a.0))
        .map(|best| best.1)
}
