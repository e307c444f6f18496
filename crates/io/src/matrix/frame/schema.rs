//! What a model remembers of the columns that it was fitted to.

use rankwise_core::{Error, Part, Parts, Result};
use serde::{Deserialize, Serialize};

use crate::table::Field;

const PART: &str = "variables";

/// The variables of a model, and where their file had them.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Schema {
    /// The number of columns of the file.
    pub width: usize,
    /// What is explained.
    pub responses: Vec<Variable>,
    /// What explains it.
    pub predictors: Vec<Variable>,
    /// The weight of each row.
    pub weights: Option<Variable>,
}

/// One column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Variable {
    /// Its header, which is empty if it has none.
    pub header: String,
    /// Its place among the file's columns, from 0.
    pub position: usize,
    /// How its cells become numbers.
    pub coding: Coding,
}

/// How the cells of a column become numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Coding {
    /// They are numbers.
    Number,
    /// No and false are 0; yes and true are 1.
    Flag,
    /// Each is one of these categories, and stands for its position among them.
    Levels(Vec<String>),
}

impl Variable {
    /// Whether a user may mean it by this header or number.
    pub fn is_called(&self, name: &str) -> bool {
        let field = Field::new(name, "");
        field.is(&self.header) || field.position() == Some(self.position)
    }

    /// Its header, or else a name such as `column3`.
    pub fn name(&self) -> String {
        match self.header.as_str() {
            "" => format!("column{}", self.position + 1),
            header => header.into(),
        }
    }
}

impl Schema {
    /// The responses, the predictors and the weights.
    pub fn variables(&self) -> impl Iterator<Item = &Variable> + Clone {
        self.responses.iter().chain(&self.predictors).chain(&self.weights)
    }

    /// Adds the schema to a model's parts, as JSON under the name `variables`.
    pub fn add_to(&self, parts: &mut Parts) {
        parts.insert(PART, Part::Text(serde_json::json!(self).to_string()));
    }

    /// The schema stored with a model.
    pub fn from_parts(parts: &Parts) -> Result<Self> {
        let damaged = |why: &dyn std::fmt::Display| Error::Model(format!("`{PART}`: {why}"));
        let schema: Self = serde_json::from_str(parts.text(PART)?).map_err(|why| damaged(&why))?;
        if schema.variables().any(|variable| variable.position >= schema.width) {
            return Err(damaged(&"a column lies outside its table"));
        }
        Ok(schema)
    }
}
