use std::collections::BTreeMap;

use crate::{Error, Result};

/// One named piece of a model.
#[derive(Clone, Debug, PartialEq)]
pub enum Part {
    /// Numbers in row-major order.
    Array {
        /// The length of each axis.
        shape: Vec<usize>,
        /// As many values as the product of `shape`.
        values: Vec<f64>,
    },
    /// A list of strings.
    Strings(Vec<String>),
    /// One finite number.
    Number(f64),
    /// One string.
    Text(String),
}

/// A model taken apart into named arrays, numbers and strings, so that storage is written once.
#[derive(Clone, Debug, PartialEq)]
pub struct Parts {
    kind: String,
    parts: BTreeMap<String, Part>,
}

/// A model that can be stored.
pub trait Persist: Sized {
    /// Everything needed to rebuild the model.
    fn to_parts(&self) -> Parts;

    /// Rebuilds the model. The parts may come from a damaged file, so all of them are checked.
    fn from_parts(parts: &Parts) -> Result<Self>;
}

impl Parts {
    /// No parts yet, for a model of this kind.
    pub fn new(kind: impl Into<String>) -> Self {
        Self { kind: kind.into(), parts: BTreeMap::new() }
    }

    /// The kind of model, such as `"topics"`.
    pub fn kind(&self) -> &str {
        &self.kind
    }

    /// Refuses parts of another kind of model.
    pub fn expect_kind(&self, kind: &str) -> Result<()> {
        if self.kind == kind {
            Ok(())
        } else {
            Err(Error::Model(format!("its kind is {:?}, not {kind:?}", self.kind)))
        }
    }

    /// Adds or replaces a part.
    pub fn insert(&mut self, name: impl Into<String>, part: Part) {
        self.parts.insert(name.into(), part);
    }

    /// Whether a part has this name.
    pub fn contains(&self, name: &str) -> bool {
        self.parts.contains_key(name)
    }

    /// Every part, in order of name.
    pub fn iter(&self) -> impl Iterator<Item = (&str, &Part)> {
        self.parts.iter().map(|(name, part)| (name.as_str(), part))
    }

    /// The shape and values of an array with `N` axes.
    pub fn array<const N: usize>(&self, name: &str) -> Result<([usize; N], &[f64])> {
        self.typed(name, &format!("an array with {N} axes"), |part| match part {
            Part::Array { shape, values } => {
                let size = shape.iter().try_fold(1usize, |size, &axis| size.checked_mul(axis));
                let shape = shape.as_slice().try_into().ok()?;
                (size == Some(values.len())).then_some((shape, values.as_slice()))
            }
            _ => None,
        })
    }

    /// A list of strings.
    pub fn strings(&self, name: &str) -> Result<&[String]> {
        self.typed(name, "a list of strings", |part| match part {
            Part::Strings(strings) => Some(strings.as_slice()),
            _ => None,
        })
    }

    /// A number.
    pub fn number(&self, name: &str) -> Result<f64> {
        self.typed(name, "a number", |part| match part {
            Part::Number(number) => Some(*number),
            _ => None,
        })
    }

    /// A string.
    pub fn text(&self, name: &str) -> Result<&str> {
        self.typed(name, "a string", |part| match part {
            Part::Text(text) => Some(text.as_str()),
            _ => None,
        })
    }

    fn typed<'a, T>(
        &'a self,
        name: &str,
        expected: &str,
        extract: impl FnOnce(&'a Part) -> Option<T>,
    ) -> Result<T> {
        let part = self.parts.get(name);
        let part = part.ok_or_else(|| Error::Model(format!("`{name}` is missing")))?;
        extract(part).ok_or_else(|| Error::Model(format!("`{name}` is not {expected}")))
    }
}
