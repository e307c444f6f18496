//! A table, ready for the template.

use rankwise_core::summary::{Components, Table, Value};
use serde::Serialize;

use crate::display::{ColumnFormat, Kind};

#[derive(Serialize)]
pub struct TableView<'a> {
    title: &'a str,
    /// Whether each row stands for a component of the explorer.
    selects: bool,
    columns: Vec<Head<'a>>,
    rows: Vec<Vec<Cell>>,
}

#[derive(Serialize)]
struct Head<'a> {
    label: &'a str,
    meaning: &'a str,
    kind: Kind,
}

#[derive(Serialize)]
struct Cell {
    text: String,
    /// The unrounded number to sort by.
    order: Option<String>,
}

impl<'a> TableView<'a> {
    pub fn new(table: &'a Table, components: Option<&Components>) -> Self {
        let formats = ColumnFormat::of_table(table);
        let columns = table.columns.iter().zip(&formats).map(|(column, format)| Head {
            label: &column.label,
            meaning: &column.meaning,
            kind: format.kind,
        });
        let cell = |(format, value): (&ColumnFormat, &Value)| Cell {
            text: format.cell(value),
            order: match value {
                Value::Count(count) => Some(count.to_string()),
                Value::Number(x) | Value::Share(x) => Some(format!("{x:e}")),
                _ => None,
            },
        };
        Self {
            title: &table.title,
            selects: components.is_some_and(|components| {
                components.table == table.key && components.items.len() == table.rows.len()
            }),
            columns: columns.collect(),
            rows: table
                .rows
                .iter()
                .map(|row| formats.iter().zip(row).map(cell).collect())
                .collect(),
        }
    }
}
