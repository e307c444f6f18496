//! What a result has to say, as plain data. The terminal, JSON and HTML all show this one
//! description, so it holds no drawing code.

mod plot;

pub use plot::{Axis, Chart, Gallery, Image, Mark, Plot, Scale, Trace};

use crate::Report;

/// The description of one result.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Summary {
    /// A heading, such as "20 topics".
    pub title: String,
    /// Headline figures, shown everywhere.
    pub figures: Vec<Figure>,
    /// Values for programs, by key. They appear in JSON alone.
    pub details: Vec<(String, Value)>,
    /// Tables, shown everywhere.
    pub tables: Vec<Table>,
    /// Drawings, shown where there is room to draw.
    pub plots: Vec<Plot>,
    /// The parts of a factorisation, to explore on a page.
    pub components: Option<Components>,
    /// What the reader should know before relying on the result.
    pub warnings: Vec<String>,
}

impl Summary {
    /// Adds a headline figure.
    pub fn figure(&mut self, key: &str, label: &str, value: impl Into<Value>) {
        self.figures.push(Figure { key: key.into(), label: label.into(), value: value.into() });
    }

    /// Adds a value that appears in JSON alone.
    pub fn detail(&mut self, key: &str, value: impl Into<Value>) {
        self.details.push((key.into(), value.into()));
    }

    /// Adds the status, iterations and warnings of a fit.
    pub fn add_report(&mut self, report: &Report) {
        self.figure("status", "Status", report.status.name());
        self.figure("iterations", "Iterations", report.iterations);
        self.warnings.extend_from_slice(&report.warnings);
    }
}

/// A value at full precision. Rounding is the renderer's business.
#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// Not available.
    Missing,
    /// A whole number.
    Count(u64),
    /// A real number.
    Number(f64),
    /// A fraction of one, shown to people as a percentage.
    Share(f64),
    /// Text, which may be a user's and must stay text.
    Text(String),
    /// Values in order.
    List(Vec<Value>),
    /// Values by key.
    Record(Vec<(String, Value)>),
}

impl From<usize> for Value {
    fn from(count: usize) -> Self {
        Self::Count(count as u64)
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Value {
    fn from(text: String) -> Self {
        Self::Text(text)
    }
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Missing, Into::into)
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        Self::List(values.into_iter().map(Into::into).collect())
    }
}

/// One labelled value.
#[derive(Clone, Debug, PartialEq)]
pub struct Figure {
    /// Its name in JSON.
    pub key: String,
    /// Its name for people.
    pub label: String,
    /// The value.
    pub value: Value,
}

/// Rows under named columns. In JSON it is a list of records.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Table {
    /// Its name in JSON.
    pub key: String,
    /// Its name for people.
    pub title: String,
    /// The columns, left to right.
    pub columns: Vec<Column>,
    /// One value per column in each row.
    pub rows: Vec<Vec<Value>>,
}

impl Table {
    /// A table from its columns, each with its values. It is as long as the shortest.
    pub fn from_columns(key: &str, title: &str, columns: Vec<(Column, Vec<Value>)>) -> Self {
        let (columns, values): (Vec<_>, Vec<_>) = columns.into_iter().unzip();
        let height = values.iter().map(Vec::len).min().unwrap_or(0);
        let rows = (0..height).map(|row| values.iter().map(|values| values[row].clone()).collect());
        Self { key: key.into(), title: title.into(), columns, rows: rows.collect() }
    }
}

/// The head of a table's column.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Column {
    /// Its name in JSON.
    pub key: String,
    /// Its name for people.
    pub label: String,
    /// How to read the column, in a sentence; empty if the label says it all.
    pub meaning: String,
}

impl Column {
    /// A column with this key, label and meaning.
    pub fn new(key: &str, label: &str, meaning: &str) -> Self {
        Self { key: key.into(), label: label.into(), meaning: meaning.into() }
    }
}

/// Components that each weigh a shared set of terms, as topics weigh words.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Components {
    /// What one component is called, such as "Topic". They are numbered from 1.
    pub noun: String,
    /// What one term is called, such as "word".
    pub term_noun: String,
    /// What one observation is called, such as "document".
    pub example_noun: String,
    /// The key of the table that has one row per component, in the same order.
    pub table: String,
    /// The components.
    pub items: Vec<Component>,
    /// Every term that some component lists.
    pub terms: Vec<Term>,
    /// The settings at which terms were ranked, rising from 0 (most exclusive first) to 1 (most
    /// frequent first).
    pub relevance_steps: Vec<f64>,
    /// The index of the step to show first.
    pub initial_step: usize,
}

/// One component.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Component {
    /// A few words that name it.
    pub label: String,
    /// Its share of the whole.
    pub size: f64,
    /// Its place on a map where like components lie close. Both axes have one scale.
    pub position: [f64; 2],
    /// For each relevance step, its best terms first: an index into [`Components::terms`], and the
    /// part of that term's [`Term::total`] that belongs to this component.
    pub rankings: Vec<Vec<(usize, f64)>>,
    /// The components that most often occur with it, strongest first: an index, and how many times
    /// more often than by chance.
    pub companions: Vec<(usize, f64)>,
    /// Its most typical observations, best first.
    pub examples: Vec<Example>,
}

/// A term that components share.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Term {
    /// The term as users know it.
    pub name: String,
    /// Its weight in the whole, such as a word's number of occurrences.
    pub total: f64,
    /// The components that hold a noticeable part of it: an index, and a fraction of `total`.
    pub spread: Vec<(usize, f64)>,
}

/// An observation that shows what a component is about.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Example {
    /// Its name or number.
    pub name: String,
    /// The component's share of it.
    pub share: f64,
    /// An excerpt.
    pub text: String,
}
