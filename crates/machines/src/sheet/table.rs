//! Typed values from one table of a sheet.

use rankwise_core::Error;

use super::entries::{Entry, Sheet, leaf, unnumbered};
use super::error::{Outcome, SheetError};
use super::keys::keys_of_parameter;
use super::quantity::Quantity;

/// One table of a sheet, which may be absent. Taking a value marks it as used.
pub(super) struct Table<'a> {
    sheet: &'a Sheet,
    /// Its key; empty at the top level.
    path: String,
}

impl<'a> Table<'a> {
    pub fn top(sheet: &'a Sheet) -> Self {
        Self { sheet, path: String::new() }
    }

    pub fn has(&self, key: &str) -> bool {
        self.sheet.entry(&self.full(key)).is_some()
    }

    /// The table under a key. If the sheet has none, it is empty.
    pub fn table(&self, key: &str) -> Outcome<Self> {
        match self.take(key) {
            Some(entry) if entry.value.is_some() => {
                Err(entry
                    .fault(format!("is not a single value; write [{key}] with its keys below it")))
            }
            _ => Ok(Self { sheet: self.sheet, path: self.full(key) }),
        }
    }

    /// The tables of a list such as `[[step]]`. A lone `[step]` is a list of one.
    pub fn tables(&self, key: &str) -> Outcome<Vec<Self>> {
        let list = self.table(key)?;
        if self.has(key) && !list.has("1") {
            return Ok(vec![list]);
        }
        list.item_keys().map(|item| list.table(&item)).collect()
    }

    /// The quantities of a list that must be there.
    pub fn list(&self, key: &str, quantity: Quantity) -> Outcome<Vec<f64>> {
        let entry = self.take(key).ok_or_else(|| self.missing(key))?;
        let list = Self { sheet: self.sheet, path: self.full(key) };
        if !list.has("1") {
            return Err(entry.fault("must be a list of values, in square brackets"));
        }
        list.item_keys().map(|item| list.required(&item, quantity)).collect()
    }

    /// A value, if it is given, as `parse` reads it or finds fault with it.
    pub fn parsed<T>(
        &self,
        key: &str,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) -> Outcome<Option<T>> {
        let Some(entry) = self.take(key) else { return Ok(None) };
        let text = entry
            .value
            .as_ref()
            .ok_or_else(|| entry.fault("takes one value, not a list or table"))?;
        parse(text.trim()).map(Some).map_err(|fault| entry.fault(fault))
    }

    /// Reads a text as the sheet's values are read.
    pub fn value_of(&self, text: &str, quantity: Quantity) -> Result<f64, String> {
        let value = quantity.parse_among(text, self.sheet.marks)?;
        let is_plausible = value == 0.0 || (1e-18..=1e12).contains(&value.abs());
        let fault =
            "is beyond any machine: in SI units a value must be 0, or from 1e-18 to 1e12 in size";
        if is_plausible { Ok(value) } else { Err(fault.into()) }
    }

    pub fn optional(&self, key: &str, quantity: Quantity) -> Outcome<Option<f64>> {
        self.parsed(key, |text| self.value_of(text, quantity))
    }

    pub fn required(&self, key: &str, quantity: Quantity) -> Outcome<f64> {
        self.optional(key, quantity)?.ok_or_else(|| self.missing(key))
    }

    pub fn or(&self, key: &str, quantity: Quantity, default: f64) -> Outcome<f64> {
        Ok(self.optional(key, quantity)?.unwrap_or(default))
    }

    pub fn positive(&self, key: &str, quantity: Quantity) -> Outcome<Option<f64>> {
        let positive =
            |value: f64| if value > 0.0 { Ok(value) } else { Err("must be positive".into()) };
        self.parsed(key, |text| self.value_of(text, quantity).and_then(positive))
    }

    pub fn text(&self, key: &str) -> Outcome<Option<String>> {
        self.parsed(key, |text| Ok(text.into()))
    }

    /// A whole number.
    pub fn count(&self, key: &str) -> Outcome<Option<u32>> {
        self.parsed(key, |text| {
            text.parse().map_err(|_| "must be a whole number, not negative".into())
        })
    }

    /// One of some named choices, in either letter case.
    pub fn choice<T: Copy>(&self, key: &str, choices: &[(&str, T)]) -> Outcome<Option<T>> {
        self.parsed(key, |text| {
            let chosen = choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
            let names = || Vec::from_iter(choices.iter().map(|(name, _)| format!("\"{name}\"")));
            chosen
                .map(|choice| choice.1)
                .ok_or_else(|| format!("must be one of {}", names().join(", ")))
        })
    }

    pub fn missing(&self, key: &str) -> SheetError {
        SheetError {
            line: self.line(),
            cause: format!("{} is missing", unnumbered(&self.full(key))),
        }
    }

    pub fn missing_or(&self, key: &str, others: &str) -> SheetError {
        let error = self.missing(key);
        SheetError { cause: format!("{}; give it, or {others}", error.cause), ..error }
    }

    /// An error about a key that is given.
    pub fn fault(&self, key: &str, fault: &str) -> SheetError {
        self.sheet
            .entry(&self.full(key))
            .map_or_else(|| self.missing(key), |entry| entry.fault(fault))
    }

    /// Refuses a key that is given, although it would have no effect for this reason.
    pub fn forbid(&self, key: &str, reason: &str) -> Outcome<()> {
        if self.has(key) {
            Err(self.fault(key, &format!("has no effect {reason}; remove it")))
        } else {
            Ok(())
        }
    }

    /// A library's result, with any error put on the key that it is about.
    pub fn checked<T>(&self, result: rankwise_core::Result<T>) -> Outcome<T> {
        result.map_err(|error| {
            if let Error::Parameter { name, requirement, .. } = &error {
                let is_own =
                    name.rsplit_once('.').is_none_or(|(table, _)| leaf(&self.path) == table);
                let own = is_own.then(|| self.full(leaf(name)));
                let mut keys = own.into_iter().chain(keys_of_parameter(name));
                if let Some(entry) = keys.find_map(|key| self.sheet.entry(&key)) {
                    return entry.fault(format!("must be {requirement}"));
                }
            }
            SheetError { line: self.line(), cause: error.to_string() }
        })
    }

    fn line(&self) -> Option<usize> {
        self.sheet.entry(&self.path).map(|table| table.line)
    }

    fn item_keys(&self) -> impl Iterator<Item = String> {
        (1..).map(|number: usize| number.to_string()).take_while(|item| self.has(item))
    }

    fn full(&self, key: &str) -> String {
        if self.path.is_empty() { key.into() } else { format!("{}.{key}", self.path) }
    }

    fn take(&self, key: &str) -> Option<&'a Entry> {
        self.sheet.entry(&self.full(key)).inspect(|entry| entry.used.set(true))
    }
}
