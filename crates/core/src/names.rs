use crate::{Error, Part, Parts, Result};

const KEYS: [&str; 2] = ["row_names", "column_names"];

/// What users call the rows and columns of a matrix. Models work with numbers, and these are stored
/// beside them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Names {
    /// One for each row, if the rows have names.
    pub rows: Option<Vec<String>>,
    /// One for each column, if the columns have names.
    pub columns: Option<Vec<String>>,
}

impl Names {
    /// A row's name, or else its number from 1.
    pub fn row(&self, row: usize) -> String {
        name_or_number(self.rows.as_deref(), row)
    }

    /// A column's name, or else its number from 1.
    pub fn column(&self, column: usize) -> String {
        name_or_number(self.columns.as_deref(), column)
    }

    /// Adds the names to a model's parts, as `row_names` and `column_names`.
    pub fn add_to(&self, parts: &mut Parts) {
        for (key, names) in KEYS.into_iter().zip([&self.rows, &self.columns]) {
            if let Some(names) = names {
                parts.insert(key, Part::Strings(names.clone()));
            }
        }
    }

    /// The names stored with a model that was fitted to a matrix of this shape.
    pub fn from_parts(parts: &Parts, (rows, columns): (usize, usize)) -> Result<Self> {
        let read = |key: &str, count: usize| {
            let names = parts.contains(key).then(|| parts.strings(key)).transpose()?;
            match names {
                Some(names) if names.len() != count => {
                    Err(Error::Model(format!("`{key}` has {} names, not {count}", names.len())))
                }
                _ => Ok(names.map(<[String]>::to_vec)),
            }
        };
        Ok(Self { rows: read(KEYS[0], rows)?, columns: read(KEYS[1], columns)? })
    }
}

fn name_or_number(names: Option<&[String]>, index: usize) -> String {
    names.and_then(|names| names.get(index)).cloned().unwrap_or_else(|| (index + 1).to_string())
}
